"""`random.Random`: the Mersenne Twister of Matsumoto and Nishimura (1998).

Its other methods are written in Python, and compile as they are.
"""

import random
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.primitives import (
    allocate,
    changing,
    deoptimise,
    instruction,
    refuse,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import (
    REGION_FILES,
    REGION_IMPORTERS,
    Column,
    Fields,
    Rows,
    Words,
    cold,
    fills,
    imports,
    in_regions,
    machine,
)
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.representations import Array, Mutable

REGION_FILES.add(random.__file__)

_WORDS, _MIDDLE, _LOW = 624, 397, (1 << 32) - 1


@machine
class Dice(Mutable, represents=random.Random):
    """Its words, and the place of the next to be used."""

    words: Array[int]
    place: int

    def _draw(self) -> int:
        changing(self)
        if self.place >= _WORDS:
            _twist(self.words)
            self.place = 0
        bits = self.words[self.place]
        self.place += 1
        bits ^= bits >> 11
        bits ^= bits << 7 & 0x9D2C5680
        bits ^= bits << 15 & 0xEFC60000
        return bits ^ bits >> 18

    def random(self) -> Any:
        bits = self._draw() >> 5 << 26 | self._draw() >> 6
        return instruction("int_to_float", bits) * 2.0**-53

    def getrandbits(self, k: Any, /) -> int:
        if not 0 <= (count := word(k)) < 64:
            deoptimise("very many random bits were asked for")
        if count <= 32:
            return self._draw() >> 32 - count if count else 0
        return self._draw() | self._draw() >> 64 - count << 32  # type: ignore[no-any-return]

    def seed(self, a: Any = None) -> None:
        if type(a) is not int:
            refuse("seeds random numbers with something other than an integer", "give it one", True)
        changing(self)
        _sow(self.words, word(abs(a)))
        self.place = _WORDS


@cold
@machine
def _twist(words: Array[int]) -> None:
    at = 0
    while at < _WORDS:
        bits = words[at] & 1 << 31 | words[(at + 1) % _WORDS] & _LOW >> 1
        words[at] = words[(at + _MIDDLE) % _WORDS] ^ bits >> 1 ^ (bits & 1) * 0x9908B0DF
        at += 1


@cold
@machine
def _sow(words: Array[int], seed: int) -> None:
    words[0], at = 19650218, 1
    while at < _WORDS:
        words[at] = 1812433253 * (words[at - 1] ^ words[at - 1] >> 30) + at & _LOW
        at += 1
    at, turn = 1, 0
    while turn < 2 * _WORDS - 1:
        mixed, half = words[at - 1] ^ words[at - 1] >> 30, turn & (seed > _LOW)
        if turn < _WORDS:
            words[at] = (words[at] ^ mixed * 1664525) + (seed >> 32 * half & _LOW) + half & _LOW
        else:
            words[at] = (words[at] ^ mixed * 1566083941) - at & _LOW
        at, turn = at + 1, turn + 1
        if at == _WORDS:
            words[0], at = words[_WORDS - 1], 1
    words[0] = 1 << 31


in_regions(random.Random.seed)(lambda self, a=None: self.seed(a))


@in_regions(random.Random)
def _dice(x: Any = None) -> Dice:
    dice = Dice(allocate(_WORDS), 0)
    dice.seed(x)
    return dice


@imports(random.Random, table=REGION_IMPORTERS)
def _import(dice: Sequence[Any], moment: Moment) -> tuple[type, dict[str, Column]]:
    _, states, spares = zip(*map(moment.state, dice), strict=True)
    if any(each is not None for each in spares):
        raise Refusal.of("uses random numbers between two calls of gauss()", "use normalvariate()")
    places = Words([each[_WORDS] for each in states])
    return Dice, {"words": Rows([each[:_WORDS] for each in states]), "place": places}


@fills(Dice)
def _fill(fields: Fields, dice: list[Any]) -> None:
    rows = fields.rows("words", [_WORDS] * len(dice))
    for each, words, place in zip(dice, rows, fields.column("place"), strict=True):
        each.setstate((each.VERSION, (*words, place), None))
