"""The evaluator: the one place that chooses between solving a match and simulating it.

A result depends on the match, the allowance and the settings alone, and never on what was evaluated before.
"""

import functools
import math
import os
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace

from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cores, exclusively, side_by_side
from fairgame.errors import BeyondSolver, TooLarge
from fairgame.evaluation.allowance import CROSS_CHECK_GAMES, Allowance
from fairgame.evaluation.costs import SOLVER_WORK, games_within, seconds_to_solve, solver_budget
from fairgame.evaluation.evidence import Evidence, Plan
from fairgame.evaluation.settings import Settings
from fairgame.exact.solution import Solution, solve
from fairgame.players.match import Match
from fairgame.simulation.pooled_samples import joined
from fairgame.simulation.runs import Run, sample, sample_with_fallback, with_interpreter_fallback
from fairgame.simulation.self_check import verify
from fairgame.stats.equivalence import look_sizes

FIRST_LOOK_SECONDS = 0.25
MIN_GAMES_A_LOOK = 10
BYTES_A_SOLVE = 2 * 2**30  # set aside for each, which is over twice what the default limit on states takes
ASSUMED_MEMORY = 8 * 2**30  # where the system does not tell


class OverBudget(BeyondSolver):
    """The answer may exist, but it needs more work than was allowed."""


class Evaluator:
    """Evaluates matches under one set of settings. It remembers a solution for as long as something else holds it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._solutions: weakref.WeakValueDictionary[object, Solution] = weakref.WeakValueDictionary()
        self._refusals: dict[object, BeyondSolver] = {}

    def evaluate(self, match: Match, metrics: Sequence[Metric], allowance: Allowance) -> Evidence:
        """Return a match's solution if the allowance reaches one, and the games that the allowance buys.

        The usual metrics can always be read from the result. Lifts and the spreads of events cost extra, and must be
        among the `metrics`.
        """
        return self.evaluate_at_cost(match, metrics, allowance)[0]

    def evaluate_at_cost(self, match: Match, metrics: Sequence[Metric], allowance: Allowance) -> tuple[Evidence, Plan]:
        """Return the evidence of `evaluate`, with the plan that says what it cost."""

        def attempt() -> tuple[Evidence, Plan]:
            plan = self.plan(match, metrics, allowance)
            games = sample(plan.run, metrics)
            return Evidence(plan.run, games, plan.solution, metrics, allowance.reading * SOLVER_WORK), plan

        return with_interpreter_fallback(attempt)  # with a new plan, since the interpreter affords fewer games

    def plan(self, match: Match, metrics: Sequence[Metric], allowance: Allowance) -> Plan:
        """Solve a match if it can be, and decide how many games to play. None is played yet.

        A match that cannot be played unsolved raises `BeyondSolver` if best play has no meaning in it, and
        `OverBudget` if it does not fit.
        """
        self.prepare(match)
        min_games = allowance.min_games or match.min_games
        solution, solving = self._try_solver(match, allowance)
        playing = allowance.seconds - solving if allowance.pooled else allowance.playing
        n, max_games = self.settings.n, self.settings.n or allowance.max_games
        if solution and allowance.games_if_solved and len(solution.estimates(metrics)) == len(set(metrics)):
            games = games_within(match, playing, min_games, min(max_games, allowance.games_if_solved))
        elif n and allowance.exact_n:
            games = n
        else:
            games = games_within(match, playing, min_games, max_games)
        return Plan(self.run(match, games), solution, solving)

    def solve(self, match: Match, allowance: Allowance) -> Solution:
        """Return the solution of a match, or raise `BeyondSolver`. For a question that only a solution can answer.

        A player that the solver cannot follow is replaced by its stand-in. From then on the match can be played
        without being solved again.
        """
        seconds = max(allowance.solving, allowance.best_play) if match.needs_solution else allowance.solving
        key = match.program, match.for_solver.identity, seconds
        with exclusively(self, key):
            if key in self._refusals:
                raise self._refusals[key]
            try:
                known = self._solutions.get(key)
                solution = known or with_interpreter_fallback(lambda: _solve(match.for_solver, seconds))
            except BeyondSolver as refusal:
                self._refusals[key] = type(refusal)(*refusal.args)  # a copy, whose traceback holds no graph
                raise
            self._solutions[key] = solution
        if solution.best:
            match.best_policy = solution.best.policy
        return solution

    def run(self, match: Match, games: int) -> Run:
        """Return the first games of the settings' seed, not yet played. Several trained players share them."""
        return Run(match, games, self.settings.seed, self.settings.threads, replicates=self._replicates(match))

    def prepare(self, match: Match) -> None:
        """Verify a match. Several trained players of it are trained side by side, which is quicker than in turn."""
        side_by_side([functools.partial(verify, match.replicate(one)) for one in range(self._replicates(match))])

    def _replicates(self, match: Match) -> int:
        return self.settings.replicates if match.needs_training else 1

    def first_look(self, match: Match, metrics: Sequence[Metric], allowance: Allowance) -> Evidence:
        """Evaluate a match with only a few games, for a question that will `extend` them until it is settled."""
        few = Allowance(playing=FIRST_LOOK_SECONDS / 2, max_games=CROSS_CHECK_GAMES, min_games=MIN_GAMES_A_LOOK)
        few = replace(few, solving=allowance.solving, best_play=allowance.best_play, reading=allowance.reading)
        return self.evaluate(match, metrics, few)

    def first_looks(self, sides: Sequence[tuple[Match, Sequence[Metric]]], allowance: Allowance) -> list[Evidence]:
        """Take a first look at each side of a comparison. Once one is unsolved, solving the others is of no use."""
        found = []
        for match, metrics in sides:
            found.append(self.first_look(match, metrics, allowance))
            if not found[-1].solution:
                allowance = replace(allowance, solving=0.0)
        return found

    def games_for(self, match: Match, allowance: Allowance) -> int:
        """Return the number of games that was asked for, or else the number that an allowance buys."""
        return self.settings.n or games_within(match, allowance.playing, MIN_GAMES_A_LOOK, allowance.max_games)

    def looks(self, match: Match, allowance: Allowance) -> list[int]:
        """Return the number of games at each look of a sequential test. A number that was asked for is one look."""
        first = Allowance(playing=FIRST_LOOK_SECONDS, max_games=CROSS_CHECK_GAMES).at_effort(self.settings.effort)
        return look_sizes(self.games_for(match, first), self.games_for(match, allowance))

    def _try_solver(self, match: Match, allowance: Allowance) -> tuple[Solution | None, float]:
        """Return a solution that describes the match, if the allowance reaches one, and the seconds that were spent."""
        describes = match.solvable and self._replicates(match) == 1  # a solution is of one trained player
        if match.needs_solution:
            solutions = [self.solve(match.replicate(one), allowance) for one in range(self._replicates(match))]
            return solutions[0] if describes else None, min(seconds_to_solve(solutions[0]), allowance.solving)
        if not describes or not allowance.solving:
            return None, 0.0
        try:
            solution = self.solve(match, allowance)
        except BeyondSolver:
            return None, allowance.solving
        return solution, min(seconds_to_solve(solution), allowance.solving)


