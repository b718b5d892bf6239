"""Builds a game's compilation units: its rules, its `redeal` and each strategy.

Each unit exports entry points that take only a frame, `t`, and call the designer's function with the arguments that it
expects.
"""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Strategy
from fairgame.engine.runtime.primitives import bits_to_float
from fairgame.engine.translation.ast_templates import parse_statements
from fairgame.engine.translation.deep_trees import room_for_deep_trees
from fairgame.engine.translation.loop_merging import add_resume_points
from fairgame.engine.translation.recursion_limit import limit_recursion
from fairgame.engine.translation.rewriter import Rewriter, translate
from fairgame.engine.translation.source import Uncompilable, plain_function
from fairgame.engine.translation.unit import Unit

STEP_ARGUMENTS = "_state(t), _rules(t), _table(t)"
# Converts a strategy's argument from the int64 that the frame stores, by the parameter's type.
ARGUMENT_DECODERS = {float: "AS_FLOAT({})", bool: "{} != 0"}


def internal_unit(functions: Mapping[str, Callable[..., Any]]) -> Unit:
    """Return a unit that exports some of fairgame's own functions under the given symbols."""
    unit = Unit()
    for symbol, function in functions.items():
        unit.exports[symbol] = translate(unit, plain_function(function))  # type: ignore[arg-type]
    return unit


def rules_unit(unit: Unit, game: Game) -> Unit:
    """Add the game's `setup` and `step` to a unit, and return it. Without a `setup`, that entry does nothing."""
    _add_entry_point(unit, "game.step", game.functions["step"], f"FUNCTION({STEP_ARGUMENTS})")
    setup = game.functions.get("setup")
    _add_entry_point(
        unit, "game.setup", setup or game.functions["step"], f"FUNCTION({STEP_ARGUMENTS})" if setup else "pass"
    )
    if unit.merges:
        add_resume_points(unit)
    limit_recursion(unit)
    return unit


def redeal_unit(unit: Unit, game: Game) -> Unit:
    """Add the game's `redeal` to a unit, and return it. It is called for the seat that is being asked."""
    _add_entry_point(unit, "game.redeal", game.functions["redeal"], f"FUNCTION({STEP_ARGUMENTS}, t.asked)")
    limit_recursion(unit)
    return unit


def strategy_unit(unit: Unit, strategy: Strategy, index: int) -> Unit:
    """Add one strategy to a unit, and return it. Its parameters are read from the frame at run time."""
    arguments = ""
    for offset, (name, parameter) in enumerate(strategy.tunable.items()):
        stored = f"t.arguments[t.first_argument[t.player] + {offset}]"
        decoder = ARGUMENT_DECODERS.get(parameter.kind, "{}")  # type: ignore[arg-type]
        arguments += f", {name}={decoder.format(stored)}"
    body = f"return _option(FUNCTION(_view(t), _rules(t), _ask(t){arguments}))"
    _add_entry_point(unit, f"game.strategy{index}", strategy.function, body)
    limit_recursion(unit)
    return unit


@room_for_deep_trees()
def _add_entry_point(unit: Unit, symbol: str, part: Callable[..., Any], body: str) -> None:
    """Export, as `symbol`, a function of the frame with this body. `FUNCTION` in the body stands for `part`."""
    function = plain_function(part)
    if function is None:
        raise Uncompilable("", 0, f"{part!r} is no plain function")
    rewriter = Rewriter(unit, function)
    line = function.__code__.co_firstlineno
    where = ast.Pass(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    rewriter.vet(rewriter.field_enums(), where)
    holes = {
        "FUNCTION": rewriter.bind_external(function, where),
        "AS_FLOAT": rewriter.bind_external(bits_to_float, where),
    }
    (tree,) = parse_statements(f"def entry(t): {body}", where, **holes)
    assert isinstance(tree, ast.FunctionDef)
    unit.exports[symbol] = unit.fresh_name("entry")
    rewriter.finish(unit.exports[symbol], tree)
