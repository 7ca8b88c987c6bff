import gzip
import tracemalloc

import pytest

from brushfire import InvalidInput
from brushfire.formats import reading


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_form_of_unicode_and_line_end_gives_the_same_text(encoding, end):
    text = " #.é\n\n..#\n"
    assert reading.decode(text.replace("\n", end).encode(encoding), "a") == text


def test_any_other_encoding_is_named_and_never_guessed():
    assert reading.decode(b"caf\xe9", "a") == "caf" + reading.UNDECODED
    assert reading.decode(b"caf\xe9", "a", "latin-1") == "café"
    assert reading.decode("café".encode("utf-8-sig"), "a", "utf-8") == "café"


@pytest.mark.parametrize("encoding", ["klingon", "", "hex", "idna", "a\0", 8, b"utf-8"])
def test_what_is_not_an_encoding_of_text_is_refused(encoding):
    with pytest.raises(InvalidInput, match="encoding must be a name"):
        reading.decode(b"", "a", encoding)


def test_binary_data_is_not_text():
    with pytest.raises(InvalidInput, match=r"a\.bin is not text"):
        reading.decode(bytes(range(256)) + bytes(12), "a.bin")


def test_gzip_is_known_by_content_and_may_have_several_members(tmp_path):
    path = tmp_path / "plain.txt"
    path.write_bytes(gzip.compress(b"#.") + gzip.compress(b".#"))
    assert reading.read_bytes(path) == b"#..#"


def test_gzip_too_large_to_trust_at_once_is_still_read_whole():
    data = b"#." * 20_000_000
    assert reading.unpack(gzip.compress(data, 1), "a") == data


def test_damaged_gzip_says_so():
    with pytest.raises(InvalidInput, match="damaged gzip"):
        reading.unpack(gzip.compress(b"#." * 999)[:-9], "a.gz")


def test_a_gzip_bomb_is_refused_without_being_held():
    bomb = gzip.compress(bytes(10_000_000)) * 1000
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match="unpacks to more than the limit of 600 MB"):
            reading.unpack(bomb, "bomb.gz")
        assert tracemalloc.get_traced_memory()[1] < 80_000_000
    finally:
        tracemalloc.stop()


def test_a_file_over_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(bytes(11))
    assert len(reading.read_bytes(tmp_path / "big", 11)) == 11
    with pytest.raises(InvalidInput, match="larger than the limit of 10 bytes"):
        reading.read_bytes(tmp_path / "big", 10)


@pytest.mark.parametrize("name", ["absent.map", "", "a\0b"])
def test_what_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(InvalidInput, match="cannot read"):
        reading.read_bytes(tmp_path / name)
