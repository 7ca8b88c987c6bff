"""The Life view."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np

from brushfire.formats.patterns import dump_rle, parse_life
from brushfire.formats.scene import Cells, Scene
from brushfire.runtime.checks import one_of, whole
from brushfire.sims.ground import Mask
from brushfire.sims.life import Life
from brushfire.studio import limits, uploads
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import FARTHEST
from brushfire.studio.views.scenes import check_options
from brushfire.studio.views.simulation import Simulation

_PATTERNS = {
    "Glider gun": "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",  # Gosper's
    "R-pentomino": "b2o$2o$bo!",
    "Acorn": "bo$3bo$2o2b3o!",
}
_DEFAULTS = {"rule": "B3/S23", "edges": "open", "shape": None, "origin": (0, 0), "tick": 0}
_MOST_PIXELS = 4096


class LifeView(Simulation):
    """A `Life`. The plane has no end, so the page says which window of it to send."""

    KIND = "life"
    PRESETS = (*_PATTERNS, "Soup")
    SIZE = (48, 72)
    MOVING = ("points",)

    _window: tuple[int, ...] | None = None
    _is_steady = False  # whether the last tick left the population as it was
    _is_still = False  # whether it left every cell so

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        if name == "Soup":
            return uploads.of_pattern(Life.soup(shape, seed=seed, edges="wrap"))
        return uploads.of_life(parse_life(_PATTERNS[name]))

    def load(self, scene: Scene) -> None:
        limits.check_count("live cells", len(scene.points), limits.MOST_LIVE_CELLS)
        options = check_options(scene, _DEFAULTS)
        self._life, self._is_still = Life.from_points(scene.points, **options), False

    def scene(self) -> Scene:
        return uploads.of_life(self._life)

    def fitted(self, scene: Scene, start: Scene) -> Scene:
        return dataclasses.replace(scene, options={**scene.options, "tick": start.options["tick"]})

    def settings(self) -> Message:
        return super().settings() | {"rule": self._life.rule, "edges": self._life.edges}

    def configure(self, name: str, value: Any) -> None:
        scene = self.scene()
        options = {**scene.options, name: value}
        if name == "edges":
            start = self.start_scene()  # Restart must fit the board too
            top, left, bottom, right = self._box(start.points if start else None)
            board = {"shape": (bottom - top, right - left), "origin": (top, left)}
            options |= {"shape": None} if value == "open" else board
        self.load(dataclasses.replace(scene, options=options))

    def step(self) -> None:
        limits.check_count("live cells", self._life.population, limits.MOST_LIVE_CELLS)
        life = self._life
        population, points = life.population, life.points if self._is_steady else None
        life.step()
        self._is_steady = life.population == population
        self._is_still = points is not None and np.array_equal(points, life.points)

    def counts(self) -> tuple[int, ...]:
        return self._life.tick, self._life.population

    def ending(self) -> str | None:
        life = self._life
        if not life.population and not life.rule.startswith("B0"):
            return "Every cell has died." if life.tick else "Nothing is alive. Draw some cells."
        return "The pattern has stopped changing." if self._is_still else None

    def do_clear(self) -> None:
        self._life.clear()
        self._is_still = False
        self.forget()

    def files(self) -> dict[str, bytes]:
        return super().files() | {"rle": dump_rle(self._life)}

    def do_look(self, window: Any, stride: Any) -> None:
        """Ask for [top, left, bottom, right], with `stride` × `stride` cells to a pixel."""
        top, left, bottom, right = (
            whole("an edge", at, -2 * FARTHEST, 2 * FARTHEST) for at in window
        )
        stride = whole("stride", stride, 1, FARTHEST)
        rows, cols = (-(-side // stride) for side in (bottom - top, right - left))
        self._window = (
            top,
            left,
            *(whole("a side", n, 1, _MOST_PIXELS) for n in (rows, cols)),
            stride,
        )

    def do_paint(self, tool: Any, start: Any, end: Any) -> None:
        life, cells = self._life, self.brushed(start, end, None)
        for axis, side in enumerate(life.shape or ()):
            along = cells[:, axis] - life.origin[axis]
            cells = cells[(along >= 0) & (along < side)] if side else cells
        if one_of("tool", tool, ("draw", "erase")) == "draw":
            life.set_cells(cells)
            if self._start:
                self.add_to_start("points", cells[~_among(cells, self._start.points)])
        else:
            self.erase_from_start("points", partial(self._are_erased, cells))
            life.set_cells(cells, False)
        self._is_still = False

    def _are_erased(self, stroke: Cells, points: Cells) -> Mask:
        """Say which of the start's `points` are under a stroke and alive, so seen to be erased."""
        is_under = _among(points, stroke)
        return is_under & _among(points, self._life.points) if is_under.any() else is_under

    def _box(self, more: Cells | None = None) -> list[int]:
        """Return the board or, along a side without end, room around the cells and any `more`."""
        life = self._life
        bounds, box = life.bounds or (0, 0, 1, 1), [0] * 4
        if more is not None and len(more):
            cells = np.concatenate([life.points, more])
            bounds = (*cells.min(axis=0).tolist(), *(np.ptp(cells, axis=0) + 1).tolist())
        for axis, side in enumerate(life.shape or (0, 0)):
            size = side or max(bounds[axis + 2] * 5 // 4, self.SIZE[axis])
            box[axis] = life.origin[axis] if side else bounds[axis] - (size - bounds[axis + 2]) // 2
            box[axis + 2] = box[axis] + size
        return box

    def frame(self) -> Message:
        life = self._life
        frame = super().frame() | {"box": self._box(), "isOpen": not all(life.shape or (0,))}
        frame["board"] = life.shape and [*life.origin, *life.shape]
        if self._window:
            top, left, rows, cols, stride = self._window
            alive = life.window(top, left, rows, cols, scale=stride).view(np.uint8)
            frame |= {"window": self._window, "alive": alive}
        return frame


def _among(cells: Cells, others: Cells) -> Mask:
    """Say of each of `cells`, on the endless plane, whether it is one of `others`."""
    return np.isin(cells @ (1, 1j), others @ (1, 1j))
