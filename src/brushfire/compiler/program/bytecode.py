"""A function's bytecode as a small instruction set that is the same on every Python version.

Bytecode rather than source, because it is always there (in a shell, a notebook or `exec`) and is
always what Python would really run.
"""

import dis
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

VERSION = sys.version_info[:2]
NEWEST_VERSION = (3, 15)


class Handler(NamedTuple):
    """Where an exception goes, how much of the stack stays, and how many values are then pushed."""

    target: int
    depth: int
    pushes: int


class Op(NamedTuple):
    """One instruction. `target` is the index at which a jump, a branch or a spent loop goes on."""

    name: str
    argument: Any
    line: int
    target: int | None = None
    handler: Handler | None = None


_IGNORED = {
    *("NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "NOT_TAKEN", "COPY_FREE_VARS", "KW_NAMES"),
    "INTRINSIC_STOPITERATION_ERROR",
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
    "CONVERT_VALUE": "convert",
    **{
        name: name.lower()
        for name in (
            *("COPY", "SWAP", "BUILD_SLICE", "BUILD_TUPLE", "BUILD_LIST", "BUILD_SET", "BUILD_MAP"),
            *("BUILD_CONST_KEY_MAP", "BUILD_STRING", "LIST_APPEND", "LIST_EXTEND", "SET_ADD"),
            *("SET_UPDATE", "MAP_ADD", "DICT_UPDATE", "DICT_MERGE", "MATCH_CLASS"),
        )
    },
}
_WITH_NAME = {
    "STORE_ATTR": "store_attribute",
    "STORE_GLOBAL": "store_global",
    "IMPORT_NAME": "import_module",
    "COMPARE_OP": "compare",
}
_JUMPS = ("jump", "branch", "loop")
_POP, _NONE, _NULL, _TOP = ("pop", None), ("const", None), ("null", None), ("copy", 1)
_ITERATOR_SLOTS = 2 if VERSION >= (3, 15) else 1
_PLAIN: dict[str, list[tuple[str, Any]]] = {
    "POP_TOP": [_POP],
    "PUSH_NULL": [_NULL],
    "RETURN_GENERATOR": [_NONE],
    "POP_ITER": [_POP] * _ITERATOR_SLOTS,
    "END_FOR": [_POP] if VERSION == (3, 12) else [],
    "END_SEND": [],
    "GET_YIELD_FROM_ITER": [("iterator", "yield from")],
    "CLEANUP_THROW": [("raise", 0)],
    "TO_BOOL": [("unary", "bool")],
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
    "FORMAT_SIMPLE": [("const", ""), ("format", None)],
    "FORMAT_WITH_SPEC": [("format", None)],
    "GET_LEN": [_TOP, ("unary", "len")],
    "MATCH_SEQUENCE": [_TOP, ("match_kind", "sequence")],
    "MATCH_MAPPING": [_TOP, ("match_kind", "mapping")],
    "MATCH_KEYS": [("copy", 2), ("copy", 2), ("match_keys", None)],
    "YIELD_VALUE": [("give", None)],
    "RETURN_VALUE": [("return", None)],
    "LOAD_ASSERTION_ERROR": [("const", AssertionError)],
    "PUSH_EXC_INFO": [("begin_handler", None)],
    "CHECK_EXC_MATCH": [("copy", 2), ("match_exception", None)],
    "POP_EXCEPT": [_POP],
    "RERAISE": [("raise", 1)],
}
_REFUSED = {
    "DELETE_GLOBAL": ("deletes a global", "set it to None"),
    "DELETE_ATTR": ("deletes an attribute", "set it to None"),
    "LOAD_BUILD_CLASS": ("defines a class", "move it out of the function"),
    **dict.fromkeys(("BEFORE_WITH", "LOAD_SPECIAL"), ("uses with", "move it out of the search")),
}


def read(code: CodeType) -> list[Op]:
    """Return a function's instructions, in the order in which Python keeps them."""
    ops: list[Op] = []
    index_at: dict[int, int] = {}
    line, keywords = code.co_firstlineno, ()
    raws = _without_shortcuts(list(dis.get_instructions(code)))
    has_try = bool(code.co_exceptiontable) and any(raw.opname == "PUSH_EXC_INFO" for raw in raws)
    entries = dis.Bytecode(code).exception_entries if has_try else []  # type: ignore[attr-defined]
    for raw in raws:
        index_at[raw.offset], handler = len(ops), None
        line = (raw.positions and raw.positions.lineno) or line
        for entry in entries:
            if entry.start <= raw.offset < entry.end:
                handler = Handler(entry.target, entry.depth, 1 + entry.lasti)
        if raw.opname == "KW_NAMES":
            keywords = code.co_consts[raw.arg or 0]
        elif raw.opname == "CALL" and keywords:
            ops.append(Op("const", keywords, line))
            raw, keywords = raw._replace(opname="CALL_KW"), ()
        for name, argument in _translated(raw):
            ops.append(Op(name, argument, line, raw.argval if name in _JUMPS else None, handler))
    for at, (name, argument, line, target, handler) in enumerate(ops):
        if target is not None or handler:  # their offsets become indices
            handler = handler and handler._replace(target=index_at[handler.target])
            ops[at] = Op(
                name, argument, line, None if target is None else index_at[target], handler
            )
    return ops


def _without_shortcuts(raws: list[dis.Instruction]) -> list[dis.Instruction]:
    """Make `all(x for x in xs)` and its like plain calls, as they were before Python 3.14.

    Python now writes out the built-in's loop, and keeps the call for a name that has been given
    another meaning. We always jump to the call, so that the prelude alone says what built-ins do.
    """
    for at, raw in enumerate(raws):
        is_shortcut = (
            raw.opname == "LOAD_COMMON_CONSTANT"
            and callable(_common_constant(raw))
            and raws[at + 1].opname == "IS_OP"
        )
        if is_shortcut:
            branch = next(i for i in range(at, len(raws)) if raws[i].opname == "POP_JUMP_IF_FALSE")
            raws[at - 1 : branch] = [each._replace(opname="NOP") for each in raws[at - 1 : branch]]
            raws[branch] = raws[branch]._replace(opname="JUMP_FORWARD")
    return raws


def _common_constant(raw: dis.Instruction) -> Any:
    return dis._common_constants[raw.arg]  # type: ignore[attr-defined,unused-ignore]


def _translated(raw: dis.Instruction) -> Iterator[tuple[str, Any]]:
    name, number = raw.opname, raw.arg or 0
    if name == "CALL_INTRINSIC_1":
        name = raw.argrepr
    if name in _IGNORED:
        return
    if name in _WITH_NUMBER:
        yield _WITH_NUMBER[name], number
    elif name in _WITH_NAME:
        yield _WITH_NAME[name], raw.argval
    elif name in _PLAIN:
        yield from _PLAIN[name]
    elif name.count("FAST") == 2:
        yield "store" if name.startswith("STORE") else "load", number >> 4
        yield "store" if name.endswith("STORE_FAST") else "load", number & 15
    elif name in ("LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST"):
        yield "const", raw.argval
        yield from [("return", None)] * (name == "RETURN_CONST")
    elif name == "LOAD_COMMON_CONSTANT":
        yield "const", _common_constant(raw)
    elif name == "LOAD_NAME":  # only the handlers of a module's own code are ever looked at
        yield "load_global", raw.argval
    elif name == "LOAD_GLOBAL":
        pair = [_NULL] * (number & 1) + [("load_global", raw.argval)]
        yield from pair[::-1] if VERSION >= (3, 13) else pair
    elif name in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
        yield "super_attribute" if "SUPER" in name else "attribute", raw.argval
        yield from [_NULL] * (name == "LOAD_METHOD" or (VERSION >= (3, 12) and number & 1))
    elif name == "IMPORT_FROM":
        yield from (_TOP, ("attribute", raw.argval))
    elif name == "BINARY_OP":
        yield "binary", raw.argrepr
    elif name == "GET_ITER":
        yield "iterator", "yield from" if number else None
        yield from [_NULL] * (_ITERATOR_SLOTS - 1)
    elif name == "FORMAT_VALUE":
        yield from [] if number & 4 else [("const", "")]
        yield from [("swap", 2), ("convert", number & 3), ("swap", 2)] if number & 3 else []
        yield "format", None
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
    elif name == "RAISE_VARARGS":
        yield from [_POP] * (number == 2)
        yield "raise", min(number, 1)
    else:
        yield from _jumps(name)


def _jumps(name: str) -> Iterator[tuple[str, Any]]:
    if name == "FOR_ITER":
        # The iterator's depth in the stack, and how many values go and come before the jump.
        yield "loop", (_ITERATOR_SLOTS, int(VERSION == (3, 11)), 0)
    elif name == "SEND":
        yield from (_POP, ("loop", (_ITERATOR_SLOTS, _ITERATOR_SLOTS, 1)))
    elif name.startswith("POP_JUMP") and name.endswith("NONE"):
        yield from (_NONE, ("identical", 0), ("branch", not name.endswith("NOT_NONE")))
    elif name.startswith("POP_JUMP"):
        yield "branch", name.endswith("TRUE")
    elif name.endswith("_OR_POP"):
        yield from (_TOP, ("branch", "TRUE" in name), _POP)
    elif name in ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"):
        yield "jump", None
    else:
        unknown = f"uses a part of Python that does not compile ({name})", "write it more plainly"
        yield "refuse", _REFUSED.get(name, unknown)
