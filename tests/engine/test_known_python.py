"""Machine code gives plain CPython's result, or the game is interpreted with a warning. All the cards are invented."""

import math
import textwrap
import warnings

import numpy as np
import pytest

import fairgame as fg
import kit
from fairgame.engine.translation import array_ops, number_ops
from fairgame.simulation.runs import Run, sample_with_fallback

SEATS = 4
DEFINITIONS = """
import itertools
import math
from dataclasses import dataclass, field
from enum import Enum, IntEnum, IntFlag
from typing import NamedTuple

import numpy as np

@dataclass(frozen=True)
class Ranked:
    suit: int
    rank: int
    def __lt__(self, other):
        return self.rank < other.rank

@dataclass(frozen=True, order=True)
class Tile:
    pips: int
    serial: int = field(compare=False)

@dataclass(frozen=True, order=True)
class Coin:
    worth: int

@dataclass(eq=False)
class Pawn:
    speed: int

class Purse(NamedTuple):
    gold: int
    debt: int
    def __bool__(self):
        return self.gold > self.debt

class Span(NamedTuple):
    low: int
    high: int
    def __contains__(self, n):
        return self.low <= n <= self.high

class Sorted(NamedTuple("Pair", [("a", int), ("b", int)])):
    def __new__(cls, a, b):
        return super().__new__(cls, min(a, b), max(a, b))

class Hand(IntEnum):
    ROCK = 0
    PAPER = 1
    SCISSORS = 2
    def __gt__(self, other):
        return (self - other) % 3 == 1

class Colour(Enum):
    RED = 1
    WILD = 2
    def __eq__(self, other):
        return Colour.WILD.name in (self.name, other.name) or self.name == other.name
    __hash__ = Enum.__hash__

class Side(str, Enum):
    LEFT = "left"
    RIGHT = "right"

class Door(IntFlag):
    NORTH = 1
    EAST = 2

class Ring(list):
    def __getitem__(self, place):
        return list.__getitem__(self, place % len(self))

RANKED = (Ranked(0, 9), Ranked(1, 2))
TILES = (Tile(3, 0), Tile(3, 1))
COINS = (Coin(5), Coin(1), Coin(5))
PAWNS = (Pawn(1), Pawn(1))
PURSES = (Purse(1, 2), Purse(2, 1))
COLOURS = (Colour.RED, Colour.WILD)
SIDES = (Side.LEFT, Side.RIGHT)
RING = Ring([4, 5, 6, 7])
ROWS = [[0, 1], [2, 3]]
RATES = [[1, 0.5], [2, 1.5]]
SHOP = [{"cost": 1, "points": 2}, {"cost": 3, "points": 5}]
SPARSE = set(range(40)) - set(range(1, 40, 2)) - set(range(6, 32))
SPARSE.update(range(100, 200))
SPARSE.difference_update(range(100, 200))

def take(pile):
    return pile.pop()

def taken(pile):
    return [pile.pop()]

def both(first, second):
    yield 10 * first + second

def digits(items):
    total = 0
    for item in items:
        total = 10 * total + item
    return total
"""
INTERPRETED = {
    "own-less-than": "return RANKED[x % 2] < RANKED[0]",
    "own-order-in-a-sort": "return sorted(RANKED)[x % 2].rank",
    "own-truth": "return 1 if PURSES[x % 2] else 2",
    "own-contains": "return x in Span(0, 3)",
    "own-constructor": "return Sorted(2, x).a",
    "own-enum-order": "return Hand(x % 3) > Hand.SCISSORS",
    "own-enum-equality": "return COLOURS[x % 2] == Colour.RED",
    "own-list": "return RING[x] + len(RING)",
    "uncompared-field": "return TILES[x % 2] == TILES[0]",
    "uncompared-field-in-a-list": "return [TILES[0]].count(TILES[x % 2])",
    "identity": "return PAWNS[x % 2] in [PAWNS[0]]",
    "is": "return COINS[x % 3] is COINS[0]",
    "record-and-tuple": "return COINS[x % 3] == (5,)",
    "keys-of-a-record": "return sum(key == 'cost' for key in SHOP[x % 2])",
    "set-pop": "return {8, 3, 17, 16 + x}.pop()",
    "set-pop-by-a-helper": "return take({64, 9, x})",
    "tuple-in-lists": "return (0, x) in ROWS",
    "list-and-tuple": "return ROWS[x % 2] == (2, 3)",
    "mixed-list-and-tuple": "return RATES[x % 2] == (1, 0.5)",
    "inverted-flag": "return ~Door(x)",
    "numpy-exp": "return np.exp(x / 7)",
    "gamma": "return math.gamma(x + 0.3)",
}
SLOW_TO_REFUSE = ("own-order-in-a-sort", "set-pop", "set-pop-by-a-helper", "uncompared-field-in-a-list", "identity")
COMPILED = [
    "return RANKED[x % 2].rank + max(RANKED, key=lambda card: card.rank * (x - 1)).suit + PURSES[x % 2].debt",
    "return (COINS[x % 3] == COINS[0]) + 2 * (COINS[x % 3] < COINS[0]) + 4 * (SIDES[x % 2] == Side.LEFT)",
    "count, rate = RATES[x % 2]\nreturn ROWS[count - 1][1] * rate + (ROWS[x % 2] == ROWS[0])",
    "return (ROWS[x % 2] != ROWS[x // 2]) + 2 * ([0, x] in ROWS)",
    "pile, total = [1, 2, 3], 0\nfor card in reversed(pile):\n    pile[0] = x\n    total += card\nreturn total",
    "pile = [1, 2, 3, x]\nfor n, _ in enumerate(reversed(pile)):\n    pile.pop()\n    pile.pop()\nreturn n",
    "pile = [x, 1]\npile += reversed(pile[:])\npile[:] = reversed(pile)\nreturn digits(pile)",
    "return sum(a * b for a, b in zip((1, 2, 3), reversed(np.arange(x, x + 3))))",
    "return ~Door.NORTH + 4 * (Door(x) & ~(Door.NORTH | Door.NORTH))",
    "pile = [1, 2, x]\nreturn sum(both(second=take(pile), first=take(pile)))",
    "pile = [1, 2, x]\nreturn digits(list(itertools.chain(taken(pile), taken(pile))))",
    "return (math.hypot(17 + x, 27) - 31) * 2**50",
    "return (math.log2(x + 11) - 3) * 2**50",
    "return (np.std(np.arange(20 + x) / 7) - 0.8) * 2**50",
    "return digits([n % 7 for n in SPARSE]) + x",
]


