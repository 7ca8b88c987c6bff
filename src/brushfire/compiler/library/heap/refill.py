"""Finds room for an allocation that does not fit at the cursor."""

from brushfire.compiler.ir.context import (
    ADVISE,
    ALLOWANCE,
    BYTES_PER_MAP_BYTE,
    CAP,
    CHECKPOINT,
    CHUNK_BYTES,
    CURSOR,
    END,
    HEAP,
    HELD,
    IS_CHUNK,
    LARGE_BYTES,
    LIMIT,
    OBTAIN,
    REGION_BYTES,
    REGION_COUNT,
    REGIONS,
    START,
)
from brushfire.compiler.library.heap.collector import collect
from brushfire.compiler.library.heap.runs import SIZE, add_run, take_run
from brushfire.compiler.library.primitives import (
    call_address,
    context,
    copy_bytes,
    fill_bytes,
    instruction,
    peek,
    poke,
)
from brushfire.compiler.library.table import cold, machine

_PAGE_BYTES, _MADV_HUGEPAGE = 4096, 14


@machine
def refill(size: int) -> int:
    """Return the address of so many bytes, or 0. The caller writes their header."""
    heap = peek(context() + 8 * HEAP)
    cap = peek(heap + CAP)
    if not 0 < size <= cap:
        return 0
    cursor, limit = peek(context() + 8 * CURSOR), peek(context() + 8 * LIMIT)
    add_run(heap, cursor, limit)
    _move_cursor(heap, 0, 0, cursor - limit)
    if peek(heap + ALLOWANCE) >= size and (address := _find_room(heap, size)):
        return address
    # A heap that is all but full would be collected again and again, for next to nothing.
    return _find_room(heap, size) if 0 <= collect(heap) <= cap - (cap >> 3) else 0


@machine
def _move_cursor(heap: int, cursor: int, limit: int, spent: int) -> None:
    poke(context() + 8 * CURSOR, cursor)
    poke(context() + 8 * LIMIT, limit)
    poke(context() + 8 * CHECKPOINT, -1)
    poke(heap + ALLOWANCE, peek(heap + ALLOWANCE) - spent)


@cold
@machine
def _find_room(heap: int, size: int) -> int:
    if size >= LARGE_BYTES:
        _move_cursor(heap, 0, 0, size)
        return _add_region(heap, size, 0)
    start = take_run(heap, size)
    if start:
        end = start + (peek(start) & SIZE)
    else:
        # Chunks grow with the heap, so that there are few to look through.
        held = peek(heap + HELD)
        wanted = instruction("max", held >> 4, CHUNK_BYTES)
        room = instruction("min", wanted, peek(heap + CAP) - held) & -LARGE_BYTES
        start = _add_region(heap, room, 1) if room > 0 else 0
        if start == 0:
            return 0
        end = start + room
    limit = instruction("min", end, start + LARGE_BYTES)
    add_run(heap, limit, end)
    # Old addresses in the spare room of new lists would keep the dead alive.
    fill_bytes(start, 0, limit - start)
    _move_cursor(heap, start + size, limit, limit - start)
    return start


@cold
@machine
def _add_region(heap: int, size: int, is_chunk: int) -> int:
    """Take memory from the system, and return its address or 0."""
    held = peek(heap + HELD) + size
    if held > peek(heap + CAP):
        return 0
    start = call_address(peek(heap + OBTAIN), size + is_chunk * 2 * size // BYTES_PER_MAP_BYTE, 1)
    if start:
        if size >= CHUNK_BYTES and (advise := peek(heap + ADVISE)):
            call_address(advise, start & -_PAGE_BYTES, size, _MADV_HUGEPAGE)
        count = peek(heap + REGION_COUNT)
        region = beyond = heap + REGIONS + count * REGION_BYTES
        while region > heap + REGIONS and peek(region - REGION_BYTES + START) > start:
            region -= REGION_BYTES
        copy_bytes(region + REGION_BYTES, region, beyond - region)
        poke(region + START, start)
        poke(region + END, start + size)
        poke(region + IS_CHUNK, is_chunk)
        poke(heap + REGION_COUNT, count + 1)
        poke(heap + HELD, held)
    return start
