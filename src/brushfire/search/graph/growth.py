"""Builds a graph on packed rows. It numbers states in Python's order, on any threads."""

import sys
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.expander import Lane
from brushfire.search.engines.memory.index_kernels import Index
from brushfire.search.engines.memory.lookup import PackedStates
from brushfire.search.engines.memory.nodes import index_of
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.table import MOST_LOAD, MOST_PARTS, places_for
from brushfire.search.engines.rule_calls import GOAL
from brushfire.search.graph import growth_kernels as kernels
from brushfire.search.graph.growth_kernels import HEAD, LAYER_END, LAYERS, MOVES, STRANGERS, TAIL
from brushfire.search.graph.structure import Graph, Loops

A = TypeVar("A", bound=NDArray[Any])

_BATCH_STATES, _BATCH_MOVES = 512, 4096
_LAYERS_FOR_A_STEP = 1 << 14
_SHARED_WIDTH, _SHARED_MOVES = 1 << 13, 1 << 18  # the latter in one round, for all the threads
_COPIED_AT_ONCE, _QUICK_GROWTH, _MOST_PLACES = 1 << 22, 1 << 20, 1 << 31
_COSTS_SAMPLED = 64
_NO_INDEX = Index(np.zeros(0, np.uint32), np.uint64(0), 0)


def _harvest(lane: Lane, room: int, width: int, is_weighed: bool) -> kernels.Harvest:
    """Make room for so many moves, and a batch's more."""
    room += lane.moves
    return kernels.Harvest(
        np.empty(room, np.uint32),
        np.empty(room, np.uint32),
        np.empty(room * is_weighed),
        np.empty((room, width), np.uint64),
        np.zeros(3, np.int64),
        np.empty((lane.states, width), np.uint64),
        np.empty(lane.states, np.int64),
        np.zeros(10 * lane.moves, np.int64),
        np.empty(lane.moves, np.int64),
    )


