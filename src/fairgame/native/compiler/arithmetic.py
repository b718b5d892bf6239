"""Operators that would give another answer in machine code than in Python. Here they give the same one, or stop."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from fairgame.native.compiler.arrays import WORD
from fairgame.native.compiler.kinds import WHOLE, Items, Value
from fairgame.native.status import Guard
from fairgame.native.translation import sequences

CHECKED = {operator.add: "sadd_with_overflow", operator.sub: "ssub_with_overflow", operator.mul: "smul_with_overflow"}
EACH = {
    operator.add: sequences.add_to_each,
    operator.sub: sequences.take_from_each,
    operator.mul: sequences.multiply_each,
}
NUMBERS = (*WHOLE, types.Float)


def arithmetic(lower: Any, expr: Any) -> Value | None:
    """Return the result of an operator, or None where Numba's own code is right."""
    if lower.owner.trusted:
        return None
    if expr.op == "unary":
        _check_unary(lower, expr.fn, lower.value(expr.value))
        return None
    operation = expr.immutable_fn if expr.op == "inplace_binop" else expr.fn
    left, right = lower.value(expr.lhs), lower.value(expr.rhs)
    if operation is not operator.contains and any(isinstance(one.kind, Items) for one in (left, right)):
        lower.refuse("a whole tuple is compared, added or repeated; go through its items")
    if types.uint64 in (left.kind, right.kind):
        lower.refuse("it uses np.uint64; use plain whole numbers")
    if expr.op == "inplace_binop" and isinstance(left.kind, types.Array):
        return _in_place(lower, operation, left, right)
    if not (isinstance(left.kind, NUMBERS) and isinstance(right.kind, NUMBERS)):
        return None
    if isinstance(left.kind, WHOLE) and isinstance(right.kind, WHOLE):
        result = _whole(lower, operation, lower.cast(left, types.int64), lower.cast(right, types.int64))
        return None if result is None else Value(types.int64, result)
    return _float_power(lower, left, right) if operation is operator.pow else None


def _check_unary(lower: Any, operation: Any, given: Value) -> None:
    if isinstance(given.kind, Items) or (isinstance(given.kind, types.Boolean) and operation is operator.invert):
        lower.refuse("this operator would mean something else in machine code; use `not` or a comparison")


def _whole(lower: Any, operation: Any, a: Any, b: Any) -> Any:
    builder = lower.builder
    if operation in CHECKED:
        result, overflowed = cgutils.unpack_tuple(builder, getattr(builder, CHECKED[operation])(a, b), 2)
        lower.stop_if(overflowed, Guard.OVERFLOW)
        return result
    if operation is operator.pow:
        return lower.call_own(sequences.power, Value(types.int64, a), Value(types.int64, b))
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
        lower.call_own(sequences.update_each, target, function, given)
    lower.incref(*target)
    return target
