"""Rules that one function makes again and again, as for each level, can share their code."""

from collections.abc import Hashable, Iterable
from types import CellType, FunctionType
from typing import Any, NamedTuple

from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.scalars import Const


class Closures(NamedTuple):
    """Rules with equal `shape`s differ only in the `contents` of their `cells`."""

    shape: Hashable
    cells: list[CellType]
    contents: list[Const]

    @staticmethod
    def of(rules: Iterable[Any]) -> "Closures":
        """Open the inner functions among some rules, and those that were made along with them."""
        numbers: dict[int, int] = {}
        cells: list[CellType] = []

        def shape_of(thing: Any, maker: str) -> Hashable:
            if not _was_made_by(maker, thing):
                return Const(thing)
            if id(thing) in numbers:
                return numbers[id(thing)]
            numbers[id(thing)] = len(numbers)
            defaults = Const(thing.__defaults__), Const((*(thing.__kwdefaults__ or {}).items(),))
            inner = tuple(of_cell(cell, maker) for cell in thing.__closure__ or ())
            return Const(thing.__code__), id(thing.__globals__), defaults, inner

        def of_cell(cell: CellType, maker: str) -> Hashable:
            if _was_made_by(maker, held := _held(cell)):
                return (shape_of(held, maker),)
            if id(cell) not in numbers:
                numbers[id(cell)] = len(numbers)
                cells.append(cell)
            return numbers[id(cell)]

        shape = tuple(shape_of(rule, _maker_of(rule)) for rule in rules)
        return Closures(shape, cells, [Const(_held(cell)) for cell in cells])

    def differences(self, other: "Closures") -> set[int]:
        """Return the places of the cells whose contents are not those of like rules."""
        pairs = enumerate(zip(self.contents, other.contents, strict=True))
        return {place for place, (mine, theirs) in pairs if mine is not theirs}


def _maker_of(thing: Any) -> str:
    is_plain = type(thing) is FunctionType and not vars(thing)
    return thing.__code__.co_qualname.rpartition(".<locals>.")[0] if is_plain else ""


def _was_made_by(maker: str, thing: Any) -> bool:
    return bool(maker) and _maker_of(thing) == maker


def _held(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING
