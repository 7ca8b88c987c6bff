"""Classes and their objects: making them, changing them, copying them and asking what they are."""

import abc
import copy
import dataclasses
import enum
import types
import typing
from functools import cached_property, partial
from typing import Any

from brushfire.search.compiler import (
    attributes,
    constants,
    flow,
    heap,
    iteration,
    memory,
    operators,
    order,
    registers,
    shapes,
)
from brushfire.search.compiler.classes import class_of, in_words, inherited, is_users
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.operations import sequences
from brushfire.search.compiler.operators import NOT_IMPLEMENTED
from brushfire.search.compiler.prelude import copying, primitives
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import (
    NONE,
    ZERO,
    Choice,
    Const,
    Record,
    Ref,
    Value,
    View,
    holds,
)
from brushfire.search.states import classes, symbols
from brushfire.search.states.tree import within

_METACLASSES = (type, abc.ABCMeta, enum.EnumType)


def _class(cx: Context, value: Value) -> type:
    if not (isinstance(value, Const) and isinstance(value.value, type)):
        cx.refuse("uses a class that varies", "name the class")
    return value.value


def _blank(cx: Context, kind: type, detail: str) -> Ref:
    return heap.new(cx, kind, cx.record(kind, [], ()), detail)


@operation(methods(object, "__new__"))
def _new(cx: Context, kind: Value, /) -> Value:
    if not attributes.is_object(_class(cx, kind)) or heap.is_value_class(_class(cx, kind)):
        cx.refuse(f"makes {in_words(_class(cx, kind))} with __new__", "call the class")
    return _blank(cx, _class(cx, kind), "new")


def _finished(cx: Context, draft: Ref) -> Value:
    """Return an object once it has its attributes, so that a box need hold only those."""
    fields = heap.contents(cx, draft)
    if heap.is_value_class(draft.kind):
        return fields
    if draft.address or any(
        _leads_to(value, draft) for name, value in cx.variables.items() if isinstance(name, Ref)
    ):
        return draft
    del cx.variables[draft]
    return heap.new(cx, draft.kind, fields, "made")


def _leads_to(value: Value, draft: Ref) -> bool:
    return holds(value, lambda each: each is draft)


def _member(cx: Context, kind: Any, value: Value) -> Value:
    if isinstance(value, Const | Choice) and class_of(value) is kind:
        return value
    if issubclass(kind, enum.Flag) or is_users(inherited(cx, kind, "_missing_")[0]):
        members = cx.world.once("members", kind, lambda: symbols.members_of(kind))
    else:
        members = cx.world.once("members", kind, lambda: tuple(kind))
    values = Const(attributes.own_column(cx, members, "_value_"))
    place = sequences.position(cx, values, value)
    is_absent = registers.test(cx, "<", place, ZERO)
    if (
        is_absent == "true"
        or issubclass(kind, enum.Flag)
        or is_users(inherited(cx, kind, "_missing_")[0])
    ):
        cx.fail("an enum had no such value") if is_absent == "true" else cx.guard(
            is_absent, "an enum had no such value"
        )
    else:
        flow.raise_if(cx, is_absent, ValueError)
    return constants.choice(cx, registers.within(place, 0, len(members) - 1), members)


@operation(methods(type, "__call__"), carries=(-1,))
def _construct(cx: Context, maker: Value, /, *arguments: Value, **named: Value) -> Value:
    kind = _class(cx, maker)
    if issubclass(kind, BaseException):
        return cx.record(kind, [])
    if not attributes.is_object(kind) or type(kind) not in _METACLASSES:
        cx.refuse(f"makes {in_words(kind)}, which does not compile", "use tuples, or a plain class")
    if issubclass(kind, enum.Enum):
        if len(arguments) != 1 or named:
            cx.refuse("calls an enum in a form that does not compile", "give it one value")
        return flow.by_class(cx, arguments[0], partial(_member, cx, kind))
    if getattr(kind, "__abstractmethods__", None):
        cx.throw(TypeError)
    owner, new = inherited(cx, kind, "__new__")
    made: Value = (
        cx.call(new.__func__, maker, *arguments, **named)
        if is_users(owner)
        else _blank(cx, kind, "draft")
    )
    if class_of(made) is not kind:
        cx.refuse(f"makes {in_words(kind)}, whose __new__ returns something else", "use a function")
    if kind is types.SimpleNamespace and not arguments:
        for name, value in named.items():
            _set_plainly(cx, made, Const(name), value)
    elif is_users(inherited(cx, kind, "__init__")[0]):
        if operators.invoke(cx, made, "__init__", *arguments, **named) != NONE:
            cx.throw(TypeError)
    elif (arguments or named) and not is_users(owner):
        cx.throw(TypeError)
    return _finished(cx, made) if isinstance(made, Ref) and not is_users(owner) else made


