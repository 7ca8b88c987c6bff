"""The operations of the typed form, each with what it takes, what it gives and how it can fail."""

from typing import NamedTuple

from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, Type


class Signature(NamedTuple):
    """The types of an operation on numbers. One that is `checked` stops at an overflow."""

    operands: tuple[Type, ...]
    result: Type
    is_checked: bool = False


def _each(names: str, signature: Signature) -> dict[str, Signature]:
    return dict.fromkeys(names.split(), signature)


# Shifts are by less than 64, and no divisor is zero. What begins with `u` reads words as unsigned.
ARITHMETIC = {
    **_each("checked_add checked_sub checked_mul", Signature((INT, INT), INT, is_checked=True)),
    **_each("add_overflows sub_overflows mul_overflows", Signature((INT, INT), BOOL)),
    **_each("add sub mul umul_high div rem udiv urem", Signature((INT, INT), INT)),
    **_each("and or xor shl shr ushr rotl min max", Signature((INT, INT), INT)),
    **_each("eq ne lt le gt ge ult ule", Signature((INT, INT), BOOL)),
    **_each("count_ones leading_zeros trailing_zeros swap_bytes", Signature((INT,), INT)),
    **_each("both either differ", Signature((BOOL, BOOL), BOOL)),
    **_each("fadd fsub fmul fdiv copysign", Signature((FLOAT, FLOAT), FLOAT)),
    **_each("fneg fabs sqrt floor ceil trunc round_even to_single", Signature((FLOAT,), FLOAT)),
    **_each("feq fne flt fle fgt fge", Signature((FLOAT, FLOAT), BOOL)),
    "fma": Signature((FLOAT, FLOAT, FLOAT), FLOAT),
    "bounded": Signature((INT, INT, INT), INT),  # the first, which surely lies between the others
    "not": Signature((BOOL,), BOOL),
    "bool_to_int": Signature((BOOL,), INT),
    "int_to_float": Signature((INT,), FLOAT),
    "float_to_int": Signature((FLOAT,), INT),  # towards zero; it saturates, and NaN gives 0
    "float_bits": Signature((FLOAT,), INT),
    "float_single_bits": Signature((FLOAT,), INT),
    "bits_float": Signature((INT,), FLOAT),
    "single_bits_float": Signature((INT,), FLOAT),
}

# The other operations, each with what its `detail` is.
PURE = {
    "convert": "A value as a wider type.",
    "narrow": "A union as some of its options, one of which it is known to be.",
    "is_option": "Whether a union is one of the options in the detail.",
    "record": "A value made of parts.",
    "part": "The part of a record at the place in the detail.",
    "select": "The second operand if the first is true, and otherwise the third.",
    "offset": "An array, so many items further on.",
    "address": "An object or an array as an integer.",
    "context": "The address of the thread's words.",
    "datum": "The contents of a cell that varies, or all the imported objects of a type.",
    "c_function": "The function of floats that the detail names.",
    "pause": "A generator that will go on at the block in the detail, with these values.",
    "paused_at": "Whether a generator will go on at the block in the detail.",
    "saved": "The value that a generator keeps for a block and a place.",
}
READING = {
    "get": "The field that the detail names.",
    "has": "Whether an object holds the field that the detail names.",
    "is_sealed": "Whether an object may not change.",
    "load": "An array's item.",
    "peek": "As many bytes as the detail says.",
    "stack_pointer": "An address below the frames of the callers.",
    "statics": "The thread's lasting object.",
    "catch": "Whether the call before it raised the class in the detail, which is then handled.",
}
WRITING = {
    "new": "Make an object without fields.",
    "allocate": "Make an array.",
    "allocate_bytes": "Make room that holds no addresses.",
    "initialise": "Write a field of one of the library's objects that is being made.",
    "set": "Write the field that the detail names.",
    "seal": "Forbid changes to an object.",
    "mark": "Note that an object has changed since it was imported.",
    "changing": "Mark that an object is about to change, in the way that the detail names.",
    "store": "Write an array's item.",
    "copy_items": "Copy between arrays.",
    "poke": "Write as many bytes as the detail says.",
    "copy_bytes": "Copy between addresses.",
    "fill_bytes": "Set bytes.",
    "prefetch": "Begin to fetch the memory at an address.",
    "call_address": "Call a C function.",
    "give": "Run the body of the loop over this generator, for what it would have returned.",
    "tick": "Count a round of a loop, and stop if there have been too many.",
    "stop_if": "Stop with the fault in the detail if a condition holds.",
    "obstacle": "Marks what did not compile. Rules that can reach one are refused; a region stops.",
    "call": "Call the function in the detail. It may stop, or raise.",
}
ENDINGS = {
    "jump": "Go to a block, with values for its parameters.",
    "branch": "Go to the first block if a condition holds, and otherwise to the second.",
    "return": "Leave the function with a value.",
    "raise": "Leave the function with the class of exceptions in the detail.",
    "stop": "Leave compiled code with the fault in the detail.",
}
