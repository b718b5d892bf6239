"""The `learned` player, which follows a network that was trained by self-play (see `learning`)."""

from typing import TYPE_CHECKING

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.errors import InputError
from fairgame.players.kinds.base import Arguments, Kind, StepCosts
from fairgame.players.network.policy import Chooser, choose_by_policy

if TYPE_CHECKING:
    from fairgame.players.match import Match

LEARNED = "learned"
MAX_EFFORT = 10_000
MAX_SEED = 2**62
CHOICE_WORK, CELL_WORK = 900, 8  # of the network's fixed layers, and of reading one cell of the state


class Learned(Kind):
    """`effort` multiplies the training, and each `seed` trains another player."""

    name = LEARNED
    needs_training = True

    def parameters(self, game: Game) -> dict[str, Parameter]:
        return {"effort": Parameter("effort", float, 1.0), "seed": Parameter("seed", int, 0)}

    def check(self, arguments: Arguments) -> None:
        if not 0 < arguments["effort"] <= MAX_EFFORT:
            raise InputError(
                f'"effort" of {self.name} must be above 0 and at most {MAX_EFFORT:,}, not {arguments["effort"]:g}.'
            )
        if not 0 <= arguments["seed"] <= MAX_SEED:
            raise InputError(f'"seed" of {self.name} must be from 0 to {MAX_SEED:,}, not {arguments["seed"]}.')

    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        return SeatConfig(
            PlayerKind.POLICY, arguments=(float(arguments["effort"]), arguments["seed"]), policy=self.name
        )

    def chooser(self, match: "Match", config: SeatConfig) -> Chooser:
        return choose_by_policy, match.policy(config)

    def choice_cost(self, layout: Layout, arguments: Arguments, costs: StepCosts) -> float:
        return CHOICE_WORK + CELL_WORK * layout.cell_count
