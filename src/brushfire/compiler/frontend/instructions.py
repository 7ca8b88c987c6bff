"""The instructions that do not jump: what each does to the variables and the operand stack."""

import builtins
import sys
from types import CellType
from typing import Any

from brushfire.compiler.frontend import attributes, calls, iteration, operators, values, variables
from brushfire.compiler.frontend.builder import Builder, Named
from brushfire.compiler.frontend.primitives import known
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library import primitives
from brushfire.compiler.library.hashed.members import Display
from brushfire.compiler.library.objects import keywords, patterns
from brushfire.compiler.library.protocols import Cell, Keywords
from brushfire.compiler.library.regions import running
from brushfire.compiler.program.definitions import is_definition
from brushfire.compiler.program.routine import IS_DUE, IS_SHUT, LEAVE
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Closure, Union, options_of
from brushfire.compiler.types.scalars import BOOL, NONE, UNBOUND, Const

_NULL = Const(type("Null", (), {})())  # what Python keeps beside a function that is not a method
_SUPER, _UNDEFINED = Const(super), object()
_PARTS_OF_A_FUNCTION = {8: 0, 1: 1, 2: 2}  # cells, defaults and keyword defaults, by their flags
_CONVERSIONS = (None, str, repr, ascii)
_HOOKS = {LEAVE: running.leave, IS_DUE: running.is_due, IS_SHUT: primitives.is_shut}
_CHANGES_A_GLOBAL = "changes something outside the function", "keep all that changes in the state"
_MATCHING = {"sequence": 1 << 5, "mapping": 1 << 6}  # as Python marks the classes that match


