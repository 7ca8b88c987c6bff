"""A function's bytecode as a small instruction set that is the same on every Python version.

Bytecode rather than source, because it is always there (in a shell, a notebook or `exec`) and is
always what Python would really run.
"""

import dis
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from types import CodeType
from typing import Any

VERSION = sys.version_info[:2]
NEWEST_VERSION = (3, 15)

_IGNORED = {
    *("NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "NOT_TAKEN", "COPY_FREE_VARS", "KW_NAMES"),
    *("TO_BOOL", "GET_YIELD_FROM_ITER"),
}
_WITH_NUMBER = {
    **dict.fromkeys(("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_CLOSURE"), "load"),
    "STORE_FAST": "store",
    "DELETE_FAST": "delete",
    "LOAD_FAST_AND_CLEAR": "take",
    "MAKE_CELL": "make_cell",
    "LOAD_DEREF": "load_cell",
    "STORE_DEREF": "store_cell",
    "IS_OP": "identical",
    "CONTAINS_OP": "contains",
    "SET_FUNCTION_ATTRIBUTE": "equip_function",
    **{
        name: name.lower()
        for name in (
            *("COPY", "SWAP", "BUILD_SLICE", "BUILD_TUPLE", "BUILD_LIST", "BUILD_SET", "BUILD_MAP"),
            *("BUILD_CONST_KEY_MAP", "LIST_APPEND", "LIST_EXTEND", "SET_ADD", "SET_UPDATE"),
        )
    },
}
_POP, _NONE, _NULL = ("pop", None), ("const", None), ("null", None)
_ITERATOR_SLOTS = 2 if VERSION >= (3, 15) else 1
_PLAIN: dict[str, list[tuple[str, Any]]] = {
    "POP_TOP": [_POP],
    "PUSH_NULL": [_NULL],
    "RETURN_GENERATOR": [_NONE],
    "GET_ITER": [_NULL] * (_ITERATOR_SLOTS - 1),
    "POP_ITER": [_POP] * _ITERATOR_SLOTS,
    "END_FOR": [_POP] if VERSION == (3, 12) else [],
    "END_SEND": [],
    "UNARY_NOT": [("unary", "not")],
    "UNARY_NEGATIVE": [("unary", "-")],
    "UNARY_INVERT": [("unary", "~")],
    "UNARY_POSITIVE": [("unary", "+")],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "+")],
    "LIST_TO_TUPLE": [("to_tuple", None)],
    "INTRINSIC_LIST_TO_TUPLE": [("to_tuple", None)],
    "BINARY_SUBSCR": [("binary", "[]")],
    "BINARY_SLICE": [("build_slice", 2), ("binary", "[]")],
    "STORE_SUBSCR": [("store_item", None)],
    "STORE_SLICE": [("build_slice", 2), ("store_item", None)],
    "DELETE_SUBSCR": [("delete_item", None)],
    "YIELD_VALUE": [("give", None)],
    "RETURN_VALUE": [("return", None)],
    "RAISE_VARARGS": [("raise", None)],
    "RERAISE": [("raise", None)],
}
_SIDE_EFFECT = "changes something outside the function, which compiled rules would not do"
_TEXT = "builds text: keep words for describe and draw"
_REASONS = {
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR"), _SIDE_EFFECT),
    **dict.fromkeys(("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE"), _TEXT),
    **dict.fromkeys(("MAP_ADD", "DICT_UPDATE"), "builds a dict: use a list, or a constant dict"),
    "DICT_MERGE": "passes ** arguments: name them",
    "IMPORT_NAME": "imports a module: move the import out of the function",
    "MATCH_SEQUENCE": "matches a sequence pattern: use if and unpacking",
}


@dataclass(frozen=True)
class Op:
    """One instruction. `target` is the index at which a jump, a branch or a spent loop goes on."""

    name: str
    argument: Any
    line: int
    target: int | None = None


@dataclass(frozen=True)
class Routine:
    """A function's instructions, with what the translator must know about their flow.

    `slots` names the local variables, cells included. `loop_ends` maps the head of each loop to its
    last instruction. `live[i]` holds the slots that may still be read from instruction `i` on.
    """

    ops: list[Op]
    slots: list[str]
    labels: frozenset[int]
    loop_ends: dict[int, int]
    live: list[frozenset[int]]


@lru_cache(maxsize=256)
def routine_of(code: CodeType, _filename: str) -> Routine:
    """Read a code object. Code compares without its file's name, so the cache needs that too."""
    ops = _read(code)
    _shorten_raising(ops)
    reachable = _reachable(ops)
    loop_ends: dict[int, int] = {}
    for at in sorted(reachable):
        if (target := ops[at].target) is not None and target <= at:
            loop_ends[target] = at
    for head in sorted(loop_ends, reverse=True):  # a `while` has two heads, whose loops overlap
        for inner in sorted(loop_ends):
            if head < inner <= loop_ends[head]:
                loop_ends[head] = max(loop_ends[head], loop_ends[inner])
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    labels = {op.target for op in ops if op.target is not None}
    labels |= {at for at, op in enumerate(ops) if op.name == "loop"}
    slots = [*code.co_varnames, *cells, *code.co_freevars]
    return Routine(ops, slots, frozenset(labels), loop_ends, _liveness(ops, reachable))


