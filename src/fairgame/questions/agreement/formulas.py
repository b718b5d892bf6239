"""Runs the designer's formulas, and finds the match that each speaks of."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from fairgame.authoring.error_locations import located_error, locating_errors
from fairgame.authoring.metrics import Metric
from fairgame.authoring.parts import Formula
from fairgame.errors import InputError, RuleFileError
from fairgame.players.match import Match


@dataclass(frozen=True)
class FormulaValue:
    """What a formula gives for a metric. A value of None says that there is no such number."""

    formula: str
    metric: Metric
    value: float | None
    fraction: Fraction | None = None


def evaluate_formula(formula: Formula, match: Match) -> tuple[Match, list[FormulaValue]]:
    """Return a match under the play that a formula names, and the formula's values for its rules."""
    function = formula.function
    with locating_errors(match.game.path, passing=RuleFileError):
        given = function(match.rules)
    name, code = getattr(function, "__name__", "formula"), getattr(function, "__code__", None)
    try:
        if given is not None and not isinstance(given, Mapping):
            raise InputError(f'A formula returns metrics and numbers, like {{"turns": 6}}, and {name} gave {given!r}.')
        if not given or not (played := _match_for_formula(formula, match)):
            return match, []
        return played, [_read_value(name, played.catalogue.find(key), value) for key, value in given.items()]
    except InputError as error:
        if isinstance(error, RuleFileError):
            raise
        raise located_error(
            InputError(str(error)), code and code.co_filename, code.co_firstlineno if code else 0
        ) from None


def _match_for_formula(formula: Formula, match: Match) -> Match | None:
    """Return the match with the players that a formula names, or None if they do not fit the seats."""
    if formula.play is None:
        return match
    if isinstance(formula.play, tuple) and len(formula.play) not in (1, match.seats):
        return None  # it speaks of another number of players
    played = match.replace(play=formula.play, rotate=False)
    return match if played.identity == match.identity else played


def _read_value(name: str, metric: Metric, value: Any) -> FormulaValue:
    """Validate one value that a formula returned. An infinity or NaN becomes None."""
    try:
        number = None if value is None else float(None if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f'The formula {name} must give a number for "{metric.key}", not {value!r}.') from None
    fraction = Fraction(int(value.numerator), int(value.denominator)) if isinstance(value, numbers.Rational) else None
    return FormulaValue(name, metric, number if number is not None and math.isfinite(number) else None, fraction)
