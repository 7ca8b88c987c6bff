"""Holds a short array of small numbers in one word, if it is written at places that vary.

That is the usual move on a board: copy it, and change a cell or two. In memory, the loads that
follow would wait for those stores. In a word there is nothing to copy, and little to pack in a row.
"""

from collections.abc import Callable
from typing import NamedTuple

from brushfire.compiler.backend.escapes import Allocation, Word
from brushfire.compiler.backend.spans import Span


class Access(NamedTuple):
    """A "load" into `other`, a "store" of it, or a whole "copy" from it; and its line."""

    name: str
    array: Allocation
    at: Word
    other: Word | Allocation
    lines: list[str]
    place: int


def pack(accesses: list[Access], span: Callable[[Word], Span]) -> None:
    """Rewrite all the accesses to those arrays that gain by it."""
    for access in accesses:
        if access.name == "store" and type(access.at) is not int and not access.array.bits:
            arrays = _linked(access.array, accesses)
            bits = _bits(arrays, accesses, span)
            for array in arrays if 0 < bits * access.array.words <= 64 else ():
                array.bits = bits
    for number, access in enumerate(accesses):
        if access.array.bits:
            access.lines[access.place] = "\n".join(_packed(access, f"%p{number}"))


def _linked(array: Allocation, accesses: list[Access]) -> list[Allocation]:
    """Return all that are copied to or from an array, directly or not."""
    pairs = [(each.array, each.other) for each in accesses if isinstance(each.other, Allocation)]
    found = [array]
    for each in found:
        found += {one for pair in pairs if each in pair for one in pair if one not in found}
    return found


def _bits(arrays: list[Allocation], accesses: list[Access], span: Callable[[Word], Span]) -> int:
    """Return how many bits hold any item of some arrays, or else more than a word has."""
    origins = {each.other: each.array for each in accesses if each.name == "load"}
    sources, greatest = arrays.copy(), 1
    for array in sources:
        if array.escapes or array.is_exposed:
            return 65
        for each in accesses:
            if each.array is not array or each.name == "load":
                continue
            if isinstance(source := origins.get(each.other, each.other), Allocation):
                sources += [source] * (source not in sources)
            else:
                low, high = span(source)
                greatest = max(greatest, high if low >= 0 else 1 << 64)
    return greatest.bit_length()


def _packed(access: Access, name: str) -> list[str]:
    array, other = access.array, access.other
    home, mask = f"ptr {array.register}", (1 << array.bits) - 1
    if isinstance(other, Allocation):
        return [f"{name} = load i64, ptr {other.register}", f"store i64 {name}, {home}"]
    lines = [f"{name} = load i64, {home}", f"{name}.at = mul i64 {access.at}, {array.bits}"]
    if access.name == "load":
        return [
            *lines,
            f"{name}.low = lshr i64 {name}, {name}.at",
            f"{other} = and i64 {name}.low, {mask}",
        ]
    return [
        *lines,
        f"{name}.mask = shl i64 {mask}, {name}.at",
        f"{name}.others = xor i64 {name}.mask, -1",
        f"{name}.kept = and i64 {name}, {name}.others",
        f"{name}.item = shl i64 {other}, {name}.at",
        f"{name}.new = or i64 {name}.kept, {name}.item",
        f"store i64 {name}.new, {home}",
    ]
