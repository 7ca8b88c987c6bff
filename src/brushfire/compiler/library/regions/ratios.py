"""`Fraction`, which is written in Python and compiles nearly as it is."""

import fractions
import numbers
import sys
from typing import Any

from brushfire.compiler.library.numbers.functions import product_modulo
from brushfire.compiler.library.table import REGION_FILES, in_regions

REGION_FILES.update((fractions.__file__, numbers.__file__))

_MODULUS, _OF_INFINITY = sys.hash_info.modulus, sys.hash_info.inf


@in_regions(fractions.Fraction.__hash__)
def _hash(self: Any) -> Any:
    """The quotient modulo a prime. Python's own has a cache, and needs more than 64 bits."""
    top, bottom = self._numerator, self._denominator
    if bottom == 1:
        return hash(top)
    if bottom % _MODULUS == 0:
        return _OF_INFINITY if top > 0 else -_OF_INFINITY
    code = product_modulo(abs(top) % _MODULUS, pow(bottom, -1, _MODULUS), _MODULUS)
    return hash(code if top > 0 else -code)
