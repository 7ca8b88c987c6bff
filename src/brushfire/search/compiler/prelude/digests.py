"""The usual digests of bytes: MD5 (RFC 1321), SHA-1 and SHA-256 (FIPS 180-4), and CRC-32."""

import binascii
import hashlib
import math
import operator
import zlib
from typing import Any

from brushfire.search.compiler.prelude.primitives import refuse
from brushfire.search.compiler.table import methods, stands_for

Words = tuple[int, ...]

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
    if not isinstance(data, bytes | bytearray):
        refuse("takes a digest of something other than bytes", "give it bytes")
    return bytes(data)


def _turned(word: int, bits: int) -> int:
    """Rotate the low 32 bits to the left."""
    word &= _WORD
    return (word << bits | word >> 32 - bits) & _WORD


class Digest:
    """Stands for what `hashlib` returns. A subclass says how one block is mixed into the state."""

    first: Words
    shifts: Words = (24, 16, 8, 0)  # of the bytes of a word, in order

    def __init__(self, data: Any) -> None:
        self.data = _octets(data)

    def update(self, data: Any, /) -> None:
        self.data += _octets(data)

    def copy(self) -> "Digest":
        return type(self)(self.data)

    def mixed(self, state: Words, words: list[int]) -> Words:
        raise NotImplementedError

    def digest(self) -> bytes:
        size, state, shifts = len(self.data), self.first, self.shifts
        words = [0] * ((size + 72) // 64 * 16)
        for at in range(size):
            words[at >> 2] |= self.data[at] << shifts[at & 3]
        words[size >> 2] |= 0x80 << shifts[size & 3]
        words[-1 if shifts[0] else -2] = 8 * size  # no state has room for 2**32 bits
        for at in range(0, len(words), 16):
            more = self.mixed(state, words[at : at + 16])
            state = tuple([(state[n] + more[n]) & _WORD for n in range(len(self.first))])
        return bytes([word >> shift & 255 for word in state for shift in shifts])

    def hexdigest(self) -> str:
        return in_hex(self.digest())


class Md5(Digest):
    first, shifts = _FIRST[:4], (0, 8, 16, 24)

    def mixed(self, state: Words, words: list[int]) -> Words:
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
            total = a + bits + _SINES[step] + words[at & 15]
            a, b, c, d = d, (b + _turned(total, _TURNS[step // 16 * 4 + step % 4])) & _WORD, b, c
        return a, b, c, d


class Sha1(Digest):
    first = _FIRST

    def mixed(self, state: Words, words: list[int]) -> Words:
        a, b, c, d, e = state
        for step in range(80):
            if step >= 16:
                words.append(_turned(words[-3] ^ words[-8] ^ words[-14] ^ words[-16], 1))
            if step < 20:
                bits = b & c | ~b & d
            else:
                bits = b & c | b & d | c & d if 40 <= step < 60 else b ^ c ^ d
            total = _turned(a, 5) + bits + e + _ROOTS[step // 20] + words[step]
            a, b, c, d, e = total & _WORD, a, _turned(b, 30), c, d
        return a, b, c, d, e


class Sha256(Digest):
    first = _SQUARE_ROOTS

    def mixed(self, state: Words, words: list[int]) -> Words:
        a, b, c, d, e, f, g, h = state
        for step in range(64):
            if step >= 16:
                far, near = words[-15], words[-2]
                far = _turned(far, 25) ^ _turned(far, 14) ^ far >> 3
                near = _turned(near, 15) ^ _turned(near, 13) ^ near >> 10
                words.append((words[-16] + far + words[-7] + near) & _WORD)
            one = (_turned(e, 26) ^ _turned(e, 21) ^ _turned(e, 7)) + (e & f | ~e & g)
            one += h + _CUBE_ROOTS[step] + words[step]
            two = (_turned(a, 30) ^ _turned(a, 19) ^ _turned(a, 10)) + (a & b | a & c | b & c)
            a, b, c, d, e, f, g, h = (one + two) & _WORD, a, b, c, (d + one) & _WORD, e, f, g
        return a, b, c, d, e, f, g, h


stands_for(hashlib.md5)(lambda data=b"", /, *, usedforsecurity=True: Md5(data))
stands_for(hashlib.sha1)(lambda data=b"", /, *, usedforsecurity=True: Sha1(data))
stands_for(hashlib.sha256)(lambda data=b"", /, *, usedforsecurity=True: Sha256(data))


@stands_for(zlib.crc32, binascii.crc32)
def checksum(data: Any, start: Any = 0, /) -> int:
    remainder: int = ~operator.index(start) & _WORD
    for octet in _octets(data):
        remainder = _REMAINDERS[(remainder ^ octet) & 255] ^ remainder >> 8
    return remainder ^ _WORD


@stands_for(methods((bytes, bytearray), "hex"))
def in_hex(data: Any, /) -> str:
    return "".join(["0123456789abcdef"[octet >> shift & 15] for octet in data for shift in (4, 0)])
