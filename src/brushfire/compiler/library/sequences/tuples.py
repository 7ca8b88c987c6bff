"""Tuples, whether they are fixed or lie in memory. Lists and deques are searched as tuples."""

import operator
from typing import Any

from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    in_memory,
    is_fixed,
    is_known,
    iterator,
    named_tuple,
    places,
)
from brushfire.compiler.library.protocols import require_no_nans
from brushfire.compiler.library.sequences.buffers import collected, joined, repeated, strided
from brushfire.compiler.library.sequences.slices import bounds, clamped, place, word
from brushfire.compiler.library.table import Items, inline, machine, methods, stands_for
from brushfire.compiler.types.representations import Array, Value, VarTuple


@machine
class TupleIterator(Value):
    """The rest of a tuple in memory."""

    items: Array[Any]
    place: int
    length: Any

    @role(Role.WALKS)
    def __step__(self) -> Any:
        if self.place >= self.length:
            return None
        return self.items[self.place], TupleIterator(self.items, self.place + 1, self.length)


def matches(item: Any, other: Any) -> Any:
    """Compare as containers do, for which a thing is equal to itself whatever its `==` says."""
    if isinstance(item, (int, str, tuple, bytes, frozenset)):
        return bool(item == other)
    if not isinstance(item, (float, Value)):
        return item is other or bool(item == other)
    if item == other:
        return True
    require_no_nans(item, other)
    return False


def _plain(items: Any) -> Any:
    """Shed a subclass, with any methods that it has replaced."""
    return named_tuple(tuple, items) if is_fixed(items) else items


@stands_for(tuple)
def make(iterable: Items = (), /) -> Any:
    if type(iterable) is tuple:
        return iterable
    if not is_fixed(iterable):
        return collected(iterable)
    items: Any = ()
    for item in iterable:
        items += (item,)
    return items


@stands_for(methods(tuple, "__len__"))
def length_of(items: Any, /) -> Any:
    return len(_plain(items)) if is_fixed(items) else items.length


@stands_for(methods(tuple, "__iter__"))
def iterate(items: Any, /) -> Any:
    if is_fixed(items):
        return iterator(_plain(items))
    return TupleIterator(items.items, 0, items.length)


@stands_for(methods(tuple, "__getitem__"))
@inline
def item_at(items: Any, index: Any, /) -> Any:
    if isinstance(index, slice):
        whole = in_memory(items)
        start, count, step = bounds(index, whole.length)
        if is_known(step) and step == 1:
            return VarTuple(whole.items + start, count)
        return strided(whole.items, start, count, step)
    if is_fixed(items):
        return _plain(items)[word(index)]
    return items.items[place(index, items.length)]


@stands_for(methods(tuple, "__add__"))
def add(items: Any, more: Any, /) -> Any:
    return joined(_plain(items), _plain(more)) if isinstance(more, tuple) else NotImplemented


@stands_for(methods(tuple, "__mul__ __rmul__"))
def multiply(items: Any, times: Any, /) -> Any:
    return repeated(in_memory(items), times) if hasattr(times, "__index__") else NotImplemented


@stands_for(methods(tuple, "__contains__"))
@machine
def contains(items: Any, wanted: Any, /) -> bool:
    for item in _plain(items):  # noqa: SIM110 (a loop is unrolled)
        if matches(item, wanted):
            return True
    return False


@stands_for(methods(tuple, "count"))
@machine
def count_of(items: Any, wanted: Any, /) -> int:
    found = 0
    for item in _plain(items):
        found += matches(item, wanted)
    return found


@stands_for(methods(tuple, "index"))
@machine
def index_of(items: Any, wanted: Any, /, *limits: Any) -> int:
    items, found = _plain(items), 0
    if len(limits) > 2:
        raise TypeError
    if limits:
        found = clamped(limits[0], len(items))
        items = items[found : word(limits[1]) if len(limits) == 2 else None]
    for item in items:
        if matches(item, wanted):
            return found
        found += 1
    raise ValueError


@stands_for(methods(tuple, "__eq__"))
@machine
def are_equal(a: Any, b: Any, /) -> Any:
    if not isinstance(b, tuple):
        return NotImplemented
    a, b = _plain(a), _plain(b)
    if len(a) != len(b):
        return False
    if is_fixed(a) or is_fixed(b):
        for at in places(a if is_fixed(a) else b):
            mine = a[at] if is_fixed(a) else a.items[at]
            if not matches(mine, b[at] if is_fixed(b) else b.items[at]):
                return False
        return True
    at = 0
    while at < a.length:
        if not matches(a.items[at], b.items[at]):
            return False
        at += 1
    return True


@stands_for(methods(tuple, "__ne__"))
def differ(a: Any, b: Any, /) -> Any:
    return not are_equal(a, b) if isinstance(b, tuple) else NotImplemented


@machine
def _ordered(a: Any, b: Any, relation: Any) -> Any:
    """Let the first items that differ decide, or else the lengths."""
    if not isinstance(b, tuple):
        return NotImplemented
    a, b = _plain(a), _plain(b)
    if is_fixed(a) or is_fixed(b):
        for at in places(a if is_fixed(a) else b):
            if at < len(a) and at < len(b) and not matches(mine := a[at], theirs := b[at]):
                return relation(mine, theirs)
    else:
        at = 0
        while at < a.length and at < b.length:
            if not matches(mine := a.items[at], theirs := b.items[at]):
                return relation(mine, theirs)
            at += 1
    return relation(len(a), len(b))


stands_for(methods(tuple, "__lt__"))(lambda a, b, /: _ordered(a, b, operator.lt))
stands_for(methods(tuple, "__le__"))(lambda a, b, /: _ordered(a, b, operator.le))
stands_for(methods(tuple, "__gt__"))(lambda a, b, /: _ordered(a, b, operator.gt))
stands_for(methods(tuple, "__ge__"))(lambda a, b, /: _ordered(a, b, operator.ge))
