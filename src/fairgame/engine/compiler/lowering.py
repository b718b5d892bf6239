"""Numba's lowering, with guards: every index, store and whole-number operation means what it does in Python, or stops.

By the time Numba lowers a function, each form of access is one of a few typed instructions, so the guards go there.
"""

import math
import operator
from typing import Any, NoReturn

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, imputils, ir, lowering
from numba.core.typing import signature

from fairgame.authoring.blame import is_designers
from fairgame.engine.compiler import indexing
from fairgame.engine.compiler.arithmetic import arithmetic
from fairgame.engine.compiler.coercions import narrows, truth
from fairgame.engine.compiler.constants import constant_value
from fairgame.engine.compiler.kinds import Callee, Face, Method, Typed, Value
from fairgame.engine.compiler.memory import Memory, attribute_type
from fairgame.engine.compiler.struct_args import Bundle, part_of
from fairgame.engine.status import Guard
from fairgame.engine.translation.source import Uncompilable

SET_ORDER = "it goes through a set, whose order in machine code is not Python's; put sorted() round the set"
TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)


class GuardedLower(lowering.Lower):
    """Lowers one function of a unit. `owner` is that function as the compiler knows it."""

    owner: Any

    def value(self, variable: Any) -> Value:
        given = Value(self.typeof(variable.name), self.loadvar(variable.name))
        kind = types.unliteral(given.kind)  # a tuple of literals is laid out otherwise than one of numbers
        return Value(kind, self.cast(given, kind) if isinstance(kind, types.BaseTuple) else given.value)

    def cast(self, given: Value, kind: Any) -> Any:
        return self.context.cast(self.builder, given.value, given.kind, kind)

    def refuse(self, reason: str) -> NoReturn:
        raise Uncompilable(self.loc.filename, self.loc.line, reason)

    def refuse_narrowing(self, items: Any, given: Any) -> None:
        if isinstance(items, types.List | types.Set) and narrows(given, items.dtype):
            self.refuse("a list or a set meets values of a wider kind; start it with 0.0 for floats, or 0 for counts")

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
        """Call one of the stand-ins."""
        return self.owner.compiler.supporting(function).emit(self, list(given), {})

    def operate(self, operation: Any, *given: Value) -> Value:
        """Run Numba's own code for an operation."""
        found = self.context.typing_context.resolve_function_type(operation, tuple(one.kind for one in given), {})
        values = [self.cast(one, kind) for one, kind in zip(given, found.args, strict=True)]
        return Value(found.return_type, self.context.get_function(operation, found)(self.builder, values))

    def lower_inst(self, inst: Any) -> None:
        match inst:
            case ir.StaticRaise() | ir.Raise():
                self._stop(Guard.RAISED)
            case ir.SetAttr() if isinstance(self.typeof(inst.target.name), Face):
                self._set_attribute(self.value(inst.target), inst.attr, inst.value)
            case ir.SetItem(index=index) | ir.StaticSetItem(index_var=index) if indexing.set_item(self, inst, index):
                pass
            case ir.Assign(value=ir.Global(value=Typed() as held)):
                kind = held._numba_type_
                made = self.context.get_dummy_value() if held.value is None else constant_value(self, kind, held.value)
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
            found = indexing.get_item(self, expr)
        elif expr.op in ("binop", "inplace_binop", "unary"):
            found = arithmetic(self, expr)
        elif expr.op in ("getiter", "exhaust_iter") and is_designers(self.loc.filename):
            self._refuse_set(self.typeof(expr.value.name))
        return super().lower_expr(resty, expr) if found is None else self.cast(found, resty)

    def _stop(self, guard: Guard) -> None:
        self.builder.ret(llvm.IntType(32)(self.owner.status(guard, self.loc.line)))

    def _call(self, expr: Any) -> Value | None:
        callee = self.typeof(expr.func.name)
        given = [self.value(argument) for argument in expr.args]
        if not isinstance(callee, Callee):
            return None if self.owner.trusted else self._library_call(expr, callee, given)
        if expr.vararg or expr.varkwarg:
            self.refuse("a call spreads its arguments with *; name them one by one")
        if isinstance(callee, Method):
            given.insert(0, self.value(expr.func))
        result = callee.target.emit(self, given, {name: self.value(argument) for name, argument in expr.kws})
        return Value(
            self.fndesc.calltypes[expr].return_type, self.context.get_dummy_value() if result is None else result
        )

    def _library_call(self, expr: Any, callee: Any, given: list[Value]) -> Value | None:
        """Guard a call of Numba's own version of a function, which lets through what Python would raise for."""
        function, real = getattr(callee, "typing_key", None), llvm.DoubleType()
        if function is bool and given:
            return truth(self, given[0])
        if function is operator.contains:
            self.refuse_narrowing(given[0].kind, given[1].kind)
        elif given and function != "list.pop":
            self.refuse_narrowing(getattr(callee, "this", None), given[-1].kind)
        if function == "set.pop":
            self.refuse(SET_ORDER)
        if function not in (len, set, operator.contains) and not str(function).startswith("set."):
            self._refuse_set(*(one.kind for one in given))
        if function in TO_WHOLE and len(given) == 1 and given[0].kind == types.float64:
            size = self.operate(abs, given[0]).value
            self.stop_if(self.builder.fcmp_unordered(">=", size, real(2.0**63)), Guard.OVERFLOW)
        returned = self.fndesc.calltypes[expr].return_type
        if getattr(function, "__module__", None) != "math" or returned != types.float64:
            return None
        result = super().lower_expr(returned, expr)
        self.stop_if(self.builder.fcmp_unordered("!=", self.builder.fsub(result, result), real(0)), Guard.VALUE)
        return Value(returned, result)

    def _refuse_set(self, *kinds: Any) -> None:
        if any(isinstance(kind, types.Set) for kind in kinds):
            self.refuse(SET_ORDER)

    def _get_attribute(self, expr: Any) -> Value | None:
        owner = self.typeof(expr.value.name)
        if isinstance(owner, Face):
            return Value(attribute_type(owner, expr.attr), Memory(self, self.value(expr.value)).read(expr.attr))
        if isinstance(owner, Bundle):
            return part_of(self, self.value(expr.value), expr.attr)
        return self.value(expr.value) if isinstance(owner, types.Integer) and expr.attr == "value" else None

    def _set_attribute(self, owner: Value, name: str, variable: Any) -> None:
        kind, memory = attribute_type(owner.kind, name), Memory(self, owner)
        if not isinstance(kind, types.Array):
            memory.write(name, self.value(variable))
        else:
            indexing.store_all(self, Value(kind, memory.read(name)), variable)
