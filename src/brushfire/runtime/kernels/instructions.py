"""The machine instructions that stand for the functions of `runtime.intrinsics` in kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from brushfire.runtime import intrinsics

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_CACHE_LINE = 64
_FALSE = ir.Constant(ir.IntType(1), 0)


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


def _atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        return builder.atomic_rmw("add", address, args[2], "seq_cst")

    return array.dtype(array, types.intp, array.dtype), generate


def _compare_exchange(_: Any, array: Any, index: Any, expected: Any, new: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        return builder.extract_value(builder.cmpxchg(address, *args[2:], "seq_cst"), 0)

    return array.dtype(array, types.intp, array.dtype, array.dtype), generate


def _on_stack(_: Any, count: Any, dtype: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = context.get_data_type(kind.dtype)
        with builder.goto_entry_block():
            data = builder.alloca(element, count.literal_value)
        data.align = _CACHE_LINE
        array, size = context.make_array(kind)(context, builder), context.get_abi_sizeof(element)
        shape, strides = [cgutils.intp_t(count.literal_value)], [cgutils.intp_t(size)]
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=strides[0], meminfo=None
        )
        return array._getvalue()

    return kind(count, dtype), generate


INSTRUCTIONS: dict[Any, Any] = {
    intrinsics.atomic_add: intrinsic(_atomic_add),
    intrinsics.atomic_or: intrinsic(_atomic_or),
    intrinsics.call_native: intrinsic(_call_native),
    intrinsics.compare_exchange: intrinsic(_compare_exchange),
    intrinsics.leading_zeros: intrinsic(_leading_zeros),
    intrinsics.on_stack: intrinsic(prefer_literal=True)(_on_stack),
    intrinsics.popcount: intrinsic(_popcount),
    intrinsics.prefetch: intrinsic(_prefetch),
    intrinsics.trailing_zeros: intrinsic(_trailing_zeros),
}
