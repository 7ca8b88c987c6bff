"""Python's built-ins and standard library, in the Python that compiles.

None of this is called by CPython. The front end reads it in place of the built-ins, which are
written in C, and specialises it for the types at hand. It is written over `primitives`, and says
through `table` what each function and class stands for.
"""

import importlib
import sys
from collections.abc import Iterable, Mapping

from brushfire.compiler.library import regions
from brushfire.compiler.program.definitions import is_foreign

_ALWAYS = ("numbers", "sequences", "iteration", "text", "hashing", "hashed", "objects")
_SERVING = {"numpy": "numpy", "hashlib": "digests", "zlib": "digests", "binascii": "digests"}


def load(for_regions: bool = False) -> None:
    """Fill the table. The parts for some modules wait until the user has imported those."""
    _load(__name__, _ALWAYS, _SERVING)
    if for_regions:
        _load(regions.__name__, regions.ALWAYS, regions.SERVING)


def _load(package: str, always: Iterable[str], serving: Mapping[str, str]) -> None:
    for name in (*always, *(part for module, part in serving.items() if _is_in_use(module))):
        importlib.import_module(f"{package}.{name}")


def _is_in_use(name: str) -> bool:
    """The user may have a module of that name."""
    return (module := sys.modules.get(name)) is not None and is_foreign(vars(module))
