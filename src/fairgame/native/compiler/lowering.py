"""Numba's lowering, with guards: every index, store and whole-number operation means what it does in Python, or stops.

By the time Numba lowers a function, each form of access is one of a few typed instructions, so the guards go there.
"""

import operator
from typing import Any, NoReturn

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, imputils, ir, lowering
from numba.core.typing import signature
from numba.np.arrayobj import load_item, store_item

from fairgame.native.compiler.arithmetic import arithmetic
from fairgame.native.compiler.arrays import cell_address, constant_array, shape_of
from fairgame.native.compiler.kinds import WHOLE, Callee, Face, Items, Method, Typed, Value
from fairgame.native.compiler.memory import Memory, attribute_type
from fairgame.native.status import Guard
from fairgame.native.translation import sequences
from fairgame.native.translation.source import Uncompilable

SEQUENCES = (types.Array, types.List, types.BaseTuple)


class GuardedLower(lowering.Lower):
    """Lowers one function of a unit. `owner` is that function as the compiler knows it."""

    owner: Any

    def value(self, variable: Any) -> Value:
        return Value(types.unliteral(self.typeof(variable.name)), self.loadvar(variable.name))

    def cast(self, given: Value, kind: Any) -> Any:
        return self.context.cast(self.builder, given.value, given.kind, kind)

    def refuse(self, reason: str) -> NoReturn:
        raise Uncompilable(self.loc.filename, self.loc.line, reason)

    def stop_if(self, condition: Any, guard: Guard) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self._stop(guard)

    def pass_on(self, outcome: Any) -> None:
        """Return a callee's status if it failed. One that names no line gets the line of the call."""
        with cgutils.if_unlikely(self.builder, outcome.is_error):
            code = outcome.code
            lineless = self.builder.icmp_unsigned("<", code, code.type(16))
            place = code.type(self.owner.status(Guard.OTHER, self.loc.line) & ~15)
            self.builder.ret(self.builder.select(lineless, self.builder.or_(code, place), code))

    def call_symbol(self, symbol: str, arguments: Any, result: Any, values: list[Any]) -> Any:
        convention = self.context.call_conv
        callee = cgutils.get_or_insert_function(self.module, convention.get_function_type(result, arguments), symbol)
        outcome, value = convention.call_function(self.builder, callee, result, arguments, values)
        self.pass_on(outcome)
        return imputils.fix_returning_optional(self.context, self.builder, signature(result), outcome, value)

    def call_own(self, function: Any, *given: Value) -> Any:
        """Call one of the loops in `sequences`."""
        return self.owner.compiler.supporting(function).emit(self, list(given), {})

    def lower_inst(self, inst: Any) -> None:
        match inst:
            case ir.StaticRaise() | ir.Raise():
                self._stop(Guard.RAISED)
            case ir.SetAttr() if isinstance(self.typeof(inst.target.name), Face):
                self._set_attribute(self.value(inst.target), inst.attr, inst.value)
            case ir.SetItem(index=index) | ir.StaticSetItem(index_var=index) if self._set_item(inst, index):
                pass
            case ir.Assign(value=ir.Global(value=Typed() as held)):
                kind = held._numba_type_
                made = self.context.get_dummy_value() if held.value is None else constant_array(self, kind, held.value)
                self.storevar(self.cast(Value(kind, made), self.typeof(inst.target.name)), inst.target.name)
            case _:
                super().lower_inst(inst)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        found = None
        if expr.op == "call":
            found = self._call(expr)
        elif expr.op == "getattr":
            found = self._get_attribute(expr)
        elif expr.op in ("getitem", "static_getitem"):
            found = self._get_item(expr)
        elif expr.op in ("binop", "inplace_binop", "unary"):
            found = arithmetic(self, expr)
        return super().lower_expr(resty, expr) if found is None else self.cast(found, resty)

    def _stop(self, guard: Guard) -> None:
        self.builder.ret(llvm.IntType(32)(self.owner.status(guard, self.loc.line)))

    def _call(self, expr: Any) -> Value | None:
        callee = self.typeof(expr.func.name)
        given = [self.value(argument) for argument in expr.args]
        if not isinstance(callee, Callee):
            if getattr(callee, "typing_key", None) is bool and given and isinstance(given[0].kind, Items):
                self.refuse("a tuple is used as true or false; compare its len() with 0")
            return None
        if expr.vararg or expr.varkwarg:
            self.refuse("a call spreads its arguments with *; name them one by one")
        if isinstance(callee, Method):
            given.insert(0, self.value(expr.func))
        result = callee.target.emit(self, given, {name: self.value(argument) for name, argument in expr.kws})
        return Value(
            self.fndesc.calltypes[expr].return_type, self.context.get_dummy_value() if result is None else result
        )

    def _get_attribute(self, expr: Any) -> Value | None:
        owner = self.typeof(expr.value.name)
        if isinstance(owner, Face):
            return Value(attribute_type(owner, expr.attr), Memory(self, self.value(expr.value)).read(expr.attr))
        return self.value(expr.value) if isinstance(owner, types.Integer) and expr.attr == "value" else None

    def _set_attribute(self, owner: Value, name: str, variable: Any) -> None:
        kind, memory = attribute_type(owner.kind, name), Memory(self, owner)
        if not isinstance(kind, types.Array):
            memory.write(name, self.value(variable))
        elif not self._store_all(Value(kind, memory.read(name)), variable):
            self.refuse(f"a whole grid is assigned; write {name}[:] = ...")

    def _places(self, items: Value, index: Any) -> list[Any] | None:
        """Guard an index. Return its numbers if it names one cell of an array."""
        kind, given = self.typeof(index.name), self.loadvar(index.name)
        several = isinstance(kind, types.BaseTuple)
        axes = list(zip(kind, cgutils.unpack_tuple(self.builder, given), strict=True)) if several else [(kind, given)]
        if any(axis in (types.none, types.ellipsis) for axis, _ in axes):
            self.refuse("an index has None or ... in it; give each axis a number or a slice")
        places = []
        for (axis, number), length in zip(axes, shape_of(self, items), strict=False):
            if isinstance(getattr(axis, "type", axis), WHOLE):
                place = self.cast(Value(axis, number), types.int64)
                literal = isinstance(axis, types.IntegerLiteral)
                if isinstance(items.kind, types.List) or (literal and type(items.kind) is not types.Array):
                    place = self.builder.select(
                        cgutils.is_neg_int(self.builder, place), self.builder.add(place, length), place
                    )
                if not self.owner.trusted:  # with no sign, a negative index is a huge one: one test serves both ends
                    self.stop_if(self.builder.icmp_unsigned(">=", place, length), Guard.INDEX)
                places.append(place)
        return places if isinstance(items.kind, types.Array) and len(places) == items.kind.ndim else None

    def _get_item(self, expr: Any) -> Value | None:
        index = expr.index if expr.op == "getitem" else expr.index_var
        if index is None or not isinstance(self.typeof(expr.value.name), SEQUENCES):
            return None
        items = self.value(expr.value)
        if (places := self._places(items, index)) is None:
            return None
        return Value(
            items.kind.dtype, load_item(self.context, self.builder, items.kind, cell_address(self, items, places))
        )

    def _set_item(self, inst: Any, index: Any) -> bool:
        """Guard a store into a sequence, and say whether it is done."""
        if not isinstance(self.typeof(inst.target.name), types.Array | types.List):
            return False
        items, given, index_kind = self.value(inst.target), self.value(inst.value), self.value(index).kind
        places = self._places(items, index)
        self._guard_kind(items.kind.dtype, given)
        if places is not None:
            cell = self.cast(given, items.kind.dtype)
            store_item(self.context, self.builder, items.kind, cell, cell_address(self, items, places))
            return True
        axes = index_kind if isinstance(index_kind, types.BaseTuple) else [index_kind]
        if isinstance(items.kind, types.List) or any(isinstance(axis, SEQUENCES) for axis in axes):
            return False
        reading = self.context.typing_context.resolve_function_type(operator.getitem, (items.kind, index_kind), {})
        at = self.cast(self.value(index), reading.args[1])
        part = Value(
            reading.return_type, self.context.get_function(operator.getitem, reading)(self.builder, (items.value, at))
        )
        done = self._store_all(part, inst.value)
        self.decref(*part)
        return done

    def _store_all(self, target: Value, variable: Any) -> bool:
        given = self.value(variable)
        made_by = self.func_ir._definitions.get(variable.name, [])
        if not target.kind.mutable:
            self.stop_if(cgutils.true_bit, Guard.READ_ONLY)
        elif len(made_by) == 1 and getattr(made_by[0], "op", None) == "inplace_binop" and given.kind == target.kind:
            pass  # `a[1:] += 1` has changed the cells already
        elif not isinstance(given.kind, (*SEQUENCES, types.RangeType)) or target.kind.ndim > getattr(
            given.kind, "ndim", 1
        ):
            self.call_own(sequences.fill, target, given)
        elif target.kind.ndim == 1:
            self.call_own(sequences.copy_into, target, given)
        else:
            return False
        return True

    def _guard_kind(self, cell: Any, given: Value) -> None:
        kind = getattr(given.kind, "dtype", getattr(given.kind, "type", given.kind))
        if self.owner.trusted or not isinstance(cell, types.Integer):
            return
        if isinstance(kind, types.Float):
            self.stop_if(cgutils.true_bit, Guard.FRACTION)
        elif cell != types.int64 and isinstance(given.kind, types.Integer):
            wide = self.cast(given, types.int64)
            kept = self.cast(Value(cell, self.cast(given, cell)), types.int64)
            self.stop_if(self.builder.icmp_signed("!=", wide, kept), Guard.OVERFLOW)
