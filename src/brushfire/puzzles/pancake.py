"""Sort a stack of pancakes with a spatula, which can only turn over the top few."""

from collections.abc import Iterable, Iterator, Sequence

from brushfire.puzzles import notation
from brushfire.puzzles.guided import Guided
from brushfire.puzzles.pictures import Board
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import brief, whole
from brushfire.search import Problem

Stack = tuple[int, ...]

MOST_PANCAKES = 99


def pancake(stack: Sequence[int] | int | str) -> Problem:
    """Flip the top of `stack` until the smallest pancake is on top and the largest at the bottom.

    The stack lists the sizes from the top down, each of 1 to n (or 0 to n - 1) once, and so does
    a state. A single number is the sorted stack of that many.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.pancake([3, 1, 2])).steps
    ['flip the top 3', 'flip the top 2']
    >>> bf.explore(bf.puzzles.pancake(4)).layer_sizes
    [1, 3, 6, 11, 3]
    """
    start = _read(stack)
    size, largest = len(start), max(start)

    def moves(stack: Stack) -> Iterator[Stack]:
        for top in range(2, size + 1):
            yield stack[:top][::-1] + stack[top:]

    def gaps(stack: Stack) -> int:
        """Count neighbours that must be parted. A flip parts one pair, the plate included."""
        apart = sum(abs(stack[at] - stack[at + 1]) != 1 for at in range(size - 1))
        return apart + (stack[-1] != largest)

    def describe(before: Stack, after: Stack) -> str:
        return f"flip the top {before.index(after[0]) + 1}"

    return Guided(
        start,
        moves,
        tuple(sorted(start)),
        heuristic=gaps,
        describe=describe,
        draw=Board("stacks", lambda stack: [[str(cake)] for cake in stack]),
        reversible=True,
    ).named("pancake", {"stack": list(start)}, version=1)


register(
    "pancake",
    "Sort a stack by flipping its top.",
    usage="SIZES|COUNT",
    example="3,6,1,5,2,4",
)(pancake)


def _read(stack: Sequence[int] | int | str) -> Stack:
    if isinstance(stack, str):
        words = notation.items("the stack", stack)
        if len(words) == 1:  # no count has three digits, so those are a pancake each
            is_stack = 2 < len(words[0]) == len(set(words[0])) and words[0].isdigit()
            stack = " ".join(words[0]) if is_stack else notation.integer("the count", words[0])
    if not isinstance(stack, Iterable):
        return tuple(range(1, whole("the number of pancakes", stack, 1, MOST_PANCAKES) + 1))
    sizes = tuple(
        notation.integer("a pancake", size) for size in notation.items("the stack", stack)
    )
    whole("the number of pancakes", len(sizes), 1, MOST_PANCAKES)
    notation.permutation(f"the stack {brief(sizes)}", sizes)
    return sizes
