"""The library's models in the studio: what a run has counted, and where it started."""

import dataclasses
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import CARRIED, Scene, dump_scene
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message
from brushfire.studio.views.player import Player
from brushfire.studio.views.scenes import SceneView, Snapshot

Pairs = NDArray[Any]

_MOST_TALLY = 2**52


class Simulation(Player, SceneView):
    """A model that can go back to its start.

    `MOVING` names the scene's lists that a run changes. Restart takes those back, and leaves all
    else as it is now. So what is drawn or erased in them during a run is also done to the start.
    """

    MOVING: ClassVar[tuple[str, ...]]
    EDITS: ClassVar = (*SceneView.EDITS, "restart")

    _start: Scene | None = None  # the scene before the first step, once that is taken

    def open(self, scene: Scene) -> None:
        super().open(scene)
        self.forget()

    def forget(self) -> None:
        super().forget()
        self.pause()
        self._start = None

    def begin(self, scene: Scene) -> None:
        """Take up a scene as the start of a new run, with nothing counted."""
        self.load(dataclasses.replace(scene, display={}))
        self.forget()

    def record(self) -> None:
        self._start = self._start or self.scene()
        super().record()

    def add_to_start(self, name: str, pairs: Pairs) -> None:
        """Add to one of the `MOVING` lists as Restart will have it."""
        if self._start and len(pairs):
            self._start = self._start.adding(name, pairs)

    def erase_from_start(self, name: str, is_erased: Callable[[Pairs], NDArray[np.bool_]]) -> None:
        """Take from such a list the pairs that `is_erased` picks out of it."""
        if self._start and (is_gone := is_erased(getattr(self._start, name))).any():
            self._start = self._start.keeping(name, ~is_gone)

    def erase_places_from_start(self, name: str, places: NDArray[np.integer[Any]]) -> None:
        """Take from such a list the pairs at some places in it, counted from 0."""
        self.erase_from_start(name, lambda pairs: np.isin(np.arange(len(pairs)), places))

    def start_scene(self) -> Scene | None:
        """Return the scene that Restart leads to, once a run has begun."""
        if (start := self._start) is None:
            return None
        parts = {name: getattr(start, name) for name in (*self.MOVING, *CARRIED, "walks")}
        return self.fitted(dataclasses.replace(self.scene(), display=start.display, **parts), start)

    def fitted(self, scene: Scene, start: Scene) -> Scene:
        """Make the present scene, with the `MOVING` lists of its `start`, a sound one."""
        return scene

    def snapshot(self) -> Snapshot:
        history = copy(self.history)
        return dataclasses.replace(super().snapshot(), start=self._start, history=history)

    def return_to(self, snapshot: Snapshot) -> None:
        super().return_to(snapshot)
        self._start, self.history = snapshot.start, copy(snapshot.history)

    def files(self) -> dict[str, bytes]:
        start = self.start_scene()
        return super().files() | ({"start": dump_scene(start)} if start else {})

    def restore(self, scenes: Mapping[str, Scene]) -> None:
        super().restore(scenes)
        self._start = scenes.get("start")

    def frame(self) -> Message:
        return super().frame() | {"canRestart": self._start is not None}

    def do_restart(self) -> None:
        if start := self.start_scene():
            self.load(start)
            self.forget()


def read_tally(scene: Scene, *names: str) -> list[int]:
    """Return what a scene's run had counted when it was saved."""
    tally = scene.display.get("tally", {})
    if not isinstance(tally, dict):
        raise InvalidInput(f"tally must be an object, not {brief(tally)}")
    return [whole(f"the tally's {name}", tally.get(name, 0), 0, _MOST_TALLY) for name in names]


def tally(**counts: int) -> Message:
    """Return the part of a scene's `display` that holds a run's counts."""
    return {"tally": counts} if any(counts.values()) else {}
