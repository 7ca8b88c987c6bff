"""The `Balls` model."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.runtime.checks import brief, one_of, real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.balls import overlaps, pairs, ticks
from brushfire.sims.balls.buckets import Floats
from brushfire.sims.balls.pairs import METHODS, MOST_BALLS, as_length, as_vectors
from brushfire.sims.shows import Figures, Show, Shown

_MOST_SPEED = 1e12  # radii a tick: beyond this, a float is too coarse for the moment of a bounce
_COVER = 0.15  # the share of a default box that the balls cover
_ASPECT = 1.5
_SPEED = 0.25  # radii a tick, by default


class Balls(Shown):
    """Equal discs of unit mass in a box, with elastic collisions.

    `count` balls are scattered without overlap, each moving `speed` a tick in a random direction.
    By default that is a quarter of the radius, and the `(height, width)` of the `box` is such that
    the balls cover 15% of it. Positions and velocities are `(down, right)`, as cells are.

    >>> balls = Balls(500, seed=1)
    >>> before = balls.energy
    >>> balls.step(100)
    >>> balls.collisions > 0, round(balls.energy / before, 9)
    (True, 1.0)
    """

    _may_overlap: bool  # balls have been added since the last tick
    _bucket_tests: int | None  # counted when asked for

    def __init__(
        self,
        count: int = 200,
        *,
        radius: float = 1.0,
        box: tuple[float, float] | None = None,
        speed: float | None = None,
        method: str = "buckets",
        seed: int | None = None,
    ) -> None:
        count = whole("count", count, 0, MOST_BALLS)
        self._radius = as_length("radius", radius)
        self._box = _default_box(count, self._radius) if box is None else _box(box, self._radius)
        self._speed = _SPEED * self._radius if speed is None else real("speed", speed, 0)
        self._check_speed("speed", self._speed)
        self.method = method
        self._random = np.random.default_rng(None if seed is None else whole("seed", seed, 0))
        self.clear()
        self._positions, self._velocities = self._scatter(count), self._headings(count)

    @classmethod
    def from_arrays(
        cls,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        box: tuple[float, float],
        radius: float = 1.0,
        method: str = "buckets",
    ) -> Self:
        """Start from n×2 arrays, which are copied.

        >>> balls = Balls.from_arrays([(5, 2), (5, 8)], [(0, 1), (0, 0)], box=(10, 20))
        >>> balls.step(5)
        >>> balls.velocities.tolist()
        [[0.0, 0.0], [0.0, 1.0]]
        """
        balls = cls(0, radius=radius, box=box, method=method, seed=0)
        balls.add(positions, velocities)
        return balls

    def step(self, n: int = 1) -> None:
        """Advance `n` ticks, with each bounce at its exact moment. Ctrl-C leaves no tick half done.

        >>> balls = Balls.from_arrays([(5, 100), (5, 900)], [(0, 500), (0, -500)], box=(10, 1000))
        >>> balls.step()
        >>> balls.collisions, balls.positions.round(6).tolist()
        (1, [[5.0, 398.0], [5.0, 602.0]])
        """
        for _ in range(whole("n", n, 0)):
            places = self._positions
            if self._may_overlap:
                places = overlaps.parted(places, self._radius, self._box)
            self._positions, self._velocities, bounces = ticks.advance(
                places, self._velocities, self._radius, self._box, self._method
            )
            self._tick += 1
            self._collisions += bounces
            self._may_overlap, self._bucket_tests = False, None

    def add(self, positions: ArrayLike, velocities: ArrayLike | None = None) -> None:
        """Add a ball, or many; without `velocities`, in random directions.

        A ball that overlaps a wall is moved clear of it. Balls that overlap each other are moved
        apart as the next tick begins.

        >>> balls = Balls(0, box=(10, 10))
        >>> balls.add((0, 4), (0.5, 0))
        >>> balls.positions.tolist()
        [[1.0, 4.0]]
        """
        places = as_vectors("positions", positions)
        inside = ((places >= 0) & (places <= self._box)).all(axis=1)
        if not inside.all():
            raise InvalidInput(
                f"position {tuple(places[inside.argmin()].tolist())} is outside the box, which runs"
                f" from (0, 0) to {self._box}"
            )
        self._check_room(whole("count", self.count + len(places), 0, MOST_BALLS))
        if velocities is None:
            velocities = self._headings(len(places))
        moves = as_vectors("velocities", velocities)
        if len(moves) != len(places):
            raise InvalidInput(
                f"there are {len(places):,} positions and {len(moves):,} velocities:"
                " give one of each for every ball"
            )
        self._check_speed("velocities", abs(moves).max(initial=0))
        places = places.clip(self._radius, np.subtract(self._box, self._radius))
        self._positions, self._velocities = (
            np.concatenate([self._positions, places]),
            np.concatenate([self._velocities, moves]),
        )
        self._may_overlap, self._bucket_tests = True, None

    def clear(self) -> None:
        """Remove every ball, and go back to tick 0."""
        self._positions, self._velocities = np.empty((0, 2)), np.empty((0, 2))
        self._tick = self._collisions = 0
        self._may_overlap, self._bucket_tests = False, None

    @property
    def tick(self) -> int:
        """The ticks that have passed."""
        return self._tick

    @property
    def count(self) -> int:
        """The number of balls."""
        return len(self._positions)

    @property
    def radius(self) -> float:
        """The radius of every ball."""
        return self._radius

    @property
    def box(self) -> tuple[float, float]:
        """The height and width of the box, whose top-left corner is (0, 0)."""
        return self._box

    @property
    def method(self) -> str:
        """`"buckets"` or `"all-pairs"`. It may be changed at any time, and the run is the same."""
        return self._method

    @method.setter
    def method(self, method: str) -> None:
        self._method = one_of("method", method, METHODS)

    @property
    def positions(self) -> Floats:
        """The centres, as a read-only n×2 copy."""
        return _snapshot(self._positions)

    @property
    def velocities(self) -> Floats:
        """The distances moved in a tick, as a read-only n×2 copy."""
        return _snapshot(self._velocities)

    @property
    def energy(self) -> float:
        """The total kinetic energy."""
        return float(np.square(self._velocities).sum()) / 2

    @property
    def collisions(self) -> int:
        """How many times two balls have bounced off each other."""
        return self._collisions

    @property
    def bucket_size(self) -> float:
        """The side of a bucket: one diameter."""
        return 2 * self._radius

    @property
    def pair_tests(self) -> dict[str, int]:
        """The distances that each method measures to find the balls that touch now.

        >>> Balls(1000, seed=1).pair_tests["all-pairs"]
        499500
        """
        if self._bucket_tests is None:
            self._bucket_tests = pairs.bucket_tests(self._positions, 2 * self._radius)
        return {"buckets": self._bucket_tests, "all-pairs": math.comb(self.count, 2)}

    def _capacity(self) -> tuple[int, int]:
        """Return the rows and columns of balls that fit side by side."""
        height, width = (side / (2 * self._radius) for side in self._box)
        return int(height), int(width)

    def _check_room(self, count: int) -> None:
        if count > (most := math.prod(self._capacity())):
            raise InvalidInput(
                f"there is no room for {count:,} balls of radius {self._radius:g} in a box of"
                f" {self._box[0]:g} × {self._box[1]:g}, which takes {most:,}:"
                " use fewer or smaller balls, or a larger box"
            )

    def _check_speed(self, name: str, speed: float) -> None:
        if not speed <= (most := _MOST_SPEED * self._radius):
            raise InvalidInput(
                f"{name} must be at most {most:g} a tick for balls of radius {self._radius:g},"
                f" not {speed:g}: use a lower speed and more ticks"
            )

    def _scatter(self, count: int) -> Floats:
        """Put each ball somewhere within its own cell of a lattice, so that none overlap."""
        self._check_room(count)
        most_rows, most_cols = self._capacity()
        cells = 2 * count + 1  # with half of them empty, the lattice does not show
        rows = min(math.ceil(math.sqrt(cells * self._box[0] / self._box[1])), most_rows, cells)
        cols = min(-(-cells // rows), most_cols)
        rows = min(-(-cells // cols), most_rows)
        # In order, so that balls that are near each other begin near each other in memory.
        chosen = np.sort(self._random.choice(rows * cols, count, replace=False, shuffle=False))
        pitch = np.divide(self._box, (rows, cols))
        places: Floats = np.stack(np.divmod(chosen, cols), axis=1) * pitch + self._radius
        places += self._random.random((count, 2)) * (pitch - 2 * self._radius)
        return places.clip(self._radius, np.subtract(self._box, self._radius), out=places)

    def _headings(self, count: int) -> Floats:
        angles = self._random.random(count) * math.tau
        return np.stack([self._speed * np.sin(angles), self._speed * np.cos(angles)], axis=1)

    def _show(self) -> Show:
        def figures() -> Figures:
            tests = self.pair_tests[self.method]
            return {"collisions": self.collisions, "energy": self.energy, "pair_tests": tests}

        def picture(rows: int, cols: int) -> NDArray[np.uint8]:
            """Draw the balls, brighter the faster they are."""
            from brushfire.render.discs import draw_discs

            usual = math.sqrt(2 * self.energy / max(self.count, 1)) or 1.0
            heat = 0.25 + 0.4 * np.hypot(*self.velocities.T) / usual
            return draw_discs(self.positions, self.radius, self.box, heat, (rows, cols))

        return Show(self, figures, picture)

    def __repr__(self) -> str:
        return f"<Balls: {self.count} in {self._box[0]:g} × {self._box[1]:g}, tick {self._tick}>"


def _default_box(count: int, radius: float) -> tuple[float, float]:
    height = radius * math.ceil(math.sqrt(max(count, 10) * math.pi / _COVER / _ASPECT))
    return height, height * _ASPECT


def _box(box: Any, radius: float) -> tuple[float, float]:
    try:
        height, width = box
    except (TypeError, ValueError):
        raise InvalidInput(f"box must be (height, width), not {brief(box)}") from None
    sides = as_length("the box's height", height), as_length("the box's width", width)
    if min(sides) <= 2 * radius:
        raise InvalidInput(
            f"a ball of radius {radius:g} cannot move in a box of {sides[0]:g} × {sides[1]:g}:"
            " make each side more than twice the radius"
        )
    return sides


def _snapshot(array: Floats) -> Floats:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
