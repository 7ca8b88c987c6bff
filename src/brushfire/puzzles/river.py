"""Missionaries and cannibals: ferry all over, and never let the missionaries be outnumbered."""

from collections.abc import Iterator

from brushfire.puzzles.notation import arguments, count
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import whole
from brushfire.search import Problem

Bank = tuple[int, int, int]

MOST_PAIRS = 1000


def river(pairs: int = 3, boat: int = 2) -> Problem:
    """Take `pairs` missionaries and as many cannibals over a river, up to `boat` at a time.

    Cannibals may never outnumber missionaries, on either bank or in the boat, and the boat cannot
    cross empty. A state counts the missionaries, cannibals and boats on the near bank.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.river()).length
    11
    """
    pairs = whole("pairs", pairs, 1, MOST_PAIRS)
    boat = whole("boat", boat, 1, 2 * MOST_PAIRS)

    def safe(missionaries: int, cannibals: int) -> bool:
        return missionaries == 0 or missionaries >= cannibals

    def moves(bank: Bank) -> Iterator[Bank]:
        missionaries, cannibals, boats = bank
        sign = -1 if boats else 1
        for m in range(min(missionaries if boats else pairs - missionaries, boat) + 1):
            for c in range(min(cannibals if boats else pairs - cannibals, boat - m) + 1):
                near_m, near_c = missionaries + sign * m, cannibals + sign * c
                banks_are_safe = safe(near_m, near_c) and safe(pairs - near_m, pairs - near_c)
                if m + c > 0 and safe(m, c) and banks_are_safe:
                    yield near_m, near_c, 1 - boats

    def describe(before: Bank, after: Bank) -> str:
        m, c = abs(before[0] - after[0]), abs(before[1] - after[1])
        crew = [count(m, "missionary", "missionaries")] * (m > 0) + [count(c, "cannibal")] * (c > 0)
        return f"row {' and '.join(crew)} {'over' if before[2] else 'back'}"

    def people(missionaries: int, cannibals: int) -> str:
        if pairs > 8:
            return f"{missionaries:>{len(str(pairs))}} M {cannibals:>{len(str(pairs))}} C"
        return f"{'M' * missionaries:.<{pairs}} {'C' * cannibals:.<{pairs}}"

    def draw(bank: Bank) -> str:
        water = r"\_/~~~" if bank[2] else r"~~~\_/"
        return f"{people(bank[0], bank[1])} {water} {people(pairs - bank[0], pairs - bank[1])}"

    return Problem(
        (pairs, pairs, 1), moves, (0, 0, 0), describe=describe, draw=draw, reversible=True
    ).named("river", {"pairs": pairs, "boat": boat}, version=1)


@register(
    "river", "Ferry missionaries and cannibals over a river.", usage="[PAIRS [BOAT]]", example="3 2"
)
def _parse(text: str) -> Problem:
    return river(**arguments(text, "pairs", "boat"))
