"""Attributes and methods, looked up in the order in which Python looks."""

import enum
import functools
import types
from collections import namedtuple
from collections.abc import Callable
from typing import Any

from brushfire.compiler.frontend import constants, values, variables
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.values import class_of, in_words
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library.objects import enums
from brushfire.compiler.library.protocols import Shared
from brushfire.compiler.library.table import ON_CONSTANTS, method
from brushfire.compiler.program import classes, definitions
from brushfire.compiler.program.watches import MISSING, own_attributes
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Record, Union, options_of
from brushfire.compiler.types.representations import Representation
from brushfire.compiler.types.scalars import Const

UNBOUND_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType)
_TUPLE_FIELD = type(vars(namedtuple("One", "field"))["field"])
_GETTERS = (types.GetSetDescriptorType, types.MemberDescriptorType, property, enum.property)
_METHODS = (types.FunctionType, type(functools.cache(len)), *UNBOUND_METHODS)
_CLASS_METHODS = (types.ClassMethodDescriptorType, classmethod)
_HOOKS = ("__getattr__", "__getattribute__")
_OF_CLOSED_CLASSES = ("builtins", "collections", "array", "numpy")
_SLICE_FIELDS = ("start", "stop", "step")


def _is_known(kind: type) -> bool:
    """Tell whether the library may have stand-ins for a class's methods."""
    return not classes.is_users(kind.__module__)


def inherited(b: Builder, kind: type, name: str, after: type | None = None) -> tuple[type, Any]:
    """Return the first base of a class that has an attribute, and that attribute, or MISSING."""

    def look() -> tuple[type, Any]:
        bases = kind.__mro__[kind.__mro__.index(after) + 1 :] if after else kind.__mro__
        return next(((e, vars(e)[name]) for e in bases if name in vars(e)), (object, MISSING))

    if classes.can_be_changed(kind) and not issubclass(kind, Representation):
        b.watches.meet([kind])
        b.watches.read(("inherited", name, after), kind, lambda: look()[1])
    return look()


def implementation(b: Builder, value: Value, name: str, after: type | None = None) -> Any:
    """Return what a value's class has under a name, the library's if there is one, or MISSING."""
    own = values.representation(b, value)
    if issubclass(own, Representation):
        found = inherited(b, own, name, after if after in own.__mro__ else None)
        if found[0] is not object:
            return found[1]
    return of_class(b, class_of(value), name, after)


def of_class(b: Builder, kind: type, name: str, after: type | None = None) -> Any:
    """Return what a class has under a name, or the library's stand-in for that, or MISSING."""
    owner, found = inherited(b, kind, name, after if after in kind.__mro__ else None)
    if isinstance(found, UNBOUND_METHODS) and found.__name__ == name:
        owner = found.__objclass__  # a class may borrow another's method
    if owner in (str, tuple) and issubclass(kind, enum.Enum) and isinstance(found, UNBOUND_METHODS):
        return enums.on_value(name)
    bases = kind.__mro__[kind.__mro__.index(after) + 1 :] if after in kind.__mro__ else kind.__mro__
    for base in bases:
        if _is_known(base) and (stand_in := b.solver.stand_ins.get(method(base, name))):
            return stand_in
        if base is owner:
            break
    return found


def special(b: Builder, value: Value, name: str) -> Any:
    """Return the function for an operator or the like, or `None` if Python's default applies."""
    found = implementation(b, value, name)
    is_default = getattr(found, "__objclass__", None) in (object, types.NoneType)
    return None if found is MISSING or is_default else found


def call_method(b: Builder, found: Any, instance: Value, *arguments: Value) -> Value:
    """Call what `special` has found."""
    return b.call(found, as_self(b, found, instance), *arguments)


def as_self(b: Builder, found: Any, instance: Value) -> Value:
    """Return a value as one of its methods takes it."""
    is_kept = isinstance(found, types.FunctionType) and found in ON_CONSTANTS
    return instance if is_kept else values.represent(b, instance)


def invoke(b: Builder, value: Value, name: str, *arguments: Value) -> Value:
    """Call a special method, which Python seeks in the class alone."""

    def on(each: Value) -> Value:
        found = special(b, each, name)
        return b.throw(TypeError) if found is None else call_method(b, found, each, *arguments)

    return b.by_option(value, on)


