"""The exact play that choices are judged by: `best` in every seat, or else in one seat against a fixed play."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgame.errors import BeyondSolver, InputError
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.questions.gathering.inquiries import PLAYOUTS, Inquiry, OverBudget, seconds_for


@dataclass(frozen=True)
class Expert:
    """Best play's `solution`, or the `refusal` of it."""

    solution: Solution | None = None
    refusal: BeyondSolver | InputError | None = None

    @property
    def seats(self) -> list[int]:
        """The seats that play best, from 0."""
        return [seat for seat, one in enumerate(self.solution.match.players) if one.is_open] if self.solution else []

    @property
    def everywhere(self) -> bool:
        return self.solution is not None and len(self.seats) == self.solution.match.seats


def find_expert(inquiry: Inquiry, seconds: float) -> Expert:
    """Return best play for all, or else seat 1's best reply if that fits in some seconds."""
    if solution := inquiry.strongest.solution:
        return Expert(solution)
    return find_reply(inquiry, seconds)


def find_reply(inquiry: Inquiry, seconds: float) -> Expert:
    """Return seat 1's best reply to the fixed play, if that fits in some seconds."""
    try:
        return Expert(inquiry.solve(seated(fixed_play(inquiry.match), 0, "best"), seconds))
    except (BeyondSolver, InputError) as refusal:
        return Expert(refusal=refusal.with_traceback(None))


def fixed_play(match: Match) -> Match:
    """Return a match without rotation, with the game's default play in the seats of `best` and `search`."""
    usual = next(iter(match.game.strategies), "random")
    return match.replace(play=[usual if one.is_open else str(one) for one in match.players], rotate=False)


def seated(match: Match, seat: int, play: str) -> Match:
    """Return a match with another play in one seat."""
    return match.replace(play=[play if place == seat else str(one) for place, one in enumerate(match.players)])


def search_within(match: Match, seats: Sequence[int], games: int, seconds: float) -> Match:
    """Return a match with the strongest search in some seats that plays so many games in time. Raise if none does."""
    rivals = [
        one.name for seat, one in enumerate(match.players) if seat not in seats and one.name in match.game.strategies
    ]
    like = f", like={rivals[0]}" if rivals else ""  # a reply does better for knowing what it is up against
    for playouts in PLAYOUTS[:-1]:
        search = f"search(n={playouts}{like})"
        plays = [search if seat in seats else str(one) for seat, one in enumerate(match.players)]
        if seconds_for(searching := match.replace(play=plays), games) <= seconds:
            return searching
    raise OverBudget
