"""The classes and the cases of characters, from tables that Python's own methods fill."""

from functools import cache
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, is_known, peek
from brushfire.compiler.library.table import folded, inline, machine, method, stands_for
from brushfire.compiler.library.text.strings import Text, checked, codes, plain, spelt
from brushfire.compiler.library.text.words import LETTER

_CLASSIFIED = 0x2800  # letters, box drawing and chessmen
_IRREGULAR = 0xFFFF  # it becomes several characters, or depends on its neighbours
_UNUSUAL = "a character was unusual"


@cache
def _answers(name: str) -> str:
    found = map(getattr(str, name), map(chr, range(_CLASSIFIED)))
    if name.startswith("is"):
        return bytes(found).decode()
    table = [each if len(each) == 1 else chr(_IRREGULAR) for each in found]
    table[ord("Σ")] = chr(_IRREGULAR)
    return "".join(table)


@folded
def _table(name: str) -> Any:
    return _answers(name)


@inline
@machine
def passes(name: Any, code: int) -> bool:
    """Return what a test such as `isalpha` gives for one character."""
    if code >= _CLASSIFIED:
        deoptimise(_UNUSUAL)
    return peek(_table(name).low + code, 1) != 0


@inline
@machine
def _changed(name: Any, code: int) -> Text:
    if code >= _CLASSIFIED or (code := peek(_table(name).low + 4 * code, 4)) == _IRREGULAR:
        deoptimise(_UNUSUAL)
    return Text(code, LETTER)


def _all_pass(name: Any, text: Text) -> bool:
    for code in codes(text):
        if not passes(name, code):
            return False
    return len(text) > 0


def _has_only_case(name: Any, text: Text) -> bool:
    found = False
    for code in codes(text):
        if passes(name, code):
            found = True
        elif passes("islower", code) or passes("istitle", code):
            return False
    return found


def _all_changed(name: Any, text: Text) -> Text:
    return spelt((_changed(name, code).low for code in codes(text)), len(text))


def _register(names: str, for_one: Any, for_many: Any) -> None:
    def stand_in(name: str) -> Any:
        def apply(text: Any, /) -> Any:
            text = checked(text)
            if is_known(text.high) and text.high == LETTER:
                return for_one(name, text.low)
            return for_many(name, plain(text))

        return apply

    for name in names.split():
        stands_for(method(str, name))(stand_in(name))


_register("isalnum isalpha isdecimal isdigit isnumeric isspace", passes, _all_pass)
_register("islower isupper", passes, _has_only_case)
_register("lower upper swapcase casefold", _changed, _all_changed)


@stands_for(method(str, "isascii"))
def is_ascii(text: Any, /) -> bool:
    seen = 0
    for code in codes(plain(text)):
        seen |= code
    return seen < 128


@stands_for(method(str, "capitalize"))
def capitalised(text: Any, /) -> Any:
    text = plain(text)
    return _changed("title", text.code(0)) + text[1:].lower() if text else text


@stands_for(method(str, "title"))
def titled(text: Any, /) -> Any:
    result, is_in_word = plain(""), False
    for code in codes(plain(text)):
        result += _changed("lower", code) if is_in_word else _changed("title", code)
        is_in_word = passes("islower", code) or passes("istitle", code)
    return result
