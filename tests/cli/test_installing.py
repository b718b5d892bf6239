"""What an installed copy needs: its files, its declared versions, and no more of the machine than it must have."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

import fairgame as fg
from fairgame.engine import cache, linking
from fairgame.files import cache_folder
from kit import small

ROOT = Path(__file__).parents[2]
FAIRGAME = [sys.executable, "-m", "fairgame"]


def test_the_wheel_has_every_file_of_the_package(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if name.startswith("fairgame/")}
    files = [path for path in (ROOT / "src/fairgame").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert shipped == {path.relative_to(ROOT / "src").as_posix() for path in files}
    assert {"fairgame/py.typed", "fairgame/templates/race.toml", "fairgame/games/skirmish.csv"} <= shipped


def test_conda_gets_the_versions_that_pip_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))["dependencies"]
    conda = {one.replace("-base", "") for one in listed if isinstance(one, str)}
    assert f"python{project['requires-python']}" in conda
    assert [one.partition(">")[0] for one in project["dependencies"] if one not in conda] == ["chardet", "icepool"]


@pytest.mark.slow
def test_a_report_needs_no_home_folder_and_takes_any_path(tmp_path):
    folder = tmp_path / "mes jeux" / "été 2 龍"
    fg.new(folder / "course à pied.py")
    (home := tmp_path / "home").touch()  # nothing can be made inside a file, even by root
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPLCONFIG"))}
    done = subprocess.run(
        [*FAIRGAME, "report", "course à pied.py", "--effort", "0.02"],
        cwd=folder,
        env=environment | {"HOME": str(home / "none"), "USERPROFILE": str(home / "none")},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Course À Pied" in (folder / "reports/course à pied/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_two_runs_compile_one_game_into_one_cache_at_once(tmp_path):
    game = small(f"table.win(table.pick(2) + 0 * {abs(hash(tmp_path)) % 10**9})")  # which no cache has yet
    words = [*FAIRGAME, "solve", game, "--json"]
    runs = [subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    for out, err in [run.communicate() for run in runs]:
        assert err == b""
        assert json.loads(out)["metrics"]["win.seat1"]["value"] == 0.5


def test_a_full_cache_drops_the_code_used_longest_ago_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    (mine := tmp_path / "mine.code").write_bytes(bytes(9000))
    code = linking.Code(b"bits", bytes(1000), False)
    for key in ("first", "second"):
        cache.cached(key, lambda: code)
    for path in tmp_path.iterdir():
        os.utime(path, (1e9, 1e9))
    cache.load_cached("first")
    cache.cached("third", lambda: code)
    assert [cache.load_cached(key) for key in ("first", "second", "third")] == [code, None, code]
    assert mine.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs owners")
def test_a_temporary_cache_of_another_user_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cache_folder.cache_folder().parent == tmp_path
    monkeypatch.setattr(os, "getuid", lambda: tmp_path.stat().st_uid + 1)
    assert cache_folder.cache_folder() is None
