"""The memory of a game in progress: three blocks of 64-bit values, and the names of their fields.

The core holds scalars, the area holds arrays, and the plan holds what never changes during a run: rule values, sizes,
offsets and who plays. Because sizes are data, one compilation serves every set of rule values. For a long run the plan
is compiled in as a constant, and LLVM folds it away.

A position is what identifies a game between two steps: one contiguous run of memory from `begun` in the core to the
last role in the area.
"""

from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

UNSET = -(2**63)  # stands for an argument that was left out
SEAT_RADIX = 64  # more than any seat's number, so it serves as the radix where a seat is packed with other numbers
EVERYONE, NOBODY = -1, -2  # in `viewers`, in place of a seat
# In machine code a decision, an event or a role is its index plus one of these tags, so a mix-up is detected.
DECISIONS, EVENTS, ROLES = 1 << 40, 2 << 40, 3 << 40


class Mode(IntEnum):
    """How chance and choices are resolved."""

    PLAIN = 0  # draw from the random streams
    RECORDED = 1  # the same, and record each outcome in the step's script
    EXPLORED = 2  # for the solver: replay the script, then take the first outcome of every call


class PlayerKind(IntEnum):
    """Who makes a seat's decisions."""

    RANDOM = 0
    STRATEGY = 1
    OPEN = 2  # the solver tries every option; in play the step halts, and is run again once a bot has chosen
    POLICY = 3  # a kernel outside the game's code chooses, such as a trained network


class Source(IntEnum):
    """Where an entry of a script came from."""

    TABLE = 0
    PLAYER = 1  # a strategy's own chance
    CHOICE = 2  # a decision; the seat's number is added to this


class Halt(IntEnum):
    """Why a step was stopped before its end."""

    NONE = 0
    CHOICE = 1  # an open choice needs an answer
    NEGLIGIBLE = 2  # the branch is too long and unlikely to explore
    PAUSE = 3  # the solver has come to the head of a loop, where branches merge: see `resumption`
    LEAK = 4  # a seat's last choice has left it nothing but a barred option. This and the next stay within `advance`
    PEEK = 5  # a look at the next step has come to chance or to a choice


class Merging(IntEnum):
    """Whether the solver merges the branches of a step that meet at the head of a loop."""

    NONE = 0
    CYCLIC = 1
    UNROLLED = 2  # only after as many laps, so that a loop makes no cycle


class Int64s(Protocol):
    """A pointer to int64s in a block. It has no length, and no bounds check."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: int) -> None: ...


class Float64s(Protocol):
    """A pointer to floats in a block."""

    def __getitem__(self, index: int) -> float: ...
    def __setitem__(self, index: int, value: float) -> None: ...


class Core:
    """The scalars, in memory order. The state's own scalars follow `out`, and the area follows them."""

    table_stream: int  # the state of the random stream for the rules
    player_stream: int  # and of the one for the players
    rotation: int  # player `p` sits in seat `(p + rotation) % players`
    turns: int  # completed so far
    turn_ended: int  # whether this step has ended the turn
    won: int  # whether `table.win` was called
    ended: int  # whether `table.end` was called
    winners: int  # a bit for each seat
    scored: int  # whether final scores were recorded
    offered: int  # the bitwise or of all the blocks of `offers`
    asked: int  # the seat that is deciding
    player: int  # whose `SeatConfig` answers
    decision: int  # the index of the decision
    choices: int  # how many of its options are legal
    calls: int  # how many entries of the script this step has passed
    scripted: int  # how many entries it must replay
    settled: int  # the entries before this one belong to the node that is being explored
    halt: int  # a `Halt`
    opened: int  # 0, or 1 + seat + SEATS * (player + SEATS * decision) of the open choice that is being explored
    open_info_state: int  # that seat's information-state hash at that choice
    reseeded: int  # if not 0, each entry of the script is drawn from a stream seeded by this and its `seeds` value
    branch_probability: float  # the probability of the branch that is being explored
    searcher: int  # the player for whom rollouts are played
    advice: int  # the result of `advise`
    advance_at: int  # the address of the `advance` function that the solver's kernel calls
    policy_table: int  # the address of two int64s for each player: its `POLICY` kernel, and that kernel's argument
    replayed: int  # after a rewind, the entries before this one are repeated
    peeking: int  # whether this is only a look at the next step, for a leak
    withdrawn: int  # whether an option of this decision was taken back after it had been chosen
    leaks: int  # how often a seat has had to take a barred option, in all games on this frame
    loops: int  # how many loops of chance this step has begun. This and the next six serve `resumption`
    loading: int  # whether a loop's head is reading its values from the script, and not saving them
    resume_start: int  # the entry at which the loop of the latest resume point began
    resume_end: int  # where that point ends in `resume`, or 0 if there is none
    site: int  # the number of that loop in the rule file
    lapped: int  # whether this branch has gone round a loop that has no fixed end
    obstacle: int  # 0, or 1 + the number of a variable that could not be saved
    begun: int  # whether the setup has run. A position starts at this field
    seat: int  # whose turn it is
    out: int  # a bit for each eliminated seat


