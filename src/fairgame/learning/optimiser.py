"""Takes one step of Adam (Kingma and Ba, 2015) on the weights, and makes the table from them again."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float32s, Int32s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.rows import filled_row, load_row, row_sqrt, store_row
from fairgame.learning.features import Design
from fairgame.players.network.policy import aligned_rows

MOMENTUM = 0.5  # the usual 0.9 makes bluffing cycle
SQUARE_DECAY = 0.999
EPSILON = 1e-2
TINY = 1e-12  # added to every gradient, or idle weights would decay into subnormal floats, which are slow
WARM_UP_STEPS = 50


class Optimiser(NamedTuple):
    """The basis in compressed rows, the weights with their gradient, and Adam's two moments."""

    starts: Int32s
    columns: Int32s
    factors: Float32s
    weights: Float32s
    gradient: Float32s
    mean: Float32s
    square: Float32s


def new_optimiser(design: Design, weights: Float32s) -> Optimiser:
    """Return an optimiser that starts from a copy of these weights."""
    basis = design.basis
    own, gradient, mean, square = (aligned_rows(len(weights)) for _ in range(4))
    own[:] = weights
    return Optimiser(
        basis.indptr.astype(np.int32), basis.indices.astype(np.int32), basis.data, own, gradient, mean, square
    )


def step_size(rate: float, step: int) -> float:
    """Return a learning rate with the warm-up and the bias correction of a step, counted from 1."""
    return rate * min(1.0, step / WARM_UP_STEPS) * math.sqrt(1 - SQUARE_DECAY**step)


def table_of(design: Design, weights: Float32s) -> Float32s:
    """Return the table that some weights make."""
    table = aligned_rows(design.basis.shape[0])
    table[:] = design.basis @ weights
    return table


@Kernel
def gather(optimiser: Optimiser, slopes: Float32s, touched: NDArray[np.uint8]) -> None:
    """Turn some gradients with respect to the table into one with respect to the weights, and clear them.

    `slopes` has a whole table for each batch. They are added in order, so threads change nothing.
    """
    batches, rows = touched.shape
    for row in range(rows):
        total, used = filled_row(0.0), False
        for batch in range(batches):
            if touched[batch, row]:
                total, used = total + load_row(slopes, batch * rows + row), True
                store_row(slopes, batch * rows + row, filled_row(0.0))
                touched[batch, row] = 0
        if used:
            for entry in range(optimiser.starts[row], optimiser.starts[row + 1]):
                column = optimiser.columns[entry]
                added = total * filled_row(optimiser.factors[entry])
                store_row(optimiser.gradient, column, load_row(optimiser.gradient, column) + added)


@Kernel
def climb(optimiser: Optimiser, table: Float32s, rate: float, kept: float) -> None:
    """Climb the gathered gradient, and rebuild the table. `kept` is the part of each weight that survives decay."""
    for row in range(len(optimiser.weights)):
        gradient = load_row(optimiser.gradient, row) + filled_row(TINY)
        mean, square = load_row(optimiser.mean, row), load_row(optimiser.square, row)
        mean = mean + filled_row(1 - MOMENTUM) * (gradient - mean)
        square = square + filled_row(1 - SQUARE_DECAY) * (gradient * gradient - square)
        step = filled_row(rate) * mean / (row_sqrt(square) + filled_row(EPSILON))
        store_row(optimiser.weights, row, load_row(optimiser.weights, row) * filled_row(kept) + step)
        store_row(optimiser.mean, row, mean)
        store_row(optimiser.square, row, square)
        store_row(optimiser.gradient, row, filled_row(0.0))
    for row in range(len(table)):
        total = filled_row(0.0)
        for entry in range(optimiser.starts[row], optimiser.starts[row + 1]):
            total = total + load_row(optimiser.weights, optimiser.columns[entry]) * filled_row(optimiser.factors[entry])
        store_row(table, row, total)
