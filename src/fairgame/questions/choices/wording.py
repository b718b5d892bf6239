"""Text, charts and JSON for the best choices in the most common situations."""

from dataclasses import asdict
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.charts import bar_chart
from fairgame.documents.document import Bar, Bars, Block, Cell, Chart, Paragraph, Table
from fairgame.documents.payoff_text import fixed_plays_text, measure, unit
from fairgame.documents.phrases import capitalise_first, format_seats, join_list
from fairgame.evaluation.evaluator import OverBudget
from fairgame.exact.ties import MIN_SUPPORT_CHANCE
from fairgame.players.match import Match
from fairgame.questions.choices.advice import HISTORY_KEY, Advice, Choice
from fairgame.stats.intervals import Estimate

MAX_OPTIONS = 4  # named in one cell
MAX_FIELDS = 12  # named for one situation
MAX_BARS = 12


def choice_blocks(advice: Advice) -> list[Block]:
    """Return an introduction, and a table of situations for each decision."""
    if not advice.expert.solution or not advice.choices:
        return []
    match = advice.expert.solution.match
    text = (
        f"These situations make up {numbers.number(advice.coverage, True, 2)} of all choices"
        f" {_best_play_clause(advice)}."
        f" A cost is what one such choice loses, in {unit(match)}, if play is best from then on."
    )
    if any(_odds_text(advice, choice) for choice in advice.choices):
        text += " Where odds are given, choose at random with those odds. Other odds may do as well."
    blocks: list[Block] = [Paragraph(text)]
    for decision in dict.fromkeys(choice.decision for choice in advice.choices):
        rows = [_row(match, advice, choice) for choice in advice.choices if choice.decision == decision]
        columns = ["Situation", "Times a game", "Best", "Cost of the others"]
        caption = capitalise_first(decision) if len(match.game.decisions) > 1 else ""
        blocks.append(Table(columns, rows, caption, "lrll"))
    return blocks


def choice_chart(advice: Advice) -> Chart:
    """Return a bar chart of what the worst choice costs in each situation."""
    assert advice.expert.solution
    match = advice.expert.solution.match
    bars = []
    for choice in advice.choices[:MAX_BARS]:
        cost = max(option.cost for option in choice.options) * _unit_scale(match)
        label = ", ".join(filter(None, [_seat_label(match, choice), _fields_text(choice)])) or choice.decision
        bars.append(Bar(label, Estimate(cost), text=numbers.number(cost, digits=2)))
    title = "What the worst choice costs in the most common situations"
    return bar_chart(title, Bars(bars, capitalise_first(unit(match)), share=False))


def _best_play_clause(advice: Advice) -> str:
    """Return the clause that names the play that the advice holds for."""
    expert = advice.expert
    assert expert.solution
    if expert.everywhere:
        return "under best play by all" if len(expert.seats) > 1 else "under best play"
    seats = format_seats([seat + 1 for seat in expert.seats])
    return f"of {seats}, playing best at a table of {fixed_plays_text(expert.solution.match)}"


def refusal_reason(advice: Advice) -> str:
    """Say why there is no advice."""
    if isinstance(advice.expert.refusal, OverBudget):
        return "the game is too large to work out best play within the budget"
    return str(advice.expert.refusal).partition(" For strong play")[0].removesuffix(".")


def _row(match: Match, advice: Advice, choice: Choice) -> list[Cell]:
    notes = [_seat_label(match, choice) if choice.fields else "", "differs in what went before" if choice.twin else ""]
    situation = Cell(_fields_text(choice) or _seat_label(match, choice) or "Any", ", ".join(filter(None, notes)))
    worse = sorted((option for option in choice.options if option.cost), key=lambda one: round(one.cost, 10))
    costs: dict[str, list[str]] = {}
    for option in worse:
        costs.setdefault(numbers.number(option.cost * _unit_scale(match), digits=2), []).append(option.name)
    words = [f"{join_list(names, 'or', MAX_OPTIONS)}: {cost}" for cost, names in costs.items()]
    words = words if len(words) <= MAX_OPTIONS else [*words[: MAX_OPTIONS - 1], "...", words[-1]]
    names = join_list([option.name for option in choice.best], "or") if worse else "Any"
    best = Cell(_odds_text(advice, choice) or names)
    return [situation, Cell(numbers.number(choice.times, digits=2)), best, Cell("; ".join(words))]


def _odds_text(advice: Advice, choice: Choice) -> str:
    """Return the odds of a mixed equilibrium as text, or nothing if there is no mix to give.

    An option that ties with others is given even at 100%, since it is still the one to take.
    """
    taken = sorted(
        (option for option in choice.options if option.chance > MIN_SUPPORT_CHANCE),
        key=lambda one: -round(one.chance, 3),
    )
    if not advice.mixed or len(choice.best) < 2:
        return ""
    return join_list([f"{option.name} {option.chance:.0%}" for option in taken])


def _fields_text(choice: Choice) -> str:
    words = [choice.so_far if name == HISTORY_KEY else f"{name}={value}" for name, value in choice.fields.items()]
    return ", ".join(words) if len(words) <= MAX_FIELDS else join_list(words, most=MAX_FIELDS)


def _seat_label(match: Match, choice: Choice) -> str:
    """Return the seat's name, or nothing if only one seat is advised."""
    return f"seat {choice.seat}" if sum(player.kind.optimal for player in match.players) > 1 else ""


def _unit_scale(match: Match) -> int:
    """Return the factor that turns a cost into its displayed unit: score, or percentage points."""
    return 1 if match.for_score else 100


def advice_record(advice: Advice) -> dict[str, Any] | None:
    if not (solution := advice.expert.solution):
        return None
    return {
        "measure": measure(solution.match),
        "play": [str(player) for player in solution.match.players],
        "exploitability": solution.exploitability,
        "situations": advice.situations,
        "choices": [asdict(choice) | {"best": [option.name for option in choice.best]} for choice in advice.choices],
    }
