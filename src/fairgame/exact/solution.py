"""The exact metrics of a match."""

import functools
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from fairgame.arrays import Bools, Int32s, Int64s
from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, RuleFileError, at_line
from fairgame.exact.best_play import BestPlay, best_play
from fairgame.exact.budget import Budget
from fairgame.exact.explorer import explore
from fairgame.exact.graph import Effect, Graph
from fairgame.exact.markov_chain import Chain, Near
from fairgame.exact.policies import chain_under
from fairgame.exact.rational import Rational, TooLong
from fairgame.exact.readings import ENDINGS, Reader, StoppedReader, by_label, ratio
from fairgame.exact.roles import roles_at
from fairgame.players.match import Match
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Estimate

LARGEST_DENOMINATOR = 10**9
NEGLIGIBLE_TAIL = 1e-10


def solve(match: Match, budget: Budget | None = None) -> "Solution":
    """Return the solution of a match, or raise `BeyondSolver`."""
    if match.has_player("search"):
        instead = match.with_players({"search": "best"}).command("solve")
        raise BeyondSolver(f"search plays by sampling, so it has no exact metrics. Simulate it, or try: {instead}")
    if match.is_open:
        best = best_play(match, budget or Budget())
        chain, nodes = chain_under(best.graph, best.taken)
        return Solution(match, best.graph, chain, best, nodes)
    graph = explore(match, budget or Budget())
    chain = Chain(graph.edges_by_node(), graph.labels)
    _refuse_endless_turns(match, chain)
    return Solution(match, graph, chain, None, np.arange(0, dtype=np.int32))


