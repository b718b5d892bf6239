"""Finds the options that tie for best, and the situations that any optimal strategy can reach.

The solver's own strategy takes just one of several equal options.
"""

from dataclasses import replace

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.exact.best_play import BestPlay
from fairgame.exact.graph import concat_ranges
from fairgame.exact.induced_chain import induced_chain, reachable_nodes
from fairgame.exact.situations import Situations, action_values_of, reached_situations, situations_at
from fairgame.exact.solution import Solution

TIE_TOLERANCE = 1e-10  # as a share of the largest reward
MIN_SUPPORT_CHANCE = 0.01  # an option that an equilibrium takes more often than this counts as a best one
MIN_VISITS = 1e-6  # a situation with fewer expected visits counts as not reached
EXPLOITABILITY_MARGIN = 10  # a safety factor on an equilibrium's error


def optimal_entries(listed: Situations, best: BestPlay) -> Bools:
    """Return, for each option of each situation, whether it is as good as any other within the solver's error."""
    counts = np.diff(listed.first)
    if not len(counts):
        return np.zeros(0, bool)
    tolerance: Float64s | float = _tolerance(best)
    if best.exploitability is not None:  # an error in a whole game may all lie in one rare situation
        errors = EXPLOITABILITY_MARGIN * best.exploitability / np.maximum(listed.visits, MIN_VISITS)
        tolerance = tolerance + np.repeat(errors, counts)
    best_value = np.repeat(np.maximum.reduceat(listed.value, listed.first[:-1]), counts)
    return (listed.value >= best_value - tolerance) | (listed.chance > MIN_SUPPORT_CHANCE)


def optimal_situations(solution: Solution) -> tuple[Situations, Bools]:
    """Return the situations that any optimal strategy can reach, and a mask of the graph's actions known to be worse.

    Their `visits` mean something only for an equilibrium, which mixes equal options and says nothing of what it never
    reaches.
    """
    best = solution.best
    assert best is not None
    graph = best.graph
    if best.exploitability is not None:
        return reached_situations(solution), np.zeros(len(graph.option), bool)
    counts = np.diff(graph.first_action)
    if len(graph.info_state):
        optimal, weights = _optimal_with_secrets(solution, best, counts)
    else:
        mover_values = action_values_of(best) * np.repeat(best.arena.mover, counts)
        best_values = np.maximum.reduceat(mover_values, graph.first_action[:-1][counts > 0])
        optimal = mover_values >= np.repeat(best_values, counts[counts > 0]) - _tolerance(best)
        weights = np.ones(graph.size)
    nodes = reachable_nodes(graph, optimal + best.action_chances)
    return situations_at(best, nodes, weights[nodes]), ~optimal


def _optimal_with_secrets(solution: Solution, best: BestPlay, counts: Int32s) -> tuple[Bools, Float64s]:
    """Return a mask of the optimal actions of a single seat with secrets, and a weight for each node.

    The weights are the visits under uniform play. That is sound because the seat has perfect recall: its own earlier
    choices do not change the odds within a situation.
    """
    graph = best.graph
    chain, nodes = induced_chain(graph, 1 / np.repeat(counts, counts))
    valued = replace(best, action_values=action_values_of(best))
    all_situations = reached_situations(Solution(solution.match, graph, chain, best=valued, nodes=nodes))
    choice_nodes: Int64s = np.flatnonzero(graph.open_choice)
    situation = np.searchsorted(graph.info_state[all_situations.node], graph.info_state[choice_nodes])
    actions, option_counts = concat_ranges(graph.first_action, choice_nodes)
    entries = actions + np.repeat(all_situations.first[situation] - graph.first_action[choice_nodes], option_counts)
    optimal = np.ones(len(graph.option), bool)
    weights = np.zeros(graph.size)
    optimal[actions] = optimal_entries(all_situations, best)[entries]
    weights[nodes] = chain.visits
    return optimal, weights


def _tolerance(best: BestPlay) -> float:
    """Return the gap in value within which two options count as equal."""
    return TIE_TOLERANCE * (float(np.abs(best.arena.reward).max(initial=0.0)) or 1.0) + 2 * best.error
