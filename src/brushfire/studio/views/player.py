"""Stepping and playing a model, and the record of its figures."""

import dataclasses
import time
from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from brushfire.formats.scene import Scene
from brushfire.runtime.checks import whole
from brushfire.studio.protocol import Message
from brushfire.studio.views.record import Record
from brushfire.studio.views.scenes import CanvasView, SceneView, whole_within

MOST_SPEED = 1000
MOST_STEPS = 100
_FRAME_SECONDS = 1 / 60  # ticks that fall due within this share a frame


class Player(CanvasView):
    """A view of a model that runs. Its `speed` is in ticks a second."""

    DISPLAY: ClassVar = {**CanvasView.DISPLAY, "speed": (10, whole_within(1, MOST_SPEED))}

    _due: float | None = None

    @cached_property
    def history(self) -> Record:
        """The figures so far."""
        return Record()

    @abstractmethod
    def step(self) -> None:
        """Advance the model by one tick."""

    @abstractmethod
    def counts(self) -> tuple[int, ...]:
        """Return the tick, and then the figures to chart."""

    def is_over(self) -> bool:
        """Say whether nothing more can happen."""
        return False

    def forget(self) -> None:
        """Begin the record afresh."""
        self.history.clear()

    def frame(self) -> Message:
        history = self.history.until(self.counts())
        return super().frame() | {"isPlaying": self._due is not None, "history": history}

    def do_step(self, ticks: Any = 1) -> None:
        self.pause()
        for _ in range(whole("ticks", ticks, 1, MOST_STEPS)):
            self.record()
            self.step()

    def do_play(self) -> None:
        self._due = time.monotonic()

    def do_pause(self) -> None:
        self.pause()

    def pause(self) -> None:
        self._due = None

    def rest(self) -> float | None:
        return None if self._due is None else max(self._due - time.monotonic(), 0)

    def advance(self) -> None:
        """Take the ticks of one frame. Time that the model cannot keep up with is not owed."""
        began = time.monotonic()
        due = max(self._due or began, began - _FRAME_SECONDS)
        while due < began + _FRAME_SECONDS:
            self.record()
            self.step()
            due += 1 / self.display["speed"]
            if self.is_over() or time.monotonic() - began > _FRAME_SECONDS / 2:
                break
        self._due = None if self.is_over() else due

    def record(self) -> None:
        """Note the figures, before a tick."""
        self.history.note(self.counts())


class Simulation(Player, SceneView):
    """One of the library's models, which can go back to the scene that it started from."""

    _origin: Scene | None = None

    def open(self, scene: Scene) -> None:
        super().open(scene)
        self.forget()

    def forget(self) -> None:
        super().forget()
        self.pause()
        self._origin = None

    def record(self) -> None:
        self._origin = self._origin or self.scene()
        super().record()

    def frame(self) -> Message:
        return super().frame() | {"canRestart": self._origin is not None}

    def do_restart(self) -> None:
        if self._origin:
            self.load(self.with_present_rules(self._origin))
            self.forget()

    def with_present_rules(self, scene: Scene) -> Scene:
        """Return an earlier scene with the options that have been chosen since."""
        return dataclasses.replace(scene, options=self.scene().options)
