"""Python's operators. Those on numbers and fixed tuples are operations, and the rest are calls."""

import operator
from abc import ABCMeta
from collections.abc import Callable
from enum import Enum
from functools import partial
from numbers import Complex, Rational
from types import NoneType
from typing import Any

from brushfire.compiler.frontend import attributes, folding, values
from brushfire.compiler.frontend.attributes import UNBOUND_METHODS, call_method, special
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.constants import MOST_PARTS
from brushfire.compiler.frontend.values import as_number, class_of, fixed_length, in_words
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library import protocols
from brushfire.compiler.program import classes
from brushfire.compiler.types.heap import IDENTIFIED, UNTRACKED, Heap
from brushfire.compiler.types.records import Union, options_of
from brushfire.compiler.types.representations import Array
from brushfire.compiler.types.scalars import BOOL, FALSE, FLOAT, INT, TRUE, Const, Type

ARITHMETIC = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"},
    **{"**": "pow", "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor"},
    "@": "matmul",
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
UNARY = {"-": "neg", "+": "pos", "~": "invert"}

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_ON_BOOLS = {"and": "both", "or": "either", "xor": "differ"}
_CHECKED = ("add", "sub", "mul")
_ON_WORDS = {"lshift": "shl", "rshift": "shr", "floordiv": "udiv", "mod": "urem"}
_NOT_IMPLEMENTED = Const(NotImplemented)
_WITHOUT_IDENTITY = (int, float, complex, str, bytes, tuple, frozenset, range)
_SORTS = {
    **dict.fromkeys((int, bool, float, complex), "number"),
    **{kind: kind.__name__ for kind in (str, tuple, list, NoneType)},
}


def _are_numbers(wanted: Type, *operands: Value) -> bool:
    kinds = (int, bool) if wanted is INT else (wanted.kind,)
    return all(
        each.type.kind in kinds and (type(each.type) is not Const or _fits(each.type.value))
        for each in operands
    )


def _fits(number: Any) -> bool:
    return type(number) is not int or -(1 << 63) <= number < 1 << 63


def _on_numbers(b: Builder, name: str, wanted: Type, *operands: Value) -> Value:
    return b.compute(name, *(as_number(b, each, wanted) or each for each in operands))


def _each_pair(b: Builder, x: Value, y: Value, use: Callable[[Value, Value], Value]) -> Value:
    return b.by_option(x, lambda first: b.by_option(y, lambda second: use(first, second)))


def _fold(b: Builder, name: str, *operands: Value) -> Value | None:
    if type(operands[0].type) is not Const:
        return None
    return folding.attempt(b, getattr(operator, f"__{name}__"), operands, {})


def binary(b: Builder, symbol: str, x: Value, y: Value, is_users: bool = False) -> Value:
    """Apply an operator, such as `+` or `+=`. The user's integers may have any size."""
    if type(x.type) is Union or type(y.type) is Union:
        return _each_pair(b, x, y, partial(binary, b, symbol, is_users=is_users))
    name, is_in_place = ARITHMETIC[symbol.removesuffix("=")], symbol.endswith("=")
    result = _fold(b, name, x, y) or _primitive(b, name, x, y, is_users or not b.is_library)
    if result:
        return result
    are_unlike = class_of(x) is not class_of(y) or x.type.kind is not y.type.kind
    tries = [(f"__{name}__", x, y), (f"__r{name}__", y, x)][: 1 + are_unlike]
    if _overrides(b, tries[-1][0], x, y):
        tries.reverse()
    result = _first_answer(b, [(f"__i{name}__", x, y)] * is_in_place + tries)
    return result or b.throw(TypeError)


