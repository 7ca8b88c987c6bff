"""Calls: of Python functions, which are specialised, and of everything that leads to one."""

import inspect
import io
import sys
import types
from collections.abc import Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple, NoReturn, is_typeddict

from brushfire.compiler.frontend import (
    attributes,
    built_ins,  # noqa: F401 (it adds to the primitives)
    exceptions,
    folding,
    iteration,
    operators,
    reflection,  # noqa: F401 (it adds to the primitives)
    values,
)
from brushfire.compiler.frontend.attributes import UNBOUND_METHODS
from brushfire.compiler.frontend.builder import Builder, Named
from brushfire.compiler.frontend.primitives import PRIMITIVES, Primitive, known
from brushfire.compiler.frontend.solver import is_library
from brushfire.compiler.frontend.values import class_of, in_words
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library.objects import keywords
from brushfire.compiler.library.objects.keywords import SPREAD_NAME, Spreading
from brushfire.compiler.library.protocols import Keywords, Starred
from brushfire.compiler.library.table import FOLDED, REGION_FILES, SPREAD, Items, Varying, method
from brushfire.compiler.program import classes
from brushfire.compiler.program.definitions import is_foreign, original
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.records import Closure, Union
from brushfire.compiler.types.representations import Representation
from brushfire.compiler.types.scalars import Const

_EFFECTS = {
    "print": ("prints", "take it out, or put the words in describe"),
    "input": ("reads input", "read it before the search"),
    "open": ("opens a file", "read it before the search"),
}
_USUAL_REMEDY = "write it out, or make a table of it beforehand"
_REMEDIES = {
    **dict.fromkeys(("read", "readline", "__next__"), "read it all into a list beforehand"),
    "__setitem__": "work on a list or a dict, and convert that afterwards",
}
_UNSTEADY = ("random", "_random", "time", "secrets", "uuid", "os", "posix", "numpy.random")
_BUILT_IN = (types.BuiltinFunctionType, types.MethodWrapperType)
_FORGETTING = (int, float, bool)


class Callee(NamedTuple):
    """A Python function."""

    code: CodeType
    namespace: dict[str, Any]
    cells: Sequence[Value]
    defaults: Sequence[Value]
    keyword_defaults: Named
    annotations: dict[str, Any]


def call(b: Builder, function: Value, arguments: Sequence[Value], named: Named) -> Value:
    """Write a call of any value."""
    kind = function.type
    if type(kind) is Const:
        return _call_constant(b, function, arguments, named)
    if type(kind) is Union:
        return b.by_option(function, lambda each: call(b, each, arguments, named))
    if kind.kind is types.MethodType:
        inner, first = values.parts(b, function)
        return call(b, inner, (first, *arguments), named)
    if type(kind.kind) is Closure:
        return _enter(b, _closure(b, function), arguments, named)
    return _call_object(b, function, arguments, named)


def _call_object(b: Builder, function: Value, arguments: Sequence[Value], named: Named) -> Value:
    if (found := attributes.special(b, function, "__call__")) is None:
        b.throw(TypeError)
    if isinstance(found, UNBOUND_METHODS):
        _refuse(b, getattr(function.type, "value", class_of(function)))
    return call(b, constant(found), (values.represent(b, function), *arguments), named)


def _call_constant(b: Builder, function: Value, arguments: Sequence[Value], named: Named) -> Value:
    target = function.type.value
    kind = type(target)
    if kind is FunctionType:
        return _call_function(b, target, arguments, named)
    b.watches.meet([target])
    if target is sys.exit and not b.solver.is_region:
        b.stop("an exception was raised")
    if kind is types.MethodType:
        return call(b, constant(target.__func__), (constant(target.__self__), *arguments), named)
    is_built_in = isinstance(target, (*_BUILT_IN, *UNBOUND_METHODS, type))
    if not is_built_in:
        is_hashable = classes.has_identity(kind) and kind.__hash__ is not None
        if is_hashable and (stand_in := b.solver.stand_ins.get(target)):
            return _call_function(b, stand_in, arguments, named)
        return _call_object(b, function, arguments, named)
    owner = getattr(target, "__self__", None) if kind in _BUILT_IN else None
    if isinstance(owner, io.IOBase) and b.solver.is_region:
        remedy = _REMEDIES.get(target.__name__, "call print()")
        b.refuse(f"calls a file's {target.__name__}(), which does not compile", remedy, True)
    if owner is not None and not isinstance(owner, types.ModuleType | type):
        return call(b, attributes.attribute(b, constant(owner), target.__name__), arguments, named)
    if _is_starred(arguments) and target in SPREAD and len(arguments) == 1:
        return call(b, constant(SPREAD[target]), (values.part(b, arguments[0], 0),), named)
    if primitive := PRIMITIVES.get(target):
        return _call_primitive(b, target, primitive, arguments, named)
    if result := folding.attempt(b, target, arguments, named):
        return result
    if stand_in := b.solver.stand_ins.get(target):
        return _call_function(b, stand_in, arguments, named)
    if isinstance(target, type):
        return _call_class(b, target, arguments, named)
    if isinstance(owner, type) and (
        stand_in := b.solver.stand_ins.get(method(owner, target.__name__))
    ):
        is_bound = isinstance(vars(owner).get(target.__name__), types.ClassMethodDescriptorType)
        return _call_function(b, stand_in, [constant(owner)] * is_bound + [*arguments], named)
    if kind in UNBOUND_METHODS and arguments:
        if _is_starred(arguments[:1]):
            arguments = _first_and_rest(b, values.part(b, arguments[0], 0))
        return b.by_option(
            arguments[0], lambda e: _call_unbound(b, target, e, arguments[1:], named)
        )
    _refuse(b, target)


