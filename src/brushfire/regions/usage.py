"""Which names some statements read before they assign them, and which they assign.

Where in doubt, a name counts as read, and as not surely assigned.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from brushfire.compiler.program.captures import EAGER

Names = frozenset[str]

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
LOOPS = (ast.For, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ENDINGS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_NONE = Names()


class Usage(NamedTuple):
    """Of some statements.

    Attributes:
        reads: The names whose earlier values they may read.
        assigns: Those that they may assign.
        surely: Those that they have assigned if they reach their end, or `None` if they never do.
        lasting: Those that a function or a generator that they make may use later, with its line.
        kinds: The classes of all their nodes, outside any function that they define.
            `ast.Del` stands only for the deletion of a name, and `KeyboardInterrupt` for a
            handler that may catch that and raise it again.
    """

    reads: Names = _NONE
    assigns: Names = _NONE
    surely: Names | None = _NONE
    lasting: frozenset[tuple[str, int]] = frozenset()
    kinds: frozenset[type] = frozenset()


def blocks_in(statement: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """Yield the owner and the name of each list of statements that a statement has."""
    owners = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    for owner in owners:
        for name in ("body", "orelse", "finalbody"):
            if getattr(owner, name, None):
                yield owner, name


def parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[str]:
    """Return the names of a function's parameters, in the order of its variables."""
    given = function.args
    listed = *given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg
    return [each.arg for each in listed if each]


def of_all(statements: Iterable[ast.AST]) -> Usage:
    """Return the usage of statements that run one after another."""
    usages, reads, surely = list(map(of_one, statements)), set[str](), set[str]()
    for usage in usages:
        reads |= usage.reads - surely
        if usage.surely is None:
            return _together(usages)._replace(reads=Names(reads), surely=None)
        surely |= usage.surely
    return _together(usages)._replace(reads=Names(reads), surely=Names(surely))


def _together(usages: Sequence[Usage]) -> Usage:
    """Return the usage of parts that may run in any order, or not at all."""
    if len(usages) == 1:
        return usages[0]._replace(surely=_NONE)
    reads, assigns, _, lasting, kinds = zip(Usage(), *usages, strict=True)
    return Usage(_NONE.union(*reads), _NONE.union(*assigns), _NONE, *map(_union, (lasting, kinds)))


def _union(sets: Sequence[frozenset[Any]]) -> frozenset[Any]:
    return sets[0].union(*sets[1:])


def of_one(statement: ast.AST) -> Usage:
    """Return the usage of a statement, which is kept in it."""
    if (usage := vars(statement).get("_usage")) is None:
        usage = vars(statement)["_usage"] = _of_statement(statement)
    return usage


def _of_statement(statement: ast.AST) -> Usage:
    header = _Expressions(statement).usage()
    if isinstance(statement, DEFINITIONS):
        return header
    blocks = [of_all(getattr(*each)) for each in blocks_in(statement)]
    if isinstance(statement, ast.For):
        blocks[0] = blocks[0]._replace(reads=blocks[0].reads - _plain_targets([statement.target]))
    usage = _together([header, *blocks])
    if isinstance(statement, ast.If):
        ends = [each.surely for each in (*blocks, Usage())[:2] if each.surely is not None]
        return usage._replace(surely=ends[0].intersection(*ends) if ends else None)
    if isinstance(statement, ast.Assign):
        return usage._replace(surely=_plain_targets(statement.targets))
    return usage._replace(surely=None) if isinstance(statement, _ENDINGS) else usage


def _plain_targets(targets: Iterable[ast.AST]) -> Names:
    inner = (_plain_targets(e.elts) for e in targets if isinstance(e, ast.Tuple | ast.List))
    return Names(each.id for each in targets if isinstance(each, ast.Name)).union(*inner)


