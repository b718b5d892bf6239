"""Words and draws a sweep."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from fairgame.authoring import values
from fairgame.documents import numbers, phrases
from fairgame.documents.document import (
    Block,
    Cell,
    Chart,
    Document,
    Grid,
    Lines,
    Paragraph,
    Section,
    Series,
    Table,
    Tone,
)
from fairgame.documents.phrases import TONES, listed
from fairgame.questions.sweep.goals import Pin
from fairgame.questions.sweep.grid import Point, Sweep
from fairgame.questions.sweep.parameters import Dial
from fairgame.questions.sweep.readings import Probed, Problem
from fairgame.stats.intervals import Estimate

PROBLEMS = {"refused": "The rules refuse", "fault": "The rule file breaks at", "unsolved": "Best play is unknown at"}
MOST_LINES, MOST_CHARTS, MOST_ROWS, MOST_COLUMNS = 8, 6, 21, 13


def sweep_document(sweep: Sweep) -> Document:
    """Return the findings, the charts, and a row a point."""
    problems = [(point.values, point.problem) for point in sweep.points if point.problem]
    play = "" if any(dial.is_play for dial in sweep.dials) else phrases.under_play(sweep.match)
    said = [Paragraph(f"{_extremes(sweep, sweep.headline)}{play}."), *_verdicts(sweep)]
    notes = [*problem_notes(problems), *pin_notes(sweep.pins), Paragraph(_method(sweep), "quiet")]
    title = f"{sweep.match.game.name}: sweep over {listed([dial.key for dial in sweep.dials])}"
    return Document(title, [Section("", said), Section("", [*_charts(sweep), _table(sweep)]), Section("", notes)])


def named(chosen: Mapping[str, Any]) -> str:
    """Word some values as they are typed."""
    return " ".join(f"{key}={values.to_text(value)}" for key, value in chosen.items())


def measure_cell(measure: Probed | None, tone: Tone = "plain") -> Cell:
    if measure is None:
        return Cell(numbers.NOTHING, tone="quiet")
    if measure.reading.exact:
        return Cell(numbers.exact(measure.reading.estimate, measure.share, digits=4), tone=tone)
    return phrases.simulated_cell(measure.reading.estimate, measure.share, tone)


def problem_notes(problems: Sequence[tuple[Mapping[str, Any], Problem]]) -> list[Block]:
    """Say which values gave no numbers, with one reason of each kind."""
    notes: list[Block] = []
    for kind, words in PROBLEMS.items():
        if found := [one for one in problems if one[1].kind == kind]:
            more = f" (and {len(found) - 1:,} more)" * (len(found) > 1)
            text = f"{words} {named(found[0][0])}{more}: {found[0][1].error}"
            notes.append(Paragraph(text, "quiet" if kind == "refused" else "warning"))
    return notes


def pin_notes(pins: Sequence[Pin]) -> list[Block]:
    """Say which targets set a rule that is being turned."""
    notes: list[Block] = []
    for pin in pins:
        many = len(pin.targets) > 1
        who = f'Target{"s" * many} {listed(pin.targets)} set{"s" * (not many)} "{pin.key}"'
        if pin.lifted:
            text = f"{who}, and no target leaves it free. The values tried were put in place of that setting."
        else:
            text = f"{who} for {'themselves' if many else 'itself'}, so the values tried do not reach it there."
        notes.append(Paragraph(text, "warning"))
    return notes


def _valued(points: Sequence[Point], key: str) -> list[Point]:
    return [one for one in points if key in one.measures and one.measures[key].reading.estimate.value is not None]


def _extremes(sweep: Sweep, key: str, among: Sequence[Point] = ()) -> str:
    points = _valued(among or sweep.points, key)
    if not points:
        return f"{key} has no value at any point"

    def said(point: Point) -> str:
        return phrases.value(point.measures[key].reading, point.measures[key].share)

    def ties(point: Point) -> list[Point]:
        return [one for one in points if one is not point and _overlap(one.measures[key], point.measures[key])]

    def place(point: Point) -> str:
        how = "as at" if point.measures[key].reading.exact else "too close to tell from"
        tied = f" ({how} {numbers.count(len(ties(point)), 'other point')})" * bool(ties(point))
        return f"{said(point)} at {named(point.values)}{tied}"

    low, high = (pick(points, key=lambda point: round(point.measures[key].reading.value, 12)) for pick in (min, max))
    if len(points) == 1:
        return f"{key} is {place(low)}"
    if not _overlap(low.measures[key], high.measures[key]):
        return f"{key} runs from {place(low)} to {place(high)}"
    if all(point.measures[key].reading.exact for point in points):
        return f"{key} is {said(low)} at every point"
    return f"{key} shows no clear change, from {said(low)} to {said(high)}"


def _overlap(one: Probed, other: Probed) -> bool:
    (_, low, high), (_, other_low, other_high) = one.reading.estimate, other.reading.estimate
    return all(a is None or b is None or a <= b + 1e-12 for a, b in ((low, other_high), (other_low, high)))


def _verdicts(sweep: Sweep) -> list[Block]:
    said: list[Block] = []
    for field, good, words in (("seats", "fair", "The seats are fair"), ("targets", "holds", "The targets are met")):
        if judged := [point for point in sweep.points if getattr(point, field)]:
            passing = [named(point.values) for point in judged if getattr(point, field) == good]
            doubts = sum(getattr(point, field) == "undecided" for point in judged)
            where = listed(passing) or ("no point for certain" if doubts else "no point")
            where = "every point" if len(passing) == len(sweep.points) > 1 else where
            more = f" That is undecided at {numbers.count(doubts, 'point')}." * bool(doubts)
            said.append(Paragraph(f"{words} at {where}.{more}", "good" if passing else "warning"))
    return said


def _table(sweep: Sweep) -> Table:
    fields = [name for name in ("seats", "targets") if any(getattr(point, name) for point in sweep.points)]
    rows = []
    for point in sweep.points:
        row = [Cell(values.to_text(value)) for value in point.values.values()]
        if all(point.values[dial.key] == dial.today for dial in sweep.dials):
            row[-1] = Cell(row[-1].text, "today")
        if point.problem:
            row += [Cell(point.problem.kind, tone="quiet"), *[Cell("")] * (len(sweep.keys) + len(fields) - 1)]
        else:
            row += [measure_cell(point.measures.get(key)) for key in sweep.keys]
            row += [Cell(word := getattr(point, name) or "", tone=TONES.get(word, "plain")) for name in fields]
        rows.append(row)
    return Table([*(dial.key for dial in sweep.dials), *sweep.keys, *fields], rows, align="l" * len(sweep.dials))


def _method(sweep: Sweep) -> str:
    games = sorted({one.n for point in sweep.points for one in point.measures.values() if one.n})
    match, text = sweep.match, "Every number is exact, but for rounding."
    if games:
        span = f"{games[0]:,} to " * (len(games) > 1) + numbers.count(games[-1], "game")
        text = (
            f"A number with a range is from {span} with seed {sweep.seed}, the same at every point, and the range is"
            " its 95% interval. Any other is exact."
        )
    turns_play = any(dial.is_play for dial in sweep.dials)
    plays = listed(list(dict.fromkeys(f'"{player}"' for player in match.players)))
    return text + f" But for what is swept, the play is {plays}." * turns_play


def _charts(sweep: Sweep) -> list[Chart]:
    keys = sorted(sweep.keys, key=lambda key: key != sweep.headline)
    keys = [key for key in keys if _valued(sweep.points, key)]
    turning = [which for which, dial in enumerate(sweep.dials) if len(dial.values) > 1] or [0]
    if len(turning) > 1:
        return [_heat_map(sweep, key, turning[0], turning[1]) for key in keys[:MOST_CHARTS]]
    families = list(dict.fromkeys(map(_family, keys)))
    keys.sort(key=lambda key: families.index(_family(key)))
    return [_line_chart(sweep, list(own)[:MOST_LINES], turning[0]) for _, own in groupby(keys, _family)][:MOST_CHARTS]


def _family(key: str) -> str:
    return re.sub(r"\[[^]]*\]|(?<=seat)\d+|(?<=player)\d+", "*", key)


def _line_chart(sweep: Sweep, keys: Sequence[str], which: int) -> Chart:
    dial = sweep.dials[which]
    points = sorted(sweep.points, key=lambda point: point.values[dial.key] if dial.is_number else 0)
    places = [point.values[dial.key] if dial.is_number else point.spot[which] for point in points]
    series = [
        Series(
            key, places, [one.measures[key].reading.estimate if key in one.measures else Estimate() for one in points]
        )
        for key in keys
    ]
    ticks = () if dial.is_number else [values.to_text(value) for value in dial.values]
    drawing = Lines(series, dial.key, "" if keys[1:] else keys[0], _share(sweep, keys[0]), ticks=ticks)
    return Chart(_extremes(sweep, keys[0]), " ".join(f"{_extremes(sweep, key)}." for key in keys), drawing)


def _heat_map(sweep: Sweep, key: str, down: int, across: int) -> Chart:
    """Any further dials are held as near to today's values as has numbers."""
    dials = sweep.dials
    others = [which for which in range(len(dials)) if which not in (down, across)]
    held = min(_valued(sweep.points, key), key=lambda one: sum(dials[at].changes[one.spot[at]] for at in others))
    plane = [point for point in sweep.points if all(point.spot[at] == held.spot[at] for at in others)]
    by_place = {(point.spot[down], point.spot[across]): point for point in plane}
    rows, columns = _shown(dials[down], MOST_ROWS), _shown(dials[across], MOST_COLUMNS)
    cells = [[_cell(by_place[row, column], key) for column in columns] for row in rows]
    found = [point.measures[key].reading.value for point in _valued(plane, key)]
    where = f", at {named({dials[at].key: held.values[dials[at].key] for at in others})}" * bool(others)
    thinned = " Some values are left out." * (len(rows) * len(columns) < len(plane))
    drawing = Grid(
        [named({dials[down].key: dials[down].values[row]}) for row in rows],
        [values.to_text(dials[across].values[column]) for column in columns],
        [[value for value, _ in row] for row in cells],
        [[text for _, text in row] for row in cells],
        min(found) - (max(found) - min(found)) / 100,
        f"{key} by {dials[across].key} (across){where}. Darker is higher.{thinned}",
    )
    title = _extremes(sweep, key, plane)
    return Chart(title, f"{title}. The table has every value.", drawing)


def _cell(point: Point, key: str) -> tuple[float | None, str]:
    if not (measure := point.measures.get(key)):
        return None, point.problem.kind if point.problem else numbers.NOTHING
    return measure.reading.estimate.value, numbers.short(measure.reading.estimate, measure.reading.exact, measure.share)


def _shown(dial: Dial, most: int) -> list[int]:
    places = sorted(range(len(dial.values)), key=lambda place: dial.values[place] if dial.is_number else 0)
    return places[:: -(-len(places) // most)]


def _share(sweep: Sweep, key: str) -> bool:
    return any(point.measures[key].share for point in _valued(sweep.points, key))
