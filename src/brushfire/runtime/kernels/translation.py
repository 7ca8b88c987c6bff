"""Plain functions to object code: Numba types and lowers them, and LLVM optimises the whole."""

import gc
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.cpu import CPUContext
from numba.core.registry import cpu_target
from numba.core.runtime.context import NRTContext

from brushfire.runtime.kernels.entry import add_entry_point, numba_type
from brushfire.runtime.kernels.instructions import INSTRUCTIONS
from brushfire.runtime.kernels.loading import OBJECTS, PYTHON_API
from brushfire.runtime.kernels.signatures import signature, variants
from brushfire.runtime.kernels.store import body_of, globals_of
from brushfire.runtime.object_code import target_machine

# What every process has. Code that needs anything else, such as Numba's allocator, is refused.
_C_LIBRARY = {"atan2", "cos", "exp", "fmod", "hypot", "log", "memcmp", "pow", "sin", "sqrt"}

_ADDRESS = "numba.dynamic.globals"  # of something in the compiling process

# In place of Numba's library. Kernels borrow all their arrays, so there are no references to count.
# Only contiguous arrays can be reshaped, so the new strides are products of the new shape.
_STAND_INS = """
define void @NRT_incref(ptr %owner) alwaysinline { ret void }
define void @NRT_decref(ptr %owner) alwaysinline { ret void }
define i32 @numba_attempt_nocopy_reshape(
  i64, ptr, ptr, i64 %axes, ptr %shape, ptr %strides, i64 %item_size, i32 %is_fortran
) alwaysinline {
start:
  br label %each
each:
  %left = phi i64 [%axes, %start], [%axis, %each]
  %stride = phi i64 [%item_size, %start], [%wider, %each]
  %axis = sub i64 %left, 1
  %to = getelementptr i64, ptr %strides, i64 %axis
  store i64 %stride, ptr %to
  %from = getelementptr i64, ptr %shape, i64 %axis
  %side = load i64, ptr %from
  %wider = mul i64 %stride, %side
  %more = icmp sgt i64 %axis, 0
  br i1 %more, label %each, label %done
done:
  %is_c = xor i32 %is_fortran, 1
  ret i32 %is_c
}
"""


@cache
def _spare_numba_work() -> None:
    """Numba would count references, and optimise and load each helper. None of that is used."""

    def skip(*_: Any) -> None:
        pass

    def unloaded(_: Any, library: Any, *__: Any) -> Any:
        library.finalize()
        return [].append  # Numba tells functions apart by the built-in that would call them

    numba.njit("void()")(lambda: None)  # Numba's own library does have to be loaded
    NRTContext.incref = NRTContext.decref = skip
    JITCodeLibrary._optimize_functions = JITCodeLibrary._optimize_final_module = skip
    JITCodeLibrary._finalize_specific = skip
    CPUContext.get_executable = unloaded
    gc.set_threshold(100_000)


@cache
def _twin(function: Any, checked: bool) -> Any:
    """Return Numba's version of a function, which calls Numba's versions of its helpers."""
    if function in INSTRUCTIONS:
        return INSTRUCTIONS[function]
    if not isinstance(function, FunctionType):
        return function
    names = dict(function.__globals__)
    for name, value in globals_of(function).items():
        if isinstance(value, FunctionType):
            names[name] = _twin(body_of(value), checked)
    twin = numba.njit(
        FunctionType(function.__code__, names, argdefs=function.__defaults__),
        error_model="numpy",
        boundscheck=checked,
        forceinline="is_subroutine" not in vars(function),
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    # Numba would compile a helper again for each constant that is passed to it.
    template = twin.get_call_template
    twin.get_call_template = lambda given, named: template([*map(types.unliteral, given)], named)
    return twin


def object_code(kernels: dict[str, FunctionType], level: str, checked: bool) -> bytes:
    """Compile kernels for a level of processor. Each is exported as `kernel.<name>`."""
    _spare_numba_work()
    context = cpu_target.target_context
    entries, libraries = context.create_module("kernels"), []
    for name, function in kernels.items():
        parameters, twin = signature(function), _twin(function, checked)
        versions = []
        for variant in variants(parameters):
            taken = tuple(numba_type(field, variant) for field in parameters.fields)
            twin.compile(taken)
            versions.append(twin.overloads[taken])
        add_entry_point(context, entries, name, versions)
        libraries += [version.library for version in versions]

    module = llvm.parse_assembly(str(entries))
    module.link_in(llvm.parse_assembly(_STAND_INS))
    for library in libraries:
        module.link_in(llvm.parse_assembly(library.get_llvm_str()))
    machine = target_machine(level, opt=3)
    _optimise(module, machine)
    symbols = [*module.functions, *module.global_variables]
    if any(symbol.name.startswith(_ADDRESS) for symbol in symbols):
        raise TypeError("a kernel reads a large global array: pass it as an argument")
    needed = {symbol.name for symbol in symbols if symbol.is_declaration}
    known = {*PYTHON_API, *OBJECTS, *_C_LIBRARY}
    if unknown := {name for name in needed - known if not name.startswith("llvm.")}:
        raise TypeError(f"{', '.join(kernels)} would need Numba at run time, for {sorted(unknown)}")
    return bytes(machine.emit_object(module))


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    for symbol in [*module.functions, *module.global_variables]:
        if not (symbol.is_declaration or symbol.name.startswith(("kernel.", "llvm.", _ADDRESS))):
            symbol.linkage = "internal"
    module.verify()
    # The second round vectorises loops that only the first one's inlining made plain.
    for is_last in (False, True):
        tuning = llvm.create_pipeline_tuning_options(speed_level=3 if is_last else 1)
        tuning.loop_vectorization = tuning.loop_unrolling = tuning.loop_interleaving = is_last
        tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
