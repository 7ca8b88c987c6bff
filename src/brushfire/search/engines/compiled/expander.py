"""Translated rules joined to a codec: native functions from packed states to packed successors.

A row holds a state's key, then the state itself if the problem has a `key`. A successor's row ends
with the bits of its move's cost, if moves have one.

Both functions take `(job, rows, count, out, room, ends)` and return how many rows they finished.
`expand` writes up to `room` successors to `out`, and the number so far after each row to `ends`.
`find_goal` stops at a goal. `job[STATUS]` says why either stopped.
"""

import mmap
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import call_native
from brushfire.runtime.machine_code import machine_code
from brushfire.search.compiler import ir
from brushfire.search.engines.compiled.codecs import Codec, Words

# The words of a job. The first two are the arena's bounds.
STATUS, SPENT, EXPAND, FIND_GOAL = 2, 3, 4, 5
FOUND = -1

# More words of `%run`: the next successor's place, how many more fit, and the row being expanded.
_OUT, _ROOM, _ROW = 3, 4, 5

_ARENA_BYTES = 1 << 23
_FUEL_FOR_A_STATE = 1 << 27
_FUEL_FOR_A_CALL = 1 << 22
_MOST_INLINED_SLOTS = 1000

_DRIVER = """
define i64 @{name}(ptr noalias %job, ptr noalias %rows, i64 %count,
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
  %row = getelementptr [{width} x i64], ptr %rows, i64 %done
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


class Lane(NamedTuple):
    """One thread's job and buffers."""

    job: NDArray[np.int64]
    out: Words
    ends: NDArray[np.int64]
    arena: NDArray[np.uint8]


@dataclass(frozen=True)
class Layout:
    """What a row holds."""

    state: Codec
    key: Codec | None = None

    @property
    def key_words(self) -> int:
        """The words at the head of a row that tell states apart."""
        return (self.key or self.state).words

    @property
    def state_at(self) -> int:
        """Where the state begins in a row."""
        return self.key.words if self.key else 0

    @property
    def width(self) -> int:
        """The words in a row."""
        return self.state_at + self.state.words


@dataclass(frozen=True)
class Source:
    """What compiling needs of translated rules. It is plain data, which any process can compile."""

    text: str
    state_slots: int
    key_slots: int
    has_goal: bool
    has_cost: bool


class Expander:
    """Rules compiled for one layout."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self.source, self.layout = source, layout
        self._code = machine_code(self._text())

    def lane(self, room: int, states: int) -> Lane:
        """Make buffers for so many successors of so many states."""
        # Rules touch little of it. From the heap it would scatter other buffers over fresh pages.
        arena = np.frombuffer(mmap.mmap(-1, _ARENA_BYTES, access=mmap.ACCESS_COPY), np.uint8)
        start = arena.ctypes.data
        job = np.array([start, start + len(arena), 0, 0, *self._addresses], np.int64)
        out = np.empty((room, self.layout.width + self.source.has_cost), np.uint64)
        return Lane(job, out, np.empty(states, np.int64), arena)

    @cached_property
    def _addresses(self) -> list[int]:
        return [self._code.address(name) for name in ("expand", "find_goal")]

    def _text(self) -> str:
        parts = [self.source.text, self._emit(), *self._entry("expand")]
        return "\n".join(parts + (self._entry("find_goal") if self.source.has_goal else []))

    def _entry(self, name: str) -> list[str]:
        code, layout = ir.Function(f"{name}.row", "%row"), self.layout
        state = code.local(f"[{self.source.state_slots} x i64]")
        words = code.load_words("%row", layout.state.words, layout.state_at)
        code.store_words(layout.state.write_unpack(code, words), state)
        if name == "expand":
            code.store("ptr", "%row", "%run", 8 * _ROW)
            code.call("moves", state)
        else:
            code.call("goal", state, answer := code.local("i64"))
            code.exit_if(code.get(f"icmp ne i64 {code.load('i64', answer)}, 0"), FOUND)
        code.do(f"ret i32 {ir.DONE}")
        driver = _DRIVER.format(
            name=name,
            ir=ir,
            width=layout.width,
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
        code = ir.Function("emit", "%state", "%next", inline=is_short)
        arena = code.load("ptr", "%run", 8 * ir.ARENA)
        words = layout.state.write_pack(code, code.load_words("%next", source.state_slots))
        if layout.key:
            code.call("key", "%next", key := code.local(f"[{source.key_slots} x i64]"))
            words = layout.key.write_pack(code, code.load_words(key, source.key_slots)) + words
        if source.has_cost:  # a move to the state itself is ignored, and so has no cost
            own = code.load_words(code.load("ptr", "%run", 8 * _ROW), layout.key_words)
            same = [code.get(f"icmp eq i64 {a}, {b}") for a, b in zip(own, words, strict=False)]
            code.exit_if(code.fold("and i1", same, "true"), ir.DONE)
            code.call("cost", "%state", "%next", cost := code.local("double"))
            words.append(code.load("i64", cost))
        room = code.load("i64", "%run", 8 * _ROOM)
        code.exit_if(code.get(f"icmp eq i64 {room}, 0"), ir.FULL)
        out = code.load("ptr", "%run", 8 * _OUT)
        code.store_words(words, out)
        code.store("ptr", code.at(out, 8 * len(words)), "%run", 8 * _OUT)
        code.store("i64", code.get(f"sub i64 {room}, 1"), "%run", 8 * _ROOM)
        code.store("ptr", arena, "%run", 8 * ir.ARENA)
        code.do(f"ret i32 {ir.DONE}")
        return str(code)


def run(lane: Lane, function: int, rows: Words) -> int:
    """Call EXPAND or FIND_GOAL on contiguous rows, without the GIL. Return how many it finished."""
    count = len(rows) if function == FIND_GOAL else min(len(rows), len(lane.ends))
    job, out, ends, _ = lane
    arguments = (
        job.ctypes.data,
        rows.ctypes.data,
        count,
        out.ctypes.data,
        len(out),
        ends.ctypes.data,
    )
    return call_native(job[function], *arguments)


def made(lane: Lane, done: int) -> Words:
    """Return the successors of the rows that `expand` finished."""
    return lane.out[: lane.ends[done - 1] if done else 0]
