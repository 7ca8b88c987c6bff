"""What the compiler learns about rules, and the faults that a `Program` acts on."""

from brushfire.compiler.program.refusals import ORDER_SHOWS as ORDER_SHOWS
from brushfire.compiler.types.heap import DEEP_COPIES as DEEP_COPIES
from brushfire.compiler.types.heap import FOLDS_SETS as FOLDS_SETS
from brushfire.compiler.types.heap import INSPECTS as INSPECTS
from brushfire.compiler.types.heap import ITERATES_SETS as ITERATES_SETS
from brushfire.compiler.types.heap import NAME as NAME
from brushfire.compiler.types.heap import SIGNS as SIGNS
from brushfire.compiler.types.heap import TRUSTS_ORDER as TRUSTS_ORDER

BORROWS = "borrows"  # the rules change a state, and so must be seen to put it back
FLOATS = "floats"  # a cost or a measure may be a finite float
CONSTANT = "constant"  # paired with a class: states must hold its objects themselves, not copies

CHANGED_STATE = "changes a state in place: change a copy of it, or put it back as it was"
ALIASED = "a state held one list or object twice"
