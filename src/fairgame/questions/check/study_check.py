"""Checks a study: its targets, the findings that it forbids, its baseline and, for information, its claims."""

import json
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from fairgame.errors import BeyondSolver
from fairgame.evaluation.costs import games_within
from fairgame.evaluation.evaluator import extend
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.good_play import GoodPlay, all_learned, find_good_play, is_sound
from fairgame.evaluation.statements import Case, JudgedStatement, Trial, judge_metric
from fairgame.evaluation.strong_play import solve_best
from fairgame.evaluation.study import Statement
from fairgame.players.match import Match
from fairgame.questions.baseline.baseline_file import Baseline, recorded_rules
from fairgame.questions.baseline.drift import Drift, baseline_of, extend_looks, match_drift
from fairgame.questions.claims.judging import judge_claims
from fairgame.questions.review import Review
from fairgame.questions.subject import Subject
from fairgame.stats.equivalence import Measure
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate

# Factors on the solver's allowance. It tries hardest for a game that the baseline solved, and briefly for any other.
SOLVER_FACTOR_IF_SOLVED = 3.0
SOLVER_FACTOR_IF_UNSOLVED = 0.1
TARGETS_ALPHA = 0.0003  # family-wise error rate: the chance that some target which is met is called missed
UNTOUCHED_SINCE = (
    "The rules differ from the baseline's, and nothing moved under this play. It may never use what was changed."
    " To guard good play too, write good_play = true in the study."
)
Verdict = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class CheckOutcome:
    """The outcome of checking a study of a game.

    `findings` are the forbidden findings that were found, `new_baseline` is the baseline to save when updating, and
    `unsolved` lists what was beyond the solver.
    """

    match: Match
    seed: int
    targets: tuple[JudgedStatement, ...] = ()
    claims: tuple[JudgedStatement, ...] = ()
    forbid: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    drift: Drift | None = None
    new_baseline: Baseline | None = None
    unsolved: tuple[tuple[str, str, str], ...] = ()  # the kind of statement, its metric, and why
    good_play: "CheckOutcome | None" = None  # the same check under the best play available, if the study asks for it
    warnings: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        moved = self.drift is not None and self.drift.failing and not self.new_baseline
        good = self.good_play.verdict if self.good_play else "pass"
        if moved or self.findings or good == "fail" or any(one.verdict == "fails" for one in self.targets):
            return "fail"
        if good == "undecided":
            return good
        unsolved = any(kind != "claim" for kind, _, _ in self.unsolved)
        return "undecided" if unsolved or any(one.verdict == "undecided" for one in self.targets) else "pass"


def check_study(subject: Subject, baseline: Baseline | None, update: bool) -> CheckOutcome:
    """Check a study of a game. With `update`, changes since the baseline are reported but fail nothing."""
    outcome = _check_play(subject, baseline, update)
    if not (subject.study and subject.study.good_play and subject.match.has_choices):
        is_untouched = baseline and not update and _is_untouched(outcome, baseline)
        return replace(outcome, warnings=(UNTOUCHED_SINCE,) if is_untouched else ())
    stored = baseline and baseline.good_play
    good = _good_play(subject, None if update else stored)
    # A statement that names a play is about that play. One that changes the rules would need players of its own.
    targets = [one for one in subject.study.target if not (one.play or one.over or one.rules or one.variant)]
    forbid = [code for code in subject.forbidden if code != "play_is_beatable"]
    study = subject.study.model_copy(update={"target": tuple(targets), "claim": (), "forbid": tuple(forbid)})
    under_good_play = _check_play(replace(subject, match=good.match, study=study), stored, update)
    warnings = [good.refusal] if good.refusal else []
    if baseline and not stored and not update:
        warnings.append("The baseline has no figures for good play, so those are not checked. Save it with --update.")
    new = outcome.new_baseline and replace(outcome.new_baseline, good_play=under_good_play.new_baseline)
    return replace(outcome, good_play=under_good_play, new_baseline=new, warnings=tuple(warnings))


def _good_play(subject: Subject, stored: Baseline | None) -> GoodPlay:
    """Return the best play available. That of the baseline stays, so that a close contest fails no check."""
    evaluator, match = subject.evaluator, subject.match
    allowance = subject.section_allowances("good_play")["contests"]
    good = find_good_play(evaluator, match, solve_best(evaluator, match), allowance)
    if not stored or not stored.play or good.is_best or good.refusal:
        return good
    if contest := good.contest(stored.play[0]):
        deviation = math.sqrt(stored.measures.get("score.seat1", Measure("mean", Estimate())).sample.variance)
        return (
            good
            if is_sound(match, contest.gain, deviation)
            else GoodPlay(match.replace(play=contest.play, rotate=False))
        )
    learned = all_learned(evaluator, match)
    return GoodPlay(learned) if str(learned.players[0]) == stored.play[0] else good