def held(b: Builder, value: Value, name: str, otherwise: Callable[[], Value]) -> Value:
    """Return what an object itself holds under a name, or else what a function gives."""
    if type((value := values.as_data(b, value)).type) is Const:
        thing = value.type.value
        found = b.watches.read(("own", name), thing, lambda: next(own_attributes([thing], name)))
        return otherwise() if found is MISSING else constant(found)
    if type(value.type) is not Heap:
        return otherwise()
    has = values.has_field(b, value, name)
    return b.either(has, lambda: values.get_field(b, value, name), otherwise)


def attribute(b: Builder, value: Value, name: str) -> Value:
    """Read an attribute."""
    kind = value.type
    if type(kind) is Union:
        return b.by_option(value, lambda each: attribute(b, each, name))
    own = class_of(value)
    if name == "__class__":
        return constant(own)
    if type(kind) is Const and isinstance(kind.value, type):
        return _of_a_class(b, kind.value, name)
    if (owner := _namespace_of(b, value, name)) is not None:
        return variables.load(b, owner, name, lambda: b.throw(AttributeError))
    if type(kind) is Const and isinstance(kind.value, types.ModuleType):
        found = b.watches.attribute(kind.value, name)
        return b.throw(AttributeError) if found is MISSING else constant(found)
    if own is super:
        return _of_super(b, value, name)
    if own is slice and name in _SLICE_FIELDS:
        is_known = type(kind) is Const
        place = _SLICE_FIELDS.index(name)
        return constant(getattr(kind.value, name)) if is_known else values.part(b, value, place)
    if type(kind) is Heap and issubclass(own, BaseException):
        return _of_object(b, value, name)
    if issubclass(own, Representation) or not is_users(own):
        return _of_built_in(b, value, name)
    _require_plain(b, own)
    return _of_object(b, value, name)


def _namespace_of(b: Builder, value: Value, name: str) -> dict[str, Any] | None:
    """Return the attributes of a module or a function, if the one that is named is a variable."""
    if type(value.type) is not Const or not variables.apply_to(b):
        return None
    if isinstance(thing := value.type.value, types.ModuleType):
        return vars(thing) if name in vars(thing) or "__getattr__" not in vars(thing) else None
    is_users = type(thing) is types.FunctionType and not definitions.is_foreign(thing.__globals__)
    return vars(thing) if is_users and name[:2] != "__" else None


def _class_variable(b: Builder, kind: type, name: str) -> Value | None:
    """Return what a class has under a name, if a region may change it."""
    owner, found = inherited(b, kind, name)
    if b.solver.is_region and found is not MISSING and definitions.is_class_variable(owner, name):
        if hasattr(type(found), "__get__"):
            b.refuse(f"reads .{name} through {in_words(type(found))}", "use a property")
        return variables.load(b, owner, name, lambda: b.stop(f"a class lacked {name}"))
    return None


def is_users(kind: type) -> bool:
    """Tell whether a class's objects have their attributes by Python's usual rules."""
    return constants.is_object(kind) or classes.is_named_tuple(kind) or not _is_known(kind)


def _require_plain(b: Builder, kind: type) -> None:
    b.watches.meet([kind])
    is_hooked = any(vars(base).keys() & _HOOKS for base in kind.__mro__ if not _is_known(base))
    if is_hooked or not (constants.is_object(kind) or classes.is_named_tuple(kind)):
        b.refuse(
            f"uses {in_words(kind)}, which does not compile", "use a plain class or a built-in"
        )


