"""Writes out all that some values lead to: classes, contents, orders, and which objects are one."""

import itertools
import queue
import random
from collections import defaultdict, deque

_ATOMS = (int, float, complex, str, bytes, type(None), range, type)


def dump(*values):
    numbers, waiting, lines = {}, list(values), []

    def name(thing):
        if isinstance(thing, _ATOMS) or (callable(thing) and not hasattr(thing, "cache_info")):
            return (
                repr(thing)
                if isinstance(thing, _ATOMS)
                else getattr(thing, "__name__", "a callable")
            )
        if isinstance(thing, tuple | frozenset):
            return f"{type(thing).__name__}({', '.join(map(name, thing))})"
        if id(thing) not in numbers:
            numbers[id(thing)] = len(numbers), thing
            waiting.append(thing)
        return f"#{numbers[id(thing)][0]}"

    lines.append(" ".join(map(name, values)))
    for thing in itertools.islice(waiting, len(values), None):
        lines.append(f"{name(thing)} {type(thing).__name__}: {' '.join(map(name, _parts(thing)))}")
    return "\n".join(lines)


def _parts(thing):
    if isinstance(thing, dict):
        return [*thing.items(), *([thing.default_factory] if type(thing) is defaultdict else ())]
    if isinstance(thing, set):
        return [*thing, thing.__sizeof__()]
    if isinstance(thing, list | deque | bytearray):
        return [*thing, getattr(thing, "maxlen", None)]
    if isinstance(thing, random.Random):
        return [hash(thing.getstate()[1])]
    if isinstance(thing, itertools.count):
        return [repr(thing)]
    if isinstance(thing, queue.Queue):
        return [thing.queue, thing.unfinished_tasks, thing.mutex.locked()]
    if hasattr(thing, "cache_info"):
        return [tuple(thing.cache_info())]
    slots = [getattr(thing, each, None) for each in getattr(thing, "__slots__", ())]
    return [*slots, *getattr(thing, "__dict__", {}).items(), getattr(thing, "args", None)]
