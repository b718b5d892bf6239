"""Is some option never the best one, or always?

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
from fairgame.evaluation.moves import Move, all_moves, barring, seated
from fairgame.evaluation.payoffs import Gap, payoffs
from fairgame.evaluation.strong_play import BestPlayResult, fixed_play
from fairgame.exact.best_play import has_cycles
from fairgame.exact.solution import Solution
from fairgame.exact.ties import MIN_SUPPORT_CHANCE, MIN_VISITS, optimal_entries, optimal_situations
from fairgame.players.kinds import BEST, RANDOM
from fairgame.players.match import Match
from fairgame.questions.restrict.restricted_play import Restrictions

MOST_FIELDS = 4  # tables that shun one option each, against which a best reply is tried as well
STRICT = 1000  # times less than the usual error rate, for a finding from games
Basis = Literal["best", "equilibrium", "replies", "search"]


@dataclass(frozen=True)
class Dominance:
    """The moves that are `never` the only best, and those that are `always` best. In `idle` decisions all tie."""

    basis: Basis = "best"
    never: tuple[Move, ...] = ()
    always: tuple[Move, ...] = ()
    idle: tuple[int, ...] = ()
    unconfirmed: bool = False  # some move looked like one of these, but the budget did not reach far enough to tell

    @property
    def findings(self) -> tuple[Finding, ...]:
        found = {"dominant_strategy": self.always, "option_never_best": self.never}
        return tuple(Finding(code, proved=self.basis == "best") for code, moves in found.items() if moves)


class MoveRecord:
    """How each move fared in the situations that good play reaches, in one solution or several."""

    def __init__(self) -> None:
        self.offered: set[Move] = set()
        self.alone: set[Move] = set()  # the only best, somewhere
        self.beaten: set[Move] = set()  # somewhere, even after poor play
        self.contested: set[Move] = set()  # legal where the choice matters
        self.progress: set[Move] = set()  # taken to get on, where stalling may be worth as much
        self.mixed: set[Move] = set()  # taken in an equilibrium
        self.mixes: set[frozenset[Move]] = set()  # those taken in one situation
        self.ties: set[frozenset[Move]] = set()  # the best moves of situations in which some other is worse

    def add(self, solution: Solution) -> "MoveRecord":
        best, (found, worse) = solution.best, optimal_situations(solution)
        assert best is not None
        asked = np.repeat(best.graph.open_choice.astype(np.int64), np.diff(best.graph.first_action)) - 1
        everywhere = asked // SEAT_RADIX**2 << 32 | best.graph.option
        self.offered |= _moves(everywhere[asked >= 0])
        self.beaten |= _moves(everywhere[worse & (asked >= 0)])
        counts = np.diff(found.first)
        owner, equal = np.repeat(np.arange(len(counts)), counts), optimal_entries(found, best)
        codes, tied = found.decision[owner] << 32 | found.option, np.bincount(owner, equal, len(counts))
        met: Bools = found.visits[owner] > (-1 if best.exploitability is None else MIN_VISITS)
        matters = (tied < counts)[owner] & met
        self.alone |= _moves(codes[equal & met & (tied == 1)[owner]])
        self.beaten |= _moves(codes[~equal & met])
        self.contested |= _moves(codes[matters])
        if has_cycles(best.graph, best.arena):
            self.progress |= _moves(codes[(found.chance > 0) & (tied > 1)[owner]])
        if best.exploitability is not None:
            self.mixed |= _moves(codes[taken := met & (found.chance > MIN_SUPPORT_CHANCE)])
            self.mixes |= _groups(codes[taken], owner[taken])
        needed = np.isin(codes, [move.decision << 32 | move.option for move in self.alone])
        open_ties = matters & equal & (np.bincount(owner, equal & needed, len(counts)) == 0)[owner]
        self.ties |= _groups(codes[open_ties], owner[open_ties])
        return self

    @property
    def never(self) -> set[Move]:
        """Of several that tie as best, none is dead unless one of them is needed elsewhere and can stand in."""
        needed = self.alone | self.always
        interchangeable = {move for tie in self.ties if not tie & needed for move in tie}
        decisions = {move.decision for move in self.contested}
        return {move for move in self.offered if move.decision in decisions} - needed - interchangeable

    @property
    def always(self) -> set[Move]:
        """A move that only ever ties counts if each move that it ties with is beaten somewhere."""
        unbeaten = [tie - self.beaten for tie in self.ties]
        sole, shared = ({move for tie in unbeaten if (len(tie) == 1) == one for move in tie} for one in (True, False))
        return (self.alone | (sole - shared)) - self.beaten

    @property
    def idle(self) -> tuple[int, ...]:
        """The decisions in which every option is as good as any. In an equilibrium that is by design."""
        return tuple(
            sorted({one.decision for one in self.offered} - {one.decision for one in self.contested | self.mixed})
        )


def judge_options(batch: Batch, match: Match, expert: BestPlayResult, barred: Restrictions) -> Dominance:
    """Judge each option by the best evidence there is."""
    if expert.solution is None:
        return _by_search(batch, barred)
    record = MoveRecord().add(expert.solution)
    if not expert.everywhere:
        return _by_replies(batch, match, record, barred)
    if expert.solution.exploitability is None:
        return _without_stalling("best", record, barred)
    # A bluff is never better than its alternative, and is needed all the same: only a bar can tell.
    needed = {move for move in record.mixed - record.alone if barred.verdict(move) != "dead"}
    rivals = {move: {other for tie in record.mixes if move in tie for other in tie - {move}} for move in record.always}
    always = [move for move in sorted(rivals) if all(barred.verdict(other) == "dead" for other in rivals[move])]
    return Dominance("equilibrium", tuple(sorted(record.never - needed)), tuple(always), record.idle)


def _without_stalling(basis: Basis, record: MoveRecord, barred: Restrictions) -> Dominance:
    """Putting a good move off can be worth as much as making it, but it has to be made in the end."""
    needed = {move for move in record.progress - record.alone - record.always if barred.verdict(move) != "dead"}
    stalling = {move.decision for move in needed}
    always = [move for move in sorted(record.always) if move.decision not in stalling]
    idle = [decision for decision in record.idle if decision not in stalling and basis == "best"]
    return Dominance(basis, tuple(sorted(record.never - needed)), tuple(always), tuple(idle))


def _by_replies(batch: Batch, match: Match, record: MoveRecord, barred: Restrictions) -> Dominance:
    """What is best against one play may be poor against another, so a flaw must show at several tables."""
    fixed = fixed_play(match)
    tables = [fixed]
    if any(one.without or not one.kind.uniform for one in fixed.players):
        tables.append(fixed.replace(play=RANDOM))
    suspects = {move.decision for move in record.never | record.always}
    for move in [move for move in all_moves(fixed) if move.decision in suspects][:MOST_FIELDS]:
        tables.append(fixed.replace(play=str(barring(tables[0].replace(play=RANDOM), 0, move).players[0])))
    for table, seat in [(table, seat) for table in tables for seat in range(fixed.seats)][1:]:
        if not record.never and not record.always:
            break
        try:
            record.add(batch.solve(seated(table, seat, BEST)))
        except (BeyondSolver, InputError):
            return Dominance("replies", unconfirmed=True)
    return _without_stalling("replies", record, barred)


def _by_search(batch: Batch, barred: Restrictions) -> Dominance:
    """A move is taken to be never best if search loses nothing without it, and random play is known to gain."""
    match = barred.match
    spare = [move for move in barred.moves if barred.verdict(move) in ("dead", "harmful")]
    if not any(one.playouts for one in match.players) or not spare:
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
    return Dominance("search", tuple(sorted(never)), tuple(always))


def _harmful_at_random(batch: Batch, table: Match, moves: Sequence[Move]) -> list[Move]:
    free = payoffs(batch, table, among=len(moves) + 1)[0]
    gains = {
        move: Gap(payoffs(batch, barring(table, 0, move), among=len(moves) - place)[0], free)
        for place, move in enumerate(moves)
    }
    return [move for move, gain in gains.items() if gain.sign(STRICT * len(moves)) > 0]


def _groups(codes: np.ndarray, owner: np.ndarray) -> set[frozenset[Move]]:
    groups = {tuple(group.tolist()) for group in np.split(codes, np.flatnonzero(np.diff(owner)) + 1)}
    return {frozenset(Move(*divmod(code, 1 << 32)) for code in group) for group in groups}


def _moves(codes: np.ndarray) -> set[Move]:
    return {Move(*divmod(code, 1 << 32)) for code in np.unique(codes).tolist()}
