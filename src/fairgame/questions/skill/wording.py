"""Text, charts and JSON for the skill ladder: what better play gains, and the seats at each level."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Heading, Paragraph, Table
from fairgame.documents.phrases import capitalise_first, format_seats, join_list
from fairgame.evaluation.gains import Gain
from fairgame.questions.seats.wording import headline, match_comparison_table
from fairgame.questions.skill.ladder import Rung, Skill
from fairgame.stats.intervals import Estimate

ALL_DRAWN = 1 - 1e-9  # a draw rate of 1, allowing for rounding
UNMEASURED = {
    "no_choices": "There are no choices to make, so the result is all luck.",
    "no_aim": "No level of play was seen to win, so there is no skill to measure. "
    'A game that is played for points needs plays_for="score", and scores.',
}


def left_out(skill: Skill) -> list[str]:
    """Say which parts of the ladder did not fit the budget."""
    whole = [rung for rung in skill.rungs if rung.against and (rung.table or skill.match.has_no_rivals)]
    missing = [rung.play for rung in skill.rungs if rung not in whole and not rung.problem]
    text = f"some or all of the games that measure the skill of {join_list(missing)}. A higher --effort brings in more."
    return [text] if missing else []


def blocks(skill: Skill) -> list[Block]:
    """Return the verdict, the ladder's chart and table, the seats at each level, and any problems."""
    found: list[Block] = [Paragraph(summary(skill))]
    tried = [(rung, rung.against) for rung in skill.rungs if rung.against]
    if len(tried) > 1 and skill.verdict != "no_aim":
        found += [_chart(skill, tried), _table(skill, tried), Paragraph(_method_note(skill), "quiet")]
    rows = [(Cell(rung.play), rung.table, rung.seats) for rung in skill.rungs if rung.table and rung.seats]
    if any(seats.judged for _, _, seats in rows):
        found += [Heading("The seats at each level of play")]
        if levels := seats_by_level(skill):
            found += [Paragraph(levels)]
        found += [match_comparison_table("Every seat plays", rows)]
    problems: dict[str, list[str]] = {}
    for rung in skill.rungs:
        if rung.problem:
            problems.setdefault(rung.problem, []).append(rung.play)
    return found + [
        Paragraph(f"Not every seat can play {join_list(who, 'or')}. {why}", "quiet") for why, who in problems.items()
    ]


def summary(skill: Skill) -> str:
    """Return the verdict on skill."""
    if skill.verdict in UNMEASURED:
        return UNMEASURED[skill.verdict]
    top, random = skill.top, skill.rungs[0].against
    if not (top and top.against and random):
        return "No better player than random fitted the budget, so skill was not measured. Raise --effort."
    ours, theirs = (_format_estimate(one.result, not one.games, not skill.by_score) for one in (top.against, random))
    who = "best play" if top.optimal else f'"{top.play}"'
    rivals = "" if skill.match.has_no_rivals else f"against random {'play' if skill.match.seats == 2 else 'rivals'}, "
    if skill.by_score:
        did = f"scores {ours} on average"
    elif rivals:
        did = f"takes {ours} of the wins"
    else:
        did = f"wins {ours} of games"
    facts = f"{rivals}{who} {did}, where random play gets {theirs}"
    if skill.verdict == "no_skill":
        basis = "(exact)" if skill.proved else "(an estimate: a stronger player might find more)"
        return f"The choices make next to no difference: {facts} {basis}."
    if skill.verdict == "undecided":
        return f"These games cannot tell whether skill matters: {facts}. Raise --effort."
    measured = _format_skill(skill, top.against)
    more = "" if top.optimal else " A stronger player might reach more."
    scale = "where 0% is pure luck and 100% always beats random play"
    return f"Skill matters: {facts}. That is a skill of {measured}, {scale}.{more}"


def seats_by_level(skill: Skill, already_reported: str = "") -> str:
    """Return sentences on the seats between random players, and between the strongest that were judged.

    The play named by `already_reported` is skipped.
    """
    levels = [rung for rung in skill.rungs if rung.seats and rung.seats.verdict in ("fair", "unfair", "winnerless")]
    if not any(rung.seats and rung.seats.judged for rung in levels):
        return ""
    good = [rung for rung in levels if rung.optimal] or sorted(
        (rung for rung in levels if rung.against and (rung.against.gain.low or 0) > 0),
        key=lambda one: one.against.gain.value or 0.0 if one.against else 0.0,
    )
    shown = [rung for rung in levels if rung.uniform] + good[-1:]
    return " ".join(_level_sentence(rung) for rung in shown if rung.play != already_reported) if good else ""


