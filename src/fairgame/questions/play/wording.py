"""Words a game for the person who is playing it: the news, the table, their options, and hints."""

from collections import Counter
from collections.abc import Collection, Sequence

from fairgame.documents import numbers
from fairgame.documents.document import Block, Document, Paragraph, Section, Table
from fairgame.documents.metric_tables import changed_rules
from fairgame.documents.payoff_text import measure
from fairgame.documents.phrases import capital, listed, seats_named
from fairgame.exact.ties import MIN_SUPPORT_CHANCE
from fairgame.players.match import Match
from fairgame.questions.play.hints import Hint
from fairgame.questions.replay.wording import ending, step_tables, worded
from fairgame.simulation.session import Prompt
from fairgame.simulation.state_labels import LineView
from fairgame.simulation.trace import Step, Trace

WHOLE_ROW, MOST_CELLS, MOST_LINES, MOST_OPTIONS, MOST_HINTED = 30, 60, 60, 60, 12
HOW = "Type an option's name or number. hint asks what a bot would do, options lists them all, and quit ends the game."
SECRETS = "This game has secrets, so you see only what your seat does. --reveal shows everything."


def welcome_document(match: Match, people: Collection[int], keeps_secrets: bool) -> Document:
    bots = [f"Seat {seat + 1} plays {one}." for seat, one in enumerate(match.players) if seat not in people]
    seating = [f"You play {seats_named([seat + 1 for seat in people])}.", *bots] * match.has_choices
    notes = [HOW if match.has_choices else "This game has no choices, so it plays itself.", SECRETS * keeps_secrets]
    blocks: list[Block] = [Paragraph(note, "quiet") for note in notes if note]
    return Document(match.game.name, [Section("", blocks)], " ".join([*seating, changed_rules(match)]).strip())


def prompt_document(news: Sequence[Step], prompt: Prompt) -> Document:
    when = f"Turn {prompt.turn:,}" if prompt.turn else "Setup"
    rows = [(sight.line.name, _sight(sight)) for sight in prompt.view]
    if len(rows) > MOST_LINES:
        rows[MOST_LINES:] = [("...", f"and {numbers.count(len(rows) - MOST_LINES, 'more row')}")]
    blocks: list[Block] = [Table(("", ""), rows, align="ll", wraps=True)] if rows else []
    blocks.append(_options(prompt, MOST_OPTIONS))
    title = f"{when}: seat {prompt.seat + 1} chooses ({prompt.decision})"
    return Document("", [Section("", step_tables(news)), Section(title, blocks)])


def options_document(prompt: Prompt) -> Document:
    return Document("", [Section("", [_options(prompt, len(prompt.options))])])


def numbered(prompt: Prompt) -> dict[str, int]:
    """Return the options by the number that picks each, if they have numbers."""
    return {str(number): option for number, option in enumerate(prompt.options, 1) if prompt.numbered}


def hint_document(prompt: Prompt, hint: Hint) -> Document:
    names, share = prompt.options, not hint.match.for_score
    if hint.odds:
        mix = sorted((one for one in hint.odds if hint.odds[one] > MIN_SUPPORT_CHANCE), key=lambda one: -hint.odds[one])
        odds = listed([f"{names[one]} {hint.odds[one]:.0%} of the time" for one in mix])
        text = f"best takes {odds}, choosing at random." if len(mix) > 1 else f"best takes {names[mix[0]]}."
        return Document("", [Section("", [Paragraph(f"{text} That assumes that it made your earlier choices too.")])])
    text = f"{hint.player} takes {listed([names[one] for one in hint.advised], 'or')}."
    if hint.tries:
        text += f" These are rough guesses from {sum(hint.tries.values()):,} playouts, in which play is weak."
    else:
        others = [f"seat {seat + 1} plays {one}" for seat, one in enumerate(hint.match.players) if seat != prompt.seat]
        text += f" These are exact, if you play best from here on{' and ' * bool(others)}{listed(others)}."
    order = sorted(hint.worth, key=lambda one: (one not in hint.advised, -hint.worth[one]))[:MOST_HINTED]
    rows = [
        [names[one], numbers.number(hint.worth[one], share, 2 if hint.tries else 4)]
        + ([f"{hint.tries[one]:,}"] if hint.tries else [])
        for one in order
    ]
    columns = ["Option", capital(measure(hint.match)), *["Playouts"] * bool(hint.tries)]
    return Document("", [Section("", [Paragraph(text), Table(columns, rows)])])


def closing_document(match: Match, news: Sequence[Step], told: Trace, left: bool, again: str) -> Document:
    text = f"You left the game in turn {told.turns + 1:,}." if left else ending(match, told)
    closing = Paragraph(text + " For another game:" * bool(again), command=again)
    return Document("", [Section("", step_tables(news)), Section("", [closing])])


def _options(prompt: Prompt, most: int) -> Paragraph:
    texts = [f"{number}) {prompt.options[option]}" for number, option in numbered(prompt).items()]
    texts = texts or list(prompt.options.values())
    more = f" and {len(texts) - most:,} more: type options" * (len(texts) > most)
    return Paragraph(f"Options: {', '.join(texts[:most])}{more}")


def _sight(sight: LineView) -> str:
    line, cells = sight.line, {place: worded(value) for place, value in sight.values.items()}
    labelled = line.field.labels is not None
    if not (labelled or line.by_seat) and len(cells) <= WHOLE_ROW:
        return " ".join(cells.values())
    if line.is_counts:
        cells, rest = {place: text for place, text in cells.items() if text != "0"}, ""
    elif len(cells) > WHOLE_ROW:
        usual = Counter(cells.values()).most_common(1)[0][0]
        cells = {place: text for place, text in cells.items() if text != usual}
        rest = f"{'the rest' if cells else 'all'} {usual}"
    else:
        rest = ""
    parts = [f"{place}: {text}" for place, text in cells.items()]
    parts[MOST_CELLS:] = [f"{len(parts) - MOST_CELLS:,} more"] * (len(parts) > MOST_CELLS)
    return ", ".join(filter(None, [*parts, rest])) or "none"
