"""A player that follows one of the rule file's strategies."""

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter
from fairgame.engine.layout import SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.players.kinds.base import Arguments, Kind


class RuleFileStrategy(Kind):
    """The strategy of that name. It is compiled with the game, and called inside the step."""

    from_rule_file = True

    def __init__(self, name: str) -> None:
        self.name = name

    def parameters(self, game: Game) -> dict[str, Parameter]:
        return game.strategies[self.name].tunable

    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        index = list(game.strategies).index(self.name)
        return SeatConfig(PlayerKind.STRATEGY, strategy=index, arguments=tuple(arguments.values()))
