"""Turns a seed into a module of rules, and into states for it."""

import ast
import linecache
import random
import re
import sys
import types
from textwrap import indent

from tests.search.compiler.changes import CHANGES
from tests.search.compiler.generated import kinds, statements
from tests.search.compiler.generated.changes import changes_for
from tests.search.compiler.generated.kinds import FIELDS, INT, MUTABLE
from tests.search.compiler.generated.writer import Scope, Writer

_MOST_LINES, _MOST_CHARACTERS = 20, 1500
_PREAMBLE = {
    **{name: f"import {name}" for name in ("hashlib", "math", "operator")},
    "np": "import numpy as np",
    **{
        name: f"from {module} import {name}"
        for module, names in {
            "collections": "ChainMap Counter UserDict UserList defaultdict deque namedtuple",
            "copy": "copy deepcopy",
            "dataclasses": "dataclass replace",
            "functools": "cache lru_cache reduce",
            "heapq": "heappop heappush",
            "inspect": "unwrap",
            "itertools": "accumulate chain combinations groupby islice pairwise permutations"
            " product takewhile",
            "tests.search.compiler.changes": "plant",
            "typing": "NamedTuple",
        }.items()
        for name in names.split()
    },
    "Suit": "import enum\nclass Suit(enum.Enum): CLUB, HEART, SPADE = 'chs'",
    "Level": "import enum\nclass Level(enum.IntEnum): LOW, MID, HIGH = range(3)",
    "turned": "import functools\nturned = functools.cache(lambda z: [z * 1j, z * -1j])",
    "LOCAL": "import threading\nLOCAL = threading.local()\nLOCAL.n = 3",
}