class _Expressions:
    """Goes through a statement, but not through the statements that it holds."""

    def __init__(self, root: ast.AST) -> None:
        self._reads, self._assigns, self._kinds = set[str](), set[str](), set[type]()
        self._lasting: set[tuple[str, int]] = set()
        if isinstance(root, ast.AugAssign) and isinstance(root.target, ast.Name):
            self._reads.add(root.target.id)
        self._visit(root, _NONE)

    def usage(self) -> Usage:
        lasting, kinds = frozenset(self._lasting), frozenset(self._kinds)
        return Usage(Names(self._reads), Names(self._assigns), _NONE, lasting, kinds)

    def _visit(self, node: ast.AST, hidden: Names, is_eager: bool = False) -> None:
        self._kinds.add(type(node))
        if isinstance(node, ast.Name):
            self._kinds.add(type(node.ctx))
            if node.id not in hidden:
                (self._assigns if isinstance(node.ctx, ast.Store) else self._reads).add(node.id)
        elif isinstance(node, _COMPREHENSIONS):
            self._visit_comprehension(node, hidden, is_eager)
        elif isinstance(node, (*DEFINITIONS, ast.Lambda)):
            self._visit_definition(node, hidden)
        else:
            if isinstance(node, ast.ExceptHandler) and _passes_ctrl_c_on(node):
                self._kinds.add(KeyboardInterrupt)
            for field in ("name", "rest"):  # of a handler, a pattern or an import
                if isinstance(name := getattr(node, field, None), str):
                    self._assigns.add(getattr(node, "asname", None) or name.partition(".")[0])
            is_eager = isinstance(node, ast.Call) and _finishes_with_it(node.func)
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.stmt | ast.expr_context):
                    self._visit(child, hidden, is_eager)

    def _visit_comprehension(self, node: ast.AST, hidden: Names, is_eager: bool) -> None:
        loops: list[ast.comprehension] = node.generators  # type: ignore[attr-defined]
        self._visit(loops[0].iter, hidden)
        own = {e.id for loop in loops for e in ast.walk(loop.target) if isinstance(e, ast.Name)}
        outer, self._reads = self._reads, set()
        for child in ast.iter_child_nodes(node):
            self._visit(child, hidden | own)
        if isinstance(node, ast.GeneratorExp) and not is_eager:
            self._lasting |= {(name, node.lineno) for name in self._reads | self._assigns}
        self._reads |= outer

    def _visit_definition(self, node: ast.AST, hidden: Names) -> None:
        body: list[ast.stmt] | ast.expr = node.body  # type: ignore[attr-defined]
        for child in ast.iter_child_nodes(node):
            if not (isinstance(child, ast.stmt) or child is body):
                self._visit(child, hidden)
        if isinstance(node, DEFINITIONS):
            self._assigns.add(node.name)
        inner = _together(list(map(of_one, body if isinstance(body, list) else [ast.Expr(body)])))
        used = inner.reads | {name for name, _ in inner.lasting}
        if not isinstance(node, ast.ClassDef):
            used -= {*parameters_of(node), *inner.assigns}  # type: ignore[arg-type]
        if not inner.kinds.isdisjoint((ast.Global, ast.Nonlocal)) or inner.lasting:
            used |= declared_in(node)
        self._reads |= used - hidden
        self._lasting |= {(name, node.lineno) for name in used - hidden}  # type: ignore[attr-defined]


def _passes_ctrl_c_on(handler: ast.ExceptHandler) -> bool:
    names = {
        getattr(each, "id", "") for each in ast.walk(handler.type or ast.Name("BaseException"))
    }
    is_caught = not names.isdisjoint(("KeyboardInterrupt", "BaseException"))
    return is_caught and any(isinstance(e, ast.Raise) and not e.exc for e in ast.walk(handler))


def declared_in(function: ast.AST) -> Names:
    """Return the names that a function, or one within it, declares `global` or `nonlocal`."""
    found = (each for each in ast.walk(function) if isinstance(each, ast.Global | ast.Nonlocal))
    return Names(name for each in found for name in each.names)


def _finishes_with_it(callee: ast.expr) -> bool:
    if isinstance(callee, ast.Attribute):
        return callee.attr in ("join", "extend", "update")
    return isinstance(callee, ast.Name) and callee.id in EAGER
