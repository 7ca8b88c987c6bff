"""The instructions that do not jump: what each does to the variables and the operand stack."""

import builtins
from dataclasses import replace
from types import CellType
from typing import Any

from brushfire.search.compiler import (
    attributes,
    iteration,
    lookups,
    operators,
    prelude,
    sequences,
    sets,
)
from brushfire.search.compiler.bytecode import Op
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.sequences import Sequence
from brushfire.search.compiler.values import (
    NONE,
    Bag,
    Cell,
    Closure,
    Const,
    Record,
    Slice,
    Unusable,
    Value,
    is_static,
    plain,
)

_NULL = Const(object())  # what Python keeps beside a function that is not a method
_UNBOUND = Unusable("a variable that may have no value")
_DEFAULTS, _KEYWORD_DEFAULTS, _CELLS = 1, 2, 8


class Machine:
    """Has a method for each instruction, which takes its argument and returns what it pushes."""

    def __init__(
        self, cx: Context, function: Closure, names: list[str], consumer: iteration.Body | None
    ) -> None:
        self.cx, self.function, self.names, self.consumer = cx, function, names, consumer
        self.stack: list[Value] = []

    def execute(self, op: Op, stack: list[Value]) -> None:
        """Translate one instruction."""
        self.stack = stack
        if (result := getattr(self, op.name)(op.argument)) is not None:
            stack.append(result)

    def _pop(self, count: int) -> list[Value]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def _bound(self, value: Value | None, slot: int) -> Value:
        if value is None or value is _UNBOUND:
            self.cx.refuse(f"reads {self.names[slot]}, which may have no value here: set it first")
        return value

    def refuse(self, reason: str) -> None:
        self.cx.refuse(reason)

    def const(self, value: object) -> Value:
        return self.cx.wrap(value)

    def null(self, _: None) -> Value:
        return _NULL

    def pop(self, _: None) -> None:
        self.stack.pop()

    def copy(self, depth: int) -> Value:
        return self.stack[-depth]

    def swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    def load(self, slot: int) -> Value:
        return self._bound(self.cx.variables.get((self, slot)), slot)

    def store(self, slot: int) -> None:
        self.cx.variables[self, slot] = self.stack.pop()

    def delete(self, slot: int) -> None:
        self._bound(self.cx.variables.pop((self, slot), None), slot)

    def take(self, slot: int) -> Value:
        return self.cx.variables.pop((self, slot), _UNBOUND)

    def make_cell(self, slot: int) -> None:
        variables, cell = self.cx.variables, Cell()
        if (self, slot) in variables:
            variables[cell] = variables[self, slot]
        variables[self, slot] = cell

    def load_cell(self, slot: int) -> Value:
        cell = self.load(slot)
        if not (isinstance(cell, Const) and isinstance(outer := cell.value, CellType)):
            return self._bound(self.cx.variables.get(cell), slot)
        try:
            return self.cx.read(id(outer), lambda: outer.cell_contents)
        except ValueError:
            self.cx.fail(f"{self.names[slot]} had no value")

    def store_cell(self, slot: int) -> None:
        if not isinstance(cell := self.load(slot), Cell):
            self.cx.refuse(f"changes {self.names[slot]} outside the function: keep it in the state")
        self.cx.variables[cell] = self.stack.pop()

    def load_global(self, name: str) -> Value:
        namespace = self.function.namespace
        if name not in namespace and not hasattr(builtins, name):
            self.cx.fail(f"{name} was not defined")
        return self.cx.read(
            (id(namespace), name), lambda: namespace.get(name, getattr(builtins, name, None))
        )

    def attribute(self, name: str) -> Value:
        return attributes.attribute(self.cx, self.stack.pop(), name)

    def unary(self, symbol: str) -> Value:
        return operators.unary(self.cx, symbol, self.stack.pop())

    def binary(self, symbol: str) -> Value:
        a, b = self._pop(2)
        return operators.binary(self.cx, symbol, a, b)

    def compare(self, symbol: str) -> Value:
        a, b = self._pop(2)
        return operators.compare(self.cx, symbol, a, b)

    def identical(self, inverted: int) -> Value:
        a, b = self._pop(2)
        return self._inverted_if(inverted, operators.identical(self.cx, a, b))

    def contains(self, inverted: int) -> Value:
        value, container = self._pop(2)
        return self._inverted_if(inverted, operators.contains(self.cx, container, value))

    def _inverted_if(self, inverted: int, test: Value) -> Value:
        return operators.negation(self.cx, test) if inverted else test

    def store_item(self, _: None) -> None:
        value, container, index = self._pop(3)
        operators.set_item(self.cx, container, index, value)

    def delete_item(self, _: None) -> None:
        container, index = self._pop(2)
        operators.set_item(self.cx, container, index, None)

    def unpack(self, counts: tuple[int, int | None]) -> None:
        self.stack += operators.unpack(self.cx, self.stack.pop(), *counts)[::-1]

    def build_slice(self, count: int) -> Value:
        return Slice(*[*self._pop(count), NONE][:3])

    def build_tuple(self, count: int) -> Value:
        return self.cx.record(tuple, self._pop(count))

    def build_list(self, count: int) -> Value:
        return sequences.listing(self.cx, self._pop(count))

    def to_tuple(self, _: None) -> Value:
        return operators.convert(self.cx, tuple, self.stack.pop())

    def list_append(self, depth: int) -> None:
        item = self.stack.pop()
        if not self._extend_draft(depth, self.cx.record(tuple, [item])):
            sequences.append(self.cx, self.stack[-depth], item)

    def list_extend(self, depth: int) -> None:
        more = operators.as_sequence(self.cx, self.stack.pop())
        if not self._extend_draft(depth, more):
            operators.extend(self.cx, self.stack[-depth], more)

    def _extend_draft(self, depth: int, more: Sequence) -> bool:
        draft = self.stack[-depth]
        longer = sequences.extended(self.cx, draft, more) if isinstance(draft, Sequence) else None
        self.stack[-depth] = longer or draft
        return longer is not None

    def build_set(self, count: int) -> Value:
        return sets.make(self.cx, self.build_tuple(count))

    def set_add(self, depth: int) -> None:
        self.stack.append(self.build_tuple(1))
        self.set_update(depth)

    def set_update(self, depth: int) -> None:
        more, bag = self.stack.pop(), self.stack[-depth]
        assert isinstance(bag, Bag)
        self.cx.call(prelude.update, bag.items, more)

    def build_map(self, count: int) -> Value:
        items = self._pop(2 * count)
        return self._constant_dict(items[::2], items[1::2])

    def build_const_key_map(self, count: int) -> Value:
        keys = operators.separate(self.cx, self.stack.pop())
        return self._constant_dict(list(keys), self._pop(count))

    def _constant_dict(self, keys: list[Value], values: list[Value]) -> Value:
        if not all(map(is_static, keys + values)) or not lookups.is_plain(list(map(plain, keys))):
            self.cx.refuse("builds a dict that varies: use a list, or a constant dict")
        return Const(dict(zip(map(plain, keys), map(plain, values), strict=True)))

    def make_function(self, _: None) -> Value:
        return Closure(plain(self.stack.pop()), self.function.namespace)

    def equip_function(self, flag: int) -> Value:
        part, function = self._pop(2)
        assert isinstance(function, Closure)
        changes: dict[str, Any] = {}
        if flag in (_DEFAULTS, _CELLS):
            assert isinstance(part, Record)
            changes["cells" if flag == _CELLS else "defaults"] = part.items
        elif flag == _KEYWORD_DEFAULTS:
            changes["keyword_defaults"] = {k: self.cx.wrap(v) for k, v in plain(part).items()}
        return replace(function, **changes)

    def call(self, count: int) -> Value:
        names = plain(self.stack.pop())
        function, *arguments = (value for value in self._pop(count + 2) if value is not _NULL)
        split = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[split:], strict=True))
        return self.cx.call(function, *arguments[:split], **keywords)

    def call_spread(self, _: None) -> Value:
        *pair, arguments, named = self._pop(4)
        keywords = {} if named is _NULL else {k: self.cx.wrap(v) for k, v in plain(named).items()}
        function = next(value for value in pair if value is not _NULL)
        return self.cx.call(function, *operators.separate(self.cx, arguments), **keywords)

    def give(self, _: None) -> Value:
        assert self.consumer is not None
        self.consumer(self.stack.pop())
        return NONE

    def give_all(self, _: None) -> Value:
        assert self.consumer is not None
        iteration.for_each(self.cx, iteration.source_of(self.cx, self.stack.pop()), self.consumer)
        return Unusable("the result of yield from")
