"""Calls: of the user's functions, which are translated in place, and of everything else."""

import functools
import inspect
import operator
from collections.abc import Sequence
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, NoReturn, get_origin

from brushfire.search.compiler import (
    attributes,
    caches,
    flow,
    folding,
    heap,
    iteration,
    memory,
    outlining,
)
from brushfire.search.compiler.classes import class_of, in_words, is_mixed
from brushfire.search.compiler.context import PRELUDE, Context
from brushfire.search.compiler.frames import Callee, Frame
from brushfire.search.compiler.table import ROWS, Method, Row, key_of, method
from brushfire.search.compiler.values import (
    Body,
    Choice,
    Const,
    Function,
    Record,
    Unknown,
    Value,
)
from brushfire.search.states.classes import is_library_code

Named = dict[str, Value]
CACHE = type(functools.cache(len))

_DEEPEST_CALLS = 48
_UNBOUND = (MethodDescriptorType, WrapperDescriptorType, ClassMethodDescriptorType)
_EFFECTS = {
    "print": ("prints", "take it out, or put the words in describe"),
    "input": ("reads input", "read it before the search"),
    "open": ("opens a file", "read it before the search"),
}
_UNSTEADY = ("random", "_random", "time", "secrets", "uuid", "os", "posix", "numpy.random")


def call(cx: Context, function: Value | Any, /, *arguments: Value, **named: Value) -> Value:
    """Translate a call. The function is a value, or else a Python object."""
    if isinstance(function, Value) and not isinstance(function, Const):
        return _call_value(cx, function, arguments, named)
    target = function.value if isinstance(function, Const) else function
    kind, world = type(target), cx.world
    if kind not in (FunctionType, Method):
        world.meet([target])
    if kind is FunctionType and target.__code__ not in ROWS:
        if not is_library_code(target.__code__) or "_from_" in target.__code__.co_name:
            return enter(cx, Const(target), arguments, named)
    elif kind is MethodType:
        return call(cx, target.__func__, Const(target.__self__), *arguments, **named)
    elif kind in _UNBOUND:
        return _call_unbound(cx, target, arguments, named)
    elif kind in (BuiltinFunctionType, MethodWrapperType) and target not in ROWS:
        owner = target.__self__
        if owner is not None and not isinstance(owner, ModuleType):
            bound = attributes.attribute(cx, Const(owner), target.__name__)
            if bound != Const(target):
                return call(cx, bound, *arguments, **named)
    elif kind.__module__ in ("typing", "types") and isinstance(get_origin(target), type):
        return call(cx, get_origin(target), *arguments, **named)
    elif kind is functools.partial:
        inner, first, keywords = (world.attribute(target, n) for n in ("func", "args", "keywords"))
        named = _constants_in(cx, keywords) | named
        return call(cx, inner, *map(Const, first), *arguments, **named)
    elif kind in (operator.itemgetter, operator.attrgetter):
        world.meet(keys := target.__reduce__()[1])
        getter = call(cx, kind, *map(Const, keys))
        return call(cx, getter, *arguments, **named)
    elif kind is CACHE and type(world.attribute(target, "__wrapped__")) is FunctionType:
        result = enter(cx, Const(target.__wrapped__), arguments, named, is_cached=True)
        caches.note_call(cx, target, arguments, named, result)
        return result
    elif isinstance(target, type) and target not in ROWS and folding.pure(target) is None:
        return call(cx, method(type, "__call__"), Const(target), *arguments, **named)
    elif kind not in (FunctionType, BuiltinFunctionType, Method) and not isinstance(target, type):
        is_listed = type(target).__hash__ is not None and target in ROWS
        if not is_listed:
            return _call_object(cx, Const(target), arguments, named)
    return _call_built_in(cx, target, arguments, named)


