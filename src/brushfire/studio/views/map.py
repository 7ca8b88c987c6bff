"""The Map view: a distance field that follows the walls, the costs and the sources."""

import dataclasses
import math
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Cells, Scene
from brushfire.grid import Field, distance_field, find_path, mazes
from brushfire.runtime.checks import one_of, real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims import landscapes
from brushfire.studio import limits
from brushfire.studio.protocol import Message
from brushfire.studio.scale import Scale
from brushfire.studio.views import detail
from brushfire.studio.views.canvas import CanvasView, among_values, whole_within
from brushfire.studio.views.ground import Cell, Ground, among, as_cell
from brushfire.studio.views.race import RACERS, race
from brushfire.studio.views.scenes import SceneView, check_options
from brushfire.studio.views.shading import shade_field

_LANDSCAPES = {
    "Rooms": landscapes.rooms,
    "Hills": landscapes.hills,
    "Maze": landscapes.maze,
    "Empty": landscapes.plain,
}
_GRID_DEFAULTS = {"moves": 4, "corners": "strict", "wrap": False}
_FIELD_DEFAULTS = {"limit": None, "toward": False, "start_values": None}
_SOURCE_COLOURS = 255  # as in js/views/field.js
_WIDEST_OPENINGS = 0.25  # of the border, for a map to count as a maze


