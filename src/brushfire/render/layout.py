"""A small state graph laid out in breadth-first layers, as plain data for any drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

SWEEPS = 4


class Edge(NamedTuple):
    """A move. A move and its reverse are one edge, which is `two_way`."""

    source: int
    target: int
    two_way: bool


@dataclass(frozen=True)
class Layout:
    """Where the states go.

    Attributes:
        layers: The states at each depth, in the order in which to draw them.
        places: Each state's depth, and its offset from the middle of its layer. Neighbours in a
            layer are 1 apart.
        edges: Every move. A two-way edge starts at the state with the lower number.
    """

    layers: list[list[int]]
    places: list[tuple[int, float]]
    edges: list[Edge]


def lay_out(depths: Sequence[int], successors: Sequence[Sequence[int]]) -> Layout:
    """Arrange numbered states in layers, each near its neighbours so that few edges cross.

    >>> layout = lay_out([0, 1, 1], [[1, 2], [0], []])
    >>> layout.places
    [(0, 0.0), (1, -0.5), (1, 0.5)]
    >>> layout.edges
    [Edge(source=0, target=1, two_way=True), Edge(source=0, target=2, two_way=False)]
    """
    layers: list[list[int]] = [[] for _ in range(max(depths, default=-1) + 1)]
    parents: list[list[int]] = [[] for _ in depths]
    children: list[list[int]] = [[] for _ in depths]
    for state, depth in enumerate(depths):
        layers[depth].append(state)
        for after in successors[state]:
            if depths[after] == depth + 1:
                children[state].append(after)
                parents[after].append(state)
    offsets = [0.0] * len(depths)

    def arrange(layer: list[int], neighbours: list[list[int]]) -> None:
        def pull(state: int) -> float:
            near = neighbours[state] or [state]
            return sum(offsets[other] for other in near) / len(near)

        layer.sort(key=pull)
        for rank, state in enumerate(layer):
            offsets[state] = rank - (len(layer) - 1) / 2

    for sweep in range(2 * SWEEPS + 1):  # the barycentre method, ending with a sweep outwards
        for layer in layers[::-1] if sweep % 2 else layers:
            arrange(layer, children if sweep % 2 else parents)
    moves = {(state, after): None for state, row in enumerate(successors) for after in row}
    edges = [
        Edge(state, after, (after, state) in moves)
        for state, after in moves
        if state < after or (after, state) not in moves
    ]
    return Layout(layers, list(zip(depths, offsets, strict=True)), edges)
