"""Values with a fixed number of parts: tuples, named tuples, complex numbers and objects."""

import dataclasses
import itertools
import math
import numbers
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from brushfire.compiler.program import classes
from brushfire.compiler.program.arguments import stored
from brushfire.search.states.codecs import Slots
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import (
    Misfit,
    Sight,
    Type,
    Unpackable,
    adapted,
    are_all,
    infer,
    join,
    join_all,
    recognises,
)

_SHARED_BY = 8  # an object that so many states hold, and no other in its place, is a constant


@dataclass(frozen=True)
class Record(Type):
    """Its slots are those of each item in turn. An object's items have `names`."""

    kind: Any
    items: tuple[Type, ...]
    names: tuple[str, ...] | None = None

    @property
    def family(self) -> Hashable:
        return self.kind if self.names is None else (self.kind, self.names)

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.items

    @cached_property
    def _hash(self) -> int:
        return hash((self.names, self.items))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (self.kind, self.items, self.names)

    def rebuilt(self, change: Callable[[Type], Type]) -> Type:
        changed = {item: change(item) for item in dict.fromkeys(self.items)}
        return replace(self, items=tuple(changed[item] for item in self.items))

    def joined(self, other: Type, grow: bool) -> Type:
        if not isinstance(other, Record) or len(other.items) != len(self.items):
            from brushfire.search.states.sequences import Sequence

            return Sequence.of(self).joined(other, grow)
        if grow and self.is_uniform:  # what one place has met, the others will
            item = join(self.items[0], join_all(other.items), grow)
            if item.outline == self.items[0].outline:
                return replace(self, items=(item,) * len(self.items))
        pairs = list(zip(self.items, other.items, strict=True))
        joins = {pair: join(*pair, grow) for pair in dict.fromkeys(pairs)}
        return replace(self, items=tuple(joins[pair] for pair in pairs))

    @cached_property
    def is_uniform(self) -> bool:
        """Whether this is a sequence of several items of one type."""
        is_sequence = self.names is None and self.kind in (tuple, list, str, bytes)
        return is_sequence and len(self.items) > 1 and len(set(self.items)) == 1

    def erased(self) -> Type:
        pairs = list(zip(self.names or itertools.repeat(""), self.items, strict=False))
        if self.names is None:
            kind = tuple if issubclass(self.kind, tuple) else self.kind
            items = [item.erased() for item in self.items]
            return Record(kind, tuple(i.as_a(float) if kind is complex else i for i in items))
        compared = classes.compared_fields(self.kind, self.names)
        kept = {name: item.erased() for name, item in pairs if name in compared}
        return Record(self.kind, tuple(kept.values()), tuple(kept))

    @property
    def is_ambiguous(self) -> bool:
        if self.names is not None and classes.compared_fields(self.kind, self.names) != self.names:
            return True
        return any(item.is_ambiguous for item in set(self.items))

    def everything(self, most: int) -> list[Any] | None:
        columns = [item.everything(most) or [] for item in self.items]
        is_plain = self.names is None and self.kind is not list
        if not (is_plain and 0 < math.prod(map(len, columns)) <= most):
            return None
        return list(self.made(itertools.product(*columns)))

    def _items_of(self, value: Any) -> Sequence[Any]:
        if self.kind is complex:
            if not isinstance(value, numbers.Complex):
                raise Misfit
            return value.real, value.imag
        if self.names is not None:
            if type(value) is not self.kind or not all(hasattr(value, n) for n in self.names):
                raise Misfit
            return [getattr(value, name) for name in self.names]
        base = tuple if issubclass(self.kind, tuple) else self.kind
        if not isinstance(value, base) or len(value) != len(self.items):
            raise Misfit
        return value

    def holds(self, values: Sequence[Any]) -> bool:
        if not are_all(values, self.kind):
            return False
        shape, wanted = (
            (len, len(self.items)) if self.names is None else (_names_for(self.kind), self.names)
        )
        if self.kind is not complex and any(shape(value) != wanted for value in values):
            return False
        pairs = zip(self.items, _getters(self.kind, len(self.items), self.names), strict=True)
        return all(item.holds(list(map(get, values))) for item, get in pairs)

    def put(self, value: Any, out: list[int]) -> None:
        for item, part in zip(self.items, self._items_of(value), strict=True):
            item.put(part, out)

    def pack(self, values: Sequence[Any]) -> Slots:
        if self.is_uniform:
            flat = "".join(values) if self.kind is str else [*itertools.chain.from_iterable(values)]
            return self.items[0].pack(flat).reshape(len(values), self.slots)
        getters = _getters(self.kind, len(self.items), self.names)
        pairs = zip(self.items, getters, strict=True)
        return _joined([item.pack(list(map(get, values))) for item, get in pairs], len(values))

    def _split(self, slots: Slots) -> Iterator[tuple[Type, Slots]]:
        first = 0
        for item in self.items:
            yield item, slots[:, first : (first := first + item.slots)]

    def unpack(self, slots: Slots) -> list[Any]:
        columns = [item.unpack(some) for item, some in self._split(slots)]
        return list(self.made(zip(*columns, strict=True) if columns else iter([()] * len(slots))))

    def made(self, rows: Iterator[tuple[Any, ...]]) -> Iterator[Any]:
        """Yield the value that each tuple of items makes, without running the user's code."""
        kind, names = self.kind, self.names
        if names is not None:
            return (classes.instance(kind, names, row) for row in rows)
        if kind is complex:
            return itertools.starmap(complex, rows)
        if kind is not tuple and issubclass(kind, tuple):
            return (tuple.__new__(kind, row) for row in rows)
        return rows if kind is tuple else map("".join if kind is str else kind, rows)

    def adapt(self, old: "Record", slots: Slots) -> Slots | None:
        if old.family != self.family:
            return None
        pairs = zip(self.items, old._split(slots), strict=True)
        return _joined([adapted(new, item, some) for new, (item, some) in pairs], len(slots))

    def __str__(self) -> str:
        name, count = self.kind.__name__, len(self.items)
        if self.kind is complex or self.kind in (str, bytes):
            return name if self.kind is complex else f"{name} of {count}"
        if names := self.names or getattr(self.kind, "_fields", None):
            pairs = zip(names, self.items, strict=False)
            return f"{name}({', '.join(f'{field}: {item}' for field, item in pairs)})"
        shown = list(map(str, self.items))
        if count > 2 and len(set(shown)) == 1:
            return f"{name}[{count} × {f'({shown[0]})' if ' | ' in shown[0] else shown[0]}]"
        return f"{name}[{', '.join(shown)}]"


