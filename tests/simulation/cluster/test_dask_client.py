import json
import os
import socket
import subprocess
import sys
import threading
import time

import distributed
import pandas as pd
import pytest

import fairgame as fg
from fairgame.simulation.cluster import dask_client
from kit import small

pytestmark = pytest.mark.slow  # these start real processes, or wait for a connection to time out

GAME = """
from pathlib import Path

import fairgame as fg
from boards.track import LENGTH

SIDES = int((Path(__file__).parent / "boards" / "sides.txt").read_text())
with open("bonus.txt") as file:
    BONUS = float(file.read())


class State(fg.State):
    place: int = 0


game = fg.Game("Far", fg.Rules, State)
GAIN = game.event("gain")


@game.step
def step(s, rules, table):
    s.place += table.roll(SIDES)
    table.note(GAIN, BONUS * s.place)
    if s.place >= LENGTH:
        table.end((s.place * BONUS,))
    table.end_turn()
"""


def dask(program, *words, folder):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *words, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two worker processes, in a folder with no rule file."""
    folder = tmp_path_factory.mktemp("cluster")
    processes = [dask("scheduler", "--port", "0", "--scheduler-file", "at.json", folder=folder)]
    processes += [
        dask("worker", "--scheduler-file", "at.json", "--nthreads", "2", "--no-nanny", folder=folder) for _ in range(2)
    ]
    try:
        with distributed.Client(scheduler_file=str(folder / "at.json"), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads((folder / "at.json").read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def far(tmp_path, monkeypatch):
    (tmp_path / "game" / "boards").mkdir(parents=True)
    files = {
        "game/far.py": GAME,
        "game/boards/track.py": "LENGTH = 300",
        "game/boards/sides.txt": "6",
        "bonus.txt": "0.1",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return "game/far.py"


def test_a_game_travels_with_its_files_and_gives_the_same_rows_and_metrics(cluster, far, tmp_path):
    address, client, _ = cluster
    client.run(refuse_to_open, str(tmp_path))
    here, there = (fg.simulate(far, n=20_000, seed=5, out=f"{bool(at)}.parquet", cluster=at) for at in (None, address))
    assert here.to_json() == there.to_json()
    assert pd.read_parquet("True.parquet").equals(pd.read_parquet("False.parquet"))


@pytest.mark.parametrize("given", ["old.csv", "{}/old.csv"])
def test_a_sheet_travels_wherever_its_file_is(cluster, given, tmp_path, monkeypatch):
    address, client, _ = cluster
    client.run(refuse_to_open, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    sheet = fg.load("skirmish").path.with_suffix(".csv").read_text()
    (tmp_path / "old.csv").write_text(sheet.replace("Ogre,", "Troll,"))
    rules = [f"cards={given.format(tmp_path)}", "cards[troll].faction=gale"]
    here, there = (fg.simulate("skirmish", n=400, rules=rules, cluster=at) for at in (None, address))
    assert here.to_json() == there.to_json() and "event.played[troll].lift" in there.metrics.index


def refuse_to_open(folder):
    """The workers share this machine's disk, so they are kept from the originals."""

    def hear(event, given):
        if event == "open" and isinstance(given[0], str | os.PathLike) and os.path.abspath(given[0]).startswith(folder):  # noqa: PTH100
            raise FileNotFoundError(given[0])

    sys.addaudithook(hear)


refuse_to_open.__module__ = "__main__"  # so that it is sent by value


def test_best_and_search_play_the_same_there(cluster):
    options = {"rules": {"goal": 15}, "play": ["best", "search(n=20)"], "rotate": True, "n": 200}
    assert fg.simulate("pig", **options, cluster=cluster[0]).to_json() == fg.simulate("pig", **options).to_json()


def test_a_mistake_on_a_worker_names_its_line_and_its_game(cluster):
    path = small("s.row[5 * table.chance(1, 50_000)] = 1\ntable.end()", state="row: fg.Ints = fg.array(2)")
    messages = []
    for address in (None, cluster[0]):
        with pytest.raises(fg.RuleFileError, match=r"game.py, line") as mistake:
            fg.simulate(path, n=500_000, cluster=address)
        messages.append(str(mistake.value))
    assert messages[0] == messages[1]


