"""Builds the document of a sweep: its sentences, charts and table."""

import math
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
from fairgame.documents.phrases import TONES, join_list
from fairgame.questions.sweep.goals import Pin
from fairgame.questions.sweep.grid import Point, Sweep
from fairgame.questions.sweep.parameters import Parameter
from fairgame.questions.sweep.readings import Measurement, Problem
from fairgame.stats.intervals import Estimate

PROBLEM_PHRASES = {
    "refused": "The rules refuse",
    "fault": "The rule file breaks at",
    "unsolved": "Best play is unknown at",
}
MAX_CHARTS = 6
MAX_LINES = 8  # in a line chart
MAX_ROWS, MAX_COLUMNS = 21, 13  # of a heat map


def sweep_document(sweep: Sweep) -> Document:
    """Return the findings, the charts, and a row a point."""
    problems = [(point.values, point.problem) for point in sweep.points if point.problem]
    play = "" if any(parameter.is_play for parameter in sweep.parameters) else phrases.play_clause(sweep.match)
    paragraphs = [Paragraph(f"{_extremes(sweep, sweep.headline)}{play}."), *_verdicts(sweep)]
    paragraphs += phrases.trained_players_note(sweep.match)
    notes = [*problem_notes(problems), *pin_notes(sweep.pins), Paragraph(_method_note(sweep), "quiet")]
    title = f"{sweep.match.game.name}: sweep over {join_list([parameter.key for parameter in sweep.parameters])}"
    return Document(title, [Section("", paragraphs), Section("", [*_charts(sweep), _table(sweep)]), Section("", notes)])


def values_text(chosen: Mapping[str, Any]) -> str:
    """Return parameter values as they are typed, like `goal=50 players=3`."""
    return " ".join(f"{key}={values.to_text(value)}" for key, value in chosen.items())


def measure_cell(measure: Measurement | None, tone: Tone = "plain") -> Cell:
    if measure is None:
        return Cell(numbers.NOTHING, tone="quiet")
    if measure.reading.exact:
        return Cell(numbers.exact(measure.reading.estimate, measure.share, digits=4), tone=tone)
    return phrases.simulated_cell(measure.reading.estimate, measure.share, tone)


def problem_notes(problems: Sequence[tuple[Mapping[str, Any], Problem]]) -> list[Block]:
    """Say which values gave no numbers, with one reason of each kind."""
    notes: list[Block] = []
    for kind, words in PROBLEM_PHRASES.items():
        if found := [one for one in problems if one[1].kind == kind]:
            more = f" (and {len(found) - 1:,} more)" if len(found) > 1 else ""
            text = f"{words} {values_text(found[0][0])}{more}: {found[0][1].error}"
            notes.append(Paragraph(text, "quiet" if kind == "refused" else "warning"))
    return notes


def pin_notes(pins: Sequence[Pin]) -> list[Block]:
    """Return a warning for each varied parameter that some targets set themselves."""
    notes: list[Block] = []
    for pin in pins:
        many = len(pin.targets) > 1
        noun, verb = ("Targets", "set") if many else ("Target", "sets")
        who = f'{noun} {join_list(pin.targets)} {verb} "{pin.key}"'
        if pin.lifted:
            text = f"{who}, and no target leaves it free. The values tried were put in place of that setting."
        else:
            text = f"{who} for {'themselves' if many else 'itself'}, so the values tried do not reach it there."
        notes.append(Paragraph(text, "warning"))
    return notes


def _points_with_value(points: Sequence[Point], key: str) -> list[Point]:
    return [one for one in points if key in one.measures and one.measures[key].reading.estimate.value is not None]


