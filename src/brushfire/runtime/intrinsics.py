"""Machine instructions for kernels. Each has a plain body, used when compilation is off."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

F = TypeVar("F", bound=Callable[..., Any])

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_FALSE = ir.Constant(ir.IntType(1), 0)
_ATOMIC = threading.Lock()
_NATIVE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)


def _compiled_as(typer: Callable[..., Any]) -> Callable[[F], F]:
    """Make compiled calls of a plain function use the instruction that `typer` generates."""
    instruction = intrinsic(typer)

    def register(plain: F) -> F:
        overload(plain, strict=False)(lambda *_: lambda *args: instruction(*args))
        return plain

    return register


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [builder.bitcast(address, cgutils.voidptr_t), _I32(0), _I32(3), _I32(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


def _trailing_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.cttz(args[0], _FALSE)


def _leading_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctlz(args[0], _FALSE)


def _atomic_or(_: Any, array: Any, index: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        return builder.atomic_rmw("or", address, args[2], "monotonic")

    return types.uint64(array, types.intp, types.uint64), generate


def _call_native(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_I64, [_I64] * 6)
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return types.int64(*[types.int64] * 7), generate


@_compiled_as(_atomic_or)
def atomic_or(array: Any, index: Any, bits: Any) -> Any:
    """Set bits in a word of a flat uint64 array that threads share. Return the old word."""
    with _ATOMIC:
        old = array[index]
        array[index] = old | bits
    return old


@_compiled_as(_call_native)
def call_native(address: Any, *words: Any) -> int:
    """Call the machine code at an address with six words. A kernel that does so can be cached."""
    return int(_NATIVE(int(address))(*map(int, words)))


@_compiled_as(_prefetch)
def prefetch(array: Any, index: Any) -> None:
    """Start loading an element of a contiguous array into the cache. Any index is harmless."""


@_compiled_as(_popcount)
def popcount(word: Any) -> int:
    """Count the set bits of a 64-bit word."""
    return (int(word) % 2**64).bit_count()


@_compiled_as(_trailing_zeros)
def trailing_zeros(word: Any) -> int:
    """Count the clear bits below the lowest set bit of a 64-bit word; 64 for zero."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@_compiled_as(_leading_zeros)
def leading_zeros(word: Any) -> int:
    """Count the clear bits above the highest set bit of a 64-bit word; 64 for zero."""
    return 64 - (int(word) % 2**64).bit_length()
