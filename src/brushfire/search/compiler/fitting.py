"""A layout and a translation that suit each other, and the states that Python has met."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from brushfire.search.compiler.context import Settings
from brushfire.search.compiler.refusals import Constant
from brushfire.search.compiler.rules import Moves
from brushfire.search.compiler.translation import Translation, translate
from brushfire.search.problem import State
from brushfire.search.states import Layout, classes, tree
from brushfire.search.states.tree import Type, Unpackable

T = TypeVar("T")

_MOST_ROUNDS = 4


class Fit(NamedTuple):
    """The rules that make successors, translated for a layout."""

    layout: Layout
    translation: Translation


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


def _hinted(kind: Type, hints: dict[Type, Type]) -> Type:
    wider = kind.rebuilt(lambda part: _hinted(part, hints))
    return tree.join(wider, hints[kind]) if kind in hints else wider


def with_hints(fit: Fit) -> Layout:
    """Return the layout with room for what the rules were seen to be able to give."""
    layout, translation = fit
    try:
        state_type = _hinted(layout.state_type, translation.hints)
        key_type = layout.key_type and _hinted(layout.key_type, translation.key_hints).erased()
        if (state_type, key_type) == (layout.state_type, layout.key_type):
            return layout
        if key_type and not layout.is_keyed:
            key_type = tree.join(key_type, state_type.erased()).erased()
        return layout.retyped(state_type, key_type)
    except Unpackable:
        return layout


def fitted(
    rules: Moves, layout: Layout, settings: Settings, earlier: Translation | None = None
) -> Fit:
    """Translate for a layout, after widening it as the translation itself suggests."""
    for _ in range(_MOST_ROUNDS):
        fit = Fit(layout, earlier := translate(rules, layout, settings, 0, earlier))
        if (layout := with_hints(fit)) is fit.layout:
            break
    return fit


def with_constants(attempt: Callable[[frozenset[type]], T]) -> T:
    """Try again for as long as the rules show that objects of another class are constants."""
    constants = frozenset[type]()
    while True:
        try:
            return attempt(constants)
        except Constant as found:
            if found.args[0] in constants:
                raise
            constants |= {found.args[0]}
