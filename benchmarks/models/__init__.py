"""Protocols and games as people write them, and what is known about each.

The state counts of `commit` are those of the TwoPhase specification in tlaplus/Examples. Connect
Four's counts and values are from J. Tromp's tables. The rest come from a plain search in Python.
"""

# By the number of workers. It is always `consistent`, and eventually `settled`.
COMMIT_STATES = {
    3: 288,
    5: 8_832,
    6: 50_816,
    7: 296_448,
    8: 1_745_408,
    9: 10_340_352,
    10: 61_515_776,
}
COMMIT_MOVES = {3: 653, 5: 30_865}
COMMIT_ENDS = {3: 28, 5: 244}  # the states that have no move

# Whether every state leads to `first_is_inside`, where a process is a label's thread.
LOCKS = {
    "peterson": {"state_count": 20, "no_fairness": False, "fair": True, "strongly_fair": True},
    "spin": {"state_count": 20, "no_fairness": False, "fair": False, "strongly_fair": True},
}

# `counts` are the positions that are won, lost and drawn for the player to move.
NOUGHTS = {"positions": 5_478, "value": 0, "counts": (2_836, 1_574, 1_068)}
CONNECT_FOUR = {  # by width and height
    (4, 4): {"positions": 161_029, "value": 0, "counts": (38_675, 32_234, 90_120)},
    (4, 5): {"positions": 1_706_255, "value": 0},
    (5, 4): {"positions": 3_945_711, "value": 0},
    (5, 5): {"positions": 69_763_700, "value": 0},
    (6, 4): {"positions": 94_910_577, "value": -1, "length": 24},
}
CHASE = {  # in the `YARD`, by the number of zombies
    1: {"positions": 1_458, "value": 0, "counts": (87, 27, 1_344)},
    2: {"positions": 20_385, "value": 1, "length": 31, "counts": (10_206, 10_179, 0)},
}
