"""Emits the coverage marks of a game's unit: a byte for each function and each way out of a branch.

Machine code only ever writes them. So unless their symbol is exported, LLVM removes them and they cost nothing.
"""

from typing import Any

from llvmlite import binding, ir

from fairgame.engine.linking import marks_symbol

BYTE, I64 = ir.IntType(8), ir.IntType(64)
COUNT_BYTES = 8  # the marks follow their count


class BranchMarks:
    """Numbers the marks of the unit whose first export is `entry`."""

    def __init__(self, entry: str) -> None:
        self.symbol = marks_symbol(entry)
        self.count = 0

    def emit(self, builder: Any) -> None:
        """Emit the store that sets a new mark."""
        marks = builder.module.globals.get(self.symbol) or ir.GlobalVariable(builder.module, BYTE, self.symbol)
        builder.store(BYTE(1), builder.gep(marks, [I64(COUNT_BYTES + self.count)]))
        self.count += 1

    def definition(self) -> Any:
        """Return the LLVM module that defines the marks, once all have been emitted."""
        array = f"[{self.count} x i8]"
        return binding.parse_assembly(
            f"@{self.symbol} = global {{ i64, {array} }} {{ i64 {self.count}, {array} zeroinitializer }}"
        )
