"""CPython's own regression tests, where it ships them, with native code entered at every chance.

`unittest` does not compile, so its commonest assertions are rewritten as `assert`.
"""

import ast
import importlib.util
import os
from pathlib import Path

import pytest

from tests.regions.comparing import compare

CLASSES = {
    "heapq": ["TestHeapC"],
    "deque": ["TestBasic"],
    "set": ["TestBinaryOps", "TestUpdateOps", "TestMutate", "TestGraphs", "TestIdentities"],
    "dict": ["DictTest"],
    "generators": ["YieldFromTests", "GeneratorTest"],
    "functools": ["TestLRUC"],
}
_MOST_COMPILATIONS = int(os.environ.get("BRUSHFIRE_REGRESSION_REGIONS", "8"))
_ASSERTIONS = {
    **{"assertEqual": "{} == {}", "assertNotEqual": "{} != {}", "assertTrue": "{}"},
    **{"assertFalse": "not {}", "assertIn": "{} in {}", "assertNotIn": "{} not in {}"},
}
_UNWANTED = (
    *("__code__", "f_locals", "threading"),  # which keep everything in Python
    *("getrefcount", "weakref", "gc.", "gc_collect"),  # which see when an object is freed
    "builtins.len",  # which breaks the scheduler, as any Python code
)
_RUNNER = """
random.seed(1)
for case in unittest.defaultTestLoader.loadTestsFromTestCase({}):
    print(case.id(), case.run().wasSuccessful())
"""


class _Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        is_unwanted = node.name.startswith("test") and any(
            map(ast.unparse(node).__contains__, _UNWANTED)
        )
        return ast.Pass() if is_unwanted else self.generic_visit(node)

    def visit_Expr(self, node):
        form = _ASSERTIONS.get(getattr(getattr(node.value, "func", None), "attr", None))
        if form is None or len(node.value.args) != form.count("{}"):
            return node
        operands = (f"({ast.unparse(each)})" for each in node.value.args)
        return ast.parse(f"assert {form.format(*operands)}").body[0]

    def visit_Call(self, node):
        """The compiler knows the usual module, and not a fresh copy of it."""
        is_fresh = getattr(node.func, "attr", "") == "import_fresh_module"
        if is_fresh and "blocked" not in [each.arg for each in node.keywords]:
            return ast.Call(ast.Name("__import__"), node.args[:1], [])
        return self.generic_visit(node)

    def visit_If(self, node):
        return None if "__main__" in ast.unparse(node.test) else self.generic_visit(node)


def program_of(name):
    spec = importlib.util.find_spec("test") and importlib.util.find_spec(f"test.test_{name}")
    if not spec:
        pytest.skip("this Python has no regression tests")
    tree = _Rewriter().visit(ast.parse(Path(spec.origin).read_bytes()))
    return "\n".join([ast.unparse(tree), "import random", *map(_RUNNER.format, CLASSES[name])])


@pytest.mark.parametrize("name", CLASSES)
def test_they_end_as_in_python(apart, name):
    counts, reasons = apart.submit(compare, program_of(name), [0], _MOST_COMPILATIONS).result()
    assert counts["entered"], reasons
