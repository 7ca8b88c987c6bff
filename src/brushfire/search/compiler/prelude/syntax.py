"""What some of Python's instructions do: `**`, and the patterns of `match`."""

from typing import Any

from brushfire.search.compiler.prelude.dicts import has_keys
from brushfire.search.compiler.prelude.primitives import MISSING, present

MATCHING_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)


def spread_into(target: Any, more: Any, is_call: bool) -> None:
    more = dict(more) if has_keys(more) else more
    if not isinstance(more, dict) or (is_call and any(key in target for key in more)):
        raise TypeError
    dict.update(target, more)


def match_keys(subject: Any, keys: Any) -> Any:
    found: Any = ()
    for key in keys:
        if (value := subject.get(key, MISSING)) is MISSING:
            return None
        found += (present(value),)
    return found


def match_class(subject: Any, kind: Any, names: Any, is_itself: bool) -> Any:
    if not isinstance(subject, kind):
        return None
    found: Any = (subject,) if is_itself else ()
    for name in names:
        if (value := getattr(subject, name, MISSING)) is MISSING:
            return None
        found += (present(value),)
    return found


class Binary:
    """Stands for `bin(number)` where all that follows is `.count("1")`."""

    def __init__(self, number: int) -> None:
        self.number = number

    def count(self, _: str) -> int:
        return int.bit_count(self.number)
