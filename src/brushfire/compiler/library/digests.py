"""The usual digests of bytes: MD5 (RFC 1321), SHA-1 and SHA-256 (FIPS 180-4), and CRC-32."""

import binascii
import hashlib
import math
import operator
import zlib
from typing import Any

from brushfire.compiler.library.primitives import (
    allocate,
    allocate_bytes,
    changing,
    fill_bytes,
    forget,
    instruction,
    peek,
    places,
    poke,
    refuse,
)
from brushfire.compiler.library.table import cold, machine, stands_for
from brushfire.compiler.library.text.octets import Bytes
from brushfire.compiler.library.text.strings import text_at
from brushfire.compiler.library.text.words import PADDING
from brushfire.compiler.types.representations import Array, Mutable

State = tuple[int, ...]

_WORD = (1 << 32) - 1
_FIRST = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0)
_SINES = tuple(int(abs(math.sin(n)) * 2**32) for n in range(1, 65))
_TURNS = (7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21)
_ROOTS = tuple(math.isqrt(n << 60) for n in (2, 3, 5, 10))
_PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
_SQUARE_ROOTS = tuple(math.isqrt(prime << 64) & _WORD for prime in _PRIMES[:8])
_CUBE_ROOTS = tuple(int(prime ** (1 / 3) * 2**32) & _WORD for prime in _PRIMES)
_REMAINDERS = tuple(zlib.crc32(bytes([octet]), _WORD) ^ _WORD for octet in range(256))


def _octets(data: Any) -> bytes:
    if isinstance(data, str):
        raise TypeError
    if not isinstance(data, (bytes, bytearray)):
        refuse("takes a digest of something other than bytes", "give it bytes")
    return bytes(data)


@machine
def _turned(word: int, bits: int) -> int:
    """Rotate the low 32 bits to the left."""
    word &= _WORD
    return (word << bits | word >> 32 - bits) & _WORD


def _swapped(word: int) -> Any:
    """Reverse the low 4 bytes."""
    return instruction("ushr", instruction("swap_bytes", word), 32)


@machine
def _schedule(block: int) -> Array[int]:
    """Return the 16 words of a block, high byte first, with room for those made from them."""
    words = allocate(80)
    for at in range(16):
        words[at] = _swapped(peek(block + 4 * at, 4))
    return words


@machine
def _md5(state: State, block: int) -> State:
    a, b, c, d = state
    for step in range(64):
        if step < 16:
            bits, at = b & c | ~b & d, step
        elif step < 32:
            bits, at = d & b | ~d & c, 5 * step + 1
        elif step < 48:
            bits, at = b ^ c ^ d, 3 * step + 5
        else:
            bits, at = c ^ (b | ~d), 7 * step
        total = a + bits + _SINES[step] + peek(block + 4 * (at & 15), 4)
        a, b, c, d = d, b + _turned(total, _TURNS[step // 16 * 4 + step % 4]), b, c
    return a, b, c, d


@machine
def _sha1(state: State, block: int) -> State:
    (a, b, c, d, e), words = state, _schedule(block)
    for at in range(80):
        if at >= 16:
            words[at] = _turned(words[at - 3] ^ words[at - 8] ^ words[at - 14] ^ words[at - 16], 1)
        if at < 20:
            bits = b & c | ~b & d
        elif 40 <= at < 60:
            bits = b & c | b & d | c & d
        else:
            bits = b ^ c ^ d
        total = _turned(a, 5) + bits + e + _ROOTS[at // 20] + words[at]
        a, b, c, d, e = total, a, _turned(b, 30), c, d
    return a, b, c, d, e


@machine
def _sha256(state: State, block: int) -> State:
    (a, b, c, d, e, f, g, h), words = state, _schedule(block)
    for at in range(64):
        if at >= 16:
            far, near = words[at - 15], words[at - 2]
            far = _turned(far, 25) ^ _turned(far, 14) ^ far >> 3
            near = _turned(near, 15) ^ _turned(near, 13) ^ near >> 10
            words[at] = (words[at - 16] + far + words[at - 7] + near) & _WORD
        one = (_turned(e, 26) ^ _turned(e, 21) ^ _turned(e, 7)) + (e & f | ~e & g)
        one += h + _CUBE_ROOTS[at] + words[at]
        two = (_turned(a, 30) ^ _turned(a, 19) ^ _turned(a, 10)) + (a & b | a & c | b & c)
        a, b, c, d, e, f, g, h = one + two, a, b, c, d + one, e, f, g
    return a, b, c, d, e, f, g, h


@cold
def _digest(data: Any, mix: Any, state: State) -> Any:
    """Pad some bytes and mix in each block. Only the low 32 bits of the state's words count."""
    size = (len(data) + 72) & -64
    start = allocate_bytes(size + PADDING)
    fill_bytes(start, 0, size + PADDING)
    for at, octet in enumerate(data):
        poke(start + at, octet, 1)
    poke(start + len(data), 0x80, 1)
    bits = 8 * len(data)
    poke(start + size - 8, bits if mix is _md5 else instruction("swap_bytes", bits))
    for block in range(start, start + size, 64):
        before, more, state = state, mix(state, block), ()
        for at in places(before):
            state += (instruction("add", before[at], more[at]),)
    for at in places(state):
        poke(start + 4 * at, state[at] if mix is _md5 else _swapped(state[at]), 4)
    text = text_at(start, 4 * len(state))
    return Bytes(text.low, text.high)


class Digest(Mutable, represents=type(hashlib.sha256())):
    """Keeps all the bytes that it is given. A subclass says how to `mix` a block into a state."""

    data: Any

    def update(self, data: Any, /) -> None:
        changing(self)
        self.data += _octets(data)

    def hexdigest(self) -> Any:
        return self.digest().hex()  # type: ignore[attr-defined]


def _declare(function: Any, mix: Any, first: State) -> None:
    class Algorithm(Digest):
        def copy(self) -> Digest:
            return Algorithm(self.data)

        def digest(self) -> Any:
            return _digest(self.data, mix, forget(first))

    stands_for(function)(lambda data=b"", /, *, usedforsecurity=True: Algorithm(_octets(data)))


_declare(hashlib.md5, _md5, _FIRST[:4])
_declare(hashlib.sha1, _sha1, _FIRST)
_declare(hashlib.sha256, _sha256, _SQUARE_ROOTS)


@stands_for(zlib.crc32, binascii.crc32)
def _checksum(data: Any, start: Any = 0, /) -> int:
    remainder: int = ~operator.index(start) & _WORD
    for octet in _octets(data):
        remainder = _REMAINDERS[(remainder ^ octet) & 255] ^ remainder >> 8
    return remainder ^ _WORD
