"""Compiles fairgame's own hot loops with the same compiler as a game, and calls them without the GIL."""

import ctypes
import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.error_locations import PACKAGE_FOLDER
from fairgame.concurrency import cores, exclusively, max_threads
from fairgame.engine.cache import cached, package_digest
from fairgame.engine.layout import Schema
from fairgame.engine.linking import Code, LoadedCode, marks_symbol, optimise_and_emit, prune_and_emit, unresolved
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.runtime.primitives import RETURNED, StatusError, float_to_bits
from fairgame.engine.translation.deep_trees import in_one_stack_chunk, room_for_deep_trees
from fairgame.engine.translation.entry_points import internal_unit
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit

P = ParamSpec("P")
R = TypeVar("R")
RESULT_CTYPES: dict[object, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_running: list[None] = []  # an item for each thread that is within `call_at`


@room_for_deep_trees()
def compiled(unit: Unit, schema: Schema, signatures: Mapping[str, Any], level: int) -> Code:
    """Return a unit's code at an optimisation level, from the cache if it is there."""
    key = f"{unit.fingerprint()} {schema} {_type_key(tuple(signatures.values()))} {level}"
    return cached(key, lambda: compile_now(unit, schema, signatures, level))


def compile_now(unit: Unit, schema: Schema, signatures: Mapping[str, Any], level: int) -> Code:
    """Compile a unit with Numba and LLVM, bypassing the cache. Numba is slow to import, so that happens here."""
    with exclusively("import"):  # two threads that import one circular package can deadlock
        from fairgame.engine.compiler.unit_compiler import compile_unit

    try:
        module = in_one_stack_chunk(lambda: compile_unit(unit, schema, signatures))
        if unit.game:
            marked = optimise_and_emit(module, [*unit.exports, marks_symbol(next(iter(unit.exports)))], level)
            code = prune_and_emit(module, unit.exports, level)  # nothing can read the marks here, so LLVM drops them
        else:
            marked, code = None, optimise_and_emit(module, unit.exports, level)
    except RuntimeError as error:  # LLVM rejected the IR that Numba generated
        if not unit.files:
            raise
        raise Uncompilable("", 0, f"LLVM cannot compile the game ({str(error).strip()[:120]})") from error
    if missing := unresolved(marked or code):  # calling an unresolved symbol would crash the process
        raise Uncompilable("", 0, f"it needs a function that machine code cannot reach ({missing[0]})")
    if marked:
        return code._replace(marked_code=marked.machine_code, needs_numba=code.needs_numba or marked.needs_numba)
    return code


def call_at(address: int, result_type: object, *arguments: Any) -> Any:
    """Call the compiled function at an address, and return its result, whose Python type is `result_type`.

    In Numba's calling convention a function returns a status, and writes its result through its first parameter. A
    status other than success is raised as `StatusError`.
    """
    # `structs` keeps the packed named tuples alive until the call returns.
    structs = [pack_struct(arg) if isinstance(arg, tuple) else None for arg in arguments]
    passed = [arg if struct is None else struct.ctypes.data for arg, struct in zip(arguments, structs, strict=True)]
    scalars = [scalar for arg in passed for scalar in _flatten_argument(arg)]
    function = _function_at(address, tuple(map(type, scalars)))
    output = (ctypes.c_int64 * 2)()
    _running.append(None)
    try:
        status = function(output, ctypes.byref(output, 8), *scalars)
    finally:
        _running.pop()
    if status not in RETURNED:
        raise StatusError(status)
    return RESULT_CTYPES[result_type].from_buffer(output).value if result_type in RESULT_CTYPES else None


def idle_cores() -> int:
    """Return how many cores `--threads` allows, beyond this thread's and those that are running machine code."""
    return max(min(max_threads.get() or cores(), cores()) - 1 - len(_running), 0)


@functools.lru_cache(maxsize=1000)
def _function_at(address: int, scalar_types: tuple[type, ...]) -> Any:
    """Return a ctypes function for an address and the Python types of its flattened arguments."""
    c_types = [ctypes.c_double if issubclass(scalar_type, float) else ctypes.c_int64 for scalar_type in scalar_types]
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *c_types)(address)


