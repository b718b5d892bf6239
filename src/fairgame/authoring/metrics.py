"""The metrics that a game has under one set of rules, and their keys."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairgame.arrays import Bools, Int64s
from fairgame.authoring.game import Game
from fairgame.authoring.parts import Event, Labels, read_labels, snake_case
from fairgame.authoring.rules import Rules
from fairgame.errors import InputError, suggest

SPREADS = ("median", "p95", "sd", "min", "max")
SHARES = ("win_seat", "win_player", "win", "draw", "unfinished", "seat_gap", "ever", "win_role", "lift")
USUAL_MATCHUPS = 40  # a role with more labels has its matchups only on request
_SPREAD = re.compile(r"(.+?)\.(median|sd|min|max|p(?:100|\d{1,2}(?:\.\d+)?))")


@dataclass(frozen=True)
class Slot:
    """One counter: an event as a whole, or one label of it."""

    event: Event
    key: str
    label: str | None = None


@dataclass(frozen=True)
class RoleCell:
    """The seats with one label of a role: all, those with another seat of the label `against`, or one `seat`."""

    role: int
    label: int
    against: int | None = None
    seat: int | None = None

    def counted(self, roles: Int64s, seats: int) -> Bools:
        """Return which seats count, for each row of all roles' labels. They start at 1, and 0 is no label."""
        labels = roles[:, self.role * seats : (self.role + 1) * seats]
        counted = labels == self.label + 1
        if self.against is not None:
            rivals = labels == self.against + 1
            counted &= rivals.sum(axis=1, keepdims=True) > rivals
        return counted if self.seat is None else counted & (np.arange(seats) == self.seat)


@dataclass(frozen=True)
class Metric:
    """What a key means. `index` is a seat, player, slot or role cell; `spread` is like `median`, `p95` or `sd`."""

    key: str
    kind: str
    index: int = 0
    spread: str | None = None

    @property
    def is_share(self) -> bool:
        return self.kind in SHARES

    @property
    def quantile(self) -> float | None:
        """The share of games at or below this metric, if it is a percentile."""
        if self.spread == "median":
            return 0.5
        return float(self.spread[1:]) / 100 if self.spread and self.spread[0] == "p" else None


