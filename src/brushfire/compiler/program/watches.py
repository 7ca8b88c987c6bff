"""What the compiler has taken from Python's objects, and the test of whether it still holds.

Whatever can change is read through a `Watches`, which keeps a test for each look, even one that
found nothing. A value that comes in is also *met*, as the front end asks about classes, and opens
tuples and frozen dataclasses, in more places than could each be trusted to say so.
"""

import copyreg
import ctypes
import operator
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import EnumType
from functools import partial
from itertools import chain, compress, islice, repeat
from types import BuiltinFunctionType, MemberDescriptorType, MethodType
from typing import Any, TypeVar

from brushfire.compiler.program import classes
from brushfire.compiler.program.points import Axes, axes_of
from brushfire.compiler.program.prices import FEW_ITEMS

T = TypeVar("T")
Question = tuple[Any, Any]  # what was asked, and of which object


class Missing:
    """The class of `MISSING`."""

    def __reduce__(self) -> str:
        return "MISSING"


MISSING: Any = Missing()
_EMPTY_WHEN_MADE = (int, list, set, dict, tuple, frozenset, str)
_CONTAINERS = (list, set, dict, deque, bytearray)
_ATOMS = {int, bool, float, complex, str, bytes, type(None)}
_OPEN = (type, tuple, frozenset, MethodType, BuiltinFunctionType)  # their parts are used unread
_FILLED_ON_DEMAND = ("__slotnames__", "__annotations__", "__annotations_cache__")
MATCHING_FLAGS = 0b11 << 5  # whether `match` takes a class for a sequence or for a mapping
_SECONDS_FOR_A_TEST, _SECONDS_FOR_AN_ITEM = 0.6e-6, 30e-9
_ITEMS_FOR_A_CONTAINER = 4  # to open one takes as long as to compare so many
USUAL_DEPTH = 3  # deeper tuples may share their parts so much that each must be opened only once

_untrack = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_UnTrack", ctypes.pythonapi))


def are_same(now: Iterable[Any], then: Iterable[Any]) -> bool:
    """Tell whether two series hold the very same objects, as far as both go."""
    return all(map(operator.is_, now, then))


def own_attributes(things: Sequence[Any], name: str) -> Iterator[Any]:
    """Return what each of some objects of one class itself holds under a name, or MISSING."""
    kind, names, absent = type(things[0]), repeat(name), repeat(MISSING)
    if hasattr(kind, "__slots__") and isinstance(getattr(kind, name, None), MemberDescriptorType):
        return map(getattr, things, names, absent)
    if not kind.__dictoffset__:
        return repeat(MISSING, len(things))
    spaces: Iterator[Any] = map(vars, things)
    return map(dict.get, spaces, names, absent)


class _Listings:
    """What one way of reading gave for many containers. C's loops compare them all at once."""

    def __init__(self, read: Callable[[Any], Iterable[Any]]) -> None:
        self.read, self.containers, self.rows = read, list[Any](), list[tuple[Any, ...]]()

    def is_same(self) -> bool:
        now, then = map(self.read, self.containers), self.rows
        return all(map(operator.eq, map(len, self.containers), map(len, then))) and are_same(
            chain.from_iterable(now), chain.from_iterable(then)
        )