def played(run: Run, metrics: Sequence[Metric] = ()) -> Evidence:
    """Return the evidence of just these games, from which these metrics can be read too."""
    return Evidence(run, sample_with_fallback(run, metrics), wanted=metrics)


def extend(evidence: Evidence, games: int = 0, metrics: Sequence[Metric] = ()) -> Evidence:
    """Return evidence with at least that many games, from which these metrics can be read too."""
    run = evidence.run
    if not all(map(evidence.counts, metrics)):
        wanted = (*evidence.wanted, *metrics)
        evidence = evidence.with_sample(sample_with_fallback(run, wanted), wanted)
    if games <= run.n:
        return evidence
    more = sample_with_fallback(run._replace(first=run.first + run.n, n=games - run.n), evidence.wanted)
    return evidence.with_sample(joined(evidence.sample, more))


@functools.cache
def _solver_slots() -> threading.Semaphore:
    """Return the limit on solves at one time: one for each core, as far as the machine's memory goes."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else ASSUMED_MEMORY
    return threading.Semaphore(max(min(cores(), memory // BYTES_A_SOLVE), 1))


def _solve(match: Match, seconds: float) -> Solution:
    try:
        budget = solver_budget(match, seconds)
        with _solver_slots():
            return solve(match, budget)
    except TooLarge:
        if not match.needs_solution or math.isinf(seconds):
            raise
    raise OverBudget(
        f"Best play in {match.game.name} needs more work than the budget allows. Raise --effort, or use --play search."
    )
