"""A kernel's entry point: machine code that Python calls as it calls any built-in function.

It reads the arguments, picks the version of the kernel that they fit, and runs it without the GIL.
Its `self` is a Python function that raises: it is given the arguments if they fit no version, and
the pickled exception if the kernel raised one.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils

from brushfire.runtime.kernels.signatures import Array, Parameter, Record, Variant

_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_DOUBLE, _VOID = ir.DoubleType(), ir.VoidType()
_POINTER = _BYTE.as_pointer()
_WORD = cgutils.intp_t
_NULL = _POINTER(None)
_METH_VARARGS = 1

# The public structures of CPython and NumPy 2, as far as they are read here.
_HEAD = ir.LiteralStructType(
    [ir.ArrayType(_BYTE, object.__basicsize__ - _WORD.width // 8), _POINTER]
)
_SIZES = _WORD.as_pointer()
_NDARRAY = ir.LiteralStructType([_HEAD, _POINTER, _INT, _SIZES, _SIZES, _POINTER, _POINTER, _INT])
_DTYPE = ir.LiteralStructType([_HEAD, _POINTER, _BYTE, _BYTE, _BYTE, _BYTE, _INT, _LONG, _WORD])
_TYPE = 1
_DATA, _AXES, _SHAPE, _STRIDES, _, _DESCRIPTION, _FLAGS = range(1, 8)
_KIND, _BYTE_ORDER, _ITEM_SIZE = 2, 4, 8
_CONTIGUOUS, _ALIGNED = 0x1, 0x100
_SWAPPED = ord(">" if sys.byteorder == "little" else "<")


def numba_type(parameter: Parameter, variant: Variant) -> Any:
    """Return Numba's type for a parameter."""
    if isinstance(parameter, Record):
        fields = [numba_type(field, variant) for field in parameter.fields]
        return types.BaseTuple.from_types(fields, parameter.kind)
    element = from_dtype(np.dtype(variant[parameter.dtypes]))
    if isinstance(parameter, Array):
        return types.Array(element, parameter.axes, "C" if parameter.is_contiguous else "A")
    return element


def add_entry_point(context: Any, module: Any, name: str, versions: list[Any]) -> None:
    """Add `kernel.<name>` to a module: a function that returns the entry's `PyMethodDef`."""
    entry = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER, _POINTER]), f"entry.{name}")
    writer = _Writer(context, entry)
    for version in versions:
        writer.attempt(version)
    writer.builder.ret(writer.fail(entry.args[1]))

    title = context.insert_const_string(module, name)
    fields = ir.Constant.literal_struct([title, entry, _INT(_METH_VARARGS), _NULL])
    definition = ir.GlobalVariable(module, fields.type, f"definition.{name}")
    definition.initializer = fields
    describe = ir.Function(module, ir.FunctionType(_POINTER, []), f"kernel.{name}")
    ir.IRBuilder(describe.append_basic_block()).ret(definition.bitcast(_POINTER))


