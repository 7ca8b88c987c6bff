"""One problem, compiled: its layout and its native code, which change as the search meets more."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.compiler.program import caches, classes
from brushfire.compiler.program.evictions import Held
from brushfire.compiler.program.refusals import NEW_KEY, OVERFLOW, STRAY_ITEM, Obstacle, Postponed
from brushfire.runtime.errors import NotCompilable
from brushfire.search.problem import Problem, State
from brushfire.search.rules import facts, status
from brushfire.search.rules.cache.keeping import Keeper, goal_module
from brushfire.search.rules.cache.shelf import Shelf
from brushfire.search.rules.closures import Closures
from brushfire.search.rules.code import Code, Source
from brushfire.search.rules.key_tables import hash_table
from brushfire.search.rules.layouts import widened
from brushfire.search.rules.recent import Recent
from brushfire.search.rules.sample_check import (
    MOST_CHECKED,
    Sampled,
    faults_in,
    sampled,
    sampled_briefly,
    sampled_like,
)
from brushfire.search.rules.samples import shuffles_of
from brushfire.search.rules.units import (
    Moves,
    NeedsConstants,
    Probe,
    Unit,
    name_of,
    placed,
    unit_for,
)
from brushfire.search.states import Layout, Packing
from brushfire.search.states.tree import within

Named = Mapping[str, Callable[[State], Any]]

_NONE: Named = {}
_MOST_MET, _FEWEST_TO_JUDGE_BY = 400, 8
_FAULTS_BEFORE_A_CHANGE = 3
_CLOSURES_BEFORE_SHARING, _SECONDS_TO_SHARE = 2, 0.001
_FATAL = (NEW_KEY, facts.ALIASED, facts.CHANGED_STATE)
_UNLIKE = "a new state was unlike Python's, as when a __hash__ or a property stores its result,"

_remembered: Recent[Sampled] = Recent(8)
_families: Recent[Unit] = Recent(8)


@contextmanager
def _without_constants() -> Iterator[None]:
    try:
        yield
    except NeedsConstants as found:
        raise NotCompilable(
            f"the rules ask whether a {found.args[0].__name__} in a state is another, though it is"
            " made anew for each state: give it an __eq__, or compare what it holds"
        ) from None


class Program:
    """Rules compiled for a layout that holds every state so far, or else `NotCompilable`.

    `tests` and `measures` are more functions of a state, and `met` is some states that Python has
    met. A given `layout` is kept as it is. If compiling looks like taking more seconds than the
    `allowance`, it is `Postponed`, and what was done is kept. It shows its first layout to `vet`,
    and the price of each widening to `afford`, and either may raise. With a `shelf`, code lasts
    from run to run.
    """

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
        allowance: float = math.inf,
        vet: Callable[[Layout], object] = lambda layout: None,
        shelf: Shelf | None = None,
    ) -> None:
        self._problem, self._rules = problem, Moves.of(problem, weighed)
        self._probes = {name: Probe(rule, True) for name, rule in tests.items()}
        self._probes |= {name: Probe(rule, False) for name, rule in measures.items()}
        self._has_goals = goal and not callable(problem.goal)
        if goal and callable(problem.goal):
            self._probes["goal"] = Probe(problem.goal, True)
        self._faults: Counter[str] = Counter()
        self._units: dict[str, Unit] = {}
        self._has_widened, self._pulse = False, pulse
        self.afford: Callable[[float], object] = lambda seconds: None
        self.keeper = Keeper(None if layout else shelf)
        step = len(met) // _MOST_MET + 1
        ends = [*problem.starts, *problem.goals]
        known = [*ends, *met[::-step][::-1]]
        with _without_constants():
            moves = None if layout else self._recalled(known)
            if moves is None:
                if not layout and (model := self._model(known)):
                    moves = sampled_like(problem, self._rules, model, pulse, allowance)
                elif kept := self.keeper.first(self._rules, ends):
                    unit, known = kept[0], ends + kept[1]
                    moves = sampled_briefly(problem, self._rules, unit, pulse)
                else:
                    moves = sampled(problem, self._rules, known, met, layout, pulse, allowance, vet)
                allowance -= moves.effort
            elif not moves.is_checked:  # they were postponed, and so have not been kept
                self.keeper.open()
            self._moves = moves
            try:
                is_new = moves.effort and not moves.is_checked
                if is_new and moves.unit.compiled.effort > allowance:
                    raise Postponed(moves.unit.compiled.effort)
                self._use(moves.unit, allowance)
            except Postponed:
                self._remember()
                raise
            self._require_no_aliases(known)
            if not moves.is_checked:
                self._check()
        self.sampled = [*known, *(after for each in moves.samples for after in each.successors)]
        self._keep()

    @staticmethod
    def recall_effort(problem: Problem, *, weighed: bool = False, **_: object) -> float | None:
        """Return the seconds that it takes to see that lately compiled moves still hold, if any."""
        found = _remembered.get(name_of(rules := Moves.of(problem, weighed)))
        efforts = [each.unit.compiled.watches.check_effort for each in found if each.is_checked]
        like = _families.get(Closures.of(rules).shape)
        return next(iter(efforts), _SECONDS_TO_SHARE if like and like[0].varying else None)

    def _model(self, known: list[State]) -> Unit | None:
        """Return the latest moves of other closures like these, once such closures keep coming."""
        like = _families.get(Closures.of(self._rules).shape)
        names = {name_of(each.task.rules) for each in like} - {name_of(self._rules)}
        if len(names) < _CLOSURES_BEFORE_SHARING or facts.ITERATES_SETS in like[0].compiled.facts:
            return None
        layout = like[0].task.layout
        symbols = (m for kind in within(layout.state_type) for m in getattr(kind, "members", ()))
        is_fit = not any(map(callable, symbols)) and layout.holds(known, self._rules.key)
        return like[0] if is_fit else None

    def _recalled(self, known: list[State]) -> Sampled | None:
        for each in _remembered.get(name_of(self._rules)):
            task, compiled, *_ = each.unit
            if task.layout.holds(known, self._rules.key) and compiled.watches.is_current():
                return each
        return None

    def _remember(self) -> None:
        _remembered.add(name_of(self._rules), self._moves, self._rules)
        _families.add(self._moves.unit.closures.shape, self._moves.unit, self._rules)

    def _keep(self) -> None:
        self.keeper.hear(self._units.values(), self.sampled)

    def _check(self) -> None:
        while self._adapt(faults := faults_in(self._moves, self._rules, self.code)):
            pass
        if fatal := [each for each in map(self._fault, faults) if each.reason in _FATAL]:
            raise NotCompilable(str(fatal[0]))
        if faults.total() == len(self._moves.samples[:MOST_CHECKED]) > _FEWEST_TO_JUDGE_BY:
            reason = self.explain(faults.most_common(1)[0][0])
            raise NotCompilable(f"{reason} at every state that was tried")
        self._moves = self._moves._replace(is_checked=True)
        self._remember()

    def _require_no_aliases(self, states: Sequence[State]) -> None:
        may_show = any(self._knows(fact) for fact in (facts.DEEP_COPIES, facts.BORROWS))
        if may_show and any(map(classes.has_aliases, states[:32])):
            raise NotCompilable(
                "a state holds one list or object twice, which deepcopy would keep as one:"
                " build it with a comprehension, not with *"
            )

    def _knows(self, fact: str, name: str = "expand") -> bool:
        return fact in self._units[name].compiled.facts

    def _use(self, moves: Unit, allowance: float = math.inf) -> None:
        """Go over to some compiled moves, and compile the other rules alike."""
        units = self._with_probes(moves, allowance)
        self.code = self._code_of(units)
        self._moves, self._units = self._moves._replace(unit=moves), units
        self.layout, self.source = moves.task.layout, self.code.source
        self.iterates_sets = self._knows(facts.ITERATES_SETS)

    def _with_probes(self, moves: Unit, allowance: float = math.inf) -> dict[str, Unit]:
        units = {"expand": moves}
        for number, (name, probe) in enumerate(self._probes.items(), 1):
            task = moves.task._replace(rules=probe, number=number)
            units[name] = unit_for(task, allowance, self._units.get(name), self.keeper.find)
        return units

    def _code_of(self, units: dict[str, Unit]) -> Code:
        self._require_right_caches(units)
        modules = {name: unit.compiled.module for name, unit in units.items()}
        layout, goals = units["expand"].task.layout, np.zeros(0, np.int64)
        if self._has_goals:
            modules["goal"] = goal_module(layout.key_words, len(modules))
            goals = self._goal_table(layout)
        try:
            return Source(modules, goals).load()
        except RuntimeError as error:
            reason = str(error).strip().splitlines()[0][:200]
            raise NotCompilable(
                f"the rules met an internal error of the compiler ({reason})"
            ) from error

    def _goal_table(self, layout: Layout) -> NDArray[np.int64]:
        goals, key = self._problem.goals, self._rules.key
        fits = layout.holds(goals, key)
        held = goals if fits else [goal for goal in goals if layout.holds([goal], key)]
        keys = layout.encode(held, key)[:, : layout.key_words]
        if not fits and isinstance(layout.state, Packing):  # a state may equal one that does not
            rows = filter(None, (layout.key_row(self._problem._key_of(goal)) for goal in goals))
            keys = np.array(list(rows), np.uint64).reshape(-1, layout.key_words)
        return hash_table(keys, np.zeros(len(keys), np.int64))

    def require_caches_were_right(self, held: Held) -> None:
        """Refuse if a bounded cache began the search with an answer that is out of date."""
        for cache in _caches_in(self._units):
            cache.require_was_right(held.get(cache.wrapper, []), self._pulse)

    def _require_right_caches(self, units: dict[str, Unit]) -> None:
        caches.require_right(_caches_in(units), self._pulse)

    def _fault(self, stop: int) -> Obstacle:
        if stop < status.FIRST_FAULT:
            return Obstacle("", 0, _UNLIKE)
        number, fault = divmod(stop - status.FIRST_FAULT, status.FAULTS_FOR_A_UNIT)
        faults = (unit := [*self._units.values()][number]).compiled.faults
        # Another thread may tell of a fault in code that has since been replaced.
        known = faults[fault] if fault < len(faults) else Obstacle("", 0, "a state needed Python")
        return placed(known, unit.task.rules[0])

    def _adapt(self, stops: Counter[int]) -> bool:
        """Compile in a way that avoids some faults, if there is one."""
        reasons, old = {self._fault(stop).reason for stop in stops}, self._moves.unit.task
        if overflows := OVERFLOW in reasons and not old.is_unbounded:
            self._recompile(is_unbounded=True)
        if strays := STRAY_ITEM in reasons and old.has_bitsets:
            self._recompile(has_bitsets=False)
        return overflows or strays

    def _varied(self, **changes: Any) -> Unit:
        old = self._moves.unit
        return unit_for(old.task._replace(**changes), earlier=old, find=self.keeper.find)

    def _recompile(self, **changes: Any) -> None:
        with _without_constants():
            self._use(self._varied(**changes))

    def cover(self, states: Sequence[State], rows: int = 0) -> bool:
        """Widen the layout if these states need it, and return whether they did.

        The caller holds so many `rows`, which it will then have to recode.
        """
        old, key = self._moves.unit.compiled, self._rules.key
        fits = self.layout.holds(states, key)
        ready = self.layout if fits else self.keeper.following(self._moves.unit.task, states, key)
        with _without_constants():
            layout = ready or widened(self.layout, states, key, old.typed)
        self._require_no_aliases(states)
        self._has_widened = layout is not self.layout
        if self._has_widened:
            compiling = sum(unit.effort + unit.compiled.effort for unit in self._units.values())
            if not ready:
                self.afford(compiling + rows * layout.recoding_effort)
            if not old.watches.is_current():  # as it may not be between two `layers`
                self._moves = self._moves._replace(samples=[])
            self._recompile(layout=layout)
            faults_in(self._moves, self._rules, self.code)
            self._remember()
            self._keep()
        return self._has_widened

    def learn(self, stop: int, at_once: bool = False) -> bool:
        """Hear of a fault that Python has dealt with. Return whether the code has changed.

        The code changes after a few, or `at_once` for a caller that reports each fault only once.
        """
        has_widened, self._has_widened = self._has_widened and not at_once, False
        if stop < status.FIRST_FAULT or has_widened:
            return False
        if (fault := self._fault(stop)).reason in _FATAL:
            raise NotCompilable(str(fault))
        self._faults[fault.reason] += 1
        if self._faults[fault.reason] < _FAULTS_BEFORE_A_CHANGE and not at_once:
            return False
        if has_changed := self._adapt(Counter([stop])):
            self._remember()
            self._keep()
        return has_changed

    def code_for(self, layout: Layout) -> Code:
        """Compile the rules for flat states that are packed in another way."""
        code = self._code_of(units := self._with_probes(self._varied(layout=layout)))
        self.keeper.hear(units.values())
        return code

    def explain(self, stop: int) -> str:
        """Return the line and the reason of a fault."""
        return str(self._fault(stop))

    def is_current(self) -> bool:
        """Tell whether the rules, and all that they read, are as they were when compiled."""
        if not all(unit.compiled.watches.is_current() for unit in self._units.values()):
            return False
        try:
            self._require_right_caches(self._units)
        except NotCompilable:
            return False
        return True

    def shuffles(self) -> set[tuple[int, ...]] | None:
        """Return the moves as orders of the slots, where they are no more than that."""
        is_plain = self.layout.is_flat and type(self._problem.starts[0]) is tuple
        if self._knows(facts.INSPECTS) or not is_plain or len(self._rules.parts) > 1:
            return None
        return shuffles_of(self._problem, self.layout.state_type.slots)

    def is_float(self, name: str) -> bool:
        """Tell whether "cost", or a measure, may be a float in Python."""
        return self._knows(facts.FLOATS, "expand" if name == "cost" else name)


def _caches_in(units: dict[str, Unit]) -> list[caches.Cache]:
    return [cache for unit in units.values() for cache in unit.compiled.watches.caches]
