"""Reads and runs a learner's file, and the files of theirs that it imports."""

import contextlib
import io
import linecache
import re
import sys
import tokenize
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from brushfire.course import display, python2
from brushfire.course.advice import explain
from brushfire.formats.reading import UNDECODED, decode, read_bytes
from brushfire.regions.scheduler import the_scheduler
from brushfire.regions.sources import with_sites
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.tracebacks import is_users

_MOST_BYTES = 5_000_000
# Python's own rule for a `# coding: NAME` comment, in a program's first or second line.
_DECLARED = re.compile(
    rb"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)


def read_source(path: str, encoding: str | None = None) -> str:
    """Return the text of a program, which is in `encoding`, or the one it declares, or Unicode."""
    data = read_bytes(path, _MOST_BYTES)
    if encoding is None and (declared := _DECLARED.match(data)):
        encoding = declared[1].decode()
    source = decode(data, path, encoding)
    if UNDECODED in source and UNDECODED.encode() not in data:
        _check_undecoded(source, path)
    return source


def _check_undecoded(source: str, path: str) -> None:
    """Refuse a program that has lost a letter anywhere but in a comment or a docstring."""
    is_statement_start = True
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # running it will report those
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type in (tokenize.COMMENT, tokenize.NL):
                continue
            is_docstring = is_statement_start and token.type == tokenize.STRING
            if UNDECODED in token.string and not is_docstring:
                raise InvalidInput(
                    f"{path}, line {token.start[0]}: a byte here is not UTF-8: name the file's "
                    "encoding in a first line such as `# coding: latin-1`, or with --encoding"
                )
            is_statement_start = token.type in (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def run_file(path: str, is_python2: bool = False, encoding: str | None = None) -> None:
    """Run a program as `brushfire run` would. An error in it is raised as `InvalidInput`."""
    source = read_source(path, encoding)
    display.options.path = whole = Path(path).resolve()
    display.options.run_again = partial(_run_again, str(whole), is_python2, encoding)
    with as_program(path, "__main__", is_python2) as module, the_scheduler().ticking():
        try:
            execute(source, path, module, is_python2)
        except BrokenPipeError:
            raise
        except SystemExit as end:
            if not isinstance(end.code, int | None):
                print(end.code, file=sys.stderr)
            raise
        except Exception as error:
            raise InvalidInput(explain(error)) from error
        finally:
            display.options.path = None
            python2.library.end_line(sys.stdout)


def _run_again(path: str, is_python2: bool, encoding: str | None) -> None:
    with as_program(path, "__main__", is_python2) as module:
        execute(read_source(path, encoding), path, module, is_python2)


@contextlib.contextmanager
def as_program(path: str, name: str, is_python2: bool) -> Iterator[ModuleType]:
    """Yield an empty module, with Python set up so that the files beside `path` can be imported."""
    module = ModuleType(name)
    module.__file__ = path
    argv, search_path, earlier = sys.argv, sys.path[:], sys.modules.get(name)
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    sys.modules[name] = module
    finder = _Finder(is_python2)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    try:
        yield module
    finally:
        sys.meta_path.remove(finder)
        sys.argv, sys.path[:] = argv, search_path
        sys.modules[name] = earlier or module


def execute(source: str, path: str, module: ModuleType, is_python2: bool) -> None:
    """Run `source` in a module: as Python 2 if that is asked for, or if it shows itself to be."""
    # Messages quote lines from this cache, and Python could not read every file that we can.
    linecache.cache[path] = (len(source), None, [f"{line}\n" for line in source.split("\n")], path)
    tree, code, names = python2.compiled(source, path, is_python2)
    vars(module).update(names)
    exec(with_sites(tree, code) if the_scheduler().keeps_ticking else code, vars(module))


class _Finder:
    """Has the learner's other files read and run as their program is."""

    def __init__(self, is_python2: bool) -> None:
        self._is_python2 = is_python2

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader) and is_users(spec.loader.path):
            spec.loader = _Loader(name, spec.loader.path, self._is_python2)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, is_python2: bool) -> None:
        super().__init__(name, path)
        self._is_python2 = is_python2

    def exec_module(self, module: ModuleType) -> None:
        execute(read_source(self.path), self.path, module, self._is_python2)
