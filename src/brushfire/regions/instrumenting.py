"""Compiles a user's source with sites in it. Until one is armed, it costs a test of a flag."""

import ast
import copy
import warnings
from types import CodeType
from typing import Any

from brushfire.compiler.program.classes import codes_in
from brushfire.compiler.program.definitions import with_original
from brushfire.regions import usage
from brushfire.regions.places import Place, Scope, Source, written
from brushfire.regions.sites import CALL, HEAD, START, Keeper, Site

_READERS_OF_LOCALS = {"locals", "vars", "eval", "exec", "dir"}
_GENERATOR = 0x20
_DEEPEST_LOOP = 3
_BUSY = {ast.Call, ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp}
_STARTING = (ast.Assign, ast.AugAssign, ast.Expr, ast.Assert, ast.For, ast.Try, ast.If)
_UNGUARDED = (*usage.DEFINITIONS, ast.Import, ast.ImportFrom, ast.Global, ast.AnnAssign)


def instrumented(
    tree: ast.Module, code: CodeType, keeper: Keeper, is_script: bool
) -> tuple[CodeType, dict[CodeType, list[Site]]]:
    """Return code that does what a module's own does, and the sites in each part of it."""
    source = Source(tree, code, is_script)
    writer = _Writer(source, keeper)
    try:
        with warnings.catch_warnings(action="ignore"):
            body = writer.block(tree.body, Scope(source, tree, code), None)
            made = compile(ast.Module(body, []), code.co_filename, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError):  # its blocks are nested nearly as deeply as Python allows
        return code, {}
    return writer.with_sites(made), writer.sites_in


