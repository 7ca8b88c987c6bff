"""A compiled region as bytes. The definitions that it names are kept by their numbers."""

import io
import pickle
import types
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple

from brushfire.compiler.exchange.forms import Form
from brushfire.compiler.program.definitions import ATOMS, Variable, is_foreign, is_users_class
from brushfire.compiler.program.outlines import Outline
from brushfire.compiler.program.refusals import Obstacle

AT_ANY_TIME = -5  # stands for an exit at which the data goes back as it is, with no variables

# The built-in classes that `pickle` cannot find by their names.
_NAMELESS = [each for each in vars(types).values() if isinstance(each, type)]


class Entry(NamedTuple):
    """A value in the table of constants, and the place there of each word that the code reads.

    With a form as its `value`, it is all the imported objects of that form.
    """

    value: Any
    form: Form
    places: dict[int, int]


class Program(NamedTuple):
    """A region's machine code, and all that it takes to enter and leave that.

    Attributes:
        folded: The variables that it takes for constants, and their values.
        exits: For each, the first word and the form of what it leaves with, in the lasting object.
        hindrances: For each exit by which the data cannot go back to Python, what is in the way.
        facts: Those about the whole region.
        target: The processor that it is for.
    """

    code: bytes
    collector: bytes
    must_prepare: bool
    entries: list[Entry]
    faults: list[Obstacle]
    folded: list[tuple[Variable, Any]]
    exits: dict[int, tuple[int, Form]]
    hindrances: dict[int, str]
    facts: set[str]
    target: object


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, outline: Outline) -> None:
        super().__init__(file)
        self._numbers = outline.numbers

    def persistent_id(self, thing: Any) -> int | None:
        return self._numbers.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        """Nothing of the user's may be copied, or found again by its name."""
        kind = thing if isinstance(thing, type) else type(thing)
        is_function = type(thing) is FunctionType and not is_foreign(thing.__globals__)
        is_value = isinstance(thing, tuple | Enum)
        if is_function or (is_users_class(kind) and not is_value):
            raise pickle.PicklingError
        is_nameless = thing is kind and kind in _NAMELESS
        return (_nameless, (_NAMELESS.index(kind),)) if is_nameless else NotImplemented


def _nameless(number: int) -> type:
    return _NAMELESS[number]


class _Reader(pickle.Unpickler):
    def __init__(self, content: bytes, outline: Outline) -> None:
        super().__init__(io.BytesIO(content))
        self._things = outline.things

    def persistent_load(self, number: int) -> Any:
        return self._things[number]


def dumped(thing: Any, outline: Outline) -> bytes | None:
    """Return a program or a part of one as bytes, unless it holds what the outline lacks."""
    try:
        _Writer(file := io.BytesIO(), outline).dump(thing)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return file.getvalue()


def loaded(content: bytes, outline: Outline) -> Program:
    """Return a program for the definitions of an outline, which has the digest of its own."""
    program: Program = _Reader(content, outline).load()
    return program


def is_found_again(thing: Any, outline: Outline) -> bool:
    """Tell whether a constant that has been stored comes back as itself, or as good as that."""
    if type(thing) in ATOMS or type(thing) is tuple:
        return True
    content = dumped(thing, outline)
    return content is not None and loaded(content, outline) is thing
