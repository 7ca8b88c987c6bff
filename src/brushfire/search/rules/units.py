"""Compiles one unit: the rules that make successors, or one other rule, for a layout.

The compiler is imported where it is called, as code that comes from a `Shelf` needs none of it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from types import CellType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.runtime.checks import brief
from brushfire.search.problem import Problem
from brushfire.search.rules import facts, status
from brushfire.search.rules.closures import Closures
from brushfire.search.rules.recent import Recent
from brushfire.search.states import Layout
from brushfire.search.states.records import Record
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Type, within

if TYPE_CHECKING:
    from brushfire.compiler.backend.loading import Module
    from brushfire.compiler.pipeline import Compiled, Settings, Typed
    from brushfire.compiler.program.budget import Budget
    from brushfire.search.rules.driver import Rule


class Moves(NamedTuple):
    """The rules that make successors. `cost` is there only if moves are `weighed`."""

    moves: Rule
    key: Rule | None
    cost: Rule | None
    parts: tuple[str, ...]
    weighed: bool

    @staticmethod
    def of(problem: Problem, weighed: bool) -> Moves:
        """Return those of a problem."""
        cost = problem.cost if weighed else None
        return Moves(problem.moves, problem.key, cost, problem.parts, weighed)


class Probe(NamedTuple):
    """A rule that gives a truth, or else a number, for a state."""

    rule: Rule
    is_test: bool


class Task(NamedTuple):
    """Rules to compile for a layout, as the unit of some `number`.

    Faults may show that they must be compiled for integers of any size, or without bitsets. Unless
    it `trusts_order`, constant sets are held to the limits on those that the rules make.
    """

    rules: Moves | Probe
    layout: Layout
    number: int = 0
    is_unbounded: bool = False
    has_bitsets: bool = True
    trusts_order: bool = True

    @property
    def name(self) -> Hashable:
        """What is equal for two tasks only if they have the very same rules."""
        return name_of(self.rules), *self[1:]


class Translation(Protocol):
    """What the pipeline has `Compiled`, in this run or in an earlier one."""

    @property
    def module(self) -> Module: ...
    @property
    def faults(self) -> list[Obstacle]: ...
    @property
    def facts(self) -> set[Hashable]: ...
    @property
    def watches(self) -> Budget: ...
    @property
    def typed(self) -> Typed: ...
    @property
    def effort(self) -> float: ...
    def rebound(self, cells: Sequence[CellType]) -> Translation | None: ...


class Unit(NamedTuple):
    """What was compiled for a task. The front end took `effort` seconds.

    The cells at the `varying` places are data to its code.
    """

    task: Task
    compiled: Translation
    effort: float
    closures: Closures
    varying: Sequence[int]


class NeedsConstants(Exception):
    """States must hold the objects of a class, the only argument, themselves, and not copies."""


_units: Recent[Unit] = Recent(24)
_models: Recent[Unit] = Recent(8)


def name_of(what: Moves | Probe) -> Hashable:
    """Name rules by identity, as their own `==` could take two for one. A method is made anew."""
    return tuple(
        (id(part.__self__), id(part.__func__))
        if isinstance(part, MethodType)
        else id(part)
        if callable(part)
        else part
        for part in what
    )


def placed(obstacle: Obstacle, rule: Any) -> Obstacle:
    """Blame the whole of a rule for an obstacle that has no line."""
    if obstacle.line:
        return obstacle
    while not hasattr(rule, "__code__"):
        inner = getattr(rule, "__wrapped__", None) or getattr(rule, "func", None)
        if inner is None:
            return obstacle._replace(file=brief(rule))
        rule = inner
    return obstacle._replace(file=rule.__code__.co_filename, line=rule.__code__.co_firstlineno)


def _spelt_out(task: Task) -> tuple[Callable[..., int], tuple[Any, ...], Settings]:
    from brushfire.compiler.pipeline import Settings
    from brushfire.search.rules import driver
    from brushfire.search.rules.forms.form import form_of

    what, layout, number, *_ = task
    kinds = [part for kind in (layout.state_type, layout.key_type) if kind for part in within(kind)]
    settings = Settings(
        slot=status.FIRST_UNIT + number,
        is_unbounded=task.is_unbounded or any(getattr(each, "limbs", 1) > 1 for each in kinds),
        defers=isinstance(what, Moves) and "label" in what.parts,
        trusts_order=task.trusts_order,
        is_thorough=layout.is_flat,
    )
    form = form_of(layout, task.has_bitsets)
    if isinstance(what, Moves):
        return driver.expand, (what, form), settings
    return driver.test if what.is_test else driver.measure, (what.rule, form), settings


def _stopping(number: int) -> Callable[[int, int], int]:
    from brushfire.search.rules.driver import stopping

    return stopping(status.FIRST_FAULT + number * status.FAULTS_FOR_A_UNIT)


@contextmanager
def _blaming(rule: Rule) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(placed(refusal.obstacle, rule)) from refusal.__cause__


def inferred(
    task: Task,
    allowance: float = math.inf,
    earlier: Typed | None = None,
    varying: Sequence[CellType] = (),
) -> Typed:
    """Run the front end, which shows that the rules have no effects, or raise `NotCompilable`.

    What it found `earlier` for the same rules is used again, unless something has changed since.
    """
    from brushfire.compiler.pipeline import infer

    entry, arguments, settings = _spelt_out(task)
    is_lent = earlier and earlier.solver.settings.is_unbounded == settings.is_unbounded
    lender = earlier if earlier and is_lent and earlier.watches.is_current() else None
    layout, stopped = task.layout, _stopping(task.number)
    with _blaming(task.rules[0]):
        settings = settings._replace(allowance=allowance, varying=varying)
        typed = infer(entry, arguments, stopped, settings, lender)
        if obstacles := typed.obstacles:
            raise Refusal(obstacles[0])
        merges_unlike = layout.key is not None and not layout.is_keyed
        tells_apart = not typed.facts.isdisjoint((facts.SIGNS, facts.INSPECTS))
        if merges_unlike and tells_apart and facts.ITERATES_SETS in typed.facts:
            reason = "lets the order of a set decide which of two equal states is kept"
            raise Refusal.of(reason, "sort it first, or use a tuple")
    for fact in typed.facts:
        if isinstance(fact, tuple) and fact[0] == facts.CONSTANT:
            raise NeedsConstants(fact[1])
    for kind in filter(None, (layout.state_type, layout.key_type)):
        _meet(typed.watches, kind)
    typed.watches.watch_met()
    return typed


def generated(task: Task, typed: Typed, varying: Sequence[int] = ()) -> Unit:
    """Run the back end."""
    from brushfire.compiler.pipeline import generate

    with _blaming(task.rules[0]):
        return Unit(task, generate(typed), typed.watches.effort, Closures.of(task.rules), varying)


def unit_for(
    task: Task,
    allowance: float = math.inf,
    earlier: Unit | None = None,
    find: Callable[[Task], Unit | None] = lambda task: None,
) -> Unit:
    """Compile some rules, unless that was done lately or it can `find` them, or else refuse."""
    for each in _units.get(task.name):
        if each.compiled.watches.is_current():
            return each
    if earlier and earlier.varying:
        unit = shared(task, earlier.varying, allowance)
    else:
        unit = find(task) or generated(
            task, inferred(task, allowance, earlier and earlier.compiled.typed)
        )
    return _units.add(task.name, unit, task.rules)


def shared(task: Task, varying: Sequence[int], allowance: float) -> Unit:
    """Compile closures with some of their cells as data, unless like ones have such code."""
    own = Closures.of(task.rules)
    name, cells = (own.shape, *task[1:], *varying), [own.cells[place] for place in varying]
    for model in _models.get(name):
        is_like = own.differences(model.closures) <= set(varying)
        if is_like and model.compiled.watches.is_current():
            if compiled := model.compiled.rebound(cells):
                compiled.watches.watch("closures", own, lambda: Closures.of(task.rules) == own)
                return Unit(task, compiled, 0.0, own, varying)
            break
    try:
        unit = generated(task, inferred(task, allowance, varying=cells), varying)
    except Refusal:  # some things compile only where they are known
        return generated(task, inferred(task, allowance))
    return _models.add(name, unit, task.rules)


def _meet(watches: Watches, kind: Type) -> None:
    """Watch the classes and the constants that a type of states names."""
    for part in within(kind):
        watches.meet(part.members if isinstance(part, Symbol) else [getattr(part, "kind", None)])
        if isinstance(part, Bits):
            _meet(watches, part.item)
        elif isinstance(part, Record) and part.names is not None:
            watches.compared_fields(part.kind, part.names)


def obstacles_for(task: Task) -> list[Obstacle]:
    """List all that keeps some rules from compiling, without running them."""
    from brushfire.compiler.pipeline import obstacles_in

    return [placed(each, task.rules[0]) for each in obstacles_in(*_spelt_out(task))]


def goal_finder(key_words: int, number: int) -> Compiled:
    """Goal states are data, so that problems that differ in them share their code."""
    from brushfire.compiler.pipeline import Settings, compile_program
    from brushfire.search.rules.driver import find_goal

    settings = Settings(slot=status.FIRST_UNIT + number)
    return compile_program(find_goal, (key_words,), _stopping(number), settings)
