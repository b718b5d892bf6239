"""Refuses the uses of a `deque` in which it differs from the list that stands for it in machine code."""

import ast
import collections
from collections.abc import Callable
from typing import Any

from fairgame.engine.translation.source import Uncompilable

RESIZING_METHODS = ("append", "appendleft", "clear", "extend", "insert", "pop", "popleft", "remove")


def check_deques(function: ast.FunctionDef, file: str, static_value: Callable[[ast.AST], Any]) -> None:
    """Raise `Uncompilable` if a function compares a deque that it makes, or resizes it in a loop over it."""

    def makes_one(node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and static_value(node.func) is collections.deque

    assignments = [node for node in ast.walk(function) if isinstance(node, ast.Assign) and makes_one(node.value)]
    names = {ast.unparse(target) for node in assignments for target in node.targets}
    for node in ast.walk(function):
        match node:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()], left=left, comparators=[right]):
                if any(makes_one(side) or getattr(side, "id", None) in names for side in (left, right)):
                    raise Uncompilable(file, node.lineno, "it compares a deque; put list() round it")
            case ast.For(iter=ast.Name(id=name)) if name in names:
                used = {ast.unparse(inner) for inner in ast.walk(node) if isinstance(inner, ast.Attribute)}
                if any(f"{name}.{method}" in used for method in RESIZING_METHODS):
                    raise Uncompilable(file, node.lineno, "it changes a deque in a loop over it; loop over a list")
