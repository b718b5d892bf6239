"""Does better play win more? A ladder of players against `random`, and the verdict on seats at each rung."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from fairgame.errors import BeyondSolver, InputError
from fairgame.players.match import Match
from fairgame.questions.fairness.seats import Seats, judge_seats
from fairgame.questions.findings import Finding
from fairgame.questions.gathering.evidence import SLACK, Evidence
from fairgame.questions.gathering.inquiries import SETTING_UP, SOLVER_WORK, SOLVING, Inquiry, OverBudget, seconds_for
from fairgame.questions.luck.gains import Gain, Yardstick, against_random
from fairgame.simulation.runs import Run
from fairgame.stats.intervals import Estimate

SECONDS = 2.6
PLAYOUTS = (10, 100, 1000)
TRUSTED = 100  # the playouts of a search whose failure to gain says something about the game
FEWEST_GAMES, MOST_GAMES, MOST_SEARCHED = 40, 40_000, 10_000
BESIDE_BEST = 0.2  # the most seconds for a run of search, once `best` has answered the question
Verdict = Literal["skill", "no_skill", "undecided", "no_choices", "no_aim"]


@dataclass(frozen=True)
class Rung:
    """A level of play: what it gains `against` random players, and the `table` at which every seat plays so.

    A part that is missing has a `problem`, or else did not fit the budget.
    """

    play: str
    against: Gain | None = None
    table: Evidence | None = None
    seats: Seats | None = None
    problem: str = ""
    playouts: int = 0


@dataclass(frozen=True)
class Skill:
    """The ladder. `top` is the best player available, and a gain up to `tolerance` counts as none."""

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
        return bool(self.top and self.top.play == "best" and self.top.against and not self.top.against.games)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (Finding("no_skill", proved=self.proved),) * (self.verdict == "no_skill")


def climb(inquiry: Inquiry, seconds: float = SECONDS, n: int | None = None) -> Skill:
    """Try each level of play under the rules analysed. `n` sets the games of each run, in place of the budget."""
    match = inquiry.match
    if not match.game.decisions:
        return Skill(match, "no_choices")
    inquiry.left = 0.0  # so that the ladder is the same whatever was asked before
    inquiry.grant(seconds)
    ladder = Ladder(inquiry, n)
    best = ladder.best()
    plays = [*match.game.strategies, *(f"search(n={playouts})" for playouts in PLAYOUTS)]
    tolerance = inquiry.settings.fair_within * ladder.baseline.scale
    inquiry.left = max(inquiry.left, seconds * inquiry.settings.effort * (1 - SOLVING))
    others: list[Rung] = []
    for place, play in enumerate(plays):
        # While nobody is known to gain, the one search that could settle the matter gets most of what is left.
        doubt = not best.against and not any((one.against.gain.low or 0) > tolerance for one in others if one.against)
        among = 1 if doubt and play == f"search(n={TRUSTED})" else len(plays) - place
        others.append(ladder.rung(play, among, bool(best.against)))
    rungs = (ladder.random, *others, best)
    tried = [(one, one.against.gain) for one in rungs[1:] if one.against]
    top = best if best.against else max(tried, key=lambda pair: pair[1].low or 0.0, default=(None,))[0]
    verdict = _verdict(rungs, tolerance, ladder)
    if verdict == "no_skill":  # name the strongest player that settled it
        top = [one for one, gain in tried if _settles(one, gain, tolerance)][-1]
    return Skill(match, verdict, rungs, top, tolerance)


def _verdict(rungs: tuple[Rung, ...], tolerance: float, ladder: "Ladder") -> Verdict:
    gains = [(one, one.against.gain) for one in rungs[1:] if one.against]
    gains = gains[-1:] if rungs[-1].against else gains  # nobody does better than best
    limit = tolerance + SLACK
    if any(gain.low is not None and gain.low > limit for _, gain in gains):
        return "skill"
    if any((gain.value or 0.0) > limit for _, gain in gains):
        return "undecided"
    tables = [one.table for one in rungs if one.table]
    if not any(one.scored if ladder.baseline.by_score else one.happens("win") for one in tables):
        return "no_aim"
    return "no_skill" if any(_settles(one, gain, tolerance) for one, gain in gains) else "undecided"


def _settles(rung: Rung, gain: Estimate, tolerance: float) -> bool:
    """Say whether a strong player is known to gain no more than the tolerance."""
    return (
        (rung.play == "best" or rung.playouts >= TRUSTED) and gain.high is not None and gain.high <= tolerance + SLACK
    )


class Ladder:
    """Spends a budget on rungs, starting with `random`."""

    def __init__(self, inquiry: Inquiry, n: int | None) -> None:
        self.inquiry, self.match, self.n, self.most = inquiry, inquiry.match, n, n or 10**9
        table = inquiry.evidence(self.match.replace(play="random", rotate=False), among=8)
        run = self._run(against_random(self.match, "random"), inquiry.left / 10, fewest=FEWEST_GAMES)
        assert run is not None
        self.baseline, self.most = Yardstick(run, table.solution), run.n
        self.random = self._seated(Rung("random", self.baseline.own()), table)

    def best(self) -> Rung:
        """One seat can play best against random ones even where several rivals cannot."""
        inquiry, strongest, rung = self.inquiry, self.inquiry.strongest, Rung("best")
        if isinstance(strongest.refusal, OverBudget):
            return rung
        if strongest.solution:
            rung = self._seated(rung, inquiry.evidence(strongest.match, among=10))
        else:
            rung = replace(rung, problem=str(strongest.refusal).partition(" For strong play")[0])
        rotations = 1 if self.match.together else self.match.seats  # each has a copy of the states
        if strongest.solution and (rotations - 1) * strongest.solution.work / SOLVER_WORK > inquiry.left * SOLVING:
            return rung
        with suppress(BeyondSolver):
            match = against_random(self.match, "best")
            solution = inquiry.solve(match, inquiry.left * SOLVING)
            scored = self.baseline.by_score and self._run(match, inquiry.left / 8, fewest=FEWEST_GAMES)
            rung = replace(rung, against=self.baseline.gain(scored or Run(match, self.most), solution))
        return rung

    def rung(self, play: str, among: int, answered: bool) -> Rung:
        """Try a way to play, for an even part of what is left `among` some."""
        inquiry, rung = self.inquiry, Rung(play)
        try:
            match, alike = against_random(self.match, play), self.match.replace(play=play, rotate=False)
            rung = replace(rung, playouts=match.players[0].playouts)
            seconds = inquiry.left / among / (1 if match.together or among == 1 else 2)
            seconds = min(seconds, BESIDE_BEST * inquiry.settings.effort) if answered else seconds
            if run := self._run(match, seconds):
                rung = replace(rung, against=self.baseline.gain(run))
            if match.together:  # there are no seats to judge
                return rung
            if not rung.playouts and seconds_for(alike, 100) < seconds:
                return self._seated(rung, inquiry.evidence(alike, 2 * among))
            if run and (run := self._run(alike, min(seconds, inquiry.left))):
                return self._seated(rung, Evidence(run))
        except InputError as error:  # such as secrets with no redeal, or a fault in a strategy that nobody asked for
            return replace(rung, problem=str(error))
        return rung

    def _seated(self, rung: Rung, table: Evidence) -> Rung:
        return replace(rung, table=table, seats=judge_seats(table, self.inquiry.settings.fair_within))

    def _run(self, match: Match, seconds: float, fewest: int = 0) -> Run | None:
        """Return the run that some seconds buy, with each seat as often, and charge for it. None if it is too short."""
        settings, each = self.inquiry.settings, seconds_for(match, 1)
        most = (MOST_SEARCHED if match.has_player("search") else MOST_GAMES) * max(settings.effort, 1)
        n = self.n or int(max(min(seconds / each, most, self.most), fewest))
        if not self.n and n < FEWEST_GAMES:
            return None
        n = min(-(-n // match.seats) * match.seats, -(-self.most // match.seats) * match.seats)
        self.inquiry.left -= SETTING_UP + each * n
        return Run(match, n, settings.seed, settings.threads)
