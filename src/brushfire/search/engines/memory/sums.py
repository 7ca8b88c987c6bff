"""Exact sums for kernels. A sum is `high + low`, with `high` the float nearest to it."""

LARGEST = 2.0**53


def _two_sum(a: float, b: float) -> tuple[float, float]:
    """Return a rounded sum and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def plus(high: float, low: float, more: float) -> tuple[float, float, bool]:
    """Add a float to a sum. Return the new sum, and whether it is exact."""
    total, lost = _two_sum(high, more)
    if low == 0:
        return total, lost, total < LARGEST
    rest, error = _two_sum(low, lost)
    total, rest = _two_sum(total, rest)
    return total, rest, error == 0 and total < LARGEST


INEXACT_NOTE = "a sum of costs passes 2**53, or needs over 106 bits: use costs of like size"
