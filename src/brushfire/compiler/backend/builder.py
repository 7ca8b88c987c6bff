"""Writes one of LLVM's functions, instruction by instruction.

A word is the name of a register, or a Python int for a number that is known. Arithmetic on those,
and on the spans of the others, is done here, so that a branch which is decided never reaches LLVM.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from brushfire.compiler.backend.escapes import MOST_BYTES, Allocation, Escapes
from brushfire.compiler.backend.escapes import Word as Word
from brushfire.compiler.backend.layout import Kinds
from brushfire.compiler.backend.packing import Access, pack
from brushfire.compiler.backend.spans import ANY, RESULTS, Span, fits

UNDEFINED = "undef"
_STOP = "call void @stop(ptr %run, i64 {})\nunreachable"
_FOLDS: dict[str, Callable[[int, int], int]] = {
    **{"add": operator.add, "sub": operator.sub, "mul": operator.mul},
    **{"and": operator.and_, "or": operator.or_, "xor": operator.xor},
    **{"shl": operator.lshift, "icmp eq": operator.eq, "icmp ne": operator.ne},
}
_IDLE = {"mul": 1, "and": -1} | dict.fromkeys(("add", "sub", "or", "xor", "shl", "ashr", "lshr"), 0)
_COMMUTING = ("add", "mul", "and", "or", "xor")


class Abandoned(Exception):
    """What has been written since an `attempt` began is not wanted."""


def signed(number: int) -> int:
    """Return the low 64 bits of a number as a signed word."""
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


def float_word(bits: int) -> str:
    """Return the word for a float, given its bits."""
    return f"0x{bits % (1 << 64):016X}"


def aggregate(kinds: Kinds) -> str:
    """Return the type in which a function returns some words."""
    return "void" if not kinds else kinds[0] if len(kinds) == 1 else f"{{{', '.join(kinds)}}}"


def listed(kinds: Sequence[str], words: Sequence[Word]) -> str:
    """Return operands with their types."""
    return ", ".join([f"{kind} {word}" for kind, word in zip(kinds, words, strict=True)])


class Lines(list[str]):
    """The instructions under one label."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.phis: list[str] = []  # of the head of a loop, which are written last


