"""Seeds, and the keys that are drawn from them.

A random choice is a hash of a key and an index (an agent or a cell), never the next number of a
stream. So it does not depend on the order of the work, nor on how the work is divided.
"""

import hashlib
import secrets

from brushfire.runtime.checks import whole


def choose_seed(seed: int | None) -> int:
    """Check a seed. `None` becomes a fresh one that is short enough to type again.

    >>> choose_seed(7)
    7
    """
    return secrets.randbits(32) if seed is None else whole("seed", seed, 0)


def key(seed: int, purpose: str, count: int = 0) -> int:
    """Return 63 bits that stand for one use of a seed, such as the zombies' ninth move."""
    digest = hashlib.blake2b(f"{seed:x} {purpose} {count}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
