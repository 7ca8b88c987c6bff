"""A digest of some objects and of all that they reach, which is the same in every process.

Code that was compiled for one snapshot is right for any other with its digest. Functions count by
their bytecode and by the globals that it names, and Python's own by their names. Values are taken a
column at a time, so that a large table costs a few passes of C's loops. Nothing of the user's runs.
"""

import gc
import marshal
import opcode
import sys
import types
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, compress, count, repeat
from operator import is_
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, NamedTuple

from brushfire.compiler.program import classes
from brushfire.compiler.program.watches import (
    MATCHING_FLAGS,
    MISSING,
    USUAL_DEPTH,
    Watches,
    are_same,
)

_NUMBERS = frozenset({int, bool, float, complex})
_SCALARS = _NUMBERS | {str, bytes, NoneType, type(...)}
_CONTAINERS = (tuple, list, bytearray, set, frozenset, dict, defaultdict, OrderedDict)
_SECONDS_FOR_A_COLUMN, _SECONDS_FOR_AN_ITEM, _SECONDS_FOR_A_BYTE = 5e-6, 60e-9, 2e-9
_SECONDS_FOR_A_THING, _ALLOWANCE_OUTSIDE = 0.5e-6, 0.003
_COMPILER = ("brushfire.compiler.", "brushfire.search.rules.")

# These are filled in on demand, or lead to everything. Code that reads one cannot be kept.
_LEFT_OUT = {"__slotnames__", "_abc_impl", "__doc__", "__globals__", "__builtins__"}
_LEFT_OUT |= {"__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"}


class Unaccountable(Exception):
    """Something cannot be looked into, or there is more than is worth looking at."""


class Outside(NamedTuple):
    """What a program relies on that no snapshot shows, and which is simply asked again.

    Attributes:
        members: Those of Python's modules that the compiler's library uses, such as `math.inf`.
        subclasses: Pairs that were given to `issubclass`, as a class may be registered with an ABC.
    """

    members: list[tuple[ModuleType, str]]
    subclasses: list[tuple[type, type]]

    def answers(self) -> bytes | None:
        """Return a digest of the present answers, if they can be had."""
        try:
            found = [getattr(module, name, MISSING) for module, name in self.members]
            found += (issubclass(*pair) for pair in self.subclasses)
            return Snapshot(found, _ALLOWANCE_OUTSIDE).digest
        except Exception:
            return None


