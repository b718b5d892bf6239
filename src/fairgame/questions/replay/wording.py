"""Tells one game as a story: a row a step, with its rolls, its choices and what it changed."""

import itertools
from collections.abc import Iterator, Sequence

from fairgame.authoring import values
from fairgame.documents import numbers
from fairgame.documents.document import Block, Document, Paragraph, Section, Table
from fairgame.documents.metric_tables import setting
from fairgame.players.match import Match
from fairgame.simulation.state_labels import CellChange
from fairgame.simulation.trace import Step, TableCall, Trace

FIRST_STEPS, LAST_STEPS = 900, 100  # that are shown of a longer game
MOST_LINES, MOST_CELLS = 16, 16  # whose changes are shown of one step, and of one line
SHORT = 56  # characters
COLUMNS = ("Turn", "Seat", "What happens", "What changes")
PHRASES = {
    "win": "wins",
    "win_together": "all win",
    "eliminate": "is out",
    "end": "the game ends",
    "shuffle": "shuffles",
}


def story_document(match: Match, told: Trace) -> Document:
    steps = [step for step in told.steps if step.turn or step.happenings or step.changes]
    seating = ", ".join(f"seat {seat + 1} plays {match.players[player]}" for seat, player in enumerate(told.seating))
    subtitle = setting(match) + f" In this game {seating}." * (match.rotate and not match.symmetric)
    again = match.command("replay", "--seed", told.seed, "--game", told.game)
    closing = Paragraph(ending(match, told), command="" if told.error else again)
    title = f"{match.game.name}, game {told.game} of seed {told.seed}"
    return Document(title, [Section("", step_tables(steps)), Section("", [closing])], subtitle)


def step_tables(steps: Sequence[Step]) -> list[Block]:
    """Return a table of some steps, or of the first and the last of very many."""
    if (skipped := len(steps) - FIRST_STEPS - LAST_STEPS) <= 0:
        return [_table(steps)] if steps else []
    gap = Paragraph(f"... {numbers.count(skipped, 'more step')}, which replay --json lists ...", "quiet")
    return [_table(steps[:FIRST_STEPS]), gap, _table(steps[-LAST_STEPS:])]


def _table(steps: Sequence[Step]) -> Table:
    rows = []
    for turn, together in itertools.groupby(steps, lambda step: step.turn):
        for place, step in enumerate(together):
            who = ("", "") if place else (str(turn), str(step.seat + 1)) if turn else ("setup", "")
            rows.append((*who, "; ".join(_phrases(step)), _changes(step)))
    return Table(COLUMNS, rows, align="rrll", wraps=True)


def _phrases(step: Step) -> Iterator[str]:
    """Word a step's calls. Like calls in a row share a phrase, and a note of a miss has none."""
    said = [one for one in step.happenings if one.call != "note" or one.result]
    for (call, seat, subject), alike in itertools.groupby(said, lambda one: (one.call, one.seat, one.subject)):
        phrase = _phrase(TableCall(call, seat, subject), [one.result for one in alike])
        named = (
            call in ("win", "score", "eliminate", "assign") or seat != step.seat or (call == "choose" and not step.turn)
        )
        yield f"seat {seat + 1}{':' * (call == 'note')} {phrase}" if named else phrase


def _phrase(what: TableCall, results: Sequence[object]) -> str:
    listed = ", ".join(map(worded, results))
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
    """Word a step's changes, with a phrase for each line of the state. Several long ones go under each other."""
    lines = [list(together) for _, together in itertools.groupby(step.changes, lambda change: change.line.name)]
    phrases = [_line_changes(changes, bool(step.turn)) for changes in lines[:MOST_LINES]]
    phrases += [f"and {numbers.count(len(lines) - MOST_LINES, 'more row')}"] * (len(lines) > MOST_LINES)
    return (";\n" if sum(map(len, phrases)) > SHORT else "; ").join(phrases)


def _line_changes(changes: Sequence[CellChange], in_play: bool) -> str:
    """Before play, a cell's earlier value is only how it was declared."""
    line, shown = changes[0].line, changes[:MOST_CELLS]
    more = f" and {len(changes) - MOST_CELLS:,} more" * (len(changes) > MOST_CELLS)
    if line.is_counts:
        return f"{line.name} {', '.join(f'{one.after - one.before:+.10g} {one.place}' for one in shown)}{more}"
    signs = [f"{worded(one.before)} ->" if in_play else "=" for one in shown]
    cells = [
        f"{f'[{one.place}]' * bool(one.place)} {sign} {worded(one.after)}"
        for one, sign in zip(shown, signs, strict=True)
    ]
    return line.name + ", ".join(cells) + more


def worded(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else values.to_text(value)


def ending(match: Match, told: Trace) -> str:
    turns = numbers.count(told.turns, "turn")
    if told.error:
        return "Here a mistake in the rule file stops the game."
    if not told.finished:
        return f"The game is still going after {turns}."
    seats = [str(seat + 1) for seat in told.winners]
    if match.has_no_rivals:
        result = "The game is won" if seats else "The game is lost"
    elif len(seats) > 1:
        result = f"Seats {', '.join(seats[:-1])} and {seats[-1]} share the win"
    else:
        result = f"Seat {seats[0]} wins" if seats else "The game is drawn"
    scores = f" Scores by seat: {', '.join(map(worded, told.scores))}." if told.scores else ""
    return f"{result} after {turns}.{scores}"