class Builder:
    """Instructions go to the end of `lines`. `declarations` is the module's."""

    def __init__(self, declarations: dict[str, str]) -> None:
        self._declarations = declarations
        self.size, self.limit = 0, math.inf  # in registers
        self._blocks: list[Lines] = []
        self._stops: dict[int, None] = {}
        self._pointers: dict[Word, tuple[Word, int]] = {}  # integers that are addresses; offsets
        self._spans: dict[Word, Span] = {}
        self.escapes = Escapes()
        self.accesses: list[Access] = []
        self.first = self.block()  # for what is computed once, and always
        self.lines = self.block()

    def block(self) -> Lines:
        """Add an empty block."""
        self._blocks.append(Lines(f"b{len(self._blocks)}"))
        return self._blocks[-1]

    def register(self) -> str:
        """Return the name of a new register."""
        self.size += 1
        return f"%v{self.size}"

    @contextmanager
    def attempt(self, limit: float) -> Iterator[None]:
        """Lower the `limit` for a while, and take back what was written if that is `Abandoned`."""
        lines, count, outer = self.lines, len(self._blocks), self.limit
        self.lines, self.limit = self.block(), min(outer, limit)
        allocations, accessed = self.escapes.allocations.copy(), len(self.accesses)
        try:
            yield
            lines.append(f"br label %b{count}")
        except Abandoned:
            del self._blocks[count:], self.accesses[accessed:]
            self.lines, self.escapes.allocations = lines, allocations
            raise
        finally:
            self.limit = outer

    def holds(self, lines: Lines) -> bool:
        """Tell whether a block is still part of the function, just after an `attempt`."""
        return int(lines.label[1:]) < len(self._blocks)

    def cell(self) -> str:
        """Return the address of a word in the stack."""
        self.first.append(f"{(local := self.register())} = alloca i64")
        return local

    def do(self, instruction: str) -> None:
        """Add an instruction that has no result."""
        self.lines.append(instruction)

    def get(self, instruction: str) -> str:
        """Add an instruction and return its result."""
        self.size += 1
        result = f"%v{self.size}"
        self.lines.append(f"{result} = {instruction}")
        return result

    def span(self, word: Word) -> Span:
        """Return the least and the greatest value that an integer can have."""
        return (word, word) if type(word) is int else self._spans.get(word, ANY)

    def within(self, span: Span, instruction: str) -> Word:
        """Add an instruction whose result lies in a span, unless that leaves no choice."""
        return signed(span[0]) if span[0] == span[1] else self.note(self.get(instruction), span)

    def note(self, register: str, span: Span) -> str:
        """Remember the span of a register, and return it."""
        if fits(span) and span[0] < span[1]:
            self._spans[register] = span
        return register

    def _hull(self, words: Sequence[Word]) -> Span:
        lows, highs = zip(*[self.span(word) for word in words if word != UNDEFINED], strict=True)
        return min(lows), max(highs)

    def binary(self, name: str, a: Word, b: Word, kind: str = "i64") -> Word:
        """Apply an instruction to two words of one kind."""
        if type(a) is int:
            if type(b) is int and name in _FOLDS:
                return signed(_FOLDS[name](a, b))
            a, b = (b, a) if name in _COMMUTING else (a, b)
        if b == _IDLE.get(name) or (kind == "i1" and name == "and" and b == 1):
            return a
        if kind == "i1" and name == "or" and b == 1:
            return 1
        span = RESULTS[name](self.span(a), self.span(b)) if name in RESULTS else ANY
        result = self.within(span, f"{name} {kind} {a}, {b}")
        if name == "add" and a in self._pointers and type(b) is int:
            self._pointers[result] = self._pointers[a][0], self._pointers[a][1] + b
        if type(result) is int or name.startswith("icmp"):
            return result
        return self.escapes.derive(result, a, b)

    def integer(self, pointer: Word) -> Word:
        """Return an address as an integer."""
        result = self.get(f"ptrtoint ptr {pointer} to i64")
        self._pointers[result] = pointer, 0
        return self.escapes.derive(result, pointer)

    def pointer(self, address: Word) -> Word:
        """Undo `integer`, in a way that LLVM can see through where that is possible."""
        if address not in self._pointers:
            return self.escapes.derive(self.get(f"inttoptr i64 {address} to ptr"), address)
        base, offset = self._pointers[address]
        return self.escapes.derive(self.get(f"getelementptr i8, ptr {base}, i64 {offset}"), base)

    def allocate(self, header: Word) -> Word:
        """Return the address of new memory, given the header that it has if it is in the heap."""
        if type(header) is not int or not 0 <= header <= MOST_BYTES:
            return self.get(f"call ptr @allocate(ptr %run, i64 {header})")
        self.escapes.add(allocation := Allocation(self.register(), header, self.lines))
        self.do("")
        return allocation.register

    def cast(self, name: str, old: str, word: Word, new: str) -> Word:
        """Return a word as one of another kind."""
        span = (0, (1 << int(old[1:])) - 1) if name == "zext" else ANY
        if type(word) is int and name == "zext":
            return word
        return self.within(span, f"{name} {old} {word} to {new}")

    def select(self, condition: Word, kind: str, yes: Word, no: Word) -> Word:
        """Return one word or the other."""
        if type(condition) is int or yes == no:
            return yes if condition else no
        if UNDEFINED in (yes, no):
            return no if yes == UNDEFINED else yes
        self.escapes.escape((yes, no))
        instruction = f"select i1 {condition}, {kind} {yes}, {kind} {no}"
        return self.within(self._hull((yes, no)), instruction)

    def call(self, result: str, name: str, kinds: Sequence[str], words: Sequence[Word]) -> str:
        """Call a function that is not the module's own, such as one of LLVM's or of C's."""
        if name not in self._declarations:
            self._declarations[name] = f"declare {result} @{name}({', '.join(kinds)})"
        instruction = f"call {result} @{name}({listed(kinds, words)})"
        return self.do(instruction) or "" if result == "void" else self.get(instruction)  # type: ignore[func-returns-value]

    def at(self, address: Word, words: int) -> Word:
        """Return the address so many words further on."""
        if not words:
            return address
        result = self.get(f"getelementptr i64, ptr {address}, i64 {words}")
        return self.escapes.offset(result, address, words)

    def access(self, name: str, address: Word, index: Word, other: Word, tag: str) -> bool:
        """Write a "load" or a "store" of an integer in an array that might be packed, if it is."""
        array, first = self.escapes.items.get(address, (None, 0))
        if array is None or (first and type(index) is not int):
            return False
        cell = self.get(f"getelementptr i64, ptr {address}, i64 {index}")
        at = first + index if type(index) is int else index
        self.accesses.append(Access(name, array, at, other, self.lines, len(self.lines)))
        load, store = f"{other} = load i64", f"store i64 {other}"
        self.do(f"{load if name == 'load' else store}, ptr {cell}, align 8{tag}")
        return True

    def move(self, target: Word, source: Word, size: Word) -> None:
        """Copy bytes between addresses."""
        new, old = map(self.escapes.allocations.get, (target, source))
        if new and old and size == 8 * new.words == 8 * old.words:
            self.accesses.append(Access("copy", new, 0, old, self.lines, len(self.lines)))
        else:
            self.escapes.expose(target, source)
        kinds = "ptr", "ptr", "i64", "i1"
        self.call("void", "llvm.memmove.p0.p0.i64", kinds, (target, source, size, 0))

    def load(self, kinds: Kinds, address: Word, first: int = 0, tag: str = "") -> list[Word]:
        """Read consecutive words. `tag` says which stores can have written them."""
        self.escapes.expose(address)
        places = enumerate(kinds, first)
        return [
            self.get(f"load {kind}, ptr {self.at(address, n)}, align 8{tag}") for n, kind in places
        ]

    def store(
        self, kinds: Kinds, words: Sequence[Word], address: Word, first: int = 0, tag: str = ""
    ) -> None:
        """Write consecutive words."""
        self.escapes.escape(words)
        self.store_for_good(kinds, words, address, first, tag)

    def store_for_good(
        self, kinds: Kinds, words: Sequence[Word], address: Word, first: int, tag: str
    ) -> None:
        """Write words that will not be read from there, unless their object escapes."""
        self.escapes.expose(address)
        for place, (kind, word) in enumerate(zip(kinds, words, strict=True), first):
            if word != UNDEFINED:
                self.do(f"store {kind} {word}, ptr {self.at(address, place)}, align 8{tag}")

    def fork(self, condition: Word) -> tuple[Lines, Lines]:
        """End the block in two: where a condition holds, and where it does not."""
        yes, no = self.block(), self.block()
        self.do(f"br i1 {condition}, label %{yes.label}, label %{no.label}")
        return yes, no

    def stop_if(self, condition: Word, fault: int) -> None:
        """Leave compiled code if a condition holds."""
        if condition != 0:
            self._stops[fault], onward = None, self.block()
            self.do(f"br i1 {condition}, label %s{fault}, label %{onward.label}")
            self.lines = onward

    def stop(self, fault: int) -> None:
        """Leave compiled code."""
        self.do(_STOP.format(fault))

    def merge(self, kinds: Kinds, ends: Sequence[tuple[Lines, Sequence[Word]]]) -> list[Word]:
        """Go on from the ends of some blocks, and return the words that they bring."""
        if len(ends) == 1:
            self.lines = ends[0][0]
            return list(ends[0][1])
        self.lines, merged = self.block(), []
        for lines, _ in ends:
            lines.append(f"br label %{self.lines.label}")
        for place, kind in enumerate(kinds):
            given = [words[place] for _, words in ends]
            if given.count(given[0]) == len(given):
                merged.append(given[0])
            else:
                merged.append(self.within(self._hull(given), self.phi(kind, place, ends)))
        return merged

    def phi(
        self, kind: str, place: int, ends: Sequence[tuple[Lines, Sequence[Word]]], own: Word = ""
    ) -> str:
        """Return the instruction that takes a word from whichever block has led here.

        Nothing is merged at the head of a loop whose every round hands on its `own` result.
        """
        if any(words[place] != own for _, words in ends[1:]):
            self.escapes.escape(words[place] for _, words in ends)
        return f"phi {kind} " + ", ".join([f"[{w[place]}, %{lines.label}]" for lines, w in ends])

    def text(self, heading: str) -> str:
        """Return the whole function."""
        pack(self.accesses, self.span)
        for each in self.escapes.allocations.values():
            if each.escapes:
                each.lines[each.place] = (
                    f"{each.register} = call ptr @allocate(ptr %run, i64 {each.header})"
                )
            else:
                self.first.append(f"{each.register} = alloca [{each.words} x i64]")
                each.lines[each.place] = f"store i64 0, ptr {each.register}" * bool(each.bits)
        self.first.append("br label %b1")
        blocks = ["\n".join([f"{each.label}:", *each.phis, *each]) for each in self._blocks]
        blocks += [f"s{fault}:\n{_STOP.format(fault)}" for fault in self._stops]
        return "\n".join([f"{heading} {{", *blocks, "}\n"])
