"""Evaluates many matches for one question: each on the same allowance (`Series`), or all on one (`Batch`)."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fairgame.authoring.metrics import Metric
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.costs import BEST_PLAY_PASSES, SETUP_SECONDS, seconds_to_play, seconds_to_solve
from fairgame.evaluation.evaluator import Evaluator, OverBudget, extend
from fairgame.evaluation.evidence import Evidence, Plan
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.simulation.runs import Run


class Series:
    """Gives each match the same allowance, and adds up the seconds `spent`.

    Evidence that is `known` is used again. The solver is spared matches that earlier ones show to be too large.
    """

    def __init__(self, evaluator: Evaluator, allowance: Allowance, known: Iterable[Evidence] = ()) -> None:
        self.evaluator, self.allowance = evaluator, allowance
        self.spent = 0.0
        self._known = {evidence.match.identity: evidence for evidence in known}
        self._solved = 0
        self._unsolved = [one.match for one in self._known.values() if one.match.solvable and not one.solution]

    def evaluate_all(self, wanted: Sequence[tuple[Match, Sequence[Metric]]]) -> list[Evidence]:
        """Return evidence for some metrics of each match. Matches that are the same share it."""
        groups: dict[object, tuple[Match, list[Metric]]] = {}
        for match, metrics in wanted:
            groups.setdefault(match.identity, (match, []))[1].extend(metrics)
        found: dict[object, Evidence] = {}
        for identity, (match, metrics) in groups.items():
            found[identity] = self._evaluate(
                match, metrics, self._share(len(groups.keys() - found.keys() - self._known.keys()))
            )
        return [found[match.identity] for match, _ in wanted]

    def _share(self, among: int) -> Allowance:
        """Return the allowance of the next match, which is one `among` so many that are still to come."""
        return self.allowance

    def _evaluate(self, match: Match, metrics: Sequence[Metric], allowance: Allowance) -> Evidence:
        if known := self._known.get(match.identity):
            return extend(known, metrics=metrics)
        with self._charging_refusal(match, allowance):
            evidence, plan = self.evaluator.evaluate_at_cost(match, metrics, self._unless_hopeless(match, allowance))
        self._charge(plan, seconds_to_play(match, plan.run.n))
        return evidence

    def _unless_hopeless(self, match: Match, allowance: Allowance) -> Allowance:
        """Return the allowance, without the solver if that has no hope of solving the match."""
        patience = allowance.patience
        given_up = patience is not None and len(self._unsolved) >= patience + self._solved
        if match.needs_solution or not (given_up or any(_is_larger(match, other) for other in self._unsolved)):
            return allowance
        return replace(allowance, solving=0.0, playing=allowance.seconds if allowance.pooled else allowance.playing)

    def _charge(self, plan: Plan, playing: float) -> None:
        self.spent += SETUP_SECONDS + plan.solving + playing
        if plan.solution:
            self._solved += 1
        elif plan.solving and plan.run.match.solvable:
            self._unsolved.append(plan.run.match)

    @contextmanager
    def _charging_refusal(self, match: Match, allowance: Allowance) -> Iterator[None]:
        """Charge for best play that turns out too large. The solver finds that out in its first pass."""
        try:
            yield
        except OverBudget:
            if match.needs_solution:
                self.spent += SETUP_SECONDS + allowance.solving / BEST_PLAY_PASSES
            raise


class Batch(Series):
    """Divides one allowance among matches. Each gets an even share of what the earlier ones have left.

    A share is raised to `min_seconds` while that much is left. Once nothing is, optional matches raise `OverBudget`.
    """

    def __init__(
        self, evaluator: Evaluator, allowance: Allowance, known: Iterable[Evidence] = (), min_seconds: float = 0.0
    ) -> None:
        super().__init__(evaluator, allowance, known)
        self._min_seconds = min_seconds

    def evaluate(self, match: Match, metrics: Sequence[Metric] = (), among: int = 1) -> Evidence:
        """Return evidence about a match, which is one `among` so many that are still to come."""
        if match.identity not in self._known:
            self._refuse_if_spent(match)
        evidence = self._evaluate(match, metrics, self._share(among))
        self._known[match.identity] = evidence
        return evidence

    def plan(self, match: Match, among: int = 1) -> Plan:
        """Return a match's solution, or else the games to play in its place. Only one of the two is charged."""
        self._refuse_if_spent(match)
        allowance = self._share(among)
        if match.needs_solution and match.solvable:  # no games will be played
            allowance = replace(allowance, solving=allowance.seconds, playing=0.0)
        with self._charging_refusal(match, allowance):
            plan = self.evaluator.plan(match, (), self._unless_hopeless(match, allowance))
        self._charge(plan, 0.0 if plan.solution else seconds_to_play(match, plan.run.n))
        return plan

    def solve(self, match: Match) -> Solution:
        """Return the solution of a match, which may take all that is left, or raise `BeyondSolver`."""
        self._refuse_if_spent(match)
        allowance = replace(self.allowance, solving=max(self._left, SETUP_SECONDS))
        with self._charging_refusal(match, allowance):
            solution = self.evaluator.solve(match, allowance)
        self.spent += SETUP_SECONDS + seconds_to_solve(solution)
        return solution

    def games_for(self, match: Match, among: float) -> float:
        """Return how many games an even share of what is left would buy."""
        return self._left / among / seconds_to_play(match, 1)

    def run(self, match: Match, games: int) -> Run:
        """Return so many games of a match, not yet played, and charge for them."""
        self.spent += SETUP_SECONDS + seconds_to_play(match, games)
        return self.evaluator.run(match, games)

    @property
    def _left(self) -> float:
        return max(self.allowance.seconds - self.spent, 0.0)

    def _share(self, among: int) -> Allowance:
        seconds = max(self._left / max(among, 1), min(self._min_seconds, max(self._left, SETUP_SECONDS)))
        seconds = max(seconds - SETUP_SECONDS, seconds / 2)  # setting the match up is part of its share
        return self.allowance.part(seconds / (self.allowance.seconds or 1))

    def _refuse_if_spent(self, match: Match) -> None:
        """Leave out an optional match unless its fewest games fit in what is left. They may overrun its share."""
        if not self.allowance.optional:
            return
        min_games = 0 if match.needs_solution and match.solvable else self.allowance.min_games or match.min_games
        if not self._left or seconds_to_play(match, min_games) > self._left:
            raise OverBudget


def _is_larger(match: Match, other: Match) -> bool:
    """Say whether a match is another with more players, and so no easier to solve."""
    same_play = match.symmetric and other.symmetric and match.players[0].plays_like(other.players[0])
    if not same_play or match.seats <= other.seats:
        return False
    return match.rule_values() | {"players": other.seats} == other.rule_values()
