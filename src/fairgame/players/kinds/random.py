"""The `random` player, which takes any legal option with equal chance."""

from fairgame.authoring.game import Game
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.players.kinds.base import Arguments, Kind

RANDOM = "random"


class Random(Kind):
    """The engine makes its choices inside the step."""

    name = RANDOM
    uniform = True

    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        return SeatConfig(PlayerKind.RANDOM, arguments=(0,))
