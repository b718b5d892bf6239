"""Words the verdict on each role: its labels' wins, their matchups, and the mix that good players would pick."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.charts import bar, bar_chart
from fairgame.documents.document import Bars, Block, Cell, Chart, Details, Heading, Paragraph, Table
from fairgame.documents.phrases import STANDINGS, TONES, Remark, listed, under_play, value
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.questions.roles.matchup_wording import matchup_blocks, matchup_sentences, reading_cell
from fairgame.questions.roles.role_balance import Cast, Label, Roles
from fairgame.stats.verdicts import fairness_verdict

MOST_BARS = 24


def role_remarks(evidence: Evidence, roles: Roles) -> list[Remark]:
    said = []
    for cast in roles.casts:
        if cast.finding:
            command = phrases.replay(evidence, cast.finding.example)
            said.append(Remark(_unfair(evidence, cast), "bad", command, cast.finding))
        elif cast.verdict != "unjudged":
            said.append(Remark(_outcome(evidence, cast), TONES[cast.verdict], rank=1))
        if sentences := matchup_sentences(cast):
            said.append(Remark(" ".join(sentences), "note", rank=2))
    return said


def role_blocks(evidence: Evidence, roles: Roles, folded: bool) -> list[Block]:
    """Return all that is known of the roles. On a page the tables are `folded` away, under their charts."""
    blocks: list[Block] = []
    for cast in roles.casts:
        role = cast.role
        blocks += [Heading(f"{role.name}: {role.doc}" if role.doc else role.name)] * (len(roles.casts) > 1)
        if not cast.ranked:
            blocks += [Paragraph(f'No seat had a "{role.name}" in any game. Is table.assign missing?', "warning")]
            continue
        figures = _figures(cast)
        blocks += [_chart(evidence, cast), Details("The figures", [figures]) if folded else figures]
        blocks += [Paragraph(text, "quiet") for text in _notes(evidence, cast)]
        blocks += matchup_blocks(evidence, cast, folded)
    return blocks


def _names(labels: list[Label]) -> str:
    return listed([f'"{one.name}"' for one in labels], most=4)


def _result(cast: Cast, reading: Reading) -> str:
    return f"scores {value(reading, False)}" if cast.by_score else f"wins {value(reading)}"


def _unit(evidence: Evidence, cast: Cast) -> str:
    together = evidence.match.game.cooperative and evidence.match.seats > 1
    return "on average" if cast.by_score else "as its share of a team's win" if together else "of its games"


def _band(cast: Cast) -> str:
    ends = cast.fair - cast.tolerance, cast.fair + cast.tolerance
    return "from " + " to ".join(numbers.number(end, not cast.by_score) for end in ends)


def _caveat(cast: Cast) -> str:
    name = cast.role.name
    return {
        "even": "",
        "evened": f" Each {name} favours some seats, so these figures are for tables that take every rotation equally.",
        "tied": f" The {name} goes with the seat, so the two cannot be told apart: deal it at random to tell.",
    }[cast.dealing]


def _unfair(evidence: Evidence, cast: Cast) -> str:
    far = cast.furthest
    side = 1 if far.reading.value > cast.fair else -1
    words = {1: "too strong", -1: "too weak"}
    others = [(labels, words[way]) for way in (side, -side) if (labels := [x for x in cast.outside(way) if x != far])]
    also = "; ".join(f"{_names(labels)} {'is' if len(labels) == 1 else 'are'} {word}" for labels, word in others)
    return (
        f'The {cast.role.name} "{far.name}" is {words[side]}{under_play(evidence.match)}: it '
        f"{_result(cast, far.reading)} {_unit(evidence, cast)}, and fair would be {_band(cast)}."
        f"{f' By the same measure {also}.' * bool(also)}{_caveat(cast)}"
    )


def _outcome(evidence: Evidence, cast: Cast) -> str:
    best, worst, play = cast.ranked[0], cast.ranked[-1], under_play(evidence.match)
    spread = (
        f'"{best.name}" {_result(cast, best.reading)} {_unit(evidence, cast)}, and "{worst.name}" '
        f"{_result(cast, worst.reading)}"
    )
    if _result(cast, best.reading) == _result(cast, worst.reading):
        spread = f"each {_result(cast, best.reading)} {_unit(evidence, cast)}"
    if cast.verdict == "fair":
        return f"Every {cast.role.name} is fair overall{play}: {spread}.{_caveat(cast)}"
    games = numbers.count(evidence.sample.n, "game")
    return f"{games} cannot tell whether every {cast.role.name} is fair{play}: {spread}. Play more with -n."


def _chart(evidence: Evidence, cast: Cast) -> Chart:
    shown, share, name = cast.ranked, not cast.by_score, cast.role.name
    axis = f"Mean score of each {name}" if cast.by_score else f"Share of the win that each {name} takes"
    if len(shown) > MOST_BARS:
        axis += f": the highest and lowest of {len(shown):,}"
        shown = shown[: MOST_BARS // 2] + shown[-MOST_BARS // 2 :]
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
    if cast.verdict == "unjudged":
        return bar_chart(f"Results by {name}", Bars(bars, axis, share))
    title = f"Every {name} is fair overall" if cast.verdict == "fair" else "Too close to call"
    if cast.verdict == "unfair":
        title = f'"{cast.furthest.name}" is too {"strong" if cast.furthest.reading.value > cast.fair else "weak"}'
    band = cast.fair - cast.tolerance, cast.fair + cast.tolerance
    return bar_chart(title + under_play(evidence.match), Bars(bars, axis, share, cast.fair, band))


def _figures(cast: Cast) -> Table:
    judged = cast.verdict != "unjudged"
    rows: list[list[Cell | str]] = [
        [
            one.name,
            reading_cell(one.reading, not cast.by_score),
            numbers.number(one.dealt, share=True, digits=2),
            *[STANDINGS[one.standing]] * judged,
        ]
        for one in cast.ranked
    ]
    result = "Mean score" if cast.by_score else "Wins"
    return Table([phrases.capital(cast.role.name), result, "Seats that had it", *["Verdict"] * judged], rows)


def _notes(evidence: Evidence, cast: Cast) -> list[str]:
    name, notes = cast.role.name, []
    if cast.verdict != "unjudged":
        text = f"Each {name} counts as fair {_band(cast)}, round the mean of all. To change that, use --fair-within."
        notes.append(text + " Mirror matches count too, and pull every figure toward fair." * cast.mirrors)
    if cast.dealing != "even":
        notes.append(_caveat(cast).strip())
    elif evidence.match.seats > 1 and cast.verdict != "unjudged":
        notes.append(f"No {name} was found to favour a seat, so an edge here is not a seat's.")
    if unseen := [one for one in cast.labels if one.reading.estimate.value is None]:
        notes.append(f"No game counts for {_names(unseen)}.")
    return notes


def roles_record(roles: Roles) -> dict[str, Any]:
    return {cast.role.name: _cast(cast) for cast in roles.casts}


def _number(reading: Reading) -> dict[str, Any]:
    return reading.estimate._asdict() | {"exact": reading.exact}


def _cast(cast: Cast) -> dict[str, Any]:
    keys, found = [one.key for one in cast.labels], cast.matchups
    record: dict[str, Any] = {
        "verdict": cast.verdict,
        "judged_on": "score" if cast.by_score else "win",
        "dealing": cast.dealing,
        "fair": cast.fair,
        "tolerance": cast.tolerance,
        "labels": {
            one.key: _number(one.reading) | {"dealt": one.dealt, "verdict": fairness_verdict([one.standing])}
            for one in cast.labels
        },
    }
    record |= {"matchups": None, "cycles": [], "mix": None, "never_picked": []}
    if found:
        rows = [dict(zip(keys, map(_number, row), strict=True)) for row in found.grid]
        record["matchups"] = dict(zip(keys, rows, strict=True))
        record["cycles"] = [[keys[place] for place in cycle] for cycle in found.cycles]
    if found and found.mix:
        record["mix"] = {keys[place]: share for place, share in zip(found.met, found.mix.shares, strict=True)}
        record["never_picked"] = [keys[found.met[place]] for place in found.mix.unpicked]
    return record
