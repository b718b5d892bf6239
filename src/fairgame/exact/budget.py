"""Limits on how much the solver may explore, and the errors for a game that exceeds them."""

from dataclasses import dataclass

import numpy as np

from fairgame.engine.runtime.frame import CORE
from fairgame.errors import TooLarge
from fairgame.exact.graph import START
from fairgame.exact.node_positions import positions_at
from fairgame.players.intern_table import InternTable
from fairgame.players.match import Match
from fairgame.simulation.cost_model import INTERPRETER_SLOWDOWN, turn_cost

BRANCH_WORK = 400  # the cost of one branch of a small game's step, in the units of `cost_model`
MERGED_BRANCH_WORK = 1000  # the cost of resuming a step and running one lap of a loop
DEFAULT_STATES = 5_000_000
BRANCHES_PER_STATE = 30  # allowed on average
INT64S_PER_STATE = 24  # of storage in the intern tables, allowed on average
MAX_ENTRIES = 2**31 - 2**24  # edges and the intern tables' storage have 32-bit indices
SAMPLED_STATES = 2000  # inspected to name the fields that make a game too large


@dataclass(frozen=True)
class Budget:
    """The solver's limits. A game with a large state or a slow step gets fewer states or branches than these."""

    states: int = DEFAULT_STATES
    branches: int = 0  # 0 for `BRANCHES_PER_STATE` times the states
    exploitability: float = 0.0  # the target of an equilibrium, as a share of the range of results; 0 for the default
    merges: bool | None = None  # whether loops within a step are merged; None for where that pays

    @staticmethod
    def of_work(work: float) -> "Budget":
        """Return the budget that allows about this much work."""
        branches = max(int(work / BRANCH_WORK), 1)
        return Budget(min(max(branches // 5, 1), DEFAULT_STATES), branches)

    @property
    def work(self) -> float:
        """The most work that exploring may take."""
        return float(self.branches or BRANCHES_PER_STATE * max(self.states, DEFAULT_STATES)) * BRANCH_WORK

    @property
    def max_int64s(self) -> int:
        """The most storage that the intern tables of nodes, effects and labels may take together."""
        return min(INT64S_PER_STATE * max(self.states, DEFAULT_STATES), MAX_ENTRIES)


def branch_work(match: Match, merges: bool = False) -> float:
    """Return the estimated work of running one branch and recording its edge."""
    copying = 12 * match.layout.position_size + 6 * match.layout.record_size
    turn = MERGED_BRANCH_WORK + copying if merges else turn_cost(match)
    return 200 + copying + turn if match.engine.build else INTERPRETER_SLOWDOWN * (200 + turn)


def too_many_states(match: Match, nodes: InternTable, states: int, budget: Budget) -> TooLarge:
    """Return the error for a game with more than so many states, of which `nodes` were found."""
    why = ", and each is large or can go many ways" if states < budget.states / 2 else ""
    message = f"{match.game.name} is too large to solve exactly: it has more than {states:,} states{why}."
    if fields := ", ".join(f"{name} ({count})" for name, count in _most_varied_fields(match, nodes)[:4]):
        message += f" The fields that vary most, with the values that each took in a sample of states: {fields}."
    return TooLarge(
        f"{message} Try smaller rules, bound or drop any field that only counts, or raise --states."
        f" Simulation has no such limit: {match.command('simulate')}"
    )


def too_many_branches(match: Match, branches: int, advice: str) -> TooLarge:
    """Return the error for a step with too many branches. `advice` says what kept its loops from merging."""
    advice = advice or (
        "In place of a shuffle, take cards with table.draw or table.deal. For the total of very many dice, add up"
        " table.roll in a loop, since table.dice has a branch for each combination."
    )
    return TooLarge(
        f"{match.game.name} is too large to solve exactly: one step can go more than {branches:,} ways. {advice}"
        f" Simulation has no such limit: {match.command('simulate')}"
    )


def _most_varied_fields(match: Match, nodes: InternTable) -> list[tuple[str, str]]:
    """Return the fields that vary in a sample of nodes, most varied first, each with its count of values as text."""
    layout = match.layout
    sample = np.unique(np.linspace(START + 1, nodes.size[0] - 1, SAMPLED_STATES).astype(np.int64))
    positions = positions_at(match, nodes, sample)
    values = positions[:, len(CORE) - CORE["begun"] :]
    lasting = [name for name, field in layout.fields.items() if not field.scratch]
    counts = {name: len({row.tobytes() for row in values[:, layout.flat_indices(name)]}) for name in lasting}
    ranked = sorted((name for name in counts if counts[name] > 1), key=lambda name: -counts[name])
    return [(name, "always new" if counts[name] == len(sample) else f"{counts[name]:,}") for name in ranked]
