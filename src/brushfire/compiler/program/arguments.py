"""Whether two arguments of a cached function may be equal and yet unlike, as 1 and True are.

That is decided by their classes, before anything runs. A test at run time would come too late: the
two may be given in different threads, or one of them in a state that Python runs.
"""

import numbers
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations
from typing import Any

from brushfire.compiler.program import classes
from brushfire.compiler.program.watches import Watches

# A path names an argument, and then each step into it: an attribute, a place and a length, or ANY.
Path = tuple[Hashable, ...]
ANY = None

_DEEPEST, _LONGEST = 7, 64
_FAMILIES = (numbers.Number, str, bytes, tuple, (set, frozenset))
_UNLIKE_THEMSELVES = (range, dict)  # those that are equal may differ in their ends, or in order


def within(path: Path, step: Hashable) -> Path:
    """Return the path of a part. All that lie very deep share one."""
    return (*path, step)[:_DEEPEST]


class Forms:
    """The classes that are found along each path."""

    def __init__(self, watches: Watches) -> None:
        self._watches = watches
        self.found: set[tuple[Path, type]] = set()
        self.is_opaque = False  # `==` overlooks a part of some argument

    def add(self, path: Path, kind: type, fields: Iterable[str] = ()) -> None:
        """Note that objects of a class, with some attributes, are found at a path."""
        self.found.add((path, kind))
        self.is_opaque |= issubclass(kind, _UNLIKE_THEMSELVES)
        if classes.has_written_equality(kind):
            names = tuple(sorted(stored(kind, fields)))
            is_plain = classes.is_plain(kind)
            self.is_opaque |= not is_plain or self._watches.compared_fields(kind, names) != names

    def add_values(self, path: Path, values: Sequence[Any]) -> None:
        """Note some of Python's values, with all their parts."""
        waiting, opened = [(path, values)], set[int]()
        while waiting:
            path, values = waiting.pop()
            if len(path) == _DEEPEST:  # they may hold themselves
                values = [each for each in values if id(each) not in opened]
                opened.update(map(id, values))
            for kind in set(map(type, values)):
                some = [each for each in values if type(each) is kind]
                waiting += ((within(path, step), c) for step, c in self._parts(path, kind, some))

    def _parts(self, path: Path, kind: type, some: list[Any]) -> Iterator[tuple[Any, Any]]:
        if classes.has_written_equality(kind):
            for names in set(map(classes.fields_of, some)):
                self.add(path, kind, names)
                for name in stored(kind, names):
                    yield name, [getattr(each, name) for each in some if hasattr(each, name)]
            return
        self.add(path, kind)
        if issubclass(kind, tuple):
            for length in set(map(len, some)):
                columns = zip(*(each for each in some if len(each) == length), strict=True)
                for at, column in enumerate(columns):
                    yield (at, length) if length <= _LONGEST else ANY, column
        elif issubclass(kind, list | deque | set | frozenset):
            yield ANY, list(chain.from_iterable(some))


def stored(kind: type, names: Iterable[str]) -> list[str]:
    """Return those of an object's attributes that are not computed from the others."""
    return [name for name in names if not isinstance(getattr(kind, name, None), cached_property)]


def may_be_confused(forms: Sequence[Forms]) -> bool:
    """Tell whether, among all of some forms, two values may be equal and unlike."""
    groups: dict[Hashable, dict[type, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, kind in set().union(*(each.found for each in forms)):
        groups[path[0], len(path), _family(kind)][kind].append(path)
    return any(each.is_opaque for each in forms) or any(
        all(a == b or ANY in (a, b) for a, b in zip(one, other, strict=True))
        for group in groups.values()
        for some, others in combinations(group.values(), 2)
        for one in some
        for other in others
    )


def _family(kind: type) -> Hashable:
    """Return the same thing for all classes whose objects may be equal."""
    if kind.__module__ == "numpy" and not issubclass(kind, str | bytes):
        return numbers.Number
    family = next((each for each in _FAMILIES if issubclass(kind, each)), None)
    if family or not classes.has_written_equality(kind):
        return family or kind
    compares_classes = classes.has_dataclass_method(kind, "__eq__")
    return kind if compares_classes else object