class Watches:
    """A test is filed under the object that was looked at, which it keeps, and what was asked."""

    can_change = False  # whether compiled code may change what is read

    def __init__(self) -> None:
        self._tests: dict[tuple[Hashable, int], tuple[object, Callable[[], bool]]] = {}
        self._listings: dict[Hashable, tuple[object, tuple[Any, ...]]] = {}
        self._together: dict[Hashable, _Listings] = {}
        self._met: dict[int, object] = {}
        self._waiting: list[Any] = []
        self._items_watched = 0
        self.are_for_data = False  # then code must not come to depend on what is being read
        self._foreseen: dict[int, object] = {}
        self._made: dict[Hashable, Any] = {}
        self.caches: list[Any] = []  # a `caches.Cache` for each cached function that is called

    @property
    def looks(self) -> int:
        """How many tests there are."""
        return len(self._tests) + len(self._listings)

    @property
    def check_effort(self) -> float:
        """About how many seconds `is_current` takes."""
        return len(self._tests) * _SECONDS_FOR_A_TEST + self._items_watched * _SECONDS_FOR_AN_ITEM

    def questions(self) -> list[Question]:
        """Return what was asked of each object that was looked at."""
        return [(what, subject) for (what, _), (subject, _) in self._tests.items()]

    def foresee(self, table: Any, read: Callable[[Any], Iterable[Any]]) -> None:
        """Hear of a table before it is read, which a subclass may forbid by raising."""

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work something out from what is watched, unless that has been done."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def is_current(self) -> bool:
        """Tell whether all that was read is as it was."""
        if self._waiting:  # compiling was cut short, and what it met is not watched
            return False
        try:
            return all(test() for _, test in list(self._tests.values()))
        except Exception:  # it is gone, or changing
            return False

    def watch(
        self, what: Hashable, subject: object, is_same: Callable[[], bool], seconds: float = 0.0
    ) -> None:
        """Add a test that must go on passing. One that is slow gives its `seconds`."""
        self._items_watched += int(seconds / _SECONDS_FOR_AN_ITEM)
        self._tests.setdefault((what, id(subject)), (subject, is_same))

    def read(self, what: Hashable, subject: object, look: Callable[[], T]) -> T:
        """Take a value from an object outside the rules."""
        value = look()

        def is_same() -> bool:
            now = look()
            is_scalar = type(now) is type(value) and type(now) in (int, str)
            return now is value or (is_scalar and now == value)

        if (what, id(subject)) not in self._tests:
            self.watch(what, subject, is_same)
            self.meet([value])
            self._foresee_tuple(value)
        return value

    def attribute(self, thing: Any, name: str) -> Any:
        """Take an attribute of a module, or of one of Python's own objects, or MISSING."""
        return self.read(("attribute", name), thing, lambda: getattr(thing, name, MISSING))

    def read_all(
        self, what: Hashable, subject: object, look: Callable[[], Iterable[Any]]
    ) -> tuple[Any, ...]:
        """Take a series of values. The same question gets the same tuple."""
        if (name := (what, id(subject))) not in self._listings:
            self._listings[name] = subject, (seen := self._kept(what, subject, look))
            self.meet(seen)
        return self._listings[name][1]

    def attributes(self, things: Sequence[Any], name: str) -> Sequence[Any]:
        """Take `own_attributes`."""
        return self.read_all(("column", name), things, lambda: own_attributes(things, name))

    def as_it_was(self, cells: T) -> T:
        """Return the array or the bytes to read. The caller must watch them."""
        return cells

    def items(self, container: Any) -> tuple[Any, ...]:
        """Return what iterating over a built-in container gives."""
        if type(container) is not tuple:
            return self._listed(container, iter)
        self._foresee_tuple(container)
        return container

    def _foresee_tuple(self, thing: Any) -> None:
        if type(thing) is tuple and len(thing) > FEW_ITEMS and id(thing) not in self._foreseen:
            self._foreseen[id(thing)] = thing
            self.foresee(thing, iter)

    def values(self, mapping: Any) -> tuple[Any, ...]:
        """Return the values of a dict."""
        return self._listed(mapping, type(mapping).values)

    def flattened(self, rows: Sequence[Sequence[Any]]) -> Sequence[Any]:
        """Return the items of some rows, end to end. The same rows give the same tuple."""
        if len(rows) == 1:
            return rows[0]
        return self.once((chain, *map(id, rows)), lambda: (tuple(chain.from_iterable(rows)), rows))[
            0
        ]

    def axes(self, points: Sequence[Any]) -> Axes:
        """Return `axes_of` some values. Those of a tuple are found only once."""
        if type(points) is not tuple:
            return axes_of(points)
        return self.once((axes_of, id(points)), lambda: (axes_of(points), points))[0]

    def _listed(self, container: Any, read: Callable[[Any], Iterable[Any]]) -> tuple[Any, ...]:
        if (known := self._listings.get((read, id(container)))) is not None:
            return known[1]
        if len(container) > FEW_ITEMS:
            self.foresee(container, read)
        self._listings[read, id(container)] = container, (seen := tuple(read(container)))
        self._items_watched += len(seen) + _ITEMS_FOR_A_CONTAINER
        if len(seen) > FEW_ITEMS and (self.axes(seen) or set(map(type, seen)) <= _ATOMS):
            _untrack(seen)  # as the collector would, but only after three passes over the items
        else:
            self._waiting += seen
        if len(seen) > FEW_ITEMS:
            self._foreseen[id(seen)] = seen
        if isinstance(container, defaultdict) and container.default_factory in _EMPTY_WHEN_MADE:
            self.watch(read, container, partial(_means_the_same, container, read, seen))
        elif isinstance(container, _CONTAINERS):
            if (group := self._together.get(read)) is None:
                group = self._together[read] = _Listings(read)
                self.watch("listings", group, group.is_same)
            group.containers.append(container)
            group.rows.append(seen)
        return seen

    def _kept(
        self, what: Hashable, subject: object, look: Callable[[], Iterable[Any]]
    ) -> tuple[Any, ...]:
        seen = tuple(look())
        self._items_watched += 2 * len(seen)
        self.watch(
            what, subject, lambda: len(now := (*look(),)) == len(seen) and are_same(now, seen)
        )
        return seen

    def compared_fields(self, kind: type, names: tuple[str, ...]) -> tuple[str, ...] | None:
        """Return the attributes that a class's `__eq__` compares, unless it does more than that."""

        def look() -> tuple[str, ...] | None:
            try:
                return classes.compared_fields(kind, names)
            except classes.Unpackable:
                return None

        compared = look()
        self.watch(("compared", names), kind, lambda: look() == compared)
        return compared

    def meet(self, things: Iterable[Any]) -> None:
        """Take note of some values, for `watch_met`, which is far quicker with many at once."""
        self._waiting += things

    def watch_met(self) -> None:
        """Watch the classes of the values met, and of all their parts that are not read singly."""
        depth = 0
        while self._waiting:
            things, self._waiting, depth = self._waiting, [], depth + 1
            kinds = list(map(type, things))
            for kind in dict.fromkeys(kinds):
                if not (classes.can_be_changed(kind) or issubclass(kind, _OPEN)):
                    continue
                some = list(compress(things, map(operator.is_, kinds, repeat(kind))))
                if kind in (tuple, frozenset) and depth <= USUAL_DEPTH:
                    self.meet(chain.from_iterable(some))
                elif new := self._unmet(some):
                    self.meet(list(self._opened(kind, new)))

    def _unmet(self, things: Sequence[Any]) -> list[Any]:
        new = dict(zip(map(id, things), things, strict=True))
        for known in new.keys() & self._met.keys():
            del new[known]
        self._met |= new
        return list(new.values())

    def _opened(self, kind: type, things: list[Any]) -> Iterator[Any]:
        """Watch some objects of one class, and yield what must be met with them."""
        if classes.can_be_changed(kind):
            self.watch("class", things, lambda: are_same(map(type, things), repeat(kind)))
            yield kind
        if issubclass(kind, type):
            for each in filter(classes.can_be_changed, things):
                self._watch_class(each)
                yield from each.__mro__
        elif kind in (MethodType, BuiltinFunctionType):
            yield from (each.__self__ for each in things)
        elif issubclass(kind, tuple | frozenset):
            base: Any = tuple if issubclass(kind, tuple) else frozenset
            yield from chain.from_iterable(map(base.__iter__, things))
        if classes.has_written_equality(kind) and (
            kind.__hash__ is not None or classes.is_frozen(kind)
        ):
            yield from self._opened_by_equality(kind, things)

    def _watch_class(self, kind: type) -> None:
        self._kept("behaviour", kind, lambda: _behaviour(kind))
        facts = _facts(kind)
        self.watch("facts", kind, lambda: _facts(kind) == facts)

    def _opened_by_equality(self, kind: type, things: list[Any]) -> Iterator[Any]:
        """Tables of such objects are made from their attributes, and by Python's own `==`."""
        if not classes.is_plain(kind) or any(
            self.compared_fields(kind, names) is None
            for names in set(map(classes.fields_of, things))
        ):
            self.watch("equality", kind, lambda: False)  # there is no telling what that `==` reads
            return
        held = self._kept("fields", things, lambda: _fields(kind, things))
        yield from held
        waiting = [] if classes.is_frozen(kind) else list(held)  # a hash may be of `tuple(a_list)`
        while waiting := self._unmet([each for each in waiting if isinstance(each, _CONTAINERS)]):
            values = [self.values(each) for each in waiting if isinstance(each, dict)]
            waiting = [*chain(*map(self.items, waiting), *values)]


