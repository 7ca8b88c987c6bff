"""Sees that text appears once, though Python and native code may both come to write it.

Each goes through the same text, from a position: a count of lines, and of the letters after them.
Only what lies beyond all that has been shown is passed on.
"""

import io
import sys
from typing import Any

from brushfire.compiler.program.definitions import is_foreign

Position = tuple[int, int]
Positions = dict["Tap", Position]

_MOST_COUNTED_WRITES = 20_000  # after so many, to slow Python down is not worth a checkpoint
_MOST_LINES_CHECKED = 10_000


def _after(position: Position, text: str) -> Position:
    line, column = position
    count = text.count("\n")
    return line + count, len(text) - text.rfind("\n") - 1 if count else column + len(text)


class Tap:
    """Stands in for the `write` of a stream.

    Attributes:
        position: How far Python has come.
        shown: How far anything has.
    """

    def __init__(self, stream: Any, taps: "Taps") -> None:
        self.stream, self._taps, self._write = stream, taps, stream.write
        self.position = self.shown = 0, 0
        self._ahead: dict[int, tuple[int, str]] = {}  # what native code wrote: a column, and text
        self.is_open, stream.write = True, self.write

    def write(self, text: Any) -> Any:
        """Write for Python. If that strays from what native code wrote, all is shown again."""
        if type(text) is not str or not self.is_open:
            return self._write(text)
        if self.position < self.shown and not self._is_expected(text):
            self.shown = self.position
        self.position = self.pass_on(self.position, text)
        self._taps.count()
        return len(text)

    def _is_expected(self, text: str) -> bool:
        line, column = self.position
        first, known = self._ahead.get(line, (column, ""))
        part, expected = text.partition("\n")[0], known[max(column - first, 0) :]
        return column < first or part.startswith(expected) or expected.startswith(part)

    def pass_on(self, position: Position, text: str, is_repeatable: bool = False) -> Position:
        """Show what is new of some text, and return the position after it."""
        if (end := _after(position, text)) > self.shown:
            if position < self.shown:
                *whole, rest = text.split("\n", self.shown[0] - position[0])
                seen = self.shown[1] - (0 if whole else position[1])
                text = rest[min(seen, (rest + "\n").index("\n")) :]
            self._write(text)
            if is_repeatable:
                self._remember(text)
            self.shown = end
        return end

    def _remember(self, text: str) -> None:
        (line, column), room = self.shown, _MOST_LINES_CHECKED - len(self._ahead)
        for part in text.split("\n", room)[:room] if room > 0 else ():
            first, known = self._ahead.get(line, (column, ""))
            self._ahead[line] = first, known + part
            line, column = line + 1, 0

    def move_to(self, position: Position) -> None:
        """Let Python go on from where native code has left off."""
        self.position = position
        if position >= self.shown:
            self._ahead.clear()

    def close(self) -> None:
        """Give the stream its own `write` back."""
        if vars(self.stream).get("write") == self.write:
            del self.stream.write
        self.is_open = False


class Taps:
    """Those on standard output and standard error. They are there only while they are needed."""

    def __init__(self) -> None:
        self._taps: list[Tap] = []
        self._writes = 0

    def on(self, stream: Any) -> Tap | None:
        """Return the tap on a stream, unless to write to that may run code of the user's."""
        if found := next((each for each in self._taps if each.stream is stream), None):
            return found
        module = sys.modules.get(type(stream).__module__)
        file = str(getattr(module, "__file__", ""))
        is_known = module is not None and (is_foreign(vars(module)) or "-packages" in file)
        if not (is_known and isinstance(stream, io.TextIOBase)) or "write" in vars(stream):
            return None
        self._taps.append(tap := Tap(stream, self))
        return tap

    def positions(self, is_needed: bool = False) -> Positions | None:
        """Return how far Python has come in each stream, if it is still worth counting."""
        if self._writes > _MOST_COUNTED_WRITES and not is_needed:
            return None
        taps = [self.on(stream) for stream in (sys.stdout, sys.stderr)]
        return {each: each.position for each in taps if each} if all(taps) else None

    def count(self) -> None:
        """Count one of Python's writes."""
        self._writes += 1
        if self._writes > _MOST_COUNTED_WRITES:
            self.release()

    def release(self) -> None:
        """Remove the taps that have nothing to hold back. Their positions are of no more use."""
        for tap in self._taps:
            if tap.position >= tap.shown:
                tap.close()
        self._taps = [each for each in self._taps if each.is_open]
