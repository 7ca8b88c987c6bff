"""The meanings of the library's primitives, and the table that holds all such meanings."""

from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from brushfire.compiler.frontend import (
    attributes,
    constants,
    iteration,
    operators,
    values,
    variables,
)
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.values import as_number, class_of, in_words
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.ir.operations import ARITHMETIC
from brushfire.compiler.library import primitives, protocols
from brushfire.compiler.library.order import SHUFFLED
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import OVERFLOW
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types import heap
from brushfire.compiler.types.heap import ITEM, OPEN, SHUT, Heap
from brushfire.compiler.types.lattice import ANY_FIELD
from brushfire.compiler.types.records import NOTHING, Generator, Record, Union, options_of
from brushfire.compiler.types.representations import Array, VarTuple
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, NONE, Const, Type

F = TypeVar("F", bound=Callable[..., Any])


class Primitive(NamedTuple):
    """What writes a call. It runs for each option of an argument that it does not take `whole`."""

    write: Callable[..., Value | None]
    whole: tuple[int, ...] = ()


PRIMITIVES: dict[Any, Primitive] = {}
ALL = tuple(range(4))
_HOLDING = (tuple, list, deque, set, frozenset, dict)


def means(*functions: Any, whole: tuple[int, ...] = ()) -> Callable[[F], F]:
    """Register what writes the calls of some functions."""

    def register(write: F) -> F:
        PRIMITIVES.update(dict.fromkeys(functions, Primitive(write, whole)))
        return write

    return register


def known(b: Builder, value: Value, what: str = "a name") -> Any:
    """Return an argument that must be a constant."""
    if type(value.type) is Record and value.type.kind is tuple:
        return tuple(known(b, each, what) for each in values.parts(b, value))
    if type(value.type) is not Const:
        class_of(value)
        b.refuse(f"uses {what} that varies", "use a constant")
    return value.type.value


def _number(b: Builder, value: Value, wanted: Type = INT) -> Value:
    found = as_number(b, value, wanted)
    what = f"uses {in_words(class_of(value))} where only a plain number compiles"
    return found or b.refuse(what, "convert it first")


def _in_heap(b: Builder, value: Value) -> Value:
    value = values.forget(b, value)
    if type(value.type) is not Heap:
        b.refuse(f"uses {in_words(class_of(value))}, which does not compile", "use a plain class")
    return value


def _on_words(name: str, result: Type, b: Builder, *words: Value) -> Value:
    return b.emit(name, [_number(b, each) for each in words], result)


for _name, _result in {
    **dict.fromkeys(("allocate_bytes", "context", "stack_pointer", "call_address"), INT),
    **dict.fromkeys(("copy_bytes", "fill_bytes", "prefetch"), NONE),
}.items():
    means(getattr(primitives, _name))(partial(_on_words, _name, _result))

means(primitives.deoptimise)(lambda b, reason: b.stop(known(b, reason)))
means(primitives.overflow)(lambda b: b.stop(OVERFLOW))
means(primitives.is_known, whole=ALL)(lambda b, value: constant(type(value.type) is Const))
means(primitives.is_fixed)(lambda b, value: constant(values.fixed_length(value) is not None))
means(primitives.is_unbounded)(lambda b: constant(b.solver.settings.is_unbounded))
means(primitives.is_region)(lambda b: constant(b.solver.is_region))
means(primitives.representation)(lambda b, value: constant(values.representation(b, value)))
means(primitives.forget, whole=ALL)(values.forget)
means(primitives.allocate)(lambda b, count: values.allocate(b, _number(b, count)))
means(primitives.in_memory)(values.in_memory)
means(primitives.statics)(lambda b: b.emit("statics", (), b.solver.statics))
means(primitives.iterator, whole=ALL)(iteration.iterator)
means(primitives.advance, whole=ALL)(iteration.advance)


@means(primitives.refuse)
def _refuse(b: Builder, reason: Value, remedy: Value, is_effect: Value | None = None) -> None:
    b.refuse(known(b, reason), known(b, remedy), bool(is_effect and known(b, is_effect)))


@means(primitives.is_own)
def _is_own(b: Builder, thing: Value) -> Value:
    return constant(type(thing.type) is Heap and not thing.type.knows(heap.IMPORTED, b.node))


