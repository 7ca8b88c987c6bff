"""Loops over sets. Their order is not Python's, so it may change nothing but the order of moves.

While such a loop is translated, all that it reads and writes is noted. Whatever outlives a round
must then be written in one way that commutes, such as adding, and never be read. Stores into a
list's cells are checked at run time instead, by `prelude.ledgers`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from types import CellType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeGuard

from brushfire.search.compiler.context import Context
from brushfire.search.compiler.prelude import ledgers
from brushfire.search.compiler.refusals import Refusal
from brushfire.search.compiler.values import Body, Const, Number, Ref, Unknown, Value

if TYPE_CHECKING:
    from brushfire.search.compiler.flow import Path

READ, WRITE, APPEND, INSERT, UPDATE = "read", "write", "append", "insert", "update"
STORE = "store"  # into one cell of a list; a constant stands for storing that constant
LENGTH = "length"  # a read of a list that no store can affect
MOVES = "moves"
ORDER_SHOWS = "the order of a set"  # is in the reason wherever Python takes over for its own order
_CHECKS = (ledgers.write_once, ledgers.remember)


class Boxes(NamedTuple):
    """Stands for any box that some sites make."""

    leader: Hashable
    sites: frozenset[Hashable]


class Exit(NamedTuple):
    """A path that a frame has set aside. Those with equal `ends` go on alike."""

    path: "Path"
    frame: Any
    end: Hashable
    values: dict[Hashable, Value]


class Unordered:
    """What one loop has done so far."""

    def __init__(self, variables: dict[Hashable, Value], is_loop: bool = True) -> None:
        self.entry, self.is_loop = dict(variables), is_loop
        self.born: set[Hashable] = set()
        self.uses: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        self.exits: list[Exit] = []
        self.site: Hashable = None
        self.ledgers: dict[Hashable, Value] = {}  # for each of the checks that it needs
        self.lists: dict[Hashable, Hashable] = {}  # those stored into, and what facts call them

    def outlives(self, name: Hashable) -> bool:
        """Tell whether a variable or a thing was there before the loop."""
        if isinstance(name, Boxes):
            return not name.sites <= self.born
        return name == MOVES or name in self.entry

    def changed(self) -> dict[Hashable, list[Hashable]]:
        """Return the uses of each thing that outlives a round and is written."""
        return {name: uses for name, uses in self.uses.items() if set(uses) - {READ, LENGTH}}


def note(cx: Context, name: Hashable, how: Hashable) -> None:
    """Record a use of a variable, of a thing, or of MOVES."""
    for loop in cx.unordered:
        if loop.outlives(name):
            loop.uses[name.leader if isinstance(name, Boxes) else name].append(
                UPDATE if cx.is_updating else how
            )


def note_update(cx: Context, name: Hashable, how: Hashable) -> None:
    """Record that the last read of a variable served only to update it in a way that commutes."""
    for loop in cx.unordered:
        if loop.outlives(name) and READ in (uses := loop.uses[name]):
            uses.remove(READ)
    note(cx, name, how)


def note_store(cx: Context, name: Hashable, ref: Ref, index: Value) -> None:
    """Record that a cell of a list is about to be written, and tell the ledgers that watch it."""
    for loop in cx.unordered:
        if not (loop.is_loop and loop.outlives(name)):
            continue
        known = name.leader if isinstance(name, Boxes) else name
        lasting = loop.lists.setdefault(known, ref.sites if known is ref else known)
        for check, ledger in loop.ledgers.items():
            if (loop.site, check, lasting) in cx.plans.facts:
                which: Value = Const(-[*loop.lists].index(known))
                if ref.address is not None:
                    address = cx.code.get(f"ptrtoint ptr {ref.address} to {cx.int}")
                    which = Number(address, int, (0, 1 << 62))
                _unwatched(cx, check, ledger, ref, which, index)


def _unwatched(cx: Context, function: Any, *arguments: Value) -> Value:
    """Translate a call that keeps a ledger, and so is no part of what the rules do."""
    loops, cx.unordered = cx.unordered, []
    try:
        return cx.call(function, *arguments)
    finally:
        cx.unordered = loops


def _check_for(uses: list[Hashable]) -> Hashable:
    """Return what could show that some uses of a list do not depend on order, if they need it."""
    kinds = {STORE if isinstance(each, Const) else each for each in uses}
    if _commute(uses) or not kinds <= {STORE, READ, UPDATE}:
        return None
    return ledgers.write_once if kinds == {STORE} else ledgers.remember


def _commute(uses: list[Hashable]) -> bool:
    return len(set(uses)) == 1 and uses[0] not in (WRITE, STORE)


def note_birth(cx: Context, site: Hashable) -> None:
    """Record that a site has made something."""
    for loop in cx.unordered:
        loop.born.add(site)


def _refusal(cx: Context) -> Refusal:
    reason = "depends on the order of a set, which is Python's own"
    return Refusal(cx.obstacle(reason, "sort it first, or use a tuple"))


def refuse(cx: Context) -> NoReturn:
    """Give up, as the order of a set might change an answer."""
    raise _refusal(cx)


def _is_cell(name: Hashable) -> TypeGuard[Ref]:
    return isinstance(name, Ref) and name.kind is CellType


@contextmanager
def unordered(cx: Context, body: Body) -> Iterator[Body]:
    """Watch the translation of a loop over a set, and yield the body to give it.

    Nothing says when a cell is last read. So one that the rounds write is made unusable between
    them, and may then be written freely.
    """
    site, refusal = cx.site("unordered"), _refusal(cx)
    cells = [
        name for name in cx.variables if _is_cell(name) and (site, name.sites) in cx.plans.facts
    ]
    scratch: dict[Hashable, Value] = dict.fromkeys(cells, Unknown(refusal))
    cx.variables |= scratch
    kept = {
        check: _unwatched(cx, set if check is ledgers.write_once else dict)
        for check in _CHECKS
        if (site, check) in cx.plans.facts
    }

    def one_round(item: Value) -> None:
        body(item)
        cx.variables |= scratch
        if ledgers.remember in kept:
            _unwatched(cx, ledgers.require_put_back, kept[ledgers.remember])

    cx.unordered.append(loop := Unordered(cx.variables))
    loop.site, loop.ledgers = site, dict(kept.items())
    try:
        yield one_round
    finally:
        cx.unordered.pop()
    for name in loop.lists:
        if {APPEND, WRITE}.isdisjoint(uses := loop.uses[name]):
            loop.uses[name] = [each for each in uses if each != LENGTH]
    changed = {name: uses for name, uses in loop.changed().items() if name not in scratch}
    for name, uses in list(changed.items()):
        if _is_cell(name) and (len(set(uses)) > 1 or WRITE in uses):
            cx.unit.learn((site, name.sites))
            del changed[name]
    exits = [each for each in loop.exits if each.path.is_waiting and not each.path.block.dead]
    for each in exits:
        each.path.variables |= scratch
    checks = {name: check for name in loop.lists if (check := _check_for(loop.uses[name]))}
    commutes = all(name in checks or _commute(uses) for name, uses in changed.items())
    shows = any(_survives(name, each) for name in changed for each in exits)
    if not commutes or shows or (exits and not _are_alike(loop, exits)):
        raise refusal
    for name, check in checks.items():
        for fact in ((site, check), (site, check, loop.lists[name])):
            cx.unit.learn(fact)
    cx.unit.iterates_sets |= MOVES in loop.uses


@contextmanager
def watching(cx: Context) -> Iterator[Unordered]:
    """Note what something other than a loop over a set reads and writes."""
    cx.unordered.append(watch := Unordered(cx.variables, is_loop=False))
    try:
        yield watch
    finally:
        cx.unordered.pop()


def _survives(name: Hashable, way_out: Exit) -> bool:
    """Tell whether what a loop has done so far may be seen after leaving it early."""
    return type(name) is not tuple or name[0] is not way_out.frame or name in way_out.values


def _are_alike(loop: Unordered, exits: list[Exit]) -> bool:
    """Tell whether it cannot matter which item leaves the loop."""
    first = exits[0]
    return all(
        each.frame is first.frame
        and each.end == first.end
        and all(
            value is loop.entry.get(name)
            or (isinstance(value, Const) and value == first.values.get(name))
            for name, value in each.values.items()
        )
        for each in exits
    )
