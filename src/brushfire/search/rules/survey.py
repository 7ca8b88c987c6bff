"""What can be told of rules without compiling them."""

import dis
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from brushfire.compiler.program.classes import codes_in, is_standard
from brushfire.compiler.program.prices import TABLES, whole_effort
from brushfire.search.problem import Problem, State

_MAKERS = {"set", "frozenset", "union", "difference", "intersection", "symmetric_difference"}
_BARE = (tuple, list, dict, set, frozenset)  # which have no attributes of their own
_VIEWS = {"keys", "items"}
_FOREIGN = {"hashlib", "zlib", "re", "json", "random", "time", "logging", "fractions", "decimal"}
_BUILD_SET = dis.opmap["BUILD_SET"]
_BINARY_OP = dis.opmap["BINARY_OP"]
_SET_OPERATORS = {1, 7, 10, 12}  # & | - ^, and their forms in place, which are 13 more
_MOST_LOOKED_AT, _ITEMS_LOOKED_AT = 2000, 8


def _parts(thing: Any, names: set[str]) -> Iterator[Any]:
    if isinstance(thing, FunctionType):
        yield thing.__code__
        yield from thing.__defaults__ or ()
        used = (name for code in codes_in(thing.__code__) for name in code.co_names)
        yield from (thing.__globals__.get(name) for name in used)
        for cell in thing.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                continue
    elif isinstance(thing, tuple | list | dict):
        yield from islice(thing.values() if isinstance(thing, dict) else thing, _ITEMS_LOOKED_AT)
    elif isinstance(thing, type | ModuleType):
        spaces = [vars(each) for each in getattr(thing, "__mro__", [thing])]
        members = ((name, v) for space in spaces for name, v in space.items() if name != "__repr__")
        yield from (member for name, member in members if name in names or name[:2] == "__")
    if type(thing) not in _BARE and not isinstance(thing, type | ModuleType):
        slots = getattr(type(thing), "__slots__", ())
        wrapped = ("__func__", "__self__", "__wrapped__", "func", "args", "fget", *slots)
        yield from (getattr(thing, name, None) for name in wrapped)
        yield from [type(thing), *getattr(thing, "__dict__", {}).values()]


def may_iterate_sets(problem: Problem, met: Sequence[State]) -> bool:
    """Tell whether compiled rules may give moves in another order than Python does.

    That takes a set in a state, or one that the rules make: those from outside keep their order.
    """
    states = [*problem.starts[:1], *met[-4:]]
    if any(isinstance(thing, set | frozenset) for thing in _reached(states)):
        return True
    things = list(_reached([problem.moves, *map(type, states)]))
    has_sets = any(isinstance(thing, set | frozenset) for thing in things)
    for code in (c for thing in things if isinstance(thing, CodeType) for c in codes_in(thing)):
        pairs = set(zip(code.co_code[::2], code.co_code[1::2], strict=True))
        if _MAKERS & set(code.co_names) or any(op == _BUILD_SET for op, _ in pairs):
            return True
        combines = any(op == _BINARY_OP and kind % 13 in _SET_OPERATORS for op, kind in pairs)
        if combines and (has_sets or _keeps_a_view(code)):
            return True
    return len(things) >= _MOST_LOOKED_AT


def _keeps_a_view(code: CodeType) -> bool:
    """Tell whether `keys()` or `items()`, which are like sets, may be more than looped over."""
    if _VIEWS.isdisjoint(code.co_names):
        return False
    ops = [op for op in dis.get_instructions(code) if not _comes_before_a_loop(op)]
    return any(
        op.opcode in dis.hasname and op.argval in _VIEWS and after.opname != "GET_ITER"
        for op, after in pairwise(ops)
    )


def _comes_before_a_loop(op: dis.Instruction) -> bool:
    """A call does; and from Python 3.15, so does the beginning of a comprehension."""
    is_empty_display = op.opname.startswith("BUILD_") and not op.arg
    return is_empty_display or "CALL" in op.opname or op.opname in ("LOAD_FAST_AND_CLEAR", "SWAP")


def seem_to_need_python(problem: Problem) -> bool:
    """Tell whether the moves name something that only Python can run. They may never reach it."""
    for thing in _reached([problem.moves, problem.key]):
        if isinstance(thing, FunctionType) and thing.__name__[:2] != "__":
            ops = [op for code in codes_in(thing.__code__) for op in dis.get_instructions(code)]
            if any(_needs_python(op, thing.__globals__) for op in ops):
                return True
    return False


def _needs_python(op: dis.Instruction, names: dict[str, Any]) -> bool:
    if op.opname != "LOAD_GLOBAL":
        return op.opname == "STORE_GLOBAL"
    named = names.get(op.argval)
    if isinstance(named, ModuleType):
        return named.__name__ in _FOREIGN
    is_function = isinstance(named, FunctionType | BuiltinFunctionType | MethodType | type)
    return is_function and str(named.__module__).lstrip("_") in _FOREIGN


def table_effort(problem: Problem) -> float:
    """Return about how many seconds it takes to convert the largest table that the moves name."""
    functions = (each for each in _reached([problem.moves]) if isinstance(each, FunctionType))
    named = (part for function in functions for part in _parts(function, set()))
    return max((whole_effort(part) for part in named if type(part) in TABLES), default=0.0)


def steady_codes(problem: Problem) -> list[CodeType]:
    """Return the code that makes moves, or none if a cache makes its work vary between calls."""
    things = list(_reached([problem.moves, problem.key, *map(type, problem.starts[:1])]))
    if any(hasattr(type(thing), "cache_info") for thing in things):
        return []
    return [code for thing in things if isinstance(thing, CodeType) for code in codes_in(thing)]


def _reached(roots: list[Any]) -> Iterator[Any]:
    seen: dict[int, Any] = {}
    names: set[str] = set()
    waiting = roots[::-1]
    while waiting and len(seen) < _MOST_LOOKED_AT:
        thing = waiting.pop()
        module = (
            thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")
        )
        is_closed = isinstance(thing, type | FunctionType | ModuleType) and is_standard(module)
        if id(thing) not in seen and not is_closed and not isinstance(thing, int | float | str):
            seen[id(thing)] = thing
            yield thing
            if isinstance(thing, FunctionType):
                names.update(name for code in codes_in(thing.__code__) for name in code.co_names)
            waiting[:0] = (
                [] if thing is None or isinstance(thing, CodeType) else _parts(thing, names)
            )
