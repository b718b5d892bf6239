"""Plays a run of games in chunks, on all cores. Neither threads nor timing change its result."""

import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

import numpy as np

from fairgame.authoring.metrics import Metric
from fairgame.engine.status import NeedsInterpreter
from fairgame.players.match import Match
from fairgame.simulation import self_check
from fairgame.simulation.cost_model import WORK_A_SECOND, affordable, game_cost
from fairgame.simulation.progress import progress
from fairgame.simulation.runner import Rows, Runner
from fairgame.simulation.samples import Sample
from fairgame.simulation.tallies import Tally, TallyPlan, plan_for
from fairgame.simulation.threads import cores, in_order

T = TypeVar("T")
USUAL_GAMES = 1_000_000
CHUNK_WORDS, ROW_CHUNK_WORDS = 4_000_000, 500_000
BLOCK_SECONDS = 0.02
GENERAL_SLOWDOWN = 4  # of code that serves any rules, against code for one plan


class Run(NamedTuple):
    """Which games to play: numbers `first` to `first + n - 1` of a seed."""

    match: Match
    n: int
    seed: int = 0
    threads: int | None = None
    first: int = 0


class Chunk(NamedTuple):
    """What some games in a row came to."""

    first: int
    tally: Tally | None
    rows: Rows | None


Chunks = Callable[[Run, TallyPlan | None, bool], Generator[Chunk, None, None]]
elsewhere: ContextVar[Chunks | None] = ContextVar("elsewhere", default=None)  # a cluster that plays all runs for now


def usual_games(match: Match) -> int:
    """Return a million, or fewer where that would take more than half a minute."""
    return affordable(match, 40 * WORK_A_SECOND, USUAL_GAMES, least=20)


def sample(run: Run, metrics: Sequence[Metric] = (), sink: Callable[[int, Rows], None] | None = None) -> Sample:
    """Play a run and sum it up. `sink` gets each chunk's first game number and its rows, in order.

    Lifts and the spreads of events cost extra, and are counted only if they are among the `metrics`.
    """
    watched = sorted({metric.index for metric in metrics if metric.kind == "per_game" and metric.spread})
    self_check.verify(run.match)
    match, lifts = run.match, any(metric.kind == "lift" for metric in metrics)
    label_counts = [len(labels.names) for labels in match.catalogue.role_labels]
    plan = plan_for(
        match.seats,
        match.rotate,
        watched,
        Runner(match.with_random_players, run.seed).rows(0, 1)[0],
        label_counts,
        lifts,
    )
    tally = Tally(plan)
    with closing(chunks(run, plan, keep_rows=sink is not None)) as played:
        for chunk in played:
            assert chunk.tally is not None
            tally.merge(chunk.tally)
            if sink and chunk.rows is not None:
                sink(chunk.first, chunk.rows)
    return Sample(tally)


def sampled(run: Run, metrics: Sequence[Metric] = ()) -> Sample:
    """Return the sample of a run, from the interpreter if it must be."""
    return retrying(lambda: sample(run, metrics))


def retrying(work: Callable[[], T]) -> T:
    """Do some work, and again if machine code has to hand the game over to the interpreter on the way."""
    while True:
        try:
            return work()
        except NeedsInterpreter:
            continue


def chunks(run: Run, plan: TallyPlan | None, keep_rows: bool) -> Generator[Chunk, None, None]:
    """Yield the chunks of a run in order: with a tally if there is a plan for one, and with rows if asked."""
    match = run.match
    self_check.verify(match)
    match.engine.warn_if_slow()
    if on_cluster := elsewhere.get():
        yield from on_cluster(run, plan, keep_rows)
        return
    size = chunk_size(run, keep_rows)
    starts = range(run.first, run.first + run.n, size)
    threads = min(run.threads or cores(), len(starts)) if match.engine.build else 1
    workers = [Worker(run, plan, keep_rows, size) for _ in range(threads)]
    for worker in workers:
        worker.dealer.specialise(only_if_ready=not worth_specialising(run, threads))
    with progress(f"Playing {match.game.name}", run.n) as update:
        try:
            yield from in_order(starts, workers, lambda: update(sum(worker.played for worker in workers)))
        finally:
            for driver in filter(None, (worker.dealer.driver for worker in workers)):
                driver.stop()


def chunk_size(run: Run, keep_rows: bool) -> int:
    """Return the games in a chunk, which depends on the run alone."""
    most = (ROW_CHUNK_WORDS if keep_rows else CHUNK_WORDS) // run.match.layout.row_width
    return max(1, min(max(run.n // 32, 1 if run.match.is_open else 4), most))


def worth_specialising(run: Run, threads: int) -> bool:
    """Say whether code for this one match would save more time than it takes to make."""
    seconds = game_cost(run.match) * run.n * GENERAL_SLOWDOWN / WORK_A_SECOND / threads
    return run.match.engine.build is not None and seconds >= run.match.engine.build.seconds_to_specialise


class Worker:
    """One thread's share of a run. It plays in short blocks, so that it can be stopped."""

    def __init__(self, run: Run, plan: TallyPlan | None, keep_rows: bool, size: int) -> None:
        self.run, self.plan, self.keep_rows, self.size = run, plan, keep_rows, size
        self.dealer, self.played, self.block = Runner(run.match, run.seed), 0, 1
        self.width = run.match.layout.row_width

    def __call__(self, first: int, stop: threading.Event) -> Chunk:
        count = min(self.size, self.run.first + self.run.n - first)
        tally = Tally(self.plan) if self.plan else None
        kept = np.empty((count, self.width), np.int64) if self.keep_rows else None
        done = 0
        while done < count and not stop.is_set():
            begun, games = time.perf_counter(), min(self.block, count - done)
            played = self._play(first + done, games, tally, None if kept is None else kept[done : done + games])
            quick = time.perf_counter() - begun < BLOCK_SECONDS
            self.block = min(2 * self.block, self.size) if quick else max(self.block // 2, 1)
            done, self.played = done + played, self.played + played
        return Chunk(first, tally, kept)

    def _play(self, first: int, games: int, tally: Tally | None, rows: Rows | None) -> int:
        """Play up to that many games, and return how many. The dealer explains one that goes wrong in a tally."""
        if rows is None:
            deal = self.dealer.deal(first)
            if tally and deal and (played := tally.play(deal, games)):
                return played
            rows = np.empty((min(games, max(ROW_CHUNK_WORDS // self.width, 1)), self.width), np.int64)
        self.dealer.play(first, rows)
        if tally:
            tally.add(rows)
        return len(rows)