def _call_value(cx: Context, function: Value, arguments: Sequence[Value], named: Named) -> Value:
    def again(each: Value) -> Value:
        return call(cx, each, *arguments, **named)

    if is_mixed(cx, function):
        return flow.by_class(cx, function, again)
    if isinstance(function, Record) and function.kind is MethodType:
        return call(cx, function.items[0], function.items[1], *arguments, **named)
    if isinstance(function, Record) and isinstance(function.kind, Function):
        return enter(cx, function, arguments, named)
    if isinstance(function, Choice) and not attributes.is_object(class_of(function)):
        return flow.by_option(cx, function, again)
    return _call_object(cx, function, arguments, named)


def _call_object(cx: Context, function: Value, arguments: Sequence[Value], named: Named) -> Value:
    kind = class_of(function)
    if attributes.is_object(kind) and (found := attributes.special(cx, kind, "__call__")):
        return call(cx, found, function, *arguments, **named)
    if not callable(getattr(kind, "__call__", None)) or "__call__" not in dir(kind):  # noqa: B004
        cx.throw(TypeError)
    _refuse(cx, getattr(function, "value", kind))


def _call_unbound(cx: Context, target: Any, arguments: Sequence[Value], named: Named) -> Value:
    def on(first: Value) -> Value:
        if not issubclass(class_of(first), target.__objclass__):
            cx.throw(TypeError)
        return call(
            cx, method(target.__objclass__, target.__name__), first, *arguments[1:], **named
        )

    return flow.by_class(cx, arguments[0], on) if arguments else cx.throw(TypeError)


def _refuse(cx: Context, target: Any) -> NoReturn:
    name = getattr(target, "__name__", None) or type(target).__name__
    module = (
        target.owner.__module__ if isinstance(target, Method) else getattr(target, "__module__", "")
    )
    if name in _EFFECTS and module in ("builtins", "io", "_io"):
        cx.refuse(*_EFFECTS[name], is_effect=True)
    if (module or "").startswith(_UNSTEADY):
        cx.refuse(f"calls {name}(), which may differ each time", "do that before the search", True)
    what = (
        f"uses .{name} of {in_words(target.owner)}"
        if isinstance(target, Method)
        else f"calls {name}()"
    )
    cx.refuse(f"{what}, which does not compile", "write it out, or make a table of it beforehand")


def _call_built_in(cx: Context, target: Any, arguments: Sequence[Value], named: Named) -> Value:
    if (result := folding.attempt(cx, target, arguments, named)) is not None:
        return result
    row = ROWS.get(key_of(target))
    carried = row.carries if row else ()
    if row is None or not row.is_prelude:
        for place, value in enumerate(arguments):
            if isinstance(value, Unknown) and place not in carried and -1 not in carried:
                raise value.error
            if is_mixed(cx, value) and place not in carried and -1 not in carried:
                before, after = arguments[:place], arguments[place + 1 :]
                return flow.by_class(
                    cx,
                    value,
                    lambda each: _call_built_in(cx, target, (*before, each, *after), named),  # noqa: B023
                )
    if row is None:
        _refuse(cx, target)
    if not _takes(row, len(arguments), tuple(named)):
        cx.refuse(f"calls {target.__name__}() in a form that does not compile", "use a simpler one")
    if row.is_prelude:
        return enter(cx, Const(row.function), arguments, named)
    result = row.function(cx, *arguments, **named)
    assert isinstance(result, Value)
    return result


@functools.lru_cache(maxsize=1024)
def _takes(row: Row, count: int, names: tuple[str, ...]) -> bool:
    try:
        inspect.signature(row.function).bind(
            *range(count + (not row.is_prelude)), **dict.fromkeys(names)
        )
    except TypeError:
        return False
    return True


def callee_of(cx: Context, function: Value) -> Callee:
    """Return the parts of a Python function."""
    if isinstance(function, Record):
        cells, defaults, keyword_defaults = (_items(cx, part) for part in function.items)
        code, namespace = function.kind
        pairs = zip(keyword_defaults[::2], keyword_defaults[1::2], strict=True)
        named = {name.value: value for name, value in pairs}  # type: ignore[attr-defined]
        return Callee(code, cx.unit.namespaces[namespace], cells, defaults, named)
    assert isinstance(function, Const)
    thing = function.value
    if not thing.__code__.co_filename.startswith(PRELUDE):
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            cx.world.attribute(thing, name)
    return Callee(
        thing.__code__,
        thing.__globals__,
        tuple(map(Const, thing.__closure__ or ())),
        tuple(map(Const, thing.__defaults__ or ())),
        {} if thing.__kwdefaults__ is None else _constants_in(cx, thing.__kwdefaults__),
    )


