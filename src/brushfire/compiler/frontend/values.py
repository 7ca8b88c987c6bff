"""Making values and taking them apart: records, objects in the heap, and constants."""

import types
from collections.abc import Sequence
from enum import Enum
from typing import Any

from brushfire.compiler.frontend import constants
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.constants import FEW_PARTS, GREATEST, LEAST
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library.protocols import Shared
from brushfire.compiler.library.table import BIG, Known, Rows, Words
from brushfire.compiler.program import classes
from brushfire.compiler.program.classes import in_words as in_words
from brushfire.compiler.program.definitions import is_definition
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types import heap, representations
from brushfire.compiler.types.heap import ITEM, Heap
from brushfire.compiler.types.records import NOTHING, Closure, Generator, Record, Union, options_of
from brushfire.compiler.types.representations import Array, Mutable, Representation, Size, VarTuple
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, Const, Opaque, Type

_SEALED = "changed something that a state holds or a cache keeps"
_NUMBERS: dict[Any, Type] = {int: INT, float: FLOAT, bool: BOOL}


def class_of(value: Value) -> type:
    """Return the class that Python would give for a value, which is not a union."""
    kind = value.type
    if type(kind) is Const:
        return kind.kind  # type: ignore[no-any-return]
    if type(kind) is Opaque:
        raise Refusal(kind.obstacle)
    if type(kind) is Generator:
        return types.GeneratorType
    if type(kind.kind) is Closure:
        return types.FunctionType
    return getattr(kind.kind, "__represents__", kind.kind)  # type: ignore[no-any-return]


def _sort_of(thing: Any) -> Any:
    return BIG if type(thing) is int and not LEAST <= thing <= GREATEST else type(thing)


def representation(b: Builder, value: Value) -> Any:
    """Return the library's class for a value, or else Python's own."""
    if type(kind := value.type) is not Const:
        return kind.kind if type(kind) is Heap or isinstance(kind.kind, type) else class_of(value)
    if kind.kind is tuple:
        return tuple if constants.is_fixed(kind.value) else VarTuple
    if (sort := _sort_of(kind.value)) in b.constants.importers:
        return b.constants.describe(sort, [kind.value])[0]
    return kind.kind


def represent(b: Builder, value: Value) -> Value:
    """Return a constant as an object of the library's class for it, if there is one."""
    if type(known := value.type) is not Const:
        return value
    kind = representation(b, value)
    if not issubclass(kind, Representation):
        return value
    if kind is not VarTuple and not issubclass(kind, Mutable):
        columns = b.constants.describe(_sort_of(known.value), [known.value])[1]
        fields = [_as_constant(columns[name]) for name in kind.__fields__]
        if None not in fields:
            return record(b, kind, fields)
    return forget(b, value)


def _as_constant(column: Any) -> Any:
    if isinstance(column, Known):
        return constant(column.value)
    if isinstance(column, Words):
        return None if isinstance(column.words[0], bytes) else constant(column.words[0])
    return None if isinstance(column, Rows) else constant(column[0])


def forget(b: Builder, value: Value) -> Value:
    """Return a value that is no longer known to be a constant, as far as it can vary."""
    kind = b.lattice.general(value.type)
    return value if kind is value.type else b.emit("convert", (value,), kind)


def as_data(b: Builder, value: Value) -> Value:
    """Return a constant object as one in the heap, if a region may change it."""
    is_data = b.solver.is_region and type(value.type) is Const
    return forget(b, value) if is_data and not is_definition(value.type.value) else value


def as_number(b: Builder, value: Value, wanted: Type) -> Value | None:
    """Return a value as an operand that must be of one of the machine's types, if it can be."""
    kind = value.type
    if kind is wanted:
        return value
    if type(kind) is Const and wanted is INT and kind.kind in (int, bool):
        return constant(int(kind.value)) if LEAST <= kind.value <= GREATEST else None
    if type(kind) is Const:
        return value if kind.kind is wanted.kind else None
    return b.compute("bool_to_int", value) if kind is BOOL and wanted is INT else None


