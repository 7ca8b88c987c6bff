"""Making `bytes` and `bytearray`, and the methods that both borrow from strings."""

import codecs
import operator
from typing import Any

from brushfire.compiler.library.primitives import (
    deoptimise,
    is_known,
    refuse,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import (
    STAND_INS,
    Items,
    folded,
    method,
    methods,
    stands_for,
)
from brushfire.compiler.library.text import editing
from brushfire.compiler.library.text.formats import quoted
from brushfire.compiler.library.text.letters import is_ascii
from brushfire.compiler.library.text.octets import (
    BOTH,
    as_octet,
    copied,
    like,
    octets_in,
    view,
    zeros,
)
from brushfire.compiler.library.text.strings import (
    Text,
    plain,
    spelt,
)
from brushfire.compiler.library.text.words import LETTER


@stands_for(bytes)
def make_bytes(source: Items = b"", encoding: Any = None) -> Any:
    if encoding is not None:
        return encoded(source, encoding)
    if hasattr(source, "__index__"):
        return like(b"", view(zeros(word(source))))
    return like(b"", octets_in(source))


@stands_for(bytearray)
def make_array(source: Items = b"", encoding: Any = None) -> Any:
    if encoding is None and hasattr(source, "__index__"):
        return zeros(word(source))
    if encoding is None and isinstance(source, BOTH):
        return like(None, view(source))
    return like(None, view(make_bytes(source, encoding)))


@folded
def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except (LookupError, TypeError):
        return ""


def _in_ascii(text: Text, encoding: Any = "ascii") -> Text:
    if not is_known(encoding) or _codec(encoding) not in ("utf-8", "ascii", "iso8859-1"):
        refuse("uses an encoding that does not compile", "use ASCII")
    if not is_ascii(text):
        deoptimise("text beyond ASCII was encoded or decoded")
    return text


@stands_for(method(str, "encode"))
def encoded(text: Any, /, encoding: Any = "utf-8") -> Any:
    return like(b"", _in_ascii(plain(text), encoding))


@stands_for(methods(BOTH, "decode"))
def decoded(octets: Any, /, encoding: Any = "utf-8") -> Text:
    return _in_ascii(copied(octets), encoding)


@stands_for(methods(BOTH, "hex"))
def in_hex(octets: Any, /) -> Text:
    halves = (octet >> shift & 15 for octet in octets for shift in (4, 0))
    return spelt((half + (48 if half < 10 else 87) for half in halves), 2 * len(octets))


def _sought(sub: Any) -> Text:
    return Text(as_octet(sub), LETTER) if hasattr(sub, "__index__") else view(sub)


def _search(function: Any) -> Any:
    return lambda octets, sub, /, *window: function(view(octets), _sought(sub), *window)


def _affix_test(function: Any) -> Any:
    return lambda octets, affix, /, *window: function(view(octets), view(affix), *window)


def _comparison(relation: Any) -> Any:
    return lambda a, b, /: relation(view(a), view(b)) if isinstance(b, BOTH) else NotImplemented


for _name in ("__contains__", "count", "find", "index", "rfind", "rindex"):
    stands_for(methods(BOTH, _name))(_search(STAND_INS[method(str, _name)]))
for _name in ("startswith", "endswith"):
    stands_for(methods(BOTH, _name))(_affix_test(STAND_INS[method(str, _name)]))
for _name in ("__eq__", "__lt__", "__le__", "__gt__", "__ge__"):
    stands_for(methods(BOTH, _name))(_comparison(getattr(operator, _name)))

stands_for(methods(BOTH, "__parse_int__"))(lambda b, base: _in_ascii(view(b)).__parse_int__(base))
stands_for(methods(bytes, "__repr__ __str__"))(lambda b, /: "b" + quoted(plain(view(b)), 127))


@stands_for(methods(BOTH, "__add__"))
def concatenated(octets: Any, more: Any, /) -> Any:
    return like(octets, view(octets) + copied(more)) if isinstance(more, BOTH) else NotImplemented


@stands_for(methods(BOTH, "__mul__ __rmul__"))
def repeated(octets: Any, times: Any, /) -> Any:
    return like(octets, view(octets) * times) if hasattr(times, "__index__") else NotImplemented


@stands_for(methods(BOTH, "replace"))
def replace(octets: Any, old: Any, new: Any, count: Any = -1, /) -> Any:
    return like(octets, editing.replace(view(octets), view(old), copied(new), count))


@stands_for(method(bytes, "join"))
def join(separator: Any, items: Items, /) -> Any:
    return like(separator, editing.join(view(separator), [copied(each) for each in tuple(items)]))
