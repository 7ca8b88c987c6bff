"""Writes the collector, which is the same for every program, into a folder for a wheel."""

import sys
from pathlib import Path

from brushfire.compiler import pipeline
from brushfire.compiler.backend.loading import COLLECTOR_TEXT, collector_file
from brushfire.runtime.code_cache import sealed
from brushfire.runtime.machine_code import portable_code

if __name__ == "__main__":
    with pipeline.compiling():
        text = pipeline.compiled_collector()
    Path(sys.argv[1], COLLECTOR_TEXT.name).write_bytes(sealed(text.encode()))
    Path(sys.argv[1], collector_file(text).name).write_bytes(sealed(portable_code(text)))
