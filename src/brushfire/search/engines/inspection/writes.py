"""The names of what rules may fill as they run, such as a memo. They are told from the bytecode."""

import dis
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from brushfire.search.engines.inspection.fingerprint import Fingerprint

_FILLING = {"add", "append", "extend", "setdefault", "update", "__setitem__"}
_BUILDERS = ("__init__", "__new__", "__post_init__")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_LASTING = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR")


def cached_names(rules: Fingerprint) -> set[str]:
    """Return the attributes that a `cached_property` fills."""
    members = (item for cls in rules.classes for item in vars(cls).items())
    return {name for name, member in members if isinstance(member, cached_property)}


def written_names(rules: Fingerprint) -> set[str]:
    """Return the variables and attributes that some code sets, or whose contents it adds to."""
    names = cached_names(rules)
    for code in rules.codes:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname == "STORE_SUBSCR":
                names.update(_holders(steps, _before_operand(steps, at)))
            elif step.opname in _ATTRIBUTES and step.argval in _FILLING:
                names.update(_holders(steps, at - 1))
            elif (
                step.opname == "STORE_GLOBAL"
                or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
                or (step.opname == "STORE_ATTR" and code.co_name not in _BUILDERS)
            ):
                names.add(step.argval)
    return names


def numbers_things(rules: Fingerprint) -> bool:
    """Tell whether rules may number what they meet, by a counter or the size of a growing table."""
    written = written_names(rules)
    for code in rules.codes:
        loads = [step for step in dis.get_instructions(code) if step.opname.startswith("LOAD_")]
        for function, first, second in zip(loads, loads[1:], [*loads[2:], None], strict=False):
            if function.argval != "len":
                continue
            table = second if first.argval == "self" else first
            is_factory = code.co_name == "<lambda>" and not code.co_argcount  # of a defaultdict
            if table and table.opname in _LASTING and (table.argval in written or is_factory):
                return True
    return any(isinstance(thing, count) for thing in rules.objects)


def _before_operand(steps: Sequence[dis.Instruction], at: int) -> int:
    """Return the last step before those that compute the top operand of the step `at`."""
    # From Python 3.14, `tuple(x for x in xs)` is two paths, of which we must count only one.
    branches = {step.argval: i for i, step in enumerate(steps[:at]) if "POP_JUMP" in step.opname}
    pushed = 0
    while at > 0 and pushed < 1:
        at = min(branches.get(steps[at].offset, at - 1), at - 1)
        pushed += dis.stack_effect(steps[at].opcode, steps[at].arg, jump=False)
    return at - 1 + (pushed > 1)  # one step may load both operands


def _holders(steps: Sequence[dis.Instruction], at: int) -> Iterator[str]:
    """Yield the name of what a step loads, or of the table that it takes a row from."""
    step = steps[at]
    if at > 0 and (step.opname == "BINARY_SUBSCR" or step.argrepr == "[]"):
        yield from _holders(steps, _before_operand(steps, at))
    elif step.opname.startswith("LOAD_") and step.opname != "LOAD_CONST":
        loaded = step.argval if isinstance(step.argval, tuple) else [step.argval]
        yield from (each for each in loaded if isinstance(each, str))  # others are small constants
