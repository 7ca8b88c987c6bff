"""Run-length encoded patterns, with Golly's position line and bounded grids."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from brushfire.formats.patterns import runs
from brushfire.formats.patterns.pattern import (
    CHUNK,
    MOST_CELLS,
    Integers,
    Pattern,
    find,
    without_comments,
)
from brushfire.runtime.checks import brief
from brushfire.sims.life.model import FARTHEST, Life

_HEADER_LINE = r"^[^\S\n]*+x[^\S\n]*+=.*"
_HEADER = re.compile(
    r"x\s*=\s*([0-9]{1,18})[\s,]*+y\s*=\s*([0-9]{1,18})[\s,]*+(?:rules?\s*=\s*+(.*))?",
    re.IGNORECASE,
)
_POSITION = re.compile(r"pos *= *([-+]?[0-9]{1,18}) *, *([-+]?[0-9]{1,18})\b", re.IGNORECASE)
_GENERATION = re.compile(r"gen *= *([0-9][0-9,]{0,99})(?!\S)", re.IGNORECASE)
_BOARD = re.compile(r"([pt])([0-9]{1,15})(?:,([0-9]{1,15}))?")
_OTHER_BOARDS = {
    "k": "a Klein bottle",
    "c": "a cross-surface",
    "s": "a sphere",
    "t": "a shifted or malformed torus",
}
_EDGES = {"p": "dead", "t": "wrap"}
_STRAY = r"(?-i:[^0-9bo.$xyzA\s])"
_LETTERS = b"0123456789bo.$xyzA \t\n"
_LINE = re.compile(r".{0,69}[bo$!]")  # at most 70 characters, and no count is split


def recognises(text: str) -> bool:
    """Look for a header or, on a line that is no comment, a sign that pictures never have."""
    return bool(find(rf"{_HEADER_LINE}|^[^\S\n]*+(?![#!])[0-9bo.axyz ]*+[$!]", text))


def read(text: str, pattern: Pattern) -> None:
    """Read the header, the comments that place the pattern, and the runs."""
    bare = without_comments(text, "#")
    start, height, cursor = _read_head(text, bare, pattern)
    top = int(cursor[runs.ROW])
    end = bare.find("!", start)
    body = bare[start:] if end < 0 else bare[start:end]
    if body.encode().translate(None, _LETTERS):
        _check_letters(body, bare, start, pattern)
    if (last := body.rstrip())[-1:].isdigit():
        problem = "the last count has no b, o or $ after it: is the file cut short?"
        raise pattern.error(bare, start + len(last) - 1, problem)
    _read_runs(body, cursor, pattern)
    begun = cursor[runs.ROW] - top + (cursor[runs.COL] > cursor[runs.LEFT])
    if end < 0 and begun < height:
        problem = f"there is no ! and only {begun:,} of {height:,} rows"
        raise pattern.error(bare, start + len(last), f"{problem}: is the file cut short?")


def skim(pattern: Pattern) -> Callable[[str], None]:
    """Return a function that reads the runs in pieces of a file, without checking their letters."""
    cursor, has_ended = None, False

    def take(piece: str) -> None:
        nonlocal cursor, has_ended
        bare, start = without_comments(piece, "#"), 0
        if cursor is None:
            start, _, cursor = _read_head(piece, bare, pattern)
        if not has_ended:
            body, mark, _ = bare[start:].partition("!")
            _read_runs(body, cursor, pattern)
            has_ended = bool(mark)

    return take


def _read_head(text: str, bare: str, pattern: Pattern) -> tuple[int, int, Integers]:
    """Return where the runs start in `bare`, the stated height, and a cursor at the first cell."""
    header = find(_HEADER_LINE, bare)
    if header and find(r"^[0-9bo.$ ]++!", bare[: header[0]]):
        header = None  # that of a second pattern, after the end of the first
    start = header[0] + len(header[1]) if header else len(bare) - len(bare.lstrip())
    comments = "\n".join(text.split("\n", bare.count("\n", 0, start))[:-1])
    if rule := find(r"^(?-i:#r) .*", comments):
        pattern.set_rule(rule[1][2:].strip(), text, rule[0])
    height, width = _read_header(bare, *header, pattern) if header else (0, 0)
    top, left = _read_place(comments, height, width, pattern)
    pattern.frame = (top, left, height, width)
    return start, height, np.array([top, left, 0, 0, left], np.int64)


def _check_letters(body: str, bare: str, start: int, pattern: Pattern) -> None:
    if not find(r"(?-i:[^0-9BO$\s])", body) and "O" in body:  # typed in capitals
        return
    if stray := find(_STRAY, body):
        problem = "is not RLE, which has counts, b for dead, o for alive, $ and a last !"
        if re.fullmatch("[B-X]|[p-w][A-X]", body[stray[0] : stray[0] + 1 + stray[1].islower()]):
            problem = "is a cell of a multi-state pattern, and only two states are supported"
        raise pattern.error(bare, start + stray[0], f"{stray[1]!r} {problem}")


def _read_header(text: str, at: int, line: str, pattern: Pattern) -> tuple[int, int]:
    """Take the rule and the board, and return the stated height and width."""
    if not (header := _HEADER.fullmatch(line.strip())):
        problem = f"the header should be like 'x = 3, y = 3, rule = B3/S23', not {brief(line)}"
        raise pattern.error(text, at, problem)
    height, width = int(header[2]), int(header[1])
    if max(height, width) > 2 * FARTHEST + 1:
        raise pattern.too_large(f"it is said to be {width:,} cells wide and {height:,} high")
    rule, _, board = (header[3] or "").rstrip(", ").partition(":")
    at += len(line) - len(line.lstrip()) + max(header.start(3), 0)
    if rule:
        pattern.set_rule(rule.strip(), text, at)
    if board := "".join(board.lower().split()):
        if not (grid := _BOARD.fullmatch(board)):
            raise pattern.error(
                text,
                at + len(rule),
                f"{brief(board.upper())} is {_OTHER_BOARDS.get(board[0], 'an unknown grid')},"
                " which is not supported: use :Pw,h for dead edges or :Tw,h for a torus",
            )
        cols, rows = int(grid[2]), int(grid[3] or grid[2])
        if rows or cols:
            pattern.edges = _EDGES[grid[1]]
            pattern.board = (-(rows // 2), -(cols // 2), rows, cols)
    return height, width


def _read_place(comments: str, height: int, width: int, pattern: Pattern) -> tuple[int, int]:
    """Take the generation, and return the top-left cell as Golly would place it."""
    at, line = find(r"^[^\S\n]*+#CXRLE.*", comments) or (0, "")
    place, generation = _POSITION.search(line), _GENERATION.search(line)
    if ("pos" in line.lower() and not place) or ("gen" in line.lower() and not generation):
        problem = f"expected a line like '#CXRLE Pos=-5,7 Gen=30', not {brief(line)}"
        raise pattern.error(comments, at, problem)
    if generation:
        pattern.tick = int(generation[1].replace(",", ""))
    if place:
        return int(place[2]), int(place[1])
    if pattern.board is None:
        return 0, 0
    top, left, rows, cols = pattern.board
    fits = 0 < height <= (rows or height) and 0 < width <= (cols or width)
    return (-(height // 2), -(width // 2)) if fits else (top, left)


def _read_runs(body: str, cursor: Integers, pattern: Pattern) -> None:
    """Add the runs that begin at `cursor`, and move it past them."""
    letters = np.frombuffer(body.encode(), np.uint8)
    while len(letters) or cursor[runs.OWED]:
        room = min(CHUNK, len(letters) + int(cursor[runs.OWED]) // 64) // 8 + 1
        (rows, cols), words = np.empty((2, room), np.int64), np.empty(room, np.uint64)
        used, filled = runs.decode(letters, runs.KINDS, cursor, rows, cols, words)
        if cursor[runs.OWED] > MOST_CELLS:
            pattern.count(int(cursor[runs.OWED]))
        if used == runs.TOO_FAR:
            if count := re.search("[0-9]{17,}", body):
                raise pattern.too_large(f"a count has {len(count[0]):,} digits")
            raise pattern.too_large(f"it runs more than {FARTHEST:,} cells from the origin")
        pattern.add_words(rows[:filled], cols[:filled], words[:filled])
        letters = letters[used:]


def write(life: Life) -> Iterator[bytes]:
    """Yield a model's RLE in pieces. A board is moved to where Golly puts it, round the origin."""
    top, left, height, width = life.bounds or (*life.origin, 0, 0)
    rows, cols = life.shape or (0, 0)
    x, y = left - life.origin[1] - cols // 2, top - life.origin[0] - rows // 2
    generation = f" Gen={life.tick}" if life.tick else ""
    board = {"open": "", "dead": f":P{cols},{rows}", "wrap": f":T{cols},{rows}"}[life.edges]
    yield f"#CXRLE Pos={x},{y}{generation}\n".encode()
    yield f"x = {width}, y = {height}, rule = {life.rule}{board}\n".encode()
    points, row, col = life.points, 0, 0
    for start in range(0, max(len(points), 1), CHUNK):
        batch = points[start : start + CHUNK] - (top, left)
        spelt = _written_runs(batch, row, col) if len(batch) else ""
        ending = "!" if start + CHUNK >= len(points) else ""
        yield "".join(f"{line}\n" for line in _LINE.findall(spelt + ending)).encode()
        if not ending:
            row, col = batch[-1] + (0, 1)


def _written_runs(points: Integers, row: int, col: int) -> str:
    """Encode cells that are in row order, going on from `(row, col)`."""
    rows, cols = points.T
    down = np.diff(rows, prepend=row)
    gaps = np.where(down > 0, cols, np.diff(cols, prepend=col - 1) - 1)
    starts = np.flatnonzero(np.append(True, (down + gaps)[1:]))
    counts = np.stack([down[starts], gaps[starts], np.diff(starts, append=len(points))], axis=1)
    run, kind = np.nonzero(counts)
    tokens, which = np.unique(counts[run, kind] * 3 + kind, return_inverse=True)
    spelt = [f"{token // 3 if token > 5 else ''}{'$bo'[token % 3]}" for token in tokens.tolist()]
    return "".join(np.array(spelt, object)[which])
