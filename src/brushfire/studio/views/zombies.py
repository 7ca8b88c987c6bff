"""The Zombies view."""

import dataclasses
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Cells, Scene
from brushfire.runtime.checks import one_of, whole
from brushfire.sims import landscapes
from brushfire.sims.pursuit import Pursuit
from brushfire.sims.pursuit.rules import Rules
from brushfire.studio import limits
from brushfire.studio.faults import blame
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import Ground, among, shade_field
from brushfire.studio.views.player import Player, Simulation
from brushfire.studio.views.scenes import among_values, check_options

OVERLAY = (None, among_values(None, "zombies", "humans"))

_LANDSCAPES = {
    "City": landscapes.blocks,
    "Hills": landscapes.hills,
    "Maze": landscapes.maze,
    "Empty": landscapes.plain,
}
_LISTS = {"human": "humans", "zombie": "zombies", "exit": "exits"}
_FLOOR_FOR_A_HUMAN, _HUMANS_FOR_A_ZOMBIE = 22, 14
_MOST_UNASKED = 2000  # humans


def crowd(humans: Cells, zombies: Cells, width: int) -> Message:
    """Return the numbers of the cells that hold only `humans`, only `zombies`, and `both`."""
    mortal, undead = ((cells @ (width, 1)).astype(np.int32) for cells in (humans, zombies))
    is_shared = np.isin(mortal, undead)
    both = mortal[is_shared]
    return {"humans": mortal[~is_shared], "zombies": undead[~np.isin(undead, both)], "both": both}


class ZombiesView(Simulation):
    """A `Pursuit`."""

    KIND = "zombies"
    PRESETS = tuple(_LANDSCAPES)
    SIZE = (38, 58)
    DISPLAY: ClassVar = {**Player.DISPLAY, "overlay": OVERLAY}

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        cost, options = (
            _LANDSCAPES[name](shape, seed),
            {"catch": "turn", "human_speed": 0.6, "human_sight": 5},
        )
        return Scene("zombies", cost, options=options, seed=seed, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        assert scene.cost is not None
        if len(scene.humans) or len(scene.zombies) or not scene.cost.any():
            return scene
        humans = min(int(np.count_nonzero(scene.cost)) // _FLOOR_FOR_A_HUMAN + 1, _MOST_UNASKED)
        return _scattered(scene, humans, humans // _HUMANS_FOR_A_ZOMBIE + 1)

    def load(self, scene: Scene) -> None:
        limits.check_count("agents", len(scene.humans) + len(scene.zombies), limits.MOST_AGENTS)
        ground, rules = Ground(scene), check_options(scene, vars(Rules()))
        self._chase = Pursuit(
            ground.grid, scene.humans, scene.zombies, seed=scene.seed, exits=scene.exits, **rules
        )
        self._ground = ground

    def scene(self) -> Scene:
        chase = self._chase
        return Scene(
            "zombies",
            self._ground.cost.copy(),
            self._ground.grid_options,
            dict(vars(chase.rules)),
            chase.seed,
            humans=chase.humans,
            zombies=chase.zombies,
            exits=chase.exits,
        )

    def settings(self) -> Message:
        return super().settings() | vars(self._chase.rules) | {"seed": self._chase.seed}

    def configure(self, name: str, value: Any) -> None:
        if name == "seed":
            self.load(dataclasses.replace(self.scene(), seed=value))
            self.forget()
        else:
            self._chase.change_rules(**{name: value})

    def step(self) -> None:
        self._chase.step()

    def counts(self) -> tuple[int, ...]:
        chase = self._chase
        return chase.tick, chase.survivors, chase.zombie_count, chase.escaped

    def is_over(self) -> bool:
        return self._chase.ended is not None

    def do_flee(self) -> None:
        self.pause()
        self.record()
        self._chase.move_humans()

    def do_stalk(self) -> None:
        self.pause()
        self.record()
        self._chase.move_zombies()

    def do_clear(self) -> None:
        now, cost = self.scene(), landscapes.plain(self._ground.shape, 0)
        self.load(Scene("zombies", cost, now.grid_options, now.options, now.seed))
        self.forget()

    def do_scatter(self, humans: Any, zombies: Any) -> None:
        with blame("humans"):
            humans = whole("humans", humans, 0, limits.MOST_AGENTS)
        with blame("zombies"):
            zombies = whole("zombies", zombies, 0, limits.MOST_AGENTS - humans)
        self.load(_scattered(self.scene(), humans, zombies))
        self.forget()

    def do_paint(self, tool: Any, start: Any, end: Any, first: Any) -> None:
        chase, ground = self._chase, self._ground
        cells = self.brushed(start, end, ground.shape)
        if one_of("tool", tool, ("wall", *_LISTS)) == "wall":
            if first:
                self.is_erasing = bool(ground.cost[tuple(start)] == 0)
            taken = np.concatenate([chase.humans, chase.zombies, chase.exits])
            spared = ground.floor(cells) if self.is_erasing else taken
            ground.paint(cells[~among(cells, spared)], int(self.is_erasing))
            return
        placed = getattr(chase, _LISTS[tool])
        if first:
            self.is_erasing = bool(among(np.array([start]), placed)[0])
        if self.is_erasing:
            setattr(chase, _LISTS[tool], placed[~among(placed, cells)])
        else:
            new = ground.floor(cells[~among(cells, placed)])
            count = chase.survivors + chase.zombie_count + len(new)
            limits.check_count("agents", count, limits.MOST_AGENTS)
            setattr(chase, _LISTS[tool], np.concatenate([placed, new]))

    def frame(self) -> Message:
        chase, width = self._chase, self._ground.shape[1]
        frame = super().frame() | self._ground.parts() | crowd(chase.humans, chase.zombies, width)
        frame |= {"exits": (chase.exits @ (width, 1)).astype(np.int32), "caught": chase.caught}
        if overlay := self.display["overlay"]:
            frame |= shade_field(
                chase.zombie_field() if overlay == "zombies" else chase.human_field()
            )
        return frame


def _scattered(scene: Scene, humans: int, zombies: int) -> Scene:
    chase = Pursuit(scene.grid(), humans, zombies, seed=scene.seed, exits=scene.exits)
    return dataclasses.replace(scene, humans=chase.humans, zombies=chase.zombies, seed=chase.seed)
