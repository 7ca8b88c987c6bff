"""Writes the code that puts a value in slots: exactly for a state, and by equality for a key."""

from collections import defaultdict, deque
from collections.abc import Iterator
from enum import Enum, EnumType
from functools import singledispatchmethod
from typing import Any

import numpy as np

from brushfire.compiler.library.hashed.bitsets import bits_in
from brushfire.compiler.library.objects.enums import has_ordinals, ordinal_of
from brushfire.compiler.library.text.strings import checked, codes
from brushfire.compiler.library.text.words import MOST_PACKED
from brushfire.compiler.program import classes
from brushfire.search.rules.forms.loading import MOST_FIXED, universe_of
from brushfire.search.rules.forms.slots import Block
from brushfire.search.rules.forms.writing import (
    Script,
    indented,
    indices,
    is_written_out,
    plus,
    signed,
)
from brushfire.search.states.dicts import Dict
from brushfire.search.states.numbers import BOOLS, FLOATS, Number
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import Bits, SortedSet
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter, codes_of
from brushfire.search.states.tree import NOTHING, Type, Union

_MOST_COMPARED = 4  # among more symbols of one class, a dict finds the place


def _places_of_bytes(letter: Type, capacity: int) -> Block | None:
    """Return the place of each byte in an alphabet, or -1, if all such strings lie in registers."""
    if not (isinstance(letter, Letter) and letter.slots == 1 and 0 < capacity <= MOST_PACKED):
        return None
    if not letter.alphabet or max(letter.alphabet) > "\xff":
        return None
    places = np.full(256, -1)
    places[codes_of(letter.alphabet)] = np.arange(len(letter.alphabet))
    return Block(places)


