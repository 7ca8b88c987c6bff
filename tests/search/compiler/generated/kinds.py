"""Types, their values as source text, and patterns over them.

A type is a tuple of its kind and its parts, such as `("dict", ("name",), ("int",))`, which
templates spell `dict[name, int]`. A `word` has three letters, a `name` is one of a few strings, a
`big` is an int near or beyond 64 bits, and a `table` is a constant list of five items.
"""

import ast
from functools import cache

INT, BOOL = ("int",), ("bool",)
FIELDS = "abcde"
CLASSES = ("named", "frozen", "object")
RECORDS = ("fixed", *CLASSES)
MUTABLE = ("list", "set", "dict", "object")
NAMES = ("red", "green", "blue", "off", "Ré")

_EDGE_FLOATS = (0.0, 0.0, 0.0, 0.0, 5e-324, 1.5, 2.0**52 - 0.5, 2.0**52 + 1, 2.0**53, 1e16, 1e22)
_SCALARS = {
    **{"int": 14, "big": 1.5, "bool": 3, "float": 3, "complex": 1, "bytes": 1},
    **{"str": 3, "word": 1.5, "char": 2, "name": 2, "enum": 2, "intenum": 1.5},
}
_NESTED = {"fixed": 4, "tuple": 5, "frozenset": 3, "opt": 2, "named": 2, "frozen": 2}
_CHANGEABLE = {"list": 6, "set": 3, "dict": 4, "object": 3}
_UNORDERED = ("complex", "enum", "opt", "frozenset", "frozen", *MUTABLE)

# What each of a template's variables may not contain: any type, Equatable, Hashable, Ordered.
VARIABLES = {"T": (), "U": (), "E": ("object",), "H": MUTABLE, "K": MUTABLE, "O": _UNORDERED}


@cache
def parse(text):
    """Read a type or a pattern, such as `list[T]`."""

    def read(node):
        if isinstance(node, ast.Name):
            return (node.id,)
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return (node.value.id, *map(read, parts))

    return read(ast.parse(text.strip(), mode="eval").body)


def contains(type_, kinds):
    return type_[0] in kinds or any(contains(part, kinds) for part in type_[1:])


def matches(pattern, type_, bound):
    """Say whether a type fits a pattern, adding to `bound` what its variables stand for."""
    head = pattern[0]
    if head in VARIABLES:
        return not contains(type_, VARIABLES[head]) and bound.setdefault(head, type_) == type_
    return (
        head == type_[0]
        and len(pattern) == len(type_)
        and all(matches(*pair, bound) for pair in zip(pattern[1:], type_[1:], strict=True))
    )


def random_type(dice, depth, without=MUTABLE):
    weights = _SCALARS if depth == 0 or dice.random() < 0.4 else _NESTED | _CHANGEABLE
    kinds = [kind for kind in weights if kind not in without]
    (kind,) = dice.choices(kinds, [weights[kind] for kind in kinds])
    if kind in _SCALARS:
        return (kind,)
    if kind in ("set", "frozenset"):
        return kind, random_type(dice, depth - 1, (*without, *MUTABLE))
    if kind == "dict":
        return kind, random_type(dice, 0), random_type(dice, depth - 1, without)
    count = dice.choice((2, 2, 3)) if kind in RECORDS else 1
    return kind, *(random_type(dice, depth - 1, without) for _ in range(count))


