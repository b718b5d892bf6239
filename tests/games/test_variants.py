"""The variants that have no published figure, against slow and obvious calculations."""

import itertools
from collections import Counter

import pytest

import fairgame as fg

CROWN, CON, PAWN = 19 / 96, 19 / 324, 1 / 216  # three of a kind, when Pawns are always re-rolled


def solved(game, *keys, **options):
    return fg.solve(game, metric=keys, **options).metrics["value"].tolist()


def prince_pawn_con(variant, players=3):
    """Return each seat's wins and its net sweets under an ante, by following the chances for 600 rolls."""
    wins, sweets, tables = [0.0] * players, [0.0] * players, {(0, None, None): (1.0, 1.0)}
    for _ in range(600):
        chances, stakes = Counter(), Counter()
        for (me, prince, pawn), (chance, stake) in tables.items():
            after = (me + 1) % players
            again = variant == "pawn_rolls_again" and pawn != me
            pushed = variant == "push" and prince == pawn == me
            moves = [((after, me, pawn), CROWN, 1), ((me if again else after, prince, me), PAWN, 0)]
            for table, p, ante in [*moves, ((after, prince, pawn), 1 - CROWN - PAWN - CON * (not pushed), 0)]:
                chances[table] += p * chance
                stakes[table] += p * (stake + ante * chance)
            if pawn is None:
                winner = me if prince is None else prince
            else:
                winner = pawn if prince in (None, me) or (variant == "pawn_con_wins" and pawn == me) else prince
            for seat in range(players) if not pushed else ():
                wins[seat] += CON * chance * (seat == winner)
                sweets[seat] += CON * stake * (players * (seat == winner) - 1)
        tables = {table: (chances[table], stakes[table]) for table in chances}
    return wins, sweets


@pytest.mark.parametrize("variant", ["pawn_con_wins", "pawn_rolls_again", "push", "ante"])
def test_the_winners_of_a_variant(variant):
    wins, sweets = prince_pawn_con(variant)
    kind, expected = ("score", sweets) if variant == "ante" else ("win", wins)
    found = solved("prince_pawn_con", *(f"{kind}.seat{n}" for n in (1, 2, 3)), variant=variant, rules={"players": 3})
    assert found == pytest.approx(expected, abs=1e-9)


def test_sharp_goes_for_three_cons_only_when_that_wins():
    """With no Crown face nobody is Prince. So all go for it until there is a Pawn, and after that only the Pawn."""
    told = [
        fg.replay("prince_pawn_con", rules={"faces": (0, 1, 1)}, play="sharp", game=game).to_dict()
        for game in range(25)
    ]
    seen = set()
    for steps in (one["steps"] for one in told):
        pawn = None
        for step in steps:
            choices = [call["result"] for call in step["calls"] if call["call"] == "choose"]
            assert choices in ([], ["pawns" if pawn in (None, step["seat"]) else "none"])
            seen.update(choices)
            pawn = step["seat"] if "pawn" in step["changes"] else pawn
    assert seen == {"pawns", "none"}


def test_the_formulas_follow_the_assumed_rules_too():
    game = fg.load("prince_pawn_con")
    rules = game.rules(keep_three=False, all_or_none=False, odd_die_reroll=True, faces=(1, 2, 3))
    values = game.formulas[1].function(rules)
    assert solved(game, *values, rules=rules) == pytest.approx([float(one) for one in values.values()], abs=1e-9)


def test_how_often_a_runner_is_walled_in():
    """Lay real traps on a board of three rows, and walk it."""
    widths, traps, walled = (4, 3, 2), (0, 2, 1), []
    for middle, top, start in itertools.product(itertools.combinations(range(3), 2), range(2), range(4)):
        safe = [space for space in (start - 1, start) if space in range(3) and space not in middle]
        walled.append(not safe or all(space == top for space in (safe[0] - 1, safe[0]) if space in range(2)))
    rules = {"widths": widths, "traps": traps}
    [draw] = solved("pyramid_dash", "draw", variant=["adjacent", "first_home"], rules=rules)
    assert draw == pytest.approx((sum(walled) / len(walled)) ** 2, abs=1e-12), "only two walled-in runners draw"
    rules["stuck_is_draw"] = False
    assert solved("pyramid_dash", "unfinished", variant="adjacent", rules=rules) == pytest.approx([draw], abs=1e-12)


@pytest.mark.parametrize("variants", [["first_home"], ["adjacent", "first_home"]])
def test_traps_that_are_chosen_evenly_are_like_traps_left_to_chance(variants):
    keys, rules = ("win.seat1", "draw", "turns"), {"widths": (3, 3, 2), "traps": (1, 2, 1)}
    chosen = solved("pyramid_dash", *keys, variant=[*variants, "chosen_traps"], rules=rules)
    assert chosen == pytest.approx(solved("pyramid_dash", *keys, variant=variants, rules=rules), abs=1e-12)
