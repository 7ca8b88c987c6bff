"""Built-ins applied to constants: Python computes them while compiling."""

import math
import operator
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType, NoneType, UnionType
from typing import Any

from brushfire.compiler.frontend.builder import Builder, Named
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import MISSING
from brushfire.compiler.types.heap import FOLDS_SETS, TRUSTS_ORDER
from brushfire.compiler.types.scalars import Const

_MOST_ITEMS, _DEEPEST = 1024, 5
_NUMBERS = (int, bool, float, complex)
_PLAIN = {*_NUMBERS, str, bytes, NoneType, type, UnionType, FunctionType, BuiltinFunctionType}
_OWNERS = {*_NUMBERS, str, bytes, tuple, frozenset, range, slice}
_TABLES = (list, tuple, dict, set, frozenset)
_OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor eq ne lt le gt ge"
_FUNCTIONS = {
    *(abs, all, any, ascii, bin, bool, bytes, chr, complex, divmod, float, format, frozenset, hex),
    *(int, len, max, min, oct, ord, pow, range, repr, round, str, sum, tuple, str.maketrans),
    *(getattr(operator, name) for name in _OPERATORS.split()),
    *(operator.neg, operator.pos, operator.invert, operator.index),
    *(operator.getitem, operator.contains),
    *(each for name, each in vars(math).items() if callable(each) and name[0] != "_"),
}
_READERS = {len, bool, operator.getitem, operator.contains, dict.get}
_GROWING = ("mul", "pow", "lshift", "bytes", "factorial", "comb", "perm", "just", "center", "zfill")
_UNSTEADY = ("__iter__", "__reversed__", "__hash__")


def is_data(thing: Any, depth: int = 0) -> bool:
    """Tell whether built-ins can be run on a constant, quickly and with no code of the user's."""
    kind = type(thing)
    if kind in _PLAIN or thing is MISSING or isinstance(thing, type):
        return kind is not float or thing == thing
    if kind is range:
        return bool(abs(thing.stop - thing.start) <= _MOST_ITEMS * abs(thing.step))
    items = (thing.start, thing.stop, thing.step) if kind is slice else thing
    is_small = type(items) in (tuple, frozenset) and len(items) <= _MOST_ITEMS and depth < _DEEPEST
    return is_small and all(is_data(item, depth + 1) for item in items)


def _has_a_set(thing: Any) -> bool:
    return type(thing) is frozenset or (type(thing) is tuple and any(map(_has_a_set, thing)))


def _is_pure(function: Any) -> bool:
    if (owner := getattr(function, "__objclass__", None)) in _OWNERS:
        return function.__name__ not in _UNSTEADY
    is_hashable = owner is not None or isinstance(function, type | BuiltinFunctionType)
    return is_hashable and (function in _FUNCTIONS or function in _READERS)


def _may_be_huge(function: Any, given: list[Any]) -> bool:
    name = function.__name__.strip("_")
    if not name.endswith(_GROWING) or (name == "pow" and len(given) == 3):
        return False
    if name.endswith("mul") and all(type(each) in _NUMBERS for each in given):
        return False
    counts = given[1:] if name in ("pow", "lshift") else given
    return any(isinstance(each, int) and abs(each) > _MOST_ITEMS for each in counts)


def _is_readable(b: Builder, function: Any, table: Any, others: list[Any]) -> bool:
    """Tell whether a look at a table takes no time, and if so watch the table."""
    kind = type(table)
    if kind not in _TABLES or function not in _READERS or not all(map(is_data, others[:1])):
        return False
    if b.solver.is_region and kind is not tuple:
        return False
    is_search = function is operator.contains and kind in (list, tuple)
    if is_search or (kind is list and slice in map(type, others)):
        return False
    b.watches.items(table)
    if kind is dict:
        b.watches.values(table)
    return True


def attempt(b: Builder, function: Any, arguments: Sequence[Value], named: Named) -> Value | None:
    """Return the result of a built-in, if it is pure and all that it is given is constant."""
    kinds = [each.type for each in (*arguments, *named.values())]
    if not all(type(each) is Const for each in kinds) or not _is_pure(function) or "key" in named:
        return None
    given = [each.value for each in kinds]
    if not b.solver.settings.trusts_order and frozenset in map(type, given):
        return None
    if b.solver.is_region and (function is frozenset or any(map(_has_a_set, given))):
        return None
    is_plain = all(map(is_data, given)) and not _may_be_huge(function, given)
    if not (is_plain or (given and _is_readable(b, function, given[0], given[1:]))):
        return None
    keywords = dict(zip(named, given[len(arguments) :], strict=True))
    key = function, *kinds, *named
    result = evaluate(b, key, lambda: function(*given[: len(arguments)], **keywords))
    is_blind = function in _READERS or result.type.kind in (bool, frozenset)
    if not is_blind and any(map(_has_a_set, given)):
        b.solver.statics.facts.add(TRUSTS_ORDER)
    if result.type.kind is frozenset and function not in _READERS:
        b.solver.statics.facts.add(FOLDS_SETS)
    is_new = is_plain and result.type.kind in (list, set, dict) and function is not str.maketrans
    return None if is_new else result


def evaluate(b: Builder, key: Any, compute: Callable[[], Any]) -> Value:
    """Return what Python computes now as a constant, or else raise in compiled code as it did."""

    def outcome() -> tuple[Any, type | None]:
        try:
            return compute(), None
        except Refusal:
            raise
        except (ArithmeticError, LookupError, ValueError, TypeError, AttributeError) as error:
            return None, type(error)

    result, error = b.once(key, outcome)
    return b.throw(error) if error else constant(result)
