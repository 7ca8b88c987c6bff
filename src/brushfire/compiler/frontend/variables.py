"""Globals, cells and the like, in a region. They may be read, and assigned.

One that the region never assigns is a constant, if its value is a definition or is small and
cannot change. Any other lies in the heap, and is filled in each time that the region is entered.
"""

from collections.abc import Callable
from typing import Any

from brushfire.compiler.frontend import values
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.program.definitions import ATOMS, Variable, is_definition, is_foreign
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.heap import ASSIGNED
from brushfire.compiler.types.records import options_of
from brushfire.compiler.types.scalars import BOOL, UNBOUND

_MOST_ITEMS, _MOST_LETTERS = 64, 64


def apply_to(b: Builder) -> bool:
    """Tell whether the function that is being written may have variables."""
    return b.solver.is_region and not (b.is_library or is_foreign(b.instance.namespace))


def _is_small(value: Any, depth: int = 0) -> bool:
    if type(value) is tuple and len(value) <= _MOST_ITEMS and depth < 3:
        return all(_is_small(each, depth + 1) for each in value)
    return type(value) in ATOMS and not (type(value) in (str, bytes) and len(value) > _MOST_LETTERS)


def _named(b: Builder, owner: Any, name: str) -> Variable:
    variable = Variable(owner, name)
    return b.once((Variable, variable.key), lambda: variable)  # type: ignore[no-any-return]


def contents(b: Builder, owner: Any, name: str, may_fold: bool = True) -> Value:
    """Return the value of a variable, which may be `UNBOUND`."""
    variable, solver = _named(b, owner, name), b.solver
    assert solver.settings.moment is not None
    value = solver.settings.moment.value(variable)
    if not solver.statics.knows((ASSIGNED, variable), b.node):
        if is_definition(value):
            return constant(value)
        if may_fold and _is_small(value) and name not in solver.settings.varying_names:
            solver.folded[variable] = value
            return Value(UNBOUND) if value is MISSING else constant(value)
    return values.get_field(b, values.forget(b, constant(variable)), "contents")


def load(b: Builder, owner: Any, name: str, absent: Callable[[], Value]) -> Value:
    """Return the value of a variable, or what a function gives if it has none."""
    held = contents(b, owner, name)
    if UNBOUND not in (options := options_of(held.type)):
        return held
    if held.type is UNBOUND:
        return absent()
    others = [each for each in options if each is not UNBOUND]
    is_absent = b.emit("is_option", (held,), BOOL, (UNBOUND,))
    return b.either(is_absent, absent, lambda: b.narrow(held, others))


def store(b: Builder, owner: Any, name: str, value: Value) -> Value:
    """Assign a variable."""
    variable = _named(b, owner, name)
    b.solver.statics.learn((ASSIGNED, variable))
    b.solver.folded.pop(variable, None)
    cell = values.forget(b, constant(variable))
    values.changing(b, cell)
    values.set_field(b, cell, "contents", value)
    return constant(None)
