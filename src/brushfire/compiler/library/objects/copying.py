"""`copy` and `deepcopy`."""

import copy
from collections import defaultdict, deque
from enum import Enum
from types import BuiltinFunctionType, FunctionType
from typing import Any

from brushfire.compiler.library.objects.instances import CONTAINERS, is_object, is_record
from brushfire.compiler.library.primitives import (
    address_of,
    allocate,
    allocate_bytes,
    can_change,
    deoptimise,
    fields_of,
    fill_bytes,
    get_field,
    has_field,
    is_fixed,
    is_region,
    learn,
    may_hold,
    named_tuple,
    new,
    peek,
    poke,
    refuse,
    separately,
    set_field,
)
from brushfire.compiler.library.sequences.lists import List, list_of
from brushfire.compiler.library.table import cold, folded, inline, machine, stands_for
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.heap import DEEP_COPIES, UNTRACKED
from brushfire.compiler.types.representations import Array, Mutable, Representation, VarTuple

_NEVER_COPIED = (Enum, type, range, FunctionType, BuiltinFunctionType)
_HOOKS = (
    "__reduce__",
    "__reduce_ex__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
    "__new__",
)
_TWICE = "deepcopy met one list or object twice"  # Python's copy would keep them one
_FIRST_BYTES, _SCATTER = 128, 0x2545F4914F6CDD1D


@machine
class Met(Mutable):
    """The addresses that a walk has met, in a hash table of so many bytes. None may come twice."""

    table: int
    size: int
    count: int

    @inline
    def add(self, address: int, fault: Any) -> None:
        if not _enter(self.table, self.size, address):
            deoptimise(fault)
        self.count += 1
        if self.count * 16 > self.size:
            self.table, self.size = _grown(self.table, self.size), 4 * self.size


@machine
@inline
def _enter(table: int, size: int, address: int) -> bool:
    at = address * _SCATTER >> 32 << 3
    while held := peek(table + (at & size - 1)):
        if held == address:
            return False
        at += 8
    poke(table + (at & size - 1), address)
    return True


@machine
@cold
def _grown(old: int, size: int) -> int:
    table = _cleared(4 * size)
    for at in range(0, size, 8):
        if address := peek(old + at):
            _enter(table, 4 * size, address)
    return table


@inline
def none_met() -> Met:
    return Met(_cleared(_FIRST_BYTES), _FIRST_BYTES, 0)


def _cleared(size: int) -> int:
    table = allocate_bytes(size)
    fill_bytes(table, 0, size)
    return table


@folded
def _require_plain_copies(kind: type, *hooks: str) -> None:
    for name in (*_HOOKS, *hooks):
        found = getattr(kind, name, None)
        if isinstance(found, FunctionType) and "dataclass" not in found.__name__:
            reason = f"copies {classes.in_words(kind)}, which has its own {name}"
            raise Refusal.of(reason, "give it a method that copies")


@stands_for(copy.copy)
def shallow_copy(x: Any) -> Any:
    return separately(_shallow_copy, x)


def _shallow_copy(x: Any) -> Any:
    if isinstance(x, CONTAINERS):
        return x.copy()
    if is_object(type(x)):
        if hasattr(type(x), "__copy__"):
            return type(x).__copy__(x)
        _require_plain_copies(type(x))
        twin = new(type(x))
        for name in fields_of(x):
            if has_field(x, name):
                set_field(twin, name, get_field(x, name))
        return twin
    if can_change(x) and not isinstance(x, _NEVER_COPIED) and not isinstance(x, (tuple, frozenset)):
        refuse("copies something that does not compile", "use lists, sets, dicts and plain objects")
    return x


def _is_copied(kind: type) -> bool:
    is_own = issubclass(kind, Representation | Array)
    is_mutable = classes.is_mutable(kind) and not issubclass(kind, _NEVER_COPIED)
    return not is_own and (is_mutable or classes.is_frozen(kind))


def _is_rebuilt(kind: type) -> bool:
    return kind is frozenset or _is_copied(kind)


def _may_copy(x: Any) -> bool:
    """Python makes a frozenset anew, which may change its order, and a region keeps that order."""
    return may_hold(x, _is_rebuilt if is_region() else _is_copied)


def _rebuilt(x: Any) -> Any:
    return set(list(x)) if is_region() and type(x) is set else x.copy()  # noqa: C414


@stands_for(copy.deepcopy)
def deep_copy(x: Any) -> Any:
    if not _may_copy((x,)):
        return x
    if isinstance(x, CONTAINERS) and not _may_copy(x):
        return _rebuilt(x)
    learn(None, DEEP_COPIES)
    return separately(_copied, x, none_met())


def _copied(x: Any, met: Met) -> Any:
    if isinstance(x, _NEVER_COPIED) or not _may_copy((x,)):
        return x
    if is_fixed(x):
        parts: Any = ()
        for part in x:
            parts += (separately(_copied, part, met),)
        return named_tuple(type(x), parts)
    if isinstance(x, (tuple, frozenset)):
        return type(x)([separately(_copied, part, met) for part in x])
    if isinstance(x, CONTAINERS):
        met.add(address_of(x), _TWICE)
        return _container_copied(x, met) if _may_copy(x) else _rebuilt(x)
    if not is_object(type(x)):
        refuse("deep-copies something that does not compile", "copy its parts")
    _require_plain_copies(type(x), "__deepcopy__")
    twin = new(type(x))
    if is_record(type(x)):  # one that is held twice is common, and only `is` could tell
        learn(twin, UNTRACKED)
    else:
        met.add(address_of(x), _TWICE)
    for name in fields_of(x):
        if has_field(x, name):
            set_field(twin, name, separately(_copied, get_field(x, name), met))
    return twin


@machine
def _container_copied(x: Any, met: Met) -> Any:
    if isinstance(x, List):
        items = allocate(x.length)
        for at in range(x.length):
            items[at] = separately(_copied, x.items[at], met)
        return list_of(VarTuple(items, x.length))
    if isinstance(x, deque):
        return deque([separately(_copied, item, met) for item in x], x.maxlen)
    if isinstance(x, set):
        return {separately(_copied, item, met) for item in x}
    twin = defaultdict(x.default_factory) if type(x) is defaultdict else type(x)()
    for key, value in x.items():
        twin[separately(_copied, key, met)] = separately(_copied, value, met)
    return twin
