"""The library's models in the studio: what a run has counted, and where it started."""

import dataclasses
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Scene, dump_scene
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message
from brushfire.studio.views.player import Player
from brushfire.studio.views.scenes import SceneView, Snapshot

Pairs = NDArray[Any]

_MOST_TALLY = 2**52


@dataclass(frozen=True, eq=False)
class Run:
    """The scene before the first step, and what has been `drawn` since, by the name of its list."""

    start: Scene
    drawn: Mapping[str, Pairs] = field(default_factory=dict)


class Simulation(Player, SceneView):
    """A model that can go back to its start.

    `MOVING` names the scene's lists that a run changes. Restart takes those back, with whatever
    was drawn into them meanwhile, and leaves all else as it is now.
    """

    MOVING: ClassVar[tuple[str, ...]]
    EDITS: ClassVar = (*SceneView.EDITS, "restart")

    _run: Run | None = None

    def open(self, scene: Scene) -> None:
        super().open(scene)
        self.forget()

    def forget(self) -> None:
        super().forget()
        self.pause()
        self._run = None

    def begin(self, scene: Scene) -> None:
        """Take up a scene as the start of a new run, with nothing counted."""
        self.load(dataclasses.replace(scene, display={}))
        self.forget()

    def record(self) -> None:
        self._run = self._run or Run(self.scene())
        super().record()

    def drawn(self, name: str) -> Pairs:
        """Return what has been added to one of the `MOVING` lists during this run."""
        return (self._run.drawn if self._run else {}).get(name, np.empty((0, 2), np.int64))

    def keep_drawn(self, name: str, pairs: Pairs) -> None:
        """Replace what `drawn` returns. Before a run there is no need, as it starts from there."""
        if self._run and not np.array_equal(pairs, self.drawn(name)):
            self._run = Run(self._run.start, {**self._run.drawn, name: pairs})

    def note_drawn(self, name: str, pairs: Pairs) -> None:
        """Add to what `drawn` returns."""
        self.keep_drawn(name, np.concatenate([self.drawn(name), pairs]))

    def start_scene(self) -> Scene | None:
        """Return the scene that Restart leads to, once a run has begun."""
        if self._run is None:
            return None
        start = self._run.start
        lists: Message = {
            name: np.concatenate([getattr(start, name), self.drawn(name)]) for name in self.MOVING
        }
        return self.fitted(dataclasses.replace(self.scene(), display=start.display, **lists), start)

    def fitted(self, scene: Scene, start: Scene) -> Scene:
        """Make the present scene, with the `MOVING` lists of its `start`, a sound one."""
        return scene

    def snapshot(self) -> Snapshot:
        return dataclasses.replace(super().snapshot(), run=self._run, history=copy(self.history))

    def return_to(self, snapshot: Snapshot) -> None:
        super().return_to(snapshot)
        self._run, self.history = snapshot.run, copy(snapshot.history)

    def files(self) -> dict[str, bytes]:
        start = self.start_scene()
        return super().files() | ({"start": dump_scene(start)} if start else {})

    def restore(self, scenes: Mapping[str, Scene]) -> None:
        super().restore(scenes)
        self._run = Run(scenes["start"]) if "start" in scenes else None

    def frame(self) -> Message:
        return super().frame() | {"canRestart": self._run is not None}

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
