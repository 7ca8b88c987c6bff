"""Functions that are made from others: by `functools`, `operator` and `typing`."""

import functools
import operator
import types
import typing
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.objects.keywords import Spreading, pairs_of
from brushfire.compiler.library.primitives import apply, deoptimise, is_fixed, is_known
from brushfire.compiler.library.table import Column, folded, imports, method, methods, stands_for
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value


class Partial(Value, represents=functools.partial):
    """A function with its first arguments, and pairs of keywords and their values."""

    func: Any
    args: Any
    pairs: Any

    def __call__(self, /, *arguments: Any, **named: Spreading) -> Any:
        return apply(self.func, self.args + arguments, self.pairs + named.items())


@stands_for(functools.partial)
def partial(function: Any, /, *arguments: Any, **named: Any) -> Partial:
    if not callable(function):
        raise TypeError
    return Partial(function, arguments, named.items())


@folded
def _partial_parts(watches: Watches, constant: Any) -> Any:
    return tuple(watches.attribute(constant, name) for name in ("func", "args", "keywords"))


@stands_for(method(functools.partial, "__call__"))
def call_partial(constant: Any, /, *arguments: Any, **named: Spreading) -> Any:
    function, first, keywords = _partial_parts(constant)
    return apply(function, first + arguments, pairs_of(keywords) + named.items())


class ItemGetter(Value, represents=operator.itemgetter):
    """A function that takes the items with some keys."""

    keys: Any

    def __call__(self, thing: Any, /) -> Any:
        if not (is_known(self.keys) or is_fixed(self.keys)):
            items = [thing[key] for key in self.keys]
            return items[0] if len(self.keys) == 1 else tuple(items)
        found: Any = ()
        for key in self.keys:
            found += (thing[key],)
        return found[0] if len(found) == 1 else found


@stands_for(operator.itemgetter)
def item_getter(key: Any, /, *others: Any) -> ItemGetter:
    return ItemGetter((key, *others))


@imports(operator.itemgetter)
def _import_getters(getters: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    watches.meet(keys := [each.__reduce__()[1] for each in getters])
    return ItemGetter, {"keys": keys}


@folded
def _steps(path: str) -> tuple[str, ...]:
    return tuple(path.split("."))


def _read(thing: Any, path: Any) -> Any:
    if not is_known(path):
        if "." in path:
            deoptimise("attrgetter was given a dotted name that varies")
        return getattr(thing, path)
    for name in _steps(path):
        thing = getattr(thing, name)
    return thing


class AttributeGetter(Value, represents=operator.attrgetter):
    """A function that takes the attributes with some dotted names."""

    paths: Any

    def __call__(self, thing: Any, /) -> Any:
        found: Any = ()
        for path in self.paths:
            found += (_read(thing, path),)
        return found[0] if len(found) == 1 else found


@stands_for(operator.attrgetter)
def attribute_getter(path: Any, /, *others: Any) -> AttributeGetter:
    return AttributeGetter((path, *others))


class MethodCaller(Value, represents=operator.methodcaller):
    """A function that calls the method with some name."""

    name: Any
    arguments: Any
    pairs: Any

    def __call__(self, thing: Any, /) -> Any:
        return apply(getattr(thing, self.name), self.arguments, self.pairs)


@stands_for(operator.methodcaller)
def method_caller(name: Any, /, *arguments: Any, **named: Any) -> MethodCaller:
    return MethodCaller(name, arguments, named.items())


@folded
def _recipe(watches: Watches, constant: Any) -> Any:
    recipe = constant.__reduce__()[:2]
    watches.meet(recipe[1])
    return recipe


@stands_for(methods((operator.attrgetter, operator.methodcaller), "__call__"))
def call_getter(constant: Any, thing: Any, /) -> Any:
    maker, arguments = _recipe(constant)
    return maker(*arguments)(thing)


class Compared(Value):
    """What a key from `cmp_to_key` gives."""

    compare: Any
    obj: Any

    def __lt__(self, other: Any, /) -> Any:
        return self.compare(self.obj, other.obj) < 0

    def __gt__(self, other: Any, /) -> Any:
        return self.compare(self.obj, other.obj) > 0

    def __eq__(self, other: Any, /) -> Any:
        return self.compare(self.obj, other.obj) == 0


stands_for(functools.cmp_to_key)(lambda mycmp: lambda obj: Compared(mycmp, obj))
stands_for(typing.cast)(lambda typ, val: val)


@folded
def _origin(alias: Any) -> Any:
    """Return the class that an alias makes, or `None` for one that may not be called."""
    return typing.get_origin(alias) if getattr(alias, "_inst", True) else None


@stands_for(method(types.GenericAlias, "__call__"), type(typing.Counter).__call__)
def call_alias(alias: Any, /, *arguments: Any, **named: Spreading) -> Any:
    return _origin(alias)(*arguments, **named)
