"""The `learn` command: trains a player by self-play, and returns a `LearnResult`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document, Paragraph, Section
from fairgame.evaluation.good_play import all_learned, player_of
from fairgame.players.match import Match
from fairgame.questions.learn import COMMAND
from fairgame.questions.learn.habits import Habits, find_habits
from fairgame.questions.learn.strength import Strength, measure_strength
from fairgame.questions.learn.wording import habit_blocks, learn_record, strength_blocks
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import ESTIMATE_COLUMNS, Result, match_record, records_frame
from fairgame.questions.subject import read_subject

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class LearnResult(Result):
    """How strong one learned player is, and its habits."""

    _match: Match
    _strength: Strength
    _habits: Habits
    seed: int

    @cached_property
    def against(self) -> "pd.DataFrame":
        """Its share of the win, or its mean score, among copies of each `play`."""
        rows = [{"play": one.play, **one.result._asdict()} for one in self._strength.contests]
        return records_frame(rows, ESTIMATE_COLUMNS, ["play"])

    @cached_property
    def curve(self) -> "pd.DataFrame":
        """Its result against the hardest play, after so many `games` of training."""
        return records_frame(self.data()["curve"], ESTIMATE_COLUMNS, ["games"])

    @property
    def habits(self) -> dict[str, Any]:
        """Its `openings`, what it takes `early`, `late` and `never`, and its `departures` from a `strategy`."""
        return self.to_dict()["habits"]

    def data(self) -> dict[str, Any]:
        return {
            **match_record(self._match),
            "seed": self.seed,
            **learn_record(self._match, self._strength, self._habits),
        }

    def document(self) -> Document:
        match = self._match
        blocks = [*strength_blocks(match, self._strength), *habit_blocks(match, self._habits)]
        blocks.append(Paragraph("To watch one of its games:", "quiet", match.command("replay")))
        return Document(f"{match.game.name}: the learned player", [Section("", blocks)])


@with_shared_options(COMMAND)
def learn(game: AnyGame, **options: Unpack[SharedOptions]) -> LearnResult:
    """Train the learned player, or find it in the cache, and return its strength and its habits."""
    subject = read_subject(game, options)
    subject.require_choices()
    evaluator = subject.evaluator
    match = all_learned(evaluator, subject.match)
    player = player_of(match)
    allowances = subject.command_allowances("learn")
    strength = measure_strength(evaluator, match, player, allowances)
    strategies = [one.play for one in strength.contests if one.play in match.game.strategies]
    habits = find_habits(evaluator, match, player, next(iter(strategies), None), allowances["habits"])
    return LearnResult(match, strength, habits, subject.settings.seed)
