import json
import runpy
from pathlib import Path

import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.questions.cards.lift import card_events
from kit import match, pasted, small

write = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "card_game.py"))["write"]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return write(tmp_path_factory.mktemp("cards"), 30, 4)


@pytest.mark.slow
def test_the_one_strong_card_is_the_one_outlier_and_its_experiments_run(game, capsys):
    found = fg.cards(game, n=20_000)
    assert found.table.outlier.dropna().to_dict() == {("played", "Card 7"): "high"}
    assert "association, not a cause" in repr(found) and found.plot().axes
    bar, change = found.to_dict()["cards"]["played"]["labels"][0]["experiments"]
    assert main([*pasted(bar), "-n", "20000", "--json"]) == 0
    wins = json.loads(capsys.readouterr().out)["metrics"]
    assert wins["win.player1"]["high"] < wins["win.player2"]["low"] - 0.1
    assert "cards[card_7].cost=" in change and main([*pasted(change), "-n", "1000", "--effort", "0.02"]) == 0


@pytest.mark.slow
def test_intervals_are_widened_for_the_number_of_cards(game):
    together = fg.cards(game, n=20_000).table.loc["played", "Card 1"]
    alone = fg.simulate(game, n=20_000, metric="event.played[card_1].lift").metrics.iloc[0]
    assert together.lift == pytest.approx(alone.value)
    assert (together.high - together.low) / (alone.high - alone.low) == pytest.approx(3.144 / 1.960, rel=0.02)


def test_sheets_and_roles_are_named_wherever_rules_are(game):
    rules = {"cards[Card 2].cost": 9}
    listed = repr(fg.list(game, rules=rules))
    assert "cards[ROW].COLUMN" in listed and "cost, power" in listed and "clan_1, clan_2" in listed
    assert "cards=cards.csv cards[card_2].cost=9" in (text := repr(fg.simulate(game, n=100, rules=rules)))
    assert ".lift" in text and "Roles" in text


@pytest.mark.parametrize("name", ["pig", "prince_pawn_con", "pyramid_dash", "tic_tac_toe", "kuhn_poker"])
def test_small_games_have_no_cards(name):
    assert card_events(match(name)) == []


def test_what_has_no_labels_is_refused(game):
    with pytest.raises(fg.InputError, match=r'no event "playd".*"played"'):
        fg.cards(game, event="playd")


@pytest.mark.slow
def test_the_report_of_500_cards_and_20_factions_is_short_and_finds_both_flaws(tmp_path):
    game = write(tmp_path, 500, 20)
    report = fg.report(game, rules={"cards[card_2].cost": 3}, n=40_000, effort=0.05, out=tmp_path / "report")
    data, page = report.to_dict(), (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert [one["metrics"] for one in data["findings"] if one["code"] == "role_advantage"] == [["win.faction[clan_3]"]]
    assert [one["label"] for one in data["cards"]["played"]["labels"] if one["outlier"]] == ["Card 7"]
    assert data["simulated"]["event.played[card_7].lift"]["low"] > 0.1
    assert "500 rows. Set: cards[card_2].cost=3" in page and len(page) < 1_500_000
    unfolded = [block for section in report.whole.sections for block in section.blocks]
    assert max(len(getattr(block, "rows", ())) for block in unfolded) <= 25
    assert max(len(getattr(block, "text", "")) for block in unfolded) < 600


def test_a_card_is_barred_only_in_the_decision_that_brings_it_about():
    parts = """
    NAMES = ("guard", "baron", "princess")
    GUESS, CARD = game.decision("guess", labels=NAMES), game.decision("card", labels=NAMES)
    DEALT, PLAYED = game.event("dealt", labels=NAMES), game.event("played", labels=NAMES)
    """
    step = """
    dealt = table.pick(3)
    table.note(DEALT, label=dealt)
    table.choose(GUESS)
    card = table.choose(CARD)
    table.note(PLAYED, label=card)
    s.points[table.seat] = dealt + card
    if table.seat == 1:
        table.end(s.points)
    table.end_turn()
    """
    found = fg.cards(small(step, state="points: fg.Ints = fg.per_seat()", parts=parts), n=20_000).to_dict()["cards"]
    assert found["dealt"]["labels"][0]["experiments"] == []
    assert "card.princess" in found["played"]["labels"][0]["experiments"][0]


def test_a_suggested_cost_follows_the_cost_columns_and_the_fault():
    step = """
    card = table.pick(len(rules.cards))
    table.note(DRAWN, label=card)
    s.points[table.seat] = rules.cards.power[card] + table.roll(20)
    if table.seat == 1:
        table.end(s.points)
    table.end_turn()
    """
    path = small(
        step,
        state="points: fg.Ints = fg.per_seat()",
        rules='cards: fg.Sheet = fg.sheet("cards.csv", cost=("wood", "clay"))',
        parts='DRAWN = game.event("drawn", labels=lambda rules: rules.cards.names)',
    )
    rows = ["Name,Power,Wood,Clay", "Ogre,20,1,3", "Snail,0,4,2", *(f"Imp {letter},10,2,2" for letter in "ABCDE")]
    path.with_name("cards.csv").write_text("\n".join(rows), encoding="utf-8")
    suggested = repr(fg.cards(path, n=20_000).to_dict()["cards"]["drawn"])
    assert "cards[ogre].clay=4" in suggested and "cards[snail].wood=3" in suggested and ".power=" not in suggested