def literal(dice, type_, class_name):
    """Write a random value. The ranges are narrow, so that look-ups often find something."""
    kind, *parts = type_

    def one(part):
        return literal(dice, part, class_name)

    def some(least=0, most=4):
        return "".join(f"{one(parts[0])}, " for _ in range(dice.randint(least, most)))

    def letters(count):
        return "".join(dice.choices("aaabbbc.#1 Z", k=count))

    match kind:
        case "int":
            return str(dice.randint(0, 4) if dice.random() < 0.6 else dice.randint(-9, 30))
        case "big":
            edge = dice.choice((0, 2**31, 2**32, 2**53, 2**62, 2**63, 2**63, 2**64, 2**70))
            return str(dice.choice((1, 1, -1)) * edge + dice.randint(-2, 2))
        case "bool":
            return dice.choice(("True", "False"))
        case "float" if dice.random() < 0.35:
            return dice.choice(("", "-")) + repr(dice.choice(_EDGE_FLOATS))
        case "float":
            return repr(dice.randint(-8, 20) / dice.choice((1, 2, 4, 10)))
        case "complex":
            return f"complex({', '.join(dice.choices(('-2', '-1', '-0.0', '0', '1', '3'), k=2))})"
        case "str" | "word" | "char":
            return repr(letters({"word": 3, "char": 1}.get(kind, dice.randint(0, 5))))
        case "name":
            return repr(dice.choice(NAMES))
        case "bytes":
            return repr(bytes(dice.choices((0, 1, 2, 97, 98, 255), k=dice.randint(0, 4))))
        case "enum":
            return "Suit." + dice.choice(("CLUB", "HEART", "SPADE"))
        case "intenum":
            return "Level." + dice.choice(("LOW", "MID", "HIGH"))
        case "opt":
            return "None" if dice.random() < 0.35 else one(parts[0])
        case "tuple":
            return f"({some()})"
        case "list":
            return f"[{some()}]"
        case "table":
            return f"[{some(5, 5)}]"
        case "set" | "frozenset":
            items = some()
            if kind == "set" and items:
                return f"{{{items}}}"
            return f"{kind}({f'{{{items}}}' if items else ''})"
        case "dict":
            pairs = (f"{one(parts[0])}: {one(parts[1])}" for _ in range(dice.randint(0, 4)))
            return f"{{{', '.join(pairs)}}}"
        case "defaultdict":
            factory = {"int": "int", "list": "list", "set": "set"}.get(parts[1][0])
            return f"defaultdict({factory or 'lambda: ' + one(parts[1])}, {one(('dict', *parts))})"
        case "array":
            dtype = dice.choice(("int64", "int32", "int8", "uint8", "float64", "bool"))
            rows = [[dice.choice((0, 0, 1, 2, 7, 100)) for _ in range(4)] for _ in range(3)]
            return f"np.array({rows}, dtype='{dtype}', order='{dice.choice('CCF')}')"
    return record(type_, map(one, parts), class_name)


def record(type_, fields, class_name):
    """Write a fixed tuple or an object, from the text of its fields."""
    return f"{'' if type_[0] == 'fixed' else class_name(type_)}({', '.join(fields)},)"


def fields_of(text, type_):
    """List the text and the type of each field of a record."""
    return [
        (f"{text}[{at}]" if type_[0] == "fixed" else f"{text}.{FIELDS[at]}", part)
        for at, part in enumerate(type_[1:])
    ]


def frozen(text, type_, depth=0):
    """Write a hashable value that stands for a changeable one, as a `key` would."""
    if not contains(type_, MUTABLE):
        return text
    kind, item = type_[0], f"x{depth}"
    if kind in RECORDS:
        return f"({', '.join(frozen(*field, depth) for field in fields_of(text, type_))})"
    if kind == "opt":
        return f"(None if {text} is None else {frozen(text, type_[1], depth)})"
    if kind == "set":
        return f"frozenset({text})"
    inner = frozen(item, type_[-1], depth + 1)
    if kind == "dict":
        pairs = f"(k{depth}, {inner}) for k{depth}, {item} in {text}.items()"
        pairs = f"{text}.items()" if inner == item else pairs
        return (
            f"frozenset({pairs})" if contains(type_, _UNORDERED[:5]) else f"tuple(sorted({pairs}))"
        )
    return f"tuple({text})" if inner == item else f"tuple({inner} for {item} in {text})"


def bounded(text, type_):
    """Write a value cut down so that it cannot grow from move to move, or return None."""
    kind = type_[0]
    if kind in ("bool", "word", "char", "name", "enum", "intenum"):
        return text
    if kind in ("tuple", "list", "set", "frozenset") and len(type_[1]) == 1:
        item = bounded("y", type_[1])
        items = f"({text})[:5]" if kind in ("tuple", "list") else f"({text})"
        return items if item == "y" else item and f"{kind}({item} for y in {items})"
    return {
        "int": f"({text}) % 41 - 9",
        "big": f"({text}) % (2**64 + 13)",
        "str": f"({text})[:6]",
        "bytes": f"({text})[:6]",
    }.get(kind)
