"""Object code on disk. A file begins with a digest of the rest, so a damaged one is never loaded.

What is kept of users' rules is bounded: new code takes the place of that which was used longest
ago. Nothing is locked, as a file that another process has just deleted is only a miss.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file

BUILT = Path(__file__).parent / "kernels" / "built"  # the code that comes with a wheel

_DIGEST_BYTES = 16
_MOST_FILES, _MOST_BYTES = 1024, 256 << 20


def folder(kind: str) -> Path:
    """Return the user's folder for one kind of code."""
    from platformdirs import user_cache_path  # a wheel's kernels are built and found without it

    return user_cache_path("brushfire", appauthor=False) / kind


def digest(content: bytes) -> bytes:
    """Sum up some bytes."""
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).digest()


def _stamps(path: str | Path) -> Iterator[tuple[str, int, int]]:
    for each in sorted(os.scandir(path), key=lambda each: each.name):
        if each.name.endswith(".py"):
            yield each.path, each.stat().st_size, each.stat().st_mtime_ns
        elif each.is_dir() and each.name != "__pycache__":
            yield from _stamps(each.path)


@cache
def _versions() -> bytes:
    """Those of Python and of brushfire, whose source may have been edited where it lies."""
    stamps: list[object] = [sys.modules["brushfire"].__version__]
    for name in ("compiler", "regions", "runtime", "search"):
        with suppress(OSError):  # it may lie in an archive
            stamps += _stamps(Path(__file__).parents[1] / name)
    python = sys.version, sys.platform, sys.flags.optimize, sys.get_int_max_str_digits()
    return digest(repr((python, stamps)).encode())


def name_for(what: bytes) -> bytes:
    """Return the name in the cache of what this version makes for something."""
    return digest(_versions() + what)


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
        with whole_file(path, is_synced=False) as file:  # a power cut can only break its seal
            file.write(sealed(code))


def is_on() -> bool:
    """Tell whether users' rules may be kept, and recalled."""
    return os.environ.get("BRUSHFIRE_CACHE") != "0" and is_private(folder("rules"))


def recall(name: bytes) -> bytes | None:
    """Return the rules' code that was kept under a digest, if it is still there."""
    content = read(_place(name)) if is_on() else None
    if not (content and content.startswith(name)):
        return None
    with suppress(OSError):
        os.utime(_place(name))
    return content.removeprefix(name)


def keep(name: bytes, code: bytes) -> None:
    """Keep rules' code under a digest of all that it was made from."""
    if len(code) <= _MOST_BYTES // 4 and is_on():
        write(_place(name), name + code)
        with suppress(OSError):
            _trim(folder("rules"))


def _trim(path: Path) -> None:
    files, size = [(each.stat(), each.name) for each in os.scandir(path)], 0
    for count, (status, name) in enumerate(sorted(files, key=lambda each: -each[0].st_mtime_ns)):
        if (size := size + status.st_size) > _MOST_BYTES or count >= _MOST_FILES:
            (path / name).unlink(missing_ok=True)


def _place(name: bytes) -> Path:
    return folder("rules") / f"{name.hex()}.bin"


def is_private(path: Path) -> bool:
    """Tell whether no other user can read a file or a folder, or write to it."""
    try:
        status = path.stat()
    except OSError:
        return True  # it will be, if it can be made
    return not hasattr(os, "getuid") or (
        status.st_uid == os.getuid() and not status.st_mode & 0o077
    )
