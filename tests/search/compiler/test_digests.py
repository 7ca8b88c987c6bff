"""Digests compile, and are those of the standard library."""

import hashlib
import zlib

import pytest

import brushfire as bf
from tests.search.compiler.differential import compare

# The padding spills into another block at 56 bytes, and again at 120.
TEXTS = [bytes(37 * at % 256 for at in range(size)) for size in (0, 1, 3, 55, 56, 63, 64, 119, 120)]


@pytest.mark.parametrize("make", [hashlib.md5, hashlib.sha1, hashlib.sha256])
def test_a_digest_is_pythons_at_every_length(make):
    assert compare(lambda data: [make(data).digest()], TEXTS, widens=False) == []


def test_a_digest_may_be_fed_in_parts_and_copied():
    def moves(word):
        first = hashlib.md5(usedforsecurity=False)
        first.update(word.encode())
        second = first.copy()
        second.update(b"!")
        return [each.hexdigest()[:5] for each in (first, second)]

    assert compare(moves, ["", "a", "abc"], widens=False) == []


def test_a_checksum_is_pythons():
    def moves(data):
        return [f"{zlib.crc32(data)} {zlib.crc32(data, -5)} {data[:3].hex()}".encode()]

    assert compare(moves, TEXTS, widens=False) == []


def test_a_digest_of_a_string_raises_as_in_python():
    with pytest.raises(TypeError):
        bf.explore(bf.Problem("a", lambda s: [hashlib.md5(s).hexdigest()]), engine="compiled")
