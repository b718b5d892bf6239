"""Explores a match script by script, or with the branches of its loops merged where that is worth compiling for.

The states of a merged graph include the pauses within steps: see `runtime.resumption`.
"""

import numpy as np

from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Merging
from fairgame.engine.translation.source import Uncompilable
from fairgame.errors import TooLarge
from fairgame.exact import gauss_seidel
from fairgame.exact.budget import Budget
from fairgame.exact.explorer import Explorer
from fairgame.exact.graph import Effect, Graph
from fairgame.exact.graph_builder import Count
from fairgame.exact.scc import find_components
from fairgame.players.match import Match
from fairgame.simulation.cost_model import WORK_PER_SECOND

WASTEFUL_BRANCHES = 200  # for each node, above which a game that is not solved at once is tried merged
FIRST_MAX_LAPS = 32  # of loops with no fixed end; it is doubled until no step is likelier than the next to go on
NEGLIGIBLE_OVERRUN = 1e-16
COMPILING_FACTOR = 3  # compiling a game takes about so many times as long as specialising it


def explore(match: Match, budget: Budget, remembers: bool = False, unrolled: bool = False) -> Graph:
    """Return the graph of a match, or raise `BeyondSolver`.

    With `remembers`, a seat's memory is part of a state. With `unrolled`, no loop within a step makes a cycle.
    """
    plain = _started(Explorer(match, budget, remembers))
    if budget.merges is None:
        plain.run(should_stop=lambda: _is_wasteful(plain))
    if budget.merges or (budget.merges is None and _is_wasteful(plain)):
        try:
            return _merged_graph(plain, Merging.UNROLLED if unrolled else Merging.CYCLIC)
        except _NotMerged as reason:
            plain.advice = str(reason)
    plain.run()
    return plain.graph()


class _NotMerged(Exception):
    """Merging was not possible, or not enough. The text is advice for the designer, and may be empty."""


def _started(explorer: Explorer) -> Explorer:
    game_loop.reset(explorer.frame)
    explorer.may_count_states = True
    explorer.start(range(explorer.match.seats if explorer.match.rotate else 1))
    return explorer


def _is_wasteful(explorer: Explorer) -> bool:
    """Return whether steps have had to be cut short, or have many branches and more are to come."""
    counts = explorer.counts
    is_wide = counts[Count.BRANCHES] > WASTEFUL_BRANCHES * (counts[Count.NODE] - 1)
    return bool(counts[Count.CUTS] or (is_wide and not explorer.is_done))


def _merged_graph(plain: Explorer, merging: Merging) -> Graph:
    match, max_laps, spent = plain.match, FIRST_MAX_LAPS, 0.0
    try:
        _check_mergeable(plain)
        while True:
            explorer = Explorer(match, plain.budget, bool(plain.frame.remembers), merging)
            explorer.counts[[Count.MAX_LAPS, Count.KEEPS_TRAILS]] = max_laps, match.needs_solution
            _started(explorer).run()
            graph, spent = explorer.graph(), spent + explorer.work
            if not explorer.counts[Count.CUTS] or _greatest_overrun(graph) < NEGLIGIBLE_OVERRUN:
                return graph
            if spent > plain.budget.work or max_laps > plain.budget.states:
                raise TooLarge
            max_laps *= 2
    except Uncompilable as obstacle:
        raise _NotMerged(f"Its loops of chance cannot be merged, because {obstacle.reason}.") from None
    except TooLarge:
        raise _NotMerged(_what_is_in_the_way(explorer)) from None


def _check_mergeable(plain: Explorer) -> None:
    """Raise `_NotMerged` unless the match has loops whose merging is sound, and the budget pays for compiling them."""
    match, build = plain.match, plain.match.engine.build
    if not build:
        raise _NotMerged("Loops of chance are merged only in machine code, and this game runs in the interpreter.")
    if not match.program.merging_unit.loops:
        raise _NotMerged
    if plain.frame.rewinds or (plain.frame.has_policy and not match.layout.secrets):
        raise _NotMerged("Loops of chance are not merged for learned or under without=, which read the whole step.")
    if not plain.budget.merges and COMPILING_FACTOR * build.seconds_to_specialise * WORK_PER_SECOND > plain.budget.work:
        raise _NotMerged


def _greatest_overrun(graph: Graph) -> float:
    """Return the greatest probability, from the start of a step or from an open choice, of coming to a cut."""
    edges, labels = graph.edges_by_node(), graph.labels
    is_cut, is_paused = labels.flag(Effect.CUT), labels.flag(Effect.PAUSED)
    cut_next, overrun = np.empty(graph.size), np.zeros(graph.size)
    gauss_seidel.edge_means(edges, is_cut.astype(float), np.ones(graph.size), cut_next)
    gauss_seidel.solve_values(edges, find_components(edges), cut_next, overrun, is_paused)
    overrun[edges.target[is_paused[edges.label]]] = 0.0
    return float(overrun.max())


def _what_is_in_the_way(explorer: Explorer) -> str:
    """Name the variable that kept a loop from merging, or those that keep its situations apart."""
    unit, frame = explorer.match.program.merging_unit, explorer.frame
    if frame.obstacle:
        loop = unit.carried[frame.obstacle - 1]
        return (
            f"The loop on line {loop.line} cannot be merged, because of {loop.names[0]}. From one lap to the next,"
            " keep only numbers, and flat lists or arrays that are changed in place."
        )
    loop = unit.loops[frame.site]
    if not explorer.builder.trails.keys.size[0] or not loop.names:
        return ""
    return (
        f"The loop on line {loop.line} has a situation for each value of {' and '.join(loop.names)}."
        " Keep only what matters, such as a total or a count, or take sorted dice with table.dice."
    )
