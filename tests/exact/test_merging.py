"""Loops of chance within one step, against icepool, closed forms, the unmerged solver and brute force."""

import math
import random
from fractions import Fraction

import icepool
import pytest

import fairgame as fg
import kit
from fairgame.exact.budget import Budget
from fairgame.exact.graph import Effect
from fairgame.exact.solution import solve

NUMPY = "import numpy as np"
CHOICE = 'GO = game.decision("go", labels=("stop", "go"))'
RISK = """
a = d = 30
while a > 0 and d > 0:
    attack = sorted([table.roll(6) for _ in range(min(a, 3))], reverse=True)
    defence = sorted([table.roll(6) for _ in range(min(d, 2))], reverse=True)
    for mine, theirs in zip(attack, defence):
        if mine > theirs:
            d -= 1
        else:
            a -= 1
table.end([a - d])
"""
ROLL_OFF = "a = b = 0\nwhile a == b:\n    a, b = table.roll(6), table.roll(6)\n"


def chances(die):
    return {outcome: quantity / die.denominator() for outcome, quantity in die.items()}


def battle():
    """Play the chances of a Risk battle forward, from the most armies to the fewest."""
    losses = {
        (a, d): icepool.map(
            lambda x, y: sum(p <= q for p, q in zip(x[::-1], y[::-1], strict=False)),
            icepool.d6.pool(a).expand(),
            icepool.d6.pool(d).expand(),
        )
        for a in (1, 2, 3)
        for d in (1, 2)
    }
    reach = {(30, 30): 1.0}
    for a in range(30, 0, -1):
        for d in range(30, 0, -1):
            here = reach.pop((a, d), 0.0)
            for lost, chance in chances(losses[min(a, 3), min(d, 2)]).items():
                after = a - lost, d - (min(a, d, 2) - lost)
                reach[after] = reach.get(after, 0.0) + here * chance
    return {a - d: chance for (a, d), chance in reach.items()}


def key_cards(copies):
    return {k: math.comb(copies, k) * math.comb(60 - copies, 13 - k) / math.comb(60, 13) for k in range(copies + 1)}


