"""Coursework: minimax for noughts and crosses, with sets of actions and a copy of each board."""
import copy
import math

X = "X"
O = "O"
EMPTY = None


def player(board):
    xs = sum(row.count(X) for row in board)
    os = sum(row.count(O) for row in board)
    return O if xs > os else X


def actions(board):
    return {(i, j) for i in range(3) for j in range(3) if board[i][j] == EMPTY}


def result(board, action):
    if action not in actions(board):
        raise ValueError(f"Invalid action {action}")
    new_board = copy.deepcopy(board)
    new_board[action[0]][action[1]] = player(board)
    return new_board


def winner(board):
    lines = board + [list(col) for col in zip(*board)]
    lines.append([board[i][i] for i in range(3)])
    lines.append([board[i][2 - i] for i in range(3)])
    for mark in (X, O):
        if [mark] * 3 in lines:
            return mark
    return None


def terminal(board):
    return winner(board) is not None or all(cell is not EMPTY for row in board for cell in row)


def utility(board):
    return {X: 1, O: -1, None: 0}[winner(board)]


def max_value(board):
    if terminal(board):
        return utility(board), None
    v, move = -math.inf, None
    for action in actions(board):
        score, _ = min_value(result(board, action))
        if score > v:
            v, move = score, action
    return v, move


def min_value(board):
    if terminal(board):
        return utility(board), None
    v, move = math.inf, None
    for action in actions(board):
        score, _ = max_value(result(board, action))
        if score < v:
            v, move = score, action
    return v, move


for opening in (0, 0), (0, 1):
    board = result([[EMPTY] * 3 for _ in range(3)], opening)
    while not terminal(board):
        _, move = max_value(board) if player(board) == X else min_value(board)
        print(player(board), "plays", move)
        board = result(board, move)
    print("Winner:", winner(board))
