"""Layouts as a manifest holds them.

States may hold objects that equal only themselves, such as the rooms of a map. They have no names,
so they are stored as their numbers among the objects that the problem holds.
"""

import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from types import FunctionType
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.search.engines.disk.identity import Identity
from brushfire.search.states import Layout, Packing
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Type, within


def saved(layout: Layout, identity: Identity) -> dict[str, Any]:
    """Return a layout as data for JSON, or raise `NotCompilable`."""
    kinds = filter(None, (layout.state_type, layout.key_type))
    nameless = {id(each): each for kind in kinds for each in _constants(kind) if _is_nameless(each)}
    if not nameless:
        return layout.saved()
    objects, arrangement = identity.objects
    numbers = {id(each): number for number, each in enumerate(objects) if id(each) in nameless}
    for address in nameless.keys() - numbers.keys():
        raise NotCompilable(
            f"states hold {brief(nameless[address])}, which a later run could not tell from others"
            " like it: put its name or its number in the state"
        )
    stand_ins = {address: _stand_in(number) for address, number in numbers.items()}
    data = _replaced(layout, stand_ins).saved()
    return data | {"objects": {"numbers": sorted(numbers.values()), "arrangement": arrangement}}


def restored(data: dict[str, Any], like: Layout, identity: Identity) -> Layout | None:
    """Undo `saved`, or raise `LookupError`. Return `None` if the objects cannot be told apart."""
    if "objects" not in data:
        with suppress(LookupError):
            return Layout.restored(data, like)
        # A class may turn up only late in the search, and have no module to be found in.
        return Layout.restored(data, like, identity.classes())
    objects, arrangement = identity.objects
    if arrangement != data["objects"]["arrangement"]:
        return None
    stand_ins = {_stand_in(number): objects[number] for number in data["objects"]["numbers"]}
    layout = Layout.restored(data, like, [*identity.classes(), *stand_ins])
    if layout.is_keyed:  # which would otherwise have any more such objects copied into rows
        layout = replace(layout, constants=frozenset(map(type, stand_ins.values())))
    return _replaced(layout, {id(stand_in): each for stand_in, each in stand_ins.items()})


def of_version_1(data: dict[str, Any], like: Layout) -> Layout:
    """Return the layout of a `packing`."""

    def packing(part: dict[str, Any]) -> Packing:
        return Packing(tuple(part["lows"]), tuple(part["bits"]))

    state, key = data["state"], data.get("key")
    key = key and (key["length"], packing(key))
    return Layout.of_integers(state["length"], state["limbs"], packing(state), key, like=like)


def _replaced(layout: Layout, others: dict[int, Any]) -> Layout:
    """Copy a layout, with `others` in place of the objects at their addresses.

    The memo of `deepcopy` will not do: from Python 3.14 it is not asked about classes or functions.
    """
    shared: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, thing: Any) -> int | None:
            if id(thing) not in others and not isinstance(thing, type | FunctionType | Enum):
                return None
            shared.append(others.get(id(thing), thing))
            return len(shared) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return shared[number]

    Writer(file := io.BytesIO()).dump(layout)
    file.seek(0)
    copied: Layout = Reader(file).load()
    return copied


def _stand_in(number: int) -> type:
    """Return a constant that is saved by its name."""
    return type(f"object {number}", (), {"__module__": "brushfire"})


def _constants(kind: Type) -> Iterator[Any]:
    for part in within(kind):
        if isinstance(part, Symbol):
            yield from part.members
        elif isinstance(part, Bits):
            yield from _constants(part.item)


def _is_nameless(constant: Any) -> bool:
    if isinstance(constant, FunctionType):
        return "<" in constant.__qualname__  # a lambda, or one of a function's many closures
    is_named = isinstance(constant, Enum | str | None) or hasattr(constant, "__qualname__")
    return not is_named and type(constant).__eq__ is object.__eq__  # type: ignore[comparison-overlap]
