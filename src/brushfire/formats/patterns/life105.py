"""Life 1.05: `#N` or `#R survival/birth`, then pictures that each begin with `#P x y`."""

import re

import numpy as np

from brushfire.formats.patterns import plaintext
from brushfire.formats.patterns.pattern import CHUNK, Pattern, find, up_to_last, without_comments
from brushfire.runtime.checks import brief

_DIRECTIVE = re.compile(r"^[^\S\n]*+#(\w*)(.*)\n?", re.MULTILINE)
_PLACE = re.compile(r"(?:\s+([-+]?[0-9]{1,18})\s+([-+]?[0-9]{1,18}))?\s*")
_LIVE_RUN = re.compile(r"[*Oo]+")
_SMALL_BLOCK = 1000  # characters; below this, arrays cost more than they save

skim = plaintext.skim


def recognises(text: str) -> bool:
    """Look for the header or, in a file of pictures that has none, a block or a rule."""
    if re.match(r"\s*#\s*life\s*1\.05", text, re.IGNORECASE):
        return True
    has_directive = find(r"^[^\S\n]*+#[PR]\b", up_to_last(text, "#")) is not None
    return has_directive and not find(r"[^.o*\s]", without_comments(text, "#"))


def read(text: str, pattern: Pattern) -> None:
    """Read every block."""
    plaintext.check_picture(text, pattern, "#")
    runs: list[tuple[int, int, int]] = []

    def flush() -> None:
        pattern.add_runs(*np.array(runs, np.int64).reshape(-1, 3).T)
        runs.clear()

    def add(block: str, top: int, left: int) -> None:
        if len(block) > _SMALL_BLOCK:
            plaintext.add_picture(block, top, left, pattern)
            return
        for row, line in enumerate(block.split("\n"), top):
            runs.extend((row, left + run.start(), len(run[0])) for run in _LIVE_RUN.finditer(line))
        if len(runs) > CHUNK // 16:
            flush()

    top = left = start = 0
    has_begun = False
    for directive in _DIRECTIVE.finditer(text):
        block, start = text[start : directive.start()], directive.end()
        if has_begun := has_begun or bool(block.strip()):
            add(block, top, left)
            top += block.count("\n")
        letter, rest = directive[1].upper(), directive[2]
        if letter == "R":
            pattern.set_rule(rest.strip(), text, directive.start())
        elif letter == "P":
            if not (place := _PLACE.fullmatch(rest)):
                problem = f"#P takes two whole numbers, x and y, not {brief(rest.strip())}"
                raise pattern.error(text, directive.start(), problem)
            left, top, has_begun = int(place[1] or 0), int(place[2] or 0), True
    add(text[start:], top, left)
    flush()
