"""Attributes and methods, looked up in the order in which Python looks."""

import enum
import functools
import types
from collections import namedtuple
from typing import Any

import numpy as np

from brushfire.search.compiler import constants, flow, heap, memory
from brushfire.search.compiler.classes import (
    class_of,
    in_words,
    inherited,
    is_mixed,
    is_users,
)
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.table import ROWS, method
from brushfire.search.compiler.values import Choice, Const, Record, Value, Variant
from brushfire.search.compiler.watches import MISSING
from brushfire.search.states.classes import is_library_code, is_named_tuple, is_plain

ANY_NAMED_TUPLE: Any = type("One", (namedtuple("One", "field"),), {})  # they share their code
_TUPLE_FIELD = type(ANY_NAMED_TUPLE.field)
_FIELDS = (types.GetSetDescriptorType, types.MemberDescriptorType, property)
_BORROWED = (types.MethodDescriptorType, types.WrapperDescriptorType)
_METHODS = (types.FunctionType, type(functools.cache(len)))


def is_object(kind: type) -> bool:
    """Tell whether a class's objects are known through and through: by Python code, or by rows."""
    if kind is types.SimpleNamespace or issubclass(kind, enum.Enum) or is_named_tuple(kind):
        own = (vars(base) for base in kind.__mro__ if is_users(base))
        return not any("__getattr__" in space or "__getattribute__" in space for space in own)
    return is_users(kind) and is_plain(kind)


def special(cx: Context, kind: type, name: str, after: type | None = None) -> Value | None:
    """Return the function that a class has under a name, such as that of an operator."""
    if after is None and method(kind, name) in ROWS:
        return Const(method(kind, name))
    owner, found = inherited(cx, kind, name, after)
    if found is MISSING or found is None:
        return None
    if (
        issubclass(kind, enum.Enum)
        and isinstance(found, types.FunctionType)
        and is_library_code(found.__code__)
    ):
        owner = next(base for base in kind.__mro__ if name in vars(base) and not is_users(base))
    if (is_users(kind) and not is_object(kind)) and not issubclass(kind, BaseException | type):
        cx.refuse(
            f"uses {in_words(kind)}, which does not compile", "use a plain class or a built-in"
        )
    if not is_users(owner) or isinstance(found, _BORROWED):
        owner = (
            str if kind is np.str_ and name in vars(str) else getattr(found, "__objclass__", owner)
        )
        return Const(method(owner, name))
    return Const(found)


def _own(thing: Any, name: str) -> Any:
    """Return what an object itself holds under a name, or MISSING."""
    slot = getattr(type(thing), name, None) if hasattr(type(thing), "__slots__") else None
    if isinstance(slot, types.MemberDescriptorType):
        return getattr(thing, name, MISSING)
    return getattr(thing, "__dict__", {}).get(name, MISSING)


def own_column(cx: Context, things: tuple[Any, ...], name: str) -> tuple[Any, ...]:
    """Return what each of some objects itself holds under a name, or MISSING."""
    return cx.world.read_all(("column", name), things, lambda: (_own(t, name) for t in things))


def held(cx: Context, value: Value, name: str, otherwise: Any = None) -> Value:
    """Return what an object itself holds under a name, or else what a function gives."""

    def absent() -> Value:
        return cx.throw(AttributeError) if otherwise is None else otherwise()  # type: ignore[no-any-return]

    if isinstance(value, Const):
        found = cx.world.read(("own", name), value.value, lambda: _own(value.value, name))
        return absent() if found is MISSING else Const(found)
    if isinstance(value, Choice):
        column = own_column(cx, value.options, name)
        chosen = constants.choice(cx, value.index, column)
        if type(MISSING) not in constants.classes_of(cx, column):
            return chosen
        return flow.by_class(cx, chosen, lambda each: absent() if each == Const(MISSING) else each)
    fields = heap.fields(cx, value)
    if isinstance(fields, Variant):
        return flow.by_class(cx, fields, lambda each: held(cx, each, name, otherwise))
    assert isinstance(fields, Record)
    return (
        fields.items[fields.names.index(name)]
        if fields.names and name in fields.names
        else absent()
    )


def _bound(cx: Context, found: Any, instance: Value | None, kind: type) -> Value:
    """Return what a class's attribute is, when read from the class or from an instance."""
    if isinstance(found, staticmethod):
        return Const(found.__func__)
    if isinstance(found, classmethod):
        return cx.record(types.MethodType, [Const(found.__func__), Const(kind)])
    if (
        instance is None
        or not hasattr(type(found), "__get__")
        or isinstance(found, functools.partial)
    ):
        return Const(found)
    if isinstance(found, _METHODS):
        return cx.record(types.MethodType, [Const(found), instance])
    if isinstance(found, functools.cached_property):
        result = cx.call(cx.world.attribute(found, "func"), instance)
        heap.seal_all(cx, result)
        return result
    cx.refuse(f"reads an attribute through {in_words(type(found))}", "use a property")