def _extremes(sweep: Sweep, key: str, among: Sequence[Point] = ()) -> str:
    """Return a sentence on where a metric is lowest and highest, `among` some points or else all."""
    points = _points_with_value(among or sweep.points, key)
    if not points:
        return f"{key} has no value at any point"

    def value_text(point: Point) -> str:
        return phrases.value(point.measures[key].reading, point.measures[key].share)

    def ties(point: Point) -> list[Point]:
        return [one for one in points if one is not point and _overlap(one.measures[key], point.measures[key])]

    def describe_point(point: Point) -> str:
        how = "as at" if point.measures[key].reading.exact else "too close to tell from"
        tied = f" ({how} {numbers.count(len(ties(point)), 'other point')})" if ties(point) else ""
        return f"{value_text(point)} at {values_text(point.values)}{tied}"

    low, high = (pick(points, key=lambda point: round(point.measures[key].reading.value, 12)) for pick in (min, max))
    if len(points) == 1:
        return f"{key} is {describe_point(low)}"
    if not _overlap(low.measures[key], high.measures[key]):
        return f"{key} runs from {describe_point(low)} to {describe_point(high)}"
    if all(point.measures[key].reading.exact for point in points):
        return f"{key} is {value_text(low)} at every point"
    return f"{key} shows no clear change, from {value_text(low)} to {value_text(high)}"


def _overlap(one: Measurement, other: Measurement) -> bool:
    (_, low, high), (_, other_low, other_high) = one.reading.estimate, other.reading.estimate
    return all(a is None or b is None or a <= b + 1e-12 for a, b in ((low, other_high), (other_low, high)))


def _verdicts(sweep: Sweep) -> list[Block]:
    """Return paragraphs on where the seats are fair, and where the targets are met."""
    paragraphs: list[Block] = []
    for field, good, words in (("seats", "fair", "The seats are fair"), ("targets", "holds", "The targets are met")):
        if judged := [point for point in sweep.points if getattr(point, field)]:
            passing = [values_text(point.values) for point in judged if getattr(point, field) == good]
            undecided = sum(getattr(point, field) == "undecided" for point in judged)
            where = join_list(passing) or ("no point for certain" if undecided else "no point")
            where = "every point" if len(passing) == len(sweep.points) > 1 else where
            more = f" That is undecided at {numbers.count(undecided, 'point')}." if undecided else ""
            paragraphs.append(Paragraph(f"{words} at {where}.{more}", "good" if passing else "warning"))
    return paragraphs


def _table(sweep: Sweep) -> Table:
    fields = [name for name in ("seats", "targets") if any(getattr(point, name) for point in sweep.points)]
    rows = []
    for point in sweep.points:
        row = [Cell(values.to_text(value)) for value in point.values.values()]
        if all(point.values[parameter.key] == parameter.current for parameter in sweep.parameters):
            row[-1] = Cell(row[-1].text, "today")
        if point.problem:
            row += [Cell(point.problem.kind, tone="quiet"), *[Cell("")] * (len(sweep.keys) + len(fields) - 1)]
        else:
            row += [measure_cell(point.measures.get(key)) for key in sweep.keys]
            row += [Cell(word := getattr(point, name) or "", tone=TONES.get(word, "plain")) for name in fields]
        rows.append(row)
    return Table(
        [*(parameter.key for parameter in sweep.parameters), *sweep.keys, *fields],
        rows,
        align="l" * len(sweep.parameters),
    )


def _method_note(sweep: Sweep) -> str:
    games = sorted({one.n for point in sweep.points for one in point.measures.values() if one.n})
    text = "Every number is exact, but for rounding."
    if games:
        span = numbers.count(games[-1], "game")
        if len(games) > 1:
            span = f"{games[0]:,} to {span}"
        text = (
            f"A number with a range is from {span} with seed {sweep.seed}, the same at every point, and the range is"
            " its 95% interval. Any other is exact."
        )
    if not any(parameter.is_play for parameter in sweep.parameters):
        return text
    plays = join_list(list(dict.fromkeys(f'"{player}"' for player in sweep.match.players)))
    return f"{text} But for what is swept, the play is {plays}."


