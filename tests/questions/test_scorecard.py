"""The scorecard, settling its verdicts, remedies, and the page that it opens."""

import re
import shutil

import pytest

import fairgame as fg
import kit
from fairgame.documents.document import Chart, Paragraph, Scorecard
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.evaluator import played
from fairgame.players.match import Match
from fairgame.questions import registry
from fairgame.questions.good_play.scorecard import verdict_rows
from fairgame.questions.good_play.verdicts import Verdicts
from fairgame.questions.settling import settle
from fairgame.questions.subject import read_subject
from fairgame.simulation.runs import Run

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
# Seat 1 wins `edge` times in 1,000. The counter keeps the game beyond the solver.
COIN = "s.noise = table.pick(10**9)\ntable.win(0 if table.chance(rules.edge, 1000) else 1)"


def coin(edge):
    return kit.small(COIN, state="noise: int = 0", rules=f"edge: int = {edge}")


def rows(report):
    return {row["topic"]: row for row in report.to_dict()["scorecard"]}


def study_of(game, games):
    path = game.with_name("study.toml")
    path.write_text(f'game = "{game.name}"\nn = {games}\n', encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("edge", "verdict", "status", "says"),
    [(500, "fair", "fine", "are fair"), (560, "unfair", "problem", "Going first"), (525, "undecided", "watch", "edge")],
)
def test_seats_get_games_until_they_are_settled(edge, verdict, status, says):
    report = fg.report(study_of(coin(edge), 100), effort=0.2)
    assert report.to_dict()["seats"]["verdict"] == verdict and report.to_dict()["n"] > 100
    assert rows(report)["seats"]["status"] == status and says in rows(report)["seats"]["text"]


def test_at_a_ceiling_it_says_how_long_settling_would_take(monkeypatch):
    allowances = registry.question("report").command
    monkeypatch.setitem(allowances, "settling", allowances["settling"].part(0))
    assert re.search(
        r"100 games cannot tell.*about 1 second", rows(fg.report(study_of(coin(500), 100)))["seats"]["text"]
    )
    assert fg.report(coin(500), n=100).to_dict()["n"] == 100


@pytest.mark.parametrize(("limits", "remedy"), [("min=1, max=9", {"sides": 2}), ("min=3, max=9", None)])
def test_a_remedy_is_given_only_if_it_works(limits, remedy):
    rules = f'sides: int = fg.rule(3, "Sides of the die", {limits})'
    report = fg.report(kit.small("table.win(0 if table.roll(rules.sides) > 1 else 1)", rules=rules), effort=0.1)
    assert (report.to_dict()["remedy"] or {}).get("rules") == remedy
    assert ('With "Sides of the die" at 2 and not 3, they are fair' in rows(report)["seats"]["text"]) == bool(remedy)


def test_a_game_that_only_rolls_is_reported_as_its_scores():
    report = fg.report(kit.small("table.end([table.dice(3, 6).sum()])", players=1), effort=0.1)
    assert report.scorecard == [
        {"topic": "scores", "status": None, "text": "The mean score is 10.5, and 19 games in 20 lie from 5 to 16."}
    ]


def test_the_open_page_is_short_and_in_the_games_words():
    report = fg.report("pyramid_dash", effort=0.2)
    blocks = [block for section in report.whole.sections for block in section.blocks]
    texts = [line.text for block in blocks if isinstance(block, Scorecard) for line in block.lines]
    assert texts[0].startswith("Seat 1 can never win") and "equal turns" in texts[0]
    texts += [block.title for block in blocks if isinstance(block, Chart)]
    texts += [block.text + block.command for block in blocks if isinstance(block, Paragraph)]
    assert len(" ".join(texts).split()) < 400 and not re.search(r"--|fairgame |\w\.[a-z]|\w_\w", " ".join(texts))
    assert not {"plans", "luck"} & {row["topic"] for row in report.scorecard if row["status"]}


