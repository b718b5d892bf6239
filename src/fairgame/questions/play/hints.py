"""Computes hints: what `best` or `search` would choose in a person's seat, and each option's value."""

from dataclasses import dataclass, field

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

HINT_WORK = 3 * WORK_PER_SECOND  # work spent on `best` before a default hint falls back to `search`


@dataclass(frozen=True)
class Hint:
    """The options that a `player` advises. Each mapping is keyed by option, and is empty if it does not apply."""

    match: Match
    player: Player
    advised: list[int]
    worth: dict[int, float] = field(default_factory=dict)  # exact for `best`, a mean of playouts for `search`
    odds: dict[int, float] = field(default_factory=dict)  # with which an equilibrium takes it
    tries: dict[int, int] = field(default_factory=dict)  # the playouts of `search`


class Hints:
    """Gives the hints of one session, and caches both solutions and failures to solve."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._solved: dict[tuple[int, Player], tuple[Adviser, BestPlay]] = {}
        self._unsolvable_seats: set[int] = set()  # seats for which `best` was out of reach

    def give(self, prompt: Prompt, play: str = "") -> Hint:
        """Return the hint of `best` or a `search`. With neither named, it is that of `best` if that is in reach."""
        game = self.session.match.game
        if not play and prompt.seat not in self._unsolvable_seats:
            try:
                return self._best_hint(prompt, read_player(game, BEST), Budget.of_work(HINT_WORK))
            except BeyondSolver:
                self._unsolvable_seats.add(prompt.seat)
        player = read_player(game, play or self._quick_search())
        if not player.kind.halts:
            raise InputError(f'A hint comes from best or search, not from "{player}".')
        if player.kind.optimal:
            return self._best_hint(prompt, player, Budget())
        return with_interpreter_fallback(lambda: self._search_hint(prompt, player))

    def _quick_search(self) -> str:
        """Return `search`, with fewer playouts than usual if those would keep a person waiting."""
        usual = DEFAULT_PLAYOUTS
        playouts = affordable_games(self.session.match.replace(play=RANDOM), 2 * HINT_WORK, usual, least=10)
        return SEARCH if playouts == usual else search_with(playouts)

    def _match_for(self, seat: int, player: Player, rival: str) -> Match:
        """Return the match with `player` in this seat, and `rival` for other people and `best` or `search` bots."""
        match, people = self.session.match, self.session.people
        plays = [rival if other in people or one.kind.halts else str(one) for other, one in enumerate(match.players)]
        plays[seat] = str(player)
        return match.replace(play=plays)

    def _best_hint(self, prompt: Prompt, player: Player, budget: Budget) -> Hint:
        if (key := (prompt.seat, player)) not in self._solved:
            match = self._match_for(prompt.seat, player, BEST)
            best = with_interpreter_fallback(lambda: best_play(match, budget))
            match.best_policy = best.policy
            self._solved[key] = Adviser(match), best
        adviser, best = self._solved[key]
        if (place := adviser.situation(self.session.frame, self.session.origin)) < 0:
            raise BeyondSolver("This position is too unlikely for the solver to have followed it. Try: hint search")
        entries = slice(*best.policy.first[place : place + 2])
        options, taken = best.policy.option[entries].tolist(), best.policy.chance[entries].tolist()
        if best.action_values is None:
            return Hint(adviser.match, player, advised=[], odds=dict(zip(options, taken, strict=True)))
        found = situations_at(best, np.array([place]), np.ones(1))
        advised = found.option[optimal_entries(found, best)].tolist()
        return Hint(adviser.match, player, advised=advised, worth=dict(zip(options, found.value.tolist(), strict=True)))

    def _search_hint(self, prompt: Prompt, player: Player) -> Hint:
        adviser = Adviser(self._match_for(prompt.seat, player, RANDOM))
        option = adviser.choice(self.session.frame, self.session.origin)
        tried = {one: found for one, found in adviser.root_statistics(len(prompt.options)).items() if found[0]}
        worth = {option: mean for option, (_, mean) in tried.items()}
        tries = {option: int(visits) for option, (visits, _) in tried.items()}
        return Hint(adviser.match, player, advised=[option], worth=worth, tries=tries)