operation(methods(object, "__init__"), carries=(0,))(lambda cx, instance, /: NONE)


def _name(cx: Context, name: Value, use: Any) -> Value:
    if isinstance(name, Choice):
        return flow.by_option(cx, name, lambda each: _name(cx, each, use))
    if not (isinstance(name, Const) and type(name.value) is str):
        cx.refuse("names an attribute by text that it builds", "use a dict, or a tuple of names")
    result: Value = use(name.value)
    return result


@operation(methods((object, types.SimpleNamespace), "__setattr__"), carries=(2,))
def _set_plainly(cx: Context, instance: Value, name: Value, value: Value, /) -> Value:
    kind = class_of(instance)

    def store(field: str) -> Value:
        found = inherited(cx, kind, field)[1]
        if isinstance(found, property):
            return cx.call(found.fset, instance, value) if found.fset else cx.throw(AttributeError)
        is_slot = isinstance(found, types.MemberDescriptorType)
        if (
            hasattr(type(found), "__set__")
            and not is_slot
            and attributes.is_object(kind)
            and not issubclass(kind, tuple)
        ):
            cx.refuse(f"sets .{field} through {in_words(type(found))}", "use a property", True)
        if isinstance(instance, Record) and heap.is_value_class(kind):
            cx.refuse("changes a frozen dataclass", "use dataclasses.replace", True)
        if isinstance(instance, Record) or not (
            is_slot or kind.__dictoffset__ or isinstance(instance, Const | Choice)
        ):
            cx.fail("AttributeError was raised")
        ref = heap.changing(cx, instance)

        def with_field(old: Value) -> Value:
            assert isinstance(old, Record)
            fields = dict(zip(old.names or (), old.items, strict=True)) | {field: value}
            return cx.record(kind, [fields[each] for each in sorted(fields)], tuple(sorted(fields)))

        how = (field, value) if isinstance(value, Const) else order.WRITE
        heap.put(cx, ref, flow.by_class(cx, heap.peek(cx, ref), with_field), how)
        return NONE

    return _name(cx, name, store)


@operation(setattr, carries=(2,))
def _setattr(cx: Context, instance: Value, name: Value, value: Value, /) -> Value:
    if not attributes.is_object(class_of(instance)):
        cx.refuse(
            f"sets an attribute of {in_words(class_of(instance))}", "keep it in the state", True
        )
    operators.invoke(cx, instance, "__setattr__", name, value)
    return NONE


@operation(getattr, carries=(0, 2))
def _getattr(cx: Context, instance: Value, name: Value, default: Value | None = None, /) -> Value:
    if default is not None:
        return cx.call(copying.attribute_or, instance, name, default)
    return _name(cx, name, partial(attributes.attribute, cx, instance))


@operation(primitives.fields_of)
def _fields_of(cx: Context, instance: Value, /) -> Value:
    """Return the names of the attributes that an object holds."""
    if isinstance(instance, Const | Choice):
        things = instance.options if isinstance(instance, Choice) else (instance.value,)
        names = {classes.fields_of(thing) for thing in things}
        cx.world.watch("names", things, lambda: set(map(classes.fields_of, things)) == names)
        return Const(min(names)) if len(names) == 1 else cx.fail("objects had different attributes")
    return flow.by_class(cx, heap.fields(cx, instance), lambda each: Const(each.names))  # type: ignore[attr-defined]


@operation(vars)
def _vars(cx: Context, instance: Value, /) -> Value:
    """States do not keep the order in which attributes were set, so it is as unknown as a set's."""
    kind = class_of(instance)
    held = [each for base in kind.__mro__ if is_users(base) for each in vars(base).values()]
    is_whole = not any(
        isinstance(each, cached_property | types.MemberDescriptorType) for each in held
    )
    is_plain = attributes.is_object(kind) and not issubclass(kind, tuple | enum.Enum)
    if not (is_plain and is_whole and kind.__dictoffset__):
        cx.refuse(f"reads the __dict__ of {in_words(kind)}", "name its attributes")

    def with_names(names: Value) -> Value:
        if isinstance(names, Choice):
            return flow.by_option(cx, names, with_names)
        if not isinstance(names, Const):
            cx.fail("objects had different attributes")
        values = cx.record(tuple, [attributes.held(cx, instance, name) for name in names.value])
        return heap.dict_of(cx, instance, sequences.shuffled(cx, names), values)

    return with_names(_fields_of(cx, instance))


