"""A sliding puzzle as a list of lists, copied with deepcopy, with key=str."""

import copy

start = [[1, 2, 2], [3, 0, 1], [2, 3, 1]]
goal = [[1, 1, 1], [2, 2, 2], [3, 3, 0]]
key = str


def find_blank(puzzle):
    for i in range(len(puzzle)):
        for j in range(len(puzzle[0])):
            if puzzle[i][j] == 0:
                return i, j


def slide(puzzle, direction):
    i, j = find_blank(puzzle)
    x = i + {"up": -1, "down": 1}.get(direction, 0)
    y = j + {"left": -1, "right": 1}.get(direction, 0)
    if x not in range(3) or y not in range(3):
        return None
    child = copy.deepcopy(puzzle)
    child[i][j], child[x][y] = child[x][y], child[i][j]
    return child


def moves(puzzle):
    children = [slide(puzzle, d) for d in ["up", "down", "left", "right"]]
    return [child for child in children if child is not None]
