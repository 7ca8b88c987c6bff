"""Neighbourhoods as data: which steps there are, how long, and what must be open beside them."""

import copy
import itertools
import math
import operator
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from brushfire.grid.cells.factors import Factors
from brushfire.grid.cells.layout import Cell, CellLike, Layout
from brushfire.grid.cells.offsets import opposite
from brushfire.grid.ground.spacing import Spacing, surface_in
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement.steps import Steps
from brushfire.runtime.checks import brief, one_of, real
from brushfire.runtime.errors import InvalidInput

MovesLike = int | str | Iterable[CellLike] | Mapping[Cell, float]
Corners = Literal["strict", "one", "free"]

MOST_MOVES = 256
LONGEST_JUMP = 10**6
HEX_ROW = math.sqrt(3) / 2
"""How far apart rows of hexagons are, where their centres are one unit apart."""


EIGHT = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
KNIGHT = ((-2, -1), (-2, 1), (2, -1), (2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2))
_CUBE = tuple(sorted(itertools.product((-1, 0, 1), repeat=3), key=lambda o: 3 - o.count(0)))[1:]
_NAMED: dict[int | str, tuple[Cell, ...]] = {
    4: EIGHT[:4],
    8: EIGHT,
    16: EIGHT + KNIGHT,
    "hex": EIGHT,
    6: _CUBE[:6],
    26: _CUBE,
}
# A hex row uses six of the eight offsets. Odd rows come first: one row of padding precedes them.
_HEX_HEADINGS = ((2, 4, 0, 1, -1, 3, -1, 5), (3, 5, 0, 1, 2, -1, 4, -1))


