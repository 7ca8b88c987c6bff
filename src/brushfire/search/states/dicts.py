"""Dicts and counters, which keep their order: a sequence of keys and one of values."""

from collections import Counter, OrderedDict, abc, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brushfire.search.states.codecs import Slots
from brushfire.search.states.records import record_of
from brushfire.search.states.sequences import MOST_SEPARATE, sequence_of
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import (
    Misfit,
    Sight,
    Type,
    Unpackable,
    are_all,
    infer,
    join,
    recognises,
)

DICTS = (dict, Counter, defaultdict, OrderedDict)


@dataclass(frozen=True)
class Dict(Type):
    """`keys` is a type of tuples and `values` one of lists. `factory` is a defaultdict's."""

    kind: type
    keys: Type
    values: Type
    factory: Type

    @property
    def family(self) -> Hashable:
        return self.kind

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.keys, self.values, self.factory

    @property
    def is_steady(self) -> bool:
        """Whether the keys never change."""
        return not any(low < high for low, high in self.keys.spans)

    def rebuilt(self, change: Callable[[Type], Type]) -> Type:
        return replace(self, keys=change(self.keys), values=change(self.values))

    def stretched(self, bits: int) -> Type:
        if self.is_steady:
            return replace(self, values=self.values.stretched(bits))
        return super().stretched(bits)

    def joined(self, other: "Dict", grow: bool) -> Type:
        parts = (join(*pair, grow) for pair in zip(self.parts, other.parts, strict=True))
        return Dict(self.kind, *parts)

    @property
    def is_ambiguous(self) -> bool:
        raise Unpackable("it compares dicts: give key= a function that sorts their items")

    def holds(self, values: abc.Sequence[Any]) -> bool:
        if not are_all(values, self.kind):
            return False
        columns = zip(*map(_parts_of, values), strict=True)
        return all(kind.holds(column) for kind, column in zip(self.parts, columns, strict=False))

    def put(self, value: Any, out: list[int]) -> None:
        if type(value) is not self.kind:
            raise Misfit
        for kind, part in zip(self.parts, _parts_of(value), strict=True):
            kind.put(part, out)

    def unpack(self, slots: Slots) -> list[Any]:
        ends = np.cumsum([part.slots for part in self.parts])[:-1]
        columns = np.split(slots, ends, axis=1)
        parts = [kind.unpack(some) for kind, some in zip(self.parts, columns, strict=True)]
        made = []
        for keys, values, factory in zip(*parts, strict=True):
            made.append(defaultdict(factory) if self.kind is defaultdict else self.kind())
            for key, value in zip(keys, values, strict=True):
                made[-1][key] = value
        return made

    def __str__(self) -> str:
        return f"{self.kind.__name__}[keys: {self.keys}, values: {self.values}]"


def _parts_of(value: Any) -> tuple[tuple[Any, ...], list[Any], Any]:
    return tuple(value), list(value.values()), getattr(value, "default_factory", None)


@recognises(lambda kind: kind in DICTS)
def _infer(kind: type, values: abc.Sequence[Any], sight: Sight) -> Type:
    if sight.shares:
        return Symbol(values)
    keys, held, factories = zip(*map(_parts_of, values), strict=True)
    of_keys, count = sight._replace(copies=False), len(keys[0])
    is_steady = count <= MOST_SEPARATE and len(set(keys)) == 1
    named = record_of(tuple, keys, count, of_keys) if is_steady else infer(keys, of_keys)
    return Dict(kind, named, sequence_of(list, held, sight), Symbol(factories))
