"""The state of one translation, and the ways in which it can end early."""

import linecache
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import ir, prelude
from brushfire.search.compiler.values import (
    FOREIGN,
    Const,
    Freedom,
    Range,
    Record,
    Shape,
    Sites,
    Slice,
    Value,
    in_words,
    is_static,
)

Place = tuple[str, int]

OVERFLOW = "an integer grew too large"


class DeadEnd(Exception):
    """No path goes on from here."""


class Again(Exception):
    """Something was learnt about a list that changes how it must be made."""


class Split(Exception):
    """The rules look for a constant, the only argument, in the state: a blank among tiles, say.

    What follows usually depends on its place, and is far quicker if translated once for each.
    """


class TooLong(Exception):
    """Unrolling has made more instructions than are worth compiling."""


class TooNarrow(NotCompilable):
    """A number does not fit the integers that the rules were compiled with."""


@dataclass
class Plan:
    """What is known about the lists that one site makes."""

    freedom: Freedom = Freedom.FROZEN
    item: Shape | None = None


@dataclass
class Module:
    """What the functions of one problem share.

    `faults` explains each status from `FIRST_FAULT` on. `reads` repeats every look at the world
    outside the rules, beside what it saw.
    """

    bits: int
    tables: list[str] = field(default_factory=list)
    strings: dict[str, int] = field(default_factory=dict)
    faults: dict[tuple[Place, str], int] = field(default_factory=dict)
    reads: dict[Hashable, tuple[Callable[[], object], object]] = field(default_factory=dict)
    constants: dict[Hashable, tuple[object, Value]] = field(default_factory=dict)


@dataclass(eq=False)
class Activation:
    """One call in the chain that leads to the instruction being translated."""

    filename: str
    line: int
    caller: "Activation | None" = None
    identity: Hashable = None
    at: int = 0


class Context:
    """The function being written, the variables on the current path, and what has been learnt."""

    call: Callable[..., Value]  # translates a call of a Python function in place

    def __init__(
        self, module: Module, code: ir.Function, plans: dict[Hashable, Plan], root: Activation
    ) -> None:
        self.module, self.code, self.plans = module, code, plans
        self.activation = root
        self.int = f"i{module.bits}"
        self.variables: dict[Hashable, Value] = {}
        self.unrolling = 1  # how many more copies the instructions here may be unrolled into
        self.most_instructions = sys.maxsize
        self.may_split: Value | None = None  # the state, while `Split` may be raised for it
        self.places: dict[tuple[Value, Value], Value] = {}  # known results of `index`
        self.steps = 0

    def place(self) -> Place:
        """Return the innermost line that is the user's own."""
        call = self.activation
        while call.caller and call.filename == prelude.collect.__code__.co_filename:
            call = call.caller
        return call.filename, call.line

    def site(self) -> tuple[Hashable, ...]:
        """Identify the current instruction, together with the calls that led to it."""
        chain: list[Hashable] = []
        call: Activation | None = self.activation
        while call:
            chain.append((call.identity, call.at))
            call = call.caller
        return tuple(chain)

    def refuse(self, reason: str) -> NoReturn:
        """Give up: the rules do something here that compiled code might not do alike."""
        raise NotCompilable(explain(self.place(), reason))

    def reject(self, action: str, *values: Value) -> NoReturn:
        """Give up on values of the wrong types."""
        what = " and ".join(map(in_words, values))
        self.refuse(f"{action} {what}: keep to integers, and tuples and lists of them")

    def fault(self, reason: str) -> int:
        """Return the status that hands the current state over to Python."""
        faults = self.module.faults
        return faults.setdefault((self.place(), reason), ir.FIRST_FAULT + len(faults))

    def guard(self, bad: str, reason: str) -> None:
        """Hand over to Python if a condition holds."""
        self.code.exit_if(bad, self.fault(reason))

    def fail(self, reason: str) -> NoReturn:
        """Hand over to Python whenever this path is taken."""
        self.code.do(f"ret i32 {self.fault(reason)}")
        raise DeadEnd

    def record(
        self, kind: type, items: "list[Value] | tuple[Value, ...]", sites: Sites = frozenset()
    ) -> Record:
        """Make a tuple, or a frozen list, of separate values."""
        anchor = None
        if not all(map(is_static, items)):
            self.code.lines.append(anchor := ir.Lines())
        return Record(kind, tuple(items), sites, anchor)

    def number_of(self, string: str) -> int:
        """Return the number that stands for a string."""
        return self.module.strings.setdefault(string, len(self.module.strings))

    def read(self, what: Hashable, look: Callable[[], object]) -> Value:
        """Take a value from outside the rules, and remember having done so."""
        value = look()
        self.module.reads[what] = look, value
        return self.wrap(value)

    def wrap(self, value: Any) -> Value:
        """Return the `Value` for a Python object."""
        kind = type(value)
        if kind is tuple or kind is list:
            if id(value) not in self.module.constants:
                items = [self.wrap(item) for item in value]
                sites = frozenset([FOREIGN] if kind is list else [])
                self.module.constants[id(value)] = value, self.record(kind, items, sites)
            return self.module.constants[id(value)][1]
        if kind is range:
            length = max(0, -((value.start - value.stop) // value.step))
            return Range(*map(Const, (value.start, value.stop, value.step, length)))
        if kind is slice:
            return Slice(*map(self.wrap, (value.start, value.stop, value.step)))
        if kind is float and value != value:
            self.refuse("reads a NaN, which equals nothing: use None or a number")
        return Const(value)


def explain(place: Place, reason: str) -> str:
    """Return a note that names a line of the rules, and quotes it where the source is at hand."""
    filename, line = place
    if not line:  # a rule that is not written in Python
        return f"{filename}: {reason}"
    source = linecache.getline(filename, line).strip()
    return f"{filename}, line {line}{f' (`{source[:100]}`)' if source else ''}: {reason}"