def _is_untouched(outcome: CheckOutcome, baseline: Baseline) -> bool:
    """Say whether the rules differ from the baseline's, and yet a fixed play has not moved."""
    match = outcome.match
    if not outcome.drift or not match.has_choices or match.is_open or match.needs_training:
        return False
    differ = json.loads(json.dumps(recorded_rules(match))) != dict(baseline.rules)
    return differ and not outcome.drift.failing


def _check_play(subject: Subject, baseline: Baseline | None, update: bool) -> CheckOutcome:
    """Check a study under the play of its subject."""
    outcome = CheckOutcome(subject.match, subject.settings.seed, forbid=subject.forbidden)
    known: dict[object, Evidence] = {}  # by match, with the most games that have been played of it
    unsolved = []
    try:
        if baseline or update or subject.forbidden:
            outcome, known[subject.match.identity] = _check_match(subject, outcome, baseline, update)
    except BeyondSolver as refusal:
        if update:
            raise
        unsolved.append(("study", "", str(refusal)))
    targets = []
    stated_targets = [one for one in subject.statements if one.kind == "target"]
    alpha = TARGETS_ALPHA / max(sum(len(case.metrics) for one in stated_targets for case in one.cases), 1)
    for one in stated_targets:
        try:
            trials = [
                trial for case in one.cases for trial in _judge_target_case(subject, known, one.statement, case, alpha)
            ]
            targets.append(JudgedStatement(one.kind, one.statement, tuple(trials)))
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
    return replace(outcome, targets=tuple(targets), claims=judged, unsolved=tuple(unsolved))


def _check_match(
    subject: Subject, outcome: CheckOutcome, baseline: Baseline | None, update: bool
) -> tuple[CheckOutcome, Evidence]:
    """Add the baseline and the forbidden findings to a check. Return the evidence about the study's own match too."""
    evaluator, match = subject.evaluator, subject.match
    allowances = subject.command_allowances("check")
    solver_factor = 1.0
    if baseline and not update:
        solver_factor = (
            SOLVER_FACTOR_IF_SOLVED
            if any(one.exact for one in baseline.measures.values())
            else SOLVER_FACTOR_IF_UNSOLVED
        )
    evidence = evaluator.first_look(
        match, (), replace(allowances["any"], solving=allowances["any"].solving * solver_factor)
    )
    usual_games = evaluator.games_for(match, allowances["any"])
    look_sizes = evaluator.looks(match, allowances["wins"])
    if update:
        if any(evidence.exact(metric) is None for metric in evidence.default_metrics):
            evidence = extend(evidence, look_sizes[-1])
        outcome = replace(outcome, new_baseline=baseline_of(evidence))
    if baseline:
        beyond = allowances["beyond_baseline"]
        max_games = games_within(match, beyond.playing, 1, beyond.max_games)
        drift, evidence = match_drift(
            baseline, evidence, extend_looks(look_sizes, max_games), usual_games, subject.tolerance
        )
        outcome = replace(outcome, drift=drift)
    if subject.forbidden:
        if subject.settings.n or not evidence.solution:
            evidence = extend(evidence, usual_games)
        findings = Review(subject, subject.forbidden, evidence).findings
        outcome = replace(outcome, findings=tuple(one for one in findings if one.code in subject.forbidden))
    return outcome, evidence


def _judge_target_case(
    subject: Subject, known: dict[object, Evidence], statement: Statement, case: Case, alpha: float
) -> list[Trial]:
    """Judge one case of a target, doubling the games while it is undecided. Its evidence is stored in `known`."""
    allowance = subject.command_allowances("check")["target"]
    evidence = known.get(case.match.identity) or subject.evaluator.first_look(case.match, case.metrics, allowance)
    look_sizes = subject.evaluator.looks(evidence.match, allowance)
    simulated = [metric for metric in case.metrics if evidence.exact(metric) is None]
    for games in look_sizes:
        evidence = known[case.match.identity] = extend(evidence, games if simulated else 0, case.metrics)
        trials = [
            Trial(
                case,
                evidence,
                evidence.reading(metric),
                judge_metric(
                    statement,
                    partial(evidence.reading, metric),
                    alpha / len(look_sizes),
                    DEFAULT_ALPHA / len(look_sizes),
                ),
            )
            for metric in case.metrics
        ]
        verdicts = {trial.verdict for trial in trials if not trial.reading.exact}
        if "undecided" not in verdicts or any(trial.verdict == "fails" for trial in trials):
            break
    return trials
