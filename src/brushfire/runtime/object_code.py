"""Object code: which processors it is made for, and how it is loaded into this process."""

from functools import cache

import llvmlite.binding as llvm

_V2 = {"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
_X86_LEVELS = {"x86-64-v3": _V3, "x86-64-v2": _V2, "x86-64": set()}
_defined: dict[str, int] = {}

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


def triple() -> str:
    """Return LLVM's name for this architecture and system, without the system's version."""
    return str(llvm.get_process_triple()).rstrip("0123456789.")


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
    _defined[symbol] = address


class ObjectCode:
    """Object code in executable memory. Its functions live as long as this object does."""

    def __init__(self, code: bytes) -> None:
        self._linker = llvm.create_lljit_compiler(target_machine(""), suppress_errors=True)
        library = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        for symbol, address in _defined.items():
            library.import_symbol(symbol, address)
        self._trackers = [library.link(self._linker, "code")]  # the code goes when any of them does

    def address(self, name: str) -> int:
        """Return where a function starts. Code with an unknown symbol raises RuntimeError."""
        self._trackers.append(tracker := self._linker.lookup("code", name))
        return int(tracker[name])
