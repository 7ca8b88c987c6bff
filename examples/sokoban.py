"""Push every box onto a target, in the fewest steps.

    python examples/sokoban.py
    brushfire solve examples/sokoban.py

A state is the keeper's cell and a frozenset of the boxes' cells. The heuristic comes from a smaller
search: how many pushes one box alone would need. Where it could never arrive, that is infinity, and
the state is dropped.
"""

import math

import brushfire as bf

LEVEL = """\
########
#  #   #
# $  $ #
#  ##$ #
#.. .@ #
########""".splitlines()
WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def cells(marks):
    return frozenset(
        (row, col)
        for row, line in enumerate(LEVEL)
        for col, mark in enumerate(line)
        if mark in marks
    )


FLOOR, TARGETS = cells(" .$@"), cells(".")
(KEEPER,) = cells("@")


def steps(state):
    (row, col), boxes = state
    for way, (down, right) in WAYS.items():
        ahead, beyond = (row + down, col + right), (row + 2 * down, col + 2 * right)
        if ahead in FLOOR and ahead not in boxes:
            yield way, (ahead, boxes)
        elif ahead in boxes and beyond in FLOOR and beyond not in boxes:
            yield f"push {way}", (ahead, boxes - {ahead} | {beyond})


def pulls(box):
    for down, right in WAYS.values():
        after, keeper = (box[0] + down, box[1] + right), (box[0] + 2 * down, box[1] + 2 * right)
        if after in FLOOR and keeper in FLOOR:
            yield after


PUSHES = bf.distances(bf.Problem(bf.any_of(sorted(TARGETS)), pulls))


def pushes_to_go(state):
    _, boxes = state
    if any(box not in PUSHES for box in boxes):
        return math.inf
    return sum(PUSHES[box] for box in boxes)


def draw(state):
    keeper, boxes = state
    marks = dict.fromkeys(FLOOR, " ") | dict.fromkeys(TARGETS, ".")
    marks |= {box: "*" if box in TARGETS else "$" for box in boxes} | {keeper: "@"}
    return "\n".join(
        "".join(marks.get((row, col), "#") for col in range(len(line)))
        for row, line in enumerate(LEVEL)
    )


problem = bf.Problem(
    (KEEPER, cells("$")),
    steps,
    lambda state: state[1] == TARGETS,
    yields="label, state",
    heuristic=pushes_to_go,
    draw=draw,
)

if __name__ == "__main__":
    best = bf.solve(problem)
    print(f"{best.length} steps: {', '.join(best.labels)}.")
