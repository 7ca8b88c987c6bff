"""NumPy's arrays as constants of rules, which are read an element or a row at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from brushfire.compiler.library.numpy.scalars import SCALARS, class_for
from brushfire.compiler.library.primitives import (
    deoptimise,
    instruction,
    is_fixed,
    peek,
    places,
    refuse,
    separately,
)
from brushfire.compiler.library.sequences.slices import place
from brushfire.compiler.library.table import (
    Column,
    Known,
    Words,
    exports,
    folded,
    imports,
    inline,
    machine,
)
from brushfire.compiler.library.text.strings import Text, checked, export_strings, import_strings
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value


class Word(Text, represents=np.str_):
    """An element of an array of strings. It differs from a str only in its class and its repr."""

    def item(self) -> Any:
        return checked(self)

    __str__ = item

    def __repr__(self) -> str:
        refuse("takes the repr of one of NumPy's strings", "convert it with str() first")

    def partition(self, separator: Any, /) -> Any:
        """Python returns the very string where it finds no separator."""
        parts = checked(self).partition(separator)  # type: ignore[attr-defined]
        return parts if parts[1] else (self, "", "")

    def rpartition(self, separator: Any, /) -> Any:
        parts = checked(self).rpartition(separator)  # type: ignore[attr-defined]
        return parts if parts[1] else ("", "", self)


exports(Word)(lambda fields: map(np.str_, export_strings(fields)))


imports(np.str_)(lambda words, watches: (Word, import_strings([*map(str, words)], watches)[1]))


@folded
def format_of(kind: type) -> tuple[str, int]:
    """Return NumPy's letter for the sort of an element, and its size in bytes."""
    dtype = np.dtype(np.int32 if kind is np.str_ else kind)
    return dtype.kind, dtype.itemsize


class Shaped(Value):
    """What the arrays of rules and those of regions share. `kind` is the class of an element."""

    shape: Any
    kind: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        count = 1
        for length in self.shape:
            count = instruction("mul", count, length)
        return count

    def __bool__(self) -> bool:
        refuse("takes the truth of an array", "test its elements")

    def __len__(self) -> Any:
        if not self.shape:
            raise TypeError
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))  # type: ignore[index]


class NdArray(Shaped, represents=np.ndarray):
    """The address of a copy in C's order. For strings it holds their places among the `words`."""

    address: int
    words: Any

    @machine
    def __getitem__(self, key: Any) -> Any:
        offset, shape = 0, self.shape
        for index in indices_in(key, shape):
            offset = offset * shape[0] + separately(place_on_axis, index, shape[0])
            shape = shape[1:]
        for length in shape:
            offset *= length
        address = self.address + offset * format_of(self.kind)[1]
        if shape:
            return NdArray(shape, self.kind, address, self.words)
        return element_at(address, self.kind, self.words)

    def item(self, *indices: Any) -> Any:
        if len(indices) == 1 and not isinstance(indices[0], tuple):
            return NdArray((self.size,), self.kind, self.address, self.words)[indices].item()
        found = self[indices[0] if len(indices) == 1 else indices]
        if isinstance(found, NdArray):
            deoptimise("an array's item was given too few indices")
        return found.item()


@inline
def indices_in(key: Any, shape: Any) -> Any:
    """Return a key as a fixed tuple, for the first axes of a shape."""
    indices = key if isinstance(key, tuple) else (key,)
    if not is_fixed(indices):  # it is usually as long as the shape, and a row cannot be foreseen
        if len(indices) != len(shape):
            deoptimise("an array was indexed by a tuple of an unusual length")
        given, indices = indices, ()
        for axis in places(shape):
            indices += (given[axis],)
    if len(indices) > len(shape):
        raise IndexError
    return indices


def place_on_axis(index: Any, length: Any) -> Any:
    """Return an index as a place from the start."""
    if type(index) is bool or not isinstance(index, (int, np.integer)):
        refuse("indexes an array with more than integers", "index each axis with an integer")
    return place(index, length)


@machine
def element_at(address: int, kind: Any, words: Any) -> Any:
    """Read one element."""
    letter, size = format_of(kind)
    word = peek(address, size)
    if kind is np.str_:
        return words[word]
    if letter == "f":
        return class_for(kind)(
            instruction("bits_float" if size == 8 else "single_bits_float", word)
        )
    if letter == "i":
        word = word << 64 - 8 * size >> 64 - 8 * size
    return class_for(kind)(word != 0 if letter == "b" else word)


def _watched(array: Any, watches: Watches) -> Any:
    """Return an array in the machine's order of bytes, and see that it stays as it is."""
    facts = array.dtype, array.shape, array.tobytes()
    watches.watch("array", array, lambda: (array.dtype, array.shape, array.tobytes()) == facts)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def kind_of(arrays: Sequence[Any]) -> type:
    """Return the class of the elements of some arrays, or refuse them."""
    kind: type = arrays[0].dtype.type
    if kind not in SCALARS and kind is not np.str_:
        raise Refusal.of(
            f"reads an array of {arrays[0].dtype}", "convert it beforehand with .tolist()"
        )
    if len({(array.dtype.type, array.ndim) for array in arrays}) > 1:
        raise Refusal.of("reads a table of unlike arrays", "give them one dtype and one ndim")
    return kind


@imports(np.ndarray)
def _imported(arrays: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    arrays, kind, words = [_watched(array, watches) for array in arrays], kind_of(arrays), None
    if kind is np.str_:
        distinct = np.unique(np.concatenate([array.ravel() for array in arrays]))
        arrays = [np.searchsorted(distinct, array).astype(np.int32) for array in arrays]
        words = tuple(distinct)
    shapes = [array.shape for array in arrays]
    return NdArray, {
        "address": Words([array.tobytes() for array in arrays]),
        "shape": Known(shapes[0]) if len(set(shapes)) == 1 else shapes,
        "kind": Known(kind),
        "words": Known(words),
    }
