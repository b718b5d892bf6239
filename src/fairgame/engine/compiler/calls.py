"""Calls of the table from a game. They go to the runtime, which is compiled once for all games."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from fairgame.authoring.state import Floats, Ints
from fairgame.engine.compiler.arrays import WORD, as_row
from fairgame.engine.compiler.kinds import FRAME, NUMBERS, POINTERS, WHOLE, Method, Target, Value
from fairgame.engine.runtime.calls import CALLS, Deck, Pile, symbol_of
from fairgame.engine.runtime.frame import UNSET, Frame

ROWS: dict[Any, Any] = {Ints: types.int64, Deck: types.int64, Pile: types.int64, Floats: types.float64}
DECLARED: dict[Any, Any] = {None: types.none, Frame: FRAME, **NUMBERS, **POINTERS}
DECLARED |= {annotation: types.Array(dtype, 1, "A") for annotation, dtype in ROWS.items()}


def declared_types(function: Callable[..., Any]) -> tuple[tuple[Any, ...], Any]:
    """Return the types of a runtime function's arguments and of its result, from its annotations."""
    declared = inspect.signature(function)
    arguments = tuple(DECLARED[parameter.annotation] for parameter in declared.parameters.values())
    return arguments, DECLARED[declared.return_annotation]


def fits(parameter: inspect.Parameter, kind: Any) -> bool:
    if parameter.annotation not in ROWS:
        if kind == types.none:
            return bool(parameter.default == UNSET)
        numbers = WHOLE if parameter.annotation is int else (*WHOLE, types.Float)
        return isinstance(kind.type if isinstance(kind, types.Optional) else kind, numbers)
    if not isinstance(kind, types.Array | types.List | types.BaseTuple) or getattr(kind, "ndim", 1) != 1:
        return False
    if parameter.annotation in (Deck, Pile):
        movable = (types.int64,) if parameter.annotation is Deck else (types.int64, types.float64)
        return not isinstance(kind, types.BaseTuple) and kind.mutable and kind.dtype in movable
    numbers = WHOLE if parameter.annotation is Ints else (*WHOLE, types.Float)
    return all(isinstance(item, numbers) for item in (kind if isinstance(kind, types.BaseTuple) else [kind.dtype]))


class TableCall(Target):
    """One call of `table` or `ask`, with the runtime functions that may serve it."""

    def __init__(self, functions: Sequence[Callable[..., Any]]) -> None:
        self.functions = functions

    def choose(self, given: Sequence[Any], named: dict[str, Any]) -> Callable[..., Any] | None:
        for function in self.functions:
            declared = inspect.signature(function)
            try:
                _, *bound = declared.bind(None, *given, **named).arguments.items()
            except TypeError:
                continue
            if all(fits(declared.parameters[name], kind) for name, kind in bound):
                return function
        return None

    def returns(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        function = self.choose(given, named)
        return declared_types(function)[1] if function else None

    def emit(self, lower: Any, given: list[Value], named: dict[str, Value]) -> Any:
        function = self.choose([one.kind for one in given[1:]], {name: one.kind for name, one in named.items()})
        assert function is not None
        declared = inspect.signature(function)
        bound = declared.bind(*given, **named).arguments
        _, *parameters = declared.parameters.values()
        values = [given[0].value, *(_passed(lower, one, bound.get(one.name)) for one in parameters)]
        return lower.call_symbol(symbol_of(function), *declared_types(function), values)


def _passed(lower: Any, parameter: inspect.Parameter, given: Value | None) -> Any:
    kind = DECLARED[parameter.annotation]
    if given is None or given.kind == types.none:
        return lower.context.get_constant(kind, parameter.default)
    if parameter.annotation in ROWS:
        return as_row(lower, given, kind.dtype, in_place=parameter.annotation in (Deck, Pile))
    if kind == types.float64 and isinstance(given.kind, types.Boolean):
        return _zero_or_one(lower.builder, given.value)
    return lower.cast(given, kind)


def _zero_or_one(builder: Any, flag: Any) -> Any:
    """Return a flag as a fraction. Empty assembly hides that it is a flag, since LLVM would branch on one."""
    hidden = builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", [builder.zext(flag, WORD)], side_effect=False)
    for attribute in ("nounwind", "readnone"):
        hidden.attributes.add(attribute)
    builder.assume(builder.icmp_unsigned("<", hidden, WORD(2)))
    return builder.sitofp(hidden, ir.DoubleType())


METHODS = {
    face: {name: Method(TableCall(functions), f"{face}.{name}") for name, functions in calls.items()}
    for face, calls in CALLS.items()
}
