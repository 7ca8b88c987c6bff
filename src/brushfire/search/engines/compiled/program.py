"""One problem, compiled: its packing, its native code, and what to do when that code stops."""

from collections.abc import Sequence
from itertools import islice
from typing import NoReturn

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.threads import Workers
from brushfire.search.compiler import Rules, ir
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.coding import Coding
from brushfire.search.engines.compiled.expander import Expander, Lane, Layout, Source
from brushfire.search.engines.compiled.samples import Sample, samples_of
from brushfire.search.problem import State
from brushfire.search.space import Space


class Program:
    """The packing widens as the search meets larger values, so `coding` may change in any step."""

    def __init__(self, rules: Rules, space: Space, threads: int) -> None:
        self.rules, self.space, self.budget = rules, space, space.budget
        self.workers = Workers(threads)
        forms = rules.state_form, rules.key_form
        key_slots = rules.key_form.slots if rules.key_form else 0
        self.source = Source(
            rules.text, rules.state_form.slots, key_slots, rules.has_goal, rules.has_cost
        )
        self._samples = samples_of(space, rules)
        self._successors = [after for sample in self._samples for after in sample.successors]
        self.sampled = list({space.problem.start, *self._successors})
        self.coding = Coding.covering(*forms, self.sampled, space.key_of)
        self.expander = self.compiled_for(self.coding)

    @property
    def layout(self) -> Layout:
        """What a row holds now."""
        return self.coding.layout

    def compiled_for(self, coding: Coding) -> Expander:
        """Compile the rules for a coding, and check that they do what Python did on the samples."""
        expander, samples = Expander(self.source, coding.layout), self._samples
        lane = expander.lane(max((len(s.successors) for s in samples), default=0) + 1, 1)
        rows = coding.encode([sample.state for sample in samples], self.space.key_of)
        wanted = iter(coding.encode(self._successors, self.space.key_of).tolist())
        for at, sample in enumerate(samples):
            expected = list(islice(wanted, len(sample.successors)))
            if not self._agrees(lane, rows[at : at + 1], sample, expected):
                self.give_up(ir.DONE, sample.state)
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

    def encode(self, states: Sequence[State]) -> Words:
        """Return the rows of states that fit."""
        return self.coding.encode(states, self.space.key_of)

    def decode(self, rows: Words) -> list[State]:
        """Return the states in rows."""
        return self.coding.decode(rows)

    def cover(self, states: Sequence[State]) -> bool:
        """Widen the packing if these states need it, and return whether they did."""
        coding = self.coding.widened(states, self.space.key_of)
        if coding is self.coding:
            return False
        self.coding, self.expander = coding, self.compiled_for(coding)
        return True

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
                f"the compiled rules and Python disagree on the state {brief(state)}:"
                " the rules must give the same moves every time"
            )
        error = self.rules.fault(status)
        raise type(error)(f"{error} at the state {brief(state)}, which only Python can handle")
