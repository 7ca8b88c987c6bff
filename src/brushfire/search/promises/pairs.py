"""Following merged states forward together, in Python, to see whether they part.

Two states with one key part if they have moves to different keys or, where the search adds costs,
at different costs; if only one's moves raise; or if their scores differ. Where loops are part
of the question, they also part if the one that stands for both would hide the other's.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search.likeness import are_unlike, outline, shown
from brushfire.search.merges import Merges, Pair
from brushfire.search.mistakes import Slip
from brushfire.search.needs import Needs
from brushfire.search.problem import State
from brushfire.search.promises.keys import Refined
from brushfire.search.space import Move, Space

ROUNDING = 1e-9  # by so much of themselves, floats may differ in states that mirror each other
_NOISE = 1e-12  # and by so much, near zero
_UNFAIR = "other processes make their moves, so fairness cannot be judged under this key"
_MOST_GROWTH = 4096  # in bytes: what a key leaves out may grow without end, as a path does


def follow_merges(space: Space, needs: Needs) -> None:
    """Follow the pairs that a search in Python has merged since this was last called."""
    if space.merges is not None:
        pairs, steps = space.merges.take(space.expanded)
        space.merges.allowance.spend(follow(space, needs, pairs, steps))


def follow_from(space: Space, needs: Needs, roots: Sequence[State], most_states: int) -> None:
    """Look for merged pairs breadth first from some states, and follow them.

    It is for a search that keeps too little to see its own merges.
    """
    if space.problem.key is None or space.problem._is_built_in:
        return
    merges, queue = Merges(space.problem.key, roots), list(roots)
    with space.aside():
        for state in islice(queue, most_states):
            moves = _moves(space, state, needs.weighed)
            for move in () if isinstance(moves, Exception) else moves:
                if move.key not in merges.firsts:
                    queue.append(move.state)
                merges.watch(move.key, move.state)
    follow(space, needs, *merges.take(most_states))


def follow(space: Space, needs: Needs, pairs: Sequence[Pair], most_steps: int) -> int:
    """Follow pairs breadth first, and return in how many steps. A parting is `InvalidInput`."""
    queue: list[tuple[Pair, Pair, int]] = []  # each pair, the merged one, and the moves between
    seen: set[Hashable] = set()
    largest = 0

    def offer(key: Hashable, pair: Pair, origin: Pair, moves: int) -> None:
        nonlocal largest
        (left, left_size), (right, right_size) = map(outline, pair)
        largest = largest if moves else max(largest, left_size + right_size)
        is_new = (key, left, right) not in seen and left_size + right_size <= largest + _MOST_GROWTH
        if is_new and (left != right or are_unlike(*pair)):
            seen.add((key, left, right))
            queue.append((pair, origin, moves))

    with space.aside():
        for pair in pairs:
            offer(space.key_of(pair[0]), pair, pair, 0)
        for pair, origin, moves in queue:
            try:
                for key, onward in _step(space, needs, pair):
                    if len(queue) < most_steps and moves + 1 < space.horizon:
                        offer(key, onward, origin, moves + 1)
            except _Parting as parting:
                raise _refusal(space, pair, origin, *parting.args) from parting.__cause__
    return len(queue)


class _Parting(Exception):
    """Two states with one key behave differently, as the only argument says."""


def _step(space: Space, needs: Needs, pair: Pair) -> Iterator[tuple[Hashable, Pair]]:
    """Match each move of either state with one of the other, and yield where they lead."""
    own, score = space.key_of(pair[0]), needs.measures.get("score")
    is_goal = (score or space.ends_at_goals) and outcome(space.is_goal, pair[0], own) is True
    if is_goal and space.ends_at_goals:
        return
    if score and (is_goal or not needs.goal):
        scores = [outcome(score, state) for state in pair]
        if not _are_close(*scores):
            raise _Parting(f"their scores are {brief(scores[0])} and {brief(scores[1])}")
    lefts, rights = (_moves(space, state, needs.weighed) for state in pair)
    if isinstance(lefts, Exception) or isinstance(rights, Exception):
        if type(lefts) is not type(rights):
            state, error = (pair[0], lefts) if isinstance(lefts, Exception) else (pair[1], rights)
            assert isinstance(error, Exception)
            raise _Parting(f"the moves of {shown(state)} raise {brief(error)}") from error
        return
    if space.kind_of and not _are_made_alike(space.kind_of, pair, own, lefts, rights):
        raise _Parting(_UNFAIR)
    if space.is_loop:
        _require_like_loops(space.is_loop, pair, own, lefts, rights)
    matched: dict[tuple[int, int], tuple[Hashable, Pair]] = {}  # most are found from both sides
    for side, (moves, others) in enumerate([(lefts, rights), (rights, lefts)]):
        by_key: dict[Hashable, list[Move]] = {own: [Move(pair[1 - side], own, 0)]}
        for other in others:
            by_key.setdefault(other.key, []).append(other)
        for move in moves:
            for match in by_key.get(move.key, ()):
                if match.cost <= move.cost or _are_close(match.cost, move.cost):
                    left, right = (match.state, move.state) if side else (move.state, match.state)
                    matched[id(left), id(right)] = move.key, (left, right)
                    break
            else:
                raise _Parting(_unmatched(space, pair[side], move, others))
    yield from matched.values()


def _are_made_alike(
    kind_of: Callable[[Any], int], pair: Pair, own: Hashable, *both: list[Move]
) -> bool:
    """Tell whether the same processes lead from each state of a pair to the same keys."""
    left, right = (
        {(kind_of(e.label), e.key) for e in moves if e.key != own or are_unlike(e.state, state)}
        for state, moves in zip(pair, both, strict=True)
    )
    return left == right


def _require_like_loops(
    is_loop: Callable[[State, State], bool], pair: Pair, own: Hashable, *both: list[Move]
) -> None:
    """A loop that only the first has is a true one, but a pass changes who wins either way."""
    first, second = (
        any(move.key == own and is_loop(state, move.state) for move in moves)
        for state, moves in zip(pair, both, strict=True)
    )
    counts_passes = is_loop(pair[0], pair[0])
    if first != second and (second or counts_passes):
        raise _Parting(
            f"{shown(pair[second])} has a move that keeps its key, and the other has none"
        )


def _moves(space: Space, state: State, weighed: bool) -> list[Move] | Exception:
    moves: list[Move] | Exception = outcome(space.moves, state, weighed, True)
    return moves


def outcome(rule: Callable[..., Any], *arguments: Any) -> Any:
    """Return what a rule gives or raises: the search itself may never come to this state."""
    try:
        return rule(*arguments)
    except Exception as error:
        if is_a_stop(error):
            raise
        return error


def is_a_stop(error: Exception) -> bool:
    """Tell whether an error ends the search, whatever state it was met at."""
    is_ours = isinstance(error, LimitReached | Slip)
    return is_ours or "raised by progress" in getattr(error, "__notes__", ())


def _are_close(one: Any, other: Any) -> bool:
    if isinstance(one, Exception) or isinstance(other, Exception):
        return type(one) is type(other)
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=ROUNDING, abs_tol=_NOISE)
    return bool(one == other)


def _unmatched(space: Space, state: State, move: Move, others: list[Move]) -> str:
    """Say what one state of a pair can do that the other cannot."""
    problem, way = space.problem, f"{shown(state)} has a move to {shown(move.state)}"
    if costs := [other.cost for other in others if other.key == move.key]:
        return f"{way} that costs {brief(move.cost)}, where the other's costs {brief(min(costs))}"
    if isinstance(problem, Refined):
        own_key = problem.own_key(move.state)
        for other in (each.state for each in others if problem.own_key(each.state) == own_key):
            for name, test in problem.tests.items():
                mine, theirs = (outcome(_truth, test, each) for each in (move.state, other))
                if not _are_close(mine, theirs):
                    return (
                        f"they have moves to {shown(move.state)} and {shown(other)}, for which"
                        f" {name} gives {mine!r} and {theirs!r}"
                    )
    return f"{way}, and the other has none to that key"


def _truth(test: Callable[[State], object], state: State) -> bool:
    return bool(test(state))


def _refusal(space: Space, pair: Pair, origin: Pair, reason: str) -> InvalidInput:
    first, second = map(shown, origin)
    later = "" if pair is origin else f"they lead to {shown(pair[0])} and {shown(pair[1])}; then "
    if reason is _UNFAIR:
        return InvalidInput(
            f"key merges the states {first} and {second}, but {later}{reason}. Leave out the key,"
            " or use one that does not swap processes"
        )
    if space.problem.key is None:
        return InvalidInput(
            f"the states {first} and {second} are equal, but do not behave alike: {later}{reason}."
            " Only a search in memory keeps the one that Python meets first: search there, or give"
            " a key that tells them apart, such as key=repr"
        )
    return InvalidInput(
        f"key merges the states {first} and {second}, which do not behave alike: {later}{reason}."
        " Put in the key all that the moves, the goal and the properties depend on. If the moves"
        " only avoid going back, take that out: no search goes back"
    )
