"""Tells one game as a story: a row a step, with its rolls, its choices and what it changed."""

import itertools
from collections.abc import Iterator, Sequence

from fairgame.authoring import values
from fairgame.bots.matches import Match
from fairgame.reporting import numbers
from fairgame.reporting.document import Block, Document, Paragraph, Section, Table
from fairgame.reporting.metric_tables import setting
from fairgame.simulation.stories import Happening, Step, Story

FIRST_STEPS, LAST_STEPS = 900, 100  # that are shown of a longer game
MOST_CHANGES = 24  # that are shown of one step
COLUMNS = ("Turn", "Seat", "What happens", "What changes")
PHRASES = {"win": "wins", "eliminate": "is out", "end": "the game ends", "shuffle": "shuffles"}


def story_document(match: Match, told: Story) -> Document:
    steps = [step for step in told.steps if step.turn or step.happenings or step.changes]
    blocks: list[Block] = [_table(steps)] if steps else []
    if (skipped := len(steps) - FIRST_STEPS - LAST_STEPS) > 0:
        gap = Paragraph(f"... {numbers.count(skipped, 'more step')}, which --json lists ...", "quiet")
        blocks = [_table(steps[:FIRST_STEPS]), gap, _table(steps[-LAST_STEPS:])]
    seating = ", ".join(f"seat {seat + 1} plays {match.players[player]}" for seat, player in enumerate(told.seating))
    subtitle = setting(match) + f" In this game {seating}." * (match.rotate and not match.alike)
    again = match.command("replay", "--seed", told.seed, "--game", told.game)
    ending = Paragraph(_ending(match, told), command="" if told.error else again)
    title = f"{match.game.name}, game {told.game} of seed {told.seed}"
    return Document(title, [Section("", blocks), Section("", [ending])], subtitle)


def _table(steps: Sequence[Step]) -> Table:
    rows = []
    for turn, together in itertools.groupby(steps, lambda step: step.turn):
        for place, step in enumerate(together):
            who = ("", "") if place else (str(turn), str(step.seat + 1)) if turn else ("setup", "")
            rows.append((*who, "; ".join(_phrases(step)), _changes(step)))
    return Table(COLUMNS, rows, align="rrll")


def _phrases(step: Step) -> Iterator[str]:
    """Word a step's calls. Like calls in a row share a phrase, and a note of a miss has none."""
    said = [one for one in step.happenings if one.call != "note" or one.result]
    for (call, seat, subject), alike in itertools.groupby(said, lambda one: (one.call, one.seat, one.subject)):
        phrase = _phrase(Happening(call, seat, subject), [one.result for one in alike])
        named = (
            call in ("win", "score", "eliminate", "assign") or seat != step.seat or (call == "choose" and not step.turn)
        )
        yield f"seat {seat + 1}{':' * (call == 'note')} {phrase}" if named else phrase


def _phrase(what: Happening, results: Sequence[object]) -> str:
    listed = ", ".join(map(_value, results))
    match what.call:
        case "roll":
            return f"rolls {listed} (d{what.subject})"
        case "chance":
            return f"chance of {what.subject}: {', '.join('yes' if result else 'no' for result in results)}"
        case "choose":
            chosen = ", ".join("nothing" if result is None else str(result) for result in results)
            return f"chooses {chosen} ({what.subject})"
        case "note":
            return f"notes {what.subject}" + f" {listed}" * (list(results) != [1])
        case "assign":
            return f"is {listed} ({what.subject})"
        case "score":
            return f"scores {listed}"
        case "pick" | "draw":
            return f"{what.call}s {listed}"
    return PHRASES.get(what.call, what.call)


def _changes(step: Step) -> str:
    shown = itertools.islice(step.changes.items(), MOST_CHANGES)
    text = ", ".join(f"{name} {_value(before)} -> {_value(after)}" for name, (before, after) in shown)
    return text + f" and {len(step.changes) - MOST_CHANGES:,} more" * (len(step.changes) > MOST_CHANGES)


def _value(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else values.typed(value)


def _ending(match: Match, told: Story) -> str:
    turns = numbers.count(told.turns, "turn")
    if told.error:
        return "Here a mistake in the rule file stops the game."
    if not told.finished:
        return f"The game is still going after {turns}."
    seats = [str(seat + 1) for seat in told.winners]
    if match.catalogue.draw_key == "loss":
        result = "The game is won" if seats else "The game is lost"
    elif len(seats) > 1:
        result = f"Seats {', '.join(seats[:-1])} and {seats[-1]} share the win"
    else:
        result = f"Seat {seats[0]} wins" if seats else "The game is drawn"
    scores = f" Scores by seat: {', '.join(map(_value, told.scores))}." if told.scores else ""
    return f"{result} after {turns}.{scores}"
