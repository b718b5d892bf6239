"""Finds every state that a match can reach, within a budget."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.exact.branches import plant, run_branches
from fairgame.exact.budget import MOST_ENTRIES, Budget, branch_work, too_many_branches, too_many_states
from fairgame.exact.graph import EdgeLabels, Edges, Graph
from fairgame.exact.graph_builder import MERGED, QUEUED, Count, empty_draft
from fairgame.players.intern_table import with_room
from fairgame.players.match import Match
from fairgame.simulation.cost_model import WORK_A_SECOND
from fairgame.simulation.progress import progress

BATCH_SECONDS = 0.02
MOVED_AT_ONCE = 1 << 20
TRIAL_BRANCHES = 200_000  # after this many in one step, its size is judged by the chance that they cover


def explore(match: Match, budget: Budget, remembers: bool = False) -> Graph:
    """Return the graph of a match, or raise `BeyondSolver`."""
    explorer = Explorer(match, budget, remembers)
    games.reset(explorer.frame)
    explorer.run(range(match.seats if match.rotate else 1))
    return explorer.graph()


class Explorer:
    """Explores from the position that its frame is in."""

    def __init__(self, match: Match, budget: Budget, remembers: bool = False) -> None:
        self.match, self.budget, self.branch_work = match, budget, branch_work(match)
        self.frame: Frame = match.layout.frame(match.seat_configs, Mode.EXPLORED, match.rotate, remembers=remembers)
        self.draft = empty_draft(match.layout.position_size, match.layout.record_size + match.layout.role_cells)
        self.counts = self.draft.counts

    def run(self, shifts: Sequence[int], enough: Callable[[], bool] = lambda: False) -> None:
        """Explore until nothing is left, or until `enough` says so."""
        self.match.engine.warn_if_slow()
        self._make_room()
        plant(self.frame, self.draft, np.array(shifts, np.int64))
        with progress(f"Exploring {self.match.game.name}", None, "states") as update:
            while self.counts[Count.NODE] < self.draft.nodes.size[0] and not enough():
                self._make_room()
                self._run_batch()
                self._check_budget()
                update(int(self.draft.nodes.size[0]))

    def graph(self) -> Graph:
        draft, (nodes, actions, edges) = self.draft, self.counts[[Count.NODE, Count.ACTIONS, Count.EDGES]]
        rows = draft.labels.entries(3)
        above, below = (rows[:, column].copy().view(np.float64) for column in (0, 1))
        effects = draft.effects.entries(len(draft.effect))
        labels = EdgeLabels(
            above,
            np.maximum(below, 1),
            below > 0,
            rows[:, 2].copy(),
            effects,
            self.match.seats,
            self.match.layout.role_cells,
        )
        links = Edges(draft.first_edge[: actions + 1], draft.target[:edges], draft.label[:edges], above / labels.below)
        by_node = draft.first_action[: nodes + 1], draft.asked[:nodes], draft.knows[:nodes]
        # Only `best` looks up nodes by their keys, so other play can spare the slots.
        keys = draft.nodes if self.match.is_open else draft.nodes._replace(slots=np.zeros(1, np.int64))
        return Graph(keys, *by_node, draft.option[:actions], links, labels, self._work)

    @property
    def _work(self) -> float:
        return float(self.counts[Count.BRANCHES]) * self.branch_work

    def _run_batch(self) -> None:
        build, status = self.match.engine.build, 0
        most = max(int(BATCH_SECONDS * WORK_A_SECOND / self.branch_work), 1)
        if build:
            early = self._work < build.seconds_to_specialise * WORK_A_SECOND
            self.frame.advance_at = build.special("advance", self.frame, early) or build.general("advance")
            if not (status := run_branches(self.frame, self.draft, most)):
                return
        interpreter = self.frame.code or self.match.engine.interpreter(self.frame)
        self.frame.advance_at = interpreter.advance_at
        if run_branches(self.frame, self.draft, 1 if build else most):
            raise interpreter.error or KeyboardInterrupt
        if build:
            self.match.engine.give_up(status)
            self.match.engine.warn_if_slow()
            self.branch_work = branch_work(self.match)

    def _make_room(self) -> None:
        draft, counts, room = self.draft, self.counts, 4 * MERGED
        nodes, actions, edges = (int(counts[count]) + room for count in (Count.NODE, Count.ACTIONS, Count.EDGES))
        sizes = {"first_action": nodes, "asked": nodes, "first_edge": actions, "option": actions}
        sizes |= {"target": edges, "label": edges, "knows": nodes * self.frame.remembers}
        longer: dict[str, Any] = {name: _grown(getattr(draft, name), size) for name, size in sizes.items()}
        self.draft = draft._replace(
            nodes=with_room(draft.nodes, room, 8 * len(draft.key.words)),
            effects=with_room(draft.effects, 3 * QUEUED, 3 * QUEUED * len(draft.effect)),
            labels=with_room(draft.labels, 2 * MERGED, 6 * MERGED),
            **longer,
        )

    def _check_budget(self) -> None:
        draft, budget = self.draft, self.budget
        here, cuts = int(self.counts[Count.NODE_BRANCHES]), bool(self.counts[Count.NODE_CUTS])
        hopeless = cuts or here * self.branch_work > 100 * draft.covered[0] * budget.work
        spent = self._work > budget.work and self.counts[Count.NODE] < draft.nodes.size[0]
        long_step = here * self.branch_work > TRIAL_BRANCHES * 400
        if (long_step and hopeless) or (spent and 10 * here > self.counts[Count.BRANCHES]):
            raise too_many_branches(self.match, here, cuts)
        words = sum(int(pool.starts[pool.size[0]]) for pool in (draft.nodes, draft.effects, draft.labels))
        edges = int(self.counts[Count.EDGES])
        if spent or draft.nodes.size[0] - 2 > budget.states or words > budget.words or edges > MOST_ENTRIES:
            raise too_many_states(self.match, draft.nodes, costly=int(draft.nodes.size[0]) < budget.states / 2)


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, or move it into a longer one. It shrinks as it is moved, so that nothing is held twice.

    There must be no view of it.
    """
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    for start in reversed(range(0, len(array), MOVED_AT_ONCE)):
        longer[start : len(array)] = array[start:]
        array.resize(start, refcheck=False)
    return longer
