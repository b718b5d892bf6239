"""Splits a run of games into chunks, plays them on all cores, and merges the results.

The chunks depend on the run alone and are merged in order, so neither threads nor timing change a result.
"""

import itertools
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

import numpy as np

from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cores
from fairgame.engine.status import NeedsInterpreter
from fairgame.players.match import Match
from fairgame.simulation import self_check
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games, game_cost
from fairgame.simulation.pooled_samples import pool
from fairgame.simulation.progress import progress
from fairgame.simulation.runner import Rows, Runner
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally, TallyPlan, tally_plan
from fairgame.simulation.threads import in_order

T = TypeVar("T")
DEFAULT_GAMES = 1_000_000
TARGET_CHUNKS = 32  # in a run, so that threads share it evenly
MAX_CHUNK_CELLS = 4_000_000  # games times the width of a row
MAX_ROW_CHUNK_CELLS = 500_000  # the same, where the rows are held in memory
BLOCK_SECONDS = 0.02  # about how long a worker plays before it looks whether it has been stopped
GENERAL_SLOWDOWN = 4  # how many times slower the code for any rules is than code that is specialised to one match


class Run(NamedTuple):
    """Which games to play: numbers `first` to `first + n - 1` of a seed. `threads` defaults to all cores.

    `sample` shares the games between so many `replicates` of the match, whose players are trained separately.
    """

    match: Match
    n: int
    seed: int = 0
    threads: int | None = None
    first: int = 0
    replicates: int = 1

    def parts(self) -> list["Run"]:
        """Return a run of consecutive games for each replicate."""
        count = max(min(self.replicates, self.n), 1)
        starts = [self.n * number // count for number in range(count + 1)]
        return [
            Run(self.match.replicate(number), end - start, self.seed, self.threads, self.first + start)
            for number, (start, end) in enumerate(itertools.pairwise(starts))
        ]


class Chunk(NamedTuple):
    """The results of consecutive games from number `first`: their tally, their rows, or both."""

    first: int
    tally: Tally | None
    rows: Rows | None


Backend = Callable[[Run, TallyPlan | None, bool], Generator[Chunk, None, None]]  # the signature of `chunks`
remote_backend: ContextVar[Backend | None] = ContextVar("remote_backend", default=None)  # set while a cluster is open


def default_games(match: Match) -> int:
    """Return the default size of a run: a million games, or fewer if those would take over about half a minute."""
    return affordable_games(match, 40 * WORK_PER_SECOND, DEFAULT_GAMES, least=20)


def sample(run: Run, metrics: Sequence[Metric] = (), sink: Callable[[int, Rows], None] | None = None) -> Sample:
    """Play a run and return its sample. `sink` gets each chunk's first game number and its rows, in order.

    Lifts and the histograms of events cost extra, and are counted only if they are among the `metrics`. This may
    raise `NeedsInterpreter`, after which the sink must start afresh: see `retrying`.
    """
    match = run.match
    self_check.verify(match)
    plan = tally_plan(
        seats=match.seats,
        rotate=match.rotate,
        watched=sorted({metric.index for metric in metrics if metric.kind == "per_game" and metric.spread}),
        pivot=Runner(match.with_random_players, run.seed).rows(0, 1)[0],
        label_counts=[len(labels.names) for labels in match.catalogue.role_labels],
        lifts=any(metric.kind == "lift" for metric in metrics),
    )
    tallies = []
    for part in run.parts():
        tallies.append(Tally(plan))
        with closing(chunks(part, plan, keep_rows=sink is not None)) as played:
            for chunk in played:
                assert chunk.tally is not None
                tallies[-1].merge(chunk.tally)
                if sink and chunk.rows is not None:
                    sink(chunk.first, chunk.rows)
    return pool(tallies)


def rows_of(run: Run) -> Generator[Rows, None, None]:
    """Yield the rows of a run's games in order, a chunk at a time."""
    for part in run.parts():
        with closing(chunks(part, None, keep_rows=True)) as played:
            yield from (chunk.rows for chunk in played if chunk.rows is not None)


def sample_with_fallback(run: Run, metrics: Sequence[Metric] = ()) -> Sample:
    """Return the sample of a run, starting again in the interpreter if machine code cannot play it."""
    return with_interpreter_fallback(lambda: sample(run, metrics))


def with_interpreter_fallback(work: Callable[[], T]) -> T:
    """Return `work()`, starting it again whenever a match falls back from machine code to the interpreter."""
    while True:
        try:
            return work()
        except NeedsInterpreter:
            continue


def chunks(run: Run, plan: TallyPlan | None, keep_rows: bool) -> Generator[Chunk, None, None]:
    """Yield the chunks of a run's own match in order: with a tally if there is a plan, and with rows if asked."""
    match = run.match
    compiled = self_check.verify(match)
    match.engine.warn_if_slow()
    if backend := remote_backend.get():
        yield from backend(run, plan, keep_rows)
        return
    size = chunk_size(run, keep_rows)
    starts = range(run.first, run.first + run.n, size)
    threads = min(run.threads or cores(), len(starts)) if compiled else 1
    workers = [Worker(run, plan, keep_rows, size) for _ in range(threads)]
    for worker in workers:
        worker.runner.specialise(only_if_ready=not worth_specialising(run, threads))
    with progress(f"Playing {match.game.name}", run.n) as update:
        try:
            yield from in_order(starts, workers, lambda: update(sum(worker.played for worker in workers)))
        finally:
            for worker in workers:
                if worker.runner.driver:
                    worker.runner.driver.stop()


def chunk_size(run: Run, keep_rows: bool) -> int:
    """Return the number of games in a chunk. It does not depend on the threads or the machine."""
    max_games = (MAX_ROW_CHUNK_CELLS if keep_rows else MAX_CHUNK_CELLS) // run.match.layout.row_width
    min_games = 1 if run.match.is_open else 4
    return max(1, min(max(run.n // TARGET_CHUNKS, min_games), max_games))


def worth_specialising(run: Run, threads: int) -> bool:
    """Return whether code that is specialised to this match would save more time than it takes to compile."""
    seconds = game_cost(run.match) * run.n * GENERAL_SLOWDOWN / WORK_PER_SECOND / threads
    build = run.match.engine.build
    return build is not None and seconds >= build.seconds_to_specialise


class Worker:
    """Plays chunks of a run on one thread, in blocks whose size adapts so that it can be stopped promptly."""

    def __init__(self, run: Run, plan: TallyPlan | None, keep_rows: bool, chunk_size: int) -> None:
        self.run = run
        self.plan = plan
        self.keep_rows = keep_rows
        self.chunk_size = chunk_size
        self.runner = Runner(run.match, run.seed)
        self.played = 0  # games so far, for the progress bar
        self._block_size = 1
        self._row_width = run.match.layout.row_width

    def __call__(self, first: int, stop: threading.Event) -> Chunk:
        """Return the chunk that starts at that game. It is incomplete if `stop` was set."""
        count = min(self.chunk_size, self.run.first + self.run.n - first)
        tally = Tally(self.plan) if self.plan else None
        rows = np.empty((count, self._row_width), np.int64) if self.keep_rows else None
        done = 0
        while done < count and not stop.is_set():
            started = time.perf_counter()
            games = min(self._block_size, count - done)
            played = self._play_block(first + done, games, tally, None if rows is None else rows[done : done + games])
            if time.perf_counter() - started < BLOCK_SECONDS:
                self._block_size = min(2 * self._block_size, self.chunk_size)
            else:
                self._block_size = max(self._block_size // 2, 1)
            done += played
            self.played += played
        return Chunk(first, tally, rows)

    def _play_block(self, first: int, games: int, tally: Tally | None, rows: Rows | None) -> int:
        """Play up to that many games, and return how many."""
        if rows is None:
            call = self.runner.native_call(first)
            if tally and call and (played := tally.play(call, games)):
                return played
            # Either the tally cannot play these games itself, or one of them failed and the runner is to explain it.
            max_games = max(MAX_ROW_CHUNK_CELLS // self._row_width, 1)
            rows = np.empty((min(games, max_games), self._row_width), np.int64)
        self.runner.play(first, rows)
        if tally:
            tally.add(rows)
        return len(rows)
