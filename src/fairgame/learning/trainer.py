"""Trains a player within a budget of work, or finds it in the cache. The result is the same either way."""

import io
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgame.arrays import Float32s
from fairgame.concurrency import RecentResults, cached_property, cores, max_threads
from fairgame.engine.cache import load_bytes, package_digest, store_bytes
from fairgame.engine.engine import Program
from fairgame.engine.runtime.frame import Mode
from fairgame.engine.runtime.rows import WIDTH
from fairgame.learning.cards import cards_of
from fairgame.learning.crew import Crew
from fairgame.learning.features import Design
from fairgame.learning.games import (
    POLICY_SEAT,
    build_with,
    explaining_failures,
    play_payoffs,
    prepare_games,
    seat_choosers,
    too_slow,
)
from fairgame.learning.optimiser import table_of
from fairgame.learning.problem import Problem, inherit, problem_of
from fairgame.learning.self_play import BATCHES, SelfPlay
from fairgame.learning.survey import SAMPLED_VIEWS
from fairgame.players.match import Match
from fairgame.players.network.policy import Policy, choose_by_policy
from fairgame.simulation.cost_model import WORK_PER_SECOND
from fairgame.simulation.progress import progress
from fairgame.stats import intervals
from fairgame.stats.intervals import Moments

BUDGET = 32 * WORK_PER_SECOND  # at effort 1: about 20 seconds on two cores
MIN_GAMES = 1000  # that the budget must buy at effort 1
WORK_A_SITUATION = 0.2 * WORK_PER_SECOND  # is the budget in a game so small that the survey saw them all
SHARPNESS = 4.0  # of a policy without secrets, which has nothing to gain from being unpredictable
MAX_SHARPNESS_WITH_SECRETS, MIXED_CHOICES = 3.0, 8  # it is 1 where a seat has no more choices than that in a game
STAGES = (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)  # the parts of the schedule after which it is judged
KEPT_STAGES = (0.02, 0.1, 0.3, 0.6)  # whose weights are stored too, to chart its progress
TEST_SHARE, MIN_TEST_GAMES = 0.015, 10_000  # of the budget, for the games that show whether it still improves
MIN_GAIN = 0.015  # over two stages, as a part of the spread of payoffs
FINISH_SHARE = 0.15  # of the budget, for the rest of the schedule once it has stopped improving
RIVAL_SHARE, RIVAL_START = 0.4, 0.3  # of the budget for a rival, and where in the schedule that starts
CHILD_SHARE, CHILD_START = 0.15, 0.3  # the same, for a player that trains on from that of other rules
KEPT_IN_MEMORY = 8
FORMAT = 1
SOURCES = "learning/*.py", "players/network/*.py", "simulation/cost_model.py", "simulation/self_check.py"


@dataclass(frozen=True)
class Checkpoint:
    """The weights after some games of training."""

    games: int
    weights: Float32s


@dataclass(frozen=True)
class TrainedPlayer:
    """A player's `checkpoints`, of which the last is the player itself."""

    problem: Problem
    checkpoints: tuple[Checkpoint, ...]
    effort: float
    seed: int
    name: str  # in the cache. It describes all that the training depended on

    @cached_property
    def policy(self) -> Policy:
        return policy_of(self.problem, self.checkpoints[-1].weights)


_players: "weakref.WeakKeyDictionary[Program, RecentResults[TrainedPlayer]]" = weakref.WeakKeyDictionary()


def trained_player(match: Match, effort: float, seed: int) -> TrainedPlayer:
    """Return the player of an effort and a seed for a match's rules, whoever sits in it. Raise `CannotLearn`."""
    known = _players.setdefault(match.program, RecentResults(KEPT_IN_MEMORY))
    key = match.rules, match.parent and (match.parent.program, match.parent.rules), effort, seed
    return known.get(key, lambda: _load_or_train(match, effort, seed))


