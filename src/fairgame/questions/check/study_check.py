"""Checks a study: its targets, the findings that it forbids, its baseline and, for information, its claims."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from fairgame.errors import BeyondSolver
from fairgame.evaluation.costs import games_within
from fairgame.evaluation.evaluator import extend
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.statements import Case, Judged, Trial, verdict_on
from fairgame.evaluation.study import Statement
from fairgame.players.match import Match
from fairgame.questions.baseline.baseline_file import Baseline
from fairgame.questions.baseline.drift import Drift, baseline_of, extended, since
from fairgame.questions.claims.judging import judge_claims
from fairgame.questions.review import Review
from fairgame.questions.subject import Subject
from fairgame.stats.intervals import DEFAULT_ALPHA

# The solver tries hardest for a game that the baseline has solved, and only briefly for one that it has not.
SOLVED_BEFORE, UNSOLVED_BEFORE = 3.0, 0.1  # times its allowance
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


def check_study(subject: Subject, baseline: Baseline | None, update: bool) -> Checkup:
    """Check a study of a game. With `update`, changes since the baseline are told but fail nothing."""
    found = Checkup(subject.match, subject.settings.seed, forbid=subject.forbidden)
    known: dict[object, Evidence] = {}  # by match, with the most games that have been played of it
    unsolved = []
    try:
        if baseline or update or subject.forbidden:
            found, known[subject.match.identity] = _check_match(subject, found, baseline, update)
    except BeyondSolver as refusal:
        if update:
            raise
        unsolved.append(("study", "", str(refusal)))
    targets = []
    wanted = [one for one in subject.statements if one.kind == "target"]
    alpha = FALSE_MISSES / max(sum(len(case.metrics) for one in wanted for case in one.cases), 1)
    for one in wanted:
        try:
            trials = [trial for case in one.cases for trial in _try_target(subject, known, one.statement, case, alpha)]
            targets.append(Judged(one.kind, one.statement, tuple(trials)))
        except BeyondSolver as refusal:
            unsolved.append((one.kind, one.statement.metric, str(refusal)))
    claims = [one for one in subject.statements if one.kind == "claim"]
    allowance = subject.section_allowances("claims")["statements"]
    try:
        judged = judge_claims(subject.evaluator, claims, allowance, list(known.values()))
    except BeyondSolver:  # judge them one by one, to find which it is
        judged = ()
        for one in claims:
            try:
                judged += judge_claims(subject.evaluator, [one], allowance, list(known.values()))
            except BeyondSolver as refusal:
                unsolved.append((one.kind, one.statement.metric, str(refusal)))
    return replace(found, targets=tuple(targets), claims=judged, unsolved=tuple(unsolved))


def _check_match(subject: Subject, found: Checkup, baseline: Baseline | None, update: bool) -> tuple[Checkup, Evidence]:
    """Add the baseline and the forbidden findings to a check. Return the evidence about the study's own match too."""
    evaluator, match, allowances = subject.evaluator, subject.match, subject.command_allowances("check")
    share = 1.0
    if baseline and not update:
        share = SOLVED_BEFORE if any(one.exact for one in baseline.measures.values()) else UNSOLVED_BEFORE
    main = evaluator.first_look(match, (), replace(allowances["any"], solving=allowances["any"].solving * share))
    usual, sizes = evaluator.games_for(match, allowances["any"]), evaluator.looks(match, allowances["wins"])
    if update:
        if any(main.exact(metric) is None for metric in main.usual):
            main = extend(main, sizes[-1])
        found = replace(found, fresh=baseline_of(main))
    if baseline:
        beyond = allowances["beyond_baseline"]
        max_games = games_within(match, beyond.playing, 1, beyond.max_games)
        drift, main = since(baseline, main, extended(sizes, max_games), usual, subject.tolerance)
        found = replace(found, drift=drift)
    if subject.forbidden:
        if subject.settings.n or not main.solution:
            main = extend(main, usual)
        findings = Review(subject, subject.forbidden, main).findings
        found = replace(found, found=tuple(one for one in findings if one.code in subject.forbidden))
    return found, main


def _try_target(
    subject: Subject, known: dict[object, Evidence], statement: Statement, case: Case, alpha: float
) -> list[Trial]:
    """Try one case of a target, on twice the games while it is undecided. The evidence is added to the `known`."""
    allowance = subject.command_allowances("check")["target"]
    evidence = known.get(case.match.identity) or subject.evaluator.first_look(case.match, case.metrics, allowance)
    sizes = subject.evaluator.looks(evidence.match, allowance)
    played = [metric for metric in case.metrics if evidence.exact(metric) is None]
    for games in sizes:
        evidence = known[case.match.identity] = extend(evidence, games if played else 0, case.metrics)
        trials = [
            Trial(
                case,
                evidence,
                evidence.reading(metric),
                verdict_on(
                    statement, partial(evidence.reading, metric), alpha / len(sizes), DEFAULT_ALPHA / len(sizes)
                ),
            )
            for metric in case.metrics
        ]
        verdicts = {trial.verdict for trial in trials if not trial.reading.exact}
        if "undecided" not in verdicts or any(trial.verdict == "fails" for trial in trials):
            break
    return trials