class Machine:
    """Has a method for each instruction. It takes the argument and the operands."""

    def __init__(self, b: Builder) -> None:
        self.b, self.slots = b, b.instance.routine.slots
        self.variables: list[Value] = []
        self.stack: list[Value] = []

    def _held(self, value: Value) -> Value:
        """Return a value as the user's code may hold it. The library holds an iterator once."""
        return value if self.b.is_library else values.shared(self.b, value)

    def refuse(self, reason: tuple[str, str]) -> None:
        self.b.refuse(*reason, is_effect=True)

    def nothing(self, _: object) -> None:
        pass

    def const(self, value: object) -> Value:
        return Value(Const(value))

    def null(self, _: object) -> Value:
        return Value(_NULL)

    def blank(self, _: int, *operands: Value) -> Value:
        return constant("")

    def pop(self, _: None, value: Value) -> None:
        pass

    def replace(self, depth: int, value: Value) -> None:
        self.stack[-depth] = value

    def copy(self, depth: int) -> Value:
        self.stack[-depth] = value = self._held(self.stack[-depth])
        return value

    def swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    # Variables

    def _bound(self, value: Value) -> Value:
        b, kind = self.b, value.type
        if kind is UNBOUND:
            b.stop("a variable had no value")
        if type(kind) is not Union or UNBOUND not in kind.options:
            return value
        b.stop_if(b.emit("is_option", (value,), BOOL, (UNBOUND,)), "a variable had no value")
        return b.narrow(value, (each for each in kind.options if each is not UNBOUND))

    def _checked(self, value: Value) -> Value:
        return value if self.b.at in self.b.instance.routine.unchecked else self._bound(value)

    def load(self, slot: int) -> Value:
        self.variables[slot] = value = self._checked(self.variables[slot])
        return value

    def capture(self, slot: int) -> Value:
        return self.variables[slot]

    def store(self, slot: int, value: Value) -> None:
        self.variables[slot] = self._held(value)

    def delete(self, slot: int) -> None:
        self.load(slot)
        self.variables[slot] = Value(UNBOUND)

    def take(self, slot: int) -> Value:
        value, self.variables[slot] = self.variables[slot], Value(UNBOUND)
        return value

    def make_cell(self, slot: int) -> None:
        self.variables[slot] = values.construct(self.b, Cell, (self.variables[slot],))

    def load_cell(self, slot: int) -> Value:
        """A variable that needs no cell has been captured as its value."""
        b, name = self.b, self.slots[slot]

        def contents(cell: Value) -> Value:
            if cell.type.kind is Cell:
                return values.get_field(b, cell, "contents")
            thing = cell.type.value
            if variables.apply_to(b):
                return variables.contents(b, thing, name)
            for place, each in enumerate(b.constants.varying):
                if each is thing:
                    return b.emit("datum", (), b.constants.type_in(place), place)
            try:
                return constant(b.watches.read("contents", thing, lambda: thing.cell_contents))
            except ValueError:
                b.refuse(f"reads {name}, which has no value", "set it first")

        held = self.variables[slot]
        first = held.type.options[0] if type(held.type) is Union else held.type
        is_cell = first.kind in (Cell, CellType)
        return self._checked(b.by_option(held, contents) if is_cell else held)

    def store_cell(self, slot: int, value: Value) -> None:
        b, name = self.b, self.slots[slot]

        def store(cell: Value) -> Value:
            if type(cell.type) is Heap:
                values.changing(b, cell)
                values.set_field(b, cell, "contents", value)
                return Value(NONE)
            if not variables.apply_to(b):
                b.refuse(f"changes {name} outside the function", "keep it in the state", True)
            return variables.store(b, cell.type.value, name, value)

        b.by_option(self.variables[slot], store)

    def store_global(self, name: str, value: Value) -> None:
        if not variables.apply_to(self.b):
            self.refuse(_CHANGES_A_GLOBAL)
        variables.store(self.b, self.b.instance.namespace, name, value)

    def load_global(self, name: str) -> Value:
        b, namespace = self.b, self.b.instance.namespace
        given = namespace.get("__builtins__", builtins)
        built_in = given if isinstance(given, dict) else vars(given)
        if name in _HOOKS:
            return constant(_HOOKS[name])
        if variables.apply_to(b):

            def absent() -> Value:
                is_there = name in built_in and is_definition(built_in[name])
                return constant(built_in[name]) if is_there else b.stop(f"{name} was not defined")

            return variables.load(b, namespace, name, absent)

        def look() -> Any:
            return namespace[name] if name in namespace else built_in.get(name, _UNDEFINED)

        value = look() if b.is_library else b.watches.read(("global", name), namespace, look)
        return b.stop(f"{name} was not defined") if value is _UNDEFINED else constant(value)

    def import_module(self, name: str, level: Value, names: Value) -> Value:
        if level.type.value or name not in sys.modules:
            self.b.refuse(f"imports {name}", "move the import out of the function", True)
        name = name.partition(".")[0] if names.type is NONE else name
        return constant(self.b.watches.read(("module", name), sys, lambda: sys.modules[name]))

    # Attributes and operators

    def attribute(self, name: str, value: Value) -> Value:
        return attributes.attribute(self.b, value, name)

    def store_attribute(self, name: str, value: Value, owner: Value) -> None:
        attributes.assign(self.b, owner, name, value)

    def _super(self, *given: Value) -> Value:
        if not given and "__class__" in self.slots:
            given = self.load_cell(self.slots.index("__class__")), self.load_cell(0)
        return self.b.call(super, *given)

    def super_attribute(self, name: str, _: Value, kind: Value, instance: Value) -> Value:
        return self.attribute(name, self._super(kind, instance))

    def unary(self, symbol: str, value: Value) -> Value:
        if symbol in operators.UNARY:
            return operators.unary(self.b, symbol, value)
        if symbol == "len":
            return operators.length(self.b, value)
        return self._answer(symbol == "not", operators.truth(self.b, value))

    def binary(self, symbol: str, x: Value, y: Value) -> Value:
        if symbol == "[]":
            return operators.subscript(self.b, x, y)
        return operators.binary(self.b, symbol, x, y)

    def compare(self, symbol: str, x: Value, y: Value) -> Value:
        return operators.compare(self.b, symbol, x, y)

    def _answer(self, is_inverted: int, test: Value) -> Value:
        return operators.negated(self.b, test) if is_inverted else test

    def identical(self, is_inverted: int, x: Value, y: Value) -> Value:
        return self._answer(is_inverted, operators.identical(self.b, x, y))

    def contains(self, is_inverted: int, item: Value, container: Value) -> Value:
        return self._answer(is_inverted, operators.contains(self.b, container, item))

    def store_item(self, _: None, value: Value, container: Value, key: Value) -> None:
        operators.assign_item(self.b, container, key, value)

    def delete_item(self, _: None, container: Value, key: Value) -> None:
        attributes.invoke(self.b, container, "__delitem__", key)

    def unpack(self, counts: tuple[int, int | None], value: Value) -> list[Value]:
        return iteration.unpack(self.b, value, *counts)[::-1]

    def iterator(self, _: object, value: Value) -> Value:
        return iteration.iterator(self.b, value, unrolls=self.b.is_library)

    # Displays

    def build_slice(self, _: int, *bounds: Value) -> Value:
        return values.record(self.b, slice, [*bounds, Value(NONE)][:3])

    def build_tuple(self, _: int, *items: Value) -> Value:
        if items and self.b.instance.routine.ops[self.b.at - 1].name == "capture":
            return values.record(self.b, tuple, items)
        return values.record(self.b, tuple, [self._held(each) for each in items])

    def build_list(self, count: int, *items: Value) -> Value:
        return self.b.call(list, self.build_tuple(count, *items))

    def build_set(self, count: int, *items: Value) -> Value:
        routine, listed = self.b.instance.routine, self.build_tuple(count, *items)
        after = routine.ops[at := self.b.at + 1]
        is_operand = after.name == "binary" and after.argument[0] in "|-^"
        if is_operand and at not in routine.joins and not self.b.solver.is_region:
            lefts = {values.class_of(Value(each)) for each in options_of(self.stack[-1].type)}
            if lefts <= {set, frozenset}:  # as in `keys | {key}`, which needs no second set
                return values.record(self.b, Display, (listed,))
        return self.b.call(set, listed)

    def build_map(self, count: int, *operands: Value) -> Value:
        listed = (self.build_tuple(2, *operands[at : at + 2]) for at in range(0, 2 * count, 2))
        pairs = self.build_tuple(count, *listed)
        if self.b.at in self.b.instance.routine.keywords:
            return values.record(self.b, Keywords, (pairs,))
        return self.b.call(dict, pairs)

    def build_const_key_map(self, count: int, *operands: Value) -> Value:
        pairs = zip(values.parts(self.b, operands[-1]), operands, strict=False)
        return self.build_map(count, *(each for pair in pairs for each in pair))

    def to_tuple(self, _: None, value: Value) -> Value:
        return iteration.as_tuple(self.b, value)

    def tuple_append(self, depth: int, item: Value) -> None:
        self.tuple_extend(depth, self.build_tuple(1, item))

    def tuple_extend(self, depth: int, items: Value) -> None:
        begun, more = self.stack[-depth], iteration.as_tuple(self.b, items)
        is_empty = values.fixed_length(begun) == 0
        self.stack[-depth] = more if is_empty else operators.binary(self.b, "+", begun, more)

    def list_append(self, depth: int, item: Value) -> None:
        attributes.invoke(self.b, self.stack[-depth], "append", item)

    def list_extend(self, depth: int, items: Value) -> None:
        attributes.invoke(self.b, self.stack[-depth], "extend", items)

    def set_add(self, depth: int, item: Value) -> None:
        attributes.invoke(self.b, self.stack[-depth], "add", item)

    def set_update(self, depth: int, items: Value) -> None:
        attributes.invoke(self.b, self.stack[-depth], "update", items)

    def map_add(self, depth: int, key: Value, value: Value) -> None:
        attributes.invoke(self.b, self.stack[-depth], "__setitem__", key, value)

    def dict_update(self, depth: int, more: Value) -> None:
        self.b.call(keywords.spread_into, self.stack[-depth], more, constant(False))

    def dict_merge(self, depth: int, more: Value) -> None:
        self.b.call(keywords.spread_into, self.stack[-depth], more, constant(True))

    def convert(self, conversion: int, value: Value) -> Value:
        return self.b.call(_CONVERSIONS[conversion], value)

    def format(self, _: None, value: Value, specification: Value) -> Value:
        return self.b.call(format, value, specification)

    def build_string(self, count: int, *parts: Value) -> Value:
        return self.b.call(str.join, constant(""), self.build_tuple(count, *parts))

    # Functions

    def make_function(self, _: None, code: Value) -> Value:
        b, namespace = self.b, self.b.instance.namespace
        made = code.type.value
        kind = b.once((id(made), id(namespace)), lambda: Closure(made, namespace))
        return values.record(b, kind, [constant(())] * 3)

    def equip_function(self, flag: int, part: Value, function: Value) -> Value:
        parts = values.parts(self.b, function)
        if flag == 2:
            flat = [e for name, value in self._named(part).items() for e in (constant(name), value)]
            part = values.record(self.b, tuple, flat)
        if flag in _PARTS_OF_A_FUNCTION:
            parts[_PARTS_OF_A_FUNCTION[flag]] = part
        return values.record(self.b, function.type.kind, parts)

    def _call(self, pair: tuple[Value, ...], arguments: Any, named: Named) -> Value:
        function, *first = (value for value in pair if value.type is not _NULL)
        if function.type is _SUPER:
            return self._super(*arguments)
        return calls.call(self.b, function, (*first, *arguments), named)

    def call(self, _: int, *operands: Value) -> Value:
        names = operands[-1].type.value
        split = len(operands) - 1 - len(names)
        named = dict(zip(names, operands[split:], strict=False))
        return self._call(operands[:2], operands[2:split], named)

    def _named(self, mapping: Value) -> Named:
        pairs = (
            values.parts(self.b, e) for e in values.parts(self.b, values.part(self.b, mapping, 0))
        )
        return {known(self.b, name): value for name, value in pairs}

    def call_spread(
        self, _: None, first: Value, second: Value, items: Value, named: Value
    ) -> Value:
        b = self.b

        def with_tuple(given: Value) -> Value:
            mapping = named
            if named.type.kind is Keywords:
                pairs = values.part(b, named, 0)
                if all(type(values.part(b, e, 0).type) is Const for e in values.parts(b, pairs)):
                    return self._call(
                        (first, second), iteration.spread(b, given), self._named(named)
                    )
                mapping = b.call(dict, pairs)
            if named.type is _NULL:
                return self._call((first, second), iteration.spread(b, given), {})
            function = second if first.type is _NULL else first
            return b.call(keywords.call_with, function, given, mapping)

        return b.by_option(iteration.as_tuple(b, items), with_tuple)

    # Exceptions and patterns

    def begin_handler(self, _: None, error: Value) -> list[Value]:
        return [Value(NONE), error]

    def match_exception(self, _: None, kinds: Value, error: Value) -> Value:
        return self.b.call(isinstance, error, kinds)

    def match_kind(self, kind: str, subject: Value) -> Value:
        def matches(each: Value) -> Value:
            self.b.watches.meet([own := values.class_of(each)])
            return constant(bool(own.__flags__ & _MATCHING[kind]))

        return self.b.by_option(subject, matches)

    def match_keys(self, _: None, subject: Value, keys: Value) -> Value:
        return self.b.call(patterns.match_keys, subject, keys)

    def match_class(self, count: int, subject: Value, kind: Value, names: Value) -> Value:
        return self.b.call(patterns.match_class, subject, kind, constant(count), names)
