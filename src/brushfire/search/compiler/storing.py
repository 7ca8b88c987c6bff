"""A value as the slots of a type: exactly, for a state, or by Python's equality, for a key."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from brushfire.search.compiler import constants, heap, memory, order, registers, shapes, signs
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.refusals import Constant
from brushfire.search.compiler.values import (
    Array,
    Choice,
    Const,
    Mask,
    Record,
    Ref,
    Unknown,
    Value,
    Variant,
    width_for,
)
from brushfire.search.states import numbers, records, symbols, tree
from brushfire.search.states.classes import has_identity, things_in
from brushfire.search.states.dicts import Dict
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import MOST_BITS, Bits, SortedSet
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter, codes_of
from brushfire.search.states.tree import Sight, Type, Union

_MOST_WRITTEN_OUT = 24
_SORT_ROWS = """
define internal void @sort.rows(ptr %rows, i64 %count, i64 %width) nounwind {
entry:
  br label %next
next:
  %sorted = phi i64 [1, %entry], [%more, %placed]
  %is.done = icmp sge i64 %sorted, %count
  br i1 %is.done, label %done, label %sink
sink:
  %at = phi i64 [%sorted, %next], [%above, %swapped]
  %above = sub i64 %at, 1
  %offset = mul i64 %above, %width
  %first = getelementptr i64, ptr %rows, i64 %offset
  %second = getelementptr i64, ptr %first, i64 %width
  br label %compare
compare:
  %column = phi i64 [0, %sink], [%column.next, %tied]
  %a.at = getelementptr i64, ptr %first, i64 %column
  %b.at = getelementptr i64, ptr %second, i64 %column
  %a = load i64, ptr %a.at
  %b = load i64, ptr %b.at
  %is.tie = icmp eq i64 %a, %b
  br i1 %is.tie, label %tied, label %differ
tied:
  %column.next = add i64 %column, 1
  %is.same = icmp eq i64 %column.next, %width
  br i1 %is.same, label %placed, label %compare
differ:
  %is.ordered = icmp slt i64 %a, %b
  br i1 %is.ordered, label %placed, label %swap
swap:
  %word = phi i64 [0, %differ], [%word.next, %swap]
  %x.at = getelementptr i64, ptr %first, i64 %word
  %y.at = getelementptr i64, ptr %second, i64 %word
  %x = load i64, ptr %x.at
  %y = load i64, ptr %y.at
  store i64 %y, ptr %x.at
  store i64 %x, ptr %y.at
  %word.next = add i64 %word, 1
  %is.whole = icmp eq i64 %word.next, %width
  br i1 %is.whole, label %swapped, label %swap
swapped:
  %is.top = icmp eq i64 %above, 0
  br i1 %is.top, label %placed, label %sink
placed:
  %more = add i64 %sorted, 1
  br label %next
done:
  ret void
}
"""


def store_state(cx: Context, kind: Type, value: Value, address: str, miss: str) -> None:
    """Write a value's slots, or go to the label `miss` if the type does not hold it."""
    if heap.DEEP_COPIES in cx.plans.facts:
        heap.begin_walk(cx)
    _Storing(cx, miss, True, cx.unit.hints).store(kind, value, address)


def store_equal(
    cx: Context, kind: Type, value: Value, address: str, miss: str, gives_hints: bool = False
) -> None:
    """Write the slots of the value of an erased type that equals this one, or go to `miss`."""
    _Storing(cx, miss, False, cx.unit.key_hints if gives_hints else None).store(
        kind, value, address
    )


