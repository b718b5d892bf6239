"""`tournament`: which strategy beats which?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.documents.payoff_text import PAYOFF_COLUMNS
from fairgame.documents.phrases import join_list
from fairgame.evaluation.strong_play import solve_reply
from fairgame.players.match import Match
from fairgame.players.player import read_player
from fairgame.questions.option_values import read_plays
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, answer_document, match_record, records_frame
from fairgame.questions.subject import read_subject
from fairgame.questions.tournament import COMMAND
from fairgame.questions.tournament.round_robin import Tournament, default_entrants, hold_tournament
from fairgame.questions.tournament.wording import tournament_blocks, tournament_record
from fairgame.simulation.runs import with_interpreter_fallback

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class TournamentResult(Result):
    """The payoff of each play against each other play."""

    _tournament: Tournament

    @cached_property
    def table(self) -> "pd.DataFrame":
        """What one player of `play` gets among `others`."""
        return records_frame(self.data()["grid"], PAYOFF_COLUMNS, ["play", "others"])

    @cached_property
    def deviations(self) -> "pd.DataFrame":
        """What one player gains by taking up `play` among `others`, in one `seat` or over all."""
        return records_frame(self.data()["deviations"], ["others", "play", "seat", *PAYOFF_COLUMNS])

    @property
    def ranking(self) -> list[str]:
        """The plays, best first."""
        return [play for play, _ in self._tournament.ranking]

    def data(self) -> dict[str, Any]:
        return (
            match_record(self._tournament.match)
            | {"play": self._tournament.plays}
            | tournament_record(self._tournament)
        )

    def document(self) -> Document:
        found = self._tournament
        gaps = [f"{join_list(found.left_out)}. A larger --effort brings in more."] if found.left_out else []
        return answer_document(found.match, "tournament", tournament_blocks(found, folded=False), gaps)


@with_shared_options(COMMAND)
def tournament(game: AnyGame, **options: Unpack[SharedOptions]) -> TournamentResult:
    """Play each strategy and `random`, or each of `play`, against each, with the seats rotated.

    A stronger player is then tried against the first. `n` is the most games for a pairing that cannot be solved.
    """
    given = read_plays(options.get("play")) or []
    subject = read_subject(game, options | {"play": given[:1]})
    subject.require_choices()
    evaluator, match = subject.evaluator, subject.match
    plays = list(dict.fromkeys(str(read_player(match.game, one)) for one in given)) or default_entrants(match)
    for one in plays:
        _check_play(match, one)
    allowances = subject.command_allowances("tournament")
    reply = solve_reply(evaluator, match, allowances["reply"])
    return TournamentResult(
        with_interpreter_fallback(lambda: hold_tournament(evaluator, match, plays, reply, allowances))
    )


def _check_play(match: Match, play: str) -> None:
    """Raise `InputError` if the play cannot be seated, as when it bars an unknown option."""
    match.replace(play=play)
