"""The Numba types of a frame, of its faces (state, rules, table), and of the functions that we compile ourselves."""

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

NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
POINTERS: dict[type, Any] = {Int64s: types.CPointer(types.int64), Float64s: types.CPointer(types.float64)}
WHOLE = (types.Integer, types.Boolean)


class Value(NamedTuple):
    """An LLVM value and its Numba type."""

    kind: Any
    value: Any


class Target:
    """Something that compiled code can call, with typing and code of our own."""

    def returns(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        """Return the type of the result for arguments of these types, or None if they do not fit."""
        raise NotImplementedError

    def emit(self, lower: Any, given: list[Value], named: dict[str, Value]) -> Any:
        """Write the call, and return the LLVM value of its result."""
        raise NotImplementedError


class Primitive(Target):
    """A call that is a few instructions. `result` is a type, or a function of the arguments' types."""

    def __init__(self, result: Any, code: Callable[..., Any]) -> None:
        self.result, self.code = result, code

    def returns(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        return self.result if isinstance(self.result, types.Type) else self.result(*given)

    def emit(self, lower: Any, given: list[Value], named: dict[str, Value]) -> Any:
        return self.code(lower, *given)


class Face(types.Type):
    """A frame's three addresses, seen as the frame itself or as `state`, `view`, `rules`, `table` or `ask`."""

    def __init__(self, face: str, places: tuple[Place, ...] = ()) -> None:
        self.face, self.places = face, places
        super().__init__(face)

    @property
    def key(self) -> object:
        return self.face, self.places

    def place(self, name: str) -> Place | None:
        return next((place for place in self.places if place.name == name), None)


class Callee(types.Callable):
    """A `Target` as a value. A call of the table carries the frame with it."""

    def __init__(self, target: Target, name: str) -> None:
        self.target = target
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.target

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        result = self.target.returns([types.unliteral(one) for one in args], _unliteral(dict(kws)))
        return None if result is None else signature(result, *args, *dict(kws).values())

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, sig: Any) -> object:
        return self.target


class Method(Callee):
    """A call of `table` or `ask`."""


class Items(types.Array):
    """A tuple that is held as an array. Its items may be of any one type."""

    def __init__(self, dtype: Any, layout: str = "C") -> None:
        super().__init__(types.int64, 1, layout, readonly=True, name=f"tuple({dtype}, {layout})")
        self.dtype = dtype

    def copy(self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None) -> Any:
        """A slice of a tuple is a tuple."""
        if readonly is False or ndim not in (None, 1):
            return super().copy(dtype, ndim, layout, readonly)
        return Items(dtype or self.dtype, layout or self.layout)

    @property
    def iterator_type(self) -> Any:
        return ItemsIterator(self)

    def unify(self, context: Any, other: Any) -> Any:
        return Items(self.dtype, "A") if isinstance(other, Items) and other.dtype == self.dtype else None


class ItemsIterator(types.ArrayIterator):
    """Numba's own would take an item that is an array for a row of a grid."""


class NameType(types.Type):
    """A text, or a member of an enum that is no number, as its hash."""


class Typed:
    """Gives a global of compiled code the Numba type that we choose."""

    def __init__(self, kind: Any, value: object = None) -> None:
        self._numba_type_, self.value = kind, value


FRAME = Face("frame")
NAME = NameType("text")


def _unliteral(kinds: dict[str, Any]) -> dict[str, Any]:
    return {name: types.unliteral(kind) for name, kind in kinds.items()}


@datamodel.register_default(Face)
@datamodel.register_default(Method)
class FrameModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [(block, POINTERS[Int64s]) for block in ("core", "plan", "area")])


@datamodel.register_default(NameType)
class NameModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.IntType(64))


datamodel.register_default(ItemsIterator)(models.ArrayIterator)
datamodel.register_default(Callee)(models.OpaqueModel)
datamodel.register_default(Items)(models.ArrayModel)


@lower_cast(Items, types.Array)
def _as_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@lower_builtin("iternext", ItemsIterator)
@iternext_impl(RefType.BORROWED)
def _next_item(context: Any, builder: Any, called: Any, given: Any, result: Any) -> None:
    kind, iterator = called.args[0].array_type, context.make_helper(builder, called.args[0], given[0])
    items, place = context.make_array(kind)(context, builder, iterator.array), builder.load(iterator.index)
    more = builder.icmp_signed("<", place, builder.extract_value(items.shape, 0))
    result.set_valid(more)
    with builder.if_then(more):
        address = cgutils.get_item_pointer(context, builder, kind, items, [place])
        result.yield_(load_item(context, builder, kind, address))
        builder.store(builder.add(place, place.type(1)), iterator.index)


@infer_getattr
class MemberValue(AttributeTemplate):
    """Members of an IntEnum are plain numbers in machine code, so a number answers to `.value`."""

    key = types.Integer

    def resolve_value(self, kind: Any) -> Any:
        return types.unliteral(kind)
