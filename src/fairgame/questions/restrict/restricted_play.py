"""Measures what a player loses when barred from each option: restricted play (Jaffe and others, 2012)."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairgame.engine.runtime.frame import SEAT_RADIX
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.allowance import Allowance
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.costs import SETUP_SECONDS, seconds_to_play, seconds_to_solve
from fairgame.evaluation.evaluator import Evaluator, OverBudget
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.marked_games import moves_by_use
from fairgame.evaluation.moves import Move, all_moves, with_move_barred
from fairgame.evaluation.payoffs import Gap, Payoff, payoffs, solved_payoffs
from fairgame.evaluation.strong_play import BestPlayResult, fixed_play, search_within
from fairgame.exact.situations import reached_situations
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.simulation.leaks import measure_leak
from fairgame.simulation.self_check import verify
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

SEARCH_GAMES = (100_000, 1000)  # games for each bar: enough to resolve a percentage point, or failing that a few
MAX_SEARCH_BARS = 12  # the allowance for search is divided as if there were at most this many bars
MANY_MOVES = 64  # with more moves than this, each bar that is tried gets the time for USEFUL_GAMES
USEFUL_GAMES = 40_000
SURVEY_SECONDS, SURVEY_GAMES = 0.2, 4000  # for the games that show which moves matter
LEAK_GAMES = 200
NEGLIGIBLE_SHARE = 0.01  # a loss of win chance that counts as none
NEGLIGIBLE_SCORE = 0.02  # the same for a score, in standard deviations
Verdict = Literal["needed", "dead", "harmful", "undecided"]


@dataclass(frozen=True)
class BarredMove:
    """The `loss` of a `seat` (from 1) that may not make a move. With no seat, the player takes each in turn."""

    move: Move
    seat: int | None
    loss: Gap
    leak: Estimate | None = None  # the share of games in which it made the move all the same, if that was measured


@dataclass(frozen=True)
class Restrictions:
    """The losses from barring one player of `match` at a time. The moves in `left_out` did not fit the budget."""

    match: Match
    bars: tuple[BarredMove, ...] = ()
    left_out: tuple[Move, ...] = ()
    problem: str = ""

    @property
    def moves(self) -> list[Move]:
        """The moves that were tried, the largest loss first."""
        return list(dict.fromkeys(bar.move for bar in sorted(self.bars, key=lambda bar: -round(bar.loss.value, 9))))

    def verdict(self, move: Move) -> Verdict:
        """Classify a move by what the seats lose without it. The error rate is Bonferroni-corrected over all bars."""
        losses = [bar.loss for bar in self.bars if bar.move == move]
        comparisons = max(len(self.bars), 1)
        if any(loss.sign(comparisons) > 0 for loss in losses):
            return "needed"
        if move in self.left_out or not losses:
            return "undecided"
        if all(loss.sign(comparisons) < 0 for loss in losses):
            return "harmful"
        highs = [(loss.estimate(DEFAULT_ALPHA / comparisons).high, _negligible_loss(loss)) for loss in losses]
        return "dead" if all(high is not None and high <= negligible for high, negligible in highs) else "undecided"


def _negligible_loss(loss: Gap) -> float:
    """Return the largest loss that counts as none."""
    sample = loss.second.sample
    return NEGLIGIBLE_SHARE if loss.first.share else NEGLIGIBLE_SCORE * (math.sqrt(sample.variance) if sample else 1.0)


def restrict_best(
    evaluator: Evaluator, match: Match, expert: BestPlayResult, allowance: Allowance, known: Sequence[Evidence] = ()
) -> Restrictions:
    """Bar best play if it is within reach; else search, if that affords enough games; else the fixed play."""
    if expert.solution:
        return _restrict_exactly(evaluator, expert.solution, allowance)
    table = fixed_play(match)
    seconds_per_bar = allowance.seconds / (min(len(all_moves(table)), MAX_SEARCH_BARS) + 1) - SETUP_SECONDS
    for games in SEARCH_GAMES:
        with suppress(OverBudget, InputError):
            table = search_within(table, range(table.seats), games, seconds_per_bar)
            break
    return restrict_play(evaluator, table, allowance, known)


def restrict_play(
    evaluator: Evaluator, table: Match, allowance: Allowance, known: Sequence[Evidence] = ()
) -> Restrictions:
    """Bar one player of a match from each option in turn, as far as the allowance reaches."""
    table = table.replace(rotate=table.symmetric and table.seats > 1)
    moves = all_moves(table)
    min_seconds = 2 * SETUP_SECONDS
    try:
        moves = _what_matters(evaluator, table)
        if len(all_moves(table)) > MANY_MOVES:  # a few bars with enough games tell more than many with a handful
            min_seconds += min(seconds_to_play(table.with_random_players, USEFUL_GAMES), allowance.seconds / 3)
        batch = Batch(evaluator, allowance, known, min_seconds)
        unrestricted = payoffs(batch, table, among=len(moves) + 1)
    except (InputError, BeyondSolver) as error:
        return Restrictions(table, left_out=tuple(moves), problem=str(error))
    seats = range(1 if table.symmetric else table.seats)
    return _evaluate_bars(batch, table, unrestricted, [(move, seat) for move in moves for seat in seats])


def _what_matters(evaluator: Evaluator, table: Match) -> list[Move]:
    """Return the moves to bar. Of many, these are the ones that some games offer, from the most used."""
    moves, watched = all_moves(table), table.with_random_players
    if len(moves) <= MAX_SEARCH_BARS or not verify(watched):
        return moves
    games = evaluator.games_for(watched, Allowance(playing=SURVEY_SECONDS, max_games=SURVEY_GAMES))
    return moves_by_use(evaluator.run(watched, min(games, SURVEY_GAMES)))


def _restrict_exactly(evaluator: Evaluator, solution: Solution, allowance: Allowance) -> Restrictions:
    """Solve the game again under each bar, starting with the most used moves.

    An option that a seat takes nowhere, even after the others' mistakes, costs nothing and needs no solving.
    """
    assert solution.best is not None
    graph, match = solution.best.graph, solution.match
    unrestricted = solved_payoffs(solution)
    asked = np.repeat(graph.open_choice.astype(np.int64), np.diff(graph.first_action)) - 1
    codes = (asked // SEAT_RADIX**2 * SEAT_RADIX + asked % SEAT_RADIX) << 32 | graph.option
    offered = set(np.unique(codes[asked >= 0]).tolist())
    taken = set(np.unique(codes[(asked >= 0) & (solution.best.action_chances > 0)]).tolist())
    found = reached_situations(solution)
    counts = np.diff(found.first)
    used, entry = np.unique(np.repeat(found.decision, counts) << 32 | found.option, return_inverse=True)
    use = dict(zip(used.tolist(), np.bincount(entry, np.repeat(found.visits, counts) * found.chance), strict=True))

    def decode(code: int) -> tuple[Move, int]:
        return Move((code >> 32) // SEAT_RADIX, code & 0xFFFFFFFF), (code >> 32) % SEAT_RADIX

    unused = [
        BarredMove(move, seat + 1, Gap(unrestricted[seat], unrestricted[seat]))
        for move, seat in map(decode, sorted(offered - taken))
    ]
    tries = sorted(map(decode, taken), key=lambda one: (-round(use.get(one[0][0] << 32 | one[0][1], 0.0), 9), one))
    batch = Batch(evaluator, allowance, min_seconds=1.25 * seconds_to_solve(solution) + 2 * SETUP_SECONDS)
    done = _evaluate_bars(batch, match, unrestricted, tries)
    return replace(done, bars=(*done.bars, *unused))


def _evaluate_bars(
    batch: Batch, table: Match, unrestricted: Sequence[Payoff], tries: Sequence[tuple[Move, int]]
) -> Restrictions:
    """Evaluate each (move, seat) bar against the unrestricted payoffs."""
    bars = []
    left_out = []
    problem = ""
    for index, (move, seat) in enumerate(tries):
        try:
            match = with_move_barred(table, seat, move)
            loss = Gap(unrestricted[seat], payoffs(batch, match, among=len(tries) - index)[seat])
            leak = None if match.is_open else measure_leak(batch.evaluator.run(match, LEAK_GAMES))
            bars.append(BarredMove(move, None if table.rotate else seat + 1, loss, leak))
        except (InputError, BeyondSolver) as error:
            left_out.append(move)
            if not problem and not isinstance(error, OverBudget):
                problem = str(error)
    return Restrictions(table, bars=tuple(bars), left_out=tuple(dict.fromkeys(left_out)), problem=problem)
