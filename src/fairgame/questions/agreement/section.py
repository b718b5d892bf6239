"""The report's section on whether formulas, exact values and simulated games agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fairgame.authoring.metrics import Metric
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Chart, Details, Lines, Paragraph, Section, Series, Table, Tone
from fairgame.documents.phrases import Remark, ScoreRow, differences, is_chance, join_list
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.agreement.convergence import Convergence, track_convergence
from fairgame.questions.agreement.cross_checks import CrossCheck, CrossChecks, cross_check, formula_values
from fairgame.questions.review import ReportSection, Review
from fairgame.stats.intervals import Estimate

MIN_CONVINCING_GAMES = 1000  # agreement on fewer games comes with a caution
MAX_ROWS = 30  # in view, for one match


@dataclass(frozen=True)
class Agreement(CrossChecks):
    """The comparisons, and how one of them converges as the games mount up."""

    convergence: Convergence | None


def ask(review: Review, allowances: Allowances) -> Agreement:
    found = cross_check(review.evaluator, review.gathered, allowances)
    convergence = track_convergence([one for one in found.comparisons if one.evidence is review.evidence])
    return Agreement(**vars(found), convergence=convergence)


def wanted(review: Review) -> list[Metric]:
    """Return the metrics that formulas give for the main match."""
    stated = formula_values(review.match)
    return [one.metric for match, values in stated if match.identity == review.match.identity for one in values]


def remarks(review: Review) -> list[Remark]:
    main = review.evidence
    result = []
    ours = [one for one in review.answer(ask).comparisons if one.evidence.match.rules == main.match.rules]
    for finding in review.answer(ask).findings:
        formula = finding.code == "formula_mismatch"
        wrong = [one for one in ours if (one.formula_differs if formula else one.simulation_differs)]
        result.append(Remark(_describe_mismatch(review, wrong, formula), "bad", _reproduce_command(wrong[0]), finding))
    elsewhere = [one for one in review.answer(ask).comparisons if one.evidence.match.rules != main.match.rules]
    for formula in (False, True):
        if wrong := [one for one in elsewhere if (one.formula_differs if formula else one.simulation_differs)]:
            result.append(
                Remark(_describe_mismatch(review, wrong, formula), "warning", _reproduce_command(wrong[0]), rank=2)
            )
    if problems := review.answer(ask).problems:
        where = join_list([differences(match, main.match) for match, _ in problems], most=3)
        result.append(Remark(f"A formula could not be checked with {where}. {problems[0][1]}", "warning", rank=2))
    return result or [Remark(*_describe_agreement(review), rank=8)]


def scorecard(review: Review) -> list[ScoreRow]:
    faults = {
        "exact_mismatch": "The simulation and the exact solution disagree, so trust nothing here yet.",
        "formula_mismatch": "One of your formulas disagrees with the rules, so one of the two has a mistake.",
    }
    return [ScoreRow("checks", "problem", faults[finding.code]) for finding in review.answer(ask).findings]


def section(review: Review) -> Section:
    main = review.evidence
    groups: dict[Evidence, list[CrossCheck]] = {}
    for one in sorted(review.answer(ask).comparisons, key=lambda one: one.evidence is not main):
        groups.setdefault(one.evidence, []).append(one)
    if not groups and not review.answer(ask).problems:
        return Section("", [])
    blocks: list[Block] = [remark.paragraph for remark in remarks(review)]
    convergence = review.answer(ask).convergence
    blocks += [_chart(convergence)] if convergence else []
    folded: list[Block] = []
    for evidence, rows in groups.items():
        where = differences(evidence.match, main.match)
        caption = f"With {where}" if where else "The rules analysed"
        own = evidence.match.rules == main.match.rules
        stated = [row for row in rows if row.stated and own]
        usual = [row for row in rows if evidence is main and not stated and not row.metric.key.startswith("event.")]
        shown = list(dict.fromkeys([*filter(_differs, rows), *stated, *usual]))[:MAX_ROWS]
        blocks += [_table([row for row in rows if row in shown], caption, fractions=True)] if shown else []
        rest = [row for row in rows if row not in shown]
        folded += [_table(rest, caption, fractions=False)] if rest else []
    count = sum(len(table.rows) for table in folded if isinstance(table, Table))
    if folded:
        blocks.append(Details(numbers.count(count, "more comparison"), folded))
    note = (
        "One 95% interval in twenty misses its true value by chance, so a near miss still agrees. "
        "The test allows for all comparisons at once, and raises a false alarm in at most 1 report in 1,000."
    )
    return Section(
        "Exact against simulated" if main.solution else "Formulas against simulated",
        [*blocks, Paragraph(note, "quiet")],
    )


def _differs(row: CrossCheck) -> bool:
    return row.formula_differs or row.simulation_differs or row.undecided


def _describe_agreement(review: Review) -> tuple[str, Tone]:
    """Return the summary sentence and its tone when nothing is known to disagree."""
    rows = [row for row in review.answer(ask).comparisons if row.tested]
    if not rows:
        return "These figures come from simulation alone: there is no exact solution or formula to check them.", "note"
    if undecided := [row.metric.key for row in rows if row.undecided]:
        text = f"The formula for {join_list(list(dict.fromkeys(undecided)), most=3)} differs from the simulated games"
        return f"{text}, but some were cut short at max_turns, which may be why.", "warning"
    main = review.evidence
    ours = [row for row in rows if row.evidence.match.rules == main.match.rules]
    sources = []
    if any(row.stated for row in ours or rows):
        sources.append("your formulas")
    if any(row.expected for row in ours or rows):
        sources.append("the exact solution")
    subjects = phrases.capitalise_first(join_list([*sources, "the simulated games"]))
    text = f"{subjects} agree, in {numbers.count(len(rows), 'comparison')}."
    if not ours:
        return f"{text} But these are of variants or other numbers of players, and not of the rules analysed.", "note"
    if main.sample.n < MIN_CONVINCING_GAMES:
        return f"{text} But {numbers.count(main.sample.n, 'game')} could miss a large error: play more with -n.", "note"
    return text, "good"


def _describe_mismatch(review: Review, wrong: Sequence[CrossCheck], formula: bool) -> str:
    """Describe the first mismatch, of a formula or else of the simulation, and name the others."""
    row = wrong[0]
    evidence, key, share = row.evidence, row.metric.key, is_chance(row.evidence, row.metric)
    where = f" with {where}" if (where := differences(evidence.match, review.evidence.match)) else ""
    others = [name for name in dict.fromkeys(one.metric.key for one in wrong) if name != key]
    also = f" So {'does' if len(others) == 1 else 'do'} {join_list(others, most=4)}." if others else ""
    simulated = numbers.simulated(evidence.simulated(row.metric), share)
    if not formula:
        exact = numbers.exact(row.expected or Estimate(), share)
        return (
            f"The simulation and the exact solution disagree{where}, so trust neither yet. {key} differs: it is "
            f"{exact} exactly, and {simulated} in the games played.{also} Look for anything in the rule file that is "
            "remembered outside the state; if there is none, this is a fault in fairgame."
        )
    assert row.stated is not None
    solved = evidence.exact(row.metric)
    found = f"exactly {numbers.exact(solved, share, digits=8)}" if solved else str(simulated)
    if not solved and not share and row.metric.kind != "turns":
        also += " Only a large value, too rare for any of these games to have had it, could reconcile them."
    claimed = numbers.number(row.stated.value, share, 8 if solved else 4)
    found = "no such number" if solved and solved.value is None else found
    return (
        f'The formula "{row.stated.formula}" and the rules disagree{where}, so one of them has a mistake. '
        f"{key} differs: the formula gives {claimed}, and the rules give {found}.{also}"
    )


def _reproduce_command(row: CrossCheck) -> str:
    evidence = row.evidence
    if row.formula_differs and evidence.exact(row.metric):
        return evidence.match.command("solve", "--metric", row.metric.key)
    return phrases.command(evidence, "simulate", "--metric", row.metric.key, "-n", evidence.run.n)


def _table(rows: Sequence[CrossCheck], caption: str, fractions: bool) -> Table:
    evidence = rows[0].evidence
    stated, solved = any(row.stated for row in rows), any(evidence.exact(row.metric) for row in rows)
    body = []
    for row in rows:
        share, exact = is_chance(evidence, row.metric), evidence.exact(row.metric)
        formula = (
            Cell(numbers.number(row.stated.value, share, 6), numbers.ratio(row.stated.fraction))
            if row.stated
            else Cell("")
        )
        note = numbers.ratio(evidence.fraction(row.metric)) if fractions else ""
        if exact and row.expected and numbers.exact(row.expected, share) != numbers.exact(exact, share):
            note = f"{numbers.exact(row.expected, share)} by max_turns"
        body.append(
            [
                Cell(row.metric.key),
                *([formula] if stated else []),
                *([Cell(numbers.exact(exact, share) if exact else "", note)] if solved else []),
                phrases.simulated_cell(evidence.simulated(row.metric), share),
                _outcome_cell(row),
            ]
        )
    columns = ["Metric"]
    if stated:
        columns.append("Formula")
    if solved:
        columns.append("Exact")
    columns += ["Simulated", "Agree?"]
    return Table(columns, body, f"{caption} ({numbers.count(evidence.sample.n, 'game')})")


def _outcome_cell(row: CrossCheck) -> Cell:
    if row.formula_differs and row.simulation_differs:
        return Cell("no", "the formula and simulation differ", "bad")
    if row.formula_differs or row.simulation_differs:
        return Cell("no", f"the {'formula' if row.formula_differs else 'simulation'} differs", "bad")
    if row.undecided:
        return Cell("undecided", "games were cut short", "warning")
    if not row.tested:
        return Cell("untested", tone="quiet")
    return Cell("yes", tone="good")


def _chart(found: Convergence) -> Chart:
    row = found.comparison
    share = is_chance(row.evidence, row.metric)
    level = "Formula" if row.stated and (row.formula_differs or row.expected is None) else "Exact"
    target = f"the {'formula' if level == 'Formula' else 'exact value'}, {numbers.number(found.target, share, 4)}"
    title = f"As games mount up, {row.metric.key} {'stays clear of' if _differs(row) else 'closes in on'} {target}"
    steps = zip(found.games, found.estimates, strict=True)
    description = "; ".join(f"after {numbers.count(n, 'game')}: {numbers.simulated(one, share)}" for n, one in steps)
    series = Series("Simulated, with 95% interval", found.games, found.estimates)
    return Chart(
        title,
        phrases.capitalise_first(description) + ".",
        Lines([series], "Games played", "", share, True, found.target, level),
    )


def record(review: Review) -> dict[str, Any]:
    formulas = [
        {
            "formula": row.stated.formula,
            "play": [str(player) for player in row.evidence.match.players],
            "metric": row.metric.key,
            "value": row.stated.value,
            "agrees": None if row.undecided or not row.tested else not row.formula_differs,
        }
        for row in review.answer(ask).comparisons
        if row.stated and row.evidence.match.rules == review.match.rules
    ]
    return {"formulas": formulas}


def left_out(review: Review) -> list[str]:
    if not (matches := review.answer(ask).left_out):
        return []
    where = join_list([f"({differences(match, review.match)})" for match in matches], most=4)
    return [f"formulas for {where}, to keep within the budget. {review.more_effort} brings in more."]


SECTION = ReportSection(
    ask=ask,
    section=section,
    remarks=remarks,
    record=record,
    left_out=left_out,
    wanted=wanted,
    scorecard=scorecard,
    topic="checks",
)
