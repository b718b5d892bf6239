"""Measures one of many matches for a fixed amount of work: exactly if that is enough, and else from games."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, FairgameError, RuleFileError
from fairgame.exact.solution import Solution
from fairgame.players.match import Match
from fairgame.questions.gathering import inquiries
from fairgame.questions.gathering.evidence import Evidence, Reading
from fairgame.questions.gathering.inquiries import Inquiry, Settings, seconds_for
from fairgame.simulation.cost_model import WORK_A_SECOND, affordable, game_cost
from fairgame.simulation.runs import Run, retrying

GLANCE = 500  # games of a solved match, which show whether an event's rate is a chance
PATIENCE = 3  # times that the solver may fail, with no success, before a search stops asking it


@dataclass(frozen=True)
class Problem:
    """Why some values have no numbers: the rules refuse them, the rule file breaks, or `best` is out of reach."""

    kind: Literal["refused", "fault", "unsolved"]
    error: FairgameError

    @staticmethod
    def of(error: FairgameError) -> "Problem":
        error = error.with_traceback(None)
        if isinstance(error, BeyondSolver):
            return Problem("unsolved", error)
        return Problem("fault" if isinstance(error, RuleFileError) else "refused", error)


@dataclass(frozen=True)
class Probed:
    """A reading that outlives its evidence. `n` is its games, or None if it is exact."""

    reading: Reading
    share: bool
    n: int | None

    @staticmethod
    def of(evidence: Evidence, metric: Metric) -> "Probed":
        reading = evidence.reading(metric)
        share = metric.is_share or (metric.kind == "rate" and evidence.is_a_try(metric.index))
        return Probed(reading, share, None if reading.exact else evidence.sample.n)


class Probe:
    """Gives each match the same `seconds` of work and the same seed. `n` fixes the games, and `most` caps them."""

    def __init__(self, settings: Settings, seconds: float, most: int, n: int | None, patient: bool = True) -> None:
        self.settings, self.seconds, self.most, self.n, self.patient = settings, seconds, most, n, patient
        self.spent, self._solved, self._unsolved = 0.0, 0, 0

    def measure(self, wanted: Sequence[tuple[Match, Sequence[Metric]]]) -> list[Evidence]:
        """Return evidence for some metrics of each match. Matches that are the same share it."""
        groups: dict[object, tuple[Match, list[Metric]]] = {}
        names = [match.identity for match, _ in wanted]
        for name, (match, metrics) in zip(names, wanted, strict=True):
            groups.setdefault(name, (match, []))[1].extend(metrics)
        found = {name: self._evidence(*group) for name, group in groups.items()}
        return [found[name] for name in names]

    def _evidence(self, match: Match, metrics: Sequence[Metric]) -> Evidence:
        game_cost(match)  # a fault in the rules is met here, where it comes with a game to watch
        solution, seed, threads = retrying(lambda: self._solution(match)), self.settings.seed, self.settings.threads
        fewest = inquiries.FEWEST_SEARCHED if match.has_player("search") else inquiries.FEWEST_GAMES
        n = self.n or affordable(match, self.seconds * inquiries.CORES * WORK_A_SECOND, self.most, fewest)
        self.spent += inquiries.SETTING_UP
        if solution:
            evidence = Evidence(Run(match, min(n, GLANCE), seed, threads), solution, metrics)
            if all(evidence.exact(metric) is not None for metric in metrics):
                return evidence
        self.spent += seconds_for(match, n)
        return Evidence(Run(match, n, seed, threads), solution, metrics)

    def _solution(self, match: Match) -> Solution | None:
        inquiry, solution = Inquiry(match, self.settings), None
        if match.has_player("best"):  # it cannot be played unless it is solved
            solution = inquiry.solve(match, inquiries.BEST_SECONDS * self.settings.effort)
            self.spent += solution.work / inquiries.SOLVER_WORK
            return None if match.has_player("search") else solution
        if not match.is_open and (self.patient or self._solved or self._unsolved < PATIENCE):
            with suppress(BeyondSolver):
                solution = inquiry.solve(match, self.seconds)
            self._solved, self._unsolved = self._solved + bool(solution), self._unsolved + (not solution)
            self.spent -= inquiry.left
        return solution
