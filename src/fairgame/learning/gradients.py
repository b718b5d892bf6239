"""Plays a batch of games with the network, and adds up the gradient of policy, value and entropy over its choices.

This is the actor-critic policy gradient with generalised advantage estimation (Schulman and others, 2016). Each batch
is used once, so the layers that were computed in play serve for the backward pass too.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.arrays import Float32s, Float64s, Int32s, Int64s
from fairgame.engine.kernels import Kernel
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.game_loop import is_over
from fairgame.engine.runtime.primitives import nth_bit
from fairgame.engine.runtime.rng import mix64, random_float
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
from fairgame.learning.games import Games, play_one, write_payoffs
from fairgame.learning.survey import score_lead
from fairgame.players.network.forward import MIN_LOGIT, exponential, hidden_layers, sum_rows, write_logits
from fairgame.players.network.observation import (
    HIDDEN_BIAS,
    HIDDEN_ROWS,
    MAX_BOARD_CELLS,
    MAX_GAP_ROWS,
    MAX_LISTED_OPTIONS,
    VALUE_ROWS,
    Encoding,
    head_rows,
    input_rows,
    list_legal,
    read_view,
)

LAMBDA = 0.85  # of GAE. There is no discount
BARRIER = 0.05  # cross-entropy to the uniform policy, as a share of the entropy bonus. It revives dead options
MIN_BLIND_OPTIONS, BLIND_PENALTY = 6, 25.0  # of a decision in which a seat may have blind spots, and on their logits
MAX_CHOICES = 8192  # in a batch. A longer game is learned from in part
MAX_ENTRIES = 1 << 21  # input rows in a batch, and likewise options


class Choice(IntEnum):
    """The columns of a recorded choice. Its rows and options run from those of its own line to those of the next."""

    FIRST_ROW = 0
    FIRST_OPTION = 1
    SEAT = 2
    TAKEN = 3  # the place of the option among the legal ones


class Total(IntEnum):
    """What a batch adds up, besides its gradient."""

    CHOICES = 0
    TURNS = 1
    GAMES = 2
    SQUARED_ADVANTAGES = 3


class Reward(NamedTuple):
    """How a game's result becomes a reward of about unit size."""

    mean: float
    spread: float
    unfinished: float  # the payoff of a game that is cut off
    lead_spread: float  # of a seat's lead in score, or 0 if that is no hint of the result
    own_values_only: int  # whether a choice is judged only by the later values of the same seat
    blind_share: float  # of the games, in which one seat has blind spots


class Tape(NamedTuple):
    """The choices of a batch, with all that the backward pass needs."""

    size: Int64s  # one number: the choices so far
    choices: Int32s  # by choice and `Choice`
    rows: Int32s
    heads: Int32s
    logits: Float32s
    chances: Float32s
    layers: Float32s  # flat, with two rows for each choice
    values: Float32s  # by choice and seat, counted from the one that chooses
    errors: Float32s  # the same: the target of each value less that value. The first is the choice's advantage
    blind: Int64s  # in this game: the seat with blind spots or -1, their seed, and how many options of 256 they hide
    numbers: Int64s  # this and the rest are scratch space
    options: Int32s
    by_seat: Float64s
    unit_slopes: Float32s
    totals: Float64s


class Learner(NamedTuple):
    """A table that plays, with the tape and the gradient of one batch. `touched` marks the rows of `slope` in use."""

    encoding: Encoding
    table: Float32s
    tape: Tape
    slope: Float32s
    touched: NDArray[np.uint8]


def empty_tape(encoding: Encoding, seats: int, max_options: int) -> Tape:
    """Return a tape for one batch. Its arrays are large, but only the part that is used takes memory."""
    rows_each = 1 + encoding.link_rows.shape[1]
    return Tape(
        size=np.zeros(1, np.int64),
        choices=np.zeros((MAX_CHOICES + 2, len(Choice)), np.int32),
        rows=np.zeros(
            MAX_ENTRIES + len(encoding.low) + MAX_LISTED_OPTIONS + MAX_GAP_ROWS + MAX_BOARD_CELLS + 2, np.int32
        ),
        heads=np.zeros((MAX_ENTRIES + max_options) * rows_each, np.int32),
        logits=np.zeros(MAX_ENTRIES + max_options, np.float32),
        chances=np.zeros(MAX_ENTRIES + max_options, np.float32),
        layers=np.zeros(2 * WIDTH * (MAX_CHOICES + 1), np.float32),
        values=np.zeros((MAX_CHOICES + 1, seats), np.float32),
        errors=np.zeros((MAX_CHOICES + 1, seats), np.float32),
        blind=np.full(3, -1, np.int64),
        numbers=np.zeros(len(encoding.quiet), np.int64),
        options=np.zeros(max_options, np.int32),
        by_seat=np.zeros((2, seats)),
        unit_slopes=np.zeros(WIDTH, np.float32),
        totals=np.zeros(len(Total)),
    )


