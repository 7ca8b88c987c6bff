"""The methods of dicts, of counters, and of what `distances` returns."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    MISSING,
    delete_at,
    distance_in,
    is_object,
    is_own,
    keep_default,
    look_up,
    take_all,
    value_at,
    viewed,
)
from brushfire.search.compiler.table import methods, stands_for
from brushfire.search.results import Distances

_DICTS = (dict, OrderedDict)
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_KEYS, _, _ITEMS = _VIEWS
_NO_ITEMS: dict[type, Any] = {list: [], set: set(), dict: {}}


@stands_for(methods(dict, "__getitem__"))
def item(mapping: Any, key: Any, /) -> Any:
    if (place := look_up(mapping, key, False)) >= 0:
        return value_at(mapping, place)
    if type(mapping) is Counter:
        return 0
    if type(mapping) is not defaultdict or (factory := mapping.default_factory) is None:
        raise KeyError
    value = factory() if is_own(mapping) or factory not in _NO_ITEMS else _NO_ITEMS[factory]
    keep_default(mapping, key, value)
    return value


@stands_for(methods(dict, "get"))
def get(mapping: Any, key: Any, default: Any = None, /) -> Any:
    place = look_up(mapping, key, True)
    return value_at(mapping, place) if place >= 0 else default


@stands_for(methods(_DICTS, "pop"))
def pop(mapping: Any, key: Any, default: Any = MISSING, /) -> Any:
    if (place := look_up(mapping, key, True)) < 0:
        if default is MISSING:
            raise KeyError
        return default
    value = value_at(mapping, place)
    delete_at(mapping, place)
    return value


@stands_for(methods((*_DICTS, Counter), "__delitem__"))
def delete(mapping: Any, key: Any, /) -> None:
    pop(mapping, key, None if type(mapping) is Counter else MISSING)


@stands_for(methods(dict, "popitem"))
def pop_last(mapping: Any, /) -> Any:
    if not mapping:
        raise KeyError
    key = tuple(mapping)[-1]
    return key, pop(mapping, key)


@stands_for(methods(_DICTS, "setdefault"))
def set_default(mapping: Any, key: Any, default: Any = None, /) -> Any:
    if (place := look_up(mapping, key, True)) >= 0:
        return value_at(mapping, place)
    mapping[key] = default
    return default


def has_keys(thing: Any) -> bool:
    """Tell whether `dict` and `**` take an object for a mapping."""
    return bool(is_object(thing) and hasattr(thing, "keys"))


@stands_for(methods(_DICTS, "update"))
def update(mapping: Any, more: Any = (), /, **named: Any) -> None:
    if has_keys(more):
        for key in list(more.keys()):
            mapping[key] = more[key]
    elif not take_all(mapping, more):
        for key, value in more.items() if isinstance(more, dict) else more:
            mapping[key] = value
    for key, value in named.items():
        mapping[key] = value


@stands_for(methods(dict, "fromkeys"))
def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420 (this is `fromkeys`)


@stands_for(methods(dict, "__or__"))
def merged(a: Any, b: Any) -> Any:
    return {**a, **b} if isinstance(b, dict) else NotImplemented


@stands_for(methods(dict, "__ior__"))
def merge(a: Any, b: Any) -> Any:
    update(a, b)
    return a


@stands_for(methods(dict, "__eq__"))
def are_equal(a: Any, b: Any) -> Any:
    if not isinstance(b, dict):
        return NotImplemented
    return len(a) == len(b) and all(key in b and b[key] == value for key, value in a.items())


@stands_for(methods((dict, Counter), "__ne__"))
def are_unequal(a: Any, b: Any) -> Any:
    return not a == b if isinstance(b, dict) else NotImplemented  # noqa: SIM201


stands_for(methods(dict, "__lt__ __le__ __gt__ __ge__"))(lambda a, b: NotImplemented)

stands_for(methods(_VIEWS, "__len__"))(lambda view, /: len(viewed(view)))
stands_for(methods(_KEYS, "__contains__"))(lambda view, key, /: key in viewed(view))


@stands_for(methods(_ITEMS, "__contains__"))
def has_item(view: Any, pair: Any, /) -> bool:
    if not isinstance(pair, tuple) or len(pair) != 2:
        return False
    place = look_up(mapping := viewed(view), pair[0], True)
    return bool(place >= 0 and value_at(mapping, place) == pair[1])


@stands_for(methods(Counter, "update"))
def count_up(counter: Any, items: Any = None, /, **named: Any) -> None:
    _count(counter, items, 1)
    _count(counter, named, 1)


@stands_for(methods(Counter, "subtract"))
def count_down(counter: Any, items: Any = None, /, **named: Any) -> None:
    _count(counter, items, -1)
    _count(counter, named, -1)


def _count(counter: Any, items: Any, sign: int) -> None:
    if isinstance(items, dict) or (is_object(items) and isinstance(items, Mapping)):
        is_copy = sign > 0 and not counter
        for key, count in items.items():
            counter[key] = count if is_copy else counter[key] + sign * count
    elif items is not None:
        for key in items:
            counter[key] += sign


@stands_for(methods(Counter, "most_common"))
def most_common(counter: Any, n: Any = None) -> Any:
    ranked = sorted(counter.items(), key=lambda pair: pair[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


@stands_for(methods(Counter, "elements"))
def elements(counter: Any) -> Iterator[Any]:
    return (key for key, count in counter.items() for _ in range(count))


stands_for(methods(Counter, "total"))(lambda counter: sum(counter.values()))


def _combined(a: Any, b: Any, combine: Any) -> Any:
    if not isinstance(b, Counter):
        return NotImplemented
    result: Any = Counter()
    for key in (*a, *(key for key in b if key not in a)):
        if (count := combine(a[key], b[key])) > 0:
            result[key] = count
    return result


def _absorb(a: Any, b: Any, sign: int) -> Any:
    for key, count in tuple(b.items()):
        a[key] += sign * count
    for key in [key for key, count in a.items() if not count > 0]:
        del a[key]
    return a


def _hold(a: Any, b: Any, relation: Any) -> Any:
    if not isinstance(b, Counter):
        return NotImplemented
    return all(relation(a[key], b[key]) for key in (*a, *b))


stands_for(methods(Counter, "__add__"))(lambda a, b: _combined(a, b, lambda m, n: m + n))
stands_for(methods(Counter, "__sub__"))(lambda a, b: _combined(a, b, lambda m, n: m - n))
stands_for(methods(Counter, "__or__"))(lambda a, b: _combined(a, b, max))
stands_for(methods(Counter, "__and__"))(lambda a, b: _combined(a, b, lambda m, n: min(n, m)))
stands_for(methods(Counter, "__pos__"))(lambda a: a + Counter())
stands_for(methods(Counter, "__iadd__"))(lambda a, b: _absorb(a, b, 1))
stands_for(methods(Counter, "__isub__"))(lambda a, b: _absorb(a, b, -1))
stands_for(methods(Counter, "__eq__"))(lambda a, b: _hold(a, b, lambda m, n: m == n))
stands_for(methods(Counter, "__le__"))(lambda a, b: _hold(a, b, lambda m, n: m <= n))
stands_for(methods(Counter, "__ge__"))(lambda a, b: _hold(a, b, lambda m, n: m >= n))


@stands_for(methods(Distances, "__getitem__"))
def distance(table: Any, state: Any, /) -> Any:
    if (found := distance_in(table, state)) < 0:
        raise KeyError
    return found


@stands_for(methods(Distances, "get"))
def distance_or(table: Any, key: Any, default: Any = None) -> Any:
    return default if (found := distance_in(table, key)) < 0 else found


stands_for(methods(Distances, "__contains__"))(
    lambda table, state, /: distance_in(table, state) >= 0
)
