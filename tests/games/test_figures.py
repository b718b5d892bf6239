"""Figures that were published, or computed by other programs: solved to 1e-9, and met by a million games."""

import pytest

import fairgame as fg
from kit import RULE_FILES

PPC, DASH = "prince_pawn_con", "pyramid_dash"


def seats(*shares, **more):
    return {f"win.seat{seat}": share for seat, share in enumerate(shares, 1)} | more


def rates(event, labels, *chances):
    return {f"event.{event}[{label}].rate": chance for label, chance in zip(labels, chances, strict=True)}


def triples(*chances):
    return rates("triple", ("crown", "con", "pawn"), *chances)


PAWN_WINS = seats(0.296799656979, 0.261488894329, 0.232730205261, 0.208981243431, turns=648 / 41)
FIGURES = {
    "pig": ("pig", {}, seats(0.534698326165)),
    "chutes alone": (RULE_FILES / "chutes_and_ladders.py", {"rules": {"players": 1}}, {"turns": 39.2251223082}),
    "chutes": (RULE_FILES / "chutes_and_ladders.py", {}, seats(0.507911593870)),
    "tic-tac-toe": ("tic_tac_toe", {"play": "random"}, seats(737 / 1260, 121 / 420, draw=8 / 63)),
    "chance tic-tac-toe": (
        "chance_tic_tac_toe",
        {"play": "random"},
        seats(365693 / 860160, 1679677 / 3317760, draw=159287 / 2322432),
    ),
    "craps": (RULE_FILES / "craps.py", {}, {"win": 244 / 495, "turns": 557 / 165}),
    "always": (
        PPC,
        {},
        seats(0.295807658024, 0.261172215299, 0.233071632685, 0.209948493993, turns=324 / 19)
        | triples(19 / 96, 19 / 324, 1 / 216)
        | {"event.triple[pawn].ever": 3 / 41, "event.two_pawns.rate": 5 / 72},
    ),
    "never": (
        PPC,
        {"play": "never"},
        seats(0.277614828961, 0.257709725053, 0.240135154443, 0.224540291544, turns=27)
        | triples(1 / 8, 1 / 27, 1 / 216)
        | {"event.triple[pawn].ever": 1 / 9},
    ),
    "pawn_wins": (PPC, {"variant": "pawn_wins"}, PAWN_WINS),
    "swapped_roles": (PPC, {"variant": "swapped_roles"}, PAWN_WINS),
    "even_dice": (
        PPC,
        {"variant": "even_dice"},
        seats(0.312628023395, 0.265636126431, 0.226895128593, 0.194840721581, turns=81 / 7)
        | triples(7 / 81, 7 / 81, 1 / 27),
    ),
    "two players": (PPC, {"rules": {"players": 2}}, seats(0.529043093793, turns=324 / 19)),
    "odd_die_reroll": (PPC, {"variant": "odd_die_reroll"}, {"event.triple[pawn].rate": 7 / 432}),
    "as written": (
        DASH,
        {},
        seats(0, 0.442209537643, draw=0.557790462357, turns=23.660690832396)
        | rates("trap", "abcdefgh", 1 / 2, 5 / 9, 1 / 2, 3 / 7, 1 / 2, 2 / 5, 1 / 2, 1 / 3),
    ),
    "first_home": (
        DASH,
        {"variant": "first_home"},
        seats(0.557790462357, 0.442209537643, draw=0, turns=23.660690832396),
    ),
    "equal_turns": (
        DASH,
        {"variant": "equal_turns"},
        seats(0.442209537643, 0.442209537643, draw=0.115580924714, turns=24.218481294753),
    ),
    "first_playtest": (
        DASH,
        {"variant": "first_playtest"},
        seats(0.573982854216, 0.426017145784, draw=0, turns=20.984997805862),
    ),
    # To a goal of 20, the first turn that does not bust wins.
    "a turn of pig": ("pig", {"rules": {"players": 1, "goal": 20}}, {"event.bust.ever": 0.624540834201}),
}
each_figure = pytest.mark.parametrize(("game", "options", "figures"), FIGURES.values(), ids=FIGURES)


@each_figure
def test_solved(game, options, figures):
    solved = fg.solve(game, metric=list(figures), **options).metrics
    assert solved["value"].to_dict() == pytest.approx(figures, abs=1e-9)
    assert (solved["high"] - solved["low"]).max() <= 2e-9


@each_figure
def test_simulated(game, options, figures):
    run = fg.simulate(game, n="1M", metric=list(figures), **options)
    for key, (value, low, high) in run.metrics.iterrows():
        # Twice a 95% interval is about four standard errors, which suits a family of 80 figures.
        assert value - 2 * (value - low) <= figures[key] <= value + 2 * (high - value), key
        assert high - low < 0.005 * max(value, 1)


def test_who_wins_prince_pawn_or_con_and_how_long_it_can_last():
    solved = fg.solve(PPC, metric=["event.won_as[*].per_game", "turns.p99.2", "turns.p99.21"]).metrics["value"].tolist()
    assert solved[:3] == pytest.approx([0.760, 0.225, 0.016], abs=0.0005)
    assert solved[3:] == [80, 81], "0.80% of games pass 80 turns"
