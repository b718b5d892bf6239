"""Works out how `best` plays a match, by the method that fits it."""

import weakref
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairgame.arrays import Float64s
from fairgame.engine.engine import Program
from fairgame.engine.runtime.frame import SEATS
from fairgame.errors import BeyondSolver
from fairgame.exact.budget import Budget
from fairgame.exact.cfr import Equilibrium
from fairgame.exact.explorer import explore
from fairgame.exact.graph import Effect, Graph, spans
from fairgame.exact.minimax import Arena, Minimax
from fairgame.exact.objective import Sides, no_best, no_constant_sum, sides_of, try_sides
from fairgame.exact.scc import components
from fairgame.players.match import Match
from fairgame.players.tabular_policy import TabularPolicy, pool_of

MOST_ERROR = 1e-6  # against the largest result
KEPT = 2
_recent: "weakref.WeakKeyDictionary[Program, dict[object, BestPlay]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class BestPlay:
    """The chance that each action of a graph is `taken`. The value that best play maximises is within `error`."""

    graph: Graph
    sides: Sides
    arena: Arena
    taken: Float64s
    error: float
    work: float
    exploitability: float | None = None  # of an equilibrium
    worth: Float64s | None = None  # of each action, in the arena's rewards, where there are no secrets

    @cached_property
    def choices(self) -> TabularPolicy:
        graph = self.graph
        if not len(graph.knows):
            return TabularPolicy(graph.nodes, graph.first_action, graph.option, self.taken)
        nodes = np.flatnonzero(graph.asked)
        memories, examples = np.unique(graph.knows[nodes], return_index=True)
        actions, counts = spans(graph.first_action, nodes[examples])
        first = np.append(0, np.cumsum(counts)).astype(np.int32)
        return TabularPolicy(pool_of(memories), first, graph.option[actions], self.taken[actions])


def plan(match: Match) -> TabularPolicy:
    """Return the table that `best` plays a simulation from."""
    return best_play(match, Budget()).choices


def best_play(match: Match, budget: Budget) -> BestPlay:
    """Return best play for the seats that have `best`, or raise `BeyondSolver`. The latest answers are kept."""
    recent, key = _recent.setdefault(match.program, {}), match.identity
    found = recent.pop(key, None) or _solved(match, budget)
    for old in list(recent)[: len(recent) + 1 - KEPT]:
        del recent[old]
    recent[key] = found
    return found


def _solved(match: Match, budget: Budget) -> BestPlay:
    try_sides(match)
    graph = _explored(match, budget, remembers=False)
    sides, arena = _arena(match, graph)
    secrets, cyclic = bool(match.layout.secrets) and graph.asked.any(), has_cycles(graph, arena)
    if cyclic and not sides.endless_fits:
        raise no_constant_sum(match)
    if cyclic and secrets:
        raise no_best(match, f"{match.game.name} has secrets and no bound on its length, so best play is out of reach.")
    if secrets:
        graph = _explored(match, budget, remembers=True)
        sides, arena = _arena(match, graph)
    try:
        return _with_secrets(graph, sides, arena, budget) if secrets else _in_the_open(graph, sides, arena)
    except BeyondSolver as reason:
        raise no_best(match, str(reason), type(reason)) from None


def _explored(match: Match, budget: Budget, remembers: bool) -> Graph:
    try:
        return explore(match, budget, remembers)
    except BeyondSolver as reason:
        growing = " A score that can grow for ever has no best play." * match.for_score
        histories = " With secrets, each history that a seat can remember is a state." * remembers
        raise no_best(
            match, f"{str(reason).partition(' Simulation has')[0]}{histories}{growing}", type(reason)
        ) from None


def _arena(match: Match, graph: Graph) -> tuple[Sides, Arena]:
    sides, reward = sides_of(match, graph.labels), np.zeros(len(graph.labels))
    reward[graph.labels.flag(Effect.OVER)] = sides.totals - sides.endless
    mover = sides.signs(SEATS).astype(np.int8)[(graph.asked - 1) // SEATS % SEATS] * (graph.asked > 0)
    return sides, Arena(graph.first_action, graph.edges, components(graph.edges_by_node()), mover, reward)


def has_cycles(graph: Graph, arena: Arena) -> bool:
    """Say whether play can come back to a state."""
    if len(arena.parts.closed) < graph.size:
        return True
    edges = graph.edges_by_node()
    return bool((edges.target == np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(edges.first))).any())


def _in_the_open(graph: Graph, sides: Sides, arena: Arena) -> BestPlay:
    found = Minimax(graph, arena).run()
    if found.error > MOST_ERROR * found.scale:
        raise BeyondSolver("The bounds on best play did not meet. Try --play search.")
    taken = np.zeros(len(graph.option))
    taken[found.policy[1:]] = 1.0
    return BestPlay(graph, sides, arena, taken, found.error, 3 * graph.work, worth=found.worth)


def _with_secrets(graph: Graph, sides: Sides, arena: Arena, budget: Budget) -> BestPlay:
    found = Equilibrium(graph, arena, budget.work / 2, budget.exploitability)
    gap = found.exploitability if sides.second else None
    return BestPlay(graph, sides, arena, found.taken, found.exploitability, graph.work + found.work, gap)
