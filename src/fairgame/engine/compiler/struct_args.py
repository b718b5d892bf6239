"""A named tuple that is given to a kernel: one pointer to a table of its parts, which `kernels` fills in.

Numba would pass every word of every array from call to call, which is slow to compile and to run.
"""

from collections.abc import Mapping
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import datamodel
from numba.core.datamodel import models
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from fairgame.engine.compiler.arrays import WORD, array_at
from fairgame.engine.compiler.kinds import FRAME, Value


class Bundle(types.Type):
    """In the table an array is its address and its shape, a frame is three addresses, and a bundle is its own words."""

    def __init__(self, parts: Mapping[str, Any]) -> None:
        self.parts, self.places, self.words = dict(parts), dict[str, int](), 0
        for name, kind in parts.items():
            self.places[name] = self.words
            self.words += (
                3 if kind == FRAME else kind.words if isinstance(kind, Bundle) else 1 + getattr(kind, "ndim", 0)
            )
        super().__init__(f"bundle({', '.join(f'{name}: {kind}' for name, kind in parts.items())})")


@datamodel.register_default(Bundle)
class BundleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@infer_getattr
class BundlePart(AttributeTemplate):
    key = Bundle

    def generic_resolve(self, bundle: Bundle, name: str) -> Any:
        return bundle.parts.get(name)


def part_of(lower: Any, bundle: Value, name: str) -> Value:
    """Return a part of a bundle."""
    builder, kind, first = lower.builder, bundle.kind.parts[name], bundle.kind.places[name]

    def word(index: int) -> Any:
        loaded = builder.load(builder.gep(bundle.value, [WORD(first + index)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    def pointer(index: int) -> Any:
        return builder.inttoptr(word(index), WORD.as_pointer())

    if isinstance(kind, Bundle):
        return Value(kind, builder.gep(bundle.value, [WORD(first)]))
    if isinstance(kind, types.Array):
        return Value(kind, array_at(lower, kind, pointer(0), [word(1 + axis) for axis in range(kind.ndim)]))
    if kind == FRAME:
        frame = lower.context.make_helper(builder, FRAME)
        frame.core, frame.plan, frame.area = map(pointer, range(3))
        return Value(kind, frame._getvalue())
    return Value(kind, builder.bitcast(word(0), ir.DoubleType()) if kind == types.float64 else word(0))
