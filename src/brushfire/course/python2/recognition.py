"""Finds the names that only Python 2 has, in a file that Python 3 can parse."""

import ast
import re
from collections.abc import Iterator

_NAMES = {"xrange", "raw_input", "unicode", "basestring", "unichr", "StandardError"}
# These are common names for variables too, so they count only when they are called.
_FUNCTIONS = {"long", "cmp", "reduce", "apply", "file", "execfile", "reload", "intern"}
_METHODS = {"has_key": 1, "iteritems": 0, "iterkeys": 0, "itervalues": 0}  # with their arguments
_MEMBERS = {
    "sys": {"maxint"},
    "string": {"letters", "lowercase", "uppercase"},
    "itertools": {"izip", "imap", "ifilter", "izip_longest"},
}
_MODULES = {"Queue", "urllib2", "StringIO", "cStringIO", "cPickle", "Tkinter"}
_VERSION_TEST = re.compile(r"version|(?<![a-z])py(thon)?_?[23]", re.IGNORECASE)
_MISSING = re.compile(r"NameError|ImportError|ModuleNotFoundError|AttributeError")


def has_old_names(tree: ast.Module) -> bool:
    """Say whether a file relies on such a name. One that it defines, or probes for, is no sign.

    >>> has_old_names(ast.parse("xrange(3)")), has_old_names(ast.parse("xrange = range; xrange(3)"))
    (True, False)
    """
    defined = set(_definitions(tree))
    if "*" in defined:
        defined |= _FUNCTIONS
    return any(set(_old_names(node)) - defined for node in _unguarded(tree))


def futures(tree: ast.Module) -> set[str]:
    """Return what a file imports from `__future__`."""
    imports = (node for node in tree.body if isinstance(node, ast.ImportFrom))
    return {alias.name for node in imports if node.module == "__future__" for alias in node.names}


def _old_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(id=name) if name in _NAMES:
            yield name
        case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
            yield name
        case ast.Call(func=ast.Attribute(attr=name), args=args) if _METHODS.get(name) == len(args):
            yield name
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            yield from _MEMBERS.get(module, set()) & {name}
        case ast.BinOp(left=ast.Name(id="print"), op=ast.RShift()):
            yield "print"
        case ast.Import(names=aliases):
            yield from (f"import {each.name}" for each in aliases if each.name in _MODULES)
        case ast.ImportFrom(module=str(module), names=aliases, level=0):
            if module in _MODULES or _MEMBERS.get(module, set()) & {each.name for each in aliases}:
                yield f"import {module}"


def _definitions(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
                yield name
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.arg(arg=name):
                yield name
            case ast.alias():
                yield node.asname or node.name


def _unguarded(tree: ast.Module) -> Iterator[ast.AST]:
    """Walk a tree, but not the parts by which a file suits itself to either Python."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if not _is_guard(node):
            yield node
            waiting.extend(ast.iter_child_nodes(node))


def _is_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=test) | ast.IfExp(test=test):
            return bool(_VERSION_TEST.search(ast.unparse(test)))
        case ast.Try(body=[ast.Import() | ast.ImportFrom() | ast.Assign(value=ast.Name())]):
            return True
        case ast.Try(handlers=handlers):
            return any(each.type and _MISSING.search(ast.unparse(each.type)) for each in handlers)
    return False