class Catalogue:
    """Every metric of a game under one set of rules."""

    def __init__(self, game: Game, rules: Rules, rotate: bool = False) -> None:
        self.game, self.players, self.rotate = game, rules.players, rotate
        self.draw_key = "loss" if game.cooperative or rules.players == 1 else "draw"
        self.labels: list[Labels] = [read_labels(event.labels, rules, event.name) for event in game.events]
        self.dormant = [event for event in game.events if not event.belongs(rules)]  # parts of other rules
        self.role_labels: list[Labels] = [role.read_labels(rules) for role in game.roles]
        self.slots: list[Slot] = []
        for event, labels in zip(game.events, self.labels, strict=True):
            key = f"event.{snake_case(event.name)}"
            self.slots.append(Slot(event, key))
            self.slots += [Slot(event, f"{key}[{k}]", name) for k, name in zip(labels.keys, labels.names, strict=True)]

    @cached_property
    def role_cells(self) -> dict[str, RoleCell]:
        """The cells by key. Each label has one for all its seats, then one against each label, then one a seat."""
        cells = {}
        for role, labels in zip(self.game.roles, self.role_labels, strict=True):
            keys = labels.keys
            for label, name in enumerate(keys):
                key = f"win.{snake_case(role.name)}[{name}]"
                cells[key] = RoleCell(role.index, label)
                cells |= {f"{key}.vs[{other}]": RoleCell(role.index, label, at) for at, other in enumerate(keys)}
                cells |= {f"{key}.seat{at + 1}": RoleCell(role.index, label, seat=at) for at in range(self.players)}
        return cells

    @cached_property
    def _known(self) -> dict[str, Metric]:
        seats = range(self.players)
        metrics = [
            *(Metric(f"win.seat{seat + 1}", "win_seat", seat) for seat in seats),
            *(Metric(f"win.player{seat + 1}", "win_player", seat) for seat in seats if self.rotate),
            Metric("win", "win"),
            Metric(self.draw_key, "draw"),
            Metric("unfinished", "unfinished"),
            Metric("seat_gap", "seat_gap"),
            *(Metric(key, "win_role", index) for index, key in enumerate(self.role_cells)),
            Metric("turns", "turns"),
            *(Metric(f"score.seat{seat + 1}", "score", seat) for seat in seats),
            *(Metric(f"score.player{seat + 1}", "score_player", seat) for seat in seats if self.rotate),
        ]
        for index, slot in enumerate(self.slots):
            metrics += [Metric(f"{slot.key}.{kind}", kind, index) for kind in ("per_game", "ever", "rate", "lift")]
        return {metric.key: metric for metric in metrics}

    def usual(self, scored: bool, lifts: bool = False) -> list[Metric]:
        """Return the metrics that are given when none is asked for. Only a simulation has `lifts`."""
        metrics = []
        for metric in self._known.values():
            if self._is_usual(metric, scored, lifts):
                metrics.append(metric)
                if metric.kind in ("turns", "score"):
                    metrics += [self.find(f"{metric.key}.{spread}") for spread in SPREADS]
        return metrics

    def _is_usual(self, metric: Metric, scored: bool, lifts: bool) -> bool:
        if metric.kind == "win_role":
            cell = self.role_cells[metric.key]
            few = self.players > 1 and len(self.role_labels[cell.role].names) <= USUAL_MATCHUPS
            return cell.seat is None and (cell.against is None or few)
        return lifts if metric.kind == "lift" else scored or not metric.kind.startswith("score")

    def find(self, key: str) -> Metric:
        """Return the metric of a key, in any letter case."""
        key = tidy(key)
        if metric := look_up(key, self._known):
            return metric
        hint = suggest(key, [metric.key for metric in self.usual(scored=True, lifts=True)])
        if any(known.startswith(f"{key}[") for known in self._known):
            hint = f' Name a label, or all of them: "{key}[*]".'
        if key in ("draw", "loss"):
            hint = f' Here a game with no winner is a "{self.draw_key}".'
        raise InputError(f'{self.game.name} has no metric "{key}".{hint}')

    def expand(self, key: str) -> list[Metric]:
        """Return the metrics of a key in which `[*]` stands for every label."""
        return [self.find(one) for one in unstarred(tidy(key), self._known)]


def tidy(key: str, label_key: Callable[[str], str] = snake_case) -> str:
    """Return a key as it is stored, from a key as it was typed."""
    return re.sub(r"\[([^]*]+)\]", lambda label: f"[{label_key(label[1])}]", str(key).strip().lower())


def look_up(key: str, known: Mapping[str, Metric]) -> Metric | None:
    """Return the metric of a tidy key: a known one, or a spread of one."""
    if key in known:
        return known[key]
    spread = _SPREAD.fullmatch(key)
    if spread and (base := known.get(spread[1])) and base.kind in ("turns", "score", "per_game"):
        return replace(base, key=key, spread=spread[2])
    return None


def unstarred(key: str, known: Mapping[str, Metric]) -> list[str]:
    """Return the keys that a tidy key stands for, with each label in place of each `[*]`."""
    head, star, tail = key.partition("[*]")
    if not star:
        return [key]
    starts = dict.fromkeys(one[: one.index("]", len(head)) + 1] for one in known if one.startswith(f"{head}["))
    if not starts:
        labelled = {one.partition("[")[0] for one in known if "[" in one}
        raise InputError(f'"{head}" has no labels for [*] to stand for.{suggest(head, sorted(labelled))}')
    return [one for start in starts for one in unstarred(start + tail, known)]
