"""The situations that any best play can reach. The solver follows one of several equal options; this follows all."""

from dataclasses import replace

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.exact.best_play import BestPlay
from fairgame.exact.graph import spans
from fairgame.exact.policies import chain_under, reached
from fairgame.exact.situations import Situations, action_worths, situations, situations_at
from fairgame.exact.solution import Solution

EQUAL = 1e-10  # against the largest result
MIXED = 0.01  # an equilibrium takes only best options this often
SELDOM, DOUBT = 1e-6, 10


def best_entries(found: Situations, best: BestPlay) -> Bools:
    """Say of each option in each situation whether it is as good as any, as far as the solver can tell."""
    counts = np.diff(found.first)
    if not len(counts):
        return np.zeros(0, bool)
    slack: Float64s | float = _slack(best)
    if best.exploitability is not None:  # an error in a whole game may all lie in one rare situation
        slack = slack + np.repeat(DOUBT * best.exploitability / np.maximum(found.visits, SELDOM), counts)
    top = np.repeat(np.maximum.reduceat(found.worth, found.first[:-1]), counts)
    return (found.worth >= top - slack) | (found.taken > MIXED)


def good_situations(solution: Solution) -> tuple[Situations, Bools]:
    """Return all that best play can reach, and which actions of the whole graph are known to be worse than another.

    Only in an equilibrium, which mixes equal options and says nothing of what it never reaches, do `visits` count.
    """
    best = solution.best
    assert best is not None
    graph = best.graph
    if best.exploitability is not None:
        return situations(solution), np.zeros(len(graph.option), bool)
    counts = np.diff(graph.first_action)
    if len(graph.knows):
        equal, weights = _equal_with_secrets(solution, best, counts)
    else:
        own = action_worths(best) * np.repeat(best.arena.mover, counts)
        top = np.maximum.reduceat(own, graph.first_action[:-1][counts > 0])
        equal, weights = own >= np.repeat(top, counts[counts > 0]) - _slack(best), np.ones(graph.size)
    nodes = reached(graph, equal + best.taken)
    return situations_at(best, nodes, weights[nodes]), ~equal


def _equal_with_secrets(solution: Solution, best: BestPlay, counts: Int32s) -> tuple[Bools, Float64s]:
    """A seat remembers its own choices, so how it came to a situation does not change its odds there."""
    graph = best.graph
    chain, nodes = chain_under(graph, 1 / np.repeat(counts, counts))
    everywhere = situations(Solution(solution.match, graph, chain, replace(best, worth=action_worths(best)), nodes))
    asked: Int64s = np.flatnonzero(graph.asked)
    situation = np.searchsorted(graph.knows[everywhere.node], graph.knows[asked])
    actions, choices = spans(graph.first_action, asked)
    entries = actions + np.repeat(everywhere.first[situation] - graph.first_action[asked], choices)
    equal, weights = np.ones(len(graph.option), bool), np.zeros(graph.size)
    equal[actions], weights[nodes] = best_entries(everywhere, best)[entries], chain.visits
    return equal, weights


def _slack(best: BestPlay) -> float:
    return EQUAL * (float(np.abs(best.arena.reward).max(initial=0.0)) or 1.0) + 2 * best.error
