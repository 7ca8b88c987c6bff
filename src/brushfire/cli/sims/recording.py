"""`--csv`: a simulation's figures, written as it runs and put in place when it ends."""

import csv
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from brushfire.runtime.files import whole_file
from brushfire.sims.shows import Figures


@contextmanager
def table(path: Path) -> Iterator[Callable[[Figures], None]]:
    """Yield a function that writes a row of `--csv`. The first row's names are the header."""
    with ExitStack() as stack:
        text = sys.stdout
        if str(path) != "-":
            text = io.TextIOWrapper(stack.enter_context(whole_file(path)), "utf-8", newline="")
            stack.callback(text.detach)
        writer, has_header = csv.writer(text, lineterminator="\n"), False

        def record(figures: Figures) -> None:
            nonlocal has_header
            if not has_header:
                writer.writerow(figures)
                has_header = True
            writer.writerow(int(v) if isinstance(v, bool) else v for v in figures.values())

        yield record
