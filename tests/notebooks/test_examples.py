"""The example notebooks are stored clean, run from top to bottom, and show what their prose says."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
SECONDS_A_CELL = 300
# A last cell for each. `interact` swallows errors, and its `result` changes only when the function has returned.
CHECKS = {
    "1-is-my-game-fair": """
gaps = [fg.solve(one).metrics.value["seat_gap"] for one in (before, game)]
assert gaps[0] > 0.1 and gaps[1] < 1e-9
""",
    "2-exact-odds": """
widths = (table.high - table.low).tolist()
assert 8 < widths[0] / widths[1] < 12 and 8 < widths[1] / widths[2] < 12
assert "win.seat1" in fg.solve("pyramid_dash").impossible
""",
    "3-compare-and-tune": """
def bars():
    return tuple(bar.get_width() for bar in wins.widget.result.axes[0].patches)
seen = [bars()]
for control, value in zip(wins.widget.children, ("first_home", 9, 0)):
    control.value = value
    seen.append(bars())
assert len(set(seen)) == 4 and seen[0][0] == 0 and seen[1][0] > 0.5
assert tuned.chosen["finish"] == "equal_turns"
""",
    "4-reading-playtests": """
assert [fg.playtests(one, players=2, game="pig", rules=short).agrees for one in (log, timid)] == [True, False]
""",
    "5-pricing-cards": """
assert priced.table["verdict"]["mill"] == "strong" and 4 <= new["Cost"]["Mill"] <= 8  # it was 6
assert again.table["worth"]["mill"] < priced.table["worth"]["mill"] / 2
""",
}
every_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


@every_notebook
def test_it_is_stored_without_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    assert [cell.source for cell in notebook.cells if cell.get("outputs") or cell.get("execution_count")] == []


@pytest.mark.slow
@every_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    copy = shutil.copytree(FOLDER, tmp_path / "notebooks")
    notebook = nbformat.read(copy / path.name, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS[path.stem]))
    NotebookClient(notebook, timeout=SECONDS_A_CELL, resources={"metadata": {"path": copy}}).execute()
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        assert [one.text for one in outputs if one.get("name") == "stderr"] == []
        assert sum("image/png" in one.get("data", ()) for one in outputs) == cell.source.endswith(".plot()") - (
            "@interact" in cell.source
        )
    widgets = notebook.metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {})
    for widget in widgets.get("state", {}).values():
        if shown := widget["state"].get("outputs"):
            assert ["image/png" in one.get("data", ()) for one in shown if any(one.get("data", {0: 1}).values())] == [
                True
            ]
