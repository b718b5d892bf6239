"""`play`: a person takes a seat, and types their choices."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Unpack

from fairgame.authoring.parts import snake_case
from fairgame.documents.document import Document, Paragraph, Section
from fairgame.documents.renderers import terminal
from fairgame.errors import FairgameError, InputError, RuleFileError, suggest
from fairgame.players.kinds import BEST, RANDOM
from fairgame.players.match import Match
from fairgame.questions.option_values import read_count, read_names, read_plays
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.play import COMMAND, wording
from fairgame.questions.play.hints import Hints
from fairgame.questions.result import Result, described
from fairgame.questions.subject import read_subject
from fairgame.simulation.session import Prompt, Session
from fairgame.simulation.trace import Step, Trace

SeatNumbers = Count | Sequence[Count] | None
QUIT, HELP = ("quit", "exit", "q"), ("help", "?", "")


@dataclass(frozen=True, repr=False, eq=False)
class PlayResult(Result):
    """How a game with people in it ended. If a mistake in the rule file stopped it, `error` is that."""

    _match: Match
    _people: Sequence[int]
    _story: Trace
    _news: Sequence[Step]
    _again: str
    left: bool = False  # before the end
    choices: list[str] = field(default_factory=list)  # that the people made, in order

    @property
    def error(self) -> FairgameError | None:
        return self._story.error

    def data(self) -> dict[str, Any]:
        told, about = self._story, described(self._match)
        return {
            **about,
            "play": ["person" if seat in self._people else play for seat, play in enumerate(about["play"])],
            "seed": told.seed,
            "number": told.game,
            "choices": self.choices,
            "finished": told.finished,
            "turns": told.turns,
            "winners": [seat + 1 for seat in told.winners],
            "scores": told.scores,
            "error": str(told.error) if told.error else None,
        }

    def document(self) -> Document:
        return wording.closing_document(self._match, self._news, self._story, self.left, self._again)


@with_shared_options(COMMAND)
def play(
    source: AnyGame,
    /,
    *,
    seat: SeatNumbers = None,
    reveal: bool = False,
    game: Count = 0,
    **options: Unpack[SharedOptions],
) -> PlayResult:
    """Play game number `game` of a seed against the bots, in `seat` (from 1, or several, or "all").

    Choices are read with `input`. `play` is one for all the bots, one for each, or one for each seat.
    """
    number = read_count(game, "The game's number", least=0)
    subject = read_subject(source, options | {"play": None})  # the plays may be for the bots alone, so they come later
    seed, chosen = subject.settings.seed, subject.match
    given = Match(chosen.program, chosen.variants, chosen.changes, planner=chosen.planner)
    people = _people(seat, given.seats)
    plays = read_plays(options.get("play") or chosen.play)
    sitting = Session(_seated(given, people, plays), people, seed, number, bool(reveal))
    _show(wording.welcome_document(sitting.match, people, sitting.keeps_secrets))
    hints, made, listener, left, error = Hints(sitting), [], people[0], False, None
    try:
        for prompt in sitting.prompts():
            listener = prompt.seat
            _show(wording.prompt_document(sitting.news(listener), prompt))
            if (option := _ask(prompt, hints)) is None:
                left = True
                break
            made.append(prompt.options[option])
            sitting.answer(option)
    except RuleFileError as mistake:
        error = mistake
    words: list[object] = [word for one in people if people != [0] for word in ("--seat", one + 1)]
    words += [word for one in plays or () for word in ("--play", one)]
    words += [*["--reveal"] * bool(reveal), *["--seed", seed] * bool(seed), "--game", number + 1]
    again = "" if error else given.command("play", *words)
    told = sitting.tracer.finish(error)
    return PlayResult(sitting.match, people, told, sitting.news(listener, is_over=True), again, left, made)


def _people(seat: SeatNumbers, seats: int) -> list[int]:
    texts = [part.strip() for text in read_names(1 if seat is None else seat) for part in text.split(",")]
    if any(text.lower() == "all" for text in texts):
        return list(range(seats))
    return sorted({read_count(text, "The seat", most=seats) - 1 for text in texts or ["1"]})


def _seated(match: Match, people: Sequence[int], plays: Sequence[str] | None) -> Match:
    """Return the match that the bots play. `best` has to expect the best of a person too."""
    bots = [seat for seat in range(match.seats) if seat not in people]
    if plays and len(plays) not in (1, len(bots), match.seats):
        raise InputError(
            f"{len(plays)} plays were given, and bots have {len(bots)} of the seats. Give one for all, or one for each."
        )
    if plays and len(plays) == len(bots):
        plays = [plays[bots.index(seat)] if seat in bots else RANDOM for seat in range(match.seats)]
    players = match.replace(play=plays).players
    person = BEST if any(players[seat].kind.optimal for seat in bots) else RANDOM
    return match.replace(play=[str(one) if seat in bots else person for seat, one in enumerate(players)])


def _ask(prompt: Prompt, hints: Hints) -> int | None:
    """Return the option that the person types, or None if they leave. An option's name goes before a command's."""
    while (text := _typed()) is not None:
        command, _, rest = text.removeprefix("/").partition(" ")
        try:
            if not text.startswith("/") and (option := _named(prompt, text)) is not None:
                return option
            if command.lower() in QUIT:
                break
            if command.lower() == "hint":
                _show(wording.hint_document(prompt, hints.give(prompt, rest.strip())))
            elif command.lower() == "options":
                _show(wording.options_document(prompt))
            elif command.lower() in HELP:
                _say(wording.HOW)
            else:
                return _begun(prompt, text)
        except FairgameError as error:
            _say(str(error))
    return None


def _named(prompt: Prompt, text: str) -> int | None:
    for alike in (str.strip, str.casefold, snake_case):
        found = [option for option, name in prompt.options.items() if text and alike(name) == alike(text)]
        if found and not (alike is snake_case and text[0] in "-+"):  # -1 is not 1
            return found[0]
    with_number = [option for option, name in prompt.options.items() if text.isdecimal() and text in name.split()]
    return with_number[0] if len(with_number) == 1 else wording.numbered(prompt).get(text.removesuffix(")"))


def _begun(prompt: Prompt, text: str) -> int:
    """Return the one option whose name starts with some letters. A number is never the start of another."""
    names = prompt.options
    found = [one for one in names if names[one].casefold().startswith(text.casefold()) and not text[-1].isdecimal()]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f'"{text}" could be {" or ".join(names[one] for one in found[:8])}. Type more of the name.')
    raise InputError(f'"{text}" is not an option now.{suggest(text, names.values())}')


def _typed() -> str | None:
    with suppress(EOFError, OSError, RuntimeError):  # the last two mean that there is no input at all
        text = input("> ").removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}").strip()
        if not (sys.stdin.isatty() or "ipykernel" in sys.modules):
            print(terminal.harmless(text))
        return text
    print()
    return None


def _say(text: str) -> None:
    _show(Document("", [Section("", [Paragraph(text, "warning")])]))


def _show(document: Document) -> None:
    print(terminal.laid_out(document, sys.stdout), end="", flush=True)
