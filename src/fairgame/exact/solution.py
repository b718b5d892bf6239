"""The solver's entry point: `solve` returns a `Solution`, which gives the exact metrics of a match."""

import functools
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction

import numpy as np

from fairgame.arrays import Bools, Int32s, Int64s
from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property, side_by_side
from fairgame.errors import BeyondSolver, RuleFileError, at_line
from fairgame.exact.best_play import BestPlay, best_play
from fairgame.exact.budget import Budget
from fairgame.exact.exploration import explore
from fairgame.exact.graph import Effect, Graph
from fairgame.exact.induced_chain import induced_chain
from fairgame.exact.markov_chain import Approx, MarkovChain
from fairgame.exact.metric_reader import ENDING_KINDS, MetricReader, TruncatedReader, label_values, ratio
from fairgame.exact.node_positions import roles_at
from fairgame.exact.rational import NoFraction, RationalChain
from fairgame.players.match import Match
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import Estimate

MAX_DENOMINATOR = 10**9  # of a fraction that is short enough to read
NEGLIGIBLE_TAIL = 1e-10  # if games outlast `max_turns` no more often than this, the limit is ignored


def solve(match: Match, budget: Budget | None = None) -> "Solution":
    """Return the solution of a match, or raise `BeyondSolver`."""
    if not match.solvable:
        instead = match.for_solver.command("solve")
        raise BeyondSolver(f"search plays by sampling, so it has no exact metrics. Simulate it, or try: {instead}")
    if match.needs_solution:
        best = best_play(match, budget or Budget())
        chain, nodes = induced_chain(best.graph, best.action_chances)
        return Solution(match, best.graph, chain, best=best, nodes=nodes)
    graph = explore(match, budget or Budget())
    chain = MarkovChain(graph.edges_by_node(), graph.labels)
    _refuse_endless_turns(match, chain)
    return Solution(match, graph, chain, best=None, nodes=np.zeros(0, np.int32))


