"""The format in which finished branches wait to become edges: one array of int64s, which threads can pass on.

It has a head, and then a record for each branch. The effects that the records point to fill it from the other end, each
after a cell for its number in the graph.
"""

from enum import IntEnum

from fairgame.arrays import Int64s
from fairgame.engine.runtime.primitives import float_to_bits
from fairgame.players.intern_table import hash_of

MAX_BRANCHES = 2048  # in a list
USUAL_CELLS = 5000  # of a list that a helper fills
GOES_ON = -1  # as `Cell.OPTION` or `Cell.OPENED`: the action or the node has more branches
UNNUMBERED = -1  # an effect's number, until it has been looked up


class Head(IntEnum):
    """The first cells of a list."""

    NO_EFFECT = 0  # the number of the effect that is nothing, for records to point to
    BRANCHES = 1
    CUTS = 2  # branches that were cut as negligible
    EFFECTS = 3
    END = 4  # of the records
    RECORDS = 5


class Cell(IntEnum):
    """The cells of a branch's record."""

    KEY_LENGTH = 0  # of its target's key. An empty key stands for `END`
    HINT = 1  # for prefetching: the key's hash, and later its likely node
    EFFECT = 2  # where the effect's number is
    NUMERATOR = 3  # this and the next are the bits of floats
    DENOMINATOR = 4
    OPTION = 5  # of the action that this branch is the last of
    OPENED = 6  # the open choice of the node that it is the last of
    INFO_STATE = 7  # of that node
    KEY = 8


def list_length(longest_key: int, effect_size: int) -> int:
    return 4 * USUAL_CELLS + Cell.KEY + longest_key + 1 + effect_size


def clear(branches: Int64s) -> None:
    for cell in range(Head.RECORDS):
        branches[cell] = 0
    branches[Head.END] = Head.RECORDS


def effect_place(branches: Int64s, index: int, effect_size: int) -> int:
    """Return where the number of a list's effect is. The effect follows it."""
    return len(branches) - (index + 1) * (1 + effect_size)


def is_full(branches: Int64s, longest_key: int, effect_size: int) -> bool:
    """Return whether another branch, with a new effect, might not fit."""
    return bool(
        branches[Head.END] + Cell.KEY + longest_key > effect_place(branches, branches[Head.EFFECTS], effect_size)
    )


def append(branches: Int64s, key: Int64s, key_length: int, effect: int, numerator: float, denominator: float) -> int:
    """Add a branch that ends no action, and return where its record is."""
    record = branches[Head.END]
    branches[record + Cell.KEY_LENGTH] = key_length
    branches[record + Cell.HINT] = hash_of(key, key_length)
    branches[record + Cell.EFFECT] = effect
    branches[record + Cell.NUMERATOR] = float_to_bits(numerator)
    branches[record + Cell.DENOMINATOR] = float_to_bits(denominator)
    branches[record + Cell.OPTION] = branches[record + Cell.OPENED] = GOES_ON
    for index in range(key_length):
        branches[record + Cell.KEY + index] = key[index]
    branches[Head.END] = record + Cell.KEY + key_length
    branches[Head.BRANCHES] += 1
    return int(record)


def next_record(branches: Int64s, record: int) -> int:
    return int(record + Cell.KEY + branches[record + Cell.KEY_LENGTH])
