"""A layout as functions between its rows and values, for the compiler to specialise."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from brushfire.compiler.program import classes
from brushfire.search.rules.forms.loading import Loader
from brushfire.search.rules.forms.slots import Block, Slots
from brushfire.search.rules.forms.storing import Storer
from brushfire.search.rules.forms.writing import Script, signed
from brushfire.search.states import Codec, Layout, MixedRadix
from brushfire.search.states.tree import Type, within

_MOST_WRITTEN_OUT = 96  # more slots are packed by a loop over a table, which compiles far sooner


class Form(NamedTuple):
    """A value goes to a row, and back, by way of its slots. A row is an address."""

    unpack: Callable[[int], Slots]  # gives the slots of a row's state
    load: Callable[[Slots], Any]
    store: Callable[[Any, Slots, Any], bool]  # as in `storing`
    pack: Callable[[Slots, int], bool]
    pack_key: Callable[[Any, int], bool] | None  # as `key_packer` writes it
    slots: int
    width: int
    key_words: int
    can_change: bool


@lru_cache(maxsize=16)
def form_of(layout: Layout, has_bitsets: bool) -> Form:
    """Write the functions for a layout. Without bitsets, its sets are loaded as ordinary ones."""
    script, kind = Script(), layout.state_type
    load = Loader(script, has_bitsets).load(kind, "at")
    storer = Storer(script, True, layout.constants if layout.is_keyed else None)
    store = storer.store(kind, "value", "at")

    def written(job: str, parameters: str, *lines: str) -> Callable[..., Any]:
        return script[script.function((job,), parameters, lambda: lines)]

    first = layout.state_at
    return Form(
        written("unpack", "row: int", *_unpacking(script, layout.state, first)),
        written("load", "at", f"return {load}"),
        written("store", "value, at, seen", f"return {store}"),
        written("pack", "at, row: int", *_packing(script, layout.state, kind, first)),
        key_packer(layout.key_type, layout.key) if layout.key and layout.key_type else None,
        kind.slots,
        layout.width,
        layout.key_words,
        any(classes.is_mutable(getattr(part, "kind", int)) for part in within(kind)),
    )


def key_packer(kind: Type, codec: Codec) -> Callable[[Any, int], bool]:
    """Write a function that packs whichever value of an erased type equals a key, if any does."""
    script = Script()

    def body() -> Iterator[str]:
        yield f"at = allocate({kind.slots})"
        yield f"if not {Storer(script, False).store(kind, 'key', 'at')}: return False"
        yield from _packing(script, codec, kind, 0)

    return script[script.function(("pack_key",), "key, row: int", body)]


def _fields(script: Script, codec: Any) -> str:
    table = Block([list(map(signed, field)) for field in codec.fields])
    return f"{script.constant(table)}, {len(codec.fields)}"


def _unpacking(script: Script, codec: Codec, first: int) -> Iterator[str]:
    yield f"at = allocate({len(codec.spans)})"
    if isinstance(codec, MixedRadix):
        # Saying that the rank is small lets a division become one short multiplication.
        yield f"rest = peek(row) & {(1 << codec.count.bit_length()) - 1}"
        for place, (low, radix) in enumerate(zip(codec.lows, codec.radices, strict=True)):
            yield f"at[{place}] = instruction('urem', rest, {radix}) + {low}"
            yield f"rest = instruction('udiv', rest, {radix})"
    elif len(codec.fields) > _MOST_WRITTEN_OUT:
        yield f"unpack_many(row + {8 * first}, at, {_fields(script, codec)})"
    else:
        yield from (f"word_{n} = peek(row + {8 * (first + n)})" for n in range(codec.words))
        for place, (word, shift, low, mask) in enumerate(codec.fields):
            value = f"(word_{word} >> {shift} & {signed(mask)})" + f" + {low}" * bool(low)
            yield f"at[{place}] = {value}"
    yield "return at"


def _packing(script: Script, codec: Codec, kind: Type, first: int) -> Iterator[str]:
    for place, ((least, most), (low, high)) in enumerate(zip(kind.spans, codec.spans, strict=True)):
        if least < low or most > high:
            slot = f"at[{place}]"
            yield f"if instruction('ult', {signed(high - low)}, {slot} - {low}): return False"
    words: list[list[tuple[int, int]]] = [[] for _ in range(codec.words)]  # slots and weights
    if isinstance(codec, MixedRadix):
        words[0] += enumerate(codec.weights)
    elif len(codec.fields) > _MOST_WRITTEN_OUT:
        yield f"pack_many(at, row + {8 * first}, {_fields(script, codec)})"
        words = []
    else:
        for place, field in enumerate(codec.fields):
            words[field.word] += [(place, 1 << field.shift)] * bool(field.mask)
    for word, terms in enumerate(words):
        parts = [f"at[{place}] * {signed(weight)}" for place, weight in terms]
        lows = signed(-sum(codec.lows[place] * weight for place, weight in terms))
        yield f"poke(row + {8 * (first + word)}, {' + '.join([*parts, str(lows)])})"
    yield "return True"
