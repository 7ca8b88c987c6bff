"""Runs a function both ways, compiled and in Python, and compares the results by type and value."""

import copy
import ctypes

from brushfire.compiler import pipeline
from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.backend.loading import NATIVE
from brushfire.compiler.exchange import forms
from brushfire.compiler.exchange.describing import Describer
from brushfire.compiler.exchange.unpacking import Unpacker
from brushfire.compiler.ir import context
from brushfire.compiler.library.primitives import statics
from brushfire.compiler.program.refusals import OVERFLOW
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
        statics, layouts, unpacker = self.typed.solver.statics, Layouts(), Unpacker()
        describer = Describer(layouts, self.typed.solver.constants, self.typed.functions[:1])
        form = describer.form(statics.fields["result"])
        for each in forms.within([form]):  # constants are made anew, as any other object is
            if isinstance(each, forms.Thing) and each.bits is not None:
                each.assigned = list(each.fields)
        address = self.context.words[context.STATICS] + 8 * layouts.shape(statics).places["result"]
        result = unpacker.at(address, form)
        unpacker.finish()
        return result, None
