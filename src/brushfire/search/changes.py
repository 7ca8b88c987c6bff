"""What a move changed in a state, in words."""

import dataclasses
from collections.abc import Iterator, Mapping, Set
from enum import Enum
from typing import Any

from brushfire.runtime.checks import brief


def changes(before: Any, after: Any, name: str = "") -> Iterator[str]:
    """Yield each part of a state that differs.

    >>> list(changes(("idle", {"a": 1}, {1}), ("busy", {"a": 2}, {2})))
    ["[0]: 'idle' → 'busy'", "[1]['a']: 1 → 2", '[2]: gains 2; loses 1']
    """
    prefix = f"{name.removeprefix('.')}: " if name else ""
    old, new = _parts(before), _parts(after)
    if isinstance(before, Set) and isinstance(after, Set):
        both = (("gains", after - before), ("loses", before - after))
        words = [f"{verb} {', '.join(sorted(map(_spelt, some)))}" for verb, some in both if some]
        yield from [prefix + "; ".join(words)] if words else []
    elif old is not None and new is not None and type(before) is type(after):
        if old.keys() != new.keys() and not isinstance(before, Mapping):
            yield f"{prefix}{_spelt(before)} → {_spelt(after)}"
            return
        for part in old | new:
            if part in old and part in new:
                yield from changes(old[part], new[part], name + part)
            else:
                what = f"now {_spelt(new[part])}" if part in new else "removed"
                yield f"{(name + part).removeprefix('.')}: {what}"
    elif _spelt(before) != _spelt(after) or (before != after) is True:
        yield f"{prefix}{_spelt(before)} → {_spelt(after)}"


def _parts(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Enum) or callable(value):
        return None
    if isinstance(value, Mapping):
        return {f"[{_spelt(key)}]": part for key, part in value.items()}
    if dataclasses.is_dataclass(value):
        return {f".{each.name}": getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, tuple | list):
        names = [f".{name}" for name in getattr(value, "_fields", ())]
        return dict(zip(names or [f"[{at}]" for at in range(len(value))], value, strict=True))
    if getattr(value, "__dict__", None):
        return {f".{name}": part for name, part in vars(value).items()}
    return None


def _spelt(value: Any) -> str:
    return value.name if isinstance(value, Enum) and value.name else brief(value)
