"""Stops games at even moments, and plays each on many times from there to count who wins."""

from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.runtime.games import begin, counted, goes_on, is_over
from fairgame.engine.runtime.primitives import signed
from fairgame.engine.runtime.streams import mixed, start_streams
from fairgame.players.driver import Bots, Driver, driven_step
from fairgame.players.match import Match
from fairgame.players.stepping import Entry, Mark, Snapshot, empty_snapshot, halts, restore, save

PARTS = 40  # moment `k` of a game of `n` turns comes after `k * n // PARTS` of them


class Counts(NamedTuple):
    """What was seen of some games. A game that did not finish has 0 turns."""

    turns: Int64s
    wins: Int64s  # by game, moment, half of the playouts, and seat; after the seats come the playouts that nobody won


class Onlooker(Driver):
    """Watches games on one frame, so each thread has its own. Playouts start from the true state, secrets and all."""

    def __init__(self, match: Match) -> None:
        layout, remembers = match.layout, match.needs_solution
        super().__init__(match, layout.frame(match.seat_configs, Mode.RECORDED, match.rotate, 0, remembers))
        self.kept = empty_snapshot(self.frame)
        self.plain = plain = layout.frame(match.seat_configs, Mode.PLAIN, match.rotate, shared=self.frame)
        self.fixed = match.engine.interpreter(plain)
        if not match.is_open:  # nothing halts, so a whole playout is one call
            calls, build = self.bots.calls, match.engine.build
            self.entries[Entry.PLAYOUT] = ("play_on", plain)
            calls.slow[Entry.PLAYOUT] = self.fixed.callback(lambda: games.play_on(plain))
            calls.fast[Entry.PLAYOUT] = build.general("play_on") if build else calls.slow[Entry.PLAYOUT]

    def watch(self, seed: int, first: int, count: int, half: int) -> Counts:
        """Return the counts of some games from number `first`, with twice `half` playouts at each moment."""
        counts = Counts(np.zeros(count, np.int64), np.zeros((count, PARTS + 1, 2, self.match.seats + 1), np.int64))
        how = int(self.match.is_open), signed(seed)

        def work() -> None:
            _watch(self.frame, self.plain, self.bots, self.kept, *how, first, half, counts)

        def again() -> None:
            _watch(self.frame, self.plain, self.bots, self.kept, *how, self.game, half, counts)

        self.guarded(work, again)
        return counts

    def _raise_mistake(self) -> None:
        if self.fixed.error:
            raise self.fixed.error
        super()._raise_mistake()


@Kernel
def _watch(
    t: Frame, plain: Frame, bots: Bots, kept: Snapshot, is_open: int, seed: int, first: int, half: int, counts: Counts
) -> None:
    for index in range(len(counts.turns)):
        game, wins = first + index, counts.wins
        bots.calls.marks[Mark.CALLS], bots.calls.marks[Mark.GAME] = 0, game
        begin(t, seed, game)
        _play_until(t, bots, t.max_turns)
        if not is_over(t):
            continue
        length = counts.turns[index] = max(t.turns, 1)
        begin(t, seed, game)
        for moment in range(PARTS + 1):
            turn = moment * length // PARTS
            if moment and turn == (moment - 1) * length // PARTS:
                for part in range(2):
                    for seat in range(t.players + 1):
                        wins[index, moment, part, seat] = wins[index, moment - 1, part, seat]
                continue
            _play_until(t, bots, turn)
            over, turns, table_stream, player_stream = is_over(t), t.turns, t.table_stream, t.player_stream
            save(t, kept)
            for playout in range(2 * half):
                if not over:
                    start_streams(t, mixed(mixed(seed) ^ (game * (PARTS + 1) + moment)), playout)
                    if is_open:
                        _play_until(t, bots, t.max_turns)
                    else:
                        halts(plain, bots.calls, Entry.PLAYOUT)
                for seat in range(t.players):
                    wins[index, moment, playout & 1, seat] += (t.winners >> seat) & 1
                wins[index, moment, playout & 1, t.players] += t.winners == 0
                if not over:
                    restore(t, kept)
                    t.turns, t.table_stream, t.player_stream = turns, table_stream, player_stream


def _play_until(t: Frame, bots: Bots, turns: int) -> None:
    steps = 0
    while not t.begun or (goes_on(t) and t.turns < turns):
        driven_step(t, bots)
        steps = counted(t, steps)