QUESTIONS = {
    "100d6": ("table.end([sum(table.roll(6) for _ in range(100))])", lambda: chances(100 @ icepool.d6)),
    "hits": (
        "hits = 0\nfor _ in range(30):\n    if table.roll(10) >= 8:\n        hits += 1\ntable.end([hits])",
        lambda: {k: math.comb(30, k) * 0.3**k * 0.7 ** (30 - k) for k in range(31)},
    ),
    "exploding": (
        "total = 0\nfor _ in range(3):\n    while (die := table.roll(6)) == 6:\n        total += die\n"
        "    total += die\ntable.end([total])",
        lambda: chances(3 @ icepool.d6.explode(depth=20)),
    ),
    "highest": (
        "dice = [table.roll(8) for _ in range(10)]\ndice.sort()\ntable.end([sum(dice[-4:])])",
        lambda: chances(icepool.d8.highest(10, 4)),
    ),
    "handful": ("table.end([table.dice(10, 8)[-4:].sum()])", lambda: chances(icepool.d8.highest(10, 4))),
    "weighted": (
        "table.end([table.dice(5, (0, 3, 0, 2, 1, 0))[1:].sum()])",
        lambda: chances(icepool.Die({1: 3, 3: 2, 4: 1}).highest(5, 4)),
    ),
    "roll-off": (ROLL_OFF + "table.end([max(a, b)])", lambda: {k: 2 * (k - 1) / 30 for k in range(2, 7)}),
    "deal": (
        "hand = np.zeros(2, np.int64)\ntable.deal(np.array([4, 56]), hand, 13)\ntable.end([hand[0]])",
        lambda: key_cards(4),
    ),
    "shuffle": (
        "deck = [True] * 2 + [False] * 58\ntable.shuffle(deck)\ntable.end([sum(deck[:13])])",
        lambda: key_cards(2),
    ),
    "battle": (RISK, battle),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_dice_questions_as_a_designer_writes_them(name):
    step, truth = QUESTIONS[name]
    path, expected = kit.small(step, players=1, parts=NUMPY), truth()
    found = fg.solve(path, metric="score.seat1").distribution("score.seat1")
    for value in {*found.index, *expected}:
        assert found.get(value, 0.0) == pytest.approx(expected.get(value, 0.0), abs=1e-9), value
    simulated = fg.simulate(path, n=20_000, metric="score.seat1").distribution("score.seat1")
    assert (simulated.reindex(found.index, fill_value=0).cumsum() - found.cumsum()).abs().max() < 0.015


def test_a_repeated_tie_is_a_cycle_with_fractions_and_proofs():
    step = ROLL_OFF.replace("    a, b", "    table.note(TRY)\n    a, b") + "table.win(0 if a > b + 1 else 1)"
    found = fg.solve(kit.small(step, parts='TRY = game.event("try", "A roll")'), distribution="event.try.per_game")
    assert found.fractions["win.seat1"] == Fraction(1, 3) and found.fractions["event.try.per_game"] == Fraction(6, 5)
    assert {"draw", "unfinished"} <= set(found.impossible)
    assert found.to_dict()["distributions"]["event.try.per_game"]["3"] == pytest.approx(5 / 216)


@pytest.mark.slow
def test_a_long_loop_is_not_cut_while_it_is_likely_to_go_on():
    step = "total = 0\nwhile total < 500:\n    total += 7 - table.roll(6)\ntable.end([total - 500])"
    found = fg.solve(kit.small(step, players=1)).distribution("score.seat1")
    assert found.tolist() == pytest.approx([(6 - over) / 21 for over in range(6)], abs=1e-12)


@pytest.mark.slow
def test_best_plays_from_merged_nodes_and_shows_what_it_rolled():
    step = """
    total = sum(table.roll(6) for _ in range(12))
    if table.choose(GO) == 1:
        total = sum(table.roll(6) for _ in range(12))
    table.win(0) if total >= 46 else table.end()
    """
    path, once = kit.small(step, players=1, parts=CHOICE), float((12 @ icepool.d6).probability(">=", 46))
    value = fg.solve(path, play="best").metrics.loc["win", "value"]
    assert value == pytest.approx(1 - (1 - once) ** 2)
    played = fg.simulate(path, play="best", n=20_000).metrics.loc["win"]
    assert played["low"] < value < played["high"]
    for choice in fg.choices(path).to_dict()["choices"]:
        total = sum(map(int, choice["so_far"].removeprefix("rolled ").split(" and ")))
        assert choice["best"] == ["stop" if total >= 46 else "go"]


def test_best_finds_its_choice_after_a_shuffle_of_alike_cards():
    step = """
    deck = [0, 0, 0, 5, 5, -1]
    table.shuffle(deck)
    table.win(0) if (deck[0] == 5) == (table.choose(GO) == 1) else table.end()
    """
    path = kit.small(step, players=1, parts=CHOICE)
    assert fg.solve(path, play="best").states == 2 + 60
    assert fg.simulate(path, play="best", n=2000).metrics.loc["win", "value"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("last = (0, 0)\nfor _ in range(12):\n    last = (last[1], table.roll(20))\ntable.end([last[0]])", "of `last`"),
        ("seen = [0]\nfor _ in range(12):\n    seen.append(table.roll(20))\ntable.end([seen[3]])", "value of `seen`"),
    ],
)
def test_the_variable_in_the_way_is_named(step, says):
    with pytest.raises(fg.BeyondSolver, match=says):
        fg.solve(kit.small(step, players=1), states=20_000)


@pytest.mark.slow
def test_a_rare_fault_after_a_merged_loop_is_found_on_its_line():
    path = kit.small("total = sum(table.roll(6) for _ in range(40))\ntable.end([100 // (total - 235)])", players=1)
    with pytest.raises(fg.RuleFileError, match=r"(?s)(?=.*total - 235).*zero"):
        fg.solve(path)


