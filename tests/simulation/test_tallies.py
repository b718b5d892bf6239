import numpy as np
import pytest

from fairgame.engine.runtime.game_loop import Row
from fairgame.questions.option_values import read_match
from fairgame.simulation.lifts import LiftSum
from fairgame.simulation.runner import Runner
from fairgame.simulation.tallies import Peak, Sum, Tally, tally_plan


@pytest.mark.parametrize("slots", [1, 3, 4, 5, 11])
def test_slots_that_fill_no_whole_lanes_are_summed_as_numpy_does(slots):
    random, games, seats = np.random.default_rng(slots), 700, 3
    values, notes = random.normal(size=(games, slots)), random.integers(0, 4, (games, slots))
    hits, winners = random.integers(0, 8, (games, slots)), random.integers(0, 8, games)
    rows = np.hstack([np.zeros((games, Row.RECORD + seats), np.int64), values.view(np.int64), notes, hits])
    rows[:, Row.FINISHED], rows[:, Row.TURNS], rows[:, Row.WINNERS] = 1, 9, winners
    tally = Tally(tally_plan(seats, False, [], rows[0], lifts=True))
    tally.add(rows)

    x = values - values[0]
    expected = {Sum.X: x, Sum.XX: x * x, Sum.N: notes, Sum.NN: notes**2, Sum.XN: x * notes}
    for place, terms in (expected | {Sum.EVER: hits > 0, Sum.TRIED: notes > 0}).items():
        assert tally.sums.slots[place] == pytest.approx(terms.sum(axis=0)), place.name
    for place, terms in {Peak.MAX: values, Peak.NEGATED_MIN: -values, Peak.EXCESS: values - notes}.items():
        assert np.array_equal(tally.sums.slot_peaks[place], terms.max(axis=0)), place.name
    table, hit_seats = tally.lifts.strata.tables[0], np.bitwise_count(hits).astype(int)
    shares = np.bitwise_count(hits & winners[:, None]) / np.maximum(np.bitwise_count(winners), 1)[:, None]
    for part, terms in {
        LiftSum.SEATS: hit_seats,
        LiftSum.WINS: shares,
        LiftSum.OTHERS: hit_seats * (hit_seats - 1),
    }.items():
        assert table[part, :slots] == pytest.approx(terms.sum(axis=0))


def test_games_that_a_tally_plays_itself_count_as_their_rows_do():
    runner = Runner(read_match("pyramid_dash"), seed=3)
    rows = runner.rows(10, 1000)
    given, played = (Tally(tally_plan(2, False, [0], rows[0], lifts=True)) for _ in range(2))
    given.add(rows)
    while played.n < 1000:
        assert played.play(runner.native_call(10 + played.n), 1000 - played.n)
    assert all(np.array_equal(one, other) for one, other in zip(given.sums, played.sums, strict=True))
    assert given.lifts.estimate(1, 0.0, 0.05) == played.lifts.estimate(1, 0.0, 0.05)
