"""Stepping and playing a model, and the record of its figures."""

import time
from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from brushfire.runtime.checks import whole
from brushfire.studio.protocol import Message
from brushfire.studio.views.canvas import CanvasView, whole_within
from brushfire.studio.views.record import Counts, Record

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
    def counts(self) -> Counts:
        """Return the tick, and then the figures to chart."""

    def ending(self) -> str | None:
        """Say why nothing more can happen, if that is so."""
        return None

    def forget(self) -> None:
        """Begin the history afresh."""
        self.history.clear()

    def record(self) -> None:
        """Note the figures, before a tick."""
        self.history.note(self.counts())

    def frame(self) -> Message:
        return super().frame() | {
            "isPlaying": self._due is not None,
            "history": self.history.until(self.counts()),
            "ending": self.ending(),
        }

    def do_step(self, ticks: Any = 1) -> None:
        self.pause()
        for _ in range(whole("ticks", ticks, 1, MOST_STEPS)):
            self._tick()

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
            self._tick()
            due += 1 / self.display["speed"]
            if time.monotonic() - began > _FRAME_SECONDS / 2:
                break
        self._due = None if self.ending() else due

    def _tick(self) -> None:
        if not self.ending():
            self.record()
            self.step()
