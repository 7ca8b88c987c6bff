"""Joining types. They only ever widen, which is why inference comes to an end."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import cast

from brushfire.compiler.types.heap import ITEM, Heap, is_same
from brushfire.compiler.types.records import NOTHING, Record, Union, options_of, union
from brushfire.compiler.types.representations import Array, VarTuple
from brushfire.compiler.types.scalars import Const, Type

ANY_FIELD = None  # what those read who list the fields of an object
_DEEPEST_TUPLE = 8  # one that grows deeper goes to the heap, where its type can hold itself


def _is_tuple(record: Record) -> bool:
    return isinstance(record.kind, type) and issubclass(record.kind, tuple)


class Lattice:
    """`type_of` gives the type that a constant has once it is no longer known."""

    def __init__(self, type_of: Callable[[Const], Type]) -> None:
        self._type_of = type_of
        self._joins: dict[tuple[Type, Type], Type] = {}
        self._first_new, self.is_unchanged = 0, True

    def freeze(self) -> None:
        """From now on, let `is_unchanged` tell whether any type that exists already has widened."""
        self._first_new = Heap(Array).number

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """Keep none of the joins that are made within."""
        kept = dict(self._joins)
        try:
            yield
        finally:
            self._joins = kept

    def general(self, kind: Type) -> Type:
        """Return a type in which constants that could vary are forgotten."""
        if type(kind) is Const:
            return self._type_of(kind)
        if type(kind) is Record and _is_tuple(kind):
            return Record(kind.kind, tuple(map(self.general, kind.parts)))
        return union(map(self.general, kind.options)) if type(kind) is Union else kind

    def join(self, a: Type, b: Type) -> Type:
        """Return the type that holds the values of both. It is `a` itself if that does."""
        if a is b or b is NOTHING:
            return a
        if a is NOTHING:
            return b
        if (joined := self._joins.get((a, b))) is None:
            options = {option.family: option for option in self._options(a)}
            for new in self._options(b):
                old = options.get(new.family, new)
                options[new.family] = new if old is new else self._join_kin(old, new)
            joined = self._joins[a, b] = union(options.values())
        return joined

    def join_all(self, kinds: Iterable[Type]) -> Type:
        """Join any number of types."""
        return reduce(self.join, kinds, cast(Type, NOTHING))

    def _options(self, kind: Type) -> tuple[Type, ...]:
        return options_of(self._type_of(kind) if type(kind) is Const else kind)

    def _join_kin(self, a: Type, b: Type) -> Type:
        if isinstance(a, Heap) and isinstance(b, Heap):
            self._unify(a.leader, b.leader)
        elif isinstance(a, Record) and isinstance(b, Record):
            if a.kind is not b.kind or len(a.parts) != len(b.parts):
                return self._join_tuples(a, b)
            joined = Record(a.kind, tuple(map(self.join, a.parts, b.parts)))
            is_growing = a.kind is tuple and joined.depth > max(a.depth, _DEEPEST_TUPLE)
            return Record(tuple, tuple(map(self._in_heap, joined.parts))) if is_growing else joined
        return a

    def _in_heap(self, kind: Type) -> Type:
        """Move the parts of a growing tuple, but not itself: it may be a step or some cells."""
        if type(kind) is Union:
            return union(map(self._in_heap, kind.options))
        if not (type(kind) is Record and kind.depth > _DEEPEST_TUPLE // 2 and _is_tuple(kind)):
            return kind
        if kind.kind is not tuple:
            return Record(kind.kind, tuple(map(self._in_heap, kind.parts)))
        self.store(array := Heap(Array), ITEM, self.join_all(kind.parts))
        return Record(VarTuple, (array, Const(len(kind.parts))))

    def _join_tuples(self, a: Record, b: Record) -> Type:
        arrays = [each.parts[0] for each in (a, b) if each.kind is VarTuple]
        array = arrays[0] if arrays else Heap(Array)
        assert isinstance(array, Heap)
        lengths = (t.parts[1] if t.kind is VarTuple else Const(len(t.parts)) for t in (a, b))
        joined = self._joins[a, b] = Record(VarTuple, (array, self.join_all(lengths)))
        for part in (part for each in (a, b) if each.kind is tuple for part in each.parts):
            self.store(array, ITEM, part)
        return joined

    def store(self, owner: Heap, name: str, kind: Type, keeps_constant: bool = False) -> None:
        """Widen a field so that it holds the values of a type."""
        kind = kind if keeps_constant else self.general(kind)
        while True:  # joining may unify this very owner, or widen this very field
            old = owner.leader.fields.get(name, NOTHING)
            kind, leader = self.join(old, kind), owner.leader
            if leader.fields.get(name, NOTHING) is old:
                break
        if kind is not old:
            leader.fields[name] = kind
            self.is_unchanged &= leader.number >= self._first_new
            leader.wake(name)
            if old is NOTHING:
                leader.wake(ANY_FIELD)

    def _unify(self, a: Heap, b: Heap) -> None:
        if a is b:
            return
        a, b = (a, b) if a.number < b.number else (b, a)
        b.follows = a
        is_news = b.number < self._first_new or not b.facts <= a.facts
        self.is_unchanged &= a.number >= self._first_new or not is_news
        for fact in b.facts:
            a.learn(fact)
        for name, kind in b.fields.items():
            self.store(a, name, kind, keeps_constant=True)
        leader = a.leader
        for subject, readers in list(b.readers.items()):
            if isinstance(subject, tuple):
                is_news = subject[0] in leader.facts
            elif isinstance(subject, str):
                is_news = not is_same(b.fields.get(subject), leader.fields.get(subject))
            else:
                is_news = b.fields.keys() != leader.fields.keys()
            if is_news:
                b.wake(subject)
            else:
                leader.readers[subject].update(readers)
