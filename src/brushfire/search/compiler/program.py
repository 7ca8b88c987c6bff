"""One problem, compiled: its layout and its native code."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.intrinsics import call_native
from brushfire.runtime.limits import Budget
from brushfire.search.compiler import status
from brushfire.search.compiler.context import TooNarrow
from brushfire.search.compiler.driver import Code, Source
from brushfire.search.compiler.rules import Named, Rules, translate
from brushfire.search.compiler.samples import samples_of, shuffles_of
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space
from brushfire.search.states import Layout

_NONE: Named = {}
_translated: WeakKeyDictionary[Problem, dict[Any, Rules]] = WeakKeyDictionary()


def translated(
    problem: Problem,
    weighed: bool,
    goal: bool,
    tests: Named,
    measures: Named,
    layout: Layout | None,
    wide: bool,
) -> Rules:
    """Translate, or recall a translation."""
    limbs = layout.forms[0].limbs if layout else 1
    if layout is None:
        with suppress(NotCompilable):
            limbs = Layout.of(problem.starts, problem.key).forms[0].limbs
    earlier = _translated.setdefault(problem, {})
    name = (weighed, goal, *tests.values(), *measures.values(), limbs, wide)
    if not (name in earlier and earlier[name].are_current()):
        earlier[name] = translate(problem, goal, weighed, tests, measures, limbs, wide)
    return earlier[name]


class Program:
    """The layout widens as the search meets larger values."""

    iterates_sets = False

    def __init__(
        self,
        problem: Problem,
        *,
        weighed: bool = False,
        goal: bool = False,
        tests: Named = _NONE,
        measures: Named = _NONE,
        met: Sequence[State] = (),
        layout: Layout | None = None,
        pulse: Callable[[], object] = lambda: None,
    ) -> None:
        self._problem, self._space = problem, Space(problem, Budget())
        self._asked = weighed, goal, tests, measures
        self._rules = translated(problem, *self._asked, layout, False)
        self._samples = samples_of(self._space, self._rules)
        following = [after for sample in self._samples for after in sample.successors]
        self.sampled = list({*problem.starts, *following})
        self.layout = layout or Layout.of(self.sampled, problem.key)
        self._samples *= layout is None
        self._compile(self._rules.is_wide)

    @staticmethod
    def is_cached(problem: Problem, **asked: Any) -> bool:
        return bool(_translated.get(problem))

    def _compile(self, wide: bool) -> None:
        if self.layout.forms[0] != self._rules.state_form or wide != self._rules.is_wide:
            self._rules = translated(self._problem, *self._asked, self.layout, wide)
        self.code = self.code_for(self.layout)
        self.source = self.code.source

    def code_for(self, layout: Layout) -> Code:
        rules, key = self._rules, self._problem.key
        slots = rules.state_form.slots, rules.key_form.slots if rules.key_form else 0
        code = Source(
            rules.text, *slots, rules.tests, rules.measures, rules.has_cost, layout
        ).load()
        job, ends, samples = code.job(), np.zeros(1, np.int64), self._samples
        out = np.empty((6000, layout.width + rules.has_cost), np.uint64)
        rows = layout.encode([sample.state for sample in samples], key)
        wanted = layout.encode(
            [after for each in samples for after in each.successors], key
        ).tolist()
        expand, words, base = code.address("expand"), job.words.ctypes.data, rows.ctypes.data
        buffers = out.ctypes.data, len(out), ends.ctypes.data
        for at, sample in enumerate(samples):
            expected, wanted = wanted[: len(sample.successors)], wanted[len(sample.successors) :]
            done = call_native(expand, words, base + 8 * at * layout.width, 1, *buffers)
            made = out[: ends[0]]
            costs = made[:, -1].copy().view(np.float64).tolist() if rules.has_cost else []
            agrees = done and made[:, : layout.width].tolist() == expected and costs == sample.costs
            if not agrees and job.words[status.STATUS] < status.FIRST_FAULT:
                raise NotCompilable(
                    f"the compiled rules and Python disagree on the state {brief(sample.state)}:"
                    " the rules must give the same moves every time"
                )
        return code

    def cover(self, states: Sequence[State]) -> bool:
        layout = self.layout.widened(states, self._problem.key)
        if layout is self.layout:
            return False
        self.layout = layout
        self._compile(self._rules.is_wide)
        return True

    def learn(self, stop: int) -> bool:
        if stop < status.FIRST_FAULT or self._rules.is_wide:
            return False
        if isinstance(self._rules.fault(stop), TooNarrow):
            self._compile(wide=True)
        return self._rules.is_wide

    def explain(self, stop: int) -> str:
        return str(self._rules.fault(stop))

    def is_current(self) -> bool:
        return self._rules.are_current()

    def shuffles(self) -> set[tuple[int, ...]] | None:
        return shuffles_of(self._space, self._rules)

    def is_float(self, name: str) -> bool:
        return name in self._rules.floats
