"""The sliding puzzle as a user writes it, and the search that the same user writes by hand."""

from collections.abc import Callable, Iterator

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
