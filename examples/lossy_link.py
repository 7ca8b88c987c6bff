"""Check a protocol that sends messages over a link that may lose or repeat them.

    python examples/lossy_link.py
    brushfire check examples/lossy_link.py:naive
    brushfire check examples/lossy_link.py:alternating --deadlock

The sender repeats each message until it is acknowledged. With nothing to tell a repeat from a new
message, the receiver takes one twice. The alternating bit protocol marks each with a bit.
"""

from typing import NamedTuple

import brushfire as bf

MESSAGES, CAPACITY = 3, 2


class Link(NamedTuple):
    sent: int = 0  # the messages that the sender knows to have arrived
    taken: int = 0
    in_order: bool = True
    frames: tuple = ()
    acks: tuple = ()


def protocol(bits):
    def events(link):
        if link.sent < MESSAGES and len(link.frames) < CAPACITY:
            yield f"send {link.sent}", link._replace(frames=(*link.frames, link.sent))
        if link.frames:
            number, after = link.frames[0], link._replace(frames=link.frames[1:])
            yield f"lose {number}", after
            if number % bits == link.taken % bits:
                after = after._replace(taken=link.taken + 1, in_order=number == link.taken)
            if len(link.acks) < CAPACITY:
                yield f"receive {number}", after._replace(acks=(*link.acks, number % bits))
        if link.acks:
            after = link._replace(acks=link.acks[1:])
            yield "lose an acknowledgement", after
            if link.acks[0] == link.sent % bits:
                yield "hear an acknowledgement", after._replace(sent=link.sent + 1)

    return bf.Problem(Link(), events, lambda link: link.sent == MESSAGES, yields="label, state")


naive, alternating = protocol(1), protocol(2)
always = {
    "in order, once each": lambda link: link.in_order,
    "nothing is skipped": lambda link: link.sent <= link.taken,
}

if __name__ == "__main__":
    fault = bf.check(naive, always)
    print(f"The naive protocol breaks {fault.broken!r}: {', '.join(fault.trace.labels)}.")
    if verdict := bf.check(alternating, always, deadlock=True):
        print(f"The alternating bit protocol holds in all {verdict.state_count} states.")
