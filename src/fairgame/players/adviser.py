"""Asks a bot (`best` or `search`) about a single choice, at which a game in another frame has halted."""

from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.players.driver import Bots, Driver, bot_choice
from fairgame.players.match import Match
from fairgame.players.mcts.tree import Arm, Link
from fairgame.players.stepping import Signal, Snapshot
from fairgame.players.tabular_policy import find_situation


class Adviser:
    """Speaks for a match's bots. It works on a copy of the halted frame, so asking changes nothing in the game."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.frame = match.layout.frame(match.seat_configs, Mode.RECORDED, remembers=match.needs_solution)
        self.driver = Driver(match, self.frame)

    def choice(self, halted: Frame, origin: Snapshot) -> int:
        """Return the option that the player in the asked seat takes. `origin` is the start of the step."""
        option = -1

        def work() -> None:
            nonlocal option
            self._copy_from(halted, origin)
            option = _choice(self.frame, self.driver.bots)

        self.driver.run_kernel(work, reproduce=work)
        return option

    def root_statistics(self, options: int) -> dict[int, tuple[int, float]]:
        """Return each option's visits and mean reward in the latest search, which had that many legal options."""
        tree = self.driver.tree
        return {
            int(tree.links[arm, Link.OPTION]): (int(tree.arms[arm, Arm.VISITS]), float(tree.arms[arm, Arm.MEAN]))
            for arm in range(options)
        }

    def situation(self, halted: Frame, origin: Snapshot) -> int:
        """Return the choice's number in the solver's table, or -1 if the solver did not reach it."""
        self._copy_from(halted, origin)
        return _situation(self.frame, self.driver.bots)

    def _copy_from(self, halted: Frame, origin: Snapshot) -> None:
        own_policies = self.frame.policy_table
        self.frame.memory[:] = halted.memory
        self.frame.policy_table = own_policies
        self.frame.player = 0 if self.frame.symmetric else halted.asked
        self.driver.signals[Signal.CALL_COUNT] = 0
        for own, given in zip(self.driver.bots.origin, origin, strict=True):
            own[:] = given


@Kernel
def _choice(frame: Frame, bots: Bots) -> int:
    return bot_choice(frame, bots)


@Kernel
def _situation(frame: Frame, bots: Bots) -> int:
    return find_situation(frame, bots.origin, bots.policy, bots.key)
