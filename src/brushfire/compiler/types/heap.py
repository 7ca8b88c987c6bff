"""The types of what lies in the heap: objects and arrays.

Each place that makes some has a type of its own. When one variable may hold those of two places,
the two types are unified: from then on they have one `leader`, which holds all that is known.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Protocol

from brushfire.compiler.types.records import Record, Union
from brushfire.compiler.types.representations import Array, Representation
from brushfire.compiler.types.scalars import Type

ITEM = "item"  # the one field of an array

# Facts about a type. Some of its objects are constants, were made by compiled code, and so on.
IMPORTED, MADE, SEALED, CHANGED = "imported", "made", "sealed", "changed"
UNTRACKED = "untracked"  # two of them may be one object in Python, or one of them two
IDENTIFIED = "identified"  # the program's answers depend on which object one of them is

# Facts about a whole program: it can tell -0.0 from 0.0, or whether two parts of a value are one.
SIGNS, DEEP_COPIES = "signs", "deep copies"
INSPECTS = "inspects"  # the user's code catches errors, or asks for a class or an identity
CATCHES = "catches"  # an error that the user's code raises may be caught
TRUSTS_ORDER = "trusts order"  # the order that a constant set has in this process may show
ITERATES_SETS = "iterates sets"  # the order of the moves may be a set's
NAME = "name"  # paired with a constant: it may be put in a state
FOLDS_SETS = "folds sets"  # a constant set was made while compiling
# Facts about a region. The first four are paired with a variable, a class or the number of an exit.
ASSIGNED, CARRIED, OPEN, SHUT = "assigned", "carried", "open", "shut"
HANDLES_EXITS = "handles exits"  # a handler may see `KeyboardInterrupt` or `SystemExit`
PRINTS = "prints"
UNSTEADY = "unsteady"  # Python may take another course, as it has other times and addresses
REPEATABLE = "repeatable"  # it takes the same one until the first exit, so that can be run again

_numbers = itertools.count()


class Reader(Protocol):
    """Whatever has relied on a field's type, or on the absence of a fact."""

    def wake(self) -> None:
        """Hear that there is more to know."""


class Heap(Type):
    """Objects of one class, or arrays. A field's type is that of all that is stored in it."""

    has_addresses = True

    def __init__(self, kind: type) -> None:
        self.kind = self.family = kind
        self.number = next(_numbers)
        self.fields: dict[str, Type] = {}
        self.facts: set[Hashable] = set()
        self.readers: defaultdict[Hashable, dict[Reader, None]] = defaultdict(dict)
        self.follows: Heap | None = None

    @property
    def leader(self) -> "Heap":
        """The type that stands for all those that have been unified with this one."""
        leader = self
        while leader.follows:
            leader = leader.follows
        return leader

    @property
    def is_users(self) -> bool:
        """Whether its objects may lack a field, as those of the user's classes may."""
        return self.kind is not Array and not issubclass(self.kind, Representation)

    def wake(self, subject: Hashable) -> None:
        """Tell those who have read a field or asked about a fact that it has changed."""
        for reader in self.readers.pop(subject, ()):
            reader.wake()

    def learn(self, fact: Hashable) -> None:
        """Record a fact."""
        if fact not in (leader := self.leader).facts:
            leader.facts.add(fact)
            leader.wake((fact,))

    def knows(self, fact: Hashable, reader: Reader) -> bool:
        """Tell whether a fact has been recorded. If it is later, the reader is woken."""
        if not (is_known := fact in (leader := self.leader).facts):
            leader.readers[fact,][reader] = None
        return is_known

    def __repr__(self) -> str:
        return f"{self.kind.__name__}#{self.leader.number}"


def is_same(a: Any, b: Any) -> bool:
    """Tell whether two types are one, now that some within them have been unified."""
    if a is b or type(a) is not type(b):
        return a is b
    if type(a) is Heap:
        return a.leader is b.leader
    if type(a) is Record:
        return a.kind is b.kind and a.family == b.family and all(map(is_same, a.parts, b.parts))
    if type(a) is Union:
        return len(a.options) == len(b.options) and all(map(is_same, a.options, b.options))
    return False
