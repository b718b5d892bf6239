"""Summarises how often each event and label occurs, and finds those that never do."""

from dataclasses import dataclass
from itertools import groupby

from fairgame.authoring.metrics import EventCounter
from fairgame.authoring.parts import Event
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.findings import Finding
from fairgame.stats.intervals import DEFAULT_ALPHA


@dataclass(frozen=True)
class EventSummary:
    """An event and its labels. `kind` is its most informative metric: `rate`, `ever` or `per_game`.

    `rate` is the probability per attempt. `ever` suits an event that happens at most once in a game.
    """

    event: Event
    whole: EventCounter
    labels: tuple[EventCounter, ...]
    kind: str
    never: tuple[EventCounter, ...]  # the whole, or else the labels, that no game is known to have
    differ: bool  # whether some labels are known to be commoner than others


@dataclass(frozen=True)
class Events:
    """Every event of a game."""

    counted: tuple[EventSummary, ...]
    findings: tuple[Finding, ...]


def count_events(evidence: Evidence) -> Events:
    """Count the events of a match."""
    counted, findings = [], []
    for event, slots in groupby(evidence.match.catalogue.slots, lambda slot: slot.event):
        whole, *labels = slots
        if event in evidence.match.catalogue.inactive_events and not happens(evidence, whole):
            continue
        never = [slot for slot in (labels if happens(evidence, whole) else [whole]) if not happens(evidence, slot)]
        kind = _best_metric_kind(evidence, whole, labels)
        counted.append(
            EventSummary(
                event=event,
                whole=whole,
                labels=tuple(labels),
                kind=kind,
                never=tuple(never),
                differ=_labels_differ(evidence, labels, kind),
            )
        )
        if keys := tuple(f"{slot.key}.ever" for slot in never):
            proved = all(map(evidence.impossible, keys))
            findings.append(Finding("event_never_happens", keys, proved, f"{never[0].key} == 0"))
    return Events(tuple(counted), tuple(findings))


def happens(evidence: Evidence, slot: EventCounter) -> bool:
    """Say whether some game is known to have an event, or one label of it."""
    return evidence.happens(f"{slot.key}.ever")


def _best_metric_kind(evidence: Evidence, whole: EventCounter, labels: list[EventCounter]) -> str:
    differing = any(
        evidence.simulated(f"{slot.key}.rate").value != evidence.simulated(f"{slot.key}.ever").value for slot in labels
    )
    # With one attempt per game, the rate is just the share of games.
    if differing and evidence.is_bernoulli(evidence.metric(f"{whole.key}.rate").index):
        return "rate"
    for slot in labels or [whole]:
        total, ever = (evidence.sample.moments(evidence.metric(f"{slot.key}.{kind}")) for kind in ("per_game", "ever"))
        if total.minimum < 0 or total.maximum > 1 or abs(total.mean - ever.mean) > 1e-12:
            return "per_game"
    return "ever"


def _labels_differ(evidence: Evidence, labels: list[EventCounter], kind: str) -> bool:
    """Return whether the Bonferroni-corrected intervals of some two labels are disjoint."""
    # Of many equal labels one always comes out highest, so their intervals must hold all at once.
    estimates = [evidence.reading(f"{slot.key}.{kind}", DEFAULT_ALPHA / len(labels)).estimate for slot in labels]
    lows = [one.low for one in estimates if one.low is not None]
    highs = [one.high for one in estimates if one.high is not None]
    return bool(lows and highs) and max(lows) > min(highs)
