"""Rewrites what both Pythons parse, but mean differently, as calls of `library`."""

import ast

from brushfire.course.python2 import library

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def rewritten(tree: ast.Module, futures: set[str]) -> ast.Module:
    """Give a tree the meaning that it has in Python 2, with these imports from `__future__`."""
    _Rewriter(is_division_true="division" in futures).visit(tree)
    return ast.fix_missing_locations(tree)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, is_division_true: bool) -> None:
        self._is_division_true = is_division_true

    def _is_old_division(self, operator: ast.operator) -> bool:
        return isinstance(operator, ast.Div) and not self._is_division_true

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if self._is_old_division(node.op):
            return _call("divide", node, node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if not self._is_old_division(node.op):
            return node
        read: ast.expr
        target = node.target
        match target:  # its parts are worked out once, as it is read
            case ast.Name():
                read = ast.Name(target.id, ast.Load())
            case ast.Attribute():
                owner, target.value = _kept("owner", target.value)
                read = ast.Attribute(owner, target.attr, ast.Load())
            case ast.Subscript():
                owner, target.value = _kept("owner", target.value)
                index, target.slice = _kept("index", target.slice)
                read = ast.Subscript(owner, index, ast.Load())
        return ast.copy_location(
            ast.Assign([target], _call("divide", node, read, node.value)), node
        )

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if all(isinstance(operator, _ORDERINGS) for operator in node.ops):
            operands = (node.left, *node.comparators)
            node.left, *node.comparators = (_call("ordered", each, each) for each in operands)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and node.attr in library.MEMBER_NAMES:
            return _call("member", node, node.value, ast.Constant(node.attr))
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        self.generic_visit(node)
        node.decorator_list.append(_helper("with_new_methods"))
        return node


def _helper(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(library.NAME, ast.Load()), name, ast.Load())


def _call(name: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_helper(name), list(arguments), []), place)


def _kept(role: str, value: ast.expr) -> tuple[ast.expr, ast.expr]:
    """Return an expression that notes a value, and one that reads the note."""
    name = f"__{role}_of_division__"
    return ast.NamedExpr(ast.Name(name, ast.Store()), value), ast.Name(name, ast.Load())
