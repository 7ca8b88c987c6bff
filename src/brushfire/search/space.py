"""A problem's rules as Python runs them: counted, within the budget, and with clear errors."""

import inspect
import math
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import BrushfireError, InvalidInput, LimitReached
from brushfire.runtime.limits import Budget
from brushfire.search import mistakes
from brushfire.search.costs import Weight, number, weight_of
from brushfire.search.merges import Merges
from brushfire.search.problem import Problem, State, apply_rule, blame

_CHECK_SECONDS = 0.01
_MOVES_AT_ONCE = 1 << 14
_MOST_TRIED = 10_000
_MOST_MOVES_BETWEEN_PAUSES = 1024
_STATES_INSPECTED = 8
_BYTES_TO_GROW = 64  # for each entry of a dict or a set, which doubles when 3/5 to 2/3 full


class BrokenPath(InvalidInput):
    """A path that the search found does not follow the rules when it is walked again."""


class Move(NamedTuple):
    """Where a move leads. Its cost is 1 if the problem has none, or if nobody asked."""

    state: State
    key: Hashable
    cost: Any = 1
    label: Any = None


class Way(NamedTuple):
    """The states on a path, and the cost and the label of each move between them."""

    states: list[State]
    costs: list[Any]
    labels: list[Any]

    @staticmethod
    def of(states: list[State]) -> "Way":
        """Return the way through some states, whose moves have no cost or label of their own."""
        return Way(states, [1] * (len(states) - 1), [None] * (len(states) - 1))

    def add(self, move: Move) -> None:
        """Go on by one move."""
        self.states.append(move.state)
        self.costs.append(move.cost)
        self.labels.append(move.label)


