"""The `best` player, which looks each choice up in the solver's table (see `players.tabular_policy`)."""

from fairgame.authoring.game import Game
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.players.kinds.base import Arguments, Kind, StepCosts

BEST = "best"
LOOKUP_WORK = 1200  # of packing a state's key and finding it in the table


class Best(Kind):
    """Optimal play. It exists only where the solver can finish."""

    name = BEST
    halts = True
    optimal = True
    needs_solution = True

    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        # The driver reads the first argument as a number of playouts, and takes 0 to mean the table.
        return SeatConfig(PlayerKind.OPEN, arguments=(0,))

    def choice_cost(self, layout: Layout, arguments: Arguments, costs: StepCosts) -> float:
        return costs.step_work + LOOKUP_WORK
