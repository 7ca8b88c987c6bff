"""Has fissix rewrite the syntax that Python 3 refuses, and traces each new line to its origin."""

from tokenize import TokenError as StandardTokenError
from typing import Any

from fissix.pgen2 import driver, pgen, token
from fissix.pgen2.parse import ParseError
from fissix.pgen2.tokenize import TokenError

# fissix keeps its grammar in a cache folder, and cannot be imported where that cannot be made.
driver.load_grammar = pgen.generate_grammar

from fissix.refactor import RefactoringTool  # noqa: E402

MOST_CHARACTERS = 500_000

_FIXERS = (
    *("print", "exec", "except", "raise", "ne", "repr", "numliterals", "unicode"),
    *("tuple_params", "paren", "metaclass"),
)


class _Tool(RefactoringTool):  # type: ignore[misc]
    def log_error(self, *_: object) -> None:
        raise  # fissix calls this as it handles the error, and would only log it


def modernised(source: str, path: str) -> tuple[str, list[int]]:
    """Return the text for Python 3, and for each of its lines the line that it came from.

    >>> modernised("def f((a, b)):\\n    print a", "old.py")[1]
    [1, 1, 2, 2]
    """
    if len(source) > MOST_CHARACTERS:
        words = f"a file in Python 2 may have {MOST_CHARACTERS:,} characters at most"
        raise SyntaxError(words, (path, 1, 0, ""))
    try:
        tool = _Tool([f"fissix.fixes.fix_{name}" for name in _FIXERS])
        tree = tool.refactor_string(f"{source}\n", path)
    except ParseError as error:
        words = "unexpected indent" if error.type == token.INDENT else "invalid syntax"
        raise SyntaxError(words, (path, error.context[1][0], 0, "")) from None
    except (TokenError, StandardTokenError) as error:
        words = "a bracket or a string is never closed"
        raise SyntaxError(
            words, (path, min(error.args[1][0], source.count("\n") + 1), 0, "")
        ) from None
    except IndentationError as error:
        error.filename = path
        raise
    return _traced(tree)


def _traced(tree: Any) -> tuple[str, list[int]]:
    pieces: list[str] = []
    origins = [0]
    for leaf in tree.leaves():
        # To Python 2 a tab reaches the next multiple of eight, and may be mixed with spaces.
        prefix = leaf.prefix.expandtabs(8)
        value = leaf.value.expandtabs(8) if leaf.type == token.INDENT else leaf.value
        pieces += [prefix, value]
        origins += [0] * prefix.count("\n")
        if value.strip():  # a leaf that a fixer has made has no line
            origins[-1] = origins[-1] or leaf.lineno
        origins += [0] * value.count("\n")
    latest = 1
    return "".join(pieces), [latest := origin or latest for origin in origins]
