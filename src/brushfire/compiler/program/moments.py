"""The data that a region begins with: as it is now, or as it was when the region began.

A *checkpoint* is a moment with a shallow copy of each thing that can change. So a region that
Python has been running for a while can be run natively from its start.
"""

import copyreg
import math
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, repeat
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any, TypeVar

from brushfire.compiler.program import classes, insides
from brushfire.compiler.program.definitions import (
    ATOMS,
    CACHED,
    Variable,
    Walk,
    is_class_variable,
    is_definition,
    is_users_class,
    names_in,
)
from brushfire.compiler.program.watches import MISSING, Watches, own_attributes

T = TypeVar("T")

_FEW, _SAMPLED = 64, 4  # in a longer container only so many items at each end are looked at first
_SECONDS_FOR_A_THING, _SECONDS_FOR_A_DEFINITION = 1.5e-6, 10e-6
_MOST_LOOKED_AT = 0.02  # seconds, where nothing is copied

# How to copy each class, and the seconds that it takes for an item.
_COPIES: dict[type, tuple[Callable[[Any], Any], float]] = {
    **dict.fromkeys((list, deque), (list, 4e-9)),
    **dict.fromkeys((dict, defaultdict, Counter), (dict.copy, 15e-9)),
    OrderedDict: (lambda table: dict(table.items()), 80e-9),
    set: (insides.state_of_set, 40e-9),
    bytearray: (bytearray, 0.5e-9),
    array: (array.__copy__, 2e-9),
}
_COPIES_BY_NAME: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("random", "Random"): lambda dice: dice.getstate(),
    ("itertools", "count"): insides.state_of_count,
    ("numpy", "ndarray"): lambda cells: cells.copy("K"),
}


class Unavailable(Exception):
    """A checkpoint would take too long, or lacks something that was asked of it."""


def _copier(kind: type) -> Callable[[Any], Any] | None:
    if kind in _COPIES:
        return _COPIES[kind][0]
    if kind is CACHED:
        return insides.state_of_cache
    if by_name := _COPIES_BY_NAME.get((kind.__module__, kind.__name__)):
        return by_name
    is_object = classes.is_written_in_python(kind) and classes.is_plain(kind)
    return _attributes_of if is_object or kind is SimpleNamespace else None


def _attributes_of(thing: Any) -> dict[str, Any]:
    slots = copyreg._slotnames(type(thing))  # type: ignore[attr-defined]
    held = {name: getattr(thing, name, MISSING) for name in slots}
    return held | vars(thing) if type(thing).__dictoffset__ else held


def _is_flat(item: Any) -> bool:
    return type(item) in ATOMS or (isinstance(item, tuple) and all(map(_is_flat, item[:_FEW])))


class _Search(Walk):
    """Finds what a moment consists of. It takes a long container for as flat as its ends are."""

    def __init__(self, allowance: float, is_whole: bool) -> None:
        super().__init__()
        self.variables: dict[tuple[int, str], tuple[Variable, Any]] = {}
        self.definitions: list[Any] = []
        self.copiers: list[tuple[Any, Callable[[Any], Any]]] = []
        self._allowance, self._is_whole = allowance, is_whole
        self._met: dict[int, Any] = {}
        self._copiers: dict[type, Callable[[Any], Any] | None] = {}

    def look_at(self, variable: Variable) -> None:
        if variable.key not in self.variables:
            self.variables[variable.key] = variable, (value := variable.get())
            self.waiting.append(value)

    def _spend(self, seconds: float) -> bool:
        self._allowance -= seconds
        if self._allowance < 0 and self._is_whole:
            raise Unavailable
        return self._allowance >= 0

    def visit(self, thing: Any) -> None:
        if (kind := type(thing)) in ATOMS or id(thing) in self._met:
            return
        self._met[id(thing)] = thing
        if kind not in self._copiers:
            self._copiers[kind] = _copier(kind)
            self.waiting += [kind] * is_users_class(kind)
        if kind not in _COPIES and kind is not tuple and is_definition(thing):
            self._spend(_SECONDS_FOR_A_DEFINITION)
            self.definitions.append(thing)
            self.open(thing)
        if self._spend(_SECONDS_FOR_A_THING):
            self._open_data(kind, thing, self._copiers[kind])

    def _open_data(self, kind: type, thing: Any, copier: Callable[[Any], Any] | None) -> None:
        if kind is CACHED:
            state = insides.state_of_cache(thing)
            self.copiers.append((thing, lambda _: state))
            self.waiting.append(state.memo)
            return
        if copier and not is_definition(thing):
            self.copiers.append((thing, copier))
        if self._is_whole and copier:
            size = thing.nbytes // 8 if kind.__name__ == "ndarray" else 0
            self._spend(len(thing) * _COPIES[kind][1] if kind in _COPIES else size * 4e-9)
        if kind.__name__ == "ndarray" and copier:
            self.waiting.append(thing.base)
        elif copier is _attributes_of:
            self.waiting += _attributes_of(thing).values()
        elif isinstance(thing, dict) and copier:
            self.waiting.append(getattr(thing, "default_factory", None))
            self._add(thing.keys())
            self._add(thing.values())
        elif kind in (list, deque, set, frozenset, tuple) or classes.is_named_tuple(kind):
            self._add(thing)

    def _add(self, items: Any) -> None:
        if len(items) > _FEW:
            last = reversed(items) if hasattr(items, "__reversed__") else ()
            ends = [*islice(items, _SAMPLED), *islice(last, _SAMPLED)]
            if all(map(_is_flat, ends)) or not self._is_whole:
                items = ends
            else:  # which fails at once if they could never be afforded
                self._spend(len(items) * _SECONDS_FOR_A_THING / 2)
        self.waiting += items


