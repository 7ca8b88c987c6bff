"""Enums and flags. Their members are constant objects, and none is ever made in compiled code."""

from enum import Enum, EnumType, Flag
from functools import cache
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, get_field, refuse
from brushfire.compiler.library.table import folded, method, stands_for
from brushfire.compiler.program.classes import has_written_equality, is_hashable
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches

_MOST_FLAGS, _FEW = 12, 8


def name_of(member: Any) -> Any:
    return get_field(member, "_name_")


def value_of(member: Any) -> Any:
    return get_field(member, "_value_")


def ordinal_of(member: Any) -> Any:
    """Return a member's place in a class that `has_ordinals`."""
    return get_field(member, "_sort_order_")


@folded
def has_ordinals(kind: Any) -> bool:
    """Tell whether a class is an enum whose members are all numbered, and equal no other."""
    if not issubclass(kind, Enum) or issubclass(kind, Flag) or has_written_equality(kind):
        return False
    members = kind._member_map_.values()
    ordinals = {id(each): vars(each).get("_sort_order_") for each in members}.values()
    is_distinct = len(set(members)) == len(ordinals) if kind.__hash__ else False
    return _has_no_others(kind) and is_distinct and [*ordinals] == [*range(len(ordinals))]


@folded
def _holds_its_value(kind: Any) -> bool:
    base = str if issubclass(kind, str) else tuple
    members = kind.__members__.values() if issubclass(kind, Enum) else ()
    return bool(members) and all(base.__eq__(each, each._value_) is True for each in members)


def plain(value: Any) -> Any:
    """Return the string or the tuple that a member is, or any other value as it is."""
    if not (isinstance(value, Enum) and isinstance(value, (str, tuple))):
        return value
    if not _holds_its_value(type(value)):
        refuse("uses a member that differs from its value", "use its .value")
    return value_of(value)


@cache
def on_value(name: str) -> Any:
    """Return what stands for a method that members have from `str` or from `tuple`."""

    def forward(member: Any, /, *arguments: Any, **named: Any) -> Any:
        if len(arguments) != 1 or name in ("__mod__", "format"):
            return getattr(plain(member), name)(*arguments, **named)
        if name == "__ne__":
            return plain(member) != plain(arguments[0])
        if name == "__eq__" and type(arguments[0]) is type(member):
            return member is arguments[0]
        return getattr(plain(member), name)(plain(arguments[0]), **named)

    return forward


def _by_value(kind: Any) -> dict[Any, Any]:
    """Return all the members, with the unions of flags if those are few."""
    if not issubclass(kind, Flag):
        return dict(kind._value2member_map_)
    values = [0]
    for flag in kind if len(kind) <= _MOST_FLAGS else ():
        values += [value | flag._value_ for value in values]
    values += [flag._value_ for flag in kind.__members__.values()]
    return {value: kind(value) for value in sorted(values)}


@folded
def _tables(watches: Watches, kind: Any) -> tuple[Any, Any, Any]:
    """Return the members by value, in a row too, and the first value if the others count on."""
    table = _by_value(kind)
    watches.meet([kind, *table.values()])
    first = next(iter(table), None)
    is_dense = type(first) is int and [*table] == [*range(first, first + len(table))]
    return table, tuple(table.values()), first if is_dense else None


@folded
def _has_no_others(kind: Any) -> bool:
    is_plain = kind._missing_.__func__ is vars(Enum)["_missing_"].__func__
    return bool(is_plain and len(kind) and all(is_hashable(each._value_) for each in kind))


@folded
def _few_pairs(table: dict[Any, Any]) -> Any:
    return tuple(table.items()) if len(table) <= _FEW else None