def _primitive(b: Builder, name: str, x: Value, y: Value, is_users: bool) -> Value | None:
    if name in _ON_BOOLS and _are_numbers(BOOL, x, y):
        return b.compute(_ON_BOOLS[name], x, y)
    if _are_numbers(INT, x, y):
        if name in _ON_BOOLS or (b.instance.is_machine and name in (*_CHECKED, *_ON_WORDS)):
            return _on_numbers(b, _ON_WORDS.get(name, name), INT, x, y)
        if name in _CHECKED and not (is_users and b.solver.settings.is_unbounded):
            return _on_numbers(b, f"checked_{name}", INT, x, y)
    elif name in _CHECKED and _are_numbers(FLOAT, x, y):
        return b.compute(f"f{name}", x, y)
    elif name == "add" and x.type.kind is Array:
        return b.by_option(y, lambda each: b.emit("offset", (x, index(b, each)), x.type))
    elif x.type.kind is tuple and (count := fixed_length(x)) is not None:
        more = fixed_length(y) if y.type.kind is tuple else None
        if name == "add" and more is not None and count + more <= MOST_PARTS:
            return values.record(b, tuple, values.parts(b, x) + values.parts(b, y))
        is_count = name == "mul" and type(y.type) is Const and y.type.kind is int
        if is_count and count * y.type.value <= MOST_PARTS:
            return values.record(b, tuple, values.parts(b, x) * y.type.value)
    return None


def _overrides(b: Builder, name: str, x: Value, y: Value) -> bool:
    """Tell whether the right operand's class derives from the left's, and so is asked first."""
    left, right = class_of(x), class_of(y)
    if left is right or not issubclass(right, left):
        return False
    is_comparison = name.strip("_") in _MIRRORED
    return is_comparison or special(b, y, name) is not special(b, x, name)


def _first_answer(b: Builder, tries: list[tuple[str, Value, Value]]) -> Value | None:
    """Call some special methods until one knows the answer."""
    lacking = None
    for name, first, second in tries:
        if (found := special(b, first, name)) is None:
            continue
        if isinstance(found, UNBOUND_METHODS):  # Python has it, and the library has not
            lacking = lacking or (name, class_of(first), class_of(second))
            if type(first.type) is Heap and name.startswith("__i"):
                break
            continue
        result = call_method(b, found, first, second)
        if result.type is not _NOT_IMPLEMENTED:
            return _without_refusals(b, result)
    if lacking:
        name, left, right = lacking
        what = f"uses {name} of {in_words(left)} on {in_words(right)}, which does not compile"
        b.refuse(what, "write it out")
    return None


def _without_refusals(b: Builder, result: Value) -> Value:
    if _NOT_IMPLEMENTED not in (options := options_of(result.type)):
        return result
    b.stop_if(b.emit("is_option", (result,), BOOL, (_NOT_IMPLEMENTED,)), "an operator declined")
    return b.narrow(result, (each for each in options if each is not _NOT_IMPLEMENTED))


def compare(b: Builder, symbol: str, x: Value, y: Value) -> Value:
    """Apply a comparison."""
    if type(x.type) is Union or type(y.type) is Union:
        return _each_pair(b, x, y, partial(compare, b, symbol))
    name = COMPARISONS[symbol]
    if result := _fold(b, name, x, y):
        return result
    if _are_numbers(INT, x, y):
        return _on_numbers(b, name, INT, x, y)
    if _are_numbers(FLOAT, x, y):
        return b.compute(f"f{name}", x, y)
    sorts = {_SORTS.get(class_of(x)), _SORTS.get(class_of(y))}
    if len(sorts) == 2 and None not in sorts:
        return constant(name == "ne") if name in ("eq", "ne") else b.throw(TypeError)
    tries = [(f"__{name}__", x, y), (f"__{_MIRRORED[name]}__", y, x)]
    if name == "ne" and not any(_is_written(special(b, each, "__ne__")) for each in (x, y)):
        return negated(b, truth(b, compare(b, "==", x, y)))
    result = _first_answer(b, tries[::-1] if _overrides(b, tries[1][0], x, y) else tries)
    if result or name not in ("eq", "ne"):
        return result or b.throw(TypeError)
    equal = truth(b, compare(b, "==", x, y)) if name == "ne" else identical(b, x, y, False)
    return negated(b, equal) if name == "ne" else equal