class Snapshot:
    """The `digest` of some roots, unless that takes over `allowance` seconds, as told by counts.

    Unless it `follows` them, functions count by their code alone, and classes by their names.

    Attributes:
        things: All that has an identity, in an order that equal digests share.
        numbers: The places of those, by their `id`s.
        has_unsteady_sets: Whether the order of some set, as of strings, was left out.
    """

    def __init__(self, roots: Sequence[Any], allowance: float, follows: bool = True) -> None:
        self.things: list[Any] = []
        self.numbers: dict[int, int] = {}
        self.effort, self.has_unsteady_sets = 0.0, False
        self._allowance, self._follows, self._hash = allowance, follows, blake2b(digest_size=16)
        self._names: set[str] = set()  # any of them may be a member of any module
        self._modules: list[ModuleType] = []
        self._looked_up: set[tuple[int, Any]] = set()
        self._waiting = deque([(roots, 0)])
        try:
            while self._waiting:
                self._take(*self._waiting.popleft())
                if not self._waiting:
                    self._open_modules()
        except Exception as error:  # something is changing, or half made
            raise Unaccountable from error
        self.digest = self._hash.digest()

    def is_same(self, other: "Snapshot") -> bool:
        """Tell whether another snapshot is of the very same objects, and none has changed."""
        return self.digest == other.digest and are_same(self.things, other.things)

    def outside(self, watches: Watches) -> Outside | None:
        """Return what some watches have looked at beyond this, if that can be asked again."""
        outside = Outside([], [])
        for what, subject in watches.questions():
            word, name, *more = what if isinstance(what, tuple) else (what, None)
            if not self._covers(word, name, subject):
                return None
            if word == "subclass":
                if not any(str(each.__module__).startswith(_COMPILER) for each in (subject, *more)):
                    outside.subclasses.append((subject, *more))
            elif isinstance(subject, ModuleType) and word == "attribute":
                is_known = (id(subject), name) in self._looked_up
                if not (is_known or subject.__name__.startswith(_COMPILER)):
                    outside.members.append((subject, name))
        return outside

    def _covers(self, word: object, name: object, subject: object) -> bool:
        if word in ("global", "module"):
            return (id(subject if word == "global" else sys.modules), name) in self._looked_up
        if word in ("all", "dir", "shelf") or (type(name) is str and name in _LEFT_OUT):
            return False
        if isinstance(subject, ModuleType) and classes.is_users(subject.__name__):
            return (id(subject), name) in self._looked_up  # unless its name was computed
        return id(subject) in self.numbers or not _is_users_class(subject)

    def _spend(self, seconds: float) -> None:
        self.effort += seconds
        if self.effort > self._allowance:
            raise Unaccountable

    def _write(self, *scalars: Any) -> None:
        """Later versions of `marshal` show which strings are shared or interned."""
        self._hash.update(written := marshal.dumps((len(self._waiting), scalars), 2))
        self._spend(len(written) * _SECONDS_FOR_A_BYTE)

    def _take(self, values: Sequence[Any], depth: int) -> None:
        """Take a column, which lies within so many tuples, class by class."""
        if _SCALARS.issuperset(kinds := set(map(type, values))):
            self._write(values)
            return
        columns = {type(values[0]): values}
        if len(kinds) > 1:
            self._spend(len(values) * len(kinds) * _SECONDS_FOR_AN_ITEM)
            listed = list(map(type, values))
            places = dict(zip(dict.fromkeys(listed), count()))
            self._write(list(map(places.__getitem__, listed)))
            columns = {k: [*compress(values, map(is_, listed, repeat(k)))] for k in places}
        if kinds != {type}:
            self._waiting.append((list(columns), 0))
        for kind, column in columns.items():
            self._take_alike(kind, column, depth)

    def _take_alike(self, kind: type, values: Sequence[Any], depth: int) -> None:
        base: Any = next(each for each in kind.__mro__ if not classes.is_written_in_python(each))
        is_value = base is tuple and depth <= USUAL_DEPTH and not kind.__dictoffset__
        self._spend(_SECONDS_FOR_A_COLUMN)
        self._write(base.__name__, is_value, len(values))
        if kind in _SCALARS:
            self._write(values)
        elif values := values if is_value or kind is CodeType else self._unmet(values):
            self._open(kind, base, values, depth)
            if kind.__dictoffset__ and base not in (type, ModuleType):
                self._open(dict, dict, [*map(object.__getattribute__, values, repeat("__dict__"))])
            for owner in kind.__mro__[: kind.__mro__.index(base)]:
                for slot in vars(owner).values() if "__slots__" in vars(owner) else ():
                    if type(slot) is types.MemberDescriptorType and slot.__objclass__ is owner:
                        self._add([[_in_slot(slot, each) for each in values]])

    def _unmet(self, things: Sequence[Any]) -> list[Any]:
        self._spend(len(things) * _SECONDS_FOR_A_THING)
        new = dict(zip(ids := list(map(id, things)), things, strict=True))
        for known in new.keys() & self.numbers.keys():
            del new[known]
        self.numbers.update(zip(new, count(len(self.things))))
        self.things += new.values()
        self._write(list(map(self.numbers.__getitem__, ids)))
        return list(new.values())

    def _add(self, rows: Sequence[Any], depth: int = 0) -> None:
        """Let the items of some rows wait as a column, which lies within so many tuples."""
        self._write(lengths := list(map(len, rows)))
        self._spend(sum(lengths) * _SECONDS_FOR_AN_ITEM)
        self._waiting.append(([*chain.from_iterable(rows)], depth))

    def _open(self, kind: Any, base: Any, things: Sequence[Any], depth: int = 0) -> None:
        """Take what some objects hold as objects of a built-in class."""
        if base in _CONTAINERS:
            is_usual = kind.__iter__ is base.__iter__ and kind.__len__ is base.__len__
            rows = things if is_usual else [[*base.__iter__(each)] for each in things]
            if base in (set, frozenset):
                self._add_sets(rows)
            else:
                self._add(rows, depth + 1 if base is tuple else 0)
            if issubclass(base, dict):
                self._add(list(map(base.values, things)))
            if base is defaultdict:
                self._add([list(map(vars(base)["default_factory"].__get__, things))])
        elif base in _SCALARS:
            self._write(list(map(base.__getnewargs__, things)))
        elif base not in (object, types.SimpleNamespace):
            self._spend(len(things) * 4 * _SECONDS_FOR_A_THING)
            self._add([self._parts(base, each) for each in things])

    def _add_sets(self, sets: Sequence[Any]) -> None:
        """Sort the items of sets, unless they have the same order in every process."""
        self._spend(4 * sum(map(len, sets)) * _SECONDS_FOR_AN_ITEM)
        leaves, met = (items := [*chain.from_iterable(sets)]), set[type]()
        while (kinds := set(map(type, leaves))) and all(issubclass(e, tuple) for e in kinds):
            met |= kinds
            self._spend(len(leaves) * _SECONDS_FOR_AN_ITEM)
            leaves = [
                *chain.from_iterable(leaves if met == {tuple} else map(tuple.__iter__, leaves))
            ]
        if kinds <= _NUMBERS and met <= {tuple}:
            self._write(list(map(len, sets)), items)
        elif kinds <= _NUMBERS:
            self._add(sets)
        else:
            self.has_unsteady_sets = True
            self._spend(len(items) * _SECONDS_FOR_A_THING)
            self._add(
                [sorted(e, key=None if kinds == {str} and not met else self._rank) for e in sets]
            )

    def _rank(self, item: Any) -> str:
        """Any order is sound. One that other processes would find too lets the digests match."""
        self._spend(_SECONDS_FOR_A_THING)
        if (kind := type(item)) in _SCALARS:
            return repr(item)
        if isinstance(item, Enum) or id(item) in self.numbers:
            return str(item._name_ if isinstance(item, Enum) else self.numbers[id(item)])
        if kind is frozenset:
            return str(sorted(map(self._rank, item)))
        names = classes.fields_of(item) if classes.is_frozen(kind) else ()
        held = (
            tuple.__iter__(item) if isinstance(item, tuple) else (getattr(item, n) for n in names)
        )
        return f"{kind.__name__}({', '.join(map(self._rank, held))})"

    def _parts(self, base: type, thing: Any) -> Sequence[Any]:
        if base is FunctionType:
            return self._of_function(thing)
        if base is type:
            return self._of_class(thing)
        if base is ModuleType:
            self._modules.append(thing)
            return [vars(thing).get("__name__")]
        if base.__module__ == "numpy" and hasattr(base, "tobytes") and not thing.dtype.hasobject:
            self._spend(thing.nbytes * _SECONDS_FOR_A_BYTE)
            return repr(thing.dtype), thing.shape, blake2b(base.tobytes(thing)).digest()
        if parts_of := _PARTS.get(base.__name__) if not _is_users_class(base) else None:
            return parts_of(thing)
        raise Unaccountable

    def _of_class(self, kind: type) -> Sequence[Any]:
        names = kind.__module__, kind.__name__, kind.__qualname__
        if not (classes.can_be_changed(kind) and self._follows):
            return names
        members = (pair for pair in vars(kind).items() if pair[0] not in _LEFT_OUT)
        return *names, kind.__flags__ & MATCHING_FLAGS, kind.__mro__, *chain.from_iterable(members)

    def _of_function(self, function: FunctionType) -> Sequence[Any]:
        code, namespace = function.__code__, function.__globals__
        if not self._follows:
            return [code]
        names = function.__module__, function.__name__, function.__qualname__
        held = *names, function.__defaults__, function.__kwdefaults__, function.__closure__
        if classes.is_library_code(code) or str(namespace.get("__name__")).startswith("numpy."):
            return *held, code.co_qualname, code.co_firstlineno
        named: list[Any] = []
        for each in classes.codes_in(code):
            self._spend(len(each.co_code) * _SECONDS_FOR_AN_ITEM)
            self._names.update(each.co_names)
            for name in _operands(each, "LOAD_GLOBAL", 1):
                built_in = function.__builtins__.get(name, MISSING)  # type: ignore[attr-defined,unused-ignore]
                named.append(self._look_up(namespace, namespace, name, built_in))
            for name in _operands(each, "IMPORT_NAME", 2 * (sys.version_info >= (3, 15))):
                for module in (name, name.partition(".")[0]):
                    named.append(self._look_up(sys.modules, sys.modules, module))
        return *held, code, *named

    def _look_up(
        self, owner: object, table: dict[str, Any], name: str, absent: Any = MISSING
    ) -> Any:
        self._looked_up.add((id(owner), name))
        return table.get(name, absent)

    def _open_modules(self) -> None:
        for module in self._modules:
            names = sorted(self._names & vars(module).keys())
            if due := [name for name in names if (id(module), name) not in self._looked_up]:
                self._add([due, [self._look_up(module, vars(module), name) for name in due]])


