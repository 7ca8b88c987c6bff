"""Rules as users write them, and the searches that the same users write by hand."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any

Board = tuple[int, ...]


def sliding(rows: int, columns: int) -> tuple[Board, Callable[[Board], Iterator[Board]]]:
    def moves(board: Board) -> Iterator[Board]:
        blank = board.index(0)
        row, column = divmod(blank, columns)
        for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            if 0 <= row + down < rows and 0 <= column + right < columns:
                tile = blank + down * columns + right
                after = list(board)
                after[blank], after[tile] = after[tile], after[blank]
                yield tuple(after)

    return tuple(range(rows * columns)), moves


def dict_and_loop(start: Board, moves: Callable[[Board], Iterator[Board]]) -> list[int]:
    depths, layer, sizes = {start: 0}, [start], []
    while layer:
        sizes.append(len(layer))
        following = []
        for state in layer:
            for after in moves(state):
                if after not in depths:
                    depths[after] = len(sizes)
                    following.append(after)
        layer = following
    return sizes


def manhattan(board: Board) -> int:
    total = 0
    for cell, tile in enumerate(board):
        if tile:
            total += abs(cell // 4 - tile // 4) + abs(cell % 4 - tile % 4)
    return total


def crucible(size: int) -> tuple[Any, Callable[[Any], Any], Callable[[Any], bool]]:
    """Cross a grid of digits, paying for each cell, and turn at least every third step."""
    dice = random.Random(17)
    heat = [[dice.randint(1, 9) for _ in range(size)] for _ in range(size)]
    steps = ((0, 1), (1, 0), (0, -1), (-1, 0))

    def moves(state: Any) -> Any:
        row, col, heading, run = state
        for turn in (-1, 0, 1):
            onward, length = (heading + turn) % 4, 1 if turn else run + 1
            r, c = row + steps[onward][0], col + steps[onward][1]
            if length <= 3 and 0 <= r < size and 0 <= c < size:
                yield (r, c, onward, length), heat[r][c]

    return (0, 0, 0, 0), moves, lambda state: state[0] == state[1] == size - 1


def set_and_deque(start: Any, moves: Callable[[Any], Any]) -> int:
    seen, queue = {start}, deque([start])
    while queue:
        for after in moves(queue.popleft()):
            if after not in seen:
                seen.add(after)
                queue.append(after)
    return len(seen)


def dict_and_heapq(start: Any, moves: Callable[[Any], Any], is_goal: Callable[[Any], bool]) -> Any:
    least, heap = {start: 0}, [(0, start)]
    while heap:
        spent, state = heappop(heap)
        if is_goal(state):
            return spent
        if spent > least[state]:
            continue
        for after, cost in moves(state):
            if spent + cost < least.get(after, math.inf):
                least[after] = spent + cost
                heappush(heap, (spent + cost, after))
    return None


def a_star(start: Any, moves: Callable[[Any], Any], goal: Any, guess: Callable[[Any], int]) -> Any:
    """Ties go to the state that seems nearest the goal, as they do in brushfire."""
    least, parents, heap = {start: 0}, {start: None}, [(guess(start), 0, start)]
    while heap:
        _, negated, state = heappop(heap)
        if state == goal:
            return -negated
        if -negated > least[state]:
            continue
        spent = 1 - negated
        for after in moves(state):
            if spent < least.get(after, math.inf):
                least[after], parents[after] = spent, state
                heappush(heap, (spent + guess(after), -spent, after))
    return None