def test_a_game_that_plays_differently_on_a_worker_is_refused(cluster):
    path = small("table.end((PROCESS, 0))", parts="import os\nPROCESS = os.getpid()")
    with pytest.raises(fg.InputError, match="plays Small differently"):
        fg.simulate(path, n=100, cluster=cluster[0])


def pause_at(fraction, dask_worker):
    """Set the share of its memory limit at which a worker pauses."""
    dask_worker.memory_manager.memory_pause_fraction = fraction


def pause_on_first_chunk(dask_worker):
    """Make a worker pause as it is handed its next chunk, which it then holds without playing it."""
    handle = dask_worker.stream_handlers["compute-task"]

    def pause_and_handle(**task):
        if "play" in task["key"]:
            dask_worker.stream_handlers["compute-task"] = handle
            dask_worker.memory_manager.memory_pause_fraction = 1e-9
            dask_worker.status = distributed.Status.paused
        handle(**task)

    dask_worker.stream_handlers["compute-task"] = pause_and_handle


pause_at.__module__ = pause_on_first_chunk.__module__ = "__main__"


@pytest.fixture
def pausable(cluster, monkeypatch):
    """The cluster, with short waits. Its workers are running again afterwards."""
    address, client, _ = cluster
    monkeypatch.setattr(dask_client, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(dask_client, "PAUSED_SECONDS", 1)
    yield address, client
    client.run(pause_at, 0.8)
    await_status(client, "running")


def await_status(client, status):
    deadline = time.monotonic() + 60
    while {worker["status"] for worker in client.scheduler_info()["workers"].values()} != {status}:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_run_fails_with_the_cause_if_every_worker_is_paused(pausable):
    address, client = pausable
    client.run(pause_at, 1e-9)
    await_status(client, "paused")
    with pytest.raises(fg.InputError, match=r"paused every worker .* lack of memory.*--memory-limit"):
        fg.simulate("pig", n=100, cluster=address)


def test_the_chunks_of_a_paused_worker_are_played_by_another(pausable):
    address, client = pausable
    paused = min(client.nthreads())
    client.run(pause_on_first_chunk, workers=[paused])
    assert fg.simulate("pig", n=500_000, cluster=address).to_json() == fg.simulate("pig", n=500_000).to_json()
    assert client.scheduler_info()["workers"][paused]["status"] == "paused"


def test_a_worker_that_is_killed_midway_changes_nothing(cluster, far):
    address, client, workers = cluster
    killed, ended = threading.Event(), threading.Event()

    def kill_when_busy():
        while not ended.is_set() and not killed.is_set():
            if all(any("play" in str(key) for key in keys) for keys in client.processing().values()):
                workers[0].kill()
                killed.set()
            time.sleep(0.01)

    (watcher := threading.Thread(target=kill_when_busy)).start()
    try:
        there = fg.simulate(far, n=4_000_000, cluster=address)
    finally:
        ended.set()
        watcher.join()
    assert killed.is_set()
    assert there.to_json() == fg.simulate(far, n=4_000_000).to_json()


def test_a_local_cluster_whose_workers_all_end_fails_with_the_cause():
    ending = "import os, sys\nif sys.argv[0].endswith('dask_worker.py'):\n    os._exit(9)"
    with pytest.raises(fg.InputError, match=r"Every local worker has ended \(status 9\).*memory"):
        fg.simulate(small("table.end()", parts=ending), n=100, cluster="local", threads=1)


def test_a_local_cluster_starts_by_itself_and_is_never_paused(monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE", "0.000001")
    assert fg.simulate("pig", n=5000, cluster="local", threads=1).to_json() == fg.simulate("pig", n=5000).to_json()


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_that_does_not_answer(listening):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        with pytest.raises(fg.InputError, match="No Dask scheduler answers"):
            fg.simulate("pig", n=10, cluster=f"127.0.0.1:{silent.getsockname()[1]}")


def test_an_address_that_cannot_be_read():
    with pytest.raises(fg.InputError, match="--cluster local"):
        fg.simulate("pig", n=10, cluster="nothing://127.0.0.1:x")
