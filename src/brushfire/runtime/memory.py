"""How much memory there is, how much is in use, and sizes as people write them."""

import contextlib
import gc
import math
import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    import psutil

_MANY_OBJECTS = 20_000
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def parse_size(size: int | float | str) -> int:
    """Return the bytes in a number or in text. `kB` is 1000 bytes and `KiB` is 1024.

    >>> parse_size("2GB"), parse_size("1.5 MiB")
    (2000000000, 1572864)
    """
    if not isinstance(size, str):
        return whole("memory", int(size) if isinstance(size, float) and size % 1 == 0 else size, 1)
    import bitmath

    spelt = size.strip().upper().replace("I", "i")  # a small b would mean bits
    with contextlib.suppress(ValueError):
        count = bitmath.parse_string(spelt, bitmath.SI, strict=False).bytes
        if 1 <= count < math.inf:
            return int(count)
    raise InvalidInput(f"memory must be a size such as 500MB or 2GB, not {brief(size)}")


def format_size(count: float) -> str:
    """Return a number of bytes in the unit that suits it.

    >>> format_size(2_500_000)
    '2.5 MB'
    """
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def resident() -> int:
    """Return the bytes that this process occupies."""
    return int(_process(os.getpid()).memory_info().rss)


@cache
def _process(pid: int) -> "psutil.Process":
    import psutil

    return psutil.Process(pid)


class CodeMemory:
    """Adds up what the process gains while it imports or compiles code, which no search owns.

    It measures nothing until `rest` is first asked for. Little of what is made meanwhile is
    garbage, and to look for it would take a sixth of the time, so the collector waits.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = self._level = self._total = 0
        self._is_watched = self._was_collecting = self._has_aged = False

    def __enter__(self) -> None:
        with self._lock:
            self._depth += 1
            if self._depth == 1:
                self._level = resident() if self._is_watched else 0
                self._was_collecting = gc.isenabled()
                gc.disable()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth == 0 and self._is_watched:
                self._total += resident() - self._level
            if self._depth == 0 and self._was_collecting:
                self._resume_collecting()

    def _resume_collecting(self) -> None:
        """The first large load is of modules, which last. Freezing and thawing ages them unseen."""
        if not self._has_aged and gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            self._has_aged = True
            gc.freeze()
            gc.unfreeze()
        gc.enable()

    def rest(self) -> int:
        """Return the bytes that this process occupies apart from that."""
        with self._lock:
            if not (self._depth and self._is_watched):
                self._level, self._is_watched = resident(), True
            return self._level - self._total


loading_code = CodeMemory()


def available() -> int:
    """Return the bytes that this process could still take, within its container's limit."""
    import psutil

    return min([int(psutil.virtual_memory().available), *_container_headroom()])


def _container_headroom() -> list[int]:
    """Return the room left in each control group, version 1 or 2, that holds this process."""
    try:
        groups = [line.split(":", 2) for line in _OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return []
    room = []
    for _, controllers, group in groups:
        if controllers == "":
            root, limit_file, held_key = _CGROUP_ROOT, "memory.max", "anon"
        elif "memory" in controllers.split(","):
            root, limit_file, held_key = _CGROUP_ROOT / "memory", "memory.limit_in_bytes", "rss"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            try:
                limit = int((root / folder / limit_file).read_text())
                # The group's total includes the page cache, which the kernel gives back.
                words = (root / folder / "memory.stat").read_text().split()
                room.append(max(limit - int(words[words.index(held_key) + 1]), 0))
            except (OSError, ValueError):  # no such group is visible, or its limit is "max"
                continue
    return room
