"""Operators that would give another answer in machine code than in Python. Here they give the same one, or stop."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from fairgame.engine.compiler.arrays import WORD, as_row
from fairgame.engine.compiler.coercions import as_array_type, is_array, truth
from fairgame.engine.compiler.kinds import WHOLE, Items, Value
from fairgame.engine.status import Guard
from fairgame.engine.translation import grids, numbers, sequences

CHECKED = {operator.add: "sadd_with_overflow", operator.sub: "ssub_with_overflow", operator.mul: "smul_with_overflow"}
EACH = {
    operator.add: grids.add_to_each,
    operator.sub: grids.take_from_each,
    operator.mul: grids.multiply_each,
}
NUMBERS = (*WHOLE, types.Float)


def arithmetic(lower: Any, expr: Any) -> Value | None:
    """Return the result of an operator, or None where Numba's own code is right."""
    if lower.owner.trusted:
        return None
    if expr.op == "unary":
        return _unary(lower, expr.fn, lower.value(expr.value))
    operation = expr.immutable_fn if expr.op == "inplace_binop" else expr.fn
    left, right = (_unwrapped(lower, operation, lower.value(side)) for side in (expr.lhs, expr.rhs))
    if is_array(left.kind) or is_array(right.kind):
        if expr.op == "inplace_binop" and is_array(left.kind):
            return _in_place(lower, operation, left, right)
        return _on_cells(lower, operation, left, right)
    if isinstance(left.kind, Items) or isinstance(right.kind, Items):
        return _on_tuples(lower, expr, left, right)
    if operation in (operator.eq, operator.ne) and isinstance(left.kind, types.Optional):
        return _maybe_equal(lower, operation, left, right)
    if expr.op == "inplace_binop" and operation is not operator.mul:
        lower.refuse_narrowing(left.kind, right.kind)
    if types.uint64 in (left.kind, right.kind):
        lower.refuse("it uses np.uint64; use plain whole numbers")
    if not (isinstance(left.kind, NUMBERS) and isinstance(right.kind, NUMBERS)):
        return None
    if isinstance(left.kind, WHOLE) and isinstance(right.kind, WHOLE):
        result = _whole(lower, operation, lower.cast(left, types.int64), lower.cast(right, types.int64))
        return None if result is None else Value(types.int64, result)
    return _float_power(lower, left, right) if operation is operator.pow else None


def _unwrapped(lower: Any, operation: Any, given: Value) -> Value:
    """Return the number in a value that may be None, so that it gets the guards. None stops machine code."""
    if operation not in CHECKED and operation is not operator.pow:
        return given
    inner = given.kind.type if isinstance(given.kind, types.Optional) else None
    return Value(inner, lower.cast(given, inner)) if isinstance(inner, NUMBERS) else given


def _maybe_equal(lower: Any, operation: Any, maybe: Value, other: Value) -> Value | None:
    """None is unequal to every number, where Numba would raise."""
    if not (isinstance(maybe.kind.type, NUMBERS) and isinstance(other.kind, NUMBERS)):
        return None
    parts = lower.context.make_helper(lower.builder, *maybe)
    result = lower.operate(operation, Value(maybe.kind.type, parts.data), other).value
    held = cgutils.as_bool_bit(lower.builder, parts.valid)
    return Value(types.boolean, lower.builder.select(held, result, result.type(int(operation is operator.ne))))


def _unary(lower: Any, operation: Any, given: Value) -> Value | None:
    if operation is operator.not_:
        holds = truth(lower, given)
        return holds and Value(types.boolean, lower.builder.not_(holds.value))
    if isinstance(given.kind, Items) or (isinstance(given.kind, types.Boolean) and operation is operator.invert):
        lower.refuse("this operator would mean something else in machine code; use `not` or a comparison")
    return None


def _on_cells(lower: Any, operation: Any, *given: Value) -> Value | None:
    """Beside an array, a tuple or a list is one too."""
    if all(as_array_type(one.kind) == one.kind for one in given):
        return None
    return lower.operate(operation, *(_as_array(lower, one) for one in given))


def _as_array(lower: Any, given: Value) -> Value:
    kind = as_array_type(given.kind)
    return given if kind == given.kind else Value(kind, as_row(lower, given, kind.dtype, in_place=False))


def _on_tuples(lower: Any, expr: Any, left: Value, right: Value) -> Value | None:
    if expr.fn in (operator.is_, operator.is_not):
        return None
    if expr.fn not in (operator.eq, operator.ne) or lower.fndesc.calltypes[expr].return_type != types.boolean:
        lower.refuse("a whole tuple is compared, added or repeated; put list() round it")
    same = lower.call_own(sequences.same_items, left, right)
    return Value(types.boolean, same if expr.fn is operator.eq else lower.builder.not_(same))


def _whole(lower: Any, operation: Any, a: Any, b: Any) -> Any:
    builder = lower.builder
    if operation in CHECKED:
        result, overflowed = cgutils.unpack_tuple(builder, getattr(builder, CHECKED[operation])(a, b), 2)
        lower.stop_if(overflowed, Guard.OVERFLOW)
        return result
    if operation is operator.pow:
        return lower.call_own(numbers.power, Value(types.int64, a), Value(types.int64, b))
    if operation not in (operator.lshift, operator.rshift):
        return None
    lower.stop_if(builder.icmp_unsigned(">", b, WORD(63)), Guard.OVERFLOW)
    if operation is operator.rshift:
        return builder.ashr(a, b)
    result = builder.shl(a, b)
    lower.stop_if(builder.icmp_signed("!=", builder.ashr(result, b), a), Guard.OVERFLOW)
    return result


def _float_power(lower: Any, base: Value, exponent: Value) -> Value:
    """Use the C library as Python does. Numba multiplies, which rounds differently."""
    real = ir.DoubleType()
    power = cgutils.get_or_insert_function(lower.module, ir.FunctionType(real, [real, real]), "llvm.pow.f64")
    result = lower.builder.call(power, [lower.cast(base, types.float64), lower.cast(exponent, types.float64)])
    lower.stop_if(lower.builder.fcmp_unordered("!=", lower.builder.fsub(result, result), real(0)), Guard.VALUE)
    return Value(types.float64, result)


def _in_place(lower: Any, operation: Any, target: Value, given: Value) -> Value:
    if not target.kind.mutable:
        lower.stop_if(cgutils.true_bit, Guard.READ_ONLY)
    elif operation in EACH and isinstance(given.kind, NUMBERS):
        lower.call_own(EACH[operation], target, given)
    else:
        function = Value(lower.context.typing_context.resolve_value_type(operation), lower.context.get_dummy_value())
        lower.call_own(grids.update_each, target, function, _as_array(lower, given))
    lower.incref(*target)
    return target
