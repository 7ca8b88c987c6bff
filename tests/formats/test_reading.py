import gzip
import tracemalloc

import pytest

from brushfire import InvalidInput
from brushfire.formats import reading


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_encoding_and_line_end_gives_the_same_lines(encoding, end):
    lines = [" #.é", "", "..#"]
    for text in (end.join(lines), end.join(lines) + end):
        assert reading.text_lines(text.encode(encoding), "a") == lines


def test_only_real_line_ends_end_a_line():
    assert reading.text_lines(b"a\x85b\x0cc\n", "a") == ["a\x85b\x0cc"]


def test_binary_data_is_not_text():
    with pytest.raises(InvalidInput, match=r"a\.bin is not text"):
        reading.decode(bytes(range(256)) + bytes(9), "a.bin")


def test_utf_16_that_is_cut_short_says_so():
    with pytest.raises(InvalidInput, match="damaged UTF-16"):
        reading.decode("abc".encode("utf-16")[:-1], "a")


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
