"""The types of Python's own values, for when compiled code must have them in memory.

Values are taken a column at a time, so that a large table costs a few passes of C's loops.
"""

import types
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from itertools import chain
from operator import itemgetter
from types import CellType
from typing import Any, NamedTuple

from brushfire.compiler.library.table import (
    BIG,
    IMPORTERS,
    REGION_IMPORTERS,
    Column,
    Known,
    Rows,
    Words,
)
from brushfire.compiler.program import classes
from brushfire.compiler.program.prices import FEW_ITEMS
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import MISSING, Watches, are_same
from brushfire.compiler.types.heap import IMPORTED, ITEM, Heap
from brushfire.compiler.types.lattice import Lattice
from brushfire.compiler.types.records import Record
from brushfire.compiler.types.representations import Array, Mutable, Size, VarTuple
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, UNBOUND, Const, Type

LEAST, GREATEST = -(1 << 63), (1 << 63) - 1
MOST_PARTS = 64  # of a fixed tuple
FEW_PARTS = 8
_MOST_SYMBOLS, _MOST_KNOWN_SIZE = 64, 32
_DEEPEST = 40
_SCALARS: dict[Hashable, Type] = {int: INT, bool: BOOL, float: FLOAT}
_MARKERS = (type(MISSING), UNBOUND.kind)


class Batch(NamedTuple):
    """Objects of one type, and a column for each field. MISSING stands for an absent attribute."""

    kind: Heap
    things: list[Any]
    columns: dict[str, Any]


def is_fixed(items: tuple[Any, ...]) -> bool:
    """Tell whether a constant tuple is held part by part, rather than in an array."""
    if len(items) <= FEW_PARTS or type(items) is not tuple:
        return True
    return len(items) <= MOST_PARTS and len(set(map(type, items))) > 1


def is_object(kind: type) -> bool:
    """Tell whether the objects of a class are imported attribute by attribute."""
    if kind in IMPORTERS or kind in REGION_IMPORTERS or kind in _MARKERS:
        return False
    is_written = classes.is_written_in_python(kind)
    return kind is types.SimpleNamespace or (
        is_written and (issubclass(kind, Enum) or classes.is_plain(kind))
    )


def sorts_of(values: Sequence[Any]) -> dict[Hashable, Sequence[int] | None]:
    """Return the places of the values of each class, or BIG. `None` stands for all places."""
    kinds = set(map(type, values))
    if len(kinds) == 1 and (int not in kinds or LEAST <= min(values) <= max(values) <= GREATEST):
        return {type(values[0]): None}
    places: defaultdict[Any, Any] = defaultdict(list)
    for place, value in enumerate(values):
        is_big = type(value) is int and not LEAST <= value <= GREATEST
        places[BIG if is_big else type(value)].append(place)
    return dict(places)


def chosen(values: Sequence[Any], places: Sequence[int] | None) -> Sequence[Any]:
    """Return the values at some places, as `sorts_of` gives them."""
    return values if places is None else list(map(values.__getitem__, places))


