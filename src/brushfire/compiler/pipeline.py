"""The compiler from end to end: `compile_program` shows the stages."""

import math
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import CellType
from typing import Any, NamedTuple, TypeVar

from brushfire.compiler import library
from brushfire.compiler.backend.image import ImageWriter, Table
from brushfire.compiler.backend.layout import TooManyAttributes
from brushfire.compiler.backend.loading import ARGUMENTS, COLLECTOR_TEXT, ENTRY, PREPARE, Module
from brushfire.compiler.backend.module import ModuleWriter
from brushfire.compiler.backend.planning import Plan
from brushfire.compiler.frontend import control
from brushfire.compiler.frontend.order.review import review
from brushfire.compiler.frontend.solver import Instance, Solver, TooLong
from brushfire.compiler.frontend.solver import Settings as Settings
from brushfire.compiler.ir import passes
from brushfire.compiler.ir.form import Function, reachable
from brushfire.compiler.ir.printer import printed
from brushfire.compiler.ir.verifier import verify
from brushfire.compiler.library import protocols
from brushfire.compiler.library.heap.refill import refill
from brushfire.compiler.program import bytecode
from brushfire.compiler.program.budget import Budget
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.types.scalars import INT, Const, Type
from brushfire.runtime import code_cache
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.memory import loading_code

Entry = Callable[..., int]
F = TypeVar("F", bound=Callable[..., Any])

_COMPILING = threading.RLock()
_FRAMES = 4000  # of Python's stack, for the deepest calls that the front end follows
_STACK_WORDS = 70_000
_ENDLESS = "makes a chain of named tuples or of closures", "link plain tuples, or objects"


def _recursive(stage: F) -> F:
    """Give a stage a large frame, so that CPython sets aside a large block for those below it.

    Otherwise it maps and unmaps a small one again and again, which takes a sixth of the time.
    """
    stage.__code__ = stage.__code__.replace(co_stacksize=_STACK_WORDS)
    return stage


class Typed(NamedTuple):
    """A program whose types have settled: its entries by name, and all that they call."""

    solver: Solver
    roots: dict[str, Function]
    functions: list[Function]

    @property
    def obstacles(self) -> list[Obstacle]:
        """All that does not compile, in the order of its lines."""
        found = (op.detail for each in self.functions for op in each.ops() if op.name == "obstacle")
        return sorted(dict.fromkeys(found), key=lambda each: (not each.line, each.file, each.line))

    @property
    def facts(self) -> set[Hashable]:
        """What has been learnt about the whole program."""
        return self.solver.statics.facts

    @property
    def imported(self) -> dict[Hashable, list[Sequence[Any]]]:
        """The columns of constants of each class that are in memory."""
        return self.solver.constants.columns

    @property
    def watches(self) -> Budget:
        """The tests of all that was read."""
        return self.solver.watches


class Compiled(NamedTuple):
    """A program. Its code is right for as long as its watches say that they are current."""

    module: Module
    faults: list[Obstacle]
    watches: Budget
    facts: set[Hashable]
    typed: Typed
    table: Table

    @property
    def effort(self) -> float:
        """About how many seconds it will take to load."""
        return self.module.effort

    def rebound(self, cells: Sequence[CellType]) -> "Compiled | None":
        """Return the same code with other cells for those that vary, if their contents fit."""
        constants, watches = self.typed.solver.constants, Budget(within=self.typed.watches)
        with compiling(), constants.borrowed(watches):
            if not constants.fit(cells):
                return None
            watches.watch_met()
            image = ImageWriter(constants, self.table.layouts).write(self.table)
        return self._replace(module=self.module._replace(image=image), watches=watches)


def compile_program(
    entry: Entry, arguments: Sequence[Any], stopped: Entry, settings: Settings
) -> Compiled:
    """Compile `entry(*arguments, w0, …, w5)` as a C function, or raise `NotCompilable`.

    If the code stops, its result is `stopped(w0, fault)`, where `fault` is a place in `faults`.
    """
    return generate(infer(entry, arguments, stopped, settings))


def obstacles_in(entry: Entry, arguments: Sequence[Any], settings: Settings) -> list[Obstacle]:
    """List all that keeps a program from compiling."""
    try:
        return infer(entry, arguments, protocols.failed, settings).obstacles
    except Refusal as refusal:
        return [refusal.obstacle]


