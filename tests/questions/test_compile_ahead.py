"""The helper of a first report compiles just the kernels that a real game needs, and runs once."""

import subprocess
import sys

import pytest

import fairgame as fg
from fairgame.engine.kernels import Kernel
from fairgame.exact.breadth_first import run_branches
from fairgame.players.driver import _play_games, _script_next_step, _search
from fairgame.questions.report import compile_ahead
from fairgame.simulation.tallies import _add_tiles

KERNELS = run_branches, _add_tiles, _search, _play_games, _script_next_step


@pytest.mark.slow
def test_a_real_game_needs_no_other_version_of_its_kernels(monkeypatch):
    for kernel in KERNELS:
        monkeypatch.setattr(kernel, "_loaded", {})
    compile_ahead.compile_kernels()
    assert all(kernel._loaded for kernel in KERNELS)
    code, compiled = Kernel._code, []
    monkeypatch.setattr(Kernel, "_code", lambda kernel, types: compiled.append(kernel) or code(kernel, types))
    fg.solve("kuhn_poker")
    fg.simulate("kuhn_poker", play="search(n=5)", n=4)
    fg.replay("kuhn_poker", play="search(n=5)")
    assert not set(compiled) & set(KERNELS)


def test_it_starts_once_for_a_cache_and_ends_with_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path))
    monkeypatch.setattr(compile_ahead, "may_use_all_cores", lambda: True)
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *words, **named: started.append(popen(*words, **named)) or started[-1]
    )
    for _ in range(2):
        with compile_ahead.compiling_ahead():
            pass
    assert [(process.args[0], process.returncode) for process in started] == [(sys.executable, 0)]
    assert len(list(tmp_path.glob("*.code"))) == 1  # it stopped before its first kernel
