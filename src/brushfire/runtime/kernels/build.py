"""The compiler of kernels, which runs as a process of its own.

`--into FOLDER` builds every kernel of the package, for a wheel. `--module NAME` writes one module's
file name, a newline and its object code to standard output.
"""

import argparse
import importlib
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType

from brushfire.runtime import code_cache
from brushfire.runtime.kernels import MODE, store
from brushfire.runtime.object_code import levels
from brushfire.runtime.threads import thread_count

_PACKAGE = Path(__file__).parents[2]
_MOST_WORKERS = 6


def kernel_modules() -> list[str]:
    """Return the modules of the package that declare kernels, the longest first."""
    sources = {path: path.read_bytes() for path in _PACKAGE.rglob("*.py")}
    paths = [path for path, source in sources.items() if b"\n@kernel" in source]
    paths.sort(key=lambda path: -len(sources[path]))
    return [".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts) for path in paths]


def _from_source(name: str) -> ModuleType:
    """Import a module, passing over bytecode files, which can miss an edit made within a second."""
    before = sys.pycache_prefix, sys.dont_write_bytecode
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True
    try:
        return importlib.import_module(name)
    finally:
        sys.pycache_prefix, sys.dont_write_bytecode = before


def build(name: str) -> tuple[str, bytes]:
    """Return the file name and the object code of a module's kernels."""
    from brushfire.runtime.kernels.translation import object_code

    module, level, checked = _from_source(name), levels()[0], MODE == "checked"
    file = store.file_name(name, store.digest(module), level, checked)
    return file, object_code(store.kernels_in(module), level, checked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--into", type=Path)
    task.add_argument("--module")
    options = parser.parse_args()

    for setting in [name for name in os.environ if name.startswith("NUMBA_")]:
        del os.environ[setting]
    os.environ.update(NUMBA_OPT="0", NUMBA_DISABLE_INTEL_SVML="1")

    if options.module:
        output, sys.stdout = sys.stdout.buffer, sys.stderr
        file, code = build(options.module)
        output.write(file.encode() + b"\n" + code)
        output.flush()
        return
    options.into.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(min(thread_count(None), _MOST_WORKERS)) as pool:
        for file, code in pool.map(build, kernel_modules()):
            (options.into / file).write_bytes(code_cache.sealed(code))


if __name__ == "__main__":
    main()
