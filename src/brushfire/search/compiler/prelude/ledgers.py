"""Checks at run time that the order of a loop over a set did not show in the lists it wrote.

Each run of such a loop has its own ledgers. A cell is known by a number for its list, and an index.
"""

from typing import Any

from brushfire.search.compiler.prelude.primitives import give_up, guard_order


def write_once(written: set[Any], items: Any, which: int, index: int) -> None:
    """A list that the loop does not read ends the same in any order, if no write hides another."""
    if (which, index) in written:
        give_up("the order of a set chose between two writes to one cell")
    written.add((which, index))


def remember(before: dict[Any, Any], items: Any, which: int, index: int) -> None:
    """A list that the loop reads too is the same for every round, if each round puts it back."""
    if (which, index) not in before:
        before[which, index] = items, items[index]


def require_put_back(before: dict[Any, Any]) -> None:
    for (_, index), (items, old) in before.items():
        if not _is_same(items[index], old):
            give_up("the order of a set might show in a list that a round did not put back")


def _is_same(a: Any, b: Any) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, tuple):
        return len(a) == len(b) and all(_is_same(a[at], b[at]) for at in range(len(a)))
    if isinstance(a, int | float | complex | str | bytes):
        guard_order((a, b))
        return bool(a == b)
    return a is b
