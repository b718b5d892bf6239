"""`replay`: shows one game step by step, chosen by its number or by a condition."""

from dataclasses import dataclass
from typing import Any, Unpack

from fairgame.authoring import values
from fairgame.documents.document import Document
from fairgame.errors import FairgameError, InputError
from fairgame.players.match import Match
from fairgame.questions.option_values import read_count
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.replay import COMMAND
from fairgame.questions.replay.wording import trace_document
from fairgame.questions.result import Result, match_record
from fairgame.questions.subject import read_subject
from fairgame.simulation.conditions import find_game
from fairgame.simulation.runs import Run, default_games
from fairgame.simulation.trace import Step, Trace, trace_game


class NoSuchGame(FairgameError):
    """None of the games that were searched meets the condition."""

    status = 3


@dataclass(frozen=True, repr=False, eq=False)
class ReplayResult(Result):
    """One game, step by step. If a mistake in the rule file stopped it, `error` is that."""

    _match: Match
    _trace: Trace

    @property
    def game(self) -> int:
        """The game's number, from 0."""
        return self._trace.game

    @property
    def error(self) -> FairgameError | None:
        return self._trace.error

    def data(self) -> dict[str, Any]:
        trace = self._trace
        return {
            **match_record(self._match),
            "seed": trace.seed,
            "number": trace.game,
            "seating": [player + 1 for player in trace.seating],
            "finished": trace.finished,
            "turns": trace.turns,
            "winners": [seat + 1 for seat in trace.winners],
            "scores": trace.scores,
            "error": str(trace.error) if trace.error else None,
            "steps": [_step_record(step) for step in trace.steps],
        }

    def document(self) -> Document:
        return trace_document(self._match, self._trace)


@with_shared_options(COMMAND)
def replay(
    source: AnyGame,
    /,
    *,
    game: Count | None = None,
    where: str | None = None,
    shortest: bool = False,
    **options: Unpack[SharedOptions],
) -> ReplayResult:
    """Tell game number `game` of a seed, or the first of `n` games that meets `where`, or the `shortest` of those."""
    if game is not None and (where is not None or shortest):
        raise InputError("--game names one game, and --where and --shortest search for one. Give one or the other.")
    number = read_count(game or 0, "The game's number", least=0)
    subject = read_subject(source, options)
    match = subject.match
    if where is not None or shortest:
        run = subject.evaluator.run(match, subject.settings.n or default_games(match))
        number = _find_game_number(run, "finished" if where is None else str(where), shortest)
    return ReplayResult(match, trace_game(match, subject.settings.seed, number))


def _find_game_number(run: Run, where: str, shortest: bool) -> int:
    """Return the number of the first or shortest game that meets a condition, or raise `NoSuchGame`."""
    if (number := find_game(run, where, shortest)) is None:
        raise NoSuchGame(f'None of {run.n:,} games meets "{where}". Search more with -n, or loosen the condition.')
    return number


def _step_record(step: Step) -> dict[str, Any]:
    calls = [
        {
            "call": table_call.call,
            "seat": table_call.seat + 1,
            "subject": table_call.subject,
            "result": values.to_json(table_call.result),
        }
        for table_call in step.happenings
    ]
    changes = {change.name: values.to_json((change.before, change.after)) for change in step.changes}
    return {"turn": step.turn, "seat": step.seat + 1, "calls": calls, "changes": changes}
