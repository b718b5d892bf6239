"""Adds typing rules for implicit conversions that Python allows and Numba does not.

Examples are arithmetic between an array and a tuple, a bool as an index, and a list as a condition.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global, signature

from fairgame.engine.compiler.array_values import I64, shape_of
from fairgame.engine.compiler.numba_types import INTEGRAL, NAME, NameType, TupleArray, TypedValue

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod")
COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
PYTHON_SEQUENCES = (types.BaseTuple, types.List, TupleArray)


def is_array(ty: Any) -> bool:
    """Return whether a type is a NumPy array, as opposed to a tuple that is stored like one."""
    return isinstance(ty, types.Array) and not isinstance(ty, TupleArray)


def as_array_type(ty: Any) -> Any:
    """Return the array type that NumPy would convert a tuple or a list of numbers to. Other types are unchanged."""
    if not isinstance(ty, PYTHON_SEQUENCES):
        return ty
    items = [types.unliteral(item) for item in (ty if isinstance(ty, types.BaseTuple) else [ty.dtype])]
    if not items or not all(isinstance(item, (*INTEGRAL, types.Float)) for item in items):
        return ty
    if all(isinstance(item, types.Boolean) for item in items):
        dtype = types.boolean
    elif all(isinstance(item, INTEGRAL) for item in items):
        dtype = types.int64
    else:
        dtype = types.float64
    return types.Array(dtype, 1, "A")


def coerced_index_type(ty: Any) -> Any:
    """Return the type of an index, with int64 in place of each bool or optional int, and an array for a list."""
    if isinstance(ty, types.BaseTuple):
        return types.BaseTuple.from_types([coerced_index_type(axis) for axis in ty])
    if isinstance(ty, types.List):
        return as_array_type(ty)
    return types.int64 if isinstance(ty.type if isinstance(ty, types.Optional) else ty, INTEGRAL) else ty


def narrows(ty: Any, dtype: Any) -> bool:
    """Return whether Numba would silently narrow a value, or its items, to fit a list or a set of `dtype`."""
    ty = ty.type if isinstance(ty, types.Optional) else types.unliteral(ty)
    if isinstance(ty, types.BaseTuple) and isinstance(dtype, types.BaseTuple):
        return any(narrows(*pair) for pair in zip(ty, dtype, strict=False))
    if isinstance(ty, types.BaseTuple):
        return any(narrows(item, dtype) for item in ty)
    if isinstance(ty, types.IterableType):
        return narrows(ty.iterator_type.yield_type, getattr(dtype, "dtype", dtype))
    if isinstance(ty, types.Float):
        return isinstance(dtype, INTEGRAL)
    return isinstance(ty, types.Integer) and isinstance(dtype, types.Boolean)


def truth_value(lower: Any, operand: TypedValue) -> TypedValue | None:
    """Return the truth value of an operand, or None if Numba's own lowering is right."""
    builder = lower.builder
    if isinstance(operand.ty, types.List | TupleArray):
        return TypedValue(types.boolean, _is_not_empty(lower, operand))
    if isinstance(operand.ty, types.Set):
        return TypedValue(types.boolean, lower.context.is_true(builder, *operand))
    if not isinstance(operand.ty, types.Optional):
        return None
    struct = lower.context.make_helper(builder, *operand)
    inner = TypedValue(operand.ty.type, struct.data)
    if isinstance(inner.ty, TupleArray):
        is_true = _is_not_empty(lower, inner)
    else:
        is_true = lower.context.is_true(builder, *inner)
    return TypedValue(types.boolean, builder.and_(cgutils.as_bool_bit(builder, struct.valid), is_true))


def _is_not_empty(lower: Any, items: TypedValue) -> Any:
    return lower.builder.icmp_signed("!=", shape_of(lower, items)[0], I64(0))


