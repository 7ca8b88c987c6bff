"""The Wildfire view."""

import dataclasses
from typing import Any

import numpy as np

from brushfire.formats.scene import Scene
from brushfire.runtime.checks import one_of
from brushfire.sims import landscapes
from brushfire.sims.wildfire import Wildfire
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import Ground, among
from brushfire.studio.views.scenes import check_options
from brushfire.studio.views.simulation import Simulation, read_tally, tally

# A cell's shade: 0 is unburnt, and those between these two are cooling.
BURNING, COLD = 1, 24

_LANDSCAPES = {
    "Forest": landscapes.forest,
    "Threshold": landscapes.threshold,
    "Solid": landscapes.plain,
}
_DEFAULTS = {"neighbours": 4, "wind": [0, 0], "chance": 1, "density": 1}


class WildfireView(Simulation):
    """A `Wildfire`. A random forest is made part of the map, so that any cell can be planted."""

    KIND = "wildfire"
    PRESETS = tuple(_LANDSCAPES)
    SIZE = (60, 92)
    MOVING = ("ignitions", "burnt")

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        return Scene("wildfire", _LANDSCAPES[name](shape, seed), seed=seed, display={"bare": True})

    def populate(self, scene: Scene) -> Scene:
        if len(scene.ignitions):
            return scene
        return dataclasses.replace(scene, ignitions=Ground(scene).mainland(0.55, 0.42))

    def load(self, scene: Scene) -> None:
        usual = {"neighbours": 8 if scene.grid_options.get("moves") == 8 else 4}
        ground, options = Ground(scene), check_options(scene, _DEFAULTS | usual)
        fire = Wildfire(ground.grid, scene.ignitions, burnt=scene.burnt, seed=scene.seed, **options)
        if options.pop("density") < 1:
            ground.paint(np.argwhere(~fire.unburnt & np.isinf(fire.arrival)), 0)
        fire = Wildfire(ground.grid, burnt=scene.burnt, seed=fire.seed, **options)
        (fire.tick,) = read_tally(scene, "tick")
        fire.ignite(scene.ignitions, scene.carried("ignition_ages"))
        self._ground, self._options, self._fire = ground, options, fire

    def scene(self) -> Scene:
        fire, ground, burning = self._fire, self._ground, self._fire.burning
        return Scene(
            "wildfire",
            ground.cost.copy(),
            ground.grid_options,
            dict(self._options),
            fire.seed,
            tally(tick=fire.tick),
            ignitions=np.argwhere(burning),
            burnt=np.argwhere(fire.burnt),
            ignition_ages=fire.tick - fire.arrival[burning],
        )

    def settings(self) -> Message:
        return super().settings() | self._options | {"seed": self._fire.seed}

    def configure(self, name: str, value: Any) -> None:
        if name == "seed":
            self.load(dataclasses.replace(self.scene(), seed=value))
        else:
            value = _DEFAULTS[name] if value is None else value
            self._fire.change_rules(**{name: value})
            self._options[name] = value

    def step(self) -> None:
        self._fire.step()

    def counts(self) -> tuple[int, ...]:
        return self._fire.tick, self._fire.burning_count

    def ending(self) -> str | None:
        fire = self._fire
        if fire.burning_count:
            return None
        if not fire.burnt_count:
            return "Nothing is burning. Ignite a tree."
        return f"The fire is out, with {fire.burnt_count:,} burnt."

    def do_clear(self) -> None:
        """Put the fire out and grow back what it burnt."""
        now = self.scene()
        self.begin(Scene("wildfire", now.cost, now.grid_options, now.options, now.seed))

    def do_paint(self, tool: Any, start: Any, end: Any) -> None:
        ground = self._ground
        cells = self.brushed(start, end, ground.shape)
        if one_of("tool", tool, ("ignite", "cut", "plant")) == "ignite":
            fuel = cells[self._fire.unburnt[tuple(cells.T)]]
            self._fire.ignite(fuel)
            self.add_to_start("ignitions", fuel)
        elif tool == "plant":
            ground.paint(cells[~among(cells, ground.floor(cells))], 1)
        else:
            ground.paint(cells, 0)
            self._fire.douse(cells)
            self.erase_from_start("ignitions", lambda lit: among(lit, cells))

    def frame(self) -> Message:
        fire = self._fire
        age = np.subtract(fire.tick + BURNING, fire.arrival)  # minus infinity where unburnt
        shades = np.where(age > 0, age.clip(BURNING + 1, COLD), 0).astype(np.uint8)
        shades[fire.burning] = BURNING
        return super().frame() | self._ground.parts() | {"shade": shades, "burnt": fire.burnt_count}
