"""Watches a policy play: what it takes when it can, and what it gains by parting from a strategy.

A *pick* is an option in the game's words. It is the card, where an option takes whichever card lies in a slot.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.runtime.primitives import try_call
from fairgame.learning.features import Design
from fairgame.learning.games import (
    POLICY_SEAT,
    build_with,
    explaining_failures,
    play_payoffs,
    prepare_games,
    seat_choosers,
)
from fairgame.learning.trainer import TrainedPlayer
from fairgame.players.match import Match
from fairgame.players.network.observation import list_legal, read_view
from fairgame.players.network.policy import Policy, choose_by_policy, draw_option


class Phase(IntEnum):
    """The first choice of a game, and then all choices by the third of a typical game in which they come."""

    OPENING = 0
    EARLY = 1
    MIDDLE = 2
    LATE = 3


class Pick(NamedTuple):
    decision: int
    name: str


class Picks(NamedTuple):
    """Numbers the picks: first the options of all decisions, and then each decision's cards."""

    first_card: Int64s  # by decision, or -1
    numbers: Int64s  # this and the next are scratch space
    options: Int32s


class Counter(NamedTuple):
    """Counts how often each pick is legal and taken, by `Phase`."""

    policy: Policy
    picks: Picks
    turns: int  # of a typical game
    legal: Int64s
    taken: Int64s
    opened: Int64s  # one flag, for the game in hand


class Hybrid(NamedTuple):
    """Follows a strategy, except where the policy would take one of the `trusted` picks."""

    policy: Policy
    picks: Picks
    strategy_frame: Frame  # on the same memory, with the strategy in every seat
    advise: int  # the address of the code that asks it
    trusted: Int64s
    parted: Int64s  # how often the two differ, by the policy's pick and the strategy's


@dataclass(frozen=True)
class PickCounts:
    """How often each of the `picks` was legal and was taken, by `Phase` and pick."""

    picks: list[Pick]
    legal: Int64s
    taken: Int64s


def count_picks(player: TrainedPlayer, turns: int, seed: int, games: int) -> PickCounts:
    """Count the picks in some games between copies of a player."""
    match = player.problem.match
    names, picks = _list_picks(match, player.problem.design)
    legal, taken = np.zeros((2, len(Phase), len(names)), np.int64)
    counter = Counter(player.policy, picks, turns, legal, taken, np.zeros(1, np.int64))
    table = prepare_games(match, player.problem.max_turns)
    seat_choosers(table, [(_choose_and_count, counter)])
    with explaining_failures(match):
        for game in range(games):
            counter.opened[0] = 0
            play_payoffs(table, seed, 1, first=game)
    return PickCounts(names, legal, taken)


class Parting:
    """Plays one hybrid of a player and a strategy at a table of that strategy. With no rivals, every seat is one."""

    def __init__(self, player: TrainedPlayer, strategy: SeatConfig) -> None:
        match = self._match = player.problem.match
        self.picks, picks = _list_picks(match, player.problem.design)
        self._configs = [strategy] * match.seats
        rivals = None if match.has_no_rivals else self._configs[1:]
        self._games = prepare_games(match, player.problem.max_turns, rivals)
        frame = match.layout.frame(self._configs, Mode.PLAIN, shared=self._games.frame)
        advise = build_with(match, self._configs).general_address("advise")
        count = len(self.picks)
        self._hybrid = Hybrid(
            player.policy, picks, frame, advise, np.zeros(count, np.int64), np.zeros((count, count), np.int64)
        )
        seat_choosers(self._games, [(_choose_as_hybrid, self._hybrid), *[None] * len(rivals or ())])

    def play(self, trusted: Sequence[int], seed: int, games: int) -> tuple[Float64s, Int64s]:
        """Return the hybrid's payoff in each game, and how often the policy and the strategy parted, by their picks."""
        self._hybrid.trusted[:] = self._hybrid.parted[:] = 0
        self._hybrid.trusted[list(trusted)] = 1
        with explaining_failures(self._match, self._configs):
            return play_payoffs(self._games, seed, games), self._hybrid.parted.copy()


def payoffs_against(
    player: TrainedPlayer, policy: Policy, rival: Policy | SeatConfig, seed: int, games: int
) -> Float64s:
    """Return a policy's payoff in each game, taking each seat among copies of a rival. With no rivals it has all."""
    match = player.problem.match
    configs = [POLICY_SEAT if isinstance(rival, Policy) else rival] * match.seats
    table = prepare_games(match, match.game.max_turns, None if match.has_no_rivals else configs[1:])
    others = [] if match.has_no_rivals else [(choose_by_policy, rival) if isinstance(rival, Policy) else None]
    seat_choosers(table, [(choose_by_policy, policy), *others])
    with explaining_failures(match, configs):
        return play_payoffs(table, seed, games)


def _list_picks(match: Match, design: Design) -> tuple[list[Pick], Picks]:
    option_names = match.layout.option_names
    picks = [Pick(decision, name) for decision, names in enumerate(option_names) for name in names]
    first_card = np.full(len(option_names), -1)
    for decision, names in design.card_names.items():
        first_card[decision] = len(picks)
        picks += [Pick(decision, name) for name in names]
    options = np.zeros(max(map(len, option_names)), np.int32)
    return picks, Picks(first_card, np.zeros(len(design.encoding.low), np.int64), options)


def _pick_of(t: Frame, policy: Policy, picks: Picks, option: int) -> int:
    """Return the pick that an option stands for. `picks.numbers` must hold the view."""
    encoding = policy.encoding
    place = int(encoding.first_option[t.decision] + option)
    if picks.first_card[t.decision] < 0 or not encoding.link_rows[place, 0]:
        return place
    number = encoding.link_numbers[place, 0]
    card = min(max(picks.numbers[number], encoding.low[number]), encoding.high[number]) - encoding.low[number]
    return int(picks.first_card[t.decision] + card)


@Kernel
def _choose_and_count(t: Frame, counter: Counter) -> None:
    policy, picks = counter.policy, counter.picks
    option = draw_option(t, policy)
    read_view(t, policy.encoding.reader, picks.numbers)
    list_legal(t, picks.options)
    phase = Phase.EARLY + min(3 * t.turns // counter.turns, 2)
    opens = not counter.opened[0]
    counter.opened[0] = 1
    for place in range(t.choices):
        pick = _pick_of(t, policy, picks, picks.options[place])
        counter.legal[phase, pick] += 1
        counter.legal[Phase.OPENING, pick] += opens
    pick = _pick_of(t, policy, picks, option)
    counter.taken[phase, pick] += 1
    counter.taken[Phase.OPENING, pick] += opens
    t.advice = option


@Kernel
def _choose_as_hybrid(t: Frame, hybrid: Hybrid) -> None:
    policy, picks, player = hybrid.policy, hybrid.picks, t.player
    option = draw_option(t, policy)
    if try_call(hybrid.advise, hybrid.strategy_frame):
        t.advice = option  # the strategy fails in a position that only this hybrid reaches
    t.player = player
    if option != t.advice:
        read_view(t, policy.encoding.reader, picks.numbers)
        pick = _pick_of(t, policy, picks, option)
        hybrid.parted[pick, _pick_of(t, policy, picks, t.advice)] += 1
        if hybrid.trusted[pick]:
            t.advice = option
