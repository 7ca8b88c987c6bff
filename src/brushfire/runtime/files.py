"""Files that are written whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from brushfire.runtime.errors import InvalidInput

UNSUPPORTED = frozenset({errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP})
"""How a file system says that it lacks an operation, as those of sticks and networks may."""


def sync(file: BinaryIO) -> None:
    """Wait until a file would survive a power cut, if its file system can promise that."""
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in UNSUPPORTED:  # any other means that the data may not have arrived
            raise


@contextmanager
def whole_file(path: str | os.PathLike[str], is_synced: bool = True) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block ends normally."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is not replaced
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:64]}.{os.urandom(4).hex()}.part")
        # A draft is as private as the file that it replaces, even where `chmod` fails.
        mode = target.stat().st_mode if target.exists() else 0o666
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode & 0o777)) as file:
                yield file
                if is_synced:
                    sync(file)
            with suppress(OSError):  # there may be no file to replace, or no modes on this disk
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error
