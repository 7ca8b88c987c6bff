"""Sorting strings by dealing them into buckets, one letter at a time."""

from collections.abc import Iterable


def order_by_letter(string_list: Iterable[str], letter_pos: int) -> list[str]:
    """Order strings by one letter, leaving ties as they were. Those too short for it come first.

    >>> order_by_letter(["owl", "cat", "a", "bat"], 1)
    ['a', 'cat', 'bat', 'owl']
    """
    buckets: dict[str, list[str]] = {}
    for string in string_list:
        letter = string[letter_pos] if -len(string) <= letter_pos < len(string) else ""
        buckets.setdefault(letter, []).append(string)
    return [string for letter in sorted(buckets) for string in buckets[letter]]


def string_sort(string_list: Iterable[str], length: int | None = None) -> list[str]:
    """Sort strings by their first `length` letters, or by all of them.

    The passes run from the last letter to the first. Each keeps the order of the one before among
    its ties, so an earlier letter always outranks a later one.

    >>> string_sort(["owl", "cat", "a", "bat"])
    ['a', 'bat', 'cat', 'owl']
    """
    strings = list(string_list)
    if length is None:
        length = max(map(len, strings), default=0)
    for letter_pos in reversed(range(length)):
        strings = order_by_letter(strings, letter_pos)
    return strings
