"""The base class of the kinds of player."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from fairgame.authoring.game import Game
from fairgame.authoring.parts import Parameter
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.players.network.policy import Chooser

if TYPE_CHECKING:
    from fairgame.players.match import Match

Arguments = Mapping[str, Any]  # a value for each of a kind's parameters, in their order


class StepCosts(NamedTuple):
    """What a kind is told of a game, to estimate the cost of a choice. Work is in the units of the cost model."""

    step_work: float  # of halting a step at a choice, and running it again with the answer
    turn_work: float  # of one turn of random play
    turns_per_game: float
    choices_per_turn: float


class Kind(ABC):
    """A way to fill a seat. The defaults describe a player that the engine runs inside the step, unaided."""

    name: str  # as it is written in `--play`

    halts: ClassVar[bool] = False  # the step halts for its choices, and the driver makes them
    optimal: ClassVar[bool] = False  # it plays exactly best, from the solver's table
    needs_solution: ClassVar[bool] = False  # the match must be solved before it can be played
    needs_training: ClassVar[bool] = False  # it follows a policy that must be trained on the rules first
    needs_redeal: ClassVar[bool] = False  # in a game with secrets, the rule file must have a `redeal`
    solvable: ClassVar[bool] = True  # the solver can follow it
    stand_in: ClassVar[str | None] = None  # if it is not `solvable`, the player that the solver takes in its place
    min_games: ClassVar[int] = 100  # the fewest games that are worth playing with it
    uniform: ClassVar[bool] = False  # it takes every legal option with equal chance, so it is the baseline for skill
    from_rule_file: ClassVar[bool] = False  # it is one of the rule file's strategies
    follows: ClassVar[str | None] = None  # the parameter, if any, that takes another player for it to follow

    def parameters(self, game: Game) -> dict[str, Parameter]:
        """Return the parameters that `--play` can set, in the order of positional arguments."""
        return {}

    def check(self, arguments: Arguments) -> None:  # noqa: B027 (most kinds accept any value of the right type)
        """Raise `InputError` if an argument is out of range."""

    @abstractmethod
    def seat_config(self, game: Game, arguments: Arguments) -> SeatConfig:
        """Return how the engine is to answer for this player. The caller adds any barred options."""

    def chooser(self, match: "Match", config: SeatConfig) -> Chooser:
        """Return the kernel that chooses for this player, with its argument. Only a `POLICY` seat has one."""
        raise NotImplementedError

    def choice_cost(self, layout: Layout, arguments: Arguments, costs: StepCosts) -> float:
        """Return the work of one choice, beyond what a game costs with `random` in each seat that halts."""
        return 0.0

    def playouts(self, arguments: Arguments) -> int:
        """Return the number of MCTS playouts for each choice, or 0 if this kind does not search."""
        return 0
