"""Real calls, for functions that call themselves and for those under `@cache`."""

import inspect
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from types import CodeType

from brushfire.search.compiler import flow, heap, ir, memory, operators, order, packing, shapes
from brushfire.search.compiler.context import Activation, Context
from brushfire.search.compiler.driver import MEMO_BYTES
from brushfire.search.compiler.refusals import DeadEnd
from brushfire.search.compiler.status import DONE
from brushfire.search.compiler.values import Value
from brushfire.search.states.tree import NOTHING, Type, within

Translate = Callable[[Context, Value, Sequence[Value]], Value]

STACK_BYTES = 1 << 20
_FIRST_MEMO_BITS = 10
_DEEPEST = 900  # Python's own limit is near


def _widened(cx: Context, name: Hashable, kind: Type) -> Type:
    old = cx.plans.signatures.get(name, NOTHING)
    new = cx.plans.signatures[name] = shapes.general(shapes.join(old, shapes.general(kind)))
    cx.unit.is_stale |= new != old
    return new


def call(
    cx: Context,
    code: CodeType,
    translate: Translate,
    function: Value,
    parameters: Sequence[Value],
    is_cached: bool,
) -> Value:
    """Translate a call. The function is translated once, for the types of all its calls."""
    name, is_generator = (id(code), is_cached), bool(code.co_flags & inspect.CO_GENERATOR)
    given = cx.record(tuple, [function, *parameters])
    if is_cached:
        operators.require_hashable(cx, key := cx.record(tuple, list(parameters)))
        heap.seal_all(cx, key)  # after a change to an object, Python would give the old answer
    takes = _widened(cx, (name, "takes"), shapes.type_of(cx, given))
    if is_generator and (is_cached or heap.may_hold_things(takes)):
        cx.refuse(
            f"calls {code.co_name}(), a generator that is cached, or recurs and shares a list",
            "let it return a list",
        )
    how = order.WRITE if (name, "writes") in cx.plans.facts else order.READ
    for site in (s for part in within(takes) if isinstance(part, shapes.Box) for s in part.sites):
        order.note(cx, order.Boxes(heap.leader(cx, site), frozenset([site])), how)
    memory.store(cx, given, takes, inputs := cx.code.local(f"[{memory.size_of(cx, takes)} x i8]"))
    if name not in cx.unit.functions:
        _define(cx, code, name, translate, len(parameters))
    gives = cx.plans.signatures.get((name, "gives"), NOTHING)
    outputs = cx.code.local(f"[{memory.size_of(cx, gives)} x i8]")
    cx.code.call(cx.unit.functions[name].name, inputs, outputs)
    result = memory.load(cx, gives, outputs)
    return cx.call(iter, result) if is_generator else result


