"""Python's dicts, sets and views as the library's, and back. Compiled code makes their indexes."""

import collections
import gc
from collections.abc import Sequence
from itertools import chain
from operator import eq
from typing import Any, NamedTuple

from brushfire.compiler.library.hashed import index
from brushfire.compiler.library.hashed.counters import Counter
from brushfire.compiler.library.hashed.dicts import DefaultDict, Dict, OrderedDict
from brushfire.compiler.library.hashed.entries import FEW, SEARCHED, exported
from brushfire.compiler.library.hashed.members import FrozenSet, Set
from brushfire.compiler.library.hashed.views import Entries, Keys, Values
from brushfire.compiler.library.hashing import compares_as_tuple, compares_plainly
from brushfire.compiler.library.table import (
    Column,
    Fields,
    Known,
    Rows,
    Words,
    exports,
    fills,
    imports,
)
from brushfire.compiler.program import insides
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches

_MOST_SPARSE = 1 << 11
_TABLES = {
    kind.__represents__: kind for kind in (Set, FrozenSet, Dict, DefaultDict, OrderedDict, Counter)
}
_VIEWS: dict[Any, tuple[type, type]] = {
    type(getattr(owner(), name)()): (kind, owner)
    for name, kind in (("keys", Keys), ("values", Values), ("items", Entries))
    for owner in (dict, collections.OrderedDict)
}


class Batch(NamedTuple):
    """Tables that were imported together. Folded functions can work something out for them all."""

    tables: Sequence[Any]
    has_indexes: bool
    has_filters: bool


def _are_plain(keys: list[Any]) -> bool:
    kinds = {kind for kind in set(map(type, keys)) if not compares_plainly(kind)}
    return not kinds or (
        all(map(compares_as_tuple, kinds))
        and _are_plain([part for key in keys if type(key) in kinds for part in key])
    )


def _for_constants(
    tables: Sequence[Any], lengths: list[int], few: int, is_data: bool
) -> dict[str, Column]:
    """Return the fields by which tables that never change are quicker to search."""
    slots = 8 if sum(lengths) <= _MOST_SPARSE else 2  # a search that meets no other key is quickest
    shifts = [63 - (slots * length | 8).bit_length() for length in lengths]
    blanks = [
        bytes(index.size_of(s) * 9 // 8) if n > few else 0
        for n, s in zip(lengths, shifts, strict=True)
    ]
    batch = Batch(tables, any(blanks), slots == 2)
    return {
        "room": Words(list(map(index.room_in, shifts))),
        "shift": Words(shifts),
        "version": Words(blanks, SEARCHED),
        "origin": Known(None if is_data else lambda: batch),  # it stays a constant in any field
    }


@imports(*_TABLES)
def _tables(tables: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    kind, keys = _TABLES[type(tables[0])], list(map(watches.items, tables))
    lengths, zeros = list(map(len, keys)), Words([0] * len(tables))
    few = FEW * _are_plain(list(chain.from_iterable(row for row in keys if len(row) <= FEW)))
    columns: dict[str, Column] = {
        "key_at": Rows(keys),
        **dict.fromkeys(("length", "used", "room", "version"), Words(lengths)),
        **dict.fromkeys(("index", "holes"), zeros),
        "shift": Words([length > few for length in lengths]),  # whether it needs an index
        "origin": Known(None),
        "number": Words(range(len(tables))),
    }
    if not watches.can_change:
        is_data = watches.are_for_data and kind is not DefaultDict
        columns |= _for_constants(tables, lengths, few, is_data)
    if not issubclass(kind, Dict):
        return kind, columns
    columns["value_at"] = Rows(list(map(watches.values, tables)))
    if kind is DefaultDict:
        columns["default_factory"] = [watches.attribute(t, "default_factory") for t in tables]
    return kind, columns


@imports(*_VIEWS)
def _views(views: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    kind, owner = _VIEWS[type(views[0])]
    tables = gc.get_referents(*views)  # `.mapping` would give only a proxy
    for table in tables:
        name, is_ordered = type(table).__name__, type(table) is collections.OrderedDict
        if type(table) not in _TABLES or is_ordered != (owner is collections.OrderedDict):
            article = "an" if name[0] in "AEIOUaeiou" else "a"
            raise Refusal.of(f"reads a view of {article} {name}", "make a tuple of it beforehand")
    return kind, {"table": tables}


@fills(Dict, DefaultDict, OrderedDict, Counter)
def _fill(fields: Fields, tables: list[Any]) -> None:
    """A dict that has only grown keeps its entries where they are, as a loop may be going on."""
    keys, values = exported(fields, "key_at"), exported(fields, "value_at")
    only_grew = list(map(eq, fields.column("version"), fields.column("length")))
    base: Any = type(tables[0]) if type(tables[0]) is collections.OrderedDict else dict
    if type(tables[0]) is collections.defaultdict:
        for table, factory in zip(tables, fields.column("default_factory"), strict=True):
            table.default_factory = factory

    def finish() -> None:
        for table, is_kept, *rows in zip(tables, only_grew, keys, values, strict=True):
            if not is_kept:
                base.clear(table)
            base.update(table, zip(*rows, strict=True))

    fields.once_whole(finish)


@fills(Set, FrozenSet)
def _fill_sets(fields: Fields, sets: list[Any]) -> None:
    rows = exported(fields, "key_at")
    fields.once_whole(lambda: list(map(insides.exchange_sets, sets, map(set, rows))))


exports(Keys)(lambda fields: (each.keys() for each in fields.column("table")))
exports(Values)(lambda fields: (each.values() for each in fields.column("table")))
exports(Entries)(lambda fields: (each.items() for each in fields.column("table")))