class Space:
    """Calls the user's functions for one search.

    Its methods check all that the rules give. The hottest loops use `next_states` and `priced`,
    which check nothing. They call `pause_for_states` and `room` as often as those say, and pass any
    exception to `diagnose`.

    Attributes:
        starts: The distinct starts, by their keys.
        goal_keys: The keys of the goal states, unless the goal is a predicate or absent.
        horizon: How many moves ahead of a merged state can matter to the result.
        ends_at_goals: Whether a goal's moves are no part of the question.
        heeds_costs: Whether costs, if moves had any, would change the result.
        max_moves: Nothing that needs more moves is part of the question.
        max_cost: Nor is anything dearer.
        work: About how many moves have been tried.
        expanded: How many states' moves the search has taken.
        on_pause: Is given a state of the search at each pause, and may end the search by raising.
        merges: Is shown every successor, if the problem's key is being watched.
        goal_name: What the user calls the rule that is the goal.
        kind_of: Tells from a label who makes a move, if the question is one of fairness.
        is_loop: Tells from its two states whether a move that keeps the key counts, if any does.
    """

    def __init__(self, problem: Problem, budget: Budget, max_moves: int | None = None) -> None:
        self.problem, self.budget = problem, budget
        self.key_of = problem._key_of
        self.starts = self.distinct(problem.starts)
        has_goal_states = problem.goal is not None and not callable(problem.goal)
        self.goal_keys = frozenset(map(self.key_of, problem.goals)) if has_goal_states else None
        self.has_costs = problem._has_costs
        self.has_float_costs = self.heeds_costs = self.ends_at_goals = False
        self.most_states = budget.max_states or math.inf
        self.max_moves = self.horizon = math.inf if max_moves is None else max_moves
        self.max_cost: Any = math.inf
        self.work = self.expanded = 0
        self.on_pause: Callable[[State], None] | None = None
        self.merges: Merges | None = None
        self.goal_name = "goal"
        self.kind_of: Callable[[Any], int] | None = None
        self.is_loop: Callable[[State, State], bool] | None = None
        self.next_states: Callable[[State], Iterable[State]] = self._first_states
        self.priced: Callable[[State], Iterable[tuple[State, Any]]] = self._first_priced
        self._parts = problem.parts
        self._uninspected = _STATES_INSPECTED
        self.branching = 1
        self._next_pause = 0
        self._next_check = 0.0
        self._latest: list[State] = []

    def watch_merges(self) -> None:
        """Begin to watch what the problem's key merges, if it has one that is not proved."""
        if self.problem.key is not None and not self.problem._is_built_in:
            self.merges = Merges(self.problem.key, self.problem.starts)

    def distinct(self, states: Iterable[State]) -> dict[Hashable, State]:
        """Return the first state of each key."""
        found: dict[Hashable, State] = {}
        for state in states:
            found.setdefault(self.key_of(state), state)
        return found

    def pause(self, state: State, moves: int) -> int:
        """Count moves as tried, and heed the limits. Return how many to try before the next pause.

        That depends on counts alone, so a search pauses at the same places every time.
        """
        self.work += moves
        if time.monotonic() > self._next_check:
            self.budget.check()
            self._next_check = time.monotonic() + _CHECK_SECONDS
        if self.on_pause is not None:
            self.on_pause(state)
        return min(self.work // 8 + 1, _MOST_MOVES_BETWEEN_PAUSES)

    def pause_for_states(self, state: State) -> int:
        """Do `pause` for a loop that counts no moves, and return how many states it may expand.

        They count as work at once, each with as many moves as the first few states had.
        """
        if self._uninspected:
            self.pause(state, 0)
            return 1
        count = self.pause(state, 0) // self.branching + 1
        self.work += count * self.branching
        return count

    def room(self, held: int, others: int = 0, tables: int = 1) -> int:
        """Heed the limits, and return how many states may be held before asking again.

        Those that are `held` are in so many dicts or sets, which grow by much at once.
        `others` have been met too.
        """
        budget = self.budget
        budget.state_count = state_count = held + others
        if state_count > self.most_states or time.monotonic() > self._next_check:
            budget.check()
            self._next_check = time.monotonic() + _CHECK_SECONDS
        if held > 2 * _MOVES_AT_ONCE and _is_nearly_full(held):
            budget.reserve(_BYTES_TO_GROW * held * (tables + (self.merges is not None)))
        return held + int(min(self.most_states - state_count, _MOVES_AT_ONCE))

    @property
    def successor_key(self) -> Callable[[State], Hashable] | None:
        """What the hottest loops call for a successor's key, unless that is the state itself."""
        return self.problem.key if self.merges is None else self.merges.key_of

    @property
    def goal_test(self) -> tuple[Callable[[Any], object] | None, bool]:
        """The quickest test for a goal, which checks nothing; and whether it takes a key."""
        if self.goal_keys is None:
            return self.problem.goal, False
        return self.goal_keys.__contains__, True

    def successors(self, state: State) -> tuple[list[State], list[Hashable]]:
        """Return the next states as the rules give them, repeats included, and their keys."""
        self._pace(state)
        if not self._uninspected:
            key_of = self.successor_key
            try:
                states = self._latest = list(islice(self.next_states(state), _MOVES_AT_ONCE))
                keys = states if key_of is None else list(map(key_of, states))
            except Exception as error:
                self.diagnose(error, state, lambda: self._keyed(self._items(state)))
                raise
            if len(states) < _MOVES_AT_ONCE:
                self.work += len(states) + 1
                return states, keys
        return self._keyed(self._items(state))

    def moves(self, state: State, weighed: bool = True, in_place: bool = False) -> list[Move]:
        """Return the moves that lead elsewhere or are loops. If `weighed`, none costs infinity.

        Others that keep the state's key come too, and cost nothing, if they may be `in_place`.
        """
        self._pace(state)
        items, own, parts = self._items(state), self.key_of(state), self._parts
        found = []
        for item, after, key in zip(items, *self._keyed(items), strict=True):
            label = item[parts.index("label")] if "label" in parts else None
            if key != own or (self.is_loop and self.is_loop(state, after)):
                cost = self._cost(state, after, item) if weighed and self.has_costs else 1
                if cost != math.inf:
                    found.append(Move(after, key, cost, label))
            elif in_place:
                found.append(Move(after, key, 0, label))
        return found

    def passable(self, state: State) -> Iterable[tuple[State, Hashable]]:
        """Return the next states and their keys, without those that cost infinitely much."""
        if self.has_costs:
            return [move[:2] for move in self.moves(state)]
        return zip(*self.successors(state), strict=True)

    def best_moves(self, state: State, weighed: bool = True) -> dict[Hashable, Move]:
        """Return the distinct moves by key, in order. Of repeats, the first cheapest stands."""
        best: dict[Hashable, Move] = {}
        for move in self.moves(state, weighed):
            if move.key not in best or move.cost < best[move.key].cost:
                best[move.key] = move
        return best

    def choices(self, state: State, weighed: bool) -> dict[Hashable, tuple[State, Weight]]:
        """Return `best_moves` as states and weights. Unless `weighed`, each weighs 1."""
        if weighed:
            best = self.best_moves(state)
            return {key: (move.state, weight_of(move.cost)) for key, move in best.items()}
        found: dict[Hashable, tuple[State, Weight]] = {}
        for after, key in zip(*self.successors(state), strict=True):
            if key not in found:
                found[key] = after, 1
        found.pop(self.key_of(state), None)
        return found

    def is_goal(self, state: State, key: Hashable) -> bool:
        """Tell whether a state, whose key is known, ends a solution."""
        if self.goal_keys is not None:
            return key in self.goal_keys
        goal = self.problem.goal
        return goal is not None and bool(apply_rule(self.goal_name, goal, state))

    def measure(self, name: str, rule: Callable[[State], Any], state: State) -> Any:
        """Return a state's heuristic, score or bound, checked."""
        given = apply_rule(name, rule, state)
        value = number(given)
        if value is None or (name == "heuristic" and value < 0):
            wanted = ", zero or more, or infinity at a dead end" * (name == "heuristic")
            raise InvalidInput(
                f"{name} returned {brief(given)} for the state {brief(state)}:"
                f" it must return a number{wanted}"
            )
        return value

    def replay(self, keys: Iterable[Hashable], weighed: bool = True, is_own: bool = False) -> Way:
        """Walk a path of keys through the rules.

        Unless the search was `weighed`, it may have made a move of infinite cost. A path that
        `is_own` holds what the rules gave in Python, so only its first part is tried.
        """
        first, *rest = keys
        if first not in self.starts:
            raise self.broken([], first)
        with self.aside():
            states = [self.starts[first]]
            if self.problem.key is None and not self.has_costs and len(self._parts) == 1:
                self._replay_bare(states, tried := rest[:_MOST_TRIED] if is_own else rest)
                states += rest[len(tried) :] if len(states) > len(tried) else ()
            way = Way.of(states)
            for key in rest[len(states) - 1 :]:
                move = self.best_moves(states[-1]).get(key)
                if move is None and not weighed:
                    free = self.best_moves(states[-1], weighed=False).get(key)
                    move = free and free._replace(cost=math.inf)
                if move is None:
                    raise self.broken(states, key)
                way.add(move)
        return way

    def _replay_bare(self, states: list[State], rest: list[State]) -> None:
        """Extend a path of bare states as quickly as a loop would, for as long as all is well."""
        moves, state = self.problem.moves, states[-1]
        for first in range(0, len(rest), _MOVES_AT_ONCE):
            self.budget.check()
            try:
                for wanted in rest[first : first + _MOVES_AT_ONCE]:
                    for state in moves(state):  # noqa: B020
                        if state == wanted:
                            break
                    else:
                        return
                    states.append(state)
            except Exception:
                return  # the careful way meets it again, and says which rule raised it

    def inspect_first_moves(self) -> None:
        """Look for the usual mistakes, as a search in Python does on its way."""
        queue = list(islice(self.starts.values(), _STATES_INSPECTED))
        for state in islice(queue, self._uninspected):
            try:
                if self._uninspected and not self.is_goal(state, self.key_of(state)):
                    queue += self._states_in(self._items(state))
            except (mistakes.Slip, LimitReached):
                raise
            except Exception:
                return  # the search may never come here

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Make moves that are not the search's own: they are not watched, and change no engine."""
        held = self.on_pause, self.merges
        self.on_pause = self.merges = None
        try:
            yield
        finally:
            self.on_pause, self.merges = held

    @contextmanager
    def hashing(self) -> Iterator[None]:
        """Explain a `TypeError` that comes of an unhashable state."""
        try:
            yield
        except TypeError as error:
            if not hasattr(error, "__notes__"):
                for state in self._latest:
                    self.problem._require_hashable("a state that moves gave", state)
            raise

    def diagnose(self, error: Exception, state: State, examine: Callable[[], object]) -> None:
        """Find the cause of an exception in a loop that checks nothing.

        `examine` does the work on that state again, with care. Its `InvalidInput` is raised, or
        else the exception gets the note that says which rule raised it.
        """
        if isinstance(error, BrushfireError | Warning) or hasattr(error, "__notes__"):
            return
        try:
            with self.aside(), self.hashing():
                examine()
        except Exception as repeated:
            if isinstance(repeated, InvalidInput) and not hasattr(repeated, "__notes__"):
                raise repeated from None
            if repeated is not error and type(repeated) is type(error):
                for note in getattr(repeated, "__notes__", ()):
                    error.add_note(note)
        if not hasattr(error, "__notes__"):
            blame(error, "moves", state)

    def _pace(self, state: State) -> None:
        if self.work >= self._next_pause:
            self._next_pause = self.work + self.pause(state, 0)

    def _keyed(self, items: list[Any]) -> tuple[list[State], list[Hashable]]:
        self.work += len(items) + 1
        self._latest = states = self._states_in(items)
        keys = states if self.problem.key is None else [self.key_of(s) for s in states]
        if self.merges is not None:
            for key, state in zip(keys, states, strict=True):
                self.merges.watch(key, state)
        return states, keys

    def _states_in(self, items: list[Any]) -> list[State]:
        parts = self._parts
        return items if len(parts) == 1 else list(map(itemgetter(parts.index("state")), items))

    def _items(self, state: State) -> list[Any]:
        """Return all that `moves` gives for a state."""
        given = apply_rule("moves", self.problem.moves, state)
        size = len(self._parts)
        try:
            stream = iter(given.items() if size == 2 and isinstance(given, Mapping) else given)
        except TypeError:
            raise InvalidInput(
                f"moves returned {brief(given)} for the state {brief(state)}:"
                " yield the next states, or return a list of them"
            ) from None
        items: list[Any] = []
        while True:  # in parts, so that endless moves meet the limits
            count = len(items)
            try:
                items += islice(stream, _MOVES_AT_ONCE)
            except Exception as error:
                blame(error, "moves", state)
                raise
            if size > 1:
                self._check_sizes(state, items[count:])
            if len(items) - count < _MOVES_AT_ONCE:
                break
            self._latest = self._states_in(items)
            many = len(items) > self.most_states and len(items).bit_count() == 1
            self.budget.check(len(set(map(self.key_of, self._latest))) if many else None)
        if self._uninspected:
            self._inspect(state, given, items)
        return items

    def _check_sizes(self, state: State, items: list[Any]) -> None:
        for item in items:
            if not isinstance(item, tuple | list) or len(item) != len(self._parts):
                raise InvalidInput(
                    f"moves gave {brief(item)} for the state {brief(state)}, but yields says that"
                    f" each item is a tuple of ({', '.join(self._parts)})"
                )

    def _cost(self, before: State, after: State, item: Any) -> Any:
        rule = self.problem.cost
        given = apply_rule("cost", rule, before, after) if rule else item[self._parts.index("cost")]
        cost = number(given)
        if cost is None or cost < 0:
            raise InvalidInput(
                f"{'cost returned' if rule else 'moves gave the cost'} {brief(given)} for the move"
                f" from {brief(before)} to {brief(after)}: a cost is a number, zero or more"
            )
        self.has_float_costs |= isinstance(cost, float) and cost != math.inf
        return cost

    def _inspect(self, state: State, given: object, items: list[Any]) -> None:
        """Look for the usual mistakes in the first few states' moves, and then trust the rules."""
        problem, left = self.problem, self._uninspected - 1
        self._uninspected, self.branching = 0, max(self.branching, len(items) + 1)
        self.work += len(items)
        if isinstance(problem.yields, mistakes.Unsaid) and isinstance(given, Mapping):
            mistakes.check_mapping(state, given, self.heeds_costs and not self.has_costs)
        elif isinstance(problem.yields, mistakes.Unsaid):
            mistakes.check_items(state, items, self._is_a_state)
        if problem.key is None:
            mistakes.check_equality(
                self._states_in(items), lambda: self._states_in(self._items(state))
            )
        self._uninspected = left
        if not left:
            self.next_states, self.priced = _unchecked(problem)

    def _is_a_state(self, value: Any) -> bool:
        """Tell whether a value is a goal or has moves, as only a state would."""
        with suppress(Exception):
            if self.is_goal(value, self.key_of(value)):
                return True
        with suppress(Exception):
            return any(True for _ in self.problem.moves(value))
        return False

    def _first_states(self, state: State) -> Iterable[State]:
        return self._states_in(self._items(state))

    def _first_priced(self, state: State) -> Iterable[tuple[State, Any]]:
        items = self._items(state)
        if "cost" not in self._parts:
            return zip(self._states_in(items), repeat(1))
        return map(itemgetter(self._parts.index("state"), self._parts.index("cost")), items)

    def broken(self, path: Sequence[State], key: Hashable) -> BrokenPath:
        """Return the error for a path that the rules do not lead on to a key."""
        found = (
            f"the move from {brief(path[-1])} to {brief(key)} was found"
            if path
            else f"a path from {brief(key)} was found"
        )
        if kind := mistakes.compared_by_identity([key]):
            return BrokenPath(f"{found}, but not a second time, as {mistakes.lacks_equality(kind)}")
        return BrokenPath(
            f"{found}, but the rules do not give it again. They must give the same moves every"
            " time, never change a state in place, and treat states with the same key alike"
        )


def _is_nearly_full(count: int) -> bool:
    places = 1 << count.bit_length()
    return 0.6 * places - _MOVES_AT_ONCE <= count <= 0.7 * places


def _unchecked(
    problem: Problem,
) -> tuple[Callable[[State], Iterable[State]], Callable[[State], Iterable[tuple[State, Any]]]]:
    """Return the quickest ways to a state's next states: alone, and with their yielded costs."""
    moves, parts = problem.moves, problem.parts
    if len(parts) == 1:
        ones = repeat(1)
        return moves, lambda state: zip(moves(state), ones, strict=False)

    def pairs(state: State) -> Iterable[Any]:
        given: Any = moves(state)
        return given.items() if hasattr(given, "items") else given  # type: ignore[no-any-return]

    items = pairs if len(parts) == 2 and not inspect.isgeneratorfunction(moves) else moves
    state_in = itemgetter(parts.index("state"))

    def states(state: State) -> Iterable[State]:
        return map(state_in, items(state))

    if "cost" not in parts:
        return states, lambda state: zip(states(state), repeat(1))
    both_in = itemgetter(parts.index("state"), parts.index("cost"))
    return states, items if parts == ("state", "cost") else lambda s: map(both_in, items(s))
