"""The situations in which best play has a choice: how often each comes up, and what each option is worth there."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Numbers, Reals, Words
from fairgame.bots.positions import unpack
from fairgame.exact.best import BestPlay
from fairgame.exact.graphs import START, spans
from fairgame.exact.minimax import Arena, worth_of
from fairgame.exact.solutions import Solution
from fairgame.native.kernels import Kernel
from fairgame.native.runtime import games
from fairgame.native.runtime.frame import SEATS, Mode
from fairgame.native.runtime.scripts import Halted
from fairgame.simulation.stories import Happening, Narrator
from fairgame.simulation.tabletop import Sight


@dataclass(frozen=True)
class Situations:
    """Those that best play reaches. Situation `k` has the entries from `first[k]` up to `first[k + 1]`.

    Without secrets a situation is a state and all that has happened in the step, so several may look alike. With them
    it is all that the seat remembers, and an option's worth is that of taking it once and then playing on as before.
    """

    seat: Words
    decision: Words
    visits: Reals  # in a game, on average
    node: Numbers  # one node of the graph
    first: Words
    option: Numbers  # by entry, like the next two
    worth: Reals  # to the seat that chooses: its share of the win, its chance to win together, or its mean score
    taken: Reals


def situations(solution: Solution) -> Situations:
    """Return the situations of a solution in which `best` has a seat."""
    assert solution.best is not None
    return situations_at(solution.best, solution.nodes, solution.chain.visits)


def situations_at(best: BestPlay, nodes: Numbers, visits: Reals) -> Situations:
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
        self.frame = match.layout.frame(match.occupants, Mode.RECORDED, match.rotate)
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


def action_worths(best: BestPlay) -> Reals:
    """Return what each action of the graph is worth, in the arena's rewards."""
    if best.worth is not None:
        return best.worth
    worth = np.zeros(len(best.taken))
    _follow(best.arena, best.taken, np.zeros(best.graph.size), worth)
    return worth


@Kernel
def _follow(arena: Arena, taken: Reals, values: Reals, worth: Reals) -> None:
    """Value the actions of a graph that has no cycles."""
    for node in arena.parts.order[START:]:
        for action in range(arena.first_action[node], arena.first_action[node + 1]):
            worth[action] = worth_of(arena, values, action)
            values[node] += taken[action] * worth[action]
