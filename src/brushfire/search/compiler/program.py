"""One problem, compiled: its layout and its native code, which change as the search meets more."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import MethodType
from typing import Any

import numpy as np

from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import caches, context, driver, fitting, heap, packing, rules, status
from brushfire.search.compiler.context import WIDE_BITS, Settings
from brushfire.search.compiler.driver import Code, Part, Source
from brushfire.search.compiler.evictions import Held
from brushfire.search.compiler.fitting import Fit
from brushfire.search.compiler.proof import MOST_CHECKED, Proof, faults_in, prepared
from brushfire.search.compiler.recent import Recent
from brushfire.search.compiler.refusals import Constant, Obstacle, Postponed
from brushfire.search.compiler.rules import Moves, Probe
from brushfire.search.compiler.samples import shuffles_of
from brushfire.search.compiler.translation import Translation, translate
from brushfire.search.problem import Problem, State
from brushfire.search.states import Layout, Packing, classes

Named = Mapping[str, Callable[[State], Any]]

_NONE: Named = {}
_MOST_MET, _FEWEST_TO_JUDGE_BY = 400, 8
_FAULTS_BEFORE_A_CHANGE = 3
_WITH_TRANSLATING = 1.3  # times what LLVM takes, when the tables and the plans are at hand
_FATAL = (context.NEW_KEY, context.ALIASED, context.CHANGED_STATE)


_proofs: Recent[Proof] = Recent(8)
_translations: Recent[Translation] = Recent(24)


def moves_of(problem: Problem, weighed: bool) -> Moves:
    """Return the rules that make a problem's successors."""
    return Moves(
        problem.moves, problem.key, problem.cost if weighed else None, problem.parts, weighed
    )


def _name_of(what: Moves | Probe) -> Hashable:
    """Name rules by identity, as their own `==` could take two for one. A method is made anew."""
    return tuple(
        (id(part.__self__), id(part.__func__))
        if isinstance(part, MethodType)
        else id(part)
        if callable(part)
        else part
        for part in what
    )


def _translated(
    what: Moves | Probe,
    layout: Layout,
    settings: Settings,
    number: int,
    lender: Translation | None,
    allowance: float = math.inf,
) -> Translation:
    name = _name_of(what), layout, settings.bits, settings.has_masks, number
    for each in _translations.get(name):
        if each.world.is_current():
            return each
    translation = translate(what, layout, settings, number, lender, allowance)
    translation.world.allowance = math.inf
    return _translations.add(name, translation, what)


@contextmanager
def _without_constants() -> Iterator[None]:
    try:
        yield
    except Constant as found:
        raise NotCompilable(
            f"the rules ask whether a {found.args[0].__name__} in a state is another, though it is"
            " made anew for each state: give it an __eq__, or compare what it holds"
        ) from None


