"""The library functions and methods that are handed to Numba, because its versions give Python's results.

Any other has a stand-in or runs in the interpreter. Left out on purpose are those that can differ in the last bit:
NumPy has its own `exp`, `log` and `sin`, and Python its own `hypot`, `gamma` and `fsum`.
"""

import builtins
import math
import operator
import sys
from typing import Any

import numpy as np

# Before 3.12, Python on Windows works `log2` out from `log`, whereas Numba calls the C library's.
PYTHON_HAS_OWN_LOG2 = sys.platform == "win32" and sys.version_info < (3, 12)

_NAMES = {
    builtins: "abs all any bool divmod enumerate float int len list max min pow range round set slice sum zip",
    operator: "add and_ contains eq floordiv ge getitem gt le lt mod mul ne neg not_ or_ pos sub truediv truth xor",
    math: """
        acos asin atan atan2 ceil copysign cos cosh degrees exp fabs floor gcd isfinite isinf isnan log log10 pow
        radians sin sinh sqrt tan tanh trunc""",
    np: """
        bool_ float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64
        arange array asarray ascontiguousarray copy empty empty_like eye full full_like identity ones ones_like zeros
        zeros_like
        append array_split atleast_1d atleast_2d broadcast_to column_stack concatenate delete diag diagflat dstack
        expand_dims fill_diagonal flip fliplr flipud hsplit hstack ndenumerate ndindex ravel repeat reshape roll rot90
        shape size split stack swapaxes take take_along_axis transpose tri tril triu trim_zeros vsplit vstack
        all allclose amax amin any argmax argmin argwhere array_equal bincount count_nonzero cumprod cumsum diff
        digitize ediff1d extract flatnonzero intersect1d isclose isin max median min nonzero outer prod ptp
        searchsorted select setdiff1d setxor1d sort union1d unique where
        abs add around bitwise_and bitwise_or bitwise_xor ceil clip copysign divide equal fabs floor floor_divide gcd
        greater greater_equal invert isfinite isinf isnan lcm less less_equal logical_and logical_not logical_or
        logical_xor maximum minimum mod multiply negative not_equal rint round sign sqrt square subtract trunc""",
}
_FUNCTIONS = [getattr(module, name) for module, names in _NAMES.items() for name in names.split()]
if not PYTHON_HAS_OWN_LOG2:
    _FUNCTIONS.append(math.log2)

ARRAY_ATTRIBUTES = frozenset(
    {
        *("T", "dtype", "flat", "ndim", "shape", "size", "argmax", "argmin", "astype", "clip", "copy", "cumprod"),
        *("cumsum", "flatten", "item", "nonzero", "prod", "ravel", "repeat", "reshape", "take", "transpose"),
    }
)
# Methods of a list that only move its items about, and so are right whatever the items are.
LIST_MOVES = frozenset({"append", "clear", "copy", "extend", "insert", "pop", "reverse"})
LIST_METHODS = LIST_MOVES | {"count", "index", "remove"}
SET_METHODS = frozenset(
    {
        *("add", "clear", "copy", "difference", "difference_update", "discard", "intersection", "intersection_update"),
        *("isdisjoint", "issubset", "issuperset", "remove", "symmetric_difference", "symmetric_difference_update"),
        *("union", "update"),
    }
)


def is_known_function(value: Any) -> bool:
    """Return whether a designer's code may use Numba's version of a library function."""
    return any(value is function for function in _FUNCTIONS)
