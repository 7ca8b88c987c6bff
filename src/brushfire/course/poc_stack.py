"""Last in, first out."""

from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Stack(Generic[T]):
    """The newest item leaves first. Each operation takes constant time.

    >>> pile = Stack()
    >>> for name in "abc":
    ...     pile.push(name)
    >>> pile.pop()
    'c'
    >>> print(pile)
    ['a', 'b']
    """

    def __init__(self) -> None:
        self._items: list[T] = []

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def __repr__(self) -> str:
        return str(self._items)

    def push(self, item: T) -> None:
        """Add an item on top."""
        self._items.append(item)

    def pop(self) -> T:
        """Remove and return the newest item."""
        if not self._items:
            raise IndexError("pop from an empty stack")
        return self._items.pop()

    def clear(self) -> None:
        """Remove every item."""
        self._items = []
