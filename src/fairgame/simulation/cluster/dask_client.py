"""Plays the chunks of runs on a Dask cluster. They are the same chunks as on threads, merged in the same order."""

import collections
import functools
import itertools
import logging
import subprocess
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from fairgame.errors import FairgameError, InputError
from fairgame.players.match import Match
from fairgame.simulation.cluster.payload import Parcel, engine_version, opened, packed
from fairgame.simulation.progress import progress
from fairgame.simulation.runs import Chunk, Run, Worker, chunk_size, elsewhere, retrying, worth_specialising
from fairgame.simulation.tallies import TallyPlan
from fairgame.simulation.threads import cores

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS, FIRST_WORKER_SECONDS, LOCAL_SECONDS, NO_WORKER_SECONDS = 4, 8, 120, 60
_opening = threading.Lock()


@contextmanager
def on_cluster(address: str | None, workers: int | None = None) -> Iterator[None]:
    """While this is open, runs go to the scheduler at an address, or to `local` worker processes. None stays here."""
    if address is None:
        yield
        return
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. In fairgame\'s folder, run: pip install ".[cluster]"') from None
    with ExitStack() as stack:
        stack.enter_context(_quiet())
        local = str(address).strip().lower() == "local"
        target = _start_local(stack, workers or cores()) if local else str(address).strip()
        stack.callback(_close, client := _connected(distributed.Client, target))
        cluster = Cluster(client, str(address))
        cluster.await_workers(LOCAL_SECONDS if local else FIRST_WORKER_SECONDS)
        stack.callback(elsewhere.reset, elsewhere.set(cluster.chunks))
        yield


class Cluster:
    """A connection to a scheduler. Dask gives a lost worker's chunks to another."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.parcels: weakref.WeakKeyDictionary[Match, Parcel] = weakref.WeakKeyDictionary()

    def await_workers(self, seconds: float) -> int:
        """Return how many threads the workers have, once there are any."""
        deadline = time.monotonic() + seconds
        while not (threads := sum(self._asking(self.client.nthreads).values())):
            if time.monotonic() > deadline:
                raise InputError(f'The scheduler at "{self.address}" has no workers. Start some with `dask worker`.')
            time.sleep(0.1)
        return int(threads)

    def chunks(self, run: Run, plan: TallyPlan | None, keep_rows: bool) -> Generator[Chunk, None, None]:
        """Yield the chunks of a run in order. Only a few are asked for ahead, so memory does not grow with the run."""
        if run.match not in self.parcels:
            self.parcels[run.match] = packed(run.match)
        size, ahead = chunk_size(run, keep_rows), 4 * self.await_workers(NO_WORKER_SECONDS)
        starts, pending = iter(range(run.first, run.first + run.n, size)), collections.deque[Any]()
        job = Job(self.parcels[run.match], run, plan, keep_rows)
        shared = self._asking(self.client.submit, _same, job, pure=False)
        try:
            with progress(f"Playing {run.match.game.name} on the cluster", run.n) as update:
                while True:
                    for first in itertools.islice(starts, ahead - len(pending)):
                        pending.append(
                            self._asking(self.client.submit, _play, shared, engine_version(), first, pure=False)
                        )
                    if not pending:
                        return
                    yield (chunk := self._result(pending.popleft()))
                    update(min(chunk.first + size - run.first, run.n))
        finally:
            pending.clear()  # a future that nobody holds is cancelled

    def _result(self, future: Any) -> Chunk:
        while True:
            with suppress(TimeoutError):
                return self._asking(future.result, timeout=2)
            self.await_workers(NO_WORKER_SECONDS)

    def _asking(self, call: Any, *given: Any, **named: Any) -> Any:
        from distributed import KilledWorker

        try:
            return call(*given, **named)
        except (FairgameError, TimeoutError):
            raise
        except KilledWorker:
            raise InputError("Workers died again and again on the same games. Are they short of memory?") from None
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
            raise InputError(
                f'The cluster at "{self.address}" failed ({cause}). Is its scheduler still running, and do it and every'
                " worker have this version of fairgame?"
            ) from error


class Job:
    """All that the chunks of a run share."""

    def __init__(self, parcel: Parcel, run: Run, plan: TallyPlan | None, keep_rows: bool) -> None:
        self.parcel, self.plan, self.keep_rows = parcel, plan, keep_rows
        self.n, self.seed, self.first = run.n, run.seed, run.first

    @functools.cached_property
    def run(self) -> Run:
        return Run(opened(self.parcel), self.n, self.seed, 1, self.first)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "run"}


def _same(job: Job) -> Job:
    """Made by a task and not scattered, a job can be made again when the worker that held it is lost."""
    return job


def _play(job: Job, version: str, first: int) -> Chunk:
    if version != engine_version():
        raise InputError("A worker has another version of fairgame than this machine. Install the same one on all.")

    def attempt() -> Chunk:
        with ExitStack() as turn:
            turn.enter_context(_opening)
            worker = Worker(job.run, job.plan, job.keep_rows, chunk_size(job.run, job.keep_rows))
            worker.dealer.specialise(only_if_ready=not worth_specialising(job.run, 1))
            if job.run.match.engine.build:  # the interpreter serves one thread at a time
                turn.close()
            return worker(first, threading.Event())

    return retrying(attempt)


def _connected(connect: Any, address: str) -> Any:
    """Dask's own time limit does not cover a port that accepts the call and then says nothing."""
    outcome: list[Any] = []

    def attempt() -> None:
        try:
            outcome.append(connect(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            outcome.append(error)

    (thread := threading.Thread(target=attempt, daemon=True)).start()
    thread.join(CONNECT_SECONDS + 2)
    if outcome and not isinstance(outcome[0], Exception):
        return outcome[0]
    cause = str(outcome[0]).partition("\n")[0][:100] if outcome else "something else may have that port"
    raise InputError(
        f'No Dask scheduler answers at "{address}" ({cause}). Start one with `dask scheduler` and give its address,'
        " like tcp://127.0.0.1:8786, or use --cluster local."
    )


def _start_local(stack: ExitStack, workers: int) -> str:
    """Workers are plain commands, so that a script needs no `__main__` guard. They end when the scheduler does."""
    from distributed import LocalCluster

    quiet = {
        "dashboard_address": f"{LOOPBACK}:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": logging.CRITICAL,
    }
    address = str(
        stack.enter_context(LocalCluster(n_workers=0, host=LOOPBACK, protocol="tcp", **quiet)).scheduler_address
    )
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", LOOPBACK, "--nthreads", "1"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0", "--death-timeout", "30"]
    for _ in range(workers):
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        stack.callback(_end, process)
    return address


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=2)


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each lost connection, and we say in a sentence what matters."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        for logger in loggers:
            logger.setLevel(logging.CRITICAL + 1)
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
