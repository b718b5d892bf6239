"""Joins the runtime, a game's rules and its strategies into machine code that can be run."""

import functools
import hashlib
from collections.abc import Mapping
from typing import Any

from fairgame.engine.cache import cached, stored
from fairgame.engine.kernels import compile_now
from fairgame.engine.layout import Schema
from fairgame.engine.linking import Code, Loaded, finished, joined
from fairgame.engine.runtime import choices, games
from fairgame.engine.runtime.calls import CALLS, symbol_of
from fairgame.engine.runtime.frame import Frame, Mode
from fairgame.engine.translation.entries import own_unit

FRAME = "ptr %result, ptr %error, ptr %core, ptr %plan, ptr %area"
ENTRIES = {"advance": "", "advise": "", "play_on": "", "play_games": ", i64 %seed, i64 %first, i64 %count, ptr %rows"}
STACK_WORDS = 8192  # a frame up to this size moves to the stack, where LLVM can keep its numbers in registers
INLINING = 1200


@functools.cache
def runtime() -> Code:
    """Return the table's calls and the loop of a game, which are the same for every game."""
    calls = [function for face in CALLS.values() for functions in face.values() for function in functions]
    exports: dict[str, Any] = {symbol_of(function): function for function in calls}
    exports |= {f"runtime.{entry}": getattr(choices if entry == "advise" else games, entry) for entry in ENTRIES}
    return cached("runtime", lambda: compile_now(own_unit(exports), Schema(), exports, level=1))


class Build:
    """A game's code with some of its strategies, by index. It serves every set of rules with the same schema."""

    def __init__(self, rules: Code, strategies: Mapping[int, Code]) -> None:
        switch = _switch([index for index in strategies if index >= 0])
        self.codes = [
            runtime(),
            rules,
            *strategies.values(),
            cached(switch, lambda: finished(joined(switch), ["game.answer"], 1)),
        ]
        self._general = Loaded(self.codes)
        self._special: dict[str, Loaded] = {}
        self.digest = hashlib.sha256(b"".join(code.machine_code for code in self.codes)).hexdigest()

    @property
    def seconds_to_specialise(self) -> float:
        """A guess, from the size of the game's own code."""
        return 0.1 + sum(len(code.machine_code) for code in self.codes[1:]) / 25_000

    def general(self, entry: str) -> int:
        """Return the address of an entry, for any frame."""
        return self._general.address(f"runtime.{entry}")

    def redeal(self) -> int:
        return self._general.address("game.redeal")

    def special(self, entry: str, frame: Frame, only_if_ready: bool = False) -> int:
        """Return the address of faster code that serves only frames with this one's plan, or 0 if it is not ready."""
        text = _with_constant_plan(entry, frame)
        if text not in self._special:
            key = f"{self.digest} {text}"
            make = functools.partial(cached, key, lambda: finished(joined(text, self.codes), ["special"], 3, INLINING))
            if (code := stored(key) if only_if_ready else make()) is None:
                return 0
            self._special.setdefault(text, Loaded([code._replace(bitcode=b"")]))
        return self._special[text].address("special")


def _switch(strategies: list[int]) -> str:
    cases = " ".join(f"i64 {index}, label %case{index}" for index in strategies)
    lines = [f"declare i32 @game.strategy{index}(ptr, ptr, ptr, ptr, ptr)" for index in strategies]
    lines += [f"define i32 @game.answer({FRAME}, i64 %which) {{", f"switch i64 %which, label %none [{cases}]"]
    for index in strategies:
        lines += [
            f"case{index}:",
            f"%status{index} = call i32 @game.strategy{index}({FRAME})",
            f"ret i32 %status{index}",
        ]
    return "\n".join([*lines, "none:", "ret i32 1", "}"])


def _with_constant_plan(entry: str, frame: Frame) -> str:
    rest = ENTRIES[entry]
    words = ", ".join(f"i64 {word}" for word in frame.plan.tolist())
    lines = [
        f"@plan = private constant [{len(frame.plan)} x i64] [{words}]",
        f"declare i32 @runtime.{entry}({FRAME}{rest})",
    ]
    lines.append(f"define i32 @special({FRAME}{rest}) {{")
    blocks = {"core": "%core", "area": "%area"}
    if entry == "play_games" and frame.mode == Mode.PLAIN and len(frame.memory) <= STACK_WORDS:
        for block, size in (("core", frame.core_size), ("area", len(frame.area))):
            blocks[block] = f"%own.{block}"
            lines.append(f"%own.{block} = alloca [{size} x i64], align 64")
            lines.append(f"call void @llvm.memset.p0.i64(ptr %own.{block}, i8 0, i64 {8 * size}, i1 false)")
    given = f"ptr %result, ptr %error, ptr {blocks['core']}, ptr @plan, ptr {blocks['area']}{rest}"
    lines.append(f"%status = call i32 @runtime.{entry}({given})")
    if entry == "play_games":  # a bare failure frees a register and joins guards; the general code says which it was
        lines += ["%failed = icmp ne i32 %status, 0", "%bare = zext i1 %failed to i32", "ret i32 %bare", "}"]
    else:
        lines += ["ret i32 %status", "}"]
    return "\n".join([*lines, "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"])
