import pytest

import fairgame as fg
from fairgame.simulation.runs import Run, sample_with_fallback
from kit import match, small

ITEMS = "ITEM = game.event('item', labels=('useless', 'helpful'))\n"


def covered(path, key, truth, n, seeds):
    metric = (played := match(path)).catalogue.find(key)
    found = [sample_with_fallback(Run(played, n, seed, threads=1), [metric]).estimate(metric) for seed in range(seeds)]
    return sum(one.low <= truth <= one.high for one in found) / seeds


def test_lift_is_0_for_what_only_long_games_find_and_positive_for_what_helps():
    step = """
        s.turns += 1
        table.note(ITEM, table.chance(1, 30), label=0)
        if s.turns == 1 and table.chance(1, 3):
            s.armed = True
            table.note(ITEM, label=1)
        if table.chance(1, 60):
            if table.chance(0.7 * min(s.turns / 200, 1) + 0.2 * s.armed):
                table.win(0)
            else:
                table.end()
        table.end_turn()"""
    run = fg.simulate(small(step, state="turns: int = 0\narmed: bool = False", players=1, parts=ITEMS), n=400_000)
    useless, helpful = (run.metrics.loc[f"event.item[{label}].lift"] for label in ("useless", "helpful"))
    assert -0.01 < useless.low < 0 < useless.high < 0.01
    assert 0.19 < helpful.low < 0.2 < helpful.high < 0.21


def test_lift_does_not_credit_a_card_with_its_factions_strength():
    step = """
        strong = table.pick(2)
        for seat in range(2):
            table.assign(SIDE, seat, seat == strong)
            table.note(ITEM, table.chance(0.8 if seat == strong else 0.2), seat=seat)
        table.win(strong if table.chance(3, 4) else 1 - strong)"""
    path = small(step, parts=ITEMS + "SIDE = game.role('side', ('weak', 'strong'))")
    found = fg.simulate(path, n=200_000).to_dict()["metrics"]
    assert -0.02 < found["event.item.lift"]["low"] < 0 < found["event.item.lift"]["high"] < 0.02
    assert found["event.item[helpful].lift"]["value"] is None
    with pytest.raises(fg.BeyondSolver, match="only simulated"):
        fg.solve(path, metric="event.item.lift")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("table.note(ITEM, seat=table.pick(2))\ntable.win(table.pick(2))", {}),
        (
            "both = table.pick(2)\nfor seat in range(4):\n    table.note(ITEM, both, seat=seat)\n"
            "if table.pick(2):\n    table.win(0)\nelse:\n    table.end()",
            {"players": 4, "options": "cooperative=True"},
        ),
    ],
    ids=["one card between two", "partners"],
)
def test_the_interval_of_lift_allows_for_seats_that_share_a_game(step, options):
    assert covered(fg.load(small(step, parts=ITEMS, **options)), "event.item.lift", 0, 500, 200) >= 0.92
