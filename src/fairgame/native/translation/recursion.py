"""Makes functions that call themselves count their depth, since a full stack would crash the process."""

import ast

from fairgame.native.translation.source import expression, parsed
from fairgame.native.translation.unit import Unit

DEEPEST = 800  # below Python's own limit, so that the interpreter can go on from there


def limit_depth(unit: Unit) -> None:
    """Give each function in a cycle of calls a first argument that says how deep it is."""
    uses = {
        name: {node.id for node in ast.walk(function.tree) if isinstance(node, ast.Name) and node.id in unit.functions}
        for name, function in unit.functions.items()
    }
    recursive = {name for name in uses if name in _reached(name, uses)}
    for name, function in unit.functions.items() if recursive else ():
        for node in ast.walk(function.tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in recursive:
                node.args.insert(0, expression("_depth + 1" if name in recursive else "0", node))
        if name in recursive:
            function.tree.args.args.insert(0, ast.arg("_depth"))
            function.tree.body[:0] = parsed(f"if _depth > {DEEPEST}: raise _Stop", function.tree)


def _reached(start: str, uses: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        new = uses[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