def _of_class(cx: Context, kind: type, name: str) -> Value:
    if name in ("__name__", "__qualname__", "__members__"):
        return Const(dict(kind.__members__) if name == "__members__" else getattr(kind, name))  # type: ignore[attr-defined]
    if isinstance(kind, enum.EnumType) and name in kind.__members__:
        return Const(kind.__members__[name])
    meta, shadow = inherited(cx, type(kind), name)
    is_shadowed = is_users(meta) and hasattr(type(shadow), "__set__")
    if is_shadowed or type(kind).__getattribute__ is not type.__getattribute__:
        cx.refuse(
            f"reads from {kind.__name__}, whose metaclass hides its attributes", "use a global"
        )
    owner, found = inherited(cx, kind, name)
    if found is MISSING:
        if cx.is_caught() and shadow is inherited(cx, type(kind), "__getattr__")[1] is MISSING:
            cx.throw(AttributeError)
        cx.refuse(
            f"reads {kind.__name__}.{name}, which the class does not define", "define it there"
        )
    if is_users(owner):
        return _bound(cx, found, None, kind)
    if isinstance(
        found, types.ClassMethodDescriptorType | staticmethod | types.BuiltinFunctionType
    ):
        return Const(method(owner, name))
    return Const(found)


def attribute(cx: Context, value: Value, name: str) -> Value:
    """Translate reading an attribute."""
    if is_mixed(cx, value):
        return flow.by_class(cx, value, lambda each: attribute(cx, each, name))
    kind, after = class_of(value), None
    if name == "__class__":
        return Const(kind)
    if issubclass(kind, type | types.ModuleType):
        if isinstance(value, Choice):
            return flow.by_option(cx, value, lambda each: attribute(cx, each, name))
        assert isinstance(value, Const)
        thing = value.value
        if isinstance(thing, type):
            return _of_class(cx, thing, name)
        found = cx.world.attribute(thing, name)
        return cx.throw(AttributeError) if found is MISSING else Const(found)
    if kind is super:
        assert isinstance(value, Record)
        base, value = value.items
        assert isinstance(base, Const)
        if isinstance(value, Const) and isinstance(value.value, type):
            return Const(method(inherited(cx, value.value, name, base.value)[0], name))
        kind, after = class_of(value), base.value
    owner, found = inherited(cx, kind, name, after)
    if is_object(kind) and (found is MISSING or is_users(owner) or name == "__dict__"):
        return _of_object(cx, value, name, found, is_super=after is not None)
    if isinstance(found, enum.property) and name in ("name", "value"):
        return held(cx, value, f"_{name}_")
    if found is MISSING:
        if kind.__module__ != "builtins" or kind.__dictoffset__:
            cx.refuse(f"reads .{name} of {in_words(kind)}, which does not compile", "use a global")
        cx.throw(AttributeError)
    function = special(cx, kind, name, after) or Const(None)
    if isinstance(found, _FIELDS):
        return cx.call(function, value)
    if isinstance(found, types.ClassMethodDescriptorType | staticmethod):
        return function
    return cx.record(types.MethodType, [function, value])


def _of_object(cx: Context, value: Value, name: str, found: Any, is_super: bool) -> Value:
    kind = class_of(value)
    if name == "__dict__":
        return cx.call(vars, value)
    if isinstance(found, property):
        return cx.call(found.fget, value)
    if isinstance(found, _TUPLE_FIELD):
        return memory.item_at(cx, memory.as_tuple(cx, value), Const(found.__reduce__()[1][0]))
    if isinstance(found, enum.property):
        return Const(kind.__members__[name]) if found.fget is None else cx.call(found.fget, value)  # type: ignore[attr-defined]
    if found is MISSING or isinstance(found, types.MemberDescriptorType):
        return held(cx, value, name)
    may_shadow = isinstance(value, Const | Choice) and kind.__dictoffset__
    if is_super or (issubclass(kind, tuple) and not may_shadow):
        return _bound(cx, found, value, kind)
    if hasattr(type(found), "__set__"):
        cx.refuse(f"reads .{name} through {in_words(type(found))}", "use a property")
    return held(cx, value, name, lambda: _bound(cx, found, value, kind))
