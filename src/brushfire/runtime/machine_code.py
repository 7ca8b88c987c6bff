"""Turns LLVM's intermediate language into machine code for this processor."""

import threading
from functools import lru_cache

import llvmlite.binding as llvm

from brushfire.runtime.memory import loading_code

_COMPILING = threading.Lock()

# LLVM's work on nested loops grows far faster than the text, and Ctrl-C cannot stop it.
_MOST_LINES_TO_UNROLL, _MOST_LINES_TO_OPTIMISE = 6_000, 12_000


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine, lines: int) -> None:
    # Rules loop over a handful of items, too few for vectors to repay their set-up.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    tuning.loop_unrolling = lines <= _MOST_LINES_TO_UNROLL
    builder = llvm.create_pass_builder(machine, tuning)
    if lines <= _MOST_LINES_TO_OPTIMISE:
        passes = builder.getModulePassManager()
    else:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_sccp_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
    passes.run(module, builder)


class MachineCode:
    """A compiled module. Its functions live as long as this object does."""

    def __init__(self, text: str) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        try:
            features = llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot list them on every system
            features = ""
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=features, opt=2, jit=True
        )
        module = llvm.parse_assembly(text, llvm.create_context())
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        _optimise(module, machine, text.count("\n"))
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        """Return where a function starts, or 0 if there is none."""
        return int(self._engine.get_function_address(name))


@lru_cache(maxsize=32)
def _compiled(text: str) -> MachineCode:
    return MachineCode(text)


def machine_code(text: str) -> MachineCode:
    """Compile a module, unless the very same text was compiled lately."""
    with _COMPILING, loading_code:
        return _compiled(text)
