"""How compiled rules read `key_tables`, and what `distances` returned."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.compiler.library.hashing import hash_of
from brushfire.compiler.library.primitives import allocate_bytes, instruction, peek
from brushfire.compiler.library.table import Column, Known, imports, inline, machine
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value
from brushfire.search.results import Distances
from brushfire.search.rules.forms.form import key_packer
from brushfire.search.rules.forms.slots import Block
from brushfire.search.rules.forms.writing import signed
from brushfire.search.rules.key_tables import MULTIPLIER, hash_table
from brushfire.search.states import Codec, Layout, MixedRadix, Packing, Words, tree

__library__ = True

_SIGNED_MULTIPLIER = signed(MULTIPLIER)
_PLACES_FOR_A_KEY, _PLACES_ANYWAY, _MOST_PLACES = 64, 4096, 1 << 25


@inline
@machine
def payload_of(table: int, key: int, words: Any) -> int:
    """Return the payload of the key at an address, or -1."""
    mixed, at = peek(key) * _SIGNED_MULTIPLIER, 8
    while words > 1 and at < 8 * words:
        mixed = (mixed ^ instruction("ushr", mixed, 29) ^ peek(key + at)) * _SIGNED_MULTIPLIER
        at += 8
    entry = table + 8 + 8 * (words + 1) * instruction("ushr", mixed, peek(table))
    while (payload := peek(entry + 8 * words)) >= 0:
        if peek(entry) == peek(key):
            at = 8
            while words > 1 and at < 8 * words and peek(entry + at) == peek(key + at):
                at += 8
            if at == 8 * words:
                break
        entry += 8 * (words + 1)
    return payload


def _finder(layout: Layout, rows: Words, distances: NDArray[Any]) -> Callable[[Any], Any]:
    """Return a function for the compiler that gives a key's distance, or a negative number."""
    kind, packing = layout.key_type or layout.state_type, layout.key or layout.state
    keys, erased = rows[:, : packing.words], kind.erased()
    codec: Codec = packing
    if erased != kind:
        codec = Packing.of(erased.spans)
        keys = codec.pack(tree.adapted(erased, kind, packing.unpack(keys)))
    is_float = distances.dtype.kind == "f"
    payloads = (distances + 0.0).view(np.int64) if is_float else distances.astype(np.int64)
    count = math.prod(high - low + 1 for low, high in erased.spans)
    is_small = not is_float and payloads.max(initial=0) < 255
    if is_dense := is_small and count <= min(
        _PLACES_FOR_A_KEY * len(keys) + _PLACES_ANYWAY, _MOST_PLACES
    ):
        slots, codec = codec.unpack(keys), MixedRadix(erased.spans)
        octets = np.zeros(count + -count % 8, np.uint8)  # each is one more than its distance
        octets[codec.pack(slots)[:, 0]] = payloads + 1
        table = Block(octets.view(np.int64))
    else:
        table = Block(hash_table(keys, payloads))
    pack, words = key_packer(erased, codec), codec.words

    @machine
    def find(key: Any) -> Any:
        row = allocate_bytes(8 * words)
        if not pack(key, row):
            hash_of(key)  # which raises if Python would
            found = -1
        elif is_dense:
            found = peek(table.address + peek(row), 1) - 1
        else:
            found = payload_of(table.address, row, words)
        if is_float:
            return -1.0 if found < 0 else instruction("bits_float", found)
        return found

    return find


def _distance(tables: Any, number: int, state: Any) -> Any:
    if len(tables) > 1 and number > 0:
        return _distance(tables[1:], number - 1, state)
    key_of, table = tables[0]
    key = state if key_of is None else key_of(state)
    return table.get(key, -1) if isinstance(table, dict) else table(key)


class _Distances(Value, represents=Distances):
    """One of some tables, by its `number`. Each has a key function, and a dict or a finder."""

    tables: Any
    number: int
    length: int

    def _find(self, state: Any) -> Any:
        return _distance(self.tables, self.number, state)

    def __getitem__(self, state: Any) -> Any:
        if (found := self._find(state)) < 0:
            raise KeyError
        return found

    def get(self, key: Any, default: Any = None) -> Any:
        return default if (found := self._find(key)) < 0 else found

    def __contains__(self, state: Any) -> bool:
        return bool(self._find(state) >= 0)

    def __len__(self) -> int:
        return self.length


@imports(Distances)
def _import_distances(results: Sequence[Distances], _: Watches) -> tuple[type, dict[str, Column]]:
    distinct = {id(each): each._table() for each in results}
    tables = tuple(
        (key, table[0] if len(table) == 1 else _finder(*table)) for key, *table in distinct.values()
    )
    numbers = [list(distinct).index(id(each)) for each in results]
    return _Distances, {"tables": Known(tables), "number": numbers, "length": [*map(len, results)]}
