"""The collector's machine code, which is the same for every region, and so comes with a wheel.

As a program, this writes it into the folder that it is given.
"""

import sys
from pathlib import Path

from brushfire.compiler import pipeline
from brushfire.compiler.backend.loading import ENTRY
from brushfire.runtime import code_cache
from brushfire.runtime.machine_code import machine_code, portable_code
from brushfire.runtime.object_code import triple

FILE = Path(__file__).parents[1] / "runtime" / "kernels" / "built" / f"collector-{triple()}.bin"


def collector_code() -> bytes:
    """Return the object code that finds more memory."""
    return code_cache.read(FILE) or machine_code(pipeline.collector_text(), ENTRY)[0].code


if __name__ == "__main__":
    with pipeline.compiling():
        code = portable_code(pipeline.collector_text())
    Path(sys.argv[1], FILE.name).write_bytes(code_cache.sealed(code))
