"""Triangular peg solitaire on a dict of holes, with labels in words."""

start = {(row, col): (row, col) != (0, 0) for row in range(5) for col in range(row + 1)}
yields = "state, label"


def moves(board):
    result = []
    for (row, col), has_peg in board.items():
        if not has_peg:
            continue
        for dr, dc in [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)]:
            over, land = (row + dr, col + dc), (row + 2 * dr, col + 2 * dc)
            if board.get(over) and board.get(land) is False:
                new = board.copy()
                new[row, col] = new[over] = False
                new[land] = True
                result.append((new, f"{(row, col)} jumps to {land}"))
    return result


def key(board):
    return tuple(board.values())


def goal(board):
    return sum(board.values()) == 1
