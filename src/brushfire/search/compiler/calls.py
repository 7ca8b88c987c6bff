"""Calls. Every function is translated in place, so its constant arguments stay constants."""

import builtins
import inspect
import sys
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from types import CellType, FunctionType, MethodType

from brushfire.search.compiler import iteration, library, prelude
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.frames import Frame
from brushfire.search.compiler.values import Bound, Closure, Const, Record, Value, in_words

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba"}
_WRONG_ARGUMENTS = "a function was called with the wrong arguments"
_NEVER_COMPILED = inspect.CO_VARKEYWORDS | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def call(cx: Context, function: object, /, *arguments: Value, **keywords: Value) -> Value:
    """Translate a call of a `Value` or of a Python object."""
    if isinstance(function, Bound):
        named = function.keywords | keywords
        return call(cx, function.function, *function.arguments, *arguments, **named)
    if isinstance(function, Const):
        function = function.value
    function = library.stand_in_for(function)
    if isinstance(function, library.Translator):
        if not _accepts(function.translate, cx, arguments, keywords):
            cx.refuse("passes arguments to a built-in that do not compile: leave the options out")
        return function.translate(cx, *arguments, **keywords)
    if type(function) is MethodType:
        return call(
            cx,
            function.__func__,
            cx.read((id(function), "self"), partial(getattr, function, "__self__")),
            *arguments,
            **keywords,
        )
    if type(function) is partial:
        preset = cx.read((id(function), "keywords"), partial(getattr, function, "keywords"))
        assert isinstance(preset, Const)
        named = {name: cx.wrap(value) for name, value in preset.value.items()} | keywords
        first = cx.read((id(function), "args"), partial(getattr, function, "args"))
        assert isinstance(first, Record)
        return call(cx, function.func, *first.items, *arguments, **named)
    if type(function) is itemgetter:
        keys = cx.read((id(function), "keys"), lambda: function.__reduce__()[1])
        return call(cx, prelude.picked, keys, *arguments, **keywords)
    if type(function) is FunctionType and not is_library(function.__globals__.get("__name__")):
        function = _closure(cx, function)
    if not isinstance(function, Closure):
        what = in_words(function if isinstance(function, Value) else Const(function))
        if hasattr(function, "cache_info"):
            cx.refuse(f"calls {what} through a cache: remove the decorator")
        if function is builtins.print:
            cx.refuse("prints, which compiled rules would not do: remove the call")
        cx.refuse(
            f"calls {what}, which does not compile: use plain functions on integers and tuples"
        )
    return _enter(cx, function, _bind(cx, function, arguments, keywords))


def is_library(module: str | None) -> bool:
    """Tell whether a module is part of Python, NumPy or Numba, and so is not the user's own."""
    return (module or "").partition(".")[0] in _LIBRARIES


def _accepts(
    translate: Callable[..., Value],
    cx: Context,
    arguments: tuple[Value, ...],
    keywords: dict[str, Value],
) -> bool:
    try:
        inspect.signature(translate).bind(cx, *arguments, **keywords)
    except TypeError:
        return False
    return True


def _closure(cx: Context, function: FunctionType) -> Closure:
    cx.read(
        id(function), lambda: (function.__code__, function.__defaults__, function.__kwdefaults__)
    )
    cells: tuple[CellType, ...] = function.__closure__ or ()
    return Closure(
        function.__code__,
        function.__globals__,
        tuple(map(Const, cells)),
        tuple(map(cx.wrap, function.__defaults__ or ())),
        {name: cx.wrap(value) for name, value in (function.__kwdefaults__ or {}).items()},
    )


def _bind(
    cx: Context, function: Closure, arguments: tuple[Value, ...], keywords: dict[str, Value]
) -> list[Value]:
    """Return the values of a function's parameters, in the order of its local variables."""
    code = function.code
    if code.co_flags & _NEVER_COMPILED:
        cx.refuse(f"calls {code.co_name}(), which takes ** arguments or is async: make it plain")
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    positional = names[: code.co_argcount]
    given = dict(zip(positional, arguments, strict=False))
    takes_more = code.co_flags & inspect.CO_VARARGS
    nameable = set(names[code.co_posonlyargcount :]) - given.keys()
    defaults = dict(zip(positional[::-1], function.defaults[::-1], strict=False))
    values = function.keyword_defaults | defaults | given | keywords
    is_surplus = len(arguments) > len(positional) and not takes_more
    if is_surplus or keywords.keys() - nameable or set(names) - values.keys():
        cx.fail(_WRONG_ARGUMENTS)
    rest = [cx.record(tuple, arguments[len(positional) :])] if takes_more else []
    return [*(values[name] for name in names), *rest]


def _enter(cx: Context, function: Closure, parameters: list[Value]) -> Value:
    if not function.code.co_flags & inspect.CO_GENERATOR:
        return Frame(cx, function).run(parameters)

    def feed(body: iteration.Body) -> None:
        Frame(cx, function, body).run(parameters)

    return iteration.stream(cx, feed)