def generated_game(seed):
    """Return the step, helpers and state of a small random game, with loops of each shape."""
    rng = random.Random(seed)
    outcomes = [
        "table.roll(2)",
        "table.pick((1, 0, 2))",
        "table.chance(1, 3)",
        "table.dice(2, 2)[0]",
        "helper(table, x)",
    ]

    def block(depth, indent, budget):
        lines = []
        for _ in range(rng.randint(1, 2)):
            outcome = rng.choice(outcomes) if budget and budget.pop() else "y"
            lines += rng.choice(
                [
                    [f"x = (x + {outcome}) % 3"],
                    [f"y = max(y, int({outcome}))"],
                    [f"part += {outcome} / 2"],
                    [f"s.cells[{outcome} % 2] ^= 1"],
                    [f"table.note(SEEN, {outcome})"],
                    [f"pool.append(int({outcome}))"],
                    [f"if {outcome} == 1:", "    " + rng.choice(["break", "continue", "x = 0"])],
                    ["x = (x + table.choose(GO, seat=y % 2)) % 3"] if budget and budget.pop() else ["y = 1"],
                ]
            )
        if depth and rng.random() < 0.4:
            lines += loop(depth - 1, "", budget)
        return [indent + line for line in lines]

    def loop(depth, indent, budget):
        head = rng.choice(
            [
                ["for lap in range(1, 4, 2):"],
                ["for lap, cell in enumerate(s.cells):", "    y = (y + lap * cell) % 3"],
                [f"left{depth} = 2", f"while left{depth}:", f"    left{depth} -= 1"],
            ]
        )
        tail = rng.choice([[], ["else:", "    x += 1"]])
        return [indent + line for line in [*head, *block(depth, "    ", budget), *tail]]

    step = ["x, y, part, pool = table.roll(2), 0, 0, [0]", *rng.choice([[], ["table.end_turn()"]])]
    step += [*loop(1, "", [True] * 2), *loop(0, "", [True]), "table.note(SEEN, x)", "s.turn += 1"]
    step += ["if s.turn == 2:", "    table.end([x + part + s.cells[0] + pool[-1], y + 1.5 + sum(pool) % 3])"]
    step += [] if "table.end_turn()" in step else ["table.end_turn()"]
    parts = f'{CHOICE}\nSEEN = game.event("seen", "Seen")\n'
    parts += (
        "def helper(dice, x):\n    for _ in range(x % 2 + 1):\n        if dice.chance(1, 2):\n            return x\n"
    )
    state = f"turn: int = 0\ncells: fg.Ints = fg.array(2, hidden={rng.random() < 0.3})"
    return "\n".join(step), parts + "    return 2", state


class ScriptedTable:
    """A slow and obvious table for generated games. It follows a script, and notes where that ran out."""

    def __init__(self, script):
        self.script, self.seen, self.scores = list(script), 0.0, None

    def pick(self, weights):
        if not self.script:
            raise LookupError([weight / sum(weights) for weight in weights])
        return self.script.pop(0)

    def roll(self, sides):
        return 1 + self.pick([1] * sides)

    def chance(self, k, n):
        return bool(self.pick([n - k, k]))

    def dice(self, n, sides):
        return sorted(self.roll(sides) for _ in range(n))

    def choose(self, decision, seat):
        return self.pick([1, 1])

    def note(self, event, value):
        self.seen += value

    def end(self, scores):
        self.scores = scores

    def end_turn(self):
        pass


def brute_force(step, cells=(0, 0), turn=0, script=(), known=None):
    """Return the mean score of seat 1 and the mean sum of the notes under random play, by trying every script."""
    known = {} if known is None else known
    state, table = type("State", (), {"cells": list(cells), "turn": turn})(), ScriptedTable(script)
    try:
        step(state, None, table)
    except LookupError as more:
        ways = [(one, chance) for one, chance in enumerate(more.args[0]) if chance]
        return sum(chance * brute_force(step, cells, turn, (*script, one), known) for one, chance in ways)
    if table.scores:
        return complex(table.scores[0], table.seen)
    if (after := tuple(state.cells)) not in known:
        known[after] = brute_force(step, after, state.turn)
    return known[after] + 1j * table.seen


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_generated_games_are_the_same_merged_unmerged_and_by_brute_force(seed):
    step, parts, state = generated_game(seed)
    path = kit.small(step, state=state, parts=parts)
    truth = brute_force(fg.load(path).functions["step"])
    for play in ("random", ["best", "random"]):
        match = kit.match(path, play=play)
        merged, plain = (solve(match, Budget(merges=merges)) for merges in (True, False))
        keys = ["win.seat1", "draw", "score.seat1", "event.seen.per_game", "event.seen.ever", "turns"]
        ours, theirs = ({key: one.estimate(match.catalogue.find(key)).value for key in keys} for one in (merged, plain))
        if play == "random":
            assert ours == pytest.approx(theirs, abs=1e-9)
            assert complex(ours["score.seat1"], ours["event.seen.per_game"]) == pytest.approx(truth, abs=1e-9)
            assert merged.chain.labels.flag(Effect.PAUSED).any() and not plain.chain.labels.flag(Effect.PAUSED).any()
        else:
            assert ours["win.seat1"] + ours["draw"] / 2 == pytest.approx(theirs["win.seat1"] + theirs["draw"] / 2)
