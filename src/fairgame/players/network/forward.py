"""The network's forward pass.

The whole network is one table of rows. The input rows are summed and rectified, and one residual hidden layer follows.
A logit or a value is the product of the result with further rows.
"""

from fairgame.arrays import Float32s, Int32s
from fairgame.engine.runtime.primitives import bits_to_float, nth_bit
from fairgame.engine.runtime.rows import (
    WIDTH,
    RowVector,
    filled_row,
    load_row,
    positive_lanes,
    row_sum,
    store_row,
    where_positive,
)
from fairgame.players.network.observation import HIDDEN_BIAS, HIDDEN_ROWS

LOG2_E = 1.4426950408889634
MIN_LOGIT = -30.0  # below the highest. The floor keeps out subnormal floats, which are slow


def sum_rows(table: Float32s, rows: Int32s, start: int, end: int) -> RowVector:
    total = filled_row(0.0)
    for index in range(start, end):
        total = total + load_row(table, rows[index])
    return total


def hidden_layers(table: Float32s, rows: Int32s, start: int, end: int, layers: Float32s, at: int) -> RowVector:
    """Return the last layer: the sum of two rectified layers, which are kept in rows `at` and `at + 1` of `layers`."""
    total = sum_rows(table, rows, start, end)
    first = where_positive(total, total)
    store_row(layers, at, first)
    total = load_row(table, HIDDEN_BIAS)
    live = positive_lanes(first)
    while live:  # about half of the units are 0, and are skipped
        unit = nth_bit(live, 0)
        total = total + load_row(table, HIDDEN_ROWS + unit) * filled_row(layers[at * WIDTH + unit])
        live &= live - 1
    second = where_positive(total, total)
    store_row(layers, at + 1, second)
    return first + second


def write_logits(
    table: Float32s, last: RowVector, heads: Int32s, start: int, rows_each: int, logits: Float32s, at: int, count: int
) -> None:
    """Write the logits of `count` options from `logits[at]`, less the highest of them."""
    highest = -1e30
    for place in range(count):
        first = start + place * rows_each
        logits[at + place] = row_sum(last * sum_rows(table, heads, first, first + rows_each))
        highest = max(highest, logits[at + place])
    for place in range(at, at + count):
        logits[place] = max(logits[place] - highest, MIN_LOGIT)


def exponential(x: float) -> float:
    """Return `e ** x` to about 6 digits, for x from -700 to 0. It needs no C library, and is several times quicker."""
    power = x * LOG2_E
    whole = int(power - 0.5)  # the nearest
    rest = (power - whole) / LOG2_E
    series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest / 720)))))
    return series * bits_to_float((1023 + whole) << 52)
