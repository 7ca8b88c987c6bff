"""What a Python 2 program finds at run time: its built-in functions, methods and modules."""

import builtins
import functools
import importlib
import itertools
import math
import operator
import random
import string
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from types import ModuleType, SimpleNamespace
from typing import Any

NAME = "__python2__"  # under which a rewritten program finds this module

_RENAMED_MODULES = {
    "Queue": "queue",
    "urllib2": "urllib.request",
    "StringIO": "io",
    "cStringIO": "io",
    "cPickle": "pickle",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
}
_RENAMED_METHODS = {
    "__nonzero__": "__bool__",
    "next": "__next__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
}
_FLOAT_DIGITS = 12


def namespace(futures: set[str]) -> dict[str, Any]:
    """Return the built-in names for a file with these imports from `__future__`."""
    return vars(builtins) | {
        NAME: sys.modules[__name__],
        "__import__": _import,
        "print": print if "print_function" in futures else _print,
        "range": lambda *bounds: list(range(*bounds)),
        "xrange": range,
        "zip": lambda *rows: list(zip(*rows, strict=False)),
        "map": _map,
        "filter": _filter,
        "sorted": _sorted,
        "min": functools.partial(_extreme, min),
        "max": functools.partial(_extreme, max),
        "round": _round,
        "cmp": _cmp,
        "reduce": functools.reduce,
        "apply": lambda function, args=(), keywords=None: function(*args, **(keywords or {})),
        "raw_input": input,
        "input": lambda prompt="": eval(input(prompt), sys._getframe(1).f_globals),
        "long": int,
        "unicode": str,
        "basestring": str,
        "unichr": chr,
        "file": open,
        "intern": sys.intern,
        "reload": importlib.reload,
        "StandardError": Exception,
    }


def divide(top: Any, bottom: Any) -> Any:
    """Do `/`, which rounds down between whole numbers."""
    is_whole = isinstance(top, int) and isinstance(bottom, int)
    return top // bottom if is_whole else top / bottom


@functools.total_ordering
class _Least:
    def __lt__(self, other: object) -> bool:
        return other is not self


_LEAST = _Least()


def ordered(value: Any) -> Any:
    """Return a value for `<` and its kin, to which `None` is less than anything."""
    return _LEAST if value is None else value


def member(owner: Any, name: str) -> Any:
    """Look up an attribute that a dict, a list, an iterator or a module may have had."""
    if isinstance(owner, ModuleType):
        if name in (members := _MODULE_MEMBERS.get(owner.__name__, {})):
            return members[name]
    else:
        for kind, methods in _METHODS.items():
            is_old = name in methods and isinstance(owner, kind)
            # A method that the program itself defines is left alone.
            if is_old and not hasattr(getattr(owner, name, None), "__code__"):
                return functools.partial(methods[name], owner)
    return getattr(owner, name)


def with_new_methods(cls: Any) -> Any:
    """Give a class the special methods of Python 3 that stand for those which it has."""
    own = dict(vars(cls))
    for old, new in _RENAMED_METHODS.items():
        if callable(own.get(old)) and new not in own:
            setattr(cls, new, own[old])
    if "__cmp__" in own:
        for name in ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__"):
            if name not in own:
                setattr(cls, name, _by_cmp(getattr(operator, name)))
    if own.get("__hash__", True) is None:  # defining __eq__ did not make a class unhashable
        cls.__hash__ = object.__hash__
    return cls


def end_line(file: Any) -> None:
    """Finish a line that `print x,` has left open, as Python 2 does when a program ends."""
    if getattr(file, "softspace", False):
        _print(file=file)


def _by_cmp(test: Callable[[int, int], bool]) -> Callable[[Any, Any], bool]:
    return lambda self, other: test(self.__cmp__(other), 0)


