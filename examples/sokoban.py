"""Push every box onto a target, in the fewest steps.

    python examples/sokoban.py
    brushfire solve examples/sokoban.py
    brushfire solve examples/sokoban.py:from_file level.xsb

Levels are in the standard notation: `#` is a wall, `@` the keeper, `$` a box and `.` a target; `+`
and `*` are the keeper and a box on a target; a space, `-` or `_` is floor. A count repeats a mark,
and `|` ends a row. Short rows go on as floor, and nothing leaves the level's rectangle.

A state is the keeper's cell and a frozenset of the boxes' cells. The heuristic comes from a smaller
search: how many pushes one box alone would need. Where it could never arrive, that is infinity, and
the state is dropped.
"""

import math
import re
from pathlib import Path

import brushfire as bf

LEVEL = """\
########
#  #   #
# $  $ #
#  ##$ #
#.. .@ #
########""".splitlines()
WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def read(lines):
    """Return a level's marks by cell. Comments and notes such as `Title: One` are passed over."""
    text = "\n".join(line.rstrip("\t") for line in lines if not re.match(r"\s*(;|\w+:)", line))
    text = re.sub(r"(\d{1,3})(\D)", lambda run: int(run[1]) * run[2], text)
    rows = re.split(r"\|\n?|\n", text.strip("\n|"))
    width = max(map(len, rows))
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row.ljust(width))}
    for (row, col), mark in marks.items():
        if mark not in "#@+$*. -_":
            raise bf.InvalidInput(
                f"the level has {mark!r} at row {row + 1}, column {col + 1}: use only #@+$*. -_"
            )
    return marks


def sokoban(lines):
    marks = read(lines)
    floor, keepers, boxes, targets = (
        frozenset(cell for cell in marks if marks[cell] in kinds)
        for kinds in ("@+$*. -_", "@+", "$*", ".+*")
    )
    if len(keepers) != 1:
        raise bf.InvalidInput(f"a level has one keeper, @ or +, and this has {len(keepers)}")
    if not 0 < len(boxes) <= len(targets):
        raise bf.InvalidInput(
            "a level has some boxes and a target for each, "
            f"and this has {len(boxes)} for {len(targets)}"
        )

    def steps(state):
        (row, col), boxes = state
        for way, (down, right) in WAYS.items():
            ahead, beyond = (row + down, col + right), (row + 2 * down, col + 2 * right)
            if ahead in floor and ahead not in boxes:
                yield way, (ahead, boxes)
            elif ahead in boxes and beyond in floor and beyond not in boxes:
                yield f"push {way}", (ahead, boxes - {ahead} | {beyond})

    def pulls(box):
        row, col = box
        for down, right in WAYS.values():
            after, keeper = (row + down, col + right), (row + 2 * down, col + 2 * right)
            if after in floor and keeper in floor:
                yield after

    pushes = bf.distances(bf.Problem(bf.any_of(sorted(targets)), pulls))

    def pushes_to_go(state):
        _, boxes = state
        if any(box not in pushes for box in boxes):
            return math.inf
        return sum(pushes[box] for box in boxes)

    def draw(state):
        keeper, boxes = state
        rows = {}
        for cell in marks:
            off, on = "@+" if cell == keeper else "$*" if cell in boxes else " ."
            mark = "#" if cell not in floor else on if cell in targets else off
            rows.setdefault(cell[0], []).append(mark)
        return "\n".join("".join(row).rstrip() for row in rows.values())

    return bf.Problem(
        (min(keepers), boxes),
        steps,
        lambda state: state[1] <= targets,
        yields="label, state",
        heuristic=pushes_to_go,
        draw=draw,
    )


def from_file(path):
    return sokoban(Path(path).read_text("utf-8-sig", "replace").splitlines())


problem = sokoban(LEVEL)

if __name__ == "__main__":
    best = bf.solve(problem)
    print(f"{best.length} steps: {', '.join(best.labels)}." if best else "No solution.")
