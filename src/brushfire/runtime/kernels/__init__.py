"""The one way to declare, build and load a kernel: an inner loop that runs at native speed.

    Distance = np.int32 | np.float64

    @kernel
    def lower(distances: Vector[Distance], cells: Vector[np.int64], floor: float) -> int: ...

**Declaring.** A kernel is a plain function at the top level of its module, in the part of Python
that Numba compiles. It needs nothing of Numba's at run time, so it has no `np.empty` (see
`on_stack`), no array expression and no `a[:] = b` between arrays.
Its annotations are its signature:

| Annotation | Takes |
|---|---|
| `int`, `float`, `bool`, `np.uint64` and the like | a number |
| `Vector[np.int64]`, `Matrix[…]`, `Cube[…]` | a C-contiguous array of 1, 2 or 3 axes |
| `Strided[Matrix[…]]` | an array with any strides |
| `tuple[int, float]`, a `NamedTuple` | a tuple of those, to any depth |
| `Vector[Distance]`, of a union | either: the kernel is compiled for each |

Equal unions in one signature take the same member, and `Annotated[Any, Distance]` is a number of
that type. A kernel returns nothing, a number, or a tuple of numbers.

A plain function that a kernel calls, from any file, is inlined, and needs no decorator. Mark a
large one `@subroutine`. Kernels may call kernels, and `runtime.intrinsics`. Globals are frozen.

**Calling.** Arguments go by position. Machine code unpacks them, raises `TypeError` for an array of
the wrong dtype or layout, and releases the GIL. Neither indices nor read-only flags are checked.

**Building.** A module's kernels become one piece of object code (`build.py`), named by a digest of
all that went into it (`store.py`). A wheel carries these pieces. Where none fits, as in an editable
install, a child process compiles one at the first call, for the user's cache. The calling process
never imports Numba.

**Testing.** `BRUSHFIRE_KERNELS=checked` compiles with bounds checks, and `BRUSHFIRE_KERNELS=plain`
runs every kernel as Python. `inspect.unwrap(a_kernel)` is its plain function.
"""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from brushfire.runtime.kernels.signatures import Cube, Matrix, Strided, Vector

__all__ = ["MODE", "Cube", "Matrix", "Strided", "Vector", "compiled_as", "kernel", "subroutine"]

F = TypeVar("F", bound=Callable[..., Any])

MODE = os.environ.get("BRUSHFIRE_KERNELS", "")


def kernel(function: F) -> F:
    """Declare a kernel. Its machine code is loaded at the first call."""
    if MODE == "plain":
        return function

    native: Callable[..., Any]

    def load(*arguments: Any) -> Any:
        from brushfire.runtime.kernels.loading import entry_point

        nonlocal native
        native = entry_point(function, checked=MODE == "checked")
        return native(*arguments)

    native = load

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return native(*arguments)

    vars(call)["kernel"] = subroutine(function)
    return cast(F, call)


def subroutine(function: F) -> F:
    """Mark a helper that is too large to be copied into each of its callers."""
    vars(function)["is_subroutine"] = True
    return function


def compiled_as(native: Callable[..., Any]) -> Callable[[F], F]:
    """Make kernels call `native` in place of a helper, whose own body serves plain Python."""

    def mark(plain: F) -> F:
        vars(plain)["compiled_as"] = native
        return plain

    return mark
