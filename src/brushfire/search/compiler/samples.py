"""States expanded in Python, which show how to pack states and check the compiled rules.

Only translated rules come here. They have no side effects, so extra calls do no harm.
"""

import random
from dataclasses import dataclass
from itertools import islice
from typing import Any, NoReturn

from brushfire.search.compiler.rules import Rules
from brushfire.search.problem import State
from brushfire.search.space import Space

_NEAR_STATES = 30
_WALKED_STATES = 170
_MOVES_IN_ALL = 1000
_MOST_MOVES = 6000
_ALWAYS_TAME = 16


@dataclass(frozen=True)
class Sample:
    """A state and what Python made of it."""

    state: State
    successors: list[State]
    costs: list[Any]
    is_goal: bool


def samples_of(space: Space, rules: Rules) -> list[Sample]:
    """Expand the first states, and then those on a random walk, which meets more of the space."""
    found: dict[State, Sample | None] = {}
    moves = 0

    def visit(state: State) -> list[State]:
        nonlocal moves
        if state not in found and moves < _MOVES_IN_ALL:
            space.budget.check()
            found[state] = sample = _sample(space, rules, state)
            moves += len(sample.successors) if sample else 0
        sample = found.get(state)
        return sample.successors if sample and not sample.is_goal else []

    queue = [space.problem.starts[0]]
    for state in islice(queue, _NEAR_STATES):
        queue += [after for after in visit(state) if after not in found]
        if (sample := found.get(state)) and sample.is_goal:
            break
    # The search may never go where the walk does, and rules can take any time on large numbers.
    tame = 2 * max(map(_magnitude, found)) + _ALWAYS_TAME
    dice, state = random.Random(0), space.problem.starts[0]
    for _ in range(_WALKED_STATES):
        onward = [after for after in visit(state) if after not in found]
        state = dice.choice(onward or visit(state) or queue)
        state = state if _magnitude(state) <= tame else space.problem.starts[0]
    return [sample for sample in found.values() if sample]


def _magnitude(state: State) -> int:
    return int(max(map(abs, state)) if type(state) is tuple else abs(state))


def _sample(space: Space, rules: Rules, state: State) -> Sample | None:
    """Return `None` where the rules raise or leave the form: the search may never come here."""
    try:
        if len(list(islice(space.problem.moves(state), _MOST_MOVES))) == _MOST_MOVES:
            return None
        successors = space.successors(state)[0]
        keys = [space.key_of(after) for after in successors]
        own, key_form = space.key_of(state), rules.key_form
        fits = all(map(rules.state_form.row, successors)) and (
            not key_form or all(map(key_form.row, keys))
        )
        if not fits or len(successors) == _MOST_MOVES:
            return None
        if rules.has_cost:
            successors = [move.state for move in space.moves(state)]
        costs = [move.cost for move in space.moves(state)] if rules.has_cost else []
        return Sample(state, successors, costs, "goal" in rules.tests and space.is_goal(state, own))
    except Exception:
        return None


class _Token:
    """A slot's value that may be moved about, but not looked at."""

    def _look(self, *_: object) -> NoReturn:
        raise TypeError

    __bool__ = __eq__ = __ne__ = __hash__ = _look


def shuffles_of(space: Space, rules: Rules) -> set[tuple[int, ...]] | None:
    """Return the moves as orders of the slots, if they are the same for every state.

    That is proved by running the rules on tokens that allow no arithmetic and no test. Translated
    rules can neither catch the error nor ask for a type.
    """
    tokens = tuple(_Token() for _ in range(rules.state_form.length or 0))
    place = {id(token): at for at, token in enumerate(tokens)}
    try:
        moves = list(islice(space.problem.moves(tokens), _MOST_MOVES))
        orders = {tuple(place[id(token)] for token in after) for after in moves}
    except Exception:
        return None
    is_whole = all(sorted(order) == list(range(len(tokens))) for order in orders)
    return orders if tokens and is_whole and len(moves) < _MOST_MOVES else None
