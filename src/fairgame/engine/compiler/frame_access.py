"""Types and lowers the attributes of a frame and of its facades: the state, the rules, the table and so on."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature

from fairgame.engine.compiler.array_values import I64, array_at, element_pointer, shape_of
from fairgame.engine.compiler.columns import ColumnArray, column_type, with_plan_stride
from fairgame.engine.compiler.numba_types import (
    INTEGRAL,
    NAME,
    POINTER_TYPES,
    SCALAR_TYPES,
    CallTarget,
    FrameType,
    MethodType,
    TupleArray,
    TypedValue,
)
from fairgame.engine.compiler.table_calls import METHODS
from fairgame.engine.layout import ROW_SPELLINGS, Place
from fairgame.engine.runtime.calls import SEAT_FIELD
from fairgame.engine.runtime.frame import CORE, FIELD_TYPES, IN_CORE, PLAN, Area, Int64s
from fairgame.engine.status import Guard

SHEET_LENGTH = "rows of the sheet"  # the attribute behind `len(sheet)`; no column can have this name


def attribute_type(frame_type: FrameType, name: str) -> Any:
    """Return the Numba type of an attribute, or None if there is no such attribute."""
    if frame_type.facade == "frame":
        python_type = Int64s if name in IN_CORE else FIELD_TYPES.get(name, type(None))
        return SCALAR_TYPES.get(python_type, POINTER_TYPES.get(python_type))
    if frame_type.facade in SEAT_FIELD:
        return types.int64 if name == "seat" else METHODS[frame_type.facade].get(name)
    if (place := frame_type.place(name)) is None:
        return MethodType(SheetRow(frame_type), "row") if name == "row" and frame_type.place(SHEET_LENGTH) else None
    if place.ndim == 2 and frame_type.facade == "rules":
        return types.Array(SCALAR_TYPES[place.kind], 2, "C", readonly=True)
    if place.parts:
        return FrameType("rules", (Place(SHEET_LENGTH, place.index, int), *place.parts))
    if not place.ndim:
        return SCALAR_TYPES[place.kind]
    if frame_type.place(SHEET_LENGTH) and place.kind is not str:
        return column_type(place.kind)
    dtype = {float: types.float64, str: NAME}.get(place.kind, types.int64)
    if frame_type.facade == "rules":
        return TupleArray(dtype)
    return types.Array(dtype, place.ndim, "C", readonly=frame_type.facade == "view")


class SheetRow(CallTarget):
    """`sheet.row(name)`. A name that is not among `row_spellings` fails a guard, and is left to the interpreter."""

    def __init__(self, sheet: FrameType) -> None:
        self.sheet = sheet

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SheetRow) and other.sheet == self.sheet

    def __hash__(self) -> int:
        return hash(self.sheet)

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        return types.int64 if list(arg_types) == [NAME] and not kwarg_types else None

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        builder, sheet = lower.builder, FrameAccess(lower, TypedValue(self.sheet, args[0].value))
        spellings = TypedValue(attribute_type(self.sheet, ROW_SPELLINGS), sheet.read(ROW_SPELLINGS))
        found = cgutils.alloca_once_value(builder, I64(-1))
        with cgutils.for_range(builder, shape_of(lower, spellings)[0]) as loop:
            is_it = builder.icmp_signed(
                "==", builder.load(element_pointer(lower, spellings, [loop.index])), args[1].value
            )
            builder.store(builder.select(is_it, loop.index, builder.load(found)), found)
        lower.fail_if(builder.icmp_signed("<", builder.load(found), I64(0)), Guard.VALUE)
        return builder.urem(builder.load(found), sheet.read(SHEET_LENGTH))


@infer_getattr
class FrameAttributes(AttributeTemplate):
    key = FrameType

    def generic_resolve(self, frame_type: FrameType, name: str) -> Any:
        return attribute_type(frame_type, name)


@infer_global(len)
class SheetLength(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        is_sheet = len(args) == 1 and isinstance(args[0], FrameType) and args[0].place(SHEET_LENGTH)
        return signature(types.int64, *args) if is_sheet else None


@lower_builtin(len, FrameType)
def _sheet_length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return FrameAccess(SimpleNamespace(builder=builder), TypedValue(sig.args[0], args[0])).read(SHEET_LENGTH)


class FrameAccess:
    """Emits the loads and stores for the attributes of one frame value."""

    def __init__(self, lower: Any, frame: TypedValue) -> None:
        self.lower = lower
        self.builder = lower.builder
        self.frame_type, self.frame = frame
        self.core, self.plan, self.area = cgutils.unpack_tuple(self.builder, frame.value, 3)

    def read(self, name: str) -> Any:
        """Load an attribute. In a strategy's view, a secret scalar reads as 0."""
        if self.frame_type.facade == "frame":
            return self._frame_field(name)
        if self.frame_type.facade in SEAT_FIELD:
            return self._frame_field(SEAT_FIELD[self.frame_type.facade]) if name == "seat" else self.frame
        if (place := self.frame_type.place(name)) is None:  # a sheet's method
            return self.frame
        if place.ndim or place.parts:
            return self.frame if place.parts else self._array(place)
        if self.frame_type.facade == "rules":
            return self._decode(self._load_plan(place.index), place.kind)
        is_hidden = place.secret and self.frame_type.facade == "view"
        bits = I64(0) if is_hidden else self.builder.load(self._pointer(self.core, place.index))
        return self._decode(bits, place.kind)

    def write(self, name: str, value: TypedValue) -> None:
        """Store a scalar attribute, with guards on its type and on the members of an enum."""
        if self.frame_type.facade == "frame":
            place = Place(name, CORE[name], FIELD_TYPES[name])
        elif self.frame_type.facade == "state":
            place = self.frame_type.place(name)
        else:
            self.lower.fail_if(cgutils.true_bit, Guard.READ_ONLY)
            return
        if place.kind is not float and not isinstance(getattr(value.ty, "type", value.ty), INTEGRAL):
            self.lower.fail_if(cgutils.true_bit, Guard.FLOAT_AS_INT)
            return
        bits = self.builder.bitcast(self.lower.cast(value, types.float64 if place.kind is float else types.int64), I64)
        if place.members:
            is_no_member = cgutils.true_bit
            for member in place.members:
                is_no_member = self.builder.and_(is_no_member, self.builder.icmp_signed("!=", bits, I64(member)))
            self.lower.fail_if(is_no_member, Guard.VALUE)
        self.builder.store(bits, self._pointer(self.core, place.index))

    def _pointer(self, block: Any, offset: Any) -> Any:
        return self.builder.gep(block, [I64(offset) if isinstance(offset, int) else offset], inbounds=True)

    def _load_plan(self, index: int) -> Any:
        """Load a value of the plan, and tell LLVM that it never changes."""
        loaded = self.builder.load(self._pointer(self.plan, index))
        loaded.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return loaded

    def _decode(self, bits: Any, python_type: type) -> Any:
        """Interpret a stored int64 as an int, a float or a bool."""
        if python_type is bool:
            return self.builder.icmp_signed("!=", bits, I64(0))
        return self.builder.bitcast(bits, ir.DoubleType()) if python_type is float else bits

    def _frame_field(self, name: str) -> Any:
        """Load one of the fields that `runtime.frame` declares."""
        if name in IN_CORE:
            return self._pointer(self.core, IN_CORE[name])
        if name in CORE:
            loaded = self.builder.load(self._pointer(self.core, CORE[name]))
            if name in SEAT_FIELD.values():  # a seat was checked when it was stored, so it needs no guard as an index
                self.builder.assume(self.builder.icmp_unsigned("<", loaded, self._load_plan(PLAN["players"])))
            return self._decode(loaded, FIELD_TYPES[name])
        loaded = self._load_plan(PLAN[name])
        if FIELD_TYPES[name] is int:
            return loaded
        start = self._pointer(self.area if name in Area.__annotations__ else self.plan, loaded)
        return self.builder.bitcast(start, self.lower.context.get_value_type(POINTER_TYPES[FIELD_TYPES[name]]))

    def _array(self, place: Place) -> Any:
        """Return an array of the state or of the rules. A strategy reads a secret one from its seat's view."""
        block = self.plan if self.frame_type.facade == "rules" else self.area
        if place.secret and self.frame_type.facade == "view":
            block = self._pointer(
                self._frame_field("views"),
                self.builder.mul(self._frame_field("asked"), self._frame_field("cell_count")),
            )
        shape = [self._load_plan(place.index + 1 + axis) for axis in range(place.ndim)]
        ty = attribute_type(self.frame_type, place.name)
        array = array_at(self.lower, ty, self._pointer(block, self._load_plan(place.index)), shape)
        return with_plan_stride(self.lower, ty, array) if isinstance(ty, ColumnArray) else array
