"""What the views of a scene share: settings, ready-made scenes, opening, saving and keeping."""

import base64
import dataclasses
import gzip
import re
import secrets
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from brushfire.formats.scene import Cells, Scene, checked_options, dump_scene
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.studio import limits, uploads
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.ground import MOST_BRUSH, as_cell, stroke

Check = Callable[[str, Any], object]


def among_values(*values: Any) -> Check:
    """Return a check that a setting is one of some values."""
    return lambda name, value: one_of(name, value, values)


def whole_within(least: int, most: int) -> Check:
    """Return a check that a setting is a whole number within bounds."""
    return lambda name, value: whole(name, value, least, most)


class CanvasView(BaseView):
    """A view that is drawn on a canvas, and drawn on with a brush.

    `DISPLAY` gives the default and the check of each setting that changes no result.
    """

    DISPLAY: ClassVar[Mapping[str, tuple[Any, Check]]] = {"brush": (1, whole_within(1, MOST_BRUSH))}

    def __init__(self) -> None:
        super().__init__()
        self.display = {name: default for name, (default, _) in self.DISPLAY.items()}
        self.epoch = secrets.token_hex(4)  # changes when the page should fit its camera again
        self.is_erasing = False

    def settings(self) -> Message:
        """Return every value that the page may `set`."""
        return dict(self.display)

    def frame(self) -> Message:
        return {"settings": self.settings(), "epoch": self.epoch}

    def do_set(self, name: Any, value: Any) -> None:
        if one_of("setting", name, self.settings()) in self.DISPLAY:
            self.DISPLAY[name][1](name, value)
            self.display[name] = value
        else:
            self.configure(name, value)

    def configure(self, name: str, value: Any) -> None:
        """Change a setting that is not in `DISPLAY`."""
        raise NotImplementedError

    def brushed(self, start: Any, end: Any, shape: tuple[int, ...] | None) -> Cells:
        """Return the cells of one stretch of a stroke."""
        return stroke(as_cell(start, shape), as_cell(end, shape), self.display["brush"], shape)


class SceneView(CanvasView):
    """A view whose whole state is a `Scene`.

    `PRESETS` names its ready-made scenes, the first of which it opens on.
    """

    KIND: ClassVar[str]
    PRESETS: ClassVar[tuple[str, ...]]
    SIZE: ClassVar[tuple[int, int]]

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
        """Return the present scene, but for its `display`, sharing nothing that will change."""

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

    def frame(self) -> Message:
        return super().frame() | {"presets": self.PRESETS, "size": "{} × {}".format(*self.SIZE)}

    def do_new(self, preset: Any, size: Any) -> None:
        shape = _shape(size) if size else self.SIZE
        self.open(self.preset(one_of("preset", preset, self.PRESETS), shape, secrets.randbits(16)))

    def do_open(self, names: Any, sizes: Any, data: Any, walls: Any = None) -> Message | None:
        """Open files, or reply with the view that they belong `elsewhere`."""
        scene = uploads.read(uploads.split(names, sizes, data), self.KIND, walls)
        if scene.kind != self.KIND:
            return {"elsewhere": scene.kind}
        self.open(scene)
        return None

    def do_save(self) -> Message:
        return {"file": dump_scene(dataclasses.replace(self.scene(), display=self.display))}

    def backup(self) -> str:
        return base64.b64encode(gzip.compress(self.do_save()["file"], 1)).decode()

    def do_restore(self, copy: Any) -> None:
        data = base64.b64decode(str(copy))
        scene = uploads.read(uploads.split(["the tab's copy"], [len(data)], data), self.KIND)
        one_of("kind", scene.kind, [self.KIND])
        self.open(scene)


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
