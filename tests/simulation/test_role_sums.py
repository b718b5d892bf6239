import itertools

import numpy as np
import pandas as pd
import pytest

import fairgame as fg
from kit import small

NAMES = ("fire", "water", "wood")
PARTS = """
FACTION = game.role("faction", ("Fire", "Water", "Wood"))
@game.setup
def deal(s, rules, table):
    for seat in range(rules.players):
        s.power[seat] = table.pick((1, 2, 1, 1))
        if s.power[seat] < 3:
            table.assign(FACTION, seat, s.power[seat])
"""
STEP = """
    if s.power[0] == 3 and s.power[1] == 0:
        table.end_turn()
    else:
        table.end([s.power[seat] + table.roll(2) for seat in range(rules.players)])"""
GAME = small(STEP, state="power: fg.Ints = fg.per_seat()", parts=PARTS, players=3, options="max_turns=20")


def by_hand():
    """Every deal and roll. A seat of power 3 has no faction, and some deals never end."""
    wins, seats = {}, {}
    for powers, dice in itertools.product(itertools.product(range(4), repeat=3), itertools.product((1, 2), repeat=3)):
        chance, scores = 2.0 ** powers.count(1), np.add(powers, dice)
        top = (scores == scores.max()) & (np.ptp(scores) > 0) & (powers[:2] != (3, 0))
        for seat, power in enumerate(powers):
            others = {NAMES[one] for at, one in enumerate(powers) if at != seat and one < 3}
            for tail in ["", f".seat{seat + 1}", *(f".vs[{other}]" for other in others)] if power < 3 else []:
                key = f"win.faction[{NAMES[power]}]{tail}"
                wins[key] = wins.get(key, 0) + chance * top[seat] / max(top.sum(), 1)
                seats[key] = seats.get(key, 0) + chance
    return {key: wins[key] / seats[key] for key in wins}


def test_matchups_equal_brute_force_solved_and_simulated():
    expected = by_hand()
    assert fg.solve(GAME, metric=list(expected)).metrics.value.to_dict() == pytest.approx(expected, abs=1e-12)
    for key, (value, low, high) in fg.simulate(GAME, metric=list(expected), n=200_000).metrics.iterrows():
        assert abs(value - expected[key]) <= high - low < 0.02, key
    assert {"win.faction[fire]", "win.faction[fire].vs[water]"} <= set(fg.solve(GAME).metrics.index)


@pytest.mark.parametrize("file", ["games.csv", "games.parquet"])
def test_rows_name_each_seats_role(tmp_path, file):
    run = fg.simulate(GAME, n=3000, out=tmp_path / file)
    for games in (run.games, (pd.read_csv if file.endswith("csv") else pd.read_parquet)(tmp_path / file)):
        shares = pd.concat([games[f"win.seat{seat}"][games[f"faction.seat{seat}"] == "water"] for seat in (1, 2, 3)])
        assert shares.mean() == pytest.approx(run.metrics.value["win.faction[water]"])
        assert games["faction.seat1"].isna().any()


def test_a_label_that_nobody_gets_has_no_value_and_a_wrong_one_is_a_mistake():
    parts = "Side = IntEnum('Side', 'RED BLUE')\nSIDE = game.role('side', Side)"
    path = small("table.assign(SIDE, 1, Side.BLUE)\ntable.win(table.roll(3) // 3)", parts=parts)
    solved = fg.solve(path)
    assert str(solved.fractions["win.side[blue]"]) == "1/3"
    assert solved.to_dict()["metrics"]["win.side[red]"]["value"] is None
    assert fg.simulate(path, n=10).to_dict()["metrics"]["win.side[blue].vs[red]"]["value"] is None
    with pytest.raises(fg.RuleFileError, match=r"line \d+: This role has labels 1 to 2"):
        fg.simulate(small("table.assign(SIDE, 0, 0)\ntable.end()", parts=parts))
