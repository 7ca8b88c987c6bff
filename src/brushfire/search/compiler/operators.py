"""Python's operators, by its own rules for which class's method is asked."""

import enum
from collections.abc import Callable

from brushfire.search.compiler import (
    arithmetic,
    attributes,
    constants,
    flow,
    folding,
    heap,
    lookups,
    memory,
    registers,
    shapes,
)
from brushfire.search.compiler.classes import class_of, in_words, is_mixed, is_users
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.refusals import Constant
from brushfire.search.compiler.table import Method
from brushfire.search.compiler.values import Choice, Const, Number, Record, Ref, Value
from brushfire.search.states import classes
from brushfire.search.states.numbers import NUMBERS
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import within

NOT_IMPLEMENTED = Const(NotImplemented)
BINARY = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"},
    **{
        "**": "pow",
        "<<": "lshift",
        ">>": "rshift",
        "&": "and",
        "|": "or",
        "^": "xor",
        "@": "matmul",
    },
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
UNARY = {"-": "neg", "+": "pos", "~": "invert"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SINGULAR = (type(None), bool, type, enum.Enum, type(NotImplemented), type(...))


def is_number(value: Value) -> bool:
    """Tell whether a value is a bool, an integer or a float."""
    return type(value) is Number or (type(value) is Const and type(value.value) in NUMBERS)


def _each(cx: Context, a: Value, b: Value, use: Callable[[Value, Value], Value]) -> Value:
    return flow.by_class(cx, a, lambda x: flow.by_class(cx, b, lambda y: use(x, y)))


def invoke(cx: Context, value: Value, name: str, /, *arguments: Value, **named: Value) -> Value:
    """Call the method that a value's class has under a name. Without one, that is a TypeError."""

    def on(each: Value) -> Value:
        found = attributes.special(cx, class_of(each), name)
        return cx.throw(TypeError) if found is None else cx.call(found, each, *arguments, **named)

    return flow.by_class(cx, value, on)


def truth(cx: Context, value: Value) -> str:
    """Return the condition that a value counts as true."""
    if is_number(value):
        return arithmetic.truth(cx, value)
    if (known := folding.attempt(cx, bool, [value], {})) is not None:
        return truth(cx, known)

    def of_one(each: Value) -> Value:
        if each is not value and (known := folding.attempt(cx, bool, [each], {})):
            return known
        for name in () if is_number(each) else ("__bool__", "__len__"):
            if found := attributes.special(cx, class_of(each), name):
                return registers.from_test(cx, truth(cx, cx.call(found, each)))
        return registers.from_test(cx, truth(cx, each) if is_number(each) else "true")

    return truth(cx, flow.by_class(cx, value, of_one))


def unary(cx: Context, symbol: str, value: Value) -> Value:
    """Apply `-`, `+`, `~`, `not`, `bool` or `len`."""
    if symbol in ("not", "bool"):
        test = truth(cx, value)
        return registers.from_test(cx, registers.negated(cx, test) if symbol == "not" else test)
    return cx.call(len, value) if symbol == "len" else invoke(cx, value, f"__{UNARY[symbol]}__")


def _first_answer(
    cx: Context, a: Value, b: Value, names: tuple[str, str], first: str = ""
) -> Value:
    """Ask `a` and then `b`, or the other way round if `b`'s class derives from `a`'s."""
    kinds = class_of(a), class_of(b)
    asked = [(a, names[0], b), (b, names[1], a)]
    if kinds[0] is kinds[1]:
        asked = asked[: 2 if names[0][2:-2] in COMPARISONS.values() else 1]
    elif issubclass(kinds[1], kinds[0]) and is_users(kinds[1]):
        asked.reverse()
    for this, name, other in [(a, first, b)] * bool(first) + asked:
        if (found := attributes.special(cx, class_of(this), name)) is None:
            continue
        answer = cx.call(found, this, other)
        if answer != NOT_IMPLEMENTED:
            is_users_own = not isinstance(getattr(found, "value", None), Method)
            for part in within(shapes.type_of(cx, answer)) if is_users_own else ():
                if isinstance(part, Symbol) and id(NotImplemented) in part.places:
                    cx.refuse(
                        "has an operator that only sometimes declines", "test the class alone"
                    )
            return answer
    return NOT_IMPLEMENTED


def binary(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Apply a binary operator, such as `+`, `+=` or `[]`."""
    if symbol == "[]":
        return invoke(cx, a, "__getitem__", b)
    plain = symbol.removesuffix("=")
    if is_number(a) and is_number(b) and plain != "@":
        return arithmetic.binary(cx, plain, a, b)
    if is_mixed(cx, a) or is_mixed(cx, b):
        return _each(cx, a, b, lambda x, y: binary(cx, symbol, x, y))
    name = BINARY[plain]
    in_place = f"__i{name}__" if plain != symbol else ""
    answer = _first_answer(cx, a, b, (f"__{name}__", f"__r{name}__"), in_place)
    return cx.throw(TypeError) if answer == NOT_IMPLEMENTED else answer


def _are_symbols(cx: Context, value: Value) -> bool:
    """Tell whether a value is among constants that are equal only if they have one `identity`."""
    if not isinstance(value, Const | Choice):
        return False
    kinds = (
        constants.classes_of(cx, value.options)
        if isinstance(value, Choice)
        else [type(value.value)]
    )
    return all(kind is str or classes.has_identity(kind) or kind is type(None) for kind in kinds)


def _same_constant(cx: Context, a: Value, b: Value) -> str:
    if isinstance(a, Const):
        a, b = b, a
    if isinstance(a, Const):
        return "true" if a == b else "false"
    assert isinstance(a, Choice)
    kind = cx.world.once("symbol", a.options, lambda: Symbol(a.options))
    return registers.test(
        cx, "==", memory.place_among(cx, a, kind), memory.place_among(cx, b, kind)
    )


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Apply a comparison."""
    if is_number(a) and is_number(b):
        return arithmetic.compare(cx, symbol, a, b)
    is_equality = symbol in ("==", "!=")
    if is_equality and _are_symbols(cx, a) and _are_symbols(cx, b):
        test = _same_constant(cx, a, b)
    elif is_mixed(cx, a) or is_mixed(cx, b):
        return _each(cx, a, b, lambda x, y: compare(cx, symbol, x, y))
    elif is_equality and (same := _same_fields(cx, a, b)):
        test = same
    else:
        names = f"__{COMPARISONS[symbol]}__", f"__{COMPARISONS[_MIRRORED[symbol]]}__"
        if (answer := _first_answer(cx, a, b, names)) != NOT_IMPLEMENTED:
            return answer
        test = identical(cx, a, b) if is_equality else cx.throw(TypeError)
    return registers.from_test(cx, test if symbol == "==" else registers.negated(cx, test))


def equal(cx: Context, a: Value, b: Value) -> str:
    """Return the condition that two items of containers are equal."""
    return truth(cx, compare(cx, "==", a, b))


def identical(cx: Context, a: Value, b: Value) -> str:
    """Return the condition for `is`, where that does not hang on how Python stores values."""
    for this, other in ((a, b), (b, a)):
        is_singular = isinstance(this, Const) and isinstance(this.value, _SINGULAR)
        if is_singular and isinstance(other, Choice) and type(this.value) is not bool:  # type: ignore[attr-defined]
            return _same_constant(cx, other, this)
    if is_mixed(cx, a) or is_mixed(cx, b):
        answer = _each(cx, a, b, lambda x, y: registers.from_test(cx, identical(cx, x, y)))
        return truth(cx, answer)
    kind = class_of(a)
    if kind is not class_of(b):
        return "false"
    if kind is bool:
        return registers.test(cx, "==", a, b)
    refs = [value for value in (a, b) if isinstance(value, Ref)]
    for ref in refs if a is not b else ():
        heap.require_own_identity(cx, ref)
    is_new = any(not ref.sites & cx.plans.copies for ref in refs)
    if refs and not is_new and a is not b:  # a state holds copies, which have lost their identity
        if classes.has_identity(kind):
            raise Constant(kind)
        cx.refuse(f"asks whether {in_words(kind)} of a state is another", "compare with ==")
    if len(refs) == 2 and refs[0].address and refs[1].address:
        return cx.code.get(f"icmp eq ptr {refs[0].address}, {refs[1].address}")
    if refs:
        return "true" if a is b else "false"
    has_identity = (
        issubclass(kind, _SINGULAR) or kind.__hash__ is None or classes.has_identity(kind)
    )
    if has_identity and isinstance(a, Const | Choice) and isinstance(b, Const | Choice):
        return _same_constant(cx, a, b)
    if cx.activation.filename in classes.CONTAINER_FILES:  # they go on to ask `==`
        return "false"
    cx.refuse(f"uses is on {in_words(kind)}", "use ==")


def contains(cx: Context, container: Value, item: Value) -> str:
    """Return the condition for `in`."""
    from brushfire.search.compiler.prelude import sequences

    def within_one(each: Value) -> Value:
        found = attributes.special(cx, class_of(each), "__contains__") or sequences.contains
        return registers.from_test(cx, truth(cx, cx.call(found, each, item)))

    return truth(cx, flow.by_class(cx, container, within_one))


def is_hashable(cx: Context, value: Value) -> bool:
    """Tell whether a value is sure to be hashable."""
    for part in () if isinstance(value, Number) else within(shapes.type_of(cx, value)):
        if isinstance(part, Symbol) and not lookups.is_searchable(cx, Const(part.members)):
            return False
        if isinstance(kind := getattr(part, "kind", None), type) and kind.__hash__ is None:
            return False
    return True


def require_hashable(cx: Context, value: Value) -> None:
    """Hand over to Python if a value is not hashable."""
    if is_mixed(cx, value) and not is_hashable(cx, value):
        flow.by_class(cx, value, lambda each: require_hashable(cx, each) or NOT_IMPLEMENTED)  # type: ignore[func-returns-value]
    elif not is_hashable(cx, value):
        cx.fail("a value was not hashable")


def _same_fields(cx: Context, a: Value, b: Value) -> str | None:
    """Return the condition that two frozen dataclasses of one class are equal, if fields decide."""
    kind = class_of(a)
    if kind is not class_of(b) or not heap.is_value_class(kind):
        return None
    x, y = heap.fields(cx, a), heap.fields(cx, b)
    if not (isinstance(x, Record) and isinstance(y, Record) and x.names and x.names == y.names):
        return None
    if (compared := cx.world.compared_fields(kind, x.names)) is None:
        return None
    places = map(x.names.index, compared)
    return registers.every(cx, [equal(cx, x.items[at], y.items[at]) for at in places])
