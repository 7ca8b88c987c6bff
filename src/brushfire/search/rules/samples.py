"""States expanded in Python, which show how to pack states and check the compiled rules.

Only rules that have passed the compiler come here. They have no effects, so extra calls do no harm.
"""

import copy
import random
import time
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from brushfire.runtime.limits import Budget
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space

_NEAR_STATES, _WALKED_STATES = 24, 400
_MOVES_IN_ALL, _MOST_MOVES = 2000, 6000
_SECONDS_OF_WALKING = 0.02
_ALWAYS_TAME = 16


class Sample(NamedTuple):
    """A state and what Python made of it. `costs` are there if the moves are weighed."""

    state: State
    successors: list[State]
    costs: list[Any]


def samples_of(
    problem: Problem,
    weighed: bool,
    met: Sequence[State],
    pulse: Callable[[], object],
    is_hurried: bool,
    copies: bool,
    most: int = _MOVES_IN_ALL,
) -> list[Sample]:
    """Expand the first states, and then those on a random walk, which meets more of the space.

    That ends after about the `most` moves. The rules are given `copies` if they change
    the state that they are given.
    """
    space, moves = Space(problem, Budget(max_states=_MOST_MOVES)), 0
    found: dict[Hashable, Sample | None] = {}

    def visit(state: State) -> list[State]:
        nonlocal moves
        if (key := space.key_of(state)) not in found and moves < most:
            pulse()
            sample = _sample(space, copy.deepcopy(state) if copies else state, weighed)
            found[key] = sample and sample._replace(state=state)
            moves += len(sample.successors) if sample else 0
        return sample.successors if (sample := found.get(key)) else []

    def unseen(states: list[State]) -> list[State]:
        return [state for state in states if space.key_of(state) not in found]

    queue = list(problem.starts[:_NEAR_STATES])
    for state in islice(queue, 4 if met else _NEAR_STATES):
        queue += unseen(visit(state)) if moves < most // 4 else []
    # The search may never go where the walk does, and rules can take any time on large numbers.
    tame = 2 * max(map(_magnitude, [*queue[:_NEAR_STATES], *met[-8:]])) + _ALWAYS_TAME
    dice, deadline = random.Random(0), time.monotonic() + _SECONDS_OF_WALKING * (1 if met else 5)
    homes = met[-len(met) // 4 :] or queue
    state = homes[-1]
    for _ in range(_WALKED_STATES):
        if moves >= most or (is_hurried and time.monotonic() > deadline):
            break
        following = visit(state)
        state = dice.choice(unseen(following) or following or homes)
        state = state if _magnitude(state) <= tame else dice.choice(homes)
    return [sample for sample in found.values() if sample]


def _magnitude(state: Any) -> float:
    if isinstance(state, tuple):
        return max((abs(item) for item in state if type(item) is int), default=0)
    return abs(state) if type(state) is int else 0


def _sample(space: Space, state: State, weighed: bool) -> Sample | None:
    """Return `None` where the rules raise: the search may never come here."""
    try:
        if space.problem._has_final_goals and space.is_goal(state, space.key_of(state)):
            return None
        if weighed:
            moves = space.moves(state)
            successors, costs = [move.state for move in moves], [move.cost for move in moves]
        else:
            (successors, keys), costs = space.successors(state), []
            set(keys)
    except Exception:
        return None
    return Sample(state, successors, costs) if len(successors) < _MOST_MOVES else None


class _Token:
    """A slot's value that may be moved about, but not looked at."""

    def _look(self, *_: object) -> NoReturn:
        raise _Looked

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = __format__ = _look


class _Looked(BaseException):
    """Rules have asked about a token."""


def shuffles_of(problem: Problem, size: int) -> set[tuple[int, ...]] | None:
    """Return the moves as orders of the slots, if they are the same for every state.

    That is proved by running the rules on tokens that allow no arithmetic and no test. It holds
    for rules that neither catch an error nor ask for a type or an identity.
    """
    tokens = tuple(_Token() for _ in range(size))
    place = {id(token): at for at, token in enumerate(tokens)}
    try:
        moves = list(islice(problem.moves(tokens), _MOST_MOVES))
        orders = {tuple(place[id(token)] for token in after) for after in moves}
    except (Exception, _Looked):
        return None
    is_whole = all(sorted(order) == list(range(size)) for order in orders)
    return orders if tokens and is_whole and len(moves) < _MOST_MOVES else None
