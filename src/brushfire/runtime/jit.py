"""The one place that decides how kernels are compiled.

Importing this module imports Numba, which is slow: import kernel modules where they are first
needed. With `NUMBA_DISABLE_JIT=1` every kernel runs as plain Python.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from brushfire.runtime.kernels.instructions import INSTRUCTIONS
from brushfire.runtime.memory import loading_code

F = TypeVar("F", bound=Callable[..., Any])


class _Loading(event.Listener):  # type: ignore[misc]
    """Keeps the compiler's memory out of searches' budgets."""

    def on_start(self, _: object) -> None:
        loading_code.__enter__()

    def on_end(self, _: object) -> None:
        loading_code.__exit__()


def _register(plain: Any, instruction: Any) -> None:
    numba.extending.overload(plain, strict=False)(lambda *_: lambda *args: instruction(*args))


for _plain, _instruction in INSTRUCTIONS.items():
    _register(_plain, _instruction)
event.register("numba:compiler_lock", _Loading())


def kernel(function: F) -> F:
    """Compile on first call, without the GIL, and cache on disk wherever that is possible.

    The cache watches only the kernel's own file, so keep a kernel with its callees.
    """
    try:
        compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # no folder is writable
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
    return cast(F, compiled)


def bare_kernel(function: F) -> F:
    """Compile a kernel that allocates nothing, and so needs no reference counts.

    Otherwise each array handed to a helper costs two atomic operations.
    """
    compiled: Any = kernel(function)
    if compiled is not function:  # compilation is on
        compiled.targetoptions["_nrt"] = False
    return cast(F, compiled)


def inline(function: F) -> F:
    """Mark a small helper, which is compiled into each kernel that calls it."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))
