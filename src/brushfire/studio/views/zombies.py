"""The Zombies view."""

import dataclasses
import math
import secrets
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
from brushfire.studio.views.canvas import among_values
from brushfire.studio.views.ground import Ground, among
from brushfire.studio.views.player import Player
from brushfire.studio.views.scenes import check_options
from brushfire.studio.views.shading import shade_field
from brushfire.studio.views.simulation import Simulation, read_tally, tally

OVERLAY = (None, among_values(None, "zombies", "humans"))

_LANDSCAPES = {
    "City": landscapes.blocks,
    "Hills": landscapes.hills,
    "Maze": landscapes.maze,
    "Empty": landscapes.plain,
}
_RULE_SETS = {
    "Classic": Rules(),
    "Outbreak": Rules(catch="turn", human_speed=0.6, human_sight=5),
    "Survival": Rules(catch="die", flee=True),
}
_LISTS = {"human": "humans", "zombie": "zombies", "exit": "exits"}
_FLOOR_FOR_A_HUMAN, _HUMANS_FOR_A_ZOMBIE = 22, 14
_MOST_UNASKED = 2000  # humans


def crowd(humans: Cells, zombies: Cells, width: int) -> Message:
    """Return the numbers of the cells that hold only `humans`, only `zombies`, and `both`.

    `stacks` has a row for each cell with more than one agent: its number, and how many.
    """
    mortal, undead = ((cells @ (width, 1)).astype(np.int32) for cells in (humans, zombies))
    cells, counts = np.unique(np.concatenate([mortal, undead]), return_counts=True)
    has_human, has_zombie = np.isin(cells, mortal), np.isin(cells, undead)
    return {
        "humans": cells[~has_zombie],
        "zombies": cells[~has_human],
        "both": cells[has_human & has_zombie],
        "stacks": np.stack([cells, counts], axis=1, dtype=np.int32)[counts > 1],
    }


