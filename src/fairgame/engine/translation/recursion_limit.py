"""Adds a depth check to recursive functions, since a stack overflow in machine code would crash the process."""

import ast

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.unit import Unit

MAX_DEPTH = 800  # below Python's own limit, so that the interpreter can go on from there
MAX_STACK_BYTES = 1 << 20  # bytes


def limit_recursion(unit: Unit) -> None:
    """Guard each function that is on a cycle of the unit's call graph.

    It gains two leading parameters: its depth, and the stack address at which the recursion began.
    """
    call_graph = {
        name: {node.id for node in ast.walk(function.tree) if isinstance(node, ast.Name) and node.id in unit.functions}
        for name, function in unit.functions.items()
    }
    recursive = {name for name in call_graph if name in _reachable(name, call_graph)}
    if not recursive:
        return
    for name, function in unit.functions.items():
        for node in ast.walk(function.tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in recursive:
                arguments = ("_depth + 1", "_base") if name in recursive else ("0", "_stack()")
                node.args[:0] = [parse_expression(text, node) for text in arguments]
        if name in recursive:
            function.tree.args.args[:0] = [ast.arg("_depth"), ast.arg("_base")]
            function.tree.body[:0] = parse_statements(
                f"if _depth > {MAX_DEPTH} or _base - _stack() > {MAX_STACK_BYTES}: raise _Stop", function.tree
            )


def _reachable(start: str, call_graph: dict[str, set[str]]) -> set[str]:
    """Return the functions that `start` calls, directly or not."""
    reached: set[str] = set()
    pending = [start]
    while pending:
        new = call_graph[pending.pop()] - reached
        reached |= new
        pending += new
    return reached
