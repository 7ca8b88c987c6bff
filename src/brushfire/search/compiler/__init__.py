"""Translates a user's ordinary Python rules into LLVM's intermediate language.

The translator walks the rules' bytecode with values that it knows in part (`values`), computing
what is constant and writing instructions for the rest. It accepts only what it knows to mean the
same as in Python. Wherever the two could part at run time (overflow, a bad index, a `raise`), the
code returns a fault, and Python takes that state over.

`docs/compiling.md` lists what compiles.
"""

from typing import TYPE_CHECKING

from brushfire.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from brushfire.search.compiler.driver import Code as Code
    from brushfire.search.compiler.driver import Source as Source
    from brushfire.search.compiler.program import Program as Program
else:
    __all__, __getattr__, __dir__ = lazy_names(
        __name__, {"driver": "Code Source", "program": "Program"}
    )
