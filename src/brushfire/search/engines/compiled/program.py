"""One problem, compiled: its packing, its native code, and what to do when that code stops."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NoReturn

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.threads import Workers
from brushfire.search.compiler import Rules, TooNarrow, ir
from brushfire.search.compiler.form import Form
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled import kernels
from brushfire.search.engines.compiled.codecs import (
    Packing,
    Slots,
    Span,
    Words,
    spans_of,
    stretched,
)
from brushfire.search.engines.compiled.expander import Expander, Lane, Layout, Source
from brushfire.search.engines.compiled.samples import Sample, samples_of
from brushfire.search.problem import State
from brushfire.search.results import FARTHEST_SAMPLE
from brushfire.search.space import Space

CHUNK = 1 << 16  # rows handled in NumPy at once
_GROWTH = 4


class Program:
    """The packing widens as the search meets larger values, so `layout` may change in any step."""

    def __init__(self, rules: Rules, space: Space, threads: int) -> None:
        self.rules, self.space, self.budget = rules, space, space.budget
        self.workers = Workers(threads)
        key_slots = rules.key_form.slots if rules.key_form else 0
        self.source = Source(
            rules.text, rules.state_form.slots, key_slots, rules.has_goal, rules.has_cost
        )
        self.samples = samples_of(space, rules)
        met = [space.problem.start, *(after for s in self.samples for after in s.successors)]
        self.sampled_slots = self.slots_of(met)
        self._spans = [spans_of(slots) for slots in self._slots_and_keys(met)]
        self.layout = Layout(*map(Packing.covering, self._spans))
        self.expander = self.compiled_for(self.layout)
        kernels.load()

    def compiled_for(self, layout: Layout) -> Expander:
        """Compile the rules for a layout, and check that they do what Python did on the samples."""
        expander = Expander(self.source, layout)
        most = max((len(sample.successors) for sample in self.samples), default=0)
        lane = expander.lane(most + 1, 1)
        rows = self.encode([sample.state for sample in self.samples], layout)
        wanted = self.encode(
            [after for s in self.samples for after in s.successors], layout
        ).tolist()
        for at, sample in enumerate(self.samples):
            expected = [wanted.pop(0) for _ in sample.successors]
            if not self._agrees(lane, rows[at : at + 1], sample, expected):
                raise NotCompilable(
                    f"the compiled rules and Python disagree on the state {brief(sample.state)}:"
                    " the rules must give the same moves every time"
                )
        return expander

    def _agrees(self, lane: Lane, row: Words, sample: Sample, expected: list[list[int]]) -> bool:
        if self.rules.has_goal:
            native.run(lane, native.FIND_GOAL, row)
            if lane.job[native.STATUS] == (ir.DONE if sample.is_goal else native.FOUND):
                return False
        done = native.run(lane, native.EXPAND, row)
        if lane.job[native.STATUS] >= ir.FIRST_FAULT:  # it claims nothing about this state
            return True
        out = native.made(lane, done)
        costs = out[:, -1].copy().view(np.float64).tolist() if self.rules.has_cost else []
        return bool(done) and out[:, : row.shape[1]].tolist() == expected and costs == sample.costs

    def slots_of(self, states: Sequence[State], form: Form | None = None) -> Slots:
        """Return the slots of states, or of keys, or raise `NotCompilable`."""
        form = form or self.rules.state_form
        rows = [form.row(state) for state in states]
        if None in rows:
            odd = states[rows.index(None)]
            is_alike = Form.of(odd, form.limbs) == form
            raise (TooNarrow if is_alike else NotCompilable)(
                f"{brief(odd)} is {'too large' if is_alike else 'not shaped like the start'}: keep"
                " every state an integer below 2**249, or a tuple of them of one length"
            )
        return np.array(rows, np.int64).reshape(len(rows), form.slots)

    def _slots_and_keys(self, states: Sequence[State]) -> list[Slots]:
        both = [self.slots_of(states)]
        if self.rules.key_form:
            both.append(self.slots_of([self.space.key_of(s) for s in states], self.rules.key_form))
        return both

    def encode(self, states: Sequence[State], layout: Layout | None = None) -> Words:
        """Return the rows of states that fit."""
        layout = layout or self.layout
        slots, *keys = self._slots_and_keys(states)
        packed = [layout.state.pack(slots)]
        return np.hstack([layout.key.pack(*keys), *packed] if layout.key else packed)

    def decode(self, rows: Words, layout: Layout | None = None) -> list[State]:
        """Return the states in rows."""
        states = []
        for slots in self.unpacked(rows, layout or self.layout):
            states += self.rules.state_form.states(slots.T.tolist())
        return states

    def keys(self, rows: Words) -> list[Hashable]:
        """Return the keys of the states in rows."""
        return [self.space.key_of(state) for state in self.decode(rows)]

    def unpacked(self, rows: Words, layout: Layout) -> Iterator[Slots]:
        """Yield the states' slots, a chunk at a time."""
        for first in range(0, len(rows), CHUNK):
            yield layout.state.unpack(rows[first : first + CHUNK, layout.state_at : layout.width])

    def least_states(self, chunks: Iterator[Slots]) -> list[State]:
        """Choose `Exploration.farthest` from a layer."""
        least = np.empty((0, self.source.state_slots), np.int64)
        for slots in chunks:
            self.budget.check()
            least = least_slots(least, slots)
        return self.rules.state_form.states(least.T.tolist())

    def cover(self, states: Sequence[State]) -> bool:
        """Widen the packing if these states need it, and return whether they did."""
        codecs = [
            codec for codec in (self.layout.state, self.layout.key) if isinstance(codec, Packing)
        ]
        needs = [spans_of(slots) for slots in self._slots_and_keys(states)]
        if all(_covers(codec.spans, need) for codec, need in zip(codecs, needs, strict=True)):
            return False
        self.use(Layout(*(widened(codec, need) for codec, need in zip(codecs, needs, strict=True))))
        return True

    def use(self, layout: Layout) -> None:
        """Pack states another way, which holds all the samples."""
        self.layout, self.expander = layout, self.compiled_for(layout)

    def settle(self, status: int, state: State, in_goal: bool = False) -> None:
        """Deal with a state at which the native code stopped: widen the packing, or raise.

        If the rules raise in Python too, that exception is the one that the user gets.
        """
        space = self.space
        if in_goal:
            space.is_goal(state, space.key_of(state))
        else:
            successors = space.successors(state)[0]
            if self.rules.has_cost:
                space.choices(state, weighed=True)
            if status == ir.MISFIT and self.cover(successors):
                return
        self.give_up(status, state)

    def give_up(self, status: int, state: State) -> NoReturn:
        """Hand the search back to Python."""
        if status < ir.FIRST_FAULT:
            raise NotCompilable(
                f"the compiled rules and Python disagree on the state {brief(state)}"
            )
        error = self.rules.fault(status)
        raise type(error)(f"{error} at the state {brief(state)}, which only Python can handle")

    def report(self, sizes: list[int], count: int) -> None:
        """Tell the budget how far a search has come, as if it had stopped just past `max_states`."""
        if count > self.space.most_states:
            count = int(self.space.most_states) + 1
            sizes = sizes[: int(np.searchsorted(np.cumsum(sizes), count))]
        self.budget.layer_sizes = sizes
        self.budget.check(count)


