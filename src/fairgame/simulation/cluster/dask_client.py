"""Plays the chunks of runs on a Dask cluster. They are the same chunks as on threads, merged in the same order."""

import functools
import itertools
import logging
import subprocess
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from fairgame.concurrency import cached_property, cores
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

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 4
# How long to wait for a worker: after connecting, after starting a local cluster, and when all are lost during a run.
FIRST_WORKER_SECONDS = 8
LOCAL_WORKER_SECONDS = 120
LOST_WORKERS_SECONDS = 60
PAUSED_SECONDS = 15  # how long every worker may be paused and idle before a run fails
POLL_SECONDS = 2  # how often to look at the workers while a chunk is awaited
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
        target, processes = _start_local(stack, workers or cores()) if local else (str(address).strip(), [])
        client = _connect(distributed.Client, target)
        stack.callback(_close, client)
        cluster = Cluster(client, str(address), processes)
        cluster.await_workers(LOCAL_WORKER_SECONDS if local else FIRST_WORKER_SECONDS)
        token = remote_backend.set(cluster.chunks)
        stack.callback(remote_backend.reset, token)
        yield


class Cluster:
    """A connection to a scheduler. Dask gives a lost worker's chunks to another, but not a paused worker's."""

    def __init__(self, client: Any, address: str, processes: Sequence["subprocess.Popen[bytes]"] = ()) -> None:
        self.processes = processes  # the workers of a local cluster
        self.client = client
        self.address = address
        self.payloads: weakref.WeakKeyDictionary[Match, Payload] = weakref.WeakKeyDictionary()

    def await_workers(self, seconds: float) -> int:
        """Wait up to that long for any worker, and return how many threads the workers have in all."""
        deadline = time.monotonic() + seconds
        while not (threads := sum(self._call(self.client.nthreads).values())):
            if self.processes and all(process.poll() is not None for process in self.processes):
                raise InputError(
                    f"Every local worker has ended (status {self.processes[0].returncode}). Is this machine short of"
                    " memory? Each worker holds its own copy of the game and of what best has solved, so try fewer"
                    " --threads, or leave out --cluster."
                )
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
        tasks = Tasks(
            functools.partial(self._call, self.client.submit, pure=False),
            Job(self.payloads[run.match], run, plan, keep_rows),
        )
        try:
            with progress(f"Playing {run.match.game.name} on the cluster", run.n) as update:
                while True:
                    for first in itertools.islice(starts, ahead - len(tasks.pending)):
                        tasks.submit(first)
                    if not tasks.pending:
                        return
                    chunk = self._next_chunk(tasks)
                    yield chunk
                    update(min(chunk.first + size - run.first, run.n))
        finally:
            tasks.pending.clear()  # a future that nobody holds is cancelled

    def _next_chunk(self, tasks: "Tasks") -> Chunk:
        """Wait for the earliest pending chunk, for as long as the cluster has a worker that can play it.

        Dask pauses a worker that nears its memory limit. Ours hold next to nothing that Dask can spill, so a pause
        may last for ever. A paused worker does finish the task that it has begun, which may free memory.
        """
        first = next(iter(tasks.pending))
        deadline = time.monotonic() + PAUSED_SECONDS
        while True:
            with suppress(TimeoutError):
                chunk = self._call(tasks.pending[first].result, timeout=POLL_SECONDS)
                del tasks.pending[first]
                return chunk
            self.await_workers(LOST_WORKERS_SECONDS)
            workers = self._call(self.client.scheduler_info, n_workers=-1)["workers"]
            stalled = [address for address, worker in workers.items() if _is_stalled(worker)]
            if workers and len(stalled) == len(workers):
                if time.monotonic() > deadline:
                    raise self._paused_error(workers[stalled[0]])
                continue
            deadline = time.monotonic() + PAUSED_SECONDS
            if stalled:
                held = self._call(self.client.processing)
                tasks.resubmit({key for address in stalled for key in held.get(address, ())})

    def _paused_error(self, worker: dict[str, Any]) -> InputError:
        used, limit = worker["metrics"]["memory"] / 1e6, worker["memory_limit"] / 1e6
        return InputError(
            f'Dask has paused every worker at "{self.address}" for lack of memory: one uses {used:,.0f} MB, and its'
            f" limit is {limit:,.0f} MB. Start them with a higher `dask worker --memory-limit`, or leave out --cluster."
        )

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

    @cached_property
    def run(self) -> Run:
        return Run(unpack_match(self.payload), n=self.n, seed=self.seed, threads=1, first=self.first)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "run"}


class Tasks:
    """The futures of one run: that of its job, and those of its `pending` chunks, in order and by first game."""

    def __init__(self, submit: Callable[..., Any], job: Job) -> None:
        self._submit = submit
        self._job = job
        self._job_future = submit(_identity, job)
        self.pending: dict[int, Any] = {}

    def submit(self, first: int) -> None:
        self.pending[first] = self._submit(_play, self._job_future, engine_version(), first)

    def resubmit(self, keys: set[str]) -> None:
        """Replace the tasks with these keys, and those that wait for them. Dask gives a paused worker no new task."""
        job_is_stuck = self._job_future.key in keys
        if job_is_stuck:
            self._job_future = self._submit(_identity, self._job)
        for first, future in list(self.pending.items()):
            if job_is_stuck or future.key in keys:
                self.submit(first)


def _is_stalled(worker: dict[str, Any]) -> bool:
    """Return whether a worker, as the scheduler describes it, is paused with no task under way."""
    return worker["status"] == "paused" and not worker["metrics"].get("task_counts", {}).get("executing")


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


def _start_local(stack: ExitStack, workers: int) -> tuple[str, list["subprocess.Popen[bytes]"]]:
    """Start a scheduler and workers on this machine until the stack closes, and return its address and them.

    Workers are plain subprocesses, so that a script needs no `__main__` guard. They end when the scheduler does.
    They have no memory limit, as threads have none: Dask would pause each at its core's share, with memory to spare.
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
    command += ["--memory-limit", "0"]
    processes = []
    for _ in range(workers):
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        stack.callback(_terminate, process)
        processes.append(process)
    return address, processes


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
