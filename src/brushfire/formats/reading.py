"""The one place that turns a path into bytes, and bytes into lines of text.

Every reader gets the same text from a file, whether it was saved with a byte-order mark, as
UTF-16, in Latin-1, with CR or CRLF line ends, or packed with gzip.
"""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import format_size

MAX_BYTES = 2_500_000_000  # holds 16,384² cells of eight bytes
MAX_UNPACKED_BYTES = 600_000_000  # holds 16,384² cells of two bytes

_GZIP = b"\x1f\x8b\x08"
_CHUNK = 1 << 22
_TRUSTED_BYTES = 1 << 25  # up to here, unpacked data is kept before its full size is known
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark begins this one
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    kept, size = io.BytesIO(), 0
    for chunk in _inflate(data, name):
        if watch:
            watch(chunk)
        size += len(chunk)
        if size > limit:
            raise InvalidInput(f"{name} unpacks to more than the limit of {format_size(limit)}")
        if size <= _TRUSTED_BYTES:
            kept.write(chunk)
    if size > _TRUSTED_BYTES:
        kept = io.BytesIO()
        kept.writelines(_inflate(data, name))
    return kept.getvalue()


def decode(data: bytes, name: str) -> str:
    r"""Return the text in `data`, with no byte-order mark and with `\n` for every line end.

    >>> decode("é\r\n#\r".encode("utf-16"), "maze.txt")
    'é\n#\n'
    """
    encoding = _wide_encoding(data)
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        if encoding:
            raise InvalidInput(
                f"{name} is damaged {encoding.upper()} text (byte {error.start:,}): save it again"
            ) from error
        text = data.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if "\0" in text:
        raise InvalidInput(f"{name} is not text, nor in any binary format that brushfire reads")
    if "\r" in text:
        # CR CR LF is what a CRLF file becomes when Windows converts it a second time.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")  # the end-of-file mark of DOS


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
    head = data[:size]
    text = head.decode(_wide_encoding(head) or "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def extension(name: str) -> str:
    """Return a file's extension in lower case, looking past `.gz`.

    >>> extension("ARENA.MAP.GZ")
    '.map'
    """
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _wide_encoding(data: bytes) -> str | None:
    """Name the encoding of UTF-16 or UTF-32 text. With no mark, the zero bytes give it away."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:512:2].count(0), data[1:512:2].count(0)
    if bool(even) == bool(odd):
        return None
    encoding = "utf-16-be" if even else "utf-16-le"
    is_plausible = 4 * max(even, odd) >= len(data[:512]) or "\n".encode(encoding) in data[:512]
    return encoding if is_plausible else None


def _inflate(data: bytes, name: str) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while chunk := file.read(_CHUNK):
                yield chunk
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{name} is a damaged gzip file ({error}): copy it again") from error


def _too_large(name: str, limit: int) -> InvalidInput:
    return InvalidInput(f"{name} is larger than the limit of {format_size(limit)}")
