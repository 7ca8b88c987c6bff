"""Why something does not compile, or why compiled code stopped."""

import linecache
from typing import NamedTuple

from brushfire.runtime.errors import NotCompilable

# Reasons to stop that callers act on.
OVERFLOW = "an integer grew too large"
STRAY_ITEM = "a set met an item that no state has held"
NEW_KEY = "a defaultdict that the rules also search gained a key"
LEFT, CALLED_OFF = "the region was left", "Python called the region off"
ORDER_SHOWS = "the order of a set"  # is in the reason wherever Python takes over for its own order


class Obstacle(NamedTuple):
    """Something that does not compile: where, why, and what to write instead.

    It `is_effect` where to leave that thing out would change something else.
    """

    file: str
    line: int
    reason: str
    remedy: str = ""
    is_effect: bool = False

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
    """The program does something that compiled code might not do alike."""

    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__(str(obstacle))
        self.obstacle = obstacle

    @staticmethod
    def of(reason: str, remedy: str = "", is_effect: bool = False) -> "Refusal":
        """Make one whose line is yet to be found."""
        return Refusal(Obstacle("", 0, reason, remedy, is_effect))

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return NotCompilable, (str(self),)


class Postponed(BaseException):
    """Compiling would take longer than is allowed. The argument is about how much is left to do.

    Any look at a table may raise it, and it must not be taken for an error of the program.
    """
