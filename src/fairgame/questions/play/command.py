"""`play`: a person takes a seat, and types their choices."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Unpack

from fairgame.authoring.label_keys import LabelIndex
from fairgame.documents.document import Document, Paragraph, Section
from fairgame.documents.renderers import terminal
from fairgame.errors import FairgameError, InputError, RuleFileError, suggest
from fairgame.notebook_cells import ipython_shell
from fairgame.players.kinds import BEST, RANDOM
from fairgame.players.match import Match
from fairgame.questions.option_values import read_count, read_names, read_plays
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.play import COMMAND, wording
from fairgame.questions.play.hints import Hints
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import read_subject
from fairgame.simulation.session import Prompt, Session
from fairgame.simulation.trace import Step, Trace

SeatNumbers = Count | Sequence[Count] | None
QUIT_WORDS = ("quit", "exit", "q")
HELP_WORDS = ("help", "?", "")


@dataclass(frozen=True, repr=False, eq=False)
class PlayResult(Result):
    """How a game with people in it ended. If a mistake in the rule file stopped it, `error` is that."""

    _match: Match
    _people: Sequence[int]
    _trace: Trace
    _last_steps: Sequence[Step]
    _next_command: str
    left: bool = False  # before the end
    choices: list[str] = field(default_factory=list)  # that the people made, in order

    @property
    def error(self) -> FairgameError | None:
        return self._trace.error

    def data(self) -> dict[str, Any]:
        trace = self._trace
        about = match_record(self._match)
        return {
            **about,
            "play": ["person" if seat in self._people else play for seat, play in enumerate(about["play"])],
            "seed": trace.seed,
            "number": trace.game,
            "choices": self.choices,
            "finished": trace.finished,
            "turns": trace.turns,
            "winners": [seat + 1 for seat in trace.winners],
            "scores": trace.scores,
            "error": str(trace.error) if trace.error else None,
        }

    def document(self) -> Document:
        return wording.closing_document(self._match, self._last_steps, self._trace, self.left, self._next_command)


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
    seed = subject.settings.seed
    chosen = subject.match
    given = Match(chosen.program, chosen.variants, chosen.changes, planner=chosen.planner, trainer=chosen.trainer)
    people = _people(seat, given.seats)
    plays = read_plays(options.get("play") or chosen.play)
    session = Session(_seat_bots(given, people, plays), people, seed, number, bool(reveal))
    _show(wording.welcome_document(session.match, people, session.keeps_secrets))
    hints = Hints(session)
    choices_made = []
    listener = people[0]
    left = False
    error = None
    try:
        for prompt in session.prompts():
            listener = prompt.seat
            _show(wording.prompt_document(session.match, session.news(listener), prompt))
            if (option := _read_choice(prompt, hints)) is None:
                left = True
                break
            choices_made.append(prompt.options[option])
            session.answer(option)
    except RuleFileError as mistake:
        error = mistake
    next_command = (
        "" if error else given.command("play", *_repeated_flags(people, plays, reveal, seed), "--game", number + 1)
    )
    trace = session.tracer.finish(error)
    return PlayResult(
        _match=session.match,
        _people=people,
        _trace=trace,
        _last_steps=session.news(listener, is_over=True),
        _next_command=next_command,
        left=left,
        choices=choices_made,
    )


def _repeated_flags(people: list[int], plays: Sequence[str] | None, reveal: bool, seed: int) -> list[object]:
    """Return the command-line flags that set up another game like this one."""
    flags: list[object] = []
    if people != [0]:
        for seat in people:
            flags += ["--seat", seat + 1]
    for bot in plays or ():
        flags += ["--play", bot]
    if reveal:
        flags.append("--reveal")
    if seed:
        flags += ["--seed", seed]
    return flags


def _people(seat: SeatNumbers, seats: int) -> list[int]:
    """Return the seats that people take, counted from 0."""
    texts = [part.strip() for text in read_names(1 if seat is None else seat) for part in text.split(",")]
    if any(text.lower() == "all" for text in texts):
        return list(range(seats))
    return sorted({read_count(text, "The seat", most=seats) - 1 for text in texts or ["1"]})


def _seat_bots(match: Match, people: Sequence[int], plays: Sequence[str] | None) -> Match:
    """Return the match with the bots seated. A bot that plays `best` assumes that people play best too."""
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


def _read_choice(prompt: Prompt, hints: Hints) -> int | None:
    """Return the option that the person types, or None if they quit. An option's name takes priority over a command."""
    while (text := _read_line()) is not None:
        command, _, rest = text.removeprefix("/").partition(" ")
        try:
            if not text.startswith("/") and (option := _match_name(prompt, text)) is not None:
                return option
            if command.lower() in QUIT_WORDS:
                break
            if command.lower() == "hint":
                _show(wording.hint_document(prompt, hints.give(prompt, rest.strip())))
            elif command.lower() == "options":
                _show(wording.options_document(prompt))
            elif command.lower() in HELP_WORDS:
                _warn(wording.INSTRUCTIONS)
            else:
                return _match_prefix(prompt, text)
        except FairgameError as error:
            _warn(str(error))
    return None


def _match_name(prompt: Prompt, text: str) -> int | None:
    """Return the option with this name (exact, in any case, or as its key) or this number, if there is one."""
    for normalize in (str.strip, str.casefold):
        found = [option for option, name in prompt.options.items() if text and normalize(name) == normalize(text)]
        if found:
            return found[0]
    index = LabelIndex(list(prompt.options.values())).find(text)
    if index is not None and not text.startswith(("-", "+")) and not text.endswith(("-", "+")):  # -1 is not 1
        return list(prompt.options)[index]
    with_number = [option for option, name in prompt.options.items() if text.isdecimal() and text in name.split()]
    return with_number[0] if len(with_number) == 1 else wording.numbered(prompt).get(text.removesuffix(")"))


def _match_prefix(prompt: Prompt, text: str) -> int:
    """Return the one option whose name starts with the text. Text that ends in a digit is never a prefix."""
    names = prompt.options
    found = [
        option for option in names if names[option].casefold().startswith(text.casefold()) and not text[-1].isdecimal()
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f'"{text}" could be {" or ".join(names[option] for option in found[:8])}. Type more of the name.'
        )
    raise InputError(f'"{text}" is not an option now.{suggest(text, names.values())}')


def _read_line() -> str | None:
    """Read a line, and echo it if the input is piped. Return None at the end of the input."""
    with suppress(EOFError, OSError, RuntimeError):  # the last two mean that there is no input at all
        text = input("> ").removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}").strip()
        if not (sys.stdin.isatty() or hasattr(ipython_shell(), "kernel")):
            print(terminal.harmless(text))
        return text
    print()
    return None


def _warn(text: str) -> None:
    _show(Document("", [Section("", [Paragraph(text, "warning")])]))


def _show(document: Document) -> None:
    print(terminal.laid_out(document, sys.stdout), end="", flush=True)
