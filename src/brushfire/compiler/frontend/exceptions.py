"""Exceptions. Only the class of one travels. In a region, what the user made waits in a field."""

import types
from collections.abc import Sequence
from typing import Any, NoReturn

from brushfire.compiler.frontend import attributes, values
from brushfire.compiler.frontend.builder import Builder, DeadEnd, Named
from brushfire.compiler.ir.context import BY_ERROR
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library.regions import running
from brushfire.compiler.program import classes
from brushfire.compiler.types.heap import CARRIED, HANDLES_EXITS, Heap
from brushfire.compiler.types.scalars import Const

_EXITS = (KeyboardInterrupt, SystemExit)


def _is_whole(b: Builder, kind: type) -> bool:
    """Tell whether an exception that is made here holds all that Python's would."""
    is_users = not b.instance.is_anonymous or kind is SystemExit
    return b.solver.is_region and is_users and classes.is_plain_error(kind)


def _field(b: Builder, kind: type) -> str:
    names = b.once(CARRIED, dict)
    return names.setdefault(kind, f"raised {len(names)}")  # type: ignore[no-any-return]


def make(b: Builder, kind: type, arguments: Sequence[Value], named: Named) -> Value:
    """Call a class of exceptions."""
    initialise = attributes.inherited(b, kind, "__init__")[1]
    if not _is_whole(b, kind):
        if b.solver.is_region and isinstance(initialise, types.FunctionType):
            b.refuse(f"makes {classes.in_words(kind)}", "derive its class from Exception")
        return values.record(b, kind, ())
    error = values.new(b, kind)
    b.call(attributes.of_class(b, BaseException, "__init__"), error, *arguments)
    b.call(attributes.of_class(b, kind, "__init__"), error, *arguments, **named)
    return error


def caught(b: Builder, kind: type) -> Value:
    """Return the exception of a class that has just reached a handler."""
    bare = values.record(b, kind, ())
    if not (b.solver.is_region and b.solver.statics.knows((CARRIED, kind), b.node)):
        return bare
    outer, b.catch = b.catch, None
    try:
        return b.call(running.caught, constant(_field(b, kind)), bare)
    finally:
        b.catch = outer


def throw(b: Builder, raised: Value) -> NoReturn:
    """Do what `raise` does with a value."""
    statics = b.solver.statics

    def throw_one(error: Value) -> NoReturn:
        kind: Any = error.type.value if type(error.type) is Const else values.class_of(error)
        if type(error.type) is Const and isinstance(kind, type) and _is_whole(b, kind):
            error = make(b, kind, (), {})
        kind = kind if isinstance(kind, type) else type(kind)
        if not issubclass(kind, Exception):
            is_bare = type(error.type) is Const and not b.is_library
            is_made_up = kind is KeyboardInterrupt and type(error.type) is Heap  # not by Ctrl-C
            if not (b.solver.is_region and kind in _EXITS) or is_bare or is_made_up:
                b.stop("an exception was raised")
            if not statics.knows(HANDLES_EXITS, b.node):
                b.call(running.leave, constant(BY_ERROR), error)
        if type(error.type) is Heap:
            statics.learn((CARRIED, kind))
            values.set_field(b, b.emit("statics", (), statics), _field(b, kind), error)
        b.throw(kind)

    b.by_option(raised, throw_one)
    raise DeadEnd
