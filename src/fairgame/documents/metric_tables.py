"""The documents of `simulate` and `solve`: tables of metrics under their keys."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fairgame.authoring import values
from fairgame.authoring.metrics import Metric
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, sheet_origin
from fairgame.documents import numbers
from fairgame.documents.charts import bar, bar_chart, seat_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Document, Link, Paragraph, Section, Table
from fairgame.players.match import Match
from fairgame.simulation.runs import Run
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    from fairgame.exact.solution import Solution

Estimates = Mapping[Metric, Estimate]
Wording = Callable[[Metric], Cell]
EVENT_KINDS = ("per_game", "ever", "rate", "lift")
TITLES = {"turns": "Length of finished games", "score": "Scores", "score_player": "Scores", "win_role": "Roles"}
MOST_BARS = 40
MOST_ROLE_ROWS = 72  # past that, matchups are left to the JSON


def simulation_document(run: Run, estimates: Estimates, asked: bool, out: Path | None) -> Document:
    """Return simulated metrics: in groups, or in one table if they were `asked` for by key."""

    def word(metric: Metric) -> Cell:
        if metric.kind == "lift" and estimates[metric].value is not None:
            figure = numbers.lift(estimates[metric])
            return Cell(f"{figure.value} points", figure.range)
        figure = numbers.simulated(estimates[metric], metric.is_share)
        return Cell(figure.value, figure.range)

    match, notes = run.match, list[Block]()
    if unfinished := estimates.get(match.catalogue.find("unfinished"), Estimate()).value:
        text = f"{numbers.count(unfinished * run.n, 'game')} had not ended after {match.game.max_turns:,} turns."
        command = match.command("replay", "-n", run.n, "--seed", run.seed, "--where", "unfinished")
        notes.append(Paragraph(text, "warning", command))
    if out:
        notes.append(Link("A row a game", str(out)))
    how = f"{numbers.count(run.n, 'game')} of seed {run.seed}, with 95% intervals."
    sections = _sections(match, estimates, word, asked, exact=False)
    return Document(match.game.name, [*sections, Section("", notes)], f"{setting(match)} {how}")


def solution_document(solution: "Solution", estimates: Estimates, asked: bool, left_out: Sequence[str]) -> Document:
    """Return exact metrics, with fractions and impossibilities where they are proved."""

    def word(metric: Metric) -> Cell:
        if estimates[metric].value is not None and solution.impossible(metric):
            return Cell("0", "impossible")
        if metric.spread == "max" and estimates[metric].value is None and _has_a_least(solution, metric):
            return Cell("no limit")
        return Cell(numbers.exact(estimates[metric], metric.is_share, solution.fraction(metric)))

    match = solution.match
    notes = [Paragraph(f"Out of the solver's reach: {', '.join(left_out)}. Simulate them.", "quiet")] * bool(left_out)
    if solution.best:
        notes.append(Paragraph(_about_best(solution), "quiet"))
    how = f"Solved exactly, over {numbers.count(solution.states, 'state')}."
    sections = _sections(match, estimates, word, asked, exact=True)
    return Document(match.game.name, [*sections, Section("", notes)], f"{setting(match)} {how}")


def _has_a_least(solution: "Solution", metric: Metric) -> bool:
    least = solution.match.catalogue.find(metric.key.removesuffix("max") + "min")
    return solution.estimates([least]).get(least.key, Estimate()).value is not None


def _about_best(solution: "Solution") -> str:
    match = solution.match
    wins = "the chance of a win" if match.has_no_rivals else "its share of the win, counting a draw as shared"
    text = f"best maximises {'its mean score' if match.for_score else wins}."
    text += " Only that value is unique: the other metrics describe one of the best ways to play."
    if solution.exploitability is None:
        return text
    return f"{text} Against this equilibrium no seat can gain more than {solution.exploitability:.1g} (exploitability)."


def setting(match: Match) -> str:
    """Say in a sentence or two who played, and which rules differ from the file's."""
    plays = ", ".join(map(str, match.players[:1] if match.symmetric else match.players))
    playing = f", playing {plays}{' with seats rotated' * match.rotate}" if match.has_choices else ""
    return f"{numbers.count(match.seats, 'seat')}{playing}. {changed_rules(match)}".strip()


def changed_rules(match: Match) -> str:
    """Say which rules differ from the file's, if any do."""
    declared = match.game.rules.__rules__
    changes = [
        change
        for name, value in rule_values(match.rules).items()
        if name != "players"
        for change in _changes(name, value, declared[name].default)
    ]
    return f"With {' '.join(changes)}." * bool(changes)


def _changes(name: str, value: object, default: object) -> list[str]:
    """Return a rule as `--set` takes it, if it is not the file's. A sheet is always named."""
    if not isinstance(value, Sheet):
        return [f"{name}={values.to_text(value)}"] * (value != default)
    file, cells = sheet_origin(value)
    return [f"{name}={file}", *(f"{name}{cell}={values.to_text(one)}" for cell, one in cells.items())]


def _sections(match: Match, estimates: Estimates, word: Wording, asked: bool, exact: bool) -> list[Section]:
    chart = _chart(match, estimates, asked, exact)
    if asked:
        return [Section("", [_list(list(estimates), word), chart])]
    groups: dict[str, list[Metric]] = {}
    for metric in estimates:
        if metric.kind not in EVENT_KINDS:
            groups.setdefault(TITLES.get(metric.kind, "Results"), []).append(metric)
    after: dict[str, list[Block]] = {"Results": [chart]}
    if len(groups.get("Roles", ())) > MOST_ROLE_ROWS:
        groups["Roles"] = [one for one in groups["Roles"] if match.catalogue.role_cells[one.key].against is None]
        after["Roles"] = [Paragraph("The JSON has every matchup. For the main ones:", "quiet", match.command("roles"))]
    sections = [Section(title, [_list(metrics, word), *after.get(title, [])]) for title, metrics in groups.items()]
    kinds = [kind for kind in EVENT_KINDS if kind != "lift" or not exact]
    cells = {(metric.index, metric.kind): word(metric) for metric in estimates if metric.kind in EVENT_KINDS}
    noted = {match.catalogue.slots[one.index].event for one in estimates if one.kind == "ever" and estimates[one].value}
    rows = [
        [Cell(slot.key), *(cells.get((index, kind), Cell(numbers.NOTHING)) for kind in kinds)]
        for index, slot in enumerate(match.catalogue.slots)
        if slot.event not in match.catalogue.inactive_events or slot.event in noted
    ]
    events = Table(("Event", *(f".{kind}" for kind in kinds)), rows, align="l" * (1 + len(kinds)))
    return [*sections, Section("Events", [events] if rows else [])]


def _list(metrics: Sequence[Metric], word: Wording) -> Table:
    return Table(("Metric", "Value"), [(metric.key, word(metric)) for metric in metrics], align="ll")


def _chart(match: Match, estimates: Estimates, asked: bool, exact: bool) -> Chart:
    if not asked:
        by_key = {metric.key: estimate for metric, estimate in estimates.items()}
        return seat_chart(f"How games of {match.game.name} end", {} if exact else by_key, by_key if exact else {})
    share = next(iter(estimates)).is_share  # shares and amounts cannot have one axis
    bars = [
        bar(metric.key, None if exact else estimate, estimate if exact else None, share)
        for metric, estimate in estimates.items()
        if metric.is_share == share
    ]
    return bar_chart(match.game.name, Bars(bars[:MOST_BARS], share=share))
