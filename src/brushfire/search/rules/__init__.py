"""A problem's rules as machine code that works on rows.

`driver` loops over rows in plain Python, which the compiler specialises for the user's rules and
for the functions that `form` writes for a layout. `Program` keeps the layout and the code up to
date. Wherever the code stops, Python takes that state over.
"""

from typing import TYPE_CHECKING

from brushfire.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from brushfire.search.rules.code import Code as Code
    from brushfire.search.rules.code import Source as Source
    from brushfire.search.rules.program import Program as Program
else:
    __all__, __getattr__, __dir__ = lazy_names(
        __name__, {"code": "Code Source", "program": "Program"}
    )
