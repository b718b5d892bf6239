"""Which strategy beats which, and what does one player gain by leaving the table's way of playing?"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fairgame.errors import BeyondSolver, InputError
from fairgame.players.match import Match
from fairgame.questions.gathering.inquiries import SETTING_UP, Inquiry, OverBudget
from fairgame.questions.strategy.experts import Expert, fixed_play, search_within, seated
from fairgame.questions.strategy.payoffs import Gap, Payoff, Scales, solved_payoffs

MOST_PLAYS, MOST_REPLIES = 12, 6
SEARCHED_GAMES = 1000
Pairing = tuple[str, str]


@dataclass(frozen=True)
class Deviation:
    """One player takes up `play` at a table of `field`. With no `seat` (from 1) it takes each seat in turn."""

    field: str
    play: str
    gain: Gap
    seat: int | None = None


@dataclass(frozen=True)
class Tournament:
    """`grid[play, field]` is the payoff of one player of `play` among players of `field`, over all seats."""

    match: Match
    plays: tuple[str, ...]
    grid: Mapping[Pairing, Payoff]
    replies: tuple[Deviation, ...] = ()
    problems: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def ranking(self) -> list[tuple[str, float]]:
        """The plays, best first: by the payoff when all follow it, or between rivals by the mean against all plays."""
        found = {
            play: [self.grid.get((play, field)) for field in ([play] if self.match.together else self.plays)]
            for play in self.plays
        }
        means = {
            play: sum(one.value for one in row if one) / len(row) for play, row in found.items() if None not in row
        }
        return sorted(means.items(), key=lambda pair: -round(pair[1], 10))

    @property
    def leader(self) -> str | None:
        """The play that is known to beat every other, if there is one."""
        grid, among = self.grid, len(self.plays) ** 2
        for play in self.plays if len(self.plays) > 1 else ():
            pairs = [
                (grid.get((play, play if self.match.together else other)), grid.get((other, other)))
                for other in self.plays
                if other != play
            ]
            if not self.match.together:
                pairs += [(grid.get((play, play)), grid.get((one, play))) for one in self.plays if one != play]
            if all(ours and theirs and Gap(ours, theirs).sign(among) > 0 for ours, theirs in pairs):
                return play
        return None

    @property
    def deviations(self) -> list[Deviation]:
        """For each field, the other play that does best in it; and then the replies of best or search."""
        found = []
        for field in self.plays if self.match.seats > 1 else ():
            others = [play for play in self.plays if play != field and (play, field) in self.grid]
            if others and (field, field) in self.grid:
                play = max(others, key=lambda play: round(self.grid[play, field].value, 10))
                found.append(Deviation(field, play, Gap(self.grid[play, field], self.grid[field, field])))
        return [*found, *self.replies]


def usual_plays(match: Match) -> list[str]:
    """Return the fixed plays of a match, then the game's other strategies, then random."""
    own = [player for player in match.players if not player.is_open]
    unchanged = {player.name for player in own if not player.given and not player.without}
    return [*dict.fromkeys(map(str, own)), *(one for one in (*match.game.strategies, "random") if one not in unchanged)]


def hold_tournament(
    inquiry: Inquiry, plays: Sequence[str], seconds: float, replying: float, expert: Expert, solving: bool = True
) -> Tournament:
    """Play each against each within some `seconds`, and find replies to the match's own play within `replying`."""
    match, scales, stop = inquiry.match, Scales(inquiry, solving), inquiry.left - seconds
    pairings = seconds / SETTING_UP / 1.5 * (2 if match.seats == 2 else 1)
    most = max(int(pairings ** (0.5 if match.seats > 1 else 1)), 2)
    entered = tuple(plays[: min(most, int(MOST_PLAYS * max(inquiry.settings.effort, 1)))])
    pairs = [
        (play, field)
        for row, play in enumerate(entered)
        for column, field in enumerate(entered)
        if row == column or match.seats > 2 or (match.seats == 2 and row < column)
    ]
    grid: dict[Pairing, Payoff] = {}
    problems, left_out = [], [f'the play "{play}"' for play in plays[len(entered) :]]
    for place, (play, field) in enumerate(pairs):
        try:
            table = match.replace(play=[play, *[field] * (match.seats - 1)], rotate=match.seats > 1)
            share = max(inquiry.left - stop, 0) / (1 if table.has_player("best") else len(pairs) - place)
            payoffs = scales.payoffs(table, max(share, SETTING_UP))
        except OverBudget:
            left_out.append(f'"{play}"' + f' with "{field}"' * (match.seats > 1))
        except (InputError, BeyondSolver) as error:
            problems.append(f'"{play}"' + f' with "{field}"' * (match.seats > 1) + f" could not be played. {error}")
        else:
            grid |= {(field, play): payoffs[1]} if match.seats == 2 else {}
            grid[play, field] = payoffs[0]
    replies: list[Deviation] = []
    try:
        replies = _replies(scales, expert, min(replying, inquiry.left))
    except OverBudget:
        left_out.append("what a stronger player gains")
    except (InputError, BeyondSolver) as error:
        problems.append(f"No stronger player could be tried. {error}")
    if replies and replies[0].seat and len(replies) < match.seats:
        left_out.append(f"the best reply of each seat after seat {len(replies)}")
    return Tournament(match, entered, grid, tuple(replies), tuple(problems[:3]), tuple(left_out))


def _replies(scales: Scales, expert: Expert, seconds: float) -> list[Deviation]:
    """Return what best gains in each seat that the seconds reach, or else what search gains over all seats."""
    inquiry, table, stop = scales.inquiry, fixed_play(scales.inquiry.match), scales.inquiry.left - seconds
    field = str(table.players[0]) if table.symmetric else ", ".join(map(str, table.players))
    found: list[list[Payoff]] = []
    with suppress(BeyondSolver):
        for seat in range(min(table.seats, MOST_REPLIES) if expert.solution else 0):
            match, before = seated(table, seat, "best"), inquiry.left
            known = expert.solution if expert.solution and expert.solution.match.players == match.players else None
            found.append(solved_payoffs(known) if known else scales.payoffs(match, inquiry.left - stop))
            if before - inquiry.left > inquiry.left - stop:
                break
    inquiry.left = max(inquiry.left, SETTING_UP)  # a reply that was paid for is of no use without its baseline
    if found:
        usual = Scales(inquiry).payoffs(table, max(seconds / 4, 2 * SETTING_UP))
        return [Deviation(field, "best", Gap(one[seat], usual[seat]), seat + 1) for seat, one in enumerate(found)]
    table, seconds = table.replace(rotate=table.symmetric and table.seats > 1), inquiry.left - stop
    match = search_within(table, [0], SEARCHED_GAMES, seconds * 0.9)
    usual = scales.payoffs(table, seconds * 0.1)
    gain = Gap(scales.payoffs(match, seconds * 0.9)[0], usual[0])
    return [Deviation(field, str(match.players[0]), gain, None if table.rotate else 1)]
