"""Object code: which processors it is made for, and how it is loaded into this process."""

import re
import weakref
from collections.abc import Iterable
from functools import cache

import llvmlite.binding as llvm

_V2 = {"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
_X86_LEVELS = {"x86-64-v3": _V3, "x86-64-v2": _V2, "x86-64": set()}

# LLVM calls the C compiler's library for some wide arithmetic, by such names as `__divti3`.
_ARITHMETIC_HELPER = re.compile(rb"\0_?(__[a-z]+[sdtx][if]\d?)(?=\0)")

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


def triple() -> str:
    """Return LLVM's name for this architecture and system.

    It leaves out the system's version, and the vendor, which is only who built LLVM.
    """
    architecture, _, system = llvm.get_process_triple().split("-", 2)
    return f"{architecture}-{system.rstrip('0123456789.')}"


@cache
def levels() -> list[str]:
    """Return the standard processors whose every instruction this one has, the best first."""
    if not triple().startswith("x86_64"):
        return ["generic"]
    features = {name for name, is_present in llvm.get_host_cpu_features().items() if is_present}
    return [level for level, needs in _X86_LEVELS.items() if needs <= features]


def target_machine(cpu: str, features: str = "", opt: int = 2) -> llvm.TargetMachine:
    """Return a code generator whose `emit_object` makes what `ObjectCode` loads."""
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=opt, jit=True)


def define(symbol: str, address: int) -> None:
    """Give a meaning to a name that object code uses."""
    llvm.add_symbol(symbol, address)


class ObjectCode:
    """Object code in executable memory. Its functions live as long as this object does.

    It is loaded by MCJIT, as Numba's is: llvmlite does not support LLJIT on AArch64. MCJIT does not
    survive an unknown symbol, so the names that the code `needs` are looked up first.
    """

    def __init__(self, code: bytes, needs: Iterable[str] = ()) -> None:
        self.code, nothing = code, llvm.parse_assembly("", llvm.create_context())
        self._engine = llvm.create_mcjit_compiler(nothing, target_machine(""))
        # Were the engine garbage along with a cycle, its context might be destroyed before it.
        weakref.finalize(self, self._engine.close).atexit = False
        for name in [*needs, *map(bytes.decode, _ARITHMETIC_HELPER.findall(code))]:
            if not llvm.address_of_symbol(name):
                raise RuntimeError(f"the code needs {name}, which this process does not have")
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        """Return where a function starts, or 0 if there is no such function."""
        return int(self._engine.get_function_address(name))