def _define(
    caller: Context, code: CodeType, name: tuple[int, bool], translate: Translate, count: int
) -> None:
    unit, is_cached = caller.unit, name[1]
    function = unit.functions[name] = ir.Function(
        f"call{len(unit.functions)}", "%inputs", "%outputs"
    )
    function.inlining = ""
    cx = caller.beside(function, Activation(code.co_filename, code.co_firstlineno, site=name))
    takes, gives = (cx.plans.signatures.get((name, part), NOTHING) for part in ("takes", "gives"))
    memo = None
    if is_cached and gives != NOTHING and _is_flat(cx, takes) and _is_flat(cx, gives):
        memo = _Memo(cx, memory.size_of(cx, takes) // 8, memory.size_of(cx, gives) // 8)
        memo.recall()
    _descend(cx, not is_cached)
    with order.watching(cx) as watch, suppress(DeadEnd):
        callee, *parameters = memory.separate(cx, memory.load(cx, takes, "%inputs"), count + 1)
        result = translate(cx, callee, parameters)
        if code.co_flags & inspect.CO_GENERATOR:
            result = cx.call(list, result)
        if is_cached:
            heap.seal_all(cx, result)
        memory.store(
            cx, result, _widened(cx, (name, "gives"), shapes.type_of(cx, result)), "%outputs"
        )
        if memo:
            memo.keep()
        _add_depth(cx, -(not is_cached))
        function.do(f"ret i32 {DONE}")
    if watch.changed():
        unit.learn((name, "writes"))


def _is_flat(cx: Context, kind: Type) -> bool:
    return "ptr" not in memory.word_types(cx, kind)


def _add_depth(cx: Context, change: int) -> str:
    depth = cx.code.get(f"add i64 {cx.code.load('i64', '%run', 8 * ir.DEPTH)}, {change}")
    cx.code.store("i64", depth, "%run", 8 * ir.DEPTH)
    return depth


def _descend(cx: Context, counts: bool) -> None:
    """Guard the stack. Python's cache is warm where this one is cold, so cached calls go deeper."""
    code, reason = cx.code, "a function called itself too deeply"
    here, top = (code.get(f"ptrtoint ptr {each} to i64") for each in (code.local("i64"), "%run"))
    cx.guard(code.get(f"icmp sgt i64 {code.get(f'sub i64 {top}, {here}')}, {STACK_BYTES}"), reason)
    cx.guard(code.get(f"icmp sgt i64 {_add_depth(cx, int(counts))}, {_DEEPEST}"), reason)
    flow.burn_fuel(cx)


class _Memo:
    """One thread's hash table of results. A row is a flag, the arguments and the result.

    Two words come first: the rows in use, and how often it has doubled. When half full it begins
    afresh at twice the size, since all that it held can be computed again.
    """

    def __init__(self, cx: Context, key_words: int, result_words: int) -> None:
        self.code, self.key_words, self.result_words = cx.code, key_words, result_words
        self.size = 8 * (1 + key_words + result_words)
        self.doublings = ((MEMO_BYTES - 16) // self.size).bit_length() - 1 - _FIRST_MEMO_BITS
        self.base = cx.code.at(cx.code.load("ptr", "%run", 8 * ir.MEMO), MEMO_BYTES * cx.unit.memos)
        cx.unit.memos += 1

    def _find(self) -> tuple[str, str, str]:
        """Return the row for the arguments, whether it is in use, and the number of rows."""
        code, keys = self.code, self.code.load_words("%inputs", self.key_words)
        bits = code.get(f"add i64 {code.load('i64', self.base, 8)}, {_FIRST_MEMO_BITS}")
        rows, first = code.get(f"shl i64 1, {bits}"), code.at(self.base, 16)
        home = code.get(f"lshr i64 {packing.hashed(code, keys)}, {code.get(f'sub i64 64, {bits}')}")
        code.store("i64", home, cursor := code.local("i64"))
        code.go_on_at(head := code.label())
        place = code.get(f"and i64 {code.load('i64', cursor)}, {code.get(f'sub i64 {rows}, 1')}")
        row = code.get(f"getelementptr [{self.size} x i8], ptr {first}, i64 {place}")
        flag, *held = code.load_words(row, 1 + self.key_words)
        others = [code.get(f"icmp ne i64 {a}, {b}") for a, b in zip(held, keys, strict=True)]
        is_used = code.get(f"icmp ne i64 {flag}, 0")
        code.store("i64", code.get(f"add i64 {place}, 1"), cursor)
        code.branch_if(code.get(f"and i1 {is_used}, {code.fold('or i1', others, 'false')}"), head)
        return row, is_used, rows

    def recall(self) -> None:
        code = self.code
        row, is_used, _ = self._find()
        with code.when(is_used, rejoin=False):
            code.copy("%outputs", code.at(row, 8 + 8 * self.key_words), 8 * self.result_words)
            code.do(f"ret i32 {DONE}")

    def keep(self) -> None:
        code = self.code
        row, _, rows = self._find()
        code.store("i64", 1, row)
        code.copy(code.at(row, 8), "%inputs", 8 * self.key_words)
        code.copy(code.at(row, 8 + 8 * self.key_words), "%outputs", 8 * self.result_words)
        code.store("i64", count := code.get(f"add i64 {code.load('i64', self.base)}, 1"), self.base)
        with code.when(code.get(f"icmp sgt i64 {code.get(f'shl i64 {count}, 1')}, {rows}")):
            code.clear(code.at(self.base, 16), code.get(f"mul i64 {rows}, {self.size}"))
            doublings = code.load("i64", self.base, 8)
            may_grow = code.get(f"icmp slt i64 {doublings}, {self.doublings}")
            more = code.get(f"add i64 {doublings}, {code.get(f'zext i1 {may_grow} to i64')}")
            code.store_words([0, more], self.base)
