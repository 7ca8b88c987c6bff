"""Files that are written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from brushfire.runtime.errors import InvalidInput


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block ends normally."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is not replaced
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:64]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error