def _call_function(b: Builder, target: Any, arguments: Sequence[Value], named: Named) -> Value:
    code = original(target.__code__)
    if primitive := PRIMITIVES.get(target):
        return _call_primitive(b, target, primitive, arguments, named)
    if code in FOLDED:
        return _call_folded(b, target, [*arguments], 0)
    if code in b.solver.stand_ins:
        return _call_function(b, b.solver.stand_ins[code], arguments, named)
    is_own, target = is_library(target.__globals__), classes.without_guard(target)
    code = original(target.__code__)
    is_closed = classes.is_library_code(code) or (
        b.solver.is_region and is_foreign(target.__globals__) and not _is_plain(b, code)
    )
    is_open = "_from_" in code.co_name or (b.solver.is_region and code.co_filename in REGION_FILES)
    if is_closed and not (is_own or is_open):
        _refuse(b, target)
    by_name = target.__kwdefaults__ or {}
    if not is_own:
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            b.watches.attribute(target, name)
        if target.__kwdefaults__ is not None:
            by_name = dict(zip(b.watches.items(by_name), b.watches.values(by_name), strict=True))
    callee = Callee(
        code,
        target.__globals__,
        [constant(cell) for cell in target.__closure__ or ()],
        [constant(each) for each in target.__defaults__ or ()],
        {name: constant(each) for name, each in by_name.items()},
        target.__annotations__ if is_own else {},
    )
    return _enter(b, callee, arguments, named)


def _is_plain(b: Builder, code: CodeType) -> bool:
    return code.co_filename in b.solver.files or code.co_filename == "<string>"


def _call_folded(b: Builder, target: Any, arguments: list[Value], first: int) -> Value:
    for place in range(first, len(arguments)):
        if type(arguments[place].type) is Union:
            before, after = arguments[:place], arguments[place + 1 :]
            return b.by_option(
                arguments[place],
                lambda each: _call_folded(b, target, [*before, each, *after], len(before)),  # noqa: B023
            )
    given = [known(b, each, "a value") for each in arguments]
    b.watches.meet(given)
    key, compute = (target, *(each.type for each in arguments)), partial(target, *given)
    if target.__code__.co_varnames[:1] == ("watches",):
        compute = partial(b.watches.once, key, partial(target, b.watches, *given))
    return folding.evaluate(b, key, compute)


def _call_primitive(
    b: Builder, target: Any, primitive: Primitive, arguments: Sequence[Value], named: Named
) -> Value:
    for place, argument in enumerate(arguments):
        if type(argument.type) is Union and place not in primitive.whole:
            before, after = arguments[:place], arguments[place + 1 :]
            return b.by_option(
                argument,
                lambda each: _call_primitive(b, target, primitive, (*before, each, *after), named),  # noqa: B023
            )
    if not b.is_library and (_is_starred(arguments) or not _takes(primitive, arguments, named)):
        b.refuse(f"calls {target.__name__}() in a form that does not compile", "use a simpler one")
    return primitive.write(b, *arguments, **named) or constant(None)


def _takes(primitive: Primitive, arguments: Sequence[Value], named: Named) -> bool:
    code = getattr(primitive.write, "__code__", None)
    if named or code is None or code.co_flags & inspect.CO_VARARGS:
        return not named
    optional = len(primitive.write.__defaults__ or ())
    return bool(0 <= code.co_argcount - 1 - len(arguments) <= optional)


