"""Reads from a solved game the best option in its most visited situations, and the cost of the others."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairgame.arrays import Bools
from fairgame.authoring import values
from fairgame.evaluation.strong_play import BestPlayResult
from fairgame.exact.situations import NodeViewer, Situations, reached_situations
from fairgame.exact.solution import Solution
from fairgame.exact.ties import MIN_SUPPORT_CHANCE, optimal_entries
from fairgame.players.match import Match
from fairgame.simulation.state_labels import LineView

DEFAULT_SHOWN = 12
CANDIDATES_PER_SHOWN = 20  # situations examined for each one that is shown, since some will look alike
MAX_CELLS = 16  # of a longer array, only the cells that differ are named
HISTORY_KEY = "so far in the step"  # the key of the step's history among the fields; no real field has this name
# The table calls that make up that history, each with its verb.
HISTORY_CALLS = {
    "roll": "rolled",
    "dice": "rolled",
    "pick": "picked",
    "draw": "drew",
    "chance": "chance",
    "choose": "chose",
}
MAX_INDIFFERENT = 2  # situations in which every option is as good, where there are others to show
MAX_EXAMPLES = 4  # rarer situations, each added to show an option at its best


@dataclass(frozen=True)
class Option:
    """What an option is `worth` to the seat, its `cost` against the best one, and the chance that it is taken."""

    name: str
    worth: float
    cost: float
    chance: float


@dataclass(frozen=True)
class Choice:
    """A situation in which a seat must choose, with the value of each option.

    `seat` counts from 1, and `times` is the expected visits in a game. `twin` is true if another listed situation looks
    the same and differs only in its history.
    """

    seat: int
    decision: str
    fields: Mapping[str, str]
    times: float
    options: tuple[Option, ...]
    twin: bool = False
    so_far: str = ""  # the history in words

    @property
    def best(self) -> list[Option]:
        return [option for option in self.options if not option.cost]


@dataclass(frozen=True)
class Advice:
    """The most visited `choices`, out of `situations` in all. `coverage` is their share of all visits."""

    expert: BestPlayResult
    choices: tuple[Choice, ...] = ()
    situations: int = 0
    coverage: float = 0.0
    mixed: bool = False  # an equilibrium, in which the odds of the options matter


def advise(expert: BestPlayResult, shown: int = DEFAULT_SHOWN) -> Advice:
    """Return the best choices, in order of how often they come up."""
    solution = expert.solution
    if solution is None or solution.best is None:
        return Advice(expert)
    found = reached_situations(solution)
    order = np.argsort(-found.visits.round(12), kind="stable")[: shown * CANDIDATES_PER_SHOWN]
    order = order[found.visits[order] > 1e-6 * found.visits.max(initial=0.0)]
    is_optimal = optimal_entries(found, solution.best)
    viewer = NodeViewer(solution)
    choices = _merge_alike(
        _drop_needless_history(
            [_describe_situation(solution, viewer, found, is_optimal, place) for place in order.tolist()]
        )
    )
    indifferent = [
        id(choice) for choice in choices if len(choice.best) == len(choice.options) and solution.exploitability is None
    ]
    choices = [
        choice for choice in choices if len(choices) <= shown or id(choice) not in indifferent[MAX_INDIFFERENT:]
    ][:shown]
    named = {(choice.decision, option.name) for choice in choices for option in choice.best}
    examples = [
        _describe_situation(solution, viewer, found, is_optimal, place)
        for place in _example_situations(solution.match, found, named)
    ]
    with_history = {choice.decision for choice in choices if HISTORY_KEY in choice.fields}
    examples = [choice if choice.decision in with_history else _without_history(choice) for choice in examples]
    choices += [choice for choice in examples if {(choice.decision, option.name) for option in choice.best} - named]
    coverage = sum(choice.times for choice in choices) / (float(found.visits.sum()) or 1.0)
    return Advice(
        expert=expert,
        choices=tuple(_keep_differing_fields(choices)),
        situations=len(found.seat),
        coverage=coverage,
        mixed=solution.exploitability is not None,
    )


def _example_situations(match: Match, found: Situations, named: set[tuple[str, str]]) -> list[int]:
    """Return the index of the most visited situation for a few options of best play that are not yet `named`."""
    owner = np.repeat(np.arange(len(found.seat)), np.diff(found.first))
    use = found.visits[owner] * (found.chance > MIN_SUPPORT_CHANCE)
    entries = np.argsort(-use.round(12), kind="stable")[: np.count_nonzero(use > 1e-6)]
    pairs = found.decision[owner[entries]] << 32 | found.option[entries]
    places = []
    for entry in entries[np.sort(np.unique(pairs, return_index=True)[1])].tolist():
        decision = found.decision[owner[entry]]
        if (match.game.decisions[decision].name, match.layout.option_names[decision][found.option[entry]]) not in named:
            places.append(int(owner[entry]))
    return list(dict.fromkeys(places))[:MAX_EXAMPLES]


def _describe_situation(
    solution: Solution, viewer: NodeViewer, found: Situations, is_optimal: Bools, place: int
) -> Choice:
    """Describe one situation: what its seat sees, and what each option is worth."""
    match = solution.match
    seat, decision = int(found.seat[place]), int(found.decision[place])
    entries = range(found.first[place], found.first[place + 1])
    names = match.layout.option_names[decision]
    top = float(found.value[entries.start : entries.stop].max())
    options = [
        Option(names[found.option[k]], worth, 0.0 if is_optimal[k] else top - worth, float(found.chance[k]))
        for k, worth in zip(entries, found.value[entries.start : entries.stop].tolist(), strict=True)
    ]
    views, calls = viewer.view(int(found.node[place]))
    fields = {name: text for view in views for name, text in _line_fields(view, seat)}
    history = [one for one in calls if one.call in HISTORY_CALLS]
    so_far = [
        f"{HISTORY_CALLS[call]} {' and '.join(_format_value(one.result) for one in alike)}"
        for call, alike in itertools.groupby(history, lambda one: one.call)
    ]
    if history:
        fields[HISTORY_KEY] = _format_value([one.result for one in history])
    return Choice(
        seat=seat + 1,
        decision=match.game.decisions[decision].name,
        fields=fields,
        times=float(found.visits[place]),
        options=tuple(options),
        so_far=", ".join(so_far),
    )


def _line_fields(view: LineView, seat: int) -> list[tuple[str, str]]:
    """Return (name, text) pairs for a line of the state. The name of a private line leaves out its seat."""
    line, cells = view.line, view.values
    name = line.name.replace(f"[seat {seat + 1}]", "") if line.field.private else line.name
    if not line.places or (line.by_seat and line.field.private):
        return [(name, _format_value(*cells.values()))]
    if line.is_counts:
        return [(name, f"[{', '.join(f'{place}: {_format_value(count)}' for place, count in cells.items() if count)}]")]
    if len(cells) <= MAX_CELLS:
        return [(name, _format_value(list(cells.values())))]
    return [(f"{name}[{place}]", _format_value(value)) for place, value in cells.items()]


def _drop_needless_history(choices: Sequence[Choice]) -> list[Choice]:
    """Drop the step's history, except in decisions where it bears on what the options cost, as an unstored roll may."""
    plain = list(map(_without_history, choices))
    versions = {
        (
            (one.decision, one.seat, *one.fields.items()),
            *((option.name, round(option.cost, 7)) for option in one.options),
        )
        for one in plain
    }
    unclear = {look[0] for look, count in Counter(version[0] for version in versions).items() if count > 1}
    return [whole if whole.decision in unclear else bare for whole, bare in zip(choices, plain, strict=True)]


