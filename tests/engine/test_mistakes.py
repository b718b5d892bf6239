"""Each mistake in a rule file gives status 2, the designer's own line, and what to try."""

import contextlib
import re

import pytest

import fairgame as fg
import kit
from fairgame.simulation.runs import Run, sample_with_fallback
from fairgame.simulation.trace import trace_game

STATE = "gold: int = 0\nhand: fg.Ints = fg.array(3)"
PARTS = """
import math
import random
from dataclasses import dataclass
from random import shuffle
MOVE = game.decision("move", options=3)
SEEN = []
@dataclass
class Unit:
    health: int
UNITS = [Unit(3)]
def deeper(s, table, n):
    return table.pick(s.hand >= 0) + deeper(s, table, n + 1) + table.pick(s.hand < 9)
"""
# (a faulty line of the step, a part of the message that it must give)
STEP_MISTAKES = [
    ("s.glod += 1", 'Did you mean "gold"'),
    ("s.gold = rules.playres", 'Did you mean "players"'),
    ("table.end_turn", "Write table.end_turn()"),
    ("table.choose_offered(MOVE, otherwise=None)", "a number, such as -1"),
    ("s.hand[:] = (1, 2)", '"hand" needs 3 values here, or one for all, and got 2'),
    ("table.rol(6)", 'Did you mean "roll"'),
    ("s.hand[s.gold - 1] = 1", "index -1 is out of range"),
    ("s.gold = s.hand[-1]", "index -1 is out of range"),
    ("s.hand[s.gold + 3] = 1", "indices 0 to 2"),
    ("s.hand[[0, s.gold + 3]] = 1", "indices 0 to 2"),
    ("table.roll(0)", "at least one side"),
    ("table.draw(s.hand)", "deck empty"),
    ("table.pick((2, -1))", "negative"),
    ("table.chance(1.5)", "from 0 to 1"),
    ("table.win(7)", "seats are 0 to 3"),
    ("s.gold = random.randint(1, 6)", "table.roll(sides)"),
    ("s.gold = np.random.choice(3)", "table.pick(n)"),
    ("shuffle(s.hand)", "table.shuffle(array)"),
    ("table.choose_offered(MOVE)", "Nothing was offered"),
    ("table.offer(1); table.choose(MOVE)", "Use table.choose_offered"),
    ("table.offer(1)", "no table.choose_offered followed"),
    ("s.gold = table.roll(6) / 2", "float"),
    ("s.hand[0] = 0.5", "float"),
    ("s.gold = table.roll(2) * 2**62 * 4", "too large"),
    ("s.hand[:2] = 2**62; s.gold = s.hand.sum()", "too large"),
    ("s.hand[:] = 2**61; table.pick(s.hand)", "negative or huge"),
    ("s.gold = 1 // s.gold", "ZeroDivisionError"),
    ("s.gold = math.sqrt(s.gold - 1) > 0", "ValueError"),
    ("rules.players = 3", "read-only"),
    ("SEEN.append(1)", "field of the state"),
    ("unit = UNITS[0]; unit.health -= 1", "field of the state"),
    ("while s.gold == 0: pass", "never ends"),
]


def error_message(path, n=10, **options):
    """Play `n` games, and return the message of the error that they must raise."""
    with pytest.raises(fg.RuleFileError) as raised:
        sample_with_fallback(Run(kit.match(path, **options), n))
    assert raised.value.status == 2
    return str(raised.value)


def named_line(path, message):
    """Return the line of the rule file that a message points at."""
    return path.read_text().splitlines()[int(re.match(r"game\.py, line (\d+): ", message)[1]) - 1].strip()


@pytest.mark.parametrize(("line", "advice"), STEP_MISTAKES)
def test_a_mistake_in_a_rare_game_names_its_line(line, advice):
    """The mistake is too rare for the games that the interpreter checks first, so machine code has to catch it."""
    rare = f"if table.chance(1, 2000):\n    {line}\nif table.seat == 1:\n    table.win(0)\ntable.end_turn()"
    path = kit.small(rare, state=STATE, players=4, parts=PARTS)
    with pytest.warns(fg.SlowGameWarning) if "SEEN" in line or "UNITS" in line else contextlib.nullcontext():
        message = error_message(path, 50_000)
    assert advice in message
    assert named_line(path, message) == line


def test_runaway_recursion_with_large_frames_does_not_crash():
    path = kit.small("if table.chance(1, 2000):\n    deeper(s, table, 0)\ntable.end()", state=STATE, parts=PARTS)
    assert "calls itself without end" in error_message(path, 50_000)


def test_the_replay_command_names_the_one_game_in_100_000_that_fails():
    path = kit.small("s.hand[table.pick(100_000) // 99_999 * 3] = 1\ntable.end()", state=STATE)
    game = int(re.search(r"fairgame replay \S+game\.py --seed 0 --game (\d+)", error_message(path, 2_000_000))[1])
    assert "out of range" in str(trace_game(kit.match(path), 0, game).error)
    assert trace_game(kit.match(path), 0, game + 1).error is None


def test_a_turn_that_never_ends_names_the_file():
    assert re.match(r"game\.py.*end_turn\(\) missing", error_message(kit.small("pass")))


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return 7", '"mine" returned 7'),
        ("pass", '"mine" returned nothing'),
        ("s.gold = 1", "read-only for a strategy"),
    ],
)
def test_a_faulty_strategy_is_named(body, advice):
    parts = f"{PARTS}@game.strategy\ndef mine(s, rules, ask):\n    {body}\n"
    assert advice in error_message(kit.small("table.win(table.choose(MOVE) % 2)", state=STATE, parts=parts))
