"""The built-ins that only the compiler can know: operators as functions, and tests of classes."""

import operator
import types
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from brushfire.compiler.frontend import attributes, iteration, operators, values
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.primitives import ALL, known, means
from brushfire.compiler.frontend.values import class_of
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library import protocols
from brushfire.compiler.program import classes
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.representations import Representation
from brushfire.compiler.types.scalars import NONE

_WHICH_ITERATOR = "asks for the class of an iterator", "test for Iterator, or make a list of it"


def _operator(write: Callable[..., Value], symbol: str, b: Builder, *operands: Value) -> Value:
    is_arithmetic = write is not operators.compare
    return write(b, symbol, *operands, *[True] * is_arithmetic)


for _write, _table in (
    (operators.binary, operators.ARITHMETIC),
    (operators.binary, {f"{sign}=": f"i{name}" for sign, name in operators.ARITHMETIC.items()}),
    (operators.compare, operators.COMPARISONS),
    (operators.unary, operators.UNARY),
):
    for _symbol, _name in _table.items():
        means(getattr(operator, f"__{_name}__"), whole=ALL)(partial(_operator, _write, _symbol))

means(len, whole=ALL)(operators.length)
means(operator.truth, whole=ALL)(operators.truth)
means(bool, whole=ALL)(lambda b, value=None: operators.truth(b, value or constant(False)))
means(operator.not_, whole=ALL)(lambda b, value: operators.negated(b, operators.truth(b, value)))
means(operator.is_, whole=ALL)(lambda b, x, y: operators.identical(b, x, y))
means(operator.is_not, whole=ALL)(
    lambda b, *pair: operators.negated(b, operators.identical(b, *pair))
)
means(operator.getitem, whole=ALL)(operators.subscript)
means(operator.setitem, whole=ALL)(operators.assign_item)
means(operator.contains, whole=ALL)(operators.contains)
means(super)(lambda b, kind, instance: values.record(b, super, (kind, instance)))
means(iter)(lambda b, items: values.shared(b, iteration.iterator(b, items)))
means(next, whole=ALL)(lambda b, *given: b.call(protocols.next_item, *given))


@means(slice, whole=ALL)
def _slice(b: Builder, first: Value, *others: Value) -> Value:
    bounds = [first, *others] if others else [Value(NONE), first]
    return values.record(b, slice, [*bounds, Value(NONE)][:3])


def _is_subclass(b: Builder, kind: type, represented_by: Callable[[], type], wanted: Any) -> bool:
    if isinstance(wanted, tuple | types.UnionType):
        options: Any = getattr(wanted, "__args__", wanted)
        return any(_is_subclass(b, kind, represented_by, each) for each in options)
    if kind is Iterator and wanted is not Iterator and hasattr(wanted, "__next__"):
        b.refuse(*_WHICH_ITERATOR)
    if isinstance(wanted, type) and issubclass(wanted, Representation):
        is_possible = issubclass(kind, Representation) or not classes.is_written_in_python(kind)
        is_possible |= kind.__module__ == "collections" or kind in b.constants.importers
        return is_possible and issubclass(represented_by(), wanted)
    if type(wanted) is type and not classes.can_be_changed(kind):
        return issubclass(kind, wanted)
    b.watches.meet([kind])
    try:
        return b.watches.read(
            ("subclass", id(wanted), wanted), kind, lambda: issubclass(kind, wanted)
        )
    except TypeError:
        b.refuse("tests for a class that cannot be known by classes alone", "name a plain class")


def _class_seen(b: Builder, value: Value) -> type:
    """The library's iterators are not of Python's classes, so the user learns only what all are."""
    is_iterator = values.is_iterator(value.type) or value.type.kind is protocols.Shared
    return Iterator if is_iterator and not b.is_library else class_of(value)


@means(type)
def _type(b: Builder, value: Value) -> Value:
    kind = _class_seen(b, value)
    return b.refuse(*_WHICH_ITERATOR) if kind is Iterator else constant(kind)


@means(isinstance)
def _isinstance(b: Builder, value: Value, wanted: Value) -> Value:
    own = partial(values.representation, b, value)
    return constant(_is_subclass(b, _class_seen(b, value), own, known(b, wanted, "a class")))


@means(issubclass)
def _issubclass(b: Builder, kind: Value, wanted: Value) -> Value:
    if not isinstance(own := known(b, kind, "a class"), type):
        b.throw(TypeError)
    return constant(_is_subclass(b, own, lambda: own, known(b, wanted, "a class")))


@means(callable)
def _callable(b: Builder, value: Value) -> Value:
    return constant(attributes.inherited(b, class_of(value), "__call__")[1] is not MISSING)
