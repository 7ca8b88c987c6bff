import inspect
from pathlib import Path

import pytest

import brushfire as bf

PAGE = (Path(__file__).parent.parent / "docs" / "reference.md").read_text(encoding="utf-8")
SUBMODULES = [getattr(bf, name) for name in ("formats", "puzzles", "sims")]
PUBLIC = [
    (name, thing)
    for module in (bf, *SUBMODULES)
    for name in module.__all__
    if not inspect.ismodule(thing := getattr(module, name))
]


def call_of(name, function):
    """Return a signature as the page writes it, without annotations."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return f"{name}{inspect.Signature(bare)}"


@pytest.mark.parametrize(("name", "thing"), PUBLIC, ids=[name for name, _ in PUBLIC])
def test_the_reference_has_each_public_name_as_it_is(name, thing):
    assert (call_of(name, thing) if inspect.isfunction(thing) else name) in PAGE
