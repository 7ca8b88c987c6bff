"""The operations on memory: objects, arrays and bytes."""

from typing import Any

from brushfire.compiler.backend.builder import Word
from brushfire.compiler.backend.layout import CHANGED_BIT, SEALED_BIT
from brushfire.compiler.backend.registers import WORD, RegisterWriter, Words
from brushfire.compiler.ir import context
from brushfire.compiler.ir.form import Op, Value
from brushfire.compiler.program.refusals import Obstacle
from brushfire.compiler.types.heap import is_same

TOO_MUCH_MEMORY = Obstacle("", 0, "one state needed too much memory")
_MOST_ITEMS = 1 << 40


class MemoryWriter(RegisterWriter):
    """Each read and write is tagged with its field, so that LLVM can keep others in registers."""

    # Objects

    def _new(self, op: Op) -> Words:
        shape = self.layouts.shape(op.type)
        address = self.converter.allocate(8 * shape.size, shape.has_addresses)
        if shape.has_flags:
            self.code.store(WORD, [0], address, 0, self.module.tag(op.type, None))
        return (address,)

    def _statics(self, op: Op) -> Words:
        self.module.statics = op.type
        return self.code.load(("ptr",), "%run", context.STATICS)

    def _get(self, op: Op, thing: Value) -> Words:
        if (known := self.code.escapes.field(self.word(thing), op.detail)) is not None:
            return known
        place, tag = (
            self.layouts.shape(thing.type).places[op.detail],
            self.module.tag(thing.type, op.detail),
        )
        words = self.code.load(self.layouts.words(op.type), self.word(thing), place, tag)
        self.code.escapes.read(self.word(thing), op.detail, words)
        return words

    def _set(self, op: Op, thing: Value, value: Value) -> None:
        shape, tag = self.layouts.shape(thing.type), self.module.tag(thing.type, op.detail)
        kinds = self.layouts.words(value.type)
        self.code.store(kinds, self.of(value), self.word(thing), shape.places[op.detail], tag)
        if thing.type.is_users:
            self._raise_flag(thing, shape.bit(op.detail))

    def _initialise(self, op: Op, thing: Value, value: Value) -> None:
        address, words, name = self.word(thing), self.of(value), op.detail
        is_final = (thing.type.leader, name) not in self.module.plan.reassigned
        if not (is_final and self.code.escapes.initialise(address, name, words)):
            self.code.escapes.escape(words)
        place, tag = self.layouts.shape(thing.type).places[name], self.module.tag(thing.type, name)
        self.code.store_for_good(self.layouts.words(value.type), words, address, place, tag)

    def _flags(self, thing: Value) -> Word:
        return self.code.load(WORD, self.word(thing), 0, self.module.tag(thing.type, None))[0]

    def _raise_flag(self, thing: Value, flag: int) -> None:
        flags = self.code.binary("or", self._flags(thing), flag)
        self.code.store(WORD, [flags], self.word(thing), 0, self.module.tag(thing.type, None))

    def _has_flag(self, thing: Value, flag: int) -> Words:
        return (self.code.binary("icmp ne", self.code.binary("and", self._flags(thing), flag), 0),)

    def _has(self, op: Op, thing: Value) -> Words:
        return self._has_flag(thing, self.layouts.shape(thing.type).bit(op.detail))

    def _is_sealed(self, op: Op, thing: Value) -> Words:
        return self._has_flag(thing, SEALED_BIT)

    def _seal(self, op: Op, thing: Value) -> None:
        self._raise_flag(thing, SEALED_BIT)

    def _mark(self, op: Op, thing: Value) -> None:
        self._raise_flag(thing, CHANGED_BIT)

    def _changing(self, op: Op, thing: Value) -> None:
        """It is only a mark, for the analysis of loops over sets."""

    # Arrays

    def _item_words(self, array: Any) -> tuple[str, ...]:
        return self.layouts.words(self.layouts.item(array))

    def _item_at(self, array: Value, index: Word) -> Word:
        size = len(self._item_words(array.type))
        if type(index) is int:
            return self.code.at(self.word(array), size * index)
        item = self.code.get(f"getelementptr [{size} x i64], ptr {self.word(array)}, i64 {index}")
        return self.code.escapes.derive(item, self.word(array))

    def _room(self, count: Value, size: int, has_addresses: bool) -> Word:
        self._stop_when("icmp ugt", self.word(count), _MOST_ITEMS, TOO_MUCH_MEMORY)
        total = self.code.binary("mul", self.word(count), size)
        if size % 8:
            total = self.code.binary("and", self.code.binary("add", total, 7), -8)
        return self.converter.allocate(total, has_addresses)

    def _allocate(self, op: Op, count: Value) -> Words:
        has_addresses = self.layouts.has_addresses(self.layouts.item(op.type))
        return (self._room(count, 8 * len(self._item_words(op.type)), has_addresses),)

    def _offset(self, op: Op, array: Value, count: Value) -> Words:
        return (self._item_at(array, self.word(count)),)

    def _load(self, op: Op, array: Value, index: Value) -> Words:
        kinds, tag = self._item_words(array.type), self.module.tag(array.type, 0)
        address, at, word = self.word(array), self.word(index), self.code.register()
        if kinds == WORD and self.code.access("load", address, at, word, tag):
            return (word,)
        return self.code.load(kinds, self._item_at(array, at), 0, tag)

    def _store(self, op: Op, array: Value, index: Value, item: Value) -> None:
        kinds, tag = self._item_words(array.type), self.module.tag(array.type, 0)
        address, at, words = self.word(array), self.word(index), self.of(item)
        self.code.escapes.escape(words)
        if not (kinds == WORD and self.code.access("store", address, at, words[0], tag)):
            self.code.store(kinds, words, self._item_at(array, at), 0, tag)

    def _copy_items(self, op: Op, target: Value, source: Value, count: Value) -> None:
        code, kinds = self.code, self._item_words(target.type)
        old, new = self.layouts.item(source.type), self.layouts.item(target.type)
        if is_same(old, new):
            code.move(
                self.word(target),
                self.word(source),
                code.binary("mul", self.word(count), 8 * len(kinds)),
            )
            return
        before, head, index = code.lines, code.block(), code.register()
        code.do(f"br label %{head.label}")
        code.lines = head
        code.lines, after = code.fork(code.binary("icmp slt", index, self.word(count)))
        item = self.converter.convert(
            code.load(self.layouts.words(old), self._item_at(source, index)), old, new
        )
        code.store(kinds, item, self._item_at(target, index))
        ends = [(before, [0]), (code.lines, [code.binary("add", index, 1)])]
        code.do(f"br label %{head.label}")
        head.phis.append(f"{index} = {code.phi('i64', 0, ends)}")  # type: ignore[arg-type]
        code.lines = after

    # Bytes

    def _pointer(self, address: Value) -> Word:
        return self.code.pointer(self.word(address))

    def _address(self, op: Op, thing: Value) -> Words:
        return (self.code.integer(self.word(thing)),)

    def _context(self, op: Op) -> Words:
        return (self.code.integer("%run"),)

    def _stack_pointer(self, op: Op | None) -> Words:
        return (self.code.cast("ptrtoint", "ptr", self.code.cell(), "i64"),)

    def _allocate_bytes(self, op: Op, count: Value) -> Words:
        return (self.code.integer(self._room(count, 1, False)),)

    def _peek(self, op: Op, address: Value) -> Words:
        word = self.code.get(f"load i{8 * op.detail}, ptr {self._pointer(address)}, align 1")
        return (
            word if op.detail == 8 else self.code.cast("zext", f"i{8 * op.detail}", word, "i64"),
        )

    def _poke(self, op: Op, address: Value, value: Value) -> None:
        kind, word = f"i{8 * op.detail}", self.word(value)
        self.code.escapes.escape([word])
        word = word if op.detail == 8 else self.code.cast("trunc", "i64", word, kind)
        self.code.do(f"store {kind} {word}, ptr {self._pointer(address)}, align 1")

    def _copy_bytes(self, op: Op, target: Value, source: Value, count: Value) -> None:
        self.code.move(self._pointer(target), self._pointer(source), self.word(count))

    def _prefetch(self, op: Op, address: Value) -> None:
        words = self._pointer(address), 0, 3, 1  # to be read, soon, as data
        self.code.call("void", "llvm.prefetch.p0", ("ptr", "i32", "i32", "i32"), words)

    def _fill_bytes(self, op: Op, target: Value, byte: Value, count: Value) -> None:
        words = (
            self._pointer(target),
            self.code.cast("trunc", "i64", self.word(byte), "i8"),
            self.word(count),
            0,
        )
        self.code.call("void", "llvm.memset.p0.i64", ("ptr", "i8", "i64", "i1"), words)
