"""Estimates the metrics of a log of plays, with intervals, under the same keys as a game's metrics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float64s
from fairgame.authoring.metrics import DEFAULT_STATISTICS, Metric, expand_wildcards, find_metric, normalize_metric_key
from fairgame.concurrency import cached_property
from fairgame.errors import InputError, suggest
from fairgame.evaluation.evidence import Reading
from fairgame.evaluation.study import Study
from fairgame.logs.cell_parsing import normalize
from fairgame.logs.plays import LoggedRole, Plays, ReadOptions, label_key
from fairgame.logs.reading import read_plays
from fairgame.simulation import samples
from fairgame.stats import intervals
from fairgame.stats.histograms import Histogram
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, Moments

MAX_LABELS = 1000  # a role with more labels is left out, with a warning
MAX_MATCHUP_LABELS = 40  # a role with more labels gets no matchup metrics


class Log:
    """Recorded plays, read through the same methods as `Evidence`. No reading is exact."""

    def __init__(self, plays: Plays) -> None:
        self.plays = plays
        self.name = plays.read_report.file
        self.n, self.seats = plays.wins.shape
        self.draw_key = "loss" if plays.cooperative or self.seats == 1 else "draw"
        self.roles = {name: role for name, role in plays.roles.items() if len(role.labels) <= MAX_LABELS}
        self._labels: dict[str, tuple[LoggedRole, int, int | None]] = {}  # by key: a role, a label and perhaps a rival
        self._estimates: dict[tuple[Metric, float], Estimate] = {}
        self._known = {metric.key: metric for metric in self._metrics()}

    @property
    def warnings(self) -> list[str]:
        """What was assumed in reading the log, and what was left out."""
        return [*self.plays.read_report.assumptions, *self._roles_left_out().values()]

    def _roles_left_out(self) -> dict[str, str]:
        """Return, for each role that has too many labels, a sentence that says so."""
        return {
            name: f'There are no figures by {name}: it has {len(role.labels):,} labels, such as "{role.labels[0]}", '
            f"and the limit is {MAX_LABELS:,}. Group them into fewer."
            for name, role in self.plays.roles.items()
            if len(role.labels) > MAX_LABELS
        }

    @cached_property
    def usual(self) -> list[Metric]:
        """The metrics that are given when none is asked for."""
        metrics = []
        for metric in self._known.values():
            if ".vs[" not in metric.key:
                metrics.append(metric)
            if metric.kind in ("turns", "score"):
                metrics += [self.metric(f"{metric.key}.{spread}") for spread in DEFAULT_STATISTICS]
        return metrics

    def has(self, key: str) -> bool:
        return key in self._known

    def metric(self, key: Metric | str) -> Metric:
        """Return the metric of a key, in any letter case."""
        if isinstance(key, Metric):
            return key
        key = self._canonical(key)
        if metric := find_metric(key, self._known):
            return metric
        hint = suggest(key, [metric.key for metric in self.usual])
        if key.startswith("event.") and key.endswith((".rate", ".lift")):
            hint = " A row has only the sum of an event's notes, so use .per_game or .ever."
        raise InputError(f'{self.name} has no metric "{key}".{hint}')

    def expand(self, key: str) -> list[Metric]:
        """Return the metrics of a key in which `[*]` stands for every label."""
        return [self.metric(one) for one in expand_wildcards(self._canonical(key), self._known)]

    def _canonical(self, key: str) -> str:
        """Return a key as it was typed, with each label's key in place of the label."""
        typed = str(key).strip().lower()
        if self.has(typed):
            return typed
        name = found[1] if (found := re.match(r"win\.([^[]+)\[", typed)) else ""
        if reason := self._roles_left_out().get(name):
            raise InputError(f"{self.name}: {reason}")
        if not (role := self.roles.get(name)):
            return normalize_metric_key(key, label_key)

        def key_of(label: re.Match[str]) -> str:
            index = role.find(label[1])
            return label[0] if index is None or label[1] == "*" else f"[{role.keys[index]}]"

        return re.sub(r"\[(.+?)\](?=\.vs\[|$)", key_of, typed)

    def credited_like(self, other: "Log") -> "Log":
        """Return these plays with each role given the credit for a win that it has in another log."""
        roles = {
            name: replace(role, credit=other.roles.get(name, role).credit) for name, role in self.plays.roles.items()
        }
        return Log(replace(self.plays, roles=roles))

    def key_in(self, other: "Log", metric: Metric) -> str | None:
        """Return the key that a metric has in another log, or None. A label's key depends on the labels beside it."""
        if metric.kind != "win_role":
            key = other.draw_key if metric.kind == "draw" else metric.key
            return key if other.has(key) else None
        name = metric.key.removeprefix("win.").partition("[")[0]
        role, label, _ = self._labels[metric.key]
        if not (theirs := other.roles.get(name)) or (index := theirs.find(role.labels[label])) is None:
            return None
        is_spelt_out = normalize(role.labels[label]) == theirs.keys[index] != label_key(theirs.labels[index])
        is_same = is_spelt_out or role.find(theirs.labels[index]) == label
        return f"win.{name}[{theirs.keys[index]}]" if is_same else None

    def reading(self, key: Metric | str, alpha: float = DEFAULT_ALPHA) -> Reading:
        """Return a metric, with an interval that misses it with chance `alpha`."""
        return Reading(self.metric(key), self.estimate(key, alpha), exact=False)

    def estimate(self, key: Metric | str, alpha: float = DEFAULT_ALPHA) -> Estimate:
        cache_key = self.metric(key), alpha
        if cache_key not in self._estimates:
            self._estimates[cache_key] = self._estimate(*cache_key)
        return self._estimates[cache_key]

    def _estimate(self, metric: Metric, alpha: float) -> Estimate:
        if metric.spread:
            return samples.spread_estimate(metric, Histogram.of(self.values(metric)), self.moments(metric), alpha)
        if metric.kind == "seat_gap":
            if not len(wins := self.plays.wins[self.plays.seated.all(axis=1)]):
                return Estimate()
            covariance = np.atleast_2d(np.cov(wins.T, bias=True))
            return intervals.largest_gap(len(wins), wins.mean(axis=0).tolist(), covariance, alpha)
        if metric.kind == "win_role" and (self._by_label(metric)[1] > 1).any():
            return intervals.ratio(self.moments(metric), alpha)
        return (intervals.bounded_mean if metric.is_share else intervals.mean)(self.moments(metric), alpha)

    def moments(self, key: Metric | str) -> Moments:
        """Return the sample behind a metric that is a mean or a share. Its `n` counts the games that recorded it."""
        metric = self.metric(key)
        if metric.kind != "win_role":
            return Moments.of(self.values(metric), metric.is_share)
        wins, seats = self._by_label(metric)  # a game is the unit, though several of its seats may have the label
        if not len(seats):
            return Moments.of(wins, share=True)
        mean = float(wins.sum() / seats.sum())
        return Moments(len(seats), mean, float(((wins - mean * seats) ** 2).mean() / seats.mean() ** 2), 0.0, 1.0)

    def values(self, key: Metric | str) -> Float64s:
        """Return a metric's observation in each game that recorded it."""
        metric = self.metric(key)
        plays = self.plays
        base = metric.key.removesuffix(f".{metric.spread}")
        match metric.kind:
            case "win_seat":
                return plays.wins[plays.seated[:, metric.index], metric.index]
            case "win_role":
                return np.divide(*self._by_label(metric))
            case "win" | "draw" | "unfinished":
                won = np.asarray(plays.wins.any(axis=1))
                endings = {"win": won, "draw": plays.finished & ~won, "unfinished": ~plays.finished}
                return endings[metric.kind].astype(float)
            case "turns":
                values = plays.lengths[base][plays.finished]
            case "score" if plays.scores is not None:
                values = plays.scores[plays.finished & plays.seated[:, metric.index], metric.index]
            case "score_player" | "win_player":
                role = plays.roles["player"]
                table = plays.wins if metric.is_share else plays.scores
                counted = (plays.finished | metric.is_share)[:, None]
                values = np.asarray(table)[role.held_by(role.labels.index(str(metric.index + 1))) & counted]
            case _:
                values = plays.events[base.rpartition(".")[0]]
        values = values[~np.isnan(values)]
        return (values != 0).astype(float) if metric.kind == "ever" else values

    def wins_and_tries(self, metric: Metric) -> tuple[float, int]:
        """Return the two sums that a share of wins is the ratio of. In a mirror match a label is tried twice."""
        if metric.kind == "win_role":
            wins, tries = self._by_label(metric)
            return float(wins.sum()), round(tries.sum())
        values = self.values(metric)
        return float(values.sum()), len(values)

    def even_share(self, counted: NDArray[np.bool_]) -> float:
        """Return the mean share of the `counted` players, games by seats, if each win were spread over its table."""
        won = self.plays.wins.any(axis=1, keepdims=True)
        return float((won & counted).sum() / max(counted.sum(), 1) / self.seats)

    def even_label_share(self, name: str) -> float:
        """Return what each label of a role would win if none had an edge, in the plays that record the role."""
        role = self.roles[name]
        recorded = np.asarray((role.codes >= 0).any(axis=2))
        if role.credit == "share":
            return self.even_share(recorded)
        if role.credit == "whole":
            return self.even_share(recorded) * self.seats
        sums = [self.wins_and_tries(self.metric(f"win.{name}[{key}]")) for key in role.keys]
        return sum(wins for wins, _ in sums) / sum(tries for _, tries in sums)

    def _by_label(self, metric: Metric) -> tuple[Float64s, Float64s]:
        """Return the wins and the number of the seats (or the one team) with a label, in each game that has one."""
        role, label, rival = self._labels[metric.key]
        has_label = role.held_by(label)
        if rival is not None:
            has_rival = role.held_by(rival)
            has_label &= has_rival.sum(axis=1, keepdims=True) > has_rival  # at another seat
        games = has_label.any(axis=1)
        credit = self.plays.wins if role.credit == "share" else np.sign(self.plays.wins)
        wins, seats = (credit * has_label).sum(axis=1)[games], has_label.sum(axis=1)[games].astype(float)
        return (wins / seats, np.ones(len(seats))) if role.credit == "team" else (wins, seats)

    def _metrics(self) -> list[Metric]:
        """Return every metric that the log supports, and fill `_labels` with those of its roles.

        A role "player" that only numbers the players yields `win.playerN` metrics, and is removed from `roles`.
        """
        plays = self.plays
        seats = range(self.seats if self.plays.seated.any() else 0)
        numbered = "player" in self.roles and set(self.roles["player"].labels) == {str(seat + 1) for seat in seats}
        rotated = range(self.seats if numbered else 0)
        metrics = [Metric(f"win.seat{seat + 1}", "win_seat", seat) for seat in seats]
        metrics += [Metric(f"win.player{place + 1}", "win_player", place) for place in rotated]
        metrics += [Metric("win", "win"), Metric(self.draw_key, "draw"), Metric("unfinished", "unfinished")]
        if seats:
            metrics.append(Metric("seat_gap", "seat_gap"))
        metrics += [Metric(kind, "turns") for kind in plays.lengths]
        if plays.scores is not None:
            metrics += [Metric(f"score.seat{seat + 1}", "score", seat) for seat in seats]
            metrics += [Metric(f"score.player{place + 1}", "score_player", place) for place in rotated]
        if numbered:
            del self.roles["player"]
        for name, role in self.roles.items():
            keys = list(enumerate(role.keys))
            self._labels |= {f"win.{name}[{key}]": (role, label, None) for label, key in keys}
            if len(keys) > MAX_MATCHUP_LABELS:
                continue
            for label, key in keys:
                self._labels |= {f"win.{name}[{key}].vs[{other}]": (role, label, rival) for rival, other in keys}
        metrics += [Metric(key, "win_role") for key in self._labels]
        return metrics + [Metric(f"{key}.{kind}", kind) for key in plays.events for kind in ("per_game", "ever")]


def read_columns(given: Mapping[str, Any] | Sequence[str] | str | None) -> list[tuple[str, str]]:
    """Return pairs of a kind and a header, from a mapping or from texts like `seat=Position`."""
    if isinstance(given, Mapping):
        given = [
            f"{kind}={','.join(map(str, header)) if isinstance(header, list | tuple) else header}"
            for kind, header in given.items()
        ]
    pairs = []
    for text in [given] if isinstance(given, str) else given or ():
        kind, _, header = (part.strip() for part in str(text).partition("="))
        if not kind or not header:
            raise InputError(f'Cannot read --column "{text}". Say what a column is and its header: seat=Position.')
        pairs.append((kind.lower(), header))
    return pairs


def study_read_options(study: Study) -> ReadOptions:
    """Return the options for reading a study's log."""
    return ReadOptions(read_columns(study.columns), study.players, study.title, study.sheet, study.lowest_wins)


def study_log(study: Study) -> Log:
    """Return the log that a study names."""
    return Log(read_plays(study.log, study_read_options(study)))
