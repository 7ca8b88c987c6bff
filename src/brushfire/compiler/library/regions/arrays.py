"""NumPy's arrays, whose elements a region may change.

An array is a view of a block of memory, as it is in NumPy. So views of one block see each
other's changes, and the block alone is written back.
"""

import ctypes
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from brushfire.compiler.library.numpy.arrays import (
    Shaped,
    Word,
    element_at,
    format_of,
    indices_in,
    kind_of,
    place_on_axis,
)
from brushfire.compiler.library.numpy.scalars import NUMBERS, scalar
from brushfire.compiler.library.primitives import (
    changing,
    deoptimise,
    forget,
    instruction,
    peek,
    poke,
    refuse,
    select,
    separately,
)
from brushfire.compiler.library.sequences.slices import bounds
from brushfire.compiler.library.table import (
    REGION_IMPORTERS,
    Column,
    Fields,
    Known,
    Words,
    cold,
    exports,
    fills,
    imports,
    inline,
    machine,
)
from brushfire.compiler.library.text.strings import checked, spelt
from brushfire.compiler.library.text.words import LETTER
from brushfire.compiler.program.moments import Moment, Unavailable
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.representations import Mutable

WHOLE = -1  # the identity of an array that compiled code has made

_LETTER_BYTES, _MOST_AXES = 4, 8


class Block:
    """The array whose memory some others share, and those `views` by their ids."""

    def __init__(self, root: Any) -> None:
        self.root, self.views = root, {WHOLE: root}


class Memory(Mutable, represents=Block):
    """Unless NumPy `is_owner` of an imported block, objects of other classes may share it.

    One that compiled code has made has the `shape` and the `kind` of its array.
    """

    address: int
    is_owner: bool
    shape: Any
    kind: Any


class View(Shaped, represents=np.ndarray):
    """`identity` is the id of the array that was imported, or 0 for a part of one."""

    memory: Memory
    offset: int
    strides: Any
    itemsize: int
    is_writable: bool
    identity: int

    @inline
    @machine
    def part(self, key: Any) -> "View":
        """Return what a key picks. One element has no axes."""
        offset, shape, strides = self.offset, self.shape, self.strides
        kept: Any = (), ()
        for index in indices_in(key, shape):
            if isinstance(index, slice):
                start, count, step = bounds(index, shape[0])
                start, step = select(count > 0, start, 0), select(count > 0, step, 1)
                kept = kept[0] + (forget(count),), kept[1] + (step * strides[0],)
            else:
                start = separately(place_on_axis, index, shape[0])
            offset, shape, strides = offset + start * strides[0], shape[1:], strides[1:]
        shape, strides = kept[0] + shape, kept[1] + strides
        return View(
            shape, self.kind, self.memory, offset, strides, self.itemsize, self.is_writable, 0
        )

    @inline
    @machine
    def __getitem__(self, key: Any) -> Any:
        if (part := self.part(key)).shape:
            return part
        address = part.memory.address + part.offset
        if self.kind is not np.str_:
            return element_at(address, self.kind, None)
        if self.itemsize != _LETTER_BYTES:
            return _word_at(address, self.itemsize)
        code = peek(address, _LETTER_BYTES)
        return Word(code, select(code != 0, LETTER, 0))

    @inline
    def __setitem__(self, key: Any, value: Any) -> None:
        if not (self.is_writable and self.memory.is_owner):
            deoptimise("an array was changed that is read-only, or has another object's memory")
        changing(self.memory)
        separately(_assign, value, self.part(key))

    def __contains__(self, wanted: Any) -> bool:
        if not isinstance(wanted, str if self.kind is np.str_ else NUMBERS) or not self.shape:
            refuse("looks in an array for something unlike its elements", "write the loop")
        if isinstance(wanted, str) and "\0" in wanted:
            deoptimise("a string with a null in it was compared with an array")
        return any(wanted in part if self.ndim > 1 else part == wanted for part in self)

    def item(self, *indices: Any) -> Any:
        key = indices[0] if len(indices) == 1 else indices
        if len(indices) == 1 and not isinstance(key, tuple):
            rest, key = place_on_axis(key, self.size), ()
            for length in self.shape[::-1]:
                rest, key = rest // length, (rest % length, *key)
        if isinstance(found := self[key], View):
            deoptimise("an array's item was given too few indices")
        return found.item()


@cold
@machine
def _word_at(address: int, size: int) -> Word:
    while size and not peek(address + size - _LETTER_BYTES, _LETTER_BYTES):
        size -= _LETTER_BYTES
    text = spelt(peek(address + at, _LETTER_BYTES) for at in range(0, size, _LETTER_BYTES))
    return Word(text.low, text.high)


