"""Runs a file as `python FILE` would, with sites in it and in the modules that lie beside it."""

import ast
import builtins
import os
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import machinery
from types import CodeType, ModuleType, TracebackType
from typing import Any

from brushfire.compiler.program.definitions import is_foreign
from brushfire.regions.scheduler import the_scheduler
from brushfire.regions.sources import with_sites
from brushfire.regions.surroundings import OwnModules, frames_from

_FRAMES_AT_A_SITE = 12
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# Python has imported these, or has them built in, before it runs any program.
_EARLY = ("os", "io", "abc", "site", "stat", "codecs", "encodings", "time", "genericpath")


class _Loader(machinery.SourceFileLoader):
    def get_code(self, name: str, is_script: bool = False) -> CodeType:
        """Compile a module, and let the scheduler know its sites."""
        source = self.get_data(self.path)
        try:
            code = self.source_to_code(source, self.path)
        except SyntaxError as error:
            # `import` hides its own frames only if no other lies among them.
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, self.path)
        return with_sites(tree, code, is_script)


def _finder_within(folder: str) -> Callable[[str], Any]:
    make = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_Loader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )

    def find(path: str) -> Any:
        is_own = (path + os.sep).startswith(folder + os.sep) and "-packages" not in path
        if not is_own or path.startswith((sys.base_prefix + os.sep + "lib", _PACKAGE)):
            raise ImportError
        return make(path)

    return find


def _hide_frames(count: int) -> None:
    """Let the program recur as deeply as it could without our frames below and above it."""
    get, put = sys.getrecursionlimit, sys.setrecursionlimit

    def getrecursionlimit() -> int:
        return get() - count

    def setrecursionlimit(limit: int, /) -> None:
        put(min(limit + count, 2**31 - 1) if type(limit) is int and 0 < limit < 2**31 else limit)

    put(get() + count)
    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit


def drop_our_frames(error: BaseException) -> None:
    """Take the frames that `python FILE` would not have had out of an error's traceback."""
    traceback = error.__traceback__
    kept: list[TracebackType] = []
    is_hidden = False
    while traceback:
        namespace = traceback.tb_frame.f_globals
        is_ours = str(namespace.get("__name__")).startswith("brushfire.regions")
        if traceback.tb_frame.f_code is run_script.__code__:
            kept.clear()  # they are the command's
        is_hidden = is_ours or (is_hidden and is_foreign(namespace))
        kept += [traceback] * (not is_hidden)
        traceback = traceback.tb_next
    if type(error) is RecursionError:  # the spare frames would push the first out of sight
        del kept[sys.getrecursionlimit() :]
    for each, following in zip(kept, [*kept[1:], None], strict=False):
        each.tb_next = following
    error.__traceback__ = kept[0] if kept else None


def _show_without_ours() -> None:
    hook = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        sys.excepthook, seen = hook, {id(None)}
        chain: list[Any] = [error]
        for each in chain:
            if id(each) not in seen:
                seen.add(id(each))
                drop_our_frames(each)
                chain += each.__cause__, each.__context__
                chain += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        hook(kind, error, error.__traceback__)

    sys.excepthook = show


def _main_module(path: str) -> ModuleType:
    module, usual = ModuleType("__main__"), vars(sys.modules["__main__"])
    module.__loader__ = machinery.SourceFileLoader("__main__", path)
    vars(module).update({"__annotations__": {}} if "__annotations__" in usual else {})
    vars(module).update(__builtins__=builtins, __file__=path)
    vars(module).update({"__cached__": None} if sys.version_info < (3, 15) else {})
    return module


def run_script(path: str, arguments: Sequence[str], reports: bool = False) -> None:
    """Run a program, and raise what it does. This is the last thing that the process should do."""
    scheduler, began = the_scheduler(), time.perf_counter()
    folder = os.path.dirname(os.path.realpath(path))
    whole = os.path.abspath(path) if os.name == "nt" else os.path.join(os.getcwd(), path)
    module = _main_module(whole)
    try:
        code = _Loader("__main__", whole).get_code("__main__", is_script=True)
        sys.argv, sys.modules["__main__"] = [path, *arguments], module
        if not sys.flags.safe_path:
            sys.path[0] = folder
            sys.path_hooks.insert(0, _finder_within(folder))
            sys.path_importer_cache.pop(folder, None)
            scheduler.entrance.modules = OwnModules(folder)
            scheduler.entrance.modules.make_way([*_EARLY, *sys.builtin_module_names])
        _hide_frames(len(list(frames_from(sys._getframe()))) + _FRAMES_AT_A_SITE)
        scheduler.keeps_ticking, scheduler.entrance.is_read = True, "atexit" in code.co_names
        scheduler.start_ticking()
        exec(code, vars(module))
    except BaseException:
        _show_without_ours()
        raise
    finally:
        scheduler.end()
        if reports:
            _report(time.perf_counter() - began)


def _report(seconds: float) -> None:
    with the_scheduler().entrance.modules.apart():
        from brushfire.regions.reports import report
        from brushfire.render.text import printable

    # The program may have closed or replaced either stream.
    with suppress(AttributeError, OSError, ValueError):
        sys.stdout.flush()
    with suppress(OSError, ValueError):
        print(printable(report(the_scheduler(), seconds)), file=sys.__stderr__)
