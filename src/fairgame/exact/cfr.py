"""Solves a finite game with secrets by counterfactual regret minimisation (CFR), in sequence form.

It finds an equilibrium of two rivals, or the best response of a single seat. The graph becomes a sparse payoff matrix
over the two seats' sequences of choices, and CFR runs until best responses show that the exploitability is small. Small
games use predictive CFR+ (Farina, Kroer and Sandholm, 2021), which solves them almost exactly. Large ones use
discounted CFR (Brown and Sandholm, 2019), which is quicker there.
"""

from typing import Any, NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.concurrency import exclusively
from fairgame.engine.kernels import Kernel
from fairgame.errors import TooLarge
from fairgame.exact.graph import END, START, Graph, concat_ranges
from fairgame.exact.minimax import MAX, MIN, Arena
from fairgame.simulation.progress import progress

MAX_SMALL_SEQUENCES = 2000  # of both seats together, in a game that counts as small
MIN_ITERATIONS = 8  # also the fewest between two checks of the exploitability

# Exploitabilities, as shares of the range of the results.
SMALL_GAME_TARGET = 1e-7
LARGE_GAME_TARGET = 2e-5
MAX_EXPLOITABILITY = 2e-3  # still accepted when the work runs out

# The work of one iteration: for each entry of the matrix, for each sequence, and fixed.
ENTRY_WORK = 12
SEQUENCE_WORK = 100
ITERATION_WORK = 200_000


class Sequences(NamedTuple):
    """One seat's information sets, parents first. Set `k` has the sequences from `first[k]` up to `first[k + 1]`.

    `parent[k]` is the sequence that leads to set `k`. Sequence 0 is the empty one.
    """

    first: Int64s
    parent: Int64s


