"""Where a statement lies in a program's source, and how to write more statements beside it."""

import ast
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from brushfire.compiler.program.classes import codes_in
from brushfire.compiler.program.definitions import names_in
from brushfire.regions import usage
from brushfire.regions.usage import Names

_READERS_OF_GLOBALS = {"globals", "locals", "vars", "eval", "exec", "dir", "__main__", "modules"}
_READERS_AT_EXIT = {"atexit", "weakref", "threading", "_thread", "__del__", "excepthook"}


class Source:
    """One module or cell of the user's, with the code that Python makes of it.

    If it `is_script`, nothing imports it, and the process ends when it does.
    """

    def __init__(self, tree: ast.Module, code: CodeType, is_script: bool) -> None:
        self.tree, self.code, self.names = tree, code, names_in(code)[1]
        self.is_open = not is_script or not self.names.isdisjoint(_READERS_OF_GLOBALS)
        self.ends_all = is_script and self.names.isdisjoint(_READERS_AT_EXIT)

    @cached_property
    def _constant_sets(self) -> dict[str, frozenset[object]]:
        constants = (each for code in codes_in(self.code) for each in code.co_consts)
        return {_spelling(each): each for each in constants if type(each) is frozenset}

    def own_constant(self, constant: object) -> object:
        """Return a constant set as the very one that Python made, whose order may be another."""
        is_set = type(constant) is frozenset
        return self._constant_sets.get(_spelling(constant), constant) if is_set else constant


def _spelling(members: object) -> str:
    return str(sorted(map(repr, members)))  # type: ignore[call-overload]


class Scope:
    """A module or a function. `owner` is the name of the class that it is written in, if any."""

    def __init__(
        self, source: Source, node: ast.Module | ast.FunctionDef, code: CodeType, owner: str = ""
    ) -> None:
        self.source, self.node, self.code, self.owner = source, node, code, owner
        self.is_module = isinstance(node, ast.Module)

    @cached_property
    def usage(self) -> usage.Usage:
        """That of all its statements."""
        return usage.of_all(self.node.body)

    @cached_property
    def variables(self) -> Names:
        """The names that belong to it, and that only its own text can use."""
        if isinstance(self.node, ast.Module):
            return Names() if self.source.is_open else self.usage.assigns
        own = {*self.code.co_varnames, *self.code.co_cellvars}
        outer = Names(self.code.co_freevars) | (usage.declared_in(self.node) - own)
        outer |= _declared_global(self.node)
        return self.usage.assigns.union(usage.parameters_of(self.node)) - outer

    @cached_property
    def cells(self) -> list[str]:
        """The names that it shares with a function within it or around it."""
        own = (name for name in self.code.co_cellvars if name in self.variables)
        return [] if self.is_module else [*own, *self.code.co_freevars]


def _declared_global(node: ast.AST) -> Names:
    if isinstance(node, ast.Global):
        return Names(node.names)
    inner = (each for block in usage.blocks_in(node) for each in getattr(*block))
    return Names().union(
        *(_declared_global(e) for e in inner if not isinstance(e, usage.DEFINITIONS))
    )


class Place(NamedTuple):
    """A statement, by its block and its `index` there, and the place of the one that holds it."""

    block: list[ast.stmt]
    at: int
    outer: "Place | None"

    @property
    def statement(self) -> ast.stmt:
        """The statement itself."""
        return self.block[self.at]

    @property
    def around(self) -> list["Place"]:
        """The places of the statements that hold it, the innermost first."""
        return [self.outer, *self.outer.around] if self.outer else []


def written(text: str, beside: ast.AST) -> list[ast.stmt]:
    """Return the statements in some text, as if they stood on the first line of another."""
    statements = ast.parse(text).body
    line = beside.lineno  # type: ignore[attr-defined]
    for statement in statements:
        for node in ast.walk(statement):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statements
