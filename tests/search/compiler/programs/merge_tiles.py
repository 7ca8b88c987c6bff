"""A small 2048, with groupby, nested functions and a lambda for each direction."""

from itertools import groupby

start = ((2, 0, 0), (0, 0, 0))


def squeeze(row):
    out = []
    for value, run in groupby(filter(None, row)):
        pairs, odd = divmod(len(list(run)), 2)
        out += [value * 2] * pairs + [value] * odd
    return tuple(out + [0] * (len(row) - len(out)))


def transpose(board):
    return tuple(zip(*board))


left = lambda b: tuple(map(squeeze, b))
right = lambda b: tuple(squeeze(row[::-1])[::-1] for row in b)
up = lambda b: transpose(left(transpose(b)))
down = lambda b: transpose(right(transpose(b)))


def moves(board):
    def spawn(b):
        for r, row in enumerate(b):
            if 0 in row:
                cells = [list(line) for line in b]
                cells[r][row.index(0)] = 2
                yield tuple(map(tuple, cells))

    if max(map(max, board)) < 16:
        for swipe in (left, right, up, down):
            if (after := swipe(board)) != board:
                yield from spawn(after)
