"""The instructions that do not jump: what each does to the variables and the operand stack."""

import builtins
import math
import sys
from collections.abc import Callable, Hashable
from functools import partial
from types import CellType
from typing import TYPE_CHECKING, Any

from brushfire.search.compiler import (
    attributes,
    constants,
    flow,
    heap,
    iteration,
    memory,
    operators,
    order,
    registers,
)
from brushfire.search.compiler.bytecode import Op
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import PRELUDE, Context
from brushfire.search.compiler.prelude import syntax
from brushfire.search.compiler.table import ORDER_FREE
from brushfire.search.compiler.values import (
    EMPTY,
    NONE,
    UNBOUND,
    Choice,
    Const,
    Function,
    Number,
    Record,
    Ref,
    Value,
    Variant,
)
from brushfire.search.compiler.watches import MISSING

if TYPE_CHECKING:
    from brushfire.search.compiler.frames import Frame

_NULL = Const(type("Null", (), {})())  # what Python keeps beside a function that is not a method
_PARTS_OF_A_FUNCTION = {8: 0, 1: 1, 2: 2}  # cells, defaults and keyword defaults, by their flags
_CONVERSIONS = (None, str, repr, ascii)
_COMMUTING: dict[Hashable, Hashable] = {
    **{symbol + suffix: symbol for symbol in "+*|&^" for suffix in ("", "=")},
    **{"-": "+", "-=": "+", min: min, max: max},
}

# How many values each instruction takes from the stack, and how many it leaves there.
_ARITIES: dict[str, tuple[int, int] | Callable[[Any], tuple[int, int]]] = {
    **dict.fromkeys(("refuse", "delete", "make_cell", "swap"), (0, 0)),
    **dict.fromkeys(("const", "null", "copy", "load", "take", "load_cell", "load_global"), (0, 1)),
    **dict.fromkeys(("pop", "store", "store_cell", "list_append", "list_extend"), (1, 0)),
    **dict.fromkeys(("set_add", "set_update", "dict_update", "dict_merge"), (1, 0)),
    **dict.fromkeys(
        ("attribute", "unary", "to_tuple", "iterator", "convert", "match_kind"), (1, 1)
    ),
    **dict.fromkeys(("make_function", "give", "give_all"), (1, 1)),
    **dict.fromkeys(("binary", "compare", "identical", "contains", "format", "match_keys"), (2, 1)),
    **dict.fromkeys(("equip_function", "match_exception", "import_module"), (2, 1)),
    **dict.fromkeys(("delete_item", "store_attribute", "map_add"), (2, 0)),
    **dict.fromkeys(("match_class", "super_attribute"), (3, 1)),
    **dict.fromkeys(
        ("build_slice", "build_tuple", "build_list", "build_set", "build_string"), lambda n: (n, 1)
    ),
    "store_item": (3, 0),
    "begin_handler": (1, 2),
    "call_spread": (4, 1),
    "call": lambda count: (count + 3, 1),
    "build_map": lambda count: (2 * count, 1),
    "build_const_key_map": lambda count: (count + 1, 1),
    "unpack": lambda counts: (1, counts[0] + (0 if counts[1] is None else counts[1] + 1)),
}


def arity(op: Op) -> tuple[int, int]:
    """Return how many values an instruction takes from the stack, and how many it leaves."""
    row = _ARITIES[op.name]
    return row if isinstance(row, tuple) else row(op.argument)