def _assign(value: Any, target: View) -> None:
    """Fill a part with one value, or a row with a tuple or a list."""
    if not target.shape:
        _store(value, target, target.memory.address + target.offset)
    elif not isinstance(value, (tuple, list)):
        if not target.size:
            deoptimise("an empty part of an array was assigned to")  # the value may yet be refused
        for at in range(len(target)):
            _assign(value, target.part(at))
    elif len(target.shape) == 1 and len(value) == len(target):
        for at, item in enumerate(value):
            separately(_assign, item, target.part(at))
    else:
        deoptimise("a sequence was spread over an array")


@inline
def _store(value: Any, target: View, address: int) -> None:
    letter, size = format_of(target.kind)
    if target.kind is np.str_ and type(value) in (str, np.str_):
        text = checked(value)
        for at in range(target.itemsize // _LETTER_BYTES):
            poke(address + _LETTER_BYTES * at, text.code(at) if at < len(text) else 0, size)
    elif target.kind is np.str_ or not isinstance(value, NUMBERS):
        refuse("puts something unlike its elements in an array", "assign one element at a time")
    elif letter == "f":
        number = scalar(target.kind, value).held
        poke(address, instruction("float_bits" if size == 8 else "float_single_bits", number), size)
    elif isinstance(value, (float, np.floating)) and not math.isfinite(float(value)):
        deoptimise("an array of integers was given a float that is not finite")
    else:
        poke(address, int(scalar(target.kind, value).held), size)


def _owners(array: Any) -> Iterator[Any]:
    while array is not None:
        yield array
        array = array.obj if type(array) is memoryview else getattr(array, "base", None)


def _block_of(array: Any, moment: Moment) -> Block:
    owners = list(_owners(array))
    root = [each for each in owners if isinstance(each, np.ndarray)][-1]
    is_dense = root.flags.owndata or root.flags.forc
    is_usual = array.dtype.isnative and array.ndim <= _MOST_AXES and not root.dtype.hasobject
    if type(owners[-1]) is bytearray or not (is_dense and is_usual):
        raise Refusal.of("uses an array whose memory is unusual", "use np.array() of it")
    if moment.as_it_was(array).shape != array.shape:
        raise Unavailable
    block: Block = moment.once((Block, id(root)), lambda: Block(root))
    block.views[id(array)] = array
    return block


@imports(np.ndarray, table=REGION_IMPORTERS)
def _import_views(arrays: Sequence[Any], moment: Moment) -> tuple[type, dict[str, Column]]:
    kind, blocks = kind_of(arrays), [_block_of(each, moment) for each in arrays]
    pairs = zip(arrays, blocks, strict=True)
    return View, {
        "memory": blocks,
        "offset": Words([array.ctypes.data - block.root.ctypes.data for array, block in pairs]),
        "shape": [each.shape for each in arrays],
        "strides": [each.strides for each in arrays],
        "kind": Known(kind),
        "itemsize": Words([each.itemsize for each in arrays]),
        "is_writable": [each.flags.writeable for each in arrays],
        "identity": Words(list(map(id, arrays))),
    }


@imports(Block, table=REGION_IMPORTERS)
def _import_blocks(blocks: Sequence[Block], moment: Moment) -> tuple[type, dict[str, Column]]:
    contents = [_flat(moment.as_it_was(each.root)).tobytes() for each in blocks]
    return Memory, {
        "address": Words(contents),
        "is_owner": [each.root.flags.owndata for each in blocks],
        **dict.fromkeys(("shape", "kind"), Known(None)),
    }


def _flat(root: Any) -> Any:
    """Return a view of an array's elements, in the order in which they lie."""
    return np.asarray(root).ravel("K")


def _blanks(fields: Fields, _: int) -> list[Block]:
    return list(map(Block, map(np.empty, fields.column("shape"), fields.column("kind"))))


@fills(Memory, make=_blanks)
def _fill(fields: Fields, blocks: list[Block]) -> None:
    for block, address in zip(blocks, fields.column("address"), strict=True):
        ctypes.memmove(block.root.ctypes.data, address, block.root.nbytes)


@exports(View)
def _export(fields: Fields) -> Iterator[Any]:
    for row in zip(*map(fields.column, View.__fields__), strict=True):
        shape, kind, block, offset, strides, itemsize, is_writable, identity = row
        if (view := block.views.get(identity)) is None:
            dtype = np.dtype((kind, itemsize // _LETTER_BYTES) if kind is np.str_ else kind)
            view = np.ndarray(shape, dtype, _flat(block.root), offset, strides)
            view.flags.writeable = is_writable
        yield view