def _is_written(found: Any) -> bool:
    return found is not None and not isinstance(found, UNBOUND_METHODS)


def identical(b: Builder, x: Value, y: Value, is_users: bool = True) -> Value:
    """Apply `is`. For the library, values that have no identity here are never the same."""
    if type(x.type) is Union or type(y.type) is Union:
        return _each_pair(b, x, y, partial(identical, b, is_users=is_users))
    if (kind := class_of(x)) is not class_of(y):
        return constant(False)
    are_known = type(x.type) is type(y.type) is Const
    if kind is bool and not are_known:
        return _on_numbers(b, "eq", INT, x, y)
    is_users = is_users and not b.instance.is_anonymous  # the mixins follow it with `or a == b`
    if is_users and issubclass(kind, _WITHOUT_IDENTITY) and not issubclass(kind, Enum | bool):
        b.refuse(f"uses is on {in_words(kind)}", "use ==")
    if issubclass(kind, Complex) and not issubclass(kind, Rational | Enum):
        b.call(protocols.require_no_nans, x, y)
    if are_known:
        return constant(x.type is y.type)
    if Heap in (type(x.type), type(y.type)):
        both = [values.forget(b, each) for each in (x, y)]
        if all(type(each.type) is Heap for each in both):
            if is_users and any(e.type.knows(UNTRACKED, b.node) for e in both):
                b.refuse(
                    f"uses is on {in_words(kind)} that a cache keeps, or on its copy", "use =="
                )
            if is_users or classes.has_identity(kind):
                for each in both:
                    each.type.learn(IDENTIFIED)
            return b.compute("eq", *(b.emit("address", (each,), INT) for each in both))
    is_unsure = classes.has_identity(kind) and x.type.kind is y.type.kind  # `==` cannot settle it
    if (is_unsure or not b.instance.is_anonymous) and type(x.type) is type(y.type):
        b.refuse(f"asks whether {in_words(kind)} is another", "compare what they hold")
    return constant(False)


def negated(b: Builder, test: Value) -> Value:
    """Return the opposite of a bool."""
    if type(test.type) is Const:
        return constant(not test.type.value)
    result = b.compute("not", test)
    if test.cases:
        opposite: dict[Type, Type] = {TRUE: FALSE, FALSE: TRUE}
        subject, answers = test.cases
        result.cases = subject, {each: opposite.get(was, was) for each, was in answers.items()}
    return result


def truth(b: Builder, value: Value) -> Value:
    """Return whether a value counts as true."""
    kind = value.type
    if kind is BOOL or kind is TRUE or kind is FALSE:
        return value
    if kind is INT or kind is FLOAT:
        return b.compute("ne" if kind is INT else "fne", value, constant(kind.kind(0)))
    if type(kind) is Union:
        return b.by_option(value, lambda each: truth(b, each))
    if result := folding.attempt(b, bool, (value,), {}):
        return result
    if _is_written(found := special(b, value, "__bool__")):
        return b.by_option(call_method(b, found, value), lambda each: _as_bool(b, each))
    if special(b, value, "__len__"):
        return truth(b, length(b, value))
    return call_method(b, found, value) if found else constant(True)


def _as_bool(b: Builder, value: Value) -> Value:
    return value if class_of(value) is bool else b.throw(TypeError)


def length(b: Builder, value: Value) -> Value:
    """Apply `len`."""

    def of_one(each: Value) -> Value:
        if (count := fixed_length(each)) is not None:
            return constant(count)
        if result := folding.attempt(b, len, (each,), {}):
            return result
        result = attributes.invoke(b, each, "__len__")
        if type(each.type) is Const or getattr(each.type, "is_users", False):
            result = b.by_option(result, lambda count: index(b, count))
            b.throw_if(compare(b, "<", result, constant(0)), ValueError)
        return result

    return b.by_option(value, of_one)