class Plan:
    """What never changes during a run. The places of the game's own rules and arrays follow these fields."""

    mode: int
    players: int
    cooperative: int
    max_turns: int
    rotate: int  # whether players move on one seat with each game
    symmetric: int  # whether every seat plays the same way
    is_rollout: int  # whether every seat follows the searcher's `SeatConfig`
    any_barred: int  # whether some player is barred from an option
    rewinds: int  # whether a choice that leads straight to a barred option is made again: see `bars`
    merges: int  # a `Merging`
    has_marks: int  # whether `marks` is kept
    by_seat: int  # whether `seat_sums` is kept
    remembers: int  # whether open seats track their information state
    has_policy: int  # whether some player is a `POLICY`
    memory_size: int  # of one seat's part of `view_memory`, or 0 if nobody keeps one
    watched_count: int  # how many values of the state that memory follows
    scalar_count: int
    position_cells: int  # how many cells at the start of the area are part of a position; scratch fields follow
    cell_count: int
    position_size: int
    private_count: int
    decision_count: int
    max_options: int  # of any one decision
    event_count: int
    role_count: int
    slot_count: int  # an event has one slot for its total, followed by one for each label
    record_size: int
    start: Int64s  # the initial values of the flat state: the scalars, then the cells
    viewers: Int64s  # for each value of the flat state, the seat that sees it, `EVERYONE` or `NOBODY`
    watched: Int64s  # their indices in the flat state
    private_rows: Int64s  # the offset and the row length of each private field
    options: Int64s  # how many, by decision
    first_option: Int64s  # by decision, its first place among the options of all; and last their number
    first_slot: Int64s  # by event, as are the next two
    first_label: Int64s
    label_count: Int64s
    first_role_label: Int64s  # by role, as is the next
    role_label_count: Int64s
    seating: Int64s  # a `PlayerKind`, by player
    strategies: Int64s  # a strategy's index or -1, by player
    barred: Int64s  # an option or -1, by player and then decision
    first_argument: Int64s  # an index into `arguments`, by player
    arguments: Int64s  # the parameter values of all the players' strategies


class Area:
    """The arrays. The plan holds their offsets."""

    cells: Int64s  # the elements of the state's array fields
    info_state_hash: Int64s  # by seat, in a game with secrets. This and `roles` lie within `cells`
    view_memory: Int64s  # by seat, what a `POLICY` remembers: see `views`. It lies within `cells`
    roles: Int64s  # by role and then seat: a label counted from 1, or 0 for none
    views: Int64s  # by seat, a copy of the cells from which that seat reads the secret fields
    offers: Int64s  # a bitset of options, 32 to an element
    record: Int64s  # the next five arrays as one, which is copied into a game's row
    scores: Float64s  # by seat
    sums: Float64s  # of the noted values, by slot
    counts: Int64s  # of notes, by slot
    hits: Int64s  # by slot, a bit for each seat for which a value other than 0 was noted
    seat_sums: Float64s  # the same as `sums`, by slot and then seat
    script: Int64s  # the outcome at each entry. The arrays below are also by entry
    canonical: Int64s  # the outcome as the solver records it, which differs only in a shuffle
    resume: Int64s  # a shorter script that leads to the same place: see `resumption`
    next_outcome: Int64s  # the next outcome to try, or -1
    sources: Int64s  # a `Source`
    shares: Float64s  # the outcome's probability is its share over its total
    totals: Float64s
    seeds: Int64s  # see `reseeded`
    fates: Int64s  # a `bars.Fate`
    origin: Int64s  # if the frame `merges`, the position and the scratch cells at the start of the step
    saved: Int64s  # two copies of the position and the record, to rewind to
    marks: Int64s  # a `bars.Mark`, by seat and place among all options. Its owner sets it before each game


# Each field's index in its block. For an array, the plan holds its offset at that index.
CORE = {name: index for index, name in enumerate(Core.__annotations__)}
PLAN = {name: index for index, name in enumerate([*Plan.__annotations__, *Area.__annotations__])}
FIELD_TYPES: dict[str, type] = Core.__annotations__ | Plan.__annotations__ | Area.__annotations__
# Arrays that start inside the core, and run on into the area.
IN_CORE = {"position": CORE["begun"], "scalars": len(CORE)}


class Frame(Core, Plan, Area):
    """One game's memory, with each field as a Python attribute. Compiled functions take it as three addresses."""

    position: Int64s
    scalars: Int64s
    policies: Any = None  # keeps alive what `policy_table` points to
    code: Any = None  # the interpreter's functions, when it plays the game

    def __init__(self, plan: NDArray[np.int64], area_size: int, shared: "Frame | None" = None) -> None:
        self.plan = plan
        self.core_size = len(CORE) + int(plan[PLAN["scalar_count"]])
        size = self.core_size + area_size + 16  # padding against false sharing between threads
        self.memory: NDArray[np.int64] = shared.memory if shared else np.zeros(size, np.int64)
        self.area = self.memory[self.core_size :]
        self.as_int, self.as_float = _typed_view(self.memory, int), _typed_view(self.memory, float)
        for name, index in PLAN.items():
            block = self.area if name in Area.__annotations__ else plan
            kind = FIELD_TYPES[name]
            setattr(self, name, int(plan[index]) if kind is int else _typed_view(block[plan[index] :], kind))
        for name, index in IN_CORE.items():
            setattr(self, name, self.as_int[index:])
        self.addresses = (self.memory.ctypes.data, plan.ctypes.data, self.area.ctypes.data)


def _typed_view(block: NDArray[np.int64], kind: type) -> Any:
    # A memoryview yields Python ints, which never wrap round as NumPy's do.
    return (block.view(np.float64) if kind in (float, Float64s) else block).data


def _core_property(index: int, view: str) -> property:
    """Return a property for one field of the core."""

    def write(frame: Frame, value: Any) -> None:
        vars(frame)[view][index] = value

    return property(lambda frame: vars(frame)[view][index], write)


for _name, _index in CORE.items():
    setattr(Frame, _name, _core_property(_index, f"as_{FIELD_TYPES[_name].__name__}"))
