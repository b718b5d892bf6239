"""Refuses a game that cannot be learned, before any training, and warns of a rule file that gives a secret away."""

from typing import Any

import numpy as np

from fairgame.concurrency import silenced
from fairgame.engine.runtime import game_loop
from fairgame.engine.runtime.frame import Mode
from fairgame.errors import CannotLearn, at_line
from fairgame.learning.games import too_slow
from fairgame.learning.view import lay_out_view
from fairgame.players.kinds import RANDOM
from fairgame.players.match import Match
from fairgame.players.network.observation import MAX_NUMBERS, MAX_OPTIONS, Extra
from fairgame.simulation.cost_model import turn_cost
from fairgame.simulation.self_check import verify

MAX_WEIGHTS = 150_000  # rows of 64, whose update then takes far longer than a round of play
WATCHED_WORK = 100_000  # of the interpreter, in looking for shuffles


def check_learnable(match: Match) -> None:
    """Raise `CannotLearn` unless a match's game runs as machine code and fits the network."""
    at_random = match.replace(play=RANDOM, rotate=False)
    if not verify(at_random):
        obstacle = at_random.engine.obstacle
        error = too_slow(match, f"it runs in the interpreter{f', because {obstacle.reason}' if obstacle else ''}")
        raise CannotLearn(at_line(obstacle.file, obstacle.line, str(error))) if obstacle and obstacle.line else error
    options = max(map(len, match.layout.option_names), default=0)
    if options > MAX_OPTIONS:
        raise too_large(
            match, f"a decision has {options:,} options, and the most is {MAX_OPTIONS}. Split it into two choices"
        )
    fields = match.layout.fields.values()
    cells = sum(
        match.layout.initial_values[field.name].size for field in fields if not field.hidden and not field.private
    )
    if cells > MAX_NUMBERS or (cells := lay_out_view(match.layout)[0].size + Extra.END) > MAX_NUMBERS:
        raise too_large(match, f"a seat sees {cells:,} numbers, and the most is {MAX_NUMBERS:,}. Try smaller rules")


def too_large(match: Match, reason: str) -> CannotLearn:
    return CannotLearn(f"{match.game.name} is too large to learn: {reason}.")


def warn_of_open_shuffles(match: Match) -> None:
    """Warn if the opening of a game shuffles a field that a seat can see."""
    at_random = match.replace(play=RANDOM, rotate=False)
    layout = at_random.layout
    frame = layout.frame(at_random.seat_configs, Mode.PLAIN)
    visible = [name for name, field in layout.fields.items() if field.is_array and not (field.hidden or field.scratch)]

    def watch(call: str, arguments: dict[str, Any], _result: object) -> None:
        if call != "shuffle":
            return
        for name in visible:
            if np.shares_memory(np.asarray(arguments["array"]), layout.cells(frame.area, name)):
                match.program.warn_once(
                    f'"{name}" is shuffled but not hidden, so learned can read its order. If players cannot,'
                    " declare it with hidden=True."
                )

    at_random.engine.interpreter(frame, watch)
    game_loop.begin(frame, 0, 0)
    with silenced():
        game_loop.advance(frame)
        for _ in range(int(WATCHED_WORK / turn_cost(at_random)) + 1):
            if game_loop.is_running(frame):
                game_loop.advance(frame)
                frame.turns += frame.turn_ended
