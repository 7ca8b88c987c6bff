"""Digests are those of the standard library."""

import hashlib
import zlib

import pytest

from tests.compiler.harness import agree

TEXTS = [(bytes(37 * at % 256 for at in range(size)),) for size in range(131)]


@pytest.mark.parametrize("make", [hashlib.md5, hashlib.sha1, hashlib.sha256])
def test_a_digest_is_pythons_at_every_length_and_after_a_copy(make):
    def function(data):
        first = make(data)
        second = first.copy()
        second.update(bytearray(b"!"))
        return first.digest(), second.hexdigest()

    agree(function, TEXTS)


def test_a_checksum_is_pythons():
    agree(lambda data: (zlib.crc32(data), zlib.crc32(data, -5)), TEXTS)
