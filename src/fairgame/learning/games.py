"""Plays the games of a training run in machine code, with a kernel of our own in each seat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.build import Build
from fairgame.engine.interpreter.interpreter import INTERPRETER_LOCK
from fairgame.engine.kernels import Kernel
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.runtime.game_loop import is_over, play_games
from fairgame.engine.runtime.primitives import bit_count, try_call_with, wrap_int64
from fairgame.errors import CannotLearn, RuleFileError
from fairgame.players.match import Match
from fairgame.players.network.policy import Chooser, PolicyTable

GAMES_A_CALL = 256  # so that Ctrl-C is heard between calls
POLICY_SEAT = SeatConfig(PlayerKind.POLICY)


class Games(NamedTuple):
    """A frame with the code that plays on it. `entry` holds that code's address, and then the frame's three."""

    frame: Frame
    entry: Int64s
    row: Int64s  # room for one game's row
    for_score: int
    no_rivals: int


def prepare_games(match: Match, max_turns: int, rivals: Sequence[SeatConfig] | None = None, fast: bool = True) -> Games:
    """Return games with a `POLICY` in every seat, or else in one that rotates among some `rivals`.

    With `fast`, they are played by code that is specialised to them.
    """
    configs = [POLICY_SEAT] * match.seats if rivals is None else [POLICY_SEAT, *rivals]
    frame = match.layout.frame(configs, Mode.PLAIN, rivals is not None, max_turns, with_policies=False)
    build = build_with(match, configs)
    address = build.specialised_address("play_games", frame) if fast else build.general_address("play_games")
    row = np.zeros(match.layout.row_width, np.int64)
    return Games(frame, np.array([address, *frame.addresses]), row, int(match.for_score), int(match.has_no_rivals))


def build_with(match: Match, configs: Sequence[SeatConfig]) -> Build:
    """Return the machine code of a match's rules with these players' strategies, or raise `Uncompilable`."""
    strategies = tuple(sorted({config.strategy for config in configs if config.strategy >= 0}))
    return match.program.build(match.layout.schema, strategies)


def seat_choosers(games: Games, choosers: Sequence[Chooser | None]) -> PolicyTable:
    """Make these kernels choose for the players. The last serves any further players."""
    frame = games.frame
    frame.policies = PolicyTable(frame, [*choosers, *[choosers[-1]] * (frame.players - len(choosers))])
    frame.policy_table = frame.policies.address
    return frame.policies


def play_one(games: Games, seed: int, game: int) -> int:
    """Play a game, and return 0 or the status with which it failed."""
    entry = games.entry
    return try_call_with(entry[0], entry[1], entry[2], entry[3], seed, game, 1, games.row.ctypes.data)


def write_payoffs(games: Games, payoffs: Float64s) -> None:
    """Write what each seat got from the game just played, as `exact.objective.seat_payoffs` defines it."""
    t = games.frame
    mean_score = 0.0
    for seat in range(t.players):
        mean_score += t.scores[seat] / t.players
    for seat in range(t.players):
        if games.for_score:
            payoffs[seat] = mean_score if games.no_rivals else t.scores[seat]
        elif games.no_rivals:
            payoffs[seat] = 1.0 if t.winners and is_over(t) else 0.0
        elif t.winners:
            payoffs[seat] = ((t.winners >> seat) & 1) / bit_count(t.winners)
        else:
            payoffs[seat] = 1 / t.players


def play_payoffs(games: Games, seed: int, count: int, first: int = 0) -> Float64s:
    """Play some games, and return the first player's payoff in each."""
    results, payoffs = np.zeros(count), np.zeros(games.frame.players)
    for done in range(0, count, GAMES_A_CALL):
        failed = _play_payoffs(games, wrap_int64(seed), first + done, results[done : done + GAMES_A_CALL], payoffs)
        if failed >= 0:
            raise GameFailed(games.frame, wrap_int64(seed), failed)
    return results


@Kernel
def _play_payoffs(games: Games, seed: int, first: int, results: Float64s, payoffs: Float64s) -> int:
    for index in range(len(results)):
        if play_one(games, seed, first + index):
            return first + index
        write_payoffs(games, payoffs)
        results[index] = payoffs[games.frame.rotation]
    return -1


@contextmanager
def explaining_failures(match: Match, configs: Sequence[SeatConfig] = ()) -> Iterator[None]:
    """Turn a `GameFailed` into the mistake in the rule file, by playing that game again in the interpreter."""
    try:
        yield
    except GameFailed as failure:
        frame = failure.frame
        row = np.zeros(match.layout.row_width, np.int64).data
        try:
            with INTERPRETER_LOCK, match.engine.interpreter(frame, seat_configs=configs).explaining():
                play_games(frame, failure.seed, failure.game, 1, row)
        except RuleFileError as error:
            raise RuleFileError(
                f"{error}\nlearned met this in one of the games that it trains on."
            ) from error.__cause__
        raise too_slow(match, "some of its games cannot run as machine code") from None


def too_slow(match: Match, reason: str) -> CannotLearn:
    return CannotLearn(f"{match.game.name} is too slow to learn: {reason}. Use a strategy of the rule file, or search.")


class GameFailed(Exception):
    """Machine code stopped in game number `game`. Its frame can play that game again in the interpreter."""

    def __init__(self, frame: Frame, seed: int, game: int) -> None:
        self.frame, self.seed, self.game = frame, seed, game
