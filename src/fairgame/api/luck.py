"""`skill` and `drama`: how much better play wins, and how a game's chances swing."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fairgame.api import options
from fairgame.api.options import AnyGame, Count, Names, RuleChanges
from fairgame.api.results import Result, described, metric_frame
from fairgame.api.subjects import read_subject
from fairgame.players.player import Play
from fairgame.players.rollouts import PARTS
from fairgame.questions.gathering.inquiries import Inquiry, OverBudget
from fairgame.questions.luck.drama import Drama, watch, watch_best
from fairgame.questions.luck.skill import Skill, climb
from fairgame.reporting.document import Block, Document, Paragraph, Section
from fairgame.reporting.records.luck import drama_record, skill_record
from fairgame.reporting.sections import drama as drama_words
from fairgame.reporting.sections import skill as skill_words
from fairgame.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

SKILL_SECONDS, DRAMA_SECONDS = 12.0, 5.0  # asked alone, a question gets more than its part of a report
MOST_RUNG_GAMES, MOST_WATCHED = 10**7, 10**5


@dataclass(frozen=True, repr=False, eq=False)
class SkillLadder(Result):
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
        return {**described(self._skill.match), "seed": self.seed, **skill_record(self._skill)}

    def document(self) -> Document:
        blocks = skill_words.blocks(self._skill) + _gaps(skill_words.left_out(self._skill))
        return Document(f"{self._skill.match.game.name}: luck and skill", [Section("", blocks)])


@dataclass(frozen=True, repr=False, eq=False)
class Watched(Result):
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

        courses = self._drama.courses
        assert courses is not None
        turns = np.arange(PARTS + 1) * courses.turns[:, None] // PARTS
        names = [*(f"seat{seat + 1}" for seat in range(self._drama.match.seats)), "nobody"]
        places = {"game": np.repeat(np.arange(len(turns)), PARTS + 1), "turn": turns.ravel()}
        frame = pd.DataFrame(places | dict(zip(names, courses.chances.reshape(-1, len(names)).T, strict=True)))
        return frame.drop_duplicates(["game", "turn"], ignore_index=True)

    def data(self) -> dict[str, Any]:
        return {**described(self._drama.match), "seed": self.seed, **drama_record(self._drama)}

    def document(self) -> Document:
        blocks = drama_words.blocks(self._drama) + _gaps(drama_words.left_out(self._drama))
        return Document(f"{self._drama.match.game.name}: drama", [Section("", blocks)])


def skill(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    fair_within: float | str | None = None,
    effort: float | str | None = None,
) -> SkillLadder:
    """Return how much each level of play gains over `random`. `n` is the games of each simulated rung."""
    subject = read_subject(
        game, variant=variant, rules=rules, seed=seed, threads=threads, fair_within=fair_within, effort=effort
    )
    found = climb(Inquiry(subject.match, subject.settings), SKILL_SECONDS, _games(n, MOST_RUNG_GAMES))
    return SkillLadder(found, subject.settings.seed)


def drama(
    game: AnyGame,
    *,
    variant: Names = None,
    rules: RuleChanges = None,
    play: Play = None,
    rotate: bool = False,
    n: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    effort: float | str | None = None,
) -> Watched:
    """Return how win chances move in `n` games, under `play` or else the best play available."""
    subject = read_subject(
        game, variant=variant, rules=rules, play=play, rotate=rotate, seed=seed, threads=threads, effort=effort
    )
    inquiry, games = Inquiry(subject.match, subject.settings), _games(n, MOST_WATCHED)
    if options.read_plays(play) or not subject.match.game.decisions:
        found = watch(inquiry, subject.match, DRAMA_SECONDS, games)
    else:
        found = watch_best(inquiry, None if inquiry.strongest.solution else climb(inquiry), DRAMA_SECONDS, games)
    if found.effort:
        raise OverBudget(
            f"Playouts of {subject.match.game.name} with this play need more work than the budget allows."
            f" Give --effort {found.effort}, or a number of games with -n, or a faster --play."
        )
    return Watched(found, subject.settings.seed)


def _games(n: Count | None, most: int) -> int | None:
    return None if n is None else options.read_count(n, "The number of games (-n)", 2, most)


def _gaps(left_out: list[str]) -> list[Block]:
    return [Paragraph(f"Left out: {gap}", "quiet") for gap in left_out]
