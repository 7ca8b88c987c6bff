"""The Zombies view."""

import dataclasses
import math
import secrets
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Cells, Scene
from brushfire.grid.grid import revision
from brushfire.runtime.checks import one_of, whole
from brushfire.sims import landscapes
from brushfire.sims.ground import Mask
from brushfire.sims.pursuit import Pursuit
from brushfire.sims.pursuit.crowd import Crowd
from brushfire.sims.pursuit.model import crowds_of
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
    """A `Pursuit`.

    An agent's tag is its origin: its place in the start's list, counted from 1. A human who has
    turned has none.
    """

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
        counted = read_tally(scene, "tick", "caught", "escaped", "still")
        for side, walks in zip(crowds_of(chase), scene.walks, strict=True):
            side.resume(walks, scene.carried(f"{side.name}_stamina"))
            side.tags = scene.carried(f"{side.name}_origins").astype(np.int64)
        chase.tick, chase.caught, chase.escaped, self._still_ticks = counted
        self._chase, self._ground = chase, ground

    def scene(self) -> Scene:
        chase = self.chase
        humans, zombies = crowds_of(chase)
        return Scene(
            "zombies",
            self._ground.cost.copy(),
            self._ground.grid_options,
            dict(vars(chase.rules)),
            chase.seed,
            tally(
                tick=chase.tick, caught=chase.caught, escaped=chase.escaped, still=self._still_ticks
            ),
            humans=chase.humans,
            zombies=chase.zombies,
            exits=chase.exits,
            walks=(humans.walks, zombies.walks),
            human_stamina=humans.stamina.copy(),
            zombie_stamina=zombies.stamina.copy(),
            human_origins=humans.tags.copy(),
            zombie_origins=zombies.tags.copy(),
        )

    def record(self) -> None:
        is_first = self._start is None
        super().record()
        if is_first:
            for side in crowds_of(self.chase):
                side.tags = np.arange(1, len(side) + 1)

    def fitted(self, scene: Scene, start: Scene) -> Scene:
        """Whoever started where a wall has since been drawn starts beside it."""
        if not self._ground.cost.any():
            return _deserted(scene)
        lists: Message = {n: self._ground.off_walls(getattr(scene, n)) for n in self.MOVING}
        return dataclasses.replace(scene, **lists)

    def do_restart(self) -> None:
        super().do_restart()
        self._still_ticks = 0  # the map may have changed since the start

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
        chase, ground, before = self.chase, self._ground, self._layout()
        cells = self.brushed(start, end, ground.shape)
        sides = {side.name: side for side in crowds_of(chase)}
        if one_of("tool", tool, ("wall", "erase", *sides, "exit")) == "wall":
            taken = np.concatenate([chase.humans, chase.zombies, chase.exits])
            ground.paint(cells[~among(cells, taken)], 0)
        elif tool == "erase":
            ground.paint(cells, 1)
            if (is_hit := among(chase.exits, cells)).any():
                chase.exits = chase.exits[~is_hit]
            for side in sides.values():
                self._erase(side, among(side.cells, cells))
        elif tool == "exit":
            new = ground.floor(cells[~among(cells, chase.exits)])
            chase.exits = np.concatenate([chase.exits, new])
        else:
            self._draw(sides[tool], ground.floor(cells[~among(cells, sides[tool].cells)]))
        if self._layout() != before:
            self._still_ticks = 0

    def _layout(self) -> tuple[int, ...]:
        """Return figures of which a stroke that changes anything changes one."""
        chase = self.chase
        return revision(chase.grid), chase.survivors, chase.zombie_count, len(chase.exits)

    def _draw(self, side: Crowd, cells: Cells) -> None:
        count = self.chase.survivors + self.chase.zombie_count + len(cells)
        limits.check_count("agents", count, limits.MOST_AGENTS)
        side.add(cells)
        if self._start:
            first = len(getattr(self._start, f"{side.name}s")) + 1
            side.tags[len(side) - len(cells) :] = first + np.arange(len(cells))
            self.add_to_start(f"{side.name}s", cells)

    def _erase(self, side: Crowd, is_hit: Mask) -> None:
        """Remove agents, from the start too, however far they have come from it."""
        gone = np.unique(side.tags[is_hit & (side.tags > 0)])
        side.keep(~is_hit)
        side.tags -= np.searchsorted(gone, side.tags)
        self.erase_places_from_start(f"{side.name}s", gone - 1)

    def frame(self) -> Message:
        chase, width = self.chase, self._ground.shape[1]
        frame = super().frame() | self._ground.parts() | crowd(chase.humans, chase.zombies, width)
        frame |= {"exits": (chase.exits @ (width, 1)).astype(np.int32), "caught": chase.caught}
        if overlay := self.display["overlay"]:
            frame |= shade_field(
                chase.zombie_field() if overlay == "zombies" else chase.human_field()
            )
        return frame


def _deserted(scene: Scene) -> Scene:
    """Return a scene without its agents, and without all that they carried."""
    parts = scene.cost, scene.grid_options, scene.options, scene.seed, scene.display
    return Scene("zombies", *parts, exits=scene.exits)


def _scattered(scene: Scene, humans: int, zombies: int, seed: int | None) -> Scene:
    chase = Pursuit(scene.grid(), humans, zombies, seed=seed, exits=scene.exits)
    return dataclasses.replace(_deserted(scene), humans=chase.humans, zombies=chase.zombies)
