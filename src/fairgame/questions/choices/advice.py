"""What is the best choice in the most common situations, and what does each other choice cost?"""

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

USUAL_SHOWN = 12
LOOKED_AT = 20  # situations for each one that is shown, since some will look alike
MOST_CELLS = 16  # of a longer array, only the cells that differ are named
SO_FAR = "so far in the step"  # stands among the fields, and no field can have this name
TOLD = ("roll", "pick", "draw", "chance", "choose")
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

    expert: BestPlayResult
    choices: tuple[Choice, ...] = ()
    situations: int = 0
    cover: float = 0.0
    mixed: bool = False  # an equilibrium, in which the odds of the options matter


def advise(expert: BestPlayResult, shown: int = USUAL_SHOWN) -> Advice:
    """Return the best choices, in order of how often they come up."""
    solution = expert.solution
    if solution is None or solution.best is None:
        return Advice(expert)
    found = reached_situations(solution)
    order = np.argsort(-found.visits.round(12), kind="stable")[: shown * LOOKED_AT]
    order = order[found.visits[order] > 1e-6 * found.visits.max(initial=0.0)]
    equal, viewer = optimal_entries(found, solution.best), NodeViewer(solution)
    choices = _merged(_with_needed_past([_choice(solution, viewer, found, equal, place) for place in order.tolist()]))
    idle = [id(one) for one in choices if len(one.best) == len(one.options) and solution.exploitability is None]
    choices = [one for one in choices if len(choices) <= shown or id(one) not in idle[MOST_IDLE:]][:shown]
    named = {(choice.decision, option.name) for choice in choices for option in choice.best}
    examples = [_choice(solution, viewer, found, equal, place) for place in _examples(solution.match, found, named)]
    told = {choice.decision for choice in choices if SO_FAR in choice.fields}
    examples = [one if one.decision in told else _without_past(one) for one in examples]
    choices += [one for one in examples if {(one.decision, option.name) for option in one.best} - named]
    cover = sum(choice.times for choice in choices) / (float(found.visits.sum()) or 1.0)
    return Advice(expert, tuple(_told_apart(choices)), len(found.seat), cover, solution.exploitability is not None)


def _examples(match: Match, found: Situations, named: set[tuple[str, str]]) -> list[int]:
    """Return the commonest situation for each of a few options that best play takes and that are not named yet."""
    owner = np.repeat(np.arange(len(found.seat)), np.diff(found.first))
    use = found.visits[owner] * (found.chance > MIN_SUPPORT_CHANCE)
    entries = np.argsort(-use.round(12), kind="stable")[: np.count_nonzero(use > 1e-6)]
    pairs = found.decision[owner[entries]] << 32 | found.option[entries]
    places = []
    for entry in entries[np.sort(np.unique(pairs, return_index=True)[1])].tolist():
        decision = found.decision[owner[entry]]
        if (match.game.decisions[decision].name, match.layout.option_names[decision][found.option[entry]]) not in named:
            places.append(int(owner[entry]))
    return list(dict.fromkeys(places))[:MOST_EXAMPLES]


def _choice(solution: Solution, viewer: NodeViewer, found: Situations, equal: Bools, place: int) -> Choice:
    match, seat, decision = solution.match, int(found.seat[place]), int(found.decision[place])
    entries, names = range(found.first[place], found.first[place + 1]), match.layout.option_names[decision]
    top = float(found.value[entries.start : entries.stop].max())
    options = [
        Option(names[found.option[k]], worth, 0.0 if equal[k] else top - worth, float(found.chance[k]))
        for k, worth in zip(entries, found.value[entries.start : entries.stop].tolist(), strict=True)
    ]
    sights, happenings = viewer.view(int(found.node[place]))
    fields = {name: text for sight in sights for name, text in _fields(sight, seat)}
    past = [one.result for one in happenings if one.call in TOLD]
    fields |= {SO_FAR: _worded(past)} if past else {}
    return Choice(seat + 1, match.game.decisions[decision].name, fields, float(found.visits[place]), tuple(options))


def _fields(sight: LineView, seat: int) -> list[tuple[str, str]]:
    """Word what a seat sees of a line. A private one is its own, so its name needs no seat."""
    line, cells = sight.line, sight.values
    name = line.name.replace(f"[seat {seat + 1}]", "") if line.field.private else line.name
    if not line.places or (line.by_seat and line.field.private):
        return [(name, _worded(*cells.values()))]
    if line.is_counts:
        return [(name, f"[{', '.join(f'{place}: {_worded(count)}' for place, count in cells.items() if count)}]")]
    if len(cells) <= MOST_CELLS:
        return [(name, _worded(list(cells.values())))]
    return [(f"{name}[{place}]", _worded(value)) for place, value in cells.items()]


def _with_needed_past(choices: Sequence[Choice]) -> list[Choice]:
    """Keep the step's rolls and choices only for decisions whose fields do not say all, as when a roll is in none."""
    plain = list(map(_without_past, choices))
    looks = Counter((one.decision, one.seat, *one.fields.items()) for one in _merged(plain))
    unclear = {look[0] for look, count in looks.items() if count > 1}
    return [whole if whole.decision in unclear else bare for whole, bare in zip(choices, plain, strict=True)]


def _without_past(choice: Choice) -> Choice:
    return replace(choice, fields={name: text for name, text in choice.fields.items() if name != SO_FAR})


def _worded(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_worded, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else values.to_text(value)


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
        names = dict.fromkeys(name for choice in own for name in choice.fields)
        kept[decision] = [name for name in names if len({choice.fields.get(name) for choice in own}) > 1]
    looks = [_look(choice) for choice in choices]
    return [
        replace(
            choice,
            fields={name: choice.fields[name] for name in kept[choice.decision] if name in choice.fields},
            twin=looks.count(look) > 1,
        )
        for choice, look in zip(choices, looks, strict=True)
    ]
