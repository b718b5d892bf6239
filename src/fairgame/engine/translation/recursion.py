"""Makes functions that call themselves count their depth, since a full stack would crash the process."""

import ast

from fairgame.engine.translation.source import expression, parsed
from fairgame.engine.translation.unit import Unit

DEEPEST = 800  # below Python's own limit, so that the interpreter can go on from there
MOST_STACK = 1 << 20  # bytes


def limit_depth(unit: Unit) -> None:
    """Give each function in a cycle of calls two first arguments: how deep it is, and where its stack began."""
    uses = {
        name: {node.id for node in ast.walk(function.tree) if isinstance(node, ast.Name) and node.id in unit.functions}
        for name, function in unit.functions.items()
    }
    recursive = {name for name in uses if name in _reached(name, uses)}
    for name, function in unit.functions.items() if recursive else ():
        for node in ast.walk(function.tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in recursive:
                given = ("_depth + 1", "_base") if name in recursive else ("0", "_stack()")
                node.args[:0] = [expression(text, node) for text in given]
        if name in recursive:
            function.tree.args.args[:0] = [ast.arg("_depth"), ast.arg("_base")]
            function.tree.body[:0] = parsed(
                f"if _depth > {DEEPEST} or _base - _stack() > {MOST_STACK}: raise _Stop", function.tree
            )


def _reached(start: str, uses: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        new = uses[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
