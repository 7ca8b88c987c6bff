"""What Python's own instructions need: cells, shared iterators, and the fallbacks of protocols."""

from types import FunctionType
from typing import Any

from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    MISSING,
    advance,
    changing,
    deoptimise,
    imported,
    iterator,
)
from brushfire.compiler.library.table import Items, folded, machine
from brushfire.compiler.types.representations import Mutable, Value


class Cell(Mutable):
    """A variable that an inner function shares with an outer one."""

    contents: Any


class Statics:
    """What `statics` returns. Like an object of the user's, it begins without attributes."""


class Keywords(Value):
    """The `**named` of one of the library's functions: a fixed tuple of names and values."""

    pairs: Any

    def items(self) -> Any:
        return self.pairs

    def __len__(self) -> int:
        return len(self.pairs)


class Starred(Value):
    """The last argument of a call, if that stands for a number of them which is not known."""

    items: Any


class Shared(Mutable):
    """An iterator that more than one place may hold. Its `state` is `None` once it is spent."""

    state: Any

    @role(Role.WRAPS)
    def __step__(self) -> Any:
        state = self.state
        if state is None:
            return None
        if state is MISSING:
            deoptimise("an iterator was used while it ran, or after it had raised")
        changing(self)
        self.state = MISSING
        step = advance(state)
        if step is None:
            self.state = None
            return None
        self.state = step[1]
        return step[0], self


def step_by_next(source: Any) -> Any:
    try:
        return source.__next__(), source
    except StopIteration:
        return None


def next_item(source: Items, default: Any = MISSING, /) -> Any:
    step = advance(source)
    if step is not None:
        return step[0]
    if default is MISSING:
        raise StopIteration
    return default


def by_position(sequence: Any) -> Any:
    """Iterate over an object that has `__getitem__` but no `__iter__`."""
    place = 0
    while True:
        try:
            item = sequence[place]
        except (IndexError, StopIteration):
            return
        yield item
        place += 1


@folded
def has_written(kind: Any, method: str) -> bool:
    """Tell whether a class has a method that is written in Python."""
    return isinstance(getattr(kind, method, None), FunctionType)


def require_no_nans(a: Any, b: Any) -> None:
    """A container finds a NaN by its identity, which numbers do not have here."""
    if a != a and b != b:
        deoptimise("a NaN was compared with one that may be itself")


def contains_by_loop(items: Items, wanted: Any) -> bool:
    for item in iterator(items):  # noqa: SIM110 (one call less to compile)
        if item is wanted or item == wanted:
            return True
    return False


@machine
def prepare(kinds: Any) -> int:
    """Ready the imported objects of some types for use."""
    for kind in kinds:
        things = imported(kind)
        for place in range(things.length):
            things.items[place].__loaded__()
    return 0


def failed(job: int, fault: int) -> int:
    return 1
