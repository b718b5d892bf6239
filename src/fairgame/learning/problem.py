"""`Problem`: all that a game fixes about its training, and whether one game's player can train on in another."""

import math
import weakref
from dataclasses import dataclass, replace

import numpy as np

from fairgame.concurrency import RecentResults
from fairgame.engine.engine import Program
from fairgame.learning.features import Design, design_network
from fairgame.learning.games import explaining_failures
from fairgame.learning.gradients import Reward
from fairgame.learning.limits import MAX_WEIGHTS, check_learnable, too_large, warn_of_open_shuffles
from fairgame.learning.survey import FINISHED, PAYOFF, SCORE_LEAD, TURNS, Survey, survey_game
from fairgame.players.kinds import LEARNED
from fairgame.players.match import Match
from fairgame.players.network.observation import Encoding
from fairgame.players.network.policy import Policy

TURN_ROOM = 3  # training games are cut off at this many times the longest random game
MIN_FINISHED = 3  # with so many random games finished, the others do not count towards that
BLIND_SHARE = 0.1  # of training games, in which one seat overlooks some options
KEPT_IN_MEMORY = 8
MAX_CLIPPED = 0.05  # the share of views that may have a number beyond the range of an inherited network


@dataclass(frozen=True)
class Problem:
    """All that a game fixes about its training. Against a `frozen` policy, one player learns and the rest keep it."""

    match: Match
    survey: Survey
    design: Design
    frozen: Policy | None = None

    @property
    def max_turns(self) -> int:
        """The turn limit in training, which keeps a policy that stalls from using up the budget."""
        results = self.survey.results
        finished = results[:, FINISHED] == 1
        longest = int(results[finished if finished.sum() >= MIN_FINISHED else slice(None), TURNS].max())
        return min(self.match.game.max_turns, max(TURN_ROOM * longest, 200))

    @property
    def reward(self) -> Reward:
        match, results = self.match, self.survey.results
        finished = results[results[:, FINISHED] == 1] if results[:, FINISHED].any() else results
        payoffs = finished[:, PAYOFF]
        if match.for_score:
            spread = max(float(payoffs.std()), float(np.ptp(payoffs)) / 4) or 1.0
            mean, unfinished, lead_spread = float(payoffs.mean()), min(float(payoffs.min()), 0.0), 0.0
        else:
            # Between rivals an endless game is a draw. Here it is worth less, or a seat that is behind learns to stall.
            mean = float(payoffs.mean()) if match.has_no_rivals else 1 / match.seats
            spread = max(math.sqrt(mean * (1 - mean)), 0.25)
            unfinished = 0.0 if match.has_no_rivals else mean / 2
            lead_spread = float(finished[:, SCORE_LEAD].std()) if _lead_goes_with_winning(finished) else 0.0
        blind_share = 0.0 if match.has_no_rivals or self.frozen else BLIND_SHARE
        own_values_only = int(bool(match.layout.secrets or self.frozen))
        return Reward(mean, spread, unfinished, lead_spread, own_values_only, blind_share)


def _lead_goes_with_winning(results: np.ndarray) -> bool:
    """Say whether a higher score is the better one. In some games the lowest wins."""
    payoffs, leads = results[:, PAYOFF], results[:, SCORE_LEAD]
    return bool(payoffs.std() and leads.std() and np.corrcoef(payoffs, leads)[0, 1] > 0.2)


_problems: "weakref.WeakKeyDictionary[Program, RecentResults[tuple[Survey, Design]]]" = weakref.WeakKeyDictionary()


def problem_of(match: Match) -> Problem:
    """Survey a match's rules and design their network. Raise `CannotLearn`."""
    known = _problems.setdefault(match.program, RecentResults(KEPT_IN_MEMORY))
    surveyed = known.get(match.rules, lambda: _survey_and_design(match))
    return Problem(match.replace(play=LEARNED, rotate=False), *surveyed)


def _survey_and_design(match: Match) -> tuple[Survey, Design]:
    check_learnable(match)
    warn_of_open_shuffles(match)
    match = match.replace(play=LEARNED, rotate=False)
    with explaining_failures(match):
        survey = survey_game(match)
    design = design_network(match.layout, survey)
    if design.basis.shape[1] > MAX_WEIGHTS:
        raise too_large(match, "its state has too many cells that each take many values. Try smaller rules")
    return survey, design


def inherit(problem: Problem, parent: Problem) -> Problem | None:
    """Return a problem with a network that a parent's weights fit, or None if the two games differ too much in shape.

    The network is designed from the parent's survey, but with the cards as they are now.
    """
    if _shape(problem) != _shape(parent):
        return None
    encoding = parent.design.encoding
    if _clipped(problem, encoding) > _clipped(parent, encoding) + MAX_CLIPPED:
        return None

    def redesign() -> tuple[Survey, Design]:
        survey = replace(parent.survey, results=problem.survey.results)
        return survey, design_network(problem.match.layout, survey)

    survey, design = _problems[problem.match.program].get((problem.match.rules, parent.survey), redesign)
    return Problem(problem.match, survey, design) if design.basis.shape == parent.design.basis.shape else None


def _clipped(problem: Problem, encoding: Encoding) -> float:
    """Return the share of a problem's surveyed views that have a number beyond the range of a network."""
    read = encoding.first_row != 0
    seen = problem.survey.numbers[:-2] >> encoding.shift
    return float(((seen < encoding.low) | (seen > encoding.high))[:, read].any(axis=1).mean()) if len(seen) else 0.0


def _shape(problem: Problem) -> object:
    layout = problem.match.layout
    cells = [(name, layout.initial_values[name].shape) for name in layout.fields]
    sheets = {rule: numbers.shape for rule, numbers in problem.survey.sheets.items()}
    return problem.match.seats, cells, sheets, layout.option_names, problem.survey.numbers.shape[1]
