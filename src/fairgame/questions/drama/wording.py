"""Text, charts and JSON for lead changes, comebacks and the point where a game is decided."""

from typing import Any

import numpy as np

from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Chart, Lines, Paragraph, Series, Table
from fairgame.documents.phrases import play_clause
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.questions.drama.drama_metrics import RUNAWAY_PROGRESS, Drama
from fairgame.questions.drama.swings import DECIDED_CHANCE, MIN_LEAD, Swings
from fairgame.simulation.win_chances import WinChances
from fairgame.stats import intervals
from fairgame.stats.intervals import Estimate

# The games to draw, as quantiles of the point of decision.
EXAMPLE_QUANTILES = ((1 / 6, "Decided early"), (1 / 2, "Typical"), (5 / 6, "Decided late"))


def left_out(drama: Drama) -> list[str]:
    if drama.effort:
        return [f"lead changes and comebacks, to keep within the budget. --effort {drama.effort} brings them in."]
    text = f'lead changes and comebacks under "{drama.stronger}", which is slow to follow. Try a higher --effort.'
    return [text] if drama.stronger else []


def blocks(drama: Drama) -> list[Block]:
    paths, swings = drama.paths, drama.swings
    if not paths or not swings:
        return [Paragraph(f"No game finished{play_clause(drama.match)}, so there is no drama to measure.")]
    method = Paragraph(_method_note(drama, paths, swings), "quiet")
    if swings.certain.all():
        return [Paragraph(_certain_sentence(drama, paths)), method]
    alarm: list[Block] = [Paragraph(runaway_sentence(drama), "warning") for _ in drama.findings]
    return [*alarm, _chart(drama, paths, swings), _table(drama, swings), method]


def runaway_sentence(drama: Drama) -> str:
    """Return the sentence that reports a runaway leader."""
    assert drama.paths
    covered = numbers.simulated(drama.metrics["progress_at_quarter"], share=True)
    basis = "playouts in" if drama.paths.playouts else "exact win chances along"
    return (
        f"The leader runs away{play_clause(drama.match)}: a quarter of the way through, the favourite has covered "
        f"{covered} of the way from its starting chance to certainty, where a plain race covers about 30% "
        f"(an estimate, from {basis} {numbers.count(len(drama.paths.turns), 'game')})."
    )


def _certain_sentence(drama: Drama, paths: WinChances) -> str:
    """Return the sentence for games whose result was certain from the start."""
    seen = " to one who sees every secret" if drama.match.layout.secrets else ""
    nobody = ": nobody wins" if paths.first[:, -1, -1].all() else ""
    return (
        f"In every game watched{play_clause(drama.match)}, the result was all but certain{seen} before the first turn"
        f"{nobody}. So the lead does not change hands."
    )


def _table(drama: Drama, swings: Swings) -> Table:
    no_rivals = drama.match.has_no_rivals
    lead, sure = numbers.points(swings.lead), numbers.number(DECIDED_CHANCE, share=True)
    progress_note = "how far it has come toward certainty"
    if not no_rivals:
        progress_note += (
            f"; 30% in a plain dice race, and a runaway leader from {numbers.number(RUNAWAY_PROGRESS, share=True)}"
        )
    named = {
        "lead_changes": Cell("Turns of fortune a game", f"between likely to win and likely to lose, by {lead}")
        if no_rivals
        else Cell("Lead changes a game", f"a seat's chance to win passes the leader's by {lead}"),
        "comebacks": Cell("Wins that are comebacks", "the winner's chance had fallen to half of its starting chance"),
        "decided": Cell("Decided after", f"the turns until its result stays {sure} certain"),
        "certain_from_start": Cell("Certain from the start", "games that the setup settles"),
        "progress_at_quarter": Cell("The favourite at a quarter", progress_note),
    }
    rows = [
        [named[key], phrases.simulated_cell(estimate, key != "lead_changes")]
        for key, estimate in drama.metrics.items()
        if estimate.value is not None and (estimate.value or key != "certain_from_start")
    ]
    return Table(["Measure", "On average"], rows)


def _chart(drama: Drama, paths: WinChances, swings: Swings) -> Chart:
    """Draw the games that are decided earlier than most, typically, and later than most."""
    no_rivals = drama.match.has_no_rivals
    chances = paths.chances
    won = np.flatnonzero(chances[:, -1, -1] == 0)
    games = np.arange(len(chances)) if no_rivals or not len(won) else won
    order = games[np.argsort(swings.decided[games], kind="stable")]
    series, descriptions = [], []
    for game, name in {int(order[int(place * len(order))]): name for place, name in EXAMPLE_QUANTILES}.items():
        length = int(paths.turns[game])
        turns, moments = np.unique(np.arange(GAME_INTERVALS + 1) * length // GAME_INTERVALS, return_index=True)
        line = chances[game, moments, 0 if no_rivals else chances[game, -1].argmax()].tolist()
        series += [Series(name, turns.tolist(), [_chance(one, paths.playouts) for one in line])]
        descriptions += [f"{name}: settled after turn {round(swings.decided[game] * length)} of {length}"]
    part = numbers.brief(drama.metrics["decided"], share=True)
    title = f"On average a game is decided after {part} of its turns{play_clause(drama.match)}"
    axis = "Chance to win" if no_rivals else "The winner's chance" if len(won) else "Chance of no winner"
    return Chart(title, "; ".join(descriptions) + ".", Lines(series, "Turns played", axis))


def _chance(chance: float, playouts: int) -> Estimate:
    return intervals.share(chance * playouts, playouts) if playouts else Estimate(chance, chance, chance)


def _method_note(drama: Drama, paths: WinChances, swings: Swings) -> str:
    """Return the note on how the win chances were obtained."""
    games = numbers.count(len(paths.turns), "game")
    unfinished = paths.played - len(paths.turns)
    text = f"Win chances are exact, and the averages are over {games} sampled from the solution."
    if paths.playouts:
        text = f"Win chances are estimates, from {paths.playouts:,} playouts at each moment of {games}."
    if swings.lead > MIN_LEAD:
        text += " With so few, a lead counts only if it is wide."
    if unfinished:
        text += f" {unfinished:,} more did not finish, and have no result to measure against."
    if (paths.turns > GAME_INTERVALS).any():
        text += f" A long game is looked at {GAME_INTERVALS} times."
    if drama.match.layout.secrets and not swings.certain.all():
        text += " The chances are those of an onlooker who sees every secret, so players may feel more suspense."
    return text


def drama_record(drama: Drama) -> dict[str, Any]:
    """Return the measures of drama as JSON data."""
    paths = drama.paths
    return {
        "play": [str(player) for player in drama.match.players],
        "n": paths.played if paths else 0,
        "finished": len(paths.turns) if paths else 0,
        "playouts": paths.playouts if paths else None,
        "least_lead": drama.swings.lead if drama.swings else None,
        "metrics": drama.metrics,
        "findings": [
            {"code": finding.code, "text": runaway_sentence(drama), "proved": finding.proved}
            for finding in drama.findings
        ],
        "left_out": left_out(drama),
    }
