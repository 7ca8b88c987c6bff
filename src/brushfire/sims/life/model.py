"""The `Life` model: checks its arguments and keeps signed cells apart from the tiles."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.runtime.cells import zipped
from brushfire.runtime.checks import brief, one_of, real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.life.kernels import SIDE, Integers, Words
from brushfire.sims.life.plane import MOST_TILES, Plane
from brushfire.sims.life.rules import parse_rule
from brushfire.sims.shows import Show, Shown

EDGES = ("open", "dead", "wrap")
FARTHEST = 10**15  # exact as a float too, so cells survive JSON
MOST_PICTURE_CELLS = 2**30
_MOST_TICKS = 2**60
_OPEN_SIDE = 2**62  # nothing can reach its edge within _MOST_TICKS
_CELLS_A_BATCH = 2**20


class Life(Shown):
    """Conway's Life, or any other birth/survival rule.

    `cells` is a picture, with its top-left cell at (0, 0): a 2-D array in which anything but zero
    is alive, or lines of text in which `.` is dead and `O` alive. With `edges="open"` it lies on an
    unbounded plane; with `"dead"` or `"wrap"` it is the whole board.

    >>> glider = Life([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    >>> glider.step(400)
    >>> glider.tick, glider.population, glider.bounds
    (400, 5, (100, 100, 3, 3))
    """

    def __init__(self, cells: ArrayLike, *, rule: str = "B3/S23", edges: str = "open") -> None:
        picture = _picture(cells)
        if edges in ("dead", "wrap") and not picture.size:
            raise InvalidInput(f"a board with {edges} edges needs at least one cell")
        self._begin(rule, edges, None if edges == "open" else picture.shape, (0, 0))
        band = max(_CELLS_A_BATCH * 16 // max(picture.shape[1], 1), 1)
        for top in range(0, len(picture), band):
            self._plane.set_picture(picture[top : top + band], top - self._top, -self._left)

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        *,
        rule: str = "B3/S23",
        edges: str = "open",
        shape: tuple[int, int] | None = None,
        origin: tuple[int, int] = (0, 0),
        tick: int = 0,
    ) -> Self:
        """Start from signed `(row, col)` cells, at generation `tick`.

        Dead and wrapped edges need the board's `shape`, in which 0 is a side without end.
        `origin` is the board's top-left cell.

        >>> blinker = Life.from_points([(-5, -1), (-5, 0), (-5, 1)])
        >>> blinker.step()
        >>> blinker.points.tolist()
        [[-6, 0], [-5, 0], [-4, 0]]
        """
        life = cls.__new__(cls)
        life._begin(rule, edges, shape, origin)
        life._first_tick = whole("tick", tick, 0)
        life.set_cells(points)
        return life

    @classmethod
    def soup(
        cls,
        shape: tuple[int, int],
        density: float = 0.35,
        *,
        seed: int | None = None,
        rule: str = "B3/S23",
        edges: str = "open",
    ) -> Self:
        """Start from a rectangle in which each cell is alive with the chance `density`.

        >>> Life.soup((20, 30), 0.5, seed=1, edges="wrap").shape
        (20, 30)
        """
        picture = _blank(*as_pair("shape", shape, 1))
        density = real("density", density, 0, 1)
        random = np.random.default_rng(None if seed is None else whole("seed", seed, 0))
        for part in np.array_split(picture.ravel(), picture.size // _CELLS_A_BATCH + 1):
            np.less(random.random(len(part)), density, out=part)
        return cls(picture, rule=rule, edges=edges)

    def _begin(self, rule: str, edges: str, shape: Any, origin: Any) -> None:
        parsed = parse_rule(rule)
        self._edges = one_of("edges", edges, EDGES)
        if (shape is None) != (edges == "open"):
            raise InvalidInput(
                f"edges={edges!r} needs the board's shape: give its height and width"
                if shape is None
                else "an open plane has no shape: choose dead or wrapped edges, or give no size"
            )
        self._sides = height, width = (0, 0) if shape is None else as_pair("shape", shape, 0)
        if edges != "open" and not (height or width):
            raise InvalidInput("a board of shape (0, 0) has no end either way: use edges='open'")
        if 0 in parsed.birth and not (height and width):
            raise InvalidInput(
                f"rule {parsed} has B0, which would fill an endless plane in one step:"
                " use dead or wrapped edges"
            )
        if 0 in parsed.birth and -(-height // SIDE) * -(-width // SIDE) > MOST_TILES:
            raise InvalidInput(
                f"rule {parsed} has B0, which fills the board, and {height:,} × {width:,} cells is"
                f" more than {MOST_TILES:,} tiles of {SIDE}×{SIDE}: use a smaller board"
            )
        top, left = as_pair("origin", origin, -FARTHEST)
        self._top = top if height else -_OPEN_SIDE // 2
        self._left = left if width else -_OPEN_SIDE // 2
        self._first_tick = 0
        self._plane = Plane(height or _OPEN_SIDE, width or _OPEN_SIDE, edges == "wrap", parsed)

    def step(self, n: int = 1) -> None:
        """Advance `n` generations. After Ctrl-C the pattern is whole, and `tick` says how far."""
        self._plane.advance(whole("n", n, 0, _MOST_TICKS - self._plane.tick))

    @property
    def tick(self) -> int:
        """The generation."""
        return self._first_tick + self._plane.tick

    @property
    def rule(self) -> str:
        """The rule, spelt as `B3/S23`."""
        return str(self._plane.rule)

    @property
    def edges(self) -> str:
        """`"open"`, `"dead"` or `"wrap"`."""
        return self._edges

    @property
    def shape(self) -> tuple[int, int] | None:
        """The board's height and width (0 for a side without end), or `None` if it is open."""
        return None if self._edges == "open" else self._sides

    @property
    def origin(self) -> tuple[int, int]:
        """The board's top-left cell; 0 along a side without end."""
        return self._top if self._sides[0] else 0, self._left if self._sides[1] else 0

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._plane.population()

    @property
    def points(self) -> Integers:
        """The live cells, row by row, as a new n×2 array of signed `(row, col)`."""
        points, done = np.empty((self.population, 2), np.int64), 0
        for batch in self._plane.points():
            np.add(batch, (self._top, self._left), out=points[done : done + len(batch)])
            done += len(batch)
        return points

    @property
    def bounds(self) -> tuple[int, int, int, int] | None:
        """The `(top, left, height, width)` of the live cells, or `None` if there are none."""
        if (bounds := self._plane.bounds()) is None:
            return None
        top, left, bottom, right = bounds
        return top + self._top, left + self._left, bottom - top + 1, right - left + 1

    @property
    def cells(self) -> NDArray[np.bool_]:
        """A new picture of the board or, where there are no edges, of `bounds`."""
        if all(self._sides):
            return self.window(*self.origin, *self._sides)
        return self.window(*(self.bounds or (0, 0, 0, 0)))

    def window(
        self, top: int, left: int, height: int, width: int, *, scale: int = 1
    ) -> NDArray[np.bool_]:
        """Return a `height` × `width` picture whose top-left cell is `(top, left)`.

        Each pixel covers `scale` × `scale` cells, and is true if any of them is alive.

        >>> Life(["OO", ".O"]).window(-1, -1, 3, 4).astype(int)
        array([[0, 0, 0, 0],
               [0, 1, 1, 0],
               [0, 0, 1, 0]])
        """
        top = whole("top", top, -_MOST_TICKS, _MOST_TICKS)
        left = whole("left", left, -_MOST_TICKS, _MOST_TICKS)
        picture = _blank(whole("height", height, 0), whole("width", width, 0))
        scale = whole("scale", scale, 1, _MOST_TICKS // max(*picture.shape, 1))
        self._plane.draw(picture, top - self._top, left - self._left, scale)
        return picture

    def set_cells(self, cells: ArrayLike, alive: bool = True) -> None:
        """Make a `(row, col)` cell, or many, alive or dead.

        >>> life = Life(["OO"])
        >>> life.set_cells([(7, -3), (7, -2)])
        >>> life.set_cells((0, 0), False)
        >>> life.points.tolist()
        [[0, 1], [7, -3], [7, -2]]
        """
        points = _points(cells)
        batches = np.array_split(points, len(points) // _CELLS_A_BATCH + 1)
        for batch in batches:
            self._check_on_board(batch)
        for batch in batches:
            self._plane.set_points(batch.astype(np.int64) - (self._top, self._left), bool(alive))

    def clear(self) -> None:
        """Kill every cell, and go back to tick 0."""
        self._begin(self.rule, self._edges, self.shape, self.origin)

    def _show(self) -> Show:
        from brushfire.render.camera import Camera

        board = (*self.origin, *self._sides) if all(self._sides) else None
        return Show(self, lambda: {"population": self.population}, Camera(self, board))

    def _check_on_board(self, points: NDArray[np.integer[Any]]) -> None:
        for axis, name in enumerate(("rows", "columns")):
            first, side = self.origin[axis], self._sides[axis]
            least, most = (first, first + side - 1) if side else (-FARTHEST, FARTHEST)
            outside = (points[:, axis] < least) | (points[:, axis] > most)
            if outside.any():
                raise InvalidInput(
                    f"cell {tuple(points[outside.argmax()].tolist())} is off the board, whose"
                    f" {name} run from {least:,} to {most:,}"
                )

    def __repr__(self) -> str:
        return f"<Life {self.rule}, {self._edges} edges, tick {self.tick}, {self.population} alive>"


def set_words(life: Life, rows: Integers, lefts: Integers, words: Words) -> None:
    """Make the cell `(rows[i], lefts[i] + b)` alive for each bit `b` of `words[i]`."""
    for bits in end_bits(words) if life.shape else ():
        life._check_on_board(np.stack([rows, lefts + bits], axis=1))
    life._plane.set_words(rows - life._top, lefts - life._left, words)


def end_bits(words: Words) -> tuple[Integers, Integers]:
    """Return the lowest and the highest bit that is set in each word.

    >>> end_bits(np.array([0b0110, 2**63 + 1], np.uint64))
    (array([1, 0]), array([ 2, 63]))
    """
    smeared = words.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        smeared |= smeared >> shift
    lowest, highest = (
        np.bitwise_count(bits) - np.int64(1) for bits in (words ^ (words - 1), smeared)
    )
    return lowest, highest


def as_pair(name: str, value: Any, least: int) -> tuple[int, int]:
    """Check a shape or a cell."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise InvalidInput(f"{name} must be two whole numbers, not {brief(value)}") from None
    each = f"each number of {name}"
    return whole(each, first, least, FARTHEST), whole(each, second, least, FARTHEST)


def _blank(height: int, width: int) -> NDArray[np.bool_]:
    if max(height, 1) * max(width, 1) > MOST_PICTURE_CELLS:
        raise InvalidInput(
            f"a picture of {height:,} × {width:,} cells is too large: the most is"
            f" {MOST_PICTURE_CELLS:,} cells. Use a smaller area, or points for a sparse pattern."
        )
    return np.zeros((height, width), np.bool_)


def _array(value: Any) -> NDArray[Any]:
    """Return `value` as an array; one of objects if it is ragged."""
    try:
        return np.asarray(list(value) if isinstance(value, set | frozenset) else value)
    except ValueError:
        return np.array(None)


def _picture(cells: Any) -> NDArray[np.bool_]:
    array = _array(cells.strip("\r\n").splitlines() if isinstance(cells, str) else cells)
    if array.dtype.kind == "U" and array.ndim == 1:
        if strange := set("".join(array)) - set(". Oo*#"):
            raise InvalidInput(
                f"cells holds {min(strange)!r}: draw dead cells as . and live ones as O,"
                " or read a pattern file with load_life"
            )
        width = max(map(len, array))
        array = np.array([[letter not in ". " for letter in row.ljust(width)] for row in array])
    if array.shape == (0,):
        array = array.reshape(0, 0)
    if array.ndim != 2 or array.dtype.kind not in "biuf" or np.isnan(array).any():
        raise InvalidInput(
            f"cells must be a picture, with rows of 0 and 1 of equal length, not {brief(cells)}."
            " For a list of live cells use Life.from_points."
        )
    return array.astype(np.bool_, copy=False)


def _points(cells: Any) -> NDArray[np.integer[Any]]:
    array = _array(zipped(cells, 2, "cell"))
    if array.size == 0:
        return np.empty((0, 2), np.int64)
    if array.dtype.kind not in "iu" or array.ndim not in (1, 2) or array.shape[-1] != 2:
        raise InvalidInput(
            f"cells must be (row, col) pairs of whole numbers within {FARTHEST:,} of zero,"
            f" not {brief(cells)}"
        )
    return array.reshape(-1, 2)
