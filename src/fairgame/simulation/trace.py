"""Records the trace of one game in the interpreter: each call of the table, and each change to the state."""

import math
from dataclasses import dataclass, field
from typing import Any

from fairgame.authoring.parts import Event
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import wrap_int64
from fairgame.errors import RuleFileError
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.state_labels import CellChange, LabelledState

UNRECORDED_CALLS = ("offer", "playing", "end_turn")


@dataclass(frozen=True)
class TableCall:
    """One call that the rule file made of the table, with its result."""

    call: str
    seat: int  # from 0
    subject: Any = None  # a decision, a role, an event with its label, the odds of a chance, or a die's sides
    result: Any = None


@dataclass
class Step:
    """The trace of one step, or of the setup, which is turn 0."""

    turn: int
    seat: int
    happenings: list[TableCall] = field(default_factory=list)
    changes: list[CellChange] = field(default_factory=list)


@dataclass
class Trace:
    """The trace of one game. If a fault in the rules stopped it, `error` is set and the last step is unfinished."""

    game: int
    seed: int
    steps: list[Step] = field(default_factory=list)
    seating: list[int] = field(default_factory=list)  # the player in each seat
    finished: bool = False
    turns: int = 0
    winners: list[int] = field(default_factory=list)
    scores: list[float] | None = None
    error: RuleFileError | None = None


class Tracer:
    """Starts a numbered game in a frame, and records its trace. The frame's interpreter must be given `watch`."""

    def __init__(self, match: Match, frame: Frame, seed: int, game: int) -> None:
        match.engine.warn_if_stuck()
        self.match = match
        self.frame = frame
        self.trace = Trace(game, seed)
        self.labelled_state = LabelledState(match.layout, frame)
        self._before = self.labelled_state.state()
        self._steps_in_turn = 0
        game_loop.begin(frame, wrap_int64(seed), game)

    @property
    def goes_on(self) -> bool:
        """Whether the setup or another step is still to run."""
        return not self.frame.begun or game_loop.is_running(self.frame)

    def open_step(self) -> None:
        """Begin the record of the next step."""
        self.trace.steps.append(Step(self.frame.turns + self.frame.begun, self.frame.seat))
        self._before = self.labelled_state.state()

    def run_step(self) -> None:
        """Run the current step from its start. If an earlier run of it halted, that run's record is replaced."""
        self.trace.steps[-1].happenings.clear()
        game_loop.advance(self.frame)
        self._steps_in_turn = game_loop.count_step(self.frame, self._steps_in_turn)
        self.trace.steps[-1].changes = self.labelled_state.changes(self._before)

    def watch(self, call: str, arguments: dict[str, Any], result: Any) -> None:
        """Record a call of the table, after it has returned."""
        if call == "rewind":
            self.trace.steps[-1].happenings.clear()
        elif call not in UNRECORDED_CALLS:
            self.trace.steps[-1].happenings.append(self._happening(call, arguments, result))

    def finish(self, error: RuleFileError | None = None) -> Trace:
        """Return the trace, with the result of the game as it stands."""
        trace, frame = self.trace, self.frame
        seats = range(self.match.seats)
        trace.error = error
        trace.finished = game_loop.is_over(frame) and not error
        trace.turns = frame.turns
        trace.seating = [(seat - frame.rotation) % len(seats) for seat in seats]
        trace.winners = [seat for seat in seats if frame.winners >> seat & 1]
        trace.scores = [frame.scores[seat] for seat in seats] if frame.scored else None
        return trace

    def _happening(self, call: str, arguments: dict[str, Any], result: Any) -> TableCall:
        """Return the record of a call, with its numbers turned into the rule file's names."""
        match, frame = self.match, self.frame
        seat = frame.seat if arguments.get("seat") is None else int(arguments["seat"])
        if call.startswith("choose"):
            names = match.layout.option_names[frame.decision]
            option = names[result] if 0 <= result < len(names) else None
            return TableCall("choose", frame.asked, match.game.decisions[frame.decision].name, option)
        if call == "note":
            event: Event = arguments["event"]
            labels = match.catalogue.labels[event.index]
            label = f"[{labels.names[arguments.get('label', 0) - labels.first]}]" if labels.names else ""
            return TableCall(call, seat, event.name + label, arguments.get("value", True))
        if call == "assign":
            labels = match.catalogue.role_labels[arguments["role"].index]
            return TableCall(call, seat, arguments["role"].name, labels.names[int(arguments["label"]) - labels.first])
        if call == "chance":
            return TableCall(call, seat, " in ".join(f"{number:g}" for number in arguments.values()), bool(result))
        if call == "win" and match.game.cooperative:
            return TableCall("win_together", frame.seat)
        if call == "dice":
            return TableCall(call, seat, None, result.tolist())
        if call in ("draw", "pick"):
            return TableCall(call, seat, None, self.labelled_state.label(next(iter(arguments.values())), result))
        return TableCall(call, seat, arguments.get("sides"), arguments.get("points", result))


def trace_game(match: Match, seed: int, game: int, most_steps: float = math.inf) -> Trace:
    """Play a numbered game and return its trace, or that of its first steps. A fault is recorded, and not raised."""
    runner = Runner(match, seed, interpret=True)
    narrator = Tracer(match, runner.frame, seed, game)
    try:
        with runner.interpreting(game, narrator.watch):
            while narrator.goes_on and len(narrator.trace.steps) < most_steps:
                narrator.open_step()
                if runner.driver:
                    runner.driver.script_next_step()
                narrator.run_step()
    except RuleFileError as error:
        return narrator.finish(error)
    return narrator.finish()
