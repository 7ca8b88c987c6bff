"""A region as a function of its own, which the compiler can take.

That of a call is the user's function. That of a loop or a statement is made from the source. It has
the variables that only the region uses as its own, and leaves by numbered exits: 0 is the head of
its loop, and any other number is the place after so many statements.
"""

import ast
import copy
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import CellType, CodeType, FunctionType
from typing import Any

from brushfire.compiler.program.classes import codes_in
from brushfire.compiler.program.definitions import Variable, names_in
from brushfire.compiler.program.refusals import Obstacle
from brushfire.compiler.program.routine import IS_DUE, IS_SHUT, LEAVE
from brushfire.regions import usage
from brushfire.regions.places import Place, Scope, written
from brushfire.regions.usage import Names

AT_THE_HEAD, BY_HANDLER = 0, -3
ITEMS, PLACE, SHIFT = "__items__", "__place__", "__shift__"  # the inputs of a `for` loop

_VARARGS, _VARKEYWORDS = 0x04, 0x08
_MOST_STATEMENTS = 40
_ABOVE = "move it above the loop"
_UNUSUAL = "shares its variables in a way that does not compile", "give it a function of its own"
_PAUSES = "yields to a loop that is in Python", "see what keeps that loop there"
_STAY_IN_PYTHON: dict[type, tuple[str, str]] = {
    ast.Del: ("deletes a variable", "set it to None"),
    ast.With: ("uses `with`, which does not compile", "put it around the loop"),
    KeyboardInterrupt: ("may catch Ctrl-C and raise it again", "put the `try` around the loop"),
    ast.ClassDef: ("defines a class", _ABOVE),
    **dict.fromkeys((ast.Yield, ast.YieldFrom, ast.Await), _PAUSES),
}
_STAY_IN_A_MODULE: dict[type, tuple[str, str]] = {
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), ("defines a function", _ABOVE)),
    **dict.fromkeys((ast.Import, ast.ImportFrom), ("imports a module", _ABOVE)),
    ast.Global: ("says `global` outside any function", "take it out"),
    ast.AnnAssign: ("annotates a global variable", "take the annotation off"),
}


class Extent:
    """The region of a call.

    Attributes:
        inputs: The variables whose values its function is given.
        saved: For each exit, the variables that come after its result.
        dead: For each exit, the inputs that Python will not read again.
        gates: The exits that more statements follow.
        needless: The exit at which the whole program ends, if there is one.
    """

    def __init__(self, code: CodeType) -> None:
        flags = code.co_flags
        count = code.co_argcount + code.co_kwonlyargcount
        count += bool(flags & _VARARGS) + bool(flags & _VARKEYWORDS)
        self.inputs: Sequence[str] = code.co_varnames[:count]
        self.saved: dict[int, Sequence[str]] = {}
        self.dead: dict[int, Sequence[str]] = {}
        self.gates: Sequence[int] = ()
        self.needless: int | None = None
        self.is_possible = True
        self._original = code

    @cached_property
    def code(self) -> CodeType:
        """That of its function, which takes all its inputs by position."""
        code, count = self._original, len(self.inputs)
        if count == code.co_argcount:
            return code
        flags = code.co_flags & ~(_VARARGS | _VARKEYWORDS)
        return code.replace(co_argcount=count, co_kwonlyargcount=0, co_flags=flags)

    def roots(self, namespace: dict[str, Any], cells: Mapping[str, CellType]) -> list[Any]:
        """Return what a moment begins with, beside the inputs."""
        used, names = names_in(self._original)
        shared = (Variable(cells[name], name) for name in self._original.co_freevars)
        return [*(Variable(namespace, name) for name in used), *shared, *names]

    def function(self, namespace: dict[str, Any], cells: Mapping[str, CellType]) -> FunctionType:
        """Return its function, for one frame's globals and cells."""
        closure = tuple(cells[name] for name in self.code.co_freevars)
        return FunctionType(self.code, namespace, closure=closure)


def can_be_taken(statement: ast.stmt, scope: Scope) -> bool:
    """Tell whether a statement may be part of a region, as far as its kind goes."""
    return usage.of_one(statement).kinds.isdisjoint(_untaken_in(scope))