def _charts(sweep: Sweep) -> list[Chart]:
    """Return heat maps if several parameters vary, and otherwise a line chart for each family of metrics."""
    keys = sorted(sweep.keys, key=lambda key: key != sweep.headline)
    keys = [key for key in keys if _points_with_value(sweep.points, key)]
    varying = [axis for axis, parameter in enumerate(sweep.parameters) if len(parameter.values) > 1] or [0]
    if len(varying) > 1:
        return [_heat_map(sweep, key, varying[0], varying[1]) for key in keys[:MAX_CHARTS]]
    families = list(dict.fromkeys(map(_family, keys)))
    keys.sort(key=lambda key: families.index(_family(key)))
    return [_line_chart(sweep, list(own)[:MAX_LINES], varying[0]) for _, own in groupby(keys, _family)][:MAX_CHARTS]


def _family(key: str) -> str:
    """Return a key with its labels and seat numbers masked, so that like metrics share a chart."""
    return re.sub(r"\[[^]]*\]|(?<=seat)\d+|(?<=player)\d+", "*", key)


def _line_chart(sweep: Sweep, keys: Sequence[str], axis: int) -> Chart:
    parameter = sweep.parameters[axis]
    points = sorted(sweep.points, key=lambda point: point.values[parameter.key] if parameter.is_number else 0)
    positions = [point.values[parameter.key] if parameter.is_number else point.index[axis] for point in points]
    series = [
        Series(
            key,
            positions,
            [one.measures[key].reading.estimate if key in one.measures else Estimate() for one in points],
        )
        for key in keys
    ]
    ticks = () if parameter.is_number else [values.to_text(value) for value in parameter.values]
    drawing = Lines(series, parameter.key, "" if len(keys) > 1 else keys[0], _is_share(sweep, keys[0]), ticks=ticks)
    return Chart(_extremes(sweep, keys[0]), " ".join(f"{_extremes(sweep, key)}." for key in keys), drawing)


def _heat_map(sweep: Sweep, key: str, down: int, across: int) -> Chart:
    """Chart a metric over two parameters. Others are held at the values nearest the current ones that have numbers."""
    parameters = sweep.parameters
    others = [axis for axis in range(len(parameters)) if axis not in (down, across)]
    held = min(
        _points_with_value(sweep.points, key),
        key=lambda one: sum(parameters[axis].distances[one.index[axis]] for axis in others),
    )
    plane = [point for point in sweep.points if all(point.index[axis] == held.index[axis] for axis in others)]
    by_position = {(point.index[down], point.index[across]): point for point in plane}
    rows, columns = _indices_to_show(parameters[down], MAX_ROWS), _indices_to_show(parameters[across], MAX_COLUMNS)
    cells = [[_cell(by_position[row, column], key) for column in columns] for row in rows]
    found = [point.measures[key].reading.value for point in _points_with_value(plane, key)]
    where = (
        f", at {values_text({parameters[axis].key: held.values[parameters[axis].key] for axis in others})}"
        if others
        else ""
    )
    thinned = " Some values are left out." if len(rows) * len(columns) < len(plane) else ""
    drawing = Grid(
        [values_text({parameters[down].key: parameters[down].values[row]}) for row in rows],
        [values.to_text(parameters[across].values[column]) for column in columns],
        [[value for value, _ in row] for row in cells],
        [[text for _, text in row] for row in cells],
        min(found) - (max(found) - min(found)) / 100,
        f"{key} by {parameters[across].key} (across){where}. Darker is higher.{thinned}",
    )
    title = _extremes(sweep, key, plane)
    return Chart(title, f"{title}. The table has every value.", drawing)


def _cell(point: Point, key: str) -> tuple[float | None, str]:
    if not (measure := point.measures.get(key)):
        return None, point.problem.kind if point.problem else numbers.NOTHING
    return measure.reading.estimate.value, numbers.short(measure.reading.estimate, measure.reading.exact, measure.share)


def _indices_to_show(parameter: Parameter, limit: int) -> list[int]:
    """Return the indices of at most `limit` evenly spaced values of a parameter."""
    positions = sorted(
        range(len(parameter.values)), key=lambda position: parameter.values[position] if parameter.is_number else 0
    )
    return positions[:: math.ceil(len(positions) / limit)]


def _is_share(sweep: Sweep, key: str) -> bool:
    return any(point.measures[key].share for point in _points_with_value(sweep.points, key))
