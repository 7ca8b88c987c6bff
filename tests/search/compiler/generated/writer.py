"""Writes expressions, statements and helpers of given types, by filling in templates.

A template's holes stand between backticks. Capitals are variables over types (`kinds.VARIABLES`).

    list[T]       an expression of that type
    int|T, U      the same, which may use the names `v` and `w` as values of those types
    @int  !int    one expression, or one variable, wherever the hole is repeated
    =table[T]     a constant of the module
    ~list[T]      one local variable that may be changed; it is made first if there is none
    fresh T       an expression whose value nothing else refers to
    let T  own T  a new variable for later statements to read, or to change as well
    block  loop   statements, or the body of a loop; `move` is one that gives a successor
    #  <  slice   a small number, a comparison, and the inside of a slice
    class R       the name of a record's class
"""

import itertools
import re
from dataclasses import dataclass, replace
from textwrap import indent

from tests.search.compiler.generated import expressions, kinds, statements
from tests.search.compiler.generated.kinds import BOOL, CLASSES, FIELDS, INT, MUTABLE, RECORDS

_HOLE = re.compile(r"`([^`]+)`")
_WORDS = re.compile(r"^(?:(?:let|own|fresh|class) |[@!=~])?")
_UNTYPED = ("v", "w", "#", "<", "slice", "block", "loop", "move")
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "|": "or", "@": "matmul"}
_CACHES = ("cache", "lru_cache(maxsize=None)", "lru_cache(maxsize=8)", "lru_cache(typed=True)")
_LONGEST = 150


class Unfit(Exception):
    """A template cannot be used here."""


@dataclass(frozen=True)
class Scope:
    """The text and type of what can be read, newest last, and of what may also be changed."""

    values: tuple = ()
    owned: tuple = ()
    in_loop: bool = False

    def plus(self, text, type_, owned=False):
        scope = self
        for field in kinds.fields_of(text, type_) if type_[0] in RECORDS else ():
            scope = scope.plus(*field)
        new = ((text, type_),)
        return replace(scope, values=scope.values + new, owned=self.owned + new * owned)


