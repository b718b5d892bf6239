"""Everyday Python compiles and agrees with the interpreter. Other Python is interpreted, with a warning."""

import linecache

import idiom_files
import numpy as np
import pytest

import kit
from fairgame import SlowGameWarning
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import Run, sample_with_fallback

BATCH_SIZE = 12  # snippets in one rule file, which share the fixed cost of a compilation
# Compiling every snippet takes minutes, so all batches but these cheap ones are marked slow.
QUICK_BATCHES = {"loops0", "loops24", "loops48", "values0", "values60", "values72", "arrays48"}


def batches():
    for name in ("loops", "values", "arrays"):
        bodies = idiom_files.snippets(name)
        for first in range(0, len(bodies), BATCH_SIZE):
            label = f"{name}{first}"
            marks = [] if label in QUICK_BATCHES else [pytest.mark.slow]
            yield pytest.param(bodies[first : first + BATCH_SIZE], id=label, marks=marks)


@pytest.mark.parametrize("bodies", list(batches()))
def test_everyday_python_compiles_and_agrees_with_the_interpreter(bodies):
    match = kit.match(idiom_files.rule_file(bodies))
    compiled = Runner(match, 0)
    obstacle = match.engine.obstacle
    assert compiled.address, f"{linecache.getline(obstacle.file, obstacle.line).strip()}: {obstacle.reason}"
    differs = (compiled.rows(0, 24) != Runner(match, 0, interpret=True).rows(0, 24)).any(axis=0)
    # The events' columns come last in a row. This assertion names the snippets that differ.
    assert [bodies[slot // 2 % len(bodies)] for slot in np.flatnonzero(differs[-6 * len(bodies) :])] == []
    assert not differs.any()


@pytest.mark.parametrize("body", idiom_files.snippets("slow"), ids=lambda body: body.split("# write: ")[1].split()[0])
def test_other_python_runs_with_a_warning_that_names_the_line_and_the_cure(body):
    (line,) = (line.strip() for line in body.splitlines() if "# write: " in line)
    with pytest.warns(SlowGameWarning) as warned:
        assert sample_with_fallback(Run(kit.match(idiom_files.rule_file([body])), 20)).finished == 20
    reason, quoted_line = str(warned[0].message).split("\n")
    assert quoted_line.strip() == line
    assert line.split("# write: ")[1] in reason


def test_classes_and_generators_in_a_module_beside_the_file_compile():
    step = "table.end((sum(cards.prizes(table.roll(1))), cards.DECK[table.pick(1)].worth()))"
    path = kit.small(step, parts="import cards")
    path.with_name("cards.py").write_text(
        "from dataclasses import dataclass\n"
        "@dataclass\nclass Card:\n    cost: int\n    def worth(self):\n        return 2 * self.cost\n"
        "DECK = [Card(3), Card(4)]\n"
        "def prizes(bonus):\n    for card in DECK:\n        yield card.worth() + bonus\n"
    )
    match = kit.match(path)
    played = sample_with_fallback(Run(match, 5))
    assert [played.estimate(match.catalogue.find(f"score.seat{seat}")).value for seat in (1, 2)] == [16, 6]
