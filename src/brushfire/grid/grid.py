"""A map of walls and costs, with the rules for moving on it."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from brushfire.grid.cells.arrays import checked_arrays, one_each, read_only, truth
from brushfire.grid.cells.layout import Cell, CellLike, Cells, Layout
from brushfire.grid.flooding import walking
from brushfire.grid.ground.frame import Frame, coordinates, positive
from brushfire.grid.ground.spacing import ground_spacing
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement import geometry, room, screen
from brushfire.grid.movement.moves import Moves, MovesLike, each_axis
from brushfire.grid.movement.steps import Steps
from brushfire.grid.network.network import Network
from brushfire.grid.network.terrain import Terrain
from brushfire.runtime.checks import brief, real, whole
from brushfire.runtime.errors import InvalidInput

_NUDGE = 1e-9  # of a cell, so that 0.15 / 0.05 is 3


class Grid:
    """Cells in two or three dimensions. It copies the arrays that it is given.

    Args:
        passable: Non-zero where a cell is open.
        walls: Non-zero where a cell is a wall. Give this or `passable`, or only `cost`.
        cost: What a unit of length costs in each cell. Infinity is a wall.
        moves: 4, 8, 16 (with the knight's), `"hex"` (odd rows shifted right), 6 or 26 in three
            dimensions, or one-way jumps: a list of offsets, or a mapping from offsets to lengths.
        diagonal: The length of a diagonal step, if not √2.
        corners: A diagonal step needs both cells beside it open (`"strict"`), `"one"`, or none
            (`"free"`).
        wrap: Whether opposite edges are joined: on all axes, or on each. By default they are
            only where a raster goes round the globe.
        spacing: A cell's size along each axis. Steps then have their Euclidean length. With
            `"ground"`, or a raster's own `spacing`, each has its length on the ground.
        step_cost: A step costs its length times the cost of the cell `"entered"`, or times the
            `"mean"` of its two cells.
        steps: For offsets among `moves`, an array that broadcasts to the grid's shape. It
            multiplies the cost of that move from each cell, and infinity forbids the move.
        zero: Whether a cost of 0 is a `"wall"`, or `"free"` ground.
        marks: Named cells, such as a map's `S` and `G`.
        frame: The map's place in the world.

    >>> Grid(walls=[[0, 1, 0], [0, 0, 0]], moves=8)
    <Grid 2×3, 5 open, moves=8>
    """

    _is_for_disc = False  # then only the centres of open cells are known to be clear of walls

    def __init__(
        self,
        *,
        passable: ArrayLike | None = None,
        walls: ArrayLike | None = None,
        cost: ArrayLike | None = None,
        moves: MovesLike = 4,
        diagonal: float | None = None,
        corners: str = "strict",
        wrap: bool | Sequence[bool] | None = None,
        spacing: float | Sequence[float] | str | None = None,
        step_cost: str = "entered",
        steps: Mapping[Cell, ArrayLike] | None = None,
        zero: str = "wall",
        marks: Mapping[str, Cells] | None = None,
        frame: Frame | None = None,
    ) -> None:
        shape, arrays = checked_arrays(passable=passable, walls=walls, cost=cost)
        if not isinstance(frame, Frame | None):
            raise InvalidInput(f"frame must be a Frame, not {brief(frame)}")
        if isinstance(spacing, str) and spacing == "ground":
            if frame is None or len(shape) != 2:
                raise InvalidInput("spacing='ground' needs a flat grid with a frame")
            spacing = ground_spacing(frame, shape)
        rules = Moves(shape, moves, diagonal, corners, wrap, spacing, step_cost)
        self._layout = layout = Layout(shape, rules.margins)
        floor = None
        if "passable" in arrays:
            floor = truth("passable", arrays["passable"])
        elif "walls" in arrays:
            floor = ~truth("walls", arrays["walls"])
        if rules.surface and not rules.surface.is_whole:
            floor = rules.surface.on_globe() & (True if floor is None else floor)
        self._terrain = Terrain(layout, floor, arrays.get("cost"), zero)
        self._obey(rules.laid(layout), steps)
        if not isinstance(marks, Mapping | None):
            raise InvalidInput(f"marks must map names to cells, not {brief(marks)}")
        self.frame = frame
        self.marks: dict[str, list[Cell]] = {
            name: list(map(tuple, layout.cells(layout.indices(cells, "mark")).tolist()))
            for name, cells in (marks or {}).items()
        }

    def _obey(self, rules: Moves, steps: Any) -> None:
        if not isinstance(steps, Mapping | None):
            raise InvalidInput(
                f"steps must map offsets to factors, as in {{(0, 1): array}}, not {brief(steps)}"
            )
        if steps:
            factors = Steps(steps, self._layout, rules.offsets, rules.wraps, self.passable)
            rules = rules.scaled(rules.stretch, factors)
        self._network = Network(self._terrain, rules)

    @property
    def shape(self) -> Cell:
        """The number of cells along each axis."""
        return self._layout.shape

    @property
    def passable(self) -> Array:
        """Whether each cell is open: a read-only view, which follows edits."""
        return read_only(self._layout.inside(self._terrain.passable.view(bool)))

    @property
    def cost(self) -> Array | None:
        """What each cell costs while it is open (read-only), or `None` where all cost 1."""
        cost = self._terrain.cost
        return read_only(self._layout.inside(cost)) if len(cost) else None

    @property
    def moves(self) -> int | str | tuple[Cell, ...] | dict[Cell, float]:
        """4, 8, 16, `"hex"`, 6, 26 or the offsets, with their lengths if those were given."""
        moves = self._network.moves
        if moves.has_own_lengths:
            return dict(zip(moves.offsets, moves.lengths, strict=True))
        return moves.name

    @property
    def diagonal(self) -> float:
        """The length of a diagonal step."""
        return self._network.moves.diagonal

    @property
    def corners(self) -> str:
        """`"strict"`, `"one"` or `"free"`."""
        return self._network.moves.corners

    @property
    def wrap(self) -> bool | tuple[bool, ...]:
        """Whether opposite edges are joined: for each axis, if they differ."""
        wraps = self._network.moves.wraps
        return wraps if len(set(wraps)) > 1 else wraps[0]

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """A cell's size along each axis, if it was given. Where cells differ, the middle one's."""
        return self._network.moves.spacing

    @property
    def step_cost(self) -> str:
        """`"entered"` or `"mean"`."""
        return self._network.moves.step_cost

    @property
    def steps(self) -> dict[Cell, Array] | None:
        """The factors of each offset that was given any, as read-only arrays."""
        steps = self._network.moves.steps
        return steps.given if steps else None

    @property
    def zero(self) -> str:
        """`"wall"` or `"free"`."""
        return self._terrain.zero

    def set_passable(self, cells: Cells, value: ArrayLike) -> None:
        """Open or close a cell, cells or a boolean mask, with one value or one for each cell.

        >>> grid = Grid(walls=[[0, 0, 0]])
        >>> grid.set_passable([(0, 0), (0, 2)], False)
        >>> grid.passable
        array([[False,  True, False]])
        """
        indices = self._layout.indices(cells)
        if not isinstance(value, bool):
            value = truth("value", one_each(value, len(indices)))
        self._terrain.set_passable(indices, value)

    def set_cost(self, cells: Cells, value: ArrayLike) -> None:
        """Set the cost of cells. One that stands for a wall makes one, and any other opens one.

        >>> grid = Grid(walls=[[0, 0, 1]])
        >>> grid.set_cost((0, 2), 2.5)
        >>> grid.cost, bool(grid.passable.all())
        (array([[1. , 1. , 2.5]]), True)
        """
        indices = self._layout.indices(cells)
        self._terrain.set_cost(indices, one_each(value, len(indices)))

    def copy(self) -> "Grid":
        """Return a grid that can be edited without changing this one.

        >>> Grid(walls=[[0, 1]]).copy()
        <Grid 1×2, 1 open, moves=4>
        """
        return copy.deepcopy(self)

    __copy__ = copy

    def step_lengths(self) -> dict[Cell, Array]:
        """Return, for each offset among the moves, the length of that step from each cell.

        The arrays are read-only. A rise divided by one is a slope, from which to make `steps`.

        >>> Grid(walls=[[0, 0]], spacing=(20, 30)).step_lengths()[0, 1]
        array([[30., 30.]])
        """
        return geometry.step_lengths(self._layout, self._network.moves)

    def regions(self) -> Array:
        """Number the connected regions from 0, in the order of their first cells. Walls are -1.

        One-way moves join their two ends all the same.

        >>> Grid(walls=[[0, 1, 0], [0, 1, 0]]).regions()
        array([[ 0, -1,  1],
               [ 0, -1,  1]], dtype=int32)
        """
        return self._layout.inside(self._network.regions.sharpen()).copy()

    def downhill(self, values: ArrayLike) -> Array:
        """Return the offset of each cell's legal step to its lowest neighbour, or zeros.

        `values` is a field, a sum of fields or an array. A cell stays unless a neighbour is lower.

        >>> Grid(walls=[[0, 0, 0, 1]]).downhill([[5, 3, 4, 0]]).tolist()
        [[[0, 1], [0, 0], [0, -1], [0, 0]]]
        """
        return walking.downhill(self._network, values)

    def clearance(self, *, border: bool = False) -> Array:
        """Return the straight distance from each cell's centre to the nearest wall's.

        It is in cells, or by `spacing`. With `border`, what lies beyond the edges counts as wall.
        With no wall, it is infinite.

        >>> Grid(walls=[[1, 0, 0], [0, 0, 0]]).clearance().round(2)
        array([[0.  , 1.  , 2.  ],
               [1.  , 1.41, 2.24]])
        """
        return room.clearance(self.passable, self._network.moves, bool(border))

    def grow_walls(self, radius: float, *, border: bool = False) -> "Grid":
        """Return a new grid in which every cell whose `clearance` is at most `radius` is a wall.

        >>> Grid(walls=[[1, 0, 0, 0]]).grow_walls(1.5).passable
        array([[False, False,  True,  True]])
        """
        reach = real("radius", radius, 0) + _NUDGE * min(self.spacing or [1])
        return self._without(self.clearance(border=border) <= reach)

    def for_unit(
        self,
        size: Sequence[int] | int | None = None,
        *,
        radius: float | None = None,
        border: bool = False,
    ) -> "Grid":
        """Return a new grid of the places where a large unit can stand.

        Args:
            size: The `(height, width)` in cells of a box, which is placed by its top-left cell.
            radius: That of a round unit on a cell's centre, which must not touch a wall's edge.
                It is in the unit of `Path.length`: by `spacing`, or else the frame's, or cells.
            border: Whether the grid's edges are walls to a round unit, as they are to a box.

        >>> Grid(walls=[[0, 0, 0, 1], [0, 0, 0, 0]]).for_unit((2, 2)).passable.astype(int)
        array([[1, 1, 0, 0],
               [0, 0, 0, 0]])
        >>> Grid(walls=[[0, 0, 0, 1], [0, 0, 0, 0]]).for_unit(radius=0.6).passable.astype(int)
        array([[1, 1, 0, 0],
               [1, 1, 1, 0]])
        """
        if (size is None) == (radius is None):
            raise InvalidInput("a unit needs a size in cells or a radius, and not both")
        return self._for_box(size) if radius is None else self._for_disc(radius, bool(border))

    def _for_box(self, size: Any) -> "Grid":
        moves, sides = self._network.moves, each_axis(size, self.shape)
        if len(sides) != len(self.shape):
            raise InvalidInput(f"size must have {len(self.shape)} sides, not {brief(size)}")
        sides = tuple(whole("a side of the unit", side, 1) for side in sides)
        if moves.is_hex and sides[0] > 1:
            raise InvalidInput("rows of hexagons are staggered, so a unit must be one row high")
        grid = self._without(~room.fitting(self.passable, moves, sides))
        if moves.steps and moves.steps.forbids:
            grid._obey(moves, room.steps_of_box(moves.steps, sides, moves.wraps))
        return grid

    def _for_disc(self, radius: float, border: bool) -> "Grid":
        sizes = cell_sizes(self)
        reach = real("radius", radius, 0) + _NUDGE * min(sizes)
        grid = self._without(
            room.touching(self.passable, self._network.moves, sizes, reach, border)
        )
        grid._is_for_disc = True
        return grid

    def _without(self, cells: Array) -> "Grid":
        """Return a copy in which a mask's cells are walls."""
        grid = self.copy()
        grid.set_passable(self.passable & cells, False)
        return grid

    def nearest_open(self, cell: CellLike) -> Cell | None:
        """Return the open cell nearest in a straight line, or `None` if all are walls.

        Of several, it is the first row by row.

        >>> Grid(walls=[[1, 1, 1], [1, 1, 0]]).nearest_open((0, 0))
        (1, 2)
        """
        place = self._layout.cell(self._layout.index(cell))
        return next(iter(geometry.nearest(self.passable, self._network.moves, place)), None)

    def cell_at(self, point: Sequence[float], cell_size: float) -> tuple[int, int] | None:
        """Return the cell under a screen's `(x, y)`, or `None` off the grid.

        The grid's top-left corner is at `(0, 0)`, and a square or hexagon is `cell_size` wide.

        >>> Grid(walls=[[0, 0, 0], [0, 0, 0]]).cell_at((25, 12), cell_size=10)
        (1, 2)
        """
        size = self._screen_size(cell_size)
        x, y = coordinates("point", point, "x", "y")
        row, col = screen.cell_under(x / size, y / size, self._network.moves.is_hex)
        return (row, col) if 0 <= row < self.shape[0] and 0 <= col < self.shape[1] else None

    def point_of(self, cell: CellLike, cell_size: float) -> tuple[float, float]:
        """Return the `(x, y)` of a cell's centre on a screen. `cell_at` is its inverse.

        >>> Grid(walls=[[0, 0, 0], [0, 0, 0]]).point_of((1, 2), cell_size=10)
        (25.0, 15.0)
        """
        size = self._screen_size(cell_size)
        row, col = self._layout.cell(self._layout.index(cell))
        x, y = screen.centre(row, col, self._network.moves.is_hex)
        return x * size, y * size

    def _screen_size(self, cell_size: float) -> float:
        if len(self.shape) != 2:
            raise InvalidInput(f"only a flat grid lies on a screen, not one of {self._layout}")
        return positive("cell_size", cell_size)

    def __repr__(self) -> str:
        count = np.count_nonzero(self._terrain.passable)
        return f"<Grid {self._layout}, {count:,} open, moves={brief(self.moves)}>"

    def _repr_png_(self) -> bytes:
        return self._draw()

    def _draw(self, values: Array | None = None, **cells: Any) -> bytes:
        from brushfire.render.heatmap import heatmap_png

        is_hex = self._network.moves.is_hex
        return heatmap_png(
            self.passable, values, cost=self.cost, hex=is_hex, wrap=bool(self.wrap), **cells
        )


def network_of(grid: Grid) -> Network:
    """Return what searches know about a grid, provided that it is one."""
    if not isinstance(grid, Grid):
        raise InvalidInput(
            f"grid must be a Grid, not {type(grid).__name__}: "
            "make one with Grid(walls=array), Grid(passable=array) or load_grid(path)"
        )
    return grid._network


def cell_sizes(grid: Grid) -> tuple[float, ...]:
    """Return a cell's size on the ground along each axis: by `spacing`, or else by the frame."""
    if grid.spacing or grid.frame is None or len(grid.shape) != 2:
        return grid.spacing or (1,) * len(grid.shape)
    return ground_spacing(grid.frame, grid.shape)


def rules_of(grid: Grid) -> dict[str, Any]:
    """Return the keywords of `Grid` that would give another map the same rules."""
    lengths = {"spacing": grid.spacing} if grid.spacing else {"diagonal": grid.diagonal}
    names = ("moves", "corners", "wrap", "step_cost", "zero")
    steps = {"steps": grid.steps} if grid.steps else {}
    return {name: getattr(grid, name) for name in names} | lengths | steps


def revision(grid: Grid) -> int:
    """Return a number that changes whenever the grid is edited."""
    return grid._terrain.version