# Records


def record(b: Builder, kind: Any, parts: Sequence[Value]) -> Value:
    """Make a value of parts. A short tuple of constants is a constant, as is a slice of them."""
    kinds = tuple([part.type for part in parts])
    is_foldable = kind is slice or (kind is tuple and len(kinds) <= FEW_PARTS)
    if is_foldable and all(type(each) is Const for each in kinds):
        known = [each.value for each in kinds]
        return constant(slice(*known) if kind is slice else tuple(known))
    return b.emit("record", parts, Record(kind, kinds))


def part(b: Builder, value: Value, place: int) -> Value:
    """Return a part of a record, or of a constant tuple."""
    if type(kind := value.type) is Const:
        return constant(tuple.__getitem__(kind.value, place))
    if getattr(value, "name", None) == "record":
        return value.operands[place]  # type: ignore[attr-defined,no-any-return]
    own = kind.parts[place]
    return Value(own) if type(own) is Const else b.emit("part", (value,), own, place)


def fixed_length(value: Value) -> int | None:
    """Return the length of a tuple that is held part by part."""
    kind = value.type
    is_tuple = kind.kind is tuple or (
        isinstance(kind.kind, type) and classes.is_named_tuple(kind.kind)
    )
    if not is_tuple:
        return None
    if type(kind) is Record:
        return len(kind.parts)
    return len(kind.value) if constants.is_fixed(kind.value) else None


def parts(b: Builder, value: Value) -> list[Value]:
    """Return all the parts of a record, or of a constant tuple."""
    kind = value.type
    count = tuple.__len__(kind.value) if type(kind) is Const else len(kind.parts)
    return [part(b, value, place) for place in range(count)]


def in_memory(b: Builder, items: Value) -> Value:
    """Return a tuple as a `VarTuple`."""
    if type(items.type) is Const:
        return b.emit("convert", (items,), b.constants.in_memory(items.type))
    if items.type.kind is VarTuple:
        return items
    given = parts(b, items)
    array = allocate(b, constant(len(given)))
    for place, item in enumerate(given):
        store(b, array, constant(place), item)
    return record(b, VarTuple, (array, constant(len(given))))


def pick(b: Builder, items: Value, index: Value) -> Value:
    """Return the item of a fixed tuple at an index that is known to be in range."""
    if type(index.type) is Const:
        return part(b, items, index.type.value)
    if type(items.type) is Const or len(items.type.parts) > FEW_PARTS:
        return load(b, part(b, in_memory(b, items), 0), index)
    if not (given := parts(b, items)):
        b.unreachable()
    kind, result = b.lattice.join_all(each.type for each in given), given[0]
    for place, item in enumerate(given[1:], 1):
        result = b.emit("select", (b.compute("eq", index, constant(place)), item, result), kind)
    return result


def construct(b: Builder, kind: type[Representation], fields: Sequence[Value]) -> Value:
    """Make an object of one of the library's classes."""
    pairs = zip(kind.__fields__.values(), fields, strict=True)
    fields = [_as_declared(b, *pair) for pair in pairs]
    if issubclass(kind, representations.Value):
        return record(b, kind, fields)
    made = new(b, kind)
    for name, field in zip(kind.__fields__, fields, strict=True):
        set_field(b, made, name, field, "initialise")
    return made


def _as_declared(b: Builder, annotation: Any, value: Value) -> Value:
    wanted = _NUMBERS.get(annotation) if isinstance(annotation, type) else None
    return forget(b, as_number(b, value, wanted) or value) if wanted else value


# The heap


def _site(b: Builder, kind: type) -> Heap:
    instance, name = b.instance, (b.site, kind)
    if name not in instance.sites:
        instance.sites[name] = Heap(kind)
        instance.sites[name].facts.add(heap.MADE)
    instance.allocates = True
    return instance.sites[name]


def new(b: Builder, kind: type) -> Value:
    """Make an object without fields."""
    return b.emit("new", (), _site(b, kind))


