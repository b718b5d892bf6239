"""Teaches Numba the mixtures that Python allows: an array with a tuple, a flag as an index, a list as a test."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global, signature

from fairgame.engine.compiler.arrays import WORD, shape_of
from fairgame.engine.compiler.kinds import NAME, WHOLE, Items, NameType, Value

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod")
COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
ROWS = (types.BaseTuple, types.List, Items)


def is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array) and not isinstance(kind, Items)


def as_array_type(kind: Any) -> Any:
    """Return the array that a tuple or a list of numbers stands for beside an array. Other types stay as they are."""
    if not isinstance(kind, ROWS):
        return kind
    items = [types.unliteral(item) for item in (kind if isinstance(kind, types.BaseTuple) else [kind.dtype])]
    if not items or not all(isinstance(item, (*WHOLE, types.Float)) for item in items):
        return kind
    flags, whole = (all(isinstance(item, wanted) for item in items) for wanted in (types.Boolean, WHOLE))
    return types.Array(types.boolean if flags else types.int64 if whole else types.float64, 1, "A")


def plain_index(kind: Any) -> Any:
    """Return the type of an index, with a whole number in place of each flag and each value that may be None."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([plain_index(axis) for axis in kind])
    if isinstance(kind, types.List):
        return as_array_type(kind)
    return types.int64 if isinstance(kind.type if isinstance(kind, types.Optional) else kind, WHOLE) else kind


def narrows(given: Any, held: Any) -> bool:
    """Say whether a list or a set of `held` would change a value, or the items of one. Numba does so silently."""
    given = given.type if isinstance(given, types.Optional) else types.unliteral(given)
    if isinstance(given, types.BaseTuple) and isinstance(held, types.BaseTuple):
        return any(narrows(*pair) for pair in zip(given, held, strict=False))
    if isinstance(given, types.BaseTuple):
        return any(narrows(item, held) for item in given)
    if isinstance(given, types.IterableType):
        return narrows(given.iterator_type.yield_type, getattr(held, "dtype", held))
    if isinstance(given, types.Float):
        return isinstance(held, WHOLE)
    return isinstance(given, types.Integer) and isinstance(held, types.Boolean)


def truth(lower: Any, given: Value) -> Value | None:
    """Return a value as true or false, or None where Numba's own code is right."""
    builder = lower.builder
    if isinstance(given.kind, types.List | Items):
        return Value(types.boolean, builder.icmp_signed("!=", shape_of(lower, given)[0], WORD(0)))
    if isinstance(given.kind, types.Set):
        return Value(types.boolean, lower.context.is_true(builder, *given))
    if not isinstance(given.kind, types.Optional):
        return None
    parts = lower.context.make_helper(builder, *given)
    inner = truth(lower, Value(given.kind.type, parts.data)) if isinstance(given.kind.type, Items) else None
    holds = inner.value if inner else lower.context.is_true(builder, given.kind.type, parts.data)
    return Value(types.boolean, builder.and_(cgutils.as_bool_bit(builder, parts.valid), holds))


def _typing(operation: Any, rule: Any, first: bool = False) -> None:
    """Add a rule for an operation's type. It goes `first` where Numba's own would raise or be wrong."""

    def generic(template: Any, given: Any, named: Any) -> Any:
        result = None if named else rule(template.context, operation, *given)
        return result and signature(result, *given)

    ours = infer_global(operation)(type("Mixture", (AbstractTemplate,), {"generic": generic}))
    if first:
        cpu_target.typing_context.refresh()
        known = cpu_target.typing_context.resolve_value_type(operation)
        known.templates = tuple(sorted(known.templates, key=lambda template: not issubclass(template, ours)))


def _binary(context: Any, operation: Any, left: Any, right: Any) -> Any:
    if operation in (operator.eq, operator.ne):
        tuples = all(isinstance(one, types.BaseTuple | Items) for one in (left, right))
        if left == right == NAME or (tuples and isinstance(left, Items) != isinstance(right, Items)):
            return types.boolean
    arrays = as_array_type(left), as_array_type(right)
    if arrays == (left, right) or not (is_array(left) or is_array(right)):
        return None
    found = context.resolve_function_type(operation, arrays, {})
    return found and found.return_type


def _test(context: Any, operation: Any, *given: Any) -> Any:
    kind = given[0] if len(given) == 1 else None
    maybe = isinstance(kind, types.Optional) and isinstance(kind.type, (*WHOLE, types.Float, types.BaseTuple, Items))
    return types.boolean if maybe or (operation is not bool and isinstance(kind, types.List | types.Set)) else None


def _item(context: Any, operation: Any, items: Any, index: Any) -> Any:
    if not isinstance(items, types.Array | types.List | types.UniTuple) or plain_index(index) == index:
        return None
    found = context.resolve_function_type(operation, (items, plain_index(index)), {})
    return found and found.return_type


def _masked(context: Any, operation: Any, items: Any, index: Any) -> Any:
    fits = is_array(items) and is_array(index) and (items.ndim, index.ndim, index.dtype) == (2, 2, types.boolean)
    return types.Array(items.dtype, 1, "C") if fits else None


def _store(context: Any, operation: Any, items: Any, index: Any, value: Any) -> Any:
    if isinstance(items, types.List):
        return (_item(context, operator.getitem, items, index) and value == items.dtype and types.none) or None
    numbers = (*WHOLE, types.Float, types.Optional, types.RangeType, types.Array, *ROWS)
    return types.none if isinstance(items, types.Array) and isinstance(value, numbers) else None


for _operation in (*COMPARISONS, *(getattr(operator, name) for name in ARITHMETIC)):
    _typing(_operation, _binary)
for _name in ARITHMETIC:
    _typing(getattr(operator, f"i{_name}"), _binary, first=True)
_typing(operator.getitem, _masked, first=True)
_typing(bool, _test)
_typing(operator.not_, _test)
_typing(operator.getitem, _item)
_typing(operator.setitem, _store)
for _operation, _sign in ((operator.eq, "=="), (operator.ne, "!=")):
    lower_builtin(_operation, NameType, NameType)(
        lambda context, builder, _, given, sign=_sign: builder.icmp_signed(sign, *given)
    )
