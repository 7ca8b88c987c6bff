"""What the back end folds, unrolls and keeps in the stack."""

import operator
import random

import pytest

from brushfire.compiler.backend.builder import signed
from brushfire.compiler.backend.spans import GREATEST, LEAST, RESULTS, fits
from tests.compiler.harness import Native, agree

NUMBERS = [(n,) for n in (-7, -1, 0, 1, 2, 3, 5, 11)]


def unsigned(operation):
    return lambda a, b: operation(a % 2**64, b % 2**64)


MEANINGS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor")},
    **{"and": operator.and_, "or": operator.or_, "smin": min, "smax": max},
    **{"shl": operator.lshift, "ashr": operator.rshift, "lshr": unsigned(operator.rshift)},
    **{"udiv": unsigned(operator.floordiv), "urem": unsigned(operator.mod)},
    **{"icmp eq": operator.eq, "icmp ne": operator.ne},
    **{f"icmp s{name}": getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
    **{f"icmp u{name}": unsigned(getattr(operator, name)) for name in ("lt", "le", "gt")},
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_lies_in_its_span(name):
    dice = random.Random(0)
    words = [LEAST, LEAST + 1, -(2**32), *range(-3, 9), 63, 64, 255, 2**32, 2**62, GREATEST]
    for _ in range(3000):
        (a_low, a, a_high), (b_low, b, b_high) = (sorted(dice.choices(words, k=3)) for _ in "ab")
        if ("sh" in name and not 0 <= b < 64) or (name in ("udiv", "urem") and not b):
            continue
        low, high = span = RESULTS[name]((a_low, a_high), (b_low, b_high))
        result = signed(MEANINGS[name](a, b))
        assert result == signed(low) if low == high else not fits(span) or low <= result <= high


def leaves_early(n):
    total = last = 0
    for i in range(4):
        last = i * n
        if last == 6:
            break
        if last == -2:
            return -1, i
        total += last
    while total > 5:
        total -= last or 1
        last = abs(last)
    return total, last


def too_long_to_unroll(n):
    rows = []
    for i in range(9):
        for j in range(9):
            if (i * j + n) % 7 == 0:
                rows.append((i, j))
            if len(rows) == n:
                return rows
    return rows


def counts_from_below_zero(n):
    items = [n, 1, 2]
    return [items[i] for i in range(-3, 3)], [items[i] for i, _ in enumerate(range(n), -2)]


def odd_multiples(n):
    for i in range(5):
        if i * n % 2:
            yield i * n


def twice_each(n):
    for i in range(3):
        yield [i]
        if i < n:
            yield [n, i]


def nests_one_generator(n):
    found = []
    for a in odd_multiples(n):
        for b in odd_multiples(a):
            if b == 27:
                break
            found.append(a + b)
        else:
            continue
        found.append(None)
    return found


def keeps_what_was_yielded(n):
    first = previous = None
    for items in twice_each(n):
        if previous == [2, 1]:
            return first, previous, items
        first, previous = first or items, items
    return first, previous, None


def chains_generators(n):
    return sum(a * b for a in (m + 1 for m in odd_multiples(n)) for b in range(2))


def raises_in_the_body(n):
    total = 0
    try:
        for a in odd_multiples(n):
            total += 12 // (a - 3)
    except ZeroDivisionError:
        return None, total
    return n, total


def goes_on_with_a_started_generator(n):
    numbers = (i for i in range(9) if i % 3 != n)
    return next(numbers), list(numbers)


def keeps_a_list_that_a_loop_walked(n):
    kept = []
    for i in range(n):
        for row in [[i, n], [n, i]] * (n > 0):
            kept += [row, row[:1]]
    return kept


@pytest.mark.parametrize(
    "function",
    [
        leaves_early,
        too_long_to_unroll,
        counts_from_below_zero,
        nests_one_generator,
        keeps_what_was_yielded,
        chains_generators,
        raises_in_the_body,
        goes_on_with_a_started_generator,
        keeps_a_list_that_a_loop_walked,
    ],
)
def test_a_loop_means_the_same_in_any_shape(function):
    agree(function, NUMBERS)


def test_letters_are_joined_whatever_their_width():
    def swapped(text):
        letters = list(text)
        letters[0], letters[-1] = letters[-1], letters[0]
        return "".join(letters)

    agree(swapped, [(text,) for text in ("", "a", "abcdefgh", "é\0" * 7 + "ÿ", "a€b", "xy" * 8)])


def swaps_cells(n):
    board = [n & 15, n >> 1 & 15, 3, 15, 0, n % 5]
    after = list(board)
    after[n], after[n // 2] = after[n // 2], after[n]
    return board[n], after[0], after[1], after[2], after[3], after[4], after[5]


def stores_a_wide_number_later(n):
    cells = [n & 1, 0, 1]
    first = cells[n % 3]
    cells[n % 3] = n * 1000
    return first, cells[0], cells[1], cells[2]


def fills_a_whole_word(n):
    cells = [n & 0xFFFF, 0xFFFF, 1, n % 7]
    cells[n % 4] = ~n & 0xFFFF
    return cells[0], cells[1], cells[2], cells[3]


def lets_the_cells_out(n):
    cells = [n & 3, 1, 2]
    cells[n % 3] = 0
    return cells[1:], sum(cells[: n % 4])


@pytest.mark.parametrize(
    "function", [swaps_cells, stores_a_wide_number_later, fills_a_whole_word, lets_the_cells_out]
)
def test_small_numbers_are_the_same_in_one_word(function):
    agree(function, NUMBERS)


def test_constants_are_not_copied_again_for_the_next_search():
    program = Native(swaps_cells, NUMBERS)
    assert program.compiled.module.load() is program.code
