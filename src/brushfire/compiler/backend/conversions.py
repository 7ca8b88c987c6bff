"""The words of a value as those of a wider type, or of a narrower one that it is known to have."""

import struct
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.backend.builder import UNDEFINED, Builder, Word, float_word
from brushfire.compiler.backend.image import ImageWriter, Offset, Source
from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.ir import context
from brushfire.compiler.types.heap import Heap, is_same
from brushfire.compiler.types.records import Union, options_of
from brushfire.compiler.types.representations import VarTuple
from brushfire.compiler.types.scalars import Const, Type

INVARIANT = ", !invariant.load !{}"


def literal(known: Const) -> Word:
    """Return the word for a constant number."""
    is_float = known.kind is float
    return (
        float_word(*struct.unpack("q", struct.pack("d", known.value)))
        if is_float
        else int(known.value)
    )


class Converter:
    """Writes conversions, and the allocations that some of them need, in one function."""

    def __init__(self, code: Builder, layouts: Layouts, image: ImageWriter) -> None:
        self.code, self.layouts, self._image = code, layouts, image
        self._table: Word | None = None

    def allocate(self, size: Word, has_addresses: bool) -> Word:
        """Return the address of so many bytes, a multiple of eight."""
        extra = context.HEADER_BYTES + (0 if has_addresses else context.HOLDS_NO_ADDRESSES)
        return self.code.allocate(self.code.binary("add", size, extra))

    def convert(self, words: Sequence[Word], old: Any, new: Any) -> Sequence[Word]:
        """Return a value's words in a type that holds it."""
        if is_same(old, new) or not self.layouts.words(new):
            return words if self.layouts.words(new) else ()
        if type(old) is Const:
            return self._constant(old, new)
        if type(old) is Union:
            return self._by_tag(words, old, [(each, new) for each in old.options], new)
        if type(new) is Union:
            option = next(each for each in new.options if each.family == old.family)
            return self._tagged(self.convert(words, old, option), option, new)
        parts = [(words[self.layouts.part(old, at)], kind) for at, kind in enumerate(old.parts)]
        if new.kind is VarTuple and old.kind is not VarTuple:
            parts = [([self._array(parts, new.parts[0])], new.parts[0]), ((), Const(len(parts)))]
        return [
            word
            for pair, kind in zip(parts, new.parts, strict=True)
            for word in self.convert(*pair, kind)
        ]

    def narrow(self, words: Sequence[Word], old: Union, new: Type) -> Sequence[Word]:
        """Return the words of a union that is known to be one of some options."""
        if type(new) is not Union:
            return [words[place] for place in self.layouts.places(old, new)]
        return self._by_tag(words, old, [(each, new) for each in options_of(new)], new)

    def _tagged(self, words: Sequence[Word], option: Type, union: Union) -> list[Word]:
        tagged: list[Word] = [UNDEFINED] * len(self.layouts.words(union))
        tagged[0] = union.options.index(option)
        for place, word in zip(self.layouts.places(union, option), words, strict=True):
            tagged[place] = word
        return tagged

    def _by_tag(
        self, words: Sequence[Word], old: Union, cases: list[tuple[Type, Type]], new: Type
    ) -> Sequence[Word]:
        """Convert whichever option a union is: without a branch, if none needs instructions."""
        code, kinds, ends = self.code, self.layouts.words(new), []
        tags = [old.options.index(option) for option, _ in cases]
        if words[0] in tags:
            option = cases[tags.index(int(words[0]))][0]
            return self.convert(self.narrow(words, old, option), option, new)
        is_plain = all(any(is_same(each, e) for e in options_of(new)) for each, _ in cases)
        result: Sequence[Word] = ()
        for tag, (option, _) in zip(tags, cases, strict=True):
            own = self.narrow(words, old, option)
            if is_plain:
                own = self.convert(own, option, new)
                test = code.binary("icmp eq", words[0], tag) if result else 1
                result = [
                    code.select(test, *each) for each in zip(kinds, own, result or own, strict=True)
                ]
                continue
            onward = None
            if tag != tags[-1]:
                code.lines, onward = code.fork(code.binary("icmp eq", words[0], tag))
            converted = self.convert(own, option, new)
            ends.append((code.lines, converted))
            code.lines = code.lines if onward is None else onward
        return result if is_plain else code.merge(kinds, ends)

    def _array(self, items: list[tuple[Sequence[Word], Type]], array: Heap) -> Word:
        kinds = self.layouts.words(item := self.layouts.item(array))
        converted = [self.convert(*each, item) for each in items]
        address = self.allocate(8 * len(kinds) * len(items), self.layouts.has_addresses(item))
        for place, words in enumerate(converted):
            self.code.store(kinds, words, address, place * len(kinds))
        return address

    def _constant(self, known: Const, new: Type) -> Sequence[Word]:
        if isinstance(new, Union) and known in new.options:
            return self._tagged((), known, new)
        return self.datum(known, new)

    def datum(self, source: Source, new: Type) -> Sequence[Word]:
        """Return the words of a constant, or of what the table of constants is to hold."""
        words = self._image.words_of(source, new)
        pairs = zip(words, self.layouts.words(new), strict=True)
        return [self._word(word, kind) for word, kind in pairs]

    def _word(self, word: int, kind: str) -> Word:
        if type(word) is not Offset:
            return float_word(word) if kind == "double" else int(word)
        code, lines = self.code, self.code.lines
        if self._table is None:
            code.lines = code.first
            (self._table,) = code.load(("ptr",), "%run", context.CONSTANTS)
            code.lines = lines
        return code.load((kind,), self._table, word, INVARIANT)[0]
