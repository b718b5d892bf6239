"""The situations in which best play has a choice: how often each comes up, and what each option is worth there."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import SEATS, Mode
from fairgame.engine.runtime.scripts import Halted
from fairgame.exact.best_play import BestPlay
from fairgame.exact.graph import START, spans
from fairgame.exact.minimax import Arena, worth_of
from fairgame.exact.solution import Solution
from fairgame.players.state_keys import unpack
from fairgame.simulation.state_labels import Sight
from fairgame.simulation.trace import Happening, Narrator


@dataclass(frozen=True)
class Situations:
    """Those that best play reaches. Situation `k` has the entries from `first[k]` up to `first[k + 1]`.

    Without secrets a situation is a state and all that has happened in the step, so several may look alike. With them
    it is all that the seat remembers, and an option's worth is that of taking it once and then playing on as before.
    """

    seat: Int64s
    decision: Int64s
    visits: Float64s  # in a game, on average
    node: Int32s  # one node of the graph
    first: Int64s
    option: Int32s  # by entry, like the next two
    worth: Float64s  # to the seat that chooses: its share of the win, its chance to win together, or its mean score
    taken: Float64s


def situations(solution: Solution) -> Situations:
    """Return the situations of a solution in which `best` has a seat."""
    assert solution.best is not None
    return situations_at(solution.best, solution.nodes, solution.chain.visits)


def situations_at(best: BestPlay, nodes: Int32s, visits: Float64s) -> Situations:
    """Return the situations at some nodes of the graph, each of which is visited so often."""
    graph = best.graph
    nodes, visits = nodes[graph.asked[nodes] > 0], visits[graph.asked[nodes] > 0]
    _, earliest, group = np.unique(
        graph.knows[nodes] if len(graph.knows) else nodes, return_index=True, return_inverse=True
    )
    examples = nodes[earliest]
    own, counts = spans(graph.first_action, examples)
    first = np.append(0, np.cumsum(counts))
    actions, choices = spans(graph.first_action, nodes)
    entry = actions + np.repeat(first[group] - graph.first_action[nodes], choices)
    weight = np.repeat(np.maximum(visits, 1e-300), choices)
    totals = np.bincount(entry, weight * action_worths(best)[actions], len(own)) / np.bincount(entry, weight, len(own))
    worth = best.sides.own(totals + best.sides.endless, np.repeat(best.arena.mover[examples], counts))
    asked = graph.asked[examples].astype(np.int64) - 1
    often = np.bincount(group, visits, len(examples)).astype(float)
    return Situations(
        asked % SEATS, asked // SEATS**2, often, examples, first, graph.option[own], worth, best.taken[own]
    )


class Viewer:
    """Shows what the seat that chooses knows at a node."""

    def __init__(self, solution: Solution) -> None:
        assert solution.best is not None
        match, self.graph = solution.match, solution.best.graph
        self.frame = match.layout.frame(match.seat_configs, Mode.RECORDED, match.rotate)
        self.narrator = Narrator(match, self.frame, 0, 0)
        match.engine.interpreter(self.frame, self.narrator.watch)

    def view(self, node: int) -> tuple[list[Sight], list[Happening]]:
        """Return what it sees, and what has happened in the step so far. With secrets it does not know that."""
        unpack(self.frame, self.graph.nodes, node)
        games.clear_scratch(self.frame)
        games.forget(self.frame)
        self.narrator.open_step()
        with suppress(Halted):
            games.advance(self.frame)
        known = [] if self.narrator.match.layout.secrets else self.narrator.story.steps[-1].happenings
        return self.narrator.tabletop.view(self.frame.asked, untouched=True), known


def action_worths(best: BestPlay) -> Float64s:
    """Return what each action of the graph is worth, in the arena's rewards."""
    if best.worth is not None:
        return best.worth
    worth = np.zeros(len(best.taken))
    _follow(best.arena, best.taken, np.zeros(best.graph.size), worth)
    return worth


@Kernel
def _follow(arena: Arena, taken: Float64s, values: Float64s, worth: Float64s) -> None:
    """Value the actions of a graph that has no cycles."""
    for node in arena.parts.order[START:]:
        for action in range(arena.first_action[node], arena.first_action[node + 1]):
            worth[action] = worth_of(arena, values, action)
            values[node] += taken[action] * worth[action]
