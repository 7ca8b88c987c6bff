"""Writes statements that change what a module's rules read, for the second phase of a trial."""

import re
from textwrap import indent

from tests.search.compiler.generated import kinds
from tests.search.compiler.generated.kinds import INT, MUTABLE

_SHADOWS = {
    "abs": "lambda x: x",
    "len": "lambda x: sum(1 for _ in x) + 1",
    "max": "__builtins__['min']",
    "min": "__builtins__['max']",
    "any": "__builtins__['all']",
    "reversed": "iter",
    "sum": "lambda items: 1",
}
_HABITS = ("__len__ = lambda self: 0", "__bool__ = lambda self: False")
_EQUALS = {"int": "bool(x) if x in (0, 1) else x", "bool": "int(x)", "float": "-x"}


def changes_for(writer, rules):
    """Write the body of a function that changes a few of the things that some rules use."""
    dice = writer.dice
    found = [
        *(_of_constant(writer, name, type_) for name, type_ in writer.constants * 2),
        *writer.rewrites,
        *(f"{name}.{dice.choice(_HABITS)}" for name, _ in list(writer.classes.values())),
        *(
            f"globals()['{name}'] = {shadow}"
            for name, shadow in _SHADOWS.items()
            if re.search(rf"\b{name}\(", rules)
        ),
    ]
    chosen = dice.sample(found, min(len(found), dice.choice((1, 1, 2))))
    # One change is the sharper test, as any that is seen has all the rules translated again.
    return "change_planted()" if "planted(" in rules else "\n".join(chosen) or "pass"


def _of_constant(writer, name, type_):
    if writer.dice.random() < 0.1:
        return f"globals()['{name}'] = {writer.literal(type_)}"
    return _in_place(writer, name, type_)


def _each(writer, values, type_, depth):
    inner = _in_place(writer, f"y{depth}", type_, depth + 1)
    return f"for y{depth} in {values}:\n{indent(inner, '    ')}"


def _in_place(writer, text, type_, depth=0):
    """Write a change to a value, or to any part of it, that leaves the value the same object."""
    dice, (kind, *parts), new = writer.dice, type_, writer.literal
    if kind in kinds.RECORDS:
        fields = kinds.fields_of(text, type_)
        at = dice.randrange(len(fields))
        if kind in ("object", "frozen") and dice.random() < 0.7:
            return f"object.__setattr__({text}, '{kinds.FIELDS[at]}', {new(parts[at])})"
        return _in_place(writer, *fields[at], depth)
    if kind == "array":
        return dice.choice(
            (f"{text}[{new(INT)} % 3] = 1", f"{text}[:] = np.where({text}, {text}, -0.0)")
        )
    if kind == "opt":
        return _each(writer, f"[{text}] * ({text} is not None)", parts[0], depth)
    is_deep = parts and kinds.contains(parts[-1], (*MUTABLE, "frozen", "table"))
    if is_deep and (kind == "tuple" or dice.random() < 0.7) and kind not in ("set", "frozenset"):
        return _each(writer, f"{text}.values()" if "dict" in kind else text, parts[-1], depth)
    if kind in ("table", "list") and parts[0][0] in _EQUALS and dice.random() < 0.3:
        return f"{text}[:] = [{_EQUALS[parts[0][0]]} for x in {text}]"
    match kind:
        case "table":
            ways = "[1:3] = {0}, {1}", ".reverse()"
        case "list":
            ways = ".append({0})", ".append({0})", "[:1] = [{0}]", ".clear()"
        case "set":
            ways = ".update([{0}, {1}])", ".update([{0}, {1}])", ".clear()"
        case "dict" | "defaultdict":
            turn = f".update([(k, {text}.pop(k)) for k in list({text})[:1]])"
            ways = "[{0}] = {1}", ".update(dict.fromkeys([{0}, *" + text + "], {1}))", turn
            if kind == "defaultdict" and dice.random() < 0.5:
                return f"{text}.clear()\n{text}.default_factory = lambda: {new(parts[1])}"
        case _:
            return "pass"
    return text + dice.choice(ways).format(new(parts[0]), new(parts[-1]))
