"""Builds the documents of `simulate` and `solve`: tables of metrics by key."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fairgame.authoring import values
from fairgame.authoring.metrics import Metric
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, sheet_origin
from fairgame.documents import numbers
from fairgame.documents.charts import bar, bar_chart, seat_chart
from fairgame.documents.distribution_text import distribution_section
from fairgame.documents.document import Bars, Block, Cell, Chart, Document, Link, Paragraph, Section, Table
from fairgame.documents.phrases import few_games_caveat, one_player_caveat
from fairgame.evaluation.distributions import SOLO_SCORE, Distribution, only_scores
from fairgame.players.match import Match
from fairgame.simulation.runs import Run
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    from fairgame.exact.solution import Solution

Estimates = Mapping[Metric, Estimate]
CellFormatter = Callable[[Metric], Cell]
EVENT_KINDS = ("per_game", "ever", "rate", "lift")
SECTION_TITLES = {"turns": "Length of finished games", "score": "Scores", "score_player": "Scores", "win_role": "Roles"}
MAX_BARS = 40
MAX_ROLE_ROWS = 72  # with more, matchups appear only in the JSON


def simulation_document(
    run: Run,
    estimates: Estimates,
    asked: bool,
    out: Path | None,
    leak: Estimate | None,
    distributions: Sequence[Distribution],
) -> Document:
    """Return a document of simulated metrics: grouped by kind, or in one table if they were `asked` for by key."""

    def format_cell(metric: Metric) -> Cell:
        if metric.kind == "lift" and estimates[metric].value is not None:
            figure = numbers.lift(estimates[metric])
            return Cell(f"{figure.value} points", figure.range)
        figure = numbers.simulated(estimates[metric], metric.is_share)
        return Cell(figure.value, figure.range)

    match = run.match
    notes: list[Block] = [*one_player_caveat(match)]
    if unfinished := estimates.get(match.catalogue.find("unfinished"), Estimate()).value:
        text = f"{numbers.count(unfinished * run.n, 'game')} had not ended after {match.game.max_turns:,} turns."
        command = match.command("replay", "-n", run.n, "--seed", run.seed, "--where", "unfinished")
        notes.append(Paragraph(text, "warning", command))
    if leak and leak.value:
        text = f"The bar leaks: in {numbers.simulated(leak, True)} of games the option was taken, for want of another."
        notes.append(Paragraph(text, "warning"))
    if not all(metric.is_share for metric in estimates):
        notes += few_games_caveat(run.n)
    if out:
        notes.append(Link("A row a game", str(out)))
    method = f"{numbers.count(run.n, 'game')} of seed {run.seed}, with 95% intervals."
    sections = _sections(match, estimates, format_cell, asked, distributions, exact=False)
    return Document(match.game.name, [*sections, Section("", notes)], f"{match_description(match)} {method}")


def solution_document(
    solution: "Solution",
    estimates: Estimates,
    asked: bool,
    left_out: Sequence[str],
    distributions: Sequence[Distribution],
) -> Document:
    """Return a document of exact metrics, with fractions and impossibilities where they are proved."""

    def format_cell(metric: Metric) -> Cell:
        if estimates[metric].value is not None and solution.impossible(metric):
            return Cell("0", "impossible")
        if metric.spread == "max" and estimates[metric].value is None and _has_minimum(solution, metric):
            return Cell("no limit")
        return Cell(numbers.exact(estimates[metric], metric.is_share, solution.fraction(metric)))

    match = solution.match
    notes: list[Block] = [*one_player_caveat(match)]
    if left_out:
        notes.append(Paragraph(f"Out of the solver's reach: {', '.join(left_out)}. Simulate them.", "quiet"))
    if solution.best:
        notes.append(Paragraph(_best_play_note(solution), "quiet"))
    method = f"Solved exactly, over {numbers.count(solution.states, 'state')}."
    sections = _sections(match, estimates, format_cell, asked, distributions, exact=True)
    return Document(match.game.name, [*sections, Section("", notes)], f"{match_description(match)} {method}")


def _has_minimum(solution: "Solution", metric: Metric) -> bool:
    """Return whether the solver finds the `.min` that goes with a `.max` metric."""
    minimum = solution.match.catalogue.find(metric.key.removesuffix("max") + "min")
    return solution.estimates([minimum]).get(minimum.key, Estimate()).value is not None


def _best_play_note(solution: "Solution") -> str:
    """Return a note on what `best` maximises, with the exploitability if it is an equilibrium."""
    match = solution.match
    wins = "the chance of a win" if match.has_no_rivals else "its share of the win, counting a draw as shared"
    text = f"best maximises {'its mean score' if match.for_score else wins}."
    text += " Only that value is unique: the other metrics describe one of the best ways to play."
    if solution.exploitability is None:
        return text
    return f"{text} Against this equilibrium no seat can gain more than {solution.exploitability:.1g} (exploitability)."


def match_description(match: Match) -> str:
    """Return a sentence or two on the seats, the play, and the rules that differ from their defaults."""
    plays = ", ".join(map(str, match.players[:1] if match.symmetric else match.players))
    rotation = " with seats rotated" if match.rotate else ""
    playing = f", playing {plays}{rotation}" if match.has_choices else ""
    return f"{numbers.count(match.seats, 'seat')}{playing}. {changed_rules(match)}".strip()


def changed_rules(match: Match) -> str:
    """Return a sentence on the rules that differ from their defaults, or an empty string."""
    declared = match.game.rules.__rules__
    changes = [
        change
        for name, value in rule_values(match.rules).items()
        if name != "players"
        for change in _rule_assignments(name, value, declared[name].default)
    ]
    return f"With {' '.join(changes)}." if changes else ""


def _rule_assignments(name: str, value: object, default: object) -> list[str]:
    """Return the `--set` arguments for a rule, or none if it has its default. A sheet is always included."""
    if not isinstance(value, Sheet):
        return [f"{name}={values.to_text(value)}"] if value != default else []
    file, cells = sheet_origin(value)
    return [f"{name}={file}", *(f"{name}{cell}={values.to_text(one)}" for cell, one in cells.items())]


def _sections(
    match: Match,
    estimates: Estimates,
    format_cell: CellFormatter,
    asked: bool,
    distributions: Sequence[Distribution],
    exact: bool,
) -> list[Section]:
    """Return the distributions and then the metrics, without those that say nothing in a game of a score alone."""
    sections = _metric_sections(match, estimates, format_cell, asked, exact) if estimates else []
    by_key = {metric.key: estimate.value for metric, estimate in estimates.items()}
    if not asked and only_scores(match, SOLO_SCORE in by_key, by_key.get("win")) and not by_key.get("unfinished"):
        idle = ("Results", SECTION_TITLES["turns"] if by_key.get("turns.max") in (0, 1) else "")
        sections = [one for one in sections if one.title not in idle]
    return [*map(distribution_section, distributions), *sections]


def _metric_sections(
    match: Match, estimates: Estimates, format_cell: CellFormatter, asked: bool, exact: bool
) -> list[Section]:
    """Return one table for metrics that were `asked` for, or else a section for each group and one for events."""
    chart = _chart(match, estimates, asked, exact)
    if asked:
        return [Section("", [_metric_table(list(estimates), format_cell), chart])]
    groups: dict[str, list[Metric]] = {}
    for metric in estimates:
        if metric.kind not in EVENT_KINDS:
            groups.setdefault(SECTION_TITLES.get(metric.kind, "Results"), []).append(metric)
    extras: dict[str, list[Block]] = {"Results": [chart]}
    if len(groups.get("Roles", ())) > MAX_ROLE_ROWS:
        groups["Roles"] = [one for one in groups["Roles"] if match.catalogue.role_cells[one.key].against is None]
        extras["Roles"] = [Paragraph("The JSON has every matchup. For the main ones:", "quiet", match.command("roles"))]
    sections = [
        Section(title, [_metric_table(metrics, format_cell), *extras.get(title, [])])
        for title, metrics in groups.items()
    ]
    kinds = [kind for kind in EVENT_KINDS if kind != "lift" or not exact]
    cells = {(metric.index, metric.kind): format_cell(metric) for metric in estimates if metric.kind in EVENT_KINDS}
    seen_events = {
        match.catalogue.slots[one.index].event for one in estimates if one.kind == "ever" and estimates[one].value
    }
    rows = [
        [Cell(slot.key), *(cells.get((index, kind), Cell(numbers.NOTHING)) for kind in kinds)]
        for index, slot in enumerate(match.catalogue.slots)
        if slot.event not in match.catalogue.inactive_events or slot.event in seen_events
    ]
    events = Table(("Event", *(f".{kind}" for kind in kinds)), rows, align="l" * (1 + len(kinds)))
    return [*sections, Section("Events", [events] if rows else [])]


def _metric_table(metrics: Sequence[Metric], format_cell: CellFormatter) -> Table:
    return Table(("Metric", "Value"), [(metric.key, format_cell(metric)) for metric in metrics], align="ll")


def _chart(match: Match, estimates: Estimates, asked: bool, exact: bool) -> Chart:
    """Return a bar chart of the metrics that were `asked` for, or else the chart of outcomes by seat."""
    if not asked:
        by_key = {metric.key: estimate for metric, estimate in estimates.items()}
        return seat_chart(f"How games of {match.game.name} end", {} if exact else by_key, by_key if exact else {})
    share = next(iter(estimates)).is_share  # shares and amounts cannot have one axis
    bars = [
        bar(metric.key, None if exact else estimate, estimate if exact else None, share)
        for metric, estimate in estimates.items()
        if metric.is_share == share
    ]
    return bar_chart(match.game.name, Bars(bars[:MAX_BARS], share=share))
