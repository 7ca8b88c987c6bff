"""A protocol model: mutable dataclasses, lists for channels, and a dict for a buffer."""

from copy import deepcopy
from dataclasses import dataclass, field

WINDOW, MESSAGES, CAPACITY = 2, 4, 2


@dataclass(frozen=True)
class Packet:
    seq: int
    payload: str


@dataclass
class World:
    base: int = 0
    expected: int = 0
    data: list[Packet] = field(default_factory=list)
    acks: list[int] = field(default_factory=list)
    buffer: dict[int, str] = field(default_factory=dict)

    def deliver(self):
        packet = self.data.pop(0)
        if packet.seq >= self.expected:
            self.buffer[packet.seq] = packet.payload
        while self.expected in self.buffer:
            del self.buffer[self.expected]
            self.expected += 1
        if len(self.acks) < CAPACITY:
            self.acks.append(self.expected)


start = World()
yields = "label, state"


def moves(world):
    assert world.base <= world.expected, "acknowledged but never received"
    if len(world.data) < CAPACITY:
        for seq in range(world.base, min(world.base + WINDOW, MESSAGES)):
            w = deepcopy(world)
            w.data.append(Packet(seq, f"m{seq}"))
            yield f"send {seq}", w
    if world.data:
        w = deepcopy(world)
        w.deliver()
        yield "deliver", w
    if world.acks:
        w = deepcopy(world)
        w.base = max(w.base, w.acks.pop(0))
        yield "ack", w
    for channel in ("data", "acks"):
        if getattr(world, channel):
            w = deepcopy(world)
            getattr(w, channel).pop(0)
            yield "lose " + channel, w


def key(w):
    return w.base, w.expected, tuple(w.data), tuple(w.acks), tuple(sorted(w.buffer.items()))
