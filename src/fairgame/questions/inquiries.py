"""Gathers the evidence for one report, within a budget of work. No clock is read, so every machine gathers the same."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fairgame.authoring.errors import BeyondSolver, InputError
from fairgame.authoring.metrics import Metric
from fairgame.bots.matches import Match
from fairgame.exact.budgets import Budget
from fairgame.exact.solutions import solve
from fairgame.questions.evidence import Evidence
from fairgame.simulation.pilots import WORK_A_SECOND, affordable, game_cost
from fairgame.simulation.runs import USUAL_GAMES, Run

FAIR_WITHIN = 0.05
CORES = 2  # on which a second of the budget is reckoned, whatever this machine has
FEWEST_GAMES = 100
CHECKING_GAMES = 20_000  # for a side question that has been solved, where games only check the solver
SOLVING = 0.6  # the most of an allowance that the solver may take
SOLVER_WORK = WORK_A_SECOND / 1.5  # in a second, since a large table of states does not fit a core's cache
SETTING_UP = 0.03  # seconds that any match costs


@dataclass(frozen=True)
class Settings:
    """How hard to look, and what counts as fair. `n` of None plays as many games as the budget buys."""

    n: int | None = None
    seed: int = 0
    threads: int | None = None
    effort: float = 1.0
    fair_within: float = FAIR_WITHIN


@dataclass(frozen=True)
class Alternative:
    """Another match than the one analysed. Without evidence it has a `problem`, or else did not fit the budget."""

    name: str
    evidence: Evidence | None = None
    problem: str = ""


class Inquiry:
    """The evidence gathered so far. Each question is granted some seconds of work, and what earlier ones left."""

    def __init__(self, match: Match, settings: Settings) -> None:
        self.match, self.settings = match, settings
        self.left = 0.0
        self._gathered: dict[object, Evidence] = {}

    @property
    def gathered(self) -> list[Evidence]:
        return list(self._gathered.values())

    def grant(self, seconds: float) -> None:
        """Add to the budget. A debt is forgiven, so that one question cannot starve the next."""
        self.left = max(self.left, 0) + seconds * self.settings.effort

    def evidence(self, match: Match, among: int = 1, wanted: Sequence[Metric] = (), main: bool = False) -> Evidence:
        """Return the evidence about a match, for an even part of what is left `among` some matches.

        A `main` match is one that was asked about by name, and it gets the `n` games of the settings.
        """
        if _identity(match) not in self._gathered:
            self._gathered[_identity(match)] = self._gather(match, max(self.left, 0) / among, wanted, main)
        return self._gathered[_identity(match)]

    def unknown(self, matches: Sequence[Match]) -> int:
        """Return how many different matches among these have no evidence yet, or 1 if all have."""
        return len(set(map(_identity, matches)) - self._gathered.keys()) or 1

    def alternatives(self, makers: Sequence[tuple[str, Callable[[], Match]]]) -> list[Alternative]:
        """Return evidence about each of some matches, as far as the rules and the budget allow."""
        found = []
        for place, (name, make) in enumerate(makers):
            try:
                match = make()
                within = _identity(match) in self._gathered or (
                    self.left > 0 and _seconds(match, FEWEST_GAMES) < self.left
                )
                found.append(Alternative(name, self.evidence(match, len(makers) - place) if within else None))
            except (InputError, BeyondSolver) as error:
                found.append(Alternative(name, problem=str(error)))
        return found

    def _gather(self, match: Match, seconds: float, wanted: Sequence[Metric], main: bool) -> Evidence:
        settings, solution, solving = self.settings, None, seconds * SOLVING
        game_cost(match)  # a fault in the rules is met here, where it comes with a game to watch
        if any(not one.solution and _is_larger(match, one.match) for one in self.gathered):
            solving = 0.0
        else:
            with suppress(BeyondSolver):
                solution = solve(match, Budget.of_work(match, solving * SOLVER_WORK))
                solving = min(solution.work / SOLVER_WORK, solving)
        most = int((CHECKING_GAMES if solution and match is not self.match else USUAL_GAMES) * max(settings.effort, 1))
        n = affordable(match, (seconds - solving) * CORES * WORK_A_SECOND, most, FEWEST_GAMES)
        if settings.n:
            n = settings.n if main else min(n, settings.n)
        self.left -= SETTING_UP + solving + min(_seconds(match, n), seconds - solving if main else float("inf"))
        return Evidence(Run(match, n, settings.seed, settings.threads), solution, wanted, seconds * SOLVER_WORK)


def same_play(one: Match, other: Match) -> bool:
    """Say whether two matches seat the same players in the same way."""
    return _identity(one)[1:] == _identity(other)[1:]


def _is_larger(match: Match, other: Match) -> bool:
    """Say whether a match is another with more players, and so no easier to solve."""
    alike = match.alike and other.alike and match.players[0].plays_like(other.players[0])
    return alike and match.seats > other.seats and match.rule_values() | {"players": other.seats} == other.rule_values()


def _identity(match: Match) -> tuple[object, ...]:
    return match.rules, tuple((player.name, player.arguments) for player in match.players), match.rotate


def _seconds(match: Match, games: int) -> float:
    return game_cost(match) * games / CORES / WORK_A_SECOND
