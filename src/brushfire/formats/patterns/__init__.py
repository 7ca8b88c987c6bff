"""Life patterns: RLE, plaintext, Life 1.05 and Life 1.06. `docs/life.md` describes them."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from brushfire.formats import reading
from brushfire.formats.patterns import life105, life106, plaintext, rle
from brushfire.formats.patterns.pattern import Pattern
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file

if TYPE_CHECKING:
    from brushfire.sims.life import Life

__all__ = ["dump_rle", "load_life", "parse_life", "save_life"]

MAX_BYTES = 200_000_000

# Each has `recognises(text)`, `read(text, pattern)` and `skim(pattern)`, which only measures a
# file as its pieces go by. The first to recognise a file reads it.
_FORMATS = (life106, life105, rle, plaintext)
_UNSUPPORTED = {"[M2]": "Golly's macrocell format", "#MCell": "MCell's format"}


def load_life(
    path: str | os.PathLike[str],
    *,
    rule: str | None = None,
    edges: str | None = None,
    shape: tuple[int, int] | None = None,
    encoding: str | None = None,
) -> "Life":
    """Read a pattern file, whose format is told by its content.

    `rule` and `edges` overrule the file's own. Where the file has no board, dead or wrapped edges
    go round the pattern's own frame, or round a board of `shape` with the pattern in its middle.
    `encoding` names that of a file which is not UTF-8, UTF-16 or UTF-32.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "glider.rle")
    ...     _ = path.write_text("bo$2bo$3o!")
    ...     load_life(path, edges="wrap", shape=(20, 20))
    <Life B3/S23, wrap edges, tick 0, 5 alive>
    """
    data = reading.read_bytes(path, MAX_BYTES, size_watch(str(path), rule))
    return parse_life(data, os.fspath(path), rule=rule, edges=edges, shape=shape, encoding=encoding)


def parse_life(
    data: bytes | str,
    name: str = "the pattern",
    *,
    rule: str | None = None,
    edges: str | None = None,
    shape: tuple[int, int] | None = None,
    encoding: str | None = None,
) -> "Life":
    """Read a pattern from a file's bytes or from text, as `load_life` does. `name` is for messages.

    >>> parse_life("x = 3, y = 1, rule = 23/36\\n3o!")
    <Life B36/S23, open edges, tick 0, 3 alive>
    """
    reading.check_encoding(encoding)
    if isinstance(data, str):
        data, encoding = data.encode(errors="replace"), None
    data = reading.unpack(data, name, MAX_BYTES, size_watch(name, rule))
    text = reading.decode(data, name, encoding)
    if not text or text.isspace():
        raise InvalidInput(f"{name} is empty: it should hold a Life pattern")
    for signature, title in _UNSUPPORTED.items():
        if text.lstrip().startswith(signature):
            raise InvalidInput(f"{name} is in {title}, which is not supported: save it as RLE")
    pattern = Pattern(name, rule)
    next(each for each in _FORMATS if each.recognises(text)).read(text, pattern)
    return pattern.build(edges, shape)


def size_watch(name: str, rule: str | None = None) -> reading.Watch:
    """Return a function that stops the unpacking of a pattern once it is past a limit."""
    pattern = Pattern(name, rule, keeps_cells=False)
    skim: Callable[[str], None] | None = None

    def watch(piece: bytes) -> None:
        nonlocal skim
        if skim is None:
            text = reading.opening(piece, len(piece))
            chosen = next(each for each in _FORMATS if each.recognises(text))
            skim = chosen.skim(pattern)
        else:
            text = piece.replace(b"\0", b"").replace(b"\r", b"\n").decode("latin-1")
        skim(text)

    return watch


def dump_rle(life: "Life") -> bytes:
    """Return RLE that keeps the rule, the board, the position and the generation.

    >>> print(dump_rle(parse_life(".O\\n..O\\nOOO")).decode())
    #CXRLE Pos=0,0
    x = 3, y = 3, rule = B3/S23
    bo$2bo$3o!
    """
    return b"".join(rle.write(life))


def save_life(life: "Life", path: str | os.PathLike[str]) -> None:
    """Write `dump_rle(life)` to a file, whole or not at all.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_life(parse_life("3o!"), pathlib.Path(folder, "blinker.rle"))
    ...     load_life(pathlib.Path(folder, "blinker.rle")).population
    3
    """
    with whole_file(path) as file:
        file.writelines(rle.write(life))
