"""Built-ins applied to constants: Python computes them now, for every option of a choice."""

import itertools
import math
import operator
from collections import Counter, deque
from collections.abc import Callable, Sequence
from enum import Enum, Flag
from fractions import Fraction
from types import MethodDescriptorType, WrapperDescriptorType
from typing import Any

import numpy as np

from brushfire.search.compiler import constants, flow, heap, registers
from brushfire.search.compiler.classes import is_users
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.table import Method
from brushfire.search.compiler.values import Choice, Const, Ref, Value
from brushfire.search.compiler.watches import MISSING
from brushfire.search.states.classes import is_library_code, is_plain
from brushfire.search.states.numbers import NUMBERS

_MOST_ITEMS, _MOST_OPTIONS, _MOST_PAIRS = 4096, 1 << 14, 1 << 11
_SCALARS = NUMBERS | {type(None), complex, str, bytes, slice, type, np.str_}
_SETS = (set, frozenset)
_FUNCTIONS = {
    *(abs, all, any, ascii, bin, bool, bytes, chr, complex, divmod, float, format, frozenset, hex),
    *(int, len, list, max, min, oct, ord, pow, range, repr, round, set, sorted, str, sum, tuple),
    *(dict, Counter, operator.index, *NUMBERS),
    *(each for name, each in vars(math).items() if callable(each) and name[0] != "_"),
}
_ORDER_FREE = {bool, frozenset, len, set}
_CHANGING = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "difference_update", "intersection_update"),
    *("symmetric_difference_update", "__setitem__", "__delitem__", "__init__", "__new__"),
    *("__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "__ixor__", "__setattr__"),
    *("keys", "values", "items", "__iter__", "__reversed__", "__hash__"),
}
_OWNERS = NUMBERS | {complex, str, bytes, tuple, list, set, frozenset, range, Enum, Flag}
_MAKING = ("__init__", "__new__", "__post_init__", "__getnewargs__", "__class_getitem__")
_ON_CLASSES = (
    "__init_subclass__",
    "__subclasshook__",
    "__annotate_func__",
    "__dict__",
    "__weakref__",
)
_GROWING = {
    *("__mul__", "__rmul__", "__pow__", "__rpow__", "__lshift__", "__rlshift__", "pow", "bytes"),
    *("factorial", "comb", "perm", "ljust", "rjust", "center", "zfill", "round", "__round__"),
}


def pure(target: Any) -> Callable[..., Any] | None:
    """Return the function to call for a built-in, if that has no effect but its result."""
    if isinstance(target, Method):
        is_pure = target.owner in _OWNERS or target.owner.__module__ == "enum"
        found = getattr(target.owner, target.__name__, None) if is_pure else None
        if target.owner is dict and target.__name__ in ("fromkeys", "copy", "__eq__", "__ne__"):
            found = getattr(dict, target.__name__)
        if target.__name__ in _CHANGING or found is None:
            return None
        return found if callable(found) else operator.attrgetter(target.__name__)
    try:
        return target if target in _FUNCTIONS else None
    except TypeError:
        return None


def _is_inert(kind: type) -> bool:
    """Tell whether built-ins run no code on objects of a class that could read what changes.

    The standard library's code will do where its objects are values, unlike a `ChainMap`, say.
    """
    is_value = issubclass(kind, Enum | Fraction) or hasattr(kind, "_fields")
    bases = [base for base in kind.__mro__[:-1] if is_users(base) or not is_value]
    written = [
        thing
        for base in bases
        for name, thing in vars(base).items()
        if name.startswith("__") and name not in _MAKING + _ON_CLASSES and _is_code(thing)
    ]
    if is_value:
        return all(hasattr(each, "__code__") and is_library_code(each.__code__) for each in written)
    return is_plain(kind) and not written


def _is_code(thing: Any) -> bool:
    is_built_in = isinstance(thing, MethodDescriptorType | WrapperDescriptorType)
    return (callable(thing) or hasattr(type(thing), "__get__")) and not is_built_in


def _is_data(cx: Context, thing: Any, allows_made: bool, depth: int = 0) -> bool:
    kind: Any = type(thing)
    if kind in _SCALARS:
        return True
    if kind is range:
        return bool(abs(thing.stop - thing.start) <= _MOST_ITEMS * abs(thing.step))
    is_inert = cx.world.once("inert", kind, lambda: _is_inert(kind))
    if kind in (tuple, list, set, frozenset, dict, deque) or isinstance(thing, tuple):
        if len(thing) > _MOST_ITEMS or depth > 6 or (not allows_made and cx.world.was_made(thing)):
            return False
        if kind is not tuple and isinstance(thing, tuple) and not is_inert:
            return False
        parts = cx.world.items(thing) + (cx.world.values(thing) if kind is dict else ())
        return _SCALARS.issuperset(map(type, parts)) or all(
            _is_data(cx, part, allows_made, depth + 1) for part in parts
        )
    return is_inert


def is_data(cx: Context, things: tuple[Any, ...], allows_made: bool = True) -> bool:
    """Tell whether built-ins can be run on some constants, quickly and with Python's result."""
    return len(things) <= _MOST_OPTIONS and cx.world.once(
        ("data", allows_made), things, lambda: all(_is_data(cx, t, allows_made) for t in things)
    )


def _stand_in(cx: Context, ref: Ref) -> Any:
    """Return a new Python object like a list, a set or a dict whose contents are known."""
    if ref.address or not isinstance(held := cx.variables.get(ref), Const):
        return MISSING
    heap.contents(cx, ref)
    if ref.kind is dict:
        return dict(zip(*held.value[:2], strict=True))
    if ref.kind is set:
        return cx.world.mark_made(set(held.value))
    return list(held.value) if ref.kind is list else MISSING


