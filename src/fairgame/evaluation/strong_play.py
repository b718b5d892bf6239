"""The strongest play within reach: `best` in every seat, a best reply to a fixed play, or else `search`."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import BEST_PLAY_SECONDS, Allowance
from fairgame.evaluation.costs import seconds_to_play
from fairgame.evaluation.evaluator import Evaluator, OverBudget
from fairgame.evaluation.moves import with_play_in_seat
from fairgame.exact.solution import Solution
from fairgame.players.kinds import BEST, RANDOM, SEARCH
from fairgame.players.match import Match

PLAYOUTS = (1000, 500, 200, 100, 50, 20, 10)  # that `search` may be given, from the strongest


@dataclass(frozen=True)
class BestPlayResult:
    """The `solution` of a match with best play in it, or the `refusal` of one."""

    solution: Solution | None = None
    refusal: BeyondSolver | InputError | None = None

    @property
    def seats(self) -> list[int]:
        """The seats that play best, from 0."""
        if not self.solution:
            return []
        return [seat for seat, player in enumerate(self.solution.match.players) if player.kind.optimal]

    @property
    def everywhere(self) -> bool:
        """Whether every seat plays best."""
        return self.solution is not None and len(self.seats) == self.solution.match.seats


def all_best(match: Match) -> Match:
    """Return a match with `best` in every seat."""
    return match.replace(play=BEST, rotate=False)


def solve_best(evaluator: Evaluator, match: Match) -> BestPlayResult:
    """Return best play by all seats under a match's rules. Every question shares this, so it has its own allowance."""
    allowance = Allowance(best_play=BEST_PLAY_SECONDS).at_effort(evaluator.settings.effort)
    try:
        return BestPlayResult(evaluator.solve(all_best(match), allowance))
    except BeyondSolver as refusal:
        return BestPlayResult(refusal=refusal.with_traceback(None))


def solve_reply(evaluator: Evaluator, match: Match, allowance: Allowance) -> BestPlayResult:
    """Return seat 1's best reply to a match's fixed play."""
    try:
        return BestPlayResult(evaluator.solve(with_play_in_seat(fixed_play(match), 0, BEST), allowance))
    except (BeyondSolver, InputError) as refusal:
        return BestPlayResult(refusal=refusal.with_traceback(None))


def solve_best_or_reply(evaluator: Evaluator, match: Match, allowance: Allowance) -> BestPlayResult:
    """Return best play by all seats, or failing that seat 1's best reply, which is what the allowance is for."""
    best = solve_best(evaluator, match)
    return best if best.solution else solve_reply(evaluator, match, allowance)


def fixed_play(match: Match) -> Match:
    """Return a match without rotation, with the game's default play in the seats of `best` and `search`."""
    usual = next(iter(match.game.strategies), RANDOM)
    return match.replace(play=[usual if one.kind.halts else str(one) for one in match.players], rotate=False)


def search_within(match: Match, seats: Sequence[int], games: int, seconds: float) -> Match:
    """Return a match with the strongest search in some seats that plays so many games in time. Raise if none does."""
    rivals = [one.name for seat, one in enumerate(match.players) if seat not in seats and one.kind.from_rule_file]
    like = f", like={rivals[0]}" if rivals else ""  # a reply does better for knowing what it is up against
    for playouts in PLAYOUTS[:-1]:
        search = f"{SEARCH}(n={playouts}{like})"
        searching = match.replace(
            play=[search if seat in seats else str(one) for seat, one in enumerate(match.players)]
        )
        if seconds_to_play(searching, games) <= seconds:
            return searching
    raise OverBudget
