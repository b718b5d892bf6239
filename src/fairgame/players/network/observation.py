"""Reads what a seat may know at a choice as a list of numbers, and turns those into rows of the network's table.

The numbers are the seat's view of the state, with rows by seat turned so that its own comes first, and then the
`Extra` ones. Each number that is not at its usual value picks one row, so a sparse view is cheap.
"""

from enum import IntEnum
from typing import NamedTuple

from fairgame.arrays import Int32s, Int64s
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.primitives import bits_to_float, nth_bit
from fairgame.engine.runtime.rows import WIDTH
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH

MAX_NUMBERS = 3000  # in a view. With the next four, the rows of a choice fit a kernel's stack buffers of 4,096
MAX_OPTIONS = 800
BLOCK = 64  # numbers, as many as an int64 has bits
MAX_LINKS = 4  # numbers of the view that are about one option
MAX_GAP_ROWS = 512
MAX_BOARD_CELLS = 512
BOARD_VALUES = 6  # that a board's cells may take
MAX_LISTED_OPTIONS = 32  # with no more legal options than this, each is also an input
FLOAT_SCALE = 256.0  # a float is read in units of one over this
FIRST_ROLLS, LAST_ROLLS, LAST_CHOICES, COUNTED_FACES = 6, 6, 4, 12
MAX_GAP, MAX_TOTAL_GAP = 3, 7  # of one resource and of all, that the seat lacks for a card

# The fixed rows of the table. Row 0 is all zeros, and stands for nothing.
HIDDEN_ROWS = 1  # a row for each unit of the first layer
HIDDEN_BIAS = HIDDEN_ROWS + WIDTH
INPUT_BIAS = HIDDEN_BIAS + 1
VALUE_ROWS = INPUT_BIAS + 1  # a row for each seat, counted from the one that chooses


class Extra(IntEnum):
    """The numbers that follow the view of the state. Those from `ROLL_COUNT` on tell of this step, in an open game."""

    SEAT = 0
    DECISION = 1
    TURN_OFFSET = 2  # how many seats on is the one whose turn it is
    OUT = 3  # which of the next few seats are eliminated, as bits
    OPTION_COUNT = 4  # of those that are legal
    ROLL_COUNT = 5
    ROLL_SUM = 6
    ROLLS_FROM_START = 7  # each is 1 plus the outcome, or 0 for none, as in the next two
    ROLLS_FROM_END = ROLLS_FROM_START + FIRST_ROLLS
    CHOICES_FROM_END = ROLLS_FROM_END + LAST_ROLLS
    FACE_COUNTS = CHOICES_FROM_END + LAST_CHOICES
    END = FACE_COUNTS + COUNTED_FACES


class View(NamedTuple):
    """Where the numbers come from."""

    size: int  # the numbers before the `Extra` ones
    runs: Int32s  # of those that are read: the first, their count, and for each seat where the flat state has them
    floats: Int32s  # the numbers that are floats
    is_open: int  # whether the game has no secrets, so that a seat knows the step so far


class Encoding(NamedTuple):
    """How numbers find their rows. Each array is by number, or by an option's place among those of all decisions."""

    reader: View
    shift: Int64s  # a number loses so many low bits, and is then kept from `low` to `high`
    low: Int64s
    high: Int64s
    usual: Int64s  # the value that picks no row
    quiet: Int64s  # a value that is usual just as it is read, or else one that it never has. It fills whole blocks
    used: Int64s  # for each block of numbers, a bit for each that the network depends on
    first_row: Int64s  # the row of value 0
    seat_stride: Int64s  # the rows between those of one seat and the next, for a number that may name a seat
    first_option: Int64s  # by decision
    option_rows: int  # the first of the rows whose product with the last layer is an option's logit
    legal_rows: int  # the first of the input rows for the options that are legal
    link_numbers: Int32s  # by option and link, a number that is about that option
    link_rows: Int32s  # the row that its lowest value adds to the option's own, or 0 for no link
    gap_slots: Int32s  # the numbers that hold a card which the seat might buy
    gap_costs: Int32s  # by slot, by that number less its `low`, and by resource, with their total last
    gap_holdings: Int32s  # by field and resource, the numbers that say what the seat has
    gap_rows: int
    board_cells: Int32s  # for each: its number, its lowest value, its usual one above that, and its row from square 0
    board_pawn: int  # the number that says on which square the seat stands
    board_shifts: Int32s  # by that square, what it takes off each cell's row


def read_view(t: Frame, view: View, numbers: Int64s) -> None:
    """Fill `numbers` with all that the asked seat may know."""
    seat, size = t.asked, view.size
    for run in range(len(view.runs)):
        first, source = int(view.runs[run, 0]), int(view.runs[run, 2 + seat])
        for offset in range(view.runs[run, 1]):
            numbers[first + offset] = t.scalars[source + offset]
    for place in view.floats:
        numbers[place] = int(min(max(bits_to_float(numbers[place]) * FLOAT_SCALE, -1e18), 1e18))
    for place in range(size, size + Extra.END):
        numbers[place] = 0
    numbers[size + Extra.SEAT] = seat
    numbers[size + Extra.DECISION] = t.decision
    numbers[size + Extra.OPTION_COUNT] = t.choices
    if view.is_open:  # a seat's view does not hold these, so with secrets `best` does not know them either
        numbers[size + Extra.TURN_OFFSET] = t.seat - seat + (t.players if t.seat < seat else 0)
        numbers[size + Extra.OUT] = ((t.out >> seat) | (t.out & ((1 << seat) - 1)) << (t.players - seat)) & 15
        _read_step(t, numbers, size)


