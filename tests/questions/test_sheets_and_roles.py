"""Every command that changes or guards a game, on one with a sheet, a role and lifts."""

import json
import math

import numpy as np
import pytest

import fairgame as fg
from kit import small

SHEET = "name,power,kind\nImp,1,foot\nFire Drake,2,wing\nOgre,3,foot\n"
POWERS = {"imp": 1, "fire_drake": 2, "ogre": 3}
STEP = """
for seat in range(rules.players):
    hero = table.pick(len(rules.cards))
    table.assign(HERO, seat, hero)
    charm = table.chance(1, 2)
    table.note(CHARM, charm, seat=seat)
    s.power[seat] = rules.cards.power[hero] + rules.charm * charm
table.win(table.pick(s.power))
table.roll(rules.noise)
"""
RULES = """
charm: int = fg.rule(1, "Power from a charm")
noise: int = fg.rule(1, "Sides of a die that changes nothing")
Kind = IntEnum("Kind", ["FOOT", "WING"])
cards: fg.Sheet = fg.sheet("cards.csv", "Heroes", kinds={"kind": Kind})
"""
PARTS = """
HERO = game.role("hero", lambda rules: rules.cards.names)
CHARM = game.event("charm")
game.variant("giant", "A stronger ogre", **{"cards[Ogre].power": 9})
"""
PLAYED = {"n": 20_000, "effort": 0.001, "rules": {"noise": 100_000}}  # too much for the solver


def duel(sheet=SHEET):
    """Each seat gets a hero and perhaps a charm, and wins in proportion to its power."""
    path = small(STEP, state="power: fg.Ints = fg.per_seat()", rules=RULES, parts=PARTS)
    path.with_name("cards.csv").write_text(sheet)
    return path


def beats(mine, theirs, charms=(0, 1), charm=1):
    return np.mean([(mine + a * charm) / (mine + theirs + (a + b) * charm) for a in charms for b in (0, 1)])


def share(hero, **edits):
    powers = POWERS | edits
    return np.mean([beats(powers[hero], other) for other in powers.values()])


def lift(charm):
    return np.mean(
        [beats(a, b, [1], charm) - beats(a, b, [0], charm) for a in POWERS.values() for b in POWERS.values()]
    )


def backward(sheet):
    header, *rows = sheet.splitlines()
    return "\n".join([header, *reversed(rows)]) + "\n"


def study(game, text, folder=None):
    path = (folder or game.parent) / "study.toml"
    path.write_text(f'game = "{game.as_posix()}"\n{text}')
    return path


@pytest.mark.parametrize("sheet", [SHEET, backward(SHEET)])
def test_every_command_reaches_a_cell_by_its_rows_name(sheet):
    game, key, wanted = duel(sheet), "win.hero[ogre]", pytest.approx(share("ogre", ogre=9))
    assert fg.solve(game, rules="cards[ogre].power=9").metrics["value"][key] == wanted
    assert fg.solve(game, variant="giant").metrics["value"][key] == wanted
    assert fg.compare(game, to="cards[OGRE].Power=9").changes["after"][key] == wanted
    swept = fg.sweep(game, over=["cards[Ogre].power=8", "cards[ogre].power=9"], metric=key)
    assert swept.table["value"].tolist() == [pytest.approx(share("ogre", ogre=8)), wanted]
    even = study(game, '[[target]]\nmetric = "win.hero[*]"\nmin = 0.49\nmax = 0.51')
    tuned = fg.tune(even, over=["cards[imp].power=1..3", "cards[ogre].power=2..3"])
    assert tuned.chosen == {"cards[imp].power": 2, "cards[ogre].power": 2}


def test_a_sweep_takes_fractions_in_a_column_of_whole_numbers():
    swept = fg.sweep("skirmish", over="cards[ogre].cost=4..5:0.5", n=10, effort=0.001, metric="turns").to_dict()
    assert swept["over"] == {"cards[ogre].cost": [4, 4.5, 5]}
    assert not any(point["problem"] for point in swept["points"])


def test_tune_knows_a_cell_that_a_variant_spells_another_way():
    path = study(duel(), '[[target]]\nvariant = "giant"\nmetric = "win.hero[ogre]"\nmax = 0.6')
    assert share("ogre", ogre=3) < 0.6 < share("ogre", ogre=4)
    assert fg.tune(path, over="cards[ogre].power=3..4").chosen == {"cards[ogre].power": 3}


@pytest.mark.parametrize("options", [{}, PLAYED])
def test_a_baseline_passes_a_sorted_sheet_and_names_an_edited_cell(options):
    game = duel()
    path = study(game, "")
    fg.check(path, update=True, **options)
    assert json.loads(path.with_suffix(".baseline.json").read_text())["n"] == options.get("n", 0)
    game.with_name("cards.csv").write_text(backward(SHEET))
    checked = fg.check(path, **options)
    assert checked.verdict == "pass" and "Set differently" not in str(checked)
    game.with_name("cards.csv").write_text(backward(SHEET).replace("Ogre,3", "Ogre,9"))
    checked = fg.check(path, **options)
    assert checked.verdict == "fail" and "Set differently: cards[ogre].power from 3 to 9." in str(checked)
    assert checked.to_dict()["changes"]["win.hero[ogre].vs[imp]"]["verdict"] == "changed"


