"""Chooses a row layout for the states that Python has met, with room for those to come.

Each widening costs a compile. So a name or an object in a state brings along those that lie beside
it in the rules' tables.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from brushfire.compiler.program import classes
from brushfire.search.problem import State
from brushfire.search.rules.facts import NAME
from brushfire.search.rules.units import Moves, NeedsConstants
from brushfire.search.states import Layout
from brushfire.search.states.dicts import Dict
from brushfire.search.states.layout import Key
from brushfire.search.states.sets import MOST_BITS, Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Sight, Type, Unpackable, infer, join, within

if TYPE_CHECKING:
    from brushfire.compiler.pipeline import Typed

T = TypeVar("T")

_FEW_LITERALS, _MOST_LETTERS = 24, 128


def layout_of(states: Sequence[State], rules: Moves, constants: frozenset[type]) -> Layout:
    """Choose a layout. Objects within a state that cannot be copied may yet be constants."""
    try:
        return Layout.of(states, rules.key, constants)
    except Unpackable as error:
        inner = classes.classes_within(states[0]) - {type(states[0])}
        if rules.key is None or inner <= constants:
            raise
        try:
            return Layout.of(states, rules.key, constants | inner)
        except Unpackable:
            raise error from None


def with_constants(attempt: Callable[[frozenset[type]], T]) -> T:
    """Try again for as long as the rules show that objects of another class are constants."""
    constants = frozenset[type]()
    while True:
        try:
            return attempt(constants)
        except NeedsConstants as found:
            if found.args[0] in constants:
                raise
            constants |= {found.args[0]}


def with_hints(layout: Layout, moves: Typed) -> Layout:
    """Make room for the constants that compiled moves seem able to put in a state."""

    def hinted(kind: Type) -> Type:
        if isinstance(kind, Symbol):
            return Symbol([*kind.members, *_kin(kind.members, moves)])
        if isinstance(kind, Bits):
            wider = Bits(kind.kind, [*kind.universe, *_kin(kind.universe, moves)], kind.capacity)
            return wider if len(wider.universe) <= MOST_BITS else kind
        if isinstance(kind, Dict) and kind.is_steady:
            return replace(kind, values=hinted(kind.values))
        return kind.rebuilt(hinted)

    # A key is made from a state, so it is unlikely to meet new names unless the state does.
    has_room = hinted(layout.state_type) != layout.state_type
    return _retyped(layout, hinted) if has_room or not _has_steady_dict(layout) else layout


def _has_steady_dict(layout: Layout) -> bool:
    return any(isinstance(kind, Dict) and kind.is_steady for kind in within(layout.state_type))


def widened(layout: Layout, states: Sequence[State], key: Key, moves: Typed) -> Layout:
    """Return a layout for all that one holds and for more states: the same one, if it can."""
    if layout.holds(states, key):
        return layout
    hinted = with_hints(layout, moves)
    return following(hinted, hinted.widened(states, key), moves)


def following(old: Layout, new: Layout, moves: Typed) -> Layout:
    """Make room in a layout for what is likely to come, given the one that it replaces."""
    kinds = [part for kind in (old.state_type, old.key_type) if kind for part in within(kind)]
    known = {name for kind in kinds for name in _strings(getattr(kind, "members", ()))}
    known.update(*_columns(moves, str, has_letters=True))

    def spelt(kind: Type) -> Type:
        """Names that the rules compute would come without end."""
        if not isinstance(kind, Symbol):
            return kind.rebuilt(spelt)
        names = _strings(kind.members)
        return kind if known.issuperset(names) else join(kind, infer(names, Sight(spells=True)))

    return with_hints(_retyped(new, spelt), moves)


def _retyped(layout: Layout, change: Callable[[Type], Type]) -> Layout:
    try:
        types = change(layout.state_type), layout.key_type and change(layout.key_type)
        return layout if types == (layout.state_type, layout.key_type) else layout.retyped(*types)
    except Unpackable:
        return layout


def _strings(things: Sequence[Any]) -> list[str]:
    return [each for each in things if type(each) is str]


def _is_named(thing: Any) -> bool:
    """Tell whether a constant is made of names alone, so that it equals no other."""
    return all(map(_is_named, thing)) if type(thing) is tuple else type(thing) is str


def _columns(moves: Typed, kind: type, has_letters: bool) -> list[Sequence[Any]]:
    """Return the constants of a class, table by table. Those that stand alone come first."""
    stored = (fact for fact in moves.facts if isinstance(fact, tuple) and fact[0] == NAME)
    tables = moves.imported.get(kind, [])
    alone: list[Any] = sorted(
        (name for _, name in stored if type(name) is kind and _is_named(name)), key=repr
    )
    alone += [table[0] for table in tables if len(table) == 1]
    columns = [alone, *(table for table in tables if len(table) > 1)]
    if has_letters:
        letters = map(set, (*alone, *map("".join, columns[1:])))
        columns += [sorted(each) for each in letters if len(each) <= _MOST_LETTERS]
    return columns


def _kin(members: Sequence[Any], moves: Typed) -> Iterator[Any]:
    for kind in dict.fromkeys(map(type, members)):
        own: list[Any] = [each for each in members if type(each) is kind]
        if kind in (str, tuple):
            are_letters = kind is str and all(len(each) == 1 for each in own)
            alone, *tables = _columns(moves, kind, are_letters)
            held = set(filter(_is_named, own))
            for column in [alone, *tables] if len(alone) <= _FEW_LITERALS else tables:
                if held and not held.isdisjoint(named := list(filter(_is_named, column))):
                    yield from sorted(
                        (e for e in {*named} if len(e) == 1 or not are_letters), key=repr
                    )
        elif classes.has_identity(kind) and classes.is_written_in_python(kind):
            yield from (each for column in _columns(moves, kind, False) for each in column)
            yield from (each for each in classes.things_in(tuple(own)) if type(each) is kind)
