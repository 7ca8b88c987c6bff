"""The states of the frontier method, and what deciding one edge does to them.

The edges taken so far form fragments of path. All that the undecided edges need to know is, for
each frontier vertex, whether it is free, full or the end of a fragment, and for an end, which
vertex is its mate at the other end. An imaginary arc from the sink to the source is the first
fragment, so a path is complete when a fragment closes and no other is open (as in Knuth's
SIMPATH). A fragment has no direction until it takes in a one-way arc, so symmetric graphs pay
nothing for directions.

A state is one integer. From the low end it holds the moves made, the label, and a code for each
slot of the frontier. No field crosses a 64-bit word or uses its sign bit.
"""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

from brushfire.runtime.limits import Budget
from brushfire.search.counting.network import SOURCE, Network, Tally, paced
from brushfire.search.counting.order import Edge

WORD_BITS = 64

# An end's code is its mate's slot above two bits: whether a path may go on out of it, or into it.
_OUT, _IN, _EITHER = 1, 2, 3
_FREE, _FULL, _DONE = 0 << 2, 1 << 2, 2 << 2


class Side(NamedTuple):
    """One vertex of an edge, and what its later edges offer."""

    slot: int
    ways: int  # the directions in which they run; 0 if there are none
    is_passable: bool  # whether they could carry a path both in and out


class Step(NamedTuple):
    """The decision about one edge. Taking the edge adds `gain` to the state."""

    first: Side
    second: Side
    forward: bool
    backward: bool
    gain: int


class Outcome(NamedTuple):
    """The bits that flip if the edge is left out, is taken, or closes a path; None if barred."""

    skip: int | None
    take: int | None
    close: int | None


@dataclass(frozen=True)
class Plan:
    """The steps of a count, and the layout of its states."""

    steps: list[Step]
    shifts: list[int]  # where each slot's code begins
    code_mask: int
    moves_mask: int
    tally_mask: int  # the moves and the label
    ends_mask: int  # the bits that show an open end in any slot
    limit: int  # an edge may be taken while the moves are below this
    start: int
    done: int  # what a complete path holds in its slots, through all the later steps

    def outcome(self, step: Step, first_code: int, second_code: int) -> Outcome:
        """Decide an edge for all the states that have these codes at its two vertices."""
        if first_code == _DONE:
            return Outcome(0, None, None)
        first, second = step.first.slot, step.second.slot
        before = {first: first_code, second: second_code}
        skip = self._flips(step, before, dict(before))
        if _FULL in (first_code, second_code):
            return Outcome(skip, None, None)

        # A free vertex is a fragment whose two ends are itself.
        first_mate, first_ways = divmod(first_code, 4) if first_code else (first, _EITHER)
        second_mate, second_ways = divmod(second_code, 4) if second_code else (second, _EITHER)
        forward = step.forward and first_ways & _OUT and second_ways & _IN
        backward = step.backward and second_ways & _OUT and first_ways & _IN
        if not (forward or backward):
            return Outcome(skip, None, None)
        if first_mate == second:
            close = first_code << self.shifts[first] | second_code << self.shifts[second]
            return Outcome(skip, None, close)

        if first_code:
            before[first_mate] = first << 2 | _opposite(first_ways)
        if second_code:
            before[second_mate] = second << 2 | _opposite(second_ways)
        ways = (_IN if forward else 0) | (_OUT if backward else 0)
        after = {first: _FULL, second: _FULL}
        after[first_mate] = second_mate << 2 | ways
        after[second_mate] = first_mate << 2 | _opposite(ways)
        return Outcome(skip, self._flips(step, before, after), None)

    def _flips(self, step: Step, before: dict[int, int], after: dict[int, int]) -> int | None:
        """Return the bits that differ, once the edge's vertices have forgotten what they can."""
        for slot, ways, is_passable in (step.first, step.second):
            if after[slot] & _EITHER:
                if not after[slot] & ways:
                    return None
            elif not is_passable:
                after[slot] = _FULL if ways else _FREE  # a slot is handed on free
        flips = 0
        for slot, code in after.items():
            flips |= (code ^ before[slot]) << self.shifts[slot]
        return flips

    def tally(self, states: dict[int, int]) -> Tally:
        """Read the states that are left after the last step, which are all complete paths."""
        scale = self.moves_mask + 1
        return {divmod(state & self.tally_mask, scale): count for state, count in states.items()}


def make_plan(network: Network, edges: list[Edge], budget: Budget) -> Plan | None:
    """Lay out a count that decides `edges` in order; None if its labels need more than a word."""
    sink = network.sink
    arcs = [set(afters) for afters in paced(network.successors, budget)]
    # Paths cannot pass through the source or the sink, so their edges may as well run both ways.
    directions = [
        (True, True) if u in (SOURCE, sink) else (v in arcs[u], u in arcs[v])
        for u, v in paced(edges, budget)
    ]
    limit = 1 if network.limit is None else min(network.limit, sink)
    moves_bits = limit.bit_length() * network.stride
    tally_bits = moves_bits + (2 * max(network.labels.values(), default=0)).bit_length()
    if tally_bits >= WORD_BITS:
        return None

    slots = _assign_slots(edges, sink, budget)
    ways, ahead = [0] * len(arcs), [0] * len(arcs)
    steps = []
    for (u, v), (forward, backward) in paced(
        zip(edges[::-1], directions[::-1], strict=True), budget
    ):
        first, second = (
            Side(slots[w], ways[w], ways[w] == _EITHER and ahead[w] > 1) for w in (u, v)
        )
        label = network.labels.get((v, u) if u == sink else (u, v), 0)
        steps.append(Step(first, second, forward, backward, label << moves_bits | network.stride))
        way = _OUT * forward | _IN * backward
        ways[u] |= way
        ways[v] |= _opposite(way)
        ahead[u] += 1
        ahead[v] += 1

    width = max(slots.values()) + 1
    code_bits = 2 + max(width - 1, _DONE >> 2).bit_length()
    shifts = _pack(tally_bits, code_bits, width)
    way = _EITHER if all(map(all, directions)) else _OUT
    return Plan(
        steps=steps[::-1],
        shifts=shifts,
        code_mask=(1 << code_bits) - 1,
        moves_mask=(1 << moves_bits) - 1,
        tally_mask=(1 << tally_bits) - 1,
        ends_mask=sum(_EITHER << shift for shift in shifts),
        limit=limit,
        start=(1 << 2 | way) << shifts[0] | _opposite(way) << shifts[1],
        done=sum(_DONE << shift for shift in shifts),
    )


def _opposite(ways: int) -> int:
    return ways if ways == _EITHER else ways ^ _EITHER


def _assign_slots(edges: list[Edge], sink: int, budget: Budget) -> dict[int, int]:
    """Give each vertex the lowest slot that is vacant from its first edge to its last."""
    last = {vertex: edge for edge in paced(edges, budget) for vertex in edge}
    slots = {SOURCE: 0, sink: 1}
    vacant = list(range(2, sink + 1))
    for edge in paced(edges, budget):
        for vertex in edge:
            if vertex not in slots:
                slots[vertex] = heapq.heappop(vacant)
        for vertex in edge:
            if last[vertex] == edge:
                heapq.heappush(vacant, slots[vertex])
    return slots


def _pack(shift: int, bits: int, count: int) -> list[int]:
    """Return where `count` fields begin, from `shift` on."""
    shifts = []
    for _ in range(count):
        if shift % WORD_BITS + bits >= WORD_BITS:
            shift += -shift % WORD_BITS
        shifts.append(shift)
        shift += bits
    return shifts
