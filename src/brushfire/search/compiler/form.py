"""States as rows of signed 64-bit slots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from brushfire.search.compiler import numbers, sequences
from brushfire.search.compiler.context import OVERFLOW, Context
from brushfire.search.compiler.values import Number, Value, in_words, kind_of

LIMB_BITS = 62
_LIMB_MASK = (1 << LIMB_BITS) - 1
MOST_SLOTS = 256
_INTEGERS = frozenset((int, bool))


@dataclass(frozen=True)
class Form:
    """An integer (`length` is `None`) or a tuple of them. Each is `limbs` slots, high to low."""

    length: int | None
    limbs: int = 1

    @staticmethod
    def of(state: object, limbs: int = 1) -> "Form | None":
        """Return the form of a state, if it has one."""
        values = state if type(state) is tuple else (state,)
        if 0 < len(values) <= MOST_SLOTS and _INTEGERS.issuperset(map(type, values)):
            return Form(len(values) if type(state) is tuple else None, limbs)
        return None

    @property
    def slots(self) -> int:
        """The number of slots."""
        return (self.length or 1) * self.limbs

    def row(self, state: Any) -> Sequence[int] | None:
        """Return a state's slots, or `None` if it has another form or is too large."""
        row = state if self.length else (state,)
        is_alike = type(row) is tuple and len(row) == (self.length or 1)
        if not (is_alike and _INTEGERS.issuperset(map(type, row))):
            return None
        if self.limbs > 1:
            top, *lower = range(LIMB_BITS * (self.limbs - 1), -1, -LIMB_BITS)
            row = [limb for n in row for limb in (n >> top, *(n >> s & _LIMB_MASK for s in lower))]
        return row if min(row) >= -(1 << 63) and max(row) < 1 << 63 else None

    def states(self, columns: Sequence[Iterable[int]]) -> list[Any]:
        """Return the states whose slots are given column by column."""
        values = list(columns[:: self.limbs])
        for limb in range(1, self.limbs):
            values = [
                [high << LIMB_BITS | low for high, low in zip(*pair, strict=True)]
                for pair in zip(values, columns[limb :: self.limbs], strict=True)
            ]
        return list(zip(*values, strict=True) if self.length else values[0])

    def load(self, cx: Context, address: str) -> Value:
        """Translate reading a state from its slots."""
        get, kind = cx.code.get, cx.int
        words = [numbers.from_i64(cx, word) for word in cx.code.load_words(address, self.slots)]
        for at, word in enumerate(words if kind != "i64" else []):  # LLVM must not narrow them
            cx.code.do(f"store volatile {kind} {word}, ptr {(cell := cx.code.local(kind))}")
            words[at] = get(f"load volatile {kind}, ptr {cell}")
        values = words[:: self.limbs]
        for limb in range(1, self.limbs):
            values = [
                get(f"or {kind} {get(f'shl {kind} {high}, {LIMB_BITS}')}, {low}")
                for high, low in zip(values, words[limb :: self.limbs], strict=True)
            ]
        return cx.record(tuple, [Number(v) for v in values]) if self.length else Number(values[0])

    def store(self, cx: Context, state: Value, address: str) -> None:
        """Translate writing a state to its slots."""
        items = [state := numbers.present(cx, state)]
        if self.length and isinstance(state, sequences.Sequence) and kind_of(state) is tuple:
            items = sequences.exactly(cx, state, self.length, "a state had another length")
        elif self.length:
            cx.refuse(f"gives {in_words(state)} as a state, unlike the start: make it a tuple")
        words = [word for item in items for word in self._limbs(cx, numbers.as_int(cx, item))]
        cx.code.store_words(words, address)

    def _limbs(self, cx: Context, value: str) -> list[str]:
        get, kind = cx.code.get, cx.int
        lower = []
        for _ in range(1, self.limbs):
            lower.append(numbers.to_i64(cx, get(f"and {kind} {value}, {_LIMB_MASK}")))
            value = get(f"ashr {kind} {value}, {LIMB_BITS}")
        top = numbers.to_i64(cx, value)
        if kind != "i64":
            cx.guard(get(f"icmp ne {kind} {numbers.from_i64(cx, top)}, {value}"), OVERFLOW)
        return [top, *lower[::-1]]
