"""Runs a function both ways, compiled and in Python, and compares the results by type and value."""

import copy
import ctypes
import enum
import struct

from brushfire.compiler import pipeline
from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.backend.loading import NATIVE
from brushfire.compiler.ir import context
from brushfire.compiler.library.primitives import statics
from brushfire.compiler.program.refusals import OVERFLOW
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Record, Union
from brushfire.compiler.types.representations import Array, Representation
from brushfire.compiler.types.scalars import BOOL, FLOAT, INT, Const
from tests.exactness import exact

__library__ = True


def agree(function, cases, *, unbounded=False, may_stop=False):
    """Require Python's result for each tuple of arguments, and a stop wherever Python raises.

    The arguments are a table in memory, so they are not known while compiling and cannot be
    changed. After an overflow the function is compiled again for integers of any size. Unless it
    `may_stop`, it must finish every case that Python does. Return those that it did not.
    """
    cases = [tuple(case) for case in cases]
    program, stopped = Native(function, cases, unbounded), []
    for place, case in enumerate(cases):
        try:
            expected = function(*copy.deepcopy(case))
        except Exception as error:
            expected = error
        result, fault = program.run(place)
        if fault and fault.reason == OVERFLOW and not unbounded:
            program, unbounded = Native(function, cases, True), True
            result, fault = program.run(place)
        if isinstance(expected, Exception):
            assert fault, f"Python raises {expected!r} for {case!r}, but the result is {result!r}"
        elif fault:
            assert may_stop, f"stopped for {case!r}: {fault}"
            stopped.append(case)
        else:
            assert exact(result) == exact(expected), f"{case!r}: {result!r}, not {expected!r}"
    return stopped


def _entry(function, columns, job, place, _2, _3, _4, _5):
    arguments = ()
    for column in columns:
        arguments += (column[place],)
    statics().result = function(*arguments)
    return -1


def _stopped(job, fault):
    return fault


class Native:
    """A function, compiled for a table of arguments."""

    def __init__(self, function, cases, unbounded=False):
        columns = tuple(map(list, zip(*cases, strict=True)))
        settings = pipeline.Settings(is_unbounded=unbounded)
        self.typed = pipeline.infer(_entry, (function, columns), _stopped, settings)
        self.compiled = pipeline.generate(self.typed)
        self.code = self.compiled.module.load()
        self.context = self.code.context()

    def run(self, place):
        """Return the result for a case and `None`, or else `None` and why the code stopped."""
        job = ctypes.c_int64(self.context.address)
        if (fault := NATIVE(self.code.address)(ctypes.addressof(job), place, 0, 0, 0, 0)) >= 0:
            return None, self.compiled.faults[fault]
        address = self.context.words[context.STATICS]
        return _Reader(self.code, self.typed).field(
            self.typed.solver.statics, address, "result"
        ), None


class _Reader:
    """Makes Python's values from those in memory."""

    def __init__(self, code, typed):
        self.layouts, self.constants = Layouts(), typed.solver.constants

    def at(self, kind, address):
        count = len(self.layouts.words(kind))
        return self.value(kind, (ctypes.c_int64 * count).from_address(address)[:])

    def field(self, owner, address, name):
        return self.at(
            owner.leader.fields[name], address + 8 * self.layouts.shape(owner).places[name]
        )

    def value(self, kind, words):
        if isinstance(kind, Const):
            return kind.value
        if kind is FLOAT:
            return struct.unpack("d", struct.pack("q", *words))[0]
        if kind in (INT, BOOL):
            return words[0] if kind is INT else bool(words[0] & 1)
        if isinstance(kind, Union):
            option = kind.options[words[0]]
            return self.value(option, [words[at] for at in self.layouts.places(kind, option)])
        if isinstance(kind, Heap):
            return _Items(self, kind, *words) if kind.kind is Array else self.object(kind, *words)
        assert isinstance(kind, Record), f"{kind} cannot be read"
        parts = [
            self.value(each, words[self.layouts.part(kind, at)])
            for at, each in enumerate(kind.parts)
        ]
        if issubclass(kind.kind, Representation):
            return _made(kind.kind, zip(kind.kind.__fields__, parts, strict=True)).__export__()
        return slice(*parts) if kind.kind is slice else tuple.__new__(kind.kind, parts)

    def object(self, kind, address):
        shape, flags = self.layouts.shape(kind), ctypes.c_int64.from_address(address).value
        if not kind.is_users:
            return _made(
                kind.kind, [(n, self.field(kind, address, n)) for n in shape.places]
            ).__export__()
        fields = {n: self.field(kind, address, n) for n in shape.places if flags & shape.bit(n)}
        if issubclass(kind.kind, enum.Enum):
            assert "_value_" in fields, "return a member's .value: nothing else of it was imported"
            return kind.kind(fields["_value_"])
        return _made(kind.kind, fields.items())


def _made(kind, fields):
    made = object.__new__(kind)
    for name, value in fields:
        object.__setattr__(made, name, value)
    return made


class _Items:
    def __init__(self, reader, kind, address):
        self.reader, self.item, self.address = reader, reader.layouts.item(kind), address

    def __getitem__(self, place):
        size = 8 * len(self.reader.layouts.words(self.item))
        return self.reader.at(self.item, self.address + size * place)
