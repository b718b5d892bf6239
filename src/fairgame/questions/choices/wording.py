"""Words the best choices in the most common situations."""

from dataclasses import asdict
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Chart, Paragraph, Table
from fairgame.documents.payoff_text import measure, others_play, unit
from fairgame.documents.phrases import capital, listed, seats_named
from fairgame.evaluation.evaluator import OverBudget
from fairgame.exact.ties import MIN_SUPPORT_CHANCE
from fairgame.players.match import Match
from fairgame.questions.choices.advice import Advice, Choice
from fairgame.stats.intervals import Estimate

MOST_OPTIONS, MOST_FIELDS, MOST_BARS = 4, 12, 12


def choice_blocks(advice: Advice) -> list[Block]:
    if not advice.expert.solution or not advice.choices:
        return []
    match = advice.expert.solution.match
    text = (
        f"These situations make up {numbers.number(advice.cover, True, 2)} of all choices {best_play(advice)}."
        f" A cost is what one such choice loses, in {unit(match)}, if play is best from then on."
    )
    if any(_odds(advice, choice) for choice in advice.choices):
        text += " Where odds are given, choose at random with those odds. Other odds may do as well."
    blocks: list[Block] = [Paragraph(text)]
    for decision in dict.fromkeys(choice.decision for choice in advice.choices):
        rows = [_row(match, advice, choice) for choice in advice.choices if choice.decision == decision]
        columns = ["Situation", "Times a game", "Best", "Cost of the others"]
        blocks.append(Table(columns, rows, capital(decision) * (len(match.game.decisions) > 1), "lrll"))
    return blocks


def choice_chart(advice: Advice) -> Chart:
    """Return what the worst choice costs in each situation."""
    assert advice.expert.solution
    match, bars = advice.expert.solution.match, []
    for choice in advice.choices[:MOST_BARS]:
        cost = max(option.cost for option in choice.options) * _scale(match)
        label = ", ".join(filter(None, [_seat(match, choice), _fields(choice)])) or choice.decision
        bars.append(Bar(label, Estimate(cost), text=numbers.number(cost, digits=2)))
    title = "What the worst choice costs in the most common situations"
    return bar_chart(title, Bars(bars, capital(unit(match)), share=False))


def best_play(advice: Advice) -> str:
    """Return the clause that names the play that the advice holds for."""
    expert = advice.expert
    assert expert.solution
    if expert.everywhere:
        return "under best play" + " by all" * (len(expert.seats) > 1)
    seats = seats_named([seat + 1 for seat in expert.seats])
    return f"of {seats}, playing best at a table of {others_play(expert.solution.match)}"


def why_not(advice: Advice) -> str:
    """Say why there is no advice."""
    if isinstance(advice.expert.refusal, OverBudget):
        return "the game is too large to work out best play within the budget"
    return str(advice.expert.refusal).partition(" For strong play")[0].removesuffix(".")


def _row(match: Match, advice: Advice, choice: Choice) -> list[Cell]:
    notes = [_seat(match, choice) * bool(choice.fields), "differs in what went before" * choice.twin]
    situation = Cell(_fields(choice) or _seat(match, choice) or "Any", ", ".join(filter(None, notes)))
    worse = sorted((one for one in choice.options if one.cost), key=lambda one: round(one.cost, 10))
    costs: dict[str, list[str]] = {}
    for option in worse:
        costs.setdefault(numbers.number(option.cost * _scale(match), digits=2), []).append(option.name)
    words = [f"{listed(names, 'or', MOST_OPTIONS)}: {cost}" for cost, names in costs.items()]
    words = words if len(words) <= MOST_OPTIONS else [*words[: MOST_OPTIONS - 1], "...", words[-1]]
    names = listed([option.name for option in choice.best], "or") if worse else "Any"
    best = Cell(_odds(advice, choice) or names)
    return [situation, Cell(numbers.number(choice.times, digits=2)), best, Cell("; ".join(words))]


def _odds(advice: Advice, choice: Choice) -> str:
    """Word the mix of an equilibrium. One option that ties with others is still the one to take."""
    taken = sorted(
        (one for one in choice.options if one.chance > MIN_SUPPORT_CHANCE), key=lambda one: -round(one.chance, 3)
    )
    if not advice.mixed or len(choice.best) < 2:
        return ""
    return listed([f"{one.name} {one.chance:.0%}" for one in taken])


def _fields(choice: Choice) -> str:
    words = [f"{name}={value}" for name, value in choice.fields.items()]
    return ", ".join(words) if len(words) <= MOST_FIELDS else listed(words, most=MOST_FIELDS)


def _seat(match: Match, choice: Choice) -> str:
    return f"seat {choice.seat}" * (sum(player.kind.optimal for player in match.players) > 1)


def _scale(match: Match) -> int:
    return 1 if match.for_score else 100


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
