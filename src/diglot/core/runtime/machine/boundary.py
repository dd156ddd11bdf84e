"""A kernel's entry from Python: it checks and unpacks the arguments, and packs the result.

Numba's own needs Numba loaded, and often takes longer to compile than the kernel. Here arrays are
borrowed and not counted, so threads do not contend for those that they share.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.pythonapi import PythonAPI
from numba.np.arrayobj import populate_array

from diglot.core.runtime.machine.loading import raise_pickled

_POINTER, _INT = cgutils.voidptr_t, cgutils.int32_t
_SIZES = cgutils.intp_t.as_pointer()
_HEAD = ir.ArrayType(_POINTER, object.__basicsize__ // np.dtype(np.intp).itemsize)
_ARRAY = ir.LiteralStructType([_HEAD, _POINTER, _INT, _SIZES, _SIZES, _POINTER, _POINTER, _INT])
_DATA, _DIMENSIONS, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(1, 8)  # of NumPy's C array
_CONTIGUOUS = 1


def build_entry(module: Any, name: str, compiled: Any) -> tuple[Any, ...]:
    """Define `name(constants, pattern, arguments)`, and return the constants."""
    context, described = compiled.target_context.subtarget(enable_nrt=True), compiled.fndesc
    function = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER] * 3), name)
    constants, pattern, given = function.args
    entry = _Entry(context, ir.IRBuilder(function.append_basic_block()), constants)
    builder = entry.builder
    arguments = entry.unpack_items(described.argtypes, given, pattern)
    with builder.if_then(entry.c_api_error(), likely=False):
        builder.ret(_POINTER(None))
    thread = entry.save_thread()
    kernel = context.declare_function(module, described)
    status, result = context.call_conv.call_function(
        builder, kernel, described.restype, described.argtypes, arguments
    )
    entry.restore_thread(thread)
    with builder.if_then(status.is_error, likely=False):
        entry.fail(builder.load(status.excinfoptr))
    with builder.if_then(status.is_none):
        entry.return_none()
    returned = described.restype
    returned = returned.type if isinstance(returned, types.Optional) else returned
    builder.ret(entry.from_native_return(returned, result, entry))
    return tuple(entry.constants)


class _Entry(PythonAPI):  # type: ignore[misc]
    """Numba's code packs the result, with its Python objects taken from a tuple of constants."""

    def __init__(self, context: Any, builder: Any, constants: Any) -> None:
        super().__init__(context, builder)
        self.constants: list[Any] = []
        self._tuple = constants
        self._misfit = builder.append_basic_block("misfit")
        with builder.goto_block(self._misfit):
            builder.ret(self.unserialize(NotImplemented))

    def unpack_items(self, kinds: Any, value: Any, pattern: Any) -> list[Any]:
        self._require(self.tuple_size(value), self.py_ssize_t(len(kinds)))
        return [
            self._unpack(kind, self.tuple_getitem(value, at), self.tuple_getitem(pattern, at + 1))
            for at, kind in enumerate(kinds)
        ]

    def fail(self, error: Any) -> None:
        start, size = (self.builder.extract_value(error, field) for field in (0, 1))
        pickled = self.bytes_from_string_and_size(start, self.builder.sext(size, self.py_ssize_t))
        raising = self.read_const(self.add_const(raise_pickled))
        self.builder.ret(self.call_function_objargs(raising, [pickled]))

    def _unpack(self, kind: Any, value: Any, pattern: Any) -> Any:
        self._require(self._field(value, 0, _HEAD.count - 1), self.tuple_getitem(pattern, 0))
        if isinstance(kind, types.Array):
            return self._borrow(kind, value, self.tuple_getitem(pattern, 1))
        if isinstance(kind, types.BaseTuple):
            items = self.unpack_items(kind, value, pattern)
            return self.context.make_tuple(self.builder, kind, items)
        return self.to_native_value(kind, value).value

    def _borrow(self, kind: Any, value: Any, dtype: Any) -> Any:
        builder = self.builder
        equal = cgutils.get_or_insert_function(
            self.module, ir.FunctionType(_INT, [_POINTER] * 2 + [_INT]), "PyObject_RichCompareBool"
        )
        self._require(builder.call(equal, [self._field(value, _DTYPE), dtype, _INT(2)]), _INT(1))
        self._require(self._field(value, _DIMENSIONS), _INT(kind.ndim))
        is_contiguous = builder.and_(self._field(value, _FLAGS), _INT(_CONTIGUOUS))
        self._require(is_contiguous, _INT(_CONTIGUOUS * (kind.layout == "C")))
        array = self.context.make_array(kind)(self.context, builder)
        shape, strides = (
            [builder.load(cgutils.gep(builder, sizes, axis)) for axis in range(kind.ndim)]
            for sizes in (self._field(value, _SHAPE), self._field(value, _STRIDES))
        )
        data = builder.bitcast(self._field(value, _DATA), array.data.type)
        size = self.context.get_abi_sizeof(self.context.get_data_type(kind.dtype))
        populate_array(array, data, shape, strides, size, meminfo=None)
        return array._getvalue()

    def _field(self, value: Any, *path: int) -> Any:
        array = self.builder.bitcast(value, _ARRAY.as_pointer())
        return self.builder.load(cgutils.gep(self.builder, array, 0, *path))

    def _require(self, found: Any, expected: Any) -> None:
        onward = self.builder.append_basic_block()
        self.builder.cbranch(
            self.builder.icmp_unsigned("==", found, expected), onward, self._misfit
        )
        self.builder.position_at_end(onward)

    # What follows is called by Numba.

    def nrt_adapt_ndarray_to_python(self, kind: Any, array: Any, dtype: Any) -> Any:
        """A view of an argument has no owner to keep its memory, so it is copied."""
        view = super().nrt_adapt_ndarray_to_python(kind, array, dtype)
        result = cgutils.alloca_once_value(self.builder, view)
        owner = self.context.make_array(kind)(self.context, self.builder, array).meminfo
        with self.builder.if_then(cgutils.is_null(self.builder, owner)):
            self.builder.store(self.call_method(view, "copy"), result)
            self.decref(view)
        return self.builder.load(result)

    def add_const(self, value: Any) -> int:
        self.constants.append(value)
        return len(self.constants) - 1

    def read_const(self, number: int) -> Any:
        return self.tuple_getitem(self._tuple, number)

    def serialize_object(self, value: Any) -> Any:
        return value

    def unserialize(self, value: Any) -> Any:
        self.incref(constant := self.read_const(self.add_const(value)))
        return constant
