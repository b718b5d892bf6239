"""What `best` or `search` would choose in a person's seat, and what each option is worth."""

from dataclasses import dataclass

import numpy as np

from fairgame.errors import BeyondSolver, InputError
from fairgame.exact.best_play import BestPlay, best_play
from fairgame.exact.budget import Budget
from fairgame.exact.situations import situations_at
from fairgame.exact.ties import optimal_entries
from fairgame.players.adviser import Adviser
from fairgame.players.kinds import BEST, DEFAULT_PLAYOUTS, RANDOM, SEARCH, search_with
from fairgame.players.match import Match
from fairgame.players.player import Player, read_player
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games
from fairgame.simulation.runs import with_interpreter_fallback
from fairgame.simulation.session import Prompt, Session

PATIENCE = 3 * WORK_PER_SECOND  # for a hint that names no player, before it turns from `best` to `search`


@dataclass(frozen=True)
class Hint:
    """The `advised` options of a `player` in that `match`. A mapping is by option, or empty if it does not apply."""

    match: Match
    player: Player
    advised: list[int]
    worth: dict[int, float]  # to the seat: exact for `best`, and a mean of playouts for `search`
    odds: dict[int, float]  # with which an equilibrium takes it
    tries: dict[int, int]


class Hints:
    """Gives the hints of one sitting. It keeps what it has solved, and what it could not."""

    def __init__(self, sitting: Session) -> None:
        self.sitting = sitting
        self._solved: dict[tuple[int, Player], tuple[Adviser, BestPlay]] = {}
        self._beyond: set[int] = set()

    def give(self, prompt: Prompt, play: str = "") -> Hint:
        """Return the hint of `best` or a `search`. With neither named, it is that of `best` if that is in reach."""
        game = self.sitting.match.game
        if not play and prompt.seat not in self._beyond:
            try:
                return self._best(prompt, read_player(game, BEST), Budget.of_work(PATIENCE))
            except BeyondSolver:
                self._beyond.add(prompt.seat)
        player = read_player(game, play or self._quick_search())
        if not player.kind.halts:
            raise InputError(f'A hint comes from best or search, not from "{player}".')
        if player.kind.optimal:
            return self._best(prompt, player, Budget())
        return with_interpreter_fallback(lambda: self._search(prompt, player))

    def _quick_search(self) -> str:
        """Return `search`, with fewer playouts than usual if those would keep a person waiting."""
        usual = DEFAULT_PLAYOUTS
        playouts = affordable_games(self.sitting.match.replace(play=RANDOM), 2 * PATIENCE, usual, least=10)
        return SEARCH if playouts == usual else search_with(playouts)

    def _seated(self, seat: int, player: Player, rival: str) -> Match:
        """Return the match with a player in this seat, and `rival` for the other people and the open bots."""
        match, people = self.sitting.match, self.sitting.people
        plays = [rival if other in people or one.kind.halts else str(one) for other, one in enumerate(match.players)]
        plays[seat] = str(player)
        return match.replace(play=plays)

    def _best(self, prompt: Prompt, player: Player, budget: Budget) -> Hint:
        if (key := (prompt.seat, player)) not in self._solved:
            match = self._seated(prompt.seat, player, BEST)
            best = with_interpreter_fallback(lambda: best_play(match, budget))
            match.best_policy = best.policy
            self._solved[key] = Adviser(match), best
        adviser, best = self._solved[key]
        if (place := adviser.situation(self.sitting.frame, self.sitting.origin)) < 0:
            raise BeyondSolver("This position is too unlikely for the solver to have followed it. Try: hint search")
        entries = slice(*best.policy.first[place : place + 2])
        options, taken = best.policy.option[entries].tolist(), best.policy.chance[entries].tolist()
        if best.action_values is None:
            return Hint(adviser.match, player, [], {}, dict(zip(options, taken, strict=True)), {})
        found = situations_at(best, np.array([place]), np.ones(1))
        advised = found.option[optimal_entries(found, best)].tolist()
        return Hint(adviser.match, player, advised, dict(zip(options, found.value.tolist(), strict=True)), {}, {})

    def _search(self, prompt: Prompt, player: Player) -> Hint:
        adviser = Adviser(self._seated(prompt.seat, player, RANDOM))
        option = adviser.choice(self.sitting.frame, self.sitting.origin)
        tried = {one: found for one, found in adviser.root_statistics(len(prompt.options)).items() if found[0]}
        worth, tries = ({one: found[part] for one, found in tried.items()} for part in (1, 0))
        return Hint(adviser.match, player, [option], worth, {}, {one: int(count) for one, count in tries.items()})
