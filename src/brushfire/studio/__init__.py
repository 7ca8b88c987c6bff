"""The studio: a local web page on which to watch and play with every search."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

__all__ = ["show_learner"]


def show_learner(
    kind: str,
    obj: Any,
    port: int | None = None,
    browser: bool = True,
    *,
    advise: Callable[[Exception], list[str]] | None = None,
    path: Path | None = None,
    read: Callable[[], Any] | None = None,
) -> None:
    """Show a learner's own object in the studio: print the address, and serve until Ctrl-C.

    `kind` is `"zombies"`, `"wildfire"` or `"life"`. Only the methods that the course lists for
    that kind are called. `advise` gives the lines to show under an exception from them.
    Whenever the program at `path` is saved, `read` makes the object anew.

    >>> show_learner("tetris", object())
    Traceback (most recent call last):
    brushfire.runtime.errors.InvalidInput: kind must be one of 'zombies', 'wildfire', 'life', ...
    """
    from brushfire.studio.openings import for_learner
    from brushfire.studio.server import serve

    serve(for_learner(kind, obj, advise, path, read), port, browser)
