"""`Counter`. The counts are the user's numbers, so they are added by `operator`."""

import collections
import operator
from collections.abc import Iterator, Mapping
from typing import Any

from brushfire.compiler.library.hashed.dicts import Dict, fill, put
from brushfire.compiler.library.hashed.entries import FEW, append, empty, seek
from brushfire.compiler.library.order import TIES, Role, require_alike, role
from brushfire.compiler.library.primitives import allocate, changing, knows
from brushfire.compiler.library.table import Items, inline, stands_for


class Counter(Dict, represents=collections.Counter):
    """A counter."""

    def __missing__(self, key: Any, /) -> int:
        return 0

    def __delitem__(self, key: Any, /) -> None:
        if key in self:
            self.pop(key)

    def update(self, items: Any = None, /, **named: Any) -> None:
        changing(self)
        _update(self, items, named.items())

    def subtract(self, items: Any = None, /, **named: Any) -> None:
        changing(self)
        if items is not None:
            _count(self, items, operator.sub)
        for key, count in named.items():
            put(self, key, operator.sub(self[key], count))

    def total(self) -> Any:
        return sum(self.values())

    def most_common(self, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self) -> Iterator[Any]:
        return (key for key, count in self.items() for _ in range(count))

    def __add__(self, other: Any, /) -> Any:
        return _combined(self, other, operator.add, lambda count: count)

    def __sub__(self, other: Any, /) -> Any:
        return _combined(self, other, operator.sub, lambda count: operator.sub(0, count))

    def __or__(self, other: Any, /) -> Any:
        if type(other) is dict:
            return dict(self) | other
        return _combined(self, other, max, lambda count: count)

    def __ror__(self, other: Any, /) -> Any:
        return NotImplemented

    def __and__(self, other: Any, /) -> Any:
        return _combined(self, other, lambda mine, theirs: min(theirs, mine), None)

    def __pos__(self) -> Any:
        return _combined(self, self, lambda count, _: count, None)

    def __neg__(self) -> Any:
        return _combined(self, self, lambda count, _: operator.sub(0, count), None)

    def __iadd__(self, other: Any, /) -> Any:
        return _absorb(self, other, operator.add)

    def __isub__(self, other: Any, /) -> Any:
        return _absorb(self, other, operator.sub)

    def __ior__(self, other: Any, /) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return _keep_positive(self)

    def __iand__(self, other: Any, /) -> Any:
        for key, count in self.items():
            self[key] = min(count, other[key])
        return _keep_positive(self)

    def __eq__(self, other: Any, /) -> Any:
        return _holds(self, other, operator.eq)

    def __ne__(self, other: Any, /) -> Any:
        return not self == other if isinstance(other, Counter) else NotImplemented

    def __le__(self, other: Any, /) -> Any:
        return _holds(self, other, operator.le)

    def __ge__(self, other: Any, /) -> Any:
        return _holds(self, other, operator.ge)

    def __lt__(self, other: Any, /) -> Any:
        return self <= other and self != other if isinstance(other, Counter) else NotImplemented

    def __gt__(self, other: Any, /) -> Any:
        return self >= other and self != other if isinstance(other, Counter) else NotImplemented


@stands_for(collections.Counter)
def _counter(items: Items = (), /, **named: Any) -> Counter:
    return _update(empty(Counter, FEW, allocate(FEW)), items, named.items(), True)


def _update(counter: Counter, items: Items, named: Any, is_new: Any = False) -> Counter:
    """An empty counter takes counts as they are, without adding them to 0."""
    if isinstance(items, Mapping) and (is_new or not counter):
        fill(counter, items)
    elif items is not None:
        _count(counter, items, operator.add)
    is_empty = not counter
    for key, count in named:
        put(counter, key, count if is_empty else operator.add(counter[key], count))
    return counter


def _count(counter: Counter, items: Items, combine: Any) -> None:
    if isinstance(items, Mapping):
        for key, count in items.items():
            _tally(counter, key, count, combine)
    else:
        for key in items:
            _tally(counter, key, 1, combine)


@inline
@role(Role.COUNTS)
def _tally(counter: Counter, key: Any, count: Any, combine: Any) -> None:
    if (place := seek(counter, key)) < 0:
        place = append(counter, key, place)
        counter.value_at[place] = combine(0, count)
        return
    if knows(counter, TIES):
        require_alike(counter.key_at[place], key)
    counter.value_at[place] = combine(counter.value_at[place], count)


def _combined(counter: Counter, other: Any, combine: Any, alone: Any) -> Any:
    """Keep the positive counts. `alone` gives that of a key which only the other has."""
    if not isinstance(other, Counter):
        return NotImplemented
    result = _counter()
    for key, count in counter.items():
        if (total := combine(count, other[key])) > 0:
            put(result, key, total)
    if alone is not None:
        for key, count in other.items():
            if key not in counter and (total := alone(count)) > 0:
                put(result, key, total)
    return result


def _absorb(counter: Counter, other: Any, combine: Any) -> Counter:
    for key, count in other.items():
        counter[key] = combine(counter[key], count)
    return _keep_positive(counter)


def _keep_positive(counter: Counter) -> Counter:
    for key in [key for key, count in counter.items() if not count > 0]:
        counter.pop(key)
    return counter


def _holds(counter: Counter, other: Any, relation: Any) -> Any:
    if not isinstance(other, Counter):
        return NotImplemented
    return all(relation(counter[key], other[key]) for keys in (counter, other) for key in keys)
