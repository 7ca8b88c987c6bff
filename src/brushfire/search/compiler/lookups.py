"""Finding a key among constants: directly where they are dense, and otherwise by hashing."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler import constants, packing, registers, shapes, storing
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import Choice, Const, Number, Value
from brushfire.search.states import classes, tree
from brushfire.search.states.codecs import Codec, MixedRadix, Packing, Words
from brushfire.search.states.tree import Sight, Type, Unpackable

_PLACES_FOR_A_KEY, _PLACES_ANYWAY, _MOST_PLACES = 64, 4096, 1 << 25
_SECONDS_FOR_A_PAIR = 1e-6
_MOST_TRIED = 1 << 14  # options of a choice that Python looks up beforehand


class Table:
    """Keys of an erased type, each with a payload that is not negative."""

    def __init__(
        self, kind: Type, codec: Packing, keys: Words, payloads: NDArray[np.int64]
    ) -> None:
        self.kind, self.span = kind, (-1, int(payloads.max(initial=0)))
        self.codec: Codec = codec
        count = math.prod(high - low + 1 for low, high in kind.spans)
        if count <= min(_PLACES_FOR_A_KEY * len(keys) + _PLACES_ANYWAY, _MOST_PLACES):
            self.codec, self.shift = MixedRadix(kind.spans), None
            ranks = self.codec.pack(codec.unpack(keys))[::-1, 0].view(np.int64)
            self.data = np.full(count, -1, constants.narrowed(np.array(self.span)).dtype)
            self.data[ranks] = payloads[::-1]
        else:
            self.data, self.shift = packing.hash_table(keys, payloads)

    def find(self, cx: Context, key: Value) -> Number:
        """Return the payload of a key, or -1."""
        code, done = cx.code, cx.code.label()
        slots, row = (
            code.local(f"[{self.kind.slots} x i64]"),
            code.local(f"[{self.codec.words} x i64]"),
        )
        code.store("i64", -1, result := code.local("i64"))
        storing.store_equal(cx, self.kind, key, slots, done)
        packing.pack(cx, self.codec, self.kind.spans, slots, row, done)
        words = code.load_words(row, self.codec.words)
        if self.shift is None:
            payload = constants.read(cx, self.data, f"i64 {words[0]}")
        else:
            payload = packing.probe(code, code.table(cx.world.place(self.data)), self.shift, words)
        code.store("i64", payload, result)
        code.go_on_at(done)
        return registers.from_word(cx, code.load("i64", result), self.span)


def _table(cx: Context, keys: tuple[Any, ...], payloads: NDArray[np.int64], spells: bool) -> Table:
    try:
        kind = tree.infer(keys, Sight(spells=spells)).erased()
        codec = Packing.of(kind.spans)
    except Unpackable as error:
        reason, _, remedy = str(error).partition(": ")
        cx.refuse(f"looks in a table that cannot be used, as {reason}", remedy)
    return Table(kind, codec, codec.pack(kind.pack(keys)), payloads)


def _places(cx: Context, keys: tuple[Any, ...]) -> dict[Any, int]:
    backwards = range(len(keys) - 1, -1, -1)
    return cx.world.once("index", keys, lambda: dict(zip(keys[::-1], backwards, strict=True)))


def is_searchable(cx: Context, keys: Value) -> bool:
    """Tell whether `position` can look in a tuple: it must be constant, and hashable."""
    if not isinstance(keys, Const | Choice):
        return False
    subject = keys.value if isinstance(keys, Const) else keys.options
    return cx.world.once("hashable", subject, lambda: classes.is_hashable(subject))


def position(cx: Context, keys: Value, key: Value, is_wanted: bool = True) -> Value:
    """Return the first place of a key in a constant tuple, or in a choice among them, or -1.

    Unless the place `is_wanted`, 0 may stand for any.
    """
    if isinstance(keys, Choice):
        rows = keys.options

        def numbered() -> tuple[tuple[int, Any], ...]:
            cx.world.spend(_SECONDS_FOR_A_PAIR * sum(map(len, rows)))
            return tuple((n, k) for n, r in enumerate(rows) for k in r)

        pairs = cx.world.once("pairs", rows, numbered)
        local = cx.world.once(
            "local", rows, lambda: np.array([n for r in rows for n in range(len(r))])
        )
        return _searched(cx, pairs, local, cx.record(tuple, [keys.index, key]), is_wanted)
    assert isinstance(keys, Const)
    items = keys.value
    if isinstance(key, Const) and is_searchable(cx, key):
        return Const(_places(cx, items).get(key.value, -1))
    if isinstance(key, Choice) and len(key.options) <= _MOST_TRIED and is_searchable(cx, key):
        options = key.options

        def places() -> NDArray[np.int64]:
            return np.array([_places(cx, items).get(option, -1) for option in options])

        return constants.integer(cx, key.index, cx.world.once(("in", id(items)), options, places))
    return _searched(cx, items, None, key, is_wanted)


def _searched(
    cx: Context, keys: tuple[Any, ...], payloads: Any, key: Value, is_wanted: bool
) -> Value:
    if not keys:
        return Const(-1)
    spells = any(part.family is str for part in tree.within(shapes.type_of(cx, key)))

    def build() -> Table:
        numbers = np.arange(len(keys)) if payloads is None else payloads
        return _table(cx, keys, numbers * is_wanted, spells)

    return cx.world.once(("table", spells, is_wanted), keys, build).find(cx, key)
