import ctypes
import inspect
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from brushfire.runtime import object_code
from tests.runtime import sample_kernels as sample

SCALE = sample.Scale(np.array([1, 2, 3], np.uint8), (0, 3), True)
both_ways = pytest.mark.parametrize("way", [lambda kernel: kernel, inspect.unwrap])


@both_ways
def test_the_arguments_choose_the_version(way):
    assert way(sample.weigh)(np.array([1, 2, 3], np.int32), SCALE, 1) == (-15, True)
    assert way(sample.weigh)(np.array([0.5, 0, 0]), SCALE, -1) == (0.5, False)
    assert sample.corner(np.arange(12).reshape(3, 4).T, np.int16(1)) == 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(3, np.int64), SCALE, 0), "values must be 1-D float64 or int32, not 1-D int64"),
        ((np.ones(3, np.float32), SCALE, 0), "not 1-D float32"),
        ((np.ones(3, ">f8"), SCALE, 0), "not 1-D >f8"),
        ((np.ones((3, 1)), SCALE, 0), "not 2-D float64"),
        ((np.ones(6)[::2], SCALE, 0), "contiguous"),
        (([1, 2, 3], SCALE, 0), "must be an array, not list"),
        ((np.ones(3), SCALE._replace(span=(0, 1.5)), 0), "scale.span.1 must be int64, not float"),
        ((np.ones(3), None, 0), "scale must be a tuple"),
        ((np.ones(3, np.int32), SCALE, 2**31), "too large"),
        ((np.ones(3), SCALE), "values, scale, start"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(arguments, message):
    with pytest.raises(TypeError, match=message):
        sample.weigh(*arguments)


def test_an_exception_leaves_a_kernel_as_itself():
    with pytest.raises(ValueError, match="no such row"):
        sample.corner(np.ones((2, 2), np.int64), -1)


@both_ways
@pytest.mark.parametrize(
    ("word", "counts"), [(0, (0, 64, 64)), (0b101000, (2, 3, 58)), (2**64 - 1, (64, 0, 0))]
)
def test_bits_are_counted(way, word, counts):
    assert way(sample.count_bits)(np.zeros(1, np.uint64), word) == (*counts, word)


@both_ways
def test_threads_share_words(way):
    words = np.zeros(3, np.uint64)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: way(sample.share)(words, 5000), range(6)))
    assert words.tolist() == [30000, 4, 7]


def test_a_kernel_calls_kernels_and_machine_code_without_the_gil():
    holds_gil = ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p).value
    add = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)(lambda *words: sum(words))
    table = np.array([[0, 100]])
    assert sample.relay(ctypes.cast(add, ctypes.c_void_p).value, table) == 120
    assert sample.relay(holds_gil, table) & 0xFF == 0


def test_no_level_needs_an_instruction_that_the_processor_lacks(monkeypatch):
    features = dict.fromkeys(object_code._V3, True) | {"bmi2": False}
    monkeypatch.setattr(object_code.llvm, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr(object_code, "triple", lambda: "x86_64-linux-gnu")
    assert object_code.levels.__wrapped__() == ["x86-64-v2", "x86-64"]


@pytest.mark.parametrize(
    ("llvms", "ours"),
    [
        ("x86_64-unknown-linux-gnu", "x86_64-linux-gnu"),
        ("x86_64-conda-linux-gnu", "x86_64-linux-gnu"),
        ("aarch64-conda-linux-gnu", "aarch64-linux-gnu"),
        ("arm64-apple-darwin24.1.0", "arm64-darwin"),
        ("x86_64-pc-windows-msvc", "x86_64-windows-msvc"),
    ],
)
def test_code_is_named_for_neither_the_vendor_nor_the_systems_version(llvms, ours, monkeypatch):
    monkeypatch.setattr(object_code.llvm, "get_process_triple", lambda: llvms)
    assert object_code.triple() == ours


KERNEL = """
import numpy as np
from brushfire.runtime.kernels import Vector, kernel
from helper import shifted

@kernel
def read(values: Vector[np.int64], index: int) -> int:
    return shifted(values[index])
"""
HELPER = "from constant import SHIFT\ndef shifted(value):\n    return value + SHIFT\n"
USE = """
import sys, numpy, mine
print(mine.read(numpy.arange(9)[:3], int(sys.argv[1])), "numba" in sys.modules)
"""


@pytest.fixture
def project(tmp_path):
    for name, text in {"mine": KERNEL, "helper": HELPER, "constant": "SHIFT = 10"}.items():
        (tmp_path / f"{name}.py").write_text(text)

    def run(index=1, script=USE, **settings):
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        usual = {"XDG_CACHE_HOME": str(tmp_path), "BRUSHFIRE_KERNELS": "", "PYTHONPATH": paths}
        command = [sys.executable, "-B", "-c", script, str(index)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | usual | settings, capture_output=True, text=True
        )
        return (done.stdout + done.stderr).strip()

    return run


def test_code_is_cached_until_it_is_damaged_or_its_helper_changes(project, tmp_path):
    assert project() == "11 False"
    (file,) = (tmp_path / "brushfire" / "kernels").iterdir()
    written = file.stat().st_mtime_ns
    assert project() == "11 False"
    assert file.stat().st_mtime_ns == written
    file.write_bytes(file.read_bytes()[:-100])
    assert project() == "11 False"
    (tmp_path / "helper.py").write_text(HELPER.replace("+", "-"))
    assert project() == "-9 False"


def test_a_constant_in_a_third_file_is_part_of_the_name(project, tmp_path):
    script = "import mine, brushfire.runtime.kernels.store as s; print(s.digest(mine))"
    before = project(script=script)
    assert project(script=script) == before
    (tmp_path / "constant.py").write_text("SHIFT = 20")
    assert project(script=script) != before


def test_every_kernel_has_the_same_name_in_every_process(project):
    script = """if True:
        import importlib
        from brushfire.runtime.kernels import build, store
        print(*(store.digest(importlib.import_module(name)) for name in build.kernel_modules()))"""
    digests = project(script=script, PYTHONHASHSEED="1").split()
    assert len(digests) > 20
    assert project(script=script, PYTHONHASHSEED="2").split() == digests


def test_indices_can_be_checked_and_no_folder_need_be_writable(project, tmp_path):
    not_a_folder = str(tmp_path / "mine.py")
    assert "IndexError" in project(5, BRUSHFIRE_KERNELS="checked", XDG_CACHE_HOME=not_a_folder)
    assert "IndexError: index 5" in project(5, BRUSHFIRE_KERNELS="plain")