class Equilibrium:
    """Solves an acyclic arena on construction, or raises `TooLarge` if `max_work` is not enough.

    `action_chances` has the probability of each action, and `exploitability` what two best responses would gain
    together. `target` is the exploitability to stop at, as a share of the range of the results; 0 means the default.
    """

    def __init__(self, graph: Graph, arena: Arena, max_work: float, target: float = 0.0) -> None:
        self.sequence_of_action = np.zeros(len(graph.option), np.int64)
        self.seats, self.payoffs = self._sequence_form(graph, arena)
        self.shape = self.payoffs[0].shape
        self.scale = float(np.ptp(np.append(arena.reward, 0))) or 1.0
        self.work = 0.0
        self.exploitability = 0.0
        one_seat_chooses = 1 in self.shape
        strategies = self._best_responses() if one_seat_chooses else self._run_cfr(max_work, target)
        mover = np.repeat(arena.mover, np.diff(graph.first_action))
        self.action_chances = np.ones(len(mover))
        for side, strategy in zip((MAX, MIN), strategies, strict=True):
            self.action_chances[mover == side] = strategy[self.sequence_of_action[mover == side]]

    def _sequence_form(self, graph: Graph, arena: Arena) -> tuple[list[Sequences], list[Any]]:
        """Return each seat's sequences, and its sparse payoff matrix with a row for each of them."""
        with exclusively("import"):
            from scipy import sparse

        order = arena.sccs.order[::-1].copy()  # topological
        numbered = [self._number_sequences(graph, order[arena.mover[order] == side]) for side in (MAX, MIN)]
        last_sequence = np.zeros((graph.size, 2), np.int64)
        endings = int((graph.edges.target == END).sum())
        indices = np.zeros((2, endings), np.int64)
        weights = np.zeros(endings)
        _collect_payoffs(arena, order, self.sequence_of_action, last_sequence, np.zeros(graph.size), indices, weights)
        for index, (seat, representatives) in enumerate(numbered):
            seat.parent[:] = last_sequence[representatives, index]
        seats = [seat for seat, _ in numbered]
        matrix = sparse.csr_array((weights, (indices[0], indices[1])), tuple(int(seat.first[-1]) for seat in seats))
        return seats, [matrix, (-matrix.T).tocsr()]

    def _number_sequences(self, graph: Graph, nodes: Int32s) -> tuple[Sequences, Int32s]:
        """Group one seat's nodes into information sets, and fill in `sequence_of_action` for their actions.

        Return the seat's sequences, with `parent` still to be set, and one node of each information set.
        """
        _, earliest, info_set = np.unique(graph.info_state[nodes], return_index=True, return_inverse=True)
        representatives = nodes[np.sort(earliest)]
        rank = np.argsort(np.argsort(earliest))
        first = np.cumsum(np.append(1, np.diff(graph.first_action)[representatives])).astype(np.int64)
        actions, counts = concat_ranges(graph.first_action, nodes)
        offsets = first[rank[info_set]] - graph.first_action[nodes]
        self.sequence_of_action[actions] = actions + np.repeat(offsets, counts)
        return Sequences(first, parent=np.zeros(len(representatives), np.int64)), representatives

    def _best_responses(self) -> list[Float64s]:
        """Return both seats' strategies in a game where at most one of them has choices."""
        strategies = [np.ones(size) for size in self.shape]
        for me in (0, 1):
            _best_response(self.seats[me], self.payoffs[me] @ np.ones(self.shape[1 - me]), strategies[me])
        return strategies

    def _run_cfr(self, max_work: float, target: float) -> list[Float64s]:
        """Run CFR with alternating updates, and return the least exploitable pair of strategies that was checked."""
        regrets, strategies, plans, plan_sums = ([np.zeros(size) for size in self.shape] for _ in range(4))
        for seat, strategy, plan in zip(self.seats, strategies, plans, strict=True):
            _normalise(seat, strategy)
            _realisation_plan(seat, strategy, plan)
        iteration_work = 2 * ENTRY_WORK * self.payoffs[0].nnz + SEQUENCE_WORK * sum(self.shape) + ITERATION_WORK
        small = sum(self.shape) <= MAX_SMALL_SEQUENCES
        target = target or (SMALL_GAME_TARGET if small else LARGE_GAME_TARGET)
        best = strategies
        self.exploitability = np.inf
        iteration = 0
        next_check = MIN_ITERATIONS
        with progress("Finding the equilibrium", None, "rounds") as update:
            while self.exploitability > target * self.scale and (self.work < max_work or iteration < MIN_ITERATIONS):
                while iteration < next_check:
                    iteration += 1
                    weights = _regret_weights(iteration, predictive=small)
                    for me, seat in enumerate(self.seats):
                        _update_regrets(seat, self.payoffs[me] @ plans[1 - me], regrets[me], strategies[me], *weights)
                        _realisation_plan(seat, strategies[me], plans[me])
                        plan_sums[me] += plans[me] * float(iteration) ** 2
                    update(iteration)
                self.work = iteration * iteration_work
                next_check += max(next_check // 8, MIN_ITERATIONS)
                # The last iterate of predictive CFR+ can be better than the average.
                for pair in (plan_sums, strategies) if small else (plan_sums,):
                    candidate = [one.copy() for one in pair]
                    for seat, strategy in zip(self.seats, candidate, strict=True):
                        _normalise(seat, strategy)
                    if (exploitability := self._exploitability_of(candidate)) < self.exploitability:
                        best = candidate
                        self.exploitability = exploitability
        if self.exploitability > MAX_EXPLOITABILITY * self.scale:
            raise TooLarge(f"No equilibrium was found in time: a seat could still gain {self.exploitability:.2g}.")
        return best

    def _exploitability_of(self, strategies: list[Float64s]) -> float:
        """Return what the best responses to both strategies would gain together."""
        gain = 0.0
        for me, rival in ((0, 1), (1, 0)):
            plan = np.zeros(self.shape[me])
            _realisation_plan(self.seats[me], strategies[me], plan)
            gain += _best_response(self.seats[rival], self.payoffs[rival] @ plan, np.zeros(self.shape[rival]))
        return max(gain, 0.0)


def _regret_weights(iteration: int, predictive: bool) -> tuple[float, float, float]:
    """Return the last three arguments of `_update_regrets`, for predictive CFR+ or else for discounted CFR."""
    if predictive:
        return 1.0, 0.0, 1.0
    return 1 - 1 / (iteration**1.5 + 1), 0.5, 0.0


@Kernel
def _collect_payoffs(
    arena: Arena,
    order: Int32s,
    sequence_of_action: Int64s,
    last_sequence: Int64s,
    reach: Float64s,
    indices: Int64s,
    weights: Float64s,
) -> None:
    """Fill in an entry of the payoff matrix for each edge that ends the game: its `indices` and its weight.

    On the way, set each node's `reach` (its probability from chance alone) and both seats' `last_sequence` there.
    """
    edges = arena.edges
    count = 0
    reach[START] = 1.0
    for node in order:
        for action in range(arena.first_action[node], arena.first_action[node + 1]):
            max_sequence = sequence_of_action[action] if arena.mover[node] == MAX else last_sequence[node, 0]
            min_sequence = sequence_of_action[action] if arena.mover[node] == MIN else last_sequence[node, 1]
            for edge in range(edges.first[action], edges.first[action + 1]):
                target = edges.target[edge]
                chance = reach[node] * edges.chance[edges.label[edge]]
                if target == END:
                    indices[0, count] = max_sequence
                    indices[1, count] = min_sequence
                    weights[count] = chance * arena.reward[edges.label[edge]]
                    count += 1
                else:
                    last_sequence[target, 0] = max_sequence
                    last_sequence[target, 1] = min_sequence
                    reach[target] += chance


@Kernel
def _realisation_plan(seat: Sequences, strategy: Float64s, plan: Float64s) -> None:
    """Set `plan` to the probability of each whole sequence, given that of each choice in `strategy`."""
    plan[0] = 1.0
    for info_set in range(len(seat.parent)):
        for sequence in range(seat.first[info_set], seat.first[info_set + 1]):
            plan[sequence] = plan[seat.parent[info_set]] * strategy[sequence]


@Kernel
def _normalise(seat: Sequences, strategy: Float64s) -> None:
    """Turn weights into probabilities within each information set."""
    for info_set in range(len(seat.parent)):
        _normalise_range(strategy, seat.first[info_set], seat.first[info_set + 1])


def _normalise_range(strategy: Float64s, start: int, end: int) -> None:
    """Scale a range of weights to sum to 1, or make it uniform if all are 0."""
    total = 0.0
    for sequence in range(start, end):
        total += strategy[sequence]
    for sequence in range(start, end):
        strategy[sequence] = strategy[sequence] / total if total > 0.0 else 1.0 / (end - start)


@Kernel
def _update_regrets(
    seat: Sequences,
    utilities: Float64s,
    regrets: Float64s,
    strategy: Float64s,
    positive_discount: float,
    negative_discount: float,
    prediction: float,
) -> None:
    """Add one iteration's regrets, discount them by sign, and set `strategy` by regret matching.

    `prediction` is the weight with which this iteration's regrets are expected to recur. `utilities` is overwritten.
    """
    for info_set in range(len(seat.parent) - 1, -1, -1):
        start = seat.first[info_set]
        end = seat.first[info_set + 1]
        mean = 0.0
        for sequence in range(start, end):
            mean += strategy[sequence] * utilities[sequence]
        for sequence in range(start, end):
            regret = regrets[sequence] + utilities[sequence] - mean
            regrets[sequence] = regret * (positive_discount if regret > 0.0 else negative_discount)
            strategy[sequence] = max(regrets[sequence] + prediction * (utilities[sequence] - mean), 0.0)
        _normalise_range(strategy, start, end)
        utilities[seat.parent[info_set]] += mean


@Kernel
def _best_response(seat: Sequences, utilities: Float64s, strategy: Float64s) -> float:
    """Set `strategy` to the best choice in each information set, and return its value. `utilities` is overwritten."""
    for info_set in range(len(seat.parent) - 1, -1, -1):
        best = seat.first[info_set]
        for sequence in range(seat.first[info_set], seat.first[info_set + 1]):
            if utilities[sequence] > utilities[best]:
                best = sequence
            strategy[sequence] = 0.0
        strategy[best] = 1.0
        utilities[seat.parent[info_set]] += utilities[best]
    return float(utilities[0])
