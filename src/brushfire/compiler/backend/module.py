"""A whole program as one of LLVM's modules, with the few functions that every program has."""

import sys
from collections.abc import Hashable
from typing import Any

from brushfire.compiler.backend.builder import Builder, Lines, Word, listed
from brushfire.compiler.backend.functions import function_text
from brushfire.compiler.backend.image import ImageWriter
from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.backend.loading import ARGUMENTS
from brushfire.compiler.backend.memory import TOO_MUCH_MEMORY
from brushfire.compiler.backend.planning import Plan
from brushfire.compiler.frontend.constants import Constants
from brushfire.compiler.ir import context
from brushfire.compiler.ir.form import Function
from brushfire.compiler.program.refusals import CALLED_OFF, Obstacle
from brushfire.compiler.types.heap import Heap

_JUMP_BUFFER_WORDS = 64  # more than any system's `jmp_buf`
_LONG_JUMP = "longjmp" if sys.platform == "win32" else "_longjmp"
_ENDLESS_FUEL = 1 << 62
_WORD, _ADDRESS = ("i64",), ("ptr",)


class ModuleWriter:
    """Gathers the definitions of some functions and of all that they call."""

    def __init__(self, constants: Constants, plan: Plan) -> None:
        self.layouts, self.plan = Layouts(), plan
        self.image = ImageWriter(constants, self.layouts)
        self.declarations: dict[str, str] = {}
        self.faults: dict[Obstacle, int] = {}
        self.statics: Heap | None = None
        self._names: dict[Function, str] = {}
        self._bodies: dict[str, str] = {}
        self._errors: dict[type, int] = {}
        self._tags: dict[Hashable, int] = {}
        self._definitions: list[str] = []

    def name_of(self, function: Function) -> str:
        """Write a function, unless that is done. Those that come out alike are kept only once."""
        if function not in self._names:
            name = self._names[function] = f"f{len(self._names)}"
            heading, body = function_text(self, function).split(" @(", 1)
            if function not in self.plan.recursive:
                self._names[function] = self._bodies.setdefault(heading + body, name)
            if self._names[function] == name:
                self._definitions.append(f"{heading} @{name}({body}")
        return self._names[function]

    def fault(self, obstacle: Obstacle) -> int:
        """Return the number of a reason to stop."""
        return self.faults.setdefault(obstacle, len(self.faults))

    def error(self, kind: type) -> int:
        """Return the number of a class of exceptions."""
        return self._errors.setdefault(kind, len(self._errors) + 1)

    def tag(self, owner: Any, field: Any) -> str:
        """Return what tells LLVM that only accesses with the same tag touch the same memory."""
        number = self._tags.setdefault((owner and owner.kind, field), len(self._tags))
        return f", !tbaa !{2 * number + 2}"

    def text(self) -> str:
        """Return the module."""
        tags = ['!0 = !{!"brushfire"}']
        for number in range(1, 2 * len(self._tags), 2):
            tags += [
                f'!{number} = !{{!"{number}", !0}}',
                f"!{number + 1} = !{{!{number}, !{number}, i64 0}}",
            ]
        own = [self._stop(), self._allocate(), self._refill() if self.statics else ""]
        own += [self._poll()] if self.plan.is_region else []
        return "\n".join([*self.declarations.values(), *own, *self._definitions, *tags, ""])

    def export(self, name: str, function: Function) -> None:
        """Give a name to a function of words, which is called by compiled code, context first."""
        code, kinds = Builder(self.declarations), _WORD * len(function.entry.parameters)
        given = listed(["ptr", *kinds], ["%run", *(code.register() for _ in kinds)])
        code.do(f"ret i64 {code.get(f'call i64 @{self.name_of(function)}({given})')}")
        self._definitions.append(code.text(f"define i64 @{name}({given})"))

    def export_entry(self, name: str, function: Function, stopped: Function, slot: int) -> None:
        """Give a name to a C function of six words. The first points to the context's address."""
        code, callees = (
            Builder(self.declarations),
            [self.name_of(each) for each in (function, stopped)],
        )
        words = [code.register() for _ in range(ARGUMENTS)]
        code.first.append(f"%escape = alloca [{_JUMP_BUFFER_WORDS} x i64], align 16")
        job = code.cast("inttoptr", "i64", words[0], "ptr")
        code.do(f"%run = load ptr, ptr {code.at(job, slot)}")
        for place in (context.STACK_TOP, context.ESCAPE):
            code.store(_ADDRESS, ["%escape"], "%run", place)
        for place, word in {
            context.RAISED: 0,
            context.LEDGER: 0,
            context.FUEL: _ENDLESS_FUEL,
        }.items():
            code.store(_WORD, [word], "%run", place)
        self.declarations["_setjmp"] = "declare i32 @_setjmp(ptr, ptr) returns_twice"
        has_stopped = code.get(
            f"icmp ne i32 {code.get('call i32 @_setjmp(ptr %escape, ptr null)')}, 0"
        )
        code.lines, onward = code.fork(has_stopped)
        code.store(_WORD, [_ENDLESS_FUEL], "%run", context.FUEL)
        self._call_root(
            code, callees[1], stopped, [words[0], *code.load(_WORD, "%run", context.FAULT)]
        )
        code.lines = onward
        self._make_statics(code)
        self._call_root(code, callees[0], function, words)
        self._definitions.append(
            code.text(f"define i64 @{name}({listed(_WORD * ARGUMENTS, words)})")
        )

    def _call_root(self, code: Builder, name: str, function: Function, words: list[Any]) -> None:
        count = sum(len(self.layouts.words(each.type)) for each in function.entry.parameters)
        given = listed(["ptr", *_WORD * count], ["%run", *words[:count]])
        code.do(f"ret i64 {code.get(f'call i64 @{name}({given})')}")

    def _make_statics(self, code: Builder) -> None:
        if self.statics:
            is_new = code.binary("icmp eq", code.load(_WORD, "%run", context.STATICS)[0], 0)
            code.lines, old = code.fork(is_new)
            size = 8 * self.layouts.shape(self.statics).size + context.HEADER_BYTES
            made = code.get(f"call ptr @allocate(ptr %run, i64 {size})")
            code.store(_WORD, [0], made)
            code.store(_ADDRESS, [made], "%run", context.STATICS)
            code.merge((), [(code.lines, ()), (old, ())])

    def _stop(self) -> str:
        code = Builder(self.declarations)
        code.store(_WORD, ["%fault"], "%run", context.FAULT)
        code.call(
            "void", _LONG_JUMP, ("ptr", "i32"), (*code.load(_ADDRESS, "%run", context.ESCAPE), 1)
        )
        code.do("unreachable")
        return code.text(
            "define internal void @stop(ptr %run, i64 %fault) cold noinline noreturn nounwind"
        )

    def _poll(self) -> str:
        code = Builder(self.declarations)
        (service,) = code.load(_ADDRESS, "%run", context.SERVICE)
        must_stop = code.get(f"call i64 {service}(i64 {context.POLL}, i64 0, i64 0, i64 0)")
        code.stop_if(code.binary("icmp ne", must_stop, 0), self.fault(Obstacle("", 0, CALLED_OFF)))
        code.do("ret void")
        return code.text("define internal void @poll(ptr %run) cold noinline nounwind")

    def _allocate(self) -> str:
        """It takes the header: the size in bytes, with the flag that the collector reads."""
        code = Builder(self.declarations)
        size = code.binary("and", "%header", -8)
        start, limit = code.load(("i64", "i64"), "%run", context.CURSOR)
        end = code.binary("add", start, size)
        is_full = code.binary("icmp ugt", end, limit)
        if self.statics:
            code.lines, fits = code.fork(is_full)
            found = code.get(f"call i64 @refill(ptr %run, i64 {size})")
            ends: list[tuple[Lines, list[Word]]] = [(code.lines, [found]), (fits, [start])]
            code.lines = fits
            code.store(_WORD, [end], "%run", context.CURSOR)
            (start,) = code.merge(_WORD, ends)
        else:  # there is no collector
            code.stop_if(is_full, self.fault(TOO_MUCH_MEMORY))
            code.store(_WORD, [end], "%run", context.CURSOR)
        address = code.cast("inttoptr", "i64", start, "ptr")
        code.store(_WORD, ["%header"], address)
        code.do(f"ret ptr {code.at(address, 1)}")
        return code.text(
            "define internal ptr @allocate(ptr %run, i64 %header) alwaysinline nounwind"
        )

    def _refill(self) -> str:
        """The collector finds roots in the stack, so this first saves the registers there."""
        code = Builder(self.declarations)
        code.call("void", "llvm.eh.unwind.init", (), ())
        (refill,) = code.load(_ADDRESS, "%run", context.REFILL)
        found = code.get(f"call i64 {refill}(ptr %run, i64 %size)")
        code.stop_if(code.binary("icmp eq", found, 0), self.fault(TOO_MUCH_MEMORY))
        code.do(f"ret i64 {found}")
        return code.text("define internal i64 @refill(ptr %run, i64 %size) cold noinline nounwind")
