"""Keys that never merge a state which ends a search with one which does not."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from brushfire.search.problem import Problem, State
from brushfire.search.rules.recent import Recent

Key = Callable[[State], Hashable]
Test = Callable[[State], object]

_keys: Recent[Key] = Recent(16)  # compiled rules are found again by the identity of their key


@dataclass(frozen=True, eq=False, kw_only=True)
class Refined(Problem):
    """A problem whose key adds the answers of some named `tests` to the user's `own_key`."""

    own_key: Key
    tests: Mapping[str, Test]


def refined(
    problem: Problem,
    properties: Mapping[str, Test] = {},
    goal: bool = True,
    tests: Mapping[str, Test] = {},
) -> Problem:
    """Return a problem whose key tells whether a state breaks a property or, if asked, is a goal.

    It also tells the answer to each of some `tests`. Goal states are matched by the user's own key,
    so only a predicate needs a place in it.
    """
    own_key, sought = problem.key, problem.goal if goal and callable(problem.goal) else None
    if own_key is None or not (tests or ((properties or sought) and not problem._is_built_in)):
        return problem
    apart = {**tests, "the goal": sought} if sought else tests
    parts = own_key, *apart.values(), None, *properties.values()
    if not (known := _keys.get(name := tuple(map(id, parts)))):
        key = _with_answer(own_key, breaks_any(properties)) if properties else own_key
        known = [_keys.add(name, reduce(_with_answer, apart.values(), key), parts)]
    given: dict[str, Any] = problem._arguments | {"key": known[0]}
    if problem.goal is not None and not callable(problem.goal):
        goal_keys = frozenset(map(own_key, problem.goals))
        given["goal"] = lambda state: own_key(state) in goal_keys
    named = {f"the property {name!r}": holds for name, holds in properties.items()}
    return Refined(**given, own_key=own_key, tests={**named, **apart})


def breaks_any(properties: Mapping[str, Test]) -> Test:
    """Return one test, which compiles, for a state that breaks any of at least one property."""

    def breaks(holds: Test, later: Test | None) -> Test:
        if later is None:
            return lambda state: not holds(state)
        return lambda state: not holds(state) or later(state)

    test = None
    for holds in reversed(list(properties.values())):
        test = breaks(holds, test)
    assert test is not None
    return test


def key_and_answer(key: Key, test: Test, state: State) -> Hashable:
    """Return a state's key, and whether it passes a test."""
    try:
        answer = bool(test(state))
    except Exception:  # the search meets it again, if it comes to test this state
        answer = True
    return key(state), answer


def _with_answer(key: Key, test: Test) -> Key:
    def refined_key(state: State) -> Hashable:
        return key_and_answer(key, test, state)

    return refined_key
