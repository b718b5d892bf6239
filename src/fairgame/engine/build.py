"""Links the runtime, a game's rules and its strategies into runnable machine code, and specialises it for long runs."""

import ctypes
import functools
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairgame.concurrency import cached_property
from fairgame.engine.cache import cached, load_cached
from fairgame.engine.kernels import compile_now
from fairgame.engine.layout import Schema
from fairgame.engine.linking import LINE_SYMBOL, Code, LoadedCode, link_module, marks_symbol, optimise_and_emit
from fairgame.engine.runtime import choices, game_loop
from fairgame.engine.runtime.calls import ALLOCATING, CALLS, symbol_of
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.translation.entry_points import internal_unit

# The LLVM parameters of a function that takes a frame: Numba's two output pointers, then the frame's three blocks.
FRAME_PARAMETERS = "ptr %result, ptr %error, ptr %core, ptr %plan, ptr %area"
# The runtime functions that are called from outside, each with the parameters that it takes after the frame.
ENTRY_POINTS = {
    "advance": "",
    "advise": "",
    "play_on": "",
    "play_games": ", i64 %seed, i64 %first, i64 %count, ptr %rows",
}
MAX_STACK_FRAME = 8192  # in int64s. A frame this small moves to the stack, where LLVM can keep its fields in registers
INLINING_THRESHOLD = 1200  # for specialised code; far above LLVM's default, so that the step is inlined into the loop


@functools.cache
def runtime_code() -> Code:
    """Return the compiled runtime: the calls of `table` and `ask`, and the game loop. All games share it."""
    calls = [function for methods in CALLS.values() for functions in methods.values() for function in functions]
    exports: dict[str, Any] = {symbol_of(function): function for function in calls if function not in ALLOCATING}
    exports |= {
        f"runtime.{entry}": getattr(choices if entry == "advise" else game_loop, entry) for entry in ENTRY_POINTS
    }
    return cached("runtime", lambda: compile_now(internal_unit(exports), Schema(), exports, level=1))


@functools.cache
def allocating_code() -> Code:
    """Return the calls that make an array. They need Numba's library, so only a game that does too is given them."""
    exports: dict[str, Any] = {symbol_of(function): function for function in ALLOCATING}
    return cached("allocating calls", lambda: compile_now(internal_unit(exports), Schema(), exports, level=1))


class MarkedCode:
    """A copy of a build's machine code that sets a byte, its mark, for each branch of the game's code that it takes."""

    def __init__(self, codes: Sequence[Code], units: Sequence[str]) -> None:
        self._loaded = LoadedCode([code._replace(machine_code=code.marked_code or code.machine_code) for code in codes])
        self._arrays = []
        for unit in units:
            address = self._loaded.variable_address(marks_symbol(unit))
            count = ctypes.c_int64.from_address(address).value
            self._arrays.append(np.ctypeslib.as_array((ctypes.c_uint8 * count).from_address(address + 8)))

    def address(self, entry: str) -> int:
        return self._loaded.address(f"runtime.{entry}")

    @property
    def marks(self) -> bytes:
        """The marks of all the units. Assigning `b""` clears them."""
        return b"".join(array.tobytes() for array in self._arrays)

    @marks.setter
    def marks(self, marks: bytes) -> None:
        start = 0
        for array in self._arrays:
            array[:] = np.frombuffer(marks, np.uint8, len(array), start) if marks else 0
            start += len(array)


