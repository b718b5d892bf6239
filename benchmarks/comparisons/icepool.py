"""Dice questions, each written in one step: our time to give the whole distribution, over icepool's."""

import tempfile
import textwrap
from pathlib import Path
from typing import Any

import icepool

import fairgame as fg
from benchmarks.measuring import Disagreement, Ratio, seconds_of

RULES = """\
import fairgame as fg
import numpy as np

game = fg.Game.solo("Dice")


@game.step
def step(s, rules, table):
"""
BATTLE = """\
a = d = 30
while a > 0 and d > 0:
    attack = sorted([table.roll(6) for _ in range(min(a, 3))], reverse=True)
    defence = sorted([table.roll(6) for _ in range(min(d, 2))], reverse=True)
    for mine, theirs in zip(attack, defence):
        if mine > theirs:
            d -= 1
        else:
            a -= 1
table.end([a - d])"""


def _die(sides: int) -> Any:
    return icepool.Die(range(1, sides + 1))  # a new one, since a die remembers its sums


def _battle() -> Any:
    """The losses for each number of dice are worked out once, as a user of icepool would."""
    losses = {
        (a, d): icepool.map(
            lambda attack, defence: sum(x <= y for x, y in zip(attack[::-1], defence[::-1], strict=False)),
            _die(6).pool(a).expand(),
            _die(6).pool(d).expand(),
        )
        for a in (1, 2, 3)
        for d in (1, 2)
    }

    def fight(a: int, d: int) -> Any:
        if not (a and d):
            return a, d
        return losses[min(a, 3), min(d, 2)].map(lambda lost: (a - lost, d - min(a, d, 2) + lost))

    return icepool.Die([(30, 30)]).map(fight, star=True, repeat="inf").map(lambda a, d: a - d, star=True)


QUESTIONS = {
    "100d6": ("table.end([sum(table.roll(6) for _ in range(100))])", lambda: 100 @ _die(6)),
    "hits in 30d10": ("table.end([sum(table.roll(10) >= 8 for _ in range(30))])", lambda: 30 @ (_die(10) >= 8)),
    "three exploding dice": (
        "total = 0\nfor _ in range(3):\n    while (die := table.roll(6)) == 6:\n        total += die\n"
        "    total += die\ntable.end([total])",
        lambda: 3 @ _die(6).explode(depth=20),
    ),
    "the highest 4 of 10d8": ("table.end([table.dice(10, 8)[-4:].sum()])", lambda: _die(8).highest(10, 4)),
    "a roll-off": (
        "a = b = 0\nwhile a == b:\n    a, b = table.roll(6), table.roll(6)\ntable.end([max(a, b)])",
        lambda: icepool.map(lambda a, b: icepool.Reroll if a == b else max(a, b), _die(6), _die(6)),
    ),
    "a key card in 13 of 60": (
        "hand = np.zeros(2, np.int64)\ntable.deal(np.array([4, 56]), hand, 13)\ntable.end([hand[0]])",
        lambda: icepool.Deck({1: 4, 0: 56}).deal(13).sum(),
    ),
    "a battle of 30 armies a side": (BATTLE, _battle),
}


def measure(_scale: float) -> dict[str, Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        return {name: _ratio(name, Path(folder) / f"dice_{place}.py") for place, name in enumerate(QUESTIONS)}


def _ratio(name: str, path: Path) -> Ratio:
    step, theirs = QUESTIONS[name]
    path.write_text(RULES + textwrap.indent(step, "    ") + "\n", "utf-8")
    game, answers = fg.load(path), []

    def ours() -> Any:
        return fg.solve(game, metric="score.seat1").distribution("score.seat1")

    ours()
    quick, slow = (seconds_of(lambda side=side: answers.append(side())) for side in (ours, theirs))
    found, die = answers
    if any(abs(found.get(value, 0.0) - count / die.denominator()) > 1e-9 for value, count in die.items()):
        raise Disagreement(f"the chances of {name} differ")
    details = f"{quick:.3f} s against {slow:.4f} s; the chances agree to 1e-9"
    return Ratio(quick / slow, details, most=1) if step is BATTLE else Ratio(quick / slow, details)
