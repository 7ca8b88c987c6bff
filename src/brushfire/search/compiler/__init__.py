"""Translates a user's ordinary Python rules into LLVM's intermediate language.

The translator walks the rules' bytecode with values that it knows in part (`values`), computing
what is constant and writing instructions for the rest. It accepts only what it knows to mean the
same as in Python. Wherever the two could part at run time (overflow, a bad index, a `raise`), the
code returns a fault, and Python takes that state over.

`docs/compiling.md` lists what compiles.
"""

from brushfire.search.compiler.context import TooNarrow
from brushfire.search.compiler.rules import Rules, translate

__all__ = ["Rules", "TooNarrow", "translate"]
