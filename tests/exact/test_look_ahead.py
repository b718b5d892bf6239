"""Helpers that expand nodes ahead of the explorer change nothing but its speed."""

from contextlib import contextmanager

import numpy as np
import pytest

from fairgame import BeyondSolver, RuleFileError
from fairgame.exact import explorer, look_ahead
from fairgame.exact.branches import new_expander
from fairgame.exact.budget import Budget
from fairgame.exact.exploration import explore
from fairgame.exact.graph_builder import Count
from kit import match, small

RACE = """
s.at[table.seat] += table.roll(6)
s.coins += table.pick(3)
{}
if s.at[table.seat] >= 40:
    table.end([s.at[0] + s.coins, s.at[1]])
table.end_turn()
"""


def race(extra=""):
    return match(small(RACE.format(extra), state="at: fg.Ints = fg.per_seat()\ncoins: int = 0"))


MATCHES = {
    "choices": lambda: (match("pig", goal=50, play=["best", "hold_at"], rotate=True), False),
    "memories": lambda: (match("liars_dice", dice=1, players=2, play="best"), True),
    "many endings": lambda: (race(), False),
}


@pytest.fixture
def with_helpers(monkeypatch):
    """Return a function that sets the number of idle cores. Batches are short, so that small games get help."""
    monkeypatch.setattr(explorer, "BATCH_SECONDS", 0.002)
    return lambda count: monkeypatch.setattr(explorer, "idle_cores", lambda: count)


def arrays(graph):
    keys = graph.nodes.data[: graph.nodes.starts[graph.size]]
    labels = graph.labels
    by_node = graph.first_action, graph.open_choice[1:], graph.info_state[1:]
    return keys, *by_node, graph.option, *graph.edges, labels.effect, labels.effects, graph.work


def assert_same(one, other):
    for mine, theirs in zip(arrays(one), arrays(other), strict=True):
        assert np.array_equal(mine, theirs)


@pytest.mark.parametrize("name", MATCHES)
def test_the_graph_is_the_same_with_helpers_that_are_early_late_or_absent(name, with_helpers, monkeypatch):
    played, remembers = MATCHES[name]()
    with_helpers(0)
    alone = explore(played, Budget(), remembers)
    for count in (1, 3):
        with_helpers(count)
        assert_same(explore(played, Budget(), remembers), alone)
    ready = []

    @contextmanager
    def done_beforehand(frames, builder, ring):
        ring.posted[:] = builder.counts[Count.NODE] // ring.block_size, builder.nodes.size[0]
        for first, t in enumerate(frames):
            look_ahead._expand_blocks(t, new_expander(t.position_size), builder, ring, len(frames), first)
        ready.append((ring.blocks >= 0).sum())
        yield

    monkeypatch.setattr(explorer, "looking_ahead", done_beforehand)
    assert_same(explore(played, Budget(), remembers), alone)
    assert sum(ready) > 20


def test_a_refusal_and_a_mistake_are_worded_alike_with_helpers(with_helpers):
    faulty = race("s.at[1] += 1 // (s.at[0] != 35 or s.coins != 9)")
    for played, budget, kind in ((race(), Budget(states=30_000), BeyondSolver), (faulty, Budget(), RuleFileError)):
        messages = set()
        for count in (0, 3):
            with_helpers(count)
            with pytest.raises(kind) as raised:
                explore(played, budget)
            messages.add(str(raised.value))
        assert len(messages) == 1
