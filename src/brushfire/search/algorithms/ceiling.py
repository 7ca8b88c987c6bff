"""`max_cost`, in the forms that searches compare with.

A way is within it if the cost that is reported for it is, and a sum of floats is rounded once.
"""

import math
import numbers
import sys
from typing import Any

from brushfire.search.costs import Units, number

_ESTIMATE_SLACK = 2e-9  # by half as much of itself, a heuristic made of floats may overestimate
_SLACK_BITS = 50


def float_ceiling(max_cost: Any) -> float:
    """Return the greatest float that is within `max_cost`."""
    if max_cost > sys.float_info.max:
        return math.inf if max_cost == math.inf else sys.float_info.max
    nearest = float(max_cost)
    return nearest if nearest <= max_cost else math.nextafter(nearest, 0)


def rank_ceiling(max_cost: Any) -> float:
    """Return what a cost and its heuristic together must exceed to rule a state out."""
    return math.nextafter(float_ceiling(max_cost), math.inf) * (1 + _ESTIMATE_SLACK)


def ceiling_of(max_cost: Any) -> "Ceiling | None":
    """Return the ceiling for one search in Python, unless `max_cost` is infinite."""
    return None if max_cost == math.inf else Ceiling(max_cost)


class Ceiling(Units):
    """`Units` that tell, by the kinds of cost that they have met, which sums are too dear.

    That is exact for ints and fractions, and for floats. Decimals, and fractions among floats, are
    rounded more than once, so they get a little slack: the caller must check the cost it reports.
    """

    def __init__(self, max_cost: Any) -> None:
        self._max_cost, self._has_decimals = max_cost, False
        self._fits_floats = max_cost < 2**53
        self._most = self._exact = Units()[max_cost]
        self._whole = math.floor(self._most)  # quicker to compare with than a fraction
        self._most_rank = Units()[rank_ceiling(max_cost)]

    def __missing__(self, given: Any) -> Any:
        kinds = self.has_floats, self._fits_floats, self._has_decimals
        if (units := super().__missing__(given)) is not None:
            cost = number(given)
            self._fits_floats &= isinstance(cost, int | float)
            self._has_decimals |= not isinstance(cost, numbers.Real)
        if kinds != (self.has_floats, self._fits_floats, self._has_decimals):
            self._most = self._greatest_sum()
            self._whole = math.floor(self._most)
        return units

    def excludes(self, spent: Any) -> bool:
        """Tell whether a sum of costs is too dear."""
        return bool(spent > self._whole and spent > self._most)

    def rules_out(self, rank: Any) -> bool:
        """Tell whether a cost and its heuristic together are too dear."""
        return self._most_rank is not None and rank > self._most_rank

    def _greatest_sum(self) -> Any:
        if not (self.has_floats or self._has_decimals):
            return self._exact
        from fractions import Fraction  # slow to import, and seldom needed

        if not self._fits_floats:
            return self._exact + Fraction(self._exact, 1 << _SLACK_BITS)
        most = float_ceiling(self._max_cost)
        halfway = Fraction(most) + Fraction(math.ulp(most)) / 2
        rounds_down = float(halfway) == most
        return Units()[halfway if rounds_down else halfway - Fraction(math.ulp(0)) / 2]
