"""Functions under `@cache` and `@lru_cache`, with the very entries and counts of Python's."""

import functools
from collections import OrderedDict
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NamedTuple

from brushfire.compiler.library.hashed.entries import seek
from brushfire.compiler.library.primitives import (
    apply,
    changing,
    forget,
    is_known,
    named_tuple,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import (
    REGION_IMPORTERS,
    Column,
    Fields,
    Words,
    fills,
    folded,
    imports,
    in_regions,
    inline,
    machine,
    method,
)
from brushfire.compiler.program import insides
from brushfire.compiler.program.definitions import CACHED
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Mutable, Value

_INFO = type(functools.cache(len).cache_info())


class Contents:
    """Stands for what a cached function holds. The function itself is a definition."""

    def __init__(self, wrapper: Any) -> None:
        self.wrapper = wrapper


class Tally(Mutable, represents=Contents):
    """A cache's entries and counts."""

    memo: Any
    hits: int
    misses: int


@imports(Contents, table=REGION_IMPORTERS)
def _import(caches: Sequence[Contents], moment: Moment) -> tuple[type, dict[str, Column]]:
    memos, hits, misses = zip(*(moment.state(each.wrapper) for each in caches), strict=True)
    return Tally, {"memo": memos, "hits": Words(hits), "misses": Words(misses)}


@fills(Tally)
def _fill(fields: Fields, caches: list[Contents]) -> None:
    states = list(map(insides.CacheState, *map(fields.column, insides.CacheState._fields)))
    wrappers = [each.wrapper for each in caches]
    fields.once_whole(lambda: list(map(insides.fill_cache, wrappers, states)))


@machine
class Cached(Value, represents=CACHED):
    """A cached function. `mark` stands before the keywords in a key."""

    function: Any
    tally: Any
    maxsize: Any
    is_typed: Any
    mark: Any

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self.answer(forget(arguments), named.items())

    def answer(self, arguments: Any, pairs: Any) -> Any:
        tally, maxsize = self.tally, self.maxsize
        changing(tally)
        if maxsize is not None and maxsize == 0:
            tally.misses += 1
            return apply(self.function, arguments, pairs)
        memo, key = tally.memo, self._key(arguments, pairs)
        if (place := seek(memo, key)) >= 0:
            tally.hits += 1
            result = memo.value_at[place]
            if maxsize is not None:
                memo.move_to_end(key)
            return result
        tally.misses += 1
        result = apply(self.function, arguments, pairs)
        if maxsize is not None:
            if key in memo:
                return result
            if len(memo) >= maxsize:
                memo.popitem(False)
        memo[key] = result
        return result

    @inline
    def _key(self, arguments: Any, pairs: Any) -> Any:
        is_one = not (pairs or self.is_typed) and len(arguments) == 1
        if is_one and (type(arguments[0]) is int or type(arguments[0]) is str):
            return arguments[0]
        key = (*arguments, self.mark) if pairs else arguments
        for pair in pairs:
            key += pair
        if self.is_typed:
            for value in arguments:
                key += (type(value),)
            for _, value in pairs:
                key += (type(value),)
        return key

    def cache_info(self) -> Any:
        tally = self.tally
        return named_tuple(_INFO, (tally.hits, tally.misses, self.maxsize, len(tally.memo)))

    def cache_clear(self) -> None:
        changing(tally := self.tally)
        tally.memo.clear()
        tally.hits = tally.misses = 0


class _Parts(NamedTuple):
    function: Any
    contents: Contents
    maxsize: int | None
    is_typed: bool
    mark: object


@folded
def _parts_of(watches: Watches, wrapper: Any) -> _Parts:
    *_, function, mark = insides.parts_of_cache(wrapper)
    if type(function) is not FunctionType or function is not wrapper.__wrapped__:
        raise Refusal.of("calls a cache of something other than a function", "take the cache off")
    maxsize, is_typed = wrapper.cache_parameters().values()
    return _Parts(function, Contents(wrapper), maxsize, bool(is_typed), mark)


def _opened(wrapper: Any) -> Any:
    if not is_known(wrapper):
        return wrapper
    function, contents, maxsize, is_typed, mark = _parts_of(wrapper)
    return Cached(function, forget(contents), maxsize, is_typed, mark)


in_regions(method(CACHED, "__call__"))(
    lambda wrapper, /, *given, **named: _opened(wrapper).answer(forget(given), named.items())
)
in_regions(method(CACHED, "cache_info"))(lambda wrapper, /: _opened(wrapper).cache_info())
in_regions(method(CACHED, "cache_clear"))(lambda wrapper, /: _opened(wrapper).cache_clear())


class _Keywords:
    """The mark in a cache that native code has made."""


def _cached(function: Any, maxsize: Any, is_typed: Any) -> Cached:
    memo: Any = {} if maxsize is None else OrderedDict()
    return Cached(function, Tally(memo, 0, 0), maxsize, bool(is_typed), _Keywords)


@in_regions(functools.lru_cache)
def _caching(maxsize: Any = 128, typed: Any = False) -> Any:
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    most = None if maxsize is None else max(word(maxsize), 0)
    return lambda function: _cached(function, most, typed)


in_regions(functools.cache)(lambda user_function, /: _cached(user_function, None, False))
