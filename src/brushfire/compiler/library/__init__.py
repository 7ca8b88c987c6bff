"""Python's built-ins and standard library, in the Python that compiles.

None of this is called by CPython. The front end reads it in place of the built-ins, which are
written in C, and specialises it for the types at hand. It is written over `primitives`, and says
through `table` what each function and class stands for.
"""

import importlib
import sys

from brushfire.compiler.library import regions

_ALWAYS = ("numbers", "sequences", "iteration", "text", "hashing", "hashed", "objects")
_SERVING = {"numpy": "numpy", "hashlib": "digests", "zlib": "digests", "binascii": "digests"}


def load(for_regions: bool = False) -> None:
    """Fill the table. The parts for some modules wait until the user has imported those."""
    for name in (*_ALWAYS, *(part for module, part in _SERVING.items() if module in sys.modules)):
        importlib.import_module(f"{__name__}.{name}")
    parts = *regions.PARTS, *regions.FOR_NUMPY * ("numpy" in sys.modules)
    for name in parts if for_regions else ():
        importlib.import_module(f"{regions.__name__}.{name}")
