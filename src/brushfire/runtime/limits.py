"""The limits of one piece of work, and its progress reports."""

import sys
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from brushfire.runtime import memory as ram
from brushfire.runtime.checks import brief, real, whole
from brushfire.runtime.errors import InvalidInput, LimitReached

DEFAULT_MEMORY_SHARE = 0.6
REPORT_SECONDS = 0.1
_MEMORY_POLL_SECONDS, _BYTES_UNASKED = 0.01, 4_000_000
_MARGIN_SHARE, _MOST_MARGIN = 0.08, 8_000_000  # for what is taken between two polls, unreserved


@dataclass(frozen=True)
class Progress:
    """How far a search has come: its depth, the states found, its age and the bytes it holds."""

    depth: int
    state_count: int
    seconds: float
    memory: int

    @property
    def rate(self) -> float:
        """States found each second."""
        return self.state_count / self.seconds if self.seconds else 0.0

    def __str__(self) -> str:
        return (
            f"depth {self.depth:,} · {self.state_count:,} states · {self.rate:,.0f} a second"
            f" · {ram.format_size(self.memory)}"
        )


ProgressOption = Callable[[Progress], object] | bool | None


class Budget:
    """Watches one piece of work. The work calls `check` between bounded batches.

    Memory is what the process has gained since the work began. An exception raised by the
    `progress` callback passes through, which is how a search is cancelled. Work may go over its
    states again, as in another engine, but what is reported of it never runs backwards.
    """

    def __init__(
        self,
        max_states: int | None = None,
        max_seconds: float | None = None,
        memory: int | str | None = None,
        progress: ProgressOption = None,
    ) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise InvalidInput(f"progress must be True or a function, not {brief(progress)}")
        self.max_states = None if max_states is None else whole("max_states", max_states, 1)
        self.max_seconds = None if max_seconds is None else real("max_seconds", max_seconds, 0)
        self._memory = None if memory is None else ram.parse_size(memory)
        self._progress = _print_progress if progress is True else progress or None
        self.layer_sizes: list[int] = []
        self.unchecked_sizes: list[int] = []  # further layers: they show as progress, and no more
        self.state_count = 0
        self.advice = ""
        self._began = self._reported = time.monotonic()
        # Small jobs with no stated limit end before memory is first looked at.
        self._polled = self._began
        self._baseline = None if memory is None else ram.loading_code.rest()
        self._used, self._left = 0, _BYTES_UNASKED if memory is None else 0
        self._share = 1.0
        self._shown: Progress | None = None
        self._most_found = 0

    def afresh(self) -> "Budget":
        """Return the same limits for later work on the states that were found."""
        later = Budget(None, self.max_seconds, self._memory, self._progress)
        later.layer_sizes, later.state_count = self.layer_sizes, self.state_count
        return later

    @cached_property
    def memory(self) -> int:
        """The most bytes that the work may hold."""
        return self._memory or int(ram.available() * DEFAULT_MEMORY_SHARE)

    @property
    def seconds(self) -> float:
        """The age of the work."""
        return time.monotonic() - self._began

    def check(self, state_count: int | None = None) -> None:
        """Record the states found so far, report progress, and raise at a limit."""
        if state_count is not None:
            self.state_count = state_count
        if self.state_count > self._most_found:
            self._most_found = self.state_count
        if self.max_states is not None and self.state_count > self.max_states:
            raise self.stop("max_states", f"{self.max_states:,} states")
        now = time.monotonic()
        if self.max_seconds is not None and now - self._began > self.max_seconds:
            raise self.stop(
                "max_seconds", f"{self.max_seconds:g} second{'s' * (self.max_seconds != 1)}"
            )
        if now - self._polled >= _MEMORY_POLL_SECONDS:
            self.reserve(0)
        if self._progress and (now - self._reported >= REPORT_SECONDS or not self._shown):
            last = self._shown or Progress(0, 0, 0.0, 0)
            depth = max(len(self.layer_sizes) + len(self.unchecked_sizes) - 1, last.depth)
            count = max(self.state_count + sum(self.unchecked_sizes), last.state_count)
            self._shown = Progress(depth, max(count, self._most_found), self.seconds, self._used)
            self._reported = now
            try:
                self._progress(self._shown)
            except Exception as error:
                error.add_note("raised by progress")  # so that it is not taken for the work's own
                raise

    def reach(self, layer_sizes: list[int], state_count: int) -> None:
        """Do `check` for work done in bulk, as if that had stopped just past `max_states`."""
        if self.max_states is not None and state_count > self.max_states:
            state_count = self.max_states + 1
            layer_sizes = layer_sizes[: bisect_left(list(accumulate(layer_sizes)), state_count)]
        self.layer_sizes = layer_sizes
        self.check(state_count)

    def room(self) -> int:
        """Return how many more bytes the work may take."""
        self._polled = time.monotonic()
        resident = ram.loading_code.rest()
        if self._baseline is None:
            self._baseline = resident
        self._used = max(resident - self._baseline, 0)
        margin = min(self.memory * _MARGIN_SHARE, _MOST_MARGIN)
        return int(self.memory * self._share - margin) - self._used

    def reserve(self, count: int) -> None:
        """Raise unless `count` more bytes fit. Call it before a large allocation."""
        is_recent = time.monotonic() - self._polled < _MEMORY_POLL_SECONDS
        if not (is_recent and count < self._left // 2):  # asking the system takes a while
            self._left = self.room()
        self._left -= count
        if self._left < 0:
            raise self.stop("memory", f"{ram.format_size(self.memory)} of memory")

    @contextmanager
    def share_of_memory(self, share: float) -> Iterator[None]:
        """Let part of the work have only so much of the memory."""
        whole_share, self._share = self._share, share
        try:
            yield
        finally:
            self._share = whole_share

    def excuse(self, seconds: float) -> None:
        """Leave out time that was not the work's own, such as its caller's."""
        self._began += seconds

    def stop(self, limit: str, amount: str) -> LimitReached:
        """Return the error for a limit, with what was learnt before it."""
        count = max(self.state_count, self._most_found)
        learnt = f"{count:,} {'state was' if count == 1 else 'states were'} found"
        if self.layer_sizes:
            learnt += f", with every layer up to depth {len(self.layer_sizes) - 1:,} complete"
        advice = self.advice or f"Raise {limit} to go further."
        message = f"stopped at the limit of {amount}: {learnt}. {advice}"
        return LimitReached(message, limit, count, self.layer_sizes)


def _print_progress(progress: Progress) -> None:
    print(f"{progress}   ", end="\r", file=sys.stderr, flush=True)