class Moves:
    """The checked rules of movement of a grid of a given shape.

    Attributes:
        stretch, steps: What multiplies a move's length from cell to cell, and what its cost.
        shortest, longest: Bounds on a step's length times its factors.
        short: The same for a step that few are shorter than. Only speed depends on it.
        least_factor: A bound on the product of a step's factors.
    """

    stretch: Factors | None = None
    steps: Steps | None = None

    def __init__(
        self,
        shape: Cell,
        moves: Any,
        diagonal: float | None = None,
        corners: Any = "strict",
        wrap: Any = None,
        spacing: Any = None,
        step_cost: str = "entered",
    ) -> None:
        self.corners: Corners = one_of("corners", corners, ("strict", "one", "free"))
        self.step_cost = one_of("step_cost", step_cost, ("entered", "mean"))
        self.spacing, self.surface = _spacing(spacing, shape), surface_in(spacing)
        if wrap is None:
            wrap = self.surface.wraps if self.surface else False
        self.wraps = _wraps(wrap, shape)
        if self.spacing and diagonal is not None:
            raise InvalidInput("spacing gives a diagonal step its length: leave out diagonal")
        if diagonal is None:
            self.diagonal = math.hypot(*(self.spacing or (1, 1))[-2:])
        else:
            self.diagonal = real("diagonal", diagonal, 1e-9, 10**9)
        self.name = _name(moves, shape)
        self.is_custom, self.is_hex = isinstance(self.name, tuple), self.name == "hex"
        self.offsets = self.name if isinstance(self.name, tuple) else _NAMED[self.name]
        if self.is_hex and self.wraps[0] and shape[0] % 2:
            raise InvalidInput(
                f"a hex grid wraps only at an even height, not {shape[0]}: add or remove a row"
            )
        if self.is_hex and self.surface:
            raise InvalidInput(
                "a raster whose cells differ on the ground cannot be read as hexagons: "
                "choose other moves, or give one size as spacing"
            )
        self.has_own_lengths = isinstance(moves, Mapping)
        if self.has_own_lengths:
            given = {tuple(offset): length for offset, length in moves.items()}
            self.lengths = tuple(
                real(f"the length of the move {offset}", given[offset], 1e-9, 10**9)
                for offset in self.offsets
            )
        else:
            self.lengths = tuple(map(self._length, self.offsets))
        steps = set(zip(self.offsets, self.lengths, strict=True))
        self.are_two_way = {(opposite(offset), length) for offset, length in steps} == steps
        self.headings = _HEX_HEADINGS if self.is_hex else (tuple(range(len(self.offsets))),) * 2
        # Where a diagonal is no dearer than a straight step, holding to it would bend a path.
        is_cheap = self.name in (8, 16, 26) and self.diagonal <= 1 and not self.spacing
        self.steady = 2 * len(shape) if is_cheap else len(self.offsets)
        self.fitted = tuple(self._fit(offset, shape) for offset in self.offsets)
        self.margins = tuple(max(1, *map(abs, axis)) for axis in zip(*self.fitted, strict=True))
        self._survey()

    def laid(self, layout: Layout) -> "Moves":
        """Return the same moves, with the lengths that they have on the `surface`, if any."""
        if self.surface is None or self.has_own_lengths:
            return self
        return self.scaled(self.surface.stretch(layout, self.offsets, self.lengths), self.steps)

    def scaled(self, stretch: Factors | None, steps: Steps | None) -> "Moves":
        """Return the same moves with these factors."""
        twin = copy.copy(self)
        twin.stretch, twin.steps = stretch, steps
        twin._survey()
        return twin

    def _survey(self) -> None:
        factors = [each for each in (self.stretch, self.steps) if each]
        self.least_factor = math.prod(each.least for each in factors)
        self.shortest = min(self.lengths) * self.least_factor
        self.short = min(self.lengths) * math.prod(each.low for each in factors)
        self.longest = max(self.lengths) * math.prod(each.most for each in factors)
        self.are_whole = all(length.is_integer() for length in self.lengths)
        self.are_whole &= all(each.are_whole for each in factors)
        is_plain = not (any(self.wraps) or factors) and self.spacing in (None, (1, 1))
        self.is_plain_four = is_plain and self.name == 4
        self.is_plain_eight = is_plain and self.name == 8 and 1 <= self.diagonal < 2

    @cached_property
    def metrics(self) -> Array:
        """The `Surface.metric` of each zone of `stretch`."""
        assert self.surface is not None
        return self.surface.zone_metrics()

    def span(self, offset: Cell) -> float:
        """Return the straight distance that an offset covers among square cells."""
        return math.hypot(*map(operator.mul, offset, self.spacing or (1, 1, 1)))

    def _length(self, offset: Cell) -> float:
        if self.is_hex:
            down, across = self.spacing or (1.0, 1.0)
            return (
                math.hypot(HEX_ROW * down, across / 2) if offset[0] and down != across else across
            )
        if self.is_custom or self.spacing or offset in KNIGHT:
            return self.span(offset)
        axes = len(offset) - offset.count(0)
        if axes < 3:
            return self.diagonal if axes == 2 else 1.0
        # The norm in which a square's diagonal has the given length: 1, √2 and 2 give 1, √3 and 3.
        return math.sqrt(3) if self.diagonal == math.sqrt(2) else 3 ** math.log2(self.diagonal)

    def _fit(self, offset: Cell, shape: Cell) -> Cell:
        """Shorten a jump that is longer than the grid, so that it needs no more padding."""
        if not self.is_custom:
            return offset
        axes = list(zip(offset, shape, self.wraps, strict=True))
        if any(abs(d) >= side and not wraps for d, side, wraps in axes):
            return (0,) * len(shape)
        return tuple((d + side // 2) % side - side // 2 if wraps else d for d, side, wraps in axes)

    def beside(self, offset: Cell) -> tuple[list[Cell], int]:
        """Return the cells that a step passes between, and how many of them must be open."""
        if self.name == 16 and offset in KNIGHT:
            first = tuple(int(d / 2) for d in offset)
            return [first, tuple(map(operator.sub, offset, first))], 2
        if self.name not in (8, 16, 26) or self.corners == "free":
            return [], 0
        box = list(itertools.product(*[(0, d) if d else (0,) for d in offset]))[1:-1]
        return box, len(box) if self.corners == "strict" else min(len(box), 1)


def each_axis(value: Any, shape: Cell) -> tuple[Any, ...]:
    """Return the items of a sequence, or a lone value once for each axis."""
    is_many = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    return tuple(value) if is_many else (value,) * len(shape)


def _wraps(wrap: Any, shape: Cell) -> tuple[bool, ...]:
    wraps = each_axis(wrap, shape)
    if len(wraps) != len(shape) or not all(isinstance(each, bool | np.bool_) for each in wraps):
        raise InvalidInput(
            f"wrap must be True or False, or one of them for each of the {len(shape)} axes, "
            f"not {brief(wrap)}"
        )
    return tuple(map(bool, wraps))


def _spacing(spacing: Any, shape: Cell) -> tuple[float, ...] | None:
    if spacing is None:
        return None
    if isinstance(spacing, Spacing):
        if spacing.surface.shape != shape:
            raise InvalidInput(
                f"this spacing is that of a raster of shape {spacing.surface.shape}, whose cells "
                f"differ on the ground, and not of {shape}: give this grid a frame of its own "
                "and spacing='ground'"
            )
        return spacing
    if len(sizes := each_axis(spacing, shape)) != len(shape):
        raise InvalidInput(
            f"spacing must be a cell's size along each of the {len(shape)} axes, "
            f"not {brief(spacing)}"
        )
    return tuple(real("spacing", size, 1e-30, 1e30) for size in sizes)


def _name(moves: Any, shape: Cell) -> int | str | tuple[Cell, ...]:
    if isinstance(moves, int | str | np.integer) and moves in _NAMED:
        if len(_NAMED[moves][0]) != len(shape):  # type: ignore[index]
            fitting = "4, 8, 16 or 'hex'" if len(shape) == 2 else "6 or 26"
            raise InvalidInput(
                f"moves={moves!r} does not suit an array of {len(shape)} dimensions, "
                f"which takes {fitting}, or a list of offsets"
            )
        return moves if isinstance(moves, str) else int(moves)
    try:
        array = np.array(list(moves))
    except (TypeError, ValueError):
        array = np.array(None)
    if array.dtype.kind not in "iu" or array.ndim != 2 or array.shape[1] != len(shape):
        raise InvalidInput(
            f"moves must be 4, 8, 16, 'hex', 6, 26, a list of offsets of {len(shape)} whole "
            f"numbers or a mapping from offsets to lengths, not {brief(moves)}"
        )
    offsets = tuple(dict.fromkeys(tuple(row) for row in array.tolist() if any(row)))
    if not 0 < len(offsets) <= MOST_MOVES:
        raise InvalidInput(
            f"moves must have 1 to {MOST_MOVES} offsets that lead somewhere, not {len(offsets)}"
        )
    if too_long := [offset for offset in offsets if max(map(abs, offset)) > LONGEST_JUMP]:
        raise InvalidInput(f"a move may span {LONGEST_JUMP:,} cells, not {too_long[0]}")
    return offsets
