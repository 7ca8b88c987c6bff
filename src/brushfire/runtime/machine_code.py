"""Turns LLVM's intermediate language into machine code for this processor."""

import threading
from functools import cache, lru_cache

import llvmlite
import llvmlite.binding as llvm

from brushfire.runtime import code_cache
from brushfire.runtime.memory import loading_code
from brushfire.runtime.object_code import ObjectCode, target_machine, triple

_COMPILING = threading.Lock()

# LLVM's usual passes take four times as long as these. Only short, tight code repays that.
_QUICK_PASSES = (
    *("simplify_cfg", "sroa", "always_inliner", "global_dead_code_eliminate", "sroa"),
    *("simplify_cfg", "instruction_combine", "mem_copy_opt", "sroa", "jump_threading"),
    *("loop_rotate", "instruction_combine", "dead_store_elimination", "simplify_cfg"),
)


@cache
def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def target() -> tuple[object, ...]:
    """Return all that tells this code generator from another."""
    return llvmlite.__version__, triple(), _processor()


@cache
def _machine() -> llvm.TargetMachine:
    return target_machine(*_processor())


def _optimise(module: llvm.ModuleRef, is_thorough: bool, machine: llvm.TargetMachine) -> None:
    # Rules loop over a handful of items, too few for vectors to repay their set-up.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    builder = llvm.create_pass_builder(machine, tuning)
    passes = (
        builder.getModulePassManager() if is_thorough else llvm.create_new_module_pass_manager()
    )
    for name in () if is_thorough else _QUICK_PASSES:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, builder)
    llvm.NewPassManager._dispose(passes)  # `close` finds another `_dispose`, and so leaks 80 kB
    passes.detach()


def _emitted(text: str, is_thorough: bool, machine: llvm.TargetMachine) -> tuple[bytes, list[str]]:
    """Return object code, and the functions that it needs from the process."""
    # Left to the garbage collector, the context might be destroyed before its module.
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        _optimise(module, is_thorough, machine)
        declared = (each.name for each in module.functions if each.is_declaration)
        needs = [name for name in declared if not name.startswith("llvm.")]
        return bytes(machine.emit_object(module)), needs


def portable_code(text: str) -> bytes:
    """Compile a module for any processor of this architecture."""
    return _emitted(text, False, target_machine(""))[0]


def _object_code(text: str, is_thorough: bool) -> ObjectCode:
    made_from = target(), _QUICK_PASSES, is_thorough, text
    name = code_cache.digest(repr(made_from).encode())
    if code := code_cache.recall(name):
        return ObjectCode(code)
    loaded = ObjectCode(*_emitted(text, is_thorough, _machine()))
    code_cache.keep(name, loaded.code)
    return loaded


@lru_cache(maxsize=32)
def _compiled(text: str, name: str, is_thorough: bool) -> tuple[ObjectCode, int]:
    code = _object_code(text, is_thorough)
    return code, code.address(name)


def machine_code(text: str, name: str, is_thorough: bool = False) -> tuple[ObjectCode, int]:
    """Compile a module, unless the very same text is in a cache, or raise `RuntimeError`.

    Return the code, which must be kept, and where one of its functions starts.
    """
    with _COMPILING, loading_code:
        return _compiled(text, name, is_thorough)
