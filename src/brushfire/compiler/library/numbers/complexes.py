"""Complex numbers, which are Python's to the sign of a zero."""

import sys
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.numbers import floats
from brushfire.compiler.library.numbers.floats import finite, real
from brushfire.compiler.library.primitives import (
    MISSING,
    c_function,
    deoptimise,
    instruction,
    refuse,
)
from brushfire.compiler.library.table import Column, exports, imports, stands_for
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

_NUMBERS = (int, float, complex)
_MIXES_AS_COMPLEX = sys.version_info < (3, 14)  # later, a real number has no imaginary part
_SCATTER = 0x5851F42D4C957F2D
# Some builds of Python multiply and add in one step, without rounding in between.
_FUSES = (complex(0.1, 0.1) * complex(0.1, 0.1)).real != 0


def _is_complex(number: Any) -> bool:
    return _MIXES_AS_COMPLEX or isinstance(number, complex)


def _parts(number: Any, nothing: float) -> tuple[float, float]:
    """Where a real number has no imaginary part, the zero that changes nothing stands for it."""
    if isinstance(number, complex):
        return number.real, number.imag
    return real(number), 0.0 if _MIXES_AS_COMPLEX else nothing


def _times(x: float, y: float) -> float:
    """Return a product that is about to be added to something."""
    if _FUSES and instruction("fma", x, y, -(x * y)):
        deoptimise("a product of complex numbers was inexact")
    return x * y


def _checked(x: float, y: float) -> "Complex":
    """From 3.14, Python recovers infinities from a product or a quotient that is all NaN."""
    if not _MIXES_AS_COMPLEX and x != x:
        deoptimise("a result was not a number")
    return Complex(x, y)


def _quotient(a: float, b: float, x: float, y: float) -> "Complex":
    """Divide `a + bj` by `x + yj`, by Smith's method."""
    if abs(x) >= abs(y):
        ratio = y / x
        scale = x + _times(y, ratio)
        return _checked((a + _times(b, ratio)) / scale, (b - _times(a, ratio)) / scale)
    ratio = finite(instruction("fdiv", x, y))
    scale = _times(x, ratio) + y
    return _checked((_times(a, ratio) + b) / scale, (_times(b, ratio) - a) / scale)


class Complex(Value, represents=complex):
    """A pair of floats."""

    real: float
    imag: float

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        x, y = _parts(other, -0.0)
        return Complex(self.real + x, self.imag + y)

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        x, y = _parts(other, 0.0)
        return Complex(self.real - x, self.imag - y)

    def __rsub__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        x, y = _parts(other, -0.0)
        return Complex(x - self.real, y - self.imag)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        a, b, (x, y) = self.real, self.imag, _parts(other, 0.0)
        if not _is_complex(other):
            return Complex(a * x, b * x)
        return _checked(_times(a, x) - _times(b, y), _times(a, y) + _times(b, x))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        x, y = _parts(other, 0.0)
        if not _is_complex(other):
            return Complex(self.real / x, self.imag / x)
        return _quotient(self.real, self.imag, x, y)

    def __rtruediv__(self, other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        (a, b), x, y = _parts(other, -0.0), self.real, self.imag
        if _is_complex(other):
            return _quotient(a, b, x, y)
        is_flat = abs(x) >= abs(y)
        ratio = y / x if is_flat else finite(instruction("fdiv", x, y))
        scale = x + _times(y, ratio) if is_flat else _times(x, ratio) + y
        p, q = (a, -a * ratio) if is_flat else (a * ratio, -a)
        return _checked(p / scale, q / scale)

    def __pow__(self, n: Any) -> Any:
        if not (isinstance(n, int) and -100 <= n <= 100):
            deoptimise("a complex number had a power that is not a small integer")
        result, square, rest = Complex(1.0, 0.0), self, abs(n)
        while rest:
            result = result * square if rest & 1 else result
            square, rest = square * square, rest >> 1
        if n < 0:
            result = _quotient(1.0, 0.0, finite(result.real), finite(result.imag))
        return Complex(finite(result.real), finite(result.imag))

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, complex):
            return (self.real == other.real) & (self.imag == other.imag)
        if isinstance(other, _NUMBERS):
            number = other if isinstance(other, int) else real(other)
            return (self.real == number) & (self.imag == 0.0)
        return NotImplemented

    def __lt__(self, other: Any) -> Any:
        return NotImplemented

    __le__ = __gt__ = __ge__ = __lt__

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __pos__(self) -> "Complex":
        return self

    def conjugate(self) -> "Complex":
        return Complex(self.real, -self.imag)

    def __abs__(self) -> float:
        return finite(c_function("hypot", self.real, self.imag))

    def __bool__(self) -> bool:
        return (self.real != 0.0) | (self.imag != 0.0)

    def __digest__(self) -> Any:
        scattered = instruction("mul", floats.digest(self.imag), _SCATTER)
        return instruction("add", floats.digest(self.real), scattered)


exports(Complex)(lambda fields: map(complex, fields.column("real"), fields.column("imag")))


@imports(complex)
def _imported(numbers: Sequence[complex], watches: Watches) -> tuple[type, dict[str, Column]]:
    return Complex, {"real": [z.real for z in numbers], "imag": [z.imag for z in numbers]}


@stands_for(complex)
def _complex(real: Any = 0.0, imag: Any = MISSING) -> Any:
    if isinstance(real, complex) and imag is MISSING:
        return real
    if isinstance(real, str) or isinstance(imag, complex) or hasattr(real, "__complex__"):
        refuse("calls complex() on what is not a real number", "give it two real numbers")
    return Complex(floats.real(real), 0.0 if imag is MISSING else floats.real(imag))
