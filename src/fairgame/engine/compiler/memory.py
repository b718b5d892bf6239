"""Reads and writes the attributes of a frame, the state and the rules."""

from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature

from fairgame.engine.compiler.arrays import WORD, array_at
from fairgame.engine.compiler.calls import METHODS
from fairgame.engine.compiler.kinds import NAME, NUMBERS, POINTERS, WHOLE, Face, Items, Value
from fairgame.engine.layout import Place
from fairgame.engine.runtime.calls import SEAT
from fairgame.engine.runtime.frame import CORE, IN_CORE, KINDS, PLAN, Area, Int64s
from fairgame.engine.status import Guard

ROWS = "rows of the sheet"  # no column can have this name


def attribute_type(face: Face, name: str) -> Any:
    """Return the type of an attribute, or None if there is no such."""
    if face.face == "frame":
        kind = Int64s if name in IN_CORE else KINDS.get(name, type(None))
        return NUMBERS.get(kind, POINTERS.get(kind))
    if face.face in SEAT:
        return types.int64 if name == "seat" else METHODS[face.face].get(name)
    if (place := face.place(name)) is None:
        return None
    if place.parts:
        return Face("rules", (Place(ROWS, place.index, int), *place.parts))
    if not place.ndim:
        return NUMBERS[place.kind]
    cell = types.float64 if place.kind is float else NAME if place.kind is str else types.int64
    return Items(cell) if face.face == "rules" else types.Array(cell, place.ndim, "C", readonly=face.face == "view")


@infer_getattr
class Attributes(AttributeTemplate):
    key = Face

    def generic_resolve(self, face: Face, name: str) -> Any:
        return attribute_type(face, name)


@infer_global(len)
class SheetLength(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        is_sheet = len(args) == 1 and isinstance(args[0], Face) and args[0].place(ROWS)
        return signature(types.int64, *args) if is_sheet else None


@lower_builtin(len, Face)
def _sheet_length(context: Any, builder: Any, called: Any, given: Any) -> Any:
    return Memory(SimpleNamespace(builder=builder), Value(called.args[0], given[0])).read(ROWS)


class Memory:
    """The code for one access to a frame."""

    def __init__(self, lower: Any, owner: Value) -> None:
        self.lower, self.builder, self.face, self.frame = lower, lower.builder, owner.kind, owner.value
        self.core, self.plan, self.area = cgutils.unpack_tuple(self.builder, owner.value, 3)

    def read(self, name: str) -> Any:
        if self.face.face == "frame":
            return self._own(name)
        if self.face.face in SEAT:
            return self._own(SEAT[self.face.face]) if name == "seat" else self.frame
        place = self.face.place(name)
        if place.ndim or place.parts:
            return self.frame if place.parts else self._array(place)
        if self.face.face == "rules":
            return self._as(self._constant(place.index), place.kind)
        unseen = place.secret and self.face.face == "view"
        return self._as(WORD(0) if unseen else self.builder.load(self._at(self.core, place.index)), place.kind)

    def write(self, name: str, given: Value) -> None:
        if self.face.face == "frame":
            place = Place(name, CORE[name], KINDS[name])
        elif self.face.face == "state":
            place = self.face.place(name)
        else:
            self.lower.stop_if(cgutils.true_bit, Guard.READ_ONLY)
            return
        if place.kind is not float and not isinstance(getattr(given.kind, "type", given.kind), WHOLE):
            self.lower.stop_if(cgutils.true_bit, Guard.FRACTION)
            return
        word = self.builder.bitcast(self.lower.cast(given, types.float64 if place.kind is float else types.int64), WORD)
        if place.members:
            stranger = cgutils.true_bit
            for member in place.members:
                stranger = self.builder.and_(stranger, self.builder.icmp_signed("!=", word, WORD(member)))
            self.lower.stop_if(stranger, Guard.VALUE)
        self.builder.store(word, self._at(self.core, place.index))

    def _at(self, block: Any, offset: Any) -> Any:
        return self.builder.gep(block, [WORD(offset) if isinstance(offset, int) else offset], inbounds=True)

    def _constant(self, index: int) -> Any:
        word = self.builder.load(self._at(self.plan, index))
        word.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return word

    def _as(self, word: Any, kind: type) -> Any:
        if kind is bool:
            return self.builder.icmp_signed("!=", word, WORD(0))
        return self.builder.bitcast(word, ir.DoubleType()) if kind is float else word

    def _own(self, name: str) -> Any:
        if name in IN_CORE:
            return self._at(self.core, IN_CORE[name])
        if name in CORE:
            word = self.builder.load(self._at(self.core, CORE[name]))
            if name in SEAT.values():  # a seat was checked when it was stored, so it needs no guard as an index
                self.builder.assume(self.builder.icmp_unsigned("<", word, self._constant(PLAN["players"])))
            return self._as(word, KINDS[name])
        word = self._constant(PLAN[name])
        if KINDS[name] is int:
            return word
        start = self._at(self.area if name in Area.__annotations__ else self.plan, word)
        return self.builder.bitcast(start, self.lower.context.get_value_type(POINTERS[KINDS[name]]))

    def _array(self, place: Place) -> Any:
        block = self.plan if self.face.face == "rules" else self.area
        if place.secret and self.face.face == "view":
            block = self._at(self._own("views"), self.builder.mul(self._own("asked"), self._own("cell_count")))
        shape = [self._constant(place.index + 1 + axis) for axis in range(place.ndim)]
        kind = attribute_type(self.face, place.name)
        return array_at(self.lower, kind, self._at(block, self._constant(place.index)), shape)
