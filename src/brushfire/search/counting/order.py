"""Finds an order of the edges that keeps the frontier narrow.

The frontier holds the vertices that have both decided and undecided edges, and the number of
states grows exponentially with it. The source and the sink are in it from the beginning.
"""

import heapq
import random
from collections.abc import Callable, Generator, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from brushfire.runtime.limits import Budget
from brushfire.search.counting.network import SOURCE, Job, Network, distances, paced

Edge = tuple[int, int]

WIDEST = 64
_MOST_TRIES = 128
_BEAM_WIDTHS = (8, 32, 128)  # each is tried after as many cheaper searches
_MOST_BEAM_VERTICES = 10_000
_EFFORT_AN_ARC = 8
# Planning stops once it has cost this share of the count that it expects.
_PLANNING_SHARE, _PLANNING_SHARE_IF_NATIVE = 0.05, 0.008
# Roughly how a frontier vertex multiplies the states. With only one edge behind it, or one ahead,
# it cannot be both untouched and passed through.
_THIN, _THICK = 2.3, 3.0


def order_edges(network: Network, job: Job) -> Generator[int, None, list[Edge] | None]:
    """Try several orders, yielding the effort of each. Return the best, unless all are too wide."""
    best, least, spent, budget = None, float("inf"), 0, job.budget
    share = _PLANNING_SHARE if job.native is False else _PLANNING_SHARE_IF_NATIVE
    effort = _EFFORT_AN_ARC * sum(map(len, network.successors))
    yield effort  # always in advance, so that a quick rival saves the trouble
    neighbours = network.neighbours(budget)
    for price, find_order in _searches(neighbours, budget):
        if spent:
            yield price * effort
        spent += price * effort
        if vertices := find_order():
            edges = _edges_in_turn(vertices, neighbours, budget)
            states = _estimate_states(edges, neighbours, budget)
            if states < least:
                best, least = edges, states
        if spent > least * share:
            break
    return best


def _searches(
    neighbours: list[list[int]], budget: Budget
) -> Iterator[tuple[int, Callable[[], list[int]]]]:
    """Yield ways to order the inner vertices, each with its price in greedy searches."""
    sink = len(neighbours) - 1
    # The two ends cost the same wherever they come, so they must not tie the rest together.
    inner = [[v for v in others if SOURCE < v < sink] for others in paced(neighbours, budget)]
    for end in (SOURCE, sink):
        yield 1, partial(_greedy, inner, inner[end][0], None, budget)
    yield 1, partial(list, range(1, sink))
    chance = random.Random(0)
    for attempt in range(1, _MOST_TRIES + 1):
        start = chance.randrange(1, sink)
        rim = _outwards(inner, start, budget)[-1]
        if attempt in _BEAM_WIDTHS and sink <= _MOST_BEAM_VERTICES:
            starts = [inner[SOURCE][0], rim, *chance.choices(range(1, sink), k=attempt)]
            yield 2 * attempt, partial(_beam, inner, starts, attempt, budget)
        elif attempt % 4 == 1:
            yield 1, partial(_outwards, inner, rim, budget)
        else:
            yield 1, partial(_greedy, inner, start if attempt % 2 else rim, chance, budget)


def _outwards(inner: list[list[int]], start: int, budget: Budget) -> list[int]:
    return sorted(range(1, len(inner) - 1), key=distances(inner, start, budget).__getitem__)


def _beam(inner: list[list[int]], starts: list[int], width: int, budget: Budget) -> list[int]:
    """Grow the best `width` orders side by side, which sees further than greed; none if too wide.

    An order is judged by its frontier plus its rim, the unplaced vertices beside the frontier.
    """
    beside = [sum(1 << other for other in others) for others in paced(inner, budget)]
    everything = (1 << len(inner) - 1) - 2
    # Score, states so far, frontier size, unplaced set, rim set, and the order as a linked list.
    orders: list[tuple[int, float, int, int, int, Any]] = [
        (0, 0.0, 0, everything, sum(1 << start for start in set(starts)), None)
    ]
    for _ in inner[2:]:
        longer = {}
        for _, states, size, unplaced, rim, chain in orders:
            budget.check()
            choices = rim or unplaced & -unplaced
            while choices:
                vertex = choices.bit_length() - 1
                choices ^= 1 << vertex
                rest = unplaced ^ 1 << vertex
                if rest in longer:
                    continue
                released = sum(not (rest >> v & 1 or beside[v] & rest) for v in inner[vertex])
                new_size = size + bool(beside[vertex] & rest) - released
                new_rim = (beside[vertex] | (rim if chain else 0)) & rest
                merit = (new_size + new_rim.bit_count(), states + _THICK ** min(new_size, WIDEST))
                longer[rest] = (*merit, new_size, rest, new_rim, (vertex, chain))
        orders = heapq.nsmallest(width, longer.values(), key=itemgetter(0, 1))
        if orders[0][0] > 4 * WIDEST:
            return []
    order, chain = [], orders[0][-1]
    while chain:
        vertex, chain = chain
        order.append(vertex)
    return order[::-1]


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