class ZombiesView(Simulation):
    """A `Pursuit`."""

    KIND = "zombies"
    PRESETS = tuple(_LANDSCAPES)
    SIZE = (38, 58)
    MOVING = ("humans", "zombies")
    DISPLAY: ClassVar = {**Player.DISPLAY, "overlay": OVERLAY}
    EDITS: ClassVar = (*Simulation.EDITS, "scatter")

    _chase: Pursuit | None = None
    _still_ticks = 0  # since anybody moved, or anything was changed

    @property
    def chase(self) -> Pursuit:
        assert self._chase is not None
        return self._chase

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        cost, rules = _LANDSCAPES[name](shape, seed), self._chase.rules if self._chase else Rules()
        return Scene("zombies", cost, options=vars(rules), seed=seed, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        assert scene.cost is not None
        if len(scene.humans) or len(scene.zombies) or not scene.cost.any():
            return scene
        humans = min(int(np.count_nonzero(scene.cost)) // _FLOOR_FOR_A_HUMAN + 1, _MOST_UNASKED)
        return _scattered(scene, humans, humans // _HUMANS_FOR_A_ZOMBIE + 1, scene.seed)

    def load(self, scene: Scene) -> None:
        limits.check_count("agents", len(scene.humans) + len(scene.zombies), limits.MOST_AGENTS)
        ground, rules = Ground(scene), check_options(scene, vars(Rules()))
        chase = Pursuit(
            ground.grid, scene.humans, scene.zombies, seed=scene.seed, exits=scene.exits, **rules
        )
        chase.tick, chase.caught, chase.escaped = read_tally(scene, "tick", "caught", "escaped")
        self._chase, self._ground, self._still_ticks = chase, ground, 0

    def scene(self) -> Scene:
        chase = self.chase
        return Scene(
            "zombies",
            self._ground.cost.copy(),
            self._ground.grid_options,
            dict(vars(chase.rules)),
            chase.seed,
            tally(tick=chase.tick, caught=chase.caught, escaped=chase.escaped),
            humans=chase.humans,
            zombies=chase.zombies,
            exits=chase.exits,
        )

    def fitted(self, scene: Scene, start: Scene) -> Scene:
        """Whoever started where a wall has since been drawn starts beside it."""
        lists: Message = {n: self._ground.off_walls(getattr(scene, n)) for n in self.MOVING}
        return dataclasses.replace(scene, **lists)

    def settings(self) -> Message:
        rules = self.chase.rules
        rule_set = next((name for name, known in _RULE_SETS.items() if known == rules), None)
        return super().settings() | vars(rules) | {"seed": self.chase.seed, "rules": rule_set}

    def configure(self, name: str, value: Any) -> None:
        if name == "seed":
            self.load(dataclasses.replace(self.scene(), seed=value))
        elif name == "rules":
            self.chase.change_rules(**vars(_RULE_SETS[one_of(name, value, _RULE_SETS)]))
        else:
            self.chase.change_rules(**{name: value})
        self._still_ticks = 0

    def step(self) -> None:
        chase = self.chase
        humans, zombies = chase.humans, chase.zombies
        chase.step()
        is_still = np.array_equal(humans, chase.humans) and np.array_equal(zombies, chase.zombies)
        self._still_ticks = self._still_ticks + 1 if is_still else 0

    def counts(self) -> tuple[int, ...]:
        chase = self.chase
        return chase.tick, chase.survivors, chase.zombie_count, chase.escaped

    def ending(self) -> str | None:
        chase = self.chase
        if not chase.survivors:
            if not (chase.caught or chase.escaped):
                return "There are no humans. Draw some, or Scatter."
            return f"The chase is over: {chase.caught:,} caught, {chase.escaped:,} escaped."
        if self._still_ticks and self._still_ticks >= self._longest_wait():
            return "The chase is over: nobody has a better cell to move to."
        return None

    def _longest_wait(self) -> float:
        """Return the most ticks for which an agent may have to save up for a move."""
        rules = self.chase.rules
        price = max(float(self._ground.cost.max()), 1) if rules.terrain else 1
        return price / min(speed or math.inf for speed in (rules.human_speed, rules.zombie_speed))

    def do_flee(self) -> None:
        if self._begin_half_step():
            self.chase.move_humans()

    def do_stalk(self) -> None:
        if self._begin_half_step():
            self.chase.move_zombies()

    def _begin_half_step(self) -> bool:
        self.pause()
        if self.ending():
            return False
        self.record()
        self._still_ticks = 0
        return True

    def do_clear(self) -> None:
        now, cost = self.scene(), landscapes.plain(self._ground.shape, 0)
        self.begin(Scene("zombies", cost, now.grid_options, now.options, now.seed))

    def do_scatter(self, humans: Any, zombies: Any) -> None:
        with blame("humans"):
            humans = whole("Humans", humans, 0, limits.MOST_AGENTS)
        with blame("zombies"):
            zombies = whole("Zombies", zombies, 0, limits.MOST_AGENTS - humans)
        self.begin(_scattered(self.scene(), humans, zombies, secrets.randbits(32)))

    def do_paint(self, tool: Any, start: Any, end: Any) -> None:
        chase, ground = self.chase, self._ground
        cells = self.brushed(start, end, ground.shape)
        self._still_ticks = 0
        if one_of("tool", tool, ("wall", "erase", *_LISTS)) == "wall":
            taken = np.concatenate([chase.humans, chase.zombies, chase.exits])
            ground.paint(cells[~among(cells, taken)], 0)
        elif tool == "erase":
            ground.paint(cells, 1)
            for name in _LISTS.values():
                placed, drawn = getattr(chase, name), self.drawn(name)
                if (is_hit := among(placed, cells)).any():
                    setattr(chase, name, placed[~is_hit])
                    self.keep_drawn(name, drawn[~among(drawn, placed[is_hit])])
        else:
            placed = getattr(chase, _LISTS[tool])
            new = ground.floor(cells[~among(cells, placed)])
            count = chase.survivors + chase.zombie_count + len(new)
            limits.check_count("agents", count, limits.MOST_AGENTS)
            setattr(chase, _LISTS[tool], np.concatenate([placed, new]))
            self.note_drawn(_LISTS[tool], new)

    def frame(self) -> Message:
        chase, width = self.chase, self._ground.shape[1]
        frame = super().frame() | self._ground.parts() | crowd(chase.humans, chase.zombies, width)
        frame |= {"exits": (chase.exits @ (width, 1)).astype(np.int32), "caught": chase.caught}
        if overlay := self.display["overlay"]:
            frame |= shade_field(
                chase.zombie_field() if overlay == "zombies" else chase.human_field()
            )
        return frame


def _scattered(scene: Scene, humans: int, zombies: int, seed: int | None) -> Scene:
    chase = Pursuit(scene.grid(), humans, zombies, seed=seed, exits=scene.exits)
    return dataclasses.replace(scene, humans=chase.humans, zombies=chase.zombies)
