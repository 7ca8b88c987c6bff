"""States as packed rows."""

from brushfire.search.states.codecs import Codec, MixedRadix, Packing, Slots, Words
from brushfire.search.states.layout import Layout

__all__ = ["Codec", "Layout", "MixedRadix", "Packing", "Slots", "Words"]
