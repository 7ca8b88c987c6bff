"""What the views on a canvas share: settings, a brush, and undo."""

import secrets
from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import one_of, whole
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.ground import MOST_BRUSH, as_cell, stroke
from brushfire.studio.views.undo import Measured, UndoStack

Check = Callable[[str, Any], object]


def among_values(*values: Any) -> Check:
    """Return a check that a setting is one of some values."""
    return lambda name, value: one_of(name, value, values)


def whole_within(least: int, most: int) -> Check:
    """Return a check that a setting is a whole number within bounds."""
    return lambda name, value: whole(name, value, least, most)


class CanvasView(BaseView):
    """A view that is drawn on a canvas, and drawn on with a brush.

    `DISPLAY` gives the default and the check of each setting that changes no result. Any other
    setting, and each action in `EDITS`, can be undone. An action that `joins` the last, as the
    stretches of a stroke do, is undone together with it.
    """

    DISPLAY: ClassVar[Mapping[str, tuple[Any, Check]]] = {"brush": (1, whole_within(1, MOST_BRUSH))}
    EDITS: ClassVar[tuple[str, ...]] = ("paint", "clear")

    def __init__(self) -> None:
        super().__init__()
        self.display = {name: default for name, (default, _) in self.DISPLAY.items()}
        self.epoch = secrets.token_hex(4)  # changes when the page should fit its camera again
        self.undo_stack: UndoStack[Measured] = UndoStack()
        self._before: Measured | None = None  # of an edit that has changed nothing so far

    @abstractmethod
    def snapshot(self) -> Measured | None:
        """Return all that an edit can change, sharing nothing that will change, if that can be."""

    @abstractmethod
    def return_to(self, snapshot: Any) -> None:
        """Become as `snapshot` has it."""

    def perform(self, name: object, arguments: Message) -> Message | None:
        is_rule = name == "set" and str(arguments.get("name")) not in self.DISPLAY
        if not (is_rule or name in self.EDITS):
            return super().perform(name, arguments)
        if not arguments.pop("joins", False):
            self._before = self.snapshot()
        try:
            return super().perform(name, arguments)
        finally:
            if self._before is not None and self._before != self.snapshot():
                self.undo_stack.push(self._before)
                self._before = None

    def do_undo(self) -> None:
        self._travel(self.undo_stack.past, self.undo_stack.future)

    def do_redo(self) -> None:
        self._travel(self.undo_stack.future, self.undo_stack.past)

    def _travel(self, ahead: list[Measured], behind: list[Measured]) -> None:
        if ahead:
            self.pause()
            now, self._before = self.snapshot(), None
            self.return_to(ahead[-1])
            del ahead[-1]
            behind.extend([now] if now else [])

    def settings(self) -> Message:
        """Return every value that the page may `set`."""
        return dict(self.display)

    def frame(self) -> Message:
        return {
            "settings": self.settings(),
            "epoch": self.epoch,
            "canUndo": bool(self.undo_stack.past),
            "canRedo": bool(self.undo_stack.future),
        }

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
