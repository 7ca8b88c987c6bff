"""The Map view: a distance field that follows the walls, the costs and the sources."""

import dataclasses
import math
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Cells, Scene
from brushfire.grid import Field, distance_field
from brushfire.render import palette
from brushfire.runtime.checks import one_of, real, whole
from brushfire.sims import landscapes
from brushfire.studio import limits
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import LEVELS, Cell, Ground, among, as_cell, shade_field
from brushfire.studio.views.race import race
from brushfire.studio.views.scenes import (
    CanvasView,
    SceneView,
    among_values,
    check_options,
    whole_within,
)

_LANDSCAPES = {
    "Rooms": landscapes.rooms,
    "Hills": landscapes.hills,
    "Maze": landscapes.maze,
    "Empty": landscapes.plain,
}
_GRID_DEFAULTS = {"moves": 4, "corners": "strict", "wrap": False}
_FIELD_DEFAULTS = {"limit": None, "toward": False, "start_values": None}
_MOST_DETAIL = 1 << 16
_BANDS = LEVELS // len(palette.CATEGORIES)  # the levels within each source's region


class MapView(SceneView):
    """Edits only change the map. The field is computed when a frame is wanted."""

    KIND = "map"
    PRESETS = tuple(_LANDSCAPES)
    SIZE = (33, 49)
    DISPLAY: ClassVar = {
        **CanvasView.DISPLAY,
        "mode": ("distances", among_values("distances", "flow", "nearest", "flee", "race")),
        "cost": (5, whole_within(2, 9)),
        "time": (1, lambda name, value: real(name, value, 0, 1)),
    }

    _hovered: Cell | None = None
    _window: tuple[int, ...] | None = None

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        return Scene("map", _LANDSCAPES[name](shape, seed), {"moves": 8}, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        if len(scene.sources):
            return scene
        ground = Ground(scene)
        source = ground.mainland(0.35, 0.22)
        goals = scene.goals if len(scene.goals) else ground.mainland(0.72, 0.86)
        return dataclasses.replace(scene, sources=source, goals=goals)

    def load(self, scene: Scene) -> None:
        limits.check_count("sources", len(scene.sources), limits.MOST_SOURCES)
        ground, options = Ground(scene), check_options(scene, _FIELD_DEFAULTS)
        field = distance_field(ground.grid, scene.sources, **options)
        self._ground, self._options, self._hovered = ground, options, None
        self._marks = {"source": scene.sources, "goal": scene.goals[:1]}
        self._changed(field)

    def scene(self) -> Scene:
        return Scene(
            "map",
            self._ground.cost.copy(),
            self._ground.grid_options,
            {
                name: value
                for name, value in self._options.items()
                if value != _FIELD_DEFAULTS[name]
            },
            sources=self._marks["source"],
            goals=self._marks["goal"],
        )

    def settings(self) -> Message:
        rules = {name: self._ground.grid_options.get(name, v) for name, v in _GRID_DEFAULTS.items()}
        return (
            super().settings() | rules | {name: self._options[name] for name in ("limit", "toward")}
        )

    def configure(self, name: str, value: Any) -> None:
        scene, part = self.scene(), "grid_options" if name in _GRID_DEFAULTS else "options"
        change: Message = {part: {**getattr(scene, part), name: value}}
        self.load(dataclasses.replace(scene, **change))

    def do_paint(self, tool: Any, start: Any, end: Any, first: Any) -> None:
        ground = self._ground
        cost = 0 if one_of("tool", tool, ("wall", "cost")) == "wall" else self.display["cost"]
        cells = self.brushed(start, end, ground.shape)
        if first:
            pressed = ground.cost[tuple(start)]
            self.is_erasing = bool(pressed > 1 if cost else pressed == 0)
        if cost:
            cells = ground.floor(cells)
        elif self.is_erasing:
            cells = cells[~among(cells, ground.floor(cells))]
        else:
            cells = cells[~among(cells, np.concatenate(list(self._marks.values())))]
        ground.paint(cells, 1 if self.is_erasing else cost)
        self._changed()

    def do_place(self, mark: Any, index: Any, cell: Any) -> None:
        """Move a mark, or with no `cell` remove it. No `index` adds a source; -1 is the last."""
        marks = self._marks[one_of("mark", mark, self._marks)]
        if mark == "goal" or not len(marks):
            index = 0
        elif index is None:
            index = len(marks)
        else:
            index = whole("index", index, -1, len(marks) - 1) % len(marks)
        new = marks[:0]
        if cell is not None:
            new = self._ground.nearest_floor(as_cell(cell, self._ground.shape))
        moved = np.concatenate([marks[:index], new, marks[index + 1 :]])
        limits.check_count("sources", len(moved), limits.MOST_SOURCES)
        self._marks[mark] = moved
        if mark == "source" and len(moved) != len(marks):
            self._options["start_values"] = None  # they went with the old list of sources
        self._changed(self._field if mark == "goal" else None)

    def do_clear(self) -> None:
        scene = self.scene()
        self.load(dataclasses.replace(scene, cost=landscapes.plain(self._ground.shape, 0)))

    def do_hover(self, cell: Any) -> None:
        self._hovered = None if cell is None else as_cell(cell, self._ground.shape)

    def do_look(self, window: Any, stride: Any) -> None:
        """Ask for numbers and arrows at every `stride`th cell of [top, left, bottom, right]."""
        if window is not None:
            edges = [whole("an edge", edge, 0, limits.MOST_SIDE) for edge in window]
            top, left, bottom, right = edges
            stride = whole("stride", stride, 1, limits.MOST_SIDE)
            whole(
                "the cells in sight", (bottom - top) * (right - left) // stride**2, 0, _MOST_DETAIL
            )
        self._window = None if window is None else (*edges, stride)

    def _changed(self, field: Field | None = None) -> None:
        self._field = field
        self._drawn: tuple[str, Field | None, Message] | None = None

    def frame(self) -> Message:
        mode = self.display["mode"]
        if self._drawn is None or self._drawn[0] != mode:
            self._drawn = (mode, *self._draw(mode))
        _, field, parts = self._drawn
        marks = {"sources": self._marks["source"].tolist(), "goals": self._marks["goal"].tolist()}
        frame = super().frame() | self._ground.parts() | marks | parts
        return frame if field is None else frame | self._hover(field) | self._detail(field, mode)

    def _draw(self, mode: str) -> tuple[Field | None, Message]:
        """Return the field that a mode shows, and its picture."""
        grid, (sources, goals) = self._ground.grid, self._marks.values()
        if mode == "race":
            return None, race(grid.passable, sources, goals)
        if self._field is None:
            self._field = distance_field(grid, sources, **self._options)
        field = self._field.flee() if mode == "flee" else self._field
        parts = shade_field(field) | {"reached": int(np.count_nonzero(field.reached))}
        if mode == "nearest":
            colours = (field.nearest % len(palette.CATEGORIES)).astype(np.uint8)
            bands = ((np.arange(LEVELS + 1) - 1) * _BANDS // LEVELS).astype(np.uint8)
            shades = (colours * _BANDS + bands[parts["shade"]] + 1) * field.reached
            parts |= {"shade": shades, "bands": _BANDS}
        for goal in goals.tolist():
            path = None if mode == "flee" else _way(field, goal)  # no flight leads to the goal
            parts |= {"goalCost": _finite(self._field[tuple(goal)]), "path": path}
        return field, parts

    def _hover(self, field: Field) -> Message:
        if (cell := self._hovered) is None:
            return {}
        hover = {
            "cell": cell,
            "value": _finite(field[cell]),
            "cost": self._ground.cost[cell].item(),
        }
        return {"hover": hover, "hoverPath": _way(field, cell)}

    def _detail(self, field: Field, mode: str) -> Message:
        if self._window is None:
            return {}
        top, left, bottom, right, stride = self._window
        part = np.s_[top:bottom:stride, left:right:stride]
        numbers = np.where(field.reached[part], field.distances[part], np.nan)
        arrows = field.directions[part].astype(np.int16) if mode in ("flow", "flee") else None
        return {"detail": [top, left, *numbers.shape, stride], "numbers": numbers, "arrows": arrows}


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _way(field: Field, cell: Any) -> Cells | None:
    path = field.path(tuple(cell))
    return None if path is None else np.asarray(path.cells, np.int16)
