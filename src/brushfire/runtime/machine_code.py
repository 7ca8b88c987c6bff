"""Turns LLVM's intermediate language into machine code for this processor."""

import threading
from functools import cache, lru_cache

import llvmlite.binding as llvm

from brushfire.runtime.memory import loading_code
from brushfire.runtime.object_code import ObjectCode, target_machine

_COMPILING = threading.Lock()

# LLVM's work on nested loops grows far faster than the text, and Ctrl-C cannot stop it.
_MOST_LINES_TO_OPTIMISE = 12_000


@cache
def _machine() -> llvm.TargetMachine:
    return target_machine(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def _optimise(module: llvm.ModuleRef, lines: int) -> None:
    # Rules loop over a handful of items, too few for vectors to repay their set-up.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    tuning.loop_unrolling = False
    builder = llvm.create_pass_builder(_machine(), tuning)
    if lines <= _MOST_LINES_TO_OPTIMISE:
        passes = builder.getModulePassManager()
    else:
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_sccp_pass()
        passes.add_simplify_cfg_pass()
    passes.run(module, builder)
    llvm.NewPassManager._dispose(passes)  # `close` finds another `_dispose`, and so leaks 80 kB
    passes.detach()


def _object_code(text: str) -> bytes:
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = _machine().triple, str(_machine().target_data)
    module.verify()
    _optimise(module, text.count("\n"))
    return bytes(_machine().emit_object(module))


@lru_cache(maxsize=32)
def _compiled(text: str, name: str) -> tuple[ObjectCode, int]:
    code = ObjectCode(_object_code(text))
    return code, code.address(name)


def machine_code(text: str, name: str) -> tuple[ObjectCode, int]:
    """Compile a module, unless the very same text was compiled lately, or raise `RuntimeError`.

    Return the code, which must be kept, and where one of its functions starts.
    """
    with _COMPILING, loading_code:
        return _compiled(text, name)