class _Writer:
    def __init__(self, context: Any, entry: Any) -> None:
        self.context, self.entry = context, entry
        self.builder = ir.IRBuilder(entry.append_basic_block())
        self.misfit: Any = None

    def attempt(self, version: Any) -> None:
        """Run a version if the arguments fit it, and otherwise go on."""
        builder, taken, result = self.builder, version.signature.args, version.signature.return_type
        self.misfit = self.entry.append_basic_block()
        arguments = self.items(self.entry.args[1], taken)
        callee = self.context.declare_function(builder.module, version.fndesc)
        thread = self.call("PyEval_SaveThread", _POINTER)
        status, value = self.context.call_conv.call_function(
            builder, callee, result, taken, arguments, attrs=("noinline",)
        )
        self.call("PyEval_RestoreThread", _VOID, thread)
        with builder.if_then(status.is_error, likely=False):
            exception = builder.load(status.excinfoptr)
            text, size = (builder.extract_value(exception, index) for index in (0, 1))
            pickled = self.call(
                "PyBytes_FromStringAndSize", _POINTER, text, builder.sext(size, _WORD)
            )
            self.fail(pickled)
            self.call("Py_DecRef", _VOID, pickled)
            builder.ret(_NULL)
        builder.ret(self.boxed(value, result))
        builder.position_at_end(self.misfit)
        self.call("PyErr_Clear", _VOID)

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)

    def fail(self, cause: Any) -> Any:
        kind = ir.FunctionType(_POINTER, [_POINTER], var_arg=True)
        function = cgutils.get_or_insert_function(
            self.builder.module, kind, "PyObject_CallFunctionObjArgs"
        )
        return self.builder.call(function, [self.entry.args[0], cause, _NULL])

    def known_object(self, name: str) -> Any:
        module = self.builder.module
        return module.globals.get(name) or ir.GlobalVariable(module, _BYTE, name)

    def require(self, left: Any, relation: str, right: Any) -> None:
        fits = self.entry.append_basic_block()
        right = left.type(right) if isinstance(right, int) else right
        self.builder.cbranch(self.builder.icmp_signed(relation, left, right), fits, self.misfit)
        self.builder.position_at_end(fits)

    def field(self, address: Any, structure: Any, index: int) -> Any:
        typed = self.builder.bitcast(address, structure.as_pointer())
        return self.builder.load(cgutils.gep_inbounds(self.builder, typed, 0, index))

    def items(self, given: Any, kinds: Any) -> list[Any]:
        self.require(self.call("PyTuple_Size", _WORD, given), "==", len(kinds))
        return [
            self.unboxed(self.call("PyTuple_GetItem", _POINTER, given, _WORD(index)), kind)
            for index, kind in enumerate(kinds)
        ]

    def unboxed(self, given: Any, kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self.context.make_tuple(self.builder, kind, self.items(given, kind))
        return (
            self.array(given, kind) if isinstance(kind, types.Array) else self.number(given, kind)
        )

    def number(self, given: Any, kind: Any) -> Any:
        builder = self.builder
        if kind == types.boolean:
            value, read = self.call("PyObject_IsTrue", _INT, given), types.int32
        elif isinstance(kind, types.Float):
            value, read = self.call("PyFloat_AsDouble", _DOUBLE, given), types.float64
        elif kind == types.uint64:
            value, read = self.call("PyLong_AsUnsignedLongLongMask", _LONG, given), kind
        else:
            value, read = self.call("PyLong_AsLongLong", _LONG, given), types.int64
        compare = builder.fcmp_ordered if read == types.float64 else builder.icmp_signed
        with builder.if_then(compare("==", value, value.type(-1)), likely=False):
            self.require(self.call("PyErr_Occurred", _POINTER), "==", _NULL)
        if isinstance(kind, types.Integer) and kind != read:
            self.require(value, ">=", kind.minval)
            self.require(value, "<=", kind.maxval)
        if kind == types.boolean:
            return cgutils.is_not_null(builder, value)
        return self.context.cast(builder, value, read, kind)

    def check_array(self) -> None:
        """Write the body of the function that says whether an object is a suitable array."""
        builder, (given, flags, axes, kind, item_size) = self.builder, self.entry.args
        self.misfit = self.entry.append_basic_block()
        its_type, ndarray = self.field(given, _HEAD, _TYPE), self.known_object("brushfire_ndarray")
        with builder.if_then(builder.icmp_unsigned("!=", its_type, ndarray), likely=False):
            self.require(self.call("PyType_IsSubtype", _INT, its_type, ndarray), "!=", 0)
        self.require(builder.and_(self.field(given, _NDARRAY, _FLAGS), flags), "==", flags)
        self.require(self.field(given, _NDARRAY, _AXES), "==", axes)
        description = self.field(given, _NDARRAY, _DESCRIPTION)
        self.require(self.field(description, _DTYPE, _KIND), "==", kind)
        self.require(self.field(description, _DTYPE, _ITEM_SIZE), "==", item_size)
        self.require(self.field(description, _DTYPE, _BYTE_ORDER), "!=", _SWAPPED)
        builder.ret(_INT(1))
        ir.IRBuilder(self.misfit).ret(_INT(0))

    def array(self, given: Any, kind: Any) -> Any:
        builder, dtype = self.builder, np.dtype(str(kind.dtype))
        flags = _INT(_ALIGNED | _CONTIGUOUS * (kind.layout == "C"))
        wanted = flags, _INT(kind.ndim), _BYTE(ord(dtype.kind)), _WORD(dtype.itemsize)
        self.require(self.call("is_array", _INT, given, *wanted), "!=", 0)
        if (check := builder.module.globals["is_array"]).is_declaration:
            check.attributes.add("noinline")  # copies of it would take longer to build than kernels
            _Writer(self.context, check).check_array()

        def sizes(index: int) -> list[Any]:
            first = self.field(given, _NDARRAY, index)
            return [builder.load(builder.gep(first, [_WORD(axis)])) for axis in range(kind.ndim)]

        array = self.context.make_array(kind)(self.context, builder)
        self.context.populate_array(
            array,
            data=builder.bitcast(self.field(given, _NDARRAY, _DATA), array.data.type),
            shape=sizes(_SHAPE),
            strides=sizes(_STRIDES),
            itemsize=_WORD(dtype.itemsize),
            meminfo=None,
        )
        return array._getvalue()

    def boxed(self, value: Any, kind: Any) -> Any:
        builder, kind = self.builder, types.unliteral(kind)
        if kind == types.none:
            self.call("Py_IncRef", _VOID, self.known_object("brushfire_none"))
            return self.known_object("brushfire_none")
        if isinstance(kind, types.BaseTuple):
            result = self.call("PyTuple_New", _POINTER, _WORD(len(kind)))
            with builder.if_then(cgutils.is_not_null(builder, result), likely=True):
                for index, part in enumerate(kind):
                    item = self.boxed(builder.extract_value(value, index), part)
                    self.call("PyTuple_SetItem", _INT, result, _WORD(index), item)
            return result
        if kind == types.boolean:
            maker, wide = "PyBool_FromLong", types.int64
        elif isinstance(kind, types.Float):
            maker, wide = "PyFloat_FromDouble", types.float64
        elif kind == types.uint64:
            maker, wide = "PyLong_FromUnsignedLongLong", kind
        elif isinstance(kind, types.Integer):
            maker, wide = "PyLong_FromLongLong", types.int64
        else:
            raise TypeError(f"a kernel cannot return {kind}")
        return self.call(maker, _POINTER, self.context.cast(builder, value, kind, wide))