@operation(primitives.object_like, carries=(1,))
def _object_like(cx: Context, model: Value, names: Value, values: Value, /) -> Value:
    if not isinstance(names, Const):
        return (
            flow.by_option(cx, names, lambda each: _object_like(cx, model, each, values))
            if isinstance(names, Choice)
            else cx.fail("objects had different attributes")
        )
    kind = class_of(model)
    fields = cx.record(kind, memory.separate(cx, values, len(names.value)), names.value)
    return fields if heap.is_value_class(kind) else heap.new(cx, kind, fields)


operation(primitives.is_own)(lambda cx, value, /: Const(isinstance(value, Ref)))


@operation(primitives.is_object)
def _is_object(cx: Context, value: Value, /) -> Value:
    kind = class_of(value)
    for name in ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"):
        owner, found = inherited(cx, kind, name)
        if is_users(owner) and "dataclass" not in getattr(found, "__name__", ""):
            cx.refuse(
                f"copies {in_words(kind)}, which has its own {name}", "give it a method that copies"
            )
    return Const(attributes.is_object(kind) and not issubclass(kind, tuple | enum.Enum))


@operation(primitives.can_change, carries=(0,))
def _can_change(cx: Context, value: Value, /) -> Value:
    """Tell whether a value may be, or lead to, anything that can change."""

    def is_mutable(thing: Any) -> bool:
        if isinstance(thing, tuple | frozenset):
            return any(map(is_mutable, thing))
        return classes.is_mutable(type(thing)) or dataclasses.is_dataclass(thing)

    for part in within(shapes.type_of(cx, value)):
        is_symbol = isinstance(part, symbols.Symbol)
        members = [each for each in part.members if not callable(each)] if is_symbol else []  # type: ignore[attr-defined]
        if isinstance(part, shapes.Box) or any(map(is_mutable, members)):
            return Const(True)
    return Const(False)


@operation(copy.deepcopy, carries=(0,))
def _deep_copy(cx: Context, value: Value, /) -> Value:
    heap.begin_walk(cx)
    return cx.call(copying.deep_copy, value, Const(True))


@operation(primitives.meet)
def _meet(cx: Context, value: Value, is_root: Const, /) -> Value:
    """Python's deep copy keeps two parts one if they were, so such values are left to it."""
    reason = "deepcopy may have met one list or object twice"
    if isinstance(value, Ref) and not is_root.value:
        cx.unit.learn(heap.DEEP_COPIES)
        heap.visit(cx, value, reason)
    if not isinstance(value, Const | Choice):
        return Const(False)
    options = value.options if isinstance(value, Choice) else (value.value,)
    if any(map(classes.has_aliases, options)):
        cx.refuse("deep-copies a constant that holds one list twice", "build it row by row")
    things = {id(thing) for option in options for thing in classes.things_in(option)}
    if things & cx.visited or (things and any(began > cx.visit for began in cx.loops)):
        cx.fail(reason)
    cx.visited |= things
    return Const(True)


def _is_subclass(cx: Context, kind: type, wanted: Value) -> Value:
    if not isinstance(wanted, Const):
        cx.refuse("asks about a class that varies", "name the class")
    named = (
        typing.get_args(wanted.value) if isinstance(wanted.value, types.UnionType) else wanted.value
    )
    if isinstance(named, tuple):
        return Const(any(_is_subclass(cx, kind, Const(each)) == Const(True) for each in named))
    is_vague = kind is types.GeneratorType and (
        type(named) is not type or hasattr(named, "__next__")
    )
    if is_vague or (type(named) not in _METACLASSES and type(named).__module__ != "typing"):
        cx.refuse(
            f"asks whether {in_words(kind)} is a {getattr(named, '__name__', named)}",
            "test in another way",
        )
    return Const(cx.world.read(("subclass", id(named)), kind, lambda: issubclass(kind, named)))


@operation(isinstance)
def _isinstance(cx: Context, value: Value, wanted: Value, /) -> Value:
    return _is_subclass(cx, class_of(value), wanted)


