"""The figures of a run, for its chart."""

Counts = tuple[int, ...]  # a tick, and then its figures

_MOST_ENTRIES = 240


class Record:
    """A long record is thinned, so its size is bounded."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Begin afresh."""
        self._entries: tuple[Counts, ...] = ()
        self._every = 1

    def become(self, other: "Record") -> None:
        """Take on what another record holds."""
        self._entries, self._every = other._entries, other._every

    def note(self, now: Counts) -> None:
        """Add the figures of a tick that is about to end."""
        if not self._entries or now[0] >= self._entries[-1][0] + self._every:
            self._entries += (now,)
        if len(self._entries) > _MOST_ENTRIES:
            self._entries, self._every = self._entries[::2], 2 * self._every

    def until(self, now: Counts) -> list[Counts]:
        """Return the earlier ticks, and then this one."""
        return [*(entry for entry in self._entries if entry[0] < now[0]), now]
