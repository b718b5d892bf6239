"""Trains `learned` afresh and times it, for the comparisons that need that."""

from unittest import mock

import numpy as np

from benchmarks.measuring import wall_seconds
from fairgame.learning import trainer
from fairgame.questions.subject import read_subject


def timed_training(game: object, effort: float, seed: int, threads: int | None = None) -> tuple[float, np.ndarray]:
    """Return the seconds by the clock on the wall, and the weights. The player is left in the cache."""
    match = read_subject(game, {"threads": threads}).match
    trainer.trained_player(match, 0.001, seed)  # compiles, which is left out
    with mock.patch.object(trainer, "load_bytes", return_value=None):
        seconds = wall_seconds(lambda: trainer.trained_player(match, effort, seed))
    return seconds, trainer.trained_player(match, effort, seed).checkpoints[-1].weights
