"""Puts a program's units on its `Shelf`, and takes them from it in a later run.

A later run begins with the layout that the last one ended with. But where the rules walk sets, the
layout decides the order of moves. Then only the very same search may use the units, and it goes
through the same layouts, so that it gives the same answer.
"""

import importlib
import io
import pickle
import sys
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from types import CellType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from brushfire.compiler.backend.loading import Module
from brushfire.compiler.program import classes
from brushfire.compiler.program.budget import Budget
from brushfire.compiler.program.caches import Usage
from brushfire.compiler.program.refusals import Obstacle
from brushfire.compiler.program.snapshots import Outside, Snapshot
from brushfire.compiler.program.watches import Watches
from brushfire.runtime import code_cache
from brushfire.runtime.machine_code import target
from brushfire.search.problem import State
from brushfire.search.rules import facts
from brushfire.search.rules.cache.shelf import Shelf
from brushfire.search.rules.closures import Closures
from brushfire.search.rules.units import Moves, Task, Unit, goal_finder, inferred
from brushfire.search.states import Layout
from brushfire.search.states.layout import Key

if TYPE_CHECKING:
    from brushfire.compiler.pipeline import Typed

_SECONDS_OF_SNAPSHOTS = 0.1


class _Saved(NamedTuple):
    """A unit on a shelf. It is right for as long as what lies `outside` gives the same answers."""

    task: Task
    effort: float
    module: Module
    faults: list[Obstacle]
    facts: set[Hashable]
    caches: list[Usage]
    outside: Outside
    answers: bytes

    def is_answered_alike(self) -> bool:
        return self.outside.answers() == self.answers


class _Entry(NamedTuple):
    """All that is on a shelf.

    Attributes:
        stages: The tasks of the moves, in the order in which a search is to use them.
        units: Those of the stages, and of the other rules.
        sampled: The flat states that were sampled, pickled. They decide which ranks are tried.
    """

    stages: Sequence[Task] = ()
    units: Sequence[_Saved] = ()
    sampled: bytes = b""


class _Restored:
    """Stands for what the pipeline `Compiled`. The front end runs only if its types are needed."""

    def __init__(self, task: Task, saved: _Saved, shelf: Shelf) -> None:
        self.module, self.faults, self.facts = saved.module, saved.faults, saved.facts
        self._task, self._saved, self._shelf = task, saved, shelf
        self.effort, self.watches = saved.module.effort, Budget()
        self._check_effort, self._checks = shelf.snapshot.effort if shelf.snapshot else 0.0, 0
        self._quick_watches: Watches | None = None
        self.watches.watch("shelf", shelf, self._is_current, self._check_effort)
        for usage in saved.caches:
            usage.restore(self.watches)

    @cached_property
    def typed(self) -> "Typed":
        return inferred(self._task)

    def rebound(self, cells: Sequence[CellType]) -> None:
        """No cell is data to this code."""

    def _is_current(self) -> bool:
        """Snapshots are slower than the front end's watches, which many searches will repay."""
        if self._quick_watches:
            return self._quick_watches.is_current()
        is_same = self._shelf.is_unchanged() and self._saved.is_answered_alike()
        self._checks += 1
        if is_same and self._checks * self._check_effort > _SECONDS_OF_SNAPSHOTS:
            self._quick_watches = inferred(self._task).watches
        return is_same


