"""When is a game decided, and can one come from behind? Asked of the best play that the budget can follow."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from fairgame.errors import BeyondSolver
from fairgame.exact.solution import Solution
from fairgame.exact.walks import walked
from fairgame.players.match import Match
from fairgame.players.rollouts import PARTS
from fairgame.questions.findings import Finding
from fairgame.questions.gathering.inquiries import CORES, Inquiry, same_play, seconds_for
from fairgame.questions.luck.skill import Rung, Skill
from fairgame.questions.luck.swings import Swings, mean_of, measure
from fairgame.simulation.cost_model import WORK_A_SECOND, game_cost, turn_cost
from fairgame.simulation.runs import Run, retrying
from fairgame.simulation.win_chances import Courses, played_out
from fairgame.stats.intervals import Estimate

SECONDS = 1.4
RUNAWAY, FALSE_ALARM = 0.6, 0.002  # the interval has two ends, so noise passes the low one once in 1,000
WALKED_STEPS, WALKED_GAMES = 1_500_000, (100, 10_000)
PLAYOUTS, GAMES, ENOUGH_GAMES = (100, 1100), (30, 1000), 200  # the fewest and the most
RESTORING = 150  # the work of starting a playout


@dataclass(frozen=True)
class Drama:
    """The courses of some games of a match. Without any it takes `effort` to get them."""

    match: Match
    courses: Courses | None = None
    swings: Swings | None = None  # if any game finished
    stronger: str = ""  # a better way to play, which was too slow to follow
    effort: int = 0

    @property
    def metrics(self) -> dict[str, Estimate]:
        if not (swings := self.swings):
            return {}
        return {
            "lead_changes": mean_of(swings.lead_changes, share=False),
            "comebacks": mean_of(swings.comeback),
            "decided": mean_of(swings.decided),
            "certain_from_start": mean_of(swings.certain),
            "progress_at_quarter": swings.progress(),
        }

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Only rivals have a leader."""
        low = self.swings.progress(FALSE_ALARM).low if self.swings and not self.match.together else None
        return (Finding("runaway_leader"),) * (low is not None and low >= RUNAWAY)


def watch_best(inquiry: Inquiry, skill: Skill | None, seconds: float = SECONDS, n: int | None = None) -> Drama:
    """Watch `best`, or else the highest rung of the ladder that the budget can follow."""
    if not inquiry.match.game.decisions:
        return watch(inquiry, inquiry.match, seconds, n)
    if inquiry.strongest.solution or not skill:
        return watch(inquiry, inquiry.strongest.match, seconds, n)
    rungs = sorted((one for one in skill.rungs if one.against and one.play != "best"), key=_strength, reverse=True)
    matches = [inquiry.match.replace(play=one.play, rotate=False) for one in rungs]
    allowed = seconds * inquiry.settings.effort
    match = next(
        (one for one in matches if _known(inquiry, one) or _least_seconds(one) <= allowed),
        inquiry.match.with_random_players,
    )
    drama = watch(inquiry, match, seconds, n)
    return drama if _is_of(match, matches[0]) else replace(drama, stronger=rungs[0].play)


def watch(inquiry: Inquiry, match: Match, seconds: float = SECONDS, n: int | None = None) -> Drama:
    """Watch a match: along its solution if it has one, and else by playouts. `n` games replace the budget's."""
    settings, courses = inquiry.settings, None
    seconds *= settings.effort
    if solution := _solution(inquiry, match, seconds):
        with suppress(BeyondSolver):
            games = _within(WALKED_STEPS / max(float(solution.chain.visits.sum()), 1.0), *WALKED_GAMES)
            courses = walked(solution, n or games, settings.seed)
    if not courses and not n and _least_seconds(match) > seconds:
        return Drama(match, effort=math.ceil(settings.effort * _least_seconds(match) / seconds))
    courses = courses or retrying(lambda: _played_out(inquiry, match, seconds, n))
    return Drama(match, courses, measure(courses, match.together) if len(courses.turns) else None)


def _solution(inquiry: Inquiry, match: Match, seconds: float) -> Solution | None:
    game_cost(match)  # a fault in the rules is met here, where it comes with a game to watch
    if match.has_player("best"):  # it cannot be played unless it is solved
        solution = inquiry.solve(match, seconds)
        return None if match.has_player("search") else solution
    if match.is_open or any(_is_of(one.match, match) for one in inquiry.gathered):
        return _known(inquiry, match)
    with suppress(BeyondSolver):
        return inquiry.solve(match, seconds / 2)
    return None


def _known(inquiry: Inquiry, match: Match) -> Solution | None:
    return next((one.solution for one in inquiry.gathered if _is_of(one.match, match)), None)


def _is_of(one: Match, other: Match) -> bool:
    return one.rules == other.rules and same_play(one, other)


def _played_out(inquiry: Inquiry, match: Match, seconds: float, n: int | None) -> Courses:
    bought = seconds / _seconds_a_playout(match)
    playouts = _within(bought / (n or ENOUGH_GAMES), *PLAYOUTS)
    games = n or _within(bought / playouts, GAMES[0], int(GAMES[1] * max(inquiry.settings.effort, 1)))
    return played_out(Run(match, games, inquiry.settings.seed, inquiry.settings.threads), playouts)


def _seconds_a_playout(match: Match) -> float:
    """Return the cost of one playout from every moment of a game. On average half of the game is left."""
    moments = min(game_cost(match.with_random_players) / turn_cost(match), PARTS) + 1
    return moments * (seconds_for(match, 1) / 2 + RESTORING / CORES / WORK_A_SECOND)


def _least_seconds(match: Match) -> float:
    return _seconds_a_playout(match) * PLAYOUTS[0] * GAMES[0]


def _strength(rung: Rung) -> float:
    return (rung.against.gain.value or 0.0) if rung.against else 0.0


def _within(number: float, least: int, most: int) -> int:
    return int(min(max(number, least), most))
