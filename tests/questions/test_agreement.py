"""A wrong formula and a biased die are caught, and a right one is left alone."""

import pytest

import fairgame as fg
import kit
from fairgame.evaluation.evaluator import played
from fairgame.evaluation.evidence import Evidence
from fairgame.exact.solution import solve
from fairgame.questions.agreement import cross_checks
from fairgame.questions.report.wording import remarks
from fairgame.simulation.runs import Run, sample

RULES = """
faces: tuple[int, ...] = fg.rule((10, 10, 10, 10, 10, 10))
error: float = 1.0
counting: bool = False
jackpot: int = 0
"""
PARTS = """
SIX, PRIZE = game.event("six"), game.event("prize")
game.variant("loaded", "A die that favours the six", faces=(10, 10, 10, 10, 10, 13))

@game.formula()
def odds(rules):
    return {"event.six.rate": rules.error / 6}
"""
STEP = """
die = table.pick(rules.faces) + 1
if rules.counting:
    s.count = (s.count * 31 + table.pick(1000)) % 1000003
table.note(SIX, die == 6)
table.note(PRIZE, 1 + rules.jackpot * table.chance(1, 10**9))
if die == 6:
    table.win(table.pick(2))
table.end_turn()
"""
BASE = kit.match(kit.small(STEP, state="count: int = 0", rules=RULES, parts=PARTS))
BIASED = (10, 10, 10, 10, 10, 11)


def codes(**rules):
    found = kit.review(BASE.replace(changes=rules), n=100_000, effort=0.01)
    assert (found.evidence.solution is None) == bool(rules.get("counting"))
    return [finding.code for finding in found.findings]


def with_formula(body, play="", step="table.win(table.pick(2))", parts="", options=""):
    parts += f"\n@game.formula({play})\ndef mine(rules):\n    {body}\n"
    return kit.match(kit.small(step, parts=parts, options=options), interpret=True)


@pytest.mark.parametrize("counting", [False, True], ids=["solved", "too large"])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, []),
        ({"error": 1.1}, ["formula_mismatch"]),
        ({"error": 0.9}, ["formula_mismatch"]),
        ({"faces": BIASED}, ["formula_mismatch"]),
    ],
)
def test_a_formula_is_checked_against_the_rules(rules, expected, counting):
    assert codes(counting=counting, **rules) == expected


def test_the_solver_catches_an_error_that_games_could_not():
    assert codes(error=1.0001) == ["formula_mismatch"]


def test_a_biased_die_in_the_simulator_is_caught(monkeypatch):
    def biased(run, metrics):
        return sample(run._replace(match=run.match.replace(changes={"faces": BIASED})), metrics)

    monkeypatch.setattr("fairgame.evaluation.evaluator.sample", biased)
    found = kit.review(BASE, n=100_000, effort=0.01)
    assert [finding.code for finding in found.findings] == ["exact_mismatch"]
    assert {"event.six.rate", "turns"} <= set(found.findings[0].keys)
    assert "trust neither" in remarks(found)[0].text


def test_a_jackpot_that_no_game_saw_is_no_mismatch():
    assert codes(jackpot=10**9) == []


def test_a_variant_that_breaks_a_formula_speaks_outside_the_findings():
    found = kit.review(BASE, n=10_000, effort=0.1)
    assert found.findings == []
    assert any('"odds" and the rules disagree with loaded' in remark.text for remark in remarks(found))


@pytest.mark.parametrize(("level", "most"), [(cross_checks.FAMILY_ALPHA, 2), (0.2, 100)])
@pytest.mark.slow
def test_false_alarms_keep_to_their_rate(monkeypatch, level, most):
    monkeypatch.setattr(cross_checks, "FAMILY_ALPHA", level)
    solution, alarms = solve(BASE), 0
    for seed in range(500):
        run = Run(BASE, (30, 300, 3000)[seed % 3], seed, threads=1)
        evidence = Evidence(run, sample(run), solution)
        alarms += any(row.simulation_differs for row in cross_checks.set_side_by_side([evidence], [], BASE))
    assert (level > 0.1) <= alarms <= most


@pytest.mark.slow
def test_a_formula_is_checked_under_the_play_that_it_names():
    parts = "SIDE = game.decision('side', options=2)\n@game.strategy\ndef even(s, rules, ask):\n    return ask.random()"
    parts += "\n@game.strategy\ndef first(s, rules, ask):\n    return 0"
    for share, expected in ((1, []), (0.5, ["formula_mismatch"])):
        match = with_formula(f"return {{'win.seat1': {share}}}", "'first'", "table.win(table.choose(SIDE))", parts)
        naming_the_winner = ["play_is_beatable", "dominant_strategy", "option_never_best"]
        assert [finding.code for finding in kit.review(match, n=200).findings] == expected + naming_the_winner


def test_a_rate_that_is_never_tried_refutes_no_formula():
    match = with_formula("return {'event.hit.rate': 0.5}", parts="HIT = game.event('hit')")
    found = kit.review(match, n=100)
    assert [finding.code for finding in found.findings] == ["event_never_happens"]
    assert [row.tested for row in kit.answer(found, "agreement").comparisons if row.stated] == [False]


def test_games_cut_at_max_turns_raise_no_false_alarm():
    step = "table.end_turn()\nif table.chance(1, 10):\n    table.win(table.pick(2))"
    match = with_formula("return {'turns': 10, 'win': 1}", step=step, options="max_turns=5")
    assert [finding.code for finding in kit.review(match, n=500).findings] == ["unfinished_games"]
    unsolved = played(Run(match, 500))
    rows = cross_checks.set_side_by_side([unsolved], [(unsolved, cross_checks.formula_values(match)[0][1])], match)
    assert [(row.undecided, row.formula_differs) for row in rows] == [(True, False)] * 2


@pytest.mark.parametrize(
    ("body", "play", "message"),
    [
        ("return {'win.saet1': 0.5}", "", 'Did you mean "win.seat1"'),
        ("return {'win': 1 / 0}", "", "ZeroDivisionError"),
        ("return 0.5", "", "returns metrics and numbers"),
        ("return {'win': 'half'}", "", "must give a number"),
        ("return {'win': 1}", "'randon'", 'Did you mean "random"'),
    ],
)
def test_a_faulty_formula_is_a_mistake_in_the_rule_file(body, play, message):
    with pytest.raises(fg.RuleFileError, match=rf"game.py, line \d+: .*{message}"):
        kit.review(with_formula(body, play), n=10)
