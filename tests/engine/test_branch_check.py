"""A fault that is put into the compiler on purpose is caught, even in a branch that few games take."""

import operator

import pytest

import fairgame as fg
from fairgame.authoring.error_locations import is_user_code
from fairgame.engine import branch_check, engine, kernels
from fairgame.engine.compiler import lowering
from fairgame.simulation.self_check import verify
from kit import match, small

RARE_WIN = "table.win(table.roll(1) ^ 1 if table.chance(1, 1000) else 1)"  # seat 1 wins 1 game in 1,000
RARE_SLIP = "if table.chance(1, 1000):\n    s.x = s.x ^ 1\ntable.end()"  # no row shows `x`
DIFFERS = "played a game differently"


@pytest.fixture
def faulty_compiler(monkeypatch):
    """Make `a ^ b` in a rule file compile to `a`. Neither the code nor the verdict comes from the cache."""
    lower_operator = lowering.lower_operator

    def miscompile(lower, expr):
        if expr.fn is operator.xor and is_user_code(lower.loc.filename):
            return lower.value(expr.lhs)
        return lower_operator(lower, expr)

    monkeypatch.setattr(lowering, "lower_operator", miscompile)
    monkeypatch.setattr(engine, "compiled", kernels.compile_now)
    monkeypatch.setattr(branch_check, "load_bytes", lambda key: None)


@pytest.fixture
def searches(monkeypatch):
    """Return a live list of the number of games in each search."""
    run, games = branch_check.BranchCheck.run, []

    def counted(check, count, *args, **kwargs):
        games.append(count)
        return run(check, count, *args, **kwargs)

    monkeypatch.setattr(branch_check.BranchCheck, "run", counted)
    return games


def is_caught(faulty):
    assert faulty.engine.build, faulty.engine.obstacle
    return not verify(faulty) and DIFFERS in faulty.engine.obstacle.reason


def test_solve_gives_the_true_odds(faulty_compiler):
    with pytest.warns(fg.SlowGameWarning, match=DIFFERS):
        result = fg.solve(small(RARE_WIN))
    assert result.metrics.loc["win.seat1", "value"] == pytest.approx(1 / 1000)


def test_simulate_plays_the_rare_games_rightly(faulty_compiler):
    with pytest.warns(fg.SlowGameWarning, match=DIFFERS):
        result = fg.simulate(small(RARE_WIN), n=5000)
    assert result.metrics.loc["win.seat1", "value"] > 0


def test_a_difference_in_the_state_alone_is_caught(faulty_compiler):
    assert is_caught(match(small(RARE_SLIP, state="x: int = 0")))


def test_a_difference_in_a_helper_of_the_setup_is_caught(faulty_compiler):
    parts = """
        def deal(roll):
            return roll ^ 1 if roll == 1000 else roll

        @game.setup
        def setup(s, rules, table):
            s.x = deal(table.roll(1000))"""
    assert is_caught(match(small("table.end()", state="x: int = 0", parts=parts)))


def test_a_difference_in_a_strategy_is_caught(faulty_compiler):
    parts = """
        PICK = game.decision("pick", 2)

        @game.strategy
        def moody(s, rules, ask):
            return s.x ^ 1 if ask.chance(1, 1000) else 0"""
    game = small("s.x = table.choose(PICK)\ntable.end()", state="x: int = 0", parts=parts)
    assert is_caught(match(game, play="moody"))


def test_a_difference_where_an_if_is_skipped_is_caught(faulty_compiler):
    step = "x = s.x ^ 1\nif table.chance(999, 1000):\n    x = 5\ns.x = x\ntable.end()"
    assert is_caught(match(small(step, state="x: int = 0")))


def test_late_in_a_long_game_only_a_few_steps_are_interpreted(faulty_compiler):
    step = """
        s.turn += 1
        if s.turn == 777 and table.chance(1, 1000):
            s.x = s.x ^ 1
        if s.turn == 800:
            table.end()
        table.end_turn()"""
    faulty = match(small(step, state="x: int = 0\nturn: int = 0"))
    assert not branch_check.branches_agree(faulty.engine, rotate=False, game_work=1)
    assert faulty.program.instrumented.counters.work < 800  # less than one node for each turn of one game


def test_a_sweep_searches_few_games_and_still_compares_what_a_rule_switches_on(faulty_compiler, searches):
    step = "if rules.level == 9 and table.chance(1, 50):\n    s.x = s.x ^ 1\ntable.end()"
    first = match(small(step, state="x: int = 0", rules="level: int = fg.rule(0, 'Level')"))
    assert [verify(first.replace(changes={"level": level})) for level in range(10)] == [True] * 9 + [False]
    assert sum(searches[branch_check.FULL_CHECKS :]) < searches[0] / 2


def test_a_rare_mistake_and_a_negative_zero_are_no_difference():
    step = "if table.chance(1, 2000):\n    s.row[table.roll(1) + 5] = 1\nx = 0.5 if s.row[0] else 0\ns.x = -x"
    sound = match(small(step + "\ntable.end()", state="x: float = 0.0\nrow: fg.Ints = fg.array(2)"))
    assert sound.engine.build and branch_check.branches_agree(sound.engine, rotate=False, game_work=1)


def test_the_result_is_kept_on_disk_and_a_damaged_file_costs_only_time(searches, tmp_path, monkeypatch):
    matches = [match("pig") for _ in range(3)]
    assert all(one.engine.build for one in matches)
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path))
    assert verify(matches[0]) and verify(matches[1]) and len(searches) == 1
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert verify(matches[2]) and len(searches) == 2


def test_the_code_that_plays_has_no_marks():
    rules = match("pig").engine.build.codes[1]
    assert b"game.step.marks" in rules.marked_code
    assert b"game.step.marks" not in rules.machine_code + rules.bitcode
