"""The training loop: rounds of self-play, each followed by one small step of the optimiser.

A round has a fixed number of batches, whatever the number of threads, and work is counted and never timed. So training
gives the same weights on any number of cores. The step for one round is taken while the next is played, on a second
copy of the table: the policy lags by one step, and no core waits.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from fairgame.arrays import Float32s
from fairgame.engine.kernels import BoundKernel
from fairgame.engine.runtime.rng import mix64
from fairgame.learning.crew import Crew
from fairgame.learning.games import POLICY_SEAT, GameFailed, prepare_games, seat_choosers
from fairgame.learning.gradients import Learner, choose_and_record, empty_tape, play_batch
from fairgame.learning.optimiser import climb, gather, new_optimiser, step_size, table_of
from fairgame.learning.problem import Problem
from fairgame.players.kinds import RANDOM
from fairgame.players.network.policy import aligned_rows, choose_by_policy
from fairgame.simulation.cost_model import turn_cost

BATCHES = 4  # in a round
BATCH_SIZE = 256  # choices, rounded up to whole games
RATE = 2.5e-3  # Adam's first step, which falls in a line to 0
MAX_HASTE = 4.5  # how many times larger the steps of a short training may be
FIRST_ENTROPY, LAST_ENTROPY, LAST_ENTROPY_WITH_SECRETS = 0.25, 0.005, 0.07  # against advantages of unit size
# The weight of the lead in score in the reward. With none, a player that is far ahead has no reason to go on well.
LEAD_WEIGHT, LAST_LEAD_WEIGHT = 0.5, 0.35
WEIGHT_DECAY = 2.0  # over a budget of effort 1 or more, a weight that nothing holds up shrinks by e to this power
# The work of training, in the units of the cost model: for a choice, each of its numbers, input rows and options' rows,
# and for each weight and entry of the basis in a step.
CHOICE_WORK, NUMBER_WORK, ROW_WORK, HEAD_WORK, WEIGHT_WORK, ENTRY_WORK = 2200, 9, 35, 50, 60, 12
ROUND_WORK = 400_000


class SelfPlay:
    """A training run, from some weights. `work` is what it has cost so far, and `games` what it has played.

    `budget` is the work of a whole training at this `effort`. Under effort 1 it has too few steps for the weights to
    grow, so each is larger, and weights decay no faster than at effort 1.
    """

    def __init__(self, problem: Problem, weights: Float32s, seed: int, budget: float, effort: float) -> None:
        self.problem, self.seed = problem, mix64(seed)  # so that it trains on other games than it is judged on
        self.work, self.games, self.rounds = 0.0, 0, 0
        self._decay_work = budget / min(effort, 1.0)
        self._rate = RATE * min(max(effort**-0.5, 1.0), MAX_HASTE)
        self._advantage_square = 1.0  # a running mean
        match, design = problem.match, problem.design
        rows = design.basis.shape[0]
        self.optimiser = new_optimiser(design, weights)
        tables = [table_of(design, weights), table_of(design, weights)]
        rivals = [POLICY_SEAT] * (match.seats - 1) if problem.frozen else None
        self._games = [prepare_games(match, problem.max_turns, rivals) for _ in range(BATCHES)]
        max_options = self._games[0].frame.max_options
        self._tapes = [empty_tape(design.encoding, match.seats, max_options) for _ in range(BATCHES)]
        self._policy_tables = []
        self._plays: list[list[BoundKernel]] = []  # this and the next are by the parity of the round
        self._updates: list[tuple[BoundKernel, BoundKernel]] = []
        for table in tables:
            slopes, touched = aligned_rows(BATCHES * rows), np.zeros((BATCHES, rows), np.uint8)
            self._plays.append([])
            for batch, (games, tape) in enumerate(zip(self._games, self._tapes, strict=True)):
                learner = Learner(design.encoding, table, tape, slopes[batch * rows :][:rows], touched[batch])
                others = [(choose_by_policy, problem.frozen)] if problem.frozen else []
                self._policy_tables.append(seat_choosers(games, [(choose_and_record, learner), *others]))
                leading = games, learner, problem.reward, self._policy_tables[-1].address, self.seed
                self._plays[-1].append(BoundKernel(play_batch, *leading, numbers=(0, 0, 0.0, 0.0, 0.0)))
            gathering = BoundKernel(gather, self.optimiser, slopes, touched)
            self._updates.append((gathering, BoundKernel(climb, self.optimiser, table, numbers=(0.0, 0.0))))
        self._turn_work = turn_cost(match.replace(play=RANDOM)) + 2 * match.seats * match.layout.memory_size

    @property
    def weights(self) -> Float32s:
        return self.optimiser.weights

    def train(self, crew: Crew, work: float, start: float, end: float, report: Callable[[], None]) -> None:
        """Train for some work, over the part of the schedule from `start` to `end`. The whole runs from 0 to 1."""
        begun = self.work
        while (done := (self.work - begun) / work) < 1:
            self._round(crew, start + (end - start) * done)
            report()

    def _round(self, crew: Crew, progress: float) -> None:
        last_entropy = LAST_ENTROPY_WITH_SECRETS if self.problem.match.layout.secrets else LAST_ENTROPY
        entropy = FIRST_ENTROPY ** (1 - progress) * last_entropy**progress
        scale = 1 / math.sqrt(self._advantage_square + 1e-6)
        lead_weight = max(LEAD_WEIGHT * (1 - 1.25 * progress), LAST_LEAD_WEIGHT)
        side = self.rounds % 2
        kept = math.exp(-2 * WEIGHT_DECAY * (1 - progress) * self.work / max(self.rounds, 1) / self._decay_work)
        gathering, climbing = self._updates[1 - side]
        plays = []
        for batch, play in enumerate(self._plays[side]):
            first_game = (self.rounds * BATCHES + batch) * (BATCH_SIZE + 1)  # the odd step varies the rotation
            plays.append(partial(play, first_game, BATCH_SIZE, scale, entropy, lead_weight))
        step = partial(climbing, step_size(self._rate * (1 - progress), self.rounds), kept)
        for games, failed in zip(self._games, crew.run(plays, beside=(gathering, step)), strict=True):
            if failed >= 0:
                raise GameFailed(games.frame, self.seed, failed)
        self._count()

    def _count(self) -> None:
        """Add the round's work and games, and follow the size of its advantages."""
        design = self.problem.design
        choices, turns, games, squares = np.sum([tape.totals for tape in self._tapes], axis=0).tolist()
        ends = [tape.choices[tape.size[0]].tolist() for tape in self._tapes]
        rows, options = sum(end[0] for end in ends), sum(end[1] for end in ends)
        work = choices * (CHOICE_WORK + NUMBER_WORK * len(design.encoding.low)) + rows * ROW_WORK
        work += options * (1 + design.encoding.link_rows.shape[1]) * HEAD_WORK
        if self.problem.frozen:
            work *= 1 + (self.problem.match.seats - 1) / 3  # the others' forward passes
        step = len(self.weights) * WEIGHT_WORK + design.basis.nnz * ENTRY_WORK
        self.work += work + turns * self._turn_work + step + ROUND_WORK
        self.games += int(games)
        self.rounds += 1
        if choices:
            self._advantage_square += (squares / choices - self._advantage_square) / min(self.rounds, 20)
