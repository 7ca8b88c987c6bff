"""How values lie in memory, said without the front end's types."""

from collections.abc import Iterable, Iterator, Sequence
from types import CodeType
from typing import Any


class Form:
    """Values of so many words. Python's values of that form are all of one `sort`."""

    words = 0
    sort: Any = None

    def inner(self) -> Iterable["Form"]:
        """Return the forms that this one leads to."""
        return ()


class Number(Form):
    """An integer of 64 bits, a bool or a float."""

    words = 1

    def __init__(self, sort: type) -> None:
        self.sort = sort


class Constant(Form):
    """One value."""

    def __init__(self, value: Any) -> None:
        self.value, self.sort = value, type(value)


class Foreign(Form):
    """What Python has no value for, such as a generator that compiled code has begun."""

    def __init__(self, words: int, what: str) -> None:
        self.words, self.what = words, what


class Lambda(Form):
    """A function that compiled code has made, and that holds nothing."""

    def __init__(self, code: CodeType, namespace: dict[str, Any]) -> None:
        self.code, self.namespace = code, namespace


class Parts(Form):
    """A tuple, or one of the library's values: the first word and the form of each part."""

    def __init__(self, kind: type, sort: Any, words: int, parts: list[tuple[int, Form]]) -> None:
        self.kind, self.sort, self.words, self.parts = kind, sort, words, parts

    def inner(self) -> Iterable[Form]:
        return (form for _, form in self.parts)


class Choice(Form):
    """A tag, and then the words that the options share: each has some places among them."""

    def __init__(self, words: int, options: list[tuple[Form, Sequence[int]]]) -> None:
        self.words, self.options = words, options

    def inner(self) -> Iterable[Form]:
        return (form for form, _ in self.options)


class Items(Form):
    """The address of an array."""

    words = 1
    item: Form
    has_addresses: bool

    def inner(self) -> Iterable[Form]:
        return (self.item,)


class Thing(Form):
    """The address of an object.

    Attributes:
        fields: The first word and the form of each.
        bits: For the user's objects, the flag of each attribute that they may hold.
        assigned: Those that compiled code writes, in the order in which it first does.
        read: Those that it reads. It relies on their being `sure`, or on there being no others.
    """

    words = 1
    kind: type
    size: int
    fields: dict[str, tuple[int, Form]]
    bits: dict[str, int] | None
    assigned: list[str]
    read: list[str]
    sure: list[str]
    has_no_others: bool
    has_addresses: bool
    is_imported: bool
    is_made: bool
    is_changed: bool

    def inner(self) -> Iterable[Form]:
        return (form for _, form in self.fields.values())


def within(forms: Iterable[Form], opens: Any = bool) -> Iterator[Form]:
    """Yield some forms and all that they lead to, by way of those that one `opens`."""
    waiting, seen = list(forms), set[Form]()
    while waiting:
        if (form := waiting.pop()) not in seen:
            seen.add(form)
            yield form
            waiting += form.inner() if opens(form) else ()
