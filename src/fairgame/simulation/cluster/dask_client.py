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
from fairgame.simulation.cluster.payload import Payload, engine_version, pack_match, unpack_match
from fairgame.simulation.progress import progress
from fairgame.simulation.runs import (
    Chunk,
    Run,
    Worker,
    chunk_size,
    remote_backend,
    with_interpreter_fallback,
    worth_specialising,
)
from fairgame.simulation.tallies import TallyPlan
from fairgame.simulation.threads import cores

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 4
# How long to wait for a worker: after connecting, after starting a local cluster, and when all are lost during a run.
FIRST_WORKER_SECONDS = 8
LOCAL_WORKER_SECONDS = 120
LOST_WORKERS_SECONDS = 60
_worker_lock = threading.Lock()  # on a worker, held to unpack a match and to interpret it


@contextmanager
def on_cluster(address: str | None, workers: int | None = None) -> Iterator[None]:
    """In this block, play runs on the scheduler at an address, on `local` worker processes, or for None on threads."""
    if address is None:
        yield
        return
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. In fairgame\'s folder, run: pip install ".[cluster]"') from None
    with ExitStack() as stack:
        stack.enter_context(_silence_dask())
        local = str(address).strip().lower() == "local"
        target = _start_local(stack, workers or cores()) if local else str(address).strip()
        client = _connect(distributed.Client, target)
        stack.callback(_close, client)
        cluster = Cluster(client, str(address))
        cluster.await_workers(LOCAL_WORKER_SECONDS if local else FIRST_WORKER_SECONDS)
        token = remote_backend.set(cluster.chunks)
        stack.callback(remote_backend.reset, token)
        yield


class Cluster:
    """A connection to a scheduler. Dask gives a lost worker's chunks to another."""

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address
        self.payloads: weakref.WeakKeyDictionary[Match, Payload] = weakref.WeakKeyDictionary()

    def await_workers(self, seconds: float) -> int:
        """Wait up to that long for any worker, and return how many threads the workers have in all."""
        deadline = time.monotonic() + seconds
        while not (threads := sum(self._call(self.client.nthreads).values())):
            if time.monotonic() > deadline:
                raise InputError(f'The scheduler at "{self.address}" has no workers. Start some with `dask worker`.')
            time.sleep(0.1)
        return int(threads)

    def chunks(self, run: Run, plan: TallyPlan | None, keep_rows: bool) -> Generator[Chunk, None, None]:
        """Yield the chunks of a run in order. Only a few are submitted ahead, so memory does not grow with the run."""
        if run.match not in self.payloads:
            self.payloads[run.match] = pack_match(run.match)
        size = chunk_size(run, keep_rows)
        ahead = 4 * self.await_workers(LOST_WORKERS_SECONDS)
        starts = iter(range(run.first, run.first + run.n, size))
        pending = collections.deque[Any]()
        job = Job(self.payloads[run.match], run, plan, keep_rows)
        job_future = self._call(self.client.submit, _identity, job, pure=False)
        try:
            with progress(f"Playing {run.match.game.name} on the cluster", run.n) as update:
                while True:
                    for first in itertools.islice(starts, ahead - len(pending)):
                        pending.append(
                            self._call(self.client.submit, _play, job_future, engine_version(), first, pure=False)
                        )
                    if not pending:
                        return
                    chunk = self._result(pending.popleft())
                    yield chunk
                    update(min(chunk.first + size - run.first, run.n))
        finally:
            pending.clear()  # a future that nobody holds is cancelled

    def _result(self, future: Any) -> Chunk:
        """Wait for a chunk, for as long as the cluster has workers."""
        while True:
            with suppress(TimeoutError):
                return self._call(future.result, timeout=2)
            self.await_workers(LOST_WORKERS_SECONDS)

    def _call(self, call: Any, *args: Any, **kwargs: Any) -> Any:
        """Make a call of Dask, and turn its failures into errors that a user can act on."""
        from distributed import KilledWorker

        try:
            return call(*args, **kwargs)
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
    """What the chunks of a run share. It is sent to each worker once, and unpacked there on first use."""

    def __init__(self, payload: Payload, run: Run, plan: TallyPlan | None, keep_rows: bool) -> None:
        self.payload = payload
        self.plan = plan
        self.keep_rows = keep_rows
        self.n, self.seed, self.first = run.n, run.seed, run.first

    @functools.cached_property
    def run(self) -> Run:
        return Run(unpack_match(self.payload), n=self.n, seed=self.seed, threads=1, first=self.first)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "run"}


def _identity(job: Job) -> Job:
    """Return the job. Dask can recompute the result of a task when its worker is lost, unlike scattered data."""
    return job


def _play(job: Job, version: str, first: int) -> Chunk:
    """Play one chunk. This runs on a worker."""
    if version != engine_version():
        raise InputError("A worker has another version of fairgame than this machine. Install the same one on all.")

    def attempt() -> Chunk:
        with ExitStack() as lock:
            lock.enter_context(_worker_lock)
            worker = Worker(job.run, job.plan, job.keep_rows, chunk_size(job.run, job.keep_rows))
            worker.runner.specialise(only_if_ready=not worth_specialising(job.run, 1))
            if job.run.match.engine.build:  # machine code can run in parallel, but the interpreter cannot
                lock.close()
            return worker(first, threading.Event())

    return with_interpreter_fallback(attempt)


def _connect(connect: Any, address: str) -> Any:
    """Return a client. It connects on a thread, since Dask's timeout misses a port that accepts and stays silent."""
    outcome: list[Any] = []

    def attempt() -> None:
        try:
            outcome.append(connect(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(CONNECT_SECONDS + 2)
    if outcome and not isinstance(outcome[0], Exception):
        return outcome[0]
    cause = str(outcome[0]).partition("\n")[0][:100] if outcome else "something else may have that port"
    raise InputError(
        f'No Dask scheduler answers at "{address}" ({cause}). Start one with `dask scheduler` and give its address,'
        " like tcp://127.0.0.1:8786, or use --cluster local."
    )


def _start_local(stack: ExitStack, workers: int) -> str:
    """Start a scheduler and workers on this machine until the stack closes, and return the scheduler's address.

    Workers are plain subprocesses, so that a script needs no `__main__` guard. They end when the scheduler does.
    """
    from distributed import LocalCluster

    options = {
        "dashboard_address": f"{LOOPBACK}:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": logging.CRITICAL,
    }
    address = str(
        stack.enter_context(LocalCluster(n_workers=0, host=LOOPBACK, protocol="tcp", **options)).scheduler_address
    )
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", LOOPBACK, "--nthreads", "1"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0", "--death-timeout", "30"]
    for _ in range(workers):
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        stack.callback(_terminate, process)
    return address


def _terminate(process: "subprocess.Popen[bytes]") -> None:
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
def _silence_dask() -> Iterator[None]:
    """Silence Dask's logs and warnings. It logs a traceback for each lost connection, which our errors sum up."""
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
