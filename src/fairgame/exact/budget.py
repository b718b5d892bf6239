"""How much the solver may explore, and what it says when that is not enough."""

from dataclasses import dataclass

import numpy as np

from fairgame.engine.runtime.frame import CORE, Mode
from fairgame.errors import TooLarge
from fairgame.exact.graph import START
from fairgame.players.intern_table import Pool
from fairgame.players.match import Match
from fairgame.players.state_keys import read_positions
from fairgame.simulation.cost_model import INTERPRETED, turn_cost

BRANCH_WORK = 400  # of one branch of a small game's step
USUAL_STATES, BRANCHES_A_STATE, WORDS_A_STATE = 5_000_000, 30, 24
MOST_ENTRIES = 2**31 - 2**24  # edges and words are numbered in 32 bits
SAMPLED_STATES = 2000


@dataclass(frozen=True)
class Budget:
    """A game whose state is large or whose step is slow gets fewer states or branches than these."""

    states: int = USUAL_STATES
    branches: int = 0  # 0 for so many a state
    exploitability: float = 0.0  # at which an equilibrium is good enough, against the range of results; 0 for the usual

    @staticmethod
    def of_work(work: float) -> "Budget":
        branches = max(int(work / BRANCH_WORK), 1)
        return Budget(min(max(branches // 5, 1), USUAL_STATES), branches)

    @property
    def work(self) -> float:
        return float(self.branches or BRANCHES_A_STATE * max(self.states, USUAL_STATES)) * BRANCH_WORK

    @property
    def words(self) -> int:
        return min(WORDS_A_STATE * max(self.states, USUAL_STATES), MOST_ENTRIES)


def branch_work(match: Match) -> float:
    """Return the work of running one branch and filing what it led to."""
    sizes = 12 * match.layout.position_size + 6 * match.layout.record_size
    turn = turn_cost(match)
    return 200 + sizes + turn if match.engine.build else INTERPRETED * (200 + turn)


def too_many_states(match: Match, nodes: Pool, costly: bool) -> TooLarge:
    """Return the refusal of a game that has more states than those found, which may be few if each is `costly`."""
    found = int(nodes.size[0])
    fields = ", ".join(f"{name} ({count})" for name, count in _varied_fields(match, nodes)[:4])
    culprits = f" The fields that vary most, with the values that each took in a sample of states: {fields}." * bool(
        fields
    )
    why = ", and each is large or can go many ways" * costly
    return TooLarge(
        f"{match.game.name} is too large to solve exactly: it has more than {found - 2:,} states{why}.{culprits}"
        " Try smaller rules, bound or drop any field that only counts, or raise --states."
        f" Simulation has no such limit: {match.command('simulate')}"
    )


def too_many_branches(match: Match, branches: int, endless: bool) -> TooLarge:
    """Return the refusal of a game in which a single step can go too many ways."""
    return TooLarge(
        f"{match.game.name} is too large to solve exactly: one step can go more than {branches:,} ways."
        + " If it has a loop of chance, such as rolling again on a tie, make each try a step." * endless
        + " Spread many dice over several steps. In place of a shuffle, take cards one by one with table.draw."
        f" Simulation has no such limit: {match.command('simulate')}"
    )


def _varied_fields(match: Match, nodes: Pool) -> list[tuple[str, str]]:
    layout = match.layout
    chosen = np.unique(np.linspace(START + 1, nodes.size[0] - 1, SAMPLED_STATES).astype(np.int64))
    positions = np.empty((len(chosen), layout.position_size), np.int64)
    read_positions(layout.frame(match.seat_configs, Mode.EXPLORED), nodes, chosen, positions)
    values = positions[:, len(CORE) - CORE["begun"] :]
    kept = [name for name, field in layout.fields.items() if not field.scratch]
    counts = {name: len({row.tobytes() for row in values[:, layout.words_of(name)]}) for name in kept}
    ranked = sorted((name for name in counts if counts[name] > 1), key=lambda name: -counts[name])
    return [(name, "always new" if counts[name] == len(chosen) else f"{counts[name]:,}") for name in ranked]
