"""The operations on numbers, as LLVM's instructions."""

from collections.abc import Callable
from functools import partial

from brushfire.compiler.backend.builder import Builder, Word
from brushfire.compiler.backend.spans import RESULTS, fits

Write = Callable[..., Word]


def _binary(name: str, kind: str, code: Builder, a: Word, b: Word) -> Word:
    return code.binary(name, a, b, kind)


def _shift(name: str, code: Builder, a: Word, count: Word) -> Word:
    return code.binary(name, a, code.binary("and", count, 63))


def _intrinsic(name: str, kind: str, code: Builder, *words: Word) -> Word:
    code.escapes.escape(words)
    return code.call(
        kind, f"llvm.{name}.{'f64' if kind == 'double' else kind}", [kind] * len(words), words
    )


def _bounded(code: Builder, word: Word, low: Word, high: Word) -> Word:
    """It holds only on this path, so the result is a register of its own."""
    span = code.span(low)[0], code.span(high)[1]
    least, most = code.span(word)
    if type(word) is int or (span[0] <= least and most <= span[1]):
        return word
    return code.within((max(least, span[0]), min(most, span[1])), f"add i64 {word}, 0")


def _extreme(name: str, code: Builder, a: Word, b: Word) -> Word:
    span = RESULTS[name](code.span(a), code.span(b))
    if span[0] == span[1]:
        return span[0]
    return code.note(str(_intrinsic(name, "i64", code, a, b)), span)


def _count(name: str, code: Builder, word: Word) -> Word:
    flag = () if name == "ctpop" else (0,)
    kinds = ("i64", "i1")[: 1 + len(flag)]
    return code.note(code.call("i64", f"llvm.{name}.i64", kinds, (word, *flag)), (0, 64))


def _cast(name: str, old: str, new: str, code: Builder, word: Word) -> Word:
    return code.cast(name, old, word, new)


def with_overflow(name: str, code: Builder, a: Word, b: Word) -> tuple[Word, Word]:
    """Return the wrapped result of "add", "sub" or "mul", and whether it overflowed."""
    is_safe = fits(RESULTS[name](code.span(a), code.span(b)))
    if is_safe or (type(a) is int and type(b) is int):
        return code.binary(name, a, b), int(not is_safe)
    code.escapes.escape((a, b))
    both = code.call("{i64, i1}", f"llvm.s{name}.with.overflow.i64", ("i64", "i64"), (a, b))
    return code.get(f"extractvalue {{i64, i1}} {both}, 0"), code.get(
        f"extractvalue {{i64, i1}} {both}, 1"
    )


def _overflows(name: str, code: Builder, a: Word, b: Word) -> Word:
    return with_overflow(name, code, a, b)[1]


def _high_product(code: Builder, a: Word, b: Word) -> Word:
    wide = [code.get(f"zext i64 {each} to i128") for each in (a, b)]
    high = code.get(f"lshr i128 {code.get(f'mul i128 {wide[0]}, {wide[1]}')}, 64")
    return code.get(f"trunc i128 {high} to i64")


def _to_single(code: Builder, word: Word) -> Word:
    return code.cast("fpext", "float", code.cast("fptrunc", "double", word, "float"), "double")


def _to_single_bits(code: Builder, word: Word) -> Word:
    single = code.cast("fptrunc", "double", word, "float")
    return code.cast("zext", "i32", code.cast("bitcast", "float", single, "i32"), "i64")


def _from_single_bits(code: Builder, word: Word) -> Word:
    single = code.cast("bitcast", "i32", code.cast("trunc", "i64", word, "i32"), "float")
    return code.cast("fpext", "float", single, "double")


def _rows(write: Write, pairs: str, *given: str) -> dict[str, Write]:
    """Each pair is our name and LLVM's, or one name for both."""
    names = ((pair.split("=")[0], pair.split("=")[-1].replace(".", " ")) for pair in pairs.split())
    return {ours: partial(write, theirs, *given) for ours, theirs in names}


WRITERS: dict[str, Write] = {
    **_rows(_binary, "add sub mul div=sdiv rem=srem udiv urem and or xor", "i64"),
    **_rows(_binary, "eq=icmp.eq ne=icmp.ne lt=icmp.slt le=icmp.sle gt=icmp.sgt", "i64"),
    **_rows(_binary, "ge=icmp.sge ult=icmp.ult ule=icmp.ule", "i64"),
    **_rows(_binary, "both=and either=or differ=xor", "i1"),
    **_rows(_binary, "fadd fsub fmul fdiv feq=fcmp.oeq fne=fcmp.une flt=fcmp.olt", "double"),
    **_rows(_binary, "fle=fcmp.ole fgt=fcmp.ogt fge=fcmp.oge", "double"),
    **_rows(_shift, "shl shr=ashr ushr=lshr"),
    **_rows(_overflows, "add_overflows=add sub_overflows=sub mul_overflows=mul"),
    **_rows(_extreme, "min=smin max=smax"),
    **_rows(_intrinsic, "swap_bytes=bswap", "i64"),
    **_rows(_intrinsic, "copysign fabs sqrt floor ceil trunc round_even=roundeven fma", "double"),
    **_rows(_count, "count_ones=ctpop leading_zeros=ctlz trailing_zeros=cttz"),
    **_rows(_cast, "bool_to_int=zext", "i1", "i64"),
    **_rows(_cast, "int_to_float=sitofp bits_float=bitcast", "i64", "double"),
    **_rows(_cast, "float_bits=bitcast", "double", "i64"),
    "float_to_int": lambda code, x: code.call("i64", "llvm.fptosi.sat.i64.f64", ["double"], [x]),
    "rotl": lambda code, word, count: _intrinsic("fshl", "i64", code, word, word, count),
    "not": lambda code, test: code.binary("xor", test, 1, "i1"),
    "fneg": lambda code, x: code.get(f"fneg double {x}"),
    "bounded": _bounded,
    "umul_high": _high_product,
    "to_single": _to_single,
    "float_single_bits": _to_single_bits,
    "single_bits_float": _from_single_bits,
}
