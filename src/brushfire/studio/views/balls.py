"""The Balls view."""

import dataclasses
import time
from concurrent.futures import CancelledError
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Scene
from brushfire.grid.ground.frame import coordinates
from brushfire.runtime.checks import one_of, whole
from brushfire.runtime.errors import LimitReached
from brushfire.sims.balls import Balls
from brushfire.sims.cancelling import cancelled_when
from brushfire.studio import limits
from brushfire.studio.protocol import Message
from brushfire.studio.views.canvas import among_values, whole_within
from brushfire.studio.views.player import MOST_SPEED
from brushfire.studio.views.scenes import check_options
from brushfire.studio.views.simulation import Pairs, Simulation, read_tally, tally

_DEFAULTS = {"radius": 1.0, "box": None, "speed": None, "method": "buckets"}
_AREA_FOR_A_BALL = {"Gas": 20, "Crowd": 7}


class BallsView(Simulation):
    """A `Balls`."""

    KIND = "balls"
    PRESETS = (*_AREA_FOR_A_BALL, "Break")
    SIZE = (48, 72)
    MOVING = ("positions", "velocities")
    DISPLAY: ClassVar = {
        "speed": (60, whole_within(1, MOST_SPEED)),
        "buckets": (True, among_values(True, False)),
    }

    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        if name in _AREA_FOR_A_BALL:
            count = min(shape[0] * shape[1] // _AREA_FOR_A_BALL[name], limits.MOST_BALLS)
            return _scene_of(Balls(count, box=shape, seed=seed), seed)
        rows = min(min(shape) // 5, 100)
        rack = [
            (2.02 * at - 1.01 * row, 1.76 * row) for row in range(rows) for at in range(row + 1)
        ]
        balls = Balls(0, box=shape)
        balls.add(np.reshape(rack, (-1, 2)) + np.divide(shape, 2), np.zeros((len(rack), 2)))
        balls.add((shape[0] / 2 + 0.1, shape[1] / 8), (0, 1.5))
        return _scene_of(balls, seed)

    def load(self, scene: Scene) -> None:
        limits.check_count("balls", len(scene.positions), limits.MOST_BALLS)
        balls = Balls(0, seed=scene.seed, **check_options(scene, _DEFAULTS))
        balls.add(scene.positions, scene.velocities)
        self._first_tick, self._earlier_collisions = read_tally(scene, "tick", "collisions")
        self._balls, self._seed = balls, scene.seed

    def scene(self) -> Scene:
        counted = tally(tick=self.counts()[0], collisions=self._collisions)
        return dataclasses.replace(_scene_of(self._balls, self._seed), display=counted)

    @property
    def _collisions(self) -> int:
        return self._earlier_collisions + self._balls.collisions

    def settings(self) -> Message:
        balls = self._balls
        return super().settings() | {
            "method": balls.method,
            "radius": balls.radius,
            "count": balls.count,
        }

    def configure(self, name: str, value: Any) -> None:
        balls, scene = self._balls, self.scene()
        if name == "method":
            balls.method = value
        elif name == "count":
            count = whole(name, value, 0, limits.MOST_BALLS)
            self.begin(_scene_of(Balls(count, seed=self._seed, **scene.options), self._seed))
        else:
            self.load(dataclasses.replace(scene, options={**scene.options, name: value}))

    def step(self) -> None:
        deadline = time.monotonic() + limits.MOST_TICK_SECONDS
        try:
            with cancelled_when(lambda: time.monotonic() > deadline):
                self._balls.step()
        except CancelledError:
            raise LimitReached(
                f"one tick of these balls takes more than {limits.MOST_TICK_SECONDS:g} seconds:"
                " use fewer or slower balls, or save the scene and run `brushfire balls` on it"
            ) from None

    def counts(self) -> tuple[int, ...]:
        return (self._first_tick + self._balls.tick,)

    def ending(self) -> str | None:
        return None if self._balls.count else "The box is empty. Add some balls."

    def do_paint(self, tool: Any, point: Any) -> None:
        """Add a ball at a point, or erase those that cover it."""
        balls = self._balls
        if one_of("tool", tool, ("add", "erase")) == "add":
            limits.check_count("balls", balls.count + 1, limits.MOST_BALLS)
            balls.add([point])
            for name in self.MOVING:
                self.add_to_start(name, getattr(balls, name)[-1:])
        elif (is_hit := self._covering(balls.positions, point)).any():
            lists: Message = {name: getattr(balls, name)[~is_hit] for name in self.MOVING}
            self.load(dataclasses.replace(self.scene(), **lists))
            for name in self.MOVING:  # the balls keep their order throughout a run
                self.erase_places_from_start(name, np.flatnonzero(is_hit))

    def _covering(self, positions: Pairs, point: Any) -> NDArray[np.bool_]:
        away = positions - coordinates("point", point, "down", "right")
        return np.asarray(np.hypot(*away.T) <= self._balls.radius)

    def do_clear(self) -> None:
        now = self.scene()
        self.begin(Scene("balls", options=now.options, seed=now.seed))

    def frame(self) -> Message:
        balls = self._balls
        return super().frame() | {
            "box": [0, 0, *balls.box],
            "positions": balls.positions.astype(np.float32),
            "speeds": np.hypot(*balls.velocities.T).astype(np.float32),
            "bucketSize": balls.bucket_size,
            "tests": balls.pair_tests,
            "collisions": self._collisions,
        }


def _scene_of(balls: Balls, seed: int | None) -> Scene:
    options = {"radius": balls.radius, "box": list(balls.box), "method": balls.method}
    return Scene(
        "balls", options=options, seed=seed, positions=balls.positions, velocities=balls.velocities
    )
