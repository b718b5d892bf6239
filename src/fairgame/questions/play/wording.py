"""The documents shown to a person during a game: recent steps, the state, their options, and hints."""

from collections import Counter
from collections.abc import Collection, Sequence

from fairgame.documents import numbers
from fairgame.documents.card_text import card_tables
from fairgame.documents.document import Block, Document, Paragraph, Section, Table
from fairgame.documents.metric_tables import changed_rules
from fairgame.documents.payoff_text import measure
from fairgame.documents.phrases import capitalise_first, format_seats, join_list
from fairgame.exact.ties import MIN_SUPPORT_CHANCE
from fairgame.players.match import Match
from fairgame.questions.play.hints import Hint
from fairgame.questions.replay.wording import ending_sentence, format_value, step_tables
from fairgame.simulation.session import Prompt
from fairgame.simulation.state_labels import LineView
from fairgame.simulation.trace import Step, Trace

MAX_FULL_ROW = 30  # cells; a longer line shows only those that differ from its commonest value
MAX_CELLS = 60  # shown of one line
MAX_LINES = 60  # shown of the state
MAX_OPTIONS = 60  # shown in a prompt
MAX_CARDS = 40  # whose numbers are shown at a prompt
MAX_HINTED = 12  # options shown in a hint
INSTRUCTIONS = (
    "Type an option's name or number. hint asks what a bot would do, options lists them all, and quit ends the game."
)
SECRETS_NOTE = "This game has secrets, so you see only what your seat does. --reveal shows everything."


def welcome_document(match: Match, people: Collection[int], keeps_secrets: bool) -> Document:
    bots = [f"Seat {seat + 1} plays {one}." for seat, one in enumerate(match.players) if seat not in people]
    seating = [f"You play {format_seats([seat + 1 for seat in people])}.", *bots] if match.has_choices else []
    notes = [INSTRUCTIONS if match.has_choices else "This game has no choices, so it plays itself."]
    if keeps_secrets:
        notes.append(SECRETS_NOTE)
    blocks: list[Block] = [Paragraph(note, "quiet") for note in notes]
    return Document(match.game.name, [Section("", blocks)], " ".join([*seating, changed_rules(match)]).strip())


def prompt_document(match: Match, news: Sequence[Step], prompt: Prompt) -> Document:
    """Return the steps since the last prompt, the state as the seat sees it, and its options."""
    when = f"Turn {prompt.turn:,}" if prompt.turn else "Setup"
    rows = [(view.line.name, _format_line(view)) for view in prompt.view]
    if len(rows) > MAX_LINES:
        rows[MAX_LINES:] = [("...", f"and {numbers.count(len(rows) - MAX_LINES, 'more row')}")]
    blocks: list[Block] = [Table(("", ""), rows, align="ll", wraps=True)] if rows else []
    blocks += card_tables(match.rules, _cards_in_sight(prompt)[:MAX_CARDS])
    blocks.append(_options(prompt, MAX_OPTIONS))
    title = f"{when}: seat {prompt.seat + 1} chooses ({prompt.decision})"
    return Document("", [Section("", step_tables(news)), Section(title, blocks)])


def _cards_in_sight(prompt: Prompt) -> list[str]:
    """Return the labels that may be cards: the options, and then what is in a market or in the seat's own rows."""
    rows = [
        [place for place, count in view.values.items() if count] if view.line.is_counts else list(view.values.values())
        for view in prompt.view
        if view.line.is_counts or view.line.names
        if view.line.name in (view.line.field.name, f"{view.line.field.name}[seat {prompt.seat + 1}]")
    ]
    held = [str(label) for row in rows if len(row) <= MAX_CARDS for label in row]
    return list(dict.fromkeys([*prompt.options.values(), *held]))


def options_document(prompt: Prompt) -> Document:
    return Document("", [Section("", [_options(prompt, len(prompt.options))])])


def numbered(prompt: Prompt) -> dict[str, int]:
    """Return the options by the number that picks each, if they have numbers."""
    return {str(number): option for number, option in enumerate(prompt.options, 1) if prompt.numbered}


def hint_document(prompt: Prompt, hint: Hint) -> Document:
    """Return the odds of an equilibrium, or else the advised options and a table of values."""
    names = prompt.options
    share = not hint.match.for_score
    if hint.odds:
        mix = sorted(
            (option for option in hint.odds if hint.odds[option] > MIN_SUPPORT_CHANCE), key=lambda one: -hint.odds[one]
        )
        odds = join_list([f"{names[option]} {hint.odds[option]:.0%} of the time" for option in mix])
        text = f"best takes {odds}, choosing at random." if len(mix) > 1 else f"best takes {names[mix[0]]}."
        return Document("", [Section("", [Paragraph(f"{text} That assumes that it made your earlier choices too.")])])
    text = f"{hint.player} takes {join_list([names[option] for option in hint.advised], 'or')}."
    if hint.tries:
        text += f" These are rough guesses from {sum(hint.tries.values()):,} playouts, in which play is weak."
    else:
        others = [f"seat {seat + 1} plays {one}" for seat, one in enumerate(hint.match.players) if seat != prompt.seat]
        assumption = f" and {join_list(others)}" if others else ""
        text += f" These are exact, if you play best from here on{assumption}."
    order = sorted(hint.worth, key=lambda one: (one not in hint.advised, -hint.worth[one]))[:MAX_HINTED]
    rows = [
        [names[option], numbers.number(hint.worth[option], share, 2 if hint.tries else 4)]
        + ([f"{hint.tries[option]:,}"] if hint.tries else [])
        for option in order
    ]
    columns = ["Option", capitalise_first(measure(hint.match))]
    if hint.tries:
        columns.append("Playouts")
    return Document("", [Section("", [Paragraph(text), Table(columns, rows)])])


def closing_document(match: Match, news: Sequence[Step], trace: Trace, left: bool, next_command: str) -> Document:
    text = f"You left the game in turn {trace.turns + 1:,}." if left else ending_sentence(match, trace)
    closing = Paragraph(f"{text} For another game:" if next_command else text, command=next_command)
    return Document("", [Section("", step_tables(news)), Section("", [closing])])


def _options(prompt: Prompt, most: int) -> Paragraph:
    texts = [f"{number}) {prompt.options[option]}" for number, option in numbered(prompt).items()]
    texts = texts or list(prompt.options.values())
    more = f" and {len(texts) - most:,} more: type options" if len(texts) > most else ""
    return Paragraph(f"Options: {', '.join(texts[:most])}{more}")


def _format_line(view: LineView) -> str:
    """Format one line of the state, abbreviating a long one."""
    line = view.line
    cells = {place: format_value(value) for place, value in view.values.items()}
    labelled = line.field.labels is not None
    if not (labelled or line.by_seat) and len(cells) <= MAX_FULL_ROW:
        return " ".join(cells.values())
    if line.is_counts:
        cells = {place: text for place, text in cells.items() if text != "0"}
        rest = ""
    elif len(cells) > MAX_FULL_ROW:
        usual = Counter(cells.values()).most_common(1)[0][0]
        cells = {place: text for place, text in cells.items() if text != usual}
        rest = f"{'the rest' if cells else 'all'} {usual}"
    else:
        rest = ""
    parts = [f"{place}: {text}" for place, text in cells.items()]
    if len(parts) > MAX_CELLS:
        parts[MAX_CELLS:] = [f"{len(parts) - MAX_CELLS:,} more"]
    return ", ".join(filter(None, [*parts, rest])) or "none"
