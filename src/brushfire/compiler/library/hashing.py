"""Numbers that are equal for equal values. They are not Python's hashes, so no program sees one.

An object of the user's may equal a tuple or a string, and then has that one's `hash`. In rules
`hash` keeps the digest for it. In a region `hash` is Python's, and so then must all digests be.
"""

import zlib
from types import NoneType
from typing import Any

from brushfire.compiler.library.numbers import floats
from brushfire.compiler.library.primitives import (
    address_of,
    deoptimise,
    forget,
    instruction,
    is_fixed,
    is_known,
    is_own,
    is_region,
    knows,
    learn,
    refuse,
    representation,
    separately,
)
from brushfire.compiler.library.protocols import has_written
from brushfire.compiler.library.table import Varying, folded, machine, method, stands_for
from brushfire.compiler.program.classes import (
    has_dataclass_method,
    has_identity,
    is_written_in_python,
)
from brushfire.compiler.types.representations import Value

_GOLDEN, _SCATTERING = -0x61C8864680B583EB, 0x2545F4914F6CDD1D  # odd, with bits in no pattern
_PLAIN_EQUALITY = (object.__eq__, NoneType.__eq__, int.__eq__, str.__eq__, bytes.__eq__)
_SCATTERED = 1 << 32  # all but one in 2^31 of the hashes of tuples and strings are larger
_NEEDS_PYTHONS_HASHES = "needs Python's hashes"


def hash_of(value: Varying) -> int:
    """Return a value's digest, which is yet to be `mixed`, or raise `TypeError`."""
    return separately(_digest, value)  # type: ignore[no-any-return]


def _digest(value: Any) -> Any:
    if isinstance(value, type):
        return _number_for(value)
    return hash(value) if is_region() and knows(None, _NEEDS_PYTHONS_HASHES) else value.__digest__()


@machine
def mixed(code: int) -> int:
    """Return a word whose high bits depend on all those of a digest."""
    code *= _GOLDEN
    return (code ^ (code >> 32)) * _SCATTERING


@stands_for(method(object, "__digest__"))
@machine
def digest_of_any(value: Any) -> Any:
    """Return the digest of a value whose class in the library has no `__digest__`."""
    kind = type(value)
    if is_unhashable(kind):
        raise TypeError
    if is_hashed_by_address(kind):
        return address_of(value)
    if has_written(kind, "__hash__"):
        if is_region() and _may_equal_others(kind):
            learn(None, _NEEDS_PYTHONS_HASHES)
        may_be_pythons = not is_region() and _may_equal_others(kind) and not is_own(value)
        return separately(_of_given, value.__hash__(), kind.__hash__, may_be_pythons)
    if isinstance(value, int):
        return value + 0
    if isinstance(value, float):
        return floats.digest(value)
    if isinstance(value, str):  # a member of an enum
        return hash_of(str.__str__(value))
    if isinstance(value, tuple):
        code = forget(len(value))
        for item in value:
            code = instruction("rotl", code * _GOLDEN, 29) + hash_of(item)
        return code
    if not is_known(value) or not _has_identity(kind):
        refuse("hashes something that does not compile", "use numbers, strings and tuples as keys")
    return _number_for(value)


def _of_given(code: Any, giver: Any, may_be_pythons: Any) -> Any:
    """A hash that Python has stored in an object is not the one that an equal value gets here."""
    if not isinstance(code, int):
        raise TypeError
    if not is_known(code):
        learn(None, (giver, is_ours := representation(code) is Hash))
        if knows(None, (giver, not is_ours)):
            refuse("hashes objects that keep their hash", "call hash() in __hash__ itself")
        if may_be_pythons and not is_ours and not -_SCATTERED < code < _SCATTERED:
            deoptimise("an object may have kept a hash of Python's")
    return code.__digest__()  # type: ignore[attr-defined]


def is_plain(key: Any) -> Any:
    """Tell whether `==` alone finds a key: it is hashable, and runs no code of the user's."""
    return separately(_is_plain, key)


def _is_plain(key: Any) -> bool:
    if isinstance(key, float):
        return key == key
    if not is_fixed(key):
        return compares_plainly(type(key))
    answer = compares_as_tuple(type(key))
    for item in key:
        answer = answer and is_plain(item)
    return answer


@folded
def compares_plainly(kind: Any) -> bool:
    """Tell whether a class's objects are integers or text, or equal only to themselves."""
    return kind.__eq__ in _PLAIN_EQUALITY and kind.__hash__ is not None


@folded
def compares_as_tuple(kind: Any) -> bool:
    """Tell whether a class keeps the equality and the hash of tuples."""
    return kind.__eq__ is tuple.__eq__ and kind.__hash__ is tuple.__hash__


@folded
def is_unhashable(kind: Any) -> bool:
    return kind.__hash__ is None


@folded
def _may_equal_others(kind: Any) -> bool:
    """Tell whether a class's objects may equal those of another. A dataclass's do not."""
    return not has_identity(kind) and not has_dataclass_method(kind, "__eq__")


@folded
def is_hashed_by_address(kind: Any) -> bool:
    return is_written_in_python(kind) and kind.__hash__ is object.__hash__


@folded
def _has_identity(kind: Any) -> bool:
    return has_identity(kind) or kind is type(len)


@folded
def _number_for(constant: Any) -> int:
    """Return a number that is the same in each run, so that machine code can be kept."""
    return zlib.crc32(ascii(getattr(constant, "__qualname__", "")).encode())


@machine
class Hash(Value, represents=int):
    """What `hash` returns. A `__hash__` may combine and return it, and nothing else may read it."""

    code: int
    digest: int

    def __digest__(self) -> int:
        return self.digest

    def __add__(self, other: Any) -> "Hash":
        return _combined(self.code + _operand(other))

    def __mul__(self, other: Any) -> "Hash":
        return _combined(self.code * _operand(other))

    def __xor__(self, other: Any) -> "Hash":
        return _combined(self.code ^ _operand(other))

    __radd__, __rmul__, __rxor__ = __add__, __mul__, __xor__


def _combined(code: int) -> Hash:
    return Hash(code, code)


def _operand(number: Any) -> int:
    if not isinstance(number, int):
        _refuse_to_show()
    return number.code if isinstance(number, Hash) else hash_of(number)


def _refuse_to_show(*_: Any) -> Any:
    refuse("uses the value of a hash", "use hash() only for what a __hash__ returns")


for _name in vars(int).keys() - vars(Hash).keys() - {"__new__", "__getattribute__"}:
    setattr(
        Hash, _name, _refuse_to_show if callable(vars(int)[_name]) else property(_refuse_to_show)
    )

stands_for(hash)(lambda value, /: Hash(mixed(digest := hash_of(value)), digest))
