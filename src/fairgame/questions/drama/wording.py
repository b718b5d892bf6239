"""Words lead changes, comebacks and the point where a game is decided, and draws some typical games."""

from typing import Any

import numpy as np

from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Chart, Lines, Paragraph, Series, Table
from fairgame.documents.phrases import under_play
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.questions.drama import wording as drama_words
from fairgame.questions.drama.drama_metrics import RUNAWAY, Drama
from fairgame.questions.drama.swings import LEAD, SURE, Swings
from fairgame.simulation.win_chances import WinChances
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

TYPICAL = ((1 / 6, "Decided early"), (1 / 2, "Typical"), (5 / 6, "Decided late"))


def left_out(drama: Drama) -> list[str]:
    if drama.effort:
        return [f"lead changes and comebacks, to keep within the budget. --effort {drama.effort} brings them in."]
    text = f'lead changes and comebacks under "{drama.stronger}", which is slow to follow. Try a higher --effort.'
    return [text] * bool(drama.stronger)


def blocks(drama: Drama) -> list[Block]:
    courses, swings = drama.courses, drama.swings
    if not courses or not swings:
        return [Paragraph(f"No game finished{under_play(drama.match)}, so there is no drama to measure.")]
    method = Paragraph(_method(drama, courses, swings), "quiet")
    if swings.certain.all():
        return [Paragraph(_certain(drama, courses)), method]
    alarm: list[Block] = [Paragraph(runaway(drama), "warning") for _ in drama.findings]
    return [*alarm, _chart(drama, courses, swings), _table(drama, swings), method]


def runaway(drama: Drama) -> str:
    """Return the sentence of the finding."""
    assert drama.courses
    covered = numbers.simulated(drama.metrics["progress_at_quarter"], share=True)
    basis = "playouts in" if drama.courses.playouts else "exact win chances along"
    return (
        f"The leader runs away{under_play(drama.match)}: a quarter of the way through, the favourite has covered "
        f"{covered} of the way from its starting chance to certainty, where a plain race covers about 30% "
        f"(an estimate, from {basis} {numbers.count(len(drama.courses.turns), 'game')})."
    )


def _certain(drama: Drama, courses: WinChances) -> str:
    seen = " to one who sees every secret" * bool(drama.match.layout.secrets)
    nobody = ": nobody wins" * bool(courses.first[:, -1, -1].all())
    return (
        f"In every game watched{under_play(drama.match)}, the result was all but certain{seen} before the first turn"
        f"{nobody}. So the lead does not change hands."
    )


def _table(drama: Drama, swings: Swings) -> Table:
    together = drama.match.has_no_rivals
    lead, sure = numbers.points(swings.lead), numbers.number(SURE, share=True)
    named = {
        "lead_changes": Cell("Turns of fortune a game", f"between likely to win and likely to lose, by {lead}")
        if together
        else Cell("Lead changes a game", f"a seat's chance to win passes the leader's by {lead}"),
        "comebacks": Cell("Wins that are comebacks", "the winner's chance had fallen to half of its starting chance"),
        "decided": Cell("Decided after", f"the turns until its result stays {sure} certain"),
        "certain_from_start": Cell("Certain from the start", "games that the setup settles"),
        "progress_at_quarter": Cell(
            "The favourite at a quarter",
            "how far it has come toward certainty"
            + f"; 30% in a plain dice race, and a runaway leader from {numbers.number(RUNAWAY, share=True)}"
            * (not together),
        ),
    }
    rows = [
        [named[key], phrases.simulated_cell(estimate, key != "lead_changes")]
        for key, estimate in drama.metrics.items()
        if estimate.value is not None and (estimate.value or key != "certain_from_start")
    ]
    return Table(["Measure", "On average"], rows)


def _chart(drama: Drama, courses: WinChances, swings: Swings) -> Chart:
    """Draw the games that are decided earlier than most, typically, and later than most."""
    together, chances = drama.match.has_no_rivals, courses.chances
    won = np.flatnonzero(chances[:, -1, -1] == 0)
    games = np.arange(len(chances)) if together or not len(won) else won
    order = games[np.argsort(swings.decided[games], kind="stable")]
    series, told = [], []
    for game, name in {int(order[int(place * len(order))]): name for place, name in TYPICAL}.items():
        length = int(courses.turns[game])
        turns, moments = np.unique(np.arange(GAME_INTERVALS + 1) * length // GAME_INTERVALS, return_index=True)
        line = chances[game, moments, 0 if together else chances[game, -1].argmax()].tolist()
        series += [Series(name, turns.tolist(), [_chance(one, courses.playouts) for one in line])]
        told += [f"{name}: settled after turn {round(swings.decided[game] * length)} of {length}"]
    part = numbers.brief(drama.metrics["decided"], share=True)
    title = f"On average a game is decided after {part} of its turns{under_play(drama.match)}"
    axis = "Chance to win" if together else "The winner's chance" if len(won) else "Chance of no winner"
    return Chart(title, "; ".join(told) + ".", Lines(series, "Turns played", axis))


def _chance(chance: float, playouts: int) -> Estimate:
    return intervals.share(chance * playouts, playouts) if playouts else Estimate(chance, chance, chance)


def _method(drama: Drama, courses: WinChances, swings: Swings) -> str:
    games, unfinished = numbers.count(len(courses.turns), "game"), courses.played - len(courses.turns)
    text = f"Win chances are exact, and the averages are over {games} sampled from the solution."
    if courses.playouts:
        text = f"Win chances are estimates, from {courses.playouts:,} playouts at each moment of {games}."
    text += " With so few, a lead counts only if it is wide." * (swings.lead > LEAD)
    text += f" {unfinished:,} more did not finish, and have no result to measure against." * bool(unfinished)
    text += f" A long game is looked at {GAME_INTERVALS} times." * bool((courses.turns > GAME_INTERVALS).any())
    secret = " The chances are those of an onlooker who sees every secret, so players may feel more suspense."
    return text + secret * bool(drama.match.layout.secrets and not swings.certain.all())


def drama_record(drama: Drama) -> dict[str, Any]:
    courses = drama.courses
    return {
        "play": [str(player) for player in drama.match.players],
        "n": courses.played if courses else 0,
        "finished": len(courses.turns) if courses else 0,
        "playouts": courses.playouts if courses else None,
        "least_lead": drama.swings.lead if drama.swings else None,
        "metrics": drama.metrics,
        "findings": [
            {"code": one.code, "text": drama_words.runaway(drama), "proved": one.proved} for one in drama.findings
        ],
        "left_out": drama_words.left_out(drama),
    }