class Writer:
    """Writes one module. `move(scope, witnesses)` writes a statement that gives a successor."""

    def __init__(self, dice, move):
        self.dice, self.move = dice, move
        self.classes = {}  # type → its name, and the text of its methods
        self.definitions = []
        self.constants = []  # the name and the type of each
        self.rewrites = []  # statements that change a helper or a method
        self._numbers = itertools.count(1)

    def name(self, prefix):
        return f"{prefix}{next(self._numbers)}"

    def class_name(self, type_):
        if type_ not in self.classes:
            self.classes[type_] = self.name(type_[0].title()), ()
        return self.classes[type_][0]

    def literal(self, type_):
        return kinds.literal(self.dice, type_, self.class_name)

    def expression(self, type_, scope, depth):
        """Write an expression, if possible one that depends on the state."""
        if depth > 0:
            for _ in range(8):
                text = self._attempt(self._compound, type_, scope, depth)
                if text:
                    return f"({text})"
        found = [value for value in scope.values if value[1] == type_]
        if found and self.dice.random() < 0.9:
            return self.recent(found)[0]
        if depth == 0 and type_ != INT and (type_ == BOOL or self.dice.random() < 0.6):
            return self.expression(type_, scope, 0.5)
        return f"({self.literal(type_)})"

    def statement(self, templates, scope, depth):
        """Write a statement. Return it with the scope that follows it."""
        while True:
            template = self.dice.choice(templates)
            if written := self._attempt(self._statement, template, scope, depth):
                return written

    def block(self, scope, depth, is_loop=False):
        """Write the body of a branch or of a loop."""
        scope, lines, roll = (
            replace(scope, in_loop=scope.in_loop or is_loop),
            [],
            self.dice.random(),
        )
        if is_loop and self.dice.random() < 0.4:
            leave = self.dice.choice(("break", "continue"))
            lines.append(f"if {self.expression(BOOL, scope, 1)}: {leave}")
        known = len(scope.values)
        if roll < 0.15 and depth > 0:
            nested = statements.BRANCHES + ([] if scope.in_loop else statements.LOOPS)
            lines.append(self.statement(nested, scope, depth - 1)[0])
        elif roll < 0.6:
            text, scope = self.statement(statements.CHANGES, scope, 0)
            lines.append(text)
        if roll > 0.4 or scope.values[known:]:
            lines.append(self.move(scope, scope.values[known:]))
        return "\n".join(lines)

    def _attempt(self, write, *arguments):
        """Return what is written, or else None, forgetting whatever was defined for it."""
        classes, lists = dict(self.classes), (self.definitions, self.constants, self.rewrites)
        counts = list(map(len, lists))
        try:
            return write(*arguments)
        except Unfit:
            self.classes = classes
            for each, count in zip(lists, counts, strict=True):
                del each[count:]
            return None

    def recent(self, values):
        return self.dice.choices(values, range(2, len(values) + 2))[0]

    def _compound(self, type_, scope, depth):
        roll, text = self.dice.random(), None
        if roll < 0.07 and depth >= 1:
            text = self._call(type_, scope, depth - 1)
        elif type_[0] in RECORDS and roll > 0.3:
            text = self._record(type_, scope, depth - 1)
        else:
            table = expressions.CHOICES if roll < 0.22 else expressions.EXPRESSIONS
            table = expressions.UNGUARDED if 0.22 < roll < 0.225 else table
            rows = [row for row in table if kinds.matches(row[0], type_, {})]
            result, template = self.dice.choice(rows or expressions.CHOICES[:-3])
            kinds.matches(result, type_, bound := {})
            text = _Filling(self, template, bound, scope, depth - 1).text
        names = {re.match(r"\w+", value)[0] for value, _ in scope.values}
        if len(text) > _LONGEST or names.isdisjoint(re.findall(r"\w+", text)):
            raise Unfit
        return text

    def _statement(self, template, scope, depth):
        filling = _Filling(self, template, {}, scope, 1, depth)
        return "\n".join([*filling.before, filling.text]), filling.after

    def _record(self, type_, scope, depth):
        found = [text for text, other in scope.values if other == type_]
        if found and type_[0] in ("named", "frozen") and self.dice.random() < 0.6:
            at = self.dice.randrange(len(type_) - 1)
            change = f"{FIELDS[at]}={self.expression(type_[1 + at], scope, depth + 1)}"
            old = self.dice.choice(found)
            return (
                f"{old}._replace({change})" if type_[0] == "named" else f"replace({old}, {change})"
            )
        fields = [self.expression(part, scope, depth) for part in type_[1:]]
        return kinds.record(type_, fields, self.class_name)

    def _call(self, type_, scope, depth):
        """Define a helper, a method, a property or an operator, and write a use of it."""
        dice, name = self.dice, self.name("helper")
        argument, given = self.recent(scope.values)
        inner = Scope().plus("p", given).plus("n", INT)
        number = self.expression(INT, scope, depth)
        records = [value for value in scope.values if value[1][0] in CLASSES]
        if records and dice.random() < 0.7:
            return self._method(type_, *dice.choice(records), number)
        body = self.expression(type_, inner, 1)
        style = dice.choice(("plain", "default", "recursive", "recursive", "generator", "closure"))
        head, use = f"def {name}(p, n):\n    ", f"{name}({argument}, {number})"
        if style == "default":
            head = f"def {name}(p, *, n={self.literal(INT)}):\n    "
            use = dice.choice((f"{name}({argument})", f"{name}({argument}, n={number})"))
            self.rewrites.append(f"unwrap({name}).__kwdefaults__['n'] = {self.literal(INT)}")
        if style == "plain":
            other = f"lambda p, n: {self.expression(type_, inner, 1)}"
            self.rewrites.append(f"unwrap({name}).__code__ = ({other}).__code__")
        if style == "recursive":
            step = self.expression(type_, inner.plus("r", type_), 1)
            head += f"if n <= 0: return {body}\n    r = {name}(p, n - 1)\n    "
            body, use = kinds.bounded(step, type_) or step, f"{name}({argument}, {number} % 3)"
        if style == "generator":
            text = f"def {name}(p, m):\n    for n in range(m, m + 2): yield {body}"
            use = dice.choice((f"next({use})", f"list({use})[-1]"))
        elif style == "closure":
            text = f"def {name}(n):\n    return lambda p: {body}"
            use = f"{name}({number})({argument})"
        else:
            text = f"{head}return {body}"
            if not kinds.contains(("fixed", given, type_), MUTABLE) and dice.random() < 0.4:
                text = f"@{dice.choice(_CACHES)}\n{text}"
                self.rewrites[-1:] = [
                    each + dice.choice(("", f"\n{name}.cache_clear()"))
                    for each in self.rewrites[-1:]
                ]
        self.definitions.append(text)
        return use

    def _method(self, type_, text, owner, number):
        name, inner = self.name("method"), Scope().plus("self", owner)
        style = self.dice.choice(("property", "method", "operator"))
        body = self.expression(type_, inner if style == "property" else inner.plus("n", INT), 1)
        class_name, members = self.class_name(owner), self.classes[owner][1]
        head, use = f"def {name}(self, n)", f"{text}.{name}({number})"
        if style == "property":
            head, use = f"@property\ndef {name}(self)", f"{text}.{name}"
        elif style == "operator":
            sign = self.dice.choice(list(_OPERATORS))
            head, use = f"def __{_OPERATORS[sign]}__(self, n)", f"{text} {sign} {number}"
            if any(head in member for member in members):
                raise Unfit
        if style != "operator":
            other = f"lambda self, n=0: {self.literal(type_)}"
            other = f"property({other})" if style == "property" else other
            self.rewrites.append(f"{class_name}.{name} = {other}")
        self.classes[owner] = class_name, (*members, f"{head}:\n    return {body}")
        return use


