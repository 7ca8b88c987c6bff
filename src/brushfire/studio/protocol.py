"""Messages between the page and the server, in both directions.

A message is a little-endian 32-bit length, that many bytes of JSON, and then raw arrays. The JSON
is an object whose `arrays` lists `[key, dtype, byte count]` for each. Every part starts at a
multiple of eight bytes, so that the page reads an array where it lies. `js/protocol.js` is the
other half.
"""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from brushfire.runtime.errors import InvalidInput

Message = dict[str, Any]

_LENGTH = struct.Struct("<I")
_ALIGNMENT = 8


def encode(message: Mapping[str, Any]) -> bytes:
    """Pack a message. Its top-level arrays and bytes travel raw, and flat."""
    head: Message = {"arrays": []}
    parts: list[Any] = []
    for key, value in message.items():
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        if isinstance(array, np.ndarray):
            head["arrays"].append([key, array.dtype.name, array.nbytes])
            parts += [array.ravel().data, bytes(-array.nbytes % _ALIGNMENT)]
        else:
            head[key] = value
    text = json.dumps(head, allow_nan=False, separators=(",", ":")).encode()
    text += b" " * (-(_LENGTH.size + len(text)) % _ALIGNMENT)
    return b"".join([_LENGTH.pack(len(text)), text, *parts])


def decode(data: bytes) -> Message:
    """Unpack a message. Its arrays come back as bytes.

    >>> decode(encode({"do": "open", "data": b"..#"}))
    {'do': 'open', 'data': b'..#'}
    """
    try:
        offset = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        message: Message = json.loads(data[_LENGTH.size : offset])
        for key, _, size in message.pop("arrays"):
            message[key] = data[offset : offset + size]
            offset += size + -size % _ALIGNMENT
    except (struct.error, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InvalidInput("this is not a studio message") from error
    return message