@means(primitives.can_change, whole=ALL)
def can_change(b: Builder, value: Value) -> Value:
    """Tell whether a value may be, or lead to, anything that can change."""
    seen: set[Heap] = set()

    def is_changeable(kind: Any) -> bool:
        if type(kind) is Const:
            return any(True for _ in classes.things_in(kind.value))
        if type(kind) is not Heap:
            inner = getattr(kind, "parts", None) or getattr(kind, "options", ())
            return type(kind) is Generator or any(map(is_changeable, inner))
        if kind.kind is not Array and classes.is_mutable(class_of(Value(kind))):
            return True
        if kind.leader in seen or issubclass(kind.kind, Enum):
            return False
        seen.add(kind.leader)
        return any(is_changeable(values.field_type(b, kind, name)) for name in _fields(b, kind))

    return constant(is_changeable(value.type))


@means(primitives.may_hold, whole=ALL)
def _may_hold(b: Builder, value: Value, test: Value) -> Value:
    seen: set[Heap] = set()

    def parts(kind: Any) -> Iterable[Type]:
        if type(kind) is Const:
            return parts(b.lattice.general(kind)) if isinstance(kind.value, _HOLDING) else ()
        if type(kind) is Union:
            return [part for option in kind.options for part in parts(option)]
        if type(kind) is not Heap:
            return getattr(kind, "parts", ())
        if kind.leader in seen or issubclass(kind.kind, Enum):
            return ()
        seen.add(kind.leader)
        kind.leader.readers[ANY_FIELD][b.node] = None
        return [values.field_type(b, kind, name) for name in [*kind.leader.fields]]

    def holds(kind: Type) -> bool:
        inner = (option for part in parts(kind) for option in options_of(part))
        return any(known(b, test)(class_of(Value(each))) or holds(each) for each in inner)

    return constant(holds(value.type))


def _fields(b: Builder, kind: Heap) -> tuple[str, ...]:
    if kind.is_users and kind.knows(heap.IMPORTED, b.node):
        b.constants.require(kind.kind, None)
    kind.leader.readers[ANY_FIELD][b.node] = None
    return tuple(sorted(kind.leader.fields))


def _subject(b: Builder, thing: Value) -> Heap | None:
    """Return the type that holds the facts about a thing. `None` stands for the whole program."""
    kind = b.solver.statics if thing.type is NONE else b.lattice.general(thing.type)
    return kind if isinstance(kind, Heap) else None


@means(primitives.learn)
def _learn(b: Builder, thing: Value, fact: Value) -> None:
    if subject := _subject(b, thing):
        subject.learn(known(b, fact))


@means(primitives.knows)
def _knows(b: Builder, thing: Value, fact: Value) -> Value:
    subject = _subject(b, thing)
    return constant(subject is not None and subject.knows(known(b, fact), b.node))


@means(primitives.is_shut)
def _is_shut(b: Builder, gate: Value) -> Value:
    statics, number = b.solver.statics, known(b, gate)
    is_open = statics.knows((OPEN, number), b.node)
    return constant(statics.knows((SHUT, number), b.node) or not is_open)


@means(primitives.imported)
def _imported(b: Builder, kind: Value) -> Value:
    array = b.once(("all of", owner := known(b, kind)), lambda: Heap(Array))
    b.lattice.store(array, ITEM, owner)
    return b.emit("datum", (), Record(VarTuple, (array, INT)), owner)


@means(primitives.is_drawing)
def _is_drawing(b: Builder) -> Value:
    facts = b.once((SHUFFLED, b.instance), lambda: Heap(protocols.Statics))
    return constant(facts.knows(SHUFFLED, b.node))


@means(primitives.places)
def _places(b: Builder, items: Value) -> Value:
    return constant(tuple(range(known(b, operators.length(b, items), "a tuple of a length"))))


@means(primitives.allocate_like)
def _allocate_like(b: Builder, array: Value, count: Value) -> Value:
    return b.emit("allocate", (_number(b, count),), array.type)


@means(primitives.copy_items)
def _copy_items(b: Builder, target: Value, source: Value, count: Value) -> None:
    if (item := values.field_type(b, source.type, ITEM)) is not NOTHING:
        b.lattice.store(target.type, ITEM, item)
        b.emit("copy_items", (target, source, _number(b, count)))


@means(primitives.peek)
def _peek(b: Builder, address: Value, size: Value | None = None) -> Value:
    return b.emit("peek", (_number(b, address),), INT, known(b, size) if size else 8)


@means(primitives.poke)
def _poke(b: Builder, address: Value, word: Value, size: Value | None = None) -> None:
    b.emit("poke", (_number(b, address), _number(b, word)), detail=known(b, size) if size else 8)


