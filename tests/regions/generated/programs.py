"""Writes a random program."""

import random
import re
from collections import defaultdict

from tests.regions.generated import world

_CACHES = ["", "", "@cache", "@lru_cache(maxsize=3)", "@lru_cache(None, typed=True)", "@lru_cache"]
_ERRORS = [
    *("Found as error", "(KeyError, IndexError)", "Exception", "ValueError", "LookupError", ""),
    "(Found, LookupError, ValueError, TypeError, queue.Empty)",
]
_LOOPS = [
    *("range({r})", "range(1, {r} + 4, 2)", "[3, 1, 4, 1, 5]", "list(range({r}))", "{{5, 13, 21}}"),
    *("map(abs, range(-2, {r}))", "numbers({r})"),
]
_NUMBERS = """\
def numbers(count):
    if count > 0:
        yield count
        yield from numbers(count - 2)
"""


def _indented(lines):
    return [f"    {line}" for line in lines]


class Program:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self._things = dice.sample(world.THINGS, dice.randint(1, 3))
        self._names = ["n", *(name for each in self._things for name in each.names.split())]
        self._forms = defaultdict(list)
        for gives in (world.BASIC, *(each.gives for each in self._things for _ in range(2))):
            for letter, forms in gives.items():
                self._forms[letter] += forms.split(" | ")
        self._functions, self._cached, self._count = [], [], 0
        self._is_in_main = dice.random() < 0.45
        self.source = self._whole()

    def _filled(self, template, depth=0):
        def hole(match):
            if match[0] in ("{{", "}}"):
                return match[0][0]
            if match[1] == "r":
                return str(self.dice.randint(2, 9))
            forms = self._forms[match[1]]
            plain = [each for each in forms if not re.search(r"\{[ib]\}", each)]
            return self._filled(self.dice.choice(plain if depth > 1 else forms), depth + 1)

        return re.sub(r"\{([a-z])\}|\{\{|\}\}", hole, template)

    def _name(self, stem):
        self._count += 1
        return f"{stem}{self._count}"

    def _simple(self):
        dice = self.dice
        if self._functions and dice.random() < 0.25:
            call = (
                f"{dice.choice(self._functions)}({dice.choice(['2', 'n % 3', '1, extra=n % 2'])})"
            )
            return dice.choice([f"n = (n + {call}) % 50", f"print({call})", call])
        statements = (
            world.ANYWHERE if dice.random() < 0.25 else dice.choice(self._things).statements
        )
        return self._filled(dice.choice(statements.split(" ; ")))

    def _block(self, depth, in_loop, in_function, count=None):
        count = count or self.dice.randint(1, 3)
        return [line for _ in range(count) for line in self._statement(depth, in_loop, in_function)]

    def _statement(self, depth, in_loop, in_function):
        dice, chance = self.dice, self.dice.random() if depth < 2 else 1

        def inner(is_loop=in_loop):
            return _indented(self._block(depth + 1, is_loop, in_function))

        if chance < 0.12:
            return self._loop(depth, in_function)
        if chance < 0.24:
            rest = ["else:", *inner()] if dice.random() < 0.3 else []
            return [self._filled("if {b}:"), *inner(), *rest]
        if chance < 0.34:
            return self._try(inner)
        if chance < 0.46:
            ends = [*["break", "continue"] * in_loop, *["return n"] * in_function]
            ends += dice.sample(world.SELDOM.split(" ; "), 2)
            return [self._filled(f"if n % 11 == {dice.randrange(11)}: {dice.choice(ends)}")]
        line = self._simple()
        may_fail = re.search(r"pop|remove|del |\[|get_nowait|next\(", line)
        if may_fail and dice.random() < 0.7:
            return ["try:", f"    {line}", f"except {_ERRORS[-1]}:", "    n = (n + 2) % 50"]
        return [line]

    def _try(self, inner):
        error = self.dice.choice(_ERRORS)
        shown = ["    print(error, error.what, error.args)"] * ("as" in error)
        handler = [f"except {error}:", *shown, *inner()]
        endings = [handler, handler, ["finally:", f"    {self._simple()}"]]
        return ["try:", *inner(), *self.dice.choice(endings)]

    def _loop(self, depth, in_function, count=None):
        dice, name = self.dice, self._name("turn")
        body = self._block(depth + 1, True, in_function, count)
        body.insert(0, f"n = (n * 3 + {name}) % 50")
        if (chance := dice.random()) < 0.35:
            head = [f"{name} = 0", self._filled(f"while {name} < {{r}} + 3:"), f"    {name} += 1"]
        elif chance < 0.45:
            head = [f"for {name}, letter in enumerate('abcdef', 2):"]
        else:
            head = [self._filled(f"for {name} in {dice.choice(_LOOPS)}:")]
        rest = ["else:", f"    {self._simple()}"] if dice.random() < 0.2 else []
        return [*head, *_indented(body), *rest]

    def _function(self):
        name, cache = self._name("work"), self.dice.choice(_CACHES)
        body = [f"{'nonlocal' if self._is_in_main else 'global'} {', '.join(self._names)}"]
        body += ["if depth <= 0:", "    return extra + 1", *self._block(1, False, True)]
        again = ["{0}(depth - 1)", "sum({0}(e) for e in range(depth))", "{0}(depth - 1, extra=2)"]
        body += [f"result = {self.dice.choice(again).format(name)}"]
        body += [*self._block(1, False, True, 1), "return result + depth"]
        self._functions.append(name)
        self._cached += [name] * bool(cache)
        return [*[cache] * bool(cache), f"def {name}(depth, extra=0):", *_indented(body)]

    def _whole(self):
        dice, is_in_main = self.dice, self._is_in_main
        body = [f"n = {dice.randrange(50)}", *(dice.choice(each.made) for each in self._things)]
        for _ in range(dice.choice([0, 1, 1, 2])):
            body += self._function()
        body += ["n += len(sys.argv[1:]) + id(n) * 0"] * (dice.random() < 0.4)
        body += self._loop(0, is_in_main, dice.randint(3, 6))
        body += self._block(0, False, is_in_main, dice.randint(1, 2))
        shown = [name for name in (*self._names, *self._cached) if dice.random() < 0.9]
        ending = [f"print(dump({', '.join(shown)}))"]
        if (chance := dice.random()) < 0.3:
            at = next(i for i, line in enumerate(body) if re.match(r"(for|while) ", line))
            body[at:] = ["try:", *_indented(body[at:]), "finally:", *_indented(ending)]
        elif chance < 0.85:
            body += ending
        lines = ["def main():", *_indented(body), "print(main())"] if is_in_main else body
        return "\n".join(
            [world.PRELUDE + _NUMBERS + "from tests.regions.dumps import dump", *lines, ""]
        )
