"""Plays one game in the interpreter, and keeps all that happened in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairgame.authoring.errors import RuleFileError
from fairgame.authoring.parts import Event
from fairgame.bots.matches import Match
from fairgame.native.interpreter.interpreting import Interpreter
from fairgame.native.runtime import games
from fairgame.native.runtime.frame import Frame
from fairgame.native.runtime.primitives import signed
from fairgame.simulation.dealers import Dealer

QUIET_CALLS = ("offer", "playing", "end_turn")


@dataclass(frozen=True)
class Happening:
    """A call of the table. `subject` is a decision, an event with its label, or a die's sides; `seat` is from 0."""

    call: str
    seat: int
    subject: Any = None
    result: Any = None


@dataclass
class Step:
    """The setup (turn 0) or one step, with each field or cell that it changed, before and after."""

    turn: int
    seat: int
    happenings: list[Happening] = field(default_factory=list)
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)


@dataclass
class Story:
    """One game. If a mistake in the rule file stopped it, `error` is that, and the last step is unfinished."""

    game: int
    seed: int
    steps: list[Step] = field(default_factory=list)
    seating: list[int] = field(default_factory=list)  # the player in each seat
    finished: bool = False
    turns: int = 0
    winners: list[int] = field(default_factory=list)
    scores: list[float] | None = None
    error: RuleFileError | None = None


def story(match: Match, seed: int, game: int) -> Story:
    """Return the story of a numbered game."""
    told, dealer = Story(game, seed), Dealer(match, seed, interpret=True)
    frame = dealer.frame

    def watch(call: str, given: dict[str, Any], result: Any) -> None:
        if call not in QUIET_CALLS:
            told.steps[-1].happenings.append(_happening(match, frame, call, given, result))

    try:
        with dealer.interpreting(game, watch) as interpreter:
            games.begin(frame, signed(seed), game)
            steps = 0
            while not frame.begun or games.goes_on(frame):
                told.steps.append(step := Step(frame.turns + frame.begun, frame.seat))
                before = _cells(interpreter)
                if dealer.driver:
                    dealer.driver.settle()
                games.advance(frame)
                steps = games.counted(frame, steps)
                step.changes = {
                    name: (before[name], now) for name, now in _cells(interpreter).items() if now != before[name]
                }
    except RuleFileError as error:
        told.error = error
    told.finished, told.turns = games.is_over(frame) and not told.error, frame.turns
    told.seating = [(seat - frame.shift) % match.seats for seat in range(match.seats)]
    told.winners = [seat for seat in range(match.seats) if frame.winners >> seat & 1]
    told.scores = [frame.scores[seat] for seat in range(match.seats)] if frame.scored else None
    return told


def _cells(interpreter: Interpreter) -> dict[str, Any]:
    cells = {}
    for name, declared in interpreter.layout.fields.items():
        value = getattr(interpreter.state, name)
        if not declared.is_array:
            cells[name] = value
            continue
        for place, cell in zip(np.ndindex(value.shape), value.ravel().tolist(), strict=True):
            axes = [f"seat {place[0] + 1}" if declared.per_seat else place[0], *place[1:]]
            cells[name + "".join(f"[{axis}]" for axis in axes)] = cell
    return cells


def _happening(match: Match, frame: Frame, call: str, given: dict[str, Any], result: Any) -> Happening:
    seat = frame.seat if given.get("seat") is None else int(given["seat"])
    if call.startswith("choose"):
        names = match.layout.option_names[frame.decision]
        option = names[result] if 0 <= result < len(names) else None
        return Happening("choose", frame.asked, match.game.decisions[frame.decision].name, option)
    if call == "note":
        event: Event = given["event"]
        labels = match.catalogue.labels[event.index]
        label = f"[{labels.names[given.get('label', 0) - labels.first]}]" if labels.names else ""
        return Happening(call, seat, event.name + label, given.get("value", True))
    if call == "assign":
        named = match.catalogue.role_labels[given["role"].index]
        return Happening(call, seat, given["role"].name, named.names[int(given["label"]) - named.first])
    if call == "chance":
        return Happening(call, seat, " in ".join(f"{number:g}" for number in given.values()), bool(result))
    return Happening(call, seat, given.get("sides"), given.get("points", result))
