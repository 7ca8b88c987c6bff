"""The compiled parts of loading and storing that are the same for every layout.

A `store_…` function writes a value's slots, and tells whether the value fits. A span is given
as its `low` end and the `most` that may be added to that.
"""

from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from brushfire.compiler.library.primitives import (
    address_of,
    allocate_bytes,
    deoptimise,
    fields_of,
    fill_bytes,
    has_field,
    instruction,
    is_fixed,
    is_known,
    is_own,
    knows,
    learn,
    peek,
    poke,
    refuse,
    representation,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import Column, Words, folded, imports, inline, machine
from brushfire.compiler.library.text.strings import Text, text_at
from brushfire.compiler.library.text.words import PADDING, is_packed
from brushfire.compiler.program import classes
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.heap import CHANGED, IDENTIFIED
from brushfire.compiler.types.representations import Array, Value
from brushfire.search.rules.facts import ALIASED, BORROWS, CONSTANT, NAME
from brushfire.search.states.codecs import GREATEST, LEAST
from brushfire.search.states.numbers import EXACT_FLOATS, LIMB_BITS, LIMB_MASK

__library__ = True

Slots = Array[int]

_LOADED = "loaded"  # a fact about an object: it is a copy of one in a state
_NUMPY_WHOLES, _NUMPY_FLOATS, _NUMPY_TEXT = (np.integer, np.bool_), np.floating, np.str_


class Block:
    """Some signed words, which compiled code finds at `address`."""

    address: int

    def __init__(self, words: Any) -> None:
        self.data = np.asarray(words, np.int64).tobytes()


class _Block(Value, represents=Block):
    address: int


@imports(Block)
def _import_blocks(blocks: Sequence[Block], _: Watches) -> tuple[type, dict[str, Column]]:
    return _Block, {"address": Words([block.data for block in blocks])}


# Numbers


@inline
@machine
def store_int(value: Any, at: Slots, low: int, most: int) -> bool:
    if representation(value) is int:
        at[0] = value
        fits: bool = instruction("ule", value - low, most)
        return fits
    return False


@inline
def store_bool(value: Any, at: Slots) -> bool:
    if isinstance(value, bool):
        at[0] = 1 if value else 0
        return True
    return False


def store_wide(value: Any, at: Slots, span: Any, limbs: Any) -> bool:
    if not (type(value) is int and span[0] <= value <= span[1]):
        return False
    for limb in range(limbs - 1, 0, -1):
        at[limb] = word(value & LIMB_MASK)
        value >>= LIMB_BITS
    at[0] = word(value)
    return True


def load_wide(at: Slots, limbs: Any) -> int:
    value = at[0]
    for limb in range(1, limbs):
        value = value << LIMB_BITS | at[limb]
    return value


def store_float(value: Any, at: Slots, is_signed: Any) -> bool:
    if not isinstance(value, float):
        return False
    at[0] = bits = instruction("float_bits", value)
    return value == value and (is_signed or bits != LEAST)


@machine
def store_whole_float(value: Any, at: Slots, low: int, most: int, is_signed: Any) -> bool:
    if not isinstance(value, float):
        return False
    at[0] = whole = instruction("float_to_int", value)
    is_minus_zero = instruction("float_bits", value) == LEAST
    if is_signed:
        at[1] = 1 if is_minus_zero else 0
    elif is_minus_zero:
        return False
    fits: bool = instruction("ule", whole - low, most)
    return fits and instruction("int_to_float", whole) == value


def unwrapped(value: Any, kind: Any, own: Any) -> Any:
    """Return a number of one class as one of Python's `own`, and `None` for any other value."""
    return own(value) if type(value) is kind else None


# Values as the keys that they equal


@inline
def plain(value: Any) -> Any:
    """Return the int, the float or the string that a value is a special form of."""
    if isinstance(value, (int, _NUMPY_WHOLES)):
        return int(value)
    if isinstance(value, (float, _NUMPY_FLOATS)):
        return float(value)
    if isinstance(value, str) and isinstance(value, Enum):
        return value._value_
    return str(value) if isinstance(value, _NUMPY_TEXT) else value


@inline
def _real(value: Any) -> Any:
    if isinstance(value, complex):
        return None if value.imag else value.real
    return plain(value)


@inline
def as_int(value: Any) -> Any:
    """Return the int that a value equals, or else something that is no int."""
    number = _real(value)
    if not isinstance(number, float):
        return number
    whole = instruction("float_to_int", number)
    if whole in (LEAST, GREATEST):
        deoptimise("a key was too large")
    return whole if instruction("int_to_float", whole) == number else None


def as_float(value: Any) -> Any:
    """Return the float that a value equals, never -0.0, or else something that is no float."""
    number = _real(value)
    if isinstance(number, int):
        if not -EXACT_FLOATS <= number <= EXACT_FLOATS:
            deoptimise("a key was too large")
        return float(number)
    return number + 0.0 if isinstance(number, float) else None


# Symbols and letters


@inline
def note_name(value: Any) -> None:
    if is_known(value):
        learn(None, (NAME, value))


@inline
def store_place(place: int, at: Slots) -> bool:
    at[0] = place
    return place >= 0


@inline
@machine
def load_known_text(at: Slots, indices: Any, codes: Block) -> Text:
    """Load a few letters whose codes are bytes. Of up to 8, the length stays known."""
    low, high = 0, len(indices) << 56
    for index in indices:
        code = peek(codes.address + 8 * at[index], 1) << 8 * (index & 7)
        low, high = (low | code, high) if index < 8 else (low, high | code)
    return Text(low, high)


@machine
def load_short_text(at: Slots, length: int, codes: Block) -> Text:
    """Load up to 8 letters whose codes are bytes."""
    low, place = 0, length
    while place:
        place -= 1
        low = low << 8 | peek(codes.address + 8 * at[place])
    return Text(low, length << 56)


@machine
def load_text(at: Slots, length: int, codes: Block) -> Text:
    """Load any number of them."""
    octets, place = allocate_bytes(length + PADDING), 0
    while place < length:
        poke(octets + place, peek(codes.address + 8 * at[place]), 1)
        place += 1
    return text_at(octets, length)


@inline
@machine
def store_letter(code: int, at: Slots, low: int, most: int, places: Block) -> bool:
    if instruction("ule", code - low, most):
        return store_place(peek(places.address + 8 * (code - low)), at)
    return False


@inline
@machine
def store_known_text(text: Text, at: Slots, indices: Any, places: Block) -> bool:
    """Store a string of so many letters, which must lie in registers."""
    low, high, seen = text.low, text.high, 0
    if not is_packed(low, high):
        return False
    for index in indices:
        code = (low if index < 8 else high) >> 8 * (index & 7) & 255
        at[index] = place = peek(places.address + 8 * code)
        seen |= place
    return seen >= 0


@machine
def store_short_text(text: Text, at: Slots, places: Block) -> bool:
    """Store a string of any length that lies in registers."""
    low, high, seen = text.low, text.high, 0
    if not is_packed(low, high):
        return False
    index, length = 0, high >> 56
    while index < length:
        at[index] = place = peek(places.address + 8 * (low & 255))
        low, high = instruction("ushr", low, 8) | high << 56, high >> 8
        index, seen = index + 1, seen | place
    return seen >= 0


@folded
def _has_identity(kind: Any) -> bool:
    is_plain = classes.is_written_in_python(kind) and not issubclass(kind, Enum)
    return is_plain and classes.has_identity(kind)


@folded
def _never_equal(kind: Any) -> str:
    return f"makes a {kind.__name__}, which has no __eq__ and so never equals another"


def require_old(value: Any, constants: Any) -> None:
    """Refuse a new object where a state holds objects themselves: of these classes, or of all."""
    kind = type(value)
    if _has_identity(kind) and is_own(value) and (constants is None or kind in constants):
        refuse(
            _never_equal(kind), "give key= a function that returns what makes two states the same"
        )


def require_no_copy(value: Any) -> None:
    """See to an object in a key, which would not be the same if it came from a row."""
    if _has_identity(type(value)) and knows(value, _LOADED):
        learn(None, (CONSTANT, type(value)))


# Things that can change


@inline
def loaded(thing: Any) -> Any:
    """Return a copy of a part of a state, after finding out what the rules do to it."""
    learn(thing, _LOADED)
    if knows(thing, CHANGED):
        learn(None, BORROWS)
    if knows(thing, IDENTIFIED):
        if not _has_identity(type(thing)):
            refuse("asks whether a part of a state is another", "compare with ==")
        learn(None, (CONSTANT, type(thing)))
    return thing


@inline
def visit(thing: Any, seen: Any) -> None:
    """Note a part of a state. Rows cannot say that two parts are one, where that would matter."""
    if _has_identity(type(thing)) and not is_own(thing):
        learn(None, (CONSTANT, type(thing)))
    if seen is not None:
        seen.add(address_of(thing), ALIASED)


@folded
def _without(names: Any, others: Any) -> tuple[str, ...]:
    return tuple(name for name in names if name not in others)


def _has_any(thing: Any, names: Any) -> bool:
    return len(names) > 0 and (has_field(thing, names[0]) or _has_any(thing, names[1:]))


def has_other_fields(thing: Any, names: Any) -> bool:
    """Tell whether an object holds an attribute besides some."""
    return _has_any(thing, _without(fields_of(thing), names))


@inline
def cells_of(items: Any) -> Any:
    """Return what gives the items of a tuple or a list by their places, which are not checked."""
    return items if is_fixed(items) else items.items


@inline
@machine
def clear(at: Slots, count: int) -> None:
    fill_bytes(address_of(at), 0, 8 * count)


@machine
def sort_rows(rows: Slots, count: int, width: Any) -> None:
    """Sort a few rows of slots by insertion."""
    last = width
    while last < width * count:
        here = last
        while here:
            mine, other, at = rows + here, rows + (here - width), 0
            while at < width - 1 and mine[at] == other[at]:
                at += 1
            if other[at] <= mine[at]:
                break
            while at < width:
                mine[at], other[at] = other[at], mine[at]
                at += 1
            here -= width
        last += width


# Rows with too many slots to write out. `fields` has each slot's word, shift, low and mask.


@machine
def unpack_many(row: int, at: Slots, fields: Block, count: int) -> None:
    field, index = fields.address, 0
    while index < count:
        held = peek(row + 8 * peek(field))
        at[index] = (held >> peek(field + 8) & peek(field + 24)) + peek(field + 16)
        index, field = index + 1, field + 32


@machine
def pack_many(at: Slots, row: int, fields: Block, count: int) -> None:
    field, index, held = fields.address, 0, 0
    while index < count:
        if peek(field + 8) == 0 and peek(field + 24) != 0:
            held = 0
        held |= at[index] - peek(field + 16) << peek(field + 8)
        poke(row + 8 * peek(field), held)
        index, field = index + 1, field + 32
