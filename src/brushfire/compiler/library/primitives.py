"""What the library may ask of the compiler. `frontend/primitives.py` has their meanings."""

# mypy: disable-error-code="empty-body"

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from brushfire.compiler.program.watches import MISSING as MISSING
from brushfire.compiler.types.representations import Array

T = TypeVar("T")


# Leaving compiled code


def deoptimise(reason: str) -> NoReturn:
    """Stop, so that Python does this piece of work. That is always safe."""


def overflow() -> NoReturn:
    """Stop because an integer needs more than 64 bits. The code is then compiled for any size."""


def refuse(reason: str, remedy: str, is_effect: bool = False) -> NoReturn:
    """Refuse to compile. It `is_effect` if to leave this out would change something else."""


# Questions that are answered while compiling


def is_known(value: Any) -> bool:
    """Tell whether a value is a constant."""


def is_fixed(value: Any) -> bool:
    """Tell whether a value is a tuple in registers. The library's loops over those are unrolled."""


def is_unbounded() -> bool:
    """Tell whether the code is being compiled for integers of any size."""


def is_region() -> bool:
    """Tell whether the code is a region of the user's own search, and not a problem's rules."""


def is_own(thing: Any) -> bool:
    """Tell whether compiled code has surely made a list, a set, a dict or an object itself."""


def can_change(value: Any) -> bool:
    """Tell whether a value may be, or lead to, anything that can change."""


def may_hold(value: Any, test: Callable[[type], bool]) -> bool:
    """Tell whether a value may lead to anything of a class that passes a test in Python."""


def representation(value: Any) -> Any:
    """Return the library's class for a value. For numbers and fixed tuples it is Python's own."""


def learn(thing: Any, fact: Any) -> None:
    """Record a constant fact about all the objects, or arrays, that share this one's type."""


def knows(thing: Any, fact: Any) -> bool:
    """Tell whether `learn` records a fact anywhere in the program, earlier or later."""


def is_shut(gate: int) -> bool:
    """Tell whether the statements after a region's exit are left to Python.

    A function's result could only widen, and so a gate that had been open could never be shut.
    """


def forget(value: T) -> T:
    """Return a value, which is no longer known to be a constant."""


def places(items: Any) -> tuple[int, ...]:
    """Return `(0, 1, …)` for a fixed tuple, as a constant to loop over."""


# Memory


def allocate(count: int) -> Array[Any]:
    """Return room for some items, not yet written. Their type is that of all that is stored."""


def allocate_like(array: Array[T], count: int) -> Array[T]:
    """Return room for some items, which share their type with those of another array."""


def copy_items(target: Array[Any], source: Array[Any], count: int) -> None:
    """Copy some items. The two arrays may overlap."""


def in_memory(items: Any) -> Any:
    """Return any tuple as a `VarTuple`. One that is fixed is copied."""


def allocate_bytes(count: int) -> int:
    """Return the address of room for bytes. It lasts while any word points into it."""


def peek(address: int, size: int = 8) -> int:
    """Read so many bytes: 1, 2, 4 or 8, a constant. Fewer than 8 are unsigned."""


def poke(address: int, word: int, size: int = 8) -> None:
    """Write the low bytes of a word."""


def copy_bytes(target: int, source: int, count: int) -> None:
    """Copy bytes between addresses, which may overlap."""


def prefetch(address: int) -> None:
    """Have the processor begin to fetch some memory, which need not exist."""


def fill_bytes(target: int, byte: int, count: int) -> None:
    """Set some bytes."""


def address_of(thing: Any) -> int:
    """Return the address of an array, or of an object in the heap."""


def context() -> int:
    """Return the address of this thread's words, which `ir/context.py` lists."""


def stack_pointer() -> int:
    """Return an address below the frames of all the functions that led to this one."""


def call_address(address: int, *words: int) -> int:
    """Call the C function at an address."""


def imported(kind: Any) -> Any:
    """Return a `VarTuple` of all the constants that were imported as one of the heap's types."""


def statics() -> Any:
    """Return this thread's one object whose fields last from call to call."""


# Objects. A field's name is a constant.


def new(kind: type) -> Any:
    """Make an object of one of the user's classes, without any field."""


def has_field(instance: Any, name: Any) -> bool:
    """Tell whether an object itself holds an attribute."""


def get_field(instance: Any, name: Any) -> Any:
    """Return an attribute that an object is known to hold."""


def set_field(instance: Any, name: Any, value: Any) -> None:
    """Give an object an attribute, without calling `changing` or any code of its class."""


def fields_of(instance: Any) -> tuple[str, ...]:
    """Return the names of all the attributes that an object may hold, as a constant."""


def named_tuple(kind: type, items: Any) -> Any:
    """Return a fixed tuple as one of another class, such as a named tuple or `tuple` itself."""


def changing(thing: Any) -> None:
    """Say that an object in the heap is about to change. Every method that changes one does so.

    For a constant that is a refusal, and for a sealed object Python takes over.
    """


def seal(thing: Any) -> None:
    """Forbid further changes to an object in the heap."""


def is_sealed(thing: Any) -> bool:
    """Tell whether an object in the heap may not change."""


# Calls


def apply(function: Any, arguments: Any, pairs: Any) -> Any:
    """Call a function with a tuple, and with pairs of keywords and values. A later pair wins."""


def enter(function: Any, inputs: Any) -> Any:
    """Call a region's function with the values of some variables, which may have none."""


def separately(function: Any, value: Any, *others: Any) -> Any:
    """Call a function, which is compiled for each option of a value's type, not for the union."""


# Iteration


def is_drawing() -> bool:
    """Tell whether this function takes items in an order that came from a set."""


def iterator(iterable: Any) -> Any:
    """Return an iterator that is a value: it is never changed, and `advance` gives the next."""


def advance(iterator: Any) -> Any:
    """Return an iterator's item and the iterator for the rest, or `None` at its end.

    A `Value` is an iterator if it has a method `__step__` that does just this.
    """


# Arithmetic


def select(condition: bool, yes: T, no: T) -> T:
    """Return one value or the other, without a branch."""


def instruction(name: str, *operands: Any) -> Any:
    """Apply one of the machine's operations, which `ir/operations.py` lists."""


def c_function(name: str, *operands: float) -> float:
    """Call a function of C's mathematical library, such as `sin` or `fmod`."""
