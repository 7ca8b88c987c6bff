"""What else is going on in the process, which may forbid native code or the unwinding of frames."""

import dis
import os
import signal
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from brushfire.compiler.program import bytecode
from brushfire.compiler.program.definitions import is_foreign, original
from brushfire.compiler.program.flow import EXITS, may_catch_exits
from brushfire.compiler.program.refusals import Obstacle

_ROOM_FOR_THE_COMPILER = 1 << 30  # bytes of addresses
_IDLE_IN_A_POOL = "concurrent.futures.thread", "_worker"
_RUNS_SCRIPTS = "brushfire.regions.scripts"  # what lies beneath it is no part of the program
_EVERYWHERE = range(sys.maxsize)


def frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    """Yield a frame and its callers."""
    while frame:
        yield frame
        frame = frame.f_back


def line_of(frame: FrameType) -> int:
    """Return the line that a frame has reached.

    The timer often finds Python at the jump that closes a loop, which may have no line of its own.
    """
    return frame.f_lineno or _line_ahead(frame.f_code, frame.f_lasti)


@lru_cache(maxsize=1024)
def _line_ahead(code: CodeType, offset: int) -> int:
    jumps = (e for e in dis.get_instructions(code) if e.opcode in dis.hasjrel)
    target = next((each.argval for each in jumps if each.offset == offset), offset)
    return next((line for _, end, line in code.co_lines() if line and end > target), 0)


def is_users(namespace: dict[str, Any]) -> bool:
    """Tell whether some globals are the program's own, and not those of a package that it uses."""
    return not is_foreign(namespace) and "-packages" not in str(namespace.get("__file__"))


def hindrance() -> Obstacle | None:
    """Say what keeps all regions in Python just now, if anything."""
    reason = _reason()
    return Obstacle("", 0, *reason) if reason else None


def _reason() -> tuple[str, str] | None:
    tools = map(sys.monitoring.get_tool, range(6)) if hasattr(sys, "monitoring") else ()
    if sys.gettrace() or sys.getprofile() or any(tools):
        return "a debugger, a profiler or a coverage tool is watching", "run it without that"
    if _has_other_threads():
        return "another thread is running", "search before it starts, or after it has ended"
    handlers = (signal.getsignal(each) for each in range(1, signal.NSIG))
    if any(callable(each) and _is_users_callable(each) for each in handlers):
        return "the program has its own handler for a signal", "catch KeyboardInterrupt"
    is_usual = sys.hash_info.algorithm == "siphash13" and not sys.hash_info.cutoff
    if not is_usual or object.__basicsize__ != 16 or sys.implementation.name != "cpython":
        return "this build of Python is not the usual one", "use CPython, with the GIL"
    return ("there is a limit on its memory", "raise it") if _is_cramped() else None


def _is_users_callable(thing: Any) -> bool:
    function = getattr(thing, "__func__", None) or getattr(thing, "func", thing)
    module = sys.modules.get(getattr(function, "__module__", None) or "builtins")
    return module is None or is_users(vars(module))


def _has_other_threads() -> bool:
    """Those that packages start for themselves, as Jupyter does, run nothing of the user's."""
    if len(frames := sys._current_frames()) == 1:
        return False
    frames.pop(next(k for k, e in frames.items() if e.f_code is _has_other_threads.__code__))
    for top in frames.values():
        spaces = [each.f_globals for each in frames_from(top)]
        is_ours = any(str(each.get("__name__")).startswith("brushfire.") for each in spaces)
        is_idle = (spaces[0].get("__name__"), top.f_code.co_name) == _IDLE_IN_A_POOL
        is_harmless = is_ours or is_idle or not all(map(is_foreign, spaces))
        if any(map(is_users, spaces)) or not is_harmless:
            return True
    return False


