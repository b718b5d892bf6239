"""Text, tables, charts and JSON for the verdict on each role."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Details, Heading, Paragraph, Table
from fairgame.documents.phrases import FAIRNESS_CELLS, TONES, Remark, join_list, play_clause, value
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.questions.roles.matchup_wording import matchup_blocks, matchup_sentences, reading_cell
from fairgame.questions.roles.role_balance import Label, Roles, RoleVerdict
from fairgame.stats.verdicts import fairness_verdict

MAX_BARS = 24


def role_remarks(evidence: Evidence, roles: Roles) -> list[Remark]:
    """Return the remarks on each role: its verdict, then any cycle or label that nobody would pick."""
    remarks = []
    for result in roles.verdicts:
        if result.finding:
            command = phrases.replay(evidence, result.finding.example)
            remarks.append(Remark(_describe_unfair(evidence, result), "bad", command, result.finding))
        elif result.verdict != "unjudged":
            remarks.append(Remark(_describe_outcome(evidence, result), TONES[result.verdict], rank=1))
        if sentences := matchup_sentences(result):
            remarks.append(Remark(" ".join(sentences), "note", rank=2))
    return remarks


def role_blocks(evidence: Evidence, roles: Roles, folded: bool) -> list[Block]:
    """Return the chart, table, notes and matchups of each role. `folded` collapses the tables."""
    blocks: list[Block] = []
    for result in roles.verdicts:
        role = result.role
        if len(roles.verdicts) > 1:
            blocks += [Heading(f"{role.name}: {role.doc}" if role.doc else role.name)]
        if not result.ranked:
            blocks += [Paragraph(f'No seat had a "{role.name}" in any game. Is table.assign missing?', "warning")]
            continue
        figures = _label_table(result)
        blocks += [role_chart(evidence, result), Details("The figures", [figures]) if folded else figures]
        blocks += [Paragraph(text, "quiet") for text in _notes(evidence, result)]
        blocks += matchup_blocks(evidence, result, folded)
    return blocks


def _names(labels: list[Label]) -> str:
    return join_list([f'"{one.name}"' for one in labels], most=4)


def _describe_reading(result: RoleVerdict, reading: Reading) -> str:
    return f"scores {value(reading, False)}" if result.by_score else f"wins {value(reading)}"


def _unit(evidence: Evidence, result: RoleVerdict) -> str:
    together = evidence.match.game.cooperative and evidence.match.seats > 1
    return "on average" if result.by_score else "as its share of a team's win" if together else "of its games"


def _fair_range(result: RoleVerdict) -> str:
    ends = result.fair - result.tolerance, result.fair + result.tolerance
    return "from " + " to ".join(numbers.number(end, not result.by_score) for end in ends)


def _dealing_caveat(result: RoleVerdict) -> str:
    """Return the sentence on how the role is confounded with the seat, if it is."""
    name = result.role.name
    return {
        "even": "",
        "evened": f" Each {name} favours some seats, so these figures are for tables that take every rotation equally.",
        "tied": f" The {name} goes with the seat, so the two cannot be told apart: deal it at random to tell.",
    }[result.dealing]


def _describe_unfair(evidence: Evidence, result: RoleVerdict) -> str:
    furthest = result.furthest
    side = 1 if furthest.reading.value > result.fair else -1
    words = {1: "too strong", -1: "too weak"}
    others = [
        (labels, words[way]) for way in (side, -side) if (labels := [x for x in result.outside(way) if x != furthest])
    ]
    also = "; ".join(f"{_names(labels)} {'is' if len(labels) == 1 else 'are'} {word}" for labels, word in others)
    others_sentence = f" By the same measure {also}." if also else ""
    return (
        f'The {result.role.name} "{furthest.name}" is {words[side]}{play_clause(evidence.match)}: it '
        f"{_describe_reading(result, furthest.reading)} {_unit(evidence, result)}, "
        f"and fair would be {_fair_range(result)}."
        f"{others_sentence}{_dealing_caveat(result)}"
    )


def _describe_outcome(evidence: Evidence, result: RoleVerdict) -> str:
    best, worst, play = result.ranked[0], result.ranked[-1], play_clause(evidence.match)
    spread = (
        f'"{best.name}" {_describe_reading(result, best.reading)} {_unit(evidence, result)}, and "{worst.name}" '
        f"{_describe_reading(result, worst.reading)}"
    )
    if _describe_reading(result, best.reading) == _describe_reading(result, worst.reading):
        spread = f"each {_describe_reading(result, best.reading)} {_unit(evidence, result)}"
    if result.verdict == "fair":
        return f"Every {result.role.name} is fair overall{play}: {spread}.{_dealing_caveat(result)}"
    games = numbers.count(evidence.sample.n, "game")
    return f"{games} cannot tell whether every {result.role.name} is fair{play}: {spread}. Play more with -n."


def role_chart(evidence: Evidence, result: RoleVerdict, plain: bool = False) -> Chart:
    """Return a bar for each label. A `plain` chart does not name the play."""
    shown, share, name = result.ranked, not result.by_score, result.role.name
    axis = f"Mean score of each {name}" if result.by_score else f"Share of the win that each {name} takes"
    if len(shown) > MAX_BARS:
        axis += f": the highest and lowest of {len(shown):,}"
        shown = shown[: MAX_BARS // 2] + shown[-MAX_BARS // 2 :]
    bars = [
        bar(
            one.name,
            evidence.simulated(one.reading.metric) if one.reading.exact else one.reading.estimate,
            one.reading.estimate if one.reading.exact else None,
            share,
            "bad" if one.standing == "outside" else "plain",
        )
        for one in shown
    ]
    if result.verdict == "unjudged":
        return bar_chart(f"Results by {name}", Bars(bars, axis, share))
    title = f"Every {name} is fair overall" if result.verdict == "fair" else "Too close to call"
    if result.verdict == "unfair":
        title = f'"{result.furthest.name}" is too {"strong" if result.furthest.reading.value > result.fair else "weak"}'
    band = result.fair - result.tolerance, result.fair + result.tolerance
    return bar_chart(
        title if plain else title + play_clause(evidence.match), Bars(bars, axis, share, result.fair, band)
    )


def _label_table(result: RoleVerdict) -> Table:
    judged = result.verdict != "unjudged"
    rows: list[list[Cell | str]] = [
        [
            one.name,
            reading_cell(one.reading, not result.by_score),
            numbers.number(one.dealt, share=True, digits=2),
            *([FAIRNESS_CELLS[one.standing]] if judged else []),
        ]
        for one in result.ranked
    ]
    columns = [
        phrases.capitalise_first(result.role.name),
        "Mean score" if result.by_score else "Wins",
        "Seats that had it",
    ]
    if judged:
        columns.append("Verdict")
    return Table(columns, rows)


def _notes(evidence: Evidence, result: RoleVerdict) -> list[str]:
    name = result.role.name
    notes = []
    if result.verdict != "unjudged":
        text = f"Each {name} counts as fair {_fair_range(result)}, round the mean of all."
        text += " To change that, use --fair-within."
        if result.mirrors:
            text += " Mirror matches count too, and pull every figure toward fair."
        notes.append(text)
    if result.dealing != "even":
        notes.append(_dealing_caveat(result).strip())
    elif evidence.match.seats > 1 and result.verdict != "unjudged":
        notes.append(f"No {name} was found to favour a seat, so an edge here is not a seat's.")
    if unseen := [one for one in result.labels if one.reading.estimate.value is None]:
        notes.append(f"No game counts for {_names(unseen)}.")
    return notes


def roles_record(roles: Roles) -> dict[str, Any]:
    """Return the JSON of every role, by name."""
    return {result.role.name: _role_record(result) for result in roles.verdicts}


def _reading_record(reading: Reading) -> dict[str, Any]:
    return reading.estimate._asdict() | {"exact": reading.exact}


def _role_record(result: RoleVerdict) -> dict[str, Any]:
    keys, matchups = [one.key for one in result.labels], result.matchups
    record: dict[str, Any] = {
        "verdict": result.verdict,
        "judged_on": "score" if result.by_score else "win",
        "dealing": result.dealing,
        "fair": result.fair,
        "tolerance": result.tolerance,
        "labels": {
            one.key: _reading_record(one.reading) | {"dealt": one.dealt, "verdict": fairness_verdict([one.standing])}
            for one in result.labels
        },
    }
    record |= {"matchups": None, "cycles": [], "mix": None, "never_picked": []}
    if matchups:
        rows = [dict(zip(keys, map(_reading_record, row), strict=True)) for row in matchups.grid]
        record["matchups"] = dict(zip(keys, rows, strict=True))
        record["cycles"] = [[keys[index] for index in cycle] for cycle in matchups.cycles]
    if matchups and matchups.mix:
        record["mix"] = {keys[index]: share for index, share in zip(matchups.met, matchups.mix.shares, strict=True)}
        record["never_picked"] = [keys[matchups.met[index]] for index in matchups.mix.unpicked]
    return record
