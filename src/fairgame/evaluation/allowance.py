"""An allowance: how much work an evaluation may do. The values are in `questions/registry.py`.

Work is given in seconds on two cores of a typical machine, but it is counted by the cost model and never timed. So
every machine gives the same answer. This module loads no NumPy, because `--help` reads the registry.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

BEST_PLAY_SECONDS = 3.3
CROSS_CHECK_GAMES = 20_000
SOLVER_SHARE = 0.6  # of a pooled allowance


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """Limits on the work for one match, or for a `Batch` of them."""

    solving: float = 0.0  # seconds for the solver; with none it is not tried
    playing: float = 0.0  # seconds for games
    pooled: bool = False  # the games also get the seconds that the solver leaves
    best_play: float = 0.0  # the least seconds for the solver if the match cannot be played unsolved
    reading: float = 10.0  # seconds for the exact values that each need a pass over the solved game
    max_games: int = 1_000_000
    max_players: int = 0  # that may be trained in all, where the usual few differ too much for a verdict
    games_if_solved: int | None = CROSS_CHECK_GAMES  # a lower limit where games only check the solver; None for none
    min_games: int | None = None  # None leaves it to the kinds of player
    exact_n: bool = False  # `-n` is the number of games, whatever they cost. Otherwise it replaces `max_games`
    optional: bool = False  # in a batch, a match whose fewest games do not fit is left out, with `OverBudget`
    patience: int | None = None  # in a series, the solver is dropped once it has so many more failures than successes

    @property
    def seconds(self) -> float:
        return self.solving + self.playing

    def part(self, share: float) -> "Allowance":
        """Return a share of the seconds. The limits on games, and the least for best play, stay as they are."""
        return replace(self, solving=self.solving * share, playing=self.playing * share, reading=self.reading * share)

    def at_effort(self, effort: float) -> "Allowance":
        """Return the allowance under `--effort`, which multiplies all seconds and can only raise a limit on games."""
        more = max(effort, 1)
        return replace(
            self.part(effort),
            best_play=self.best_play * effort,
            max_games=int(self.max_games * more),
            max_players=int(self.max_players * effort),
            games_if_solved=None if self.games_if_solved is None else int(self.games_if_solved * more),
        )


Allowances = Mapping[str, Allowance]  # those of one question, by their purpose


def pooled(seconds: float, **limits: Any) -> Allowance:
    """Return seconds of which the solver may take a share, and the games take the rest."""
    solving = seconds * SOLVER_SHARE
    return Allowance(solving=solving, playing=seconds - solving, pooled=True, reading=seconds, **limits)
