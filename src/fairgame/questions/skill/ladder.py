"""Measures skill with a ladder of ever stronger players against `random`, and judges the seats at each rung."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.costs import seconds_to_solve
from fairgame.evaluation.evaluator import Evaluator, OverBudget, played
from fairgame.evaluation.evidence import ROUNDING_TOLERANCE, Evidence
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.gains import Gain, RandomBaseline, against_random
from fairgame.evaluation.strong_play import all_best, solve_best
from fairgame.players.kinds import BEST, RANDOM, search_with
from fairgame.players.match import Match
from fairgame.questions.seats.fairness import SeatFairness, judge_seats
from fairgame.simulation.runs import Run
from fairgame.stats.intervals import Estimate

PLAYOUTS = (10, 100, 1000)  # the ladder has a rung of `search` for each
CONCLUSIVE_PLAYOUTS = 100  # the playouts of a search whose failure to gain says something about the game
MIN_GAMES = 40  # a shorter run is not worth playing
MAX_GAMES = 40_000  # for one run, at an effort of 1
MAX_SEARCH_GAMES = 10_000  # the same, for a run with `search`
Verdict = Literal["skill", "no_skill", "undecided", "no_choices", "no_aim"]


@dataclass(frozen=True)
class Rung:
    """A level of play: what it gains `against` random players, and the `table` at which every seat plays so.

    A part that is missing has a `problem`, or else did not fit the budget.
    """

    play: str
    against: Gain | None = None
    table: Evidence | None = None
    seats: SeatFairness | None = None
    problem: str = ""
    playouts: int = 0
    optimal: bool = False  # it is the rung of `best`
    uniform: bool = False  # it is the rung of `random`


@dataclass(frozen=True)
class Skill:
    """The measured ladder. `top` is the strongest rung, and a gain up to `tolerance` counts as none."""

    match: Match
    verdict: Verdict
    rungs: tuple[Rung, ...] = ()
    top: Rung | None = None
    tolerance: float = 0.0

    @property
    def by_score(self) -> bool:
        return self.match.for_score

    @property
    def proved(self) -> bool:
        return bool(self.top and self.top.optimal and self.top.against and not self.top.against.games)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (Finding("no_skill", proved=self.proved),) if self.verdict == "no_skill" else ()


def measure_skill(
    evaluator: Evaluator,
    match: Match,
    allowances: Allowances,
    known: Sequence[Evidence] = (),
    n: int | None = None,
    further: Sequence[str] = (),
) -> Skill:
    """Try each level of play under a match's rules. `n` sets the games of each run, in place of the allowances.

    The `further` plays get a rung too, and an allowance of their own.
    """
    if not match.has_choices:
        return Skill(match, "no_choices")
    ladder = Ladder(evaluator, match, allowances, known, n)
    best = ladder.best()
    plays = [*match.game.strategies, *map(search_with, PLAYOUTS)]
    tolerance = evaluator.settings.fair_within * ladder.baseline.scale
    batch = Batch(evaluator, allowances["levels_beside_best" if best.against else "levels"], known)
    others: list[Rung] = []
    for index, play in enumerate(plays):
        # While nobody is known to gain, the one search that could settle the matter gets most of what is left.
        no_gain_known = not best.against and not any(
            (rung.against.gain.low or 0) > tolerance for rung in others if rung.against
        )
        decisive = no_gain_known and index == len(match.game.strategies) + PLAYOUTS.index(CONCLUSIVE_PLAYOUTS)
        others.append(ladder.rung(batch, play, among=1 if decisive else len(plays) - index))
    batch = Batch(evaluator, allowances["further"], known)
    further = [play for play in dict.fromkeys(further) if play not in (*plays, RANDOM, BEST)]
    others += [ladder.rung(batch, play, among=len(further) - index) for index, play in enumerate(further)]
    rungs = (ladder.random, *others, best)
    tried = [(rung, rung.against.gain) for rung in rungs[1:] if rung.against]
    top = best if best.against else max(tried, key=lambda pair: pair[1].low or 0.0, default=(None,))[0]
    verdict = _verdict(rungs, tolerance, ladder)
    if verdict == "no_skill":  # name the strongest player that settled it
        top = [rung for rung, gain in tried if _rules_out_skill(rung, gain, tolerance)][-1]
    return Skill(match, verdict, rungs=rungs, top=top, tolerance=tolerance)


def _verdict(rungs: tuple[Rung, ...], tolerance: float, ladder: "Ladder") -> Verdict:
    """Decide from the confidence intervals of the gains whether any rung beats `random` by over the tolerance."""
    gains = [(rung, rung.against.gain) for rung in rungs[1:] if rung.against]
    if rungs[-1].against:  # nobody does better than `best`, so its gain decides
        gains = gains[-1:]
    limit = tolerance + ROUNDING_TOLERANCE
    if any(gain.low is not None and gain.low > limit for _, gain in gains):
        return "skill"
    if any((gain.value or 0.0) > limit for _, gain in gains):
        return "undecided"
    tables = [rung.table for rung in rungs if rung.table]
    if not any(one.scored if ladder.baseline.by_score else one.happens("win") for one in tables):
        return "no_aim"
    return "no_skill" if any(_rules_out_skill(one, gain, tolerance) for one, gain in gains) else "undecided"


def _rules_out_skill(rung: Rung, gain: Estimate, tolerance: float) -> bool:
    """Say whether a strong player is known to gain no more than the tolerance."""
    return (
        (rung.optimal or rung.playouts >= CONCLUSIVE_PLAYOUTS)
        and gain.high is not None
        and gain.high <= tolerance + ROUNDING_TOLERANCE
    )


class Ladder:
    """Measures rungs against the same games of `random`."""

    def __init__(
        self, evaluator: Evaluator, match: Match, allowances: Allowances, known: Sequence[Evidence], n: int | None
    ) -> None:
        self.evaluator = evaluator
        self.match = match
        self.allowances = allowances
        self.known = known
        self.n = n
        self.max_games = n or 10**9
        batch = Batch(evaluator, allowances["random"], known)
        table = batch.evaluate(match.replace(play=RANDOM, rotate=False), among=2)
        run = self._affordable_run(
            Batch(evaluator, allowances["random"]), against_random(match, RANDOM), among=2, required=True
        )
        assert run is not None
        self.baseline = RandomBaseline(run, table.solution)
        self.max_games = run.n  # other runs are paired with the baseline's games
        self.random = self._with_self_play(Rung(RANDOM, self.baseline.own(), uniform=True), table)

    def best(self) -> Rung:
        """Return the rung of `best`. One seat can play best against random ones even where several rivals cannot."""
        everywhere = solve_best(self.evaluator, self.match)
        rung = Rung(BEST, optimal=True)
        if isinstance(everywhere.refusal, OverBudget):
            return rung
        allowance = self.allowances["best_reply"]
        if everywhere.solution:
            batch = Batch(self.evaluator, self.allowances["best_table"], self.known)
            rung = self._with_self_play(rung, batch.evaluate(all_best(self.match)))
            rotations = 1 if self.match.has_no_rivals else self.match.seats  # each has a copy of the states
            if (rotations - 1) * seconds_to_solve(everywhere.solution) > allowance.solving:
                return rung
        else:
            rung = replace(rung, problem=str(everywhere.refusal).partition(" For strong play")[0])
        with suppress(BeyondSolver):
            match = against_random(self.match, BEST)
            # Where all play together it is the match that was just solved, on the allowance that all questions share.
            solution = self.evaluator.solve(match, self.allowances["best_table"] if match.has_no_rivals else allowance)
            run = None
            if self.baseline.by_score:
                run = self._affordable_run(
                    Batch(self.evaluator, self.allowances["best_table"]), match, among=1, required=True
                )
            rung = replace(rung, against=self.baseline.gain(run or Run(match, self.max_games), solution))
        return rung

    def rung(self, batch: Batch, play: str, among: int) -> Rung:
        """Measure one play. `among` counts the plays, this one included, that share what is left of the batch."""
        rung = Rung(play)
        try:
            match = against_random(self.match, play)
            table = self.match.replace(play=play, rotate=False)
            rung = replace(rung, playouts=match.players[0].playouts)
            runs = among if match.has_no_rivals or among == 1 else 2 * among  # a rung has one run, or two
            if run := self._affordable_run(batch, match, runs):
                rung = replace(rung, against=self.baseline.gain(run))
            if match.has_no_rivals:  # there are no seats to judge
                return rung
            runs = max(runs - 1, 1)
            if table.solvable and batch.games_for(table, runs) > table.min_games:
                return self._with_self_play(rung, batch.evaluate(table, among=2 * among))
            if run and (run := self._affordable_run(batch, table, runs)):
                return self._with_self_play(rung, played(run))
        except InputError as error:  # such as secrets with no redeal, or a fault in a strategy that nobody asked for
            return replace(rung, problem=str(error))
        return rung

    def _with_self_play(self, rung: Rung, table: Evidence) -> Rung:
        """Return the rung with its self-play evidence and the verdict on seats."""
        return replace(rung, table=table, seats=judge_seats(table, self.evaluator.settings.fair_within))

    def _affordable_run(self, batch: Batch, match: Match, among: int, required: bool = False) -> Run | None:
        """Return the run that a share of the batch buys, rounded up to whole rotations, or None if it is too short."""
        limit = (MAX_GAMES if match.solvable else MAX_SEARCH_GAMES) * max(self.evaluator.settings.effort, 1)
        games = self.n or int(min(batch.games_for(match, among), limit, self.max_games))
        if not self.n and games < MIN_GAMES:
            if not required:
                return None
            games = MIN_GAMES
        rounds = math.ceil(min(games, self.max_games) / match.seats)
        return batch.run(match, rounds * match.seats)
