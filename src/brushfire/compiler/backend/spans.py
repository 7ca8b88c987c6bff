"""The least and the greatest value of a word, which decide most checks for overflow and bounds."""

from collections.abc import Callable

Span = tuple[int, int]

LEAST, GREATEST = ANY = -(1 << 63), (1 << 63) - 1
TRUTH = 0, 1


def fits(span: Span) -> bool:
    """Tell whether every number of a span is a word."""
    return span[0] >= LEAST and span[1] <= GREATEST


def _product(a: Span, b: Span) -> Span:
    corners = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    return min(corners), max(corners)


def _both(a: Span, b: Span) -> Span:
    highs = [high for low, high in (a, b) if low >= 0]
    return (0, min(highs)) if highs else ANY


def _either(a: Span, b: Span, is_exclusive: bool = False) -> Span:
    if a[0] < 0 or b[0] < 0:
        return ANY
    low = 0 if is_exclusive else max(a[0], b[0])
    return low, min(a[1] + b[1], (1 << (a[1] | b[1]).bit_length()) - 1)


def _counts(span: Span) -> Span:
    """No shift is by more than 63."""
    return span if span[0] >= 0 and span[1] < 64 else (0, 63)


def _shifted_left(a: Span, counts: Span) -> Span:
    few, many = _counts(counts)
    return _product(a, (1 << few, 1 << many))


def _shifted_right(a: Span, counts: Span) -> Span:
    few, many = _counts(counts)
    return min(a[0] >> few, a[0] >> many), max(a[1] >> few, a[1] >> many)


def _unsigned(span: Span) -> Span:
    if span[1] < 0:
        return span[0] + (1 << 64), span[1] + (1 << 64)
    return span if span[0] >= 0 else (0, (1 << 64) - 1)


def _quotient(a: Span, b: Span) -> Span:
    return (a[0] // b[1], a[1] // b[0]) if b[0] else ANY


def _is_less(a: Span, b: Span, or_equal: bool = False) -> Span:
    return int(a[1] < b[0] + or_equal), int(a[0] < b[1] + or_equal)


def _differ(a: Span, b: Span) -> Span:
    return (1, 1) if a[1] < b[0] or b[1] < a[0] else TRUTH


# What LLVM's instructions would give if they did not wrap round. A test gives 0 or 1.
RESULTS: dict[str, Callable[[Span, Span], Span]] = {
    "add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "sub": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "mul": _product,
    "udiv": lambda a, b: _quotient(_unsigned(a), _unsigned(b)),
    "urem": lambda a, b: (0, b[1] - 1) if b[0] > 0 else ANY,
    "and": _both,
    "or": _either,
    "xor": lambda a, b: _either(a, b, True),
    "shl": _shifted_left,
    "ashr": _shifted_right,
    "lshr": lambda a, b: _shifted_right(_unsigned(a), b),
    "smin": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "smax": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "icmp eq": lambda a, b: (0, 1 - _differ(a, b)[0]),
    "icmp ne": _differ,
    "icmp slt": _is_less,
    "icmp sle": lambda a, b: _is_less(a, b, True),
    "icmp sgt": lambda a, b: _is_less(b, a),
    "icmp sge": lambda a, b: _is_less(b, a, True),
    "icmp ult": lambda a, b: _is_less(_unsigned(a), _unsigned(b)),
    "icmp ule": lambda a, b: _is_less(_unsigned(a), _unsigned(b), True),
    "icmp ugt": lambda a, b: _is_less(_unsigned(b), _unsigned(a)),
}