def _of_built_in(b: Builder, value: Value, name: str) -> Value:
    own = class_of(value)
    pythons = inherited(b, own, name)[1]
    if name == "__hash__" and isinstance(pythons, UNBOUND_METHODS):
        return bind(b, hash, value)
    if type(value.type) is Const and isinstance(pythons, UNBOUND_METHODS):
        is_hidden = b.is_library and name in getattr(
            values.representation(b, value), "__fields__", ()
        )
        if not is_hidden:  # the call may yet be folded
            return bind(b, pythons, value)
    if pythons is not MISSING or b.is_library:
        fields = getattr(values.representation(b, value), "__fields__", ())
        if name in fields and (b.is_library or not callable(pythons)):
            value = values.represent(b, value)
            if type(value.type) is Heap:
                return values.get_field(b, value, name)
            return values.part(b, value, list(fields).index(name))
        found = implementation(b, value, name)
        if isinstance(pythons, _GETTERS) and isinstance(found, types.FunctionType):
            return call_method(b, found, value)
        if isinstance(pythons, _CLASS_METHODS):
            return _of_a_class(b, own, name)
        if isinstance(found, property):
            return call_method(b, found.fget, value)
        if found is not MISSING and not isinstance(found, _GETTERS):
            return _bound(b, found, values.represent(b, value), own)
    is_closed = own.__module__ in _OF_CLOSED_CLASSES and not own.__dictoffset__
    if pythons is MISSING and is_closed:
        b.throw(AttributeError)
    if own is Shared or values.is_iterator(value.type):
        b.refuse(f"uses .{name} of an iterator, which does not compile", "use next(), or a loop")
    b.refuse(f"reads .{name} of {in_words(own)}, which does not compile", "use a global")


def bind(b: Builder, function: Any, first: Value) -> Value:
    """Make a bound method."""
    return values.record(b, types.MethodType, (constant(function), first))


def _bound(b: Builder, found: Any, instance: Value | None, kind: type) -> Value:
    """Return what a class's attribute is, when read from the class or from an instance."""
    if isinstance(found, staticmethod):
        return constant(found.__func__)
    if isinstance(found, classmethod):
        return bind(b, found.__func__, constant(kind))
    is_descriptor = hasattr(type(found), "__get__") and not isinstance(found, functools.partial)
    if instance is None or not is_descriptor:
        return constant(found)
    if isinstance(found, _METHODS):
        return bind(b, found, instance)
    if isinstance(found, property):
        return b.call(found.fget, instance)
    if getter := b.solver.stand_ins.get(method(type(found), "__get__")):
        return b.call(getter, constant(found), instance, constant(kind))
    b.refuse(f"reads an attribute through {in_words(type(found))}", "use a property")


def _of_a_class(b: Builder, kind: type, name: str) -> Value:
    b.watches.meet([kind])
    if name in ("__name__", "__qualname__", "__module__"):
        return constant(getattr(kind, name))
    if isinstance(kind, enum.EnumType) and name == "__members__":
        return constant(b.once((kind, name), lambda: dict(kind.__members__)))
    if isinstance(kind, enum.EnumType) and name in kind.__members__:
        return constant(kind.__members__[name])
    meta, shadow = inherited(b, type(kind), name)
    is_shadowed = not _is_known(meta) and hasattr(type(shadow), "__set__")
    if is_shadowed or type(kind).__getattribute__ is not type.__getattribute__:
        b.refuse(
            f"reads from {kind.__name__}, whose metaclass hides its attributes", "use a global"
        )
    found = inherited(b, kind, name)[1]
    if found is MISSING:
        if isinstance(shadow, types.FunctionType):
            return bind(b, of_class(b, type(kind), name), constant(kind))
        if shadow is inherited(b, type(kind), "__getattr__")[1] is MISSING:
            b.throw(AttributeError)
        b.refuse(
            f"reads {kind.__name__}.{name}, which the class does not define", "define it there"
        )
    stand_in = of_class(b, kind, name)
    if isinstance(found, _CLASS_METHODS) and stand_in is not found:
        return bind(b, stand_in, constant(kind))
    if isinstance(found, types.ClassMethodDescriptorType):
        return constant(b.once((kind, name), lambda: getattr(kind, name)))
    return _class_variable(b, kind, name) or _bound(b, found, None, kind)


def _of_super(b: Builder, value: Value, name: str) -> Value:
    base, instance = values.parts(b, value)

    def of_one(each: Value) -> Value:
        is_class = type(each.type) is Const and isinstance(each.type.value, type)
        kind = each.type.value if is_class else class_of(each)
        after = base.type.value
        found = of_class(b, kind, name, after) if is_class else implementation(b, each, name, after)
        if found is MISSING:
            b.throw(AttributeError)
        if b.solver.is_region and not definitions.is_definition(found):
            b.refuse(f"reads .{name} through super()", "name the class")
        return _bound(b, found, None if is_class else each, kind)

    return b.by_option(instance, of_one)