def _without_history(choice: Choice) -> Choice:
    return replace(choice, fields={name: text for name, text in choice.fields.items() if name != HISTORY_KEY})


def _format_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_format_value, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else values.to_text(value)


def _merge_alike(choices: Sequence[Choice]) -> list[Choice]:
    """Merge situations that look alike and share their best options, weighted by visits. Sort by visits."""
    groups: dict[object, list[Choice]] = {}
    for choice in choices:
        advice = tuple((option.name, not option.cost) for option in choice.options)
        groups.setdefault((_appearance(choice), advice), []).append(choice)
    merged = []
    for group in groups.values():
        times = [choice.times for choice in group]
        numbers = [[(option.worth, option.cost, option.chance) for option in choice.options] for choice in group]
        means = np.average(numbers, axis=0, weights=times).tolist()
        options = tuple(Option(one.name, *mean) for one, mean in zip(group[0].options, means, strict=True))
        merged.append(replace(group[0], times=sum(times), options=options))
    return sorted(merged, key=lambda choice: -round(choice.times, 12))


def _appearance(choice: Choice) -> object:
    """Return a key that is equal for situations that a reader could not tell apart."""
    return choice.seat, choice.decision, tuple(choice.fields.items()), tuple(option.name for option in choice.options)


def _keep_differing_fields(choices: Sequence[Choice]) -> list[Choice]:
    """Keep only the fields that differ between situations of one decision."""
    kept: dict[str, list[str]] = {}
    for decision in dict.fromkeys(choice.decision for choice in choices):
        own = [choice for choice in choices if choice.decision == decision]
        names = dict.fromkeys(name for choice in own for name in choice.fields)
        kept[decision] = [name for name in names if len({choice.fields.get(name) for choice in own}) > 1]
    looks = [_appearance(choice) for choice in choices]
    return [
        replace(
            choice,
            fields={name: choice.fields[name] for name in kept[choice.decision] if name in choice.fields},
            twin=looks.count(look) > 1,
        )
        for choice, look in zip(choices, looks, strict=True)
    ]
