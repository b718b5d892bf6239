"""The `search` player, which runs a Monte Carlo tree search for each choice (see `players.mcts`)."""

from dataclasses import replace
from enum import IntEnum
from typing import Any

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.errors import InputError
from fairgame.players.kinds.base import Arguments, Kind, StepCosts
from fairgame.players.kinds.best import BEST
from fairgame.players.kinds.random import RANDOM

SEARCH = "search"
DEFAULT_PLAYOUTS = 1000
DEFAULT_HORIZON = 2000  # turns after which a playout is cut off
MAX_ARGUMENT = 100_000_000  # for both of those
TYPICAL_DEPTH = 4  # tree nodes that a playout passes through
TYPICAL_SAMPLES = 2  # worlds that are sampled before one agrees with what the seat has seen


def search_with(playouts: int) -> str:
    """Return the play text of a search with that many playouts for each choice."""
    return f"{SEARCH}(n={playouts})"


class Search(Kind):
    """`n` is the playouts for each choice, `turns` is their horizon, and `like` is the rollout policy.

    That is a member of an enum if it is a bare name of the rule file, and otherwise a `Player`.
    """

    name = SEARCH
    halts = True
    needs_redeal = True
    solvable = False
    stand_in = BEST
    min_games = 10
    follows = "like"

    def parameters(self, game: Game) -> dict[str, Parameter]:
        like: Any = IntEnum("like", [RANDOM, *game.strategies], start=0)  # type: ignore[misc]
        return {
            "n": Parameter("n", int, DEFAULT_PLAYOUTS),
            "turns": Parameter("turns", int, DEFAULT_HORIZON),
            "like": Parameter("like", like, like[RANDOM]),
        }

    def check(self, arguments: Arguments) -> None:
        for key in ("n", "turns"):
            if not 1 <= arguments[key] <= MAX_ARGUMENT:
                raise InputError(f'"{key}" of {self.name} must be from 1 to {MAX_ARGUMENT:,}, not {arguments[key]}.')

    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        # The search reads the arguments by position. The third says whether it is advised.
        like = arguments["like"]
        if isinstance(like, int):  # it counts from random, so less 1 it is a strategy's index
            return SeatConfig(PlayerKind.OPEN, strategy=like - 1, arguments=tuple(arguments.values()))
        followed = like.kind.seat_config(game, dict(like.arguments))
        own = arguments["n"], arguments["turns"], int(not like.kind.uniform)
        return replace(followed, kind=PlayerKind.OPEN, arguments=(*own, *followed.arguments))

    def choice_cost(self, layout: Layout, arguments: Arguments, costs: StepCosts) -> float:
        like = arguments["like"]
        following = 0.0 if isinstance(like, int) else like.choice_cost(layout, costs) * costs.choices_per_turn
        rollout = (costs.turn_work + following) * min(costs.turns_per_game / 2, arguments["turns"])
        max_options = max(map(len, layout.option_names), default=0)
        descent = TYPICAL_DEPTH * (costs.step_work + 200 + 10 * max_options)
        sampling = 0.0
        if layout.secrets:
            sampling = TYPICAL_SAMPLES * (costs.step_work + 30 * layout.rules.players * layout.position_size)
        return float(self.playouts(arguments) * (rollout + descent + sampling))

    def playouts(self, arguments: Arguments) -> int:
        return int(arguments["n"])
