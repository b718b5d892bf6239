"""Each finding fires on a small game that has the flaw, and is silent on a sound one."""

import pytest

import kit
from fairgame.evaluation.evaluator import played
from fairgame.questions.lengths.game_length import measure_lengths
from fairgame.questions.report.wording import remarks
from fairgame.questions.seats.fairness import judge_seats
from fairgame.simulation.conditions import find_game
from fairgame.simulation.runs import Run

RULES = """
weights: tuple[int, ...] = fg.rule((1, 1, 0))
trap: int = 0
bonus: int = 1
slow: int = 1
counting: bool = False
"""
STEP = """
table.end_turn()
if rules.counting and not s.stuck:
    s.count = (s.count * 31 + table.pick(1000)) % 1000003
if not s.stuck and table.chance(1, rules.slow):
    s.stuck = table.chance(rules.trap, 10)
    if not s.stuck:
        table.note(BONUS, table.chance(rules.bonus, 4))
        result = table.pick(rules.weights)
        if result < 2:
            table.win(result)
        else:
            table.end()
"""
LOTTERY = kit.small(
    STEP,
    state="stuck: bool = False\ncount: int = 0",
    rules=RULES,
    options="max_turns=60",
    parts="BONUS = game.event('bonus')",
)
BASE = kit.match(LOTTERY)


def reviewed(n=20_000, fair_within=0.05, **rules):
    return kit.review(BASE.replace(changes=rules), n=n, effort=0.01, fair_within=fair_within)


def codes(found):
    return [finding.code for finding in found.findings]


def test_a_sound_game_has_no_findings():
    found = reviewed()
    assert (codes(found), kit.answer(found, "seats").verdict, kit.answer(found, "lengths").ending) == (
        [],
        "fair",
        "always_ends",
    )


@pytest.mark.parametrize("counting", [False, True], ids=["solved", "too large"])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, []),
        ({"weights": (0, 1, 1)}, ["seat_cannot_win", "seat_advantage"]),
        ({"weights": (3, 2, 0)}, ["seat_advantage"]),
        ({"weights": (1, 1, 8)}, []),
        ({"weights": (0, 0, 1)}, []),
        ({"trap": 1}, ["unfinished_games"]),
        ({"slow": 30}, ["unfinished_games"]),
        ({"bonus": 0}, ["event_never_happens"]),
    ],
)
def test_a_flaw_is_found_with_an_example(rules, expected, counting):
    found = reviewed(**{"slow": 2, "counting": counting} | rules)
    assert (found.evidence.solution is None) == counting
    assert codes(found) == expected
    for finding in found.findings:
        assert find_game(found.evidence.run, finding.example) is not None


@pytest.mark.parametrize(("counting", "words"), [(False, "can never"), (True, "rarer than 1 in 6,600")])
@pytest.mark.parametrize("rules", [{"weights": (0, 1, 1)}, {"bonus": 0}])
def test_impossible_needs_a_proof(rules, counting, words):
    found = reviewed(slow=2, counting=counting, **rules)
    text = next(remark.text for remark in remarks(found) if remark.finding == found.findings[0])
    assert words in text
    assert found.findings[0].proved == ("proved" in text) == (not counting)


def test_what_is_too_rare_to_be_seen_is_not_called_impossible():
    found = reviewed(weights=(1, 10**9, 0))
    assert not found.evidence.seen("win.seat1")
    assert codes(found) == ["seat_advantage"]


@pytest.mark.parametrize(
    ("rules", "ending"),
    [
        ({"trap": 1}, "locks_up"),
        ({"trap": 1, "slow": 2, "counting": True}, "locks_up"),
        ({"slow": 30}, "ends_late"),
        ({"slow": 30, "counting": True}, "still_going"),
    ],
)
def test_locked_up_needs_a_proof(rules, ending):
    found = reviewed(**rules)
    assert kit.answer(found, "lengths").ending == ending
    assert ("can lock up" in remarks(found)[0].text) == (ending == "locks_up")


@pytest.mark.parametrize(
    ("weights", "within", "verdict"),
    [
        ((21, 19, 0), 0.05, "fair"),
        ((2101, 1899, 0), 0.05, "unfair"),
        ((21, 19, 60), 0.049, "unfair"),
        ((1, 1, 0), 0, "fair"),
    ],
)
def test_an_exact_value_decides_at_once(weights, within, verdict):
    assert kit.answer(reviewed(n=10, weights=weights, fair_within=within), "seats").verdict == verdict


@pytest.mark.parametrize(("n", "weights", "verdict"), [(100, (1, 1, 0), "undecided"), (10**6, (51, 49, 0), "fair")])
def test_fair_is_a_tolerance_and_not_a_p_value(n, weights, verdict):
    assert judge_seats(played(Run(BASE.replace(changes={"weights": weights}), n)), 0.05).verdict == verdict


def test_a_few_games_seldom_call_a_fair_game_unfair():
    verdicts = [judge_seats(played(Run(BASE, 40, seed, threads=1)), 0.05).verdict for seed in range(300)]
    assert verdicts.count("unfair") <= 15


def test_games_shorter_than_a_round_are_counted():
    assert kit.answer(reviewed(slow=4), "lengths").short.value == pytest.approx(1 / 4)
    _, low, high = measure_lengths(played(Run(BASE.replace(changes={"slow": 4}), 20_000))).short
    assert low < 1 / 4 < high


@pytest.mark.parametrize(
    ("start", "edge", "verdict"), [(0, 0, "fair"), (0, 1, "unfair"), (100, 1, "fair"), (-4, 0, "fair")]
)
def test_a_game_played_for_score_is_judged_on_scores(start, edge, verdict):
    step = f"table.end((table.roll(6) + {start + edge}, table.roll(6) + {start}))"
    match = kit.match(kit.small(step, options="plays_for='score'"), interpret=True)
    found = kit.review(match, n=200)
    assert (kit.answer(found, "seats").by_score, kit.answer(found, "seats").verdict) == (True, verdict)
    assert kit.answer(found, "seats").tolerance == pytest.approx(
        0.05 * max(abs(3.5 + start + edge / 2), (35 / 12) ** 0.5)
    )
    if edge:
        assert judge_seats(played(Run(match, 1000)), 0.05).verdict == verdict


@pytest.mark.parametrize(
    ("step", "settings", "verdict"),
    [
        ("table.win(0)", {"players": 1}, "solo"),
        ("table.win(0)", {"options": "cooperative=True"}, "cooperative"),
        ("table.end()", {}, "winnerless"),
    ],
)
def test_some_games_get_no_verdict_on_seats(step, settings, verdict):
    found = kit.review(kit.match(kit.small(step, **settings), interpret=True), n=50)
    assert (kit.answer(found, "seats").verdict, codes(found)) == (verdict, [])


@pytest.mark.parametrize(("bonus", "missed"), [(False, []), (True, ["event_never_happens"])])
def test_an_event_is_missed_only_under_the_rules_that_it_is_part_of(bonus, missed):
    path = kit.small(
        "table.note(PRIZE, False)\ntable.win(table.pick(2))",
        rules=f"bonus: bool = fg.rule({bonus}, 'A prize')",
        parts="PRIZE = game.event('prize', when=lambda rules: rules.bonus)",
    )
    found = kit.review(kit.match(path, interpret=True), n=100)
    assert [finding.code for finding in found.findings] == missed
