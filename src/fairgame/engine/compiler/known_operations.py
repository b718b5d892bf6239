"""Refuses the typed operations that machine code is not known to get right, so that the interpreter runs them.

Records and constant lists are held as tuples. An operation on one is taken only if it means the same for the tuple.
"""

import operator
from collections.abc import Iterator
from typing import Any

from numba import types

from fairgame.authoring.error_locations import is_user_code
from fairgame.engine.compiler.coercions import COMPARISONS, is_array
from fairgame.engine.compiler.numba_types import INTEGRAL, NameType, TupleArray
from fairgame.engine.translation import known_functions
from fairgame.engine.translation.known_classes import ALL_ABILITIES, EQUALITY, ITEMS, ORDER, abilities

SET_ORDER_REASON = "it goes through a set, whose order in machine code is not Python's; put sorted() round the set"
RECORD_REASON = "machine code can read the fields of {}, but would not treat it as Python does here; use its fields"
MIXED_REASON = "it compares values of different kinds, such as a list and a tuple; make both of one kind"
ITEM_BLIND = (len, bool, list, enumerate, zip)  # these never look inside the items of their arguments


def check_operation(lower: Any, expr: Any) -> None:
    """Raise `Uncompilable` unless an expression of Numba's IR is known to give Python's result."""
    if expr.op in ("binop", "inplace_binop"):
        operation = expr.immutable_fn if expr.op == "inplace_binop" else expr.fn
        _check_operator(lower, operation, lower.typeof(expr.lhs.name), lower.typeof(expr.rhs.name))
    elif expr.op == "call":
        arguments = [*expr.args, *(argument for _, argument in expr.kws)]
        _check_call(lower, lower.typeof(expr.func.name), [lower.typeof(argument.name) for argument in arguments])
    elif expr.op == "getattr" and is_user_code(lower.loc.filename):
        _check_attribute(lower, _present(lower.typeof(expr.value.name)), expr.attr)
    elif expr.op == "build_set":
        _require(lower, EQUALITY, [part for item in expr.items for part in _parts(lower.typeof(item.name))])
    elif expr.op in ("getitem", "static_getitem", "getiter", "exhaust_iter", "unary"):
        ty = _present(lower.typeof(expr.value.name))
        _require(lower, ITEMS, [ty])
        if isinstance(ty, types.Set) and isinstance(ty.dtype, types.Float) and "sum_of" in lower.fndesc.qualname:
            lower.refuse(SET_ORDER_REASON)
        inverts = expr.op == "unary" and expr.fn is operator.invert and isinstance(ty, types.Integer)
        if inverts and lower.unit_function.compiler.unit.has_flags:
            lower.refuse("~ may meet an IntFlag, which machine code holds as a plain number; write a ^ (a & b)")


def _check_operator(lower: Any, operation: Any, left: Any, right: Any) -> None:
    sides = [_present(left), _present(right)]
    if operation in (operator.is_, operator.is_not):
        has_identity = (*INTEGRAL, NameType, types.List, types.Set)
        if types.none not in sides and not all(isinstance(side, has_identity) for side in (left, right)):
            lower.refuse("machine code cannot tell equal values apart with `is`; use ==, or compare their places")
        if all(any(isinstance(side, kind) for side in sides) for kind in INTEGRAL):
            lower.refuse("machine code holds True as 1 where numbers and bools mix, so `is` cannot tell; use ==")
    elif operation is operator.contains:
        _require(lower, ITEMS, sides[:1])
        for item in _children(sides[0]):
            _check_comparison(lower, EQUALITY, item, sides[1])
    elif operation in COMPARISONS:
        _check_comparison(lower, EQUALITY if operation in (operator.eq, operator.ne) else ORDER, *sides)
    else:
        _require(lower, ITEMS, sides)
        has_floats = any(isinstance(part, types.Float) for side in sides for part in _parts(side))
        is_square = getattr(right, "literal_value", None) == 2
        if operation is operator.pow and any(map(is_array, sides)) and has_floats and not is_square:
            lower.refuse("NumPy rounds the powers of an array in its own way; take them one by one in a loop")


