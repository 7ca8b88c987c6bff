"""When compiled code may answer for a function under `@cache` or `@lru_cache` by itself.

Python answers from the cache: with what the function gave at an earlier time, for the first
arguments that were *equal* to these. That is what it would give now only if

- no two calls have arguments that are equal and yet differ, as `(1,)` and `(True,)` do, and
- all that the cache already holds is still right, which is found by computing it again.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Number
from typing import Any, NamedTuple

from brushfire.compiler.program import classes, insides
from brushfire.compiler.program.arguments import Forms, Path, may_be_confused
from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.compiler.program.watches import Watches, are_same
from brushfire.runtime.checks import brief

_ENTRIES_BETWEEN_PULSES = 256
_PLAIN = (int, bool, str, bytes, range, bytearray)

# How many arguments a call has, and its keywords. Calls spelt otherwise never share an answer.
Spelling = tuple[int, tuple[str, ...]]


class Entry(NamedTuple):
    """A call that a cache holds."""

    values: tuple[Any, ...]
    keywords: tuple[str, ...]
    result: Any


class Usage(NamedTuple):
    """What the front end found out about a `Cache`, for code that is loaded without it."""

    wrapper: Any
    spellings: list[Spelling]
    leaves_zeros: bool
    found: set[tuple[Path, type]]
    is_opaque: bool

    def restore(self, watches: Watches) -> None:
        """Give a program the record that this was taken from."""
        cache = Cache.of(self.wrapper, watches)
        cache.spellings, cache.leaves_zeros = self.spellings, self.leaves_zeros
        cache.given.found, cache.given.is_opaque = self.found, self.is_opaque


class Cache:
    """A cached function, and the forms of the arguments that one program gives it."""

    def __init__(self, wrapper: Any, watches: Watches) -> None:
        self.wrapper, self.function, self._watches = wrapper, wrapper.__wrapped__, watches
        self.is_typed = wrapper.cache_parameters()["typed"]
        self.is_bounded = wrapper.cache_parameters()["maxsize"] is not None
        self.spellings: list[Spelling] = []
        self.given = Forms(watches)
        self.leaves_zeros = False
        self._forget()

    @staticmethod
    def of(wrapper: Any, watches: Watches) -> "Cache":
        """Return a program's one record of a cached function."""
        if not any(each.wrapper is wrapper for each in watches.caches):
            watches.caches.append(Cache(wrapper, watches))
        found: Cache = next(each for each in watches.caches if each.wrapper is wrapper)
        return found

    def usage(self) -> Usage:
        """Return how the program calls the function."""
        given = self.given
        return Usage(self.wrapper, self.spellings, self.leaves_zeros, given.found, given.is_opaque)

    def _forget(self) -> None:
        self._looks = self._watches.looks
        self._right: tuple[list[Any], list[Any]] = [], []  # the keys and results tried
        self._changeable: list[Entry] = []
        self._held = Forms(self._watches)

    def path(self, spelling: Spelling, at: int, kind: type) -> Path:
        """Return the path of an argument. A typed cache keeps each class of it apart."""
        return ((spelling, at, kind if self.is_typed else None),)

    def refusal(self, reason: str, remedy: str) -> Refusal:
        """Return an error that points to the function."""
        code = self.function.__code__
        return Refusal(Obstacle(code.co_filename, code.co_firstlineno, reason, remedy))

    def require_one_type(self, *others: Forms) -> None:
        """Refuse if an argument may be equal to, and unlike, another: one of these, or its own."""
        if may_be_confused([self.given, self._held, *others]):
            raise self.refusal(
                "is cached, and may take things for one that differ, as 1 and True",
                "keep each argument to one type, or take the cache off",
            )

    def require_right(self, pulse: Callable[[], object]) -> None:
        """Refuse unless the function would now give every answer that its cache holds."""
        keys, results, mark = self._contents()
        old_keys, old_results = self._right
        is_kept = len(keys) >= len(old_keys) and are_same(keys, old_keys)
        if not (is_kept and are_same(results, old_results) and self._looks == self._watches.looks):
            self._forget()
        known = len(self._right[0])
        new = [self._entry(*pair, mark) for pair in zip(keys[known:], results[known:], strict=True)]
        self._require_all_right(self._changeable + new, pulse)
        self._note_arguments(new)
        self._right = keys, results
        self._changeable += [entry for entry in new if not classes.is_hashable(entry.result)]
        self.require_one_type()

    def require_was_right(self, held: list[Any], pulse: Callable[[], object]) -> None:
        """Do the same for entries that a bounded cache once held, as `parts` lists them."""
        mark, pairs = self.parts()[2], zip(held[::3], held[1::3], strict=True)
        entries = [self._entry(key, result, mark) for key, result in pairs]
        self._require_all_right(entries, pulse)
        self._note_arguments(entries)
        self.require_one_type()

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
        """Return a bounded cache's entries, the dict, and the mark before a key's keywords."""
        entries, table, function, mark = insides.parts_of_cache(self.wrapper)
        if type(table) is not dict or function is not self.function:
            raise self.refusal("has a cache that cannot be read", "take the cache off")
        return entries, table, mark

    def _contents(self) -> tuple[list[Any], list[Any], object]:
        """Return the keys, the results and the mark."""
        entries, table, mark = self.parts()
        if entries:
            return entries[::3], entries[1::3], mark
        table = table.copy()
        return list(table), list(table.values()), mark

    def _entry(self, key: Any, result: Any, mark: object) -> Entry:
        return Entry(*insides.call_in(key, mark, self.is_typed), result)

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
        for spelling in self.spellings:
            for at, column in enumerate(zip(*calls[spelling], strict=True)):
                for kind in set(map(type, column)):
                    some = [each for each in column if type(each) is kind]
                    self._held.add_values(self.path(spelling, at, kind), some)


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
        cache.require_right(pulse)
        cache.require_one_type(*(each.given for each in caches if each.wrapper is cache.wrapper))


def _are_alike(a: Any, b: Any) -> bool:
    """Tell whether nothing but `is` could tell two values apart, and `==` does not use that."""
    if (kind := type(a)) is not type(b):
        return False
    if a is b or kind in _PLAIN:
        return a is b or a == b
    if isinstance(a, Number):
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
