"""The units that a game is compiled in, each entered through functions that take only a frame."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Strategy
from fairgame.engine.runtime.primitives import as_float
from fairgame.engine.translation.recursion import limit_depth
from fairgame.engine.translation.rewriting import Rewriter, translate
from fairgame.engine.translation.source import Uncompilable, parsed, plain_function
from fairgame.engine.translation.unit import Unit

AT_THE_TABLE = "_state(t), _rules(t), _table(t)"
READERS = {float: "AS_FLOAT({})", bool: "{} != 0"}


def own_unit(functions: Mapping[str, Callable[..., Any]]) -> Unit:
    """Return a unit that exports some of fairgame's own functions under the given symbols."""
    unit = Unit()
    for symbol, function in functions.items():
        unit.exports[symbol] = translate(unit, plain_function(function))  # type: ignore[arg-type]
    return unit


def rules_unit(unit: Unit, game: Game) -> Unit:
    """Fill a unit with `setup` and `step`."""
    _enter(unit, "game.step", game.functions["step"], f"FUNCTION({AT_THE_TABLE})")
    setup = game.functions.get("setup")
    _enter(unit, "game.setup", setup or game.functions["step"], f"FUNCTION({AT_THE_TABLE})" if setup else "pass")
    limit_depth(unit)
    return unit


def redeal_unit(unit: Unit, game: Game) -> Unit:
    """Fill a unit with `redeal`, for the seat that is asked."""
    _enter(unit, "game.redeal", game.functions["redeal"], f"FUNCTION({AT_THE_TABLE}, t.asked)")
    limit_depth(unit)
    return unit


def strategy_unit(unit: Unit, strategy: Strategy, index: int) -> Unit:
    """Fill a unit with one strategy. It reads the values of its parameters from the plan."""
    arguments = "".join(
        f", {name}=" + READERS.get(parameter.kind, "{}").format(f"t.arguments[t.first_argument[t.player] + {place}]")  # type: ignore[arg-type]
        for place, (name, parameter) in enumerate(strategy.tunable.items())
    )
    body = f"return _option(FUNCTION(_view(t), _rules(t), _ask(t){arguments}))"
    _enter(unit, f"game.strategy{index}", strategy.function, body)
    limit_depth(unit)
    return unit


def _enter(unit: Unit, symbol: str, part: Callable[..., Any], body: str) -> None:
    function = plain_function(part)
    if function is None:
        raise Uncompilable("", 0, f"{part!r} is no plain function")
    rewriter = Rewriter(unit, function)
    line = function.__code__.co_firstlineno
    where = ast.Pass(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    holes = {"FUNCTION": rewriter.name_for(function, where), "AS_FLOAT": rewriter.name_for(as_float, where)}
    (tree,) = parsed(f"def entry(t): {body}", where, **holes)
    assert isinstance(tree, ast.FunctionDef)
    unit.exports[symbol] = unit.fresh_name("entry")
    rewriter.finish(unit.exports[symbol], tree)
