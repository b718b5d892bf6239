"""The engine avoids faults that are common in game simulators. Expected values follow from each game's rules."""

import os

import numpy as np
import pytest

import kit
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, sample, sample_with_fallback

SEEN = "SEEN = game.event('seen', labels=range({}))\n"


def measured(match, *keys, n=60_000, seed=0):
    """Simulate a match, and return the estimates of these metrics."""
    played = sample_with_fallback(Run(match, n, seed))
    return [played.estimate(match.catalogue.find(key)).value for key in keys]


def shares(match, count):
    """Return how often each label of the event `SEEN` occurs."""
    return measured(match, *(f"event.seen[{label}].ever" for label in range(count)))


def near(share):
    """Match a share to within 4.5 standard errors of 60,000 games."""
    return pytest.approx(share, abs=4.5 * (share * (1 - share) / 60_000) ** 0.5)


def test_seeds_give_fair_and_unrelated_games():
    match = kit.match(kit.small("table.note(SEEN, label=table.roll(6) - 1)\ntable.end()", parts=SEEN.format(6)))
    assert shares(match, 6) == [near(1 / 6)] * 6
    first, *others = (Runner(match, seed).rows(0, 60_002) for seed in range(3))
    for other in others:
        for shift in range(3):
            assert (first[shift:][:60_000] == other[:60_000]).all(axis=1).mean() == near(1 / 6)


def test_neither_threads_nor_the_length_of_a_run_change_a_game():
    def rows(n, threads):
        chunks = []
        sample(Run(kit.match("pig"), n, 3, threads), sink=lambda _, chunk: chunks.append(chunk))
        return np.concatenate(chunks)

    np.testing.assert_array_equal(rows(5000, 1), rows(5000, 2))
    np.testing.assert_array_equal(rows(1000, 2), rows(5000, 2)[:1000])


def test_a_shuffle_is_even():
    step = "table.shuffle(s.cards)\ntable.note(SEEN, label=ORDERS.index(tuple(s.cards)))\ntable.end()"
    parts = SEEN.format(24) + "import itertools\nORDERS = list(itertools.permutations(range(4)))"
    path = kit.small(step, state="cards: fg.Ints = fg.array(4, start=range(4))", parts=parts)
    assert shares(kit.match(path), 24) == [near(1 / 24)] * 24


@pytest.mark.parametrize("interpret", [False, True])
def test_a_strategy_sees_no_secret_but_its_own(interpret):
    path = kit.small(
        "s.coin, s.pile[0], s.hand[0], s.hand[1] = 1, 2, 4, 8\n"
        "table.end((table.choose(SUM, seat=0), table.choose(SUM, seat=1)))",
        state="coin: int = fg.hidden(0)\npile: fg.Ints = fg.array(1, hidden=True)\n"
        "hand: fg.Ints = fg.per_seat(private=True)",
        parts="SUM = game.decision('sum', 16)\n@game.strategy\n"
        "def peek(s, rules, ask):\n    return s.coin + s.pile[0] + s.hand.sum()",
    )
    assert measured(kit.match(path, interpret=interpret), "score.seat1", "score.seat2", n=5) == [4, 8]


def test_each_seat_keeps_its_own_parameters():
    parts = "BID = game.decision('bid', 9)\n@game.strategy\ndef bid(s, rules, ask, n=1):\n    return n"
    path = kit.small("table.end((table.choose(BID, seat=0), table.choose(BID, seat=1)))", parts=parts)
    for a, b in ((2, 5), (5, 2)):
        assert measured(kit.match(path, play=[f"bid({a})", f"bid({b})"]), "score.seat1", "score.seat2") == [a, b]


def test_ties_are_shared():
    match = kit.match(kit.small("table.end([table.roll(2) for _ in range(3)])", players=3))
    assert measured(match, "win.seat1", "win.seat2", "win.seat3", "draw") == [near(1 / 4)] * 4


def test_limited_rerolls():
    step = "for _ in range(3):\n    if (die := table.roll(6)) != 1:\n        break\ntable.win(die == 1)"
    assert measured(kit.match(kit.small(step)), "win.seat2") == [near(1 / 216)]


def test_negative_scores():
    step = "s.points -= 1\nif table.chance(1, 100) or s.points == -5000:\n    table.end((s.points,))\ntable.end_turn()"
    match = kit.match(kit.small(step, state="points: int = 0", players=1))
    assert measured(match, "score.seat1") == [pytest.approx(-100, abs=2)]


def test_nothing_overflows():
    step = "table.note(SEEN, label=table.choose(WIDE))\ns.points += 3_000_000_000\ntable.end((s.points, 0))"
    parts = SEEN.format(200) + "WIDE = game.decision('wide', 200)"
    match = kit.match(kit.small(step, state="points: int = 0", parts=parts))
    assert shares(match, 200) == [near(1 / 200)] * 200
    assert measured(match, "score.seat1") == [3_000_000_000]


def test_a_game_that_never_ends_is_unfinished():
    assert measured(kit.match(kit.small("table.end_turn()")), "unfinished", "turns", n=10) == [1, None]


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("beside.py", "def prize():\n    return {}", "from beside import prize"),
        ("beside.py", "PRIZES = [({},), ()]", "import beside\ndef prize():\n    return sum(beside.PRIZES[0])"),
        ("prize.txt", "{}", "N = int(open(__file__[:-7] + 'prize.txt').readline())\ndef prize():\n    return N"),
    ],
)
def test_an_edit_that_keeps_size_and_time_is_seen_and_both_versions_live_on(name, text, parts):
    path, matches = kit.small("table.end((prize(), 0))", parts=parts), []
    for prize in (3, 4):
        path.with_name(name).write_text(text.format(prize))
        os.utime(path.with_name(name), (1e9, 1e9))
        matches.append(kit.match(path))
        assert measured(matches[-1], "score.seat1", n=9) == [prize]
    assert [measured(match, "score.seat1", n=9) for match in matches] == [[3], [4]]
