"""Compares machine code with the interpreter in every branch that the first thousands of games of seed 0 reach.

The build's marked copy plays the games, to find each step that is the first to take some branch. The real machine code
and the interpreter then both run that step from a snapshot, and must leave the same state, notes and random streams.
Every limit is a count, and the cache holds only what a search from nothing gives, so neither changes the verdict.
"""

import hashlib
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fairgame.concurrency import cached_property, exclusively
from fairgame.engine.build import Build
from fairgame.engine.cache import load_bytes, store_bytes
from fairgame.engine.engine import Engine
from fairgame.engine.interpreter.interpreter import Interpreter
from fairgame.engine.kernels import call_at
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import CORE, PLAN, Frame, Mode
from fairgame.engine.runtime.primitives import StatusError

Snapshot = NDArray[np.int64]  # a copy of a frame's memory

# Work is counted in nodes of the rule file's syntax tree that are run.
MAX_GAMES = 12_000  # these miss a branch that 1 game in 1,000 takes about once in 160,000 times
# A game that is too long for that many gets as many as this work buys: in a build's first match, and in later ones.
FIRST_SEARCH_WORK, LATER_SEARCH_WORK = 1.2e10, 2e9
MAX_INTERPRETED_WORK = 2e7
# A wrong operation can give the right value by luck. So the games are split into rounds, and each round compares every
# branch afresh, as long as the interpreter has done less than this work.
ROUNDS, MAX_REPEATED_WORK = 3, 200_000
# A sweep has thousands of matches of one build. After this many, a match gets only this share of the games, and only
# the branches that no match before it has reached are compared.
FULL_CHECKS, BRIEF_SHARE = 4, 0.04
MAX_STOPPED_GAMES = 10  # the search skips a game in which a guard fails, and ends after this many
MAX_BLOCK_GAMES, MAX_BLOCK_CELLS = 512, 500_000  # of the games that one call plays, and of their rows
STRIDE = 50  # the turns of a game that one call plays
AGREES, DIFFERS = b"+", b"-"  # a stored result is one of these, and then the marks


@dataclass
class History:
    """What the checks of one build have found so far."""

    plans: set[str] = field(default_factory=set)  # the hash of each plan that was checked
    compared: bytes = b""  # the marks of the branches that were compared
    agrees: bool = True  # one difference discredits the build for all later matches


_histories: "weakref.WeakKeyDictionary[Build, History]" = weakref.WeakKeyDictionary()


def branches_agree(engine: Engine, rotate: bool, game_work: float) -> bool:
    """Return False if machine code is found to differ from the interpreter. No seat of the engine may be open."""
    build = engine.build
    if build is None:
        return True
    check = BranchCheck(engine, build, rotate)
    plan = hashlib.sha256(check.frame.plan.tobytes()).hexdigest()
    with exclusively("marks", build):
        history = _histories.setdefault(build, History())
        if history.agrees and plan not in history.plans:
            games = int(min((LATER_SEARCH_WORK if history.plans else FIRST_SEARCH_WORK) / game_work, MAX_GAMES))
            if len(history.plans) < FULL_CHECKS:
                result = _cached_full_check(check, plan, games)
            else:
                result = check.run(int(games * BRIEF_SHARE), rounds=1, compared=history.compared)
            history.plans.add(plan)
            history.agrees = result[:1] == AGREES
            history.compared = _union(history.compared, result[1:])
        return history.agrees


def _cached_full_check(check: "BranchCheck", plan: str, games: int) -> bytes:
    """Return the result of a check that relies on no other, from the disk if it is there."""
    # The source is in the key since a faulty compiler can turn two different rule files into the same machine code.
    sources = list(check.engine.program.game.sources.values())
    if not sources:
        return check.run(games, ROUNDS)
    marked = hashlib.sha256(b"".join(code.marked_code for code in check.build.codes)).hexdigest()
    key = f"branches {check.build.digest} {marked} {plan} {games} {sources}"
    if not (result := load_bytes(key)):
        result = check.run(games, ROUNDS)
        store_bytes(key, result)
    return result


def _union(marks: bytes, others: bytes) -> bytes:
    return (np.frombuffer(marks, np.uint8) | np.frombuffer(others, np.uint8)).tobytes() if marks else others


