"""Functions under `@cache` and `@lru_cache`. `program/caches.py` says when they may compile.

Each thread has a memo of its own, which starts empty. Python's cache is neither read nor filled.
"""

import functools
from collections import deque
from types import FunctionType
from typing import Any

from brushfire.compiler.library.memory import keep
from brushfire.compiler.library.objects.instances import is_object, seal_all
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    MISSING,
    apply,
    deoptimise,
    fields_of,
    forget,
    get_field,
    has_field,
    is_fixed,
    knows,
    may_hold,
    places,
    refuse,
    separately,
    set_field,
    statics,
)
from brushfire.compiler.library.table import cold, folded, method, stands_for
from brushfire.compiler.program import classes
from brushfire.compiler.program.arguments import ANY, Path, stored, within
from brushfire.compiler.program.caches import Cache, Spelling
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.heap import SIGNS
from brushfire.compiler.types.representations import Value

_MOST_ENTRIES = 1 << 21
_CACHED = type(functools.cache(len))
_TWO_ZEROS = "gives floats to a cached function, which takes 0.0 and -0.0 for one"


@folded
def _cache_for(watches: Watches, wrapper: Any, spelling: Spelling) -> tuple[Cache, Any, str, bool]:
    """Return the cache, its function, the name of a memo, and whether that tells classes apart."""
    if type(watches.attribute(wrapper, "__wrapped__")) is not FunctionType:
        raise Refusal.of("calls a cache of something other than a function", "take the cache off")
    cache = Cache.of(wrapper, watches)
    cache.spellings += [spelling] * (spelling not in cache.spellings)
    name = f"memo {watches.caches.index(cache)}.{cache.spellings.index(spelling)}"
    return cache, cache.function, name, cache.is_typed


@stands_for(method(_CACHED, "__call__"))
def call_cached(wrapper: Any, /, *arguments: Any, **named: Any) -> Any:
    if not is_fixed(arguments):
        refuse("gives a cached function a varying number of arguments", "give it one tuple")
    values: Any = arguments
    keywords: Any = ()
    for keyword, value in named.items():
        values, keywords = (*values, value), (*keywords, keyword)
    key = values = forget(values)
    _, _, name, is_typed = _cache_for(wrapper, (len(values), keywords))
    for value in values if is_typed else ():
        key += (type(value),)
    found = _recalled(name, key)
    return _computed(wrapper, values, keywords, key) if found is MISSING else found


@role(Role.WATCHES)
def _recalled(name: Any, key: Any) -> Any:
    has_memo = has_field(statics(), name)
    return get_field(statics(), name).get(key, MISSING) if has_memo else MISSING


@role(Role.WATCHES)
def _remember(name: Any, key: Any, result: Any) -> None:
    keep()
    if not has_field(statics(), name) or len(get_field(statics(), name)) >= _MOST_ENTRIES:
        set_field(statics(), name, {})
    get_field(statics(), name)[key] = result


@cold
def _computed(wrapper: Any, values: Any, keywords: Any, key: Any) -> Any:
    spelling, count = (len(values), keywords), len(values) - len(keywords)
    cache, function, name, _ = _cache_for(wrapper, spelling)
    has_zero = False
    pairs: Any = ()
    for at in places(values):
        has_zero |= separately(_survey_argument, values[at], cache, spelling, at)
    for at in places(keywords):
        pairs += ((keywords[at], values[count + at]),)
    seal_all(values)
    result = apply(function, values[:count], pairs)
    if may_hold(values, _is_float) and (knows(None, SIGNS) or may_hold((result,), _is_float)):
        _leave_zeros_to_python(cache, knows(None, SIGNS))
        if has_zero:
            deoptimise("a cached function was given 0.0 or -0.0")
    seal_all(result)
    _remember(name, key, result)
    return result


def _is_float(kind: type) -> bool:
    return issubclass(kind, float | complex)


@folded
def _leave_zeros_to_python(cache: Cache, shows_signs: bool) -> None:
    """Of 0.0 and -0.0, the first to be given decides the answer for both. So Python sees them all.

    That will not do for a bounded cache, where the other calls decide what is forgotten.
    """
    if cache.is_bounded or shows_signs:
        remedy = "give it integers, or take the cache off"
        raise Refusal.of(_TWO_ZEROS, remedy if shows_signs else f"use @cache, {remedy}", True)
    cache.leaves_zeros = True


@folded
def _note(cache: Cache, path: Path, kind: type, fields: tuple[str, ...]) -> tuple[str, ...]:
    cache.given.add(path, kind, fields)
    return tuple(stored(kind, fields))


_path_of = folded(lambda cache, spelling, at, kind: cache.path(spelling, at, kind))
_within = folded(lambda path, step: within(path, step))
_is_compared = folded(lambda kind: is_object(kind) and classes.has_written_equality(kind))


def _survey_argument(value: Any, cache: Any, spelling: Any, at: Any) -> Any:
    return _survey(value, cache, _path_of(cache, spelling, at, type(value)))


def _survey(value: Any, cache: Any, path: Any) -> Any:
    """Tell the cache of the classes in an argument, and return whether it holds a float's zero."""
    kind, found = type(value), False
    for name in _note(cache, path, kind, fields_of(value) if _is_compared(kind) else ()):
        if has_field(value, name):
            found |= separately(_survey, get_field(value, name), cache, _within(path, name))
    if is_fixed(value):
        for at in places(value):
            found |= separately(_survey, value[at], cache, _within(path, (at, len(value))))
    elif isinstance(value, (tuple, list, deque, set, frozenset)):
        for item in value:
            if separately(_survey, item, cache, _within(path, ANY)):
                found = True
    elif isinstance(value, complex):
        return value.real == 0 or value.imag == 0
    elif may_hold((value,), _is_float) and not is_object(kind) and not callable(value):
        return bool(value == 0)
    return found


class Memoised(Value, represents=_CACHED):
    """A function that compiled code itself has put under `@cache`. Its dict is just as Python's."""

    function: Any
    memo: Any

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        if len(named):
            refuse("gives keywords to a cache that it has made", "give the arguments in order")
        is_bare = len(arguments) == 1 and (type(arguments[0]) is int or type(arguments[0]) is str)
        key = arguments[0] if is_bare else arguments
        found = self.memo.get(key, MISSING)
        if found is not MISSING:
            return found
        self.memo[key] = result = self.function(*arguments)
        return result

    def cache_clear(self) -> None:
        self.memo.clear()


@stands_for(functools.cache)
def memoised(user_function: Any, /) -> Memoised:
    return Memoised(user_function, {})


@stands_for(functools.lru_cache)
def memoising(maxsize: Any = 128, typed: Any = False) -> Any:
    if maxsize is not None or typed:
        refuse("makes a cache that is bounded or typed", "use @cache, or move the function out")
    return memoised
