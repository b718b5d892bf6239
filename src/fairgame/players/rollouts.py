"""Counts the winners of many rollouts from evenly spaced moments of a game, to estimate win chances along it."""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.runtime.game_loop import begin, count_step, is_over, is_running
from fairgame.engine.runtime.primitives import wrap_int64
from fairgame.engine.runtime.rng import mix64, start_streams
from fairgame.players.driver import Bots, Driver, begin_game, drive_step
from fairgame.players.match import Match
from fairgame.players.stepping import Entry, Snapshot, empty_snapshot, restore, run_entry, save

# A game is cut into so many intervals: moment `k` of a game of `n` turns comes after `k * n // GAME_INTERVALS` turns.
GAME_INTERVALS = 40


class RolloutCounts(NamedTuple):
    """The results of the rollouts in some games."""

    turns: Int64s  # by game; 0 if it did not finish
    wins: Int64s  # by game, moment, half of the rollouts, and seat. A last column counts the rollouts that nobody won


class RolloutDriver(Driver):
    """A driver that also rolls out. Rollouts start from the true state, secrets included, with the match's players."""

    def __init__(self, match: Match) -> None:
        layout = match.layout
        frame = layout.frame(match.seat_configs, Mode.RECORDED, match.rotate, remembers=match.needs_solution)
        super().__init__(match, frame)
        self._checkpoint = empty_snapshot(frame)
        self._plain = plain = layout.frame(match.seat_configs, Mode.PLAIN, match.rotate, shared=frame)
        self._plain_interpreter = match.engine.interpreter(plain)
        if not match.is_open:  # nothing halts, so a whole rollout is one call
            dispatch, build = self.bots.dispatch, match.engine.build
            self.entries[Entry.ROLLOUT] = ("play_on", plain)
            dispatch.interpreted[Entry.ROLLOUT] = self._plain_interpreter.callback(lambda: game_loop.play_on(plain))
            dispatch.compiled[Entry.ROLLOUT] = (
                build.general_address("play_on") if build else dispatch.interpreted[Entry.ROLLOUT]
            )

    def count_wins(self, seed: int, first: int, count: int, half: int) -> RolloutCounts:
        """Return the counts of `count` games from number `first`, with twice `half` rollouts at each moment."""
        counts = RolloutCounts(
            turns=np.zeros(count, np.int64),
            wins=np.zeros((count, GAME_INTERVALS + 1, 2, self.match.seats + 1), np.int64),
        )
        is_open = int(self.match.is_open)

        def count_from(game: int) -> None:
            _count_wins(
                self.frame, self._plain, self.bots, self._checkpoint, is_open, wrap_int64(seed), game, half, counts
            )

        self.run_kernel(lambda: count_from(first), reproduce=lambda: count_from(self.game))
        return counts

    def _raise_if_explained(self) -> None:
        if self._plain_interpreter.error:
            raise self._plain_interpreter.error
        super()._raise_if_explained()


@Kernel
def _count_wins(
    frame: Frame,
    plain: Frame,
    bots: Bots,
    checkpoint: Snapshot,
    is_open: int,
    seed: int,
    first: int,
    half: int,
    counts: RolloutCounts,
) -> None:
    """Play each game twice: once to learn its length, and again to stop at each moment and roll out from there."""
    wins = counts.wins
    for index in range(len(counts.turns)):
        game = first + index
        begin_game(frame, bots, seed, game)
        _play_until(frame, bots, frame.max_turns)
        if not is_over(frame):
            continue
        length = counts.turns[index] = max(frame.turns, 1)
        begin(frame, seed, game)
        for moment in range(GAME_INTERVALS + 1):
            turn = moment * length // GAME_INTERVALS
            if (
                moment and turn == (moment - 1) * length // GAME_INTERVALS
            ):  # in a short game, several moments share a turn
                for part in range(2):
                    for seat in range(frame.players + 1):
                        wins[index, moment, part, seat] = wins[index, moment - 1, part, seat]
                continue
            _play_until(frame, bots, turn)
            over = is_over(frame)
            turns = frame.turns
            streams = frame.table_stream, frame.player_stream
            save(frame, checkpoint)
            for rollout in range(2 * half):
                if not over:
                    start_streams(frame, mix64(mix64(seed) ^ (game * (GAME_INTERVALS + 1) + moment)), rollout)
                    if is_open:
                        _play_until(frame, bots, frame.max_turns)
                    else:
                        frame.scripted = 0
                        run_entry(plain, bots.dispatch, Entry.ROLLOUT)
                for seat in range(frame.players):
                    wins[index, moment, rollout & 1, seat] += (frame.winners >> seat) & 1
                wins[index, moment, rollout & 1, frame.players] += frame.winners == 0
                if not over:
                    restore(frame, checkpoint)
                    frame.turns = turns
                    frame.table_stream, frame.player_stream = streams


def _play_until(frame: Frame, bots: Bots, turns: int) -> None:
    """Play through the setup, and on until the game has had that many turns or has ended."""
    steps = 0
    while not frame.begun or (is_running(frame) and frame.turns < turns):
        drive_step(frame, bots)
        steps = count_step(frame, steps)