class Moment(Watches):
    """Reads data for the compiler's importers. It keeps no tests, as data is read at each entry.

    `inputs` are the region's own variables, and `code` names the rest. With an `allowance` of
    seconds it is a checkpoint, or raises `Unavailable`.

    Attributes:
        definitions: All that it leads to, through data too, as far as a glance at that shows.
        is_strict: Whether to raise `Unavailable` for what a checkpoint lacks, or to read it now.
    """

    can_change = True

    def __init__(
        self, inputs: dict[str, Any], roots: Iterable[Any], allowance: float | None = None
    ) -> None:
        super().__init__()
        self.are_for_data, self.inputs = True, inputs
        self.is_checkpoint = self.is_strict = allowance is not None
        search = _Search(_MOST_LOOKED_AT if allowance is None else allowance, self.is_checkpoint)
        for root in roots:
            if isinstance(root, Variable):
                search.look_at(root)
            elif isinstance(root, str):
                search.names.add(root)
            else:
                search.waiting.append(root)
        search.go_through(inputs.values())
        self.definitions = search.definitions
        self._variables = search.variables
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._shapes = [_shape_of(each) for each in self.definitions] if self.is_checkpoint else []
        if self.is_checkpoint:
            self._keep(search)

    def _keep(self, search: _Search) -> None:
        self._copies |= {id(thing): (thing, copy(thing)) for thing, copy in search.copiers}

    def adopt(self, constants: Iterable[Any]) -> None:
        """Add the compiler's own constants to a checkpoint. They never change."""
        if self.is_checkpoint:
            search = _Search(math.inf, True)
            search.go_through(constants)
            search.copiers = [each for each in search.copiers if id(each[0]) not in self._copies]
            self._keep(search)

    def is_steady(self) -> bool:
        """Tell whether the functions and the classes are as they were at a checkpoint."""
        pairs = zip(map(_shape_of, self.definitions), self._shapes, strict=True)
        return all([*map(id, now)] == [*map(id, then)] for now, then in pairs)

    def close(self) -> None:
        """Let go of everything."""
        self._copies, self._variables, self._made = {}, {}, {}
        self.inputs.clear()

    def value(self, variable: Variable) -> Any:
        """Return the value of a variable, or MISSING."""
        if not self.is_checkpoint or variable.owner is self.inputs:
            return variable.get()
        return self._variables.get(variable.key, (variable, MISSING))[1]

    def as_it_was(self, thing: Any) -> Any:
        """Return a thing or its copy, for a class whose copies are of that class, or like it."""
        if (kept := self._copies.get(id(thing))) is not None:
            return kept[1]
        if self.is_strict and type(thing) not in (tuple, frozenset):
            raise Unavailable
        return thing

    def state(self, thing: Any) -> Any:
        """Return the state of a set, a cache, a counter or some dice."""
        if (found := self.as_it_was(thing)) is not thing:
            return found
        return (_copier(type(thing)) or insides.state_of_set)(thing)

    def items(self, container: Any) -> Any:
        found = self.as_it_was(container)
        if isinstance(found, insides.SetState):
            return found.keys
        return found if type(found) in (list, tuple) else list(found)

    def values(self, mapping: Any) -> Any:
        return list(self.as_it_was(mapping).values())

    def attributes(self, things: Sequence[Any], name: str) -> Any:
        if name == classes.IDENTITY:
            return list(map(object.__hash__, things))
        if not self.is_checkpoint or is_definition(things[0]):
            return list(own_attributes(things, name))
        held = (self.as_it_was(each) for each in things)
        spaces = (each if type(each) is dict else _attributes_of(each) for each in held)
        return list(map(dict.get, spaces, repeat(name), repeat(MISSING)))

    def flattened(self, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        if len(rows) == 1:
            return rows[0]
        items: list[Any] = []
        deque(map(items.extend, rows), 0)
        return items

    def watch(
        self, what: Hashable, subject: object, is_same: Callable[[], bool], seconds: float = 0.0
    ) -> None:
        pass

    def meet(self, things: Iterable[Any]) -> None:
        pass

    def read_all(self, what: Hashable, subject: object, look: Callable[[], Iterable[Any]]) -> Any:
        return tuple(look())


def named_by(code: CodeType, namespace: dict[str, Any]) -> list[Any]:
    """Return the roots of a moment at the start of a function."""
    used, names = names_in(code)
    return [*(Variable(namespace, name) for name in used), *names]


def _shape_of(definition: Any) -> list[Any]:
    if type(definition) is FunctionType:
        return [definition.__defaults__, *(definition.__kwdefaults__ or {}).values()]
    if not (isinstance(definition, type) and is_users_class(definition)):
        return []
    members = [(name, each) for name, each in vars(definition).items() if name[:2] != "__"]
    return [name if is_class_variable(definition, name) else each for name, each in members]
