import ctypes
import os
import subprocess
import sys

import pytest

from brushfire.runtime import code_cache, machine_code


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """The folder of an empty cache."""
    monkeypatch.delenv("BRUSHFIRE_CACHE")
    monkeypatch.setattr(code_cache, "folder", lambda kind: tmp_path / kind)
    return tmp_path / "rules"


@pytest.fixture
def compiled(monkeypatch):
    """Compile a constant function as a new process would. Return its value, and if LLVM ran."""
    runs, optimise = [], machine_code._optimise
    monkeypatch.setattr(machine_code, "_optimise", lambda *given: runs.append(optimise(*given)))

    def run(number):
        runs.clear()
        code = machine_code._object_code(f"define i64 @f() {{\nret i64 {number}\n}}", False)
        return ctypes.CFUNCTYPE(ctypes.c_int64)(code.address("f"))(), bool(runs)

    return run


def test_code_is_compiled_once_until_its_file_is_damaged(rules, compiled):
    assert [compiled(7), compiled(7)] == [(7, True), (7, False)]
    (file,) = rules.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert [compiled(7), compiled(7)] == [(7, True), (7, False)]


def test_the_cache_is_bounded_and_never_gives_other_code(rules, compiled, monkeypatch):
    monkeypatch.setattr(code_cache, "_MOST_FILES", 3)
    assert [compiled(n % 10)[0] for n in range(30)] == [n % 10 for n in range(30)]
    assert len(list(rules.iterdir())) <= 3


def test_code_for_another_processor_is_not_found(rules, compiled, monkeypatch):
    compiled(7)
    monkeypatch.setattr(machine_code, "_processor", lambda: ("another", ""))
    assert compiled(7) == (7, True)


def test_with_nowhere_to_write_code_is_compiled_each_time(rules, compiled):
    rules.touch(0o600)
    assert [compiled(7), compiled(7)] == [(7, True), (7, True)]


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="it needs the modes of POSIX")
def test_the_cache_is_private_and_is_passed_over_if_it_is_not(rules, compiled):
    compiled(7)
    assert rules.stat().st_mode & 0o777 == 0o700
    rules.chmod(0o777)
    assert compiled(7) == (7, True)


def test_code_that_is_garbage_within_a_cycle_is_unloaded_safely():
    script = """
import gc
from brushfire.runtime import machine_code
for n in range(5):
    cycle = [machine_code._object_code(f"define i64 @f() {{ ret i64 {n} }}", False)]
    cycle.append(cycle)
    del cycle
    gc.collect()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
