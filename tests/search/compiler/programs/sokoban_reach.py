"""Sokoban by pushes: a flood fill finds where the player can walk."""

from collections import deque

LEVEL = """\
########
## .   #
# $ #$ #
#  $@. #
# .   ##
########""".split("\n")


def find(chars):
    return {(r, c) for r, row in enumerate(LEVEL) for c, ch in enumerate(row) if ch in chars}


walls, targets = find("#"), find(".")
DIRS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def reachable(player, boxes):
    seen = {player}
    queue = deque([player])
    while queue:
        r, c = queue.popleft()
        for dr, dc in DIRS.values():
            nxt = (r + dr, c + dc)
            if nxt not in seen and nxt not in walls and nxt not in boxes:
                seen.add(nxt)
                queue.append(nxt)
    return seen


def moves(state):
    player, boxes = state
    area = reachable(player, boxes)
    for r, c in boxes:
        for dr, dc in DIRS.values():
            to = (r + dr, c + dc)
            if (r - dr, c - dc) in area and to not in walls and to not in boxes:
                pushed = boxes - {(r, c)} | {to}
                yield min(reachable((r, c), pushed)), pushed


def goal(state):
    return state[1] == targets


start = (min(find("@")), frozenset(find("$")))
