"""Named tuples, which are fixed tuples of another class. They all share their methods' code."""

from collections import namedtuple
from typing import Any

from brushfire.compiler.library.objects.keywords import Spreading, replaced
from brushfire.compiler.library.primitives import deoptimise, named_tuple, places, refuse
from brushfire.compiler.library.table import Items, folded, method, stands_for
from brushfire.compiler.program.classes import is_named_tuple

_ANY: Any = type("One", (namedtuple("One", "field"),), {})


@folded
def _is_named(kind: type) -> bool:
    return is_named_tuple(kind)


def _fixed(kind: Any, items: Any) -> Any:
    found: Any = ()
    for place in places(kind._fields):
        found += (items[place],)
    return named_tuple(kind, found)


@stands_for(method(tuple, "__new__"))
def new_tuple(kind: Any, iterable: Items = (), /) -> Any:
    items = tuple(iterable)
    if kind is tuple:
        return items
    if not _is_named(kind):
        refuse("makes a subclass of tuple, which does not compile", "use a named tuple")
    if len(items) != len(kind._fields):
        deoptimise("a named tuple did not have an item for each field")
    return _fixed(kind, items)


@stands_for(_ANY._make.__func__)
def make(cls: Any, iterable: Items) -> Any:
    items = tuple(iterable)
    if len(items) != len(cls._fields):
        raise TypeError
    return _fixed(cls, items)


@stands_for(_ANY._replace)
def replace_fields(self: Any, /, **changes: Spreading) -> Any:
    return self._make(replaced(named_tuple(tuple, self), self._fields, changes))


@stands_for(_ANY._asdict)
def as_dict(self: Any) -> Any:
    pairs: Any = ()
    for place in places(self):
        pairs += ((self._fields[place], self[place]),)
    return dict(pairs)


@stands_for(_ANY.__repr__)
def printed(self: Any) -> str:
    parts: Any = ()
    for place in places(self):
        parts += (self._fields[place] + "=" + repr(self[place]),)
    return type(self).__name__ + "(" + ", ".join(parts) + ")"