class Program:
    """Rules compiled for a layout that holds every state so far, or else `NotCompilable`.

    `tests` and `measures` are more functions of a state, and `met` is some states that Python has
    met. A given `layout` is kept as it is. If compiling looks like taking more seconds than the
    `allowance`, it is `Postponed`, and what was done is kept. Whenever it must widen, it
    first gives the price to `afford`, which may raise.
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
    ) -> None:
        self._problem, self._rules = problem, moves_of(problem, weighed)
        self._probes = {name: Probe(rule, True) for name, rule in tests.items()}
        self._probes |= {name: Probe(rule, False) for name, rule in measures.items()}
        self._has_goals = goal and not callable(problem.goal)
        if goal and callable(problem.goal):
            self._probes["goal"] = Probe(problem.goal, True)
        self._faults: Counter[str] = Counter()
        self._lenders: dict[str, Translation] = {}
        self._has_widened, self._pulse, self._allowance = False, pulse, allowance
        self.afford: Callable[[float], object] = lambda seconds: None
        step = len(met) // _MOST_MET + 1
        known = [*problem.starts, *problem.goals, *met[::-step][::-1]]
        with _without_constants():
            proof = None if layout else self._recalled(known)
            if proof is None:
                proof = prepared(problem, self._rules, known, met, layout, pulse, allowance)
                allowance -= proof.fit.translation.world.effort
            self._proof = replace(proof)
            self._require_no_aliases(known)
            try:
                if not proof.is_checked and proof.fit.translation.part.effort > allowance:
                    raise Postponed(proof.fit.translation.part.effort)
                self._compile()
            except Postponed:
                self._remember()
                raise
            self._allowance = math.inf
            if not proof.is_checked:
                self._check()
        self.sampled = [*known, *(after for each in proof.samples for after in each.successors)]

    @staticmethod
    def recall_effort(problem: Problem, *, weighed: bool = False, **_: object) -> float | None:
        """Return the seconds that it takes to see that lately compiled moves still hold, if any."""
        proofs = _proofs.get(_name_of(moves_of(problem, weighed)))
        worlds = (each.fit.translation.world for each in proofs if each.is_checked)
        return next((world.check_effort for world in worlds), None)

    def _recalled(self, known: list[State]) -> Proof | None:
        for each in _proofs.get(_name_of(self._rules)):
            layout, translation = each.fit
            if layout.holds(known, self._rules.key) and translation.world.is_current():
                return each
        return None

    def _check(self) -> None:
        while self._adapt(faults := faults_in(self._proof, self._rules, self.code)):
            pass
        if fatal := [each for each in map(self._fault, faults) if each.reason in _FATAL]:
            raise NotCompilable(str(fatal[0]))
        if faults.total() == len(self._proof.samples[:MOST_CHECKED]) > _FEWEST_TO_JUDGE_BY:
            reason = self.explain(faults.most_common(1)[0][0])
            raise NotCompilable(f"{reason} at every state that was tried")
        self._proof.is_checked = True
        self._remember()

    def _require_no_aliases(self, states: Sequence[State]) -> None:
        translation = self._proof.fit.translation
        if heap.DEEP_COPIES in translation.plans.facts and any(
            map(classes.has_aliases, states[:32])
        ):
            raise NotCompilable(
                "a state holds one list or object twice, which deepcopy would keep as one:"
                " build it with a comprehension, not with *"
            )

    def _remember(self) -> None:
        _proofs.add(_name_of(self._rules), replace(self._proof), self._rules)

    def _compile(self) -> None:
        self.layout = self._proof.fit.layout
        self._units = {"expand": self._proof.fit.translation}
        self.code = self._code_for(self._units, self.layout)
        self.source = self.code.source
        self.iterates_sets = self._proof.fit.translation.iterates_sets

    def _code_for(self, units: dict[str, Translation], layout: Layout) -> Code:
        settings = units["expand"].settings._replace(mode=context.Mode.STRICT)
        for number, (name, probe) in enumerate(self._probes.items(), 1):
            lender = self._lenders.get(name)
            units[name] = _translated(probe, layout, settings, number, lender, self._allowance)
            self._lenders[name] = units[name]
        self._require_right_caches(units)
        parts = {name: unit.part for name, unit in units.items()}
        if self._has_goals:
            parts["goal"] = self._membership(layout, len(parts))
        try:
            return Source(parts).load()
        except RuntimeError as error:
            reason = str(error).strip().splitlines()[0][:200]
            raise NotCompilable(
                f"the rules met an internal error of the compiler ({reason})"
            ) from error

    def require_caches_were_right(self, held: Held) -> None:
        """Refuse if a bounded cache began the search with an answer that is out of date."""
        for cache in (each for unit in self._units.values() for each in unit.caches):
            cache.require_was_right(held.get(cache.wrapper, []), self._pulse)

    def _require_right_caches(self, units: dict[str, Translation]) -> None:
        caches.require_right((each for unit in units.values() for each in unit.caches), self._pulse)

    def _membership(self, layout: Layout, number: int) -> Part:
        """Goal states are data, so that problems that differ in them share their code."""
        goals, key = self._problem.goals, self._rules.key
        fits = layout.holds(goals, key)
        held = goals if fits else [goal for goal in goals if layout.holds([goal], key)]
        keys = layout.encode(held, key)[:, : layout.key_words]
        if not fits and isinstance(layout.state, Packing):  # a state may equal one that does not
            rows = filter(None, (layout.key_row(self._problem._key_of(goal)) for goal in goals))
            keys = np.array(list(rows), np.uint64).reshape(-1, layout.key_words)
        table, shift = packing.hash_table(keys, np.zeros(len(keys), np.int64))
        text = driver.text(
            "test", number, layout.width, [rules.write_membership(layout.key_words)], ()
        )
        return Part(text, np.concatenate([[shift], table.ravel()]).view(np.uint8))

    def _fault(self, stop: int) -> Obstacle:
        known = (unit.faults[stop] for unit in self._units.values() if stop in unit.faults)
        return next(known, Obstacle("", 0, "a state needed Python"))

    def _adapt(self, stops: Counter[int]) -> bool:
        """Compile in a way that avoids some faults, if there is one."""
        reasons = {self._fault(stop).reason for stop in stops}
        old = self._proof.fit.translation.settings
        new = old._replace(
            bits=WIDE_BITS if context.OVERFLOW in reasons else old.bits,
            has_masks=old.has_masks and context.STRAY_ITEM not in reasons,
        )
        if new != old:
            self._retranslate(new)
        return new != old

    def _retranslate(self, settings: Settings) -> None:
        self._proof.fit = Fit(self.layout, translate(self._rules, self.layout, settings))
        self._compile()

    def cover(self, states: Sequence[State], rows: int = 0) -> bool:
        """Widen the layout if these states need it, and return whether they did.

        The caller holds so many `rows`, which it will then have to recode.
        """
        layout, old = self.layout.widened(states, self._rules.key), self._proof.fit.translation
        self._require_no_aliases(states)
        self._has_widened = layout is not self.layout
        if self._has_widened:
            compiling = _WITH_TRANSLATING * sum(unit.part.effort for unit in self._units.values())
            self.afford(compiling + rows * layout.recoding_effort)
            if not old.world.is_current():  # as it may not be between two `layers`
                self._proof.samples = []
            with _without_constants():
                self._proof.fit = fitting.fitted(self._rules, layout, old.settings, old)
                self._compile()
            faults_in(self._proof, self._rules, self.code)
            self._remember()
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
        with _without_constants():
            has_changed = self._adapt(Counter([stop]))
        if has_changed:
            self._remember()
        return has_changed

    def code_for(self, layout: Layout) -> Code:
        """Compile the rules for flat states that are packed in another way."""
        own = self._proof.fit.translation
        units = {"expand": _translated(self._rules, layout, own.settings, 0, own)}
        return self._code_for(units, layout)

    def explain(self, stop: int) -> str:
        """Return the line and the reason of a fault."""
        return str(self._fault(stop))

    def is_current(self) -> bool:
        """Tell whether the rules, and all that they read, are as they were when translated."""
        if not all(unit.world.is_current() for unit in self._units.values()):
            return False
        try:
            self._require_right_caches(self._units)
        except NotCompilable:
            return False
        return True

    def shuffles(self) -> set[tuple[int, ...]] | None:
        """Return the moves as orders of the slots, where they are no more than that."""
        is_blind = context.INSPECTS not in self._proof.fit.translation.plans.facts
        is_plain = (
            self.layout.is_flat
            and type(self._problem.starts[0]) is tuple
            and len(self._rules.parts) == 1
        )
        return (
            shuffles_of(self._problem, self.layout.state_type.slots)
            if is_blind and is_plain
            else None
        )

    def is_float(self, name: str) -> bool:
        """Tell whether "cost", or a measure, may be a float in Python."""
        return self._units["expand" if name == "cost" else name].has_floats