class Build:
    """A game's loaded machine code, with some of its strategies. It serves all rule values with the same schema."""

    def __init__(self, rules: Code, strategies: Mapping[int, Code]) -> None:
        self._strategies = [index for index in strategies if index >= 0]
        dispatch = _strategy_dispatch_ir(self._strategies)
        needs_numba = any(code.needs_numba for code in (rules, *strategies.values()))
        self._shared = [runtime_code(), *([allocating_code()] if needs_numba else [])]
        self.codes = [
            *self._shared,
            rules,
            *strategies.values(),
            cached(dispatch, lambda: optimise_and_emit(link_module(dispatch), ["game.answer", LINE_SYMBOL], level=1)),
        ]
        self._general = LoadedCode(self.codes)
        self._special: dict[str, LoadedCode] = {}
        self.digest = hashlib.sha256(b"".join(code.machine_code for code in self.codes)).hexdigest()

    @property
    def seconds_to_specialise(self) -> float:
        """An estimate of how long specialising takes, from the size of the game's own code."""
        return 0.1 + sum(len(code.machine_code) for code in self.codes[len(self._shared) :]) / 25_000

    @cached_property
    def marked(self) -> MarkedCode:
        """The copy that marks the branches of the rules and the strategies. One thread at a time may use it."""
        return MarkedCode(self.codes, ["game.step", *(f"game.strategy{index}" for index in self._strategies)])

    def general_address(self, entry: str) -> int:
        """Return the address of an entry point that works on any frame."""
        return self._general.address(f"runtime.{entry}")

    @property
    def line(self) -> ctypes.c_int32:
        """Where the general code of a profiled program is at this moment, or 0 outside the designer's functions."""
        return ctypes.c_int32.from_address(self._general.variable_address(LINE_SYMBOL))

    def redeal(self) -> int:
        """Return the address of the game's `redeal` function."""
        return self._general.address("game.redeal")

    def specialised_address(self, entry: str, frame: Frame, only_if_ready: bool = False) -> int:
        """Return the address of a faster entry point that works only on frames with the same plan as `frame`.

        With `only_if_ready` nothing is compiled, and the result is 0 unless the code is in the cache.
        """
        assembly = _constant_plan_ir(entry, frame)
        if assembly not in self._special:
            key = f"{self.digest} {assembly}"

            def optimise() -> Code:
                return optimise_and_emit(
                    link_module(assembly, self.codes), ["special"], level=3, inlining=INLINING_THRESHOLD
                )

            code = load_cached(key) if only_if_ready else cached(key, optimise)
            if code is None:
                return 0
            self._special.setdefault(assembly, LoadedCode([code._replace(bitcode=b"")]))
        return self._special[assembly].address("special")


def _strategy_dispatch_ir(strategies: list[int]) -> str:
    """Return the LLVM assembly of `game.answer`, which calls the strategy of an index, and of `game.line`."""
    cases = " ".join(f"i64 {index}, label %case{index}" for index in strategies)
    lines = [f"declare i32 @game.strategy{index}(ptr, ptr, ptr, ptr, ptr)" for index in strategies]
    lines += [
        f"@{LINE_SYMBOL} = global i32 0",
        f"define i32 @game.answer({FRAME_PARAMETERS}, i64 %which) {{",
        f"switch i64 %which, label %none [{cases}]",
    ]
    for index in strategies:
        lines += [
            f"case{index}:",
            f"%status{index} = call i32 @game.strategy{index}({FRAME_PARAMETERS})",
            f"ret i32 %status{index}",
        ]
    return "\n".join([*lines, "none:", "ret i32 1", "}"])


def _constant_plan_ir(entry: str, frame: Frame) -> str:
    """Return the LLVM assembly of `special`, which calls an entry point with the frame's plan as a constant."""
    extra_parameters = ENTRY_POINTS[entry]
    values = ", ".join(f"i64 {value}" for value in frame.plan.tolist())
    lines = [
        f"@plan = private constant [{len(frame.plan)} x i64] [{values}]",
        f"declare i32 @runtime.{entry}({FRAME_PARAMETERS}{extra_parameters})",
    ]
    lines.append(f"define i32 @special({FRAME_PARAMETERS}{extra_parameters}) {{")
    blocks = {"core": "%core", "area": "%area"}
    self_contained = frame.mode == Mode.PLAIN and not frame.has_policy and not frame.has_marks
    if entry == "play_games" and self_contained and len(frame.memory) <= MAX_STACK_FRAME:
        for block, size in (("core", frame.core_size), ("area", len(frame.area))):
            blocks[block] = f"%own.{block}"
            lines.append(f"%own.{block} = alloca [{size} x i64], align 64")
            lines.append(f"call void @llvm.memset.p0.i64(ptr %own.{block}, i8 0, i64 {8 * size}, i1 false)")
    arguments = f"ptr %result, ptr %error, ptr {blocks['core']}, ptr @plan, ptr {blocks['area']}{extra_parameters}"
    lines.append(f"%status = call i32 @runtime.{entry}({arguments})")
    if entry == "play_games":
        # Returning only 0 or 1 frees a register and lets LLVM merge guards. The general code can tell which one failed.
        lines += ["%failed = icmp ne i32 %status, 0", "%bare = zext i1 %failed to i32", "ret i32 %bare", "}"]
    else:
        lines += ["ret i32 %status", "}"]
    return "\n".join([*lines, "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"])
