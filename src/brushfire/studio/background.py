"""Searches that run beside a view, so that the view stays quick and they can be stopped."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from brushfire.runtime.errors import LimitReached
from brushfire.runtime.limits import Progress
from brushfire.runtime.memory import format_size, parse_size
from brushfire.studio import limits
from brushfire.studio.faults import fault_report
from brushfire.studio.protocol import Message
from brushfire.studio.watchdog import Watchdog

Limits = dict[str, Any]
Work = Callable[[Limits], Iterator[Any]]

_MOMENT = 0.05  # a search that ends this soon is never shown as running


class _Stopped(Exception):
    """Raised in a search's progress call, which is how the library is told to stop."""


class BackgroundSearch:
    """One search on its own thread.

    `work` takes the keywords to search with, and yields ever more complete results.
    """

    def __init__(self, work: Work, wake: Callable[[], None]) -> None:
        self.result: Any = None
        self.status = "running"
        self.learnt: list[int] = []  # the layer sizes, if it ended at a limit
        self._words = ""
        self._trace: list[str] = []
        self._wake = wake
        thread = threading.Thread(target=self._run, args=(work,), name="studio search", daemon=True)
        thread.start()
        thread.join(_MOMENT)

    def stop(self) -> None:
        """Have the search end at its next report of progress."""
        if self.status == "running":
            self.status, self._words = "stopped", "Stopped."

    def report(self) -> Message:
        """Return its `status`: running, done, stopped, limited or failed, with `words` for it."""
        return {"status": self.status, "words": self._words, "trace": self._trace}

    def _progress(self, progress: Progress) -> None:
        if self.status != "running":
            raise _Stopped
        self._words = f"Depth {progress.depth:,}, {progress.state_count:,} states"
        self._wake()

    def _run(self, work: Work) -> None:
        keywords = {
            "max_states": limits.MOST_SEARCH_STATES,
            "max_seconds": limits.MOST_SEARCH_SECONDS,
            "memory": limits.MOST_SEARCH_MEMORY,
            "progress": self._progress,
        }

        def follow() -> None:
            for result in work(keywords):
                if self.status != "running":
                    raise _Stopped
                self.result = result
                self._wake()

        try:
            # Rules that never return make no progress call, so only the watchdog can stop them.
            Watchdog().run(follow, 3 * limits.MOST_SEARCH_SECONDS)
            self.status, self._words = "done", ""
        except _Stopped:
            self.status, self._words = "stopped", "Stopped."
        except LimitReached as error:
            self.learnt = error.layer_sizes
            self.status, self._words = "limited", _limit_words(error)
        except Exception as error:
            fault = fault_report(error)
            self.status, self._words, self._trace = "failed", fault["error"], fault["trace"]
        self._wake()


def _limit_words(error: LimitReached) -> str:
    if error.limit == "width":
        return "The beam ran dry, which proves nothing. Try another method."
    amount = {
        "max_states": f"{limits.MOST_SEARCH_STATES:,} states",
        "max_seconds": f"{limits.MOST_SEARCH_SECONDS:g} seconds",
    }.get(error.limit, format_size(parse_size(limits.MOST_SEARCH_MEMORY)))
    return f"Stopped at the studio's limit of {amount}. The command line can go further."
