"""`dict`, `defaultdict` and `OrderedDict`."""

import collections
from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.hashed import entries
from brushfire.compiler.library.hashed.entries import (
    ItemWalk,
    Pairs,
    append,
    are_few,
    empty,
    remove_at,
    room_for,
    seek,
    walk,
)
from brushfire.compiler.library.hashed.views import Entries, Keys, Values
from brushfire.compiler.library.ledgers import ONCE, require_no_change
from brushfire.compiler.library.objects.instances import seal_all
from brushfire.compiler.library.order import TIES, Role, require_alike, role
from brushfire.compiler.library.primitives import (
    MISSING,
    allocate,
    changing,
    deoptimise,
    knows,
    learn,
    representation,
)
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import (
    Items,
    Varying,
    folded,
    inline,
    methods,
    stands_for,
)
from brushfire.compiler.program.refusals import NEW_KEY
from brushfire.compiler.program.watches import Watches

_OBSERVED = "a new key would show"
_NO_LIST: list[Any] = []
_NO_SET: set[Any] = set()
_NO_DICT: dict[Any, Any] = {}


class Dict(Pairs, represents=dict):
    """A dict. Whatever could tell which keys it has, other than `[key]`, calls `observed`."""

    @inline
    def observed(self) -> "Dict":
        """Return this dict, of which it now matters which keys it has."""
        if isinstance(self, DefaultDict):
            learn(self, _OBSERVED)
            _watch_lengths(self.origin)
        return self

    def __getitem__(self, key: Any, /) -> Any:
        place = seek(self, key)
        return self.value_at[place] if place >= 0 else self.__missing__(key)

    def __missing__(self, key: Any, /) -> Any:
        raise KeyError

    @role(Role.PUTS)
    def __setitem__(self, key: Any, value: Any, /) -> None:
        changing(self)
        put(self, key, value)

    def __delitem__(self, key: Any, /) -> None:
        if (place := seek(self.observed(), key)) < 0:
            raise KeyError
        _taken(self, place)

    def __contains__(self, key: Any, /) -> bool:
        return seek(self.observed(), key) >= 0

    def __len__(self) -> int:
        return self.observed().length

    def __iter__(self) -> Any:
        return walk(self.observed())

    def __reversed__(self) -> Iterator[Any]:
        return self.keys().__reversed__()

    def keys(self) -> Keys:
        return Keys(self)

    def values(self) -> Values:
        return Values(self)

    def items(self) -> Any:
        return Entries(self)

    def get(self, key: Any, default: Any = None, /) -> Any:
        place = seek(self.observed(), key)
        return self.value_at[place] if place >= 0 else default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if (place := seek(self.observed(), key)) >= 0:
            return self.value_at[place]
        changing(self)
        place = append(self, key, place)
        self.value_at[place] = default
        return default

    def pop(self, key: Any, default: Any = MISSING) -> Any:
        is_hashed = bool(self) or isinstance(self, OrderedDict)  # an empty dict takes any key
        if is_hashed and (place := seek(self, key)) >= 0:
            return _taken(self, place)[1]
        if default is MISSING:
            raise KeyError
        return default

    @role(Role.REVEALS)
    def popitem(self) -> Any:
        return _taken(self, self.used - 1)

    def clear(self) -> None:
        changing(self)
        entries.clear(self)

    def update(self, more: Items = (), /, **named: Any) -> None:
        changing(self)
        fill(self, more)
        for key, value in named.items():
            put(self, key, value)

    def copy(self) -> Any:
        return _copy_as(self, self)

    __copy__ = copy

    def __or__(self, other: Any, /) -> Any:
        if not isinstance(other, Dict):
            return NotImplemented
        is_others = representation(self) is Dict and isinstance(other, (DefaultDict, OrderedDict))
        return fill(_copy_as(other if is_others else self, self), other)

    def __ror__(self, other: Any, /) -> Any:
        return fill(_copy_as(self, other), self) if isinstance(other, Dict) else NotImplemented

    def __ior__(self, other: Any, /) -> Any:
        self.update(other)
        return self

    def __eq__(self, other: Any, /) -> Any:
        if not isinstance(other, Dict):
            return NotImplemented
        if len(self) != len(other):
            return False
        if isinstance(self, OrderedDict) and isinstance(other, OrderedDict):
            return list(self.items()) == list(other.items())
        for key, value in walk(self, ItemWalk):
            if (place := seek(other, key)) < 0 or not matches(value, other.value_at[place]):
                return False
        return True


