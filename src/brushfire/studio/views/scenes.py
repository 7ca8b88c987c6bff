"""What the views of a scene share: ready-made scenes, opening, saving and the tab's copy."""

import base64
import dataclasses
import gzip
import re
import secrets
import warnings
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from brushfire.formats.remedies import NeedsOption
from brushfire.formats.scene import Scene, checked_options, dump_scene
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits, questions, uploads
from brushfire.studio.protocol import Message
from brushfire.studio.views.canvas import CanvasView


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A view's scene and `epoch`, and a simulation's `start` with its `history` since."""

    scene: Scene
    epoch: str
    start: Scene | None = None
    history: Any = None

    @property
    def nbytes(self) -> int:
        return sum(getattr(part, "nbytes", 0) for part in vars(self.scene).values())

    def __eq__(self, other: Any) -> bool:
        parts = zip(vars(self.scene).values(), vars(other.scene).values(), strict=True)
        return self.start is other.start and all(
            np.array_equal(ours, theirs) if isinstance(ours, np.ndarray) else ours == theirs
            for ours, theirs in parts
        )


class SceneView(CanvasView):
    """A view whose whole state is a `Scene`.

    `PRESETS` names its ready-made scenes, the first of which it opens on.
    """

    KIND: ClassVar[str]
    PRESETS: ClassVar[tuple[str, ...]]
    SIZE: ClassVar[tuple[int, int]]
    EDITS: ClassVar = (*CanvasView.EDITS, "new", "open", "restore")

    _aside: tuple[Snapshot, Message] | None = None  # a tab's copy that gave way, and its files

    def __init__(self, scene: Scene | None = None) -> None:
        super().__init__()
        self.open(scene or self.preset(self.PRESETS[0], self.SIZE, seed=1))

    @abstractmethod
    def preset(self, name: str, shape: tuple[int, int], seed: int) -> Scene:
        """Make one of the `PRESETS`."""

    @abstractmethod
    def load(self, scene: Scene) -> None:
        """Take up a scene, or raise and change nothing."""

    @abstractmethod
    def scene(self) -> Scene:
        """Return the present scene, less the `DISPLAY`, sharing nothing that will change."""

    def populate(self, scene: Scene) -> Scene:
        """Add what it needs in order to show something to a scene that is only a `bare` map."""
        return scene

    def open(self, scene: Scene) -> None:
        """Show another scene."""
        shown = {name: value for name, value in scene.display.items() if name in self.DISPLAY}
        for name, value in shown.items():
            self.DISPLAY[name][1](name, value)
        self.load(self.populate(scene) if scene.display.get("bare") else scene)
        self.display |= shown
        self.epoch = secrets.token_hex(4)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.scene(), self.epoch)

    def return_to(self, snapshot: Snapshot) -> None:
        self.load(snapshot.scene)
        self.epoch = snapshot.epoch

    def frame(self) -> Message:
        return super().frame() | {"presets": self.PRESETS, "size": "{} × {}".format(*self.SIZE)}

    def do_new(self, preset: Any, size: Any) -> None:
        shape = _shape(size) if size else self.SIZE
        self.open(self.preset(one_of("preset", preset, self.PRESETS), shape, secrets.randbits(16)))

    def do_open(self, names: Any, sizes: Any, data: Any, options: Any = None) -> Message:
        """Open files, and reply with the reader's `notes`. Or else reply with a question, or with
        the view that they belong `elsewhere`.
        """
        if not isinstance(options := options or {}, dict):
            raise InvalidInput(f"options must be an object, not {brief(options)}")
        try:
            with warnings.catch_warnings(
                record=True, action="always", category=UserWarning
            ) as said:
                scene = uploads.read(uploads.split(names, sizes, data), self.KIND, options)
        except NeedsOption as error:
            return questions.asked_by(error, options)
        if scene.kind != self.KIND:
            return {"elsewhere": scene.kind}
        self.open(scene)
        return {"notes": [str(each.message) for each in said]}

    def files(self) -> dict[str, bytes]:
        """Return all that the view can save, by name."""
        scene = self.scene()
        shown = dataclasses.replace(scene, display={**scene.display, **self.display})
        return {"scene": dump_scene(shown)}

    def do_save(self, name: Any = "scene") -> Message:
        files = self.files()
        return {"file": files[one_of("name", name, files)]}

    def backup(self) -> Message:
        """A copy that gave way is passed on, `aside`, for as long as only Undo can find it."""
        files = {name: gzip.compress(data, 1) for name, data in self.files().items()}
        snapshot, aside = self._aside or (None, None)
        edits = [each for each in self.undo_stack.past if each is not snapshot]
        is_aside = len(edits) < len(self.undo_stack.past)
        return {
            "files": {name: base64.b64encode(data).decode() for name, data in files.items()},
            "aside": aside if is_aside else None,
            "isEdited": bool(edits or (aside and not is_aside)),
        }

    def do_restore(self, files: Any, aside: Any = False) -> None:
        """Take up the files of a `backup`, or with `aside` only put them where Undo finds them."""
        before = self.snapshot()
        self.restore({name: self._unpacked(files[name]) for name in {"scene", "start"} & {*files}})
        if aside:
            self._aside = self.snapshot(), files
            self.undo_stack.push(self._aside[0])
            self.return_to(before)

    def restore(self, scenes: Mapping[str, Scene]) -> None:
        """Take up the scenes among the view's `files`."""
        self.open(scenes["scene"])

    def _unpacked(self, text: Any) -> Scene:
        data = base64.b64decode(str(text))
        scene = uploads.read(uploads.split(["the tab's copy"], [len(data)], data), self.KIND, {})
        one_of("kind", scene.kind, [self.KIND])
        return scene


def check_options(scene: Scene, known: Mapping[str, Any]) -> dict[str, Any]:
    """Return a scene's options over the defaults in `known`, provided that it has no others."""
    return {**known, **checked_options(scene, known)}


def _shape(size: Any) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*(?:[x×*, ]\s*(\d{1,9})\s*)?", str(size), re.IGNORECASE)
    if not sides:
        raise InvalidInput(f"give rows and columns, such as 40 × 60, not {brief(size)}")
    rows, cols = (
        whole("each side", int(n or sides[1]), 2, limits.MOST_SIDE) for n in sides.groups()
    )
    return rows, cols