class _Storing:
    def __init__(
        self, cx: Context, miss: str, is_exact: bool, hints: dict[Type, Type] | None
    ) -> None:
        self.hints = hints
        self.cx, self.code, self.miss, self.is_exact = cx, cx.code, miss, is_exact

    def miss_if(self, condition: str = "true") -> None:
        self.code.branch_if(condition, self.miss)

    def hint(self, kind: Type, wider: Type) -> None:
        """Say that a part of the state's type will have to widen, before that costs a compile."""
        if self.hints is not None:
            self.hints[kind] = tree.join(self.hints.get(kind, kind), wider)

    def store(self, kind: Type, value: Value, address: str) -> None:
        cx = self.cx
        if isinstance(value, Unknown):
            raise value.error
        if (loaded := cx.loaded.get(id(value))) and loaded[1] == kind:
            self.code.copy(address, loaded[2], 8 * kind.slots)
            return
        if isinstance(value, Const | Choice):
            value = self.chosen(kind, value)
        if isinstance(value, Variant):
            for option in memory.each_option(cx, value):
                self.store(kind, option, address)
            return
        options = tree.options_of(kind)
        if (tag := self.option_for(options, value)) is None:
            self.mismatch(kind, value)
            return
        if isinstance(kind, Union):
            self.code.clear(address, 8 * kind.slots)
            self.code.store("i64", tag, address)
            address = self.code.at(address, 8 * kind.places[tag].start)
        _STORERS[type(options[tag])](self, options[tag], value, address)

    def chosen(self, kind: Type, value: Const | Choice) -> Value:
        cx = self.cx
        options = value.options if isinstance(value, Choice) else (value.value,)
        classes = constants.classes_of(cx, options)
        if not self.is_exact and any(issubclass(each, Enum | np.str_) for each in classes):
            plain = constants.mapped(cx, options, "plain", symbols.plain)
            value = constants.choice(cx, getattr(value, "index", Const(0)), plain)  # type: ignore[assignment]
        if not isinstance(value, Choice):
            return value
        is_symbol = isinstance(constants.type_of(cx, value.options), Symbol)
        return value if is_symbol and isinstance(kind, Symbol) else constants.by_class(cx, value)

    def option_for(self, options: tuple[Type, ...], value: Value) -> int | None:
        if isinstance(value, Choice) and len(options) == 1 and isinstance(options[0], Symbol):
            return 0
        own = class_of(value)
        wanted: list[Any] = [own]
        if not self.is_exact and (own in numbers.NUMBERS or own is complex):
            wanted = [int, float, complex]
        elif not self.is_exact:
            wanted += [tuple] * issubclass(own, tuple) + [set, frozenset] * (
                own in (set, frozenset)
            )
        kinds = [getattr(option, "kind", type(option)) for option in options]
        is_constant = isinstance(value, Const | Choice) and own not in numbers.NUMBERS
        wanted += [Letter] + [Symbol] * (own is str or is_constant)
        found = [tag for each in wanted for tag, kind in enumerate(kinds) if kind is each]
        if len(found) > 1 and isinstance(held := self.attributes(value), Record):
            found.sort(key=lambda tag: getattr(options[tag], "names", None) != held.names)
        return found[0] if found else None

    def attributes(self, value: Value) -> Value | None:
        is_object = isinstance(value, Record | Ref) and value.kind.__module__ != "builtins"
        return heap.fields(self.cx, value) if is_object else None

    def mismatch(self, kind: Type, value: Value) -> None:
        own = class_of(value)
        if isinstance(value, Ref) and has_identity(own):
            if self.is_exact:
                self.cx.refuse(
                    f"makes a {own.__name__}, which has no __eq__ and so never equals another",
                    "give key= a function that returns what makes two states the same",
                )
            heap.require_own_identity(self.cx, value)
            if value.sites & self.cx.plans.copies:  # a copy from a state is not the object itself
                raise Constant(own)
        if own in (bool, int):
            self.hint(kind, numbers.Number(own, (0, 1)))
        elif isinstance(value, Const) and own is str:
            self.hint(kind, Symbol([value.value]))
        self.miss_if()

    def number(self, kind: numbers.Number, value: Value, address: str) -> None:
        cx, code = self.cx, self.code
        if class_of(value) is complex:
            value, imaginary = memory.separate(cx, value, 2)
            self.miss_if(code.get(f"fcmp one double {registers.operand(cx, imaginary)}, 0.0"))
        if self.is_exact and kind.kind in numbers.FLOATS:
            self.sign(kind, value, address)
        if kind.span is None:
            number = registers.operand(cx, value)
            if not registers.is_float(value):
                cx.guard(registers.outside(cx, value, -(2**53), 2**53), "a key was too large")
                number = code.get(f"sitofp i64 {registers.word(cx, value)} to double")
            number = number if self.is_exact else code.get(f"fadd double {number}, 0.0")  # no -0.0
            code.store("double", number, address)
            return
        if registers.is_float(value):
            number = registers.operand(cx, value)
            whole = cx.intrinsic("i64", "fptosi.sat.i64.f64", f"double {number}")
            back = code.get(f"sitofp i64 {whole} to double")
            self.miss_if(code.get(f"fcmp une double {back}, {number}"))
            value = registers.from_word(cx, whole)
            if not -(2**62) < kind.span[0] <= kind.span[1] < 2**62:
                cx.guard(registers.outside(cx, value, -(2**62), 2**62), "a key was too large")
        registers.require_fit(cx, *kind.span)
        self.miss_if(registers.outside(cx, value, *kind.span))
        if isinstance(value, Const):
            slots: list[int] = []
            if kind.span[0] <= value.value <= kind.span[1]:
                kind.put(value.value, slots)
            code.store_words(slots, address)
            return
        limbs, rest = [], registers.operand(cx, value)
        for _ in range(1, kind.limbs):
            limbs.append(code.get(f"and {cx.int} {rest}, {numbers.LIMB_MASK}"))
            rest = code.get(f"ashr {cx.int} {rest}, {numbers.LIMB_BITS}")
        code.store_words(
            [code.resized(each, cx.bits, 64) for each in (rest, *limbs[::-1])], address
        )

    def sign(self, kind: numbers.Number, value: Value, address: str) -> None:
        """See to a float that may be -0.0."""
        is_minus_zero = signs.is_minus_zero(self.cx, value)
        if not kind.is_signed:
            self.miss_if(is_minus_zero)
        elif kind.span:
            self.code.store("i64", self.code.get(f"zext i1 {is_minus_zero} to i64"), address, 8)

    def place(self, place: Value, address: str) -> None:
        self.miss_if(registers.test(self.cx, "<", place, Const(0)))
        self.code.store("i64", registers.word(self.cx, place), address)

    def symbol(self, kind: Symbol, value: Value, address: str) -> None:
        from brushfire.search.compiler import lookups

        cx = self.cx
        if isinstance(value, Const | Choice):
            options = value.options if isinstance(value, Choice) else (value.value,)
            if self.hints is not None and (names := _symbols_among(options)):
                self.hint(kind, Symbol(names))
            self.place(memory.place_among(cx, value, kind), address)
            return
        words = cx.world.once("names", kind, lambda: tuple(map(_name, kind.members)))
        if self.hints is not None and memory.length_of(cx, memory.as_tuple(cx, value)) != Const(1):
            self.hint(kind, tree.infer([w for w in words if w is not None], Sight(spells=True)))
        self.place(lookups.position(cx, Const(words), value), address)

    def letter(self, kind: Letter, value: Value, address: str) -> None:
        cx = self.cx
        if isinstance(value, Const):
            self.hint(kind, Letter(chr(value.value)))
            self.place(Const(kind.alphabet.find(chr(value.value))), address)
            return
        if not kind.alphabet:
            self.miss_if()
            return
        low, high = ord(min(kind.alphabet)), ord(max(kind.alphabet))

        def places() -> Any:
            table = np.full(high - low + 1, -1)
            table[codes_of(kind.alphabet) - low] = np.arange(len(kind.alphabet))
            return table

        self.miss_if(registers.outside(cx, value, low, high))
        index = registers.unchecked(cx, "-", registers.within(value, low, high), Const(low))
        self.place(constants.integer(cx, index, cx.world.once("places", kind, places)), address)

    def held(self, value: Value) -> Value:
        """Return what a value holds. Python would keep a state's lists, so they are sealed."""
        cx, own = self.cx, class_of(value)
        if isinstance(value, Ref) and self.is_exact:
            heap.seal(cx, value)
            if heap.DEEP_COPIES in cx.plans.facts:
                heap.visit(cx, value)
        is_container = own in heap.LISTS or own is set or issubclass(own, dict)
        return heap.contents(cx, value) if isinstance(value, Ref) or is_container else value

    def record(self, kind: records.Record, value: Value, address: str) -> None:
        cx = self.cx
        if kind.kind is complex:
            is_complex = class_of(value) is complex
            self.parts(
                kind, memory.separate(cx, value, 2) if is_complex else (value, Const(0.0)), address
            )
        elif kind.names is None:
            self.items(kind, memory.as_tuple(cx, self.held(value)), address)
        elif isinstance(value, Const | Choice) and not constants.as_record(cx, value):
            from brushfire.search.compiler import attributes

            if has_identity(kind.kind):
                raise Constant(kind.kind)
            self.parts(kind, tuple(attributes.held(cx, value, n) for n in kind.names), address)
        else:
            self.fields(kind, heap.fields(cx, self.held(value)), address)

    def fields(self, kind: records.Record, held: Value, address: str) -> None:
        if isinstance(held, Variant):
            for option in memory.each_option(self.cx, held):
                self.fields(kind, option, address)
            return
        assert isinstance(held, Record)
        own = dict(zip(held.names or (), held.items, strict=True))
        if held.names == kind.names or (not self.is_exact and own.keys() >= set(kind.names or ())):
            self.parts(kind, tuple(own[name] for name in kind.names or ()), address)
        else:
            self.miss_if()

    def parts(self, kind: records.Record, parts: tuple[Value, ...], address: str) -> None:
        offset = 0
        for item, part in zip(kind.items, parts, strict=True):
            if kind.kind is complex and not self.is_exact:
                self.number(item, part, self.code.at(address, offset))  # type: ignore[arg-type]
            else:
                self.store(item, part, self.code.at(address, offset))
            offset += 8 * item.slots

    def items(self, kind: Type, items: Value, address: str) -> None:
        cx = self.cx
        if isinstance(items, Array) and items.is_shuffled and not isinstance(kind, SortedSet):
            order.refuse(cx)
        length = memory.length_of(cx, items)
        is_separate = isinstance(items, Record) or (
            isinstance(length, Const) and length.value <= _MOST_WRITTEN_OUT
        )
        if isinstance(kind, records.Record) and (
            not kind.is_uniform or len(kind.items) <= _MOST_WRITTEN_OUT or is_separate
        ):
            self.miss_if(misfits := registers.test(cx, "!=", length, Const(len(kind.items))))
            if misfits != "true":
                self.parts(kind, memory.separate(cx, items, len(kind.items)), address)
            return
        kind = Sequence.of(kind)
        self.miss_if(
            misfits := registers.outside(cx, length, kind.capacity * kind.is_fixed, kind.capacity)
        )
        if misfits == "true":
            return
        size = 8 * kind.item.slots
        if not kind.is_fixed:
            self.code.store("i64", registers.word(cx, length), address)
            self.code.clear(address := self.code.at(address, 8), size * kind.capacity)
        if isinstance(items, Record) or length == Const(0):
            for place, item in enumerate(memory.separate(cx, items, 0)):
                self.store(kind.item, item, self.code.at(address, size * place))
            return
        with memory.counting(cx, length) as index:
            at = f"i64 {registers.word(cx, index)}"
            target = self.code.get(f"getelementptr [{size} x i8], ptr {address}, {at}")
            self.store(kind.item, memory.item_at(cx, items, index), target)

    def sequence(self, kind: Sequence, value: Value, address: str) -> None:
        self.items(kind, memory.as_tuple(self.cx, self.held(value)), address)

    def sorted_set(self, kind: SortedSet, value: Value, address: str) -> None:
        held = self.held(value)
        for each in memory.each_option(self.cx, held) if isinstance(held, Variant) else [held]:
            self.items(kind, memory.as_tuple(self.cx, each), address)
        if kind.item.slots and kind.capacity > 1:
            self.cx.use(_SORT_ROWS)
            rows, count = self.code.at(address, 8), self.code.load("i64", address)
            self.code.do(f"call void @sort.rows(ptr {rows}, i64 {count}, i64 {kind.item.slots})")

    def bits(self, kind: Bits, value: Value, address: str) -> None:
        cx, held = self.cx, self.held(value)
        if isinstance(held, Variant):
            for option in memory.each_option(cx, held):
                self.bits(kind, option, address)
            return
        if self.is_exact:
            self.check_members(kind, held)
            signs.leave_at_minus_zero(cx, held, self.miss)
        mask = Mask(kind.universe, memory.mask_in(cx, held, kind.universe, self.miss))
        if kind.capacity < len(kind.universe):
            self.miss_if(registers.test(cx, ">", memory.bit_count(cx, mask), Const(kind.capacity)))
        if kind.universe:
            self.code.store(f"i{width_for(kind.universe)}", mask.register, address)

    def check_members(self, kind: Bits, held: Value) -> None:
        """Bits cannot tell 1 from True, so a state's set must have items of the usual classes."""
        cx = self.cx
        if isinstance(held, Mask | Const):
            members = held.universe if isinstance(held, Mask) else cx.world.items(held.value)
            own = constants.type_of(cx, members)
            count = len({*kind.universe, *members})
            if len(kind.universe) < count <= MOST_BITS and not signs.has_minus_zero(members):
                self.hint(kind, Bits(kind.kind, kind.universe + members, kind.capacity))
        else:
            own = memory.item_type(cx, memory.as_tuple(cx, held))
            if (wider := _with_symbols(kind.item, own)) != kind.item:
                more = kind.universe + tuple(wider.everything(MOST_BITS) or ())
                self.hint(kind, Bits(kind.kind, more, kind.capacity))
        if shapes.mixes_equals(kind.item, own):
            cx.refuse("puts things in one set that are equal across types", "keep to one type")

    def dictionary(self, kind: Dict, value: Value, address: str) -> None:
        keys, values, factory = memory.separate(self.cx, self.held(value), 3)
        self.items(kind.keys, keys, address)
        self.items(kind.values, values, self.code.at(address, 8 * kind.keys.slots))
        self.store(kind.factory, factory, self.code.at(address, 8 * (kind.slots - 1)))


