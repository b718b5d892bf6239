"""Makes arrays in compiled code without allocating: over a frame, on the stack, or as constants."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.listobj import ListInstance
from numba.np.arrayobj import load_item, populate_array

from fairgame.engine.compiler.kinds import Value
from fairgame.engine.status import Guard

WORD = ir.IntType(64)
STACK_CELLS = 4096


def array_at(lower: Any, kind: Any, start: Any, shape: list[Any]) -> Any:
    """Return an array over memory that something else owns, with its cells side by side."""
    array = lower.context.make_array(kind)(lower.context, lower.builder)
    size = lower.context.get_abi_sizeof(lower.context.get_data_type(kind.dtype))
    strides = [WORD(size)]
    for length in shape[:0:-1]:
        strides.insert(0, lower.builder.mul(strides[0], length))
    populate_array(array, lower.builder.bitcast(start, array.data.type), shape, strides, WORD(size), None)
    return array._getvalue()


def stack_array(lower: Any, dtype: Any, length: Any) -> Value:
    """Return an array that lasts until the function returns."""
    most = length.constant if isinstance(length, ir.Constant) else STACK_CELLS
    lower.stop_if(lower.builder.icmp_unsigned(">", length, WORD(most)), Guard.RAISED)
    kind = types.Array(dtype, 1, "C")
    start = cgutils.alloca_once(lower.builder, ir.ArrayType(WORD, most), zfill=False)
    return Value(kind, array_at(lower, kind, start, [length]))


def shape_of(lower: Any, items: Value) -> list[Any]:
    """Return the lengths of an array, a list or a tuple."""
    if isinstance(items.kind, types.Array):
        return list(cgutils.unpack_tuple(lower.builder, _parts(lower, items).shape))
    if isinstance(items.kind, types.List):
        return [ListInstance(lower.context, lower.builder, *items).size]
    return [WORD(len(items.kind))]


def cell_address(lower: Any, array: Value, places: list[Any]) -> Any:
    return cgutils.get_item_pointer(lower.context, lower.builder, array.kind, _parts(lower, array), places)


def is_of_the_state(lower: Any, array: Value) -> Any:
    """Say whether an array lies in a frame. Any other has an owner or a parent."""
    parts = _parts(lower, array)
    return lower.builder.and_(*(cgutils.is_null(lower.builder, one) for one in (parts.meminfo, parts.parent)))


def as_row(lower: Any, items: Value, dtype: Any, in_place: bool) -> Any:
    """Return a sequence as an array of `dtype`: its own memory where that fits or must be used, and else a copy."""
    (length,) = shape_of(lower, items)
    if not isinstance(items.kind, types.BaseTuple) and (in_place or items.kind.dtype == dtype):
        if isinstance(items.kind, types.List):
            start = ListInstance(lower.context, lower.builder, *items).data
        else:
            start = _parts(lower, items).data
        row = Value(types.Array(dtype, 1, "C"), array_at(lower, types.Array(dtype, 1, "C"), start, [length]))
        parts = _parts(lower, row)
        if isinstance(items.kind, types.Array):
            parts.strides = _parts(lower, items).strides
        return parts._getvalue()
    row = stack_array(lower, dtype, length)
    if isinstance(items.kind, types.BaseTuple):
        for place, item in enumerate(zip(items.kind, cgutils.unpack_tuple(lower.builder, items.value), strict=True)):
            lower.builder.store(lower.cast(Value(*item), dtype), cell_address(lower, row, [WORD(place)]))
        return row.value
    source = items if isinstance(items.kind, types.Array) else None
    source = source or Value(types.Array(items.kind.dtype, 1, "A"), as_row(lower, items, items.kind.dtype, True))
    with cgutils.for_range(lower.builder, length) as loop:
        item = load_item(lower.context, lower.builder, source.kind, cell_address(lower, source, [loop.index]))
        lower.builder.store(lower.cast(Value(source.kind.dtype, item), dtype), cell_address(lower, row, [loop.index]))
    return row.value


def _parts(lower: Any, array: Value) -> Any:
    return lower.context.make_array(array.kind)(lower.context, lower.builder, array.value)
