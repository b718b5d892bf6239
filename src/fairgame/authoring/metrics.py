"""Lists the metrics that a game has under one set of rules, and parses their keys."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fairgame.arrays import Bools, Int64s
from fairgame.authoring.game import Game
from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.parts import Event, Labels, read_labels
from fairgame.authoring.rules import Rules
from fairgame.concurrency import cached_property
from fairgame.errors import InputError, suggest

DEFAULT_STATISTICS = (
    "median",
    "p95",
    "sd",
    "min",
    "max",
)  # the statistics of turns and scores that are given by default
# The kinds of metric whose value is a proportion, or a difference of two.
SHARE_KINDS = ("win_seat", "win_player", "win", "draw", "unfinished", "seat_gap", "ever", "win_role", "lift")
MAX_MATCHUP_LABELS = 40  # a role with more labels has its matchups only on request
_SPREAD_KEY = re.compile(r"(.+?)\.(median|sd|min|max|p(?:100|\d{1,2}(?:\.\d+)?))")


@dataclass(frozen=True)
class EventCounter:
    """One event counter: for an event as a whole, or for one label of it."""

    event: Event
    key: str
    label: str | None = None


@dataclass(frozen=True)
class RoleCell:
    """A group of seats whose wins are counted together: those that have one label of a role.

    `against` narrows it to games in which another seat has that label, and `seat` to one seat.
    """

    role: int
    label: int
    against: int | None = None
    seat: int | None = None

    def seat_mask(self, roles: Int64s, seats: int) -> Bools:
        """Return a mask, games by seats, of the seats in this group.

        `roles` has a row for each game, and a column for each role and seat. It holds the label plus 1, or 0 for none.
        """
        labels = roles[:, self.role * seats : (self.role + 1) * seats]
        counted = labels == self.label + 1
        if self.against is not None:
            rivals = labels == self.against + 1
            # Some seat other than this one has the rival label.
            counted &= rivals.sum(axis=1, keepdims=True) > rivals
        return counted if self.seat is None else counted & (np.arange(seats) == self.seat)


@dataclass(frozen=True)
class Metric:
    """A parsed metric key.

    `index` is a seat, a player, a slot or a role cell, as `kind` requires. `spread` names a statistic other than the
    mean, such as `median`, `p95` or `sd`.
    """

    key: str
    kind: str
    index: int = 0
    spread: str | None = None

    @property
    def is_share(self) -> bool:
        return self.kind in SHARE_KINDS

    @property
    def quantile(self) -> float | None:
        """The share of games at or below this metric, if it is a percentile."""
        if self.spread == "median":
            return 0.5
        return float(self.spread[1:]) / 100 if self.spread and self.spread[0] == "p" else None


class Catalogue:
    """Every metric of a game under one set of rules."""

    def __init__(self, game: Game, rules: Rules, rotate: bool = False) -> None:
        self.game = game
        self.players = rules.players
        self.rotate = rotate  # whether players change seats, and so have metrics of their own
        self.draw_key = "loss" if game.cooperative or rules.players == 1 else "draw"
        self.labels: list[Labels] = [read_labels(event.labels, rules, event.name) for event in game.events]
        # Events whose `when` is false under these rules.
        self.inactive_events = [event for event in game.events if not event.belongs(rules)]
        self.role_labels: list[Labels] = [role.read_labels(rules) for role in game.roles]
        self.slots: list[EventCounter] = []
        for event, labels in zip(game.events, self.labels, strict=True):
            key = f"event.{snake_case(event.name)}"
            self.slots.append(EventCounter(event, key))
            for label_key, label in zip(labels.keys, labels.names, strict=True):
                self.slots.append(EventCounter(event, f"{key}[{label_key}]", label))

    @cached_property
    def role_cells(self) -> dict[str, RoleCell]:
        """The role cells by key. Each label has one overall, then one against each label, then one for each seat."""
        cells = {}
        for role, labels in zip(self.game.roles, self.role_labels, strict=True):
            keys = labels.keys
            for label, name in enumerate(keys):
                key = f"win.{snake_case(role.name)}[{name}]"
                cells[key] = RoleCell(role.index, label)
                for rival, rival_name in enumerate(keys):
                    cells[f"{key}.vs[{rival_name}]"] = RoleCell(role.index, label, against=rival)
                for seat in range(self.players):
                    cells[f"{key}.seat{seat + 1}"] = RoleCell(role.index, label, seat=seat)
        return cells

    @cached_property
    def _by_key(self) -> dict[str, Metric]:
        seats = range(self.players)
        players = seats if self.rotate else range(0)
        metrics = [
            *(Metric(f"win.seat{seat + 1}", "win_seat", seat) for seat in seats),
            *(Metric(f"win.player{player + 1}", "win_player", player) for player in players),
            Metric("win", "win"),
            Metric(self.draw_key, "draw"),
            Metric("unfinished", "unfinished"),
            Metric("seat_gap", "seat_gap"),
            *(Metric(key, "win_role", index) for index, key in enumerate(self.role_cells)),
            Metric("turns", "turns"),
            *(Metric(f"score.seat{seat + 1}", "score", seat) for seat in seats),
            *(Metric(f"score.player{player + 1}", "score_player", player) for player in players),
        ]
        for index, slot in enumerate(self.slots):
            metrics += [Metric(f"{slot.key}.{kind}", kind, index) for kind in ("per_game", "ever", "rate", "lift")]
        return {metric.key: metric for metric in metrics}

    def default_metrics(self, scored: bool, lifts: bool = False) -> list[Metric]:
        """Return the default metrics. `scored` adds scores, and `lifts` adds lifts, which need a simulation."""
        metrics = []
        for metric in self._by_key.values():
            if self._is_usual(metric, scored, lifts):
                metrics.append(metric)
                if metric.kind in ("turns", "score"):
                    metrics += [self.find(f"{metric.key}.{spread}") for spread in DEFAULT_STATISTICS]
        return metrics

    def _is_usual(self, metric: Metric, scored: bool, lifts: bool) -> bool:
        if metric.kind == "win_role":
            cell = self.role_cells[metric.key]
            lists_matchups = self.players > 1 and len(self.role_labels[cell.role].names) <= MAX_MATCHUP_LABELS
            return cell.seat is None and (cell.against is None or lists_matchups)
        if metric.kind == "lift":
            return lifts
        return scored or not metric.kind.startswith("score")

    def find(self, key: str) -> Metric:
        """Return the metric of a key in any letter case, or raise with a suggestion."""
        key = self.normalize(key)
        if metric := find_metric(key, self._by_key):
            return metric
        hint = suggest(key, [metric.key for metric in self.default_metrics(scored=True, lifts=True)])
        if any(known.startswith(f"{key}[") for known in self._by_key):
            hint = f' Name a label, or all of them: "{key}[*]".'
        if key in ("draw", "loss"):
            hint = f' Here a game with no winner is a "{self.draw_key}".'
        raise InputError(f'{self.game.name} has no metric "{key}".{hint}')

    def expand(self, key: str) -> list[Metric]:
        """Return the metrics of a key in which `[*]` stands for every label."""
        return [self.find(expanded) for expanded in expand_wildcards(self.normalize(key), self._by_key)]

    def normalize(self, key: str) -> str:
        """Return the canonical form of a key as it was typed, with the keys that its event or role gives its labels."""
        labels = self._labels_by_owner.get(str(key).strip().lower().partition("[")[0])
        return normalize_metric_key(key, labels.index.key_of if labels else snake_case)

    @cached_property
    def _labels_by_owner(self) -> dict[str, Labels]:
        events = [f"event.{snake_case(event.name)}" for event in self.game.events]
        roles = [f"win.{snake_case(role.name)}" for role in self.game.roles]
        return dict(zip(events + roles, self.labels + self.role_labels, strict=True))


def normalize_metric_key(key: str, label_key: Callable[[str], str] = snake_case) -> str:
    """Return the canonical form of a key as it was typed: in lower case, with `label_key` applied to each label."""
    return re.sub(r"\[([^]*]+)\]", lambda label: f"[{label_key(label[1])}]", str(key).strip().lower())


def find_metric(key: str, known: Mapping[str, Metric]) -> Metric | None:
    """Return the metric of a canonical key, which may add a statistic such as `.p95` to a known key, or None."""
    if key in known:
        return known[key]
    spread = _SPREAD_KEY.fullmatch(key)
    if spread and (base := known.get(spread[1])) and base.kind in ("turns", "score", "per_game"):
        return replace(base, key=key, spread=spread[2])
    return None


def expand_wildcards(key: str, known: Mapping[str, Metric]) -> list[str]:
    """Return the keys that a canonical key expands to, with each label in place of each `[*]`."""
    head, star, tail = key.partition("[*]")
    if not star:
        return [key]
    prefixes = dict.fromkeys(
        other[: other.index("]", len(head)) + 1] for other in known if other.startswith(f"{head}[")
    )
    if not prefixes:
        labelled = {other.partition("[")[0] for other in known if "[" in other}
        raise InputError(f'"{head}" has no labels for [*] to stand for.{suggest(head, sorted(labelled))}')
    return [expanded for prefix in prefixes for expanded in expand_wildcards(prefix + tail, known)]