class Storer:
    """Gives an expression that stores a value at an address, and tells whether it fits.

    An exact one also takes `seen`, for `slots.visit`. With `constants`, the objects of other
    classes may be copied into rows.
    """

    def __init__(
        self, script: Script, is_exact: bool, constants: frozenset[type] | None = None
    ) -> None:
        self._script, self._name = script, script.constant
        self._is_exact, self._constants = is_exact, constants

    def store(self, kind: Type, value: str, at: str) -> str:
        """Return the expression, for a value and an address that are expressions too."""
        if isinstance(kind, Number):
            return self._number(kind, value, at)
        if isinstance(kind, Letter):
            return self._letter(kind, value, at)
        return self._call("value", kind, value, at, self._body(kind))

    def _call(self, job: str, kind: Type, value: str, at: str, body: Iterator[str]) -> str:
        key, seen = (f"store_{job}", kind, self._is_exact), ", seen" * self._is_exact
        name = self._script.function(key, f"value, at{seen}", lambda: body)
        return f"separately({name}, {value}, {at}{seen})"

    def _number(self, kind: Number, value: str, at: str) -> str:
        own = float if kind.kind in FLOATS else bool if kind.kind in BOOLS else int
        if not self._is_exact:
            value = f"as_{own.__name__}({value})"
        elif kind.kind is not own or own is float:
            value = f"unwrapped({value}, {self._name(kind.kind)}, {own.__name__})"
        if kind.span is None:
            return f"store_float({value}, {at}, {kind.is_signed})"
        if kind.limbs > 1:
            return f"store_wide({value}, {at}, {self._name(kind.span)}, {kind.limbs})"
        span = f"{kind.span[0]}, {signed(kind.span[1] - kind.span[0])}"
        if own is float:
            return f"store_whole_float({value}, {at}, {span}, {kind.is_signed})"
        return f"store_bool({value}, {at})" if own is bool else f"store_int({value}, {at}, {span})"

    def _letter(self, kind: Letter, code: str, at: str) -> str:
        if not kind.alphabet:
            return "False"
        points = codes_of(kind.alphabet).astype(np.int64)
        low, most = int(points.min()), int(np.ptp(points))
        if np.array_equal(points - low, np.arange(len(points))):
            return f"store_int({code} - {low}, {at}, 0, {most})"
        places = np.full(most + 1, -1)
        places[points - low] = np.arange(len(points))
        return f"store_letter({code}, {at}, {low}, {most}, {self._name(Block(places))})"

    def _of_class(self, kind: type) -> Iterator[str]:
        """Give up on a value of another class."""
        name = self._name(kind)
        if self._is_exact or kind not in (str, tuple, set, frozenset):
            yield f"if type(value) is not {name}: return False"
        else:
            yield from ["value = plain(value)"] * (kind is str)
            name = name if kind in (str, tuple) else "frozenset"
            yield f"if not isinstance(value, {name}): return False"
        if self._is_exact and (classes.is_mutable(kind) or classes.has_identity(kind)):
            yield "visit(value, seen)"
        if kind is deque:
            yield "if value.maxlen is not None: return False"

    @singledispatchmethod
    def _body(self, kind: Type) -> Iterator[str]:
        raise NotImplementedError

    @_body.register
    def _symbol(self, kind: Symbol) -> Iterator[str]:
        if not self._is_exact:
            yield from ("require_no_copy(value)", "value = plain(value)")
        yield "if type(value) is str: note_name(value)"
        groups: dict[type, dict[int, Any]] = defaultdict(dict)
        for place, member in enumerate(kind.members):
            groups[type(member)][place] = member
        for own, members in groups.items():
            yield f"if type(value) is {self._name(own)}:"
            yield from indented(self._place_among(own, members))
        if self._is_exact:
            yield f"require_old(value, {self._name(self._constants)})"
        yield "return False"

    def _place_among(self, kind: Any, members: dict[int, Any]) -> Iterator[str]:
        is_singular = classes.has_identity(kind) and classes.is_written_in_python(kind)
        is_enum = issubclass(kind, Enum) and not classes.has_written_equality(kind)
        is_hashed = kind is str or is_enum or (is_singular and kind.__hash__ is object.__hash__)
        if has_ordinals(kind):
            by_member = {id(member): place for place, member in members.items()}
            listed: Any = EnumType.__iter__(kind)
            table = self._name(Block([by_member.get(id(each), -1) for each in listed]))
            yield f"place = peek({table}.address + 8 * {self._name(ordinal_of)}(value))"
        elif is_hashed and len(members) > _MOST_COMPARED:
            places = self._name({member: place for place, member in members.items()})
            yield f"place = {places}.get(value, -1)"
        else:
            yield "place = -1"
            for place, member in members.items():  # branches here would be hard to predict
                test = f"value {'==' if kind is str else 'is'} {self._name(member)}"
                yield f"place = select({test}, {place}, place)"
        yield "if store_place(place, at): return True"

    @_body.register
    def _record(self, kind: Record) -> Iterator[str]:
        if kind.kind is complex:
            yield from self._complex(kind)
            return
        yield from self._of_class(kind.kind)
        if kind.names is None:
            yield from self._items(kind)
        elif self._is_exact:
            yield from (f"if not has_field(value, {name!r}): return False" for name in kind.names)
            yield f"if has_other_fields(value, {kind.names!r}): return False"
            yield self._parts(kind, [f"get_field(value, {name!r})" for name in kind.names])
        else:
            yield self._parts(kind, [f"getattr(value, {name!r})" for name in kind.names])

    def _complex(self, kind: Record) -> Iterator[str]:
        if self._is_exact:
            yield from self._of_class(complex)
        else:
            yield f"if not isinstance(value, complex): {self._parts(kind, ['value', '0.0'])}"
        yield self._parts(kind, ["value.real", "value.imag"])

    def _parts(self, kind: Record, values: list[str]) -> str:
        stores, first = [], 0
        for item, value in zip(kind.items, values, strict=True):
            stores.append(self.store(item, value, plus("at", first)))
            first += item.slots
        joint = " & " if all(isinstance(item, Number) for item in kind.items) else " and "
        return f"return {joint.join(stores) or True}"

    @_body.register
    def _sequence(self, kind: Sequence) -> Iterator[str]:
        yield from self._of_class(kind.kind)
        yield from self._items(kind)

    def _items(self, kind: Type, is_indexed: bool = True) -> Iterator[str]:
        is_text = getattr(kind, "kind", None) is str
        items = f"{self._name(codes)}({self._name(checked)}(value))" if is_text else "value"
        items = "value.__members__()" if isinstance(kind, SortedSet) else items
        if isinstance(kind, Record) and (len(kind.items) <= MOST_FIXED or len(set(kind.items)) > 1):
            names = [f"item_{place}" for place in range(len(kind.items))]
            yield f"if len(value) != {len(names)}: return False"
            yield from [f"{', '.join(names)}, = {items}"] * bool(names)
            yield self._parts(kind, names)
            return
        kind = Sequence.of(kind)
        capacity = 0 if kind.item == NOTHING else kind.capacity
        yield f"if len(value) {'!=' if kind.is_fixed else '>'} {capacity}: return False"
        if not kind.is_fixed:
            yield "at[0] = len(value)"
            yield f"clear(at := at + 1, {kind.item.slots * kind.capacity})"
        if is_text and (places := _places_of_bytes(kind.item, capacity)):
            given = f"{self._name(checked)}(value), at"
            if kind.is_fixed:
                yield f"return store_known_text({given}, {indices(capacity)}, {self._name(places)})"
            else:
                yield f"return store_short_text({given}, {self._name(places)})"
        elif is_written_out(kind) and kind.kind in (tuple, list) and is_indexed:
            yield "cells, fits = cells_of(value), True"
            yield f"for index in {indices(capacity)}:"
            yield f"    fits &= {self.store(kind.item, 'cells[index]', 'at + index')}"
            yield "return fits"
        else:
            yield from self._loop(kind, items) if capacity else ()
            yield "return True"

    def _loop(self, kind: Sequence, items: str) -> Iterator[str]:
        yield "first = 0"
        yield f"for item in {items}:"
        yield f"    if not {self.store(kind.item, 'item', '(at + first)')}: return False"
        yield f"    first += {kind.item.slots}"
        if isinstance(kind, SortedSet) and kind.item.slots and kind.capacity > 1:
            yield f"sort_rows(at, len(value), {kind.item.slots})"

    @_body.register
    def _bits(self, kind: Bits) -> Iterator[str]:
        yield from self._of_class(kind.kind)
        if kind.capacity < len(kind.universe) or not kind.universe:
            yield f"if len(value) > {kind.capacity}: return False"
        if kind.universe:
            yield f"words = {self._name(bits_in)}({self._name(universe_of(kind))}, value)"
            yield "if words is None: return False"
            yield from (f"at[{n}] = words[{n}]" for n in range(kind.slots))
        yield "return True"

    @_body.register
    def _dict(self, kind: Dict) -> Iterator[str]:
        yield from self._of_class(kind.kind)
        factory = "value.default_factory" if kind.kind is defaultdict else "None"
        values_at = plus("at", kind.keys.slots)
        stores = (
            self._call("items", kind.keys, "value", "at", self._items(kind.keys, False)),
            self._call(
                "items", kind.values, "value.values()", values_at, self._items(kind.values, False)
            ),
            self.store(kind.factory, factory, plus("at", kind.slots - 1)),
        )
        yield f"return {' and '.join(stores)}"

    @_body.register
    def _union(self, kind: Union) -> Iterator[str]:
        yield f"clear(at, {kind.slots})"
        for tag, (option, place) in enumerate(zip(kind.options, kind.places, strict=True)):
            at = plus("at", place.start)
            yield f"if {self.store(option, 'value', at)}: return store_place({tag}, at)"
            if isinstance(option, Symbol) or getattr(option, "names", None):
                yield f"clear({at}, {option.slots})"  # another option may yet take it
        yield "return False"