class Solution:
    """A solved match. Each metric is computed when it is first asked for.

    Under best play the chain has only the nodes that are reached, and `nodes` gives the graph's node for each.
    Otherwise the chain has the graph's own nodes, and `nodes` is empty.
    """

    def __init__(self, match: Match, graph: Graph, chain: MarkovChain, best: BestPlay | None, nodes: Int32s) -> None:
        self.match = match
        self.chain = chain
        self.best = best
        self.nodes = nodes
        self.states = graph.states
        self.work = best.work if best else graph.work
        self.exploitability = best.exploitability if best else None
        self.scored = bool(chain.labels.flag(Effect.SCORED).any())
        self._reader = MetricReader(chain)
        locked = np.flatnonzero(chain.in_lockup) if match.game.roles else np.zeros(0, np.int64)
        self._lockup_roles = roles_at(match, graph.nodes, nodes[locked].astype(np.int64) if best else locked)
        self._values: dict[Metric, Approx | None] = {}

    def estimate(self, metric: Metric) -> Estimate:
        """Return a metric with bounds on its error, or raise `BeyondSolver` if it is out of reach."""
        approx = self._value(metric)
        is_result = metric.kind in (*ENDING_KINDS, "seat_gap", "score", "score_player") and not metric.spread
        if approx and self.best and is_result:  # it shares the error of best play
            if not self.impossible(metric) or self.exploitability:
                approx = Approx(approx.value, approx.error + self.best.error)
            return _to_estimate(metric, approx, snap=not self.exploitability)
        return _to_estimate(metric, approx)

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        """Return those of the metrics that are within reach, by key."""
        metrics, found = list(metrics), dict[Metric, Estimate]()

        def read(spreads: bool) -> None:
            for metric in metrics:
                if bool(metric.spread) == spreads:
                    with suppress(BeyondSolver):
                        found[metric] = self.estimate(metric)

        side_by_side([lambda: read(spreads=False), lambda: read(spreads=True)])  # they need different passes
        return {metric.key: found[metric] for metric in metrics if metric in found}

    def as_simulated(self, metric: Metric) -> Estimate:
        """Return a metric of games that are stopped at `max_turns`, which is what a simulation estimates."""
        noted_in_lockup = False
        if metric.kind in ("ever", "per_game", "rate"):
            labels = self.chain.labels
            noted = labels.counts(metric.index) if metric.kind == "rate" else label_values(labels, metric)
            noted_in_lockup = bool(noted[self.chain.endless_labels].any())
        if noted_in_lockup or self._overrun_bound > NEGLIGIBLE_TAIL:
            if metric.kind in ("win_role", "lift"):
                raise BeyondSolver("Roles in games that are stopped early are not worked out exactly.")
            return _to_estimate(metric, self._truncated_reader.value(metric))
        return self.estimate(metric)

    def lengths(self) -> Histogram:
        """Return the probability of finishing in each number of turns, up to `max_turns`."""
        max_turns = self.match.game.max_turns
        histogram = self._reader.distribution(Metric("turns", "turns")).run(below=max_turns + 1).histogram()
        kept = histogram.values <= max_turns
        return Histogram(histogram.values[kept], histogram.weights[kept])

    def histogram(self, metric: Metric) -> Histogram:
        """Return the probability of each value of the turns or a score in finished games, or of an event's sum."""
        if metric.kind == "turns":
            return self._reader.distribution(metric).run().histogram()
        values = label_values(self.chain.labels, metric)
        if metric.kind != "per_game":
            ends = self.chain.labels.flag(Effect.OVER)
            return Histogram.of(values[ends], self.chain.flows[ends])
        if values[self.chain.endless_labels].any():
            raise BeyondSolver(f"{metric.key} grows for ever in a game that locks up, so it has no distribution.")
        return self._reader.distribution(metric).run().histogram()

    def impossible(self, metric: Metric) -> bool:
        """Return whether the graph proves that a share or an event is never above 0."""
        if self.chain.was_cut or metric.spread:
            return False
        if metric.kind == "win_role":
            wins, _ = self.chain.labels.role_wins(self._role_selector(metric))
            return self._value(metric) is not None and not wins.any()
        if metric.kind == "unfinished":
            return not self.chain.locks_up
        if metric.kind in ("ever", "per_game", "rate"):
            exists = metric.kind != "rate" or self._value(metric) is not None
            return not self.chain.labels.hits(metric.index).any() and exists
        return metric.kind in ENDING_KINDS and not label_values(self.chain.labels, metric).any()

    def fraction(self, metric: Metric) -> Fraction | None:
        """Return a metric as a fraction, if rational arithmetic gives it quickly and it is short enough to read."""
        with suppress(NoFraction, BeyondSolver):
            if self._rational and not metric.spread and self._value(metric):
                exact = self._compute_fraction(self._rational, metric)
                return exact if exact.denominator <= MAX_DENOMINATOR else None
        return None

    def _value(self, metric: Metric) -> Approx | None:
        if metric not in self._values:
            if metric.kind == "lift":
                raise BeyondSolver(
                    f"{metric.key} is only simulated: {self.match.command('simulate', '--metric', metric.key)}"
                )
            self._values[metric] = (
                self._role_win_rate(metric) if metric.kind == "win_role" else self._reader.value(metric)
            )
        return self._values[metric]

    def _role_selector(self, metric: Metric) -> Callable[[Int64s], Bools]:
        """Return the function that marks, in rows of role labels, the seats that a role's metric counts."""
        return functools.partial(self.match.catalogue.role_cells[metric.key].seat_mask, seats=self.match.seats)

    def _role_win_rate(self, metric: Metric) -> Approx | None:
        """Return the wins per seat in a role, or None if no seat ever has it. Seats in locked-up games count too."""
        wins, seats = self.chain.labels.role_wins(self._role_selector(metric))
        locked_seats = self._role_selector(metric)(self._lockup_roles).sum(axis=1)
        if not seats.any() and not locked_seats.any():
            return None
        ended = self.chain.terminal_mean(seats)
        chances = self.chain.entry_chances[self.chain.in_lockup]
        all_seats = Approx(
            ended.value + float(locked_seats @ chances), self.match.seats * self.chain.mass_error + ended.error
        )
        return ratio(self.chain.terminal_mean(wins), all_seats)

    @cached_property
    def _truncated_reader(self) -> TruncatedReader:
        return TruncatedReader(self.chain, self.match.game.max_turns)

    @cached_property
    def _overrun_bound(self) -> float:
        """A bound on the probability that a game is neither over nor locked up at `max_turns`.

        Let `T` be the most turns expected from any node. By Markov's inequality, a game survives each stretch of
        `e * T` turns with probability at most `1 / e`.
        """
        chain = self.chain
        limit = self.match.game.max_turns
        turns_to_go, error = chain.values_to_go(chain.edge_means(chain.labels.turns, chain.ones))
        return math.exp(-(limit // (math.e * (float(turns_to_go.max()) + error) + 2)))

    @cached_property
    def _rational(self) -> RationalChain | None:
        with suppress(NoFraction):
            return RationalChain(self.chain)
        return None

    def _compute_fraction(self, rational: RationalChain, metric: Metric) -> Fraction:
        """Return a metric in rational arithmetic, or raise `NoFraction`."""
        labels = self.chain.labels
        finished = rational.expected_total(labels.flag(Effect.OVER).astype(float))
        if metric.kind == "unfinished":
            return 1 - finished
        if metric.kind == "seat_gap":
            wins = [rational.expected_total(labels.wins(seat)) for seat in range(labels.seats)]
            return max(wins) - min(wins)
        if metric.kind in ("turns", "win_role") and self.chain.locks_up:
            raise NoFraction
        if metric.kind == "win_role":
            wins_in_role, seats = map(rational.expected_total, labels.role_wins(self._role_selector(metric)))
            return wins_in_role / seats
        values = label_values(labels, metric)
        if metric.kind == "ever":
            return rational.hit_chance(values != 0)
        if metric.kind == "rate":
            return rational.expected_total(values) / rational.expected_total(labels.counts(metric.index))
        return rational.expected_total(values) / (finished if metric.kind.startswith("score") else 1)


def _to_estimate(metric: Metric, approx: Approx | None, snap: bool = True) -> Estimate:
    """Turn a value and its error into an interval. With `snap`, a gap or a score within its error of 0 becomes 0."""
    if approx is None:
        return Estimate()
    if not math.isfinite(approx.value + approx.error):
        raise BeyondSolver(
            f"{metric.key} cannot be worked out within the precision of a computer's numbers. Simulate it instead."
        )
    value = approx.value
    low = approx.value - approx.error
    high = approx.value + approx.error
    if snap and metric.kind in ("seat_gap", "score", "score_player") and abs(value) <= approx.error:
        value = 0.0
    if metric.is_share:
        return Estimate(*(min(max(one, 0.0), 1.0) for one in (value, low, high)))
    return Estimate(value, low, high)


def _refuse_endless_turns(match: Match, chain: MarkovChain) -> None:
    """Raise `RuleFileError` if play can lock up in steps that never end a turn."""
    if chain.locks_up:
        ends_turns = np.bincount(chain.sccs.of_node, chain.edge_means(chain.labels.turns, chain.ones)) > 0
        if not ends_turns[chain.sccs.of_node[chain.in_lockup]].all():
            step = match.game.functions["step"].__code__
            message = "A turn can go on for ever, step after step. Is table.end_turn() missing?"
            if chain.labels.flag(Effect.PAUSED)[chain.endless_labels].all():
                message = "A loop in this step can go on for ever. Check the condition that should end it."
            raise RuleFileError(at_line(step.co_filename, step.co_firstlineno + 1, message))
