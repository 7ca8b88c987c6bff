"""The vocabulary of counting: a network, a tally of its paths, and the job that they serve."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from brushfire.runtime.limits import Budget

T = TypeVar("T")

SOURCE = 0
FAR = 1 << 60
_PACE = 256

# How many paths there are of each (label, moves). Where there is no limit, moves are left at 0.
Tally = dict[tuple[int, int], int]

# A count in progress. It yields the effort of each bounded batch, in units of one frontier state
# handled in Python, and returns None if it cannot take the network on.
Attempt = Generator[int, None, Tally | None]


@dataclass(frozen=True)
class Job:
    """The caller's limits and choices."""

    budget: Budget
    native: bool | None
    threads: int


@dataclass(frozen=True)
class Network:
    """A directed graph whose paths run from vertex 0 to the last vertex, in at most `limit` moves.

    No arc enters the source or leaves the sink. A path's label is the sum of its arcs' `labels`,
    which only arcs from the source or into the sink may have. Labels let one count tell apart the
    ways in and out of a part of a larger graph.
    """

    successors: list[list[int]]
    labels: dict[tuple[int, int], int]
    limit: int | None

    @property
    def sink(self) -> int:
        """The vertex where paths end."""
        return len(self.successors) - 1

    @property
    def stride(self) -> int:
        """What an arc adds to the moves in a tally."""
        return int(self.limit is not None)

    def part(self, vertices: Sequence[int], limit: int | None, budget: Budget) -> "Network":
        """Return the network on `vertices`, from the first of them to the last."""
        number = {vertex: index for index, vertex in enumerate(vertices)}
        successors: list[list[int]] = []
        labels = {}
        for vertex in paced(vertices[:-1], budget):
            afters = [after for after in self.successors[vertex] if number.get(after)]
            successors.append([number[after] for after in afters])
            if self.labels:
                for after in afters:
                    if label := self.labels.get((vertex, after)):
                        labels[number[vertex], number[after]] = label
        return Network([*successors, []], labels, limit)

    def trimmed(self, budget: Budget) -> "Network":
        """Drop the vertices that are out of reach of either end, or too far from both."""
        longest = FAR - 1 if self.limit is None else self.limit
        there, back = distances(self.successors, SOURCE, budget), self.distances_to_sink(budget)
        inner = [v for v in paced(range(1, self.sink), budget) if there[v] + back[v] <= longest]
        return self.part([SOURCE, *inner, self.sink], self.limit, budget)

    def distances_to_sink(self, budget: Budget) -> list[int]:
        """Return the fewest moves from each vertex to the sink."""
        return distances(self.predecessors(budget), self.sink, budget)

    def predecessors(self, budget: Budget) -> list[list[int]]:
        """Return the arcs, reversed."""
        befores: list[list[int]] = [[] for _ in paced(self.successors, budget)]
        for vertex, afters in paced(enumerate(self.successors), budget):
            for after in afters:
                befores[after].append(vertex)
        return befores

    def neighbours(self, budget: Budget) -> list[list[int]]:
        """Return the graph with its directions forgotten."""
        both = zip(self.successors, self.predecessors(budget), strict=True)
        return [sorted({*afters, *befores}) for afters, befores in paced(both, budget)]


def distances(arcs: list[list[int]], start: int, budget: Budget) -> list[int]:
    """Return the fewest moves from `start` to each vertex, or `FAR`."""
    distance = [FAR] * len(arcs)
    distance[start] = 0
    queue = [start]
    for vertex in paced(queue, budget):
        for after in arcs[vertex]:
            if distance[after] == FAR:
                distance[after] = distance[vertex] + 1
                queue.append(after)
    return distance


def paced(items: Iterable[T], budget: Budget) -> Iterator[T]:
    """Yield the items, and check the limits now and then."""
    for index, item in enumerate(items, 1):
        if not index % _PACE:
            budget.check()
        yield item
