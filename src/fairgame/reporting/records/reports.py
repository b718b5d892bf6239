"""The data of a report, as report.json holds it."""

from dataclasses import asdict
from typing import Any

from fairgame.questions.fairness.alternatives import Alternatives
from fairgame.questions.fairness.seats import Seats
from fairgame.questions.gathering.evidence import Evidence
from fairgame.questions.reviews import Review
from fairgame.questions.studies.claims import Judged
from fairgame.reporting.changes import change_record
from fairgame.reporting.records.luck import drama_record, skill_record
from fairgame.reporting.records.roles import cards_record, roles_record
from fairgame.reporting.records.strategy import strategy_record
from fairgame.reporting.reports import remarks
from fairgame.reporting.sections.setting import left_out


def record(review: Review) -> dict[str, Any]:
    """Return the keys that are a report's own."""
    evidence = review.evidence
    said = {remark.finding: remark for remark in remarks(review)}
    return {
        "seed": evidence.run.seed,
        **_metrics(evidence, events=True),
        "seats": _seats(review.seats),
        "roles": roles_record(review.roles),
        "cards": cards_record(evidence, review.cards),
        "findings": [
            {
                "code": one.code,
                "text": said[one].text,
                "metrics": one.keys,
                "proved": one.proved,
                "command": said[one].command or None,
            }
            for one in review.findings
        ],
        "formulas": [
            {
                "formula": row.stated.formula,
                "play": [str(player) for player in row.evidence.match.players],
                "metric": row.metric.key,
                "value": row.stated.value,
                "agrees": None if row.undecided or not row.tested else not row.formula_differs,
            }
            for row in review.checks.comparisons
            if row.stated and row.evidence.match.rules == evidence.match.rules
        ],
        "skill": skill_record(review.skill),
        "drama": drama_record(review.drama),
        "strategy": strategy_record(review.strategy),
        "player_counts": _alternatives(review.counts),
        "variants": _alternatives(review.variants),
        "targets": [judged_record(one) for one in review.claims if one.kind == "target"],
        "claims": [judged_record(one) for one in review.claims if one.kind == "claim"],
        "changes": {one.key: change_record(one) for one in review.drift.changes} if review.drift else None,
        "next_playtest": review.outlook and asdict(review.outlook),
        "left_out": left_out(review),
    }


def _metrics(evidence: Evidence, events: bool) -> dict[str, Any]:
    metrics = [one for one in evidence.usual if events or not (one.spread or one.key.startswith("event."))]
    exact = {metric.key: found for metric in metrics if (found := evidence.exact(metric)) is not None}
    metrics = evidence.match.catalogue.usual(evidence.scored, lifts=True) if events else metrics
    return {
        "n": evidence.sample.n,
        "states": evidence.solution.states if evidence.solution else None,
        "simulated": {metric.key: evidence.simulated(metric) for metric in metrics},
        "exact": exact if evidence.solution else None,
    }


def _seats(seats: Seats) -> dict[str, Any]:
    band = {"fair": seats.fair, "tolerance": seats.tolerance} if seats.judged else {"fair": None, "tolerance": None}
    dealt = {"evened_for": seats.evened} if seats.evened else {"tied_to": seats.tied} if seats.tied else {}
    return {"verdict": seats.verdict, "judged_on": "score" if seats.by_score else "win", **band, **dealt}


def _alternatives(found: Alternatives) -> dict[str, Any]:
    played = {
        one.name: {"seats": _seats(one.seats), "flips": one.flips, **_metrics(one.evidence, events=False)}
        for one in found.outlines
    }
    return played | {one.name: {"problem": one.problem} for one in found.refused}


def judged_record(judged: Judged) -> dict[str, Any]:
    statement = judged.statement
    cases = [
        {"metric": one.reading.metric.key, "over": dict(one.case.over), **one.reading.estimate._asdict()}
        | {"exact": one.reading.exact, "verdict": one.verdict}
        for one in judged.trials
    ]
    least, most = statement.limits
    return {
        "says": statement.says,
        "metric": statement.metric,
        "min": least,
        "max": most,
        "verdict": judged.verdict,
        "cases": cases,
    }