def _print(*values: object, end: str = "\n", file: Any = None, **modern: Any) -> None:
    """Do a print statement, whose last comma fissix writes as `end=" "`."""
    file = file or sys.stdout
    if modern or end not in ("\n", " "):
        print(*values, end=end, file=file, **modern)
        return
    for value in values:
        text = _float_text(value) if type(value) is float else str(value)
        file.write(" " * getattr(file, "softspace", False) + text)
        file.softspace = not text.endswith(("\n", "\t", "\r"))
    if end == "\n":
        file.write(end)
        file.softspace = False


def _float_text(value: float) -> str:
    return format(value, f".{_FLOAT_DIGITS}")


def _map(function: Callable[..., Any] | None, *rows: Iterable[Any]) -> list[Any]:
    function = function or (lambda *items: items if len(rows) > 1 else items[0])
    return list(itertools.starmap(function, itertools.zip_longest(*rows)))


def _filter(test: Callable[[Any], object] | None, items: Iterable[Any]) -> Any:
    kept = list(filter(test, items))
    if isinstance(items, str):
        return "".join(kept)
    return tuple(kept) if isinstance(items, tuple) else kept


def _cmp(left: Any, right: Any) -> int:
    return 0 if left == right else -1 if ordered(left) < ordered(right) else 1


def _key(key: Any, cmp: Any = None) -> Callable[[Any], Any]:
    rank = functools.cmp_to_key(cmp) if cmp else ordered
    return rank if key is None else lambda item: rank(key(item))


def _sorted(items: Any, cmp: Any = None, key: Any = None, reverse: bool = False) -> list[Any]:
    return sorted(items, key=_key(key, cmp), reverse=reverse)


def _sort(items: list[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> None:
    items.sort(key=_key(key, cmp), reverse=reverse)


def _extreme(choose: Callable[..., Any], *items: Any, key: Any = None, **modern: Any) -> Any:
    return choose(*items, key=_key(key), **modern)


def _round(number: float, ndigits: int = 0) -> float:
    """Round halves away from zero, and always to a float."""
    if not math.isfinite(number):
        return number
    exact = Context(prec=sys.float_info.max_10_exp + abs(ndigits) + 1, rounding=ROUND_HALF_UP)
    return float(exact.quantize(Decimal(float(number)), Decimal(1).scaleb(-ndigits)))


def _import(name: str, names: Any = None, _: Any = None, members: Any = (), level: int = 0) -> Any:
    try:
        module = builtins.__import__(name, names, None, members, level)
    except ModuleNotFoundError as error:
        if error.name != name or name not in _RENAMED_MODULES:
            raise
        return importlib.import_module(_RENAMED_MODULES[name])
    if members and name in _MODULE_MEMBERS:
        return SimpleNamespace(**vars(module) | _MODULE_MEMBERS[name])
    return module


_METHODS: dict[type, dict[str, Any]] = {
    dict: {
        "has_key": operator.contains,
        "keys": lambda table: list(table.keys()),
        "values": lambda table: list(table.values()),
        "items": lambda table: list(table.items()),
        "iterkeys": iter,
        "itervalues": lambda table: iter(table.values()),
        "iteritems": lambda table: iter(table.items()),
    },
    list: {"sort": _sort},
    Iterator: {"next": next},
}
_TEXT_METHODS = ("split", "lower", "upper", "strip", "replace", "find", "count")
_MODULE_MEMBERS: dict[str, dict[str, Any]] = {
    "sys": {"maxint": sys.maxsize},
    "time": {"clock": time.process_time},
    "math": {
        "floor": lambda number: float(math.floor(number)),
        "ceil": lambda number: float(math.ceil(number)),
    },
    "random": {"sample": lambda items, k: random.sample(list(items), k)},
    "itertools": {
        "izip": zip,
        "imap": map,
        "ifilter": filter,
        "izip_longest": itertools.zip_longest,
    },
    "string": {
        "letters": string.ascii_letters,
        "lowercase": string.ascii_lowercase,
        "uppercase": string.ascii_uppercase,
        "join": lambda words, sep=" ": sep.join(words),
        **{name: getattr(str, name) for name in _TEXT_METHODS},
    },
}
MEMBER_NAMES = {name for table in (*_METHODS.values(), *_MODULE_MEMBERS.values()) for name in table}
