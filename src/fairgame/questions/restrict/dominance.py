"""Finds dominated and dominant options: those that are never the best choice, and those that always are.

Options that merely tie with each other, like closed doors or the throws of a mixed equilibrium, are neither.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairgame.arrays import Bools
from fairgame.engine.runtime.frame import SEAT_RADIX
from fairgame.errors import BeyondSolver, InputError
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.moves import Move, all_moves, with_move_barred, with_play_in_seat
from fairgame.evaluation.payoffs import Gap, payoffs
from fairgame.evaluation.strong_play import BestPlayResult, fixed_play
from fairgame.exact.best_play import has_cycles
from fairgame.exact.solution import Solution
from fairgame.exact.ties import MIN_SUPPORT_CHANCE, MIN_VISITS, optimal_entries, optimal_situations
from fairgame.players.kinds import BEST, RANDOM
from fairgame.players.match import Match
from fairgame.questions.restrict.restricted_play import Restrictions

MAX_BARRED_TABLES = 4  # extra tables to reply to, each of random players who avoid one option
ALPHA_DIVISOR = 1000  # divides the usual error rate, for a finding from simulated games
Basis = Literal["best", "equilibrium", "replies", "search"]


@dataclass(frozen=True)
class Dominance:
    """The moves that are `never` the only best or `always` best, and the `indifferent` decisions, where all tie."""

    basis: Basis = "best"
    never: tuple[Move, ...] = ()
    always: tuple[Move, ...] = ()
    indifferent: tuple[int, ...] = ()
    unconfirmed: bool = False  # some move looked like one of these, but the budget did not reach far enough to tell

    @property
    def findings(self) -> tuple[Finding, ...]:
        found = {"dominant_strategy": self.always, "option_never_best": self.never}
        return tuple(Finding(code, proved=self.basis == "best") for code, moves in found.items() if moves)


class MoveStats:
    """How each move fared in the situations that good play reaches, in one solution or several."""

    def __init__(self) -> None:
        self.offered: set[Move] = set()
        self.uniquely_best: set[Move] = set()  # the only best, somewhere
        self.beaten: set[Move] = set()  # worse than another somewhere, even after poor play
        self.contested: set[Move] = set()  # legal where the choice matters
        self.progress: set[Move] = set()  # taken to advance the game, where stalling may be worth as much
        self.mixed: set[Move] = set()  # taken in an equilibrium
        self.mixes: set[frozenset[Move]] = set()  # those taken in one situation
        self.ties: set[frozenset[Move]] = set()  # the best moves of situations in which some other is worse

    def add(self, solution: Solution) -> "MoveStats":
        """Record how each move fares in one more solution, and return self."""
        best = solution.best
        found, worse = optimal_situations(solution)
        assert best is not None
        asked = np.repeat(best.graph.open_choice.astype(np.int64), np.diff(best.graph.first_action)) - 1
        everywhere = asked // SEAT_RADIX**2 << 32 | best.graph.option
        self.offered |= _decode_moves(everywhere[asked >= 0])
        self.beaten |= _decode_moves(everywhere[worse & (asked >= 0)])
        counts = np.diff(found.first)
        owner = np.repeat(np.arange(len(counts)), counts)  # the situation of each entry
        is_optimal = optimal_entries(found, best)
        codes = found.decision[owner] << 32 | found.option
        optimal_count = np.bincount(owner, is_optimal, len(counts))
        reached: Bools = found.visits[owner] > (-1 if best.exploitability is None else MIN_VISITS)
        matters = (optimal_count < counts)[owner] & reached
        self.uniquely_best |= _decode_moves(codes[is_optimal & reached & (optimal_count == 1)[owner]])
        self.beaten |= _decode_moves(codes[~is_optimal & reached])
        self.contested |= _decode_moves(codes[matters])
        if has_cycles(best.graph, best.arena):
            self.progress |= _decode_moves(codes[(found.chance > 0) & (optimal_count > 1)[owner]])
        if best.exploitability is not None:
            taken = reached & (found.chance > MIN_SUPPORT_CHANCE)
            self.mixed |= _decode_moves(codes[taken])
            self.mixes |= _moves_by_situation(codes[taken], owner[taken])
        needed = np.isin(codes, [move.decision << 32 | move.option for move in self.uniquely_best])
        open_ties = matters & is_optimal & (np.bincount(owner, is_optimal & needed, len(counts)) == 0)[owner]
        self.ties |= _moves_by_situation(codes[open_ties], owner[open_ties])
        return self

    @property
    def never(self) -> set[Move]:
        """The dominated moves.

        Of several that tie as best, none counts unless one of them is needed elsewhere and can stand in.
        """
        needed = self.uniquely_best | self.always
        interchangeable = {move for tie in self.ties if not tie & needed for move in tie}
        decisions = {move.decision for move in self.contested}
        return {move for move in self.offered if move.decision in decisions} - needed - interchangeable

    @property
    def always(self) -> set[Move]:
        """The dominant moves. One that only ever ties counts if each move that it ties with is beaten somewhere."""
        unbeaten = [tie - self.beaten for tie in self.ties]
        sole = {move for tie in unbeaten if len(tie) == 1 for move in tie}
        shared = {move for tie in unbeaten if len(tie) > 1 for move in tie}
        return (self.uniquely_best | (sole - shared)) - self.beaten

    @property
    def indifferent(self) -> tuple[int, ...]:
        """The decisions in which every option is as good as any. In an equilibrium that is by design."""
        return tuple(
            sorted({move.decision for move in self.offered} - {move.decision for move in self.contested | self.mixed})
        )


def judge_options(batch: Batch, match: Match, expert: BestPlayResult, barred: Restrictions) -> Dominance:
    """Find dominated and dominant options from best play, or else from best replies, or else from search."""
    if expert.solution is None:
        return _judge_by_search(batch, barred)
    stats = MoveStats().add(expert.solution)
    if not expert.everywhere:
        return _judge_by_replies(batch, match, stats, barred)
    if expert.solution.exploitability is None:
        return _discount_stalling("best", stats, barred)
    # A bluff is never better than its alternative, and is needed all the same: only a bar can tell.
    needed = {move for move in stats.mixed - stats.uniquely_best if barred.verdict(move) != "dead"}
    rivals = {move: {other for tie in stats.mixes if move in tie for other in tie - {move}} for move in stats.always}
    always = [move for move in sorted(rivals) if all(barred.verdict(other) == "dead" for other in rivals[move])]
    return Dominance(
        "equilibrium", never=tuple(sorted(stats.never - needed)), always=tuple(always), indifferent=stats.indifferent
    )


def _discount_stalling(basis: Basis, stats: MoveStats, barred: Restrictions) -> Dominance:
    """Return the dominance, leaving out what is only due to stalling.

    Putting a good move off can be worth as much as making it, but it has to be made in the end.
    """
    needed = {move for move in stats.progress - stats.uniquely_best - stats.always if barred.verdict(move) != "dead"}
    stalling = {move.decision for move in needed}
    always = [move for move in sorted(stats.always) if move.decision not in stalling]
    indifferent = [decision for decision in stats.indifferent if decision not in stalling and basis == "best"]
    return Dominance(
        basis, never=tuple(sorted(stats.never - needed)), always=tuple(always), indifferent=tuple(indifferent)
    )


def _judge_by_replies(batch: Batch, match: Match, stats: MoveStats, barred: Restrictions) -> Dominance:
    """Judge by best replies to several tables, since what is best against one play may be poor against another."""
    fixed = fixed_play(match)
    tables = [fixed]
    if any(player.without or not player.kind.uniform for player in fixed.players):
        tables.append(fixed.replace(play=RANDOM))
    suspects = {move.decision for move in stats.never | stats.always}
    for move in [move for move in all_moves(fixed) if move.decision in suspects][:MAX_BARRED_TABLES]:
        tables.append(fixed.replace(play=str(with_move_barred(tables[0].replace(play=RANDOM), 0, move).players[0])))
    for table, seat in [(table, seat) for table in tables for seat in range(fixed.seats)][1:]:
        if not stats.never and not stats.always:
            break
        try:
            stats.add(batch.solve(with_play_in_seat(table, seat, BEST)))
        except (BeyondSolver, InputError):
            return Dominance("replies", unconfirmed=True)
    return _discount_stalling("replies", stats, barred)


def _judge_by_search(batch: Batch, barred: Restrictions) -> Dominance:
    """Judge by simulation: a move is never best if search loses nothing without it, and random play gains."""
    match = barred.match
    spare = [move for move in barred.moves if barred.verdict(move) in ("dead", "harmful")]
    if not any(player.playouts for player in match.players) or not spare:
        return Dominance("search")
    try:
        never = _harmful_at_random(batch, match.with_random_players, spare)
    except (BeyondSolver, InputError):
        return Dominance("search", unconfirmed=True)
    dead = Counter(move.decision for move in never)
    always = [
        move
        for move in barred.moves
        if barred.verdict(move) == "needed" and dead[move.decision] == len(match.layout.option_names[move.decision]) - 1
    ]
    return Dominance("search", never=tuple(sorted(never)), always=tuple(always))


def _harmful_at_random(batch: Batch, table: Match, moves: Sequence[Move]) -> list[Move]:
    """Return the moves without which a random player does significantly better."""
    unrestricted = payoffs(batch, table, among=len(moves) + 1)[0]
    gains = {
        move: Gap(payoffs(batch, with_move_barred(table, 0, move), among=len(moves) - index)[0], unrestricted)
        for index, move in enumerate(moves)
    }
    return [move for move, gain in gains.items() if gain.sign(ALPHA_DIVISOR * len(moves)) > 0]


def _moves_by_situation(codes: np.ndarray, owner: np.ndarray) -> set[frozenset[Move]]:
    """Return the set of moves of each situation. `owner` gives each code's situation, in sorted order."""
    groups = {tuple(group.tolist()) for group in np.split(codes, np.flatnonzero(np.diff(owner)) + 1)}
    return {frozenset(Move(*divmod(code, 1 << 32)) for code in group) for group in groups}


def _decode_moves(codes: np.ndarray) -> set[Move]:
    """Decode moves that are packed as `decision << 32 | option`."""
    return {Move(*divmod(code, 1 << 32)) for code in np.unique(codes).tolist()}