def allocate(b: Builder, count: Value) -> Value:
    """Make an array."""
    return b.emit("allocate", (count,), _site(b, Array))


def field_type(b: Builder, owner: Heap, name: str) -> Type:
    """Return the type of a field as far as it is known. The node runs again if that widens."""
    if owner.is_users and owner.knows(heap.IMPORTED, b.node):
        b.constants.require(owner.kind, name)
    leader = owner.leader
    leader.readers[name][b.node] = None
    return leader.fields.get(name, NOTHING)


def has_field(b: Builder, instance: Value, name: str) -> Value:
    """Tell whether an object of the user's holds an attribute."""
    kind = instance.type
    if field_type(b, kind, name) is NOTHING:
        return constant(False)
    is_sure = not (kind.knows(heap.MADE, b.node) or kind.knows(("lacks", name), b.node))
    is_sure = is_sure and kind is not b.solver.statics
    return constant(True) if is_sure else b.emit("has", (instance,), BOOL, name)


def get_field(b: Builder, instance: Value, name: str) -> Value:
    """Read a field that an object is known to hold."""
    if (kind := field_type(b, instance.type, name)) is NOTHING:
        b.unreachable()
    is_size = type(kind) is Const and kind.kind is int
    return Value(kind) if is_size else b.emit("get", (instance,), kind, name)


def set_field(b: Builder, instance: Value, name: str, value: Value, how: str = "set") -> None:
    """Write a field."""
    kind = instance.type.kind
    annotation = getattr(kind, "__fields__", {}).get(name)
    value = _as_declared(b, annotation, value)
    value = value if kind is Shared else shared(b, value)
    is_kept = annotation is Size and constants.is_small_size(getattr(value.type, "value", None))
    b.lattice.store(instance.type, name, value.type, is_kept)
    b.emit(how, (instance, value), detail=name)


def load(b: Builder, array: Value, index: Value) -> Value:
    """Read an array's item."""
    if (kind := field_type(b, array.type, ITEM)) is NOTHING:
        b.unreachable()
    return b.emit("load", (array, index), kind)


def store(b: Builder, array: Value, index: Value, item: Value) -> None:
    """Write an array's item."""
    b.lattice.store(array.type, ITEM, (item := shared(b, item)).type)
    b.emit("store", (array, index, item))


def changing(b: Builder, thing: Value, how: Any = None) -> None:
    """See that an object may be changed."""
    kind = (thing := as_data(b, thing)).type
    if b.solver.is_region and type(kind) is Heap and not issubclass(kind.kind, Enum):
        kind.learn(heap.CHANGED)
        if kind.knows(heap.IMPORTED, b.node):
            b.emit("mark", (thing,))
        b.emit("changing", (thing,), detail=how)
        return
    is_outside = type(kind) is not Heap or kind.knows(heap.IMPORTED, b.node)
    if is_outside and not (type(kind) is Heap and kind.knows(heap.MADE, b.node)):
        what = f"changes {in_words(class_of(thing))} from outside the function"
        b.refuse(what, "change a copy, and keep what changes in the state", is_effect=True)
    kind.learn(heap.CHANGED)
    if is_outside or kind.knows(heap.SEALED, b.node):
        b.stop_if(b.emit("is_sealed", (thing,), BOOL), _SEALED)
    b.emit("changing", (thing,), detail=how)


# Iterators


def is_iterator(kind: Type) -> bool:
    """Tell whether a type is that of an iterator which is a value, and so may be held only once."""
    if type(kind) is Record:
        return kind.kind is representations.FixedIterator or hasattr(kind.kind, "__step__")
    return type(kind) is Generator


def shared(b: Builder, value: Value) -> Value:
    """Return a value that may be held in several places: an iterator is moved to the heap."""
    if type(kind := value.type) is Union and any(map(is_iterator, options_of(kind))):
        return b.by_option(value, lambda each: shared(b, each))
    return construct(b, Shared, (value,)) if is_iterator(kind) else value
