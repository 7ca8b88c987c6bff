"""The thread behind one view of one tab: it applies actions, plays, and sends frames.

Actions are cheap and frames are dear, so all the actions that are waiting are applied before one
frame is made. The page acknowledges each frame once it is drawn, and only `FRAMES_IN_FLIGHT` may be
unacknowledged. A slow page therefore sees fewer frames, never older ones.
"""

import gc
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from brushfire.studio import protocol
from brushfire.studio.faults import fault_report
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView

Send = Callable[[bytes], None]

FRAMES_IN_FLIGHT = 2  # one is computed while the other is drawn
# The page is sent a copy of the scene after every change, unless that would take more than this
# share of the time. Then the copy waits, but no longer than for a lull.
_BACKUP_SHARE = 1 / 30
_LULL_SECONDS = 0.4


class Worker:
    """Owns a view, which no other thread touches except to cancel its work."""

    def __init__(self, name: str, make: Callable[[], BaseView], send: Send | None) -> None:
        self._name = name
        self._changed = threading.Condition()
        self._send = send
        self._view: BaseView | None = None
        self._inbox: list[Message] = []
        self._closed = False
        self._credit = 0
        self._is_stale = False
        self._backup_at: float | None = None  # set while the page's copy is out of date
        self._backup_affordable_at = 0.0
        self._done = 0
        self._shown: Message = {}
        threading.Thread(target=self._run, args=(make,), name=f"studio {name}", daemon=True).start()

    def post(self, message: Message) -> None:
        """Take a message from the page."""
        if message.get("do") == "cancel":
            self._cancel()
        with self._changed:
            if message.get("do") == "ack":
                self._credit = min(self._credit + 1, FRAMES_IN_FLIGHT)
            else:
                self._inbox.append(message)
            self._changed.notify()

    def connect(self, send: Send | None) -> None:
        """Change the line to the page. No frame is made until the page asks to `watch`."""
        with self._changed:
            self._send, self._credit = send, 0
        # A learner's code is left to finish: stopping it halfway could damage their object.
        if send is None and (view := self._view):
            view.stop_searches()

    def close(self) -> None:
        """End the thread."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._cancel()

    def _cancel(self) -> None:
        if view := self._view:
            view.interrupt()

    def _wake(self) -> None:
        with self._changed:
            self._is_stale = True
            self._changed.notify()

    def _run(self, make: Callable[[], BaseView]) -> None:
        try:
            self._view = make()
            self._view.wake = self._wake
            while self._turn(self._view):
                pass
        except Exception as error:
            self._tell({"type": "reply", "id": 0, **fault_report(error)})
        finally:
            self._view, self._shown = None, {}
            gc.collect()  # an idle server allocates too little ever to collect by itself

    def _turn(self, view: BaseView) -> bool:
        with self._changed:
            while not (self._closed or self._inbox) and (rest := self._rest(view)) != 0:
                self._changed.wait(rest)
            if self._closed:
                return False
            messages, self._inbox = self._inbox, []
        for message in messages:
            self._apply(view, message)
        if self._credit and view.rest() == 0:
            self._attempt(view, view.advance)
            self._touch()
        if self._credit and self._is_stale:
            self._attempt(view, lambda: self._draw(view))
        if self._backup_at is not None and time.monotonic() >= self._backup_at:
            self._attempt(view, lambda: self._back_up(view))
        return True

    def _rest(self, view: BaseView) -> float | None:
        """Return the seconds until there is something to do, or `None` if only the page can say."""
        waits = [None if self._backup_at is None else max(self._backup_at - time.monotonic(), 0)]
        if self._credit:
            waits.append(0 if self._is_stale else view.rest())
        return min((wait for wait in waits if wait is not None), default=None)

    def _touch(self, is_edit: bool = True) -> None:
        self._is_stale = True
        if is_edit:
            self._backup_at = min(time.monotonic() + _LULL_SECONDS, self._backup_affordable_at)

    def _apply(self, view: BaseView, message: Message) -> None:
        number, name = message.pop("id", 0), message.pop("do", None)
        reply: Message = {}
        if name == "watch":
            with self._changed:
                self._credit, self._shown = FRAMES_IN_FLIGHT, {}
        else:
            try:
                reply = view.perform(name, message) or {}
            except Exception as error:
                reply = fault_report(error)
        self._done = number = number if isinstance(number, int) else 0
        self._touch(is_edit=name not in view.READ_ONLY)
        self._tell({"type": "reply", "id": number, **reply})

    def _attempt(self, view: BaseView, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            view.pause()
            self._tell({"type": "reply", "id": 0, **fault_report(error)})

    def _draw(self, view: BaseView) -> None:
        """Send those parts of the view that differ from what the page has."""
        self._is_stale = False
        parts = self._shown
        try:
            parts = view.frame()
        finally:  # even a frame that fails tells the page that its actions are over
            news = {key: part for key, part in parts.items() if not self._is_shown(key, part)}
            news |= {key: None for key in self._shown if key not in parts}
            self._shown = parts
            with self._changed:
                self._credit = max(self._credit - 1, 0)
            news |= {"done": self._done, "isBackedUp": self._backup_at is None}
            self._tell({**news, "type": "frame"})

    def _is_shown(self, key: str, part: Any) -> bool:
        """Arrays are compared by identity, so a view never changes a part that it has given."""
        shown = self._shown.get(key)
        if isinstance(part, np.ndarray) or isinstance(shown, np.ndarray):
            return part is shown
        return bool(part is shown or part == shown)

    def _back_up(self, view: BaseView) -> None:
        began, self._backup_at = time.monotonic(), None
        if copy := view.backup():
            self._tell({"type": "backup", **copy})
        self._backup_affordable_at = began + (time.monotonic() - began) / _BACKUP_SHARE

    def _tell(self, message: Message) -> None:
        if send := self._send:
            send(protocol.encode({**message, "view": self._name}))
