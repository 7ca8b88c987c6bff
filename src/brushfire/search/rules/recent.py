"""A cache of the few things that were made last."""

import threading
from collections import deque
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Holds several things under one name, and forgets the oldest of all."""

    def __init__(self, size: int) -> None:
        self._entries: deque[tuple[Hashable, T, object]] = deque(maxlen=size)
        self._lock = threading.Lock()

    def get(self, name: Hashable) -> list[T]:
        """Return the things under a name, the newest first."""
        with self._lock:
            return [thing for own, thing, _ in reversed(self._entries) if own == name]

    def add(self, name: Hashable, thing: T, subjects: object) -> T:
        """Keep a thing, and the objects whose identities are in its name."""
        with self._lock:
            self._entries.append((name, thing, subjects))
        return thing