class _Filling:
    """One use of a template: its `text`, the lines needed `before` it, and the scope `after` it."""

    def __init__(self, writer, template, bound, scope, depth, nesting=0):
        self.writer, self.dice, self.bound = writer, writer.dice, bound
        self.scope, self.depth, self.nesting = scope, depth, nesting
        self.before, self._new, self._same = [], [], {}
        holes = _HOLE.findall(template)
        self._bind(holes)
        for hole in holes:
            if hole[0] == "~":
                self._fill(hole)
        self.text = "\n".join(map(self._line, template.splitlines()))
        self.after = self.scope
        for variable in self._new:
            self.after = self.after.plus(*variable)

    def _bind(self, holes):
        """Choose the variables' types so that, where they can, holes take values in scope."""
        heads = [_WORDS.sub("", hole).partition("|")[0] for hole in holes]
        patterns = [kinds.parse(head) for head in heads if head not in _UNTYPED]
        for pattern in sorted(patterns, key=len, reverse=True):
            fitting = [v for v in self.scope.values if kinds.matches(pattern, v[1], {**self.bound})]
            if fitting and self.dice.random() < 0.9:
                kinds.matches(pattern, self.writer.recent(fitting)[1], self.bound)

    def _type(self, pattern):
        head = pattern[0]
        if head not in kinds.VARIABLES:
            return head, *map(self._type, pattern[1:])
        if head not in self.bound:
            self.bound[head] = kinds.random_type(self.dice, 0, kinds.VARIABLES[head])
        return self.bound[head]

    def _line(self, line):
        margin = " " * (len(line) - len(line.lstrip()) + 1)

        def filled(found):
            text = self._fill(found[1])
            is_body = found[1].startswith(("block", "loop", "move"))
            return "\n" + indent(text, margin) if is_body else text

        return _HOLE.sub(filled, line)

    def _fill(self, hole):
        if hole in ("v", "w") or hole[0] in "@!~":
            if hole not in self._same:
                self._same[hole] = self.writer.name(hole) if hole.isalpha() else self._write(hole)
            return self._same[hole]
        return self._write(hole)

    def _write(self, hole):
        writer, dice, scope = self.writer, self.dice, self.scope
        hole, _, names = hole.partition("|")
        if names:
            for name, part in zip("vw", kinds.parse(f"fixed[{names}]")[1:], strict=False):
                scope = scope.plus(self._fill(name), self._type(part))
        match hole:
            case "#":
                return str(dice.randint(1, 5))
            case "<":
                return dice.choice(("<", "<=", ">", ">=", "==", "!="))
            case "slice":
                at = writer.expression(INT, scope, -1)
                return dice.choice(
                    ("1:", ":-1", "::-1", "::2", "-2:", f":{at}", f"{at}:", f"1:{at}")
                )
            case "block" | "loop":
                return writer.block(scope, self.nesting, hole == "loop")
            case "move":
                return writer.move(scope)
        word = _WORDS.match(hole)[0]
        type_ = self._type(kinds.parse(hole.removeprefix(word)))
        match word.strip():
            case "class":
                return writer.class_name(type_)
            case "=":
                name = writer.name("TABLE")
                writer.definitions.append(f"{name} = {writer.literal(type_)}")
                writer.constants.append((name, type_))
                return name
            case "!":
                found = [value for value in scope.values if value[1] == type_]
                if not found:
                    raise Unfit
                return writer.recent(found)[0]
            case "let" | "own":
                self._new.append((writer.name("x"), type_, word == "own "))
                return self._new[-1][0]
            case "fresh":
                return self._fresh(type_, self.depth)
            case "~":
                return self._owned(type_)
        depth = self.depth if self.depth <= 0 or dice.random() < 0.6 else self.depth - 1
        return writer.expression(type_, scope, depth)

    def _fresh(self, type_, depth):
        text, kind = self.writer.expression(type_, self.scope, depth), type_[0]
        if kind not in MUTABLE:
            return text
        return f"copy({text})" if kind == "object" else f"{kind}({text})"

    def _owned(self, type_):
        found = [text for text, other in self.scope.owned if other == type_]
        if found:
            return self.dice.choice(found)
        if self.scope.owned and self.dice.random() < 0.9:
            raise Unfit  # A change to a variable that outlives the block shows more.
        name = self.writer.name("x")
        self.before.append(f"{name} = {self._fresh(type_, 0)}")
        self.scope = self.scope.plus(name, type_, owned=True)
        return name
