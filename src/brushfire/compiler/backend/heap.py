"""One thread's words, and the memory that its compiled code allocates."""

import ctypes
import sys
import weakref

from brushfire.compiler.ir import context as layout

DEFAULT_CAP = 1 << 36
_UNCOLLECTED_BYTES, _SPARE_BYTES = 32 << 20, 48 << 20

# Python's raw allocator is C's under a name that every system has, and it does not need the GIL.
_WORD = ctypes.c_ssize_t
_malloc = ctypes.PYFUNCTYPE(_WORD, _WORD)(("PyMem_RawMalloc", ctypes.pythonapi))
_calloc = ctypes.PYFUNCTYPE(_WORD, _WORD, _WORD)(("PyMem_RawCalloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, _WORD)(("PyMem_RawFree", ctypes.pythonapi))


class Context:
    """The words that `ir/context.py` lists, with a heap of at most `cap` bytes.

    The heap begins as one chunk, which takes no memory until it is used. Without the address of
    `refill` that is all there is. `owner` is whatever keeps the two addresses good.
    """

    def __init__(self, constants_address: int, cap: int, refill: int, owner: object) -> None:
        self._owner = owner
        self.words = (ctypes.c_int64 * layout.WORDS)()
        self.address = ctypes.addressof(self.words)
        size = layout.CHUNK_BYTES if refill else _UNCOLLECTED_BYTES
        most_regions = 1 + (cap // layout.LARGE_BYTES if refill else 0)
        heap = _malloc(layout.REGIONS + most_regions * layout.REGION_BYTES)
        maps = 2 * size // layout.BYTES_PER_MAP_BYTE if refill else 0
        chunk = _malloc(size + maps)
        if not (heap and chunk):
            _free(heap)
            _free(chunk)
            raise MemoryError
        ctypes.memset(heap, 0, layout.REGIONS)
        ctypes.memset(chunk + size + maps // 2, 0, maps // 2)
        for offset, word in {
            layout.OBTAIN: ctypes.cast(_calloc, ctypes.c_void_p).value or 0,
            layout.RELEASE: ctypes.cast(_free, ctypes.c_void_p).value or 0,
            layout.CAP: cap,
            layout.HELD: size,
            layout.REGION_COUNT: 1,
            layout.REGIONS + layout.START: chunk,
            layout.REGIONS + layout.END: chunk + size,
            layout.REGIONS + layout.IS_CHUNK: 1,
        }.items():
            _word(heap + offset).value = word
        self.words[layout.CURSOR], self.words[layout.LIMIT] = chunk, chunk + size
        self.words[layout.HEAP], self.words[layout.CONSTANTS] = heap, constants_address
        self.words[layout.REFILL] = refill
        # At exit another thread may still be running in this heap.
        weakref.finalize(self, _release, heap).atexit = False

    def be_lavish(self) -> None:
        """Trade some memory for speed, in a heap that is to hold all of a program's data."""
        heap = self.words[layout.HEAP]
        _word(heap + layout.SPARE).value = _SPARE_BYTES
        if sys.platform == "linux":  # a large table misses the cache of pages less with huge ones
            advise = ctypes.cast(ctypes.CDLL(None).madvise, ctypes.c_void_p)
            _word(heap + layout.ADVISE).value = advise.value or 0

    @property
    def held(self) -> int:
        """How many bytes the heap has taken from the system."""
        return _word(self.words[layout.HEAP] + layout.HELD).value


def _word(address: int) -> ctypes.c_int64:
    return ctypes.c_int64.from_address(address)


def _release(heap: int) -> None:
    for number in range(_word(heap + layout.REGION_COUNT).value):
        _free(_word(heap + layout.REGIONS + number * layout.REGION_BYTES + layout.START).value)
    _free(heap)
