"""Keeps in the stack what is small and never leaves a function. LLVM then dissolves most of it."""

from collections.abc import Iterable, Sequence

Word = str | int

MOST_BYTES = 512


class Allocation:
    """Memory whose place is decided when its whole function has been written.

    Attributes:
        lines, place: Where the instruction that makes it is to go.
        fields: The words of those of its fields that are never written again.
        is_exposed: Whether it may be used in a way that is not among the builder's `accesses`.
        bits: How many each item takes, if it is an array that is packed.
    """

    def __init__(self, register: str, header: int, lines: list[str]) -> None:
        self.register, self.header, self.lines, self.place = register, header, lines, len(lines)
        self.fields: dict[str, Sequence[Word]] = {}
        self.words, self.bits = header // 8 - 1, 0
        self.escapes = self.is_exposed = False


class Escapes:
    """Follows the registers that point into allocations.

    One escapes when such a register is stored, returned, passed or merged with another. Otherwise
    it is never used after its instruction has run again, and one place in the stack will do.
    """

    def __init__(self) -> None:
        self.allocations: dict[Word, Allocation] = {}
        self.owners: dict[Word, list[Allocation]] = {}
        self.items: dict[Word, tuple[Allocation, int]] = {}  # addresses, so many words into one

    def add(self, allocation: Allocation) -> None:
        """Follow a new allocation."""
        self.allocations[allocation.register] = allocation
        self.owners[allocation.register] = [allocation]
        self.items[allocation.register] = allocation, 0

    def derive(self, result: Word, *sources: Word) -> Word:
        """Note that a word was computed from some others, and return it."""
        if owners := [each for source in sources for each in self.owners.get(source, ())]:
            self.owners[result] = owners
            self.expose(result)
        return result

    def offset(self, result: Word, address: Word, words: int) -> Word:
        """Note that an address lies so many words after another, and return it."""
        if address not in self.items:
            return self.derive(result, address)
        allocation, first = self.items[address]
        self.owners[result], self.items[result] = [allocation], (allocation, first + words)
        return result

    def expose(self, *addresses: Word) -> None:
        """Note that some memory is read or written in no way that packing could rewrite."""
        for address in addresses:
            for allocation in self.owners.get(address, ()):
                allocation.is_exposed = True

    def escape(self, words: Iterable[Word]) -> None:
        """Note that some words have gone where they cannot be followed."""
        for word in words:
            for allocation in self.owners.get(word, ()):
                if not allocation.escapes:
                    allocation.escapes = True
                    self.escape(word for field in allocation.fields.values() for word in field)

    def initialise(self, address: Word, name: str, words: Sequence[Word]) -> bool:
        """Note the words of a field for good. Tell whether they now escape only with the object."""
        if allocation := self.allocations.get(address):
            allocation.fields[name] = words
        return allocation is not None and not allocation.escapes

    def read(self, address: Word, name: str, words: Sequence[Word]) -> None:
        """Note that a field was loaded through a register that is derived from its object's."""
        for allocation in self.owners.get(address, ()):
            for word, source in zip(words, allocation.fields.get(name, ()), strict=False):
                self.derive(word, word, source)

    def field(self, address: Word, name: str) -> Sequence[Word] | None:
        """Return the words of a field, if they are known."""
        allocation = self.allocations.get(address)
        return allocation.fields.get(name) if allocation else None
