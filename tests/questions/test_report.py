"""Whole reports: what they say, the files that they write, and the page in a browser."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from kit import pasted

ROOT = Path(__file__).parents[2]
NAME = '<b>$x_1$ [red] & "co"'
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
ODD = kit.small(
    "table.note(CARD, label=table.pick(199))\nif table.chance(1, 4):\n    table.win(table.seat)\ntable.end_turn()",
    players=8,
    name=NAME,
    parts=f"CARD = game.event('card', {NAME!r}, labels=[f'<i>Card_of_a_very_long_name_{{n}}' for n in range(200)])\n"
    f"game.variant('duel', {NAME!r}, players=2)",
)
SMALL = {"n": 2000, "effort": 0.1}

QUICK_STUDIES = ("kuhn_poker", "prince_pawn_con", "pyramid_dash")  # `make gallery` writes them all


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    return fg.report(ODD, out=tmp_path_factory.mktemp("odd"), summary=True, seed=5, **SMALL)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """The quick studies of the project, reported on over a copy of their committed summaries."""
    out = tmp_path_factory.mktemp("reports")
    for path in [*(ROOT / "reports").glob("*.md"), *(ROOT / "reports").glob("*.svg")]:
        shutil.copy(path, out)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        return fg.report([Path("analysis", f"{name}.toml") for name in QUICK_STUDIES], out=out, summary=True)


@pytest.mark.slow
def test_the_committed_summaries_are_what_a_report_writes(studies):
    written = [path for path in studies.paths if path.suffix in (".md", ".svg")]
    assert len(written) == 2 * len(studies.reports) >= 6
    for path in written:
        assert path.read_text("utf-8") == (ROOT / "reports" / path.name).read_text("utf-8"), "Run `make gallery`."
    assert 'href="pyramid_dash/index.html"' in studies.paths[0].read_text("utf-8")


def test_pyramid_dash_opens_with_the_seat_that_cannot_win():
    report = fg.report("pyramid_dash")
    assert report.findings[0][:2] == ("seat_cannot_win", "Seat 1 can never win (proved). 55.8% of games are drawn.")
    text = kit.in_full(report)
    for row, odds in zip("abcdefgh", ["1/2", "5/9", "1/2", "3/7", "1/2", "2/5", "1/2", "1/3"], strict=True):
        line = next(line for line in text.splitlines() if line.startswith(rf"| event.trap\[{row}\].rate"))
        assert line.count(f"({odds})") == 2 and line.endswith("| yes |")
    assert "The variant equal_turns makes the seats fair." in text
    assert report.paths == ()


@pytest.mark.slow
def test_prince_pawn_con_shows_its_odds_and_judges_its_claims(studies):
    report = studies["prince_pawn_con"]
    assert all(f"({odds})" in kit.in_full(report) for odds in ("1/8", "1/27", "1/216", "19/324"))
    verdicts = {claim["says"]: claim["verdict"] for claim in report.to_dict()["claims"]}
    assert verdicts["Without re-rolls, a Prince comes once in 8 rolls"] == "holds"
    assert verdicts["Pawn, Pawn and another face comes once in 36 rolls"] == "fails"


def test_rotated_plays_are_compared_and_fixed_ones_get_a_warning():
    options = {"play": ["hold_at(points=0)", "hold_at"], "rules": {"goal": 10}, **SMALL}
    rotated, fixed = fg.report("pig", rotate=True, **options), fg.report("pig", **options)
    # To 10 points nobody should ever hold, and nothing is said of the seats.
    assert {one.code for one in rotated.findings} == {"dominant_strategy", "option_never_best"}
    assert '"hold_at(points=0)" wins 0% and "hold_at" wins 100% of games' in repr(rotated)
    assert "add --rotate" in fixed.findings[1].text


def test_the_json_keeps_the_contract(odd):
    data = json.loads(odd.paths[1].read_text("utf-8"), parse_constant=pytest.fail)
    assert data == odd.to_dict()
    assert (data["format"], data["game"], data["rules"], data["play"]) == (1, NAME, {"players": 8}, ["random"] * 8)
    assert data["exact"]["win.seat1"]["value"] == pytest.approx(0.25 / (1 - 0.75**8)) == odd.metrics.value["win.seat1"]
    assert data["simulated"] == fg.simulate(ODD, n=2000, seed=5).to_dict()["metrics"]
    assert [one["code"] for one in data["findings"]] == ["seat_advantage", "event_never_happens"]


@pytest.mark.slow
def test_every_command_of_a_finding_finds_its_example(odd, studies):
    short_pig = fg.report("pig", rules={"goal": 10}, **SMALL)
    commands = [one.command for report in (odd, short_pig, *studies.reports.values()) for one in report.findings]
    assert len(commands) >= 6
    for command in commands:
        assert main(pasted(command)) == 0


def test_a_name_appears_as_typed(odd):
    assert NAME in repr(odd) and NAME in odd.plot().axes[0].get_xlabel()
    assert "<b>" not in odd._repr_html_() + odd.paths[3].read_text("utf-8")


def test_a_summary_keeps_what_a_person_wrote_and_an_unchanged_chart(odd, tmp_path):
    summary, chart = (Path(shutil.copy(path, tmp_path)) for path in odd.paths[2:])
    summary.write_text(f"Before\n{summary.read_text('utf-8')}\nAfter \\1\n", "utf-8")
    chart.write_text(drawn := chart.read_text("utf-8") + "<!-- by another Matplotlib -->", "utf-8")
    fg.report(ODD, out=tmp_path, summary=True, seed=5, threads=1, **SMALL)
    assert summary.read_text("utf-8") == f"Before\n{odd.paths[2].read_text('utf-8')}\nAfter \\1\n"
    assert chart.read_text("utf-8") == drawn
    fg.report(ODD, out=tmp_path, summary=True, variant="duel", **SMALL)
    assert chart.read_text("utf-8") != drawn
    assert "in the variant duel" in summary.read_text("utf-8") and summary.read_text("utf-8").endswith("After \\1\n")


@pytest.mark.parametrize("command", ["report", "playtests"])
def test_no_file_changes_if_the_json_cannot_be_replaced(odd, tmp_path, monkeypatch, command):
    before = {Path(shutil.copy(path, tmp_path)): path.read_bytes() for path in odd.paths}
    real = os.replace

    def replace(source, target):
        if Path(target).name == "report.json":
            raise PermissionError(errno.EACCES, "Permission denied", str(source), None, str(target))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(fg.InputError, match=r'report\.json": Permission denied'):
        if command == "report":
            fg.report(ODD, out=tmp_path, summary=True, variant="duel", n=100, effort=0.01)
        else:
            fg.playtests(ROOT / "tests/release/inputs/plays.csv", out=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["index.html", "report.json", "game.md", "game.svg"])
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(fg.InputError, match="fairgame did not write it"):
        fg.report(ODD, out=tmp_path, summary=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, '{"mine": 1}')]


def test_the_command_writes_to_the_usual_folder_and_says_where(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["report", "pyramid_dash", "pyramid_dash", "-n", "1", "--effort", "0.01"]) == 0
    for page in ("index.html", "pyramid_dash/index.html", "pyramid_dash-2/index.html"):
        assert Path("reports", page).is_file()
    assert str(Path("reports", "pyramid_dash-2", "index.html")) in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed, so the page was not opened in a browser")
def test_the_page_fits_a_phone_and_a_desktop(odd, studies):
    from playwright.sync_api import sync_playwright

    spilling = """[...document.querySelectorAll('p, pre, td, h1, h3, svg text')]
        .filter(one => one.getBoundingClientRect().width)
        .filter(one => one.getBoundingClientRect().right > innerWidth || one.getBoundingClientRect().left < 0)
        .map(one => one.textContent)"""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM, args=["--no-sandbox"]).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        paths = [studies.paths[0], *(report.paths[0] for report in (*studies.reports.values(), odd))]
        for path in paths:
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
            for width in (360, 1280):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert page.evaluate(spilling) == []
                assert page.locator("svg:visible").count() == page.locator("figure").count()
        assert fetched == [path.as_uri() for path in paths]
        assert page.title() == page.inner_text("h1") == NAME
        assert NAME in page.locator("svg:visible").first.text_content()
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.querySelector('svg text')).fill") == "rgb(156, 168, 180)"
