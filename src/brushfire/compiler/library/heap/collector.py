"""Mark and sweep. Nothing moves, and any word that could be an address is taken for one."""

from brushfire.compiler.ir.context import (
    ALLOWANCE,
    BYTES_PER_MAP_BYTE,
    CHUNK_BYTES,
    CLASSES,
    END,
    HEADER_BYTES,
    HELD,
    HOLDS_NO_ADDRESSES,
    IS_CHUNK,
    OBTAIN,
    REGION_BYTES,
    REGION_COUNT,
    REGIONS,
    RELEASE,
    ROOT_BYTES,
    ROOTED_BYTES,
    ROOTS,
    SPARE,
    STACK_TOP,
    START,
    WORDS,
)
from brushfire.compiler.library.heap import bitmaps
from brushfire.compiler.library.heap.runs import FREE, MARKED, SIZE, add_run
from brushfire.compiler.library.primitives import (
    call_address,
    context,
    copy_bytes,
    fill_bytes,
    instruction,
    peek,
    poke,
    prefetch,
    stack_pointer,
)
from brushfire.compiler.library.table import cold, inline, machine

_SPAN_BYTES = 16  # of an entry in the stack of what is yet to be scanned: a start and an end
_AHEAD, _LINE = 256, 8  # words. In a walk over a chunk, each header would else wait for the last
_SCANNED_AT_ONCE = 1024  # bytes, so that a long array does not put all its items on that stack
_QUEUE_BYTES = 32 * 16  # a ring of addresses, each with its region, whose memory is being fetched


@cold
@machine
def collect(heap: int) -> int:
    """Free all that cannot be reached. Return how many bytes live, or -1 for lack of memory."""
    first = heap + REGIONS
    beyond = first + peek(heap + REGION_COUNT) * REGION_BYTES
    # A span stands for an allocation that is at least as large. Few of these pages are touched.
    region, room = first, _QUEUE_BYTES + 2 * _SPAN_BYTES + peek(context() + 8 * ROOT_BYTES)
    while region < beyond:
        room += _map_headers(region) if peek(region + IS_CHUNK) else _SPAN_BYTES
        region += REGION_BYTES
    queue = call_address(peek(heap + OBTAIN), room, 1)
    if queue == 0:
        return -1
    live = _mark(first, beyond, queue, queue + _QUEUE_BYTES)
    call_address(peek(heap + RELEASE), queue, 0)
    scanned = live + peek(context() + 8 * ROOTED_BYTES)
    allowance = instruction("min", 4 * scanned, peek(heap + SPARE))
    allowance = instruction("max", instruction("max", scanned >> 1, allowance), CHUNK_BYTES)
    poke(heap + ALLOWANCE, allowance)
    _sweep(heap, beyond, live + allowance)
    return live


@machine
def _map_headers(chunk: int) -> int:
    """Bring a chunk's map of headers up to date, clear its marks, and return its size.

    Only what was free after the last collection is walked, since each header misses the cache.
    """
    start, headers, marks = peek(chunk + START), peek(chunk + END), _marks_of(chunk)
    at, words = 0, headers - start >> 3
    while at < marks - headers:
        poke(headers + at, peek(headers + at) & peek(marks + at))
        at += 8
    at = fetched = bitmaps.find(marks, 0, words, False)
    while at < words:
        end = bitmaps.find(marks, at, words, True)
        while at < end:
            fetched = instruction("max", fetched, at)
            while fetched < at + _AHEAD:
                prefetch(start + 8 * fetched)
                fetched += _LINE
            bitmaps.put(headers, at)
            at += peek(start + 8 * at) >> 3
        at = bitmaps.find(marks, at, words, False)
    fill_bytes(marks, 0, marks - headers)
    return headers - start


@inline
@machine
def _marks_of(chunk: int) -> int:
    return peek(chunk + END) + (peek(chunk + END) - peek(chunk + START)) // BYTES_PER_MAP_BYTE


@inline
@machine
def _claim(region: int, address: int) -> int:
    """Mark the allocation that holds a byte, and return its start, or 0 if it needs no mark."""
    start = peek(region + START)
    if not peek(region + IS_CHUNK):
        header = peek(start)
        poke(start, header | MARKED)
        return 0 if header & MARKED else start
    marks, at = _marks_of(region), address - start >> 3
    if bitmaps.has(marks, at):
        return 0
    at = bitmaps.last_up_to(peek(region + END), at)
    if (header := peek(start + 8 * at)) & FREE:
        return 0
    bitmaps.fill(marks, at, at + (header >> 3))
    return start + 8 * at


