"""Passes a named tuple to a kernel as one pointer to a struct of int64s, which `kernels` fills in.

Numba would pass every field of every array from call to call, which is slow both to compile and to run.
"""

from collections.abc import Mapping
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from fairgame.engine.compiler.array_values import I64, array_at
from fairgame.engine.compiler.numba_types import FRAME, TypedValue


class StructType(types.Type):
    """A packed named tuple. An array is its address and shape, a frame is three addresses, and a struct is inline."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = dict(fields)
        self.offsets: dict[str, int] = {}
        self.size = 0  # in int64s, as are the offsets
        for name, ty in fields.items():
            self.offsets[name] = self.size
            if ty == FRAME:
                self.size += 3
            elif isinstance(ty, StructType):
                self.size += ty.size
            else:
                self.size += 1 + getattr(ty, "ndim", 0)
        super().__init__(f"struct({', '.join(f'{name}: {ty}' for name, ty in fields.items())})")


@datamodel.register_default(StructType)
class StructPointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, ty: Any) -> None:
        super().__init__(manager, ty, I64.as_pointer())


@infer_getattr
class StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields.get(name)


def load_field(lower: Any, struct: TypedValue, name: str) -> TypedValue:
    """Load a field of a struct. The struct never changes during a call, so LLVM may hoist the loads."""
    builder = lower.builder
    ty = struct.ty.fields[name]
    offset = struct.ty.offsets[name]

    def load(index: int) -> Any:
        loaded = builder.load(builder.gep(struct.value, [I64(offset + index)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    def pointer(index: int) -> Any:
        return builder.inttoptr(load(index), I64.as_pointer())

    if isinstance(ty, StructType):
        return TypedValue(ty, builder.gep(struct.value, [I64(offset)]))
    if isinstance(ty, types.Array):
        return TypedValue(ty, array_at(lower, ty, pointer(0), [load(1 + axis) for axis in range(ty.ndim)]))
    if ty == FRAME:
        return TypedValue(ty, cgutils.pack_struct(builder, [pointer(block) for block in range(3)]))
    return TypedValue(ty, builder.bitcast(load(0), ir.DoubleType()) if ty == types.float64 else load(0))
