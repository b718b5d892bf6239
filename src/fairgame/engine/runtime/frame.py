"""The memory of a game in progress: three blocks of 64-bit words, and the names of their parts.

The core holds single numbers, the area holds arrays, and the plan holds what never changes during a run: rule values,
sizes, offsets and who plays. Sizes are data, so one compilation serves every set of rules. For a long run the plan is
made a constant, and LLVM folds it away.
"""

from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

UNSET = -(2**63)  # an argument that was left out
SEATS = 64
EVERYONE, NOBODY = -1, -2  # who sees a word of the state, if not one seat
DECISIONS, EVENTS, ROLES = 1 << 40, 2 << 40, 3 << 40  # in machine code a part is its index plus one of these


class Mode(IntEnum):
    """What chance and choices do."""

    PLAIN = 0  # draw from the streams
    RECORDED = 1  # the same, and keep the step's script
    EXPLORED = 2  # follow the script, then take each first outcome


class PlayerKind(IntEnum):
    """Who answers for a seat."""

    RANDOM = 0
    STRATEGY = 1
    OPEN = 2  # the solver tries every option; in play the step halts, and is run again once a bot has chosen


class Source(IntEnum):
    """Where an entry of a script came from."""

    TABLE = 0
    PLAYER = 1  # a strategy's own chance
    CHOICE = 2  # plus the seat


class Halt(IntEnum):
    """Why a step was stopped before its end."""

    NONE = 0
    CHOICE = 1
    NEGLIGIBLE = 2


class Int64s(Protocol):
    """Whole numbers in a block."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: int) -> None: ...


class Float64s(Protocol):
    """Fractions in a block."""

    def __getitem__(self, index: int) -> float: ...
    def __setitem__(self, index: int, value: float) -> None: ...


class Core:
    """The single numbers. The state's own follow `out`, and the area follows them."""

    table_stream: int
    player_stream: int
    rotation: int  # how many seats the players have moved on
    turns: int
    turn_ended: int
    won: int
    ended: int
    winners: int  # a bit for each seat
    scored: int
    offered: int  # all the words of `offers`, joined by `|`
    asked: int  # the seat that is deciding, its player, its decision, and how many options are legal
    player: int
    decision: int
    choices: int
    calls: int  # entries of the script that this step has passed
    scripted: int  # entries that it must follow
    settled: int  # open choices before this entry are part of the node that is being explored
    halt: int
    opened: int  # 0, or 1 + seat + SEATS * (player + SEATS * decision) of the open choice that is being explored
    knows: int  # that seat's memory there
    reseeded: int  # if not 0, each entry of the script is drawn from this and its own seed
    odds: float
    searcher: int  # the player whose playouts these are
    advice: int
    advance_at: int
    begun: int  # a position starts here
    seat: int
    out: int  # a bit for each eliminated seat


class Plan:
    """What never changes during a run. The places of the game's own rules and arrays follow."""

    mode: int
    players: int
    cooperative: int
    max_turns: int
    rotate: int
    symmetric: int  # every seat plays the same way
    borrowed: int  # every seat plays as the searcher does
    bars: int  # some player is barred from an option
    remembers: int  # open seats keep memories
    scalar_count: int
    kept_cells: int  # the area starts with this many cells of a position, and then the scratch fields
    cell_count: int
    position_size: int
    private_count: int
    decision_count: int
    most_options: int
    event_count: int
    role_count: int
    slot_count: int
    record_size: int
    start: Int64s  # the scalars, then the cells
    viewers: Int64s  # likewise
    privates: Int64s  # offset and row length of each private field
    options: Int64s
    first_slot: Int64s
    first_label: Int64s
    label_count: Int64s
    first_role_label: Int64s
    role_label_count: Int64s
    seating: Int64s  # by player
    strategies: Int64s
    barred: Int64s  # an option or -1, by player and then decision
    first_argument: Int64s
    arguments: Int64s


class Area:
    """The arrays. The plan holds their offsets."""

    cells: Int64s
    info_state_hash: Int64s  # by seat, in a game with secrets. These and the roles end the cells of a position
    roles: Int64s  # by role and then seat: a label from 1, or 0
    views: Int64s  # the cells as each seat sees its secret fields
    offers: Int64s  # 32 options a word
    record: Int64s  # the next four together: the tail of a game's row
    scores: Float64s
    sums: Float64s
    counts: Int64s
    hits: Int64s  # the seats for which a value other than 0 was noted
    script: Int64s
    following: Int64s  # the next outcome to try at each entry, or -1
    sources: Int64s
    shares: Float64s  # an entry's chance is its share over its total
    totals: Float64s
    seeds: Int64s


CORE = {name: index for index, name in enumerate(Core.__annotations__)}
PLAN = {name: index for index, name in enumerate([*Plan.__annotations__, *Area.__annotations__])}
KINDS: dict[str, type] = Core.__annotations__ | Plan.__annotations__ | Area.__annotations__
IN_CORE = {"position": CORE["begun"], "scalars": len(CORE)}


class Frame(Core, Plan, Area):
    """One game's memory, for Python to read and write. Compiled functions take it as three addresses."""

    position: Int64s
    scalars: Int64s
    code: Any = None  # the interpreter's functions, when it is the one that plays

    def __init__(self, plan: NDArray[np.int64], area_size: int, shared: "Frame | None" = None) -> None:
        self.plan = plan
        self.core_size = len(CORE) + int(plan[PLAN["scalar_count"]])
        size = self.core_size + area_size + 16  # the margin keeps threads' lines apart
        self.memory: NDArray[np.int64] = shared.memory if shared else np.zeros(size, np.int64)
        self.area = self.memory[self.core_size :]
        self.as_int, self.as_float = _cast(self.memory, int), _cast(self.memory, float)
        for name, index in PLAN.items():
            block = self.area if name in Area.__annotations__ else plan
            kind = KINDS[name]
            setattr(self, name, int(plan[index]) if kind is int else _cast(block[plan[index] :], kind))
        for name, index in IN_CORE.items():
            setattr(self, name, self.as_int[index:])
        self.addresses = (self.memory.ctypes.data, plan.ctypes.data, self.area.ctypes.data)


def _cast(words: NDArray[np.int64], kind: type) -> Any:
    # A memoryview hands out Python's own numbers, which never wrap as NumPy's do.
    return (words.view(np.float64) if kind in (float, Float64s) else words).data


def _word(index: int, view: str) -> property:
    def write(frame: Frame, value: Any) -> None:
        vars(frame)[view][index] = value

    return property(lambda frame: vars(frame)[view][index], write)


for _name, _index in CORE.items():
    setattr(Frame, _name, _word(_index, f"as_{KINDS[_name].__name__}"))
