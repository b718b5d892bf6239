"""How often does each event happen, and does one never?"""

from dataclasses import dataclass
from itertools import groupby

from fairgame.authoring.metrics import Slot
from fairgame.authoring.parts import Event
from fairgame.questions.evidence import Evidence
from fairgame.questions.findings import Finding
from fairgame.simulation.tallies import Sum


@dataclass(frozen=True)
class Counted:
    """An event and its labels. `kind` is the metric that tells most about it: `rate`, `ever` or `per_game`.

    A `rate` is a chance a try. `ever` is for what happens once in a game at most.
    """

    event: Event
    whole: Slot
    labels: tuple[Slot, ...]
    kind: str
    never: tuple[Slot, ...]  # the whole, or else the labels, that no game is known to have


@dataclass(frozen=True)
class Events:
    """Every event of a game."""

    counted: tuple[Counted, ...]
    findings: tuple[Finding, ...]


def count_events(evidence: Evidence) -> Events:
    """Count the events of a match."""
    counted, findings = [], []
    for event, slots in groupby(evidence.match.catalogue.slots, lambda slot: slot.event):
        whole, *labels = slots
        never = [slot for slot in (labels if happens(evidence, whole) else [whole]) if not happens(evidence, slot)]
        counted.append(Counted(event, whole, tuple(labels), _kind(evidence, whole, labels), tuple(never)))
        if keys := tuple(f"{slot.key}.ever" for slot in never):
            proved = all(map(evidence.impossible, keys))
            findings.append(Finding("event_never_happens", keys, proved, f"{never[0].key} == 0"))
    return Events(tuple(counted), tuple(findings))


def happens(evidence: Evidence, slot: Slot) -> bool:
    """Say whether some game is known to have an event, or one label of it."""
    return evidence.happens(f"{slot.key}.ever")


def is_a_try(evidence: Evidence, slot: Slot) -> bool:
    """Say whether a slot's notes look like hits and misses, so that its rate is a chance."""
    metric = evidence.metric(f"{slot.key}.rate")
    n, rate, _, least, most = evidence.sample.moments(metric)
    total = float(evidence.sample.tally.sums.slots[Sum.X, metric.index])
    return n > 0 and (least, most) == (0, 1) and rate < 1 and total == round(total)


def _kind(evidence: Evidence, whole: Slot, labels: list[Slot]) -> str:
    if is_a_try(evidence, whole):
        return "rate"
    for slot in labels or [whole]:
        total, ever = (evidence.sample.moments(evidence.metric(f"{slot.key}.{kind}")) for kind in ("per_game", "ever"))
        if total.least < 0 or total.most > 1 or abs(total.mean - ever.mean) > 1e-12:
            return "per_game"
    return "ever"