def _call_unbound(
    b: Builder, target: Any, first: Value, arguments: Sequence[Value], named: Named
) -> Value:
    """Call a built-in class's method, such as `str.upper`, on its first argument."""
    owner, name, kind = target.__objclass__, target.__name__, class_of(first)
    if not issubclass(kind, owner):
        b.throw(TypeError)
    is_overridden = attributes.inherited(b, kind, name)[1] is not target
    found = attributes.of_class(b, owner, name)
    if not is_overridden or found is target:
        own = attributes.implementation(b, first, name)
        found = found if is_overridden and not is_library(getattr(own, "__globals__", {})) else own
    if found is target:
        _refuse(b, target)
    return call(b, constant(found), (attributes.as_self(b, found, first), *arguments), named)


def _call_class(b: Builder, kind: type, arguments: Sequence[Value], named: Named) -> Value:
    if issubclass(kind, Representation):
        given = dict(zip(kind.__fields__, arguments, strict=False)) | named
        return values.construct(b, kind, [given[name] for name in kind.__fields__])
    if issubclass(kind, BaseException):
        return exceptions.make(b, kind, arguments, named)
    if is_typeddict(kind):
        return call(b, constant(dict), arguments, named)
    if not isinstance(found := attributes.of_class(b, type(kind), "__call__"), UNBOUND_METHODS):
        return call(b, constant(found), (constant(kind), *arguments), named)
    make, initialise = (attributes.of_class(b, kind, name) for name in ("__new__", "__init__"))
    if make is object.__new__ and initialise is object.__init__ and (arguments or named):
        b.throw(TypeError)
    if make is object.__new__ or kind is types.SimpleNamespace:
        made = b.call(object.__new__, constant(kind))
    elif classes.is_written_in_python(kind):
        made = call(
            b, constant(getattr(make, "__func__", make)), (constant(kind), *arguments), named
        )
    else:
        _refuse(b, kind)

    def initialised(each: Value) -> Value:
        if initialise is not object.__init__ and issubclass(class_of(each), kind):
            call(b, constant(initialise), (each, *arguments), named)
        return each

    return b.by_option(made, initialised)


def _refuse(b: Builder, target: Any) -> NoReturn:
    name = getattr(target, "__name__", type(target).__name__)
    owner = getattr(target, "__objclass__", None)
    module = getattr(owner or target, "__module__", "") or ""
    if name in _EFFECTS and module in ("builtins", "io", "_io"):
        b.refuse(*_EFFECTS[name], is_effect=True)
    if module == "logging":
        b.refuse("writes to a log", _EFFECTS["print"][1], is_effect=True)
    if module.startswith(_UNSTEADY):
        b.refuse(f"calls {name}(), which may differ each time", "do that before the search", True)
    if name in ("__new__", "__init__"):
        made = target.__qualname__.partition(".")[0]
        what = f"makes an object of the class {made}, or of a subclass, which does not compile"
        b.refuse(what, "use a built-in such as a tuple or a deque, or a plain class")
    if issubclass(owner or object, BaseException):
        b.refuse("reads what an exception holds", "give each case a class of its own")
    package = module.partition(".")[0].lstrip("_")
    whole = name if package in ("", "builtins") else f"{package}.{name.removeprefix('openssl_')}"
    what = f"uses .{name} of {in_words(owner)}" if owner else f"calls {whole}()"
    b.refuse(f"{what}, which does not compile", _REMEDIES.get(name, _USUAL_REMEDY))


def _closure(b: Builder, function: Value) -> Callee:
    made = function.type.kind
    cells, defaults, flat = (values.parts(b, each) for each in values.parts(b, function))
    named = {name.type.value: value for name, value in zip(flat[::2], flat[1::2], strict=True)}
    return Callee(made.code, made.namespace, cells, defaults, named, {})


def _is_starred(arguments: Sequence[Value]) -> bool:
    return bool(arguments) and arguments[-1].type.kind is Starred


def _first_and_rest(b: Builder, items: Value) -> tuple[Value, Value]:
    b.throw_if(operators.negated(b, operators.truth(b, items)), TypeError)
    first, rest = (operators.subscript(b, items, constant(key)) for key in (0, slice(1, None)))
    return first, values.record(b, Starred, (rest,))


def _enter(b: Builder, callee: Callee, arguments: Sequence[Value], named: Named) -> Value:
    code = callee.code
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        b.refuse(f"calls {code.co_name}(), which is async", "make it a plain function")
    rest = None
    if _is_starred(arguments):
        if len(arguments) <= code.co_argcount or not code.co_flags & inspect.CO_VARARGS:
            return _enter_spread(b, callee, arguments[:-1], values.part(b, arguments[-1], 0), named)
        *arguments, starred = arguments
        rest = values.part(b, starred, 0)
    if code.co_varnames[:1] == (".0",):  # from Python 3.15 it calls `iter` itself, before it pauses
        parameters = [iteration.iterator(b, arguments[0], b.is_library)]
    else:
        parameters = _bound(b, callee, arguments, named, rest)
    given = [*parameters, *callee.cells]
    kinds = [each.type for each in given]
    instance = b.solver.specialise(code, callee.namespace, kinds, b.instance, b.site, b.origin)
    if not instance.generator:
        return b.invoke(instance, given)
    b.instance.allocates |= instance.allocates and instance.is_anonymous
    paused = b.emit("pause", given, instance.generator, instance.start.block)
    return values.shared(b, paused) if b.instance.is_within(instance) else paused