def _check_comparison(lower: Any, ability: str, left: Any, right: Any) -> None:
    """Check two values that are compared, and so their items in turn."""
    left, right = _present(left), _present(right)
    _require(lower, ability, [left, right])
    kinds = {_kind(left), _kind(right)}
    if None not in kinds and (len(kinds) > 1 or "mixed" in kinds):
        lower.refuse(MIXED_REASON)
    ones, others = _children(left), _children(right)
    if isinstance(left, types.BaseTuple) and isinstance(right, types.BaseTuple):
        pairs = set(zip(ones, others, strict=False))
    else:
        pairs = {(one, other) for one in ones for other in others}
    for pair in pairs:
        _check_comparison(lower, ability, *pair)


def _check_call(lower: Any, callee: Any, arguments: list[Any]) -> None:
    """Check a call of a library function or a method. The game's own functions are checked when they are lowered."""
    if not isinstance(callee, types.Function | types.BoundFunction):
        return
    function = callee.typing_key
    owner = getattr(callee, "this", None)
    method = str(function[-1] if isinstance(function, tuple) else function).rpartition(".")[2]
    if isinstance(owner, types.List) and method in known_functions.LIST_MOVES:
        return
    if function in ITEM_BLIND:
        _require(lower, ITEMS, [ty for ty in map(_present, arguments) if function is not bool or _has_own_truth(ty)])
    elif function is operator.contains or function in COMPARISONS:
        _check_operator(lower, function, *arguments)
    elif isinstance(owner, types.List | types.Set):
        for argument in arguments:
            is_item = method in ("add", "count", "discard", "index", "remove")
            for item in [argument] if is_item else _children(argument):
                _check_comparison(lower, EQUALITY, owner.dtype, item)
    else:
        parts = [part for argument in arguments for part in _parts(argument)]
        _require(lower, {set: EQUALITY, min: ORDER, max: ORDER}.get(function, ITEMS), parts)


def _check_attribute(lower: Any, ty: Any, name: str) -> None:
    if isinstance(ty, types.Set) and name not in known_functions.SET_METHODS:
        lower.refuse(SET_ORDER_REASON)
    if (isinstance(ty, types.List) and name not in known_functions.LIST_METHODS) or (
        isinstance(ty, types.Array) and name not in known_functions.ARRAY_ATTRIBUTES
    ):
        lower.refuse(f"machine code's .{name} is not known to give Python's result; write a loop")


def _require(lower: Any, ability: str, operands: list[Any]) -> None:
    """Refuse if one of these types is a record that lacks an ability."""
    for ty in operands:
        if isinstance(ty, types.BaseNamedTuple) and ability not in abilities(ty.instance_class):
            lower.refuse(RECORD_REASON.format(f"this {ty.instance_class.__name__}"))


def _has_own_truth(ty: Any) -> bool:
    """Return whether a record may be false, although it has fields."""
    return isinstance(ty, types.BaseNamedTuple) and not getattr(ty.instance_class, "_always_true", False)


def _kind(ty: Any) -> object:
    """Return what two containers must share for Python to compare their items, or None for any other type."""
    if isinstance(ty, TupleArray):
        return ty.kind
    if isinstance(ty, types.BaseNamedTuple) and abilities(ty.instance_class) != ALL_ABILITIES:
        return ty.instance_class
    if isinstance(ty, types.BaseTuple):
        return "tuple"
    return "list" if isinstance(ty, types.List) else None


def _present(ty: Any) -> Any:
    return ty.type if isinstance(ty, types.Optional) else ty


def _children(ty: Any) -> list[Any]:
    """Return the types of a container's items."""
    if isinstance(ty, types.BaseTuple):
        return list(ty)
    return [ty.dtype] if isinstance(ty, types.Array | types.List | types.Set) else []


def _parts(ty: Any) -> Iterator[Any]:
    """Yield a type and those of all that it holds."""
    yield _present(ty)
    for child in _children(_present(ty)):
        yield from _parts(child)
