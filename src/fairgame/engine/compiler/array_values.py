"""Builds and inspects Numba array values. Nothing here allocates: the data is in a frame or on the stack."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.listobj import ListInstance
from numba.np.arrayobj import load_item, populate_array

from fairgame.engine.compiler.numba_types import TypedValue
from fairgame.engine.status import Guard

I64 = ir.IntType(64)
MAX_STACK_ELEMENTS = 4096  # reserved for a stack array whose length is not a constant


def array_at(lower: Any, ty: Any, start: Any, shape: list[Any]) -> Any:
    """Return a C-contiguous array over memory that something else owns."""
    array = lower.context.make_array(ty)(lower.context, lower.builder)
    itemsize = lower.context.get_abi_sizeof(lower.context.get_data_type(ty.dtype))
    strides = [I64(itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, lower.builder.mul(strides[0], length))
    populate_array(array, lower.builder.bitcast(start, array.data.type), shape, strides, I64(itemsize), None)
    return array._getvalue()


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
        return list(cgutils.unpack_tuple(lower.builder, _array_struct(lower, items).shape))
    if isinstance(items.ty, types.List):
        return [ListInstance(lower.context, lower.builder, *items).size]
    return [I64(len(items.ty))]


def element_pointer(lower: Any, array: TypedValue, indices: list[Any]) -> Any:
    """Return a pointer to an element, with no bounds check."""
    return cgutils.get_item_pointer(lower.context, lower.builder, array.ty, _array_struct(lower, array), indices)


def is_in_frame(lower: Any, array: TypedValue) -> Any:
    """Return whether an array lies in a frame. Every other array has a MemInfo or a parent."""
    struct = _array_struct(lower, array)
    return lower.builder.and_(*(cgutils.is_null(lower.builder, pointer) for pointer in (struct.meminfo, struct.parent)))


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
    if isinstance(items.ty, types.List):
        start = ListInstance(lower.context, lower.builder, *items).data
    else:
        start = _array_struct(lower, items).data
    ty = types.Array(dtype, 1, "C")
    struct = _array_struct(lower, TypedValue(ty, array_at(lower, ty, start, [length])))
    if isinstance(items.ty, types.Array):
        struct.strides = _array_struct(lower, items).strides
    return struct._getvalue()


def _array_struct(lower: Any, array: TypedValue) -> Any:
    return lower.context.make_array(array.ty)(lower.context, lower.builder, array.value)
