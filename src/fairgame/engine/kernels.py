"""Compiles fairgame's own loops the way a game is compiled, and calls them without the GIL."""

import ctypes
import functools
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from fairgame.engine.cache import cached
from fairgame.engine.layout import Schema
from fairgame.engine.linking import Code, Loaded, finished, unresolved
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import RETURNED, Failed, as_word
from fairgame.engine.translation.entries import own_unit
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit

P = ParamSpec("P")
R = TypeVar("R")
RESULTS: dict[object, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_loading = threading.RLock()  # workers reach a kernel together, and `ast.parse` is not safe on two threads


def compiled(unit: Unit, schema: Schema, signatures: Mapping[str, Any], level: int) -> Code:
    """Return a unit's code, from the cache or from Numba."""
    key = f"{unit.fingerprint()} {schema} {_described(tuple(signatures.values()))} {level}"
    return cached(key, lambda: compile_now(unit, schema, signatures, level))


def compile_now(unit: Unit, schema: Schema, signatures: Mapping[str, Any], level: int) -> Code:
    from fairgame.engine.compiler.units import compile_unit

    try:
        code = finished(compile_unit(unit, schema, signatures), unit.exports, level)
    except RuntimeError as error:  # LLVM refuses what Numba wrote
        if not unit.files:
            raise
        raise Uncompilable("", 0, f"LLVM cannot compile the game ({str(error).strip()[:120]})") from error
    if missing := unresolved(code):  # a call of one would crash the process
        raise Uncompilable("", 0, f"it needs a function that machine code cannot reach ({missing[0]})")
    return code


def call_at(address: int, result: object, *arguments: Any) -> Any:
    """Call compiled code in Numba's convention: a status comes back, and the result goes where the first word says."""
    tables = [np.fromiter(_table(one), np.int64) if isinstance(one, tuple) else None for one in arguments]
    given = [one if table is None else table.ctypes.data for one, table in zip(arguments, tables, strict=True)]
    words = [word for argument in given for word in _words(argument)]
    function = _function_at(address, tuple(map(type, words)))
    returned = (ctypes.c_int64 * 2)()
    status = function(returned, ctypes.byref(returned, 8), *words)
    if status not in RETURNED:
        raise Failed(status)
    return RESULTS[result].from_buffer(returned).value if result in RESULTS else None


@functools.lru_cache(maxsize=1000)
def _function_at(address: int, words: tuple[type, ...]) -> Any:
    kinds = [ctypes.c_double if issubclass(word, float) else ctypes.c_int64 for word in words]
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *kinds)(address)


class Kernel(Generic[P, R]):
    """A function of numbers, frames, C-ordered arrays and named tuples of those, read by name. It has no guards."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._loaded: dict[object, Loaded] = {}
        functools.update_wrapper(self, function)

    def address(self, *arguments: Any) -> int:
        """Return where the code for arguments like these is."""
        kinds = tuple(map(kind_of, arguments))
        if kinds not in self._loaded:
            with _loading:
                if kinds not in self._loaded:
                    code = compiled(own_unit({"kernel": self.function}), Schema(), {"kernel": kinds}, level=3)
                    self._loaded[kinds] = Loaded([code])
        return self._loaded[kinds].address("kernel")

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        return call_at(self.address(*arguments), self.function.__annotations__["return"], *arguments)


def kind_of(value: Any) -> Any:
    """Describe the type of an argument, without Numba."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), *map(kind_of, value)
    return Frame if isinstance(value, Frame) else float if isinstance(value, float) else int


def _described(kind: Any) -> str:
    if isinstance(kind, tuple):
        return f"({', '.join(map(_described, kind))})"
    return f"{kind}{getattr(kind, '_fields', '')}"


def _words(value: Any) -> Iterator[int | float]:
    if isinstance(value, np.ndarray):
        yield from (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
    elif isinstance(value, Frame):
        yield from value.addresses
    else:
        yield value if isinstance(value, float) else int(value)


def _table(bundle: tuple[Any, ...]) -> Iterator[int]:
    """Yield the words of a named tuple, as `compiler.bundles` reads them."""
    for part in bundle:
        if isinstance(part, np.ndarray):
            yield from (part.ctypes.data, *part.shape)
        elif isinstance(part, tuple | Frame):
            yield from part.addresses if isinstance(part, Frame) else _table(part)
        else:
            yield as_word(part) if isinstance(part, float) else int(part)