def _means_the_same(table: Any, read: Callable[[Any], Iterable[Any]], seen: Sequence[Any]) -> bool:
    """Python's own calls of the rules add empty values, which mean what absence did."""
    added = islice(table.values(), len(seen), None)
    return (
        len(table) >= len(seen)
        and are_same(read(table), seen)
        and all(type(value) is table.default_factory and not value for value in added)
    )


def _behaviour(kind: type) -> Iterator[Any]:
    """Yield a class's bases, methods and special names. Its plain data is watched if it is read."""
    yield from kind.__mro__
    for name, thing in vars(kind).items():
        is_special = name[:2] == "__" and name not in _FILLED_ON_DEMAND
        if is_special or name == "_fields" or hasattr(type(thing), "__get__"):
            yield from (name, thing)
    if isinstance(kind, EnumType):
        yield from chain.from_iterable(kind.__members__.items())


def _facts(kind: type) -> Hashable:
    return kind.__name__, kind.__qualname__, kind.__flags__ & MATCHING_FLAGS


def _fields(kind: type, things: list[Any]) -> Iterator[Any]:
    """Return the names and the values of all the attributes that some objects hold."""
    slots = copyreg._slotnames(kind)  # type: ignore[attr-defined]
    spaces: list[Any] = list(map(vars, things)) if kind.__dictoffset__ else []
    columns = [map(getattr, things, repeat(name), repeat(MISSING)) for name in slots]
    return chain(*columns, *spaces, *map(dict.values, spaces))
