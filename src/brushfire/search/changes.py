"""What a move changed in a state, in words."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Set
from operator import ne
from typing import Any

from brushfire.render.text import one_line
from brushfire.search.spelling import fields_of, in_order, spelt

_WIDTH = 60  # characters for a value
_CONTEXT = 12  # characters that are kept on each side of a difference
_LONGEST_WORD = 24  # a longer string is taken for a board, whose places change
_DEEPEST = 8
_ABSENT = object()

_Part = tuple[str, Any, Any]  # a name, and the value before and after


def changes(before: Any, after: Any) -> Iterator[str]:
    """Yield a short, printable line for each part of a state that differs.

    >>> list(changes(("idle", {"a": 1}, {1}), ("busy", {"a": 2}, {2})))
    ["[0]: 'idle' → 'busy'", "[1]['a']: 1 → 2", '[2]: gains 2; loses 1']
    """
    for name, words in _differences("", before, after, _DEEPEST, {}):
        yield f"{one_line(name.removeprefix('.'), _WIDTH)}: {words}" if name else words


def _differences(
    name: str, before: Any, after: Any, depth: int, met: dict[tuple[int, int], Any]
) -> Iterator[tuple[str, str]]:
    """Yield names and what became of them. `met` holds the objects compared, which may loop."""
    is_alike = type(before) is type(after)
    if before is after or (is_alike and type(before) in (int, str) and before == after):
        return
    if before is _ABSENT or after is _ABSENT:
        yield name, "removed" if after is _ABSENT else f"now {one_line(spelt(after), _WIDTH)}"
    elif isinstance(before, Set) and isinstance(after, Set):
        both = ("gains", after - before), ("loses", before - after)
        if words := [f"{verb} {_listed(some)}" for verb, some in both if some]:
            yield name, "; ".join(words)
    elif is_alike and depth and (parts := _parts(before, after)) is not None:
        if not isinstance(before, tuple | list | str | bytes | dict):
            if (id(before), id(after)) in met:
                return
            met[id(before), id(after)] = before, after
        for part, old, new in parts:
            yield from _differences(name + part, old, new, depth - 1, met)
    elif (old := spelt(before)) != (new := spelt(after)):
        yield name, _arrow(old, new)
    elif depth and not isinstance(before, float) and (before != after) is True:
        yield name, f"another {one_line(new, _WIDTH)}"


def _parts(before: Any, after: Any) -> Iterable[_Part] | None:
    """Pair the parts of two values of one type, unless they are better shown whole."""
    if isinstance(before, Mapping):
        return ((f"[{spelt(key)}]", old, new) for key, old, new in _by_key(before, after))
    if getattr(before, "ndim", 0) and hasattr(before, "tolist"):
        return [("", before.tolist(), after.tolist())]
    is_row = isinstance(before, tuple | list | deque | bytearray) and not hasattr(before, "_fields")
    if is_row or (isinstance(before, str | bytes) and len(before) > _LONGEST_WORD):
        if len(before) != len(after):
            return None
        pairs = enumerate(zip(before, after, strict=True))
        return ((f"[{place}]", old, new) for place, (old, new) in pairs if old is not new)
    if (olds := fields_of(before)) and (news := fields_of(after)):
        return ((f".{field}", old, new) for field, old, new in _by_key(olds, news))
    return None


def _by_key(before: Mapping[Any, Any], after: Mapping[Any, Any]) -> Iterator[tuple[Any, Any, Any]]:
    for key in dict.fromkeys([*before, *after]):
        if (old := before.get(key, _ABSENT)) is not (new := after.get(key, _ABSENT)):
            yield key, old, new


def _listed(members: Set[Any]) -> str:
    return one_line(", ".join(map(spelt, in_order(members))), _WIDTH)


def _shared(old: str, new: str) -> int:
    """Count the characters with which both texts begin."""
    differing = (place for place, pair in enumerate(zip(old, new, strict=False)) if ne(*pair))
    return next(differing, min(len(old), len(new)))


def _arrow(old: str, new: str) -> str:
    """Join two texts. Long ones lose the ends that they share, so that the difference shows."""
    if max(len(old), len(new)) > _WIDTH:
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        head, tail = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
        old, new = (
            "…" * bool(head) + text[head : len(text) - tail] + "…" * bool(tail)
            for text in (old, new)
        )
    return f"{one_line(old, _WIDTH)} → {one_line(new, _WIDTH)}"
