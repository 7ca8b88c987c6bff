"""Translated rules joined to a layout: native functions of packed states."""

import mmap
from dataclasses import dataclass

import numpy as np

from brushfire.runtime.machine_code import machine_code
from brushfire.search.compiler import ir
from brushfire.search.compiler.status import FOUND, FREE, SPENT, STATUS
from brushfire.search.states import Layout

# More words of `%run`: the next successor's place, how many more fit, and the row being expanded.
_OUT, _ROOM, _ROW = 3, 4, 5

_ARENA_BYTES = 1 << 23
_FUEL_FOR_A_STATE = 1 << 27
_FUEL_FOR_A_CALL = 1 << 22
_MOST_INLINED_SLOTS = 1000

_DRIVER = """
define i64 @entry.{name}(ptr noalias %job, ptr noalias %rows, i64 %count,
                   ptr noalias %out, i64 %room, ptr noalias %ends) {{
entry:
  %run = alloca [6 x i64], align 8
  %run.end = getelementptr i64, ptr %run, i64 {ir.ARENA_END}
  %run.fuel = getelementptr i64, ptr %run, i64 {ir.FUEL}
  %run.out = getelementptr i64, ptr %run, i64 {out}
  %run.room = getelementptr i64, ptr %run, i64 {room}
  %job.end = getelementptr i64, ptr %job, i64 {ir.ARENA_END}
  %arena = load ptr, ptr %job
  %arena.end = load ptr, ptr %job.end
  store ptr %arena.end, ptr %run.end
  store ptr %out, ptr %run.out
  store i64 %room, ptr %run.room
  br label %head
head:
  %done = phi i64 [0, %entry], [%done.next, %finished]
  %spent = phi i64 [0, %entry], [%spent.next, %finished]
  %has.rows = icmp slt i64 %done, %count
  %has.fuel = icmp slt i64 %spent, {fuel_for_a_call}
  %goes.on = and i1 %has.rows, %has.fuel
  br i1 %goes.on, label %state, label %exit
state:
  store ptr %arena, ptr %run
  store i64 {fuel_for_a_state}, ptr %run.fuel
  %offset = mul i64 %done, {width}
  %row = getelementptr i64, ptr %rows, i64 %offset
  %result = call i32 @{name}.row(ptr %run, ptr %row)
  %is.fine = icmp eq i32 %result, {ir.DONE}
  br i1 %is.fine, label %finished, label %exit
finished:
  {record_end}
  %fuel = load i64, ptr %run.fuel
  %burnt = sub i64 {fuel_for_a_state}, %fuel
  %spent.next = add i64 %spent, %burnt
  %done.next = add i64 %done, 1
  br label %head
exit:
  %status = phi i32 [{ir.DONE}, %head], [%result, %state]
  %status.wide = sext i32 %status to i64
  %job.status = getelementptr i64, ptr %job, i64 {status}
  %job.spent = getelementptr i64, ptr %job, i64 {spent}
  store i64 %status.wide, ptr %job.status
  store i64 %spent, ptr %job.spent
  ret i64 %done
}}
"""
_RECORD_END = """%left = load i64, ptr %run.room
  %made = sub i64 %room, %left
  %end = getelementptr i64, ptr %ends, i64 %done
  store i64 %made, ptr %end"""


@dataclass(frozen=True)
class Source:
    """Plain data, which any process can compile."""

    text: str
    state_slots: int
    key_slots: int
    tests: tuple[str, ...]
    measures: tuple[str, ...]
    has_cost: bool
    layout: Layout

    def load(self) -> "Code":
        """Compile it."""
        return Code(self)


class Job:
    """One thread's working memory."""

    def __init__(self, code: "Code") -> None:
        self.code = code
        self.arena = np.frombuffer(mmap.mmap(-1, _ARENA_BYTES, access=mmap.ACCESS_COPY), np.uint8)
        self.words = np.zeros(FREE + 8, np.int64)
        self.words[:2] = self.arena.ctypes.data, self.arena.ctypes.data + _ARENA_BYTES


class Code:
    """Rules compiled for one layout."""

    def __init__(self, source: Source) -> None:
        self.source, self.layout = source, source.layout
        names = ("expand", *source.tests, *source.measures)
        entries = [text for name in names for text in self._entry(name)]
        self._code = machine_code("\n".join([source.text, self._emit(), *entries]))

    def address(self, name: str) -> int:
        """Return where a function starts."""
        return self._code.address(f"entry.{name}")

    def job(self) -> Job:
        """Make a job."""
        return Job(self)

    def _entry(self, name: str) -> list[str]:
        code, layout = ir.Function(f"{name}.row", "%row"), self.layout
        state = code.local(f"[{self.source.state_slots} x i64]")
        words = code.load_words("%row", layout.state.words, layout.state_at)
        code.store_words(layout.state.write_unpack(code, words), state)
        if name == "expand":
            code.store("ptr", "%row", "%run", 8 * _ROW)
            code.call("moves", state)
        elif name in self.source.measures:
            out = code.load("ptr", "%run", 8 * _OUT)
            code.call(name, state, out)
            code.store("ptr", code.at(out, 8), "%run", 8 * _OUT)
        else:
            code.call(name, state, answer := code.local("i64"))
            code.exit_if(code.get(f"icmp ne i64 {code.load('i64', answer)}, 0"), FOUND)
        code.do(f"ret i32 {ir.DONE}")
        driver = _DRIVER.format(
            name=name,
            ir=ir,
            width=layout.width if name == "expand" else "%room",
            out=_OUT,
            room=_ROOM,
            status=STATUS,
            spent=SPENT,
            fuel_for_a_state=_FUEL_FOR_A_STATE,
            fuel_for_a_call=_FUEL_FOR_A_CALL,
            record_end=_RECORD_END if name == "expand" else "",
        )
        return [str(code), driver]

    def _emit(self) -> str:
        source, layout = self.source, self.layout
        sites = source.text.count("@emit(")
        is_short = sites * (source.state_slots + 4 * source.key_slots) <= _MOST_INLINED_SLOTS
        code = ir.Function("emit", "%state", "%next", "%price", inline=is_short)
        arena = code.load("ptr", "%run", 8 * ir.ARENA)
        words = layout.state.write_pack(code, code.load_words("%next", source.state_slots))
        if layout.key:
            code.call("key", "%next", key := code.local(f"[{source.key_slots} x i64]"))
            words = layout.key.write_pack(code, code.load_words(key, source.key_slots)) + words
        if source.has_cost:  # a move to the state itself is ignored, and so has no cost
            own = code.load_words(code.load("ptr", "%run", 8 * _ROW), layout.key_words)
            same = [code.get(f"icmp eq i64 {a}, {b}") for a, b in zip(own, words, strict=False)]
            code.exit_if(code.fold("and i1", same, "true"), ir.DONE)
            if "@cost(" in source.text:
                code.call("cost", "%state", "%next", "%price")
            words.append(code.load("i64", "%price"))
        room = code.load("i64", "%run", 8 * _ROOM)
        code.exit_if(code.get(f"icmp eq i64 {room}, 0"), ir.FULL)
        out = code.load("ptr", "%run", 8 * _OUT)
        code.store_words(words, out)
        code.store("ptr", code.at(out, 8 * len(words)), "%run", 8 * _OUT)
        code.store("i64", code.get(f"sub i64 {room}, 1"), "%run", 8 * _ROOM)
        code.store("ptr", arena, "%run", 8 * ir.ARENA)
        code.do(f"ret i32 {ir.DONE}")
        return str(code)