def functions(bodies):
    return "".join(f"\ndef case{n}(x):\n{textwrap.indent(body, '    ')}\n" for n, body in enumerate(bodies))


def in_cpython(bodies):
    """Return each body's results for the seats' numbers, from the same text run by `exec`."""
    namespace = {"__name__": __name__}
    exec(DEFINITIONS + functions(bodies), namespace)
    return [[float(namespace[f"case{n}"](x)) for x in range(SEATS)] for n in range(len(bodies))]


def in_a_game(bodies, interpret=False):
    """Return the same results from a game, and the warnings that it is slow."""
    events = "".join(f"CASE{n} = game.event('case{n}', labels=list('abcd'))\n" for n in range(len(bodies)))
    notes = "".join(f"    table.note(CASE{n}, 0.0 + case{n}(x + table.pick(1)), x)\n" for n in range(len(bodies)))
    step = f"for x in range(rules.players):\n{notes}table.end()"
    match = kit.match(
        kit.small(step, players=SEATS, parts=DEFINITIONS + functions(bodies) + events), interpret=interpret
    )
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        played = sample_with_fallback(Run(match, 1))
    keys = [[f"event.case{n}[{label}].per_game" for label in "abcd"] for n in range(len(bodies))]
    results = [[played.estimate(match.catalogue.find(key)).value for key in row] for row in keys]
    return results, [str(warning.message) for warning in warned if warning.category is fg.SlowGameWarning]


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(body, id=name, marks=[pytest.mark.slow] if name in SLOW_TO_REFUSE else [])
        for name, body in INTERPRETED.items()
    ],
)
def test_what_is_not_known_to_be_right_is_interpreted_with_a_warning(body):
    results, slow = in_a_game([body])
    assert results == in_cpython([body])
    (warning,) = slow
    assert "played a game differently" not in warning  # it was foreseen, not found by luck


@pytest.mark.parametrize("interpret", [pytest.param(False, marks=pytest.mark.slow), True])
def test_what_compiles_gives_the_result_of_cpython(interpret):
    results, slow = in_a_game(COMPILED, interpret)
    assert slow == []
    assert results == in_cpython(COMPILED)


def test_an_enum_that_only_a_field_names_keeps_its_operators():
    path = kit.written(
        """
        class Trump(IntEnum):
            LOW = 0
            HIGH = 1
            def __lt__(self, other):
                return int(self) > int(other)

        class State(fg.State):
            mine: Trump = Trump.LOW
            yours: Trump = Trump.HIGH

        game = fg.Game("Trumps", fg.Rules, State)

        @game.step
        def step(s, rules, table):
            table.score(0, 1 if s.mine < s.yours else 2)
            table.end()
        """
    )
    match = kit.match(path)
    with pytest.warns(fg.SlowGameWarning, match=r"Trump\.__lt__"):
        played = sample_with_fallback(Run(match, 2))
    assert played.estimate(match.catalogue.find("score.seat1")).value == 2


@pytest.mark.parametrize(
    ("branches", "interpret"), [(1000, True), pytest.param(1000, False, marks=pytest.mark.slow)], ids=str
)
def test_a_long_chain_of_elif_runs(branches, interpret):
    chain = "".join(f"elif n == {n}:\n    gain = {n * n % 97}\n" for n in range(1, branches))
    body = f"n = x * {branches // 3}\nif n == 0:\n    gain = 5\n{chain}else:\n    gain = -1\nreturn gain"
    assert in_a_game([body], interpret) == (in_cpython([body]), [])


def test_a_deep_recursion_is_told_its_limit():
    parts = "def depth(n):\n    return 0 if n == 0 else 1 + depth(n - 1)"
    match = kit.match(kit.small("table.end((depth(50_000), 0))", parts=parts), interpret=True)
    with pytest.raises(fg.RuleFileError, match=r"deeper than Python's limit of [\d,]+\. Either .* or it needs a loop"):
        sample_with_fallback(Run(match, 1))


def test_the_stand_ins_round_as_their_originals_do():
    rng = np.random.default_rng(0)
    pairs = [(x, y) for x in range(60) for y in range(60)] + rng.normal(size=(3000, 2)).tolist()
    assert [number_ops.hypot(*pair) for pair in pairs] == [math.hypot(*pair) for pair in pairs]
    samples = [rng.random(size) for size in (*range(1, 20), 128, 129, 700)]
    assert [array_ops.variance(sample) for sample in samples] == [np.var(sample) for sample in samples]
    numbers = [0.01, 0.5, 0.75, 1, 3, 8, 1000]
    assert [number_ops.log2_from_log(n) for n in numbers] == pytest.approx([math.log2(n) for n in numbers], rel=1e-15)