def _enter_spread(
    b: Builder, callee: Callee, arguments: Sequence[Value], items: Value, named: Named
) -> Value:
    """Give a function's parameters the items of a tuple whose length varies, one by one."""
    count = operators.length(b, items)
    most = callee.code.co_argcount - len(arguments)

    def take(size: int, *more: Value) -> Value:
        taken = [operators.subscript(b, items, constant(place)) for place in range(size)]
        return _enter(b, callee, [*arguments, *taken, *more], named)

    def from_size(size: int) -> Value:
        if size <= most:
            is_it = operators.compare(b, "==", count, constant(size))
            return b.either(is_it, lambda: take(size), lambda: from_size(size + 1))
        if not callee.code.co_flags & inspect.CO_VARARGS:
            b.throw(TypeError)
        b.throw_if(operators.compare(b, "<", count, constant(most)), TypeError)
        others = operators.subscript(b, items, constant(slice(most, None)))
        return take(most, values.record(b, Starred, (others,)))

    return from_size(max(most - len(callee.defaults) - len(named), 0))


def _bound(
    b: Builder, callee: Callee, arguments: Sequence[Value], named: Named, rest: Value | None
) -> list[Value]:
    """Return the value of each parameter."""
    code = callee.code
    count, names = code.co_argcount, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    has_varargs, has_keywords = (
        code.co_flags & f for f in (inspect.CO_VARARGS, inspect.CO_VARKEYWORDS)
    )

    def passed(name: str, value: Value) -> Value:
        annotation = callee.annotations.get(name)
        if annotation is Varying or (annotation in _FORGETTING and value.type.kind in _FORGETTING):
            return values.shared(b, values.forget(b, value))
        is_consumed = annotation == Items or code.co_name == "__step__"
        return value if is_consumed else values.shared(b, value)

    if len(arguments) == count == len(names) and not (named or has_varargs or has_keywords):
        return list(map(passed, names, arguments))
    named, mapping = {n: v for n, v in named.items() if n != SPREAD_NAME}, named.get(SPREAD_NAME)
    given = dict(zip(names[:count], arguments, strict=False))
    extra = {
        name: each for name, each in named.items() if name not in names[code.co_posonlyargcount :]
    }
    is_twice = any(name in given for name in named if name not in extra)
    given |= {name: each for name, each in named.items() if name not in extra}
    defaults = dict(zip(names[:count][::-1], callee.defaults[::-1], strict=False))
    defaults |= callee.keyword_defaults
    is_own, by_name = is_library(callee.namespace), names[code.co_posonlyargcount :]
    sought = tuple(name for name in by_name if name not in given) if mapping else ()
    for name in sought:
        assert mapping is not None
        default = defaults.get(name, constant(MISSING))
        given[name] = b.call(keywords.argument, mapping, constant(name), default)
    if (
        mapping
        and is_own
        and has_keywords
        and not by_name
        and Spreading in callee.annotations.values()
    ):
        extra[SPREAD_NAME] = mapping
    elif mapping and (is_own or not has_keywords):
        b.call(keywords.require_only, mapping, constant(sought))
    given = defaults | given
    is_too_many = (len(arguments) > count and not has_varargs) or (extra and not has_keywords)
    if is_twice or is_too_many or not given.keys() >= set(names):
        b.throw(TypeError)
    parameters = [passed(name, given[name]) for name in names]
    if has_varargs:
        others = [passed(code.co_varnames[len(names)], each) for each in arguments[count:]]
        fixed = values.record(b, tuple, others)
        parameters.append(
            fixed if not rest else operators.binary(b, "+", fixed, rest) if others else rest
        )
    if has_keywords:
        pairs = [(constant(name), values.shared(b, each)) for name, each in extra.items()]
        listed = values.record(b, tuple, [values.record(b, tuple, pair) for pair in pairs])
        parameters.append(values.record(b, Keywords, (listed,)) if is_own else b.call(dict, listed))
        if mapping and not is_own:
            b.call(
                keywords.add_others, parameters[-1], mapping, constant(sought), constant(by_name)
            )
    return parameters
