"""The pairs of unequal states that a search merges: the first ones, and a sample of the rest.

Pairs are numbered as they are met. A later pair's *lot* spreads those numbers evenly over 32 bits,
and the sample is the pairs of lowest lot. So it covers the whole search, however long, in bounded
memory, and it is the same in any engine that meets the pairs in the same order.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

from brushfire.search.likeness import are_unlike, inequality_for
from brushfire.search.problem import State

FIRST_PAIRS, MOST_PAIRS = 2048, 8192
LOTS, GOLDEN = 1 << 32, 0x9E3779B9

_FIRST_STEPS, _MOST_STEPS = 2048, 1 << 16
_STATES_FOR_A_STEP = 48  # a step expands two states and compares them, which is under a tenth

Pair = tuple[State, State]


class Allowance:
    """How many pairs may be followed one move forward, beside the first that were merged."""

    def __init__(self) -> None:
        self._spent = 0

    def plan(self, lots: Iterable[int], expanded: int) -> tuple[list[int], int]:
        """Return which of the pairs with these lots to begin with, and the most steps in all."""
        spare = min(_FIRST_STEPS + expanded // _STATES_FOR_A_STEP - self._spent, _MOST_STEPS)
        ranked = sorted((lot, number) for number, lot in enumerate(lots))
        firsts = sum(lot == 0 for lot, _ in ranked)
        self._spent -= firsts
        return [number for _, number in ranked[: firsts + spare // 2]], firsts + spare

    def spend(self, steps: int) -> None:
        """Count the steps that were taken."""
        self._spent += steps


class Merges:
    """Watches the successors of a search in Python. `firsts` has the first state of each key."""

    def __init__(self, key: Callable[[State], Hashable], starts: Sequence[State]) -> None:
        self.firsts: dict[Hashable, State] = {}
        self.allowance = Allowance()
        self._key, self._differ = key, inequality_for(starts[0])
        self._pairs: list[tuple[int, Pair]] = []
        self._count, self._bar = 0, LOTS
        for start in starts:
            self.key_of(start)

    def key_of(self, state: State) -> Hashable:
        """Return a successor's key, and watch it."""
        key = self._key(state)
        self.watch(key, state)
        return key

    def watch(self, key: Hashable, state: State) -> None:
        """Keep a pair, if the first state of this key is unequal to this one."""
        if (first := self.firsts.setdefault(key, state)) is state:
            return
        try:
            is_unequal = bool(self._differ(first, state))
        except (ValueError, RecursionError):  # they have come to hold an array, or many links
            self._differ, is_unequal = are_unlike, are_unlike(first, state)
        if not is_unequal:
            return
        count, self._count = self._count, self._count + 1
        if (lot := 0 if count < FIRST_PAIRS else count * GOLDEN % LOTS) < self._bar:
            self._pairs.append((lot, (first, state)))
            if len(self._pairs) == MOST_PAIRS:
                self._bar //= 2
                self._pairs = [each for each in self._pairs if each[0] < self._bar]

    def forget(self, keys: Iterable[Hashable]) -> None:
        """Let go of states that the search does not hold either."""
        for key in keys:
            self.firsts.pop(key, None)

    def take(self, expanded: int) -> tuple[list[Pair], int]:
        """Return the pairs to follow now, and the most steps for that."""
        held, self._pairs, self._bar = self._pairs, [], LOTS
        numbers, steps = self.allowance.plan((lot for lot, _ in held), expanded)
        return [held[number][1] for number in numbers], steps