def _attributes(*names: str) -> Callable[[Any], Sequence[Any]]:
    return lambda thing: [getattr(thing, name, None) for name in names]


def _of_built_in(function: Any) -> Sequence[Any]:
    owner = function.__self__
    return function.__qualname__, owner.__name__ if type(owner) is ModuleType else owner


# What the objects of Python's other classes hold, by the classes' names.
_PARTS: dict[str, Callable[[Any], Sequence[Any]]] = {
    name: parts_of
    for names, parts_of in {
        "code": _attributes(
            *("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars"),
            *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_flags", "co_qualname"),
            *("co_exceptiontable", "co_filename", "co_firstlineno", "co_linetable"),
        ),
        "cell mappingproxy dict_keys dict_values dict_items": gc.get_referents,
        "odict_keys odict_values odict_items": gc.get_referents,
        "method classmethod staticmethod": _attributes("__func__", "__self__"),
        "property": _attributes("fget", "fset", "fdel"),
        "partial": _attributes("func", "args", "keywords"),
        "builtin_function_or_method method-wrapper": _of_built_in,
        "method_descriptor classmethod_descriptor wrapper_descriptor": _attributes("__qualname__"),
        "member_descriptor getset_descriptor": _attributes("__objclass__", "__name__"),
        "ufunc _ArrayFunctionDispatcher TypeVar NotImplementedType": _attributes("__name__"),
        "GenericAlias UnionType Union": _attributes("__origin__", "__args__"),
        "range slice": _attributes("start", "stop", "step"),
        "itemgetter attrgetter methodcaller _tuplegetter": lambda thing: thing.__reduce__(),
        "deque": lambda queue: (queue.maxlen, *deque.__iter__(queue)),
        "array": lambda numbers: (numbers.typecode, numbers.tobytes()),
        "Pattern": _attributes("pattern", "flags"),
        "RLock": _attributes(),  # a `cached_property` has one in Python 3.11
        type(lru_cache(len)).__name__: _attributes(),  # its attributes tell all
    }.items()
    for name in names.split()
}


def _is_users_class(thing: Any) -> bool:
    return isinstance(thing, type) and classes.is_users(thing.__module__)


def _in_slot(slot: Any, thing: Any) -> Any:
    try:
        return slot.__get__(thing)
    except AttributeError:
        return MISSING


def _operands(code: CodeType, instruction: str, shift: int) -> Iterable[str]:
    """Return the names that an instruction is given in some code. `dis` takes ten times as long."""
    if len(code.co_names) << shift > 256:
        return code.co_names
    wanted = map(opcode.opmap[instruction].__eq__, code.co_code[::2])
    return dict.fromkeys(code.co_names[at >> shift] for at in compress(code.co_code[1::2], wanted))