class Solution:
    """Each metric is worked out when it is first asked for.

    Under best play the chain has only the graph's `nodes` that are reached.
    """

    def __init__(self, match: Match, graph: Graph, chain: Chain, best: BestPlay | None, nodes: Int32s) -> None:
        self.match, self.chain, self.best, self.nodes = match, chain, best, nodes
        self.states, self.work = graph.states, best.work if best else graph.work
        self.exploitability = best.exploitability if best else None
        self.scored = bool(chain.labels.flag(Effect.SCORED).any())
        self._whole = Reader(chain)
        stuck = np.flatnonzero(chain.stuck) if match.game.roles else np.zeros(0, np.int64)
        self._stuck_roles = roles_at(match, graph.nodes, nodes[stuck].astype(np.int64) if best else stuck)
        self._values: dict[Metric, Near | None] = {}

    def estimate(self, metric: Metric) -> Estimate:
        """Return a metric with bounds on its error. One that is out of reach raises `BeyondSolver`."""
        near = self._value(metric)
        if near and self.best and metric.kind in (*ENDINGS, "seat_gap", "score", "score_player") and not metric.spread:
            near = Near(
                near.value, near.error + self.best.error * (not self.impossible(metric) or bool(self.exploitability))
            )
            return _bounded(metric, near, snap=not self.exploitability)
        return _bounded(metric, near)

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        """Return those of the metrics that are within reach, by key."""
        found = {}
        for metric in metrics:
            with suppress(BeyondSolver):
                found[metric.key] = self.estimate(metric)
        return found

    def as_simulated(self, metric: Metric) -> Estimate:
        """Return a metric of games that are stopped at `max_turns`."""
        endless = False
        if metric.kind in ("ever", "per_game", "rate"):
            labels = self.chain.labels
            noted = labels.counts(metric.index) if metric.kind == "rate" else by_label(labels, metric)
            endless = bool(noted[self.chain.endless_labels].any())
        if endless or self._outlasting > NEGLIGIBLE_TAIL:
            if metric.kind in ("win_role", "lift"):
                raise BeyondSolver("Roles in games that are stopped early are not worked out exactly.")
            return _bounded(metric, self._stopped.value(metric))
        return self.estimate(metric)

    def lengths(self) -> Histogram:
        """Return the chance of finishing in each number of turns, up to `max_turns`."""
        found = self._whole.levels(Metric("turns", "turns")).run(below=self.match.game.max_turns + 1).histogram()
        kept = found.values <= self.match.game.max_turns
        return Histogram(found.values[kept], found.weights[kept])

    def impossible(self, metric: Metric) -> bool:
        """Say whether the graph proves that a share or an event is never above 0."""
        if self.chain.was_cut or metric.spread:
            return False
        if metric.kind == "win_role":
            return self._value(metric) is not None and not self.chain.labels.in_role(self._counted(metric))[0].any()
        if metric.kind == "unfinished":
            return not self.chain.locks_up
        if metric.kind in ("ever", "per_game", "rate"):
            exists = metric.kind != "rate" or self._value(metric) is not None
            return not self.chain.labels.hits(metric.index).any() and exists
        return metric.kind in ENDINGS and not by_label(self.chain.labels, metric).any()

    def fraction(self, metric: Metric) -> Fraction | None:
        """Return a metric as a fraction, if rational arithmetic gives it quickly and it is short enough to read."""
        with suppress(TooLong, BeyondSolver):
            if self._rational and not metric.spread and self._value(metric):
                exact = self._exactly(self._rational, metric)
                return exact if exact.denominator <= LARGEST_DENOMINATOR else None
        return None

    def _value(self, metric: Metric) -> Near | None:
        if metric not in self._values:
            if metric.kind == "lift":
                raise BeyondSolver(
                    f"{metric.key} is only simulated: {self.match.command('simulate', '--metric', metric.key)}"
                )
            self._values[metric] = self._role(metric) if metric.kind == "win_role" else self._whole.value(metric)
        return self._values[metric]

    def _counted(self, metric: Metric) -> Callable[[Int64s], Bools]:
        return functools.partial(self.match.catalogue.role_cells[metric.key].counted, seats=self.match.seats)

    def _role(self, metric: Metric) -> Near | None:
        wins, seats = self.chain.labels.in_role(self._counted(metric))
        stuck = self._counted(metric)(self._stuck_roles).sum(axis=1)
        if not seats.any() and not stuck.any():
            return None
        ended, chances = self.chain.at_end(seats), self.chain.entries[self.chain.stuck]
        everyone = Near(ended.value + float(stuck @ chances), self.match.seats * self.chain.doubt + ended.error)
        return ratio(self.chain.at_end(wins), everyone)

    @cached_property
    def _stopped(self) -> StoppedReader:
        return StoppedReader(self.chain, self.match.game.max_turns)

    @cached_property
    def _outlasting(self) -> float:
        """A bound on the chance that a game is neither over nor locked up at `max_turns`.

        By Markov's inequality it outlasts `e` times the longest mean wait, from any node, at most once in `e` times.
        """
        chain, limit = self.chain, self.match.game.max_turns
        waits, error = chain.to_come(chain.means(chain.labels.turns, chain.everywhere))
        return math.exp(-(limit // (math.e * (float(waits.max()) + error) + 2)))

    @cached_property
    def _rational(self) -> Rational | None:
        with suppress(TooLong):
            return Rational(self.chain)
        return None

    def _exactly(self, rational: Rational, metric: Metric) -> Fraction:
        labels = self.chain.labels
        finished = rational.total(labels.flag(Effect.OVER).astype(float))
        if metric.kind == "unfinished":
            return 1 - finished
        if metric.kind == "seat_gap":
            wins = [rational.total(labels.wins(seat)) for seat in range(labels.seats)]
            return max(wins) - min(wins)
        if metric.kind in ("turns", "win_role") and self.chain.locks_up:
            raise TooLong
        if metric.kind == "win_role":
            wins_in_role, seats = map(rational.total, labels.in_role(self._counted(metric)))
            return wins_in_role / seats
        numbers = by_label(labels, metric)
        if metric.kind == "ever":
            return rational.ever(numbers != 0)
        if metric.kind == "rate":
            return rational.total(numbers) / rational.total(labels.counts(metric.index))
        return rational.total(numbers) / (finished if metric.kind.startswith("score") else 1)


def _bounded(metric: Metric, near: Near | None, snap: bool = True) -> Estimate:
    if near is None:
        return Estimate()
    if not math.isfinite(near.value + near.error):
        raise BeyondSolver(
            f"{metric.key} cannot be worked out within the precision of a computer's numbers. Simulate it instead."
        )
    value, low, high = near.value, near.value - near.error, near.value + near.error
    if snap and metric.kind in ("seat_gap", "score", "score_player") and abs(value) <= near.error:
        value = 0.0
    if metric.is_share:
        return Estimate(*(min(max(one, 0.0), 1.0) for one in (value, low, high)))
    return Estimate(value, low, high)


def _refuse_endless_turns(match: Match, chain: Chain) -> None:
    if chain.locks_up:
        turning = np.bincount(chain.parts.of_node, chain.means(chain.labels.turns, chain.everywhere)) > 0
        if not turning[chain.parts.of_node[chain.stuck]].all():
            step = match.game.functions["step"].__code__
            message = "A turn can go on for ever, step after step. Is table.end_turn() missing?"
            raise RuleFileError(at_line(step.co_filename, step.co_firstlineno + 1, message))
