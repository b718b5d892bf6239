"""Builds and inspects Numba array values. Nothing here allocates: the data is in a frame or on the stack.

Fields are read and set in registers. Numba's own helpers go through memory, which doubles the code to be optimised.
"""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.listobj import ListInstance
from numba.np.arrayobj import load_item

from fairgame.engine.compiler.numba_types import TypedValue
from fairgame.engine.status import Guard

I64 = ir.IntType(64)
MAX_STACK_ELEMENTS = 4096  # reserved for a stack array whose length is not a constant


def array_at(lower: Any, ty: Any, start: Any, shape: list[Any]) -> Any:
    """Return a C-contiguous array over memory that something else owns."""
    builder, item_type = lower.builder, lower.context.get_data_type(ty.dtype)
    itemsize = I64(lower.context.get_abi_sizeof(item_type))
    strides = [itemsize]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    fields = {
        "nitems": functools.reduce(builder.mul, shape),
        "itemsize": itemsize,
        "data": builder.bitcast(start, item_type.as_pointer()),
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    return _array_of(lower, ty, fields)


def row_of(lower: Any, grid: TypedValue, index: Any) -> TypedValue:
    """Return a new reference to a row of a 2-D array, with no bounds check."""
    builder, ty = lower.builder, grid.ty.copy(ndim=1, layout="C" if grid.ty.layout == "C" else "A")
    fields = {name: _field(lower, grid, name) for name in ("meminfo", "parent", "itemsize")}
    length, stride = (builder.extract_value(_field(lower, grid, name), 1) for name in ("shape", "strides"))
    fields |= {
        "nitems": length,
        "data": element_pointer(lower, grid, [index, I64(0)]),
        "shape": cgutils.pack_array(builder, [length]),
        "strides": cgutils.pack_array(builder, [stride]),
    }
    row = TypedValue(ty, _array_of(lower, ty, fields))
    lower.incref(*row)
    return row


def stack_array(lower: Any, dtype: Any, length: Any) -> TypedValue:
    """Return an uninitialised array that lasts until the compiled function returns."""
    capacity = length.constant if isinstance(length, ir.Constant) else MAX_STACK_ELEMENTS
    lower.fail_if(lower.builder.icmp_unsigned(">", length, I64(capacity)), Guard.RAISED)
    ty = types.Array(dtype, 1, "C")
    with lower.builder.goto_entry_block():  # Numba's `alloca_once` would clear it, with a store for each element
        start = lower.builder.alloca(ir.ArrayType(I64, capacity))
    return TypedValue(ty, array_at(lower, ty, start, [length]))


def shape_of(lower: Any, items: TypedValue) -> list[Any]:
    """Return the shape of an array, a list or a tuple."""
    if isinstance(items.ty, types.Array):
        return list(cgutils.unpack_tuple(lower.builder, _field(lower, items, "shape")))
    if isinstance(items.ty, types.List):
        return [ListInstance(lower.context, lower.builder, *items).size]
    return [I64(len(items.ty))]


def element_pointer(lower: Any, array: TypedValue, indices: list[Any]) -> Any:
    """Return a pointer to an element, with no bounds check."""
    builder, layout = lower.builder, array.ty.layout
    shape = shape_of(lower, array) if array.ty.ndim > 1 else [None]
    strides = cgutils.unpack_tuple(builder, _field(lower, array, "strides")) if layout == "A" else []
    return cgutils.get_item_pointer2(
        lower.context, builder, _field(lower, array, "data"), shape, strides, layout, indices
    )


def is_in_frame(lower: Any, array: TypedValue) -> Any:
    """Return whether an array lies in a frame. Every other array has a MemInfo or a parent."""
    owners = (_field(lower, array, name) for name in ("meminfo", "parent"))
    return lower.builder.and_(*(cgutils.is_null(lower.builder, pointer) for pointer in owners))


def as_1d_array(lower: Any, items: TypedValue, dtype: Any, in_place: bool) -> Any:
    """Return a sequence as a 1-D array of `dtype`.

    An array or a list is viewed if it already has that dtype, or if `in_place` is set. Anything else is copied to the
    stack.
    """
    (length,) = shape_of(lower, items)
    is_tuple = isinstance(items.ty, types.BaseTuple)
    if not is_tuple and (in_place or items.ty.dtype == dtype):
        return _view(lower, items, dtype, length)
    copy = stack_array(lower, dtype, length)
    if is_tuple:
        for index, item in enumerate(zip(items.ty, cgutils.unpack_tuple(lower.builder, items.value), strict=True)):
            lower.builder.store(lower.cast(TypedValue(*item), dtype), element_pointer(lower, copy, [I64(index)]))
        return copy.value
    source = items
    if not isinstance(items.ty, types.Array):
        source = TypedValue(
            types.Array(items.ty.dtype, 1, "A"), as_1d_array(lower, items, items.ty.dtype, in_place=True)
        )
    with cgutils.for_range(lower.builder, length) as loop:
        item = load_item(lower.context, lower.builder, source.ty, element_pointer(lower, source, [loop.index]))
        lower.builder.store(
            lower.cast(TypedValue(source.ty.dtype, item), dtype), element_pointer(lower, copy, [loop.index])
        )
    return copy.value


def _view(lower: Any, items: TypedValue, dtype: Any, length: Any) -> Any:
    """Return a 1-D array over the memory of an array or a list."""
    ty = types.Array(dtype, 1, "C")
    if isinstance(items.ty, types.List):
        return array_at(lower, ty, ListInstance(lower.context, lower.builder, *items).data, [length])
    view = array_at(lower, ty, _field(lower, items, "data"), [length])
    return lower.context.data_model_manager[ty].set(lower.builder, view, _field(lower, items, "strides"), "strides")


def _field(lower: Any, array: TypedValue, name: str) -> Any:
    return lower.context.data_model_manager[array.ty].get(lower.builder, array.value, name)


def _array_of(lower: Any, ty: Any, fields: dict[str, Any]) -> Any:
    """Return an array with these fields. The others are null."""
    model, array = lower.context.data_model_manager[ty], lower.context.get_constant_null(ty)
    for name, value in fields.items():
        array = model.set(lower.builder, array, value, name)
    return array