def _of_object(b: Builder, value: Value, name: str) -> Value:
    kind = class_of(value)
    if name == "__dict__":
        return b.call(vars, value)
    pythons, found = inherited(b, kind, name)[1], of_class(b, kind, name)

    def absent() -> Value:
        return b.throw(AttributeError)

    if isinstance(pythons, _GETTERS) and found is not pythons:
        return b.call(found, value)
    if isinstance(found, _TUPLE_FIELD):
        return values.part(b, value, found.__reduce__()[1][0])
    if isinstance(found, enum.property) and found.fget is None:
        return constant(kind.__members__[name])  # type: ignore[attr-defined]
    if isinstance(found, enum.property) and found.fget.__module__ == "enum":
        return held(b, value, f"_{name}_", absent)
    if isinstance(found, property | enum.property):
        return b.call(found.fget, value)
    is_plain = not hasattr(type(found), "__get__") or isinstance(found, types.MemberDescriptorType)
    if is_plain and type(value.type) is Heap and classes.is_given(kind, name):
        # To fall back on the default would mix its type into that of every copy's field.
        return held(b, value, name, lambda: b.stop("a dataclass lacked a field"))
    if found is MISSING or isinstance(found, types.MemberDescriptorType):
        return held(b, value, name, absent)
    if hasattr(type(found), "__set__"):
        if not is_plain:  # without a `__get__` it only watches assignments, as NetworkX's do
            b.refuse(f"reads .{name} through {in_words(type(found))}", "use a property")
        return held(b, value, name, lambda: b.stop(f"an object lacked {name}"))
    if isinstance(pythons, _CLASS_METHODS):
        return held(b, value, name, lambda: _of_a_class(b, kind, name))
    return held(
        b, value, name, lambda: _class_variable(b, kind, name) or _bound(b, found, value, kind)
    )


def assign(b: Builder, instance: Value, name: str, value: Value) -> Value:
    """Write an attribute."""

    def to(each: Value) -> Value:
        each = values.as_data(b, each)
        if type(each.type) is Heap and not each.type.is_users and b.is_library:
            values.set_field(b, each, name, value)
            return constant(None)
        if (owner := _namespace_of(b, each, name)) is not None:
            if definitions.is_foreign(owner) and "__name__" in owner:
                b.refuse(f"sets {owner['__name__']}.{name}", "do that before the search", True)
            return variables.store(b, owner, name, value)
        if variables.apply_to(b) and type(each.type) is Const and each.type.kind is type:
            return _assign_in_class(b, each.type.value, name, value)
        found = special(b, each, "__setattr__")
        if isinstance(found, types.FunctionType):
            return b.call(found, each, constant(name), value)
        return assign_plainly(b, each, name, value)

    return b.by_option(instance, to)


def _assign_in_class(b: Builder, kind: type, name: str, value: Value) -> Value:
    b.watches.meet([kind])
    is_bound = any(class_of(Value(each)) is types.FunctionType for each in options_of(value.type))
    if is_bound or name not in vars(kind) or not definitions.is_class_variable(kind, name):
        b.refuse(f"gives {kind.__name__} a new attribute", "set it in the class's body first", True)
    return variables.store(b, kind, name, value)


def assign_plainly(b: Builder, instance: Value, name: str, value: Value) -> Value:
    """Do what `object.__setattr__` does."""
    kind, instance = class_of(instance), values.as_data(b, instance)
    found = inherited(b, kind, name)[1]
    if isinstance(found, property):
        return b.call(found.fset, instance, value) if found.fset else b.throw(AttributeError)
    is_slot = isinstance(found, types.MemberDescriptorType)
    if not (is_slot or kind.__dictoffset__) or isinstance(found, _TUPLE_FIELD):
        b.throw(AttributeError)
    is_object = type(instance.type) is Const or (
        type(instance.type) is not Record and instance.type.is_users
    )
    if not is_object or (hasattr(type(found), "__set__") and not is_slot):
        b.refuse(f"sets .{name} of {in_words(kind)}", "use a plain class", is_effect=True)
    values.changing(b, instance)
    values.set_field(b, instance, name, value)
    return constant(None)
