"""Writes plain Python functions for the compiler, which takes them for part of its library."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from brushfire.compiler.library import primitives
from brushfire.compiler.library.table import inline, machine
from brushfire.search.rules.forms import slots
from brushfire.search.states.codecs import LEAST
from brushfire.search.states.numbers import Number
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.text import Letter

_MOST_INLINED = 12  # lines
_MOST_WRITTEN_OUT = 32


def signed(word: int) -> int:
    """Return the low 64 bits of a number as a signed word."""
    return (word - LEAST) % (1 << 64) + LEAST


def indented(lines: Iterable[str]) -> list[str]:
    """Return lines as the body of a statement."""
    return [f"    {line}" for line in lines]


def plus(at: str, count: int) -> str:
    """Return the slots that begin so many further on."""
    return f"({at} + {int(count)})" if count else at


def indices(count: int) -> str:
    """Return what makes a loop of so many rounds be written out."""
    return repr(tuple(range(count)))


def is_written_out(kind: Sequence) -> bool:
    """Tell whether loops over a sequence's items are unrolled, to keep its slots in registers."""
    is_plain = isinstance(kind.item, Number | Letter) and kind.item.slots == 1
    return kind.is_fixed and is_plain and kind.capacity <= _MOST_WRITTEN_OUT


class Script:
    """A module that is being written. It sees all that is in `primitives` and in `slots`."""

    def __init__(self) -> None:
        self._globals: dict[str, Any] = vars(primitives) | vars(slots) | {"__name__": __name__}
        self._names: dict[Hashable, str] = {}

    def constant(self, thing: Any) -> str:
        """Return a name for an object."""
        name = self._names.setdefault(id(thing), f"constant_{len(self._names)}")
        self._globals[name] = thing
        return name

    def function(
        self, key: tuple[Any, ...], parameters: str, body: Callable[[], Iterable[str]]
    ) -> str:
        """Return the name of the function for a key, which begins with a word for its job."""
        if key not in self._names:
            name = self._names[key] = f"{key[0]}_{len(self._names)}"
            lines = [f"def {name}({parameters}):", *indented(body())]
            exec(compile("\n".join(lines), f"<{name}>", "exec"), self._globals)
            machine(self._globals[name])
            if len(lines) <= _MOST_INLINED:
                inline(self._globals[name])
        return self._names[key]

    def __getitem__(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = self._globals[name]
        return function
