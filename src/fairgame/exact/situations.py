"""Lists the situations in which `best` has a choice, with how often each arises and the value of each option."""

from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.engine.runtime.frame import SEAT_RADIX, Mode
from fairgame.exact.best_play import BestPlay
from fairgame.exact.graph import START, concat_ranges
from fairgame.exact.minimax import Arena, action_value
from fairgame.exact.node_positions import replay
from fairgame.exact.solution import Solution
from fairgame.players.state_keys import unpack
from fairgame.players.trails import Backtracker
from fairgame.simulation.state_labels import LineView
from fairgame.simulation.trace import TableCall, Tracer


@dataclass(frozen=True)
class Situations:
    """A table of situations. Situation `k` has an entry for each option, from `first[k]` up to `first[k + 1]`.

    Without secrets a situation is a node: a state and all that has happened in the step, so several may look alike.
    With secrets it is an information set, and an option's value is that of taking it once and then playing on as
    before.
    """

    seat: Int64s
    decision: Int64s
    visits: Float64s  # expected in a game
    node: Int32s  # a representative node of the graph
    first: Int64s
    option: Int32s  # by entry, like the next two
    value: Float64s  # to the seat that chooses: its share of the win, its chance to win together, or its mean score
    chance: Float64s  # the probability that best play takes it


def reached_situations(solution: Solution) -> Situations:
    """Return the situations that a solution's best play reaches. `best` must have a seat."""
    assert solution.best is not None
    return situations_at(solution.best, solution.nodes, solution.chain.visits)


def situations_at(best: BestPlay, nodes: Int32s, visits: Float64s) -> Situations:
    """Return the situations at some nodes of the graph, given the expected visits to each of those nodes."""
    graph = best.graph
    has_choice = graph.open_choice[nodes] > 0
    nodes, visits = nodes[has_choice], visits[has_choice]
    keys = graph.info_state[nodes] if len(graph.info_state) else nodes
    _, earliest, situation = np.unique(keys, return_index=True, return_inverse=True)
    representatives = nodes[earliest]
    entry_actions, entry_counts = concat_ranges(graph.first_action, representatives)
    first = np.append(0, np.cumsum(entry_counts))

    # An entry's value is the mean over its situation's nodes, weighted by their visits.
    actions, action_counts = concat_ranges(graph.first_action, nodes)
    entry = actions + np.repeat(first[situation] - graph.first_action[nodes], action_counts)
    weights = np.repeat(np.maximum(visits, 1e-300), action_counts)
    weighted = np.bincount(entry, weights * action_values_of(best)[actions], len(entry_actions))
    values = weighted / np.bincount(entry, weights, len(entry_actions))
    signs = np.repeat(best.arena.mover[representatives], entry_counts)

    choice = graph.open_choice[representatives].astype(np.int64) - 1
    return Situations(
        seat=choice % SEAT_RADIX,
        decision=choice // SEAT_RADIX**2,
        visits=np.bincount(situation, visits, len(representatives)).astype(float),
        node=representatives,
        first=first,
        option=graph.option[entry_actions],
        value=best.sides.player_result(values + best.sides.endless, signs),
        chance=best.action_chances[entry_actions],
    )


class NodeViewer:
    """Replays a node's step in the interpreter, to show what the choosing seat knows there."""

    def __init__(self, solution: Solution) -> None:
        assert solution.best is not None
        match = solution.match
        self.graph = solution.best.graph
        self.frame = match.layout.frame(match.seat_configs, Mode.EXPLORED, match.rotate)
        self.backtracker = Backtracker(self.graph.trails)
        self.narrator = Tracer(match, self.frame, 0, 0)
        match.engine.interpreter(self.frame, self.narrator.watch)

    def view(self, node: int) -> tuple[list[LineView], list[TableCall]]:
        """Return what the seat sees, and what has happened in the step so far. With secrets the second is empty."""
        start, onward = self.backtracker.script_to(node)
        unpack(self.frame, self.graph.nodes, start)
        self.narrator.open_step()
        replay(self.frame, self.graph.nodes, start, onward)
        happenings = [] if self.narrator.match.layout.secrets else self.narrator.trace.steps[-1].happenings
        return self.narrator.labelled_state.view(self.frame.asked, untouched=True), happenings


def action_values_of(best: BestPlay) -> Float64s:
    """Return the value of each action of the graph under best play, in the arena's rewards."""
    if best.action_values is not None:
        return best.action_values
    action_values = np.zeros(len(best.action_chances))
    _evaluate_acyclic(best.arena, best.action_chances, np.zeros(best.graph.size), action_values)
    return action_values


@ShortLoopKernel
def _evaluate_acyclic(arena: Arena, action_chances: Float64s, values: Float64s, action_values: Float64s) -> None:
    """Fill in the values of the nodes and actions of a graph that has no cycles, by backward induction."""
    for node in arena.sccs.order[START:]:
        for action in range(arena.first_action[node], arena.first_action[node + 1]):
            action_values[action] = action_value(arena, values, action)
            values[node] += action_chances[action] * action_values[action]
