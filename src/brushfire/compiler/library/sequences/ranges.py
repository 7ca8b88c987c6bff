"""Ranges, whose bounds fit 64 bits."""

from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, instruction, is_known
from brushfire.compiler.library.sequences.slices import count_between, indices, place, word
from brushfire.compiler.library.table import (
    Column,
    Known,
    Words,
    exports,
    imports,
    machine,
    stands_for,
)
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

LEAST = -1 << 63


@machine
class RangeIterator(Value):
    """The rest of a range. No step from one of its numbers overflows, and none is below `low`."""

    number: int
    stop: Any
    step: Any
    low: Any

    def __step__(self) -> Any:
        number, stop, step = self.number, self.stop, self.step
        if number >= stop if step > 0 else number <= stop:
            return None
        if is_known(step) and step > 0:
            number = instruction("bounded", number, self.low, stop - 1)
        return number, RangeIterator(number + step, stop, step, self.low)


class Range(Value, represents=range):
    """A range. Its step is nearly always a constant, so that tests of it cost nothing."""

    start: Any
    stop: Any
    step: Any

    def __iter__(self) -> Any:
        if (
            self.step != 1
            and self.step != -1
            and instruction("add_overflows", self.stop, self.step)
        ):
            deoptimise("a range ends at the very limit of 64 bits")
        low = 0 if is_known(self.start) and self.start >= 0 else LEAST
        return RangeIterator(self.start, self.stop, self.step, low)

    def __reversed__(self) -> Any:
        last = self.start + (len(self) - 1) * self.step
        return Range(last, self.start - self.step, -self.step).__iter__()

    def __len__(self) -> Any:
        return count_between(self.start, self.stop, self.step)

    def __bool__(self) -> Any:
        return self.start < self.stop if self.step > 0 else self.start > self.stop

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.start + place(index, len(self)) * self.step
        first, end, stride = indices(index, len(self))
        start, step = self.start, self.step
        return Range(start + first * step, start + end * step, stride * step)

    def __contains__(self, number: Any) -> Any:
        if not isinstance(number, int):
            return any(each == number for each in self)
        if self.step > 0:
            is_between = (self.start <= number) & (number < self.stop)
        else:
            is_between = (self.stop < number) & (number <= self.start)
        return is_between and (self.step == 1 or (number - self.start) % self.step == 0)

    def count(self, number: Any, /) -> int:
        return int(number in self) if isinstance(number, int) else tuple(self).count(number)

    def index(self, number: Any, /) -> Any:
        if not isinstance(number, int):
            return tuple(self).index(number)
        if number not in self:
            raise ValueError
        return (number - self.start) // self.step

    def _essence(self) -> Any:
        """Return what equal ranges share."""
        length = len(self)
        return length, self.start if length else 0, self.step if length > 1 else 0

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, range):
            return NotImplemented
        return self._essence() == Range(other.start, other.stop, other.step)._essence()

    def __digest__(self) -> Any:
        length, start, _ = self._essence()
        return instruction("rotl", length, 32) ^ start


@stands_for(range)
def make(first: Any, /, *others: Any) -> Range:
    if not others:
        return Range(0, word(first), 1)
    if len(others) > 2:
        raise TypeError
    whole = Range(word(first), word(others[0]), word(others[1]) if len(others) == 2 else 1)
    if whole.step == 0:
        raise ValueError
    return whole


@imports(range)
def _import(ranges: Sequence[range], watches: Watches) -> tuple[type, dict[str, Column]]:
    columns: dict[str, Column] = {}
    for name in Range.__fields__:
        numbers = [getattr(each, name) for each in ranges]
        if not all(-(1 << 63) <= number < 1 << 63 for number in numbers):
            raise Refusal.of("uses a range beyond 64 bits", "count in a while loop")
        is_usual = name == "step" and numbers[0] == 1
        columns[name] = Known(numbers[0], is_usual) if len(set(numbers)) == 1 else Words(numbers)
    return Range, columns


exports(Range)(lambda fields: map(range, *map(fields.column, Range.__fields__)))