def _read(code: CodeType) -> list[Op]:
    ops: list[Op] = []
    index_at: dict[int, int] = {}
    line, keywords = code.co_firstlineno, ()
    for raw in dis.get_instructions(code):
        index_at[raw.offset] = len(ops)
        line = (raw.positions and raw.positions.lineno) or line
        if raw.opname == "PUSH_EXC_INFO":
            return [Op("refuse", "handles exceptions: test first, in place of try or with", line)]
        if raw.opname == "KW_NAMES":
            keywords = code.co_consts[raw.arg or 0]
        elif raw.opname == "CALL" and keywords:
            ops.append(Op("const", keywords, line))
            raw, keywords = raw._replace(opname="CALL_KW"), ()
        for name, argument in _translated(raw):
            jumps = name in ("jump", "branch", "loop")
            ops.append(Op(name, argument, line, raw.argval if jumps else None))
    return [op if op.target is None else replace(op, target=index_at[op.target]) for op in ops]


def _translated(raw: dis.Instruction) -> Iterator[tuple[str, Any]]:
    name, number = raw.opname, raw.arg or 0
    if name == "CALL_INTRINSIC_1":
        name = raw.argrepr
    if name in _IGNORED:
        return
    if name in _WITH_NUMBER:
        yield _WITH_NUMBER[name], number
    elif name in _PLAIN:
        yield from _PLAIN[name]
    elif name.count("FAST") == 2:
        yield "store" if name.startswith("STORE") else "load", number >> 4
        yield "store" if name.endswith("STORE_FAST") else "load", number & 15
    elif name in ("LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST"):
        yield "const", raw.argval
        yield from [("return", None)] * (name == "RETURN_CONST")
    elif name == "LOAD_COMMON_CONSTANT":
        yield "const", dis._common_constants[number]  # type: ignore[attr-defined,unused-ignore]
    elif name == "LOAD_GLOBAL":
        pair = [_NULL] * (number & 1) + [("load_global", raw.argval)]
        yield from pair[::-1] if VERSION >= (3, 13) else pair
    elif name in ("LOAD_ATTR", "LOAD_METHOD"):
        yield "attribute", raw.argval
        yield from [_NULL] * (name == "LOAD_METHOD" or (VERSION >= (3, 12) and number & 1))
    elif name == "BINARY_OP":
        yield "binary", raw.argrepr
    elif name == "COMPARE_OP":
        yield "compare", raw.argval
    elif name in ("UNPACK_SEQUENCE", "UNPACK_EX"):
        yield "unpack", (number, None) if name == "UNPACK_SEQUENCE" else (number & 255, number >> 8)
    elif name in ("CALL", "CALL_KW"):
        yield from [("const", ())] * (name == "CALL")
        yield "call", number
    elif name == "CALL_FUNCTION_EX":
        yield from [_NULL] * (VERSION < (3, 14) and not number & 1)
        yield "call_spread", None
    elif name == "MAKE_FUNCTION":
        yield "make_function", None
        yield from (("equip_function", flag) for flag in (8, 4, 2, 1) if number & flag)
    else:
        yield from _jumps(name)


def _jumps(name: str) -> Iterator[tuple[str, Any]]:
    if name == "FOR_ITER":
        # The iterator's depth in the stack, and whether it is dropped before the jump.
        yield "loop", (_ITERATOR_SLOTS, VERSION == (3, 11))
    elif name == "SEND":
        yield from [_POP] * _ITERATOR_SLOTS
        yield "give_all", None
        yield "jump", None
    elif name.startswith("POP_JUMP") and name.endswith("NONE"):
        yield from (_NONE, ("identical", 0), ("branch", not name.endswith("NOT_NONE")))
    elif name.startswith("POP_JUMP"):
        yield "branch", name.endswith("TRUE")
    elif name.endswith("_OR_POP"):
        yield from (("copy", 1), ("branch", "TRUE" in name), _POP)
    elif name in ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"):
        yield "jump", None
    else:
        yield "refuse", _REASONS.get(name, f"uses a part of Python that does not compile ({name})")


def _following(ops: list[Op], at: int) -> list[int]:
    op = ops[at]
    onward = [] if op.name in ("jump", "return", "raise") or at + 1 == len(ops) else [at + 1]
    return onward if op.target is None else [*onward, op.target]


def _shorten_raising(ops: list[Op]) -> None:
    """Raise at once where all paths end in `raise`: Python will build the message itself."""
    for at in reversed(range(len(ops))):
        following = _following(ops, at)
        if following and all(to > at and ops[to].name == "raise" for to in following):
            ops[at] = ops[following[0]]


def _reachable(ops: list[Op]) -> set[int]:
    found, waiting = {0}, [0]
    while waiting:
        new = set(_following(ops, waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _liveness(ops: list[Op], reachable: set[int]) -> list[frozenset[int]]:
    live: list[frozenset[int]] = [frozenset()] * len(ops)
    changed = True
    while changed:
        changed = False
        for at in sorted(reachable, reverse=True):
            op = ops[at]
            slots = frozenset[int]().union(*(live[to] for to in _following(ops, at)))
            if op.name == "store":
                slots -= {op.argument}
            elif op.name in ("load", "delete", "take", "make_cell", "load_cell", "store_cell"):
                slots |= {op.argument}
            changed |= slots != live[at]
            live[at] = slots
    return live