@Kernel
def choose_and_record(t: Frame, learner: Learner) -> None:
    """Draw an option from the policy into `t.advice`, and put the choice on the tape if that has room."""
    encoding, table, tape = learner.encoding, learner.table, learner.tape
    index, count = tape.size[0], t.choices
    first_row, first = int(tape.choices[index, Choice.FIRST_ROW]), int(tape.choices[index, Choice.FIRST_OPTION])
    rows_each = 1 + encoding.link_rows.shape[1]
    read_view(t, encoding.reader, tape.numbers)
    list_legal(t, tape.options)
    end_row = input_rows(t, encoding, tape.numbers, tape.options, tape.rows, first_row)
    last = hidden_layers(table, tape.rows, first_row, end_row, tape.layers, 2 * index)
    head_rows(t, encoding, tape.numbers, tape.options, tape.heads, first * rows_each)
    write_logits(table, last, tape.heads, first * rows_each, rows_each, tape.logits, first, count)
    if t.asked == tape.blind[0]:
        _overlook(t, encoding, tape, first)
    for seat in range(t.players):
        tape.values[index, seat] = row_sum(last * load_row(table, VALUE_ROWS + seat))
    total = 0.0
    for place in range(first, first + count):
        tape.chances[place] = exponential(tape.logits[place])
        total += tape.chances[place]
    point, taken = random_float(t, Source.PLAYER), 0
    for place in range(first, first + count):
        tape.chances[place] *= 1 / total
        point -= tape.chances[place]
        taken += point > 0
    taken = min(taken, count - 1)
    t.advice = tape.options[taken]
    tape.choices[index, Choice.SEAT] = t.asked
    tape.choices[index, Choice.TAKEN] = taken
    tape.choices[index + 1, Choice.FIRST_ROW] = end_row
    tape.choices[index + 1, Choice.FIRST_OPTION] = first + count
    tape.size[0] = index + (index < MAX_CHOICES and max(end_row, first + count) < MAX_ENTRIES)


def _overlook(t: Frame, encoding: Encoding, tape: Tape, first: int) -> None:
    """Make a seat overlook some options all game, as a designer's bot does.

    Players that met only each other would be lost in the positions that such a rival brings about.
    """
    first_option = encoding.first_option[t.decision]
    if encoding.first_option[t.decision + 1] - first_option < MIN_BLIND_OPTIONS:
        return
    highest = -1e30
    for place in range(t.choices):
        if (mix64(tape.blind[1] + first_option + tape.options[place]) & 255) < tape.blind[2]:
            tape.logits[first + place] -= BLIND_PENALTY
        highest = max(highest, tape.logits[first + place])
    for place in range(first, first + t.choices):
        tape.logits[place] = max(tape.logits[place] - highest, MIN_LOGIT)


@Kernel
def play_batch(
    games: Games,
    learner: Learner,
    reward: Reward,
    policy_table: int,
    seed: int,
    first_game: int,
    size: int,
    scale: float,
    entropy: float,
    lead_weight: float,
) -> int:
    """Play whole games until they have `size` choices, and add their gradient to the learner's `slope`.

    Advantages are multiplied by `scale`. Return -1, or the number of a game that failed.
    """
    t, tape = games.frame, learner.tape
    t.policy_table = policy_table
    tape.size[0] = 0
    game, turns = first_game, 0
    while tape.size[0] < size and game < first_game + size:
        first = tape.size[0]
        luck = mix64(seed ^ game)
        tape.blind[0] = ((luck >> 16) & 0xFFFF) % t.players if (luck & 255) < 256 * reward.blind_share else -1
        tape.blind[1], tape.blind[2] = luck >> 8, ((luck >> 8) & 255) * 3 // 4
        if play_one(games, seed, game):
            return game
        _write_rewards(games, reward, lead_weight, tape.by_seat[0])
        estimate_advantages(tape, first, t.players, reward.own_values_only)
        game, turns = game + 1, turns + t.turns
    squares = 0.0
    for index in range(tape.size[0]):
        squares += tape.errors[index, 0] * tape.errors[index, 0]
        add_gradient(learner, index, t.players, scale, entropy)
    tape.totals[Total.CHOICES] = tape.size[0]
    tape.totals[Total.TURNS] = turns
    tape.totals[Total.GAMES] = game - first_game
    tape.totals[Total.SQUARED_ADVANTAGES] = squares
    return -1


