"""Python's own hashes, on which the order of its sets depends."""

import operator
from typing import Any

from brushfire.compiler.ir.context import HASH_OF_NONE, IDENTITIES, SECRET, SECRET_END
from brushfire.compiler.library.hashing import is_hashed_by_address, is_unhashable
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    deoptimise,
    forget,
    get_field,
    has_field,
    instruction,
    peek,
    poke,
    refuse,
    separately,
    set_field,
)
from brushfire.compiler.library.protocols import has_written
from brushfire.compiler.library.regions.running import own, set_own
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import Varying, cold, in_regions, inline, machine
from brushfire.compiler.library.text import words
from brushfire.compiler.library.text.strings import checked
from brushfire.compiler.program.classes import IDENTITY
from brushfire.compiler.types.representations import Representation

State = tuple[int, int, int, int]

_MODULUS, _OF_INFINITY, _FOR_IMAGINARY = (1 << 61) - 1, 314159, 1000003
_XX_1, _XX_2, _XX_5 = (
    11400714785074694791 - 2**64,
    14029467366897019727 - 2**64,
    2870177450012600261,
)
_SIP_START = 0x736F6D6570736575, 0x646F72616E646F6D, 0x6C7967656E657261, 0x7465646279746573


@in_regions(hash)
def hash_of(value: Varying, /) -> int:
    """Apply `hash`."""
    return separately(_hash, value)  # type: ignore[no-any-return]


@machine
def _hash(value: Any) -> Any:
    kind = type(value)
    if is_unhashable(kind):
        raise TypeError
    if value is None:
        return own(HASH_OF_NONE)
    if is_hashed_by_address(kind):
        return _identity(value)
    if has_written(kind, "__hash__"):
        return separately(_as_given, value.__hash__())
    if isinstance(value, int):
        return separately(_of_integer, operator.index(value))
    if isinstance(value, float):
        return _of_float(float(value))
    if isinstance(value, complex):
        return _unreserved(_of_float(value.real) + _FOR_IMAGINARY * _of_float(value.imag))
    if isinstance(value, (str, bytes)):
        text: Any = checked(value) if isinstance(value, str) else value
        return _of_text(text.low, text.high)
    if isinstance(value, tuple):
        code = forget(_XX_5)
        for item in value:
            code = instruction("rotl", code + hash_of(item) * _XX_2, 31) * _XX_1
        code += len(value) ^ _XX_5 ^ 3527539
        return 1546275796 if code == -1 else code
    if hasattr(kind, "dtype"):  # one of NumPy's numbers
        return hash_of(value.item())
    if not isinstance(value, frozenset):
        refuse("hashes something that does not compile", "use numbers, strings and tuples as keys")
    return value.__digest__()  # type: ignore[attr-defined]


def _unreserved(code: int) -> int:
    return -2 if code == -1 else code


@machine
def _identity(thing: Any) -> Any:
    """An imported object has Python's hash. A new one has a number that a second run repeats."""
    if not has_field(thing, IDENTITY):
        set_own(IDENTITIES, own(IDENTITIES) + 3)
        set_field(thing, IDENTITY, own(IDENTITIES))
    return get_field(thing, IDENTITY)


def _as_given(code: Any) -> Any:
    if not isinstance(code, int):
        raise TypeError
    code = operator.index(code)
    return _of_integer(code) if isinstance(code, Representation) else _unreserved(code)


@machine
def _of_integer(n: Any) -> Any:
    if isinstance(n, Representation):
        rest = word(operator.mod(abs(n), _MODULUS))  # type: ignore[arg-type]
        return _unreserved(-rest if n < 0 else rest)  # type: ignore[operator]
    return (
        _unreserved(n) if instruction("ult", n + _MODULUS - 1, 2 * _MODULUS - 1) else _of_large(n)
    )


@cold
@machine
def _of_large(n: int) -> int:
    rest: int = instruction("urem", -n if n < 0 else n, _MODULUS)
    return _unreserved(-rest if n < 0 else rest)


@machine
def _of_float(x: float) -> int:
    whole = instruction("float_to_int", x)
    is_small = instruction("int_to_float", whole) == x and instruction("fabs", x) < 2.0**53
    return _unreserved(whole) if is_small else _of_fraction(x)


@cold
@machine
def _of_fraction(x: float) -> int:
    """Modulo 2^61 - 1, to multiply by a power of two is to rotate 61 bits."""
    if x != x:
        deoptimise("a NaN was hashed")
    bits = instruction("float_bits", x)
    exponent, digits = bits >> 52 & 2047, bits & (1 << 52) - 1
    digits |= 1 << 52 if exponent else 0
    turn = (instruction("max", exponent, 1) + 23) % 61
    code = _OF_INFINITY if exponent == 2047 else (digits << turn) & _MODULUS | digits >> 61 - turn
    return _unreserved(-code if bits < 0 else code)


@inline
@machine
def _sip_round(state: State) -> State:
    a, b, c, d = state
    a, c = a + b, c + d
    b, d = instruction("rotl", b, 13) ^ a, instruction("rotl", d, 16) ^ c
    c, a = c + b, instruction("rotl", a, 32) + d
    b, d = instruction("rotl", b, 17) ^ c, instruction("rotl", d, 21) ^ a
    return a, b, instruction("rotl", c, 32), d


@inline
def _absorbed(state: State, block: int) -> State:
    a, b, c, d = _sip_round((state[0], state[1], state[2], state[3] ^ block))
    return a ^ block, b, c, d


@machine
def _of_text(low: int, high: int) -> int:
    """SipHash-1-3. The second word of a packed string is already its last block."""
    if high == 0:
        return 0
    size = words.length_of(high)
    if words.is_wide(low, high):
        low, size = _as_python_holds(low, high)
        high = -1
    first, second = own(SECRET), own(SECRET_END)
    a, b, c, d = _SIP_START
    state, at = (first ^ a, second ^ b, first ^ c, second ^ d), 0
    while at + 8 <= size:
        state, at = _absorbed(state, peek(low + at) if high < 0 else low), at + 8
    if high < 0:
        last = peek(low + at) & (1 << 8 * (size - at)) - 1 | size << 56
    else:
        last = high if at else high | low
    a, b, c, d = _absorbed(state, last)
    a, b, c, d = _sip_round(_sip_round(_sip_round((a, b, c ^ 255, d))))
    return _unreserved(a ^ b ^ c ^ d)


@cold
@machine
def _as_python_holds(low: int, high: int) -> tuple[int, int]:
    """Return the address and the size of a wide string, with two bytes a letter if they will do."""
    count, seen, at = words.length_of(high), 0, 0
    while at < count:
        seen, at = seen | words.code_at(low, high, at), at + 1
    width = 4 if seen >> 16 else 2
    address, at = allocate_bytes(width * count + words.PADDING), 0
    while at < count:
        poke(address + width * at, words.code_at(low, high, at), 4)
        at += 1
    return address, width * count
