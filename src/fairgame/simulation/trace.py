"""Plays one game in the interpreter, and keeps all that happened in it."""

import math
from dataclasses import dataclass, field
from typing import Any

from fairgame.authoring.parts import Event
from fairgame.engine.runtime import games
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import signed
from fairgame.errors import RuleFileError
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.state_labels import CellChange, Tabletop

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
    """The setup (turn 0) or one step."""

    turn: int
    seat: int
    happenings: list[Happening] = field(default_factory=list)
    changes: list[CellChange] = field(default_factory=list)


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


class Narrator:
    """Writes down the game in a frame. The interpreter calls `watch` after each call of the table."""

    def __init__(self, match: Match, frame: Frame, seed: int, game: int) -> None:
        match.engine.warn_if_stuck()
        self.match, self.frame, self.story = match, frame, Story(game, seed)
        self.tabletop = Tabletop(match.layout, frame)
        self._before, self._steps = self.tabletop.state(), 0
        games.begin(frame, signed(seed), game)

    @property
    def goes_on(self) -> bool:
        return not self.frame.begun or games.goes_on(self.frame)

    def open_step(self) -> None:
        self.story.steps.append(Step(self.frame.turns + self.frame.begun, self.frame.seat))
        self._before = self.tabletop.state()

    def run_step(self) -> None:
        """Run the open step from its start."""
        self.story.steps[-1].happenings.clear()
        games.advance(self.frame)
        self._steps = games.counted(self.frame, self._steps)
        self.story.steps[-1].changes = self.tabletop.changes(self._before)

    def watch(self, call: str, given: dict[str, Any], result: Any) -> None:
        if call not in QUIET_CALLS:
            self.story.steps[-1].happenings.append(self._happening(call, given, result))

    def ending(self, error: RuleFileError | None = None) -> Story:
        """Return the story, with the game as it stands."""
        told, frame, seats = self.story, self.frame, range(self.match.seats)
        told.error, told.finished, told.turns = error, games.is_over(frame) and not error, frame.turns
        told.seating = [(seat - frame.rotation) % len(seats) for seat in seats]
        told.winners = [seat for seat in seats if frame.winners >> seat & 1]
        told.scores = [frame.scores[seat] for seat in seats] if frame.scored else None
        return told

    def _happening(self, call: str, given: dict[str, Any], result: Any) -> Happening:
        match, frame = self.match, self.frame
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
        if call == "win" and match.game.cooperative:
            return Happening("win_together", frame.seat)
        if call in ("draw", "pick"):
            return Happening(call, seat, None, self.tabletop.label(next(iter(given.values())), result))
        return Happening(call, seat, given.get("sides"), given.get("points", result))


def story(match: Match, seed: int, game: int, most_steps: float = math.inf) -> Story:
    """Return the story of a numbered game, or of its first steps."""
    dealer = Runner(match, seed, interpret=True)
    narrator = Narrator(match, dealer.frame, seed, game)
    try:
        with dealer.interpreting(game, narrator.watch):
            while narrator.goes_on and len(narrator.story.steps) < most_steps:
                narrator.open_step()
                if dealer.driver:
                    dealer.driver.settle()
                narrator.run_step()
    except RuleFileError as error:
        return narrator.ending(error)
    return narrator.ending()
