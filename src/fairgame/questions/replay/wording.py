"""Formats the trace of one game as a table: a row for each step, with its rolls, choices and changes."""

import itertools
from collections.abc import Iterator, Sequence

from fairgame.authoring import values
from fairgame.documents import numbers
from fairgame.documents.card_text import card_tables
from fairgame.documents.document import Block, Document, Paragraph, Section, Table
from fairgame.documents.metric_tables import match_description
from fairgame.players.match import Match
from fairgame.simulation.state_labels import CellChange
from fairgame.simulation.trace import Step, TableCall, Trace

FIRST_STEPS, LAST_STEPS = 900, 100  # that are shown of a longer game
MAX_LINES = 16  # changed lines of the state shown for one step
MAX_CELLS = 16  # changed cells shown for one line
MAX_INLINE_WIDTH = 56  # characters; if a step's changes are longer, each gets its own line
COLUMNS = ("Turn", "Seat", "What happens", "What changes")
PHRASES = {
    "win": "wins",
    "win_together": "all win",
    "eliminate": "is out",
    "end": "the game ends",
    "shuffle": "shuffles",
}


def trace_document(match: Match, trace: Trace) -> Document:
    steps = [step for step in trace.steps if step.turn or step.happenings or step.changes]
    seating = ", ".join(f"seat {seat + 1} plays {match.players[player]}" for seat, player in enumerate(trace.seating))
    subtitle = match_description(match)
    if match.rotate and not match.symmetric:
        subtitle += f" In this game {seating}."
    again = match.command("replay", "--seed", trace.seed, "--game", trace.game)
    closing = Paragraph(ending_sentence(match, trace), command="" if trace.error else again)
    title = f"{match.game.name}, game {trace.game} of seed {trace.seed}"
    chosen = [one.result for step in steps for one in step.happenings if one.call == "choose" and one.result]
    cards = Section("The cards that were chosen", card_tables(match.rules, chosen))
    return Document(title, [Section("", step_tables(steps)), cards, Section("", [closing])], subtitle)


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
            if place:  # only a turn's first row is labelled
                who = ("", "")
            elif turn:
                who = (str(turn), str(step.seat + 1))
            else:
                who = ("setup", "")
            rows.append((*who, "; ".join(_phrases(step)), _changes(step)))
    return Table(COLUMNS, rows, align="rrll", wraps=True)


def _phrases(step: Step) -> Iterator[str]:
    """Yield a phrase for each run of like calls in a step. A note whose value is false or zero is skipped."""
    calls = [table_call for table_call in step.happenings if table_call.call != "note" or table_call.result]
    for (call, seat, subject), alike in itertools.groupby(calls, lambda one: (one.call, one.seat, one.subject)):
        phrase = _phrase(TableCall(call, seat, subject), [table_call.result for table_call in alike])
        named = (
            call in ("win", "score", "eliminate", "assign") or seat != step.seat or (call == "choose" and not step.turn)
        )
        colon = ":" if call == "note" else ""
        yield f"seat {seat + 1}{colon} {phrase}" if named else phrase


def _phrase(what: TableCall, results: Sequence[object]) -> str:
    listed = ", ".join(map(format_value, results))
    match what.call:
        case "roll":
            return f"rolls {listed} (d{what.subject})"
        case "dice":
            return f"rolls {'; '.join(str(faces) for faces in results)}"
        case "chance":
            return f"chance of {what.subject}: {', '.join('yes' if result else 'no' for result in results)}"
        case "choose":
            chosen = ", ".join("nothing" if result is None else str(result) for result in results)
            return f"chooses {chosen} ({what.subject})"
        case "note":
            return f"notes {what.subject}" if list(results) == [1] else f"notes {what.subject} {listed}"
        case "assign":
            return f"is {listed} ({what.subject})"
        case "score":
            return f"scores {listed}"
        case "pick" | "draw" | "deal":
            return f"{what.call}s {listed}"
    return PHRASES.get(what.call, what.call)


def _changes(step: Step) -> str:
    """Format a step's changes, with a phrase for each line of the state."""
    lines = [list(together) for _, together in itertools.groupby(step.changes, lambda change: change.line.name)]
    phrases = [_line_changes(changes, bool(step.turn)) for changes in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        phrases.append(f"and {numbers.count(len(lines) - MAX_LINES, 'more row')}")
    return (";\n" if sum(map(len, phrases)) > MAX_INLINE_WIDTH else "; ").join(phrases)


def _line_changes(changes: Sequence[CellChange], in_play: bool) -> str:
    """Format the changes to one line. In the setup the old value is left out, as it is only the default."""
    line, shown = changes[0].line, changes[:MAX_CELLS]
    more = f" and {len(changes) - MAX_CELLS:,} more" if len(changes) > MAX_CELLS else ""
    if line.is_counts:
        return (
            f"{line.name} {', '.join(f'{change.after - change.before:+.10g} {change.place}' for change in shown)}{more}"
        )
    cells = []
    for change in shown:
        subscript = f"[{change.place}]" if change.place else ""
        sign = f"{format_value(change.before)} ->" if in_play else "="
        cells.append(f"{subscript} {sign} {format_value(change.after)}")
    return line.name + ", ".join(cells) + more


def format_value(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else values.to_text(value)


def ending_sentence(match: Match, trace: Trace) -> str:
    """Return a sentence on how the game ended."""
    turns = numbers.count(trace.turns, "turn")
    if trace.error:
        return "Here a mistake in the rule file stops the game."
    if not trace.finished:
        return f"The game is still going after {turns}."
    seats = [str(seat + 1) for seat in trace.winners]
    if match.has_no_rivals:
        result = "The game is won" if seats else "The game is lost"
    elif len(seats) > 1:
        result = f"Seats {', '.join(seats[:-1])} and {seats[-1]} share the win"
    else:
        result = f"Seat {seats[0]} wins" if seats else "The game is drawn"
    scores = f" Scores by seat: {', '.join(map(format_value, trace.scores))}." if trace.scores else ""
    return f"{result} after {turns}.{scores}"
