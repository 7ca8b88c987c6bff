"""Slots as words and back, natively, and hash tables of such words."""

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler import constants, ir
from brushfire.search.compiler.context import Context
from brushfire.search.states.codecs import LEAST, Codec, MixedRadix, Packing, Span, Words

_MOST_WRITTEN_OUT = 160  # more slots are packed by a loop over a table, which compiles far sooner
_MULTIPLIER = 0x9E3779B97F4A7C15


def signed(word: int) -> int:
    """Return 64 bits as LLVM reads them."""
    return (word - LEAST) % (1 << 64) + LEAST


def _less(code: ir.Function, slot: str, low: int) -> str:
    return code.get(f"sub i64 {slot}, {low}") if low else slot


def _fields(cx: Context, codec: Packing, index: str) -> list[str]:
    def columns() -> list[NDArray[np.int64]]:
        table = np.array([list(map(signed, field)) for field in codec.fields], np.int64)
        return [constants.narrowed(column.copy()) for column in table.T]

    tables = cx.world.once("fields", codec, columns)
    return [constants.read(cx, table, f"i64 {index}") for table in tables]


def pack(cx: Context, codec: Codec, spans: list[Span], slots: str, out: str, miss: str) -> None:
    """Write the words for slots that lie within some spans, or go to `miss` if they do not fit."""
    code = cx.code
    for place, (span, (low, high)) in enumerate(zip(spans, codec.spans, strict=True)):
        if span[0] < low or span[1] > high:
            value = _less(code, code.load("i64", slots, 8 * place), low)
            code.branch_if(code.get(f"icmp ugt i64 {value}, {signed(high - low)}"), miss)
    if isinstance(codec, MixedRadix):
        digits = zip(code.load_words(slots, len(spans)), codec.lows, codec.weights, strict=True)
        terms = [code.get(f"mul i64 {_less(code, s, low)}, {weight}") for s, low, weight in digits]
        code.store_words([code.fold("add i64", terms, "0")], out)
    elif len(spans) > _MOST_WRITTEN_OUT:
        code.clear(out, 8 * codec.words)
        with code.repeat("i64", str(len(spans))) as index:
            word, shift, least, _ = _fields(cx, codec, index)
            slot = code.load("i64", code.get(f"getelementptr i64, ptr {slots}, i64 {index}"))
            part = code.get(f"shl i64 {code.get(f'sub i64 {slot}, {least}')}, {shift}")
            place_of_word = code.get(f"getelementptr i64, ptr {out}, i64 {word}")
            held = code.load("i64", place_of_word)
            code.store("i64", code.get(f"or i64 {held}, {part}"), place_of_word)
    else:
        parts: list[list[str]] = [[] for _ in range(codec.words)]
        for place, field in enumerate(codec.fields):
            if field.mask:
                value = _less(code, code.load("i64", slots, 8 * place), field.low)
                parts[field.word].append(code.get(f"shl i64 {value}, {field.shift}"))
        code.store_words([code.fold("or i64", each, "0") for each in parts], out)


def unpack(cx: Context, codec: Codec, row: str, slots: str) -> None:
    """Write the slots that some words hold."""
    code, values = cx.code, []
    if isinstance(codec, MixedRadix):
        # Saying that the rank is small lets a division become one short multiplication.
        rest = code.get(f"and i64 {code.load('i64', row)}, {(1 << codec.count.bit_length()) - 1}")
        for least, radix in zip(codec.lows, codec.radices, strict=True):
            values.append(code.get(f"add i64 {code.get(f'urem i64 {rest}, {radix}')}, {least}"))
            rest = code.get(f"udiv i64 {rest}, {radix}")
    elif len(codec.fields) > _MOST_WRITTEN_OUT:
        with code.repeat("i64", str(len(codec.fields))) as index:
            word, shift, low, mask = _fields(cx, codec, index)
            held = code.load("i64", code.get(f"getelementptr i64, ptr {row}, i64 {word}"))
            value = code.get(f"and i64 {code.get(f'lshr i64 {held}, {shift}')}, {mask}")
            place = code.get(f"getelementptr i64, ptr {slots}, i64 {index}")
            code.store("i64", code.get(f"add i64 {value}, {low}"), place)
    else:
        words = code.load_words(row, codec.words)
        for field in codec.fields:
            value = code.get(f"lshr i64 {words[field.word]}, {field.shift}")
            values.append(
                _less(code, code.get(f"and i64 {value}, {signed(field.mask)}"), signed(-field.low))
            )
    code.store_words(values, slots)


def hash_table(keys: Words, payloads: NDArray[np.int64]) -> tuple[NDArray[np.int64], int]:
    """Return a table for `probe`, and its shift. Of equal keys the first counts."""
    count, width = keys.shape
    shift = 64 - max(count + count // 2, 2).bit_length()
    hashes = np.zeros(count, np.uint64)
    for column in keys.T:
        hashes = (hashes ^ hashes >> 29 ^ column) * np.uint64(_MULTIPLIER)
    # Sorted by their homes, keys take the first free places in turn. The table does not wrap round.
    ranked = np.sort(hashes >> shift << 32 | np.arange(count, dtype=np.uint64)).view(np.int64)
    homes, numbers, steps = ranked >> 32, ranked & (1 << 32) - 1, np.arange(count)
    places = np.maximum.accumulate(homes - steps) + steps
    table = np.full((max(1 << 64 - shift, places.max(initial=0) + 1) + 1, width + 1), -1, np.int64)
    table[places, :width], table[places, width] = keys.view(np.int64)[numbers], payloads[numbers]
    return table, shift


def hashed(code: ir.Function, words: list[str]) -> str:
    """Return a word whose high bits depend on all of some others."""
    mixed = "0"
    for word in words:
        folded = code.get(f"xor i64 {mixed}, {code.get(f'lshr i64 {mixed}, 29')}")
        mixed = code.get(f"mul i64 {code.get(f'xor i64 {folded}, {word}')}, {signed(_MULTIPLIER)}")
    return mixed


def probe(code: ir.Function, table: str, shift: object, words: list[str]) -> str:
    """Return the payload of a key in a hash table, or -1."""
    mixed = hashed(code, words)
    row, head, done = f"[{len(words) + 1} x i64]", code.label(), code.label()
    home = code.get(
        f"getelementptr {row}, ptr {table}, i64 {code.get(f'lshr i64 {mixed}, {shift}')}"
    )
    code.store("ptr", home, cursor := code.local("ptr"))
    code.go_on_at(head)
    *held, payload = code.load_words(place := code.load("ptr", cursor), len(words) + 1)
    same = [code.get(f"icmp eq i64 {a}, {b}") for a, b in zip(held, words, strict=True)]
    is_empty = code.get(f"icmp slt i64 {payload}, 0")
    code.branch_if(code.get(f"or i1 {is_empty}, {code.fold('and i1', same, 'true')}"), done)
    code.store("ptr", code.at(place, 8 * (len(words) + 1)), cursor)
    code.do(f"br label %{head}\n{done}:")
    return payload