class BranchCheck:
    """Searches the games of one match for steps that take new branches, and compares those steps."""

    def __init__(self, engine: Engine, build: Build, rotate: bool) -> None:
        self.engine, self.build, self.rotate = engine, build, rotate
        self.frame = self._new_frame()  # the marked code plays on this one
        self.stopped_games = 0

    def run(self, games: int, rounds: int, compared: bytes = b"") -> bytes:
        """Return `AGREES` or `DIFFERS`, followed by the marks of the branches compared, including `compared`."""
        marked, counters = self.build.marked, self.engine.program.instrumented.counters
        work_before = counters.work
        per_round = max(games // rounds, 1)
        marked.marks = compared
        compared = marked.marks
        for first in range(0, rounds * per_round, per_round):
            if first:
                marked.marks = b"" if counters.work - work_before < MAX_REPEATED_WORK else compared
            for game in self._games_with_new_branches(first, first + per_round):
                for snapshot in self._steps_with_new_branches(game):
                    if not self._step_agrees(snapshot):
                        return DIFFERS + compared
                    compared = _union(compared, marked.marks)
                    if counters.work - work_before > MAX_INTERPRETED_WORK:
                        return AGREES + compared
        return AGREES + compared

    def _games_with_new_branches(self, game: int, end: int) -> Iterator[int]:
        """Yield each game that takes an unmarked branch, found by bisection. The caller is to set its marks."""
        marked, width = self.build.marked, self.engine.layout.row_width
        rows = np.empty((max(min(MAX_BLOCK_GAMES, MAX_BLOCK_CELLS // width), 1), width), np.int64)
        block = 1
        while game < end and self.stopped_games < MAX_STOPPED_GAMES:
            block = min(block, len(rows), end - game)
            before = marked.marks
            finished = _completes(marked.address("play_games"), self.frame, 0, game, block, rows.ctypes.data)
            if finished and marked.marks == before:
                game, block = game + block, 2 * block
                continue
            marked.marks = before
            if block > 1:
                block //= 2
                continue
            if finished:
                yield game
            else:  # a run that meets this game reports it, so it is no silent difference
                self.stopped_games += 1
            game += 1

    def _steps_with_new_branches(self, game: int) -> Iterator[Snapshot]:
        """Play a game, and yield the snapshot before its setup or any step that sets a new mark."""
        marked, frame = self.build.marked, self.frame
        game_loop.begin(frame, 0, game)
        yield from self._advance()
        while game_loop.is_running(frame):
            snapshot, before = frame.memory.copy(), marked.marks
            frame.plan[PLAN["max_turns"]] = min(frame.turns + STRIDE, frame.max_turns)
            call_at(marked.address("play_on"), None, frame)
            frame.plan[PLAN["max_turns"]] = frame.max_turns
            after = marked.marks
            if after != before:
                frame.memory[:], marked.marks = snapshot, before
                while marked.marks != after and game_loop.is_running(frame):
                    yield from self._advance()

    def _advance(self) -> Iterator[Snapshot]:
        """Run the setup or one step, and yield the snapshot before it if it set a new mark."""
        marked, frame = self.build.marked, self.frame
        snapshot, before = frame.memory.copy(), marked.marks
        call_at(marked.address("advance"), None, frame)
        frame.turns += frame.turn_ended
        if marked.marks != before:
            yield snapshot

    def _step_agrees(self, snapshot: Snapshot) -> bool:
        """Return whether the step after a snapshot ends alike in machine code and in the interpreter."""
        frame = self._interpreter.frame
        frame.memory[:] = snapshot
        if not _completes(self.build.general_address("advance"), frame):
            return False
        compiled = frame.memory.copy()
        frame.memory[:] = snapshot
        try:
            game_loop.advance(frame)
        except (Exception, SystemExit):  # the interpreter takes over, and explains this if the run meets it
            return False
        ours, theirs = compiled.view(np.float64), frame.memory.view(np.float64)
        equal_floats = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))  # 0.0 and -0.0 differ only in bits
        return bool(np.all((compiled == frame.memory) | (self._holds_float & equal_floats)))

    @cached_property
    def _interpreter(self) -> Interpreter:
        return self.engine.interpreter(self._new_frame())

    @cached_property
    def _holds_float(self) -> NDArray[np.bool_]:
        """Which values of a frame's memory are floats: fields of the state, the seats' views of them, and scores."""
        layout, frame = self.engine.layout, self.frame
        floats = np.zeros(len(frame.memory), bool)
        for name, declared in layout.fields.items():
            if declared.kind is float:
                floats[len(CORE) :][layout.flat_indices(name)] = True
        area = floats[frame.core_size :]
        views = np.tile(area[: layout.cell_count], layout.hash_cells)
        area[frame.plan[PLAN["views"]] :][: len(views)] = views
        area[frame.plan[PLAN["scores"]] :][: frame.players] = True
        return floats

    def _new_frame(self) -> Frame:
        return self.engine.layout.frame(self.engine.seat_configs, Mode.PLAIN, self.rotate)


def _completes(address: int, frame: Frame, *arguments: int) -> bool:
    """Call machine code, and return whether no guard stopped it."""
    try:
        call_at(address, None, frame, *arguments)
    except StatusError:
        return False
    return True
