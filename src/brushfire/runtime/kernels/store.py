"""Where object code is kept, and under what name.

A name holds the target and a digest of all that the code was made from, so a stale or unfitting
file is never found.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from brushfire.runtime import code_cache
from brushfire.runtime.kernels.signatures import signature
from brushfire.runtime.object_code import triple

_HERE = Path(__file__).parent
_COMPILER = ("build.py", "entry.py", "instructions.py", "translation.py", "../object_code.py")


def cache_folder() -> Path:
    """Return the folder of the code that was compiled on demand."""
    return code_cache.folder("kernels")


def folders() -> Iterator[Path]:
    """Yield the folders in which to look for code, in turn."""
    yield code_cache.BUILT
    yield cache_folder()


def kernels_in(module: ModuleType) -> dict[str, FunctionType]:
    """Return the plain function of each kernel that a module declares."""
    functions = (value for value in vars(module).values() if isinstance(value, FunctionType))
    plain = (vars(function)["kernel"] for function in functions if "kernel" in vars(function))
    return {each.__name__: each for each in plain if each.__module__ == module.__name__}


def body_of(function: FunctionType) -> Any:
    """Return what is compiled where a kernel calls a function."""
    return vars(function).get("compiled_as") or vars(function).get("kernel") or function


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Return the globals that a function may read."""
    names = _names(function.__code__)
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def digest(module: ModuleType) -> str:
    """Sum up a module's kernels: their signatures, and every source and constant that they use."""
    waiting = list(kernels_in(module).values())
    facts = [repr(signature(function)) for function in waiting]
    files = {str(_HERE / name): None for name in _COMPILER}
    seen = set(waiting)
    while waiting:
        function = waiting.pop()
        files[function.__code__.co_filename] = None
        facts.append(repr(function.__defaults__))
        for name, value in globals_of(function).items():
            value = body_of(value) if isinstance(value, FunctionType) else value
            if isinstance(value, ModuleType) and value.__name__ not in ("math", "numpy"):
                raise TypeError(f"{function.__name__} must import what it needs from {name}")
            facts.append(f"{name}={_described(value)}")
            if isinstance(value, FunctionType) and value not in seen:
                seen.add(value)
                waiting.append(value)
    sources = [Path(file).read_bytes() for file in files]
    return code_cache.digest(b"\0".join([*sources, *map(str.encode, facts)])).hex()


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, tuple):
        return f"{type(value).__name__}({','.join(map(_described, value))})"
    if hasattr(value, "__name__"):
        return f"{value.__name__}{getattr(value, '_fields', '')}"
    # Anything else, such as a lock, serves only a plain body, and its address would differ.
    is_constant = isinstance(value, int | float | complex | str | bytes | np.generic | None)
    return repr(value) if is_constant else type(value).__name__


def file_name(module: str, sources: str, level: str, checked: bool) -> str:
    """Name the code of a module whose `digest` is `sources`, for one level of processor."""
    python = f"{sys.implementation.name}{object.__basicsize__}"  # entry points read objects' heads
    return f"{module}-{triple()}-{level}-{python}-{sources}{'-checked' * checked}.bin"
