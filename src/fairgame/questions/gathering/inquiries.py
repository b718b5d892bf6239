"""Gathers the evidence for one report, within a budget of work. No clock is read, so every machine gathers the same."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fairgame.authoring.metrics import Metric
from fairgame.errors import BeyondSolver, InputError, TooLarge
from fairgame.exact.budget import Budget
from fairgame.exact.solution import Solution, solve
from fairgame.players.match import Match
from fairgame.questions.gathering.evidence import Evidence
from fairgame.simulation.cost_model import WORK_A_SECOND, affordable, game_cost
from fairgame.simulation.runs import USUAL_GAMES, Run

FAIR_WITHIN = 0.05
CORES = 2  # on which a second of the budget is reckoned, whatever this machine has
FEWEST_GAMES = 100
CHECKING_GAMES = 20_000  # for a side question that has been solved, where games only check the solver
SOLVING = 0.6  # the most of an allowance that the solver may take
SOLVER_WORK = WORK_A_SECOND / 1.5  # in a second, since a large table of states does not fit a core's cache
SETTING_UP = 0.03  # seconds that any match costs
BEST_SECONDS = 3.3  # for best play, apart from what the questions are granted
BEST_PASSES = 3  # best play costs this many times the work of exploring
PLAYOUTS, SEARCH_GAMES = (1000, 500, 200, 100, 50, 20, 10), 400  # search gets the most that buys so many games
FEWEST_SEARCHED = 10  # games, where search was asked for by name


class OverBudget(BeyondSolver):
    """Best play may have a meaning, but more work is needed to find it."""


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


@dataclass(frozen=True)
class Strongest:
    """The best play available, in every seat of `match`: `best` with its `solution`, or else `search` and why."""

    play: str
    match: Match
    solution: Solution | None = None
    refusal: BeyondSolver | None = None


class Inquiry:
    """The evidence gathered so far. Each question is granted some seconds of work, and what earlier ones left."""

    def __init__(self, match: Match, settings: Settings) -> None:
        self.match, self.settings = match, settings
        self.left = 0.0
        self._gathered: dict[object, Evidence] = {}

    @property
    def gathered(self) -> list[Evidence]:
        return list(self._gathered.values())

    @cached_property
    def strongest(self) -> Strongest:
        """The best play available under the rules analysed. It is found once, on a budget of its own."""
        match, seconds = self.match.replace(play="best", rotate=False), BEST_SECONDS * self.settings.effort
        try:
            return Strongest("best", match, _solved(match, seconds))
        except BeyondSolver as refusal:
            searching = [match.replace(play=f"search(n={playouts})") for playouts in PLAYOUTS]
            match = searching[-1]
            with suppress(InputError):  # a game with secrets and no redeal, which whoever plays the match is told
                match = next((one for one in searching if seconds_for(one, SEARCH_GAMES) <= seconds), match)
            return Strongest(str(match.players[0]), match, None, refusal.with_traceback(None))

    def solve(self, match: Match, seconds: float) -> Solution:
        """Solve a match within some seconds, which are charged, or raise `BeyondSolver`.

        A seat of `search` is solved as `best`. From then on the match can be played without being solved again.
        """
        solvable = match.with_players({"search": "best"})
        if solvable.identity == self.match.replace(play="best", rotate=False).identity:
            if not (solution := self.strongest.solution):
                raise self.strongest.refusal or BeyondSolver()
        else:
            try:
                solution = _solved(solvable, seconds)
            except BeyondSolver as refusal:
                self.left -= seconds / BEST_PASSES * isinstance(refusal, OverBudget) if match.is_open else seconds
                raise
            self.left -= min(solution.work / SOLVER_WORK, seconds)
        if solution.best:
            match.choices = solution.best.choices
        return solution

    def grant(self, seconds: float) -> None:
        """Add to the budget. A debt is forgiven, so that one question cannot starve the next."""
        self.left = max(self.left, 0) + seconds * self.settings.effort

    def evidence(self, match: Match, among: int = 1, wanted: Sequence[Metric] = (), main: bool = False) -> Evidence:
        """Return the evidence about a match, for an even part of what is left `among` some matches.

        A `main` match is one that was asked about by name, and it gets the `n` games of the settings. A match with
        `best` in it raises `BeyondSolver` if that has no meaning, or `OverBudget` if it does not fit.
        """
        if match.identity not in self._gathered:
            self._gathered[match.identity] = self._gather(match, max(self.left, 0) / among, wanted, main)
        return self._gathered[match.identity]

    def known(self, match: Match) -> Evidence | None:
        """Return the evidence about a match, if there is some already."""
        return self._gathered.get(match.identity)

    def adopt(self, evidence: Evidence) -> Evidence:
        """Use evidence that was gathered on another budget."""
        self._gathered[evidence.match.identity] = evidence
        return evidence

    def unknown(self, matches: Sequence[Match]) -> int:
        """Return how many different matches among these have no evidence yet, or 1 if all have."""
        return len({match.identity for match in matches} - self._gathered.keys()) or 1

    def alternatives(self, makers: Sequence[tuple[str, Callable[[], Match]]]) -> list[Alternative]:
        """Return evidence about each of some matches, as far as the rules and the budget allow."""
        found = []
        for place, (name, make) in enumerate(makers):
            try:
                match = make()
                within = match.identity in self._gathered or (
                    self.left > 0 and seconds_for(match, FEWEST_GAMES) < self.left
                )
                found.append(Alternative(name, self.evidence(match, len(makers) - place) if within else None))
            except OverBudget:
                found.append(Alternative(name))
            except (InputError, BeyondSolver) as error:
                found.append(Alternative(name, problem=str(error)))
        return found

    def _gather(self, match: Match, seconds: float, wanted: Sequence[Metric], main: bool) -> Evidence:
        settings, solution, before = self.settings, None, self.left
        game_cost(match)  # a fault in the rules is met here, where it comes with a game to watch
        if match.has_player("best"):  # it cannot be played unless it is solved
            solution = self.solve(match, max(seconds * SOLVING, BEST_SECONDS * settings.effort * main))
            solution = None if match.has_player("search") else solution
        elif not match.is_open and not any(not one.solution and _is_larger(match, one.match) for one in self.gathered):
            with suppress(BeyondSolver):
                solution = self.solve(match, seconds * SOLVING)
        playing = max(seconds - (before - self.left), seconds * (1 - SOLVING))
        most = int((CHECKING_GAMES if solution and match is not self.match else USUAL_GAMES) * max(settings.effort, 1))
        fewest = FEWEST_SEARCHED if match.has_player("search") else FEWEST_GAMES
        n = affordable(match, playing * CORES * WORK_A_SECOND, most, fewest)
        if settings.n:
            n = settings.n if main else min(n, settings.n)
        self.left -= SETTING_UP + min(seconds_for(match, n), playing if main else float("inf"))
        return Evidence(Run(match, n, settings.seed, settings.threads), solution, wanted, seconds * SOLVER_WORK)


def same_play(one: Match, other: Match) -> bool:
    """Say whether two matches seat the same players in the same way."""
    return one.identity[1:] == other.identity[1:]


def _solved(match: Match, seconds: float) -> Solution:
    try:
        return solve(match, Budget.of_work(seconds * SOLVER_WORK / (BEST_PASSES if match.is_open else 1)))
    except TooLarge:
        if not match.is_open:
            raise
    raise OverBudget(
        f"Best play in {match.game.name} needs more work than the budget allows. Raise --effort, or use --play search."
    )


def _is_larger(match: Match, other: Match) -> bool:
    """Say whether a match is another with more players, and so no easier to solve."""
    alike = match.symmetric and other.symmetric and match.players[0].plays_like(other.players[0])
    return alike and match.seats > other.seats and match.rule_values() | {"players": other.seats} == other.rule_values()


def seconds_for(match: Match, games: int) -> float:
    """Return the part of a budget that some games take."""
    return game_cost(match) * games / CORES / WORK_A_SECOND
