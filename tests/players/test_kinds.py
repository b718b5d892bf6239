from typing import NamedTuple

import pytest

import fairgame as fg
from fairgame.engine.kernels import Kernel
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime.frame import Frame, PlayerKind
from fairgame.players.kinds import BEST, RANDOM, SEARCH, Kind, registry, search_with
from fairgame.simulation.runner import Runner
from kit import match, small

FLAGS = ("halts", "optimal", "needs_solution", "needs_redeal", "solvable", "from_rule_file")


class Toy(Kind):
    name = "toy"
    min_games = 7

    def seat_config(self, game, arguments):
        return SeatConfig(PlayerKind.RANDOM, arguments=(0,))


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(registry, "BUILT_IN", [*registry.BUILT_IN, Toy()])


def plays(some_match):
    return [str(player) for player in some_match.players]


@pytest.mark.parametrize(
    ("play", "flags", "min_games"),
    [
        (RANDOM, {"solvable"}, 100),
        ("hold_at", {"solvable", "from_rule_file"}, 100),
        (SEARCH, {"halts", "needs_redeal"}, 10),
        (BEST, {"halts", "optimal", "needs_solution", "solvable"}, 100),
    ],
)
def test_each_kind_declares_what_it_needs(play, flags, min_games):
    kind = match("pig", play=play, interpret=True).players[0].kind
    assert {flag for flag in FLAGS if getattr(kind, flag)} == flags
    assert kind.min_games == min_games


def test_a_match_sums_up_its_seats():
    mixed = match("pig", players=3, play=["search(n=5, without=hold)", BEST, "hold_at(points=9)"], interpret=True)
    assert (mixed.is_open, mixed.needs_solution, mixed.solvable, mixed.min_games) == (True, True, False, 10)
    assert plays(mixed.for_solver) == ["best(without=hold)", "best", "hold_at(points=9)"]
    assert mixed.for_solver.solvable
    fixed = mixed.with_random_players
    assert plays(fixed) == ["random(without=hold)", "random", "hold_at(points=9)"]
    assert (fixed.is_open, fixed.needs_solution, fixed.solvable, fixed.min_games) == (False, False, True, 100)
    assert fixed.for_solver is fixed


def test_search_with_sets_the_playouts():
    players = match("pig", play=[search_with(30), BEST], interpret=True).players
    assert [player.playouts for player in players] == [30, 0]


def test_one_entry_in_the_registry_adds_a_kind(toy):
    toys, randoms = (match("pig", goal=20, play=play, interpret=True) for play in ("toy", RANDOM))
    assert toys.min_games == 7
    assert (Runner(toys, 1).rows(0, 10) == Runner(randoms, 1).rows(0, 10)).all()
    with pytest.raises(fg.InputError, match='Did you mean "toy"'):
        match("pig", play="toys", interpret=True)


class Last(NamedTuple):
    back: int


@Kernel
def choose_from_the_end(t: Frame, last: Last) -> None:
    t.advice = t.choices - last.back


class FromTheEnd(Kind):
    name = "from_the_end"

    def seat_config(self, game, arguments):
        return SeatConfig(PlayerKind.POLICY, policy=self.name)

    def chooser(self, match, config):
        return choose_from_the_end, Last(1)


def test_a_kind_brings_its_own_way_to_choose(monkeypatch):
    monkeypatch.setattr(registry, "BUILT_IN", [*registry.BUILT_IN, FromTheEnd()])
    game = small("table.win(table.choose(SEAT))", players=3, parts="SEAT = game.decision('seat', 3)")
    assert fg.simulate(game, play="from_the_end", n=50).metrics["value"]["win.seat3"] == 1
    assert fg.solve(game, play="from_the_end").metrics["value"]["win.seat3"] == 1


def test_a_rule_files_strategy_wins_over_a_built_in_kind(toy):
    parts = "SEAT = game.decision('seat', 2)\n@game.strategy\ndef toy(s, rules, ask):\n    return 1"
    own = match(small("table.win(table.choose(SEAT))", parts=parts), play="toy", interpret=True)
    assert own.players[0].kind.from_rule_file
    assert own.min_games == 100
