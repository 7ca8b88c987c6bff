"""One session for each tab, and their bookkeeping. All of it runs on the event loop."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from brushfire.render import palette
from brushfire.runtime.checks import one_of
from brushfire.studio import limits, protocol
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView
from brushfire.studio.worker import Send, Worker


@dataclass(frozen=True)
class Opening:
    """What each new tab gets: a maker for each view, the view shown first, and a title.

    `fingerprint` tells the scene that the first view opens on from any other file's.
    """

    views: Mapping[str, Callable[[], BaseView]]
    first: str
    title: str = ""
    fingerprint: str = ""
    is_learners: bool = False


class Session:
    """A tab's views, each made when it is first spoken to."""

    def __init__(self, opening: Opening) -> None:
        self.key = secrets.token_urlsafe(16)
        self._opening = opening
        self._workers: dict[str, Worker] = {}
        self._send: Send | None = None

    def attach(self, send: Send) -> None:
        """Greet a page that has connected."""
        self._send = send
        hello = {
            "type": "hello",
            "session": self.key,
            "views": list(self._opening.views),
            "alive": list(self._workers),
            "first": self._opening.first,
            "title": self._opening.title,
            "fingerprint": self._opening.fingerprint,
            "isLearner": self._opening.is_learners,
            "mostUploadBytes": limits.MOST_UPLOAD_BYTES,
            "ramps": {"heat": palette.HEAT, "categories": palette.CATEGORIES},
        }
        send(protocol.encode(hello))
        for worker in self._workers.values():
            worker.connect(send)

    def detach(self) -> None:
        """Stop all work, because nobody is watching."""
        self._send = None
        for worker in self._workers.values():
            worker.connect(None)

    def receive(self, message: Message) -> None:
        """Pass a message to its view."""
        name = one_of("view", message.pop("view", ""), self._opening.views)
        if name not in self._workers:
            self._workers[name] = Worker(name, self._opening.views[name], self._send)
        self._workers[name].post(message)

    def close(self) -> None:
        """End the views' threads, and with them their memory."""
        while self._workers:
            self._workers.popitem()[1].close()


class Sessions:
    """All sessions. One whose tab has gone lingers briefly, in case the tab is only reloading."""

    def __init__(self, opening: Opening) -> None:
        self._opening = opening
        self._all: dict[str, Session] = {}
        self._lingering: dict[str, asyncio.TimerHandle] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._all

    def claim(self, key: str) -> Session | None:
        """Return the lingering session with this key, or a new one, or `None` at the limit.

        A duplicated tab asks for a session that is in use, and so gets its own.
        """
        if key in self._lingering:
            self._lingering.pop(key).cancel()
            return self._all[key]
        if len(self._all) >= limits.MOST_TABS:
            if not self._lingering:
                return None
            self._drop(next(iter(self._lingering)))
        session = Session(self._opening)
        self._all[session.key] = session
        return session

    def release(self, session: Session, loop: asyncio.AbstractEventLoop) -> None:
        """Note that a session's tab has gone."""
        session.detach()
        timer = loop.call_later(limits.LINGER_SECONDS, self._drop, session.key)
        self._lingering[session.key] = timer

    def close(self) -> None:
        """End every session."""
        while self._all:
            self._all.popitem()[1].close()

    def _drop(self, key: str) -> None:
        self._lingering.pop(key).cancel()
        self._all.pop(key).close()
