"""Plaintext (`.cells`): `!` comments, then a picture in which a blank line is a dead row."""

import re

import numpy as np

from brushfire.formats.patterns.pattern import Pattern, chunks, find, without_comments

_COMMENT_LINE = re.compile(r"^[^\S\n]*+[!#].*\n?", re.MULTILINE)


def recognises(text: str) -> bool:
    """Take whatever no other format does; `read` says what is wrong with it."""
    return True


def read(text: str, pattern: Pattern) -> None:
    """Read the picture, with its top-left cell at (0, 0)."""
    check_picture(text, pattern, "!#")
    first_line = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    picture = "".join(_COMMENT_LINE.sub("", part) for _, part in chunks(text[first_line:], "\n"))
    pattern.frame = (0, 0, *add_picture(picture.rstrip(), 0, 0, pattern))


def check_picture(text: str, pattern: Pattern, comment_marks: str) -> None:
    """Refuse anything outside the comments that is not a cell."""
    bare = without_comments(text, comment_marks)
    if stray := find(r"[^.o*\s]", bare):
        raise pattern.error(
            bare,
            stray[0],
            f"{stray[1]!r} is not a cell. Draw dead cells as . and live ones as O or *,"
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
