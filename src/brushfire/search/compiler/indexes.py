"""Hash indexes for the larger sets and dicts that rules make, such as the cells of a flood fill.

Their items lie in an array that only grows at its end. An index is built in the arena when that is
first searched, and is found again by the array's address. Removing any item drops them all.
"""

from brushfire.search.compiler import ir, memory, registers, shapes
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.driver import ARENA_BYTES
from brushfire.search.compiler.values import Array, Const, Value
from brushfire.search.states import classes
from brushfire.search.states.numbers import Number
from brushfire.search.states.records import Record
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Type

_LEAST_INDEXED, _MOST_KEPT = 24, 8

# An index is its forerunner, the array's address, the items indexed, a mask, and then a table of
# item numbers plus one. Where the words are `%floats`, a zero's sign is ignored.
_SEARCH = f"""
define internal i64 @index.word(ptr %item, i64 %at, i1 %floats) alwaysinline nounwind {{
  %place = getelementptr i64, ptr %item, i64 %at
  %word = load i64, ptr %place
  %is.minus.zero = icmp eq i64 %word, -9223372036854775808
  %is.zero = and i1 %is.minus.zero, %floats
  %plain = select i1 %is.zero, i64 0, i64 %word
  ret i64 %plain
}}

define internal ptr @index.place(ptr %index, ptr %items, i64 %width, ptr %key, i1 %floats)
    nounwind {{
entry:
  %mask.at = getelementptr i64, ptr %index, i64 3
  %mask = load i64, ptr %mask.at
  %table = getelementptr i64, ptr %index, i64 4
  br label %mix
mix:
  %at = phi i64 [0, %entry], [%at.next, %mix]
  %hash = phi i64 [0, %entry], [%hash.next, %mix]
  %word = call i64 @index.word(ptr %key, i64 %at, i1 %floats)
  %both = xor i64 %hash, %word
  %spread = mul i64 %both, -7046029254386353131
  %high = lshr i64 %spread, 32
  %hash.next = xor i64 %spread, %high
  %at.next = add i64 %at, 1
  %is.mixed = icmp eq i64 %at.next, %width
  br i1 %is.mixed, label %begin, label %mix
begin:
  %again = mul i64 %hash.next, -7046029254386353131
  %home = lshr i64 %again, 36
  br label %probe
probe:
  %cursor = phi i64 [%home, %begin], [%cursor.next, %differs]
  %slot = and i64 %cursor, %mask
  %place = getelementptr i32, ptr %table, i64 %slot
  %held = load i32, ptr %place
  %is.free = icmp eq i32 %held, 0
  br i1 %is.free, label %done, label %look
look:
  %plus.one = zext i32 %held to i64
  %number = sub i64 %plus.one, 1
  %offset = mul i64 %number, %width
  %item = getelementptr i64, ptr %items, i64 %offset
  br label %compare
compare:
  %column = phi i64 [0, %look], [%column.next, %agrees]
  %a = call i64 @index.word(ptr %item, i64 %column, i1 %floats)
  %b = call i64 @index.word(ptr %key, i64 %column, i1 %floats)
  %is.same = icmp eq i64 %a, %b
  br i1 %is.same, label %agrees, label %differs
agrees:
  %column.next = add i64 %column, 1
  %is.whole = icmp eq i64 %column.next, %width
  br i1 %is.whole, label %done, label %compare
differs:
  %cursor.next = add i64 %cursor, 1
  br label %probe
done:
  ret ptr %place
}}

define internal i64 @index.find(ptr %run, ptr %items, i64 %count, i64 %width, ptr %key, i1 %floats)
    noinline nounwind {{
entry:
  %newest.at = getelementptr i64, ptr %run, i64 {ir.INDEXES}
  %newest = load ptr, ptr %newest.at
  br label %seek
seek:
  %old = phi ptr [%newest, %entry], [%forerunner, %other]
  %tried = phi i64 [0, %entry], [%tried.next, %other]
  %is.end = icmp eq ptr %old, null
  %is.far = icmp eq i64 %tried, {_MOST_KEPT}
  %is.absent = or i1 %is.end, %is.far
  br i1 %is.absent, label %make, label %try
try:
  %owner.at = getelementptr i64, ptr %old, i64 1
  %owner = load ptr, ptr %owner.at
  %is.ours = icmp eq ptr %owner, %items
  br i1 %is.ours, label %measure, label %other
other:
  %forerunner = load ptr, ptr %old
  %tried.next = add i64 %tried, 1
  br label %seek
measure:
  %old.mask.at = getelementptr i64, ptr %old, i64 3
  %old.mask = load i64, ptr %old.mask.at
  %twice = shl i64 %count, 1
  %is.roomy = icmp ule i64 %twice, %old.mask
  br i1 %is.roomy, label %update, label %make
make:
  %zeros = call i64 @llvm.ctlz.i64(i64 %count, i1 false)
  %shift = sub i64 %zeros, 2
  %mask = lshr i64 -1, %shift
  %table.bytes = shl i64 %mask, 2
  %bytes = add i64 %table.bytes, 36
  %new = load ptr, ptr %run
  %rest = getelementptr i8, ptr %new, i64 %bytes
  %end.at = getelementptr i64, ptr %run, i64 {ir.ARENA_END}
  %end = load ptr, ptr %end.at
  %is.full = icmp ugt ptr %rest, %end
  br i1 %is.full, label %full, label %clear
full:
  ret i64 -2
clear:
  store ptr %rest, ptr %run
  call void @llvm.memset.p0.i64(ptr %new, i8 0, i64 %bytes, i1 0)
  store ptr %newest, ptr %new
  %new.owner = getelementptr i64, ptr %new, i64 1
  store ptr %items, ptr %new.owner
  %new.mask = getelementptr i64, ptr %new, i64 3
  store i64 %mask, ptr %new.mask
  store ptr %new, ptr %newest.at
  br label %update
update:
  %index = phi ptr [%old, %measure], [%new, %clear]
  %indexed.at = getelementptr i64, ptr %index, i64 2
  br label %more
more:
  %indexed = load i64, ptr %indexed.at
  %is.current = icmp sge i64 %indexed, %count
  br i1 %is.current, label %search, label %add
add:
  %offset = mul i64 %indexed, %width
  %item = getelementptr i64, ptr %items, i64 %offset
  %free = call ptr @index.place(ptr %index, ptr %items, i64 %width, ptr %item, i1 %floats)
  %indexed.next = add i64 %indexed, 1
  %entry.number = trunc i64 %indexed.next to i32
  store i32 %entry.number, ptr %free
  store i64 %indexed.next, ptr %indexed.at
  br label %more
search:
  %place = call ptr @index.place(ptr %index, ptr %items, i64 %width, ptr %key, i1 %floats)
  %held = load i32, ptr %place
  %plus.one = zext i32 %held to i64
  %number = sub i64 %plus.one, 1
  %is.within = icmp slt i64 %number, %count
  %answer = select i1 %is.within, i64 %number, i64 -1
  ret i64 %answer
}}
"""