operation(issubclass)(lambda cx, kind, wanted, /: _is_subclass(cx, _class(cx, kind), wanted))


@operation(methods((type, types.UnionType), "__or__"))
def _either_class(cx: Context, a: Value, b: Value, /) -> Value:
    if not (isinstance(a, Const) and isinstance(b, Const)):
        cx.refuse("joins classes that vary", "name them")
    return Const(a.value | b.value)


@operation(type)
def _type(cx: Context, value: Value, /) -> Value:
    if class_of(value) is types.GeneratorType:
        cx.refuse("asks for the type of an iterator", "test in another way")
    return Const(class_of(value))


operation(callable)(lambda cx, value, /: Const("__call__" in dir(class_of(value))))


@operation(methods(object, "__eq__"))
def _equal(cx: Context, a: Value, b: Value, /) -> Value:
    return NOT_IMPLEMENTED


@operation(methods(object, "__ne__"))
def _unequal(cx: Context, a: Value, b: Value, /) -> Value:
    answer = operators.invoke(cx, a, "__eq__", b)
    return answer if answer == NOT_IMPLEMENTED else operators.unary(cx, "not", answer)


operation(methods(object, "__lt__ __le__ __gt__ __ge__"))(_equal)
operation(methods(type(None), "__eq__ __lt__ __le__ __gt__ __ge__"))(_equal)
operation(methods(type(None), "__ne__"))(_unequal)
operation(methods(type(None), "__bool__"))(lambda cx, none, /: Const(False))


def _enum_class(cx: Context, kind: Value) -> tuple[Any, ...]:
    members: Any = _class(cx, kind)
    return cx.world.once("listed", members, lambda: tuple(members))


@operation(methods(enum.EnumType, "__iter__"))
def _members(cx: Context, kind: Value, /) -> Value:
    members = Const(_enum_class(cx, kind))
    return iteration.stream(
        cx, View(lambda: memory.length_of(cx, members), partial(memory.item_at, cx, members))
    )


operation(methods(enum.EnumType, "__len__"))(lambda cx, kind, /: Const(len(_enum_class(cx, kind))))


@operation(methods(enum.EnumType, "__getitem__"), carries=(1,))
def _member_named(cx: Context, kind: Value, name: Value, /) -> Value:
    return operators.binary(cx, "[]", attributes.attribute(cx, kind, "__members__"), name)


@operation(attributes.ANY_NAMED_TUPLE._replace, carries=(-1,))
def _replace_fields(cx: Context, value: Value, /, **changes: Value) -> Value:
    kind: Any = class_of(value)
    if not changes.keys() <= set(kind._fields):
        cx.fail("_replace was given an unknown field")
    pairs = zip(kind._fields, memory.separate(cx, value, len(kind._fields)), strict=True)
    items = cx.record(tuple, [changes.get(name, old) for name, old in pairs])
    return cx.call(tuple.__new__, Const(kind), items)


@operation(attributes.ANY_NAMED_TUPLE._make.__func__)
def _make(cx: Context, kind: Value, iterable: Value, /) -> Value:
    count = len(_class(cx, kind)._fields)  # type: ignore[attr-defined]
    items = cx.call(tuple, iterable)
    cx.guard(
        registers.test(cx, "!=", memory.length_of(cx, sequences.items_of(cx, items)), Const(count)),
        "TypeError was raised",
    )
    return cx.call(tuple.__new__, kind, cx.record(tuple, memory.separate(cx, items, count)))


@operation(attributes.ANY_NAMED_TUPLE._asdict)
def _as_dict(cx: Context, value: Value, /) -> Value:
    return cx.call(dict, cx.call(zip, Const(class_of(value)._fields), value))  # type: ignore[attr-defined]


@operation(dataclasses.replace)
def _replace(cx: Context, value: Value, /, **changes: Value) -> Value:
    kind = class_of(value)
    if not dataclasses.is_dataclass(kind):
        cx.throw(TypeError)
    for field in dataclasses.fields(kind):
        if field.init and field.name not in changes:
            changes[field.name] = attributes.attribute(cx, value, field.name)
    return cx.call(kind, **changes)


@operation(dataclasses.astuple)
def _as_tuple(cx: Context, value: Value, /) -> Value:
    names = tuple(field.name for field in dataclasses.fields(class_of(value)))
    return cx.call(copying.as_tuple, value, Const(names))
