"""The one place that turns a path into bytes, and bytes into text.

Every reader gets the same text from a file, whether it was saved with a byte-order mark, as
UTF-16, with CR or CRLF line ends, or packed with gzip.
"""

import contextlib
import gzip
import io
import json
import os
import re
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
UNDECODED = "\N{REPLACEMENT CHARACTER}"  # what a byte becomes if it is not in the encoding

_GZIP = b"\x1f\x8b\x08"
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
_CHUNK = 1 << 22
_HELD_BYTES = 1 << 25  # what is unpacked beyond this waits on disk until it is known to fit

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


def is_plain_file(path: str | os.PathLike[str]) -> bool:
    """Tell whether `read_bytes` gives just what lies on disk: not so for gzip, or for a pipe."""
    with contextlib.suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(len(_GZIP)) != _GZIP
    return False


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


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    r"""Return the text in `data`, with no byte-order mark and with `\n` for every line end.

    With no `encoding`, it is UTF-8, UTF-16 or UTF-32. Other bytes become `UNDECODED`, which does no
    harm in a comment or a title.

    >>> decode("é\r\n#\r".encode("utf-16"), "maze.txt"), decode(b"\xdb.", "maze.txt", "cp437")
    ('é\n#\n', '█.')
    """
    check_encoding(encoding)
    if "\0" in (text := _text(data, encoding)):
        raise InvalidInput(f"{name} is not text, nor in any binary format that brushfire reads")
    return text


def check_encoding(encoding: str | None) -> None:
    """Refuse anything but `None` or the name of an encoding of text."""
    try:
        b" ".decode("utf-8" if encoding is None else encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise InvalidInput(
            f"encoding must be a name such as 'latin-1' or 'cp437', not {brief(encoding)}"
        ) from None


def opening(data: bytes, size: int = 4096) -> str:
    """Return the first of the text in `data`, to recognise its format by, or "" if it is binary."""
    text = _text(data[:size])
    return "" if "\0" in text else text


def is_binary(data: bytes) -> bool:
    """Tell whether `data` begins as no text does."""
    return _CONTROL.search(_text(data[:4096])) is not None


def extension(name: str) -> str:
    """Return a file's extension in lower case, looking past `.gz`.

    >>> extension("ARENA.MAP.GZ")
    '.map'
    """
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _text(data: bytes, encoding: str | None = None) -> str:
    text = data.decode(encoding or json.detect_encoding(data), "replace").removeprefix("\ufeff")
    if "\r" in text:
        # CR CR LF is what a CRLF file becomes when Windows converts it a second time.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")  # the end-of-file mark of DOS


def _too_large(name: str, limit: int) -> InvalidInput:
    return InvalidInput(f"{name} is larger than the limit of {format_size(limit)}")
