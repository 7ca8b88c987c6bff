"""Any puzzle whose moves rearrange a fixed set of places: a Cayley graph or a Schreier graph."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import Board
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Row = tuple[int, ...]
Generator = Sequence[int] | str

MOST_PLACES = 1024
_CYCLES = re.compile(r"(\s*\([\d\s,]*\))+\s*")


def permutations(
    start: Sequence[Hashable],
    generators: Sequence[Generator] | Mapping[str, Generator],
    goal: Sequence[Hashable] | None = None,
) -> Problem:
    """Rearrange `start` with `generators` until it is `goal`, which by default is `start` sorted.

    Items may repeat. A state is a tuple of them, and compiles if they are ints. A generator lists
    the place that each item comes from, so that `after[i] = before[generator[i]]`, or is cycles
    such as `"(1 2 3)(4 5)"`, which take the item in place 1 to place 2. Places count from 1 unless
    a 0 is among them. Give the generators in a mapping to name them.

    >>> import brushfire as bf
    >>> ring = bf.puzzles.permutations([2, 3, 1], {"swap": "(1 2)", "roll": "(1 2 3)"})
    >>> bf.solve(ring).steps
    ['apply roll']
    """
    first = _read_items("the start", start)
    size = whole("the number of places", len(first), 1, MOST_PLACES)
    try:
        held = Counter(first)
        last = tuple(sorted(first)) if goal is None else _read_items("the goal", goal)
        if Counter(last) != held:
            raise InvalidInput(
                f"the goal {brief(last)} must hold the items of the start {brief(first)}"
            )
    except TypeError as error:
        raise InvalidInput(
            f"the items {brief(first)} must be hashable, and sortable if there is no goal: {error}"
        ) from error
    named = _read_generators(generators, size)
    orders = tuple(named.values())

    def moves(row: Row) -> Iterator[Row]:
        for order in orders:
            yield tuple(row[place] for place in order)

    def describe(before: Row, after: Row) -> str:
        return f"apply {list(named)[list(moves(before)).index(after)]}"

    inverses = {tuple(sorted(range(size), key=order.__getitem__)) for order in orders}
    identity = {"start": repr(first), "generators": list(map(list, orders)), "goal": repr(last)}
    return Problem(
        first,
        moves,
        last,
        describe=describe,
        draw=Board("tiles", lambda row: [[str(item) for item in row]]),
        reversible=inverses == set(orders),
    ).named("permutations", identity, version=1)


@register(
    "permutations",
    "Sort a row with rearrangements of your own.",
    usage="ITEMS NAME=GENERATOR... [goal=ITEMS]",
    example="3,5,1,4,2 swap=2,1,3,4,5 roll=2,3,4,5,1",
)
def _parse(text: str) -> Problem:
    start, generators = notation.settings(text)
    goal = generators.pop("goal", None)
    return permutations(start, generators, goal)


def _read_items(name: str, given: Any) -> tuple[Any, ...]:
    found = notation.items(name, given)
    if isinstance(given, str):
        found = list(found[0]) if len(found) == 1 else found
        if all(re.fullmatch(r"-?\d{1,18}", word) for word in found):
            return tuple(map(int, found))
    return tuple(int(item) if isinstance(item, Integral) else item for item in found)


def _read_generators(given: Any, size: int) -> dict[str, Row]:
    """Return each generator, by name, as the place that each item comes from."""
    if isinstance(given, Mapping):
        named = {str(name): generator for name, generator in given.items()}
    else:
        listed = [given] if isinstance(given, str) else notation.items("the generators", given)
        named = {f"generator {number}": generator for number, generator in enumerate(listed, 1)}
    if not named:
        raise InvalidInput("there must be at least one generator")
    cycles = {
        name: [_read_places(name, cycle) for cycle in re.findall(r"\((.*?)\)", text, re.DOTALL)]
        for name, text in named.items()
        if isinstance(text, str) and _CYCLES.fullmatch(text)
    }
    first = 0 if any(0 in cycle for product in cycles.values() for cycle in product) else 1
    return {
        name: _from_cycles(name, cycles[name], first, size)
        if name in cycles
        else _from_list(name, generator, size)
        for name, generator in named.items()
    }


def _read_places(name: str, places: Any) -> Row:
    return tuple(notation.integer(f"a place in {name}", p, 0) for p in notation.items(name, places))


def _from_list(name: str, generator: Any, size: int) -> Row:
    places = _read_places(name, generator)
    if len(places) != size:
        raise InvalidInput(
            f"{name} has {notation.count(len(places), 'place')}, but the start has {size}"
        )
    return notation.permutation(name, places)


def _from_cycles(name: str, cycles: list[Row], first: int, size: int) -> Row:
    order = list(range(size))
    for place, times in Counter(place for cycle in cycles for place in cycle).items():
        whole(f"a place in {name}", place, first, first + size - 1)
        if times > 1:
            raise InvalidInput(f"{name} has place {place} twice: write it as disjoint cycles")
    for cycle in cycles:
        for index, place in enumerate(cycle):
            order[place - first] = cycle[index - 1] - first
    return tuple(order)
