"""Noughts and crosses up to symmetry, on rows of strings turned with zip."""

start = ("...", "...", "...")


def winner(board):
    lines = list(board) + ["".join(column) for column in zip(*board)]
    lines.append("".join(board[i][i] for i in range(3)))
    lines.append("".join(board[i][~i] for i in range(3)))
    return next((mark for mark in "XO" if mark * 3 in lines), None)


def moves(board):
    if winner(board):
        return
    flat = "".join(board)
    mark = "X" if flat.count("X") == flat.count("O") else "O"
    for i, cell in enumerate(flat):
        if cell == ".":
            new = f"{flat[:i]}{mark}{flat[i + 1 :]}"
            yield tuple(new[j : j + 3] for j in range(0, 9, 3))


def symmetries(board):
    for _ in range(4):
        board = tuple(map("".join, zip(*board[::-1])))
        yield board
        yield board[::-1]


def key(board):
    return min(symmetries(board))
