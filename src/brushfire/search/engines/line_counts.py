"""Counts the lines that rules run: a measure of their time that is the same on every run."""

import sys
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

from brushfire.search.problem import Problem


class LineCounter:
    """Traces some code on this thread until it is stopped. The rules get no extra calls."""

    def __init__(self, codes: Iterable[CodeType]) -> None:
        self._codes, self._count = {id(code): code for code in codes}, 0
        sys.settrace(self._on_call)

    @staticmethod
    def of(problem: Problem) -> "LineCounter | None":
        """Begin to count the lines of a problem's moves, unless a debugger is at work."""
        from brushfire.search.rules.survey import steady_codes

        codes = steady_codes(problem) if sys.gettrace() is None else []
        return LineCounter(codes) if codes else None

    def stop(self) -> int:
        """Return the count."""
        if sys.gettrace() == self._on_call:  # or else the rules have called a debugger
            sys.settrace(None)
        return self._count

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        return self._on_line if id(frame.f_code) in self._codes else None

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        self._count += 1
        return self._on_line
