"""Native functions over many rows, and what a thread needs in order to call them.

Each takes six words, `(job, rows, count, out, n, ends)`, and returns how many rows it finished.
`job[STATUS]` says why it stopped.

- `expand` writes up to `n` successors to `out`, and the number so far after each row to `ends`.
- A test stops at the first row that passes. Rows are `n` words apart.
- A measure writes a float to `out` for each row. Rows are `n` words apart.
"""

import mmap
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.machine_code import machine_code
from brushfire.search.compiler import ir, status

MEMO_BYTES = 1 << 26  # for each cached function; only the part in use takes memory

_SECONDS_FOR_A_LINE = 70e-6
ARENA_BYTES = 1 << 23
_FUEL_FOR_A_STATE = 1 << 27
_FUEL_FOR_A_CALL = 1 << 22

_DRIVER = """
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i64 @run_rows(ptr noalias %job, ptr noalias %rows, i64 %count,
                     ptr noalias %out, i64 %n, ptr noalias %ends) nounwind {{
entry:
  %run = alloca [{ir.RUN_WORDS} x i64], align 8
  {places}
  %arena = load ptr, ptr %job
  %job.end = getelementptr i64, ptr %job, i64 {status.ARENA_END}
  %job.tables = getelementptr i64, ptr %job, i64 {own}
  %job.memo = getelementptr i64, ptr %job.tables, i64 1
  %arena.end = load ptr, ptr %job.end
  %tables = load ptr, ptr %job.tables
  %memo = load ptr, ptr %job.memo
  store ptr %arena.end, ptr %run.{ir.ARENA_END}
  store ptr %tables, ptr %run.{ir.TABLES}
  store ptr %memo, ptr %run.{ir.MEMO}
  store ptr %out, ptr %run.{ir.OUT}
  store i64 %n, ptr %run.{ir.ROOM}
  store i64 0, ptr %run.{ir.DEPTH}
  store i64 0, ptr %run.{ir.STAMP}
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
  store ptr null, ptr %run.{ir.INDEXES}
  store i64 {fuel_for_a_state}, ptr %run.{ir.FUEL}
  %first = mul i64 %done, {stride}
  %row = getelementptr i64, ptr %rows, i64 %first
  %answer = getelementptr i64, ptr %out, i64 %done
  %result = call i32 @row(ptr %run, ptr %row, ptr %answer)
  %is.fine = icmp eq i32 %result, {status.DONE}
  br i1 %is.fine, label %finished, label %exit
finished:
  {record_end}
  %fuel = load i64, ptr %run.{ir.FUEL}
  %burnt = sub i64 {fuel_for_a_state}, %fuel
  %spent.next = add i64 %spent, %burnt
  %done.next = add i64 %done, 1
  br label %head
exit:
  %status = phi i32 [{status.DONE}, %head], [%result, %state]
  %status.wide = sext i32 %status to i64
  %job.status = getelementptr i64, ptr %job, i64 {status.STATUS}
  %job.spent = getelementptr i64, ptr %job, i64 {status.SPENT}
  store i64 %status.wide, ptr %job.status
  store i64 %spent, ptr %job.spent
  ret i64 %done
}}
"""
_RECORD_END = f"""%left = load i64, ptr %run.{ir.ROOM}
  %made = sub i64 %n, %left
  %end = getelementptr i64, ptr %ends, i64 %done
  store i64 %made, ptr %end"""


def text(
    kind: str,
    number: int,
    width: int,
    functions: Iterable[ir.Function],
    declarations: Iterable[str],
) -> str:
    """Return a unit's whole module. `kind` is "expand", "test" or "measure"."""
    places = (f"%run.{n} = getelementptr i64, ptr %run, i64 {n}" for n in range(1, ir.RUN_WORDS))
    loop = _DRIVER.format(
        ir=ir,
        status=status,
        places="\n  ".join(places),
        own=status.FIRST_UNIT + 2 * number,
        stride=width if kind == "expand" else "%n",
        fuel_for_a_state=_FUEL_FOR_A_STATE,
        fuel_for_a_call=_FUEL_FOR_A_CALL,
        record_end=_RECORD_END if kind == "expand" else "",
    )
    return "\n".join([*declarations, *map(str, functions), loop])


class Part(NamedTuple):
    """One unit: its module, the tables that it reads, and how to compile and call it."""

    text: str
    data: NDArray[np.uint8]
    memos: int = 0
    is_thorough: bool = False

    @property
    def effort(self) -> float:
        """About how many seconds LLVM will take."""
        return self.text.count("\n") * _SECONDS_FOR_A_LINE * (1 + self.is_thorough)


class Source(NamedTuple):
    """Translated rules, by name and in the order of their numbers. Any process can compile them."""

    parts: dict[str, Part]

    def load(self) -> "Code":
        """Compile the rules, unless the same text was compiled lately."""
        return Code(self)


class Job(NamedTuple):
    """One thread's words for the native functions, and all that those point to."""

    words: NDArray[np.int64]
    kept: tuple[object, ...]


class Code:
    """Compiled rules."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._modules = {
            name: machine_code(part.text, "run_rows", part.is_thorough)
            for name, part in source.parts.items()
        }

    def address(self, name: str) -> int:
        """Return where a native function starts."""
        return self._modules[name][1]

    def job(self) -> Job:
        """Make a job, with an arena and memos of its own."""
        parts = self.source.parts.values()
        size = ARENA_BYTES + MEMO_BYTES * sum(part.memos for part in parts)
        # Rules touch little of it. From the heap it would scatter other buffers over fresh pages.
        memory = np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), np.uint8)
        start = memory.ctypes.data
        words, memo = (
            [start, start + ARENA_BYTES, *[0] * (status.FIRST_UNIT - 2)],
            start + ARENA_BYTES,
        )
        for part in parts:
            words += [part.data.ctypes.data, memo]
            memo += MEMO_BYTES * part.memos
        return Job(np.array(words, np.int64), (memory, self))
