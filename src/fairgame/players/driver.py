"""Plays games in which `best` or `search` has a seat."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.interpreter.interpreting import ONE_AT_A_TIME, Explained
from fairgame.engine.kernels import Kernel
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime import games
from fairgame.engine.runtime.choices import advise
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.runtime.games import MOST_STEPS, begin, counted, goes_on, write_row
from fairgame.engine.runtime.primitives import Failed, signed
from fairgame.engine.status import NeedsInterpreter
from fairgame.errors import RuleFileError, at_line
from fairgame.players.match import Match
from fairgame.players.mcts.determinize import HEAD, Determinizer, imagination
from fairgame.players.mcts.tree import Tree, empty_tree
from fairgame.players.mcts.uct import search
from fairgame.players.state_keys import Key, empty_key
from fairgame.players.stepping import Calls, Entry, Mark, Snapshot, answer, empty_snapshot, halts, restore, save
from fairgame.players.tabular_policy import TabularPolicy, best_option, no_choices


class Bots(NamedTuple):
    """All that the open seats play with."""

    calls: Calls
    origin: Snapshot
    choices: TabularPolicy
    key: Key
    mind: Determinizer
    tree: Tree


class Driver:
    """Drives one frame, so each thread has its own."""

    def __init__(self, match: Match, frame: Frame) -> None:
        self.match, self.frame, engine, layout = match, frame, match.engine, match.layout
        minds = [SeatConfig(PlayerKind.OPEN, barred=one.barred) for one in engine.seat_configs]
        dice = [player.rollout_player(match.game).seat_config(layout) for player in match.players]
        world = layout.frame(minds, Mode.RECORDED, match.rotate, frame.max_turns, remembers=True)
        playout = layout.frame(dice, Mode.PLAIN, match.rotate, frame.max_turns, shared=world)
        self.marks = np.zeros(len(Mark), np.int64)
        self.bots = Bots(
            Calls(np.zeros(len(Entry), np.int64), np.zeros(len(Entry), np.int64), self.marks),
            empty_snapshot(frame),
            match.choices if match.needs_solution else no_choices(),
            empty_key(layout.position_size),
            imagination(world, playout),
            empty_tree(world, max(player.playouts for player in match.players), match.for_score),
        )
        # A story watches the frame with an interpreter of its own, which must not hear the runs that halt.
        twin = layout.frame(
            engine.seat_configs, Mode.RECORDED, match.rotate, frame.max_turns, bool(frame.remembers), frame
        )
        self.real, self.imagined = engine.interpreter(twin), engine.interpreter(world)
        self.random = engine.interpreter(playout, seat_configs=dice)
        self.entries = {Entry.STEP: ("advance", frame)}
        slow = [self.real.advance_at, self.imagined.advance_at, self.random.callback(lambda: games.play_on(playout))]
        slow.append(self.random.callback(lambda: advise(playout)))
        self.bots.calls.slow[:] = [*slow, self.random.callback(self.random.redeal) * engine.redeals]
        self.bots.calls.fast[:] = self.bots.calls.slow
        if any(player.playouts for player in match.players):
            self.entries |= {Entry.IMAGINED_STEP: ("advance", world), Entry.PLAYOUT: ("play_on", playout)}
        if any(one.seat == PlayerKind.STRATEGY for one in dice):
            self.entries[Entry.ADVICE] = ("advise", playout)
        if engine.build:
            self.bots.calls.fast[Entry.REDEAL] = engine.redeals and engine.build.redeal()
            for entry, (name, _) in self.entries.items():
                self.bots.calls.fast[entry] = engine.build.general(name)

    def specialise(self, only_if_ready: bool) -> None:
        """Use faster code, made for these frames."""
        if build := self.match.engine.build:
            for entry, (name, frame) in self.entries.items():
                self.bots.calls.fast[entry] = build.special(name, frame, only_if_ready) or build.general(name)

    def stop(self) -> None:
        """End the work in hand, from another thread."""
        self.marks[Mark.STOP] = 1

    @property
    def game(self) -> int:
        """The number of the game in hand."""
        return int(self.marks[Mark.GAME])

    def play(self, seed: int, first: int, rows: Int64s) -> None:
        """Fill the rows with the games from number `first`."""
        self.guarded(
            lambda: _play_games(self.frame, self.bots, signed(seed), first, rows),
            lambda: _play_games(self.frame, self.bots, signed(seed), self.game, rows[:1]),
        )

    def settle(self) -> None:
        """Give the frame a script with the open seats' choices in its next step, which is yet to be run."""
        before = self.frame.memory.copy()

        def work() -> None:
            self.frame.memory[:], self.marks[Mark.CALLS] = before, 0
            _settle(self.frame, self.bots)

        self.guarded(work, work)

    def guarded(self, work: Callable[[], None], again: Callable[[], None]) -> None:
        """Do some work. If a call fails in machine code, do it again with that call made by the interpreter."""
        try:
            work()
        except Failed as failure:
            status = int(self.marks[Mark.STATUS])
            if self.marks[Mark.STOP]:
                raise KeyboardInterrupt from None
            self._raise_mistake()
            self.marks[Mark.SLOW_CALL] = self.marks[Mark.CALLS]
            with ONE_AT_A_TIME:
                try:
                    again()
                except Failed:
                    self._raise_mistake()
            self.match.engine.give_up(status)
            raise NeedsInterpreter from failure
        if self.marks[Mark.BLIND]:
            warnings.warn(
                "search sometimes found no world that agrees with what its seat sees, and chose with little to go on."
                " Check that redeal can deal any true state, and give a choice that follows much chance its own step.",
                stacklevel=1,
            )

    def _raise_mistake(self) -> None:
        if self.real.error:
            raise self.real.error
        if error := self.imagined.error or self.random.error:
            note = "search met this while imagining how the game might go on."
            raise Explained(f"{error}\n{note}") if isinstance(error, RuleFileError) else error
        if self.marks[Mark.CHANGED]:
            layout, word = self.match.layout, self.marks[Mark.CHANGED] - 1 - HEAD
            name = next((f'"{name}"' for name in layout.fields if word in layout.words_of(name)), "the course of play")
            raise self._at("redeal", f"redeal changed {name}, which the seat can see. It may fill in only the secrets.")
        if not self.marks[Mark.STATUS]:
            raise self._at("step", f"A turn is still going after {MOST_STEPS:,} steps. Is table.end_turn() missing?")

    def _at(self, part: str, message: str) -> Explained:
        code = self.match.game.functions[part].__code__
        return Explained(at_line(code.co_filename, code.co_firstlineno + 1, message))