class Machine:
    """Has a method for each instruction. It takes the argument and the operands."""

    def __init__(self, cx: Context, frame: "Frame") -> None:
        self.cx, self.frame = cx, frame
        self.is_watched = frame.callee.code not in ORDER_FREE
        self._loads: dict[int, int] = {}  # the slot that each place in the stack was read from
        self._update: tuple[int, list[int], Hashable] | None = None

    def execute(self, op: Op, stack: list[Value]) -> None:
        """Translate one instruction."""
        takes, _ = arity(op)
        first = len(stack) - takes
        operands = stack[first:]
        del stack[first:]
        if self.cx.unordered:
            self._watch(op, first, operands)
        if self.cx.unordered and self._is_update(op, operands):
            result = self._updating(op, operands)
        else:
            result = getattr(self, op.name)(op.argument, *operands)
        if type(result) is list:
            stack += result
        elif result is not None:
            stack.append(result)

    def _is_update(self, op: Op, operands: list[Value]) -> bool:
        """Tell whether an instruction is the read or the write of `counts[key] += n`."""
        at = self.frame.activation.at
        before = [each[:2] for each in self.frame.routine.ops[max(at - 2, 0) : at]]
        if op.name == "store_item":
            is_sum = self._update is not None and self._update[::2] == (at - 2, "+")
            container = operands[1] if is_sum and before == [("swap", 3), ("swap", 2)] else None
        else:
            is_read = op[:2] == ("binary", "[]") and before == [("copy", 2)] * 2
            container = operands[0] if is_read else None
        return isinstance(container, Ref) and issubclass(container.kind, list | dict)

    def _updating(self, op: Op, operands: list[Value]) -> Any:
        was_updating, self.cx.is_updating = self.cx.is_updating, True
        try:
            return getattr(self, op.name)(op.argument, *operands)
        finally:
            self.cx.is_updating = was_updating

    def _watch(self, op: Op, first: int, operands: list[Value]) -> None:
        """Notice `x = x + n` and its like, whose order does not matter."""
        slots = [self._loads.pop(depth, -1) for depth in range(first, first + len(operands))]
        how = op.argument if op.name == "binary" else None
        if op.name == "call" and len(operands) == 5 and operands[4] == EMPTY:
            how = next((f for f in (min, max) if Const(f) in operands[:2]), None)
            operands, slots = operands[2:4], slots[2:4]
        if how in _COMMUTING and all(_is_whole(each, how in (min, max)) for each in operands):
            updated = slots[:1] if how in ("-", "-=") else slots
            self._update = self.frame.activation.at + 1, updated, _COMMUTING[how]
        elif op.name in ("copy", "swap"):
            self._loads.clear()
        elif op.name == "load":
            self._loads[first] = op.argument
        else:
            self._loads.pop(first, None)

    def refuse(self, reason: tuple[str, str]) -> None:
        self.cx.refuse(*reason, is_effect=True)

    def const(self, value: object) -> Value:
        return Const(value)

    def null(self, _: None) -> Value:
        return _NULL

    def pop(self, _: None, value: Value) -> None:
        pass

    def copy(self, depth: int) -> Value:
        return self.frame.stack[-depth]

    def swap(self, depth: int) -> None:
        stack = self.frame.stack
        stack[-1], stack[-depth] = stack[-depth], stack[-1]

    def _bound(self, value: Value) -> Value:
        cx = self.cx
        if value is UNBOUND or (type(value) is Const and value.value is UNBOUND.value):
            cx.fail("a variable had no value")
        if isinstance(value, Choice | Variant) and self._may_be_unbound(value):
            return flow.by_class(cx, value, self._bound)
        return value

    def _may_be_unbound(self, value: Value) -> bool:
        if isinstance(value, Choice):
            return type(UNBOUND.value) in constants.classes_of(self.cx, value.options)
        if isinstance(value, Variant):
            return any(map(self._may_be_unbound, value.options))
        return value == UNBOUND

    def load(self, slot: int) -> Value:
        cx = self.cx
        if cx.unordered and self.is_watched:
            order.note(cx, (self.frame, slot), order.READ)
        return self._bound(cx.variables.get((self.frame, slot), UNBOUND))

    def store(self, slot: int, value: Value) -> None:
        cx, name = self.cx, (self.frame, slot)
        if cx.unordered and self.is_watched:
            at, updated, how = self._update or (-1, [], None)
            if at == self.frame.activation.at and slot in updated:
                order.note_update(cx, name, how)
            else:
                order.note(cx, name, value if isinstance(value, Const) else order.WRITE)
        cx.variables[name] = value

    def delete(self, slot: int) -> None:
        self.load(slot)
        self.store(slot, UNBOUND)

    def take(self, slot: int) -> Value:
        return self.cx.variables.pop((self.frame, slot), UNBOUND)

    def make_cell(self, slot: int) -> None:
        variables, name = self.cx.variables, (self.frame, slot)
        variables[name] = heap.new(self.cx, CellType, variables.get(name, UNBOUND))

    def _cell(self, slot: int) -> Value:
        return self.cx.variables[self.frame, slot]

    def load_cell(self, slot: int) -> Value:
        cx, cell = self.cx, self._cell(slot)
        if isinstance(cell, Ref):
            return self._bound(heap.contents(cx, cell))
        assert isinstance(cell, Const)
        try:
            return Const(cx.world.read("contents", cell.value, lambda: cell.value.cell_contents))
        except ValueError:
            cx.refuse(f"reads {self.frame.routine.slots[slot]}, which has no value", "set it first")

    def store_cell(self, slot: int, value: Value) -> None:
        if not isinstance(cell := self._cell(slot), Ref):
            name = self.frame.routine.slots[slot]
            self.cx.refuse(f"changes {name} outside the function", "keep it in the state", True)
        heap.put(self.cx, cell, value, value if isinstance(value, Const) else order.WRITE)

    def load_global(self, name: str) -> Value:
        callee = self.frame.callee
        given = callee.namespace.get("__builtins__", builtins)
        built_in = given if isinstance(given, dict) else vars(given)

        def look() -> Any:
            value = callee.namespace.get(name, MISSING)
            return built_in.get(name, MISSING) if value is MISSING else value

        is_own = callee.code.co_filename.startswith(PRELUDE)
        value = look() if is_own else self.cx.world.read(("global", name), callee.namespace, look)
        return self.cx.fail(f"{name} was not defined") if value is MISSING else Const(value)

    def import_module(self, name: str, level: Value, names: Value) -> Value:
        if level != Const(0) or name not in sys.modules:
            self.cx.refuse(f"imports {name}", "move the import out of the function", True)
        name = name if names != NONE else name.partition(".")[0]
        return Const(self.cx.world.read(("module", name), sys, lambda: sys.modules[name]))

    def attribute(self, name: str, value: Value) -> Value:
        return attributes.attribute(self.cx, value, name)

    def store_attribute(self, name: str, value: Value, owner: Value) -> None:
        self.cx.call(setattr, owner, Const(name), value)

    def _super(self, *given: Value) -> Value:
        if not given and "__class__" in (slots := self.frame.routine.slots):
            first = self.load(0)
            first = (
                self.load_cell(0) if isinstance(first, Ref) and first.kind is CellType else first
            )
            given = self.load_cell(slots.index("__class__")), first
        return self.cx.record(super, list(given))

    def super_attribute(self, name: str, _: Value, kind: Value, instance: Value) -> Value:
        return self.attribute(name, self._super(kind, instance))

    def unary(self, symbol: str, value: Value) -> Value:
        return operators.unary(self.cx, symbol, value)

    def binary(self, symbol: str, a: Value, b: Value) -> Value:
        return operators.binary(self.cx, symbol, a, b)

    def compare(self, symbol: str, a: Value, b: Value) -> Value:
        return operators.compare(self.cx, symbol, a, b)

    def _answer(self, is_inverted: int, test: str) -> Value:
        return registers.from_test(
            self.cx, registers.negated(self.cx, test) if is_inverted else test
        )

    def identical(self, is_inverted: int, a: Value, b: Value) -> Value:
        return self._answer(is_inverted, operators.identical(self.cx, a, b))

    def contains(self, is_inverted: int, item: Value, container: Value) -> Value:
        return self._answer(is_inverted, operators.contains(self.cx, container, item))

    def store_item(self, _: None, value: Value, container: Value, index: Value) -> None:
        operators.invoke(self.cx, container, "__setitem__", index, value)

    def delete_item(self, _: None, container: Value, index: Value) -> None:
        operators.invoke(self.cx, container, "__delitem__", index)

    def unpack(self, counts: tuple[int, int | None], value: Value) -> list[Value]:
        return iteration.unpacked(self.cx, value, *counts)[::-1]

    def iterator(self, _: None, value: Value) -> Value:
        return iteration.iterator(self.cx, value)

    def build_slice(self, _: int, *parts: Value) -> Value:
        return self.cx.record(slice, [*parts, NONE][:3])

    def build_tuple(self, _: int, *items: Value) -> Value:
        return self.cx.record(tuple, items)

    def build_list(self, _: int, *items: Value) -> Value:
        return heap.new(self.cx, list, self.cx.record(tuple, items))

    def to_tuple(self, _: None, value: Value) -> Value:
        return self.cx.call(tuple, value)

    def _grow(self, name: str, depth: int, *arguments: Value) -> None:
        operators.invoke(self.cx, self.frame.stack[-depth], name, *arguments)

    def list_append(self, depth: int, item: Value) -> None:
        self._grow("append", depth, item)

    def list_extend(self, depth: int, items: Value) -> None:
        self._grow("extend", depth, items)

    def set_add(self, depth: int, item: Value) -> None:
        self._grow("add", depth, item)

    def set_update(self, depth: int, items: Value) -> None:
        self._grow("update", depth, items)

    def map_add(self, depth: int, key: Value, value: Value) -> None:
        self._grow("__setitem__", depth, key, value)

    def dict_update(self, depth: int, more: Value) -> None:
        self.cx.call(syntax.spread_into, self.frame.stack[-depth], more, Const(False))

    def dict_merge(self, depth: int, more: Value) -> None:
        self.cx.call(syntax.spread_into, self.frame.stack[-depth], more, Const(True))

    def build_set(self, _: int, *items: Value) -> Value:
        made = self.cx.call(set)
        for item in items:
            operators.invoke(self.cx, made, "add", item)
        return made

    def build_map(self, _: int, *pairs: Value) -> Value:
        made = self.cx.call(dict)
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            operators.invoke(self.cx, made, "__setitem__", key, value)
        return made

    def build_const_key_map(self, count: int, *operands: Value) -> Value:
        pairs = zip(memory.separate(self.cx, operands[-1], count), operands, strict=False)
        return self.build_map(count, *(each for pair in pairs for each in pair))

    def convert(self, conversion: int, value: Value) -> Value:
        return self.cx.call(_CONVERSIONS[conversion], value)

    def format(self, _: None, value: Value, specification: Value) -> Value:
        return self.cx.call(format, value, specification)

    def build_string(self, _: int, *parts: Value) -> Value:
        return operators.invoke(self.cx, Const(""), "join", self.cx.record(tuple, parts))

    def make_function(self, _: None, code: Const) -> Value:
        namespace = self.frame.callee.namespace
        self.cx.unit.namespaces[id(namespace)] = namespace
        return self.cx.record(Function(code.value, id(namespace)), [EMPTY] * 3)

    def equip_function(self, flag: int, part: Value, function: Record) -> Value:
        parts = list(function.items)
        if flag == 2:
            part = self.cx.record(
                tuple, [e for n, v in self._keywords(part).items() for e in (Const(n), v)]
            )
        if flag in _PARTS_OF_A_FUNCTION:
            parts[_PARTS_OF_A_FUNCTION[flag]] = part
        return self.cx.record(function.kind, parts)

    def _call(
        self, pair: tuple[Value, ...], arguments: tuple[Value, ...], named: dict[str, Value]
    ) -> Value:
        function, *first = (value for value in pair if value is not _NULL and value != _NULL)
        if function == Const(super):
            return self._super(*arguments)
        following = self.frame.routine.ops[(at := self.frame.activation.at) + 1 : at + 4]
        if function == Const(bin) and [op.argument for op in following] == ["count", None, "1"]:
            function = Const(syntax.Binary)
        return self.cx.call(function, *first, *arguments, **named)

    def call(self, _: int, *operands: Value) -> Value:
        names = operands[-1].value  # type: ignore[attr-defined]
        split = len(operands) - 1 - len(names)
        return self._call(
            operands[:2], operands[2:split], dict(zip(names, operands[split:], strict=False))
        )

    def _keywords(self, mapping: Value) -> dict[str, Value]:
        keys, values, _ = memory.separate(
            self.cx, heap.contents(self.cx, self.cx.call(dict, mapping)), 3
        )
        if not isinstance(keys, Const):
            self.cx.refuse("passes ** arguments whose names vary", "name them")
        if not all(type(key) is str for key in keys.value):
            self.cx.throw(TypeError)
        return dict(
            zip(keys.value, memory.separate(self.cx, values, len(keys.value)), strict=False)
        )

    def call_spread(
        self, _: None, first: Value, second: Value, arguments: Value, named: Value
    ) -> Value:
        keywords = {} if named == _NULL else self._keywords(named)
        function = NONE if keywords else second if first == _NULL else first
        use = partial(self._call, (first, second), named=keywords)
        return iteration.spread(self.cx, function, arguments, use)

    def give(self, _: None, item: Value) -> Value:
        self.frame.give(item)
        return NONE

    def give_all(self, _: None, items: Value) -> Value:
        iteration.for_each(self.cx, items, self.frame.give)
        if (
            self.frame.routine.ops[
                self.frame.routine.ops[self.frame.activation.at + 1].target or 0
            ].name
            != "pop"
        ):
            self.cx.refuse("uses the result of yield from", "loop over it with for")
        return NONE

    def begin_handler(self, _: None, error: Value) -> list[Value]:
        return [NONE, error]

    def match_exception(self, _: None, kinds: Value, error: Value) -> Value:
        return self.cx.call(isinstance, error, kinds)

    def match_kind(self, kind: str, subject: Value) -> Value:
        flag = 1 << (5 if kind == "sequence" else 6)  # as Python marks the classes that match
        return flow.by_class(
            self.cx, subject, lambda each: Const(bool(class_of(each).__flags__ & flag))
        )

    def match_keys(self, _: None, subject: Value, keys: Value) -> Value:
        return self.cx.call(syntax.match_keys, subject, keys)

    def match_class(self, count: int, subject: Value, kind: Value, names: Const) -> Value:
        if not isinstance(kind, Const):
            self.cx.refuse("matches a class that varies", "name the class")
        is_itself = count == 1 and kind.value in syntax.MATCHING_THEMSELVES
        own = getattr(kind.value, "__match_args__", ())[:count]
        if len(own) < count and not is_itself:
            self.cx.throw(TypeError)
        return self.cx.call(
            syntax.match_class, subject, kind, Const(own + names.value), Const(is_itself)
        )


def _is_whole(value: Value, keeps_class: bool) -> bool:
    """Tell whether a value is an integer. Where one of two is kept, 1 and True must not meet."""
    if isinstance(value, Variant):
        return all(_is_whole(option, keeps_class) for option in value.options)
    is_integer = (
        isinstance(value, Const | Number) and class_of(value) in (int, bool)[: 2 - keeps_class]
    )
    return is_integer or (keeps_class and _is_infinite(value))


def _is_infinite(value: Value) -> bool:
    return value in (Const(math.inf), Const(-math.inf))
