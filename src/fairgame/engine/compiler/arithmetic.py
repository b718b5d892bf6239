"""Lowers the operators for which Numba's result could differ from Python's. Here they agree, or a guard fails."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from fairgame.engine.compiler import columns
from fairgame.engine.compiler.array_values import I64, as_1d_array
from fairgame.engine.compiler.coercions import COMPARISONS, as_array_type, is_array, truth_value
from fairgame.engine.compiler.numba_types import INTEGRAL, TupleArray, TypedValue
from fairgame.engine.status import Guard
from fairgame.engine.translation import array_ops, number_ops, sequence_ops

OVERFLOW_CHECKED = {
    operator.add: "sadd_with_overflow",
    operator.sub: "ssub_with_overflow",
    operator.mul: "smul_with_overflow",
}
IN_PLACE_WITH_SCALAR = {
    operator.add: array_ops.add_to_each,
    operator.sub: array_ops.subtract_from_each,
    operator.mul: array_ops.multiply_each,
}
IDENTITY_OF_NUMBERS = {operator.is_: operator.eq, operator.is_not: operator.ne}
NUMERIC = (*INTEGRAL, types.Float)
MAX_EXACT_INT = 2**53  # a float holds every integer up to this


def lower_operator(lower: Any, expr: Any) -> TypedValue | None:
    """Return the result of an operator, or None if Numba's own lowering is right."""
    if lower.unit_function.trusted:
        return None
    if expr.op == "unary":
        return _unary(lower, expr.fn, lower.value(expr.value))
    operation = expr.immutable_fn if expr.op == "inplace_binop" else expr.fn
    left, right = (_unwrap_optional(lower, operation, lower.value(side)) for side in (expr.lhs, expr.rhs))
    if expr.op == "binop" and columns.works_by_cell(operation, left.ty, right.ty):
        return lower.call_numba(operation, columns.as_array(left), columns.as_array(right))
    if is_array(left.ty) or is_array(right.ty):
        if expr.op == "inplace_binop" and is_array(left.ty):
            return _in_place(lower, operation, left, right)
        return _elementwise(lower, operation, left, right)
    if isinstance(left.ty, TupleArray) or isinstance(right.ty, TupleArray):
        return _tuple_operator(lower, expr, left, right)
    if operation in (operator.eq, operator.ne) and isinstance(left.ty, types.Optional):
        return _optional_equality(lower, operation, left, right)
    if expr.op == "inplace_binop" and operation is not operator.mul:
        lower.refuse_narrowing(left.ty, right.ty)
    if types.uint64 in (left.ty, right.ty):
        lower.refuse("it uses np.uint64; use plain whole numbers")
    if not (isinstance(left.ty, NUMERIC) and isinstance(right.ty, NUMERIC)):
        return None
    if operation in IDENTITY_OF_NUMBERS:  # they are bools or members of an enum
        return lower.call_numba(IDENTITY_OF_NUMBERS[operation], left, right)
    _guard_conversion(lower, operation, left, right)
    if isinstance(left.ty, INTEGRAL) and isinstance(right.ty, INTEGRAL):
        result = _checked_int_operator(lower, operation, lower.cast(left, types.int64), lower.cast(right, types.int64))
        return None if result is None else TypedValue(types.int64, result)
    return _float_power(lower, left, right) if operation is operator.pow else None


def _guard_conversion(lower: Any, operation: Any, left: TypedValue, right: TypedValue) -> None:
    """Guard the operators that Python works out exactly, where machine code first rounds an integer to a float."""
    builder = lower.builder
    integers = [side for side in (left, right) if isinstance(side.ty, types.Integer)]
    has_float = any(isinstance(side.ty, types.Float) for side in (left, right))
    if not (operation in COMPARISONS if has_float else operation is operator.truediv):
        return
    for integer in integers:
        shifted = builder.add(lower.cast(integer, types.int64), I64(MAX_EXACT_INT))
        is_large = builder.icmp_unsigned(">", shifted, I64(2 * MAX_EXACT_INT))
        if has_float:  # rounding can change a comparison only by making the two equal
            is_large = builder.and_(is_large, lower.call_numba(operator.eq, left, right).value)
        lower.fail_if(is_large, Guard.OVERFLOW)


def _unwrap_optional(lower: Any, operation: Any, operand: TypedValue) -> TypedValue:
    """Unwrap an optional number, so that it gets the overflow guards. If it is None, machine code fails."""
    if operation not in (*OVERFLOW_CHECKED, operator.pow, operator.lshift, operator.rshift):
        return operand
    inner = operand.ty.type if isinstance(operand.ty, types.Optional) else None
    return TypedValue(inner, lower.cast(operand, inner)) if isinstance(inner, NUMERIC) else operand