def _key(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


class _Writer:
    """Each site is first a string, and is put in its place once the code has been compiled."""

    def __init__(self, source: Source, keeper: Keeper) -> None:
        self._source, self._keeper = source, keeper
        self._codes = {_key(each): each for each in codes_in(source.code)}
        self._sites: dict[str, Site] = {}
        self.sites_in: dict[Any, list[Site]] = {}

    def with_sites(self, code: CodeType) -> CodeType:
        constants = [
            self.with_sites(each)
            if type(each) is CodeType
            else self._sites.get(each, each)
            if type(each) is str
            else self._source.own_constant(each)
            for each in code.co_consts
        ]
        code = code.replace(co_consts=tuple(constants))
        if code.co_name.isidentifier() or code.co_name == "<module>":
            code = with_original(code, self._codes[_key(code)])
        if sites := [each for each in constants if type(each) is Site]:
            self.sites_in[code] = sorted(sites, key=lambda e: (e.lines.start, -e.lines.stop))
        return code

    def _site(self, kind: str, scope: Scope, place: Place | None) -> tuple[Site, str, str]:
        """Return a new site, its text, and that of the variable which holds its activation."""
        node: Any = place.statement if place else scope.node
        first = node.lineno if place else scope.code.co_firstlineno
        site = Site(self._keeper, kind, scope.code, range(first, node.end_lineno + 1))
        if place:
            site.scope, site.place = scope, place
        number = len(self._sites)
        self._sites[text := f"\0site {number}"] = site
        return site, repr(text), f"{text!r}.token" if scope.is_module else f"__site{number}__"

    def block(
        self, statements: list[ast.stmt], scope: Scope, outer: Place | None, has_sites: bool = True
    ) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        earlier: list[Site] = []
        for at in range(len(statements)):
            place, count = Place(statements, at, outer), len(self._sites)
            parts = self._statement(place, scope, has_sites)
            loops = sum(isinstance(each.statement, usage.LOOPS) for each in place.around)
            if has_sites and scope.is_module and not (loops or _is_unguarded(place)):
                own = [e for e in list(self._sites.values())[count:] if e.place is place]
                site, parts = self._guarded(parts, place, scope)
                for each in earlier:
                    each.following.append(site)
                earlier += [site, *own]
            elif has_sites and not loops and _may_start(place.statement):
                parts = self._started(parts, place, scope)[1]
            made += parts
        return made

    def _statement(self, place: Place, scope: Scope, has_sites: bool) -> list[ast.stmt]:
        statement = place.statement
        if isinstance(statement, ast.FunctionDef):
            return [self._function(statement, scope)]
        if isinstance(statement, ast.AsyncFunctionDef) or not any(usage.blocks_in(statement)):
            return [statement]
        if isinstance(statement, ast.ClassDef):
            scope, has_sites = Scope(scope.source, scope.node, scope.code, statement.name), False
        twin: Any = copy.copy(statement)
        for name in ("handlers", "cases"):
            if hasattr(twin, name):
                setattr(twin, name, list(map(copy.copy, getattr(twin, name))))
        for owner, name in list(usage.blocks_in(twin)):
            setattr(owner, name, self.block(getattr(owner, name), scope, place, has_sites))
        return self._looped(twin, place, scope) if has_sites and _may_loop(place) else [twin]

    def _function(self, function: ast.FunctionDef, outer: Scope) -> ast.stmt:
        line = min([function.lineno, *(each.lineno for each in function.decorator_list)])
        if (code := self._codes.get((function.name, line))) is None:  # it can never be reached
            return function
        scope, twin = Scope(self._source, function, code, outer.owner), copy.copy(function)
        has_sites = _READERS_OF_LOCALS.isdisjoint(code.co_names)
        twin.body = self.block(function.body, scope, None, has_sites)
        if has_sites and not code.co_flags & _GENERATOR and _BUSY & scope.usage.kinds:
            _, site, token = self._site(CALL, scope, None)
            (guard,) = written(
                f"try:\n"
                f"    if {site}.armed: {token} = {site}.enter(None, {_cells(code.co_freevars)})\n"
                f"except {site}.landing:\n"
                f"    {site}.land()\n"
                f"    return {site}.returned.pop()",
                function,
            )
            first = int(ast.get_docstring(function, clean=False) is not None)
            guard.body += twin.body[first:]  # type: ignore[attr-defined]
            twin.body[first:] = [guard]
        return twin

    def _landing(self, site: str, token: str, scope: Scope, like: ast.AST) -> Any:
        landed = (
            f"{site}.land()"
            if scope.is_module
            else f"if {site}.land(): return {site}.returned.pop()"
        )
        text = f"try: pass\nexcept {site}.landing:\n    {landed}\nfinally: {token} = None"
        return written(text, like)[0]

    def _looped(self, loop: Any, place: Place, scope: Scope) -> list[ast.stmt]:
        _, site, token = self._site(HEAD, scope, place)
        loop.body[:0] = written(
            f"if {site}.armed:\n"
            f"    {token} = {site}.enter({token}, {_cells(scope.cells)})\n"
            f"    if {site}.goes_on: continue",
            loop,
        )
        text = f"{token} = None\nif {site}.tracks: {token} = {site}.track({token})\n{token}"
        before: Any = written(text, loop)
        if isinstance(loop, ast.For):
            before[0].value = loop.iter
            loop.iter = ast.copy_location(before[2].value, loop.iter)
        guard = self._landing(site, token, scope, loop)
        guard.body = [*before[: 2 if isinstance(loop, ast.For) else 1], loop]
        return [guard]

    def _started(
        self, parts: list[ast.stmt], place: Place, scope: Scope
    ) -> tuple[Site, list[ast.stmt]]:
        made, site, token = self._site(START, scope, place)
        guard = self._landing(site, token, scope, place.statement)
        text = f"if {site}.armed: {token} = {site}.enter(None, {_cells(scope.cells)})"
        guard.body = [*written(text, place.statement), *parts]
        return made, [guard]

    def _guarded(
        self, parts: list[ast.stmt], place: Place, scope: Scope
    ) -> tuple[Site, list[ast.stmt]]:
        """Let a module pass over a statement that native code has run."""
        statement = place.statement
        kinds = usage.of_one(statement).kinds
        is_busy = (
            isinstance(statement, _STARTING) and _BUSY & kinds and not _leaves_a_loop(statement)
        )
        if is_busy and not isinstance(statement, ast.If):
            made, parts = self._started(parts, place, scope)
        else:
            made = self._site(START, scope, place)[0]
        site = repr(next(reversed(self._sites)))
        (guard,) = written(f"if not {site}.is_done: pass", statement)
        guard.body = parts  # type: ignore[attr-defined]
        return made, [guard]


def _cells(names: Any) -> str:
    return f"lambda: ({', '.join(names)},)" if names else "None"


def _is_unguarded(place: Place) -> bool:
    """A region ends before such a statement. A docstring must stay the first."""
    statement = place.statement
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return isinstance(statement, _UNGUARDED) or (is_text and not (place.at or place.outer))


def _leaves_a_loop(statement: ast.stmt) -> bool:
    """Tell whether a loop's `else` may go on with a loop around it, or leave that."""
    kinds = usage.of_all(statement.orelse).kinds if isinstance(statement, usage.LOOPS) else ()
    return ast.Break in kinds or ast.Continue in kinds


def _may_loop(place: Place) -> bool:
    loop = place.statement
    depth = sum(isinstance(each.statement, usage.LOOPS) for each in place.around)
    if not isinstance(loop, usage.LOOPS) or depth >= _DEEPEST_LOOP or _leaves_a_loop(loop):
        return False
    is_short = isinstance(loop, ast.For) and isinstance(loop.iter, ast.Tuple | ast.List)
    return not (depth and is_short) and usage.of_one(loop).kinds.isdisjoint(
        (ast.Yield, ast.YieldFrom)
    )


def _may_start(statement: ast.stmt) -> bool:
    """In a function: a `try`, or a loop over what may be an iterator, whose place is unknown."""
    if isinstance(statement, ast.For) and isinstance(given := statement.iter, ast.Call):
        is_known = isinstance(given.func, ast.Name) and given.func.id in ("range", "enumerate")
        return not is_known
    return isinstance(statement, ast.Try) and bool(_BUSY & usage.of_all(statement.body).kinds)