def _is_its_words(kind: Type) -> bool:
    """Tell whether two values of a type are equal just when their words are."""
    if isinstance(kind, Symbol):
        return all(type(each) is str or classes.has_identity(type(each)) for each in kind.members)
    if isinstance(kind, Record):
        is_plain = kind.kind in (tuple, str, complex) or classes.is_named_tuple(kind.kind)
        is_plain = is_plain and kind.kind.__eq__ in (tuple.__eq__, str.__eq__, complex.__eq__)
        return is_plain and all(map(_is_its_words, kind.items))
    return isinstance(kind, Number)


def may_serve(cx: Context, items: Value, key: Value) -> str:
    """Return the condition that an index should be used to find a key among distinct items."""
    if not isinstance(items, Array) or not _is_its_words(items.item):
        return "false"
    words = set(memory.word_types(cx, items.item))
    if len(words) != 1 or shapes.join(items.item, shapes.item_type(cx, (key,))) != items.item:
        return "false"
    if (is_long := registers.test(cx, ">=", items.length, Const(_LEAST_INDEXED))) == "false":
        return is_long
    code = cx.code  # memory on the stack is used again, but an address in the arena is not
    end = code.load("i64", "%run", 8 * ir.ARENA_END)
    back = code.get(f"sub i64 {end}, {code.get(f'ptrtoint ptr {items.address} to i64')}")
    return registers.every(cx, [is_long, code.get(f"icmp ule i64 {back}, {ARENA_BYTES}")])


def position(cx: Context, items: Value, key: Value) -> Value:
    """Return the place of a key, or -1."""
    assert isinstance(items, Array)
    size, has_floats = memory.size_of(cx, items.item), "double" in memory.word_types(cx, items.item)
    memory.store(cx, key, items.item, sought := cx.code.local(f"[{size} x i8]"))
    cx.use("declare i64 @llvm.ctlz.i64(i64, i1)")
    cx.use(_SEARCH)
    found = cx.code.get(
        f"call i64 @index.find(ptr %run, ptr {items.address},"
        f" i64 {registers.word(cx, items.length)}, i64 {size // 8},"
        f" ptr {sought}, i1 {int(has_floats)})"
    )
    cx.guard(cx.code.get(f"icmp eq i64 {found}, -2"), memory.TOO_MANY_ITEMS)
    return registers.from_word(cx, found, (-1, registers.MOST_ITEMS))


def drop(cx: Context) -> None:
    """Forget all indexes, as an array has lost an item."""
    cx.code.store("ptr", "null", "%run", 8 * ir.INDEXES)
