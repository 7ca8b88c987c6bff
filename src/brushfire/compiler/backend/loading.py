"""A module as machine code in this process, with its constants in memory."""

import ctypes
from array import array
from collections import deque
from functools import cache
from pathlib import Path
from typing import NamedTuple

from brushfire.compiler.backend.heap import DEFAULT_CAP, Context
from brushfire.runtime import code_cache
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.machine_code import machine_code
from brushfire.runtime.object_code import ObjectCode, triple

ENTRY, PREPARE = "entry", "prepare"
ARGUMENTS = 6  # the words that an entry takes
NATIVE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * ARGUMENTS)
COLLECTOR_TEXT = code_cache.BUILT / f"collector-{triple()}.ll"
_SECONDS_FOR_A_LINE = 40e-6


def collector_file(text: str) -> Path:
    """Return where a wheel has the collector's machine code."""
    return code_cache.BUILT / f"collector-{triple()}-{code_cache.digest(text.encode()).hex()}.bin"


@cache
def collector_from(text: str) -> ObjectCode:
    """Return the code that finds more memory. It is compiled unless the wheel has brought it."""
    built = code_cache.read(collector_file(text))
    return ObjectCode(built) if built else machine_code(text, ENTRY)[0]


class Image(NamedTuple):
    """The words of all constants, the places of those that are offsets, and where the table is."""

    words: "array[int]"
    offsets: list[range]
    table: int

    def load(self) -> tuple["array[int]", int]:
        """Return a copy that compiled code can read, and the address of its table."""
        words = array("q", self.words)
        base = words.buffer_info()[0]
        for places in self.offsets:
            part = slice(places.start, places.stop, places.step)
            words[part] = array("q", map(base.__add__, words[part]))
        return words, base + 8 * self.table


class Module(NamedTuple):
    """A program in LLVM's language, and its constants. Any process can load it.

    Only one that keeps objects from call to call has the module of the `collector`. Any other
    gives memory back by rewinding, and is spared the time that it takes to compile that.
    """

    text: str
    image: Image
    collector: str
    must_prepare: bool = False
    is_thorough: bool = False

    @property
    def effort(self) -> float:
        """About how many seconds LLVM will take."""
        return self.text.count("\n") * _SECONDS_FOR_A_LINE * (1 + self.is_thorough)

    def load(self) -> "Loaded":
        """Make machine code, unless that of the same text is in a cache."""
        for module, loaded in list(_latest):
            if module is self:
                return loaded
        _latest.append((self, loaded := Loaded(self)))
        return loaded


# The units of one search. To copy their constants anew can take longer than the next search does.
_latest: "deque[tuple[Module, Loaded]]" = deque(maxlen=3)


class Loaded:
    """Machine code. `address` is that of a C function of six words, for as long as this lives."""

    def __init__(self, module: Module) -> None:
        self._code, self.address = machine_code(module.text, ENTRY, module.is_thorough)
        self._constants, self._table = module.image.load()
        self._refill = collector_from(module.collector).address(ENTRY) if module.collector else 0
        if module.must_prepare:
            self._prepared_in = self.context()
            job = ctypes.c_int64(self._prepared_in.address)
            if NATIVE(self._code.address(PREPARE))(ctypes.addressof(job), 0, 0, 0, 0, 0):
                raise NotCompilable(
                    "a table has a key that holds a NaN, or whose hash needs Python"
                )

    def context(self, cap: int = DEFAULT_CAP) -> Context:
        """Make the words and the heap for one more thread."""
        return Context(self._table, cap, self._refill, self)