def test_open_shows_the_page(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    fg.report(coin(500), out=tmp_path, open=True, n=100, effort=0.05)
    assert opened == [(tmp_path / "index.html").resolve().as_uri()]


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_cards_sort_and_filter_and_an_example_opens_on_a_phone(tmp_path):
    from playwright.sync_api import sync_playwright

    step = """
    gone = table.pick(3)
    card = table.choose(BUY, among=[one != gone for one in range(3)])
    table.win(0 if table.chance(rules.cards.points[card], 10) else 1)
    """
    parts = 'BUY = game.decision("buy", labels=lambda rules: rules.cards.names)'
    path = kit.small(step, rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=parts, name="<i>Shop</i>")
    names = ["<b>Gold</b>", "<script>Silver</script>", "Lead_" * 12]
    sheet = "".join(
        f"{name},{points},{cost}\n" for name, points, cost in zip(names, (9, 5, 3), (9, 10, 2), strict=True)
    )
    path.with_name("cards.csv").write_text("Name,Points,Cost\n" + sheet, encoding="utf-8")
    report = fg.report(path, out=tmp_path, effort=0.05)
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM, args=["--no-sandbox"]).new_page()
        page.set_viewport_size({"width": 375, "height": 667})
        page.goto(report.paths[0].as_uri())
        worst = page.locator(".scorecard tr").first
        assert "Problem" in worst.inner_text() and worst.bounding_box()["y"] + worst.bounding_box()["height"] < 667
        for title, told in (("Seats", "Seat 1 wins after 1 turn"), ("Cards", re.compile('takes "<b>Gold</b>" once'))):
            section = page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).first
            assert not section.get_by_text(told).is_visible()
            section.get_by_text("An example game").click()
            assert section.get_by_text(told).is_visible()
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        shown = page.locator(".sortable tbody tr:visible td:first-child")
        for order in ([2, 0, 1], [1, 0, 2]):  # by number, where text would put 10 first
            page.locator(".sortable").get_by_role("button", name=re.compile("^Cost")).click()
            assert shown.all_inner_texts() == [names[place] for place in order]
        page.get_by_label("Filter the rows").fill("<SCRIPT>s")
        assert shown.all_inner_texts() == [names[1]]


def players_that_differ(monkeypatch, edges, draws=(0,)):
    """Return the seats' row for stand-ins for trained players, each with its own edge and its own draws in 1,000."""
    step = "table.end() if table.chance(rules.draws, 1000) else table.win(0 if table.chance(rules.edge, 1000) else 1)"
    subject = read_subject(kit.small(step, rules="edge: int = 500\ndraws: int = 0"), {})

    def replicate(match, number):
        return match.replace(changes=[("edge", edges[number % len(edges)]), ("draws", draws[number % len(draws)])])

    monkeypatch.setattr(Match, "replicate", lambda match, number: match if match.changes else replicate(match, number))
    monkeypatch.setattr("fairgame.questions.settling.seconds_to_train", lambda match: 20.0)
    first = played(Run(subject.match, 300_000, replicates=3))
    evidence = settle(subject.evaluator, first, Allowance(max_players=6))
    return evidence.run.replicates, verdict_rows(Verdicts.of(evidence, 0.05))[0].text


def test_more_players_are_trained_where_they_differ(monkeypatch):
    players, text = players_that_differ(monkeypatch, (490, 500, 510))
    assert players == 6 and text.startswith("The seats are fair")


def test_players_that_differ_beyond_the_ceiling_get_a_time_to_settle(monkeypatch):
    _, text = players_that_differ(monkeypatch, (450, 500, 550))
    assert re.search(r"of 6 trained players cannot tell.*would take about \d+ minutes", text)


def test_players_that_differ_only_in_their_draws_leave_the_seats_settled(monkeypatch):
    players, text = players_that_differ(monkeypatch, (500,), draws=(0, 100, 200))
    assert players == 3 and text.startswith("The seats are fair")
