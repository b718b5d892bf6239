import pytest

import fairgame as fg
from fairgame.concurrency import RecentResults
from fairgame.simulation import self_check
from fairgame.simulation.runner import Runner
from kit import match, small


def test_a_fault_in_the_rules_comes_with_a_game_to_watch():
    faulty = match(small("s.row[5] = 1\ntable.end()", state="row: fg.Ints = fg.array(2)"), interpret=True)
    with pytest.raises(fg.RuleFileError, match=r"(?s)game.py, line.*fairgame replay.*--game 0"):
        self_check.verify(faulty)


@pytest.mark.parametrize("interpret", [False, True])
def test_it_returns_whether_the_match_runs_in_machine_code(interpret):
    assert self_check.verify(match("pig", interpret=interpret)) is not interpret


def test_machine_code_that_disagrees_with_the_interpreter_is_dropped(monkeypatch):
    play = Runner.play

    def miscompiled(runner, first, rows):
        play(runner, first, rows)
        if runner.address:
            rows += 1

    monkeypatch.setattr(Runner, "play", miscompiled)
    monkeypatch.setattr(self_check, "_by_code", RecentResults(self_check.MAX_CACHED))
    assert not self_check.verify(match("pig"))


def test_the_trial_counts_turns_and_real_choices():
    step = """
        table.choose(ONLY)
        table.choose(PICK)
        table.choose(PICK)
        s.turns += 1
        if s.turns == 5:
            table.end()
        table.end_turn()"""
    parts = "ONLY, PICK = game.decision('only', 1), game.decision('pick', 3)"
    trial = self_check.trial_of(match(small(step, state="turns: int = 0", parts=parts), interpret=True))
    assert (trial.turns_per_game, trial.choices_per_turn) == (5, 2)
