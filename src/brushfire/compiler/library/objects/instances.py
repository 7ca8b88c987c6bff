"""What any object of a user's class can do: show its attributes, and be kept from changing."""

from collections import deque
from enum import Enum
from functools import cached_property
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

from brushfire.compiler.library.primitives import (
    MISSING,
    can_change,
    changing,
    deoptimise,
    fields_of,
    get_field,
    has_field,
    is_known,
    is_own,
    is_region,
    is_sealed,
    knows,
    learn,
    refuse,
    seal,
    separately,
    set_field,
)
from brushfire.compiler.library.table import folded, method, stands_for
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.heap import MADE, UNTRACKED
from brushfire.compiler.types.representations import Representation, Value

CONTAINERS = (list, dict, set, deque, bytearray)


@folded
def is_object(kind: type) -> bool:
    """Tell whether the objects of a class are no more than their attributes."""
    is_users = classes.is_written_in_python(kind) and not issubclass(kind, Representation)
    return kind is SimpleNamespace or (
        is_users and classes.is_plain(kind) and not issubclass(kind, Enum)
    )


@folded
def is_record(kind: type) -> bool:
    """Tell whether a class is a frozen dataclass whose objects are compared by value."""
    return classes.is_frozen(kind) and not classes.has_identity(kind)


def seal_all(value: Any) -> None:
    """Forbid changes to a value and to all that it holds, because a cache keeps it."""
    if is_object(type(value)) or can_change(value):
        separately(_seal_one, value)


def _seal_one(value: Any) -> None:
    if is_known(value):
        return
    if not isinstance(value, (tuple, frozenset)):
        if not (isinstance(value, CONTAINERS) or is_object(type(value))):
            refuse("keeps an iterator or a closure in a cache", "use a list or a tuple")
        if not knows(value, MADE) or is_sealed(value):
            return
        learn(value, UNTRACKED)
        seal(value)
    if is_object(type(value)):
        for name in fields_of(value):
            if has_field(value, name):
                seal_all(get_field(value, name))
    else:
        for part in value.items() if isinstance(value, dict) else value:
            seal_all(part)


@folded
def _parts_of(watches: Watches, descriptor: Any) -> tuple[Any, str]:
    return watches.attribute(descriptor, "func"), watches.attribute(descriptor, "attrname")


@stands_for(method(cached_property, "__get__"))
def computed_once(descriptor: Any, instance: Any, owner: Any = None) -> Any:
    """Where the answer cannot be kept it is computed each time, from what can no longer change."""
    function, name = _parts_of(descriptor)
    result = function(instance)
    if is_region():
        changing(instance)
        set_field(instance, name, result)
    elif is_own(instance) and not is_record(type(instance)) and not is_sealed(instance):
        set_field(instance, name, result)
    else:
        seal_all(instance)
        seal_all(result)
    return result


@stands_for(method(SimpleNamespace, "__init__"))
def fill_namespace(instance: Any, /, **named: Any) -> None:
    for name, value in named.items():
        setattr(instance, name, value)


@stands_for(method(SimpleNamespace, "__eq__"))
def are_equal_namespaces(instance: Any, other: Any, /) -> Any:
    return vars(instance) == vars(other) if type(other) is SimpleNamespace else NotImplemented


class Attributes(Value, represents=dict):
    """An object's `__dict__`. States do not keep the order of its keys, so they are a set here."""

    instance: Any

    def get(self, key: Any, default: Any = None, /) -> Any:
        for name in fields_of(self.instance):
            if name == key and has_field(self.instance, name):
                return get_field(self.instance, name)
        return default

    def __getitem__(self, key: Any, /) -> Any:
        if (value := self.get(key, MISSING)) is MISSING:
            raise KeyError
        return value

    def __contains__(self, key: Any, /) -> bool:
        return self.get(key, MISSING) is not MISSING

    def __len__(self) -> int:
        count = 0
        for name in fields_of(self.instance):
            count += has_field(self.instance, name)
        return count

    def keys(self) -> Any:
        if is_region():
            refuse("goes through the attributes of an object", "name them")
        return {name for name in fields_of(self.instance) if has_field(self.instance, name)}

    def __iter__(self) -> Any:
        return iter(self.keys())

    def values(self) -> Any:
        return [self[name] for name in self.keys()]

    def items(self) -> Any:
        return [(name, self[name]) for name in self.keys()]

    def __eq__(self, other: Any, /) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        for name in fields_of(self.instance):
            if has_field(self.instance, name):
                mine, theirs = get_field(self.instance, name), other.get(name, MISSING)
                if theirs is MISSING or not (mine is theirs or mine == theirs):
                    return False
        return len(self) == len(other)

    def __setitem__(self, name: Any, value: Any, /) -> None:
        changing(self.instance)
        set_field(self.instance, name, value)

    def update(self, more: Any = (), /, **named: Any) -> None:
        if isinstance(more, Attributes):
            for name in fields_of(more.instance):
                if has_field(more.instance, name):
                    self[name] = get_field(more.instance, name)
        elif type(more) is not tuple or more:
            refuse("updates a __dict__ from a dict", "name the attributes")
        for name, value in named.items():
            self[name] = value


@folded
def _require_whole_dict(kind: type) -> None:
    held = [each for base in kind.__mro__[:-1] for each in vars(base).values()]
    has_more = any(isinstance(each, cached_property | MemberDescriptorType) for each in held)
    if kind is not SimpleNamespace and (has_more or not (is_object(kind) and kind.__dictoffset__)):
        raise Refusal.of(f"reads the __dict__ of {classes.in_words(kind)}", "name its attributes")


def _attributes_of(instance: Any) -> Attributes:
    _require_whole_dict(type(instance))
    return Attributes(instance)


stands_for(vars)(lambda instance, /: separately(_attributes_of, instance))


@stands_for(object.__init__)
def _initialise(_: Any, /, *extra: Any, **named: Any) -> None:
    """Whether Python allows arguments here depends on which methods the class overrides."""
    if extra or named:
        deoptimise("object.__init__() was given arguments")
