"""The typed form can be printed and checked, and code is shared where only data differs."""

import ctypes
import re

import pytest

from brushfire.compiler import pipeline
from brushfire.compiler.backend.loading import NATIVE
from brushfire.compiler.ir import passes
from brushfire.compiler.ir.form import Value
from brushfire.compiler.ir.printer import printed
from brushfire.compiler.ir.verifier import Malformed, verify
from brushfire.compiler.pipeline import Settings
from brushfire.compiler.types.scalars import FLOAT, INT
from brushfire.runtime.errors import NotCompilable


def entry(function, job, n, _2, _3, _4, _5):
    return function(n)


def stopped(job, fault):
    return -1


def results(compiled, numbers):
    code = compiled.module.load()
    context = code.context()
    job = ctypes.c_int64(context.address)
    return [NATIVE(code.address)(ctypes.addressof(job), n, 0, 0, 0, 0) for n in numbers]


def triangle(n):
    total = 0
    while n:
        total, n = total + n, n - 1
    return total


def typed_triangle():
    typed = pipeline.infer(entry, [triangle], stopped, Settings())
    (function,) = (
        each for each in passes.copied(typed.functions).values() if each.name == "triangle"
    )
    for run in passes.PASSES:
        run(function)
    return function


def test_the_typed_form_is_printed_with_its_types():
    text = printed(typed_triangle())
    assert text.startswith("def triangle -> int\n  block0(%0: int):")
    assert re.search(r"%\d: int = checked_sub %\d, <1>", text)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda op: setattr(op, "type", FLOAT), "a type is wrong"),
        (lambda op: setattr(op, "operands", [Value(INT)] * 2), "not defined on every path"),
        (lambda op: setattr(op, "name", "plus"), "no such operation"),
        (lambda op: setattr(op, "name", "return"), "must end at its last operation"),
    ],
)
def test_the_verifier_marks_what_is_wrong(damage, fault):
    verify(function := typed_triangle())
    damage(next(op for op in function.ops() if op.name == "checked_add"))
    with pytest.raises(Malformed, match=f"(?s){fault}.*\n>>> "):
        verify(function)


def level(walls, size, name):
    def is_open(n):
        return (n % size, n // size) not in walls and name != "shut"

    return lambda n: int(is_open(n)), is_open.__closure__


def test_closures_of_one_function_share_their_code():
    first, cells = level({(r, r % 3) for r in range(40)}, 5, "a")
    compiled = pipeline.compile_program(entry, [first], stopped, Settings(varying=cells))
    for walls, size, name in [
        ({(1, 0)}, 7, "bb"),
        (set(), 2, "shut"),
        ({(r, 1) for r in range(99)}, 60, ""),
    ]:
        other, cells = level(walls, size, name)
        rebound = compiled.rebound(cells)
        assert rebound.module.text is compiled.module.text
        assert results(rebound, range(200)) == list(map(other, range(200)))
        walls.add((0, 0))
        assert not rebound.watches.is_current()
    assert results(compiled, range(200)) == list(map(first, range(200)))


@pytest.mark.parametrize("others", [({(1, 0.5)}, 5, "a"), ({(1, 1)}, 5.0, "a"), ([(1, 1)], 5, "a")])
def test_data_of_another_type_needs_code_of_its_own(others):
    first, cells = level({(1, 2)}, 5, "a")
    compiled = pipeline.compile_program(entry, [first], stopped, Settings(varying=cells))
    assert compiled.rebound(level(*others)[1]) is None


def test_an_earlier_program_lends_its_instances():
    earlier = pipeline.infer(entry, [triangle], stopped, Settings())
    first = pipeline.generate(earlier)
    later = pipeline.infer(entry, [lambda n: triangle(n) + 1], stopped, Settings(), earlier)
    assert [each.name for each in set(earlier.functions) & set(later.functions)].count(
        "triangle"
    ) == 1
    assert (results(first, [4]), results(pipeline.generate(later), [4])) == ([10], [11])


def test_trouble_in_the_compiler_is_a_refusal(monkeypatch):
    monkeypatch.setattr(passes, "PASSES", [None])
    with pytest.raises(NotCompilable, match="internal error"):
        pipeline.compile_program(entry, [triangle], stopped, Settings())