def _is_cramped() -> bool:
    import resource

    limits = (resource.getrlimit(each)[0] for each in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if (most := min({*limits} - {resource.RLIM_INFINITY}, default=None)) is None:
        return False
    import psutil

    return bool(most - psutil.Process().memory_info().vms < _ROOM_FOR_THE_COMPILER)


@lru_cache(maxsize=1024)
def _has_handler(code: CodeType, line: int, within: Container[int], names: tuple[str, ...]) -> bool:
    """A line such as `try:` has no instructions of its own, and counts as the next that has."""
    ops = bytecode.read(code)
    line = min((op.line for op in ops if op.line >= line), default=max(op.line for op in ops))
    handlers = {op.handler for op in ops if op.line == line}
    return any(may_catch_exits(ops, each, names, within) for each in handlers)


def can_unwind(top: FrameType, last: FrameType, lines: range) -> bool:
    """Tell whether no code would run if the frames were left, as far as some lines of the last."""
    for frame in frames_from(top):
        code, within = original(frame.f_code), lines if frame is last else _EVERYWHERE
        if code.co_exceptiontable and _has_handler(code, line_of(frame), within, EXITS[:1]):
            return False
        if frame is last:
            return _is_guarded(frame)
    return False


def _is_guarded(frame: FrameType) -> bool:
    """Some Pythons leave the jump that closes a loop out of the `try` around it."""
    entries = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
    return any(each.start <= frame.f_lasti < each.end for each in entries)


def may_catch_ctrl_c(frames: Iterable[FrameType]) -> bool:
    """Tell whether a handler of the user's lies around any of some frames."""
    return any(
        _has_handler(original(each.f_code), line_of(each), _EVERYWHERE, EXITS)
        for each in frames
        if not is_foreign(each.f_globals)
    )


def may_see_an_exit(frame: FrameType, region: range) -> bool:
    """Tell whether any code but ours runs for a `SystemExit` from some lines of a frame."""
    for each in frames_from(frame):
        module, code = str(each.f_globals.get("__name__")), original(each.f_code)
        if module == _RUNS_SCRIPTS:
            break
        if code.co_exceptiontable and not module.startswith("brushfire."):
            own = region if each is frame else range(0)
            lines = _lines_of_handlers(code, own, each.f_globals.get("open", open) is open)
            if _has_handler(code, line_of(each), lines, ("BaseException", "SystemExit")):
                return True
    return False


@lru_cache(maxsize=1024)
def _lines_of_handlers(code: CodeType, region: range, opens_files: bool) -> frozenset[int]:
    """Leave out a region's own, and `with open(…)`, which does not look at what was raised."""
    ops, lines = bytecode.read(code), set()
    firsts = [ops[at + 1] for at, op in enumerate(ops) if op.name == "begin_handler"]
    for first in firsts:
        names = [op.argument for op in ops if op.line == first.line and op.name == "load_global"]
        at_line = sum(each.line == first.line for each in firsts)
        has_only_files = opens_files and names[:1] == ["open"] and names.count("open") == at_line
        if first.line not in region and not (first.name == "refuse" and has_only_files):
            lines.add(first.line)
    return frozenset(lines)


class OwnModules:
    """Keeps the user's modules apart from Python's of the same names, such as a `queue.py`."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder, self._ours = folder, dict[str, Any]()
        files = os.listdir(folder) if folder else ()
        self._names = {each.removesuffix(".py") for each in files} & sys.stdlib_module_names

    def _exchange(self, others: dict[str, Any]) -> dict[str, Any]:
        if not self._names:
            return {}
        names = [each for each in sys.modules if each.partition(".")[0] in self._names]
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(others)
        return taken

    def make_way(self, kept: Iterable[str]) -> None:
        """Put ours aside, other than those that Python itself has imported before any program."""
        self._names -= set(kept)
        self._ours = self._exchange({})

    @contextmanager
    def apart(self) -> Iterator[None]:
        """Within, `import` finds Python's modules."""
        path, theirs = sys.path, self._exchange(self._ours)
        sys.path = [each for each in path if each != self._folder]
        try:
            yield
        finally:
            sys.path, self._ours = path, self._exchange(theirs)
