"""Words the ladder of players: how much better play wins, and whom the seats favour at each level."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Heading, Paragraph, Table
from fairgame.documents.phrases import capital, listed, seats_named
from fairgame.evaluation.gains import Gain
from fairgame.questions.seats.wording import headline, side_by_side
from fairgame.questions.skill import wording as skill_words
from fairgame.questions.skill.ladder import Rung, Skill
from fairgame.stats.intervals import Estimate

ALL_DRAWN = 1 - 1e-9
UNMEASURED = {
    "no_choices": "There are no choices to make, so the result is all luck.",
    "no_aim": "No level of play was seen to win, so there is no skill to measure. "
    'A game that is played for points needs plays_for="score", and scores.',
}


def left_out(skill: Skill) -> list[str]:
    """Say which parts of the ladder did not fit the budget."""
    whole = [one for one in skill.rungs if one.against and (one.table or skill.match.has_no_rivals)]
    missing = [one.play for one in skill.rungs if one not in whole and not one.problem]
    text = f"some or all of the games that measure the skill of {listed(missing)}. A higher --effort brings in more."
    return [text] * bool(missing)


def blocks(skill: Skill) -> list[Block]:
    found: list[Block] = [Paragraph(summary(skill))]
    tried = [(one, one.against) for one in skill.rungs if one.against]
    if len(tried) > 1 and skill.verdict != "no_aim":
        found += [_chart(skill, tried), _table(skill, tried), Paragraph(_meaning(skill), "quiet")]
    rows = [(Cell(one.play), one.table, one.seats) for one in skill.rungs if one.table and one.seats]
    if any(seats.judged for _, _, seats in rows):
        found += [Heading("The seats at each level of play"), *[Paragraph(by_level(skill))] * bool(by_level(skill))]
        found += [side_by_side("Every seat plays", rows)]
    problems: dict[str, list[str]] = {}
    for rung in skill.rungs:
        if rung.problem:
            problems.setdefault(rung.problem, []).append(rung.play)
    return found + [
        Paragraph(f"Not every seat can play {listed(who, 'or')}. {why}", "quiet") for why, who in problems.items()
    ]


def summary(skill: Skill) -> str:
    """Return the verdict on skill."""
    if skill.verdict in UNMEASURED:
        return UNMEASURED[skill.verdict]
    top, random = skill.top, skill.rungs[0].against
    if not (top and top.against and random):
        return "No better player than random fitted the budget, so skill was not measured. Raise --effort."
    ours, theirs = (_worded(one.result, not one.games, not skill.by_score) for one in (top.against, random))
    who = "best play" if top.optimal else f'"{top.play}"'
    rivals = "" if skill.match.has_no_rivals else f"against random {'play' if skill.match.seats == 2 else 'rivals'}, "
    did = f"scores {ours} on average" if skill.by_score else f"{'takes' if rivals else 'wins'} {ours} of "
    did += "" if skill.by_score else "the wins" if rivals else "games"
    facts = f"{rivals}{who} {did}, where random play gets {theirs}"
    if skill.verdict == "no_skill":
        basis = "(exact)" if skill.proved else "(an estimate: a stronger player might find more)"
        return f"The choices make next to no difference: {facts} {basis}."
    if skill.verdict == "undecided":
        return f"These games cannot tell whether skill matters: {facts}. Raise --effort."
    measured = _skill(skill, top.against)
    more = " A stronger player might reach more." * (not top.optimal)
    scale = "where 0% is pure luck and 100% always beats random play"
    return f"Skill matters: {facts}. That is a skill of {measured}, {scale}.{more}"


def by_level(skill: Skill, told: str = "") -> str:
    """Return the verdict on seats between random players and the best that were judged, but for a play `told` of."""
    levels = [one for one in skill.rungs if one.seats and one.seats.verdict in ("fair", "unfair", "winnerless")]
    if not any(one.seats and one.seats.judged for one in levels):
        return ""
    good = [one for one in levels if one.optimal] or sorted(
        (one for one in levels if one.against and (one.against.gain.low or 0) > 0),
        key=lambda one: one.against.gain.value or 0.0 if one.against else 0.0,
    )
    shown = [one for one in levels if one.uniform] + good[-1:]
    return " ".join(_level(one) for one in shown if one.play != told) if good else ""


def _level(rung: Rung) -> str:
    assert rung.table and rung.seats
    table, seats = rung.table, rung.seats
    who = "good players (best play)" if rung.optimal else f'players of "{rung.play}"'
    if rung.uniform:
        who = "random players"
    if not seats.by_score and (drawn := table.reading("draw")).value >= ALL_DRAWN:
        outcome = "the game is always a draw" if drawn.exact else f"all {table.sample.n:,} games were draws"
    elif seats.verdict == "unfair" and (ahead := seats.outside(1)):
        verb, unit = ("scores", "on average") if seats.by_score else ("wins", "of games")
        named = seats_named([seat.number for seat in ahead])
        which = "which" if len(ahead) == 1 else f"and seat {seats.best.number}"
        outcome = f"the game favours {named}, {which} {verb} {phrases.value(seats.best.reading)} {unit}"
    else:
        outcome = {"fair": "the seats are fair", "winnerless": "nobody wins"}.get(
            seats.verdict, headline(seats).lower()
        )
    return f"Between {who} {outcome}."


def _meaning(skill: Skill) -> str:
    seating = (
        "Every seat plays at that level."
        if skill.match.has_no_rivals
        else "One player at that level takes each seat in turn, and the others play at random."
        + " A game that nobody wins is shared by all." * (not skill.by_score)
    )
    if skill.by_score:
        return (
            f"{seating} Skill is how often it outscores a random player, less how often it falls short, as a part of "
            "what always getting the top score would reach."
        )
    return f"{seating} Skill is the part of the wins that a random player misses which this player takes."


def _chart(skill: Skill, tried: list[tuple[Rung, Gain]]) -> Chart:
    share, line = not skill.by_score, tried[0][1].result.value
    bars = [
        bar(one.play, gain.result if gain.games else None, None if gain.games else gain.result, share)
        for one, gain in tried
    ]
    titles = {"skill": "Good play beats random play", "no_skill": "Better play gains next to nothing"}
    axis = capital(_result_name(skill)) + " against random play" * (not skill.match.has_no_rivals)
    title = titles.get(skill.verdict, "No level of play is clearly better than random")
    return bar_chart(title, Bars(bars, axis, share, line, line_label="Random play"))


def _table(skill: Skill, tried: list[tuple[Rung, Gain]]) -> Table:
    def cell(estimate: Estimate, exact: bool, share: bool) -> Cell:
        return Cell(_worded(estimate, True, share)) if exact else phrases.simulated_cell(estimate, share)

    rows: list[list[Cell | str]] = [
        [
            one.play,
            cell(gain.result, not gain.games, not skill.by_score),
            cell(gain.skill, one.uniform or not (gain.games or skill.by_score), True),
            numbers.count(gain.games) if gain.games else "exact",
        ]
        for one, gain in tried
    ]
    return Table(["Player", capital(_result_name(skill)), "Skill", "Games"], rows)


def _result_name(skill: Skill) -> str:
    return "mean score" if skill.by_score else "games won" if skill.match.has_no_rivals else "share of the wins"


def _skill(skill: Skill, gain: Gain) -> str:
    return _worded(gain.skill, not (gain.games or skill.by_score), True)


def _worded(estimate: Estimate, exact: bool, share: bool) -> str:
    return numbers.exact(estimate, share, digits=3) if exact else str(numbers.simulated(estimate, share))


def skill_record(skill: Skill) -> dict[str, Any]:
    top = skill.top
    return {
        "verdict": skill.verdict,
        "judged_on": "score" if skill.by_score else "win",
        "strongest": top.play if top else None,
        "skill": top.against.skill if top and top.against else None,
        "tolerance": skill.tolerance,
        "ladder": [_rung(one) for one in skill.rungs],
        "findings": [
            {"code": one.code, "text": skill_words.summary(skill), "proved": one.proved} for one in skill.findings
        ],
        "left_out": skill_words.left_out(skill),
    }


def _rung(rung: Rung) -> dict[str, Any]:
    endings = [one for one in rung.table.usual if not one.spread and "event." not in one.key] if rung.table else []
    return {
        "play": rung.play,
        **{name: getattr(rung.against, name, None) for name in ("result", "gain", "skill", "games")},
        "seats": rung.seats.verdict if rung.seats else None,
        "metrics": {one.key: rung.table.reading(one).estimate for one in endings} if rung.table else None,
        "problem": rung.problem or None,
    }
