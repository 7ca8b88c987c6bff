"""Which code is known by its name alone, and whether its results may depend on the outside."""

import sys
from types import FunctionType, ModuleType

from brushfire.runtime.tracebacks import is_users

# What these give depends on their arguments alone, but for the names below.
_PURE = {
    *("abc", "array", "base64", "binascii", "bisect", "builtins", "cmath", "collections"),
    *("collections_abc", "contextlib", "copy", "copyreg", "dataclasses", "enum", "fractions"),
    *("functools", "graphlib", "hashlib", "heapq", "itertools", "json", "math", "numba"),
    *("numbers", "numpy", "operator", "re", "reprlib", "statistics", "string", "struct"),
    *("textwrap", "types", "typing", "unicodedata", "zlib"),
}
IMPURE_BUILTINS = {"open", "input", "eval", "exec", "globals", "__import__"}
PURE_IN_SYS = {"maxsize", "float_info", "stdout", "stderr"}
IMPURE_IN_NUMPY = {"random", "load", "loadtxt", "genfromtxt", "fromfile", "memmap"}


def package_of(module: str | None) -> str:
    """Return the top of a module's name. `_heapq` counts as `heapq`."""
    return (module or "builtins").partition(".")[0].lstrip("_")


def is_pure(module: str | None) -> bool:
    """Say whether a library's module reads nothing from the outside."""
    return package_of(module) in _PURE and not (module or "").startswith("numpy.random")


def home_of(value: FunctionType | type | ModuleType) -> str | None:
    """Return the name of the module in which something was defined."""
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__")
    return value.__name__ if isinstance(value, ModuleType) else value.__module__


def is_library(value: FunctionType | type | ModuleType) -> bool:
    """Tell Python's code and installed code by where it lies: a user may have a `turtle.py`."""
    if isinstance(value, FunctionType):
        names = value.__globals__
    elif isinstance(value, ModuleType):
        names = vars(value)
    elif is_written_by_user(value):
        return False
    else:
        names = getattr(sys.modules.get(value.__module__), "__dict__", {})
    if (file := names.get("__file__")) and names.get("__name__") != "__main__":
        is_compiled = not file.endswith((".py", ".pyc", ".pyw")) and names.get("__spec__")
        return bool(is_compiled) or not (file.startswith("<") or is_users(file))
    return getattr(names.get("__spec__"), "origin", None) in ("built-in", "frozen")


def is_written_by_user(cls: type) -> bool:
    """Say whether a class has a method of the user's. The module that it names may be another's."""
    methods = (each for each in vars(cls).values() if isinstance(each, FunctionType))
    return any(is_users(method.__code__.co_filename) for method in methods)
