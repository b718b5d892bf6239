"""`Domain`: the values that a number of the view is kept to, and the features of each."""

from dataclasses import dataclass

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.learning.basis import describe
from fairgame.learning.cards import Cards


@dataclass(frozen=True)
class Domain:
    """The values from `low`, after dropping `shift` low bits. They may stand for `cards`: a sheet, and its rows."""

    shift: int
    low: int
    features: Float64s
    cards: tuple[Cards, Int64s] | None = None

    @property
    def size(self) -> int:
        return len(self.features)


def numeric_domain(seen: Int64s, max_values: int, may_grow: bool = True) -> Domain:
    """Return the domain of a quantity. Good play goes further than random play, so there is as much room again."""
    least, most = int(seen.min()), int(seen.max())
    room = max(most - least, 2) if may_grow else 0
    low = least - room if least < 0 else max(least - room, 0)
    shift = ((most + room - low) // max_values).bit_length()
    values = np.arange(low >> shift, ((most + room) >> shift) + 1)
    return Domain(shift, int(values[0]), describe(values, seen >> shift, (values[0], values[-1])))
