"""`skill`: how much does better play win?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document
from fairgame.questions.option_values import read_games, read_plays
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import Result, answer_document, match_record
from fairgame.questions.skill import COMMAND, wording
from fairgame.questions.skill.ladder import Skill, measure_skill
from fairgame.questions.skill.wording import skill_record
from fairgame.questions.subject import read_subject
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MAX_RUNG_GAMES = 10**7


@dataclass(frozen=True, repr=False, eq=False)
class SkillResult(Result):
    """Each level of play against `random`, and the verdict on seats at that level."""

    _skill: Skill
    seed: int

    @property
    def verdict(self) -> str:
        """`skill`, `no_skill`, `undecided`, `no_choices` or `no_aim`."""
        return self._skill.verdict

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each level of play: its `result`, `gain` and `skill` with their intervals, and its `seats`."""
        import pandas as pd

        names, ends = ("result", "gain", "skill"), ("", "_low", "_high")
        rows = [
            [*(end for name in names for end in rung[name] or Estimate()), rung["games"], rung["seats"]]
            for rung in skill_record(self._skill)["ladder"]
        ]
        measures = [name + end for name in names for end in ends]
        index = pd.Index([rung.play for rung in self._skill.rungs], name="play")
        return pd.DataFrame(rows, index, [*measures, "games", "seats"]).astype(dict.fromkeys(measures, float))

    def data(self) -> dict[str, Any]:
        return {**match_record(self._skill.match), "seed": self.seed, **skill_record(self._skill)}

    def document(self) -> Document:
        found = self._skill
        return answer_document(found.match, "luck and skill", wording.blocks(found), wording.left_out(found))


@with_shared_options(COMMAND)
def skill(game: AnyGame, **options: Unpack[SharedOptions]) -> SkillResult:
    """Return how much each level of play gains over `random`. `n` is the games of each simulated rung.

    Each of `play`, such as "learned", gets a rung beside the usual ones.
    """
    subject = read_subject(game, options | {"n": None, "play": None})  # these have a meaning of their own here
    match, effort = subject.match, subject.settings.effort
    further = [
        str(match.replace(play=one).retrained(effort).players[0]) for one in read_plays(options.get("play")) or ()
    ]
    games = read_games(options.get("n"), least=2, most=MAX_RUNG_GAMES)
    found = measure_skill(
        subject.evaluator, subject.match, subject.command_allowances("skill"), n=games, further=further
    )
    return SkillResult(found, subject.settings.seed)
