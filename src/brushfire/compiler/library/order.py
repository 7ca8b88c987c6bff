"""What the library tells `frontend/order` about itself, and the checks that it makes in return.

Our sets have another order than Python's. A sequence or a dict whose order came from one is
*shuffled*. Code that has no role here may neither read such a sequence by place nor take a single
item from a set, so a role that is forgotten gives a refusal, and never a wrong answer.
"""

from collections.abc import Callable
from enum import Enum, auto
from types import CodeType
from typing import Any, TypeVar

from brushfire.compiler.library.primitives import (
    can_change,
    deoptimise,
    fields_of,
    get_field,
    has_field,
    instruction,
    is_fixed,
    places,
    separately,
)
from brushfire.compiler.library.table import folded, inline
from brushfire.compiler.program import classes
from brushfire.compiler.program.refusals import ORDER_SHOWS

F = TypeVar("F", bound=Callable[..., Any])

# Facts. `SHUFFLED` is about an array or a dict, and about a program that may have any such order.
SHUFFLED = "shuffled"
TIES = "a set's order may choose among equals"

TIE = f"{ORDER_SHOWS} had to break a tie"


class Role(Enum):
    """What a function does, whatever its code may seem to. Most speak of its first argument."""

    WALKS = auto()  # is an iterator that gives each item once
    WRAPS = auto()  # is an iterator that gives an item for each of another's
    REDUCES = auto()  # loops, in a way that no order could change
    EMITS = auto()  # loops over the moves
    COLLECTS = auto()  # returns all the items of its arguments, in some order
    SORTS = auto()
    WATCHES = auto()  # keeps a ledger, and so is no part of what the program does
    REVEALS = auto()  # depends on a dict's order
    # Of these changes, any two of one kind commute. The last two must be checked at run time.
    APPENDS = auto()
    ADDS = auto()
    REMOVES = auto()
    TOGGLES = auto()
    COUNTS = auto()  # adds its third argument to the value of a key
    LOOKS_UP = auto()  # may give a key its default
    PUTS = auto()
    STORES = auto()


ROLES: dict[CodeType, Role] = {}
ASKS_IN_ITS_OWN_ORDER: set[CodeType] = set()


def asks_in_its_own_order(function: F) -> F:
    """Mark a function that does not compare, hash or measure just when Python would."""
    ASKS_IN_ITS_OWN_ORDER.add(function.__code__)
    return function


def role(played: Role) -> Callable[[F], F]:
    """Register the role of a function."""

    def register(function: F) -> F:
        ROLES[function.__code__] = played
        return function

    return register


@inline
def is_alike(a: Any, b: Any) -> Any:
    """Tell whether two equal values are surely the same in every way."""
    return separately(lambda x, y: separately(_is_like, y, x), a, b)


def _is_like(a: Any, b: Any) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, float):
        return bool(
            instruction("copysign", 1.0, float(a)) == instruction("copysign", 1.0, float(b))
        )
    if isinstance(a, complex):
        return _is_like(a.real, b.real) and _is_like(a.imag, b.imag)
    if type(a) is frozenset:
        members = a.__members__()  # type: ignore[attr-defined]
        return all(is_alike(x, y) for x in members for y in b.__members__() if x == y)
    if isinstance(a, tuple):
        for at in places(a) if is_fixed(a) else range(len(a)):
            if not is_alike(a[at], b[at]):
                return False
    elif has_fields(type(a)):
        for name in fields_of(a):
            if not (has_field(a, name) and has_field(b, name)):
                return False
            x, y = get_field(a, name), get_field(b, name)
            if x != y or not is_alike(x, y):
                return False
    return True


@folded
def has_fields(kind: type) -> bool:
    return classes.has_written_equality(kind) and not issubclass(kind, tuple)


def is_same(a: Any, b: Any) -> bool:
    """Tell whether it cannot matter which of two values is kept."""
    return a is b if can_change(a) or can_change(b) else bool(a == b) and is_alike(a, b)


def require_alike(held: Any, key: Any) -> None:
    """Of equal keys a table keeps the first that it is given."""
    if not is_alike(held, key):
        deoptimise(TIE)


def is_tie_harmless(item: Any) -> bool:
    """Tell, by its type alone, whether an item ties only with its like among those of that type."""
    if not is_fixed(item):
        return type(item) is int or type(item) is str
    is_harmless = True
    for part in item:
        is_harmless = is_harmless and is_tie_harmless(part)
    return is_harmless
