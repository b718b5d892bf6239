"""The scorecard's rows on seats, roles and length, under the play that leads the report."""

import functools
from dataclasses import replace

from fairgame.documents import numbers
from fairgame.documents.charts import length_chart
from fairgame.documents.distribution_text import describe_spread, distribution_chart
from fairgame.documents.document import Status
from fairgame.documents.phrases import ScoreRow, capitalise_first, join_list, rounded
from fairgame.evaluation.distributions import SOLO_SCORE, Distribution, only_scores
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.good_play.verdicts import Verdicts
from fairgame.questions.roles.role_balance import RoleVerdict
from fairgame.questions.roles.wording import role_chart
from fairgame.questions.seats.fairness import SeatFairness
from fairgame.questions.seats.wording import chart, headline, spread_of_seats
from fairgame.questions.settling import open_width, seconds_to_settle
from fairgame.stats.histograms import Histogram

STATUSES: dict[str, Status] = {"fair": "fine", "unfair": "problem", "undecided": "watch"}
RARE_STALL = 0.001  # a game that is only seen to run long so seldom is one to watch, and not a problem
MANY_DRAWS = 0.25
ONE_SIDED = 0.99  # a game with no rivals that is won, or lost, so often


def verdict_rows(verdicts: Verdicts) -> list[ScoreRow]:
    evidence = verdicts.evidence
    roles = [_role_row(verdicts, role) for role in verdicts.roles.verdicts if role.verdict != "unjudged"]
    return [
        *_seat_rows(verdicts),
        *roles,
        *_player_rows(evidence, verdicts.seats),
        *_score_rows(evidence),
        *_length_rows(verdicts),
    ]


def _seat_rows(verdicts: Verdicts) -> list[ScoreRow]:
    evidence, seats = verdicts.evidence, verdicts.seats
    if only_scores(evidence.match, evidence.scored, evidence.reading("win").value):
        return []
    drawn = chart(evidence, seats, plain=True)
    if not seats.judged:
        return (
            []
            if seats.by_score and seats.verdict != "winnerless"
            else [replace(_outcome_row(evidence, seats), chart=drawn)]
        )
    status = STATUSES[seats.verdict]
    if seats.findings:
        status, text = "problem", _unfair_seats(seats)
    elif seats.verdict == "fair":
        text = f"The seats are fair: {spread_of_seats(seats)}."
    else:
        text = _undecided(verdicts, seats, spread_of_seats(seats, "the seats"))
    if not seats.by_score and (draws := evidence.reading("draw")).value >= MANY_DRAWS:
        text += f" {rounded(draws)} of games are drawn."
    if not evidence.match.symmetric and not evidence.match.rotate and evidence.match.has_choices:
        text += " The seats play differently, so this may be the play and not the seat."
    if seats.tied:
        text += f" The {seats.tied} goes with the seat."
    where = seats.findings[0].example if seats.findings else ""
    return [ScoreRow("seats", status, text, drawn, example=evidence.run, where=where)]


def _player_rows(evidence: Evidence, seats: SeatFairness) -> list[ScoreRow]:
    """Return how different plays fare, if they take each seat in turn."""
    match, kind = evidence.match, "score" if seats.by_score else "win"
    if not match.rotate or match.symmetric or not seats.judged:
        return []
    results = [
        f'"{player}" {kind}s {rounded(evidence.reading(f"{kind}.player{place}"))}'
        for place, player in enumerate(match.players, 1)
    ]
    return [
        ScoreRow(
            "players", None, f"Taking each seat in turn, {join_list(results)}{'' if seats.by_score else ' of games'}."
        )
    ]


def _unfair_seats(seats: SeatFairness) -> str:
    if any(one.never_wins for one in seats.seats):
        return f"{headline(seats)}."
    verb, unit = ("scores", "") if seats.by_score else ("wins", " of games")
    best = "Going first" if seats.best.number == 1 else f"Seat {seats.best.number}"
    worst = f"seat {seats.worst.number} {'only ' if not seats.by_score else ''}{rounded(seats.worst.reading)}"
    return f"{best} {verb} {rounded(seats.best.reading)}{unit}, and {worst}."


def _outcome_row(evidence: Evidence, seats: SeatFairness) -> ScoreRow:
    """Return the row of a match whose seats are not rivals, or that nobody wins."""
    if seats.verdict == "winnerless":
        is_drawn = evidence.reading("draw").value > 1 - 1e-9
        exact = evidence.reading("draw").exact
        text = (
            ("Every game is a draw." if exact else "Every game that was played was a draw.")
            if is_drawn
            else "No game was won."
        )
        return ScoreRow("seats", "watch", text)
    won = evidence.reading("win")
    status: Status = "watch" if max(won.value, 1 - won.value) >= ONE_SIDED else None
    who = "The player wins" if seats.verdict == "solo" else "The players win"
    return ScoreRow("results", status, f"{who} {rounded(won)} of games.")


