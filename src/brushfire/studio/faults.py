"""Exceptions, as the page shows them."""

import linecache
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brushfire.runtime.errors import BrushfireError, InvalidInput
from brushfire.runtime.tracebacks import users_frames
from brushfire.studio.protocol import Message

_MOST_LINES = 6


class BadField(InvalidInput):
    """Bad input that belongs beside one field of a form."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blame(field: str) -> Iterator[None]:
    """Put bad input that is found within the block down to one field."""
    try:
        yield
    except BadField:
        raise
    except InvalidInput as error:
        raise BadField(field, str(error)) from error


def fault_report(error: BaseException) -> Message:
    """Return the `error` in words, its `field` if it has one, and a `trace` of the user's lines."""
    is_ours = isinstance(error, BrushfireError)
    words = str(error) if is_ours else f"{type(error).__name__}: {error}".removesuffix(": ")
    return {
        "error": "\n".join([words[:2000], *getattr(error, "__notes__", ())]),
        "field": error.field if isinstance(error, BadField) else None,
        "trace": _trace(error.__cause__ or error) + _unparsed(error),
    }


def _unparsed(error: BaseException) -> list[str]:
    """Quote the line of a syntax error, which has no frame."""
    if not (isinstance(error, SyntaxError) and error.filename and error.lineno):
        return []
    return [linecache.getline(error.filename, error.lineno).strip()]


def _trace(error: BaseException) -> list[str]:
    return [
        f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}\n    {frame.line}"
        for frame in users_frames(error)[-_MOST_LINES:]
    ]
