"""Types as plain data, for checkpoints. Reading it imports nothing and runs none of its text."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from enum import Enum
from functools import reduce
from typing import Any

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.search.states.dicts import Dict
from brushfire.search.states.numbers import Number
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import Bits, SortedSet
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter
from brushfire.search.states.tree import Type, Union, Unpackable, within

_DATACLASSES: dict[str, Any] = {
    "number": Number,
    "letter": Letter,
    "record": Record,
    "sequence": Sequence,
    "sorted set": SortedSet,
    "dict": Dict,
    "union": Union,
}


def _name(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}"


def classes_in(kinds: Iterable[Type]) -> dict[str, Any]:
    """Return the classes and functions that some types name, by their qualified names."""
    found: list[Any] = []
    for kind in (each for top in kinds for each in within(top)):
        found.append(getattr(kind, "kind", int))
        if isinstance(kind, Symbol):
            found += [
                each if hasattr(each, "__qualname__") else type(each) for each in kind.members
            ]
        elif isinstance(kind, Bits):
            found += classes_in([kind.item]).values()
    return {thing.__qualname__: thing for thing in found}


def saved(thing: Any) -> Any:
    """Return a type, or anything within one, as data for JSON."""
    if isinstance(thing, Symbol):
        return {"symbol": saved(thing.members)}
    if isinstance(thing, Bits):
        items = thing.item.pack(thing.universe).tolist()
        return {"bits": [*saved((thing.kind, thing.item, thing.capacity)), items]}
    if isinstance(thing, Type):
        word = next(word for word, kind in _DATACLASSES.items() if kind is type(thing))
        return {word: [saved(getattr(thing, field.name)) for field in fields(thing)]}  # type: ignore[arg-type]
    if isinstance(thing, Enum):
        value = thing.value if type(thing.value) is int else None
        return {"member": [saved(type(thing)), thing.name, value]}
    if type(thing) is tuple:
        return list(map(saved, thing))
    if thing is None or type(thing) in (str, int, bool):
        return thing
    if hasattr(thing, "__qualname__") and "<lambda>" not in thing.__qualname__:
        return {"named": _name(thing)}
    raise Unpackable(
        f"states hold {brief(thing)}, which a later run could not tell from others like it:"
        " put its name or its number in the state"
    )


def restored(data: Any, known: dict[str, Any]) -> Any:
    """Undo `saved`, or raise `LookupError` if a class or a member is gone."""
    if isinstance(data, list):
        return tuple(restored(each, known) for each in data)
    if not isinstance(data, dict):
        return data
    ((word, body),) = data.items()
    if word == "named":
        module, _, name = body.partition(":")
        try:
            return known.get(name) or reduce(getattr, name.split("."), sys.modules[module])
        except AttributeError:
            raise LookupError(name) from None
    if word == "bits":
        kind, item, capacity = restored(body[:3], known)
        slots = np.array(body[3], np.int64).reshape(len(body[3]), item.slots)
        return Bits(kind, item.unpack(slots), capacity)
    parts = restored(body, known)
    if word == "member":
        kind, name, value = parts
        return kind[name] if name in kind.__members__ or value is None else kind(value)
    if word == "symbol":
        return Symbol(parts)
    # In folders of version 2 a sequence may end with two more flags, which are always false.
    return _DATACLASSES[word](*parts[: len(fields(_DATACLASSES[word]))])