class Constants:
    """All that has been imported for one program. Each object is imported once."""

    def __init__(self, watches: Watches, varying: Sequence[CellType] = ()) -> None:
        self.watches, self.lattice, self.varying = watches, Lattice(self.type_of), varying
        self.importers = IMPORTERS | REGION_IMPORTERS if watches.can_change else IMPORTERS
        self._data: dict[int, Type] = {}
        self.homes: dict[int, Batch] = {}
        self.batches: list[Batch] = []
        self.columns: dict[Hashable, list[Sequence[Any]]] = defaultdict(list)  # by class
        self._types: dict[Hashable, Type] = {}
        self._objects: dict[type, list[Batch]] = defaultdict(list)
        self._wanted: dict[type, dict[str | None, None]] = defaultdict(dict)
        self._behind: list[tuple[Batch, str | None]] = []
        self._is_catching_up, self._depth = False, 0

    def type_of(self, known: Const) -> Type:
        """Return the type of a constant in memory. One that has no other stays a constant."""
        if (found := self._types.get(known)) is None:
            found = self._types[known] = self._survey([known.value])
            self._catch_up()
        return found

    def in_memory(self, known: Const) -> Type:
        """Return the type of a constant tuple as a `VarTuple`."""
        if (found := self._types.get((known, VarTuple))) is None:
            found = self._types[known, VarTuple] = self._var_tuples([known.value])
            self._catch_up()
        return found

    def describe(self, sort: Hashable, values: Sequence[Any]) -> tuple[Any, dict[str, Column]]:
        """Return what an importer makes of some values. It is asked only once."""
        earlier: list[Any] = self.watches.once((sort, len(values), id(values[0])), list)
        for given, description in earlier:
            if are_same(given, values):
                return description  # type: ignore[no-any-return]
        earlier.append((values, description := self.importers[sort](values, self.watches)))
        return description

    def require(self, kind: type, name: str | None) -> None:
        """Import an attribute, or for `None` all attributes, of the objects of a user's class."""
        if name not in self._wanted[kind]:
            self._wanted[kind][name] = None
            self._behind += [(batch, name) for batch in self._objects[kind]]
            self._catch_up()

    def wanted(self, kind: type) -> list[str]:
        """Return the attributes that are read of the imported objects of a user's class."""
        return [name for name in self._wanted[kind] if name is not None]

    def are_all_wanted(self, kind: type) -> bool:
        """Tell whether code relies on there being no others."""
        return None in self._wanted[kind]

    def foresee(self, kind: Heap) -> None:
        """Let objects of a type be imported at a later entry, though none is now."""
        self._batch(kind, [], {})

    def to_prepare(self) -> tuple[Type, ...]:
        """Return the types of the imported objects that have a `__loaded__`."""
        kinds = dict.fromkeys(batch.kind.leader for batch in reversed(self.batches))
        loaded = (each for each in kinds if not each.is_users and hasattr(each.kind, "__loaded__"))
        return tuple(sorted(loaded, key=lambda each: not hasattr(each.kind, "is_loaded_first")))

    def type_in(self, place: int) -> Type:
        """Return the type of the contents of one of the cells that vary."""
        if place not in self._data:
            self._data[place] = self._of_datum(self.varying[place])
        return self._data[place]

    def _of_datum(self, cell: CellType) -> Type:
        watches = self.watches
        watches.are_for_data = True
        try:
            kind = self._survey([watches.read("contents", cell, lambda: cell.cell_contents)])
            self._catch_up()
        finally:
            watches.are_for_data = False
        return kind

    @contextmanager
    def borrowed(self, watches: Watches) -> Iterator[None]:
        """Forget afterwards all that is imported within, which these other watches look after."""
        kept = dict(vars(self))
        self.watches, self.homes, self.batches = watches, dict(self.homes), list(self.batches)
        self.columns = defaultdict(list)
        self._objects = defaultdict(list, {k: list(v) for k, v in self._objects.items()})
        try:
            with self.lattice.forgetting():
                yield
        finally:
            vars(self).update(kept)

    def fit(self, cells: Sequence[CellType]) -> bool:
        """Take other cells for those that vary, and tell whether the types still hold them.

        If they do not, those types may have widened, and nothing more will fit.
        """
        self.varying, lattice = cells, self.lattice
        lattice.freeze()
        pairs = ((kind, self._of_datum(cells[place])) for place, kind in self._data.items())
        return all(lattice.join(old, new) is old for old, new in pairs) and lattice.is_unchanged

    def _catch_up(self) -> None:
        """Objects may lead to more, so this is a loop: a chain of them can be very long."""
        if self._is_catching_up:
            return
        self._is_catching_up = True
        try:
            while self._behind:
                self._import_attribute(*self._behind.pop())
        finally:
            self._is_catching_up = False

    def _import_attribute(self, batch: Batch, name: str | None) -> None:
        things = batch.things
        if name is None:
            names = self.watches.read_all(
                "names", things, lambda: chain.from_iterable(map(classes.fields_of, things))
            )
            self._behind += [(batch, each) for each in dict.fromkeys(names)]
        elif name not in batch.columns:
            batch.columns[name] = column = self.watches.attributes(things, name)
            held = [each for each in column if each is not MISSING]
            if len(held) < len(column):
                batch.kind.learn(("lacks", name))
            self.lattice.store(batch.kind, name, self._survey(held))

    def _survey(self, values: Sequence[Any]) -> Type:
        if self._depth > _DEEPEST:
            raise Refusal.of("reads a table that is nested too deeply", "flatten it")
        if len(values) > FEW_ITEMS and 0 < len(axes := self.watches.axes(values)) <= FEW_PARTS:
            return Record(tuple, (INT,) * len(axes))
        self._depth += 1
        try:
            sorts = sorts_of(values).items()
            return self.lattice.join_all([self._of_sort(s, chosen(values, at)) for s, at in sorts])
        finally:
            self._depth -= 1

    def _of_sort(self, sort: Any, values: Sequence[Any]) -> Type:
        if sort in _SCALARS:
            return _SCALARS[sort]
        self.columns[sort].append(values)
        if sort is tuple or (sort is not BIG and self._are_mere_tuples(sort, values)):
            return self._tuples(sort, values)
        known = [self.homes[each].kind for each in self.homes.keys() & map(id, values)]
        if known:
            values = [each for each in values if id(each) not in self.homes]
            known.sort(key=lambda each: each.number)
        if values:
            known.append(self._of_new(sort, values))  # type: ignore[arg-type]
        return self.lattice.join_all(dict.fromkeys(known))

    def _are_mere_tuples(self, kind: type, values: Sequence[Any]) -> bool:
        """Objects of a class that derives from a named tuple may hold attributes too."""
        return classes.is_named_tuple(kind) and not (
            kind.__dictoffset__
            and self.watches.read("attributes", values, lambda: any(map(vars, values)))
        )

    def _of_new(self, sort: Any, values: Sequence[Any]) -> Type:
        importer = self.importers.get(sort)
        if importer and not issubclass(self.describe(sort, values[:1])[0], Mutable):
            kind, columns = self.describe(sort, values)
            return Record(kind, tuple(self._column(columns[name]) for name in kind.__fields__))
        things = list(dict(zip(map(id, values), values, strict=True)).values())
        if importer:
            return self._imported(things, *self.describe(sort, things))
        if is_object(sort):
            self.watches.meet(things)
            kin = self._objects[sort]
            kin.append(batch := self._batch(kin[0].kind if kin else Heap(sort), things, {}))
            self._behind += [(batch, name) for name in self._wanted[sort]]
            return batch.kind
        if len(things) > _MOST_SYMBOLS:
            what = f"{len(things):,} things of the class {sort.__name__}"
            raise Refusal.of(f"chooses among {what}", "use a table of plain values")
        self.watches.meet(things)
        symbols = list(map(Const, things))
        self._types.update(zip(symbols, symbols, strict=True))
        return self.lattice.join_all(symbols)

    def _imported(self, things: list[Any], kind: Any, columns: dict[str, Column]) -> Heap:
        """Import mutable things. They have a home meanwhile, as they may lead to themselves."""
        batch = self._batch(Heap(kind), things, columns)
        try:
            for name, column in columns.items():
                is_size = kind.__fields__[name] is Size and not self.watches.are_for_data
                own = _size(column) if is_size else self._column(column)
                self.lattice.store(batch.kind, name, own, is_size)
        except Refusal:  # they must be refused at their next use too
            self.batches = [each for each in self.batches if each is not batch]
            self.homes = {key: home for key, home in self.homes.items() if home is not batch}
            raise
        return batch.kind

    def _batch(self, kind: Heap, things: list[Any], columns: dict[str, Any]) -> Batch:
        kind.learn(IMPORTED)
        self.batches.append(batch := Batch(kind, things, columns))
        self.homes.update(dict.fromkeys(map(id, things), batch))
        return batch

    def _column(self, column: Column) -> Type:
        if isinstance(column, Rows):
            items = self.watches.flattened(column.rows)
            self.lattice.store(array := Heap(Array), ITEM, self._survey(items))
            return array
        if isinstance(column, Known):
            known = Const(column.value)
            is_kept = column.is_usual and self.watches.can_change
            return self.type_of(known) if self.watches.are_for_data and not is_kept else known
        return INT if isinstance(column, Words) else self._survey(column)

    def _tuples(self, sort: type, values: Sequence[Any]) -> Type:
        count = len(values[0])
        is_short = sort is not tuple or count <= FEW_PARTS
        if (is_short or (len(values) == 1 and is_fixed(values[0]))) and _are_as_long(values):
            if sort is not tuple:
                self.watches.meet([sort])
            columns = (list(map(itemgetter(place), values)) for place in range(count))
            return Record(sort, tuple(map(self._survey, columns)))
        return self._var_tuples(values)

    def _var_tuples(self, values: Sequence[Any]) -> Type:
        is_known = _are_as_long(values) and not self.watches.are_for_data
        length = Const(len(values[0])) if is_known else INT
        return Record(VarTuple, (self._column(Rows(values)), length))


def is_small_size(size: object) -> bool:
    """Tell whether it pays to know the length of a list. One that is empty is about to grow."""
    return type(size) is int and 0 < size <= _MOST_KNOWN_SIZE


def _size(column: Any) -> Type:
    sizes = set(column.words if isinstance(column, Words) else column)
    return Const(*sizes) if len(sizes) == 1 and is_small_size(*sizes) else INT


def _are_as_long(values: Sequence[Any]) -> bool:
    return len(set(map(len, values))) == 1
