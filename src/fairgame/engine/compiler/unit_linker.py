"""Links the assemblies of a unit into one LLVM module, with each function's lines and branch marks filled in."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from llvmlite import binding
from numba.core import cgutils

from fairgame.engine import status
from fairgame.engine.compiler.allocator import link_with_allocator
from fairgame.engine.compiler.assembly import Assembly, filled_in
from fairgame.engine.compiler.branch_marks import define_marks
from fairgame.engine.linking import marks_symbol
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit


def link_unit(unit: Unit, assemblies: Mapping[str, Assembly]) -> Any:
    modules, libraries, marks = [], [], 0
    for assembly in assemblies.values():
        if not assembly.function:
            if "@numba.dynamic.globals" in assembly.texts[0]:
                raise Uncompilable(unit.files[0], 0, "it uses a value that lives at an address of this process")
            libraries.append(binding.parse_assembly(assembly.texts[0]))
            continue
        for text in assembly.texts:
            filled = filled_in(text, partial(_value, unit, assembly.function, marks))
            modules.append(binding.parse_assembly(cgutils.normalize_ir_text(filled)))
        marks += assembly.marks
    module = link_with_allocator(_linked(modules), libraries)
    if unit.game:
        module.link_in(define_marks(marks_symbol(next(iter(unit.exports))), marks))
    return module


def _value(unit: Unit, function: str, first_mark: int, kind: str, number: str, line: str = "") -> int:
    """Return the number for a blank: a mark's place among the unit's, or the status of a guard."""
    if kind == "mark":
        return first_mark + int(number)
    source = unit.functions[function]
    return status.pack(int(number), unit.files.index(source.file), source.tree.lineno + int(line))


def _linked(modules: Sequence[Any]) -> Any:
    """Link modules by halves, since LLVM scans the whole of its destination at each link."""
    if len(modules) == 1:
        return modules[0]
    first, second = _linked(modules[: len(modules) // 2]), _linked(modules[len(modules) // 2 :])
    first.link_in(second)
    return first
