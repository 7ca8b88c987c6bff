"""The Tower of Hanoi: move it a disc at a time, and never put a disc on a smaller one."""

from collections.abc import Iterator
from string import ascii_uppercase as PEG_NAMES

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, Board, Cells
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Places = tuple[int, ...]

MOST_DISCS = 64


def hanoi(discs: int, pegs: int = 3) -> Problem:
    """Move a tower of `discs` from the first peg to the last.

    A state is the peg of each disc, from the smallest disc to the largest.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.hanoi(2)).steps
    ['move disc 1 from A to B', 'move disc 2 from A to C', 'move disc 1 from B to C']
    """
    discs = whole("discs", discs, 0, MOST_DISCS)
    pegs = whole("pegs", pegs, 3, len(PEG_NAMES))

    def moves(places: Places) -> Iterator[Places]:
        covered = 0  # a bit for each peg that holds this disc or a smaller one
        for disc in range(discs):
            if not covered >> places[disc] & 1:
                covered |= 1 << places[disc]
                for peg in range(pegs):
                    if not covered >> peg & 1:
                        after = list(places)
                        after[disc] = peg
                        yield tuple(after)

    def describe(before: Places, after: Places) -> str:
        disc = notation.changed(before, after)
        return f"move disc {disc + 1} from {PEG_NAMES[before[disc]]} to {PEG_NAMES[after[disc]]}"

    def cells(places: Places) -> Cells:
        towers = [[str(d + 1) for d in range(discs) if places[d] == peg] for peg in range(pegs)]
        columns = [[EMPTY] * (max(discs, 1) - len(tower)) + tower for tower in towers]
        return [list(row) for row in zip(*columns, strict=True)]

    return Problem(
        (0,) * discs,
        moves,
        (pegs - 1,) * discs,
        describe=describe,
        draw=Board("stacks", cells),
        reversible=True,
    ).named("hanoi", {"discs": discs, "pegs": pegs}, version=1)


@register("hanoi", "Move a tower of discs to the last peg.", usage="DISCS [PEGS]", example="4")
def _parse(text: str) -> Problem:
    given = notation.arguments(text, "discs", "pegs")
    if "discs" not in given:
        raise InvalidInput("the number of discs is missing")
    return hanoi(**given)
