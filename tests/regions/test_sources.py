"""Whatever Python compiles can be given sites, and each site has a region or a reason."""

import ast
import importlib.util
from pathlib import Path

import pytest

from brushfire.regions.instrumenting import instrumented


def regions_in(source, file):
    tree = ast.parse(source)
    _, sites = instrumented(tree, compile(tree, file, "exec", dont_inherit=True), None, True)
    return [
        site.extent.code if site.extent else site.obstacle()
        for some in sites.values()
        for site in some
    ]


@pytest.mark.parametrize(
    "name", ["asyncio.base_events", "dataclasses", "difflib", "inspect", "pydoc", "statistics"]
)
def test_a_module_of_the_standard_library_has_its_regions(name):
    file = importlib.util.find_spec(name).origin
    assert regions_in(Path(file).read_bytes(), file)


@pytest.mark.parametrize(
    "body",
    ["n if n else 0", "lambda: n", "(m := n)", "(yield)", "[m for m in n]", "(m for m in n)"],
)
def test_a_lambda_may_hold_any_expression(body):
    assert regions_in(f"for n in range(3):\n    print(lambda: {body})", "mine.py")