@means(primitives.address_of)
def _address_of(b: Builder, thing: Value) -> Value:
    return b.emit("address", (_in_heap(b, thing),), INT)


@means(primitives.new, object.__new__)
def _new(b: Builder, kind: Value, *extra: Value) -> Value:
    if extra:
        b.stop("object.__new__() was given arguments")
    own = known(b, kind, "a class")
    if not (constants.is_object(own) or own is object):
        b.refuse(f"makes {in_words(own)}, which does not compile", "use a plain class")
    b.watches.meet([own])
    return b.throw(TypeError) if getattr(own, "__abstractmethods__", ()) else values.new(b, own)


@means(primitives.has_field)
def _has_field(b: Builder, instance: Value, name: Value) -> Value:
    if type(instance.type) is Heap:
        return values.has_field(b, instance, known(b, name))
    found = attributes.held(b, instance, known(b, name), lambda: constant(MISSING))
    return constant(found.type is not Const(MISSING))


@means(primitives.get_field)
def _get_field(b: Builder, instance: Value, name: Value) -> Value:
    if type(instance.type) is Heap:
        return values.get_field(b, instance, known(b, name))
    return attributes.held(b, instance, known(b, name), b.unreachable)


@means(primitives.set_field, whole=(2,))
def _set_field(b: Builder, instance: Value, name: Value, value: Value) -> None:
    values.set_field(b, _in_heap(b, instance), known(b, name), value)


def fields_of(b: Builder, instance: Value) -> tuple[str, ...]:
    """Return the names of all the attributes that an object may hold."""
    if type((instance := values.as_data(b, instance)).type) is Heap:
        return tuple(name for name in _fields(b, instance.type) if name != classes.IDENTITY)
    thing = known(b, instance, "an object")
    return b.watches.read_all("names", thing, lambda: classes.fields_of(thing))


means(primitives.fields_of)(lambda b, instance: constant(fields_of(b, instance)))


@means(primitives.named_tuple)
def _named_tuple(b: Builder, kind: Value, items: Value) -> Value:
    return values.record(b, known(b, kind, "a class"), values.parts(b, items))


@means(primitives.changing)
def _changing(b: Builder, thing: Value, how: Value | None = None) -> None:
    values.changing(b, thing, how and known(b, how))


@means(primitives.seal)
def _seal(b: Builder, thing: Value) -> None:
    if type(thing.type) is Heap and thing.type.kind is not Array:
        thing.type.learn(heap.SEALED)
        b.emit("seal", (thing,))


@means(primitives.is_sealed)
def _is_sealed(b: Builder, thing: Value) -> Value:
    kind = _in_heap(b, thing).type
    is_possible = kind.knows(heap.SEALED, b.node) or kind.knows(heap.IMPORTED, b.node)
    if not is_possible or b.solver.is_region:
        return constant(False)
    return b.emit("is_sealed", (_in_heap(b, thing),), BOOL)


@means(primitives.apply, whole=(0,))
def _apply(b: Builder, function: Value, arguments: Value, pairs: Value) -> Value:
    listed = (values.parts(b, pair) for pair in values.parts(b, pairs))
    named = {known(b, name): value for name, value in listed}
    return b.call(function, *iteration.spread(b, arguments), **named)


means(primitives.separately, whole=(0, 2, 3, 4))(lambda b, *given: b.call(*given))


@means(primitives.enter)
def _enter(b: Builder, function: Value, inputs: Value) -> Value:
    given = (variables.contents(b, e.owner, e.name, may_fold=False) for e in known(b, inputs))
    return b.call(function, *given)


@means(primitives.select, whole=ALL)
def _select(b: Builder, condition: Value, yes: Value, no: Value) -> Value:
    if type((condition := operators.truth(b, condition)).type) is Const:
        return yes if condition.type.value else no
    return b.emit("select", (condition, yes, no), b.lattice.join(yes.type, no.type))


@means(primitives.instruction)
def _instruction(b: Builder, name: Value, *operands: Value) -> Value:
    pairs = zip(operands, ARITHMETIC[known(b, name)].operands, strict=True)
    return b.compute(name.type.value, *(_number(b, *pair) for pair in pairs))


@means(primitives.c_function)
def _c_function(b: Builder, name: Value, *operands: Value) -> Value:
    return b.emit(
        "c_function", [_number(b, each, FLOAT) for each in operands], FLOAT, known(b, name)
    )
