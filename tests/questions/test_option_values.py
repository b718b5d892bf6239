"""Options are read as Python has them and as people type them."""

import numpy as np
import pytest

import fairgame as fg
from fairgame.questions import option_values


@pytest.mark.parametrize(
    "typed", ["1000000", "1e6", "1E6", "1_000_000", "1M", "1m", "1000k", " 1,000,000 ", "0.001B", 1e6, np.int64(10**6)]
)
def test_every_way_to_write_a_million(typed):
    assert option_values.read_games(typed) == 1_000_000


@pytest.mark.parametrize("typed", [0, "0", -5, "1.5", "many", "", "1,5", "1e99", "nan", float("inf"), True, "1MM"])
def test_a_number_of_games_that_makes_no_sense_is_refused(typed):
    with pytest.raises(fg.InputError, match="number of games"):
        option_values.read_games(typed)


def test_a_seed_keeps_all_of_its_64_bits():
    assert option_values.read_seed(str(2**64 - 1)) == 2**64 - 1
    with pytest.raises(fg.InputError, match="at most"):
        option_values.read_seed(2**64)


@pytest.mark.parametrize(
    "rules",
    [{"faces": (4, 2, 1)}, {"faces": [4, 2, 1]}, {"faces": "4,2,1"}, {"faces[0]": 4}, "faces=4,2,1", ["faces[0] = 4"]],
)
def test_every_way_to_set_a_rule(rules):
    assert option_values.read_match("prince_pawn_con", rules=rules).rules.faces == (4, 2, 1)


def test_variants_apply_in_order_and_then_the_rules():
    match = option_values.read_match("prince_pawn_con", ["swapped_roles", "even_dice"], ["faces[2]=5", "push=TRUE"])
    assert (match.rules.faces, match.rules.swapped_roles, match.rules.push) == ((2, 2, 5), True, True)


def test_a_game_its_rules_and_its_strategy_can_be_given_as_objects():
    game = fg.load("pig")
    match = option_values.read_match(game, rules=game.rules(goal=7), play=game.strategies["hold_at"].function)
    assert (match.rules.goal, str(match.players[1])) == (7, "hold_at")
    assert option_values.read_match(game.path).game.name == "Pig"
    with pytest.raises(fg.InputError, match="bundled name"):
        option_values.read_match(3)
