"""Holding a problem to what its `key` and `reversible` promise, since a search relies on both.

A `key` promises that the states which it merges behave alike.

1. `keys.refined` adds the answers of the goal and the predicates to the key, so each is tested on
   every successor, and no state is merged with one that answers differently.
2. `search.merges` keeps the unequal pairs that are merged: the first, and a sample of the rest.
3. `pairs` follows those forward together when the search ends, and refuses the key if they part.

`reversible` promises that one move undoes any move. `reversals` tries a sample of the moves of each
search that relies on that.

What is tried depends on counts alone. `engines.memory.promises` does the same work on rows, but
only as a screen: whatever fails there, or needs Python, is tried again in Python, which has the
last word and writes the message.
"""
