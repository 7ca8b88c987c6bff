"""Python's statements, functions, generators and classes mean in compiled code what they mean."""

import pytest

from tests.compiler.harness import agree

PAIRS = [(a, b) for a in (-3, 0, 1, 4, 9) for b in (-1, 0, 2, 5)]
PROGRAMS = []


def program(function):
    PROGRAMS.append(function)
    return function


@program
def arithmetic(a, b):
    return a * b - 3, a < b or -a


@program
def loops(a, b):
    total = 0
    for i in range(a):
        if i == b:
            continue
        total += i * i
    while total > 20:
        total //= 2
    return total


@program
def a_variable_changes_its_type(a, b):
    best = None
    for n in (a, b, 3):
        if best is None or n > best:
            best = n
    return best if b else 0.5


@program
def lists_widen_as_they_are_filled(a, b):
    found = []
    for n in range(a):
        found.append((n, b) if n % 2 else None)
    return found


@program
def generators(a, b):
    def evens(limit):
        yield -1
        for n in range(limit):
            if n % 2 == 0:
                yield n
        yield from (b, b + 1)

    return [n * b for n in evens(a)], sum(n for n in evens(b))


@program
def a_generator_is_partly_used(a, b):
    squares = (n * n for n in range(a))
    other = squares
    first = next(squares, None)
    for n in other:
        if n > b:
            break
    return first, list(squares)


def orders(items):
    if not items:
        yield []
    for at, item in enumerate(items):
        for rest in orders(items[:at] + items[at + 1 :]):
            yield [item, *rest]


@program
def recursive_generators(a, b):
    return list(orders([a, b, 7]))


@program
def closures(a, b):
    count = 0

    def down(n):
        nonlocal count
        count += b
        return 1 if n <= 0 else n * down(n - 1)

    late = [lambda: n for n in range(3)]  # noqa: B023
    return down(a), count, late[0]()


class Refused(Exception):
    pass


def checked(n):
    if n < 0:
        raise Refused(f"{n:.3e} is negative")
    return 12 // n


@program
def exceptions(a, b):
    log = []
    for n in (a, b):
        try:
            log.append(checked(n))
        except ZeroDivisionError:
            log.append(100)
        except Refused:
            continue
        finally:
            log.append(-n)
    return log


@program
def a_message_need_not_compile(a, b):
    if a < 0:
        print(words := f"{a / 3:.2f} is not in { {a, b}!r}")
        raise ValueError(words)
    return a + b


class Node:
    weight = 2

    def __init__(self, value, parent=None):
        self.value, self.parent = value, parent

    @property
    def total(self):
        return self.value * self.weight + (self.parent.total if self.parent else 0)


class Heavy(Node):
    def __init__(self, value, parent):
        super().__init__(value + 1, parent)
        if value % 2:
            self.weight = 10


@program
def objects_link_to_their_parents(a, b):
    node = Node(b)
    for n in range(a):
        node = Heavy(n, node)
    return node.total, hasattr(node, "nothing")


@program
def tuples_link_to_their_parents(a, b):
    path, total = None, 0
    for n in range(a):
        path = (n + b, path)
    while path:
        n, path = path
        total = 2 * total + n
    return total


@program
def arguments(a, b):
    def mixed(x, /, y=2, *more, z=3):
        return x, y, len(more), z

    return mixed(a), mixed(a, z=b, y=1), mixed(*[a] * (b + 2)), mixed(*(a, b), 5)


@pytest.mark.parametrize("function", PROGRAMS)
def test_a_program_means_the_same(function):
    assert agree(function, PAIRS) == []
