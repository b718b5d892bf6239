"""Types and lowers a game's calls of `table` and `ask`, as calls into the runtime, which is compiled separately."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from fairgame.authoring.state import Floats, Ints
from fairgame.engine.compiler.array_values import I64, array_at, as_1d_array
from fairgame.engine.compiler.numba_types import (
    FRAME,
    INTEGRAL,
    POINTER_TYPES,
    SCALAR_TYPES,
    CallTarget,
    MethodType,
    TypedValue,
)
from fairgame.engine.runtime.calls import CALLS, NO_ROW, MutableInts, MutableNumbers, symbol_of
from fairgame.engine.runtime.frame import UNSET, Frame

# The Numba types that the annotations of runtime functions stand for.
SEQUENCE_DTYPES: dict[Any, Any] = {
    Ints: types.int64,
    MutableInts: types.int64,
    MutableNumbers: types.int64,
    Floats: types.float64,
}
ANNOTATION_TYPES: dict[Any, Any] = {None: types.none, Frame: FRAME, **SCALAR_TYPES, **POINTER_TYPES}
ANNOTATION_TYPES |= {annotation: types.Array(dtype, 1, "A") for annotation, dtype in SEQUENCE_DTYPES.items()}


def declared_types(function: Callable[..., Any]) -> tuple[tuple[Any, ...], Any]:
    """Return the Numba types of a runtime function's arguments and of its result, from its annotations."""
    signature = inspect.signature(function)
    arguments = tuple(ANNOTATION_TYPES[parameter.annotation] for parameter in signature.parameters.values())
    return arguments, ANNOTATION_TYPES[signature.return_annotation]


def _accepts(parameter: inspect.Parameter, ty: Any) -> bool:
    """Return whether a parameter of a runtime function accepts an argument of this type."""
    if parameter.annotation not in SEQUENCE_DTYPES:
        if ty == types.none:
            return bool(parameter.default == UNSET)
        allowed = INTEGRAL if parameter.annotation is int else (*INTEGRAL, types.Float)
        return isinstance(ty.type if isinstance(ty, types.Optional) else ty, allowed)
    if ty == types.none:
        return parameter.default is NO_ROW
    if not isinstance(ty, types.Array | types.List | types.BaseTuple) or getattr(ty, "ndim", 1) != 1:
        return False
    if parameter.annotation in (MutableInts, MutableNumbers):
        dtypes = (types.int64,) if parameter.annotation is MutableInts else (types.int64, types.float64)
        return not isinstance(ty, types.BaseTuple) and ty.mutable and ty.dtype in dtypes
    allowed = INTEGRAL if parameter.annotation is Ints else (*INTEGRAL, types.Float)
    return all(isinstance(item, allowed) for item in (ty if isinstance(ty, types.BaseTuple) else [ty.dtype]))


class TableCall(CallTarget):
    """One method of `table` or `ask`, with the runtime functions that are its overloads."""

    def __init__(self, functions: Sequence[Callable[..., Any]]) -> None:
        self.functions = functions

    def resolve(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Callable[..., Any] | None:
        """Return the first overload that accepts arguments of these types, or None."""
        for function in self.functions:
            signature = inspect.signature(function)
            try:
                _, *bound = signature.bind(None, *arg_types, **kwarg_types).arguments.items()
            except TypeError:
                continue
            if all(_accepts(signature.parameters[name], ty) for name, ty in bound):
                return function
        return None

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        function = self.resolve(arg_types, kwarg_types)
        return declared_types(function)[1] if function else None

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        function = self.resolve([arg.ty for arg in args[1:]], {name: arg.ty for name, arg in kwargs.items()})
        assert function is not None
        signature = inspect.signature(function)
        bound = signature.bind(*args, **kwargs).arguments
        _, *parameters = signature.parameters.values()
        values = [
            args[0].value,
            *(_convert_argument(lower, parameter, bound.get(parameter.name)) for parameter in parameters),
        ]
        return lower.call_symbol(symbol_of(function), *declared_types(function), values)


def _convert_argument(lower: Any, parameter: inspect.Parameter, arg: TypedValue | None) -> Any:
    """Convert an argument to its parameter's type. One that is missing or None gets the default."""
    ty = ANNOTATION_TYPES[parameter.annotation]
    if (arg is None or arg.ty == types.none) and parameter.default is NO_ROW:
        return array_at(lower, ty.copy(layout="C"), I64.as_pointer()(None), [I64(0)])
    if arg is None or arg.ty == types.none:
        return lower.context.get_constant(ty, parameter.default)
    if parameter.annotation in SEQUENCE_DTYPES:
        return as_1d_array(lower, arg, ty.dtype, in_place=parameter.annotation in (MutableInts, MutableNumbers))
    if ty == types.float64 and isinstance(arg.ty, types.Boolean):
        return _bool_to_float(lower.builder, arg.value)
    return lower.cast(arg, ty)


def _bool_to_float(builder: Any, flag: Any) -> Any:
    """Convert a bool to a float without a branch. Empty assembly hides from LLVM that it is a bool."""
    opaque = builder.asm(ir.FunctionType(I64, [I64]), "", "=r,0", [builder.zext(flag, I64)], side_effect=False)
    for attribute in ("nounwind", "readnone"):
        opaque.attributes.add(attribute)
    builder.assume(builder.icmp_unsigned("<", opaque, I64(2)))
    return builder.sitofp(opaque, ir.DoubleType())


METHODS = {
    facade: {name: MethodType(TableCall(functions), f"{facade}.{name}") for name, functions in calls.items()}
    for facade, calls in CALLS.items()
}