def trained_rival(player: TrainedPlayer) -> Policy:
    """Return a policy that has trained on from a player's, only to beat a table of that player."""
    problem, name = replace(player.problem, frozen=player.policy), f"rival of {player.name}"
    checkpoints = _load(name) or _store(name, [_train_on(problem, player, RIVAL_SHARE, RIVAL_START)])
    return policy_of(problem, checkpoints[-1].weights, SHARPNESS)


def policy_of(problem: Problem, weights: Float32s, sharpness: float | None = None) -> Policy:
    """Return the policy of some weights."""
    return Policy(problem.design.encoding, table_of(problem.design, weights), sharpness or _sharpness(problem))


def _sharpness(problem: Problem) -> float:
    """Return how much less a player mixes its options in play than in training.

    With secrets from rivals it must mix, to bluff. But mixing costs a little at each choice, so a long game gets less.
    """
    match = problem.match
    if match.has_no_rivals or not match.layout.secrets:
        return SHARPNESS
    own_choices = problem.survey.choices_per_game / match.seats
    return float(np.clip(own_choices / MIXED_CHOICES, 1.0, MAX_SHARPNESS_WITH_SECRETS))


def _budget(problem: Problem, effort: float) -> float:
    situations = len(np.unique(problem.survey.numbers, axis=0))
    return effort * (min(BUDGET, WORK_A_SITUATION * situations) if situations < SAMPLED_VIEWS / 3 else BUDGET)


def _crew() -> Crew:
    return Crew(max_threads.get() or cores(), BATCHES + 1)


def _train(problem: Problem, effort: float, seed: int) -> list[Checkpoint]:
    """Train from random weights. Once a player has stopped improving, the rest of its schedule is cut short."""
    match, budget = problem.match, _budget(problem, effort)
    run = SelfPlay(problem, _random_weights(problem.design, seed), seed, budget, effort)
    if not problem.survey.choices_per_game:
        return [Checkpoint(0, run.weights)]
    kept, recent = [], list[Policy]()
    with explaining_failures(match), _crew() as crew, progress(f"Learning {match.game.name}", 100, "%") as update:
        run.train(crew, 1.0, 0.0, 0.0, lambda: None)  # one round, which shows what a game costs
        if (games := BUDGET * max(effort, 1) * run.games / run.work) < MIN_GAMES:
            needed = np.ceil(MIN_GAMES / games * max(effort, 1))
            raise too_slow(
                match, f"training would play only {games:,.0f} games. learned(effort={needed:.0f}) would try"
            )
        for start, end in zip((0.0, *STAGES), STAGES, strict=False):
            run.train(crew, budget * (end - start), start, end, lambda: update(100 * run.work / budget))
            if end in KEPT_STAGES:
                kept.append(Checkpoint(run.games, run.weights.astype(np.float16).astype(np.float32)))
            test_games = int(TEST_SHARE * budget * run.games / run.work)
            if test_games < MIN_TEST_GAMES or match.layout.secrets or end >= 1 - FINISH_SHARE:
                continue  # with secrets a player can grow harder to exploit without beating its earlier self
            recent = [*recent[-2:], policy_of(problem, run.weights)]
            if len(recent) == 3 and not _still_improves(problem, recent[-1], recent[0], test_games):
                run.train(crew, budget * FINISH_SHARE, end, 1.0, lambda: update(100 * run.work / budget))
                break
    return [*kept, Checkpoint(run.games, run.weights)]


def _random_weights(design: Design, seed: int) -> Float32s:
    """Return weights under which each layer has about unit variance, and every option is as likely."""
    random = np.random.default_rng(seed)
    weights = np.zeros((design.basis.shape[1], WIDTH), np.float32)
    weights[:WIDTH] = random.normal(0, 10 / WIDTH**0.5, (WIDTH, WIDTH))
    weights[design.input_weights] = random.normal(0, design.input_variance**-0.5, (len(design.input_weights), WIDTH))
    return weights