class Keeper:
    """One program's units on a shelf, if it has one. That is read only once a unit is sought."""

    def __init__(self, shelf: Shelf | None) -> None:
        self._shelf = shelf
        self._entry: _Entry | None = None
        self._stages: list[Task] = []
        self._units: list[Unit] = []
        self._sampled: Sequence[State] = ()

    def open(self) -> _Entry:
        """Read the shelf. Until then, `save` takes it that all has been kept already."""
        if self._entry is None:
            self._entry = _read(self._shelf) if self._shelf else _Entry()
        return self._entry

    def first(self, rules: Moves, states: Sequence[State]) -> tuple[Unit, list[State]] | None:
        """Return moves to begin with, if their layout holds some states, and what was sampled."""
        stages, _, sampled = self.open()
        is_fit = stages and stages[0].layout.holds(states, rules.key)
        if is_fit and (unit := self._restored(stages[0]._replace(rules=rules))):
            return unit, pickle.loads(sampled)
        self._entry = _Entry()
        return None

    def following(self, task: Task, states: Sequence[State], key: Key) -> Layout | None:
        """Return the layout to which an earlier run widened that of a task, if it holds these."""
        for stage, later in pairwise(self.open().stages):
            if stage.name == task.name and later.layout.holds(states, key):
                return later.layout
        return None

    def find(self, task: Task) -> Unit | None:
        """Return the unit for a task, if it is on the shelf and nothing has changed since."""
        unit = self._restored(task)
        is_fresh = self._shelf and self._shelf.is_for_one_call  # its caller has had no turn since
        return unit if unit and (is_fresh or unit.compiled.watches.is_current()) else None

    def hear(self, units: Iterable[Unit], sampled: Sequence[State] | None = None) -> None:
        """Take note of units in use, the moves first. With what was `sampled`, they are a stage."""
        moves, *_ = units = list(units)
        self._units += units
        if sampled is not None:
            self._stages.append(moves.task)
            self._sampled = sampled

    def save(self) -> None:
        """Write the units, if any is new, and note that the shelf's search has been finished."""
        shelf, old = self._shelf, self._entry
        if not (shelf and old and shelf.snapshot):
            return
        if any(facts.ITERATES_SETS in unit.compiled.facts for unit in self._units):
            if self._write(shelf, shelf.search_name, self._stages, self._units):
                shelf.note()
        else:
            last = self._stages[-1]
            since = max(at for at, unit in enumerate(self._units) if unit.task is last)
            self._write(shelf, shelf.rules_name, [last], self._units[since:])
            shelf.note()

    def _write(
        self, shelf: Shelf, name: bytes | None, stages: list[Task], units: list[Unit]
    ) -> bool:
        """Return whether the shelf now has all of some units."""
        old, snapshot = self.open(), shelf.snapshot
        known, by_name = {each.task.name for each in old.units}, {e.task.name: e for e in units}
        if not (new := [unit for own, unit in by_name.items() if own not in known]):
            return True
        if not (name and snapshot):
            return False
        is_same = [each.name for each in stages] == [each.name for each in old.stages]
        kept = [each for each in old.units if is_same or each.task.name in by_name]
        saved = [each for unit in new if (each := _saved(unit, snapshot))]
        # Their watches tie the new units to the rules as they are now, and so to the snapshot.
        if not (saved and shelf.is_unchanged()):
            return False
        with suppress(Exception):  # something in a layout cannot be named in another process
            sampled = pickle.dumps([*self._sampled] if stages[0].layout.is_flat else [])
            _Pickler(file := io.BytesIO(), snapshot).dump(_Entry(stages, kept + saved, sampled))
            code_cache.keep(_for_this_machine(name), file.getvalue())
            return len(saved) == len(new)
        return False

    def _restored(self, task: Task) -> Unit | None:
        for saved in self.open().units:
            if self._shelf and saved.task.name == task.name and saved.is_answered_alike():
                compiled = _Restored(task, saved, self._shelf)
                return Unit(task, compiled, saved.effort, Closures.of(task.rules), ())
        return None


def _saved(unit: Unit, snapshot: Snapshot) -> _Saved | None:
    """Return a unit as it is kept, unless it relies on something that a later run cannot check."""
    compiled, known = unit.compiled, unit.compiled.facts
    is_unsteady = snapshot.has_unsteady_sets or facts.FOLDS_SETS in known
    if unit.varying or (is_unsteady and facts.TRUSTS_ORDER in known):
        return None
    outside = snapshot.outside(compiled.watches)
    if not (outside and (answers := outside.answers()) and compiled.watches.is_current()):
        return None
    named: set[Hashable] = {fact for fact in known if isinstance(fact, str)}
    caches = [each.usage() for each in compiled.watches.caches]
    module, faults = compiled.module, compiled.faults
    return _Saved(unit.task, unit.effort, module, faults, named, caches, outside, answers)


class _Pickler(pickle.Pickler):
    """Writes what is in a snapshot as its number, and refuses any other object of the user's."""

    def __init__(self, file: io.BytesIO, snapshot: Snapshot) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = snapshot.numbers

    def persistent_id(self, thing: object) -> int | None:
        return self._numbers.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType) and sys.modules[thing.__name__] is thing:
            return importlib.import_module, (thing.__name__,)
        named = thing if isinstance(thing, type | FunctionType) else type(thing)
        is_value = isinstance(thing, tuple) or classes.is_frozen(type(thing))
        if type(thing) is object or (classes.is_users(named.__module__) and not is_value):
            raise pickle.PicklingError
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, snapshot: Snapshot) -> None:
        super().__init__(io.BytesIO(content))
        self._things = snapshot.things

    def persistent_load(self, number: int) -> object:
        return self._things[number]


def _read(shelf: Shelf) -> _Entry:
    for name in filter(None, (shelf.search_name, shelf.rules_name)):
        if shelf.snapshot and (content := code_cache.recall(_for_this_machine(name))):
            with suppress(Exception):  # it names something that is gone
                entry: _Entry = _Unpickler(content, shelf.snapshot).load()
                return entry
    return _Entry()


def _for_this_machine(name: bytes) -> bytes:
    """Add what a `Shelf` cannot know without loading NumPy and LLVM."""
    return code_cache.digest(name + repr((np.__version__, target())).encode())


@cache
def goal_module(key_words: int, number: int) -> Module:
    """Return the code that seeks rows among goal states, which is the same for all rules."""
    name = code_cache.name_for(b"goal %d %d" % (key_words, number))
    if content := code_cache.recall(name):
        module: Module = pickle.loads(content)
    else:
        code_cache.keep(name, pickle.dumps(module := goal_finder(key_words, number).module))
    return module