@stands_for(method(EnumType, "__call__"))
def member_with(kind: Any, value: Any) -> Any:
    if type(value) is kind:
        return value
    table, members, first = _tables(kind)
    pairs = _few_pairs(table)
    if first is not None and type(value) is int:
        if first <= value < first + len(members):
            return members[value - first]
    elif pairs is not None:
        for held, member in pairs:
            if held == value:
                return member
    elif type(value).__hash__ is None:
        deoptimise("an enum was given a value that cannot be hashed")
    elif value in table:
        return table[value]
    if not _has_no_others(kind):
        deoptimise("an enum had no such value")
    raise ValueError


@folded
def _listed(watches: Watches, kind: Any) -> tuple[Any, ...]:
    return watches.read_all("members", kind, lambda: EnumType.__iter__(kind))


stands_for(method(EnumType, "__iter__"))(lambda kind: iter(_listed(kind)))
stands_for(method(EnumType, "__reversed__"))(lambda kind: reversed(_listed(kind)))
stands_for(method(EnumType, "__len__"))(lambda kind: len(_listed(kind)))
stands_for(method(EnumType, "__bool__"))(lambda kind: True)
stands_for(method(EnumType, "__getitem__"))(lambda kind, name: kind.__members__[name])


@stands_for(method(EnumType, "__contains__"))
def has_member(kind: Any, member: Any) -> bool:
    if not isinstance(member, kind) or issubclass(kind, Flag):
        deoptimise("an enum was asked about a value")  # the answer depends on the version
    return True


@folded
def _answers(watches: Watches, kind: Any, function: Any) -> dict[Any, Any]:
    """Return what one of Python's functions gives for each member, by `_key`."""

    def look() -> dict[Any, Any]:
        members = _by_value(kind) if issubclass(kind, Flag) else kind.__members__
        return {key: function(member) for key, member in members.items()}

    try:
        answers = look()
    except Exception:
        raise Refusal.of(f"uses a method that fails for a {kind.__name__}") from None
    watches.watch(("answers", function), kind, lambda: look() == answers)
    return answers


def _answer(member: Any, function: Any) -> Any:
    answers = _answers(type(member), function)
    key = value_of(member) if isinstance(member, Flag) else name_of(member)
    if key not in answers:
        deoptimise("flags were joined in a way that was not foreseen")
    return answers[key]


def _flags_in(flags: Flag) -> tuple[Flag, ...]:
    return tuple(Flag.__iter__(flags))


stands_for(Enum.__repr__)(lambda member: _answer(member, Enum.__repr__))
stands_for(Enum.__str__)(lambda member: _answer(member, Enum.__str__))
stands_for(Enum.__format__)(lambda member, spec: format(str(member), spec))
stands_for(Enum.__hash__)(lambda member: hash(name_of(member)))
stands_for(Flag.__repr__)(lambda flags: _answer(flags, Flag.__repr__))
stands_for(Flag.__str__)(lambda flags: _answer(flags, Flag.__str__))
stands_for(Flag.__invert__)(lambda flags: _answer(flags, Flag.__invert__))
stands_for(Flag.__iter__)(lambda flags: iter(_answer(flags, _flags_in)))
stands_for(Flag.__len__)(lambda flags: value_of(flags).bit_count())
stands_for(Flag.__bool__)(lambda flags: value_of(flags) != 0)


@stands_for(Flag.__contains__)
def has_flags(flags: Any, others: Any) -> Any:
    if not isinstance(others, type(flags)):
        raise TypeError
    return value_of(others) & value_of(flags) == value_of(others)


def _joining(operation: Any) -> Any:
    def join(flags: Any, others: Any) -> Any:
        if isinstance(others, type(flags)):
            return member_with(type(flags), operation(value_of(flags), value_of(others)))
        if isinstance(flags, int) and isinstance(others, int):
            return member_with(type(flags), operation(value_of(flags), int(others)))
        return NotImplemented

    return join


stands_for(Flag.__or__)(_joining(lambda a, b: a | b))
stands_for(Flag.__and__)(_joining(lambda a, b: a & b))
stands_for(Flag.__xor__)(_joining(lambda a, b: a ^ b))
