"""A long run's memory stays level, and all that can still be reached stays as it was."""

import pytest

from brushfire.compiler.backend.memory import TOO_MUCH_MEMORY
from brushfire.compiler.ir.context import CURSOR
from brushfire.compiler.library.memory import checkpoint, keep, rewind
from brushfire.compiler.library.primitives import allocate_bytes, context, peek
from tests.compiler.harness import Native

MB = 1 << 20


class Link:
    def __init__(self, number, rest):
        self.number, self.rest = number, rest


def run(function, *arguments, cap=1 << 30):
    """Return the result, the fault, and the bytes that the heap then holds."""
    program = Native(function, [arguments])
    program.context = program.code.context(cap)
    return *program.run(0), program.context.held


def churns(rounds, most):
    """Replace rows of all sizes at random, and check each as it goes."""
    rows = [[Link(0, None)] for _ in range(1000)]
    seed, total = 1, 0
    for turn in range(rounds):
        seed = (seed * 1103515245 + 12345) % 2147483648
        old = rows[seed // 7 % 1000]
        for place, link in enumerate(old):
            if link.number != old[0].number + place:
                raise ValueError
        total += old[-1].number
        size = 1 + seed // 9 % (most if turn % 500 == 0 else 12)
        rows[seed // 7 % 1000] = [Link(turn + place, None) for place in range(size)]
    return total


def test_the_answer_is_pythons_after_many_collections():
    assert run(churns, 30_000, 9000)[:2] == (churns(30_000, 9000), None)


def test_memory_stays_level_while_hundreds_of_megabytes_are_allocated():
    _, fault, held = run(churns, 300_000, 50_000)
    assert fault is None
    assert held < 32 * MB


def chains(count):
    last = None
    for number in range(count):
        last = Link(number, last)
        for _ in range(2):
            Link(number, [last])
    total = 0
    while last is not None:
        total, last = total + last.number, last.rest
    return total


def test_millions_of_linked_objects_are_marked_in_little_more_than_their_own_room():
    count = 2_000_000
    total, _, held = run(chains, count)
    assert total == sum(range(count))
    assert held < 1.7 * 40 * count


def test_a_heap_that_outgrows_its_cap_stops_the_code():
    _, fault, held = run(chains, 2_000_000, cap=16 * MB)
    assert fault == TOO_MUCH_MEMORY
    assert held <= 16 * MB


def keeps_only_the_ends(rounds):
    tails = []
    for turn in range(rounds):
        whole = tuple(range(turn, turn + 1000))
        if turn % 100 == 0:
            tails.append((whole[997:], whole[1000:], str(turn) * 9))
    return tails


def test_an_address_within_an_allocation_keeps_it():
    assert run(keeps_only_the_ends, 10_000)[0] == keeps_only_the_ends(10_000)


def drops_large_lists(rounds):
    return sum(len([turn] * 1_000_000) for turn in range(rounds))


def test_large_allocations_are_given_back():
    total, _, held = run(drops_large_lists, 40)
    assert (total, held < 48 * MB) == (40_000_000, True)


@pytest.mark.parametrize(
    ("size", "keeps", "is_given_back"),
    [(80, False, True), (80, True, False), (8 * MB, False, False)],
)
def test_rewinding_gives_back_what_was_neither_kept_nor_put_elsewhere(size, keeps, is_given_back):
    def work(size, keeps):
        mark = checkpoint()
        allocate_bytes(size)
        if keeps:
            keep()
        rewind(mark)
        return peek(context() + 8 * CURSOR) == mark

    assert run(work, size, keeps)[0] is is_given_back