def _constants_in(cx: Context, keywords: dict[str, Any]) -> Named:
    return dict(zip(cx.world.items(keywords), map(Const, cx.world.values(keywords)), strict=True))


def _items(cx: Context, value: Value) -> tuple[Value, ...]:
    length = memory.length_of(cx, value)
    assert isinstance(length, Const)
    return memory.separate(cx, value, length.value)


def _bound(cx: Context, callee: Callee, arguments: Sequence[Value], named: Named) -> list[Value]:
    code = callee.code
    count, total = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    if len(arguments) == count == total and not named and not code.co_flags & 12:
        return list(arguments)
    names = code.co_varnames[:total]
    values = dict(zip(names[:count], arguments, strict=False))
    extra = {n: v for n, v in named.items() if n not in names[code.co_posonlyargcount :]}
    is_wrong = (
        (len(arguments) > count and not code.co_flags & inspect.CO_VARARGS)
        or (extra and not code.co_flags & inspect.CO_VARKEYWORDS)
        or any(name in values for name in named if name not in extra)
    )
    defaults = dict(zip(names[:count][::-1], callee.defaults[::-1], strict=False))
    given = {name: value for name, value in named.items() if name not in extra}
    values = defaults | callee.keyword_defaults | values | given
    if is_wrong or not values.keys() >= set(names):
        cx.throw(TypeError)
    parameters = [values[name] for name in names]
    if code.co_flags & inspect.CO_VARARGS:
        parameters.append(cx.record(tuple, list(arguments[count:])))
    if code.co_flags & inspect.CO_VARKEYWORDS:
        parts = [Const(tuple(extra)), cx.record(tuple, list(extra.values())), Const(None)]
        parameters.append(heap.new(cx, dict, cx.record(tuple, parts), "keywords"))
    return parameters


def _is_running(cx: Context, code: CodeType) -> bool:
    depth, running = 0, False
    activation = cx.activation
    while activation.caller:
        running |= activation.frame is not None and activation.frame.callee.code is code
        depth, activation = depth + 1, activation.caller
    if depth > _DEEPEST_CALLS:
        cx.refuse("nests calls or values too deeply", "flatten them")
    return running and not code.co_filename.startswith(PRELUDE)


def enter(
    cx: Context,
    function: Value,
    arguments: Sequence[Value],
    named: Named,
    is_cached: bool = False,
    consumer: Body | None = None,
) -> Value:
    """Translate a call of a Python function. A `consumer` gets its result, at each `return`."""
    callee = callee_of(cx, function)
    code = callee.code
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        cx.refuse(f"calls {code.co_name}(), which is async", "make it a plain function")
    if code.co_name == "<genexpr>":  # from Python 3.15, it calls `iter` itself, before it pauses
        arguments = [iteration.iterator(cx, source) for source in arguments]
    parameters = _bound(cx, callee, arguments, named)
    if code.co_name[0] != "<" and _is_running(cx, code):
        cx.plans.facts.add(("recursive", code))

    def translate(cx: Context, function: Value, parameters: Sequence[Value]) -> Value:
        return _run(cx, callee_of(cx, function), parameters)

    if is_cached or (("recursive", code) in cx.plans.facts and consumer is None):
        return outlining.call(cx, code, translate, function, parameters, is_cached)
    return _run(cx, callee, parameters, consumer)


def _run(
    cx: Context, callee: Callee, parameters: Sequence[Value], consumer: Body | None = None
) -> Value:
    if not callee.code.co_flags & inspect.CO_GENERATOR:
        return Frame(cx, callee, consumer).run(parameters)

    def feed(body: Body) -> None:
        _is_running(cx, callee.code)
        Frame(cx, callee, body).run(parameters)

    generator = iteration.stream(cx, feed)
    if consumer:
        consumer(generator)
    return generator
