"""Uses an installed brushfire, which must be whole without the checkout or any extra."""

import contextlib
import importlib
import io
import sys
from importlib import metadata
from pathlib import Path

import brushfire as bf
from brushfire import cli
from brushfire.compiler import pipeline
from brushfire.compiler.backend import loading
from brushfire.runtime import code_cache
from brushfire.runtime.kernels import build, store
from brushfire.runtime.object_code import levels

package = Path(bf.__file__).parent
source = Path(__file__).parent.parent / "src" / "brushfire"
assert package.is_relative_to(sys.prefix), package

wanted = [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
absent = [path for path in wanted if not (package / path.relative_to(source)).exists()]
assert not absent, absent
tops = {path.parts[0] for path in metadata.files("brushfire") if path.suffix == ".py"}
assert tops == {"brushfire"}, tops

assert bf.count_solutions(bf.puzzles.jugs((8, 5, 3))) == 16
assert bf.explore(bf.puzzles.pancake(6), engine="compiled").state_count == 720
assert bf.distance_field(bf.Grid(walls=[[0] * 99] * 99), (0, 0))[98, 98] == 196
assert "numba" not in sys.modules

# Every kernel came with the wheel, so that none is ever compiled here.
for name in build.kernel_modules():
    sources = store.digest(importlib.import_module(name))
    assert (code_cache.BUILT / store.file_name(name, sources, levels()[0], False)).is_file(), name

assert loading.collector_file(pipeline.collector_text()).is_file()


@bf.native(engine="compiled")
def last_of(count):
    """It makes far more garbage than one chunk of the heap holds."""
    rows = [[]]
    for n in range(count):
        rows = [rows[-1], [n] * 100]
    return rows


assert last_of(500_000) == last_of.__wrapped__(500_000)

with contextlib.redirect_stdout(io.StringIO()):
    assert all(cli.run([command, "--help"]) == 0 for command in cli.COMMANDS)