def _undecided(verdicts: Verdicts, verdict: SeatFairness | RoleVerdict, spread: str) -> str:
    """Say that a verdict is on the edge, or what it would take to settle it."""
    evidence = verdicts.evidence
    if (width := open_width(evidence, verdict)) <= 1:
        return f"On the edge of fair: {spread}."
    seconds = seconds_to_settle(evidence, width, verdicts.within)
    wait = (
        numbers.count(round(seconds / 60), "minute")
        if seconds >= 90
        else numbers.count(max(round(seconds), 1), "second")
    )
    games = numbers.count(evidence.sample.n, "game")
    players = f" of {evidence.run.replicates} trained players" if evidence.run.replicates > 1 else ""
    return f"{games}{players} cannot tell: {spread}. Settling it would take about {wait}."


def _role_row(verdicts: Verdicts, result: RoleVerdict) -> ScoreRow:
    evidence = verdicts.evidence
    verb = "scores" if result.by_score else "wins"
    best, worst = result.ranked[0], result.ranked[-1]
    high, low = (rounded(one.reading, not result.by_score) for one in (best, worst))
    spread = f"each {verb} {high}" if high == low else f'"{best.name}" {verb} {high}, and "{worst.name}" {low}'
    if result.verdict == "unfair":
        sides = [(result.outside(side), word) for side, word in ((1, "strong"), (-1, "weak"))]
        faults = [
            f"""{join_list([f'"{one.name}"' for one in labels], most=3)} {"are" if labels[1:] else "is"} too {word}"""
            for labels, word in sides
            if labels
        ]
        text = f"{', and '.join(faults)}: {spread}."
    elif result.verdict == "fair":
        text = f"All {len(result.ranked)} are fair: {spread}."
    else:
        text = _undecided(verdicts, result, spread)
    title, where = (
        capitalise_first(result.role.name.replace("_", " ")),
        result.finding.example if result.finding else "",
    )
    drawn = role_chart(evidence, result, plain=True)
    return ScoreRow("roles", STATUSES[result.verdict], text, drawn, title, evidence.run, where)


def _score_rows(evidence: Evidence) -> list[ScoreRow]:
    """Return the distribution of a seat's score, over all the seats."""
    if not evidence.scored or not evidence.sample.finished:
        return []
    metrics = [evidence.metric(f"score.seat{seat + 1}") for seat in range(evidence.match.seats)]
    simulated = functools.reduce(Histogram.merged, map(evidence.sample.histogram, metrics))
    exact = evidence.solved(lambda solution: functools.reduce(Histogram.merged, map(solution.histogram, metrics)))
    if len((shown := exact or simulated).values) < 2:
        return []
    distribution = Distribution(evidence.metric(SOLO_SCORE), exact, simulated)
    drawn = distribution_chart("How often each score comes", "Score", distribution)
    return [ScoreRow("scores", None, f"{describe_spread(shown, 'The mean score is')}.", drawn)]


def _length_rows(verdicts: Verdicts) -> list[ScoreRow]:
    evidence, lengths = verdicts.evidence, verdicts.lengths
    histogram, seats = lengths.exact or lengths.simulated, evidence.match.seats
    text, drawn = "", None
    if histogram.total:
        low, middle, high = (histogram.value_at_weight(part * histogram.total) or 0 for part in (0.025, 0.5, 0.975))
        in_rounds = round(middle / seats, 1 if middle < 5 * seats else 0)
        rounds = f", or about {in_rounds:,g} rounds" if seats > 1 and middle >= 2 * seats else ""
        games = "A finished game" if lengths.findings else "A game"
        text = f"{games} {'typically ' if low < high else ''}takes {numbers.count(middle, 'turn')}{rounds}."
        text += f" 19 in 20 take from {low:,.0f} to {high:,.0f} turns." if low < high else ""
        if len(histogram.values) > 1:
            drawn = length_chart("How long a game lasts", lengths.simulated, lengths.exact)
    if not lengths.findings:
        return [ScoreRow("length", "fine", text, drawn)] if histogram.total and histogram.values[-1] > 1 else []
    stalled, limit = evidence.reading("unfinished"), numbers.count(evidence.match.game.max_turns, "turn")
    locks_up = lengths.ending == "locks_up"
    fault = f"{rounded(stalled)} of games are still going after {limit}."
    if locks_up:
        fault = f"The game can lock up for good, and {rounded(stalled)} of games do not end."
    status: Status = "problem" if locks_up or stalled.value >= RARE_STALL else "watch"
    where = lengths.findings[0].example
    return [ScoreRow("length", status, f"{fault} {text}".strip(), drawn, example=evidence.run, where=where)]
