"""The ways in which translating can end early, and the words for why."""

import linecache
from typing import NamedTuple

from brushfire.runtime.errors import NotCompilable


class Obstacle(NamedTuple):
    """Something in the rules that does not compile: where, why, and what to write instead."""

    file: str
    line: int
    reason: str
    remedy: str = ""

    @property
    def source(self) -> str:
        """The text of the line, where it is at hand."""
        return linecache.getline(self.file, self.line).strip()[:100] if self.line else ""

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        quote = f" (`{self.source}`)" if self.source else ""
        words = f"{self.reason}: {self.remedy}" if self.remedy else self.reason
        return f"{place}{quote}: {words}" if place else words


class Refusal(NotCompilable):
    """The rules do something that compiled code might not do alike.

    A refusal `is_effect` where to leave that thing out would change something else.
    """

    def __init__(self, obstacle: Obstacle, is_effect: bool = False) -> None:
        super().__init__(str(obstacle))
        self.obstacle, self.is_effect = obstacle, is_effect

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return NotCompilable, (str(self),)


class DeadEnd(Exception):
    """No path goes on from here."""


class Again(Exception):
    """Something was learnt that the translation must know from its beginning."""


class Needed(Again):
    """Text that was put off, in case it was only a label, is used. The argument says which."""


class Constant(Exception):
    """States must hold the objects of a class, the only argument, themselves, and not copies."""


class Postponed(BaseException):
    """Compiling would take longer than is allowed. The argument is about how much is left to do.

    Any look at a table may raise it, and it must not be taken for an error of the rules.
    """


class TooLong(Exception):
    """There are more instructions than are worth compiling."""


class TooNarrow(Exception):
    """A number does not fit machine words."""