def _optional_equality(lower: Any, operation: Any, optional: TypedValue, other: TypedValue) -> TypedValue | None:
    """Compare an optional number with a number. None is unequal to every number, whereas Numba would raise."""
    if not (isinstance(optional.ty.type, NUMERIC) and isinstance(other.ty, NUMERIC)):
        return None
    struct = lower.context.make_helper(lower.builder, *optional)
    result = lower.call_numba(operation, TypedValue(optional.ty.type, struct.data), other).value
    is_present = cgutils.as_bool_bit(lower.builder, struct.valid)
    return TypedValue(
        types.boolean, lower.builder.select(is_present, result, result.type(int(operation is operator.ne)))
    )


def _unary(lower: Any, operation: Any, operand: TypedValue) -> TypedValue | None:
    if operation is operator.not_:
        is_true = truth_value(lower, operand)
        return None if is_true is None else TypedValue(types.boolean, lower.builder.not_(is_true.value))
    if isinstance(operand.ty, columns.ColumnArray):
        return lower.call_numba(operation, columns.as_array(operand))
    if isinstance(operand.ty, TupleArray) or (isinstance(operand.ty, types.Boolean) and operation is operator.invert):
        lower.refuse("this operator would mean something else in machine code; use `not` or a comparison")
    return None


def _elementwise(lower: Any, operation: Any, *operands: TypedValue) -> TypedValue | None:
    """Apply an operator elementwise. A tuple or a list that meets an array is treated as an array."""
    if all(as_array_type(operand.ty) == operand.ty for operand in operands):
        return None
    return lower.call_numba(operation, *(_as_array(lower, operand) for operand in operands))


def _as_array(lower: Any, operand: TypedValue) -> TypedValue:
    ty = as_array_type(operand.ty)
    return operand if ty == operand.ty else TypedValue(ty, as_1d_array(lower, operand, ty.dtype, in_place=False))


def _tuple_operator(lower: Any, expr: Any, left: TypedValue, right: TypedValue) -> TypedValue | None:
    """Compare a `TupleArray` for equality. Numba would apply any operator elementwise, so the rest are refused."""
    if expr.fn in (operator.is_, operator.is_not):
        return None
    if expr.fn not in (operator.eq, operator.ne) or lower.fndesc.calltypes[expr].return_type != types.boolean:
        lower.refuse("a whole tuple is compared, added or repeated; put list() round it")
    same = lower.call_support(sequence_ops.same_items, left, right)
    return TypedValue(types.boolean, same if expr.fn is operator.eq else lower.builder.not_(same))


def _checked_int_operator(lower: Any, operation: Any, a: Any, b: Any) -> Any:
    """Apply an operator to two int64s with an overflow guard. Return None if it needs no guard."""
    builder = lower.builder
    if operation in OVERFLOW_CHECKED:
        result, overflowed = cgutils.unpack_tuple(builder, getattr(builder, OVERFLOW_CHECKED[operation])(a, b), 2)
        lower.fail_if(overflowed, Guard.OVERFLOW)
        return result
    if operation is operator.pow:
        return lower.call_support(number_ops.power, TypedValue(types.int64, a), TypedValue(types.int64, b))
    if operation not in (operator.lshift, operator.rshift):
        return None
    lower.fail_if(builder.icmp_unsigned(">", b, I64(63)), Guard.OVERFLOW)
    if operation is operator.rshift:
        return builder.ashr(a, b)
    result = builder.shl(a, b)
    lower.fail_if(builder.icmp_signed("!=", builder.ashr(result, b), a), Guard.OVERFLOW)
    return result


def _float_power(lower: Any, base: TypedValue, exponent: TypedValue) -> TypedValue:
    """Call the C library's `pow`, as Python does. Numba multiplies repeatedly, which rounds differently."""
    double = ir.DoubleType()
    power = cgutils.get_or_insert_function(lower.module, ir.FunctionType(double, [double, double]), "llvm.pow.f64")
    result = lower.builder.call(power, [lower.cast(base, types.float64), lower.cast(exponent, types.float64)])
    lower.fail_unless_finite(result)
    return TypedValue(types.float64, result)


def _in_place(lower: Any, operation: Any, target: TypedValue, operand: TypedValue) -> TypedValue:
    """Apply an augmented assignment, such as `+=`, to every element of an array."""
    if not target.ty.mutable:
        lower.fail_if(cgutils.true_bit, Guard.READ_ONLY)
    elif operation in IN_PLACE_WITH_SCALAR and isinstance(operand.ty, NUMERIC):
        lower.call_support(IN_PLACE_WITH_SCALAR[operation], target, operand)
    else:
        function = TypedValue(
            lower.context.typing_context.resolve_value_type(operation), lower.context.get_dummy_value()
        )
        lower.call_support(array_ops.update_each, target, function, _as_array(lower, operand))
    lower.incref(*target)
    return target
