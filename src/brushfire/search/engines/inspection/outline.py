"""A looser fingerprint, which leaves out what can differ while the rules stay the same.

That is what the rules fill as they run, and the order of what may have been made from a set. A real
change can hide there too, so an equal outline is only a reason to compare the layers.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import Enum
from types import FunctionType
from typing import Any

from brushfire.search.engines.inspection.fingerprint import Fingerprint
from brushfire.search.engines.inspection.writes import cached_names

_EMPTY_WHEN_MADE = (bool, int, float, str, tuple, list, set, frozenset, dict, Counter)


class Outline(Fingerprint):
    """Leaves out the variables and attributes that are `written`.

    Of a state, as against a function, it leaves out only what is private or cached, and no order.
    """

    def __init__(self, exact: Fingerprint, written: set[str]) -> None:
        self._sorts = callable(exact.value)
        hidden = {name for name in written if name.startswith("_")} | cached_names(exact)
        self._written = written if self._sorts else hidden
        super().__init__(exact.value, exact.with_code)

    def _counts(self, name: str, value: Any) -> bool:
        return name not in self._written

    def _digest(self, value: Any, depth: int) -> str:
        if type(value) is dict and all(map(self._is_written_name, value)):
            return "None"  # as for an object that has no attributes yet
        if type(value) is tuple or (type(value) is list and all(map(_spelling, value))):
            value = tuple(self._in_order(value, lambda item: item))
        return super()._digest(value, depth)

    def _contents(self, value: Any) -> Any:
        if type(value) is dict:
            items = [item for item in value.items() if not self._is_written_name(item[0])]
            return self._in_order(items, lambda item: item[0])
        if isinstance(value, defaultdict):
            given = self._in_order(_unlike_defaults(value), lambda item: item[0])
            return [type(value), value.default_factory, *given]
        if isinstance(value, dict) and type(value) is not Counter and hasattr(value, "__missing__"):
            return [type(value)]
        return super()._contents(value)

    def _is_written_name(self, key: object) -> bool:
        return type(key) is str and key in self._written

    def _in_order(self, items: Collection[Any], key: Callable[[Any], Any]) -> Iterable[Any]:
        """Sort what a set of names may have given: items that all differ, and all hold text."""
        by_spelling = {}
        for item in items:
            spelling = _spelling(key(item))
            if not self._sorts or "'" not in spelling or spelling in by_spelling:
                return items
            by_spelling[spelling] = item
        return [by_spelling[spelling] for spelling in sorted(by_spelling)]


def _spelling(item: Any) -> str:
    """Return plain data as text, with its own text in quotes, and nothing for any other value."""
    if isinstance(item, tuple):
        return f"({','.join(map(_spelling, item))})"
    if isinstance(item, str | bytes | Enum):
        return f"'{item!r}'"
    return hex(item) if isinstance(item, int) else ""


def _unlike_defaults(table: defaultdict[Any, Any]) -> list[tuple[Any, Any]]:
    """Return the items that no look-up could have added."""
    make = table.default_factory
    if make is None:
        return list(table.items())
    is_literal = isinstance(make, FunctionType) and not (make.__code__.co_names or make.__closure__)
    if not (is_literal or make in _EMPTY_WHEN_MADE):
        return []  # calling it might have effects
    default = make()
    return [
        item for item in table.items() if type(item[1]) is not type(default) or item[1] != default
    ]
