"""Whether rules may give other states in another process, because its hashes differ.

A string's hash depends on the process's seed, and an object's on its address. Hashes decide the
order of a set, and a copy of a set may have another order even where they are the same. Numbers
that rules hand out as they go are a kind of hash too.
"""

import dis
import sys
from collections.abc import Collection, Iterator
from itertools import pairwise
from types import CodeType
from typing import Any

from brushfire.search.engines.inspection.fingerprint import Fingerprint
from brushfire.search.engines.inspection.writes import numbers_things

_MAKING_SETS = ("BUILD_SET", "SET_ADD", "SET_UPDATE")
_SET_OPERATORS = {"&", "|", "^", "-", "&=", "|=", "^=", "-="}
_CALLING = ("PRECALL", "CALL")
_LOOPING = ("GET_ITER", "LOAD_FAST_AND_CLEAR")  # a comprehension begins so from Python 3.15
_VARIABLES = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_WITHOUT_SETS = {*sys.stdlib_module_names, "numpy", "numba"} - {"pickle", "shelve"}
_SETS = "use a set, whose order differs between processes with their hash seeds"


def dependence(prints: Collection[Fingerprint]) -> str | None:
    """Say what some rules do that may depend on hashes. `None` means that nothing does."""
    codes = [code for each in prints for code in each.codes if code.co_name != "__hash__"]
    steps = [list(_steps(code)) for code in codes]
    named = {name for each in prints for name in each.builtins}
    for step in (step for some in steps for step in some):
        if step.opname in _VARIABLES or step.argval == "__hash__":
            named.add(step.argval.strip("_"))
    if called := sorted(named & {"hash", "id"}):
        return f"call {called[0]}(), which differs between processes with their hash seeds"
    if named & {"set", "frozenset"} or any(map(_makes_a_set, steps)) or _walks_a_set(prints, steps):
        return _SETS
    for each in prints:
        if numbers_things(each):
            return "number things as they meet them, which each process does in its own way"
        if unseen := sorted(filter(_may_hide_a_set, each.libraries)) or each.tangles:
            return f"read {unseen[0]}, and so may {_SETS}"
    return None


def _may_hide_a_set(package: str) -> bool:
    return not {package, f"_{package}"} & _WITHOUT_SETS


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")


def _makes_a_set(steps: list[dis.Instruction]) -> bool:
    """Tell whether code has a set that it does more than search. A dict's views make them too."""
    has_operator = any(s.opname == "BINARY_OP" and s.argrepr in _SET_OPERATORS for s in steps)
    for at, (step, following) in enumerate(pairwise(steps)):
        if step.opname in _MAKING_SETS or isinstance(step.argval, frozenset):
            if following.opname != "CONTAINS_OP":
                return True
        elif has_operator and step.argval in ("keys", "items") and following.opname in _CALLING:
            after = steps[at + 2 + (following.opname == "PRECALL")]
            if after.opname not in (*_LOOPING, "CONTAINS_OP", *_CALLING):
                return True
    return False


def _walks_a_set(prints: Collection[Fingerprint], steps: list[list[dis.Instruction]]) -> bool:
    """Tell whether the rules read a set, other than by its name just after `in`."""
    searched: set[str] = set()
    used: set[str] = set()
    for step, following in (pair for some in steps for pair in pairwise(some)):
        if step.opname.startswith("LOAD_") and step.opname != "LOAD_CLOSURE":
            is_searched = step.opname in _VARIABLES and following.opname == "CONTAINS_OP"
            if isinstance(step.argval, str):
                (searched if is_searched else used).add(step.argval)
    return any(each.orders and _Unsearched(each, searched - used).orders for each in prints)


class _Unsearched(Fingerprint):
    def __init__(self, exact: Fingerprint, searched: set[str]) -> None:
        self._searched = searched
        super().__init__(exact.value)

    def _counts(self, name: str, value: Any) -> bool:
        return not (name in self._searched and type(value) in (set, frozenset))