@pytest.mark.parametrize("two_files", [False, True])
def test_compare_lists_the_cells_that_differ(two_files):
    other = duel("Kind;Name;Power\nfoot;OGRE;9\nfoot;Fire Drake;2\nwing;Roc;1\n")
    found = fg.compare(duel(), other) if two_files else fg.compare(duel(), to=f"cards={other.with_name('cards.csv')}")
    cells = json.loads(found.to_json())["cells"]
    assert [[one[key] for key in ("row", "column", "before", "after", "only")] for one in cells] == [
        ["Imp", None, None, None, "before"],
        ["Fire Drake", "kind", "wing", "foot", None],
        ["OGRE", "power", 3, 9, None],
        ["Roc", None, None, None, "after"],
    ]
    assert "win.hero[ogre]" in cells[2]["changed"]
    assert any(line.split()[:4] == ["OGRE", "power", "3", "9"] and "ogre" in line for line in str(found).splitlines())
    assert any(text.startswith('The hero "ogre" wins more') for text in found.sentences)


def test_compare_says_when_a_sheet_is_only_sorted():
    found = fg.compare(duel(), duel(backward(SHEET)))
    assert found.to_dict()["cells"] == [] and set(found.changes["verdict"]) == {"same"}
    assert "has the same cells on both sides" in str(found)


@pytest.mark.parametrize("players", [2, 4])
def test_a_roles_paired_interval_is_that_of_its_games(players):
    """The slow way: each game's part in the two ratios, from the rows of the same seeds."""
    game, n, rules = duel(), PLAYED["n"], PLAYED["rules"] | {"players": players}
    found = fg.compare(game, to="giant", **PLAYED | {"rules": rules}).changes
    runs = [fg.simulate(game, n=n, rules=rules, variant=variant).games for variant in (None, "giant")]
    for key, against in (("win.hero[imp]", None), ("win.hero[imp].vs[ogre]", "ogre"), ("win.hero[imp].vs[imp]", "imp")):
        parts = []
        for games in runs:
            heroes, wins = (games.filter(like=f"{name}.seat").to_numpy() for name in ("hero", "win"))
            counted = np.array([[one == "imp" for one in row] for row in heroes.tolist()])
            if against:
                counted &= np.array([[row.count(against) > (one == against) for one in row] for row in heroes.tolist()])
            won, seats = (wins * counted).sum(axis=1), counted.sum(axis=1)
            parts.append((won - won.sum() / seats.sum() * seats) / seats.sum())
        error = math.sqrt(((parts[1] - parts[0]) ** 2).sum())
        half = (found["high"][key] - found["low"][key]) / 2
        assert half == pytest.approx(1.96 * error, rel=0.08, abs=0.003 * (error < 1e-9)), key  # room for unseen games
    assert found["pairing"]["event.charm.ever"] == math.inf  # the same in every pair of games


def test_compare_measures_a_lift():
    found = fg.compare(duel(), to="charm=4", metric="event.charm.lift", n=40_000).changes.loc["event.charm.lift"]
    assert found["low"] < lift(4) - lift(1) < found["high"] < found["low"] + 0.035
    assert found["verdict"] == "changed"


def test_a_target_on_a_lift_gets_more_games_until_it_is_decided():
    target = '[[target]]\nmetric = "event.charm.lift"\nmax = {}'
    assert fg.check(study(duel(), target.format(lift(1) + 0.005))).verdict == "pass"
    assert fg.check(study(duel(), target.format(lift(1) - 0.005))).verdict == "fail"


def test_a_target_on_every_matchup_leaves_out_mirrors_and_shows_the_worst():
    target = '[[target]]\nmetric = "win.hero[*].vs[*]"\nmin = {}'
    checked = fg.check(study(duel(backward(SHEET)), target.format(beats(1, 3) - 0.001)))
    assert checked.verdict == "pass" and len(checked.table) == 6
    assert "for win.hero[imp].vs[ogre]" in str(checked)
    assert fg.check(study(duel(), target.format(beats(1, 3) + 0.001))).verdict == "fail"


@pytest.mark.parametrize(
    "text", ['rules = { cards = "old.csv" }\n[[target]]', '[[target]]\nover = { cards = ["../../sets/old.csv"] }']
)
def test_a_sheet_is_looked_for_beside_the_study(text, tmp_path):
    folder = tmp_path / "studies" / "mine"
    for place in (folder, tmp_path / "sets"):
        place.mkdir(parents=True)
        (place / "old.csv").write_text(SHEET.replace("Ogre,3", "Ogre,9"))
    path = study(duel(), f'{text}\nmetric = "win.hero[ogre]"\nnear = {share("ogre", ogre=9)}\nwithin = 1e-6', folder)
    assert fg.check(path).verdict == "pass"


def test_playtests_hold_the_roles_at_the_table_against_the_model():
    game = duel()
    usual, giant = (fg.simulate(game, n=2000, seed=1, variant=variant).games for variant in (None, "giant"))
    assert fg.playtests(usual, game=game, n=20_000).agrees
    compared = fg.playtests(giant, game=game, n=20_000).to_dict()["model"]["metrics"]
    assert compared["win.hero[ogre]"]["differs"] and not compared["win.seat1"]["differs"]
    assert compared["win.hero[fire_drake]"]["model"]["value"] == pytest.approx(share("fire_drake"), abs=0.015)
