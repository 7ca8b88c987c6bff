"""When a function under `@cache` or `@lru_cache` may be computed afresh, as compiled rules do.

Python answers from the cache: with what the function gave at an earlier time, for the first
arguments that were *equal* to these. That is what it would give now only if

- no two calls have arguments that are equal and yet differ, as `(1,)` and `(True,)` do, and
- all that the cache already holds is still right, which is found by computing it again.
"""

import gc
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from brushfire.runtime.checks import brief
from brushfire.search.compiler import heap, shapes, signs
from brushfire.search.compiler.context import SIGNS, Context
from brushfire.search.compiler.refusals import Obstacle, Refusal
from brushfire.search.compiler.values import Const, Value
from brushfire.search.compiler.watches import are_same
from brushfire.search.compiler.world import World
from brushfire.search.states import classes, numbers, records, tree
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import NOTHING, Type, Unpackable

_MIXED = "keep each argument to one type, or take the cache off"
_ENTRIES_BETWEEN_PULSES = 256
_PLAIN = (int, bool, str, bytes, range, bytearray)


class Place(NamedTuple):
    """One argument of the calls that are spelt alike. Others never share an answer with them."""

    arguments: int
    keywords: tuple[str, ...]
    at: int


class Entry(NamedTuple):
    """A call that a cache holds."""

    values: tuple[Any, ...]
    keywords: tuple[str, ...]
    result: Any


