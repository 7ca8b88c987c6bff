"""Slow, obvious oracles for the built-in puzzles."""


def puzzle_depths(start, moves):
    """Return each reachable state's number of moves from the start."""
    depths, queue = {start: 0}, [start]
    for state in queue:
        for after in moves(state):
            if after not in depths:
                depths[after] = depths[state] + 1
                queue.append(after)
    return depths


def jug_moves(levels, capacities, tap):
    """Pour a unit at a time until nothing more will go."""
    for source in range(len(levels)):
        for target in range(len(levels)):
            after = list(levels)
            while source != target and after[source] and after[target] < capacities[target]:
                after[source] -= 1
                after[target] += 1
            yield tuple(after)
        if tap:
            yield (*levels[:source], 0, *levels[source + 1 :])
            yield (*levels[:source], capacities[source], *levels[source + 1 :])


def sliding_moves(tiles, width):
    blank = tiles.index(0)
    for cell, tile in enumerate(tiles):
        if abs(cell // width - blank // width) + abs(cell % width - blank % width) == 1:
            yield tuple({0: tile, tile: 0}.get(other, other) for other in tiles)


def block_moves(rows, straight):
    """Yield the boards, as tuples of strings, that moving one lettered block can give."""
    board = {(r, c): letter for r, row in enumerate(rows) for c, letter in enumerate(row)}
    for letter in set(board.values()) - set(".#"):
        home = frozenset(cell for cell in board if board[cell] == letter)
        ways = [(0, 1), (0, -1), (1, 0), (-1, 0)]
        if straight:
            ways = ways[:2] if len({r for r, _ in home}) == 1 else ways[2:]

        def nudges(cells, letter=letter, ways=ways):
            for down, right in ways:
                moved = frozenset((r + down, c + right) for r, c in cells)
                if all(board.get(cell) in (".", letter) for cell in moved):
                    yield moved

        for cells in puzzle_depths(home, nudges).keys() - {home}:
            after = board | dict.fromkeys(home, ".") | dict.fromkeys(cells, letter)
            yield tuple("".join(after[r, c] for c in range(len(rows[0]))) for r in range(len(rows)))


CUBE_NORMALS = {
    "R": (1, 0, 0),
    "L": (-1, 0, 0),
    "U": (0, 1, 0),
    "D": (0, -1, 0),
    "F": (0, 0, 1),
    "B": (0, 0, -1),
}


def cube_is_solved(turns):
    """Turn the 24 stickers of a cube in space, and say whether each face is of one colour."""

    def dot(a, b):
        return sum(p * q for p, q in zip(a, b, strict=True))

    def clockwise(v, axis):
        cross = [v[i - 2] * axis[i - 1] - v[i - 1] * axis[i - 2] for i in range(3)]
        return tuple(cross[i] + axis[i] * dot(v, axis) for i in range(3))

    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    stickers = [(c, n, n) for c in corners for n in CUBE_NORMALS.values() if dot(c, n) > 0]
    for turn in turns:
        axis = CUBE_NORMALS[{"x": "R", "y": "U", "z": "F"}.get(turn[0], turn[0])]
        for _ in range({"": 1, "2": 2, "'": 3}[turn[1:]]):
            stickers = [
                (clockwise(corner, axis), clockwise(facing, axis), colour)
                if turn[0] in "xyz" or dot(corner, axis) > 0
                else (corner, facing, colour)
                for corner, facing, colour in stickers
            ]
    return len({(facing, colour) for _, facing, colour in stickers}) == 6
