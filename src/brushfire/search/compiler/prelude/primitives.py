"""What the prelude may ask of the translator. Each has a row in `operations`, and no body here."""

from typing import Any

MISSING: Any = type("Missing", (), {})()


def give_up(reason: str) -> Any:
    """Hand the current state over to Python."""


def refuse(reason: str, remedy: str | None = None) -> Any:
    """Refuse to compile. Without a remedy, the cause is the order of a set."""


def is_known(value: Any) -> Any:
    """Tell whether a value is a constant."""


def present(value: Any) -> Any:
    """Return a value that is sure not to be MISSING, with a type that says so."""


def is_caught() -> Any:
    """Tell whether a `try` of the rules lies around this."""


def is_small(number: int, limit: int) -> Any:
    """Tell whether an integer is known to be below a limit, and not negative."""


def select(condition: Any, yes: Any, no: Any) -> Any:
    """Return one value or the other, for integers without a branch."""


def fused(a: float, b: float, c: float) -> Any:
    """Return `a * b + c`, rounded once."""


def hypotenuse(x: float, y: float) -> Any:
    """Return what C's `hypot` does."""


def floored(x: float) -> Any:
    """Return what C's `floor` does: a float."""


def guard_order(value: Any) -> Any:
    """Hand over to Python if a value has a -0.0, as a set's order may choose it or its equal."""


def at(items: Any, index: int) -> Any:
    """Return the item of a tuple or a list at an index that is known to be in range."""


def put(items: Any, index: int, item: Any) -> Any:
    """Write the item of a list at an index that is known to be in range."""


def place_in(sequence: Any, item: Any) -> Any:
    """Return the first place of an item, or -1. A string's items are code points."""


def items_in(sequence: Any) -> Any:
    """Return the items of a sequence as a tuple, in whatever order they lie."""


def members_in(members: Any) -> Any:
    """Return the items of a set as a tuple, in whatever order they lie."""


def refill(items: Any, source: Any) -> Any:
    """Replace all the items of a list."""


def is_shuffled(value: Any) -> Any:
    """Tell whether a value is a sequence whose order came from a set."""


def shuffled(items: Any) -> Any:
    """Return a tuple whose order may not be relied upon."""


def in_any_order(iterable: Any) -> Any:
    """Return an iterator whose order may not be relied upon."""


def read_ahead(iterable: Any, function: Any) -> Any:
    """Iterate over `function(tuple(iterable))`, provided that reading so early cannot show."""


def set_loops() -> Any:
    """Return how many loops over sets lie around this."""


def is_orderly(items: Any) -> Any:
    """Tell whether two items of a sequence are alike in all if neither is less. Refuse sets."""


def sorted_if_known(items: Any, keys: Any) -> Any:
    """Return items as a list in the order of their keys, if that is known now, or else `None`."""


def codes(text: str) -> Any:
    """Return the code points of a string as a tuple."""


def spelt(points: Any) -> Any:
    """Undo `codes`."""


def is_letter(text: str) -> Any:
    """Tell whether a string is known to have one character."""


def classified(method: str, point: int) -> Any:
    """Return what a method of strings gives for one character, as an integer."""


def look_up(mapping: Any, key: Any, is_search: bool) -> Any:
    """Return the place of a key in a dict, or -1. A search sees a defaultdict's new keys."""


def value_at(mapping: Any, place: int) -> Any:
    """Return the value at a place in a dict."""


def delete_at(mapping: Any, place: int) -> Any:
    """Remove the item at a place in a dict."""


def keep_default(mapping: Any, key: Any, value: Any) -> Any:
    """Keep what a defaultdict's factory has made."""


def take_all(target: Any, source: Any) -> Any:
    """Copy a dict into one that is known to be empty, and tell whether that was possible."""


def viewed(view: Any) -> Any:
    """Return the dict whose keys, values or items a view shows."""


def distance_in(distances: Any, state: Any) -> Any:
    """Return a state's distance in what `distances` returned, or -1."""


def is_own(value: Any) -> Any:
    """Tell whether the rules made a list, a set, a dict or an object themselves."""


def is_object(value: Any) -> Any:
    """Tell whether a value is no more than its attributes."""


def can_change(value: Any) -> Any:
    """Tell whether a value may be, or lead to, anything that can change."""


def fields_of(instance: Any) -> Any:
    """Return the names of the attributes that an object holds."""


def object_like(model: Any, names: Any, values: Any) -> Any:
    """Return a new object of the same class, with some attributes."""


def meet(value: Any, is_root: bool) -> Any:
    """Hand over to Python if a deep copy meets one thing twice. Tell whether this is a constant."""
