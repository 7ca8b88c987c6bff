"""What does not compile is named, with its line, and all of it at once."""

import logging
import queue
import random
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from types import SimpleNamespace as Space

import pytest

import brushfire as bf
from tests.search.compiler.differential import compare

calls = []
taken = set()
count = 0


def records_calls(n):
    calls.append(n)  # here: changes a list from outside
    return []


def counts_calls(n):
    global count
    count += 1  # here: changes something outside
    return []


def prints(n):
    print(n)  # here: prints
    return []


def throws_dice(n):
    return [random.randrange(1)]  # here: calls randrange.*may differ


def changes_a_set_from_outside(n):
    mine = taken
    mine |= {n}  # here: changes a set from outside
    return []


def puts_a_sets_order_in_a_state(n):
    return [tuple({n, 0})[-1]]  # here: order of a set


def takes_any_item(n):
    return [next(iter({n, 1}))]  # here: order of a set


def leaves_a_set_early(n):
    for item in {n, n + 1}:  # here: order of a set
        if item % 2:
            break
    return [item]


def keeps_the_last_item(n):
    last = 0
    for item in {n, n + 1}:  # here: order of a set
        last = item
    return [last]


def counts_along_a_set(n):
    return [at * item for at, item in enumerate({n, 5})]  # here: order of a set


def stops_yielding_within_a_set(n):
    for item in {n, 5}:  # here: order of a set
        if item == 5:
            return
        yield item


def compares_numbers_by_identity(n):
    return [int(n + 1 is n)]  # here: uses is on an int


def makes_a_queue(n):
    return [queue.Queue().qsize()]  # here: makes an object of the class Queue


def logs(n):
    logging.getLogger().debug(n)  # here: writes to a log
    return []


def chains_closures(n):
    last = None
    for _ in range(n):  # here: makes a chain
        last = lambda before=last: before  # noqa: E731
    return [n] if last else []


def sends(n):
    numbers = (each for each in range(n + 1))
    return [numbers.send(None)]  # here: uses .send of an iterator


REFUSED = [
    *(makes_a_queue, logs, sends, chains_closures),
    *(records_calls, counts_calls, prints, throws_dice, changes_a_set_from_outside),
    *(puts_a_sets_order_in_a_state, takes_any_item, leaves_a_set_early, keeps_the_last_item),
    *(counts_along_a_set, stops_yielding_within_a_set, compares_numbers_by_identity),
]


@pytest.mark.parametrize("moves", REFUSED)
def test_a_refusal_names_the_line_and_the_cause(moves):
    with pytest.raises(bf.NotCompilable) as caught:
        bf.explore(bf.Problem(0, moves), engine="compiled")
    quoted = re.search(r"refusals\.py, line \d+ \(`.* # here: (.*)`\): (.*)", str(caught.value))
    assert re.search(quoted[1], quoted[2])


def order_free(s):
    items, total, seen, found = frozenset(s), 0, set(), False
    for item in items:
        total += item
        seen.add(item % 3)
        if item > 2:
            found = True
    tally = [0, 0]
    for item in items:
        tally[item % 2] += 1
    yield (total, len(seen), found + 0)
    yield (min(items), sorted(items)[-1], all(item < 3 for item in items) + tally[1])
    yield from ((item, 0, 0) for item in items)


def test_a_loop_over_a_set_compiles_where_its_order_cannot_show():
    states = [(a, b, c) for a in range(4) for b in range(4) for c in range(5)]
    assert compare(order_free, states) == []


class Node:
    def __init__(self, depth, parent=None):
        self.depth, self.parent = depth, parent


@dataclass(frozen=True)
class Odd:
    n: int

    def __eq__(self, other):
        return self.n % 2 == other.n % 2


class Lazy:
    def __init__(self, n):
        self.n, self.code = n, None

    def __eq__(self, other):
        return self.n == other.n

    def __hash__(self):
        self.code = self.code or self.n + 1
        return self.code


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (bf.Problem(2**300, lambda s: []), r"below 2\*\*249"),
        (bf.Problem(float("nan"), lambda s: []), "NaN"),
        (bf.Problem(Odd(0), lambda s: []), "__eq__ of Odd does more.*key="),
        (bf.Problem(Lazy(0), lambda s: [Lazy((s.n + 1) % 50)]), "stores its result"),
        (bf.Problem(Node(0), lambda s: [Node(s.depth + 1)]), "no __eq__.*key="),
        (bf.Problem([0], lambda s: [s.append(1) or s], key=tuple), "changes a state in place"),
    ],
)
def test_other_refusals_say_why(problem, cause):
    report = bf.explain(problem)
    assert not report.compiles
    assert re.search(cause, str(report), re.DOTALL)


def test_a_bad_start_is_not_blamed_on_the_rules():
    (obstacle,) = bf.explain(bf.Problem(2**300, lambda s: [])).obstacles
    assert (obstacle.line, "the state" in obstacle.reason) == (0, True)


def troubled(n):
    print(n)
    word = textwrap.shorten(str(n), 5)
    if len(word) > 2:
        calls.append(n)
    for item in {n, 1}:
        n = item
    yield n


def test_explain_lists_every_obstacle_once_and_runs_nothing(capsys):
    report = bf.explain(bf.Problem(0, troubled, goal=lambda n: random.random() < n))
    lines = [obstacle.source.split("(")[0] for obstacle in report.obstacles]
    assert lines[:4] == ["print", "word = textwrap.shorten", "calls.append", "for item in {n, 1}:"]
    assert (len(lines), report.state_type, capsys.readouterr().out) == (5, "int", "")
    assert all(obstacle.remedy for obstacle in report.obstacles)


def test_a_small_search_that_could_never_compile_says_so():
    assert "prints" in bf.explore(bf.Problem(0, prints)).engine_note


def labelled(n):
    for step in (1, 2):
        if n + step < 50:
            label = f"{n:>8.3e} " + textwrap.shorten(str(step), 5)
            yield label, n + step
    yield str(n), int(str(n)[-1])


def test_labels_need_not_compile():
    problem = bf.Problem(0, labelled, goal=49, yields="label, state")
    found = bf.solve(problem, engine="compiled")
    assert found.labels == bf.solve(problem, engine="python").labels


def test_what_a_label_does_besides_is_not_left_out():
    problem = bf.Problem(0, lambda n: [(calls.append(n), n)], yields="label, state")
    assert "changes a list from outside" in str(bf.explain(problem))


def test_a_label_may_show_the_order_of_a_set():
    def moves(left):
        return [(" & ".join(pair), left - set(pair)) for pair in combinations(left, 2)]

    problem = bf.Problem(frozenset("abcd"), moves, yields="label, state")
    assert bf.explore(problem, engine="compiled").layer_sizes == [1, 6, 1]


@dataclass(frozen=True)
class Cached:
    n: int

    @cached_property
    def following(self):
        return (self.n + 1) % 9


@pytest.mark.parametrize(
    "problem",
    [
        bf.Problem(Cached(0), lambda s: [Cached(s.following)]),
        bf.Problem(Space(n=0), lambda s: [Space(n=(s.n + 1) % 9)], key=lambda s: s.n),
    ],
)
def test_cached_properties_and_namespaces_are_no_obstacle_in_states(problem):
    assert bf.explore(problem, engine="compiled").state_count == 9
