"""Plays a round-robin tournament between strategies, and measures the gain from deviating alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowance, Allowances
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.costs import SETUP_SECONDS
from fairgame.evaluation.evaluator import Evaluator, OverBudget
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.moves import with_play_in_seat
from fairgame.evaluation.payoffs import Gap, Payoff, payoffs, solved_payoffs
from fairgame.evaluation.strong_play import BestPlayResult, fixed_play, search_within
from fairgame.exact.solution import Solution
from fairgame.players.kinds import BEST, RANDOM
from fairgame.players.match import Match

MAX_PLAYS = 12  # entrants, at an effort of 1
MAX_REPLY_SEATS = 6  # seats for which a best reply is solved
MAX_PROBLEMS = 3  # error messages kept
SEARCH_GAMES = 1000  # games that `search` should be able to afford, which limits its playouts
BASELINE_SHARE = 0.25  # of the allowance for replies, added for the play that best replies are held against
SEARCH_SHARE = 0.9  # of that allowance, for `search` where no best reply is in reach
Pairing = tuple[str, str]  # one player's play, and the play of all the others (the field)


@dataclass(frozen=True)
class Deviation:
    """The gain of one player who switches to `play` while all the others keep to `field`.

    `seat` counts from 1. If it is None, the player takes each seat in turn.
    """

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
            play: [self.grid.get((play, field)) for field in ([play] if self.match.has_no_rivals else self.plays)]
            for play in self.plays
        }
        means = {
            play: sum(payoff.value for payoff in row if payoff) / len(row)
            for play, row in found.items()
            if None not in row
        }
        return sorted(means.items(), key=lambda pair: -round(pair[1], 10))

    @property
    def leader(self) -> str | None:
        """The play that beats every other by a significant margin, if there is one."""
        if len(self.plays) < 2:
            return None
        grid = self.grid
        comparisons = len(self.plays) ** 2
        for play in self.plays:
            pairs = [
                (grid.get((play, play if self.match.has_no_rivals else other)), grid.get((other, other)))
                for other in self.plays
                if other != play
            ]
            if not self.match.has_no_rivals:
                pairs += [(grid.get((play, play)), grid.get((other, play))) for other in self.plays if other != play]
            if all(ours and theirs and Gap(ours, theirs).sign(comparisons) > 0 for ours, theirs in pairs):
                return play
        return None

    @property
    def deviations(self) -> list[Deviation]:
        """The most profitable deviation from each play, followed by the replies of `best` or `search`."""
        if self.match.seats == 1:
            return list(self.replies)
        found = []
        for field in self.plays:
            others = [play for play in self.plays if play != field and (play, field) in self.grid]
            if others and (field, field) in self.grid:
                play = max(others, key=lambda play: round(self.grid[play, field].value, 10))
                found.append(Deviation(field, play, Gap(self.grid[play, field], self.grid[field, field])))
        return [*found, *self.replies]


def default_entrants(match: Match) -> list[str]:
    """Return the default entrants: the match's fixed plays, then the game's other strategies, then `random`."""
    own = [player for player in match.players if not player.kind.halts]
    unchanged = {player.name for player in own if not player.given and not player.without}
    return [*dict.fromkeys(map(str, own)), *(one for one in (*match.game.strategies, RANDOM) if one not in unchanged)]


def hold_tournament(
    evaluator: Evaluator,
    match: Match,
    plays: Sequence[str],
    expert: BestPlayResult,
    allowances: Allowances,
    known: Sequence[Evidence] = (),
) -> Tournament:
    """Play each of some plays against each, and then try a stronger player against the match's own play."""
    batch = Batch(evaluator, allowances["pairings"], known, min_seconds=SETUP_SECONDS)
    affordable_pairings = batch.allowance.seconds / SETUP_SECONDS / 1.5 * (2 if match.seats == 2 else 1)
    affordable_plays = max(int(affordable_pairings ** (0.5 if match.seats > 1 else 1)), 2)
    entered = tuple(plays[: min(affordable_plays, int(MAX_PLAYS * max(evaluator.settings.effort, 1)))])
    pairs = [
        (play, field)
        for row, play in enumerate(entered)
        for column, field in enumerate(entered)
        if row == column or match.seats > 2 or (match.seats == 2 and row < column)
    ]
    grid: dict[Pairing, Payoff] = {}
    problems = []
    left_out = [f'the play "{play}"' for play in plays[len(entered) :]]
    for index, (play, field) in enumerate(pairs):
        label = f'"{play}" with "{field}"' if match.seats > 1 else f'"{play}"'
        try:
            table = match.replace(play=[play, *[field] * (match.seats - 1)], rotate=match.seats > 1)
            found = payoffs(batch, table, among=1 if table.needs_solution else len(pairs) - index)
        except OverBudget:
            left_out.append(label)
        except (InputError, BeyondSolver) as error:
            problems.append(f"{label} could not be played. {error}")
        else:
            if match.seats == 2:  # the same games fill the mirrored cell
                grid[field, play] = found[1]
            grid[play, field] = found[0]
    replies: list[Deviation] = []
    try:
        replies = _replies(evaluator, match, expert, allowances["replies"], known)
    except OverBudget:
        left_out.append("what a stronger player gains")
    except (InputError, BeyondSolver) as error:
        problems.append(f"No stronger player could be tried. {error}")
    if replies and replies[0].seat and len(replies) < match.seats:
        left_out.append(f"the best reply of each seat after seat {len(replies)}")
    return Tournament(
        match=match,
        plays=entered,
        grid=grid,
        replies=tuple(replies),
        problems=tuple(problems[:MAX_PROBLEMS]),
        left_out=tuple(left_out),
    )


def _replies(
    evaluator: Evaluator, match: Match, expert: BestPlayResult, allowance: Allowance, known: Sequence[Evidence]
) -> list[Deviation]:
    """Return what `best` gains in each seat that the allowance reaches, or else what `search` gains over all seats."""
    table = fixed_play(match)
    field = str(table.players[0]) if table.symmetric else ", ".join(map(str, table.players))
    if expert.solution and (replies := _best_replies(Batch(evaluator, allowance), table, expert.solution)):
        baseline = replace(allowance.part(BASELINE_SHARE), optional=False)  # a reply is of no use without it
        usual = payoffs(Batch(evaluator, baseline), table)
        return [Deviation(field, BEST, Gap(one[seat], usual[seat]), seat + 1) for seat, one in enumerate(replies)]
    table = table.replace(rotate=table.symmetric and table.seats > 1)
    searching = search_within(table, [0], SEARCH_GAMES, allowance.seconds * SEARCH_SHARE)
    usual = payoffs(Batch(evaluator, allowance.part(1 - SEARCH_SHARE), known), table)
    searched = payoffs(Batch(evaluator, allowance.part(SEARCH_SHARE)), searching)
    return [Deviation(field, str(searching.players[0]), Gap(searched[0], usual[0]), None if table.rotate else 1)]


def _best_replies(batch: Batch, table: Match, known: Solution) -> list[list[Payoff]]:
    """Return the payoffs with `best` in seat 1, then in seat 2 and so on, for as many seats as the batch reaches."""
    found = []
    with suppress(BeyondSolver):
        for seat in range(min(table.seats, MAX_REPLY_SEATS)):
            match = with_play_in_seat(table, seat, BEST)
            found.append(solved_payoffs(known if known.match.players == match.players else batch.solve(match)))
    return found
