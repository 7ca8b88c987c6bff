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
    ROOTS,  # the address of spans outside the heap that may point into it: a start and an end each
    ROOT_BYTES,  # the size of that list
    ROOTED_BYTES,  # and of all the spans
    # The rest are for regions
    STACK_BYTES,  # how much of the stack may be used
    ATTENTION,  # set by another thread, for the code to call `SERVICE` at its next loop or call
    SERVICE,  # a C function of a request and three words, which returns 0 if the code may go on
    INTERRUPT,  # whether the code is to raise `KeyboardInterrupt`
    STEP,  # how many places have been passed at which Python could take over
    STEP_EXIT,  # the number of the exit at the last of them
    LAST_STEP,  # at which the code is to leave, or 0
    EXIT,  # the number of the exit by which it has left
    STREAM,  # to which the text that has not yet been written goes: 1 or 2
    OUTPUT,  # where that text ends
    OUTPUT_END,  # where its room does
    ANSWER,  # what `SERVICE` gave: a word, or the address of some letters
    ANSWER_SIZE,
    SECRET,  # the two words that Python hashes strings with
    SECRET_END,
    HASH_OF_NONE,
    IDENTITIES,  # the hash that was last given to a new object
    UNSETTLED,  # how many containers are in no state for Python to be given them
    WORDS,
) = range(36)

POLL, WRITE, FLUSH, SWITCH, FORMAT, CLOCK = range(6)  # requests
BY_RETURN, BY_ERROR = -1, -2  # the exits that every region has

# An allocation begins with a header: its size in bytes, the header included, and this flag.
HEADER_BYTES = 8
HOLDS_NO_ADDRESSES = 1

# The heap's own words, as offsets in bytes. A region is memory from the system: either a chunk,
# which is full of allocations and free runs, or one large allocation.
(
    OBTAIN,  # C's `calloc`
    RELEASE,  # C's `free`
    ADVISE,  # Linux's `madvise`, by which to ask for huge pages and give back old tables, or 0
    CAP,  # the most bytes that the regions may hold
    HELD,  # how many they do hold
    ALLOWANCE,  # how many may be handed out before the next collection
    SPARE,  # how far a small heap may grow between collections, which are then fewer
    REGION_COUNT,
    CLASSES,  # a bit for each list of free runs that is not empty
    RUNS,  # the first run of each of 64 lists
) = range(0, 80, 8)
REGIONS = RUNS + 64 * 8  # in the order of their addresses

# A region's record. Two maps follow a chunk's end, with a bit for each word: whether it is a
# header, and whether it survived the last collection.
START, END, IS_CHUNK, REGION_BYTES = range(0, 32, 8)
BYTES_PER_MAP_BYTE = 64

CHUNK_BYTES = 4 << 20  # at least
LARGE_BYTES = 256 << 10
