"""What bounded caches hold as a search begins.

Python's head start may use an answer that is out of date, and then evict it. The compiled search
starts afresh and would not know, so those answers are kept to be checked with the rest.
"""

import gc
from functools import lru_cache
from types import CodeType, FunctionType, MethodType
from typing import Any

Held = dict[Any, list[Any]]  # for each cached function: a key, a result and a class for each entry

_CACHED = type(lru_cache(len))


def held_by_caches(rules: list[Any]) -> Held:
    """Look at the functions that rules name, and no further, as every search pays for this."""
    held: Held = {}
    seen: set[int] = set()
    for rule in rules:
        if id(rule) in seen:
            continue
        seen.add(id(rule))
        if type(rule) is FunctionType:
            rules += _named_by(rule)
        elif type(rule) is MethodType:
            rules += [rule.__func__, *vars(type(rule.__self__)).values()]
        elif type(rule) is _CACHED:
            rules.append(rule.__wrapped__)
            if (info := rule.cache_info()).maxsize and info.currsize:
                held[rule] = gc.get_referents(rule)[1 : 1 + 3 * info.currsize]
    return held


def _named_by(function: FunctionType) -> list[Any]:
    codes, found = [function.__code__], gc.get_referents(*function.__closure__ or ())
    for code in codes:
        codes += [each for each in code.co_consts if type(each) is CodeType]
        found += map(function.__globals__.get, code.co_names)
    return found