def _read_step(t: Frame, numbers: Int64s, start: int) -> None:
    """Read the rolls and choices of the step so far from its script."""
    entries = min(t.calls, MAX_SCRIPT_LENGTH)
    rolls = 0
    for entry in range(entries):
        if t.sources[entry] == Source.TABLE:
            outcome = t.canonical[entry]
            if rolls < FIRST_ROLLS:
                numbers[start + Extra.ROLLS_FROM_START + rolls] = 1 + outcome
            if outcome < COUNTED_FACES:
                numbers[start + Extra.FACE_COUNTS + outcome] += 1
            numbers[start + Extra.ROLL_SUM] += 1 + outcome
            rolls += 1
    numbers[start + Extra.ROLL_COUNT] = rolls
    rolls = choices = 0
    for entry in range(entries - 1, -1, -1):
        if t.sources[entry] == Source.TABLE and rolls < LAST_ROLLS:
            numbers[start + Extra.ROLLS_FROM_END + rolls] = 1 + t.canonical[entry]
            rolls += 1
        elif t.sources[entry] >= Source.CHOICE and choices < LAST_CHOICES:
            numbers[start + Extra.CHOICES_FROM_END + choices] = 1 + t.script[entry]
            choices += 1


def list_legal(t: Frame, options: Int32s) -> None:
    """Write the `t.choices` legal options in order."""
    if not t.offered:
        for option in range(t.choices):
            options[option] = option
        return
    count = 0
    for block in range((t.max_options + 31) >> 5):
        bits = t.offers[block]
        while bits:
            options[count] = 32 * block + nth_bit(bits, 0)
            bits &= bits - 1
            count += 1


def input_rows(t: Frame, encoding: Encoding, numbers: Int64s, options: Int32s, rows: Int32s, start: int) -> int:
    """Write the rows of the first layer from `rows[start]`, and return where they end. This clips the `numbers`."""
    rows[start] = INPUT_BIAS
    end, seat = start + 1, t.asked
    for block in range(len(encoding.used)):
        unusual = encoding.used[block] and encoding.used[block] & _not_quiet(numbers, encoding.quiet, block * BLOCK)
        while unusual:
            place = block * BLOCK + nth_bit(unusual, 0)
            number = min(max(numbers[place] >> encoding.shift[place], encoding.low[place]), encoding.high[place])
            numbers[place] = number
            rows[end] = encoding.first_row[place] + number + seat * encoding.seat_stride[place]
            end += number != encoding.usual[place]
            unusual &= unusual - 1
    if t.offered and t.choices <= MAX_LISTED_OPTIONS:
        for place in range(t.choices):
            rows[end + place] = encoding.legal_rows + encoding.first_option[t.decision] + options[place]
        end += t.choices
    return _board_rows(encoding, numbers, rows, _gap_rows(encoding, numbers, rows, end))


def _not_quiet(numbers: Int64s, quiet: Int64s, first: int) -> int:
    """Return a bit for each number of a block that may be unusual. LLVM compares several at once."""
    bits = 0
    for offset in range(BLOCK):
        bits |= int(numbers[first + offset] != quiet[first + offset]) << offset
    return bits


def _gap_rows(encoding: Encoding, numbers: Int64s, rows: Int32s, end: int) -> int:
    """Add a row for each resource that the seat lacks for a card nearly within its means. All slots share the rows."""
    resources = encoding.gap_holdings.shape[1]
    listed = start = end + len(encoding.gap_slots) * resources
    for slot in range(len(encoding.gap_slots)):  # list the slots with a card, beyond the rows, since a test is slow
        place = encoding.gap_slots[slot]
        rows[listed] = slot
        listed += encoding.gap_costs[slot, numbers[place] - encoding.low[place], resources] != 0
    for entry in range(start, listed):
        slot = rows[entry]
        place = encoding.gap_slots[slot]
        card = numbers[place] - encoding.low[place]
        first, total = end, 0
        for resource in range(resources):
            gap = int(encoding.gap_costs[slot, card, resource])
            for field in range(encoding.gap_holdings.shape[0]):
                gap -= numbers[encoding.gap_holdings[field, resource]]
            rows[end] = encoding.gap_rows + (resource * MAX_GAP + min(gap, MAX_GAP) - 1) * MAX_TOTAL_GAP - 1
            end += gap > 0
            total += max(gap, 0)
        if total > MAX_TOTAL_GAP:
            end = first
        for index in range(first, end):
            rows[index] += total
    return end


def _board_rows(encoding: Encoding, numbers: Int64s, rows: Int32s, end: int) -> int:
    """Add a row for each unusual cell of a board, by its value and its offset from the seat's pawn."""
    cells, square = encoding.board_cells, numbers[encoding.board_pawn]
    if 0 <= square < len(encoding.board_shifts):
        for cell in range(len(cells)):
            value = min(max(numbers[cells[cell, 0]] - cells[cell, 1], 0), BOARD_VALUES - 1)
            rows[end] = cells[cell, 3] - encoding.board_shifts[square] + value
            end += value != cells[cell, 2]
    return end


def head_rows(t: Frame, encoding: Encoding, numbers: Int64s, options: Int32s, heads: Int32s, start: int) -> None:
    """Write, from `heads[start]`, each legal option's own row and then the rows of its links."""
    links = encoding.link_rows.shape[1]
    for place in range(t.choices):
        option = encoding.first_option[t.decision] + options[place]
        at = start + place * (1 + links)
        heads[at] = encoding.option_rows + option
        for link in range(links):
            first = encoding.link_rows[option, link]
            number = encoding.link_numbers[option, link]
            heads[at + 1 + link] = first + numbers[number] - encoding.low[number] if first else 0
