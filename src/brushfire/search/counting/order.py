"""Finds an order of the edges that keeps the frontier narrow.

The frontier holds the vertices that have both decided and undecided edges, and the number of
states grows exponentially with it. The source and the sink are in it from the beginning.
"""

import heapq
import random
from collections.abc import Generator, Iterator

from brushfire.runtime.limits import Budget
from brushfire.search.counting.network import SOURCE, Network, distances, paced

Edge = tuple[int, int]

WIDEST = 64
_MOST_TRIES = 200
_EFFORT_AN_ARC = 8
# Planning stops once it has cost this share of the count that it expects.
_PLANNING_SHARE = 0.05
# Roughly how a frontier vertex multiplies the states. With only one edge behind it, or one ahead,
# it cannot be both untouched and passed through.
_THIN, _THICK = 2.3, 3.0


def order_edges(network: Network, budget: Budget) -> Generator[int, None, list[Edge] | None]:
    """Try several orders, yielding the effort of each. Return the best, unless all are too wide."""
    best, least, spent = None, float("inf"), 0
    effort = _EFFORT_AN_ARC * sum(map(len, network.successors))
    yield effort  # always in advance, so that a quick rival saves the trouble
    neighbours = network.neighbours(budget)
    for vertices in _vertex_orders(neighbours, budget):
        edges = _edges_in_turn(vertices, neighbours, budget)
        states = _estimate_states(edges, neighbours, budget)
        if states < least:
            best, least = edges, states
        spent += effort
        if spent > least * _PLANNING_SHARE:
            break
        yield effort
    return best


def _vertex_orders(neighbours: list[list[int]], budget: Budget) -> Iterator[list[int]]:
    sink = len(neighbours) - 1
    # The two ends cost the same wherever they come, so they must not tie the rest together.
    inner = [[v for v in others if SOURCE < v < sink] for others in paced(neighbours, budget)]
    for end in (SOURCE, sink):
        yield _greedy(inner, inner[end][0], None, budget)
    yield list(range(1, sink))
    chance = random.Random(0)
    for attempt in range(_MOST_TRIES):
        start = chance.randrange(1, sink)
        distance = distances(inner, start, budget)
        rim = max(range(1, sink), key=distance.__getitem__)
        if attempt % 4 == 0:
            yield sorted(range(1, sink), key=distances(inner, rim, budget).__getitem__)
        else:
            yield _greedy(inner, rim if attempt % 2 else start, chance, budget)


def _greedy(
    inner: list[list[int]], start: int, chance: random.Random | None, budget: Budget
) -> list[int]:
    """Keep taking the vertex that widens the frontier least; in a tie, one beside the newest."""
    unplaced = [len(others) for others in inner]  # how many neighbours each still waits for
    releases = [0] * len(inner)  # how many placed vertices wait for this one alone
    is_placed = [False] * len(inner)
    order: list[int] = []
    for seed in (start, *range(1, len(inner) - 1)):
        heap = [(0, 0, 0.0, seed)]
        for _ in paced(iter(heap.__len__, 0), budget):
            vertex = heapq.heappop(heap)[-1]
            if is_placed[vertex]:
                continue
            is_placed[vertex] = True
            order.append(vertex)
            changed = []
            for other in inner[vertex]:
                unplaced[other] -= 1
                changed.append(other)
            for other in (vertex, *inner[vertex]):
                if is_placed[other] and unplaced[other] == 1:
                    last = next(v for v in inner[other] if not is_placed[v])
                    releases[last] += 1
                    changed.append(last)
            for other in changed:
                if not is_placed[other]:
                    growth = (unplaced[other] > 0) - releases[other]
                    balance = 2 * unplaced[other] - len(inner[other])
                    tie = -len(order) + (chance.random() * 4 if chance else 0.0)
                    heapq.heappush(heap, (growth, balance, tie, other))
    return order


def _edges_in_turn(vertices: list[int], neighbours: list[list[int]], budget: Budget) -> list[Edge]:
    """List each vertex's edges to those before it, oldest first."""
    sink = len(neighbours) - 1
    place = {vertex: index for index, vertex in enumerate([SOURCE, sink, *vertices])}
    edges = []
    for vertex in paced(place, budget):
        earlier = [other for other in neighbours[vertex] if place[other] < place[vertex]]
        edges += [(other, vertex) for other in sorted(earlier, key=place.__getitem__)]
    return edges


def _estimate_states(edges: list[Edge], neighbours: list[list[int]], budget: Budget) -> float:
    """Guess how many states the whole count will handle; infinity if the frontier is too wide."""
    decided = [0] * len(neighbours)
    factor = [1.0] * len(neighbours)
    total, states, width = 0.0, 1.0, 2
    for edge in paced(edges, budget):
        width += sum(not decided[vertex] for vertex in edge)
        if width > WIDEST:
            return float("inf")
        for vertex in edge:
            decided[vertex] += 1
            ahead = len(neighbours[vertex]) - decided[vertex]
            width -= not ahead
            now = 1.0 if not ahead else _THIN if 1 in (ahead, decided[vertex]) else _THICK
            states *= now / factor[vertex]
            factor[vertex] = now
        total += states
    return total
