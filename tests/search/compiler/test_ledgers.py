"""A loop over a set may write to a list. Where its order then shows, Python runs that state."""

from itertools import combinations

import pytest

import brushfire as bf
from brushfire.search.engines.partitioned.order import is_order_free
from brushfire.search.rules import Program
from tests.search.compiler.differential import compare

SETS = [frozenset(some) for size in (1, 2, 3) for some in combinations(range(6), size)]


def digest(cells):
    return [
        frozenset({sum(at * len(str(cell)) + (cell == 1) for at, cell in enumerate(cells)) % 6})
    ]


def paints_a_row(items):
    row = [-1] * 4
    for item in items:
        row[item % len(row)] = item
    return digest(row)


def paints_from_either_end(items):
    row = [-1] * 4
    for item in items:
        row[item - 4] = 1 if item < 4 else 22
    return digest(row)


def paints_a_grid(items):
    grid = [["."] * 2 for _ in range(2)]
    for item in items:
        grid[item % 4 // 2][item % 2] = "ab"[: item // 4 + 1]
    return digest(grid[0] + grid[1])


def paints_two_rows(items):
    first, second = [0] * 4, [0] * 4
    for item in items:
        first[item % 4], second[item % 4] = item, -item
    return digest(first + second)


def paints_within_another_set(items):
    row = [0] * 8
    for item in items:
        for side in {0, 4 + item // 9}:
            row[side + item % 4] = item
    return digest(row)


@pytest.mark.parametrize(
    "moves",
    [
        paints_a_row,
        paints_from_either_end,
        paints_a_grid,
        paints_two_rows,
        paints_within_another_set,
    ],
)
def test_only_states_that_write_a_cell_twice_are_left_to_python(moves):
    overlapping = [items for items in SETS if len({item % 4 for item in items}) < len(items)]
    assert compare(moves, SETS, widens=False) == overlapping


def borrows_a_cell(items):
    row = [0, 1, 2, 3]
    for item in items:
        old, row[item % 4] = row[item % 4], 77
        yield from digest(row)
        if item != 5:
            row[item % 4] = old


def adds_and_takes_away(items):
    row = [0, 1, 2, 3]
    for item in items:
        row[item % 4] += 9
        yield from digest(row)
        if item == 5:
            continue
        row[item % 4] -= 9


def swaps_in_a_grid(items):
    grid = [[1, "bb"], [None, (3, 4)]]
    for item in items:
        top, low, at = *grid, item % 2
        top[at], low[0] = low[0], top[at]
        yield from digest(top + low)
        if item != 5:
            top[at], low[0] = low[0], top[at]


def puts_back_an_equal(items):
    row = [1, 1]
    for item in items:
        row[0] = 7
        yield from digest(row[1:])
        row[0], row[1] = 1, True if item == 5 else row[1]


def puts_back_the_other_zero(items):
    row = [0.0]
    for item in items:
        yield frozenset({int(row[0])})
        row[0] = -0.0 if item == 5 else 0.0


@pytest.mark.parametrize(
    "moves",
    [
        borrows_a_cell,
        adds_and_takes_away,
        swaps_in_a_grid,
        puts_back_an_equal,
        puts_back_the_other_zero,
    ],
)
def test_only_states_that_leave_a_list_changed_are_left_to_python(moves):
    assert compare(moves, SETS, widens=False) == [items for items in SETS if 5 in items]


def stops_painting(items):
    row = [0] * 6
    for item in items:
        row[item] = item
        if item == 2:
            break
    return digest(row)


def paints_and_grows(items):
    row = [0] * 6
    for item in items:
        row[item] = row.pop()
        row.insert(0, item)
    return digest(row)


def paints_by_a_length_that_changes(items):
    row = [0] * 6
    for item in items:
        row[item] = len(row)
        row += [0]
    return digest(row)


@pytest.mark.parametrize(
    "moves", [stops_painting, paints_and_grows, paints_by_a_length_that_changes]
)
def test_what_no_ledger_covers_is_refused(moves):
    with pytest.raises(bf.NotCompilable, match="order of a set"):
        compare(moves, SETS)


@pytest.mark.parametrize(
    ("moves", "is_proved"),
    [
        (paints_a_row, False),
        (borrows_a_cell, False),
        (lambda items: [frozenset({max(items, key=lambda item: item % 2)})], False),
        (lambda items: [frozenset({item % 2: item for item in items}.values())], False),
        (lambda items: [frozenset({max(items), sum(items) % 6})], True),
    ],
)
def test_a_check_at_run_time_is_no_proof_that_hashes_cannot_matter(moves, is_proved):
    problem = bf.Problem(SETS[-1], moves)
    assert is_order_free(problem, False, Program(problem, met=SETS).layout) is is_proved
