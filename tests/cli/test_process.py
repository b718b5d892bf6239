"""The command as a process of its own: signals, pipes, terminals, and what it imports."""

import os
import signal
import subprocess
import sys
import time

import pytest

from fairgame.concurrency import cores
from kit import small

FAIRGAME = [sys.executable, "-m", "fairgame"]
TIMEOUT = 120  # seconds, after which a test gives up; no test measures speed
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


def started(*words, **settings):
    def restore_sigint():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": restore_sigint}
    if os.name != "posix":
        del pipes["preexec_fn"]
    return subprocess.Popen([*FAIRGAME, *map(str, words)], **pipes | settings)


def interrupted(process):
    process.send_signal(signal.SIGINT)
    try:
        return process.communicate(timeout=TIMEOUT)[1], process.returncode
    finally:
        process.kill()


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["simulate", "--help"], {"numba", "llvmlite", "numpy", "pandas", "scipy", "matplotlib"}),
        (["simulate", "pig", "-n", "100"], {"matplotlib", "pandas"}),
    ],
)
def test_heavy_libraries_are_loaded_only_when_needed(words, unwanted):
    code = "import sys; from fairgame.cli.main import main; assert main() == 0; print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True).stderr
    assert "fairgame.cli.main" in loaded and not unwanted & set(loaded.split())


@posix
def test_ctrl_c_leaves_no_part_of_a_file(tmp_path):
    process = started("simulate", "pig", "-n", "1e12", "--out", tmp_path / "games.csv")
    deadline = time.monotonic() + TIMEOUT
    while not any(path.stat().st_size for path in tmp_path.rglob("games.csv")) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(list(tmp_path.iterdir())) == 1
    assert interrupted(process) == (b"Stopped.\n", 130)
    assert not list(tmp_path.iterdir())


@posix
def test_ctrl_c_does_not_wait_for_c_code_to_return():
    hours_in_c = "import hashlib\nprint('begun', flush=True)\nhashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1, 640)"
    process = started("solve", small("table.win(0)", parts=hours_in_c))
    assert process.stdout.readline() == b"begun\n"
    time.sleep(0.2)
    assert interrupted(process) == (b"Stopped.\n", 130)


@pytest.mark.parametrize("words", [["list"], ["list", "--json"], ["--help"]])
def test_a_closed_pipe_is_no_error(words):
    reading, writing = os.pipe()
    os.close(reading)
    process = started(*words, stdout=writing)
    os.close(writing)
    assert (process.communicate(timeout=TIMEOUT)[1], process.returncode) == (b"", 0)


def test_redirected_output_and_errors_are_utf8_whatever_the_locale():
    game = small("table.win(0)", name="\u2264 \u9f8d", parts="import sys\nprint(input(), file=sys.stderr)")
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    typed = "Zo\u00eb \u0141".encode()
    done = subprocess.run([*FAIRGAME, "list", game], input=typed, capture_output=True, env=os.environ | narrow)
    assert done.returncode == 0 and "\u2264 \u9f8d".encode() in done.stdout and done.stderr.strip() == typed


@posix
def test_ctrl_c_gives_a_terminal_its_cursor_back():
    ours, theirs = os.openpty()
    game = small("table.win(0)", parts="import time\nprint('begun', flush=True)\ntime.sleep(600)")
    process = started("list", game, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    assert process.stdout.readline() == b"begun\n"
    assert interrupted(process)[1] == 130
    shown = b""
    while b"Stopped." not in shown:
        shown += os.read(ours, 200)
    for end in (ours, theirs):
        os.close(end)
    assert shown.startswith(b"\r\x1b[2K\x1b[?25hStopped.")


def test_a_terminal_without_unicode_gets_escapes():
    game = small("table.win(0)", name="Caf\u00e9 \u9f8d")
    done = subprocess.run(
        [*FAIRGAME, "list", game], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert done.returncode == 0 and rb"Caf\xe9 \u9f8d" in done.stdout and rb"\u2500" not in done.stdout


@posix
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color_is_set(no_color):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    process = started("list", stdout=theirs, env=environment)
    shown = os.read(ours, 200)
    process.communicate(timeout=TIMEOUT)
    for end in (ours, theirs):
        os.close(end)
    assert b"Bundled games" in shown and (b"\x1b[" in shown) == (not no_color)


def test_a_cached_game_that_allocates_nothing_does_not_import_numba():
    code = "import sys, fairgame; fairgame.simulate('pig', n=100); print('numba' in sys.modules)"
    printed = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert sys.platform == "win32" or printed[1] == "False\n"


@posix
@pytest.mark.slow
def test_ctrl_c_in_a_script_stops_the_threads_of_a_report():
    code = """if True:
        import os, signal, threading, time, fairgame
        def interrupt():
            while threading.active_count() < 6:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            fairgame.report("pig", n=10**11)
        except KeyboardInterrupt:
            while threading.active_count() > 1:
                time.sleep(0.05)
            print("all stopped")
    """
    code = code.replace("< 6", f"< {6 if cores() > 1 else 3}")
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=5 * TIMEOUT) == "all stopped\n"
