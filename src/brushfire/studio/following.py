"""A user's file, read again whenever it, or one of its own modules beside it, is saved."""

import contextlib
import importlib
import importlib.util
import linecache
import sys
import threading
import time
import tokenize
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Generic, Protocol, TypeVar

from brushfire.studio.faults import fault_report
from brushfire.studio.protocol import Message
from brushfire.studio.watchdog import Watchdog

T = TypeVar("T")

_LOOK_SECONDS = 0.2
_NEVER_OWN = ("__main__", "brushfire")

_Stamps = dict[Path, tuple[int, int, int] | None]


class Listener(Protocol):
    """A view, or anything else that can be woken from another thread."""

    wake: Callable[[], None]


@dataclass(frozen=True)
class Version(Generic[T]):
    """The last good `value` and its `number`, and the report of a `fault` in a later save."""

    value: T
    number: int = 0
    fault: Message | None = None


class Followed(Generic[T]):
    """What a file makes: `first` for now, and after each save whatever `read` returns.

    A view calls `listen(self)` once, and looks at `latest` whenever it is woken. `read` is called
    once for all tabs, on another thread. With no `path`, `first` stays for ever.
    """

    def __init__(self, first: T, path: Path | None = None, read: Callable[[], T] | None = None):
        self.latest = Version(first)
        self._files = path and _Files(path)
        self._read = read or (lambda: first)
        self._listeners: weakref.WeakSet[Listener] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._is_watching = False

    def listen(self, listener: Listener) -> None:
        """Wake `listener` after each save. The files are watched while any listener lives."""
        with self._lock:
            self._listeners.add(listener)
            if self._files and not self._is_watching:
                self._is_watching = True
                threading.Thread(
                    target=self._watch, args=(self._files,), name="studio file", daemon=True
                ).start()

    def _watch(self, files: "_Files") -> None:
        while self._is_heard():
            if files.are_saved():
                self._read_again(files)
                self._wake_all()
            time.sleep(_LOOK_SECONDS)

    def _is_heard(self) -> bool:
        with self._lock:
            self._is_watching = bool(self._listeners)
            return self._is_watching

    def _wake_all(self) -> None:
        with self._lock:
            listeners = list(self._listeners)
        for listener in listeners:
            listener.wake()

    def _read_again(self, files: "_Files") -> None:
        modules = files.forget()
        try:
            value = Watchdog().run(self._read)
        except Exception as error:
            fault = fault_report(error)  # which quotes the new lines
            files.go_back(modules)
            self.latest = replace(self.latest, fault=fault)
        else:
            files.keep()
            self.latest = Version(value, self.latest.number + 1)


class _Files:
    """A file and its own modules, and what Python remembers of them."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._seen: _Stamps = {}  # as they were last read
        self._glimpsed: _Stamps = {}  # as they were at the last look
        self.keep()

    def are_saved(self) -> bool:
        """Say whether a file has changed, and has then been still: editors write in steps."""
        before, self._glimpsed = self._glimpsed, _stamps(self._watched())
        if self._glimpsed == self._seen or self._glimpsed != before:
            return False
        self._seen = self._glimpsed
        return True

    def forget(self) -> dict[str, ModuleType]:
        """Make Python read the files afresh. Return the modules that it had."""
        for path in self._seen:
            linecache.cache.pop(str(path), None)
            # Bytecode passes for fresh after an edit of the same length within the same second.
            with contextlib.suppress(OSError):
                Path(importlib.util.cache_from_source(str(path))).unlink()
        importlib.invalidate_caches()
        return {name: sys.modules.pop(name) for name in self._modules()}

    def keep(self) -> None:
        """Take the files as they are for the good version."""
        files = [getattr(module, "__file__", None) for module in self._modules().values()]
        paths = [self._path, *(Path(file) for file in files if file and file.endswith(".py"))]
        self._lines = {path: _lines(path) for path in paths}
        self._settle(is_broken=False)

    def go_back(self, modules: dict[str, ModuleType]) -> None:
        """Return to the good version, whose modules these are."""
        for name in self._modules():
            del sys.modules[name]
        sys.modules.update(modules)
        self._settle(is_broken=True)

    def _settle(self, is_broken: bool) -> None:
        self._is_broken = is_broken
        # A file that was saved during the reading keeps its old stamp, and so is read once more.
        now = _stamps(self._watched())
        self._seen = {path: self._seen.get(path, stamp) for path, stamp in now.items()}
        for path, lines in self._lines.items():
            # An entry with no time is never renewed, so the lines quoted are those that run.
            linecache.cache[str(path)] = (0, None, lines, str(path))

    def _watched(self) -> list[Path]:
        """A fault may lie in a module that has never been imported."""
        return [*self._lines, *(self._path.parent.glob("*.py") if self._is_broken else ())]

    def _modules(self) -> dict[str, ModuleType]:
        """Return the modules that were found in the file's folder, and their packages."""
        modules, own = dict(sys.modules), set()
        for name, module in modules.items():
            top = name.partition(".")[0]
            file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
            if isinstance(file, str) and file.endswith(".py") and top not in _NEVER_OWN:
                home = self._path.parent / top
                if Path(file).with_suffix("").is_relative_to(home):
                    own.add(top)
        return {name: module for name, module in modules.items() if name.partition(".")[0] in own}


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(paths)
    for path in stamps:
        with contextlib.suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
    return stamps


def _lines(path: Path) -> list[str]:
    try:
        with tokenize.open(path) as file:
            return file.readlines()
    except (OSError, SyntaxError, UnicodeError):
        return linecache.getlines(str(path))  # the course kit reads more encodings than Python
