"""Measure out a liquid with unmarked jugs. A pour goes on until one is empty or the other full."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from brushfire.puzzles.notation import Amount, count, exact, items, settings, spell
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Levels = tuple[Amount, ...]
Amounts = Sequence[float | Fraction | str | None] | str

MOST_JUGS = 100
ANY_AMOUNT = (None, "_", "*", "?")
LEAST_GAUGE, WIDEST_GAUGE = 4, 12


def jugs(
    capacities: Amounts,
    goal: Amounts | None = None,
    *,
    start: Amounts | None = None,
    tap: bool = False,
) -> Problem:
    """Pour from jug to jug until they hold the amounts in `goal`, where `None` is any amount.

    The first jug starts full. With a `tap`, all start empty, and any jug may also be filled or
    drained. The default goal shares the liquid evenly between the two largest jugs. A state is the
    amount in each jug, and is exact: an amount that is not whole is a `Fraction`.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.jugs((5, 3), goal=(4, None), tap=True)).steps[:2]
    ['fill the 5-jug', 'pour 3 from the 5-jug into the 3-jug']
    """
    return Jugs.read(capacities, goal, start=start, tap=tap).problem()


@register(
    "jugs",
    "Measure out a liquid with unmarked jugs.",
    usage="CAPACITIES [tap] [goal=AMOUNTS] [start=AMOUNTS]",
    example="8 5 3 goal=4,4,0",
)
def _parse(text: str) -> Problem:
    words = text.split()
    main, named = settings(" ".join(word for word in words if word != "tap"), "goal", "start")
    return jugs(main, named.get("goal"), start=named.get("start"), tap="tap" in words)


@dataclass(frozen=True)
class Jugs:
    """A jug puzzle. It asks for a `goal`, or for an `amount` in any jug, or for neither.

    All amounts are counted in `unit`s.
    """

    capacities: Levels
    start: Levels
    tap: bool
    goal: tuple[Amount | None, ...] | None
    amount: Amount | None = None
    unit: Amount = 1

    @classmethod
    def read(
        cls,
        capacities: Any,
        goal: Any = None,
        *,
        start: Any = None,
        tap: bool = False,
        amount: Any = None,
    ) -> "Jugs":
        """Check the parts of a puzzle, which may be given as text, and fill in the defaults."""
        sizes = tuple(exact("a capacity", size) for size in items("the capacities", capacities))
        whole("the number of jugs", len(sizes), 1, MOST_JUGS)
        if min(sizes) <= 0:
            raise InvalidInput(f"a capacity must be more than 0, not {spell(min(sizes))}")
        one_of("tap", tap, (False, True))
        if start is None:
            levels = (0 if tap else sizes[0],) + (0,) * (len(sizes) - 1)
        else:
            levels = _levels("start", start, sizes)
        if amount is None:
            wanted = (
                _even_split(sizes, sum(levels)) if goal is None else _levels("goal", goal, sizes)
            )
            return cls(sizes, levels, tap, wanted)
        if goal is not None:
            raise InvalidInput("give either a goal or an amount, not both")
        amount = exact("the amount", amount)
        if not 0 <= amount <= max(sizes):
            raise InvalidInput(
                f"no jug can hold an amount of {spell(amount)}: "
                f"the largest holds from 0 to {spell(max(sizes))}"
            )
        return cls(sizes, levels, tap, None, amount)

    def in_whole_units(self) -> "Jugs":
        """Return the same puzzle in a unit so small that its states are ints, which compile."""
        parts = math.lcm(*(amount.denominator for amount in self.capacities + self.start))

        def scale(amount: Any) -> Any:
            return None if amount is None else exact("an amount", amount * parts)

        return replace(
            self,
            capacities=tuple(map(scale, self.capacities)),
            start=tuple(map(scale, self.start)),
            goal=self.goal and tuple(map(scale, self.goal)),
            amount=scale(self.amount),
            unit=self.unit if parts == 1 else Fraction(self.unit, parts),
        )

    def problem(self, least_poured: bool = False) -> Problem:
        """Return the puzzle as a `Problem`. With `least_poured`, a move costs the amount moved."""
        capacities, tap, jug_count = self.capacities, self.tap, len(self.capacities)

        def moves(levels: Levels) -> Iterator[Levels]:
            for source in range(jug_count):
                for target in range(jug_count):
                    amount = min(levels[source], capacities[target] - levels[target])
                    if source != target and amount > 0:
                        after = list(levels)
                        after[source] -= amount
                        after[target] += amount
                        yield tuple(after)
            if tap:
                for jug in range(jug_count):
                    for level in (capacities[jug], 0):
                        if level != levels[jug]:
                            after = list(levels)
                            after[jug] = level
                            yield tuple(after)

        def poured(before: Any, after: Any) -> Any:
            return max(abs(after[jug] - before[jug]) for jug in range(jug_count))

        problem = Problem(
            self.start,
            moves,
            self._goal(),
            cost=poured if least_poured else None,
            describe=self.describe,
            draw=self.draw,
            impossible=self._obstacle(),
        )
        identity = {
            "capacities": self.spell(*capacities),
            "start": self.spell(*self.start),
            "goal": self.spell(*(self.goal or ())),
            "amount": self.spell(self.amount),
            "unit": spell(self.unit),
            "tap": tap,
            "least_poured": least_poured,
        }
        return problem.named("jugs", identity, version=1)

    def _goal(self) -> Levels | Callable[[Levels], bool] | None:
        amount = self.amount
        if amount is not None:
            return lambda levels: amount in levels
        if self.goal is None:
            return None
        wanted = tuple((jug, level) for jug, level in enumerate(self.goal) if level is not None)
        if len(wanted) == len(self.goal):
            return tuple(level for _, level in wanted)
        return lambda levels: all(levels[jug] == level for jug, level in wanted)

    def _obstacle(self) -> str | None:
        """Return the reason, if arithmetic alone gives one, why the goal cannot be reached."""
        goal = self.goal or (self.amount,)
        wanted = [level for level in goal if level is not None]
        total, least = sum(self.start), sum(wanted)
        if not self.tap and least > total:
            return (
                f"the goal needs a total of {self.spell(least)}, "
                f"and there is only {self.spell(total)}"
            )
        if not self.tap and self.goal:
            pairs = zip(self.goal, self.capacities, strict=True)
            most = sum(size if level is None else level for level, size in pairs)
            if most < total:
                return (
                    f"the goal has room for a total of {self.spell(most)}, "
                    f"but there is {self.spell(total)}, and none may be spilt"
                )
        given = self.capacities + self.start
        parts = math.lcm(*(amount.denominator for amount in given))
        divisor = Fraction(math.gcd(*(int(amount * parts) for amount in given)), parts)
        for level in wanted:
            if level % divisor and divisor * self.unit == 1:
                return f"every amount is a whole number, and {self.spell(level)} is not"
            if level % divisor:
                return (
                    f"the capacities and the start have the common divisor {self.spell(divisor)}, "
                    f"so every amount is a multiple of it, and {self.spell(level)} is not"
                )
        for half, size in zip(self.goal or (), self.capacities, strict=False):
            if half is not None and half > size:  # only the default goal is not checked for this
                return (
                    f"half the total is {self.spell(half)}, too much for the {self.spell(size)}-jug"
                )
        return None

    def miss(self, levels: Sequence[Any]) -> Any:
        """Return by how much a state misses what is asked for, summed over the jugs."""
        if self.amount is not None:
            return min(abs(level - self.amount) for level in levels)
        pairs = zip(levels, self.goal or (), strict=False)
        return sum(abs(level - wanted) for level, wanted in pairs if wanted is not None)

    def spell(self, *amounts: Amount | None) -> str:
        """Write amounts as they would be typed."""
        return ",".join("_" if amount is None else spell(amount * self.unit) for amount in amounts)

    def describe(self, before: Levels, after: Levels) -> str:
        """Put a move in words."""
        changes = [new - old for old, new in zip(before, after, strict=True)]
        gain, loss = max(changes), min(changes)
        source, target = self._name(changes.index(loss)), self._name(changes.index(gain))
        if gain > 0 > loss:
            return f"pour {self.spell(gain)} from {source} into {target}"
        return f"fill {target}" if gain > 0 else f"drain {source}"

    def _name(self, jug: int) -> str:
        size = self.capacities[jug]
        name = f"{self.spell(size)}-jug"
        if self.capacities.count(size) == 1:
            return f"the {name}"
        return f"{name} #{self.capacities[: jug + 1].count(size)}"

    def draw(self, levels: Levels) -> str:
        """Draw the jugs as a row of gauges. Only an empty jug looks empty, or a full one full."""
        largest = max(self.capacities)
        scale = (
            1
            if largest <= WIDEST_GAUGE and isinstance(largest, int)
            else WIDEST_GAUGE / Fraction(largest)
        )
        gauges = []
        for level, size in zip(levels, self.capacities, strict=True):
            width = max(
                round(size * scale),
                min(size, LEAST_GAUGE) if isinstance(size, int) else LEAST_GAUGE,
            )
            filled = round(Fraction(level * width, size))
            if 0 < level < size:
                filled = min(max(filled, 1), width - 1)
            digits = max(len(self.spell(part)) for part in (size, size - 1) if part >= 0)
            gauges.append(f"[{'█' * filled:·<{width}}] {self.spell(level):<{digits}}")
        return "  ".join(gauges).rstrip()


def _levels(name: str, given: Any, capacities: Levels) -> tuple[Any, ...]:
    """Check the amounts of the start or the goal."""
    words = items(f"the {name}", given)
    if len(words) != len(capacities):
        raise InvalidInput(
            f"the {name} has {count(len(words), 'amount')} for {count(len(capacities), 'jug')}: "
            "give one for each jug" + (", with _ or None for any amount" if name == "goal" else "")
        )
    levels = tuple(
        None if name == "goal" and word in ANY_AMOUNT else exact(f"an amount in the {name}", word)
        for word in words
    )
    for number, (level, size) in enumerate(zip(levels, capacities, strict=True), 1):
        if level is not None and not 0 <= level <= size:
            raise InvalidInput(
                f"the {name} puts {spell(level)} in jug {number}, "
                f"which holds from 0 to {spell(size)}"
            )
    return levels


def _even_split(capacities: Levels, total: Amount) -> Levels | None:
    if len(capacities) < 2 or total == 0:
        return None
    largest = sorted(range(len(capacities)), key=lambda jug: -capacities[jug])[:2]
    half = exact("half the liquid", Fraction(total, 2))
    return tuple(half if jug in largest else 0 for jug in range(len(capacities)))
