"""Chooses which of a state's objects a row may copy.

With a key, objects are copied into rows. Rules can tell a copy from the object itself, as by `id`
or by looking it up in a dict, and such objects must be held as constants.
"""

from itertools import chain, combinations, islice

from brushfire.search.problem import State
from brushfire.search.promises.pairs import outcome
from brushfire.search.space import Space
from brushfire.search.states import Layout
from brushfire.search.states.records import Record
from brushfire.search.states.tree import within

_STATES_TRIED, _MOST_CHOICES = 32, 32


def faithful(layout: Layout, states: list[State], space: Space) -> Layout:
    """Return a layout for some states, whose rows the rules take for the states themselves."""
    key, some = space.problem.key, states[:_STATES_TRIED]
    records = {kind.kind: None for kind in within(layout.state_type) if isinstance(kind, Record)}
    classes = [cls for cls in records if cls.__eq__ is object.__eq__]
    if key is None or not classes:
        return layout

    def following(state: State) -> list[State]:
        found = outcome(space.successors, state)
        return [] if isinstance(found, Exception) else found[0]

    def keys_near(state: State) -> object:
        return outcome(space.key_of, state), set(map(space.key_of, following(state)))

    expected = list(map(keys_near, some))
    choices = chain.from_iterable(combinations(classes, size) for size in range(len(classes) + 1))
    for constants in map(frozenset, islice(choices, _MOST_CHOICES)):
        tried = layout
        if constants:
            # An object that each move makes anew can be no constant.
            once, twice = ([after for each in some for after in following(each)] for _ in range(2))
            tried = Layout.of([*states, *once], key, constants)
            if not tried.holds(twice, key):
                continue
        if list(map(keys_near, tried.decode(tried.encode(some, key)))) == expected:
            return tried
    return layout
