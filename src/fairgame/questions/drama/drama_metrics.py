"""Measures lead changes, comebacks and when games are decided, under the strongest play that is affordable."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.evaluator import Evaluator
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.strong_play import all_best, solve_best
from fairgame.evaluation.win_chances import min_playout_seconds, win_chances
from fairgame.players.match import Match
from fairgame.questions.drama.swings import Swings, mean_of, measure_swings
from fairgame.questions.skill.ladder import Rung, Skill
from fairgame.simulation.win_chances import WinChances
from fairgame.stats.intervals import Estimate

RUNAWAY_PROGRESS = 0.6  # the favourite's progress at a quarter from which the leader is said to run away
RUNAWAY_ALPHA = 0.002  # the interval has two ends, so noise passes the low one once in 1,000


@dataclass(frozen=True)
class Drama:
    """The win chances along some games of a match. If none was affordable, `effort` is the effort needed."""

    match: Match
    paths: WinChances | None = None
    swings: Swings | None = None  # if any game finished
    stronger: str = ""  # a better way to play, which was too slow to follow
    effort: int = 0

    @property
    def metrics(self) -> dict[str, Estimate]:
        if not (swings := self.swings):
            return {}
        return {
            "lead_changes": mean_of(swings.lead_changes, share=False),
            "comebacks": mean_of(swings.comeback),
            "decided": mean_of(swings.decided),
            "certain_from_start": mean_of(swings.certain),
            "progress_at_quarter": swings.progress(),
        }

    @property
    def findings(self) -> tuple[Finding, ...]:
        """A runaway leader, if there is one. A game without rivals has no leader."""
        low = self.swings.progress(RUNAWAY_ALPHA).low if self.swings and not self.match.has_no_rivals else None
        return (Finding("runaway_leader"),) if low is not None and low >= RUNAWAY_PROGRESS else ()


def measure_drama_at_best(
    evaluator: Evaluator,
    match: Match,
    allowance: Allowance,
    skill: Callable[[], Skill],
    known: Sequence[Evidence] = (),
    n: int | None = None,
) -> Drama:
    """Measure drama under `best`, or else under the highest rung of the `skill` ladder that is in reach."""
    if not match.game.decisions:
        return measure_drama(evaluator, match, allowance, known, n)
    best = solve_best(evaluator, match)
    if best.solution:
        return measure_drama(evaluator, all_best(match), allowance, known, n)
    ladder = skill().rungs
    known = [*known, *(rung.table for rung in ladder if rung.table)]
    solved = {evidence.match.identity for evidence in known if evidence.solution}
    rungs = sorted((rung for rung in ladder if rung.against and not rung.optimal), key=_strength, reverse=True)
    tables = [match.replace(play=rung.play, rotate=False) for rung in rungs]
    within_reach = (
        table for table in tables if table.identity in solved or min_playout_seconds(table) <= allowance.playing
    )
    table = next(within_reach, match.with_random_players)
    drama = measure_drama(evaluator, table, allowance, known, n)
    return drama if table.identity == tables[0].identity else replace(drama, stronger=rungs[0].play)


def measure_drama(
    evaluator: Evaluator, match: Match, allowance: Allowance, known: Sequence[Evidence] = (), n: int | None = None
) -> Drama:
    """Measure the drama of `n` games of a match, or of those that the allowance buys."""
    paths = win_chances(evaluator, match, allowance, known, n)
    if paths is None:
        return Drama(
            match, effort=math.ceil(evaluator.settings.effort * min_playout_seconds(match) / allowance.playing)
        )
    return Drama(match, paths, measure_swings(paths, match.has_no_rivals) if len(paths.turns) else None)


def _strength(rung: Rung) -> float:
    return (rung.against.gain.value or 0.0) if rung.against else 0.0
