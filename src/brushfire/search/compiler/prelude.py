"""Python's built-in functions and methods, in the Python that compiles.

These are never called. The translator reads them in place of the built-ins, which are written in C.
The first three stand for instructions of the translator's own.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Items = Iterable[Any]
Key = Callable[[Any], Any] | None

MISSING: Any = object()


def truncate(items: list[Any], count: int) -> None:
    del items[count:]


def present(value: Any) -> Any:
    if value is None:
        raise TypeError
    return value


def not_float(value: Any) -> Any:
    return value


def collect(items: Items) -> list[Any]:
    return [item for item in items]  # noqa: C416 (list() is translated by way of this)


def total(items: Items, /, start: Any = 0) -> Any:
    for item in items:
        start = not_float(start) + not_float(item)  # Python sums floats with compensation
    return start


def product(items: Items, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def any_of(items: Items, /) -> bool:
    for item in items:  # noqa: SIM110 (this is `any`)
        if item:
            return True
    return False


def all_of(items: Items, /) -> bool:
    return not any_of(not item for item in items)


def _extreme(arguments: Any, key: Key, default: Any, greatest: bool) -> Any:
    best = measure = None
    found = False
    for item in arguments[0] if len(arguments) == 1 else arguments:
        size = item if key is None else key(item)
        if not found or (size > measure if greatest else size < measure):
            best, measure, found = item, size, True
    if found:
        return present(best)
    if default is MISSING:
        raise ValueError
    return default


def minimum(*arguments: Any, key: Key = None, default: Any = MISSING) -> Any:
    return _extreme(arguments, key, default, False)


def maximum(*arguments: Any, key: Key = None, default: Any = MISSING) -> Any:
    return _extreme(arguments, key, default, True)


def first(items: Items, default: Any = MISSING, /) -> Any:
    for item in items:
        return item
    if default is MISSING:
        raise StopIteration
    return default


def mapped(function: Callable[..., Any], rows: Items) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


def filtered(test: Key, items: Items, /) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def chained(*iterables: Items) -> Iterator[Any]:
    for items in iterables:
        yield from items


def flattened(iterables: Items, /) -> Iterator[Any]:
    for items in iterables:
        yield from items


def running(items: Items, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    result, found = initial, initial is not None
    if found:
        yield result
    for item in items:
        if found:
            item = present(result) + item if func is None else func(present(result), item)
        result, found = item, True
        yield item


def fold(function: Callable[[Any, Any], Any], items: Items, initial: Any = MISSING, /) -> Any:
    result, found = (None, False) if initial is MISSING else (initial, True)
    for item in items:
        result, found = function(present(result), item) if found else item, True
    if not found:
        raise TypeError
    return present(result)


def picked(keys: Any, items: Any, /) -> Any:
    return items[keys[0]] if len(keys) == 1 else tuple([items[key] for key in keys])


def only_numbers(items: Items) -> list[Any]:
    return [+item for item in items]


def absolute(number: Any, /) -> Any:
    return -number if number < 0 else number


def divide(a: int, b: int, /) -> tuple[int, int]:
    return a // b, a % b


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError
    result = 1
    for _ in range(exponent):
        result *= base
    return result


def modular_power(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0:
        raise ValueError
    result, base = 1 % modulus, base % modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base, exponent = base * base % modulus, exponent >> 1
    return result


def rounded_down(number: Any, /) -> Any:
    return int(number) - (int(number) > number)


def rounded_up(number: Any, /) -> Any:
    return int(number) + (int(number) < number)


def rounded(number: Any, /) -> int:
    whole = int(number)
    rest = abs(number - whole)
    if rest > 0.5 or (rest == 0.5 and whole & 1):
        return whole + 1 if number > 0 else whole - 1
    return whole


def whole_root(number: int, /) -> int:
    if number < 0:
        raise ValueError
    root = 1 << (number.bit_length() + 1 >> 1)
    while root and (closer := root + number // root >> 1) < root:
        root = closer
    return root


def factorial(number: int, /) -> Any:
    if number < 0:
        raise ValueError
    return product(range(2, number + 1))


def common_multiple(a: int, b: int, /) -> Any:
    divisor = common_divisor(a | 0, b | 0)
    return divisor and abs(a // divisor * b)


def common_divisor(a: int, b: int, /) -> Any:
    while b:
        a, b = b, a % b
    return abs(not_float(a))


def range_length(start: int, stop: int, step: int) -> int:
    return max(0, -((start - stop) // step))


def in_range(value: int, start: int, stop: int, step: int) -> bool:
    inside = start <= value < stop if step > 0 else stop < value <= start
    return inside and (value - start) % step == 0


def repeated(items: Any, times: int) -> list[Any]:
    return [item for _ in range(times) for item in items]


def equal(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all_of(x == y for x, y in zip(a, b, strict=False))


def before(a: Any, b: Any, or_equal: bool) -> Any:
    for x, y in zip(a, b, strict=False):
        if x != y:
            return x < y
    return len(a) <= len(b) if or_equal else len(a) < len(b)


def holds(items: Items, value: Any) -> bool:
    return any_of(item == value for item in items)


def index(items: Any, value: Any, start: int = 0, stop: int = MISSING, /) -> int:
    if start < 0:
        start = max(start + len(items), 0)
    for at, item in enumerate(items[start:] if stop is MISSING else items[start:stop], start):
        if item == value:
            return at
    raise ValueError


def count(items: Items, value: Any, /) -> Any:
    return total(item == value for item in items)


def copy(items: list[Any], /) -> list[Any]:
    return items[:]


def clear(items: list[Any], /) -> None:
    truncate(items, 0)


def extend(items: list[Any], more: Items, /) -> None:
    for item in more:
        items.append(item)


def insert(items: list[Any], at: int, value: Any, /) -> None:
    at = max(at + len(items), 0) if at < 0 else min(at, len(items))
    items.append(value)
    for later in range(len(items) - 1, at, -1):
        items[later] = items[later - 1]
    items[at] = value


def pop(items: list[Any], at: int = -1, /) -> Any:
    value = items[at]
    for later in range(at + len(items) if at < 0 else at, len(items) - 1):
        items[later] = items[later + 1]
    truncate(items, len(items) - 1)
    return value


def remove(items: list[Any], value: Any, /) -> None:
    pop(items, index(items, value))


def reverse(items: list[Any], /) -> None:
    for at in range(len(items) // 2):
        items[at], items[-1 - at] = items[-1 - at], items[at]


def replace_run(items: list[Any], start: int, count: int, new: Any) -> None:
    if len(new) == count:
        for at, item in enumerate(new, start):
            items[at] = item
    else:
        rest = items[start + count :]
        truncate(items, start)
        extend(items, chained(new, rest))


def sort(items: list[Any], /, *, key: Key = None, reverse: bool = False) -> None:
    keys = items if key is None else [key(item) for item in items]
    for end in range(1, len(items)):
        at, item, size = end, items[end], keys[end]
        while at > 0 and (keys[at - 1] < size if reverse else size < keys[at - 1]):
            items[at], keys[at] = items[at - 1], keys[at - 1]
            at -= 1
        items[at], keys[at] = item, size


def in_order(items: Items, /, *, key: Key = None, reverse: bool = False) -> list[Any]:
    result = list(items)
    sort(result, key=key, reverse=reverse)
    return result


def add(items: list[Any], value: Any, /) -> None:
    if value not in items:
        items.append(value)


def update(items: list[Any], more: Items, /) -> None:
    for value in more:
        add(items, value)


def discard(items: list[Any], value: Any, /) -> None:
    if value in items:
        remove(items, value)


def inside(items: Items, others: Any) -> list[Any]:
    return [item for item in items if item in others]


def outside(items: Items, others: Any) -> list[Any]:
    return [item for item in items if item not in others]


def in_either(items: Any, others: Any) -> list[Any]:
    return [*items, *outside(others, items)]


def in_one(items: Any, others: Any) -> list[Any]:
    return [*outside(items, others), *outside(others, items)]


def is_within(items: Any, others: Any, spare: int | None) -> bool:
    """Tell whether `others` has all the items, and at least `spare` more. `None` is no more."""
    fits = len(items) == len(others) if spare is None else len(items) + spare <= len(others)
    return fits and all_of(item in others for item in items)


def find_directly(key: Any, lows: Any, spans: Any, places: Any) -> Any:
    """Return the place of a key, or -1, from a table of the whole box that the keys lie in."""
    at = 0
    for slot, low, span in zip(key, lows, spans, strict=True):
        if not low <= slot < low + span:
            return -1
        at = at * span + (slot - low)
    return places[at]


def find_by_halving(key: Any, keys: Any, places: Any) -> Any:
    """Return the place of a key, or -1, from sorted keys."""
    low, high = 0, len(keys) - 1
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return places[low] if keys[low] == key else -1
