"""`report --watch`, with files saved as editors save them, and `explore` in a running kernel."""

import queue
import subprocess
import sys
import threading

import nbformat
import pytest
from nbclient import NotebookClient

import kit

pytestmark = pytest.mark.slow


def save(path, text):
    path.with_name(".swap").write_text(text, encoding="utf-8")
    path.with_name(".swap").replace(path)


def test_it_answers_a_change_a_mistake_and_a_mend(tmp_path):
    step = "table.win(0 if table.chance(rules.odds.weight[0], helper.TOTAL) else 1)"
    path = kit.small(step, rules='odds: fg.Sheet = fg.sheet("odds.csv")', parts="import helper")
    sheet, helper, source = path.with_name("odds.csv"), path.with_name("helper.py"), path.read_text("utf-8")
    save(sheet, "Name,Weight\nFirst,5\n")
    save(helper, "TOTAL = 10\n")
    words = ["report", str(path), "--watch", "--out", str(tmp_path), "--effort", "0.05"]
    process = subprocess.Popen(
        [sys.executable, "-m", "fairgame", *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    lines = queue.Queue()
    threading.Thread(target=lambda: [lines.put(line) for line in process.stdout], daemon=True).start()

    def answer():
        return "".join(iter(lambda: lines.get(timeout=120), "Watching for a save. Ctrl-C stops.\n"))

    try:
        assert answer().count("The seats are fair") == 2
        save(sheet, "Name,Weight\nFirst,8\n")
        assert "the share of wins of seat 1, from 50% to 80%" in answer()
        assert "Going first wins 80%" in (tmp_path / "index.html").read_text("utf-8")
        save(path, source.replace("table.win", "table.wim"))
        mistake = answer()
        assert 'Did you mean "win"' in mistake and "Traceback" not in mistake
        save(path, source)
        assert "No win, score or length was seen to move" in answer()
        save(helper, "TOTAL = 20\n")
        assert "from 80% to 40%" in answer()
    finally:
        process.kill()
        process.wait()


def test_the_charts_of_explore_follow_its_controls(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cell = """
import fairgame as fg
box = fg.explore("pyramid_dash")
display(box)
before = box.answer.value
assert "Seat 1 can never win" in before and before.count("<svg") == 2
box.controls["finish"].label = "equal_turns"
fair = box.answer.value
assert "The seats are fair: each wins 44.2%" in fair
box.controls["traps[0]"].value -= 1
assert "The seats are fair" in box.answer.value and box.answer.value != fair
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    NotebookClient(notebook, timeout=120).execute()
    assert "application/vnd.jupyter.widget-view+json" in notebook.cells[0].outputs[0].data