def _untaken_in(scope: Scope) -> dict[type, tuple[str, str]]:
    return _STAY_IN_PYTHON | _STAY_IN_A_MODULE if scope.is_module else _STAY_IN_PYTHON


def obstacle_in(statement: ast.stmt, scope: Scope) -> Obstacle:
    """Say why a statement has no region."""
    kinds, file = _untaken_in(scope), scope.code.co_filename
    for block in usage.blocks_in(statement) if not isinstance(statement, usage.DEFINITIONS) else ():
        for inner in getattr(*block):
            if not can_be_taken(inner, scope):
                return obstacle_in(inner, scope)
    found = (kinds[each] for each in kinds if each in usage.of_one(statement).kinds)
    return Obstacle(file, statement.lineno, *next(found, _UNUSUAL))


class Statements(Extent):
    """The region from a statement on or, if it is `within` a loop, from the start of its body."""

    def __init__(self, scope: Scope, place: Place, within: bool, is_counted: bool = False) -> None:
        self._scope, self._place, self._within, self._is_counted = scope, place, within, is_counted
        self._parts = self._parts_from(place)
        whole = usage.of_all(each for part in self._parts for each in part)
        self._own = scope.variables - self._used_by_older_functions()
        self._outer = (whole.reads | whole.assigns) - self._own
        self._assigned = whole.assigns
        self._first = [*scope.code.co_varnames[:1]] * ("__class__" in scope.cells)  # for `super()`
        self.inputs = [*self._first, *sorted((whole.reads & self._own) - {*self._first})]
        is_for = within and isinstance(place.statement, ast.For)
        self.inputs += [ITEMS, PLACE, *[SHIFT] * is_counted] * is_for
        self._find_exits()

    def _parts_from(self, place: Place) -> list[list[ast.stmt]]:
        """Python can go on at any later statement of a module, but only a function's next."""
        rest, scope = place.block[place.at + 1 :], self._scope
        if not scope.is_module:
            is_whole = place.outer is None and all(can_be_taken(each, scope) for each in rest)
            return [[place.statement], rest] if is_whole else [[place.statement]]
        parts = [[place.statement]]
        for statement in () if any(map(_is_loop, place.around)) else rest[:_MOST_STATEMENTS]:
            if not can_be_taken(statement, scope):
                break
            parts.append([statement])
        return parts

    def _used_by_older_functions(self) -> Names:
        """Python may have made those already, so what they use must stay where they find it."""
        begun = [self._place] * self._within + list(filter(_is_loop, self._place.around))
        last = begun[-1].statement.end_lineno if begun else self._place.statement.lineno
        used = Names(name for name, line in self._scope.usage.lasting if line <= (last or 0))
        return used if self._scope.is_module else used.intersection(self._scope.cells)

    def _live_after(self, count: int) -> Names:
        place = self._place
        live = usage.of_all(place.block[place.at + count :]).reads
        for outer in place.around:
            live |= usage.of_all(outer.block[outer.at + 1 :]).reads
            live |= usage.of_one(outer.statement).reads if not _is_if(outer) else Names()
        return live

    def _find_exits(self) -> None:
        place, count, is_module = self._place, len(self._parts), self._scope.is_module
        lives = {n: self._live_after(n) for n in range(1, count + 1 if is_module else 2)}
        lives[AT_THE_HEAD] = usage.of_one(place.statement).reads | lives[1]
        guards = [e.statement for e in place.around if not (_is_if(e) or _is_loop(e))]
        lives[BY_HANDLER] = lives[AT_THE_HEAD] if guards else Names()
        changed = self._assigned & self._own
        self.saved = {number: sorted(live & changed) for number, live in lives.items()}
        self.dead = {
            n: [e for e in self.inputs if e in self._own - live] for n, live in lives.items()
        }
        self.gates = range(1, count)
        self.is_possible = not (
            (self.saved[BY_HANDLER] and ast.Return in usage.of_one(place.statement).kinds)
            or not self._own.issuperset(self._first)
            or any(e[:2] == "__" != e[-2:] for e in self._own | self._outer if self._scope.owner)
        )
        is_last = all(e.at + 1 == len(e.block) and _is_if(e) for e in place.around)
        is_last = is_last and place.at + count == len(place.block)
        self.needless = count if is_last and is_module and self._scope.source.ends_all else None

    def roots(self, namespace: dict[str, Any], cells: Mapping[str, CellType]) -> list[Any]:
        found = (Variable(cells.get(name, namespace), name) for name in sorted(self._outer))
        shared = [Variable(cells["__class__"], "__class__")] if self._first else []
        return [*found, *shared, *names_in(self._scope.code)[1]]

    # The function

    def _leaving(self, number: int, result: str = "None") -> str:
        return f"{LEAVE}({', '.join([str(number), result, *self.saved[number]])})"

    def _from_the_body(self, loop: Any) -> list[ast.stmt]:
        is_for = isinstance(loop, ast.For)
        leaving = self._leaving(AT_THE_HEAD, PLACE if is_for else "None")
        flag, again = written(
            f"__is_later__ = False\n"
            f"while True:\n"
            f"    if __is_later__:\n"
            f"        if {IS_DUE}({AT_THE_HEAD}): {leaving}\n"
            f"        if not {PLACE} < {ITEMS}.__len__(): break\n"
            f"    __is_later__ = True\n"
            f"    _ = {f'{PLACE} + {SHIFT}, ' * self._is_counted}{ITEMS}[{PLACE}]\n"
            f"    {PLACE} += 1",
            loop,
        )
        steps: Any = again.body  # type: ignore[attr-defined]
        end = steps[0].body[1]
        end.body[:0] = loop.orelse
        if is_for:
            steps[2].targets = [loop.target]
        else:
            end.test.operand = loop.test
            del steps[2:]
        steps += loop.body
        return [flag, again]

    def _with_steps(self, statement: ast.stmt, number: int) -> ast.stmt:
        """To begin a `while` loop again is to go on with it."""
        if not isinstance(statement, ast.While) or not self._scope.is_module:
            return statement
        text = f"{self._leaving(number)} if {IS_DUE}({number}) else _"
        test, twin = written(text, statement)[0].value, copy.copy(statement)  # type: ignore[attr-defined]
        test.orelse, twin.test = statement.test, test
        return twin

    def _body(self) -> list[ast.stmt]:
        first = self._place.statement
        body = self._from_the_body(first) if self._within else [first]
        for number, part in enumerate(self._parts[1:], 1):
            gate = f"if {IS_SHUT}({number}) or {IS_DUE}({number}): {self._leaving(number)}"
            body += [*written(gate, first), *(self._with_steps(each, number) for each in part)]
        if len(self._parts) in self.saved:
            body += written(self._leaving(len(self._parts)), first)
        if not self.saved[BY_HANDLER]:
            return body
        leaving = self._leaving(BY_HANDLER, "__error__")
        text = f"try: pass\nexcept (KeyboardInterrupt, SystemExit) as __error__: {leaving}"
        (guard,) = written(text, first)
        guard.body = body  # type: ignore[attr-defined]
        return [guard]

    @cached_property
    def code(self) -> CodeType:
        scope, first = self._scope, self._place.statement
        cells = [name for name in scope.cells if name not in self._own]
        declared = {
            "nonlocal": sorted(self._assigned & {*cells}),
            "global": sorted(self._assigned - self._own - {*cells}),
        }
        lines = [f"{word} {', '.join(names)}" for word, names in declared.items() if names]
        (holder,) = written(
            f"class {scope.owner or 'Region'}:\n"
            f"  def around({', '.join(cells)}):\n"
            f"    def __region__({', '.join(self.inputs)}): {'; '.join([*lines, 'pass'])}",
            first,
        )
        around: Any = holder.body[0]  # type: ignore[attr-defined]
        around.body[0].body += self._body()
        with warnings.catch_warnings(action="ignore"):
            module = ast.Module([holder if scope.owner else around], [])
            made = compile(module, scope.code.co_filename, "exec", dont_inherit=True)
        found = next(each for each in codes_in(made) if each.co_name == "__region__")
        return self._with_own_sets(found)

    def _with_own_sets(self, code: CodeType) -> CodeType:
        own = self._scope.source.own_constant
        constants = (
            self._with_own_sets(e) if type(e) is CodeType else own(e) for e in code.co_consts
        )
        return code.replace(co_consts=tuple(constants))


def _is_loop(place: Place) -> bool:
    return isinstance(place.statement, usage.LOOPS)


def _is_if(place: Place) -> bool:
    return isinstance(place.statement, ast.If)
