"""Computes the strategy of the `best` player: by minimax, or by regret minimisation if the game has secrets."""

import weakref
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s
from fairgame.concurrency import RecentResults, cached_property
from fairgame.engine.engine import Program
from fairgame.engine.runtime.frame import SEAT_RADIX
from fairgame.errors import BeyondSolver
from fairgame.exact.budget import Budget
from fairgame.exact.cfr import Equilibrium
from fairgame.exact.exploration import explore
from fairgame.exact.graph import Effect, Graph, concat_ranges
from fairgame.exact.minimax import NEITHER, Arena, Minimax
from fairgame.exact.objective import Sides, best_play_error, check_sides_early, not_constant_sum_error, sides_of
from fairgame.exact.scc import find_components
from fairgame.players.match import Match
from fairgame.players.tabular_policy import TabularPolicy, intern_info_states
from fairgame.players.trails import no_trails

MAX_RELATIVE_ERROR = 1e-6  # of minimax values, as a share of the largest reward
CACHE_SIZE = 2  # results kept for each game; each holds a whole graph
_cache: "weakref.WeakKeyDictionary[Program, RecentResults[BestPlay]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class BestPlay:
    """An optimal strategy for the open choices of a graph."""

    graph: Graph
    sides: Sides
    arena: Arena
    action_chances: Float64s  # the probability of each action
    error: float  # a bound on the error of the value that best play maximises
    work: float  # what exploring and solving cost, in the units of `cost_model`
    exploitability: float | None = None  # set if the strategy is an equilibrium of two rivals with secrets
    action_values: Float64s | None = None  # each action's value in the arena's rewards; set if there are no secrets

    @cached_property
    def policy(self) -> TabularPolicy:
        """The strategy as a lookup table, keyed by node or, in a game with secrets, by information state."""
        graph = self.graph
        if not len(graph.info_state):
            return TabularPolicy(graph.nodes, graph.first_action, graph.option, self.action_chances, graph.trails)
        nodes = np.flatnonzero(graph.open_choice)
        info_states, representatives = np.unique(graph.info_state[nodes], return_index=True)
        actions, counts = concat_ranges(graph.first_action, nodes[representatives])
        first = np.append(0, np.cumsum(counts)).astype(np.int32)
        return TabularPolicy(
            intern_info_states(info_states), first, graph.option[actions], self.action_chances[actions], no_trails()
        )


def best_policy(match: Match) -> TabularPolicy:
    """Return the lookup table from which `best` plays in a simulation."""
    return best_play(match, Budget()).policy


def best_play(match: Match, budget: Budget) -> BestPlay:
    """Return the strategy of the seats that have `best`, or raise `BeyondSolver`. The latest results are cached."""
    cache = _cache.setdefault(match.program, RecentResults(CACHE_SIZE))
    return cache.get((match.identity, budget), lambda: _compute_best_play(match, budget))


def _compute_best_play(match: Match, budget: Budget) -> BestPlay:
    check_sides_early(match)
    graph = _explore_for_best(match, budget, remembers=False)
    sides, arena = _build_arena(match, graph)
    has_secrets = bool(match.layout.secrets) and graph.open_choice.any()
    cyclic = has_cycles(graph, arena)
    if cyclic and graph.trails.keys.size[0] and (has_secrets or not sides.endless_is_constant_sum):
        graph = _explore_for_best(match, budget, remembers=False, unrolled=True)  # the cycles may lie within steps
        sides, arena = _build_arena(match, graph)
        cyclic = has_cycles(graph, arena)
    if cyclic and not sides.endless_is_constant_sum:
        raise not_constant_sum_error(match)
    if cyclic and has_secrets:
        raise best_play_error(
            match, f"{match.game.name} has secrets and no bound on its length, so best play is out of reach."
        )
    if has_secrets:
        graph = _explore_for_best(match, budget, remembers=True, unrolled=True)
        sides, arena = _build_arena(match, graph)
    try:
        if has_secrets:
            return _by_cfr(graph, sides, arena, budget)
        return _by_minimax(graph, sides, arena)
    except BeyondSolver as reason:
        raise best_play_error(match, str(reason), type(reason)) from None


def _explore_for_best(match: Match, budget: Budget, remembers: bool, unrolled: bool = False) -> Graph:
    """Return the match's graph. A refusal is reworded to suggest `search`, since `best` cannot be simulated either."""
    try:
        return explore(match, budget, remembers, unrolled)
    except BeyondSolver as error:
        reason = str(error).partition(" Simulation has")[0]
        if remembers:
            reason += " With secrets, each history that a seat can remember is a state."
        if match.for_score:
            reason += " A score that can grow for ever has no best play."
        raise best_play_error(match, reason, type(error)) from None


def _build_arena(match: Match, graph: Graph) -> tuple[Sides, Arena]:
    """Return the opposing sides, and the graph as a zero-sum game between them."""
    sides = sides_of(match, graph.labels)
    reward = np.zeros(len(graph.labels))
    reward[graph.labels.flag(Effect.OVER)] = sides.totals - sides.endless
    player = (graph.open_choice - 1) // SEAT_RADIX % SEAT_RADIX
    mover = sides.signs(SEAT_RADIX).astype(np.int8)[player]
    mover[graph.open_choice == 0] = NEITHER
    sccs = find_components(graph.edges_by_node())
    return sides, Arena(first_action=graph.first_action, edges=graph.edges, sccs=sccs, mover=mover, reward=reward)


def has_cycles(graph: Graph, arena: Arena) -> bool:
    """Return whether play can revisit a state: through a component of several nodes, or a self-loop."""
    if len(arena.sccs.closed) < graph.size:
        return True
    edges = graph.edges_by_node()
    return bool((edges.target == np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(edges.first))).any())


def _by_minimax(graph: Graph, sides: Sides, arena: Arena) -> BestPlay:
    minimax = Minimax(graph, arena).run()
    if minimax.error > MAX_RELATIVE_ERROR * minimax.scale:
        raise BeyondSolver("The bounds on best play did not meet. Try --play search.")
    taken = np.zeros(len(graph.option))
    taken[minimax.policy[1:]] = 1.0
    work = 3 * graph.work  # minimax is charged at twice the cost of exploring
    return BestPlay(
        graph, sides, arena, action_chances=taken, error=minimax.error, work=work, action_values=minimax.action_values
    )


def _by_cfr(graph: Graph, sides: Sides, arena: Arena, budget: Budget) -> BestPlay:
    equilibrium = Equilibrium(graph, arena, max_work=budget.work / 2, target=budget.exploitability)
    return BestPlay(
        graph,
        sides,
        arena,
        action_chances=equilibrium.action_chances,
        error=equilibrium.exploitability,
        work=graph.work + equilibrium.work,
        exploitability=equilibrium.exploitability if sides.second else None,
    )
