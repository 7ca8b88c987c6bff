"""Calls of `debug` that write nothing, as they do until a program asks for that level."""

import logging
from typing import Any

from brushfire.compiler.library.primitives import deoptimise
from brushfire.compiler.library.table import in_regions


@in_regions(logging.Logger.isEnabledFor)
def _is_on(self: Any, level: Any) -> Any:
    """A logger remembers which levels it writes, until any level is set."""
    if not self.disabled and level not in self._cache:
        deoptimise("a log was used for the first time")
    return not self.disabled and self._cache[level]


@in_regions(logging.Logger.debug)
def _debug(self: Any, msg: Any, *args: Any, **named: Any) -> None:
    if self.isEnabledFor(logging.DEBUG):
        deoptimise("wrote to a log")


@in_regions(logging.debug)
def _debug_at_the_root(msg: Any, *args: Any, **named: Any) -> None:
    if not logging.root.handlers:
        deoptimise("set up a log")
    logging.root.debug(msg)
