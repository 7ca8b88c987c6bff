"""The words that belong to one thread. Every compiled function is given their address first."""

(
    CURSOR,  # where the next allocation begins
    LIMIT,  # where the free room at the cursor ends
    REFILL,  # a function `(context, bytes)` that finds more room or returns 0; or else 0
    HEAP,  # the address of the heap's own words
    CHECKPOINT,  # where the cursor may be put back, or -1
    STACK_TOP,  # no compiled frame lies above this address
    STATICS,  # the address of the object that lasts from call to call
    LEDGER,  # that of the innermost loop over a set that has one, or 0
    CONSTANTS,  # the address of the table of constants
    FUEL,  # how many more rounds of loops are allowed
    RAISED,  # the number of the class of an exception on its way to a handler, or 0
    FAULT,  # the number of the fault that stopped the code
    ESCAPE,  # the address of the `jmp_buf` by which it stops
    SCRATCH,  # free for the library
    WORDS,
) = range(15)

# An allocation begins with a header: its size in bytes, the header included, and this flag.
HEADER_BYTES = 8
HOLDS_NO_ADDRESSES = 1

# The heap's own words, as offsets in bytes. A region is memory from the system: either a chunk,
# which is full of allocations and free runs, or one large allocation.
(
    OBTAIN,  # C's `calloc`
    RELEASE,  # C's `free`
    CAP,  # the most bytes that the regions may hold
    HELD,  # how many they do hold
    ALLOWANCE,  # how many may be handed out before the next collection
    REGION_COUNT,
    CLASSES,  # a bit for each list of free runs that is not empty
    RUNS,  # the first run of each of 64 lists
) = range(0, 64, 8)
REGIONS = RUNS + 64 * 8  # in the order of their addresses

# A region's record. A chunk's map follows its end, and has a bit for each word that is a header.
START, END, IS_CHUNK, REGION_BYTES = range(0, 32, 8)
BYTES_PER_MAP_BYTE = 64

CHUNK_BYTES = 4 << 20  # at least
LARGE_BYTES = 256 << 10