def _register_rule(operation: Any, rule: Any, first: bool = False) -> None:
    """Register a typing rule for an operation. Put it `first` if Numba's own rule would raise or be wrong."""

    def generic(template: Any, arg_types: Any, kwarg_types: Any) -> Any:
        result = None if kwarg_types else rule(template.context, operation, *arg_types)
        return None if result is None else signature(result, *arg_types)

    ours = infer_global(operation)(type("Coercion", (AbstractTemplate,), {"generic": generic}))
    if first:
        cpu_target.typing_context.refresh()
        function_type = cpu_target.typing_context.resolve_value_type(operation)
        function_type.templates = tuple(
            sorted(function_type.templates, key=lambda template: not issubclass(template, ours))
        )


def _binary_type(context: Any, operation: Any, left: Any, right: Any) -> Any:
    """Type an operator between an array and a tuple or a list, and equality of tuples or of names."""
    if operation in (operator.eq, operator.ne):
        sequences = all(isinstance(side, PYTHON_SEQUENCES) for side in (left, right))
        if left == right == NAME or (sequences and (isinstance(left, TupleArray) or isinstance(right, TupleArray))):
            return types.boolean
    arrays = as_array_type(left), as_array_type(right)
    if arrays == (left, right) or not (is_array(left) or is_array(right)):
        return None
    resolved = context.resolve_function_type(operation, arrays, {})
    return None if resolved is None else resolved.return_type


def _truth_type(context: Any, operation: Any, *arg_types: Any) -> Any:
    """Type `bool` and `not` of an optional value, and `not` of a list or a set."""
    ty = arg_types[0] if len(arg_types) == 1 else None
    testable = (*INTEGRAL, types.Float, types.BaseTuple, TupleArray)
    is_optional = isinstance(ty, types.Optional) and isinstance(ty.type, testable)
    negates_collection = operation is not bool and isinstance(ty, types.List | types.Set)
    return types.boolean if is_optional or negates_collection else None


def _getitem_type(context: Any, operation: Any, items: Any, index: Any) -> Any:
    """Type indexing with a bool, an optional int or a list."""
    if not isinstance(items, types.Array | types.List | types.UniTuple) or coerced_index_type(index) == index:
        return None
    resolved = context.resolve_function_type(operation, (items, coerced_index_type(index)), {})
    return None if resolved is None else resolved.return_type


def _mask_type(context: Any, operation: Any, items: Any, index: Any) -> Any:
    """Type indexing a 2-D array with a 2-D boolean mask."""
    fits = is_array(items) and is_array(index) and (items.ndim, index.ndim, index.dtype) == (2, 2, types.boolean)
    return types.Array(items.dtype, 1, "C") if fits else None


def _setitem_type(context: Any, operation: Any, items: Any, index: Any, value: Any) -> Any:
    """Type storing a number or a sequence into an array, and an item into a list at a coerced index."""
    if isinstance(items, types.List):
        fits = _getitem_type(context, operator.getitem, items, index) is not None and value == items.dtype
        return types.none if fits else None
    storable = (*INTEGRAL, types.Float, types.Optional, types.RangeType, types.Array, *PYTHON_SEQUENCES)
    return types.none if isinstance(items, types.Array) and isinstance(value, storable) else None


for _operation in (*COMPARISONS, *(getattr(operator, name) for name in ARITHMETIC)):
    _register_rule(_operation, _binary_type, first=_operation in (operator.eq, operator.ne))
for _name in ARITHMETIC:
    _register_rule(getattr(operator, f"i{_name}"), _binary_type, first=True)
_register_rule(operator.getitem, _mask_type, first=True)
_register_rule(bool, _truth_type)
_register_rule(operator.not_, _truth_type)
_register_rule(operator.getitem, _getitem_type)
_register_rule(operator.setitem, _setitem_type)
for _operation, _sign in ((operator.eq, "=="), (operator.ne, "!=")):
    lower_builtin(_operation, NameType, NameType)(
        lambda context, builder, _, args, sign=_sign: builder.icmp_signed(sign, *args)
    )
