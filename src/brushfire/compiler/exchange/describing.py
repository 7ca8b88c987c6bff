"""The form of each type, once all types have settled."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from brushfire.compiler.backend.layout import Layouts
from brushfire.compiler.exchange import forms
from brushfire.compiler.exchange.forms import Form
from brushfire.compiler.frontend.constants import Constants
from brushfire.compiler.ir.form import Function, Op
from brushfire.compiler.library.numbers.big import Big
from brushfire.compiler.library.table import BIG, EXPORTERS
from brushfire.compiler.program.classes import IDENTITY, in_words
from brushfire.compiler.types import heap
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import NOTHING, Closure, Record, Union
from brushfire.compiler.types.representations import Array, Representation, VarTuple
from brushfire.compiler.types.scalars import Const, Scalar, Type


def _stores(function: Function, seen: set[Function]) -> Iterator[tuple[Function, Op]]:
    """Yield the operations that write a field, in about the order in which they first run."""
    seen.add(function)
    for op in function.ops():
        if op.name == "set":
            yield function, op
        elif op.name == "call" and op.detail not in seen:
            yield from _stores(op.detail, seen)


class Describer:
    """For the program that some `roots` lead to. `is_portable` tells which constants forms hold."""

    def __init__(
        self,
        layouts: Layouts,
        constants: Constants,
        roots: Sequence[Function],
        is_portable: Callable[[Any], bool] = lambda _: True,
    ) -> None:
        self._layouts, self._constants, self._is_portable = layouts, constants, is_portable
        self._forms: dict[Type, Form] = {}
        stores = (each for root in roots for each in _stores(root, set()))
        ranked = sorted(stores, key=lambda each: each[0].code.co_name != "__init__")
        self._assigned = dict.fromkeys((op.operands[0].type.leader, op.detail) for _, op in ranked)

    def form(self, kind: Any) -> Form:
        """Return the one form of a type."""
        kind = kind.leader if type(kind) is Heap else kind
        if kind not in self._forms:
            self._forms.setdefault(kind, self._new(kind))
        return self._forms[kind]

    def _new(self, kind: Any) -> Form:
        words = len(self._layouts.words(kind))
        if type(kind) is Scalar:
            return forms.Number(kind.kind)
        if type(kind) is Const and self._is_portable(kind.value):
            return forms.Constant(kind.value)
        if type(kind) is Union:
            options = [(self.form(e), self._layouts.places(kind, e)) for e in kind.options]
            return forms.Choice(words, options)
        if type(kind) is Record:
            return self._of_record(kind, words)
        if type(kind) is Heap:
            return self._of_array(kind) if kind.kind is Array else self._of_object(kind)
        what = in_words(type(kind.value)) if type(kind) is Const else "a generator"
        return forms.Foreign(words, what)

    def _of_record(self, kind: Record, words: int) -> Form:
        own = kind.kind
        if type(own) is Closure:
            is_bare = all(each is Const(()) for each in kind.parts)
            if is_bare and self._is_portable((own.code, own.namespace)):
                return forms.Lambda(own.code, own.namespace)
            return forms.Foreign(words, "a function that it has made")
        sort: Any = BIG if own is Big else getattr(own, "__represents__", own)
        is_known = own in (*EXPORTERS, VarTuple, slice, KeyboardInterrupt, SystemExit)
        is_imported = sort in self._constants.importers and issubclass(own, Representation)
        if not ((is_known or is_imported or issubclass(own, tuple)) and self._is_portable(own)):
            return forms.Foreign(words, in_words(sort))
        parts = list(map(self.form, kind.parts))
        firsts = accumulate((each.words for each in parts), initial=0)
        return forms.Parts(own, sort, words, list(zip(firsts, parts, strict=False)))

    def _of_array(self, kind: Heap) -> Form:
        form = self._forms[kind] = forms.Items()
        item = self._layouts.item(kind)
        form.item, form.has_addresses = self.form(item), self._layouts.has_addresses(item)
        return form

    def _of_object(self, kind: Heap) -> Form:
        sort = getattr(kind.kind, "__represents__", kind.kind)
        if not ((kind.is_users or kind.kind in EXPORTERS) and self._is_portable(kind.kind)):
            return forms.Foreign(1, "an iterator" if hasattr(sort, "__step__") else in_words(sort))
        form = self._forms[kind] = forms.Thing()
        shape, facts = self._layouts.shape(kind), kind.facts
        form.kind, form.sort, form.size = kind.kind, sort, shape.size
        form.has_addresses, form.is_made = shape.has_addresses, heap.MADE in facts
        form.is_imported, form.is_changed = heap.IMPORTED in facts, heap.CHANGED in facts
        form.bits = {name: shape.bit(name) for name in shape.places} if kind.is_users else None
        form.assigned = [n for owner, n in self._assigned if owner is kind and n != IDENTITY]
        form.has_no_others = self._constants.are_all_wanted(kind.kind)
        form.read = [*shape.places] if form.has_no_others else []
        form.read = [*dict.fromkeys(form.read + self._constants.wanted(kind.kind))]
        is_sure = (n for n in form.read if kind.fields.get(n, NOTHING) is not NOTHING)
        form.sure = [n for n in is_sure if not (form.is_made or ("lacks", n) in facts)]
        form.fields = {n: (at, self.form(kind.fields[n])) for n, at in shape.places.items()}
        return form
