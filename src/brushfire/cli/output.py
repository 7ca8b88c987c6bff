"""What all commands share: exit statuses, results on standard output, and progress."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from brushfire.render.text import printable

if TYPE_CHECKING:
    from rich.console import Console

QUIET_SECONDS = 0.5

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


class Status(IntEnum):
    """Exit statuses."""

    DONE = 0
    NO_SOLUTION = 1
    BAD_INPUT = 2
    LIMIT = 3
    INTERRUPTED = 130


_set_aside: list[TextIO] = []


def results() -> TextIO:
    """Return the command's own standard output."""
    return _set_aside[0] if _set_aside else sys.stdout


@contextmanager
def only_results() -> Iterator[None]:
    """Send whatever the user's code prints to standard error."""
    _set_aside.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _set_aside.pop()


def say(text: object = "") -> None:
    """Print a result. Whatever it holds stays text."""
    print(printable(str(text)), file=results())


def complain(problem: object) -> None:
    """Print an error, and any notes attached to it, on standard error."""
    lines = [f"brushfire: {problem}", *getattr(problem, "__notes__", ())]
    print(printable("\n".join(lines)), file=sys.stderr)


def print_json(document: object, default: Callable[[Any], object] | None = None) -> None:
    """Print a result as strict JSON: use `None` in place of infinity."""
    print(json.dumps(document, allow_nan=False, default=default), file=results())


def console(stderr: bool = False) -> "Console":
    """Return a Rich console that reads no markup into the strings that it is given."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


@contextmanager
def progress_line() -> Iterator[Callable[[object], None]]:
    """Yield a function that shows its argument on one line of standard error.

    The line appears only on a terminal and only once the work is long, and is wiped at the end.
    """
    began = time.monotonic()
    live = None

    def show(status: object) -> None:
        nonlocal live
        if live is None:
            if not sys.stderr.isatty() or time.monotonic() - began < QUIET_SECONDS:
                return
            from rich.live import Live

            line = Live(console=console(stderr=True), transient=True, redirect_stdout=False)
            live = stack.enter_context(line)
        live.update(printable(str(status)))

    with ExitStack() as stack:
        yield show
