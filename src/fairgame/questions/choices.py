"""What is the best choice in the most common situations, and what does each other choice cost?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairgame.authoring import values
from fairgame.bots.matches import Match
from fairgame.exact.graphs import Flags
from fairgame.exact.situations import Situations, Viewer, situations
from fairgame.exact.solutions import Solution
from fairgame.exact.ties import MIXED, best_entries
from fairgame.questions.experts import Expert

USUAL_SHOWN = 12
LOOKED_AT = 20  # situations for each one that is shown, since some will look alike
MOST_CELLS = 16  # of a longer array, only the cells that differ are named
MOST_IDLE = 2  # situations in which every option is as good, where there are others to show
MOST_EXAMPLES = 4  # rarer situations, each added to show an option at its best


@dataclass(frozen=True)
class Option:
    """What an option is `worth` to the seat, its `cost` against the best one, and the chance that it is taken."""

    name: str
    worth: float
    cost: float
    chance: float


@dataclass(frozen=True)
class Choice:
    """A situation that a `seat` (from 1) meets so many `times` a game. A `twin` differs only in its past."""

    seat: int
    decision: str
    fields: Mapping[str, str]
    times: float
    options: tuple[Option, ...]
    twin: bool = False

    @property
    def best(self) -> list[Option]:
        return [option for option in self.options if not option.cost]


@dataclass(frozen=True)
class Advice:
    """The commonest `choices` out of so many `situations`, which are that part of all choices made: their `cover`."""

    expert: Expert
    choices: tuple[Choice, ...] = ()
    situations: int = 0
    cover: float = 0.0
    mixed: bool = False  # an equilibrium, in which the odds of the options matter


def advise(expert: Expert, shown: int = USUAL_SHOWN) -> Advice:
    """Return the best choices, in order of how often they come up."""
    solution = expert.solution
    if solution is None or solution.best is None:
        return Advice(expert)
    found = situations(solution)
    order = np.argsort(-found.visits.round(12), kind="stable")[: shown * LOOKED_AT]
    order = order[found.visits[order] > 1e-6 * found.visits.max(initial=0.0)]
    equal, viewer = best_entries(found, solution.best), Viewer(solution)
    choices = _merged([_choice(solution, viewer, found, equal, place) for place in order.tolist()])
    idle = [id(one) for one in choices if len(one.best) == len(one.options) and solution.exploitability is None]
    choices = [one for one in choices if len(choices) <= shown or id(one) not in idle[MOST_IDLE:]][:shown]
    named = {(choice.decision, option.name) for choice in choices for option in choice.best}
    examples = [_choice(solution, viewer, found, equal, place) for place in _examples(solution.match, found, named)]
    choices += [one for one in examples if {(one.decision, option.name) for option in one.best} - named]
    cover = sum(choice.times for choice in choices) / (float(found.visits.sum()) or 1.0)
    return Advice(expert, tuple(_told_apart(choices)), len(found.seat), cover, solution.exploitability is not None)


def _examples(match: Match, found: Situations, named: set[tuple[str, str]]) -> list[int]:
    """Return the commonest situation for each of a few options that best play takes and that are not named yet."""
    owner = np.repeat(np.arange(len(found.seat)), np.diff(found.first))
    use = found.visits[owner] * (found.taken > MIXED)
    entries = np.argsort(-use.round(12), kind="stable")[: np.count_nonzero(use > 1e-6)]
    pairs = found.decision[owner[entries]] << 32 | found.option[entries]
    places = []
    for entry in entries[np.sort(np.unique(pairs, return_index=True)[1])].tolist():
        decision = found.decision[owner[entry]]
        if (match.game.decisions[decision].name, match.layout.option_names[decision][found.option[entry]]) not in named:
            places.append(int(owner[entry]))
    return list(dict.fromkeys(places))[:MOST_EXAMPLES]


def _choice(solution: Solution, viewer: Viewer, found: Situations, equal: Flags, place: int) -> Choice:
    match, seat, decision = solution.match, int(found.seat[place]), int(found.decision[place])
    entries, names = range(found.first[place], found.first[place + 1]), match.layout.option_names[decision]
    top = float(found.worth[entries.start : entries.stop].max())
    options = [
        Option(names[found.option[k]], worth, 0.0 if equal[k] else top - worth, float(found.taken[k]))
        for k, worth in zip(entries, found.worth[entries.start : entries.stop].tolist(), strict=True)
    ]
    fields = _seen(match, viewer.view(int(found.node[place])), seat)
    return Choice(seat + 1, match.game.decisions[decision].name, fields, float(found.visits[place]), tuple(options))


def _seen(match: Match, view: Mapping[str, Any], seat: int) -> dict[str, str]:
    """Word each field that a seat can see. Of a private one that is its own row."""
    seen = {}
    for name, field in match.layout.fields.items():
        if field.hidden:
            continue
        value = np.asarray(view[name][seat] if field.private else view[name])
        if not field.is_array:
            seen[name] = _worded(view[name])
        elif value.size <= MOST_CELLS:
            seen[name] = _worded(value.tolist())
        else:
            for place, cell in zip(np.ndindex(value.shape), value.ravel().tolist(), strict=True):
                first = f"seat {place[0] + 1}" if field.per_seat and not field.private else place[0]
                seen[name + "".join(f"[{axis}]" for axis in (first, *place[1:]))] = _worded(cell)
    return seen


def _worded(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_worded, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else values.typed(value)


def _merged(choices: Sequence[Choice]) -> list[Choice]:
    """Join situations that look alike and have the same best options. The commonest comes first."""
    groups: dict[object, list[Choice]] = {}
    for choice in choices:
        advice = tuple((option.name, not option.cost) for option in choice.options)
        groups.setdefault((_look(choice), advice), []).append(choice)
    merged = []
    for group in groups.values():
        times = [choice.times for choice in group]
        numbers = [[(one.worth, one.cost, one.chance) for one in choice.options] for choice in group]
        means = np.average(numbers, axis=0, weights=times).tolist()
        options = tuple(Option(one.name, *mean) for one, mean in zip(group[0].options, means, strict=True))
        merged.append(replace(group[0], times=sum(times), options=options))
    return sorted(merged, key=lambda choice: -round(choice.times, 12))


def _look(choice: Choice) -> object:
    return choice.seat, choice.decision, tuple(choice.fields.items()), tuple(one.name for one in choice.options)


def _told_apart(choices: Sequence[Choice]) -> list[Choice]:
    """Keep only the fields that differ between situations of one decision."""
    kept: dict[str, list[str]] = {}
    for decision in dict.fromkeys(choice.decision for choice in choices):
        own = [choice for choice in choices if choice.decision == decision]
        kept[decision] = [name for name in own[0].fields if len({choice.fields.get(name) for choice in own}) > 1]
    looks = [_look(choice) for choice in choices]
    return [
        replace(
            choice,
            fields={name: choice.fields[name] for name in kept[choice.decision] if name in choice.fields},
            twin=looks.count(look) > 1,
        )
        for choice, look in zip(choices, looks, strict=True)
    ]
