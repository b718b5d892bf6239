"""Generated programs do in machine code, or else in the interpreter, what they do in plain CPython."""

from pathlib import Path

import pytest

from fairgame.engine.compiler import arithmetic
from fuzz.comparison import Verdict, compare
from fuzz.generator import program, with_variables

HAVE_MACHINE_CODE = (Verdict.COMPILED, Verdict.GUARDED)


def right_verdicts(bodies):
    """Return the verdicts on some programs, none of which may be wrong."""
    outcomes = list(compare(bodies))
    wrong = [f"{outcome.body}\n{outcome.detail}" for outcome in outcomes if outcome.verdict is Verdict.WRONG]
    assert not wrong, "\n\n".join(wrong)
    return [outcome.verdict for outcome in outcomes]


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 52), marks=pytest.mark.slow)], ids=str)
def test_generated_programs_agree_with_cpython_and_most_of_them_compile(seeds):
    verdicts = right_verdicts([program(seed) for seed in seeds])
    assert verdicts.count(Verdict.COMPILED) >= 0.6 * len(seeds)


@pytest.mark.slow
def test_programs_that_are_easy_to_compile_wrongly_agree_with_cpython():
    finds = Path(__file__).with_name("finds.txt").read_text(encoding="utf-8").strip().split("\n\n")
    verdicts = right_verdicts([with_variables(find.partition("\n")[2]) for find in finds])
    assert sum(verdict in HAVE_MACHINE_CODE for verdict in verdicts) >= len(finds) // 2


def test_a_fault_in_the_compiler_is_traced_to_its_program(monkeypatch):
    monkeypatch.setitem(arithmetic.OVERFLOW_CHECKED, arithmetic.operator.mul, "ssub_with_overflow")
    outcomes = compare(["see(log, x + y)", "see(log, x * y)", "see(log, len(str(x)))"])
    assert [outcome.verdict for outcome in outcomes] == [Verdict.COMPILED, Verdict.WRONG, Verdict.INTERPRETED]
