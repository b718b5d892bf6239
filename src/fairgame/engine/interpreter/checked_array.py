"""The interpreter's array fields: NumPy arrays with the same index and store checks as machine code."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from fairgame.authoring.columns import Column
from fairgame.errors import RuleFileError


def checked_index(items: Any, index: Any, name: str) -> Any:
    """Return an index into an array or a tuple. Raise `RuleFileError` if it is a float, negative or too large."""
    if type(index) is int and 0 <= index < len(items):
        return index
    if isinstance(index, Column):  # NumPy would take a tuple for an index on each axis
        index = np.array(index)
    indices = list(index) if isinstance(index, tuple) else [index]
    if any(axis_index is None or axis_index is Ellipsis for axis_index in indices):
        return index
    for axis, (axis_index, length) in enumerate(zip(indices, getattr(items, "shape", (len(items),)), strict=False)):
        if isinstance(axis_index, float | np.floating):
            raise RuleFileError(
                f"The index {axis_index} of {name} is a float. For a whole number, divide with // or use int()."
            )
        if (
            isinstance(axis_index, list | np.ndarray)
            and np.asarray(axis_index).dtype.kind == "i"
            and np.size(axis_index)
        ):
            for extreme in (np.min(axis_index), np.max(axis_index)):
                checked_index(range(length), int(extreme), name)
        if isinstance(axis_index, numbers.Integral | np.bool_):
            indices[axis] = int(axis_index)
            if not 0 <= indices[axis] < length:
                hint = " A negative index is an error here, since -1 usually means nobody." if indices[axis] < 0 else ""
                valid_range = f"has indices 0 to {length - 1}" if length else "is empty"
                raise RuleFileError(f"The index {indices[axis]} is out of range: {name} {valid_range}.{hint}")
    return tuple(indices) if isinstance(index, tuple) else indices[0]


def checked_int(value: Any, name: str) -> Any:
    """Return a value as an int for the field `name`. Raise `RuleFileError` unless it is an integer that fits int64."""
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


def _unchecked(value: Any) -> Any:
    """Return a value with each `CheckedArray` in it viewed as an ordinary array."""
    if type(value) in (list, tuple):
        return type(value)(map(_unchecked, value))
    return value.view(np.ndarray) if isinstance(value, CheckedArray) else value


def python_number(value: Any) -> Any:
    """Return a NumPy scalar as a Python number, and any other value unchanged."""
    return value.item() if isinstance(value, np.generic) else value


class CheckedArray(np.ndarray):
    """An array field of the state, or a view of part of one.

    Its items are read as Python numbers, and arithmetic on it gives ordinary arrays. `name` is for error messages.
    """

    name = "the array"

    def __array_finalize__(self, source: Any) -> None:
        self.name = getattr(source, "name", CheckedArray.name)

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(checked_index(self, index, self.name))
        copied = isinstance(item, CheckedArray) and isinstance(index, list | np.ndarray)
        return _unchecked(item) if copied else python_number(item)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind == "i":
            if isinstance(value, np.ndarray | list | tuple | range):
                for item in np.asarray(value, object).flat:
                    checked_int(item, self.name)
            else:
                value = checked_int(value, self.name)
        index = checked_index(self, index, self.name)
        try:
            super().__setitem__(index, value)
        except ValueError as error:
            if "broadcast" not in str(error):
                raise
            wanted, actual = (" by ".join(map(str, np.shape(array))) for array in (self[index], value))
            raise RuleFileError(f"{self.name} needs {wanted} values here, or one for all, and got {actual}.") from None

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        out = kwargs.get("out", (None,))[0]
        if isinstance(out, CheckedArray) and method == "__call__":  # in Python's numbers, so that `a *= n` cannot wrap
            out[:] = ufunc(*(np.asarray(value, object) if np.ndim(value) else value for value in _unchecked(args)))
            return out
        return python_number(
            getattr(ufunc, method)(*_unchecked(args), **{name: _unchecked(value) for name, value in kwargs.items()})
        )

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return python_number(function(*_unchecked(args), **{name: _unchecked(value) for name, value in kwargs.items()}))

    def __repr__(self) -> str:
        return repr(self.tolist())

    __str__ = __repr__

    def sum(self, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs:
            return python_number(_unchecked(self).sum(*args, **kwargs))
        return sequential_sum(self.ravel().tolist())

    def fill(self, value: Any) -> None:
        self[:] = value

    def copy(self, order: Any = "C") -> Any:
        return _unchecked(self).copy(order)

    def flatten(self, order: Any = "C") -> Any:
        return _unchecked(self).flatten(order)

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        return _unchecked(self).astype(*args, **kwargs)

    def count(self, wanted: Any) -> int:
        return int(self.tolist().count(wanted))

    def index(self, wanted: Any) -> int:
        return int(self.tolist().index(wanted))


def sequential_sum(items: Any, start: Any = 0) -> Any:
    """Add from left to right, as machine code does. NumPy, and `sum` from Python 3.12, round floats differently."""
    for item in items:
        start = start + python_number(item)
    return start