class Kernel(Generic[P, R]):
    """Decorates a function to run as machine code, compiled once for each combination of argument types.

    Arguments may be numbers, frames, C-contiguous arrays and named tuples of those, whose fields must be read by name.
    A kernel has no guards: nothing checks its indices or overflow.
    """

    level = 3  # of LLVM's optimisation

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._loaded: dict[object, LoadedCode] = {}
        functools.update_wrapper(self, function)

    def address(self, *arguments: Any) -> int:
        """Return the address of the code for arguments of these types, compiling it if necessary."""
        signature = tuple(map(describe_type, arguments))
        if signature not in self._loaded:
            with exclusively(self):
                if signature not in self._loaded:
                    self._loaded[signature] = LoadedCode([self._code(signature)])
        return self._loaded[signature].address("kernel")

    def _code(self, signature: tuple[Any, ...]) -> Code:
        def translated() -> Code:
            return compiled(internal_unit({"kernel": self.function}), Schema(), {"kernel": signature}, self.level)

        source = self.function.__code__
        if PACKAGE_FOLDER not in Path(source.co_filename).parents:
            return translated()
        place = f"{self.function.__module__} {source.co_firstlineno}"  # a key that is quicker than translating
        return cached(f"kernel {package_digest('**/*.py')} {place} {_type_key(signature)}", translated)

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        return call_at(self.address(*arguments), self.function.__annotations__["return"], *arguments)


class ShortLoopKernel(Kernel[P, R]):
    """A kernel whose inner loops have a few laps, as over a node's edges. Vectorising those costs a tenth more."""

    level = 2


class BoundKernel:
    """A kernel whose leading arguments are packed once, for calls so short that packing them would show.

    `numbers` are examples of the remaining arguments, which are ints or floats.
    """

    def __init__(self, kernel: Kernel[..., Any], *arguments: Any, numbers: tuple[float, ...] = ()) -> None:
        self._address = kernel.address(*arguments, *numbers)
        self._arguments = arguments  # this and the next keep alive the memory that the call points to
        self._structs = [pack_struct(one) if isinstance(one, tuple) else None for one in arguments]
        passed = [
            one if struct is None else struct.ctypes.data for one, struct in zip(arguments, self._structs, strict=True)
        ]
        self._scalars = [scalar for one in passed for scalar in _flatten_argument(one)]
        self._function = _function_at(self._address, tuple(map(type, (*self._scalars, *numbers))))
        self._output = (ctypes.c_int64 * 2)()

    def __call__(self, *numbers: float) -> int:
        """Call the kernel, and return its result if that is an int."""
        status = self._function(self._output, ctypes.byref(self._output, 8), *self._scalars, *numbers)
        if status not in RETURNED:
            raise StatusError(status)
        return int(self._output[0])


def pack_struct(named_tuple: tuple[Any, ...]) -> NDArray[np.int64]:
    """Return a named tuple as a kernel takes it. The result points into the tuple's arrays, and does not own them."""
    return np.fromiter(_struct_fields(named_tuple), np.int64)


def describe_type(value: Any) -> Any:
    """Return a hashable description of an argument's type, without importing Numba."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), *map(describe_type, value)
    if isinstance(value, Frame):
        return Frame
    return float if isinstance(value, float) else int


def _type_key(description: Any) -> str:
    """Format the result of `describe_type` for a cache key."""
    if isinstance(description, tuple):
        return f"({', '.join(map(_type_key, description))})"
    return f"{description}{getattr(description, '_fields', '')}"


def _flatten_argument(value: Any) -> Iterator[int | float]:
    """Yield the scalars that an argument is passed as. An array follows Numba's struct, with no owner or parent."""
    if isinstance(value, np.ndarray):
        yield from (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
    elif isinstance(value, Frame):
        yield from value.addresses
    else:
        yield value if isinstance(value, float) else int(value)


def _struct_fields(named_tuple: tuple[Any, ...]) -> Iterator[int]:
    """Yield a named tuple as int64s, in the layout that `compiler.struct_args` reads."""
    for field in named_tuple:
        if isinstance(field, np.ndarray):
            yield from (field.ctypes.data, *field.shape)
        elif isinstance(field, Frame):
            yield from field.addresses
        elif isinstance(field, tuple):
            yield from _struct_fields(field)
        else:
            yield float_to_bits(field) if isinstance(field, float) else int(field)
