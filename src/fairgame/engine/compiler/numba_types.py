"""The Numba types that fairgame adds: frames, our own callables, tuples stored as arrays, and hashed names."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils, datamodel
from numba.core.datamodel import models
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_cast
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.np.arrayobj import load_item

from fairgame.engine.layout import Place
from fairgame.engine.runtime.frame import Float64s, Int64s
from fairgame.engine.translation.constant_values import ConstantSequence, HashedName

SCALAR_TYPES = {int: types.int64, float: types.float64, bool: types.boolean}
POINTER_TYPES: dict[type, Any] = {Int64s: types.CPointer(types.int64), Float64s: types.CPointer(types.float64)}
INTEGRAL = (types.Integer, types.Boolean)  # as in Python, a bool counts as an int


class TypedValue(NamedTuple):
    """An LLVM value and its Numba type."""

    ty: Any
    value: Any


class CallTarget:
    """Something that compiled code can call, for which we supply the typing and the lowering."""

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        """Return the result's type for arguments of these types, or None if they are not accepted."""
        raise NotImplementedError

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        """Emit the call, and return the LLVM value of its result."""
        raise NotImplementedError


class Intrinsic(CallTarget):
    """A call that `codegen` emits inline. `result` is its type, or a function from the argument types to that."""

    def __init__(self, result: Any, codegen: Callable[..., Any]) -> None:
        self.result, self.codegen = result, codegen

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        return self.result if isinstance(self.result, types.Type) else self.result(*arg_types)

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        return self.codegen(lower, *args)


class FrameType(types.Type):
    """A frame's three addresses. The facade, such as "state" or "table", decides which attributes it has.

    The facades are `frame`, for the runtime, and the arguments of a rule file's functions: `state`, `view`, `rules`,
    `table` and `ask`.
    """

    def __init__(self, facade: str, places: tuple[Place, ...] = ()) -> None:
        self.facade, self.places = facade, places
        super().__init__(facade)

    @property
    def key(self) -> object:
        return self.facade, self.places

    def place(self, name: str) -> Place | None:
        return next((place for place in self.places if place.name == name), None)


class CalleeType(types.Callable):
    """The type of a `CallTarget` that is used as a value."""

    def __init__(self, target: CallTarget, name: str) -> None:
        self.target = target
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.target

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        result = self.target.result_type([types.unliteral(arg) for arg in args], _unliteral(dict(kws)))
        return None if result is None else signature(result, *args, *dict(kws).values())

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, sig: Any) -> object:
        return self.target


class MethodType(CalleeType):
    """A bound method of `table` or `ask`. Its value is the frame."""


class TupleArray(types.Array):
    """A tuple stored as a read-only array, so that its length is not part of its type. Its items share one type.

    A constant list or range is stored in the same way, and `kind` tells them apart.
    """

    def __init__(self, dtype: Any, layout: str = "C", kind: str = "tuple") -> None:
        super().__init__(types.int64, 1, layout, readonly=True, name=f"{kind}({dtype}, {layout})")
        self.dtype, self.kind = dtype, kind

    @property
    def key(self) -> Any:
        return (*super().key, self.kind)

    def copy(self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None) -> Any:
        """Derive the type of a slice or a copy. A slice of a tuple is still a tuple."""
        if readonly is False or ndim not in (None, 1):
            return super().copy(dtype, ndim, layout, readonly)
        return TupleArray(dtype or self.dtype, layout or self.layout, self.kind)

    @property
    def iterator_type(self) -> Any:
        return TupleArrayIterator(self)

    def unify(self, context: Any, other: Any) -> Any:
        if not (isinstance(other, TupleArray) and other.dtype == self.dtype):
            return None
        return TupleArray(self.dtype, "A", self.kind if self.kind == other.kind else "mixed")


class TupleArrayIterator(types.ArrayIterator):
    """Iterates over a `TupleArray`. Numba's own iterator would mistake an item that is an array for a row."""


class NameType(types.Type):
    """A string, or a member of a non-integer enum, represented by its 64-bit hash."""


class TypedGlobal:
    """Wraps a global of compiled code to give it a Numba type of our choice.

    Numba settles an `if` on constants by comparing or testing the globals themselves, so this acts as its value does.
    """

    def __init__(self, ty: Any, value: object = None) -> None:
        self._numba_type_, self.value = ty, value

    def __eq__(self, other: object) -> bool:
        return self is other or (self.value is not None and _as_python(self) == _as_python(other))

    def __hash__(self) -> int:
        return hash(self._numba_type_)

    def __bool__(self) -> bool:
        return self.value is None or bool(_as_python(self))


def _as_python(value: Any) -> Any:
    """Return a constant with the texts, tuples and lists that it stands for."""
    if isinstance(value, TypedGlobal):
        return _as_python(value.value)
    if isinstance(value, ConstantSequence):
        return (tuple if value.kind == "tuple" else list)(map(_as_python, value.items))
    if isinstance(value, tuple):
        return tuple(map(_as_python, value))
    return value.text if isinstance(value, HashedName) else value


FRAME = FrameType("frame")
NAME = NameType("text")


def _unliteral(kwarg_types: dict[str, Any]) -> dict[str, Any]:
    return {name: types.unliteral(ty) for name, ty in kwarg_types.items()}


@datamodel.register_default(FrameType)
@datamodel.register_default(MethodType)
class FrameModel(models.StructModel):
    def __init__(self, manager: Any, ty: Any) -> None:
        super().__init__(manager, ty, [(block, POINTER_TYPES[Int64s]) for block in ("core", "plan", "area")])


@datamodel.register_default(NameType)
class NameModel(models.PrimitiveModel):
    def __init__(self, manager: Any, ty: Any) -> None:
        super().__init__(manager, ty, ir.IntType(64))


datamodel.register_default(TupleArrayIterator)(models.ArrayIterator)
datamodel.register_default(CalleeType)(models.OpaqueModel)
datamodel.register_default(TupleArray)(models.ArrayModel)


@lower_cast(TupleArray, types.Array)
def _as_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@lower_builtin("iternext", TupleArrayIterator)
@iternext_impl(RefType.BORROWED)
def _next_item(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    ty = sig.args[0].array_type
    iterator = context.make_helper(builder, sig.args[0], args[0])
    items = context.make_array(ty)(context, builder, iterator.array)
    index = builder.load(iterator.index)
    has_next = builder.icmp_signed("<", index, builder.extract_value(items.shape, 0))
    result.set_valid(has_next)
    with builder.if_then(has_next):
        address = cgutils.get_item_pointer(context, builder, ty, items, [index])
        result.yield_(load_item(context, builder, ty, address))
        builder.store(builder.add(index, index.type(1)), iterator.index)


@infer_getattr
class IntValueAttribute(AttributeTemplate):
    """Gives ints a `.value`, because a member of an IntEnum is a plain int in machine code."""

    key = types.Integer

    def resolve_value(self, ty: Any) -> Any:
        return types.unliteral(ty)
