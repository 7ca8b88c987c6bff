"""Object code on disk. A file begins with a digest of the rest, so a damaged one is never loaded.

The code of users' rules lies in a fixed number of files, and new code takes the place of whatever
had its number. So the cache is bounded without ever being listed or locked.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file

_DIGEST_BYTES = 16
_FILES, _MOST_BYTES = 1024, 1 << 18


def folder(kind: str) -> Path:
    """Return the user's folder for one kind of code."""
    from platformdirs import user_cache_path  # a wheel's kernels are built and found without it

    return user_cache_path("brushfire", appauthor=False) / kind


def digest(content: bytes) -> bytes:
    """Sum up some bytes."""
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).digest()


def sealed(code: bytes) -> bytes:
    """Return code as it is stored."""
    return digest(code) + code


def read(path: Path) -> bytes | None:
    """Return the code in a file, unless that is absent or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    code = content[_DIGEST_BYTES:]
    return code if sealed(code) == content else None


def write(path: Path, code: bytes) -> None:
    """Store code if that is possible. With nowhere to write, the next process compiles it too."""
    with suppress(OSError, InvalidInput):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.write(sealed(code))


def recall(name: bytes) -> bytes | None:
    """Return the rules' code that was kept under a digest, if it is still there."""
    path = _place(name)
    content = read(path) if _is_private(path.parent) else None
    return content.removeprefix(name) if content and content.startswith(name) else None


def keep(name: bytes, code: bytes) -> None:
    """Keep rules' code under a digest of all that it was made from."""
    path = _place(name)
    if len(code) <= _MOST_BYTES and _is_private(path.parent):
        write(path, name + code)


def _place(name: bytes) -> Path:
    return folder("rules") / f"{int.from_bytes(name) % _FILES:04}.bin"


def _is_private(path: Path) -> bool:
    """Tell whether no other user can read the code in a folder, or put their own there."""
    try:
        status = path.stat()
    except OSError:
        return True  # it will be, if it can be made
    return not hasattr(os, "getuid") or (
        status.st_uid == os.getuid() and not status.st_mode & 0o077
    )
