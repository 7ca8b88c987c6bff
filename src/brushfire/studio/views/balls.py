"""The Balls view."""

import dataclasses
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.scene import Scene
from brushfire.runtime.checks import whole
from brushfire.sims.balls import Balls
from brushfire.studio import limits
from brushfire.studio.protocol import Message
from brushfire.studio.views.player import MOST_SPEED, Simulation
from brushfire.studio.views.scenes import among_values, check_options, whole_within

_DEFAULTS = {"radius": 1.0, "box": None, "speed": None, "method": "buckets"}
_AREA_FOR_A_BALL = {"Gas": 20, "Crowd": 7}


class BallsView(Simulation):
    """A `Balls`."""

    KIND = "balls"
    PRESETS = (*_AREA_FOR_A_BALL, "Break")
    SIZE = (48, 72)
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
        self._balls, self._seed = balls, scene.seed

    def scene(self) -> Scene:
        return _scene_of(self._balls, self._seed)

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
            return
        if name == "count":
            count = whole("the number of balls", value, 0, limits.MOST_BALLS)
            self.load(_scene_of(Balls(count, seed=self._seed, **scene.options), self._seed))
        else:
            self.load(dataclasses.replace(scene, options={**scene.options, name: value}))
        self.forget()

    def step(self) -> None:
        self._balls.step()

    def counts(self) -> tuple[int, ...]:
        return (self._balls.tick,)

    def do_add(self, point: Any) -> None:
        limits.check_count("balls", self._balls.count + 1, limits.MOST_BALLS)
        self._balls.add([point])

    def do_clear(self) -> None:
        self._balls.clear()
        self.forget()

    def frame(self) -> Message:
        balls = self._balls
        return super().frame() | {
            "box": [0, 0, *balls.box],
            "positions": balls.positions.astype(np.float32),
            "speeds": np.hypot(*balls.velocities.T).astype(np.float32),
            "bucketSize": balls.bucket_size,
            "tests": balls.pair_tests,
            "collisions": balls.collisions,
        }


def _scene_of(balls: Balls, seed: int | None) -> Scene:
    options = {"radius": balls.radius, "box": list(balls.box), "method": balls.method}
    return Scene(
        "balls", options=options, seed=seed, positions=balls.positions, velocities=balls.velocities
    )
