"""The Map view: a distance field that follows the walls, the costs and the sources."""

import dataclasses
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Scene
from brushfire.grid import Field, Grid
from brushfire.grid.flooding.query import check_flag
from brushfire.runtime.checks import one_of, real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims import landscapes
from brushfire.studio import limits
from brushfire.studio.protocol import Message
from brushfire.studio.scale import Scale
from brushfire.studio.views import detail
from brushfire.studio.views.canvas import CanvasView, among_values, whole_within
from brushfire.studio.views.ground import Cell, Ground, among, as_cell
from brushfire.studio.views.maze import InsetMaze, at_openings
from brushfire.studio.views.race import RACERS, race
from brushfire.studio.views.scenes import SceneView, Snapshot, check_options
from brushfire.studio.views.shading import shade_field
from brushfire.studio.views.survey import FIELD_DEFAULTS, Survey

_LANDSCAPES = {
    "Rooms": landscapes.rooms,
    "Hills": landscapes.hills,
    "Maze": landscapes.maze,
    "Empty": landscapes.plain,
}
_GRID_DEFAULTS = {"moves": 4, "corners": "strict", "wrap": False}
_OPTION_DEFAULTS = {**FIELD_DEFAULTS, "inside_maze": False}
_FLOODED = 1  # the wavefront's time on a map that has just been opened
_SOURCE_COLOURS = 255  # as in js/views/field.js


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
        "time": (_FLOODED, lambda name, value: real(name, value, 0, 1)),
    }
    EDITS: ClassVar = (*SceneView.EDITS, "place")

    _hovered: Cell | None = None
    _window: detail.Window | None = None

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        return Scene("map", _LANDSCAPES[name](shape, seed), {"moves": 8}, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        if len(scene.sources):
            return scene
        if maze := at_openings(scene):
            return maze
        ground = Ground(scene)
        goals = scene.goals if len(scene.goals) else ground.mainland(0.72, 0.86)
        return dataclasses.replace(scene, sources=ground.mainland(0.35, 0.22), goals=goals)

    def load(self, scene: Scene) -> None:
        limits.check_count("sources", len(scene.sources), limits.MOST_MARKS)
        limits.check_count("goals", len(scene.goals), limits.MOST_MARKS)
        ground, options = Ground(scene), check_options(scene, _OPTION_DEFAULTS)
        check_flag("inside_maze", options["inside_maze"])
        scale = Scale(ground.grid)
        survey = Survey(ground.grid, scene.sources, options, scale.factor)
        self._ground, self._options, self._scale, self._hovered = ground, options, scale, None
        self._marks = {"source": scene.sources, "goal": scene.goals}
        self._repainted()
        self._changed(survey)

    def open(self, scene: Scene) -> None:
        super().open(dataclasses.replace(scene, display={"time": _FLOODED, **scene.display}))

    def return_to(self, snapshot: Snapshot) -> None:
        if snapshot.epoch != self.epoch:
            self.display["time"] = _FLOODED
        super().return_to(snapshot)

    def scene(self) -> Scene:
        return Scene(
            "map",
            self._ground.cost.copy(),
            self._ground.grid_options,
            {
                name: value
                for name, value in self._options.items()
                if value != _OPTION_DEFAULTS[name]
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
            "inside_maze": self._options["inside_maze"],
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
        self._repainted()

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
        self._changed(self._survey if mark == "goal" else None)

    def do_clear(self) -> None:
        scene = self.scene()
        self.load(dataclasses.replace(scene, cost=landscapes.plain(self._ground.shape, 0)))

    def do_hover(self, cell: Any) -> None:
        self._hovered = None if cell is None else as_cell(cell, self._ground.shape)

    def do_look(self, window: Any, stride: Any) -> None:
        """Ask for numbers and arrows, one to a square of `stride` cells, within a window."""
        self._window = None if window is None else detail.checked_window(window, stride)

    def _repainted(self) -> None:
        cost = self._ground.cost
        self._maze = InsetMaze(self._ground.grid)
        self._is_priced = self._ground.grid.cost is not None and bool((cost != (cost > 0)).any())
        self._changed()

    def _changed(self, survey: Survey | None = None) -> None:
        self._survey = survey
        self._drawn: tuple[list[Any], Field | None, Message] | None = None

    def _is_in_maze(self) -> bool:
        """Say whether the sources and the goals are in a maze that has a margin."""
        return self._maze.holds(np.concatenate(list(self._marks.values())))

    def _walked(self) -> Grid:
        """Return the grid that is searched. The map itself never loses a maze's margin."""
        stays_inside = self._options["inside_maze"] and self._is_in_maze()
        return self._maze.inside if stays_inside else self._ground.grid

    def _surveyed(self) -> Survey:
        grid = self._walked()
        if self._survey is None or self._survey.grid is not grid:
            self._survey = Survey(grid, self._marks["source"], self._options, self._scale.factor)
        return self._survey

    def frame(self) -> Message:
        mode, *_ = chosen = [self.display[name] for name in ("mode", "anyAngle", "first", "second")]
        if self._drawn is None or self._drawn[0] != chosen:
            self._drawn = (chosen, *self._draw(mode))
        _, field, parts = self._drawn
        marks = {"sources": self._marks["source"].tolist(), "goals": self._marks["goal"].tolist()}
        frame = super().frame() | self._ground.parts() | marks | parts
        frame |= self._scale.parts(self._is_priced)
        frame |= {"hasAngles": self._has_angles(), "isInMaze": self._is_in_maze()}
        if field is not None and self._window is not None:
            frame |= detail.within(
                self._window, field, self._scale.factor, mode in ("flow", "flee")
            )
        return frame if field is None else frame | self._hover(field)

    def _draw(self, mode: str) -> tuple[Field | None, Message]:
        """Return the field that a mode shows, and its picture."""
        sources, goals = self._marks.values()
        if mode == "race":
            racers = [self.display["first"], self.display["second"]]
            return None, race(self._walked(), sources, goals, racers, self._scale.factor)
        survey, is_fleeing = self._surveyed(), mode == "flee"
        field = survey.field.flee() if is_fleeing else survey.field
        parts = shade_field(field, self._scale.factor) | {
            "reached": int(np.count_nonzero(field.reached))
        }
        if mode == "nearest":
            parts["nearest"] = (field.nearest % _SOURCE_COLOURS).astype(np.uint8)
        if len(goals):
            any_angle = self.display["anyAngle"] and self._has_angles() and not is_fleeing
            parts |= survey.to_nearest(goals, any_angle)
            if is_fleeing:
                parts["path"] = None  # no flight leads to the goal
        return field, parts

    def _has_angles(self) -> bool:
        """Say whether the map's rules allow routes at any angle."""
        return self._ground.grid.moves in (4, 8, 16)

    def _hover(self, field: Field) -> Message:
        if (cell := self._hovered) is None:
            return {}
        hover = {
            "cell": cell,
            "point": self._scale.frame and self._scale.frame.to_metres(cell),
            "value": None,
            "cost": self._ground.cost[cell].item(),
        }
        if (path := field.path(cell)) is None:
            why_not = self._surveyed().why_unreached(cell) if hover["cost"] else "wall"
            return {"hover": hover | {"whyNot": why_not}}
        hover |= {"value": path.cost * self._scale.factor, "length": path.length}
        return {"hover": hover, "hoverPath": np.asarray(path, np.int16)}