class Cache:
    """A cached function, and the types of the arguments that one translation gives it."""

    def __init__(self, wrapper: Any, world: World) -> None:
        self.wrapper, self.function, self._world = wrapper, wrapper.__wrapped__, world
        self.given: dict[Place, Type] = {}
        self.leaves_zeros = False
        self._is_typed = wrapper.cache_parameters()["typed"]
        self._forget()

    def _forget(self) -> None:
        self._looks = self._world.looks
        self._right: tuple[list[Any], list[Any]] = (
            [],
            [],
        )  # the keys and results tried
        self._changeable: list[Entry] = []
        self._held: dict[Place, Type] = {}

    def refusal(self, reason: str, remedy: str) -> Refusal:
        """Return an error that points to the function."""
        code = self.function.__code__
        return Refusal(Obstacle(code.co_filename, code.co_firstlineno, reason, remedy))

    def require_one_type(self, *others: dict[Place, Type]) -> None:
        """Refuse if an argument may be equal to, and unlike, another: one of these, or its own."""
        for place, kind in self.given.items():
            try:
                whole = tree.join_all([kind, *(each.get(place, NOTHING) for each in others)])
                apart = tree.options_of(whole) if self._is_typed else [whole]
                if not any(each.is_ambiguous for each in apart):
                    continue
            except Unpackable:
                pass
            raise self._mixes()

    def _mixes(self) -> Refusal:
        return self.refusal(
            "is cached, and may take things for one that differ, as 1 and True", _MIXED
        )

    def require_right(self, pulse: Callable[[], object]) -> None:
        """Refuse unless the function would now give every answer that its cache holds."""
        keys, results, mark = self._contents()
        old_keys, old_results = self._right
        is_kept = len(keys) >= len(old_keys) and are_same(keys, old_keys)
        if not (is_kept and are_same(results, old_results) and self._looks == self._world.looks):
            self._forget()
        known = len(self._right[0])
        new = [self._entry(*pair, mark) for pair in zip(keys[known:], results[known:], strict=True)]
        self._require_all_right(self._changeable + new, pulse)
        self._note_arguments(new)
        self._right = keys, results
        self._changeable += [entry for entry in new if not classes.is_hashable(entry.result)]
        self.require_one_type(self._held)

    def require_was_right(self, held: list[Any], pulse: Callable[[], object]) -> None:
        """Do the same for entries that a bounded cache once held, as `parts` lists them."""
        mark, pairs = self.parts()[2], zip(held[::3], held[1::3], strict=True)
        entries = [self._entry(key, result, mark) for key, result in pairs]
        self._require_all_right(entries, pulse)
        self._note_arguments(entries)
        self.require_one_type(self._held)

    def _require_all_right(self, entries: list[Entry], pulse: Callable[[], object]) -> None:
        for at, entry in enumerate(entries):
            if not at % _ENTRIES_BETWEEN_PULSES:
                pulse()
            if not self._is_right(entry):
                raise self.refusal(
                    f"has cached an answer for {brief(entry.values)} that it would not give now",
                    "call its cache_clear() after changing what it reads",
                )

    def parts(self) -> tuple[list[Any], dict[Any, Any], object]:
        """Return a bounded cache's entries, the dict, and the mark before a key's keywords.

        Only the garbage collector is shown them. It sees the class, a key, a result and a class
        for each entry of a bounded cache, then the dict, the function and the mark.
        """
        _, *parts = gc.get_referents(self.wrapper)
        info = self.wrapper.cache_info()
        end = 3 * info.currsize * bool(info.maxsize)
        table, function, mark, *_ = *parts[end:], None, None, None
        if type(table) is not dict or function is not self.function:
            raise self.refusal("has a cache that cannot be read", "take the cache off")
        return parts[:end], table, mark

    def _contents(self) -> tuple[list[Any], list[Any], object]:
        """Return the keys, the results and the mark."""
        entries, table, mark = self.parts()
        if entries:
            return entries[::3], entries[1::3], mark
        table = table.copy()
        return list(table), list(table.values()), mark

    def _entry(self, key: Any, result: Any, mark: object) -> Entry:
        """A key is the arguments, the mark, each keyword and its value, and then any types."""
        if type(key) is not tuple:
            return Entry((key,), (), result)
        if id(mark) not in map(id, key):
            return Entry(key[: len(key) // 2] if self._is_typed else key, (), result)
        count = [*map(id, key)].index(id(mark))
        named = key[count + 1 :]
        named = named[: (len(named) - count) // 3 * 2] if self._is_typed else named
        return Entry(key[:count] + named[1::2], named[::2], result)

    def _is_right(self, entry: Entry) -> bool:
        values, keywords, result = entry
        count = len(values) - len(keywords)
        named = dict(zip(keywords, values[count:], strict=True)) if keywords else {}
        try:
            return _are_alike(result, self.function(*values[:count], **named))
        except Exception:
            return False

    def _note_arguments(self, entries: list[Entry]) -> None:
        calls = defaultdict(list)
        for values, keywords, _ in entries:
            calls[len(values), keywords].append(values)
        for spelling, rows in calls.items():
            for at, column in enumerate(zip(*rows, strict=True)):
                if (place := Place(*spelling, at)) in self.given:
                    try:
                        kind = shapes.general(tree.infer(column))
                    except Unpackable:
                        raise self._mixes() from None
                    self._held[place] = tree.join(self._held.get(place, NOTHING), kind)


def note_call(
    cx: Context, wrapper: Any, arguments: Sequence[Value], named: dict[str, Value], result: Value
) -> None:
    """Record a call of a cached function, or refuse if its answer may depend on earlier ones."""
    cache = cx.world.once("cache", wrapper, lambda: Cache(wrapper, cx.world))
    cx.unit.caches[cache] = None
    values = [*arguments, *named.values()]
    may_show = SIGNS in cx.plans.facts or _may_hold_floats(shapes.type_of(cx, result))
    for at, value in enumerate(values):
        try:
            kind = shapes.general(_opened(cx, shapes.type_of(cx, value)))
        except Unpackable:
            cx.refuse("gives a cached function something whose == cannot be followed", _MIXED)
        is_known = isinstance(value, Const)
        if may_show and (signs.has_zero(value.value) if is_known else _may_hold_floats(kind)):  # type: ignore[attr-defined]
            _leave_zeros_to_python(cx, cache, value, kind)
        place = Place(len(values), tuple(named), at)
        cache.given[place] = tree.join(cache.given.get(place, NOTHING), kind)
    cache.require_one_type()


def _leave_zeros_to_python(cx: Context, cache: Cache, value: Value, kind: Type) -> None:
    """Of 0.0 and -0.0, the first to be given decides the answer for both. So Python sees them all.

    That will not do for a bounded cache, where the other calls decide what is forgotten.
    """
    reason = "gives floats to a cached function, which takes 0.0 and -0.0 for one"
    if cache.wrapper.cache_parameters()["maxsize"] is not None:
        cx.refuse(reason, "use @cache, give it integers, or take the cache off")
    has_objects = heap.may_hold_things(shapes.type_of(cx, value)) or any(
        isinstance(part, records.Record) and classes.is_mutable(part.kind)
        for part in tree.within(kind)
    )
    if has_objects or isinstance(value, Const) or SIGNS in cx.plans.facts:
        cx.refuse(reason, "give it integers, or take the cache off")
    cache.leaves_zeros = True
    signs.leave_at_zero(
        cx, value, cx.code.exit(cx.fault("a cached function was given 0.0 or -0.0"))
    )


@contextmanager
def unseen_by(caches: Iterable[Cache]) -> Iterator[None]:
    """Take back what extra calls of the rules add to caches, where a zero's sign would stay."""
    tables = [(table := each.parts()[1], len(table)) for each in caches if each.leaves_zeros]
    try:
        yield
    finally:
        for table, count in tables:
            for key in list(table)[count:]:
                del table[key]


def require_right(caches: Iterable[Cache], pulse: Callable[[], object]) -> None:
    """Refuse unless compiled rules, which call some cached functions, get Python's answers."""
    caches = list(caches)
    for cache in caches:
        cache.require_one_type(*(each.given for each in caches if each.wrapper is cache.wrapper))
        cache.require_right(pulse)


def _opened(cx: Context, kind: Type) -> Type:
    """Return a type with all the parts that `==` looks at, and no others."""
    if isinstance(kind, Symbol):
        return tree.infer(kind.members)
    if isinstance(kind, Bits):
        return kind.listed()
    if isinstance(kind, shapes.Box):
        if classes.has_identity(kind.kind):
            return NOTHING
        return _opened(cx, heap.planned_for(cx, kind.sites))
    if isinstance(kind, records.Record) and not isinstance(kind.kind, type):  # a function
        return NOTHING
    return kind.rebuilt(partial(_opened, cx))


def _may_hold_floats(kind: Type) -> bool:
    return any(
        isinstance(part, shapes.Box)
        or (isinstance(part, Bits) and _may_hold_floats(part.item))
        or (isinstance(part, numbers.Number) and part.kind in numbers.FLOATS)
        for part in tree.within(kind)
    )


def _are_alike(a: Any, b: Any) -> bool:
    """Tell whether nothing but `is` could tell two values apart, and `==` does not use that."""
    if (kind := type(a)) is not type(b):
        return False
    if a is b or kind in _PLAIN:
        return a is b or a == b
    if kind in numbers.NUMBERS or kind is complex:
        return repr(a) == repr(b)
    if isinstance(a, tuple | list | deque):
        return len(a) == len(b) and all(map(_are_alike, a, b))
    if isinstance(a, dict):
        return _are_alike([*a.items()], [*b.items()])
    if isinstance(a, set | frozenset):
        twins = {item: item for item in b}
        return a == b and all(_are_alike(item, twins[item]) for item in a)
    if classes.has_identity(kind) or not classes.is_plain(kind):
        return False
    return _are_alike(*({n: getattr(x, n) for n in classes.fields_of(x)} for x in (a, b)))
