"""The game loop for a match whose step halts: it runs each step, and asks a bot (`best` or `search`) at each halt."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Int64s
from fairgame.engine.interpreter.interpreter import INTERPRETER_LOCK, ExplainedError
from fairgame.engine.kernels import Kernel
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.choices import advise
from fairgame.engine.runtime.frame import Frame, Mode, PlayerKind
from fairgame.engine.runtime.game_loop import MAX_STEPS_PER_TURN, begin, count_step, is_running, write_row
from fairgame.engine.runtime.primitives import StatusError, call_policy, wrap_int64
from fairgame.engine.status import NeedsInterpreter
from fairgame.errors import RuleFileError, at_line
from fairgame.players.match import Match
from fairgame.players.mcts.determinize import HEADER_SIZE, Determinizer, empty_determinizer
from fairgame.players.mcts.tree import Tree, empty_tree
from fairgame.players.mcts.uct import search
from fairgame.players.network.policy import PolicyTable
from fairgame.players.state_keys import KeyBuffer, empty_key_buffer
from fairgame.players.stepping import (
    Dispatch,
    Entry,
    Signal,
    Snapshot,
    answer,
    empty_snapshot,
    restore,
    run_entry,
    save,
)
from fairgame.players.tabular_policy import TabularPolicy, best_option, empty_policy


class Bots(NamedTuple):
    """All that the kernels need to make the choices of the seats that halt."""

    dispatch: Dispatch
    origin: Snapshot  # the start of the current step
    policy: TabularPolicy
    key: KeyBuffer  # a buffer for look-ups in the policy
    search_entry: int  # for `call_policy`. The search is slow to compile, so all kernels share one copy, if any


class SearchParts(NamedTuple):
    """All that the search needs."""

    dispatch: Dispatch
    origin: Snapshot
    sampler: Determinizer
    tree: Tree


class Driver:
    """Plays games on one frame, so each thread needs its own driver."""

    def __init__(self, match: Match, frame: Frame) -> None:
        self.match = match
        self.frame = frame
        engine, layout = match.engine, match.layout
        all_open = [SeatConfig(PlayerKind.OPEN, barred=one.barred) for one in engine.seat_configs]
        rollout_seats = match.rollout_configs
        world = layout.frame(all_open, Mode.RECORDED, match.rotate, frame.max_turns, remembers=True)
        rollout = layout.frame(rollout_seats, Mode.PLAIN, match.rotate, frame.max_turns, shared=world, is_rollout=True)
        max_playouts = max(player.playouts for player in match.players)
        self.signals = np.zeros(len(Signal), np.int64)
        dispatch = Dispatch(np.zeros(len(Entry), np.int64), np.zeros(len(Entry), np.int64), self.signals)
        origin = empty_snapshot(frame)
        self.tree = empty_tree(world, max_playouts, match.for_score)
        parts = SearchParts(dispatch, origin, empty_determinizer(world, rollout), self.tree)
        self._search = PolicyTable(frame, [(_search, parts) if max_playouts else None])
        self.bots = Bots(
            dispatch=dispatch,
            origin=origin,
            policy=match.best_policy if match.needs_solution else empty_policy(),
            key=empty_key_buffer(layout.position_size),
            search_entry=self._search.address,
        )

        # A trace watches the frame through an interpreter of its own, and must not record the runs that halt. So those
        # go through a second frame on the same memory.
        alias = layout.frame(
            engine.seat_configs, Mode.RECORDED, match.rotate, frame.max_turns, bool(frame.remembers), shared=frame
        )
        self._real_interpreter = engine.interpreter(alias)
        self._world_interpreter = engine.interpreter(world)
        self._rollout_interpreter = engine.interpreter(rollout, seat_configs=rollout_seats)
        callback = self._rollout_interpreter.callback
        dispatch.interpreted[Entry.STEP] = self._real_interpreter.advance_at
        dispatch.interpreted[Entry.SIMULATED_STEP] = self._world_interpreter.advance_at
        dispatch.interpreted[Entry.ROLLOUT] = callback(lambda: game_loop.play_on(rollout))
        dispatch.interpreted[Entry.ADVICE] = callback(lambda: advise(rollout))
        if engine.redeals:
            dispatch.interpreted[Entry.REDEAL] = callback(self._rollout_interpreter.redeal)
        dispatch.compiled[:] = dispatch.interpreted

        # Only the entry points that these players use are compiled. Each has a name in the build, and a frame.
        self.entries = {Entry.STEP: ("advance", frame)}
        if max_playouts:
            self.entries |= {Entry.SIMULATED_STEP: ("advance", world), Entry.ROLLOUT: ("play_on", rollout)}
        if any(one.kind != PlayerKind.RANDOM for one in rollout_seats):
            self.entries[Entry.ADVICE] = ("advise", rollout)
        if engine.build:
            if engine.redeals:
                dispatch.compiled[Entry.REDEAL] = engine.build.redeal()
            for entry, (name, _) in self.entries.items():
                dispatch.compiled[entry] = engine.build.general_address(name)

    def specialise(self, only_if_ready: bool) -> None:
        """Switch to machine code that is specialised to these frames. With `only_if_ready`, compile nothing new."""
        if build := self.match.engine.build:
            for entry, (name, frame) in self.entries.items():
                self.bots.dispatch.compiled[entry] = build.specialised_address(
                    name, frame, only_if_ready
                ) or build.general_address(name)

    def stop(self) -> None:
        """Cancel the running kernel. This is called from another thread."""
        self.signals[Signal.STOP] = 1

    @property
    def game(self) -> int:
        """The number of the game that is being played, or that failed."""
        return int(self.signals[Signal.GAME])

    def play(self, seed: int, first: int, rows: Int64s) -> None:
        """Fill the rows with the games from number `first`."""
        self.run_kernel(
            lambda: _play_games(self.frame, self.bots, wrap_int64(seed), first, rows),
            reproduce=lambda: _play_games(self.frame, self.bots, wrap_int64(seed), self.game, rows[:1]),
        )

    def script_next_step(self) -> None:
        """Make the bots' choices for the frame's next step and leave them in its script, with the step yet to run."""
        before = self.frame.memory.copy()

        def work() -> None:
            self.frame.memory[:] = before
            self.signals[Signal.CALL_COUNT] = 0
            _script_next_step(self.frame, self.bots)

        self.run_kernel(work, reproduce=work)

    def run_kernel(self, work: Callable[[], None], reproduce: Callable[[], None]) -> None:
        """Run `work`, and turn a failure of the game's code into an error that explains it.

        Machine code gives only a status. So `reproduce` plays up to the same call, which this time the interpreter
        makes. If that finds no fault in the rules, the machine code is dropped and `NeedsInterpreter` is raised.
        """
        try:
            work()
        except StatusError as failure:
            status = int(self.signals[Signal.STATUS])
            if self.signals[Signal.STOP]:
                raise KeyboardInterrupt from None
            self._raise_if_explained()
            self.signals[Signal.INTERPRETED_CALL] = self.signals[Signal.CALL_COUNT]
            with INTERPRETER_LOCK:
                try:
                    reproduce()
                except StatusError:
                    self._raise_if_explained()
            self.match.engine.fall_back_to_interpreter(status)
            raise NeedsInterpreter from failure
        if self.signals[Signal.SAMPLING_FAILURES]:
            warnings.warn(
                "search sometimes found no world that agrees with what its seat sees, and chose with little to go on."
                " Check that redeal can deal any true state, and give a choice that follows much chance its own step.",
                stacklevel=1,
            )

    def _raise_if_explained(self) -> None:
        """Raise the fault in the rules behind the latest failure, if it is known."""
        if self._real_interpreter.error:
            raise self._real_interpreter.error
        if error := self._world_interpreter.error or self._rollout_interpreter.error:
            note = "search met this while imagining how the game might go on."
            raise ExplainedError(f"{error}\n{note}") if isinstance(error, RuleFileError) else error
        if self.signals[Signal.REDEAL_CHANGED]:
            layout = self.match.layout
            cell = self.signals[Signal.REDEAL_CHANGED] - 1 - HEADER_SIZE
            name = next(
                (f'"{name}"' for name in layout.fields if cell in layout.flat_indices(name)), "the course of play"
            )
            message = f"redeal changed {name}, which the seat can see. It may fill in only the secrets."
            raise self._error_in("redeal", message)
        if not self.signals[Signal.STATUS]:  # no call failed, so it was the kernel's own count of steps
            message = f"A turn is still going after {MAX_STEPS_PER_TURN:,} steps. Is table.end_turn() missing?"
            raise self._error_in("step", message)

    def _error_in(self, function: str, message: str) -> ExplainedError:
        """Return an error that points at the `def` line of one of the rule file's functions."""
        code = self.match.game.functions[function].__code__
        return ExplainedError(at_line(code.co_filename, code.co_firstlineno + 1, message))


