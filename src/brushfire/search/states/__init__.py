"""The types of states, and how states of a type lie in rows of machine words.

`tree` says what a type is. Each kind of value has a file, which registers itself on import.
"""

from brushfire.search.states import dicts, numbers, records, sequences, sets, symbols, text
from brushfire.search.states.codecs import Codec, MixedRadix, Packing, Slots, Words
from brushfire.search.states.layout import Layout

__all__ = [
    "Codec",
    "Layout",
    "MixedRadix",
    "Packing",
    "Slots",
    "Words",
    "dicts",
    "numbers",
    "records",
    "sequences",
    "sets",
    "symbols",
    "text",
]