class MapView(SceneView):
    """Edits only change the map. The field is computed when a frame is wanted."""

    KIND = "map"
    PRESETS = tuple(_LANDSCAPES)
    SIZE = (34, 50)  # hexagons wrap only at an even height
    DISPLAY: ClassVar = {
        **CanvasView.DISPLAY,
        "mode": ("distances", among_values("distances", "flow", "nearest", "flee", "race")),
        "anyAngle": (False, among_values(True, False)),
        "first": ("breadth", among_values(*RACERS)),
        "second": ("astar", among_values(*RACERS)),
        "cost": (5, whole_within(2, 9)),
        "time": (1, lambda name, value: real(name, value, 0, 1)),
    }
    EDITS: ClassVar = (*SceneView.EDITS, "place")

    _hovered: Cell | None = None
    _window: detail.Window | None = None

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        return Scene("map", _LANDSCAPES[name](shape, seed), {"moves": 8}, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        if len(scene.sources):
            return scene
        if maze := _at_openings(scene):
            return maze
        ground = Ground(scene)
        goals = scene.goals if len(scene.goals) else ground.mainland(0.72, 0.86)
        return dataclasses.replace(scene, sources=ground.mainland(0.35, 0.22), goals=goals)

    def load(self, scene: Scene) -> None:
        limits.check_count("sources", len(scene.sources), limits.MOST_MARKS)
        limits.check_count("goals", len(scene.goals), limits.MOST_MARKS)
        ground, options = Ground(scene), check_options(scene, _FIELD_DEFAULTS)
        field = distance_field(ground.grid, scene.sources, **options)
        self._scale = Scale(ground.grid)
        self._ground, self._options, self._hovered = ground, options, None
        self._marks = {"source": scene.sources, "goal": scene.goals}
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
        if isinstance(rules["moves"], dict):
            rules["moves"] = list(rules["moves"])
        limit = self._options["limit"]
        field = {
            "limit": limit and round(limit * self._scale.factor, 8),
            "toward": self._options["toward"],
        }
        any_angle = {"anyAngle": self.display["anyAngle"] and self._has_angles()}
        return super().settings() | rules | field | any_angle

    def configure(self, name: str, value: Any) -> None:
        scene, part = self.scene(), "grid_options" if name in _GRID_DEFAULTS else "options"
        if name == "limit" and value is not None and self._scale.factor != 1:
            value = round(real(name, value) / self._scale.factor, 9)
        change: Message = {part: {**getattr(scene, part), name: value}}
        rules, rows = change.get("grid_options", {}), self._ground.shape[0]
        if rules.get("moves") == "hex" and rules.get("wrap") is True and rows % 2:
            raise InvalidInput(f"hexagons wrap only on an even number of rows, not {rows:,}")
        self.load(dataclasses.replace(scene, **change))

    def do_paint(self, tool: Any, start: Any, end: Any) -> None:
        ground = self._ground
        cells = self.brushed(start, end, ground.shape)
        if one_of("tool", tool, ("wall", "cost", "erase")) == "wall":
            ground.paint(cells[~among(cells, np.concatenate(list(self._marks.values())))], 0)
        elif tool == "cost":
            ground.paint(ground.floor(cells), self.display["cost"])
        else:
            ground.paint(cells, 1)
        self._changed()

    def do_place(self, mark: Any, index: Any, cell: Any) -> None:
        """Move a mark, or with no `cell` remove it. No `index` adds one; -1 is the last."""
        marks = self._marks[one_of("mark", mark, self._marks)]
        if index is None or not len(marks):
            index = len(marks)
        else:
            index = whole("index", index, -1, len(marks) - 1) % len(marks)
        new = marks[:0]
        if cell is not None:
            new = self._ground.nearest_floor(as_cell(cell, self._ground.shape))
        moved = np.concatenate([marks[:index], new, marks[index + 1 :]])
        limits.check_count(f"{mark}s", len(moved), limits.MOST_MARKS)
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
        """Ask for numbers and arrows, one to a square of `stride` cells, within a window."""
        self._window = None if window is None else detail.checked_window(window, stride)

    def _changed(self, field: Field | None = None) -> None:
        self._field = field
        self._drawn: tuple[list[Any], Field | None, Message] | None = None

    def frame(self) -> Message:
        mode, *_ = chosen = [self.display[name] for name in ("mode", "anyAngle", "first", "second")]
        if self._drawn is None or self._drawn[0] != chosen:
            self._drawn = (chosen, *self._draw(mode))
        _, field, parts = self._drawn
        marks = {"sources": self._marks["source"].tolist(), "goals": self._marks["goal"].tolist()}
        frame = super().frame() | self._ground.parts() | marks | parts
        frame |= self._scale.parts() | {"hasAngles": self._has_angles()}
        if field is not None and self._window is not None:
            frame |= detail.within(
                self._window, field, self._scale.factor, mode in ("flow", "flee")
            )
        return frame if field is None else frame | self._hover(field)

    def _draw(self, mode: str) -> tuple[Field | None, Message]:
        """Return the field that a mode shows, and its picture."""
        grid, (sources, goals) = self._ground.grid, self._marks.values()
        if mode == "race":
            racers = [self.display["first"], self.display["second"]]
            return None, race(grid, sources, goals, racers, self._scale.factor)
        if self._field is None:
            self._field = distance_field(grid, sources, **self._options)
        field = self._field.flee() if mode == "flee" else self._field
        parts = shade_field(field, self._scale.factor) | {
            "reached": int(np.count_nonzero(field.reached))
        }
        if mode == "nearest":
            parts["nearest"] = (field.nearest % _SOURCE_COLOURS).astype(np.uint8)
        if len(goals):
            goal = goals[self._field.distances[tuple(goals.T)].argmin()].tolist()
            path = None if mode == "flee" else _way(field, goal)  # no flight leads to the goal
            parts |= {"goal": goal, "goalCost": self._distance(self._field, goal), "path": path}
            if path is not None and self.display["anyAngle"] and self._has_angles():
                parts |= self._at_any_angle(path)
        return field, parts

    def _has_angles(self) -> bool:
        """Say whether the map's rules allow routes at any angle."""
        return self._ground.grid.moves in (4, 8, 16)

    def _at_any_angle(self, path: Cells) -> Message:
        """Return the `route` in straight legs between a path's ends, and its cost."""
        start, goal = map(tuple, path[[0, -1]].tolist())
        route = find_path(self._ground.grid, start, goal, any_angle=True)
        assert route is not None
        return {"route": np.asarray(route, np.int16), "routeCost": route.cost * self._scale.factor}

    def _distance(self, field: Field, cell: Any) -> float | None:
        distance = field[tuple(cell)]
        return distance * self._scale.factor if math.isfinite(distance) else None

    def _hover(self, field: Field) -> Message:
        if (cell := self._hovered) is None:
            return {}
        hover = {
            "cell": cell,
            "point": self._scale.frame and self._scale.frame.to_metres(cell),
            "value": self._distance(field, cell),
            "cost": self._ground.cost[cell].item(),
        }
        return {"hover": hover, "hoverPath": _way(field, cell)}


def _at_openings(scene: Scene) -> Scene | None:
    """Return a maze with its source and goal where `brushfire path` puts them, if it is one."""
    assert scene.cost is not None
    grid, goals = scene.grid(), [tuple(goal) for goal in scene.goals.tolist()]
    outline = mazes.inset_maze(grid, goals)
    runs = mazes.openings(grid, outline)
    free = [[mazes.middle(run)] for run in runs if set(goals).isdisjoint(run)]
    is_walled = sum(map(len, runs)) <= _WIDEST_OPENINGS * 2 * sum(grid.shape)
    if not is_walled or len(free) != (1 if goals else 2):
        return None
    mazes.close_margin(grid, outline)
    return dataclasses.replace(
        scene,
        cost=scene.cost * grid.passable,
        sources=np.array(free[0]),
        goals=np.array(goals or free[-1]),
    )


def _way(field: Field, cell: Any) -> Cells | None:
    path = field.path(tuple(cell))
    return None if path is None else np.asarray(path, np.int16)
