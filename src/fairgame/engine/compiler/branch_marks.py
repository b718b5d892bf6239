"""Emits the coverage marks of a game's unit: a byte for each function and each way out of a branch.

Machine code only ever writes them. So unless their symbol is exported, LLVM removes them and they cost nothing.
"""

from typing import Any

from llvmlite import binding, ir

from fairgame.engine.compiler.assembly import blank

BYTE = ir.IntType(8)
COUNT_BYTES = 8  # the marks follow their count


def emit_mark(builder: Any, symbol: str, number: int) -> None:
    """Emit the store that sets a mark, by its number in its own function."""
    marks = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, BYTE, symbol)
    builder.store(BYTE(1), builder.gep(marks, [blank(64, "mark", COUNT_BYTES + number)]))


def define_marks(symbol: str, count: int) -> Any:
    """Return the LLVM module that defines the marks."""
    array = f"[{count} x i8]"
    return binding.parse_assembly(f"@{symbol} = global {{ i64, {array} }} {{ i64 {count}, {array} zeroinitializer }}")
