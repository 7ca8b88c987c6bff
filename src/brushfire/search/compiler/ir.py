"""LLVM's intermediate language, written as text.

Text can be compared, cached and sent to another process, and writing it needs no import of LLVM.
Every function takes `%run`, a record of words that belongs to one thread, and returns a status.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

from brushfire.search.compiler.status import DONE, UNFORESEEN

# The words of `%run`. The arena is emptied after each state; fuel counts the rounds of loops.
ARENA, ARENA_END, FUEL, TABLES, MEMO, DEPTH, STAMP, INDEXES, OUT, ROOM, ROW, RUN_WORDS = range(12)

_MOST_ON_STACK = 2048
_JUMP, _LABEL = re.compile(r"label %(b\d+)"), re.compile(r"\n(b\d+):")


class Lines(list["str | Lines | Storage"]):
    """Instructions. A nested `Lines` is a place where more can be put later."""


class Block(Lines):
    """Instructions under a label. A block is `dead` once a second try has replaced it."""

    def __init__(self, label: str) -> None:
        super().__init__([f"{label}:"])
        self.label = label
        self.dead = False


class Storage:
    """Memory of a fixed size: on the stack, unless its address is kept in a variable."""

    def __init__(self, on_stack: Lines, in_arena: Lines, escapes: bool) -> None:
        self.on_stack, self.in_arena, self.escapes = on_stack, in_arena, escapes


class Function:
    """One function under construction. Instructions go to the end of `lines`."""

    def __init__(self, name: str, *parameters: str) -> None:
        self.name, self.parameters = name, parameters
        self.inlining = "alwaysinline"
        self.size = 0
        self.blocks: list[Block] = []
        self._numbers = count()
        self._entry: list[str] = []
        self._tables: dict[int, str] = {}
        self._exits: set[int] = set()
        self.lines: Lines = self.block()

    def label(self) -> str:
        """Return a new label, for a block that lies within the current lines."""
        return f"b{next(self._numbers)}"

    def block(self) -> Block:
        """Add an empty block."""
        self.blocks.append(Block(self.label()))
        return self.blocks[-1]

    def do(self, instruction: str) -> None:
        """Add an instruction that has no result."""
        self.size += 1
        self.lines.append(instruction)

    def get(self, instruction: str) -> str:
        """Add an instruction and return its result."""
        result = f"%v{next(self._numbers)}"
        self.size += 1
        self.lines.append(f"{result} = {instruction}")
        return result

    def local(self, kind: str) -> str:
        """Return the address of a new variable on the stack."""
        name = f"%v{next(self._numbers)}"
        self._entry.append(f"{name} = alloca {kind}, align 8")
        return name

    def table(self, offset: int) -> str:
        """Return the address of the constant table that lies so far into the unit's data."""
        if not self._tables:
            self._entry.append(f"%tables.at = getelementptr i64, ptr %run, i64 {TABLES}")
            self._entry.append("%tables = load ptr, ptr %tables.at")
        if offset not in self._tables:
            self._tables[offset] = f"%table{offset}"
            self._entry.append(f"%table{offset} = getelementptr i8, ptr %tables, i64 {offset}")
        return self._tables[offset]

    def at(self, address: str, offset: int) -> str:
        """Return the address so many bytes further on."""
        return self.get(f"getelementptr i8, ptr {address}, i64 {offset}") if offset else address

    def load(self, kind: str, address: str, offset: int = 0) -> str:
        """Read memory."""
        return self.get(f"load {kind}, ptr {self.at(address, offset)}, align 8")

    def store(self, kind: str, value: object, address: str, offset: int = 0) -> None:
        """Write memory."""
        self.do(f"store {kind} {value}, ptr {self.at(address, offset)}, align 8")

    def load_words(self, address: str, count: int, first: int = 0) -> list[str]:
        """Read consecutive 64-bit words."""
        return [self.load("i64", address, 8 * word) for word in range(first, first + count)]

    def store_words(self, words: Iterable[object], address: str, first: int = 0) -> None:
        """Write consecutive 64-bit words."""
        for place, word in enumerate(words, first):
            self.store("i64", word, address, 8 * place)

    def copy(self, target: str, source: str, size: object) -> None:
        """Copy so many bytes to a place that they do not overlap."""
        self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)")

    def clear(self, target: str, size: object) -> None:
        """Set so many bytes to zero."""
        self.do(f"call void @llvm.memset.p0.i64(ptr {target}, i8 0, i64 {size}, i1 0)")

    def fold(self, operation: str, operands: Iterable[str], empty: str) -> str:
        """Combine operands with an instruction such as `or i64`."""
        result = None
        for operand in operands:
            result = operand if result is None else self.get(f"{operation} {result}, {operand}")
        return empty if result is None else result

    def resized(self, operand: str, old: int, new: int, extension: str = "sext") -> str:
        """Return an integer of so many bits as one of another number of bits."""
        if old == new:
            return operand
        return self.get(f"{'trunc' if new < old else extension} i{old} {operand} to i{new}")

    def go_on_at(self, label: str) -> None:
        """Begin a block within the current lines, and fall into it."""
        self.do(f"br label %{label}\n{label}:")

    def branch_if(self, condition: str, target: str) -> None:
        """Go to a label if a condition holds, and otherwise go on."""
        if condition != "false":
            onward = self.label()
            self.do(f"br i1 {condition}, label %{target}, label %{onward}\n{onward}:")

    def exit(self, status: int) -> str:
        """Return the label of a block that returns a status."""
        self._exits.add(status)
        return f"exit{status}"

    def exit_if(self, condition: str, status: int) -> None:
        """Return a status if a condition holds."""
        self.branch_if(condition, self.exit(status))

    def call(self, name: str, *addresses: str) -> None:
        """Call another function, and pass on any status but DONE."""
        listed = ", ".join(f"ptr {address}" for address in ("%run", *addresses))
        status = self.get(f"call i32 @{name}({listed})")
        with self.when(self.get(f"icmp ne i32 {status}, {DONE}"), rejoin=False):
            self.do(f"ret i32 {status}")

    @contextmanager
    def when(self, condition: str, rejoin: bool = True) -> Iterator[None]:
        """Run the instructions added within only if a condition holds."""
        inside, after = self.label(), self.label()
        self.do(f"br i1 {condition}, label %{inside}, label %{after}\n{inside}:")
        yield
        self.do(f"br label %{after}\n{after}:" if rejoin else f"{after}:")

    @contextmanager
    def repeat(self, kind: str, times: str) -> Iterator[str]:
        """Run the instructions added within so many times, and yield the round's number."""
        counter, head, after = self.local(kind), self.label(), self.label()
        self.store(kind, 0, counter)
        self.go_on_at(head)
        index = self.load(kind, counter)
        self.branch_if(self.get(f"icmp sge {kind} {index}, {times}"), after)
        yield index
        self.store(kind, self.get(f"add nsw {kind} {index}, 1"), counter)
        self.do(f"br label %{head}\n{after}:")

    @contextmanager
    def into(self, lines: Lines) -> Iterator[None]:
        """Add instructions to other lines for a while."""
        current, self.lines = self.lines, lines
        try:
            yield
        finally:
            self.lines = current

    def take(self, size: str, fault: int, name: str | None = None) -> str:
        """Return the address of so many bytes of the arena."""
        address = name or f"%v{next(self._numbers)}"
        self.do(f"{address} = load ptr, ptr %run, align 8")
        rest = self.get(f"getelementptr i8, ptr {address}, i64 {size}")
        end = self.load("ptr", "%run", 8 * ARENA_END)
        self.exit_if(self.get(f"icmp ugt ptr {rest}, {end}"), fault)
        self.store("ptr", rest, "%run", 8 * ARENA)
        return address

    def storage(self, size: int, fault: int) -> tuple[str, Storage]:
        """Return the address of so many bytes, whose place is decided when the text is written."""
        address, before = f"%v{next(self._numbers)}", self.size
        storage = Storage(Lines(), Lines(), escapes=size > _MOST_ON_STACK)
        with self.into(storage.in_arena):
            self.take(str(size), fault, address)
        stack = self.local(f"[{min(size, _MOST_ON_STACK)} x i8]")
        storage.on_stack.append(f"{address} = getelementptr i8, ptr {stack}, i64 0")
        self.lines.append(storage)
        self.size = before + 1
        return address, storage

    def __str__(self) -> str:
        listed = ", ".join(["ptr noalias %run", *(f"ptr {each}" for each in self.parameters)])
        text = [f"define internal i32 @{self.name}({listed}) {self.inlining} nounwind {{", "entry:"]
        text += [*self._entry, f"br label %{self.blocks[0].label}"]
        for block in self.blocks:
            if not block.dead:
                _write(block, text)
        text += [f"exit{status}:\nret i32 {status}" for status in sorted(self._exits)]
        body = "\n".join(text)
        # A path that ends within `when` or its like leaves the way round it unwritten.
        loose = sorted(set(_JUMP.findall(body)) - set(_LABEL.findall(body)))
        return "\n".join([body, *(f"{label}:\nret i32 {UNFORESEEN}" for label in loose), "}\n"])


def _write(lines: Lines, text: list[str]) -> None:
    for line in lines:
        if isinstance(line, str):
            text.append(line)
        elif isinstance(line, Storage):
            _write(line.in_arena if line.escapes else line.on_stack, text)
        else:
            _write(line, text)