def _still_improves(problem: Problem, policy: Policy, earlier: Policy, count: int) -> bool:
    """Say whether a policy may be better than an earlier one by enough to matter."""
    match = problem.match
    games = prepare_games(match, problem.max_turns, None if match.has_no_rivals else [POLICY_SEAT] * (match.seats - 1))
    results = []
    for own in (policy, earlier):
        seat_choosers(
            games, [(choose_by_policy, own), (choose_by_policy, own if match.has_no_rivals else earlier)][: match.seats]
        )
        results.append(play_payoffs(games, 0, count // 2))
    gain = intervals.mean(Moments.of(results[0] - results[1]))
    return gain.high is None or gain.high > MIN_GAIN * problem.reward.spread


def _fingerprint(match: Match) -> str:
    """Describe all that training depends on. A strategy is no part of it."""
    layout = match.layout
    plan = layout.frame([POLICY_SEAT] * match.seats, Mode.PLAIN, with_policies=False).plan
    fields = [
        (
            name,
            field.per_seat,
            callable(field.size),
            field.is_array and field.cell_labels(match.rules),
            field.value_names(match.rules),
        )
        for name, field in layout.fields.items()
    ]
    sheets = [(cards.rule, cards.row_by_name, cards.columns) for cards in cards_of(layout)]
    described = f"{fields} {sheets} {layout.option_names} {match.game.plays_for} {plan.tolist()}"
    return f"learned {FORMAT} {package_digest(*SOURCES)} {build_with(match, ()).digest} {described}"


def _store(name: str, checkpoints: Sequence[Checkpoint]) -> tuple[Checkpoint, ...]:
    """Put checkpoints in the cache, and return them. All but the last have only the precision of a float16."""
    *earlier, last = checkpoints
    stored = io.BytesIO()
    games = [checkpoint.games for checkpoint in checkpoints]
    np.savez(stored, games=games, earlier=np.array([one.weights for one in earlier], np.float16), last=last.weights)
    store_bytes(name, stored.getvalue())
    return tuple(checkpoints)


def _load(name: str) -> tuple[Checkpoint, ...]:
    """Return the checkpoints that the cache has whole, or none."""
    if not (stored := load_bytes(name)):
        return ()
    arrays = np.load(io.BytesIO(stored), allow_pickle=False)
    weights = [*arrays["earlier"].astype(np.float32), arrays["last"]]
    return tuple(map(Checkpoint, arrays["games"].tolist(), weights))


def _load_or_train(match: Match, effort: float, seed: int) -> TrainedPlayer:
    problem = problem_of(match)
    name = f"{_fingerprint(problem.match)} {effort} {seed}"
    is_alike = match.parent and inherit(problem, problem_of(match.parent))  # or else the parent need not be trained
    parent = trained_player(match.parent, effort, seed) if match.parent and is_alike else None
    if parent and (inherited := inherit(problem, parent.problem)):
        name = f"{name} from {parent.name}"
        checkpoints = _load(name) or _store(name, [_train_on(inherited, parent, CHILD_SHARE, CHILD_START)])
        return TrainedPlayer(inherited, checkpoints, effort, seed, name)
    return TrainedPlayer(problem, _load(name) or _store(name, _train(problem, effort, seed)), effort, seed, name)


def _train_on(problem: Problem, player: TrainedPlayer, share: float, start: float) -> Checkpoint:
    """Train from a player's weights, for a share of its budget, over the schedule from `start`."""
    budget = _budget(problem, player.effort)
    run, work = SelfPlay(problem, player.checkpoints[-1].weights, ~player.seed, budget, player.effort), share * budget
    title = "Training a rival" if problem.frozen else "Learning the change"
    with explaining_failures(problem.match), _crew() as crew, progress(title, 100, "%") as update:
        run.train(crew, work, start, 1.0, lambda: update(100 * run.work / work))
    return Checkpoint(run.games, run.weights)
