"""`Column`: the values of one column of a sheet, as a tuple that also works like a read-only array."""

import numbers
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.concurrency import cached_property

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
ARITHMETIC = (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
)
UNARY = ("neg", "pos", "abs", "invert")
NUMBERS = (numbers.Real, np.bool_)
WHOLE_NUMBERS = (numbers.Integral, np.bool_)


class Column(tuple[Any, ...]):
    """A column's values, by row. What a tuple can do keeps its meaning, except that a number is compared by cell.

    So `column * 2` repeats it, and `+` or a comparison with a tuple or a column takes both whole. Everything else is
    NumPy's, and gives an array. `engine.compiler.columns` has the same rules for machine code.
    """

    __hash__ = tuple.__hash__

    @cached_property
    def _array(self) -> NDArray[Any]:
        array = np.array(tuple(self))
        array.flags.writeable = False
        return array

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f'A column of a sheet has no "{name}".')
        return getattr(self._array, name)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, list | Column | np.ndarray) and np.ndim(index):
            return self._array[np.asarray(index)]
        item = super().__getitem__(index)
        return Column(item) if isinstance(index, slice) else item

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (tuple(self),)

    def sum(self, *args: Any, **kwargs: Any) -> Any:
        return self._array.sum(*args, **kwargs) if args or kwargs else sum(self)

    def min(self, *args: Any, **kwargs: Any) -> Any:
        return self._array.min(*args, **kwargs) if args or kwargs else min(self)

    def max(self, *args: Any, **kwargs: Any) -> Any:
        return self._array.max(*args, **kwargs) if args or kwargs else max(self)


def _comparison(name: str) -> Callable[[Column, Any], Any]:
    def compare(column: Column, other: Any) -> Any:
        if isinstance(other, NUMBERS):
            return getattr(operator, name)(column._array, other)
        return getattr(tuple, name)(column, other)

    return compare


def _arithmetic(name: str, reflected: bool) -> Callable[[Column, Any], Any]:
    def apply(column: Column, other: Any) -> Any:
        if name == "__mul__" and isinstance(other, WHOLE_NUMBERS):
            return tuple(column) * int(other)
        if name == "__add__" and isinstance(other, tuple):
            return (*other, *column) if reflected else (*column, *other)
        if name == "__add__" and isinstance(other, list):
            return NotImplemented  # so that `items += column` extends the list
        operands = (other, column._array) if reflected else (column._array, other)
        return getattr(operator, name)(*(side._array if isinstance(side, Column) else side for side in operands))

    return apply


def _unary(name: str) -> Callable[[Column], Any]:
    return lambda column: getattr(operator, name)(column._array)


for _name in COMPARISONS:
    setattr(Column, f"__{_name}__", _comparison(f"__{_name}__"))
for _name in ARITHMETIC:
    setattr(Column, f"__{_name}__", _arithmetic(f"__{_name}__", reflected=False))
    setattr(Column, f"__r{_name}__", _arithmetic(f"__{_name}__", reflected=True))
for _name in UNARY:
    setattr(Column, f"__{_name}__", _unary(f"__{_name}__"))