def _names_for(kind: type) -> Callable[[Any], tuple[str, ...]]:
    """What a frozen object has cached is no part of it: Python fills that in at any time."""
    held = (each for base in kind.__mro__ for each in vars(base).values())
    if classes.is_frozen(kind) and any(isinstance(each, cached_property) for each in held):
        return lambda value: tuple(stored(kind, classes.fields_of(value)))
    return classes.fields_of


def _joined(columns: list[Slots], count: int) -> Slots:
    return np.hstack(columns) if columns else np.empty((count, 0), np.int64)


def _getters(kind: type, count: int, names: Sequence[str] | None) -> list[Callable[[Any], Any]]:
    names = ("real", "imag") if kind is complex else names
    return [*map(itemgetter, range(count))] if names is None else [*map(attrgetter, names)]


def record_of(
    kind: type, values: Sequence[Any], count: int, sight: Sight, names: Sequence[str] | None = None
) -> Record:
    """Infer the type of values of one class that all have the same parts."""
    items = []
    for get in _getters(kind, count, names):
        column = list(map(get, values))
        is_shared = (
            sight.copies
            and len(column) >= _SHARED_BY
            and names is not None
            and classes.is_mutable(type(column[0]))
            and all(value is column[0] for value in column)
            and len(set(map(id, values))) >= _SHARED_BY
        )
        items.append(Symbol(column[:1]) if is_shared else infer(column, sight))
    return Record(kind, tuple(items), None if names is None else tuple(names))


@recognises(lambda kind: kind is complex)
def _infer_complex(kind: type, values: Sequence[Any], sight: Sight) -> Type:
    return record_of(kind, values, 2, sight)


@recognises(classes.is_named_tuple)
def _infer_named_tuple(kind: Any, values: Sequence[Any], sight: Sight) -> Type:
    if kind.__eq__ is not tuple.__eq__ and not sight.copies:
        raise Unpackable(f"{kind.__name__} has an __eq__ of its own: say the same with key=")
    return record_of(kind, values, len(values[0]), sight)


@recognises(lambda kind: True, rank=1)
def _infer_object(kind: type, values: Sequence[Any], sight: Sight) -> Type:
    is_identity = classes.has_identity(kind)
    is_value = dataclasses.is_dataclass(kind) and classes.is_frozen(kind) and not is_identity
    is_constant = is_identity and (not sight.copies or kind in sight.constants)
    if is_constant or (sight.shares and not (is_value and classes.is_plain(kind))):
        return Symbol(values)
    if not classes.is_plain(kind):
        what = "NumPy array" if kind is np.ndarray else kind.__name__
        raise Unpackable(
            f"it holds a {what}, which does not compile:"
            " use numbers, strings, tuples, frozensets or dataclasses"
        )
    groups: dict[tuple[str, ...], list[Any]] = {}
    for value, names in zip(values, map(_names_for(kind), values), strict=True):
        groups.setdefault(names, []).append(value)
    return join_all(
        [record_of(kind, some, len(names), sight, names) for names, some in groups.items()]
    )
