"""Does a thread that waits for a spin lock ever get it? That depends on the scheduler.

    python examples/spin_lock.py
    brushfire check examples/spin_lock.py
    brushfire check examples/spin_lock.py --strongly-fair thread

A fair scheduler runs a thread that can move all the time. But the lock is free only now and then,
so the other thread may take it for ever. A strongly fair one also runs a thread that can move
again and again.
"""

from typing import NamedTuple

import brushfire as bf


class Threads(NamedTuple):
    ann: str = "idle"
    bob: str = "idle"


def moves(threads):
    for name, place in zip(Threads._fields, threads, strict=True):
        if place == "idle":
            yield f"{name} asks", at(threads, name, "waiting")
        elif place == "inside":
            yield f"{name} leaves", at(threads, name, "idle")
        elif "inside" not in threads:
            yield f"{name} enters", at(threads, name, "inside")


def at(threads, name, place):
    return threads._replace(ann=place) if name == "ann" else threads._replace(bob=place)


def ann_waits(threads):
    return threads.ann == "waiting"


def ann_is_inside(threads):
    return threads.ann == "inside"


def thread(label):
    return label.split()[0]


problem = bf.Problem(Threads(), moves, yields="label, state")
always = {"one at a time": lambda threads: threads.count("inside") <= 1}
sometimes = [ann_is_inside]
leads_to = {"ann gets in": (ann_waits, ann_is_inside)}
fair = thread

if __name__ == "__main__":
    print(bf.check(problem, always, leads_to=leads_to, fair=thread))
    print("\nWith a strongly fair scheduler:")
    print(bf.check(problem, always, leads_to=leads_to, strongly_fair=thread))