class Growth:
    """A graph that is being built. Its arrays follow the session's layout."""

    def __init__(self, session: Session, loops: Loops) -> None:
        rows = session.encode(list(session.space.starts.values()))
        self._session, self._layout, self._sizes = session, session.layout, [len(rows)]
        self._plan = kernels.Plan(
            loops is Loops.ALL,
            loops is not Loops.NONE,
            session.space.ends_at_goals,
            session.merges.is_watching,
            False,
        )
        self._graph = kernels.Growing(
            _NO_INDEX,
            rows,
            np.zeros(1, np.int64),
            np.zeros(0, np.uint32),
            np.zeros(0),
            np.zeros(len(rows), np.bool_),
            np.array([0, len(rows), len(rows), 0], np.int64),
            np.empty(_LAYERS_FOR_A_STEP, np.int64),
        )
        self._share = _BATCH_STATES  # of a layer, for each thread in a round
        self._make_helpers(_BATCH_MOVES)
        self._make_room(0, 0)

    def finished(self, looks_beyond: bool) -> Graph:
        """Build it all, and ask what the session needs of its states."""
        session, needs, space = self._session, self._session.needs, self._session.space
        while len(self._sizes) <= space.max_moves and self._step():
            pass
        self._plan = self._plan._replace(is_closed=True)
        while looks_beyond and self._step():
            pass
        _, rows, first, targets, costs, is_goal, marks, _ = self._graph
        del self._graph, self._helpers
        head, count = marks[[HEAD, TAIL]].tolist()
        rows, first, is_goal = rows[:count], first[: count + 1], is_goal[:count]
        first[head:] = moves = first[head]
        space.expanded = head
        if needs.goal:
            untested = head if space.ends_at_goals else 0
            is_goal[untested + session.all_passing(GOAL, rows[untested:])] = True
        answers: dict[str, Any] = {name: np.zeros(count, np.bool_) for name in needs.tests}
        for name, passes in answers.items():
            passes[session.all_passing(session.names.index(name), rows)] = True
        for name in needs.measures:
            answers[name] = session.measures_together(session.names.index(name), rows[is_goal])
        states, kept = PackedStates(session.layout, rows), costs[:moves] if needs.weighed else None
        graph = Graph(states, first, targets[:moves], kept, self._sizes, is_goal, answers)
        graph.has_float_costs = needs.weighed and self._has_float_costs(graph)
        return graph

    def _has_float_costs(self, graph: Graph) -> bool:
        """The compiler knows only that one may be a float, as among ints and infinity."""
        session, space, costs = self._session, self._session.space, graph.costs
        if not session.program.is_float("cost"):
            return space.has_float_costs
        moves = np.arange(0, len(costs), len(costs) // _COSTS_SAMPLED + 1)
        for state in graph.states.at(graph.first.searchsorted(moves, "right") - 1):
            space.moves(state)
        parts = (costs[at : at + _COPIED_AT_ONCE] for at in range(0, len(costs), _COPIED_AT_ONCE))
        return space.has_float_costs or any((np.floor(part) != part).any() for part in parts)

    def _step(self) -> bool:
        """Do a bounded amount of work, and return whether there is more."""
        session, graph, marks = self._session, self._graph, self._graph.marks
        space, incoming, layer_end = session.space, len(self._own.targets), marks.item(LAYER_END)
        allowed = 1 if self._plan.is_closed else space.max_moves + 1 - len(self._sizes)
        bounds = kernels.Bounds(
            int(min(_LAYERS_FOR_A_STEP, allowed)),
            int(min(self._capacity - incoming, space.most_states)),
            _SHARED_WIDTH if len(self._helpers) > 1 else sys.maxsize,
            len(graph.targets) - incoming,
        )
        marks[LAYERS], lane = 0, self._helpers[0][0]
        log = session.merges.log
        outcome = kernels.advance(graph, self._plan, log, lane.buffers, self._own, bounds)
        ends = graph.layer_ends[: marks[LAYERS]].tolist()
        self._sizes += [end - start for start, end in pairwise([layer_end, *ends])]
        del graph
        session.budget.reach(self._sizes, marks.item(TAIL))
        if outcome == kernels.NEEDS_ROOM:
            self._make_room(incoming, incoming)
        elif outcome == kernels.IS_WIDE:
            self._step_together()
        elif outcome == kernels.STOPPED:
            self._resolve()
        return outcome != kernels.EXHAUSTED

    def _step_together(self) -> None:
        """Let the threads gather the moves of slices of the layer, and absorb those in order."""
        session, plan, helpers = self._session, self._plan, self._helpers
        head, end = self._graph.marks[[HEAD, LAYER_END]].tolist()
        share = min(self._share, -(-(end - head) // len(helpers)))
        slices = [(at, min(at + share, end)) for at in range(head, end, share)[: len(helpers)]]

        def gather(number: int) -> int:
            lane, harvest = helpers[number]
            return kernels.gather(self._graph, plan, lane.buffers, harvest, *slices[number])

        counts = session.workers.map(gather, range(len(slices)))
        for (_, harvest), (start, stop), done in zip(helpers, slices, counts, strict=False):
            self._make_room(*harvest.counts[[STRANGERS, MOVES]].tolist())
            kernels.absorb(self._graph, plan, session.merges.log, harvest, done)
            moves = max(harvest.counts.item(MOVES), done, 1)
            self._share = max(done * self._room // moves * 7 // 8, 1)
            if done < stop - start:  # the later slices would come out of order
                self._share = min(self._share, done + 1)
                break
        if not counts[0]:
            self._resolve()

    def _resolve(self) -> None:
        session, lane = self._session, self._helpers[0][0]
        moves = lane.moves
        session.resolve(lane)
        if session.layout is not self._layout:
            rows = self._graph.rows[: self._graph.marks[TAIL]]
            session.budget.reserve(8 * len(rows) * session.layout.width)
            self._graph = self._graph._replace(index=_NO_INDEX)
            self._graph = self._graph._replace(rows=session.layout.recoded(rows, self._layout))
        if session.layout is not self._layout or lane.moves != moves:
            self._layout = session.layout
            self._make_helpers(lane.moves)
            self._make_room(0, 0)

    def _make_helpers(self, moves: int) -> None:
        session = self._session
        count, shape = min(session.workers.count, MOST_PARTS), self._layout.width
        self._room = min(_SHARED_MOVES, session.budget.memory >> 11) // count + 1
        lanes = [session.lane(moves, _BATCH_STATES) for _ in range(count)]
        self._own = _harvest(lanes[0], 0, shape, session.needs.weighed)
        self._helpers = [(e, _harvest(e, self._room, shape, session.needs.weighed)) for e in lanes]

    @property
    def _capacity(self) -> int:
        graph = self._graph
        in_index = int(len(graph.index.places) * MOST_LOAD)
        return min(in_index, len(graph.rows), len(graph.first) - 1, len(graph.is_goal))

    def _make_room(self, states: int, moves: int) -> None:
        """Make sure that so many more fit. Arrays are replaced one at a time, to spare memory."""
        budget, (head, tail) = self._session.budget, self._graph.marks[[HEAD, TAIL]].tolist()
        made, is_weighed = self._graph.first.item(head), self._session.needs.weighed
        needed = {
            "rows": (tail, tail + states),
            "first": (head + 1, tail + states + 1),
            "is_goal": (tail, tail + states),
            "targets": (made, made + moves + 1),
            "costs": (made * is_weighed, (made + moves + 1) * is_weighed),
        }
        for name, (used, size) in needed.items():
            if len(array := getattr(self._graph, name)) < size:
                self._graph = self._graph._replace(**{name: self._grown(array, used, size)})
        if tail + states > len(self._graph.index.places) * MOST_LOAD:
            places = places_for(tail + states)
            places *= 2 if places < _QUICK_GROWTH else 1
            if places > _MOST_PLACES:
                raise budget.stop("max_states", f"{tail:,} states, the most that fit here")
            self._graph = self._graph._replace(index=_NO_INDEX)
            budget.reserve(4 * places)
            rows, words = self._graph.rows[:tail], self._layout.key_words
            index = index_of(rows, np.empty(0, np.uint8), words, places, budget.check)
            self._graph = self._graph._replace(index=index)

    def _grown(self, array: A, used: int, size: int) -> A:
        """Pages take no memory until they are used."""
        self._session.budget.reserve(array[:used].nbytes)
        larger: Any = np.zeros((4 * size, *array.shape[1:]), array.dtype)
        for first in range(0, used, _COPIED_AT_ONCE):
            self._session.pulse()
            part = slice(first, min(first + _COPIED_AT_ONCE, used))
            larger[part] = array[part]
        return larger  # type: ignore[no-any-return]
