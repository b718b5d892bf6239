"""Checks a study: its targets, the findings that it forbids, its baseline and, for information, its claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from fairgame.errors import BeyondSolver
from fairgame.players.match import Match
from fairgame.questions.changes.baselines import Baseline
from fairgame.questions.changes.drift import Drift, baseline_of, extended, since
from fairgame.questions.changes.measures import games_for, gather, looks_for
from fairgame.questions.checking.forbidden import find_forbidden
from fairgame.questions.findings import Finding
from fairgame.questions.gathering.inquiries import Inquiry, Settings
from fairgame.questions.studies.claims import Asked, Case, Judged, Trial, judge_claims, verdict_on
from fairgame.questions.studies.files import Statement
from fairgame.stats.intervals import USUAL

SOLVING_SECONDS = 3.0
SECONDS, MOST_SECONDS = 0.7, 20.0  # of games: for any undecided metric, and for a target or a share of the wins
MOST_TARGET_GAMES = 10_000_000
FALSE_MISSES = 0.0003  # the chance that some target which is met is called missed
Verdict = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Checkup:
    """What a check found. `fresh` is a baseline to save, and `unsolved` is what was beyond the solver."""

    match: Match
    seed: int
    targets: tuple[Judged, ...] = ()
    claims: tuple[Judged, ...] = ()
    forbid: tuple[str, ...] = ()
    found: tuple[Finding, ...] = ()
    drift: Drift | None = None
    fresh: Baseline | None = None
    unsolved: tuple[tuple[str, str, str], ...] = ()  # the kind of statement, its metric, and why

    @property
    def verdict(self) -> Verdict:
        moved = self.drift is not None and self.drift.failing and not self.fresh
        if moved or self.found or any(one.verdict == "fails" for one in self.targets):
            return "fail"
        unsolved = any(kind != "claim" for kind, _, _ in self.unsolved)
        return "undecided" if unsolved or any(one.verdict == "undecided" for one in self.targets) else "pass"


def check_up(
    match: Match,
    settings: Settings,
    asked: Sequence[Asked],
    forbid: Sequence[str],
    baseline: Baseline | None,
    point: float,
    update: bool,
) -> Checkup:
    """Check a match. With `update`, changes since the baseline are told but fail nothing."""
    inquiry, found = Inquiry(match, settings), Checkup(match, settings.seed, forbid=tuple(forbid))
    unsolved = []
    try:
        if baseline or update or forbid:
            found = _of_the_match(inquiry, found, baseline, point, update)
    except BeyondSolver as refusal:
        if update:
            raise
        unsolved.append(("study", "", str(refusal)))
    targets, claims = [], [one for one in asked if one.kind == "claim"]
    wanted = [one for one in asked if one.kind == "target"]
    alpha = FALSE_MISSES / max(sum(len(case.metrics) for one in wanted for case in one.cases), 1)
    for one in wanted:
        try:
            trials = [trial for case in one.cases for trial in _tried(inquiry, one.statement, case, alpha)]
            targets.append(Judged(one.kind, one.statement, tuple(trials)))
        except BeyondSolver as refusal:
            unsolved.append((one.kind, one.statement.metric, str(refusal)))
    try:
        judged = judge_claims(inquiry, claims)
    except BeyondSolver:
        judged = ()
        for one in claims:
            try:
                judged += judge_claims(inquiry, [one])
            except BeyondSolver as refusal:
                unsolved.append((one.kind, one.statement.metric, str(refusal)))
    return replace(found, targets=tuple(targets), claims=judged, unsolved=tuple(unsolved))


def _of_the_match(inquiry: Inquiry, found: Checkup, baseline: Baseline | None, point: float, update: bool) -> Checkup:
    match, settings = inquiry.match, inquiry.settings
    # The solver tries hardest for a game that it has solved before, and only briefly for one that it could not.
    patience = 1.0 if update or not baseline else 3.0 if any(one.exact for one in baseline.measures.values()) else 0.1
    main = inquiry.adopt(gather(match, settings, SOLVING_SECONDS * patience))
    usual, sizes = games_for(match, settings, SECONDS), looks_for(match, settings, MOST_SECONDS)
    most = games_for(match, replace(settings, n=None), 2 * MOST_SECONDS, MOST_TARGET_GAMES)
    fresh = baseline_of(main, sizes[-1]) if update else None
    drift = since(baseline, main, extended(sizes, most), usual, point) if baseline else None
    if found.forbid and (settings.n or not main.solution):
        main.grow(usual)
    return replace(found, drift=drift, fresh=fresh, found=find_forbidden(inquiry, main, found.forbid))


def _tried(inquiry: Inquiry, statement: Statement, case: Case, alpha: float) -> list[Trial]:
    """Try one case of a target, on twice the games while it is undecided."""
    settings = inquiry.settings
    evidence = inquiry.known(case.match) or inquiry.adopt(gather(case.match, settings, SOLVING_SECONDS, case.metrics))
    sizes = looks_for(evidence.match, settings, MOST_SECONDS / 2, MOST_TARGET_GAMES)
    played = [metric for metric in case.metrics if evidence.exact(metric) is None]
    for games in sizes:
        evidence.grow(games if played else 0)
        trials = [
            Trial(
                case,
                evidence,
                evidence.reading(metric),
                verdict_on(statement, partial(evidence.reading, metric), alpha / len(sizes), USUAL / len(sizes)),
            )
            for metric in case.metrics
        ]
        verdicts = {trial.verdict for trial in trials if not trial.reading.exact}
        if "undecided" not in verdicts or any(trial.verdict == "fails" for trial in trials):
            break
    return trials
