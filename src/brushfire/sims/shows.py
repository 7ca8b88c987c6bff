"""Running any model while something watches: the events on the way, and a film of it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from brushfire.runtime.checks import real, whole
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.render.film import Picture

FPS = 20.0
PIXELS = 720
MOST_FRAMES = 500
MOST_STEPS = 2**53

Figures = Mapping[str, object]
Event = tuple[int, Callable[[Any], object]]  # a tick, and what is then done to the model

_BATCH_SECONDS = 0.05
_NOTEBOOK_PIXELS = 480


class Model(Protocol):
    """What every simulation has."""

    @property
    def tick(self) -> int: ...

    def step(self, n: int = 1, /) -> object: ...


@dataclass(frozen=True)
class Show:
    """A model, and how to present it.

    Attributes:
        figures: Returns this tick's plain numbers by name, less `tick`.
        picture: Given the room in rows and columns of pixels, returns RGB of shape
            (rows, columns, 3). A smaller picture is enlarged by a whole factor for a file, and a
            larger one is shrunk by averaging.
        summary: Returns what a summary holds beyond the last figures, such as the seed.
        has_ended: Says whether the run is over before its steps are.
        advance: Takes the place of `model.step`. With `has_ended`, it must stop at the end.
        length: The ticks that the run is likely to take, where that is fewer than its steps.
    """

    model: Model
    figures: Callable[[], Figures]
    picture: "Picture"
    summary: Callable[[], Figures] = dict
    has_ended: Callable[[], bool] = lambda: False
    advance: Callable[[int], object] | None = None
    length: int = MOST_STEPS

    def row(self) -> Figures:
        """Return the tick and its figures."""
        return {"tick": self.model.tick, **self.figures()}

    def stride(self, steps: int) -> int:
        """Return the fewest ticks a frame that keep a film within `MOST_FRAMES`."""
        return max(-(-min(steps, self.length) // MOST_FRAMES), 1)

    def pauses(self, steps: int, every: int = MOST_STEPS) -> Iterator[tuple[int, bool]]:
        """Run in short batches, yielding the ticks taken and whether they are the last.

        It pauses at the start, at the end and at each multiple of `every`. The clock sizes the
        batches between: a run does not depend on how it is divided.
        """
        first, batch = self.model.tick, 1
        while (done := self.model.tick - first) < steps and not self.has_ended():
            yield done, False
            ticks, began = min(batch, steps - done, every - done % every), time.monotonic()
            (self.advance or self.model.step)(ticks)
            batch = 2 * ticks if time.monotonic() - began < _BATCH_SECONDS else (ticks + 1) // 2
        yield done, True


class Shown:
    """A model that has a show, and so draws itself in a notebook."""

    def _show(self) -> Show:
        raise NotImplementedError

    def _repr_png_(self) -> bytes:
        from brushfire.render.film import still

        return still(self._show().picture, _NOTEBOOK_PIXELS)


def show_of(model: Any, events: Iterable[Event] = ()) -> Show:
    """Return the show of one of brushfire's models, which pauses for each event at its tick."""
    if not hasattr(model, "_show"):
        kind = type(model).__name__
        raise InvalidInput(f"the model must be a Pursuit, Wildfire, Life or Balls, not {kind}")
    show: Show = model._show()
    run, waiting = show.advance or model.step, sorted(events, key=lambda event: event[0])

    def advance(ticks: int) -> None:
        last = model.tick + ticks
        while waiting and waiting[0][0] <= last:
            run(max(waiting[0][0] - model.tick, 0))
            if model.tick < waiting[0][0]:  # the run has ended
                return
            waiting.pop(0)[1](model)
        run(last - model.tick)

    advance(0)
    return Show(model, show.figures, show.picture, show.summary, show.has_ended, advance)


def record(
    model: Any,
    path: str | os.PathLike[str],
    steps: int,
    *,
    every: int | None = None,
    fps: float = FPS,
    pixels: int = PIXELS,
    events: Iterable[Event] = (),
) -> None:
    """Run a model for `steps` ticks or to its end, and save a `.gif`, or its last tick as a `.png`.

    Args:
        every: Ticks from one frame to the next. By default, enough for 500 frames in `steps`.
        pixels: The most along a side.
        events: Pairs of a tick and a function, which is called with the model at that tick.

    >>> import pathlib, tempfile
    >>> from brushfire.sims import Life
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     record(Life(["OOO"]), gif := pathlib.Path(folder, "blinker.gif"), steps=4, pixels=64)
    ...     gif.read_bytes()[:6]
    b'GIF89a'
    """
    from brushfire.render.film import film

    if Path(path).suffix.lower() not in (".gif", ".png"):
        raise InvalidInput(f"cannot write {path}: a run is saved as a .gif or a .png file")
    show, steps = show_of(model, events), whole("steps", steps, 0, MOST_STEPS)
    every = show.stride(steps) if every is None else whole("every", every, 1)
    fps, pixels = real("fps", fps, 0.01, 1000), whole("pixels", pixels, 16, 16_384)
    with film(show.picture, Path(path), fps, pixels) as add_frame:
        for done, is_last in show.pauses(steps, every if add_frame else MOST_STEPS):
            if add_frame and (is_last or done % every == 0):
                add_frame()
