"""Exact metrics of generated rule files, against the brute-force solver."""

import pytest
from brute import BruteSolver
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from fairgame.exact.solution import solve
from family import PLAYS, rule_files
from kit import match, written

games = st.tuples(rule_files(), st.lists(st.sampled_from(PLAYS), min_size=3, max_size=3))


def solved(text, plays, interpret):
    path = written(text)
    game = match(path, play=plays[: match(path).seats], interpret=interpret)
    return game, solve(game), BruteSolver(game)


def check_metrics(text, plays, interpret):
    game, solution, brute = solved(text, plays, interpret)
    for metric in game.catalogue.default_metrics(solution.scored):
        if not metric.spread:
            expected, (value, low, high) = brute.value(metric), solution.estimate(metric)
            assert value == (None if expected is None else pytest.approx(expected, abs=1e-9)), metric.key
            if value is not None:
                assert low <= value <= high and high - low < 1e-7
                assert solution.fraction(metric) in (None, pytest.approx(expected, abs=1e-9)), metric.key
            if metric.is_share and metric.kind != "seat_gap":
                assert solution.impossible(metric) == (abs(expected) < 1e-12), metric.key


@seed(1)  # a sample with no game that is large enough to make the brute-force solver slow
@settings(max_examples=12)
@given(games)
def test_every_metric_matches_in_the_interpreter(game):
    check_metrics(*game, interpret=True)


@pytest.mark.slow
@settings(max_examples=40)
@given(games)
def test_every_metric_matches_in_the_interpreter_for_many_games(game):
    check_metrics(*game, interpret=True)


@pytest.mark.slow  # each rule file is compiled
@settings(max_examples=8)
@given(games)
def test_every_metric_matches_in_machine_code(game):
    check_metrics(*game, interpret=False)


@settings(max_examples=20)
@given(games)
def test_games_that_are_stopped_early_match(game):
    text, plays = game
    game, solution, brute = solved(text.replace("max_turns=60", "max_turns=4"), plays, interpret=True)
    find, hit = game.catalogue.find, game.catalogue.find("event.hit.ever")
    outcomes = brute.truncated_outcomes(game.game.max_turns, lambda leaf: sum(brute.noted(leaf, hit)))
    finished = sum(chance for (over, _, _), chance in outcomes.items() if over)
    turns = sum(chance * turns for (over, turns, _), chance in outcomes.items() if over)
    expected = {
        "unfinished": 1 - finished,
        "turns": turns / finished if finished else None,
        "event.hit.per_game": sum(chance * hits for (_, _, hits), chance in outcomes.items()),
        "event.hit.ever": sum(chance for (_, _, hits), chance in outcomes.items() if hits),
    }
    assert {key: solution.as_simulated(find(key)).value for key in expected} == pytest.approx(expected, abs=1e-9)
    lengths = solution.lengths()
    assert lengths.total == pytest.approx(finished, abs=1e-9)
    assert lengths.values @ lengths.weights == pytest.approx(turns, abs=1e-9)
