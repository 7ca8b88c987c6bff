"""The one place that turns a path into bytes, and bytes into lines of text.

Every reader gets the same text from a file, whether it was saved with a byte-order mark, as
UTF-16, in Latin-1, with CR or CRLF line ends, or packed with gzip.
"""

import codecs
import gzip
import io
import os
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import format_size

MAX_BYTES = 2_500_000_000  # holds 16,384² cells of eight bytes
MAX_UNPACKED_BYTES = 600_000_000  # holds 16,384² cells of two bytes
MAX_LINES = 1_000_000

_GZIP = b"\x1f\x8b\x08"
_CHUNK = 1 << 22
_HELD_BYTES = 1 << 25  # what is unpacked beyond this waits on disk until it is known to fit
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "utf_16_le", "utf_16_be", "latin_1"]

Watch = Callable[[bytes], None]


def read_bytes(
    path: str | os.PathLike[str], limit: int = MAX_BYTES, watch: Watch | None = None
) -> bytes:
    """Return what a file holds, unpacked if it is gzip, provided that it fits in `limit` bytes."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidInput(f"expected the path of a file, not {brief(path)}")
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise _too_large(name, limit)
            # A pipe reports no size, so the limit is also kept while reading.
            data = io.BytesIO()
            while chunk := file.read(_CHUNK):
                data.write(chunk)
                if data.tell() > limit:
                    raise _too_large(name, limit)
    except InvalidInput:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInput(f"cannot read {name}: {reason}") from error
    return unpack(data.getvalue(), name, limit, watch)


def unpack(data: bytes, name: str, limit: int = MAX_BYTES, watch: Watch | None = None) -> bytes:
    """Return `data`, unpacked if it is gzip. Too much is refused without being held in memory.

    `watch` sees each piece as it is unpacked, and may raise to refuse the rest.

    >>> unpack(gzip.compress(b"#.#"), "maze.txt.gz")
    b'#.#'
    """
    if len(data) > limit:
        raise _too_large(name, limit)
    if not data.startswith(_GZIP):
        return data
    limit = min(limit, MAX_UNPACKED_BYTES)
    try:
        with (
            gzip.open(io.BytesIO(data)) as file,
            tempfile.SpooledTemporaryFile(_HELD_BYTES) as kept,
        ):
            while chunk := file.read(_CHUNK):
                if watch:
                    watch(chunk)
                if kept.tell() + len(chunk) > limit:
                    most = format_size(limit)
                    raise InvalidInput(f"{name} unpacks to more than the limit of {most}")
                kept.write(chunk)
            kept.seek(0)
            return kept.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(f"{name} is a damaged gzip file ({error}): copy it again") from error
    except OSError as error:
        raise InvalidInput(f"cannot unpack {name}: {error.strerror}") from error


def decode(data: bytes, name: str) -> str:
    r"""Return the text in `data`, with no byte-order mark and with `\n` for every line end.

    >>> decode("é\r\n#\r".encode("utf-16"), "maze.txt")
    'é\n#\n'
    """
    if (text := _text(data)) is None:
        raise InvalidInput(
            f"{name} is not text, nor in any binary format that brushfire reads: "
            "if it is damaged UTF-16, save it again"
        )
    return text


def text_lines(data: bytes, name: str) -> list[str]:
    r"""Return every line in `data`, so that line `n` of the file is at index `n - 1`.

    Nothing is stripped, because spaces and blank lines mean something in some formats.

    >>> text_lines(b"\r\n #. \r\n", "maze.txt")
    ['', ' #. ']
    """
    lines = decode(data, name).split("\n")
    return lines if lines[-1] else lines[:-1]


def opening(data: bytes, size: int = 4096) -> str:
    """Return the first of the text in `data`, to recognise its format by. It never fails."""
    whole = (end for end in range(size, 0, -4) if not b"\x80" <= data[end : end + 1] < b"\xc0")
    return _text(data[: next(whole, size)]) or ""  # no character is cut in two


def extension(name: str) -> str:
    """Return a file's extension in lower case, looking past `.gz`.

    >>> extension("ARENA.MAP.GZ")
    '.map'
    """
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _text(data: bytes) -> str | None:
    data = data.removeprefix(codecs.BOM_UTF8)
    if data.isascii() and b"\0" not in data:  # nearly every map, and many times quicker
        text = data.decode()
    else:
        from charset_normalizer import from_bytes

        # Its own ranking looks for prose. A map is the reading with the most ASCII in it.
        found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e3, preemptive_behaviour=False)
        readings = map(str, sorted(found, key=lambda match: _ENCODINGS.index(match.encoding)))
        text = max((each for each in readings if "\0" not in each), key=_ascii_share, default="")
        if not text:
            return None
    if "\r" in text:
        # CR CR LF is what a CRLF file becomes when Windows converts it a second time.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")  # the end-of-file mark of DOS


def _ascii_share(text: str) -> float:
    return len(text.encode("ascii", "ignore")) / max(len(text), 1)


def _too_large(name: str, limit: int) -> InvalidInput:
    return InvalidInput(f"{name} is larger than the limit of {format_size(limit)}")