@machine
def _region_at(first: int, beyond: int, address: int) -> int:
    """Return the last region that starts at or before an address, or else the first."""
    count = (beyond - first) // REGION_BYTES
    while count > 1:
        middle = first + (count >> 1) * REGION_BYTES
        first = middle if peek(middle + START) <= address else first
        count -= count >> 1
    return first


@inline
@machine
def _fetch(region: int, address: int) -> None:
    """Have the processor begin to read what `_claim` will."""
    if peek(region + IS_CHUNK):
        place = address - peek(region + START) >> 6
        prefetch(address)
        prefetch(peek(region + END) + place)
        prefetch(_marks_of(region) + place)


@machine
def _mark(first: int, beyond: int, queue: int, spans: int) -> int:
    """Mark all that the roots lead to, and return its size.

    A word keeps the allocation of the byte before it, so it may point just past the end. On the
    machine's stack it may also point at a header, so that is scanned again for the byte itself.
    Each address waits its turn in the queue, so that many misses of the cache overlap.
    """
    lowest, highest = peek(first + START), peek(beyond - REGION_BYTES + END)
    region, live, given, taken = first, 0, 0, 0
    bottom, ceiling = stack_pointer(), peek(context() + 8 * STACK_TOP)
    copy_bytes(spans, peek(context() + 8 * ROOTS), rooted := peek(context() + 8 * ROOT_BYTES))
    at, end, back, top, rounds = context(), context() + 8 * WORDS, 1, spans + rooted, 2
    while True:
        while at < end and given - taken < _QUEUE_BYTES:
            address = peek(at) - back
            at += 8
            if address < lowest or address >= highest:
                continue
            if address < peek(region + START) or address >= peek(region + END):
                region = _region_at(first, beyond, address)
                if address >= peek(region + END):
                    continue
            _fetch(region, address)
            poke(entry := queue + (given & _QUEUE_BYTES - 1), address)
            poke(entry + 8, region)
            given += 16
        if at >= end and rounds:
            rounds -= 1
            at, end, back = bottom, ceiling, 1 - rounds
        elif at >= end and top > spans:
            at, end = peek(top - _SPAN_BYTES), peek(top - 8)
            if end - at > _SCANNED_AT_ONCE:
                end = at + _SCANNED_AT_ONCE
                poke(top - _SPAN_BYTES, end)
            else:
                top -= _SPAN_BYTES
        elif taken == given:
            return live
        else:
            entry, taken = queue + (taken & _QUEUE_BYTES - 1), taken + 16
            if start := _claim(peek(entry + 8), peek(entry)):
                header = peek(start)
                live += header & SIZE
                if not header & HOLDS_NO_ADDRESSES and header > HEADER_BYTES:
                    poke(top, start + HEADER_BYTES)
                    poke(top + 8, start + (header & SIZE))
                    top += _SPAN_BYTES


@machine
def _sweep(heap: int, beyond: int, wanted: int) -> None:
    """List the free runs afresh. Give back dead regions, but for chunks that will be wanted."""
    fill_bytes(heap + CLASSES, 0, REGIONS - CLASSES)
    region = kept = heap + REGIONS
    while region < beyond:
        start, end = peek(region + START), peek(region + END)
        dead = _free_between(heap, region) if peek(region + IS_CHUNK) else _unmarked(start, end)
        rest = peek(heap + HELD) - (end - start)
        if dead == start and (rest >= wanted or not peek(region + IS_CHUNK)):
            call_address(peek(heap + RELEASE), start, 0)
            poke(heap + HELD, rest)
        else:
            add_run(heap, dead, end)
            copy_bytes(kept, region, REGION_BYTES)
            kept += REGION_BYTES
        region += REGION_BYTES
    poke(heap + REGION_COUNT, (kept - heap - REGIONS) // REGION_BYTES)


@machine
def _free_between(heap: int, chunk: int) -> int:
    """Free what lies before each of a chunk's survivors, and return the end of the last."""
    start, marks = peek(chunk + START), _marks_of(chunk)
    dead, words = 0, peek(chunk + END) - start >> 3
    while (at := bitmaps.find(marks, dead, words, True)) < words:
        add_run(heap, start + 8 * dead, start + 8 * at)
        dead = bitmaps.find(marks, at, words, False)
    return start + 8 * dead


@machine
def _unmarked(start: int, end: int) -> int:
    """Clear the mark of a large allocation. Return its end if it survives, or else its start."""
    header = peek(start)
    poke(start, header & ~MARKED)
    return end if header & MARKED else start
