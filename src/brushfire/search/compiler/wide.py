"""Products and quotients of 256-bit integers.

Left to itself, LLVM narrows such a division to 128 bits and calls a routine that no library here
provides. So it is given only shifts, sums, products and divisions of single words.
"""

from brushfire.search.compiler.context import OVERFLOW, Context

_DIVIDE = """
define internal void @wide.divide(ptr %both) noinline nounwind {
entry:
  %second = getelementptr i256, ptr %both, i64 1
  %x = load i256, ptr %both, align 8
  %y = load i256, ptr %second, align 8
  %a = call i256 @llvm.abs.i256(i256 %x, i1 false)
  %b = call i256 @llvm.abs.i256(i256 %y, i1 false)
  %zeros = call i256 @llvm.ctlz.i256(i256 %a, i1 false)
  %is.short = icmp ult i256 %b, 4294967296
  br i1 %is.short, label %short, label %long
short:
  %divisor = trunc i256 %b to i64
  %skipped = and i256 %zeros, 224
  %top = shl i256 %a, %skipped
  br label %digit
digit:
  %digits = phi i256 [%top, %short], [%digits.next, %digit]
  %carry = phi i64 [0, %short], [%carry.next, %digit]
  %done = phi i256 [%skipped, %short], [%done.next, %digit]
  %high = lshr i256 %digits, 224
  %half = trunc i256 %high to i64
  %carried = shl i64 %carry, 32
  %part = or i64 %carried, %half
  %share = udiv i64 %part, %divisor
  %carry.next = urem i64 %part, %divisor
  %share.wide = zext i64 %share to i256
  %moved = shl i256 %digits, 32
  %digits.next = or i256 %moved, %share.wide
  %done.next = add i256 %done, 32
  %carry.wide = zext i64 %carry.next to i256
  %is.last = icmp uge i256 %done.next, 256
  br i1 %is.last, label %signs, label %digit
long:
  %is.less = icmp ult i256 %a, %b
  br i1 %is.less, label %signs, label %align
align:
  %own = call i256 @llvm.ctlz.i256(i256 %b, i1 false)
  %gap = sub i256 %own, %zeros
  %raised = shl i256 %b, %gap
  br label %bit
bit:
  %left = phi i256 [%a, %align], [%left.next, %bit]
  %step = phi i256 [%raised, %align], [%step.next, %bit]
  %bits = phi i256 [0, %align], [%bits.next, %bit]
  %goes = icmp uge i256 %left, %step
  %less = sub i256 %left, %step
  %left.next = select i1 %goes, i256 %less, i256 %left
  %doubled = shl i256 %bits, 1
  %one = zext i1 %goes to i256
  %bits.next = or i256 %doubled, %one
  %step.next = lshr i256 %step, 1
  %is.end = icmp eq i256 %step, %b
  br i1 %is.end, label %signs, label %bit
signs:
  %q = phi i256 [%digits.next, %digit], [0, %long], [%bits.next, %bit]
  %r = phi i256 [%carry.wide, %digit], [%a, %long], [%left.next, %bit]
  %mixed = xor i256 %x, %y
  %is.q.negative = icmp slt i256 %mixed, 0
  %is.r.negative = icmp slt i256 %x, 0
  %minus.q = sub i256 0, %q
  %minus.r = sub i256 0, %r
  %quotient = select i1 %is.q.negative, i256 %minus.q, i256 %q
  %rest = select i1 %is.r.negative, i256 %minus.r, i256 %r
  store i256 %quotient, ptr %both, align 8
  store i256 %rest, ptr %second, align 8
  ret void
}
"""


def _size(cx: Context, number: str) -> str:
    """Return the leading zeros of a number's magnitude."""
    magnitude = cx.intrinsic("i256", "abs.i256", f"i256 {number}", "i1 false")
    return cx.intrinsic("i256", "ctlz.i256", f"i256 {magnitude}", "i1 false")


def product(cx: Context, x: str, y: str) -> str:
    """Return a product, or hand over to Python if it might not fit."""
    zeros = cx.code.get(f"add i256 {_size(cx, x)}, {_size(cx, y)}")
    cx.guard(cx.code.get(f"icmp ult i256 {zeros}, 257"), OVERFLOW)
    return cx.code.get(f"mul i256 {x}, {y}")


def divided(cx: Context, x: str, y: str, are_small: bool) -> tuple[str, str]:
    """Return a quotient rounded towards zero, and what is left. The divisor is not zero."""
    code = cx.code
    if are_small:
        operands = ", ".join(code.get(f"trunc i256 {each} to i64") for each in (x, y))
        quotient, rest = (code.get(f"{name} i64 {operands}") for name in ("sdiv", "srem"))
        return code.resized(quotient, 64, 256), code.resized(rest, 64, 256)
    cx.use("declare i256 @llvm.abs.i256(i256, i1)")
    cx.use("declare i256 @llvm.ctlz.i256(i256, i1)")
    cx.use(_DIVIDE)
    code.store("i256", x, both := code.local("[2 x i256]"))
    code.store("i256", y, both, 32)
    code.do(f"call void @wide.divide(ptr {both})")
    return code.load("i256", both), code.load("i256", both, 32)
