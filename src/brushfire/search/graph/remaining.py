"""The least cost from each state to a goal, and the moves that waste none of it.

Costs are added exactly. Where floats cannot do that, as for a `Fraction`, Python does.
"""

import heapq
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.search.costs import Units
from brushfire.search.engines.memory.sums import LARGEST, plus
from brushfire.search.graph.arcs import (
    Arcs,
    Flags,
    Halt,
    arcs_of,
    fewest_moves,
    flags_of,
    reversed_arcs,
    within_limits,
)
from brushfire.search.graph.structure import Graph

_UNMET = -1
_STATES_BETWEEN_CHECKS = 1024


class Remaining(NamedTuple):
    """What is left to pay from each state that `reaches` a goal.

    Attributes:
        costs: As the user is shown them.
        exact: Arrays that are all equal at two states only if their costs are exactly so.
        is_tight: Whether each move begins a best way on. Without costs it is left to be found.
    """

    reaches: Flags
    costs: NDArray[Any]
    exact: tuple[NDArray[Any], ...]
    is_tight: Flags | None


class _Heap(NamedTuple):
    """The states that wait, by their sums. `places` has where each is, or was last."""

    highs: Vector[np.float64]
    lows: Vector[np.float64]
    states: Vector[np.uint32]
    places: Vector[np.int32]


def _is_less(heap: _Heap, high: float, low: float, state: Any) -> Any:
    return high < heap.highs[state] or (high == heap.highs[state] and low < heap.lows[state])


def _put(heap: _Heap, place: int, state: Any) -> None:
    heap.states[at(place)], heap.places[state] = state, place


def _rise(heap: _Heap, place: int, state: Any) -> None:
    high, low = heap.highs[state], heap.lows[state]
    while place and _is_less(heap, high, low, heap.states[at(place - 1 >> 1)]):
        _put(heap, place, heap.states[at(place - 1 >> 1)])
        place = place - 1 >> 1
    _put(heap, place, state)


def _take_least(heap: _Heap, size: int) -> Any:
    """`size` is that which is left."""
    states, least, place = heap.states, heap.states[0], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            other = states[child + 1]
            child += _is_less(heap, heap.highs[other], heap.lows[other], states[child])
        _put(heap, place, states[child])
        place = child
    _rise(heap, place, states[size])
    return least


@kernel
def _settle(halt: Halt, back: Arcs, costs: Vector[np.float64], heap: _Heap) -> bool:
    """Do Dijkstra's search from the states whose sums are 0. Tell whether all sums were exact."""
    size = 0
    for state in range(len(heap.highs)):
        if heap.highs[state] == 0:
            _put(heap, size, state)
            size += 1
    while size and not halt[0]:
        size -= 1
        here = wide(_take_least(heap, size))
        for move in range(back.first[here], back.first[here + 1]):
            there = back.targets[move]
            high, low, is_exact = plus(heap.highs[here], heap.lows[here], costs[move])
            if not is_exact:
                return False
            if _is_less(heap, high, low, there):
                heap.highs[there], heap.lows[there] = high, low
                is_new = heap.places[there] == _UNMET
                _rise(heap, size if is_new else wide(heap.places[there]), there)
                size += is_new
    return True


@kernel
def _mark_tight(
    halt: Halt, arcs: Arcs, costs: Vector[np.float64], heap: _Heap, is_tight: Vector[np.bool_]
) -> None:
    for here in range(len(heap.highs)):
        for move in range(arcs.first[here], arcs.first[here + 1]):
            there = arcs.targets[move]
            if heap.places[there] != _UNMET:
                high, low, _ = plus(heap.highs[there], heap.lows[there], costs[move])
                is_tight[move] = high == heap.highs[here] and low == heap.lows[here]
        if halt[0]:
            return