def unary(b: Builder, symbol: str, value: Value, is_users: bool = False) -> Value:
    """Apply `-`, `+` or `~`."""
    if type(value.type) is Union:
        return b.by_option(value, lambda each: unary(b, symbol, each, is_users))
    if result := _fold(b, UNARY[symbol], value):
        return result
    if value.type is FLOAT and symbol != "~":
        return b.compute("fneg", value) if symbol == "-" else value
    if _are_numbers(INT, value):
        pair = {"-": ("sub", 0), "+": ("or", 0), "~": ("xor", -1)}[symbol]
        is_own = is_users or not b.is_library
        if result := _primitive(b, pair[0], constant(pair[1]), value, is_own):
            return result
    return attributes.invoke(b, value, f"__{UNARY[symbol]}__")


def index(b: Builder, value: Value) -> Value:
    """Return a value as a machine word, as Python would take it for an index."""
    found = as_number(b, value, INT)
    if found is None and class_of(value) is not int:
        return b.by_option(b.call(operator.index, value), lambda each: index(b, each))
    return found or b.stop("an index was too large")


def subscript(b: Builder, container: Value, key: Value) -> Value:
    """Apply `[]`."""
    if type(container.type) is Union:
        return b.by_option(container, lambda each: subscript(b, each, key))
    if container.type.kind is Array:
        return b.by_option(key, lambda each: values.load(b, container, index(b, each)))
    if result := _fold(b, "getitem", container, key):
        return result
    if fixed_length(container) is not None:
        return b.by_option(key, lambda each: _of_fixed(b, container, each))
    if container.type.kind in (type, ABCMeta) and type(key.type) is Const:  # such as `list[int]`
        generic = container.type.value
        return folding.evaluate(b, (generic, key.type), lambda: generic[key.type.value])
    return attributes.invoke(b, container, "__getitem__", key)


def _of_fixed(b: Builder, items: Value, key: Value) -> Value:
    count = fixed_length(items) or 0
    if type(key.type) is Const and key.type.kind is slice and folding.is_data(key.type.value):
        folding.evaluate(b, ("slice", key.type), lambda: ()[key.type.value])
        return values.record(b, tuple, values.parts(b, items)[key.type.value])
    if class_of(key) is slice:
        return attributes.invoke(b, values.in_memory(b, items), "__getitem__", key)

    def item(place: Value) -> Value:
        if type(place.type) is Const:
            is_inside = -count <= place.type.value < count
            return (
                values.part(b, items, place.type.value % count)
                if is_inside
                else b.throw(IndexError)
            )
        is_negative = b.compute("lt", place, constant(0))
        place = b.emit(
            "select", (is_negative, b.compute("add", place, constant(count)), place), INT
        )
        b.throw_if(b.compute("ule", constant(count), place), IndexError)
        return values.pick(b, items, place)

    return b.by_option(index(b, key), item)


def assign_item(b: Builder, container: Value, key: Value, item: Value) -> Value:
    """Apply `[] =`."""
    if container.type.kind is not Array:
        return attributes.invoke(b, container, "__setitem__", key, item)
    values.store(b, container, b.by_option(key, lambda each: index(b, each)), item)
    return constant(None)


def contains(b: Builder, container: Value, item: Value) -> Value:
    """Apply `in`."""

    def within(each: Value) -> Value:
        if type(each.type) is Const and type(item.type) is Union and item.cases:
            return b.by_option(item, lambda one: contains(b, each, one))
        if result := _fold(b, "contains", each, item):
            return result
        if found := special(b, each, "__contains__"):
            return truth(b, call_method(b, found, each, item))
        return b.call(protocols.contains_by_loop, each, item)

    return b.by_option(container, within)