@Kernel
def _play_games(t: Frame, bots: Bots, seed: int, first: int, rows: Int64s) -> None:
    for index in range(len(rows)):
        bots.calls.marks[Mark.CALLS], bots.calls.marks[Mark.GAME] = 0, first + index
        begin(t, seed, first + index)
        steps = 0
        while not t.begun or goes_on(t):
            driven_step(t, bots)
            steps = counted(t, steps)
        write_row(t, rows[index], 0)


@Kernel
def _settle(t: Frame, bots: Bots) -> None:
    streams = driven_step(t, bots)
    restore(t, bots.origin)
    t.table_stream, t.player_stream = streams


def driven_step(t: Frame, bots: Bots) -> tuple[int, int]:
    """Run a step to its end. Return the streams as its last run found them."""
    save(t, bots.origin)
    while True:
        streams = t.table_stream, t.player_stream
        if not halts(t, bots.calls, Entry.STEP):
            return streams
        answer(t, bots.origin, bot_choice(t, bots))


def bot_choice(t: Frame, bots: Bots) -> int:
    """Return the option that the player at a halted frame takes. Only `search` has a number of playouts."""
    if t.arguments[t.first_argument[t.player]]:
        return search(t, bots.origin, bots.mind, bots.tree, bots.calls)
    return best_option(t, bots.origin, bots.choices, bots.key)