@Kernel
def _play_games(frame: Frame, bots: Bots, seed: int, first: int, rows: Int64s) -> None:
    for index in range(len(rows)):
        begin_game(frame, bots, seed, first + index)
        steps = 0
        while not frame.begun or is_running(frame):
            drive_step(frame, bots)
            steps = count_step(frame, steps)
        write_row(frame, rows[index], 0)


@Kernel
def _script_next_step(frame: Frame, bots: Bots) -> None:
    streams = drive_step(frame, bots)
    restore(frame, bots.origin)
    frame.table_stream, frame.player_stream = streams


def begin_game(frame: Frame, bots: Bots, seed: int, game: int) -> None:
    """Start a numbered game, and signal which it is, so that a failure in it can be reproduced."""
    bots.dispatch.signals[Signal.CALL_COUNT] = 0
    bots.dispatch.signals[Signal.GAME] = game
    begin(frame, seed, game)


def drive_step(frame: Frame, bots: Bots) -> tuple[int, int]:
    """Run a step to its end, answering each halt. Return the random streams as they were before its last run."""
    save(frame, bots.origin)
    while True:
        streams = frame.table_stream, frame.player_stream
        if not run_entry(frame, bots.dispatch, Entry.STEP):
            return streams
        answer(frame, bots.origin, bot_choice(frame, bots))


def bot_choice(frame: Frame, bots: Bots) -> int:
    """Return the option that the player at a halted frame takes: by search if it has playouts, else from the table."""
    playouts = frame.arguments[frame.first_argument[frame.player]]
    if not playouts:
        return best_option(frame, bots.origin, bots.policy, bots.key)
    if status := call_policy(bots.search_entry, frame):
        raise StatusError(status)
    return frame.advice


@Kernel
def _search(frame: Frame, parts: SearchParts) -> None:
    frame.advice = search(frame, parts.origin, parts.sampler, parts.tree, parts.dispatch)
