"""Plaintext (`.cells`): `!` comments, then a picture in which a blank line is a dead row."""

import re
from collections.abc import Callable

import numpy as np

from brushfire.formats.patterns.pattern import Pattern, chunks, find, without_comments
from brushfire.runtime.errors import InvalidInput

_COMMENT_LINE = re.compile(r"^[^\S\n]*+[!#].*\n?", re.MULTILINE)


def recognises(text: str) -> bool:
    """Take whatever no other format does; `read` says what is wrong with it."""
    return True


def read(text: str, pattern: Pattern) -> None:
    """Read the picture, with its top-left cell at (0, 0)."""
    check_picture(text, pattern, "!#")
    first_line = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    picture = "".join(_COMMENT_LINE.sub("", part) for _, part in chunks(text[first_line:], "\n"))
    # A row that is drawn with # begins as a comment does, and must not vanish like one.
    is_lifeless = not find("[o*]", picture)
    drawn = r"^[^\S\n]*+#[#. ]*+$" if is_lifeless else r"^[^\S\n]*+#[# ]*+\.[#. ]*+$"
    if row := find(drawn, text):
        raise _not_a_cell(pattern, text, row[0] + row[1].index("#"), "#")
    if not picture.strip() and text.strip() != "!":  # that alone is empty RLE
        raise InvalidInput(f"{pattern.name} has only comments: is the file cut short?")
    if find(r"\. \S|\S \.", picture) and not find(r"\S(?:\S|  ++\S)", picture):
        picture = picture.replace(" ", "")  # beside dots, single spaces only part the cells
    pattern.frame = (0, 0, *add_picture(picture.rstrip(), 0, 0, pattern))


def skim(pattern: Pattern) -> Callable[[str], None]:
    """Return a function that counts the live cells in pieces of a file."""
    return lambda piece: pattern.count(sum(map(without_comments(piece, "!#").count, "Oo*")))


def check_picture(text: str, pattern: Pattern, comment_marks: str) -> None:
    """Refuse anything outside the comments that is not a cell."""
    bare = without_comments(text, comment_marks)
    if stray := find(r"[^.o*\s]", bare):
        raise _not_a_cell(pattern, bare, *stray)


def _not_a_cell(pattern: Pattern, text: str, at: int, character: str) -> InvalidInput:
    return pattern.error(
        text,
        at,
        f"{character!r} is not a cell. Draw dead cells as . and live ones as O or *,"
        " or save the pattern as RLE, Life 1.05 or Life 1.06.",
    )


def add_picture(picture: str, top: int, left: int, pattern: Pattern) -> tuple[int, int]:
    """Add the live cells of checked rows, and return their height and width."""
    height = width = 0
    for _, piece in chunks(picture, "\n"):
        letters = np.frombuffer(f"\n{piece}\n".encode("ascii", "replace"), np.uint8)
        breaks = np.flatnonzero(letters == ord("\n"))
        alive = (letters == ord("O")) | (letters == ord("o")) | (letters == ord("*"))
        drawn = alive | (letters == ord("."))
        ends = np.flatnonzero(drawn[:-1] & ~drawn[1:])
        width = max(width, int((ends - breaks[np.searchsorted(breaks, ends) - 1]).max(initial=0)))
        starts, stops = (np.flatnonzero(alive[1:] != alive[:-1]) + 1).reshape(-1, 2).T
        rows = np.searchsorted(breaks, starts) - 1
        pattern.add_runs(rows + top + height, starts - breaks[rows] - 1 + left, stops - starts)
        height += len(breaks) - 1 - piece.endswith("\n")
    return height, width