class DefaultDict(Dict, represents=collections.defaultdict):
    """A defaultdict. One from outside keeps no new key, which is right unless it is `observed`."""

    default_factory: Any

    @role(Role.LOOKS_UP)
    def __getitem__(self, key: Any, /) -> Any:
        if (place := seek(self, key)) < 0:
            return self.__missing__(key)
        if knows(self, TIES):
            require_alike(self.key_at[place], key)
        return self.value_at[place]

    def __missing__(self, key: Any, /) -> Any:
        if (factory := self.default_factory) is None:
            raise KeyError
        if self.origin is None:
            self[key] = value = factory()
            return value
        if knows(self, _OBSERVED):
            deoptimise(NEW_KEY)
        if factory is list or factory is set or factory is dict:
            return _NO_LIST if factory is list else _NO_SET if factory is set else _NO_DICT
        seal_all(value := factory())
        return value


class OrderedDict(Dict, represents=collections.OrderedDict):
    """An ordered dict."""

    @role(Role.REVEALS)
    def popitem(self, last: Any = True) -> Any:
        return _taken(self, self.used - 1 if last else entries.first_place(self))

    def move_to_end(self, key: Any, last: Any = True) -> None:
        if (place := seek(self, key)) < 0:
            raise KeyError
        key, value = _taken(self, place)
        if last:
            put(self, key, value)
        else:
            rest = list(self.items())
            self.clear()
            put(self, key, value)
            fill(self, rest)


@folded
def _watch_lengths(watches: Watches, origin: Any) -> None:
    for table in origin().tables if origin else ():
        watches.read(_OBSERVED, table, table.__len__)


@role(Role.PUTS)
def put(table: Dict, key: Varying, value: Varying, is_one_of_few: Any = False) -> None:
    """Give a key a value."""
    if (place := seek(table, key)) < 0:
        place = append(table, key, place, is_one_of_few)
    elif knows(table, TIES):
        require_alike(table.key_at[place], key)
        if knows(table, ONCE):
            require_no_change(table.value_at[place], value)
    table.value_at[place] = value


def fill(table: Dict, more: Items, is_new: Any = False) -> Any:
    """Give a dict the entries of a mapping, or some pairs, and return it."""
    if isinstance(more, Dict):
        if is_new or not table.length:
            entries.copy_into(table, more.observed())
        else:
            for key, value in walk(more.observed(), ItemWalk):
                put(table, key, value)
    elif hasattr(more, "keys"):
        for key in list(more.keys()):
            put(table, key, more[key])  # type: ignore[index]
    else:
        has_room = is_new and are_few(more)
        for key, value in more:
            put(table, key, value, has_room)
    return table


def _taken(table: Dict, place: int) -> Any:
    if not table.length:
        raise KeyError
    changing(table)
    pair = table.key_at[place], table.value_at[place]
    remove_at(table, place)
    return pair


def _copy_as(model: Dict, source: Dict) -> Any:
    more = (model.default_factory,) if isinstance(model, DefaultDict) else ()
    return fill(empty(representation(model), 0, allocate(0), *more), source, True)


@inline
def _made(kind: type[Dict], source: Items, named: Any, *more: Any) -> Any:
    room = 0 if isinstance(source, Dict) else room_for(source)
    table = fill(empty(kind, room, allocate(room), *more), source, True)
    for key, value in named:
        put(table, key, value)
    return table


@stands_for(dict)
def _dict(source: Items = (), /, **named: Any) -> Any:
    return _made(Dict, source, named.items())


@stands_for(collections.OrderedDict)
def _ordered_dict(source: Items = (), /, **named: Any) -> Any:
    return _made(OrderedDict, source, named.items())


@stands_for(collections.defaultdict)
def _default_dict(factory: Any = None, source: Items = (), /, **named: Any) -> Any:
    if factory is not None and not callable(factory):
        raise TypeError
    return _made(DefaultDict, source, named.items(), factory)


@stands_for(methods((dict, collections.OrderedDict, collections.Counter), "fromkeys"))
def _from_keys(kind: Any, iterable: Items, value: Any = None) -> Any:
    if kind is collections.Counter:
        raise NotImplementedError
    table = kind()
    for key in iterable:
        put(table, key, value)
    return table


stands_for(methods(dict, "__lt__ __le__ __gt__ __ge__"))(lambda table, other, /: NotImplemented)