def _symbols_among(options: tuple[Any, ...]) -> list[Any]:
    """Return the constants that a state would hold as symbols, and objects' neighbours."""
    names = [each for each in options if each is None or isinstance(each, str | Enum)]
    kinds = {kind for kind in map(type, options) if has_identity(kind)}
    objects = tuple(each for each in options if type(each) in kinds)
    return [*names, *objects, *(each for each in things_in(objects) if type(each) in kinds)]


def _with_symbols(kind: Type, other: Type) -> Type:
    """Return a type with the symbols that another has in the same places."""
    if isinstance(kind, Symbol) and isinstance(other, Symbol):
        return Symbol([*kind.members, *_symbols_among(other.members)])
    if (
        isinstance(kind, records.Record)
        and isinstance(other, records.Record)
        and len(kind.items) == len(other.items)
    ):
        return replace(kind, items=tuple(map(_with_symbols, kind.items, other.items)))
    return kind


def _name(member: Any) -> str | None:
    return member if type(member) is str else None


_STORERS: dict[type, Callable[[_Storing, Any, Value, str], None]] = {
    numbers.Number: _Storing.number,
    Symbol: _Storing.symbol,
    Letter: _Storing.letter,
    records.Record: _Storing.record,
    Sequence: _Storing.sequence,
    SortedSet: _Storing.sorted_set,
    Bits: _Storing.bits,
    Dict: _Storing.dictionary,
}
