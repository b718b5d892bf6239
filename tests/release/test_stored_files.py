"""Files that the release wrote still open, and are still known as fairgame's own."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fairgame as fg
from release import observations as seen

WRITTEN = seen.RECORDED / "written"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    seen.copy_inputs(tmp_path)
    shutil.copytree(WRITTEN, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def text(path):
    return Path(path).read_text(encoding="utf-8")


@pytest.mark.parametrize("study", ["duel", "searching"])
def test_a_study_passes_against_every_metric_of_its_baseline(study):
    checked = fg.check(f"{study}.toml")
    assert checked.verdict == "pass"
    assert checked.to_dict()["changes"].keys() >= json.loads(text(f"{study}.baseline.json"))["metrics"].keys()


@pytest.mark.parametrize("study", ["duel", "searching"])
def test_a_baseline_still_shows_a_change_and_can_be_replaced(study):
    Path("duel.py").write_text(text("duel.py").replace("fg.rule((3, 3)", "fg.rule((9, 9)"), encoding="utf-8")
    assert fg.check(f"{study}.toml").to_dict()["changes"]["turns"]["verdict"] == "changed"
    fg.check(f"{study}.toml", update=True)
    assert json.loads(text(f"{study}.baseline.json"))["rules"]["die"] == [9, 9]


def test_the_summary_of_a_check_is_written_anew():
    fg.check("searching.toml", out="balance.md")
    assert "searching.toml" in text("balance.md")
    assert "duel.toml" not in text("balance.md")


def test_a_report_is_written_anew_and_keeps_the_designers_text():
    fg.report("duel.toml", out="report", summary=True, n=1234)
    assert text("report/duel.md").endswith(seen.OWN_TEXT)
    for name in ("duel.md", "index.html"):
        assert "1,234 games" in text(f"report/{name}")
    assert text("report/duel.md").count("## The verdict") == 1
    released, now = (json.loads(text(folder / "report/report.json")) for folder in (WRITTEN, Path()))
    assert now["n"] == 1234
    assert now.keys() >= released.keys()
    for key, figure in released["exact"].items():
        assert now["exact"][key]["value"] == pytest.approx(figure["value"], abs=1e-9), key


@pytest.mark.parametrize(("name", "read"), [("rows.csv", pd.read_csv), ("rows.parquet", pd.read_parquet)])
def test_rows_are_read_as_a_log_and_are_written_the_same_over_the_old(name, read):
    released = read(name)
    log = fg.playtests(name).to_dict()
    assert log["n"] == len(released)
    assert log["metrics"]["win.seat1"]["value"] == pytest.approx(released["win.seat1"].mean())
    fg.simulate(**seen.ROWS | {"n": 2 * len(released)}, out=name)
    assert len(read(name)) == 2 * len(released)
    pd.testing.assert_frame_equal(read(name)[released.columns].head(len(released)), released)