def _write_rewards(games: Games, reward: Reward, lead_weight: float, rewards: Float64s) -> None:
    """Write each seat's reward. A lead in score counts too, early in training, since it says more than a win."""
    t = games.frame
    write_payoffs(games, rewards)
    for seat in range(t.players):
        rewards[seat] = ((rewards[seat] if is_over(t) else reward.unfinished) - reward.mean) / reward.spread
        if t.scored and reward.lead_spread:
            lead = score_lead(t, seat, games.no_rivals) / reward.lead_spread
            rewards[seat] += lead_weight * min(max(lead, -4.0), 4.0)


def estimate_advantages(tape: Tape, first: int, seats: int, own_values_only: int) -> None:
    """Fill `errors` for the game whose choices start at `first`, and whose rewards are in `by_seat[0]`.

    With secrets, a rival's view says nothing of a seat's own hand, so only its own later values may judge it.
    """
    later, trace = tape.by_seat[0], tape.by_seat[1]
    for seat in range(seats):
        trace[seat] = 0.0
    for index in range(tape.size[0] - 1, first - 1, -1):
        seat = int(tape.choices[index, Choice.SEAT])
        for offset in range(seats):
            tape.errors[index, offset] = 0.0
            if offset == 0 or not own_values_only:
                trace[seat] = later[seat] - tape.values[index, offset] + LAMBDA * trace[seat]
                later[seat] = tape.values[index, offset]
                tape.errors[index, offset] = trace[seat]
            seat = seat + 1 if seat + 1 < seats else 0


def add_gradient(learner: Learner, index: int, seats: int, scale: float, entropy: float) -> None:
    """Add the gradient of one choice's gain with respect to the table."""
    table, tape = learner.table, learner.tape
    first_layer, second_layer = load_row(tape.layers, 2 * index), load_row(tape.layers, 2 * index + 1)
    last = first_layer + second_layer
    back = _through_logits(learner, index, last, scale * tape.errors[index, 0], entropy)
    for seat in range(seats):
        slope = filled_row(scale * tape.errors[index, seat])
        _add_to_slope(learner, VALUE_ROWS + seat, slope * last)
        back = back + slope * load_row(table, VALUE_ROWS + seat)
    hidden = where_positive(second_layer, back)
    _add_to_slope(learner, HIDDEN_BIAS, hidden)
    store_row(tape.unit_slopes, 0, where_positive(first_layer, back))
    live = positive_lanes(first_layer)
    while live:
        unit = nth_bit(live, 0)
        _add_to_slope(learner, HIDDEN_ROWS + unit, hidden * filled_row(tape.layers[2 * index * WIDTH + unit]))
        tape.unit_slopes[unit] += row_sum(hidden * load_row(table, HIDDEN_ROWS + unit))
        live &= live - 1
    back = load_row(tape.unit_slopes, 0)
    for place in range(tape.choices[index, Choice.FIRST_ROW], tape.choices[index + 1, Choice.FIRST_ROW]):
        _add_to_slope(learner, tape.rows[place], back)


def _through_logits(learner: Learner, index: int, last: RowVector, advantage: float, entropy: float) -> RowVector:
    """Add the gradient of the options' rows, and return that of the last layer."""
    tape, rows_each = learner.tape, 1 + learner.encoding.link_rows.shape[1]
    first, end = int(tape.choices[index, Choice.FIRST_OPTION]), int(tape.choices[index + 1, Choice.FIRST_OPTION])
    taken, mean_logit = first + tape.choices[index, Choice.TAKEN], 0.0
    for place in range(first, end):
        mean_logit += tape.chances[place] * tape.logits[place]
    back, uniform = filled_row(0.0), 1 / (end - first)
    for place in range(first, end):
        chance = tape.chances[place]
        exploring = chance * (mean_logit - tape.logits[place]) + BARRIER * (uniform - chance)
        slope = filled_row(advantage * ((1.0 if place == taken else 0.0) - chance) + entropy * exploring)
        back = back + slope * sum_rows(learner.table, tape.heads, place * rows_each, (place + 1) * rows_each)
        for head in range(place * rows_each, (place + 1) * rows_each):
            _add_to_slope(learner, tape.heads[head], slope * last)
    return back


def _add_to_slope(learner: Learner, row: int, vector: RowVector) -> None:
    store_row(learner.slope, row, load_row(learner.slope, row) + vector)
    learner.touched[row] = 1
