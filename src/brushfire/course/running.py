"""Reads and runs a learner's file, and explains what went wrong in it."""

import contextlib
import io
import linecache
import re
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from brushfire.course import python2
from brushfire.formats.reading import decode, read_bytes
from brushfire.runtime.errors import BrushfireError, InvalidInput
from brushfire.runtime.tracebacks import is_users, users_frames

_MOST_BYTES = 5_000_000
_MOST_CHANGES = 25
_MOST_FRAMES = 4
_LONGEST_LINE = 300


def read_source(path: str) -> str:
    """Return the text of a program, however it was saved."""
    data = read_bytes(path, _MOST_BYTES)
    try:
        data.decode()
    except UnicodeDecodeError:
        # Only now is a declared encoding believed: editors often save UTF-8 under a stale one.
        with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
            opening = io.BytesIO(data[:1000].decode("ascii", "ignore").encode())
            data = data.decode(tokenize.detect_encoding(opening.readline)[0]).encode()
    return decode(data, path)


def run_file(path: str) -> None:
    """Run a program as `python FILE` would. An error in it is raised as `InvalidInput`."""
    source = read_source(path)
    with as_program(path, "__main__") as module:
        try:
            execute(source, path, module)
        except BrokenPipeError:
            raise
        except SystemExit as end:
            if not isinstance(end.code, int | None):
                print(end.code, file=sys.stderr)
            raise
        except Exception as error:
            raise InvalidInput(explain(error)) from error


@contextlib.contextmanager
def as_program(path: str, name: str) -> Iterator[ModuleType]:
    """Yield an empty module, with Python set up so that the files beside `path` can be imported."""
    module = ModuleType(name)
    module.__file__ = path
    argv, search_path, earlier = sys.argv, sys.path[:], sys.modules.get(name)
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    sys.modules[name] = module
    try:
        yield module
    finally:
        sys.argv, sys.path[:] = argv, search_path
        sys.modules[name] = earlier or module


def execute(source: str, path: str, module: ModuleType) -> None:
    """Run `source` in a module."""
    # Messages quote lines from this cache, and Python could not read every file that we can.
    linecache.cache[path] = (len(source), None, [f"{line}\n" for line in source.split("\n")], path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))


def explain(error: BaseException) -> str:
    """Say what happened, at which of the learner's lines, and how to mend a Python 2 habit."""
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        return _explain_syntax(error, error.filename)
    words = str(error) if isinstance(error, BrushfireError) else _headline(error)
    return "\n".join([words, *quote(_places(error)), *advice(error)])


def advice(error: BaseException) -> list[str]:
    """Return the lines that say how to mend an error, if its cause is a familiar one."""
    if re.search("object has no attribute '_(cells|grid_height|grid_width)'", _headline(error)):
        return ["Begin your __init__ with poc_grid.Grid.__init__(self, grid_height, grid_width)."]
    for filename, line in _places(error)[-1:]:
        reason, changes = python2.habit(error, "".join(linecache.getlines(filename)), line)
        if reason:
            return [reason, *_listed(changes)]
    return []


def _places(error: BaseException) -> list[tuple[str, int]]:
    return [(frame.filename, frame.lineno or 1) for frame in users_frames(error)]


def quote(places: list[tuple[str, int]]) -> list[str]:
    """Show the last few of a chain of calls, each a file and a line number."""
    return [
        f"  {filename}, line {line}:  {linecache.getline(filename, line).strip()[:_LONGEST_LINE]}"
        for filename, line in list(dict.fromkeys(reversed(places)))[:_MOST_FRAMES][::-1]
    ]


def _headline(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {str(error)[:_LONGEST_LINE]}".removesuffix(": ")
    except Exception:  # the learner's own exception, with a faulty __str__
        return type(error).__name__


def _explain_syntax(error: SyntaxError, filename: str) -> str:
    line = error.lineno or 1
    changes = python2.syntax_changes("".join(linecache.getlines(filename)))
    lines = []
    if isinstance(error, TabError) or not any(change.line <= line for change in changes):
        lines = [f"{type(error).__name__}: {error.msg}", *quote([(filename, line)])]
    if isinstance(error, TabError):
        lines.append("Python 2 let tabs and spaces mix: replace each tab with eight spaces.")
    if changes:
        lines += [f"{filename} has Python 2 syntax. For Python 3:", *_listed(changes)]
    return "\n".join(lines)


def _listed(changes: list[python2.Change]) -> list[str]:
    lines = [f"  line {c.line}: {c.advice[:_LONGEST_LINE]}" for c in changes[:_MOST_CHANGES]]
    if len(changes) > _MOST_CHANGES:
        lines.append(f"  and {len(changes) - _MOST_CHANGES} more lines")
    return lines
