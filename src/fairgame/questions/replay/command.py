"""`replay`: what happened in one game."""

from dataclasses import dataclass
from typing import Any, Unpack

from fairgame.authoring import values
from fairgame.documents.document import Document
from fairgame.errors import FairgameError, InputError
from fairgame.players.match import Match
from fairgame.questions.option_values import read_count
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.replay import COMMAND
from fairgame.questions.replay.wording import story_document
from fairgame.questions.result import Result, described
from fairgame.questions.subject import read_subject
from fairgame.simulation.conditions import find_game
from fairgame.simulation.runs import Run, default_games
from fairgame.simulation.trace import Step, Trace, trace_game


class NoSuchGame(FairgameError):
    """None of the games that were searched meets the condition."""

    status = 3


@dataclass(frozen=True, repr=False, eq=False)
class Replay(Result):
    """One game, step by step. If a mistake in the rule file stopped it, `error` is that."""

    _match: Match
    _story: Trace

    @property
    def game(self) -> int:
        """The game's number, from 0."""
        return self._story.game

    @property
    def error(self) -> FairgameError | None:
        return self._story.error

    def data(self) -> dict[str, Any]:
        told = self._story
        return {
            **described(self._match),
            "seed": told.seed,
            "number": told.game,
            "seating": [player + 1 for player in told.seating],
            "finished": told.finished,
            "turns": told.turns,
            "winners": [seat + 1 for seat in told.winners],
            "scores": told.scores,
            "error": str(told.error) if told.error else None,
            "steps": [_step(step) for step in told.steps],
        }

    def document(self) -> Document:
        return story_document(self._match, self._story)


@with_shared_options(COMMAND)
def replay(
    source: AnyGame,
    /,
    *,
    game: Count | None = None,
    where: str | None = None,
    shortest: bool = False,
    **options: Unpack[SharedOptions],
) -> Replay:
    """Tell game number `game` of a seed, or the first of `n` games that meets `where`, or the `shortest` of those."""
    if game is not None and (where is not None or shortest):
        raise InputError("--game names one game, and --where and --shortest search for one. Give one or the other.")
    number = read_count(game or 0, "The game's number", least=0)
    subject = read_subject(source, options)
    match = subject.match
    if where is not None or shortest:
        run = subject.evaluator.run(match, subject.settings.n or default_games(match))
        number = _found(run, "finished" if where is None else str(where), shortest)
    return Replay(match, trace_game(match, subject.settings.seed, number))


def _found(run: Run, where: str, shortest: bool) -> int:
    if (number := find_game(run, where, shortest)) is None:
        raise NoSuchGame(f'None of {run.n:,} games meets "{where}". Search more with -n, or loosen the condition.')
    return number


def _step(step: Step) -> dict[str, Any]:
    calls = [
        {"call": one.call, "seat": one.seat + 1, "subject": one.subject, "result": values.to_json(one.result)}
        for one in step.happenings
    ]
    changes = {one.name: values.to_json((one.before, one.after)) for one in step.changes}
    return {"turn": step.turn, "seat": step.seat + 1, "calls": calls, "changes": changes}
