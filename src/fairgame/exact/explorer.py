"""`Explorer` builds the graph of every state that a match can reach, and stops it from exceeding a budget."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Int64s
from fairgame.concurrency import cached_property
from fairgame.engine.kernels import idle_cores
from fairgame.engine.runtime.frame import Frame, Merging, Mode
from fairgame.engine.translation.source import Uncompilable
from fairgame.exact.branch_list import MAX_BRANCHES, USUAL_CELLS, list_length
from fairgame.exact.branches import SoFar, new_expander
from fairgame.exact.breadth_first import OWN_BRANCHES, add_start_node, run_branches
from fairgame.exact.budget import BRANCH_WORK, MAX_ENTRIES, Budget, branch_work, too_many_branches, too_many_states
from fairgame.exact.graph import EdgeLabels, Edges, Effect, Graph
from fairgame.exact.graph_builder import MAX_PENDING, Count, empty_builder
from fairgame.exact.look_ahead import LEAD, MAX_HELPERS, SLOTS, looking_ahead, new_ring, no_ring
from fairgame.exact.node_positions import replay
from fairgame.exact.state_count import has_far_more_states
from fairgame.players.intern_table import with_room
from fairgame.players.match import Match
from fairgame.players.trails import Backtracker, Trails, no_trails
from fairgame.simulation.cost_model import WORK_PER_SECOND
from fairgame.simulation.progress import progress

BATCH_SECONDS = 0.02  # in the kernel, between checks of the budget and of Ctrl-C
BLOCKS_PER_BATCH = 200  # at least, so that helpers can share a batch of slow steps
COPY_CHUNK = 1 << 20  # elements moved at a time when an array grows
TRIAL_SHARE = 0.05  # of the budget, after which a few games may show that the rest would be wasted
TRIAL_BRANCHES = 200_000  # after this many in one step, its size is extrapolated from the probability that they cover


class Explorer:
    """A breadth-first search from the position in `frame`. It runs the kernel in batches and grows its arrays."""

    def __init__(self, match: Match, budget: Budget, remembers: bool = False, merges: Merging = Merging.NONE) -> None:
        self.match = match
        self.budget = budget
        self.branch_work = branch_work(match, bool(merges))
        self.frame = self._new_frame(remembers, merges)
        self.expander = new_expander(match.layout.position_size)
        self.builder = empty_builder(Effect.RECORD + match.layout.record_size + match.layout.role_cells)
        self.branches = np.zeros(list_length(len(self.expander.key.int64s), self.builder.effect_size), np.int64)
        self.counts = self.builder.counts
        self.may_count_states = False  # from games, which is sound only if it starts where they do
        self.advice = ""  # what to tell the designer if one step has too many branches

    @property
    def is_done(self) -> bool:
        return bool(self.counts[Count.NODE] >= self.builder.nodes.size[0])

    def start(self, rotations: Sequence[int]) -> None:
        """Begin at the frame's position, in each rotation."""
        self.match.engine.warn_if_slow()
        self._grow_arrays()
        add_start_node(self.frame, self.expander, self.builder, self.branches, np.array(rotations, np.int64))

    def run(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Explore until no node is left, or until `should_stop` returns true after a batch."""
        with progress(f"Exploring {self.match.game.name}", None, "states") as update:
            while not self.is_done:
                self._run_batch()
                if should_stop():
                    return
                self._check_budget()
                update(int(self.builder.nodes.size[0]))

    def graph(self) -> Graph:
        """Return the finished graph. It shares the builder's arrays."""
        builder = self.builder
        nodes, actions, edges = self.counts[[Count.NODE, Count.ACTIONS, Count.EDGES]]
        rows = builder.labels.entries(3)
        numerator, denominator = (rows[:, column].copy().view(np.float64) for column in (0, 1))
        labels = EdgeLabels(
            numerator=numerator,
            denominator=np.maximum(denominator, 1),
            rational=denominator > 0,
            effect=rows[:, 2].copy(),
            effects=builder.effects.entries(builder.effect_size),
            seats=self.match.seats,
            role_cells=self.match.layout.role_cells,
        )
        # Only `best` looks up nodes by their keys, so other play can free the hash slots.
        keys = builder.nodes if self.match.needs_solution else builder.nodes._replace(slots=np.zeros(1, np.int64))
        return Graph(
            nodes=keys,
            first_action=builder.first_action[: nodes + 1],
            open_choice=builder.asked[:nodes],
            info_state=builder.info_state[:nodes],
            option=builder.option[:actions],
            edges=Edges(
                first=builder.first_edge[: actions + 1],
                target=builder.target[:edges],
                label=builder.label[:edges],
                chance=numerator / labels.denominator,
            ),
            labels=labels,
            work=self.work,
            trails=builder.trails if self.match.needs_solution else no_trails(),
        )

    @property
    def work(self) -> float:
        return float(self.counts[Count.BRANCHES]) * self.branch_work

    @property
    def _batch_size(self) -> int:
        return max(int(BATCH_SECONDS * WORK_PER_SECOND / self.branch_work), 1)

    def _new_frame(self, remembers: bool, merges: Merging = Merging.NONE) -> Frame:
        match = self.match
        return match.layout.frame(match.seat_configs, Mode.EXPLORED, match.rotate, remembers=remembers, merges=merges)

    def _run_batch(self) -> None:
        """Run a batch of branches, in machine code if the game has any.

        A branch that fails there is run again in the interpreter, which either raises the rule file's error or takes
        over for good.
        """
        build = self.match.engine.merging_build() if self.frame.merges else self.match.engine.build
        status = 0
        if build:
            early = self.work < build.seconds_to_specialise * WORK_PER_SECOND
            self.frame.advance_at = build.specialised_address("advance", self.frame, early) or build.general_address(
                "advance"
            )
            if not (status := self._run_branches(self._batch_size, may_have_help=True)):
                return
        if self.frame.merges:
            self._explain_merged_failure()
        interpreter = self.frame.code or self.match.engine.interpreter(self.frame)
        self.frame.advance_at = interpreter.advance_at
        if self._run_branches(1 if build else self._batch_size):
            raise interpreter.error or KeyboardInterrupt
        if build:
            self.match.engine.fall_back_to_interpreter(status)
            self.match.engine.warn_if_slow()
            self.branch_work = branch_work(self.match)

    def _run_branches(self, count: int, may_have_help: bool = False) -> int:
        """Run exactly so many branches, if there are as many. Return 0, or the status of one that failed.

        So the budget is checked at the same points however many helpers there are.
        """
        limit, status = int(self.counts[Count.BRANCHES]) + count, 0
        while not status and not self.is_done and self.counts[Count.BRANCHES] < limit:
            self._grow_arrays()
            frames = self._helper_frames() if may_have_help else []
            ring = new_ring(self._ring_lists, self._block_size) if frames else no_ring()
            with looking_ahead(frames, self.builder, ring):
                status = run_branches(self.frame, self.expander, self.builder, self.branches, ring, limit)
        return status

    def _helper_frames(self) -> list[Frame]:
        """Return a frame for each idle core, if the graph has outlasted a batch and enough nodes are waiting."""
        counts = self.counts
        if self.frame.merges or counts[Count.BRANCHES] < self._batch_size:
            return []
        if self.builder.nodes.size[0] - counts[Count.NODE] < 2 * LEAD * self._block_size:
            return []
        frames = [self._new_frame(bool(self.frame.remembers)) for _ in range(min(idle_cores(), MAX_HELPERS))]
        for frame in frames:
            frame.advance_at = self.frame.advance_at
        return frames

    @property
    def _block_size(self) -> int:
        """The nodes whose branches usually fill a helper's list, or a small part of a batch if that is fewer."""
        nodes, branches, cells = self.counts[[Count.NODE, Count.BRANCHES, Count.LISTED_CELLS]]
        return max(int(nodes * min(USUAL_CELLS / cells, self._batch_size / BLOCKS_PER_BATCH / branches)), 1)

    @cached_property
    def _ring_lists(self) -> Int64s:
        return np.empty((SLOTS, len(self.branches)), np.int64)

    def _explain_merged_failure(self) -> NoReturn:
        """Replay the branch that failed without its resume points, to raise the rule file's error. Else give up."""
        match, failed = self.match, self.frame
        node, script = Backtracker(self.builder.trails).script_to(int(self.counts[Count.NODE]))
        script += [failed.script[entry] for entry in range(failed.settled, failed.calls)]
        frame = self._new_frame(bool(failed.remembers))
        with match.engine.interpreter(frame).explaining():
            replay(frame, self.builder.nodes, node, script)
        raise Uncompilable("", 0, "machine code cannot follow one of its branches")

    def _grow_arrays(self) -> None:
        """Grow the builder's arrays so that the kernel has room to continue."""
        builder = self.builder
        counts = self.counts
        headroom = 4 * MAX_PENDING
        nodes, actions, edges = (int(counts[count]) + headroom for count in (Count.NODE, Count.ACTIONS, Count.EDGES))
        sizes = {"first_action": nodes, "asked": nodes, "first_edge": actions, "option": actions}
        sizes |= {"target": edges, "label": edges, "info_state": nodes if self.frame.remembers else 0}
        grown: dict[str, Any] = {name: _grown(getattr(builder, name), size) for name, size in sizes.items()}
        if self.frame.merges:
            keys = with_room(builder.trails.keys, headroom, OWN_BRANCHES * len(self.expander.key.int64s))
            grown["trails"] = Trails(keys, _grown(builder.trails.target, int(keys.size[0]) + headroom))
            grown["laps"] = _grown(builder.laps, int(builder.nodes.size[0]) + headroom)
        self.builder = builder._replace(
            nodes=with_room(builder.nodes, headroom, 2 * len(self.branches)),
            effects=with_room(builder.effects, 2 * MAX_BRANCHES, 2 * len(self.branches)),
            labels=with_room(builder.labels, 2 * MAX_PENDING, 6 * MAX_PENDING),
            **grown,
        )

    def _check_budget(self) -> None:
        """Raise `TooLarge` if the budget is exceeded, or if the current step or the states look set to exceed it."""
        builder = self.builder
        budget = self.budget
        node_branches = int(self.expander.so_far[SoFar.BRANCHES])
        has_cuts = bool(self.expander.so_far[SoFar.CUTS])
        hopeless = has_cuts or node_branches * self.branch_work > 100 * self.expander.covered[0] * budget.work
        out_of_work = self.work > budget.work and not self.is_done
        long_step = node_branches * self.branch_work > TRIAL_BRANCHES * BRANCH_WORK
        if (long_step and hopeless) or (out_of_work and 10 * node_branches > self.counts[Count.BRANCHES]):
            raise too_many_branches(self.match, node_branches, self.advice)
        pools = builder.nodes, builder.effects, builder.labels, builder.trails.keys
        int64s = sum(int(pool.starts[pool.size[0]]) for pool in pools)
        edges = int(self.counts[Count.EDGES])
        states = int(builder.nodes.size[0]) - 2  # without `END` and `START`
        out_of_room = states > budget.states or int64s > budget.max_int64s or edges > MAX_ENTRIES
        if out_of_work or out_of_room:
            raise too_many_states(self.match, builder.nodes, states, budget)
        past_trial = max(self.work / budget.work, states / budget.states) > TRIAL_SHARE
        if self.may_count_states and past_trial and not self.is_done:
            self.may_count_states = False
            affordable = min(budget.states, int(budget.work / self.branch_work))
            if has_far_more_states(self.match, affordable):
                raise too_many_states(self.match, builder.nodes, affordable, budget)


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array if it has `size` elements, and else a longer one with its contents.

    The old array shrinks while it is copied, so that nothing is held twice. There must be no view of it.
    """
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    for start in reversed(range(0, len(array), COPY_CHUNK)):
        longer[start : len(array)] = array[start:]
        array.resize(start, refcheck=False)
    return longer