def _level_sentence(rung: Rung) -> str:
    """Return a sentence on the seats when all play at one level."""
    assert rung.table and rung.seats
    table, seats = rung.table, rung.seats
    who = "good players (best play)" if rung.optimal else f'players of "{rung.play}"'
    if rung.uniform:
        who = "random players"
    if not seats.by_score and (drawn := table.reading("draw")).value >= ALL_DRAWN:
        outcome = "the game is always a draw" if drawn.exact else f"all {table.sample.n:,} games were draws"
    elif seats.verdict == "unfair" and (ahead := seats.outside(1)):
        verb, unit = ("scores", "on average") if seats.by_score else ("wins", "of games")
        named = format_seats([seat.number for seat in ahead])
        which = "which" if len(ahead) == 1 else f"and seat {seats.best.number}"
        outcome = f"the game favours {named}, {which} {verb} {phrases.value(seats.best.reading)} {unit}"
    else:
        outcome = {"fair": "the seats are fair", "winnerless": "nobody wins"}.get(
            seats.verdict, headline(seats).lower()
        )
    return f"Between {who} {outcome}."


def _method_note(skill: Skill) -> str:
    """Return the note that explains how skill is measured."""
    if skill.match.has_no_rivals:
        seating = "Every seat plays at that level."
    else:
        seating = "One player at that level takes each seat in turn, and the others play at random."
        if not skill.by_score:
            seating += " A game that nobody wins is shared by all."
    if skill.by_score:
        return (
            f"{seating} Skill is how often it outscores a random player, less how often it falls short, as a part of "
            "what always getting the top score would reach."
        )
    return f"{seating} Skill is the part of the wins that a random player misses which this player takes."


def _chart(skill: Skill, tried: list[tuple[Rung, Gain]]) -> Chart:
    share = not skill.by_score
    line = tried[0][1].result.value
    bars = [
        bar(rung.play, gain.result if gain.games else None, None if gain.games else gain.result, share)
        for rung, gain in tried
    ]
    titles = {"skill": "Good play beats random play", "no_skill": "Better play gains next to nothing"}
    axis = capitalise_first(_result_name(skill))
    if not skill.match.has_no_rivals:
        axis += " against random play"
    title = titles.get(skill.verdict, "No level of play is clearly better than random")
    return bar_chart(title, Bars(bars, axis, share, line, line_label="Random play"))


def _table(skill: Skill, tried: list[tuple[Rung, Gain]]) -> Table:
    def cell(estimate: Estimate, exact: bool, share: bool) -> Cell:
        return Cell(_format_estimate(estimate, True, share)) if exact else phrases.simulated_cell(estimate, share)

    rows: list[list[Cell | str]] = [
        [
            rung.play,
            cell(gain.result, not gain.games, not skill.by_score),
            cell(gain.skill, rung.uniform or not (gain.games or skill.by_score), True),
            numbers.count(gain.games) if gain.games else "exact",
        ]
        for rung, gain in tried
    ]
    return Table(["Player", capitalise_first(_result_name(skill)), "Skill", "Games"], rows)


def _result_name(skill: Skill) -> str:
    return "mean score" if skill.by_score else "games won" if skill.match.has_no_rivals else "share of the wins"


def _format_skill(skill: Skill, gain: Gain) -> str:
    return _format_estimate(gain.skill, not (gain.games or skill.by_score), True)


def _format_estimate(estimate: Estimate, exact: bool, share: bool) -> str:
    return numbers.exact(estimate, share, digits=3) if exact else str(numbers.simulated(estimate, share))


def skill_record(skill: Skill) -> dict[str, Any]:
    """Return the ladder as JSON data."""
    top = skill.top
    return {
        "verdict": skill.verdict,
        "judged_on": "score" if skill.by_score else "win",
        "strongest": top.play if top else None,
        "skill": top.against.skill if top and top.against else None,
        "tolerance": skill.tolerance,
        "ladder": [_rung_record(rung) for rung in skill.rungs],
        "findings": [
            {"code": finding.code, "text": summary(skill), "proved": finding.proved} for finding in skill.findings
        ],
        "left_out": left_out(skill),
    }


def _rung_record(rung: Rung) -> dict[str, Any]:
    endings = (
        [metric for metric in rung.table.default_metrics if not metric.spread and "event." not in metric.key]
        if rung.table
        else []
    )
    return {
        "play": rung.play,
        **{name: getattr(rung.against, name, None) for name in ("result", "gain", "skill", "games")},
        "seats": rung.seats.verdict if rung.seats else None,
        "metrics": {metric.key: rung.table.reading(metric).estimate for metric in endings} if rung.table else None,
        "problem": rung.problem or None,
    }
