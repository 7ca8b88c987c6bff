"""Translates one unit: passes over its rules until they have taught all that they will."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import bytecode, calls, driver, operations, prelude, rules, shapes
from brushfire.search.compiler.caches import Cache
from brushfire.search.compiler.context import WIDE_BITS, Mode, Plans, Settings, Unit
from brushfire.search.compiler.driver import Part
from brushfire.search.compiler.refusals import (
    Again,
    Constant,
    Needed,
    Obstacle,
    Refusal,
    TooLong,
    TooNarrow,
)
from brushfire.search.compiler.rules import Moves, Probe
from brushfire.search.compiler.world import World
from brushfire.search.states import Layout
from brushfire.search.states.tree import Type

__all__ = ["Translation", "operations", "prelude", "translate"]  # importing those fills the table

# The instructions that one loop may be unrolled into. Flat states gain most from unrolling.
_FOR_FLAT_STATES, _FOR_RICH_STATES, _FOR_ANY = 1500, 400, 1 << 20
_THOROUGH_IF_FLAT, _THOROUGH = 3000, 400  # the most lines that get all of LLVM's passes
_MOST_WHEN_SPLIT = 6000
_MOST_PASSES = 40

Write = Callable[[Unit], None]


@dataclass(frozen=True)
class Translation:
    """A unit's code, and what was learnt on the way to it."""

    part: Part
    settings: Settings
    world: World
    faults: dict[int, Obstacle]
    hints: dict[Type, Type]
    key_hints: dict[Type, Type]
    obstacles: list[Obstacle]
    plans: Plans
    iterates_sets: bool
    has_floats: bool
    caches: list[Cache]


def _passes(number: int, settings: Settings, world: World, write: Write, plans: Plans) -> Unit:
    for _ in range(_MOST_PASSES):
        unit = Unit(number, settings, world, plans, calls.call)
        try:
            write(unit)
        except Again as again:
            plans.facts |= again.args[0] if isinstance(again, Needed) else set()
            plans.boxes, plans.signatures, plans.loops = {}, {}, {}
            continue
        except (Constant, TooNarrow, TooLong):
            raise
        except Exception:
            if not unit.is_stale:  # or else it may have come of what this pass did not know
                raise
        if not unit.is_stale:
            if plans.sought and unit.functions["row"].size > _MOST_WHEN_SPLIT:
                raise TooLong
            return unit
    raise TooLong


def _tries(settings: Settings, layout: Layout) -> Iterator[Settings]:
    unrolling = _FOR_FLAT_STATES if layout.is_flat else _FOR_RICH_STATES
    yield settings._replace(unrolling=unrolling, may_split=layout.is_flat)
    yield settings._replace(unrolling=unrolling // 2, may_split=False)
    yield settings._replace(unrolling=1, may_split=False)


def _unit(
    number: int, settings: Settings, layout: Layout, world: World, write: Write, plans: Plans
) -> Unit:
    for attempt in _tries(settings, layout):
        try:
            known, plans = plans, Plans()
            return _passes(number, attempt, world, write, known)
        except TooLong:
            continue
        except Refusal as refusal:
            if refusal.is_effect:
                raise
            try:  # some things compile only where they are known, as they are in an unrolled loop
                return _passes(number, attempt._replace(unrolling=_FOR_ANY), world, write, plans)
            except (Refusal, TooLong):
                raise refusal from None
    raise TooLong


def translate(
    what: Moves | Probe,
    layout: Layout,
    settings: Settings,
    number: int = 0,
    earlier: Translation | None = None,
    allowance: float = math.inf,
) -> Translation:
    """Translate the rules that make successors, or one other, or raise `NotCompilable`.

    An `earlier` translation, for another layout, lends its tables and what it learnt, unless
    the world has changed since.
    """
    if bytecode.VERSION > bytecode.NEWEST_VERSION or sys.implementation.name != "cpython":
        raise NotCompilable("this Python is newer than the compiler knows: update brushfire")
    is_lent = earlier and earlier.settings.bits == settings.bits and earlier.world.is_current()
    root, world = rules.root_of(what[0]), earlier.world if earlier and is_lent else World(allowance)
    plans = earlier.plans.lasting() if earlier and is_lent else Plans()
    if isinstance(what, Probe):
        write = partial(rules.write_probe, probe=what, layout=layout)
    else:
        write = partial(rules.write_moves, rules=what, layout=layout)
        if "label" in what.parts and settings.mode is Mode.STRICT:
            settings = settings._replace(mode=Mode.LABELS)
    try:
        unit = _unit(number, settings, layout, world, write, plans)
        world.watch_met()
    except TooNarrow:
        return translate(what, layout, settings._replace(bits=WIDE_BITS), number, None, allowance)
    except (TooLong, RecursionError):
        reason = "is too long or too tangled to compile", "simplify it"
        raise Refusal(Obstacle(root.filename, root.line, *reason)) from None
    except (NotCompilable, Constant, MemoryError):
        raise
    except Exception as error:
        reason = f"met an internal error of the compiler ({error!r:.200})", "please report it"
        raise Refusal(Obstacle(root.filename, root.line, *reason)) from error
    finally:
        shapes.forget()
    kind = "expand" if isinstance(what, Moves) else "test" if what.is_test else "measure"
    text = driver.text(kind, number, layout.width, unit.functions.values(), unit.declarations)
    is_thorough = text.count("\n") <= (_THOROUGH_IF_FLAT if layout.is_flat else _THOROUGH)
    return Translation(
        Part(text, world.data(), unit.memos, is_thorough),
        unit.settings,
        world,
        {status: obstacle for obstacle, status in unit.faults.items()},
        unit.hints,
        unit.key_hints,
        list(unit.obstacles),
        unit.plans,
        unit.iterates_sets,
        unit.has_floats,
        list(unit.caches),
    )
