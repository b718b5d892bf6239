"""The state's arrays in the interpreter: NumPy's, with the guards that machine code has, handing out Python numbers."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from fairgame.errors import RuleFileError


def checked_index(items: Any, index: Any, name: str) -> Any:
    """Return an index of an array or a tuple, unless a number in it is negative or too large."""
    if type(index) is int and 0 <= index < len(items):
        return index
    axes = list(index) if isinstance(index, tuple) else [index]
    if any(axis is None or axis is Ellipsis for axis in axes):
        return index
    for place, (axis, length) in enumerate(zip(axes, getattr(items, "shape", (len(items),)), strict=False)):
        if isinstance(axis, float | np.floating):
            raise RuleFileError(
                f"The index {axis} of {name} is a float. For a whole number, divide with // or use int()."
            )
        if isinstance(axis, list | np.ndarray) and np.asarray(axis).dtype.kind == "i" and np.size(axis):
            for extreme in (np.min(axis), np.max(axis)):
                checked_index(range(length), int(extreme), name)
        if isinstance(axis, numbers.Integral | np.bool_):
            axes[place] = int(axis)
            if not 0 <= axes[place] < length:
                nobody = " A negative index is an error here, since -1 usually means nobody." * (axes[place] < 0)
                known = f"has indices 0 to {length - 1}" if length else "is empty"
                raise RuleFileError(f"The index {axes[place]} is out of range: {name} {known}.{nobody}")
    return tuple(axes) if isinstance(index, tuple) else axes[0]


def checked_whole(value: Any, name: str) -> Any:
    """Return a value for a field of whole numbers, unless it is a float or too large."""
    if isinstance(value, numbers.Integral | np.bool_):
        if not -(2**63) <= int(value) < 2**63:
            raise RuleFileError(f"{int(value):,} is too large for {name}, which holds 64 bits. Cap it with min().")
        return int(value)
    if isinstance(value, numbers.Real) or np.asarray(value).dtype.kind == "f":
        raise RuleFileError(
            f"{name} holds whole numbers, and {value} is a float. Divide with //, use int() or round(), or make the"
            " field a float."
        )
    raise RuleFileError(f"{name} holds whole numbers, not {value!r}. Store a number that stands for it.")


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.view(np.ndarray) if isinstance(value, Cells) else value


def python_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Cells(np.ndarray):
    """An array field, or a part of one. Arithmetic on it gives ordinary arrays."""

    name = "the array"

    def __array_finalize__(self, source: Any) -> None:
        self.name = getattr(source, "name", Cells.name)

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(checked_index(self, index, self.name))
        copied = isinstance(item, Cells) and isinstance(index, list | np.ndarray)
        return _plain(item) if copied else python_number(item)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind == "i":
            if isinstance(value, np.ndarray | list | tuple | range):
                for item in np.asarray(value, object).flat:
                    checked_whole(item, self.name)
            else:
                value = checked_whole(value, self.name)
        index = checked_index(self, index, self.name)
        try:
            super().__setitem__(index, value)
        except ValueError as error:
            if "broadcast" not in str(error):
                raise
            wanted, given = (" by ".join(map(str, np.shape(one))) for one in (self[index], value))
            raise RuleFileError(f"{self.name} needs {wanted} values here, or one for all, and got {given}.") from None

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **options: Any) -> Any:
        out = options.get("out", (None,))[0]
        if isinstance(out, Cells) and method == "__call__":  # in Python's numbers, so that `a *= n` cannot wrap
            out[:] = ufunc(*(np.asarray(one, object) if np.ndim(one) else one for one in _plain(given)))
            return out
        return python_number(
            getattr(ufunc, method)(*_plain(given), **{name: _plain(one) for name, one in options.items()})
        )

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> Any:
        return python_number(function(*_plain(given), **{name: _plain(one) for name, one in options.items()}))

    def __repr__(self) -> str:
        return repr(self.tolist())

    __str__ = __repr__

    def sum(self, *given: Any, **options: Any) -> Any:
        return (
            python_number(_plain(self).sum(*given, **options))
            if given or options
            else in_order_sum(self.ravel().tolist())
        )

    def fill(self, value: Any) -> None:
        self[:] = value

    def copy(self, order: Any = "C") -> Any:
        return _plain(self).copy(order)

    def flatten(self, order: Any = "C") -> Any:
        return _plain(self).flatten(order)

    def astype(self, *given: Any, **options: Any) -> Any:
        return _plain(self).astype(*given, **options)

    def count(self, wanted: Any) -> int:
        return int(self.tolist().count(wanted))

    def index(self, wanted: Any) -> int:
        return int(self.tolist().index(wanted))


def in_order_sum(items: Any, start: Any = 0) -> Any:
    """Add from left to right, as machine code does. NumPy, and Python from 3.12, round a sum of floats otherwise."""
    for item in items:
        start = start + python_number(item)
    return start
