"""Asks `best` or `search` about a single choice, at which a game in another frame has halted."""

from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.players.driver import Bots, Driver, bot_choice
from fairgame.players.match import Match
from fairgame.players.mcts.tree import MEAN, OPTION, TRIES
from fairgame.players.stepping import Mark, Snapshot
from fairgame.players.tabular_policy import situation_of


class Adviser:
    """The open seats of a match. It works on a copy of the halted frame, so asking changes nothing in the game."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.frame = match.layout.frame(match.seat_configs, Mode.RECORDED, remembers=match.needs_solution)
        self.driver = Driver(match, self.frame)

    def choice(self, halted: Frame, origin: Snapshot) -> int:
        """Return the option that the seat's player takes. `origin` is the start of the step."""
        taken = []

        def work() -> None:
            self._copy(halted, origin)
            taken.append(_choice(self.frame, self.driver.bots))

        self.driver.guarded(work, work)
        return taken[0]

    def playouts(self, options: int) -> dict[int, tuple[int, float]]:
        """Return the tries and the mean result of each option in the latest search, which had that many."""
        tree = self.driver.bots.tree
        return {
            int(tree.links[arm, OPTION]): (int(tree.arms[arm, TRIES]), float(tree.arms[arm, MEAN]))
            for arm in range(options)
        }

    def situation(self, halted: Frame, origin: Snapshot) -> int:
        """Return the choice's number in the table of `best`, or -1 if the solver did not reach it."""
        self._copy(halted, origin)
        return _situation(self.frame, self.driver.bots)

    def _copy(self, halted: Frame, origin: Snapshot) -> None:
        self.frame.memory[:] = halted.memory
        self.frame.player = 0 if self.frame.symmetric else halted.asked
        self.driver.marks[Mark.CALLS] = 0
        for own, given in zip(self.driver.bots.origin, origin, strict=True):
            own[:] = given


@Kernel
def _choice(t: Frame, bots: Bots) -> int:
    return bot_choice(t, bots)


@Kernel
def _situation(t: Frame, bots: Bots) -> int:
    return situation_of(t, bots.origin, bots.choices, bots.key)
