"""A trained policy, and the kernel that plays it inside a step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fairgame.arrays import Float32s
from fairgame.engine.kernels import Kernel, pack_struct
from fairgame.engine.runtime.chance import weighted
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.primitives import stack_buffer
from fairgame.engine.runtime.rows import WIDTH
from fairgame.players.network.forward import exponential, hidden_layers, write_logits
from fairgame.players.network.observation import Encoding, head_rows, input_rows, list_legal, read_view

BUFFER_SIZE = 4096
TOP_WEIGHT = 1024  # of the likeliest option. Whole weights let the solver follow the policy exactly
MIN_WEIGHT = 32  # a rarer option is left over from exploring, and is never taken


class Policy(NamedTuple):
    """A network, and the `sharpness` by which its logits are multiplied before it draws an option."""

    encoding: Encoding
    table: Float32s
    sharpness: float


def aligned_rows(count: int) -> Float32s:
    """Return a table of zeros whose rows start on cache lines."""
    raw = np.zeros(count * WIDTH + 16, np.float32)
    return raw[-raw.ctypes.data % 64 // 4 :][: count * WIDTH].reshape(count, WIDTH)


@Kernel
def choose_by_policy(t: Frame, policy: Policy) -> None:
    """Leave the policy's option in `t.advice`."""
    t.advice = draw_option(t, policy)


def draw_option(t: Frame, policy: Policy) -> int:
    """Return the policy's option. This changes nothing but the players' stream and the script."""
    encoding, table = policy.encoding, policy.table
    numbers = stack_buffer(encoding.low, BUFFER_SIZE)
    options = stack_buffer(encoding.gap_slots, BUFFER_SIZE)
    rows = stack_buffer(encoding.gap_slots, BUFFER_SIZE)
    floats = stack_buffer(table, BUFFER_SIZE)
    read_view(t, encoding.reader, numbers)
    list_legal(t, options)
    last = hidden_layers(table, rows, 0, input_rows(t, encoding, numbers, options, rows, 0), floats, 0)
    head_rows(t, encoding, numbers, options, rows, 0)
    write_logits(table, last, rows, 0, 1 + encoding.link_rows.shape[1], floats, 0, t.choices)
    kept = 0
    for place in range(t.choices):
        numbers[kept] = int(TOP_WEIGHT * exponential(policy.sharpness * floats[place]) + 0.5)
        options[kept] = options[place]
        kept += numbers[kept] >= MIN_WEIGHT
    return int(options[weighted(t, Source.PLAYER, numbers[:kept]) if kept > 1 else 0])


Chooser = tuple[Kernel[..., None], tuple[Any, ...]]  # a kernel that sets `t.advice`, and its argument


class PolicyTable:
    """What a frame's `policy_table` points to: a kernel and its argument for each player. It must outlive the frame."""

    def __init__(self, frame: Frame, choosers: Sequence[Chooser | None]) -> None:
        self._choosers = choosers
        self._structs = [pack_struct(one[1]) if one else None for one in choosers]
        self._entries = np.zeros((len(choosers), 2), np.int64)
        for player, (chooser, struct) in enumerate(zip(choosers, self._structs, strict=True)):
            if chooser and struct is not None:
                self._entries[player] = chooser[0].address(frame, chooser[1]), struct.ctypes.data
        self.address = int(self._entries.ctypes.data)
