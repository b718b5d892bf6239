"""The data of the questions about strategy, as JSON holds it. Shares and their gaps are parts of 1."""

from dataclasses import asdict
from typing import Any

from fairgame.players.match import Match
from fairgame.questions.strategy.choices import Advice
from fairgame.questions.strategy.dominance import Dominance
from fairgame.questions.strategy.payoffs import Gap, Payoff
from fairgame.questions.strategy.restrictions import Move, Restrictions
from fairgame.questions.strategy.reviews import StrategyReview
from fairgame.questions.strategy.tournaments import Tournament
from fairgame.reporting.payoffs import measure


def strategy_record(found: StrategyReview | None) -> dict[str, Any] | None:
    if found is None:
        return None
    return {
        "tournament": tournament_record(found.tournament),
        "choices": advice_record(found.advice),
        "restrict": restriction_record(found.restrictions, found.dominance),
    }


def tournament_record(found: Tournament) -> dict[str, Any]:
    return {
        "measure": measure(found.match),
        "ranking": [play for play, _ in found.ranking],
        "leader": found.leader,
        "grid": [{"play": play, "others": field, **_number(one)} for (play, field), one in found.grid.items()],
        "deviations": [
            {"others": one.field, "play": one.play, "seat": one.seat, **_number(one.gain)} for one in found.deviations
        ],
        "problems": found.problems,
        "left_out": found.left_out,
    }


def advice_record(advice: Advice) -> dict[str, Any] | None:
    if not (solution := advice.expert.solution):
        return None
    return {
        "measure": measure(solution.match),
        "play": [str(player) for player in solution.match.players],
        "exploitability": solution.exploitability,
        "situations": advice.situations,
        "choices": [asdict(one) | {"best": [option.name for option in one.best]} for one in advice.choices],
    }


def restriction_record(found: Restrictions, dominance: Dominance) -> dict[str, Any]:
    match = found.match
    verdicts = {move: found.verdict(move) for move in found.moves}
    return {
        "measure": measure(match),
        "play": [str(player) for player in match.players],
        "bars": [
            {**_move(match, bar.move), "seat": bar.seat, **_number(bar.loss), "verdict": verdicts[bar.move]}
            for bar in found.bars
        ],
        "never_best": [_move(match, move) for move in dominance.never],
        "dominant": [_move(match, move) for move in dominance.always],
        "basis": dominance.basis,
        "left_out": [_move(match, move) for move in found.left_out],
    }


def _move(match: Match, move: Move) -> dict[str, str]:
    option = match.layout.option_names[move.decision][move.option]
    return {"decision": match.game.decisions[move.decision].name, "option": option}


def _number(one: Payoff | Gap) -> dict[str, Any]:
    return {**one.estimate()._asdict(), "exact": one.exact}