def remaining_in(graph: Graph, budget: Budget) -> Remaining:
    """Work back from a graph's goals."""
    arcs, goals = arcs_of(graph), flags_of(graph.is_goal)
    if graph.costs is None:
        moves = fewest_moves(reversed_arcs(arcs, budget)[0], goals, budget)
        return Remaining(moves >= 0, moves, (moves,), None)
    if isinstance(graph.costs, list) and not all(map(_is_a_float, graph.costs)):
        return _in_python(graph, budget)
    costs, size = np.asarray(graph.costs, np.float64), len(graph)
    back, back_costs = reversed_arcs(arcs, budget, costs)
    budget.reserve(24 * size + len(costs))
    highs, places = np.where(goals, 0.0, np.inf), np.full(size, _UNMET, np.int32)
    heap = _Heap(highs, np.zeros(size), np.empty(size, np.uint32), places)
    if not within_limits(budget, _settle, back, back_costs, heap):
        return _in_python(graph, budget)
    within_limits(budget, _mark_tight, arcs, costs, heap, tight := np.zeros(len(costs), np.bool_))
    reaches = places != _UNMET
    shown = highs if graph.has_float_costs else np.where(reaches, highs, -1).astype(np.int64)
    return Remaining(reaches, shown, (highs, heap.lows), tight)


def _is_a_float(cost: Any) -> bool:
    return type(cost) is float or (type(cost) is int and cost < LARGEST)


def _in_python(graph: Graph, budget: Budget) -> Remaining:
    units, arcs, given = Units(), arcs_of(graph), graph.costs
    if not isinstance(given, list):
        given = given.tolist() if graph.has_float_costs else list(map(int, given))
    costs: list[Any] = []
    for first in range(0, len(given), _STATES_BETWEEN_CHECKS):
        budget.check()
        costs += map(units.__getitem__, given[first : first + _STATES_BETWEEN_CHECKS])
    units.has_floats = graph.has_float_costs  # it takes 1.0 for a 1 that it has met
    back, moves = reversed_arcs(arcs, budget, np.arange(len(costs), dtype=np.float64))
    least: list[int | Fraction | None] = [None] * len(graph)
    goals = np.flatnonzero(flags_of(graph.is_goal)).tolist()
    is_tight, taken = np.zeros(len(costs), np.bool_), 0
    arriving: list[tuple[Any, int, int]] = [(0, goal, -1) for goal in goals]
    while arriving:
        cost, here, move = heapq.heappop(arriving)
        if not (taken := taken + 1) % _STATES_BETWEEN_CHECKS:
            budget.check()
        if least[here] is None:
            least[here], part = cost, slice(*back.first[here : here + 2])
            for there, way in zip(back.targets[part].tolist(), moves[part].tolist(), strict=True):
                heapq.heappush(arriving, (cost + costs[int(way)], there, int(way)))
        if move >= 0 and cost == least[here]:
            is_tight[move] = True
    shown = np.array([-1 if each is None else units.cost(each) for each in least], object)
    reaches = np.array([each is not None for each in least])
    return Remaining(reaches, shown, (np.array(least, object),), is_tight)


def on_best_paths(graph: Graph, remaining: Remaining, budget: Budget) -> Flags:
    """Return the states on some best solution. That ends at the first goal that it meets.

    It may go round a cycle of free moves, since to tell which states need one is NP-hard.
    """
    arcs, sources = arcs_of(graph), np.zeros(len(graph), np.bool_)
    starts = np.flatnonzero(remaining.reaches[: graph.layer_sizes[0]]).tolist()
    costs = [[part[start] for part in remaining.exact] for start in starts]
    least = min(costs, default=None)
    sources[[start for start, cost in zip(starts, costs, strict=True) if cost == least]] = True
    budget.reserve(10 * len(arcs.targets))
    degrees, is_tight = np.diff(arcs.first), remaining.is_tight
    if is_tight is None:
        is_tight = (remaining.costs - 1).repeat(degrees) == remaining.costs[arcs.targets]
    is_open = is_tight & ~flags_of(graph.is_goal).repeat(degrees)
    return fewest_moves(arcs, sources, budget, is_open) >= 0
