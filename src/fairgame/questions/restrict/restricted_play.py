"""What does a player lose when barred from an option? This is Jaffe and others' restricted play (2012)."""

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
from fairgame.evaluation.moves import Move, all_moves, barring
from fairgame.evaluation.payoffs import Gap, Payoff, payoffs, solved_payoffs
from fairgame.evaluation.strong_play import BestPlayResult, fixed_play, search_within
from fairgame.exact.situations import reached_situations
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.stats.intervals import DEFAULT_ALPHA

SEARCHED_GAMES, MOST_SEARCHED = (100_000, 1000), 12  # games to tell a point by, or else a few; and bars
MANY_MOVES, USEFUL_GAMES = 64, 40_000
SLIGHT_SHARE, SLIGHT_SCORE = 0.01, 0.02  # a loss that is as good as none: a point, or a part of the scores' spread
Verdict = Literal["needed", "dead", "harmful", "undecided"]


@dataclass(frozen=True)
class Barring:
    """The `loss` of a `seat` (from 1) that may not make a move. With no seat, the player takes each in turn."""

    move: Move
    seat: int | None
    loss: Gap


@dataclass(frozen=True)
class Restrictions:
    """Each bar is on one player of `match`, which is played as it stands. `left_out` did not fit the budget."""

    match: Match
    bars: tuple[Barring, ...] = ()
    left_out: tuple[Move, ...] = ()
    problem: str = ""

    @property
    def moves(self) -> list[Move]:
        """The moves that were tried, the dearest to lose first."""
        return list(dict.fromkeys(bar.move for bar in sorted(self.bars, key=lambda bar: -round(bar.loss.value, 9))))

    def verdict(self, move: Move) -> Verdict:
        """Say whether some seat is known to need a move, or none is. All moves share one error rate."""
        losses, among = [bar.loss for bar in self.bars if bar.move == move], max(len(self.bars), 1)
        if any(loss.sign(among) > 0 for loss in losses):
            return "needed"
        if move in self.left_out or not losses:
            return "undecided"
        if all(loss.sign(among) < 0 for loss in losses):
            return "harmful"
        highs = [(loss.estimate(DEFAULT_ALPHA / among).high, _slight(loss)) for loss in losses]
        return "dead" if all(high is not None and high <= slight for high, slight in highs) else "undecided"


def _slight(loss: Gap) -> float:
    sample = loss.second.sample
    return SLIGHT_SHARE if loss.first.share else SLIGHT_SCORE * (math.sqrt(sample.variance) if sample else 1.0)


def restrict_best(
    evaluator: Evaluator, match: Match, expert: BestPlayResult, allowance: Allowance, known: Sequence[Evidence] = ()
) -> Restrictions:
    """Bar best play if it is within reach; else search, if that affords enough games; else the fixed play."""
    if expert.solution:
        return _solved(evaluator, expert.solution, allowance)
    table = fixed_play(match)
    each = allowance.seconds / (min(len(all_moves(table)), MOST_SEARCHED) + 1) - SETUP_SECONDS
    for games in SEARCHED_GAMES:
        with suppress(OverBudget, InputError):
            table = search_within(table, range(table.seats), games, each)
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
        if len(moves) > MANY_MOVES:  # a few bars with enough games tell more than many with a handful
            min_seconds += min(seconds_to_play(table.with_random_players, USEFUL_GAMES), allowance.seconds / 3)
        batch = Batch(evaluator, allowance, known, min_seconds)
        free = payoffs(batch, table, among=len(moves) + 1)
    except (InputError, BeyondSolver) as error:
        return Restrictions(table, (), tuple(moves), str(error))
    seats = range(1 if table.symmetric else table.seats)
    return _tried(batch, table, free, [(move, seat) for move in moves for seat in seats])


def _solved(evaluator: Evaluator, solution: Solution, allowance: Allowance) -> Restrictions:
    """An option that a seat takes nowhere, even after the others' mistakes, costs nothing and needs no solving."""
    assert solution.best is not None
    graph, match, free = solution.best.graph, solution.match, solved_payoffs(solution)
    asked = np.repeat(graph.open_choice.astype(np.int64), np.diff(graph.first_action)) - 1
    codes = (asked // SEAT_RADIX**2 * SEAT_RADIX + asked % SEAT_RADIX) << 32 | graph.option
    offered, taken = (
        set(np.unique(codes[(asked >= 0) & one]).tolist()) for one in (True, solution.best.action_chances > 0)
    )
    found = reached_situations(solution)
    counts = np.diff(found.first)
    used, entry = np.unique(np.repeat(found.decision, counts) << 32 | found.option, return_inverse=True)
    use = dict(zip(used.tolist(), np.bincount(entry, np.repeat(found.visits, counts) * found.chance), strict=True))

    def read(code: int) -> tuple[Move, int]:
        return Move((code >> 32) // SEAT_RADIX, code & 0xFFFFFFFF), (code >> 32) % SEAT_RADIX

    unused = [Barring(move, seat + 1, Gap(free[seat], free[seat])) for move, seat in map(read, sorted(offered - taken))]
    tries = sorted(map(read, taken), key=lambda one: (-round(use.get(one[0][0] << 32 | one[0][1], 0.0), 9), one))
    batch = Batch(evaluator, allowance, min_seconds=1.25 * seconds_to_solve(solution) + 2 * SETUP_SECONDS)
    done = _tried(batch, match, free, tries)
    return replace(done, bars=(*done.bars, *unused))


def _tried(batch: Batch, table: Match, free: Sequence[Payoff], tries: Sequence[tuple[Move, int]]) -> Restrictions:
    bars, left_out, problem = [], [], ""
    for place, (move, seat) in enumerate(tries):
        try:
            barred = payoffs(batch, barring(table, seat, move), among=len(tries) - place)[seat]
            bars.append(Barring(move, None if table.rotate else seat + 1, Gap(free[seat], barred)))
        except (InputError, BeyondSolver) as error:
            left_out.append(move)
            problem = problem or str(error) * (not isinstance(error, OverBudget))
    return Restrictions(table, tuple(bars), tuple(dict.fromkeys(left_out)), problem)