def _held(cx: Context, result: Any) -> Any:
    """Return the contents of a list, a set or a dict that a built-in has just made."""
    if isinstance(result, dict):
        return constants.interned(cx, (tuple(result), tuple(result.values()), None))
    made = cx.world.mark_made(frozenset(result)) if isinstance(result, _SETS) else tuple(result)
    return constants.interned(cx, made)


def attempt(
    cx: Context, target: Any, arguments: Sequence[Value], named: dict[str, Value]
) -> Value | None:
    """Return the result of a built-in, if it is pure and all that it is given is constant."""
    given = [*arguments, *named.values()]
    if not all(isinstance(value, Const | Choice | Ref) for value in given):
        return None
    if (function := pure(target)) is None or "key" in named:
        return None
    is_set_safe = target.owner in _SETS if isinstance(target, Method) else target in _ORDER_FREE
    indices: dict[tuple[str, int], Choice] = {}
    columns, stand_ins = [], []
    for value in given:
        if isinstance(value, Choice):
            indices.setdefault((value.index.register, len(value.options)), value)
            is_usable = is_data(cx, value.options, is_set_safe)
            columns.append(value.options)
        else:
            thing = _stand_in(cx, value) if isinstance(value, Ref) else value.value  # type: ignore[attr-defined]
            stand_ins += [thing] * isinstance(value, Ref)
            is_usable = thing is not MISSING and _is_data(cx, thing, is_set_safe)
            columns.append((thing,))
        if not is_usable:
            return None
    sizes = [size for _, size in indices]
    if (len(sizes) > 1 and math.prod(sizes) > _MOST_PAIRS) or _may_be_huge(target, columns):
        return None
    axes = [
        list(indices).index((v.index.register, len(v.options))) if isinstance(v, Choice) else None
        for v in given
    ]

    def answer(places: tuple[int, ...]) -> Any:
        things = [
            c[0 if axis is None else places[axis]] for c, axis in zip(columns, axes, strict=True)
        ]
        keywords = dict(zip(named, things[len(arguments) :], strict=True))
        try:
            with np.errstate(all="raise"):
                result = function(*things[: len(arguments)], **keywords)
                if type(result) in (list, set, frozenset, dict, Counter):
                    is_new = result is not function(*things[: len(arguments)], **keywords)
                    return _Made(type(result), _held(cx, result)) if is_new else result
        except Exception as error:
            return _Raised(type(error))
        return _Raised(FloatingPointError) if type(result) is float and result != result else result

    def answers() -> tuple[Any, ...]:
        return tuple(map(answer, itertools.product(*map(range, sizes))))

    if len(indices) == 1 and not stand_ins:
        question = (
            target,
            *named,
            *(id(c) if len(c) > 1 else constants.exactly(c[0]) for c in columns),
        )
        results = cx.world.once(question, next(iter(indices.values())).options, answers)
        cx.world.once("kept", columns, list)
    else:
        results = answers()
    if stand_ins and any(_leads_to(result, stand_ins) for result in results):
        return None
    index: Value = Const(0)
    for (_, size), value in indices.items():
        scaled = registers.unchecked(cx, "*", index, Const(size))
        index = registers.unchecked(cx, "+", scaled, registers.within(value.index, 0, size - 1))
    return _tabulated(cx, index, results)


class _Raised:
    def __init__(self, error: type) -> None:
        self.error = error


class _Made:
    def __init__(self, kind: type, held: Any) -> None:
        self.kind, self.held = kind, held


def _leads_to(result: Any, stand_ins: list[Any], depth: int = 0) -> bool:
    result = result.held if isinstance(result, _Made) else result
    parts = result if type(result) is tuple and depth < 2 else ()
    return any(result is each for each in stand_ins) or any(
        _leads_to(part, stand_ins, depth + 1) for part in parts
    )


def _may_be_huge(target: Any, columns: list[tuple[Any, ...]]) -> bool:
    if (name := target.__name__) not in _GROWING or (name == "pow" and len(columns) == 3):
        return False
    things = [thing for column in columns for thing in column]
    if "mul" in name and not any(hasattr(thing, "__len__") for thing in things):
        return False
    counts = (
        columns[0 if name[:3] == "__r" and name != "__round__" else -1]
        if "mul" not in name
        else things
    )
    return any(isinstance(n, int) and abs(n) > _MOST_ITEMS // 4 for n in counts)


def _tabulated(cx: Context, index: Value, results: tuple[Any, ...]) -> Value | None:
    good = [result for result in results if not isinstance(result, _Raised)]
    made = {result.kind if isinstance(result, _Made) else None for result in good}
    if len(made - {frozenset}) > 1 or (frozenset in made and made - {frozenset, None}):
        return None
    for error in dict.fromkeys(r.error for r in results if isinstance(r, _Raised)):
        flags = constants.mapped(cx, results, error, lambda r: getattr(r, "error", 0) is error)  # noqa: B023
        flow.raise_if(cx, registers.test_of(cx, constants.choice(cx, index, flags)), error)
    if not good:
        cx.fail("an exception was raised")

    def settled(result: Any) -> Any:
        result = good[0] if isinstance(result, _Raised) else result
        return result.held if isinstance(result, _Made) else constants.interned(cx, result)

    value = constants.choice(cx, index, constants.mapped(cx, results, "results", settled))
    kind = next(iter(made - {frozenset, None}), None)
    return value if kind is None else heap.new(cx, kind, value)
