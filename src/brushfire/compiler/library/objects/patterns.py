"""What the instructions of `match` do. Each gives the parts to match next, or `None`."""

from typing import Any

from brushfire.compiler.library.primitives import MISSING, deoptimise, places
from brushfire.compiler.library.table import folded
from brushfire.compiler.program.watches import Watches

_MATCHES_ITSELF = 1 << 22  # the flag of `int`, `str` and the like
_ITSELF = ""  # in place of an attribute's name


def match_keys(subject: Any, keys: Any) -> Any:
    found: Any = ()
    for place in places(keys):
        if keys[place] in keys[:place]:
            raise ValueError
        value = subject.get(keys[place], MISSING)
        if value is MISSING:
            return None
        found += (value,)
    return found


@folded
def _attributes(watches: Watches, kind: type, count: int, names: Any) -> tuple[str, ...] | None:
    """Return the attributes that a class pattern reads, unless Python finds fault with it."""
    default = (_ITSELF,) if kind.__flags__ & _MATCHES_ITSELF else ()
    listed = watches.attribute(kind, "__match_args__")
    listed = default if listed is MISSING or not count else listed
    if type(listed) is not tuple or len(listed) < count:
        return None
    every = (*listed[:count], *names)
    return every if all(type(n) is str and every.count(n) == 1 for n in every) else None


def match_class(subject: Any, kind: Any, count: Any, names: Any) -> Any:
    if not isinstance(kind, type):
        raise TypeError
    if not isinstance(subject, kind):
        return None
    every = _attributes(kind, count, names)
    if every is None:
        deoptimise("a pattern did not suit its class")
    found: Any = ()
    for name in every:
        value = subject if name == _ITSELF else getattr(subject, name, MISSING)
        if value is MISSING:
            return None
        found += (value,)
    return found