class Rules:
    """The `source` of one small module with `start`, `moves`, `change` and perhaps `key`.

    Its states cannot grow for ever. Either they are of a simple type and each successor is cut
    down, or they are records whose first field counts the moves that are left. `change` changes
    something that the rules read. Some call a function that is `planted` from the table of changes.
    """

    def __init__(self, seed):
        self.seed, self._dice = seed, random.Random(seed)
        self._has_trap = self._dice.random() < 0.1
        self._is_planted = self._dice.random() < 0.35
        self._type = self._state_type()
        while True:
            self._writer = Writer(self._dice, self._move)
            moves = self._moves()
            rules = "\n".join([*self._writer.definitions, moves])
            if len(_tidy(moves).splitlines()) <= _MOST_LINES and len(rules) <= _MOST_CHARACTERS:
                break
        self._declare(self._type)
        change = indent(changes_for(self._writer, rules), "    ")
        if self._is_planted:
            rules += f"\nplanted, change_planted = plant({self._dice.choice(list(CHANGES))!r})"
        rules += f"\ndef change():\n{change}\nstart = {self._state(self._dice)}\n{self._key()}"
        text = "\n".join([*(self._class(type_) for type_ in self._writer.classes), rules])
        used = {*re.findall(r"\w+", text)}
        used |= {"Suit"} if kinds.contains(self._type, ["enum"]) else set()
        used |= {"Level"} if kinds.contains(self._type, ["intenum"]) else set()
        self.source = _tidy("\n".join([*(_PREAMBLE[n] for n in _PREAMBLE if n in used), text]))

    def load(self):
        """Run the source as a module, whose lines tracebacks and refusals can quote."""
        module = types.ModuleType(f"generated_{self.seed}")
        module.__file__ = name = f"{module.__name__}.py"
        linecache.cache[name] = len(self.source), None, self.source.splitlines(True), name
        sys.modules[module.__name__] = module
        exec(compile(self.source, name, "exec"), vars(module))
        return module

    def states(self, module, count):
        """Return random states of the right type, whether or not they can be reached."""
        dice = random.Random(f"states {self.seed}")
        return [eval(self._state(dice), vars(module)) for _ in range(count)]

    def _state_type(self):
        dice = self._dice
        without = () if dice.random() < 0.3 else MUTABLE
        if dice.random() < 0.2:
            while not kinds.bounded("s", type_ := kinds.random_type(dice, 1, without)):
                pass
            if type_[0] not in ("bool", "char", "name", "enum", "intenum"):
                return type_
        kind = dice.choice(["fixed", "fixed", *(k for k in kinds.RECORDS if k not in without)])
        parts = [kinds.random_type(dice, dice.choice((1, 1, 2)), without) for _ in range(2)]
        return kind, INT, INT, *parts[: dice.randint(1, 2)]

    def _state(self, dice):
        name = self._writer.class_name
        if self._type[0] not in kinds.RECORDS:
            return kinds.literal(dice, self._type, name)
        fields = [kinds.literal(dice, part, name) for part in self._type[2:]]
        return kinds.record(self._type, [str(dice.randint(1, 2)), *fields], name)

    def _moves(self):
        dice, writer, type_ = self._dice, self._writer, self._type
        self._is_generator = dice.random() < 0.7
        lines, scope = [] if self._is_generator else ["found = []"], Scope()
        if type_[0] in kinds.RECORDS:
            self._fields = kinds.fields_of("state", type_)
            if type_[0] in ("fixed", "named") and dice.random() < 0.7:
                self._fields = list(zip(FIELDS, type_[1:], strict=False))
                lines.append(f"{', '.join(name for name, _ in self._fields)} = state")
            else:
                scope = Scope((("state", type_),))
            lines.append(f"if {self._fields[0][0]} <= 0: return {'' if self._is_generator else []}")
            for field in self._fields[1:]:
                scope = scope.plus(*field)
        else:
            scope = scope.plus("state", type_)
            lines.append(f"n = {writer.expression(INT, scope, 1)}")
            scope = scope.plus("n", INT)
        tables = [statements.STEPS, statements.CHANGES, statements.BRANCHES, statements.LOOPS]
        chosen = dice.choices(tables, (4, 2, 2, 3), k=dice.randint(1, 3))
        if chosen[0] in tables[2:] and dice.random() < 0.5:
            chosen.append(statements.CHANGES)  # Gives the block something to change.
        if self._is_planted:
            lines.append(f"m = planted({writer.expression(INT, scope, 0)} % 12)")
            scope = scope.plus("m", INT)
        known = len(scope.values)
        for table in [statements.TRAPS] * self._has_trap + sorted(chosen, key=tables.index):
            text, scope = writer.statement(table, scope, 1)
            lines.append(text)
        witnesses = scope.values[known:] + (("m", INT),) * self._is_planted
        lines.append(self._move(scope, witnesses, is_last=True))
        lines += [] if self._is_generator else ["return found"]
        return "def moves(state):\n" + indent("\n".join(lines), "    ")

    def _move(self, scope, witnesses=(), is_last=False):
        """Write a move. Its successor depends on some `witnesses`, so that a wrong one shows."""
        dice, writer, type_ = self._dice, self._writer, self._type
        if type_[0] in kinds.RECORDS:
            fields = [f"{self._fields[0][0]} - 1", *(text for text, _ in self._fields[1:])]
            for at in dice.sample(range(1, len(fields)), dice.randint(1, 2)):
                fields[at] = writer.expression(type_[1 + at], scope, dice.choice((1, 1, 2)))
            for text, found in witnesses[-3:]:
                if found in type_[3:]:
                    fields[type_.index(found, 3) - 1] = text
                else:
                    fields[1] += f" + {_digest(text, found)}"
            after = kinds.record(type_, fields, writer.class_name)
        else:
            after = writer.expression(type_, scope, 2)
            if witnesses:
                digest = " + ".join(_digest(*witness) for witness in witnesses[-3:])
                after = f"{after} if ({digest}) % 3 else {writer.expression(type_, scope, 0)}"
            after = kinds.bounded(f"({after})", type_)
        if scope.owned and not is_last and kinds.contains(type_, MUTABLE):
            after = f"deepcopy({after})"  # It is not for rules to change a state that they gave.
        return f"yield {after}" if self._is_generator else f"found.append({after})"

    def _key(self):
        type_, roll = self._type, self._dice.random()
        if not kinds.contains(type_, MUTABLE):
            drops_a_field = roll < 0.1 and type_[0] in kinds.RECORDS
            kept = ", ".join(text for text, _ in kinds.fields_of("state", type_)[1:])
            return f"def key(state): return {kept}" if drops_a_field else ""
        plain = ("fixed", "list", "tuple", "int", "bool", "opt")
        if roll < 0.5 and set(re.findall(r"\w+", str(type_))) <= set(plain):
            return "key = str"
        return f"def key(state): return {kinds.frozen('state', type_)}"

    def _declare(self, type_):
        if type_[0] in kinds.CLASSES:
            self._writer.class_name(type_)
        for part in type_[1:]:
            self._declare(part)

    def _class(self, type_):
        name, members = self._writer.classes[type_]
        names = list(FIELDS[: len(type_) - 1])
        body, roll = [f"{field}: object" for field in names], self._dice.random()
        if type_[0] == "named":
            if roll < 0.4 and not members:
                return f"{name} = namedtuple('{name}', {names})"
            head = f"class {name}(NamedTuple):"
        elif type_[0] == "frozen":
            head = f"@dataclass(frozen=True, slots={roll < 0.3})\nclass {name}:"
        elif roll < 0.3:
            head = f"@dataclass\nclass {name}:"
        else:
            head, body = f"class {name}:", [f"__slots__ = {tuple(names)}"] * (roll < 0.5)
            stores = "; ".join(f"self.{field} = {field}" for field in names)
            body.append(f"def __init__(self, {', '.join(names)}): {stores}")
        return head + "\n" + indent("\n".join([*body, *members]), "    ")


def _digest(text, type_, depth=0):
    """Write an int that changes with almost any change to a value."""
    kind, at, item = type_[0], f"i{depth}", f"z{depth}"
    if kind in kinds.RECORDS:
        return " + 3 * ".join(f"({_digest(*f, depth)})" for f in kinds.fields_of(text, type_))
    if kind == "opt":
        return f"(-1 if {text} is None else {_digest(text, type_[1], depth)})"
    if kind == "dict":
        return _digest(f"{text}.items()", ("list", ("fixed", *type_[1:])), depth)
    if kind in ("set", "frozenset"):
        return f"sum(1 + {_digest(item, type_[1], depth + 1)} for {item} in {text})"
    if kind in ("tuple", "list", "str", "word", "name", "bytes"):
        part = type_[1] if type_[1:] else INT if kind == "bytes" else ("char",)
        inner = _digest(item, part, depth + 1)
        return f"sum({at} * (1 + {inner}) for {at}, {item} in enumerate({text}, 1))"
    return {
        "big": f"{text} % 1009",
        "float": f"int({text} * 16 % 1009 + math.copysign(2, {text}))",
        "complex": f"int({text}.real + 7 * {text}.imag + math.copysign(2, {text}.imag))",
        "char": f"ord({text})",
        "enum": f"ord({text}.value)",
    }.get(kind, text)


def _tidy(source):
    return ast.unparse(ast.parse(source)) + "\n"
