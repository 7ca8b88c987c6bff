"""First in, first out."""

from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Queue(Generic[T]):
    """Items leave in the order in which they came. Each operation takes constant time.

    >>> line = Queue()
    >>> for name in "abc":
    ...     line.enqueue(name)
    >>> line.dequeue()
    'a'
    >>> print(line)
    ['b', 'c']
    """

    def __init__(self) -> None:
        # Each item takes a numbered ticket, so nothing has to shuffle up when the first one leaves.
        # A deque would do that too, but it refuses a loop that enqueues as it goes.
        self._waiting: dict[int, T] = {}
        self._now_serving = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[T]:
        place = 0
        while place < len(self._waiting):
            yield self._waiting[self._now_serving + place]
            place += 1

    def __repr__(self) -> str:
        return str(list(self))

    def enqueue(self, item: T) -> None:
        """Add an item at the back."""
        self._waiting[self._now_serving + len(self._waiting)] = item

    def dequeue(self) -> T:
        """Remove and return the oldest item."""
        if not self._waiting:
            raise IndexError("dequeue from an empty queue")
        self._now_serving += 1
        return self._waiting.pop(self._now_serving - 1)

    def clear(self) -> None:
        """Remove every item."""
        self._waiting = {}
