"""Bridge and torch: one or two cross at a time, with the only torch, at the slower one's pace."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from brushfire.puzzles.notation import exact, items, spell
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Sides = tuple[int, ...]

MOST_PEOPLE = 60


def bridge(minutes: Sequence[float | Fraction] | str) -> Problem:
    """Get everybody over a bridge as soon as possible. Each takes so many `minutes` to cross.

    A state is the side (0 near, 1 far) of each person, and last of the torch. A solution's `cost`
    is its time.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.bridge([1, 2, 5, 10])).cost
    17
    """
    times = tuple(exact("a time", time) for time in items("the minutes", minutes))
    people = whole("the number of people", len(times), 1, MOST_PEOPLE)
    if min(times) <= 0:
        raise InvalidInput(f"a time must be more than 0, not {spell(min(times))}")
    names = [spell(time) for time in times]

    def moves(sides: Sides) -> Iterator[Sides]:
        torch = sides[people]
        for first in range(people):
            for second in range(first, people):  # the same person twice is one who goes alone
                if sides[first] == torch and sides[second] == torch:
                    after = list(sides)
                    after[first] = after[second] = after[people] = 1 - torch
                    yield tuple(after)

    def cost(before: Sides, after: Sides) -> Any:
        return max(times[who] if before[who] != after[who] else 0 for who in range(people))

    def describe(before: Sides, after: Sides) -> str:
        walkers = [names[who] for who in range(people) if before[who] != after[who]]
        verbs = ("crosses", "cross") if after[people] else ("returns", "return")
        return f"{' and '.join(walkers)} {verbs[len(walkers) - 1]}"

    def draw(sides: Sides) -> str:
        near, far = (
            " ".join(
                name if sides[who] == side else "." * len(name) for who, name in enumerate(names)
            )
            for side in (0, 1)
        )
        return f"{near} {'=====*' if sides[people] else '*====='} {far}"

    return Problem(
        (0,) * (people + 1),
        moves,
        (1,) * (people + 1),
        cost=cost,
        describe=describe,
        draw=draw,
        reversible=True,
    ).named("bridge", {"minutes": names}, version=1)


register(
    "bridge",
    "Cross a bridge by one torch in the least time.",
    usage="MINUTES",
    example="1 2 5 10",
)(bridge)