def _covers(spans: list[Span], needs: list[Span]) -> bool:
    return all(a[0] <= b[0] and b[1] <= a[1] for a, b in zip(spans, needs, strict=True))


def widened(packing: Packing, needs: list[Span]) -> Packing:
    """Return a packing for all that another holds, and for these spans too."""
    pairs = zip(packing.spans, needs, strict=True)
    return Packing.covering([stretched(span, need, _GROWTH) for span, need in pairs])


def recoded(rows: Words, old: Layout, new: Layout) -> Words:
    """Return rows in another layout."""
    result = np.empty((len(rows), new.width), np.uint64)
    for first in range(0, len(rows), CHUNK):
        source, target = rows[first : first + CHUNK], result[first : first + CHUNK]
        target[:, new.state_at :] = new.state.pack(old.state.unpack(source[:, old.state_at :]))
        if old.key and new.key:
            target[:, : new.state_at] = new.key.pack(old.key.unpack(source))
    return result


def least_slots(least: Slots, more: Slots) -> Slots:
    """Merge more states into a sorted sample of the least."""
    if len(least) == FARTHEST_SAMPLE:
        more = more[more[:, 0] <= least[-1, 0]]
    both = np.vstack([least, more])
    return both[np.lexsort(both.T[::-1])[:FARTHEST_SAMPLE]]
