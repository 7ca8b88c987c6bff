"""A game for two players, solved."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.search.engines.choice import Run
from brushfire.search.graph.building import Build
from brushfire.search.graph.structure import Loops
from brushfire.search.problem import Problem, State, apply_rule
from brushfire.search.promises.keys import refined
from brushfire.search.results import Noted, Solution
from brushfire.search.rules.recent import Recent
from brushfire.search.space import Move, Way

Outcome = Callable[[State], Any]
Worth = tuple[int, int | None]

_OUTCOME = "outcome"


class ValuedMove(NamedTuple):
    """A move to `state`. Its `value` is for the player who makes it, and its `length` counts it."""

    state: State
    label: Any
    value: int
    length: int | None
    best: bool


_Rules = tuple[Outcome, Outcome, dict[str, Outcome]]
_made: Recent[_Rules] = Recent(16)  # compiled rules are found again by their identity


def _rules_for(outcome: Outcome) -> _Rules:
    """Return the test for an end, the value there, and the tests that tell ends apart."""
    if known := _made.get(id(outcome)):
        return known[0]

    def is_over(state: State) -> bool:
        return outcome(state) is not None

    def value(state: State) -> int:
        given = outcome(state)
        if not _is_among(given, (1, -1, 0)):
            raise _refusal(given, state)
        return int(given)

    tests: dict[str, Outcome] = {  # what is no value passes neither
        "outcome >= 0": lambda state: _is_among(outcome(state), (1, 0)),
        "outcome <= 0": lambda state: _is_among(outcome(state), (-1, 0)),
    }
    return _made.add(id(outcome), (is_over, value, tests), (outcome,))


def final_value(outcome: Outcome | None, state: State) -> int | None:
    """Return what `outcome` says of a state, checked: its value if the game is over, or `None`."""
    is_over, value, _ = _rules_for(outcome or _never)
    return int(value(state)) if apply_rule(_OUTCOME, is_over, state) else None


def _take_up(run: Run, outcome: Outcome | None) -> None:
    """Go on with a problem whose goals are the game's ends."""
    is_over, _, tests = _rules_for(outcome or _never)
    given: dict[str, Any] = run.problem._arguments | {"goal": is_over}
    problem = refined(Problem(**given), goal=bool(outcome), tests=tests if outcome else {})
    object.__setattr__(problem, "_has_final_goals", True)
    run.take_up(problem)
    run.space.ends_at_goals, run.space.goal_name = True, _OUTCOME


def _is_among(given: Any, values: tuple[int, ...]) -> bool:
    return not isinstance(given, bool) and given in values


def _refusal(given: object, state: State) -> InvalidInput:
    return InvalidInput(
        f"outcome returned {brief(given)} for the state {brief(state)}: it must return 1, -1 or 0"
        " for the player to move once the game is over, and None before"
    )


class Game(Noted, Mapping[State, Worth]):
    """A mapping from every position of a game to its `(value, length)`.

    A value is for the player to move: 1 is a win, -1 a loss and 0 a draw. A length is the moves to
    the end when the winner hurries and the loser delays, or `None` in a draw.

    Attributes:
        value, length: Those of the start, or of the first of several.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
    """

    def __init__(self, run: Run, outcome: Outcome | None) -> None:
        from brushfire.search.graph.retrograde import values_in

        self._problem, self._outcome, self._limits = run.problem, outcome, run.budget
        _take_up(run, outcome)
        measures = {_OUTCOME: _rules_for(outcome or _never)[1]}
        with run.space.hashing():
            graph = run.perform(Build(True, Loops.ALL, measures=measures))
        self._values, self._lengths = values_in(graph, _OUTCOME, run.budget)
        self._states, self._is_over = graph.states, graph.is_goal
        self.engine, self.engine_note = run.engine, run.note
        self.value, self.length = self._worth(0)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"_limits": Budget()}
        state.pop("_run", None)
        return state

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[State]:
        return self._states.at(range(len(self)))

    def __getitem__(self, state: State) -> Worth:
        return self._worth(self._number(state))

    def __repr__(self) -> str:
        return f"<game of {len(self):,} positions: {self._in_words()}>"

    def __str__(self) -> str:
        won, lost, drawn = self.counts
        return (
            f"With best play {self._in_words()}.\nOf {len(self):,} positions, the player to move"
            f" wins {won:,}, loses {lost:,} and draws {drawn:,}."
        )

    @property
    def counts(self) -> tuple[int, int, int]:
        """How many positions are won, lost and drawn for the player to move."""
        won, lost = (int((self._values == value).sum()) for value in (1, -1))
        return won, lost, len(self) - won - lost

    def moves(self, state: State) -> list[ValuedMove]:
        """Return a position's distinct moves, in their order, each with what it is worth.

        >>> import brushfire as bf
        >>> game = bf.solve_game(bf.Problem(4, lambda n: [n - k for k in (1, 2) if k <= n]))
        >>> [(move.state, move.value, move.length, move.best) for move in game.moves(4)]
        [(3, 1, 3, True), (2, -1, 2, False)]
        """
        self._run.space.budget = Budget()
        here = self[state]
        return [
            ValuedMove(move.state, move.label, *worth, worth == here)
            for move, worth in self._valued(state)
        ]

    def best_moves(self, state: State) -> list[State]:
        """Return the next states that keep a position's value and length, in their order."""
        return [move.state for move in self.moves(state) if move.best]

    def line(self) -> Solution:
        """Return a game of best play. One that would go on for ever ends at its first repeat."""
        space = self._run.space
        space.budget = self._limits.afresh()
        key, state = next(iter(space.starts.items()))
        way, met = Way([state], [], []), set[Hashable]()
        while key not in met and (best := self._best(state)):
            met.add(key)
            way.add(best[0])
            state, key = best[0][:2]
        return self._run.solution(way, optimal=True)

    @cached_property
    def _run(self) -> Run:
        """The rules, for the questions that come once the game is solved."""
        _take_up(run := Run(self._problem, {}, heeds_costs=False), self._outcome)
        run.space.is_loop, run.space.merges, run.space.expanded = Loops.ALL.test, None, len(self)
        run.engine, run.note = self.engine, vars(self)["engine_note"]
        return run

    def _best(self, state: State) -> list[Move]:
        here = self[state]
        return [move for move, worth in self._valued(state) if worth == here]

    def _valued(self, state: State) -> Iterator[tuple[Move, Worth]]:
        if not self._is_over[self._number(state)]:
            for move in self._run.space.best_moves(state).values():
                value, length = self[move.state]
                yield move, (-value, None if length is None else length + 1)

    def _number(self, state: State) -> int:
        if (number := self._states.number_of(self._run.space.key_of(state))) is None:
            raise KeyError(state)
        return number

    def _worth(self, number: int) -> Worth:
        value = self._values.item(number)
        return value, self._lengths.item(number) if value else None

    def _in_words(self) -> str:
        if self.length is None:
            return "it is a draw"
        winner = "first" if self.value > 0 else "second"
        return f"the {winner} player wins in {self.length:,} move{'s' * (self.length != 1)}"


def _never(state: State) -> None:
    return None