@_recursive
def infer(
    entry: Entry,
    arguments: Sequence[Any],
    stopped: Entry,
    settings: Settings,
    earlier: Typed | None = None,
) -> Typed:
    """Run the front end.

    An `earlier` program, with the same settings and watches that are current, lends its tables and
    its instances. It is of no more use afterwards, as its types may have widened.
    """
    with compiling():
        solver = earlier.solver if earlier else Solver(settings, control.run)
        solver.begin(settings)
        roots: dict[str, Function] = {
            ENTRY: _root(solver, entry, [*map(Const, arguments), *[INT] * ARGUMENTS]),
            "stopped": _root(solver, stopped, [INT, INT]),
        }
        _settle(solver, roots)
        solver.watches.watch_met()
        solver.watches.allowance = math.inf
        return Typed(solver, roots, reachable(list(roots.values())))


@_recursive
def generate(typed: Typed) -> Compiled:
    """Run the passes and the back end."""
    if obstacles := typed.obstacles:
        raise Refusal(obstacles[0])
    with compiling():
        writer, is_thorough = written(typed), typed.solver.settings.is_thorough
        image, collector = writer.image.finish(), collector_text() if writer.statics else ""
        module = Module(writer.text(), image, collector, PREPARE in typed.roots, is_thorough)
        faults, facts = list(writer.faults), set(typed.facts)
        return Compiled(module, faults, typed.watches, facts, typed, writer.image.table)


@_recursive
def written(typed: Typed) -> ModuleWriter:
    """Run the passes, and write all the functions."""
    writer, roots = _writer(typed)
    writer.export_entry(ENTRY, roots[ENTRY], roots["stopped"], typed.solver.settings.slot)
    if PREPARE in roots:
        writer.export_entry(PREPARE, roots[PREPARE], roots["failed"], 0)
    return writer


def _root(solver: Solver, function: Any, kinds: list[Type]) -> Instance:
    cells = map(Const, function.__closure__ or ())
    root = solver.specialise(function.__code__, function.__globals__, [*kinds, *cells])
    root.may_return(INT)
    return root


def _settle(solver: Solver, roots: dict[str, Function]) -> None:
    """Solve, with a root for what the imported objects need. That may import more of them."""
    kinds: tuple[Type, ...] = ()
    solver.solve()
    while review(solver, list(roots.values())):
        solver.solve()
    while kinds != (kinds := solver.constants.to_prepare()):
        roots[PREPARE] = _root(solver, protocols.prepare, [Const(kinds)])
        roots["failed"] = _root(solver, protocols.failed, [INT, INT])
        solver.solve()


def _writer(typed: Typed) -> tuple[ModuleWriter, dict[str, Function]]:
    copies = passes.copied(typed.functions)
    for function in filter(None, [*copies.values(), *(f.unpaused for f in copies.values())]):
        for run in passes.PASSES:
            run(function)
            if "BRUSHFIRE_VERIFY" in os.environ:
                verify(function)
        if "BRUSHFIRE_PRINT" in os.environ:
            print(printed(function), end="\n\n", file=sys.stderr)
    roots = {name: copies[root] for name, root in typed.roots.items()}
    is_thorough, is_region = typed.solver.settings.is_thorough, typed.solver.is_region
    plan = Plan(list(roots.values()), list(copies.values()), is_thorough, is_region)
    return ModuleWriter(typed.solver.constants, plan), roots


@contextmanager
def compiling() -> Iterator[None]:
    """Make any trouble in the compiler a refusal."""
    if bytecode.VERSION > bytecode.NEWEST_VERSION or sys.implementation.name != "cpython":
        raise NotCompilable("this Python is newer than the compiler knows: update brushfire")
    with _COMPILING, loading_code:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + _FRAMES)
        try:
            library.load()
            yield
        except (TooLong, RecursionError) as error:
            if isinstance(error, TooLong) and error.args:
                raise Refusal(Obstacle(error.args[0], error.args[1], *_ENDLESS)) from None
            raise Refusal.of("is too long or too tangled to compile", "simplify it") from error
        except TooManyAttributes as error:
            raise Refusal.of(
                f"gives a {error.args[0].__name__} too many attributes", "split it"
            ) from None
        except (NotCompilable, MemoryError):
            raise
        except Exception as error:
            reason = f"met an internal error of the compiler ({error!r:.200})"
            raise Refusal.of(reason, "please report it") from error
        finally:
            sys.setrecursionlimit(limit)


@cache
def collector_text() -> str:
    """Return the module that finds more memory, which is the same for every program."""
    built = code_cache.read(COLLECTOR_TEXT)
    return built.decode() if built else compiled_collector()


def compiled_collector() -> str:
    """Return the same, made afresh."""
    solver = Solver(Settings(), control.run)
    root = _root(solver, refill, [INT])
    solver.solve()
    writer, roots = _writer(Typed(solver, {ENTRY: root}, reachable([root])))
    writer.export(ENTRY, roots[ENTRY])
    return writer.text()
