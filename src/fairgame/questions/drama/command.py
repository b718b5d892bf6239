"""`drama`: does the lead change, and when is a game decided?"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.evaluation.evaluator import OverBudget
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.questions.drama import COMMAND, wording
from fairgame.questions.drama.drama_metrics import Drama, measure_drama, measure_drama_at_best
from fairgame.questions.drama.wording import drama_record
from fairgame.questions.option_values import read_games, read_plays
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, answer_document, match_record, metric_frame
from fairgame.questions.skill.ladder import measure_skill
from fairgame.questions.subject import read_subject

if TYPE_CHECKING:
    import pandas as pd


MAX_GAMES = 10**5


@dataclass(frozen=True, repr=False, eq=False)
class DramaResult(Result):
    """Lead changes, comebacks and the point of decision, from win chances."""

    _drama: Drama
    seed: int

    @cached_property
    def table(self) -> "pd.DataFrame":
        """Each measure by key, with its `value`, `low` and `high`."""
        return metric_frame(self._drama.metrics)

    @property
    def metrics(self) -> "pd.DataFrame":
        return self.table

    @cached_property
    def chances(self) -> "pd.DataFrame":
        """A row for each moment of each finished game: each seat's chance to be a winner, and that nobody is."""
        import pandas as pd

        paths = self._drama.paths
        assert paths is not None
        turns = np.arange(GAME_INTERVALS + 1) * paths.turns[:, None] // GAME_INTERVALS
        names = [*(f"seat{seat + 1}" for seat in range(self._drama.match.seats)), "nobody"]
        places = {"game": np.repeat(np.arange(len(turns)), GAME_INTERVALS + 1), "turn": turns.ravel()}
        frame = pd.DataFrame(places | dict(zip(names, paths.chances.reshape(-1, len(names)).T, strict=True)))
        return frame.drop_duplicates(["game", "turn"], ignore_index=True)

    def data(self) -> dict[str, Any]:
        return {**match_record(self._drama.match), "seed": self.seed, **drama_record(self._drama)}

    def document(self) -> Document:
        found = self._drama
        return answer_document(found.match, "drama", wording.blocks(found), wording.left_out(found))


@with_shared_options(COMMAND)
def drama(game: AnyGame, **options: Unpack[SharedOptions]) -> DramaResult:
    """Return how win chances move in `n` games, under `play` or else the best play available."""
    subject = read_subject(game, options | {"n": None})  # `n` has a meaning of its own here
    evaluator, match = subject.evaluator, subject.match
    games = read_games(options.get("n"), least=2, most=MAX_GAMES)
    allowance = subject.command_allowances("drama")["games"]
    if read_plays(options.get("play")):
        found = measure_drama(evaluator, match, allowance, n=games)
    else:
        skill = partial(measure_skill, evaluator, match, subject.section_allowances("skill"))
        found = measure_drama_at_best(evaluator, match, allowance, skill, n=games)
    if found.effort:
        raise OverBudget(
            f"Playouts of {match.game.name} with this play need more work than the budget allows."
            f" Give --effort {found.effort}, or a number of games with -n, or a faster --play."
        )
    return DramaResult(found, subject.settings.seed)
