"""Costs as Python adds them: exactly, so that the order of a sum never decides a tie."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

Weight = Any  # an int, or a Fraction where costs are

# A weight is `cost * 2**_WEIGHT_BITS + 1`. For any float that is whole, with 40 bits to spare for
# the moves, so sums of weights order paths by cost and then by length.
_WEIGHT_BITS = 1074 + 40
MOST_MOVES = (1 << 40) - 1

_UNIT = 1 << 88  # ordinary floats are whole numbers of these; only the tiniest need a Fraction
_MOST_REMEMBERED = 1 << 16


def number(value: Any) -> Any:
    """Return a value as an int, float, `Fraction` or `Decimal`; or `None` if it is no number."""
    if type(value) is int:
        return value
    if isinstance(value, numbers.Integral):  # NumPy's would overflow
        return int(value)
    if isinstance(value, numbers.Real):
        value = value if isinstance(value, numbers.Rational) else float(value)
    elif type(value).__name__ in ("bool", "bool_"):  # NumPy's
        return int(value)
    elif not isinstance(value, numbers.Number) or isinstance(value, numbers.Complex):
        return None
    return value if value == value else None


def weight_of(cost: Any) -> Weight:
    """Return the weight of a move of finite cost."""
    return _scaled(cost, 1 << _WEIGHT_BITS) + 1


def total(costs: Sequence[Any]) -> Any:
    """Return the cost of a path. Floats are summed exactly and rounded once."""
    return math.fsum(costs) if any(isinstance(cost, float) for cost in costs) else sum(costs)


def _scaled(cost: Any, unit: int) -> Any:
    top, bottom = cost.as_integer_ratio()
    whole, rest = divmod(top * unit, bottom)
    return _fraction(top * unit, bottom) if rest else whole


def _fraction(top: Any, bottom: int) -> Any:
    from fractions import Fraction  # slow to import, and seldom needed

    return Fraction(top, bottom)


class Units(dict[Any, Any]):
    """Maps a cost to a number that adds exactly, or to `None` if it is infinite.

    What is not a cost raises `ValueError`. So one look-up both checks a cost and converts it.
    """

    has_floats = False

    def __missing__(self, given: Any) -> Any:
        cost = number(given)
        if cost is None or cost < 0:
            raise ValueError(given)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        self.has_floats |= isinstance(cost, float) and cost != math.inf
        units = self[given] = None if cost == math.inf else _scaled(cost, _UNIT)
        return units

    def cost(self, units: Any) -> Any:
        """Return the cost that so many units stand for."""
        if self.has_floats:
            return float(units / _UNIT)
        return _fraction(units, _UNIT) if units % _UNIT else units // _UNIT
