"""Gives an item type to an empty list or set that is filled only by another function.

Numba infers types one function at a time, so it cannot see what a callee appends.
"""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from fairgame.engine.translation.ast_templates import parse_expression
from fairgame.engine.translation.source import designers_function, function_tree

ADDING_METHODS = ("add", "append", "extend", "insert", "update")


def type_empty_containers(function: ast.FunctionDef, static_value: Callable[[ast.AST], Any]) -> None:
    """Rewrite `name = []` and `name = set()` in place, so that they have an item type.

    The guess is integers, or tuples of integers if a callee adds a tuple. After a wrong guess the game does not
    compile.
    """
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)) if len(names) == len(values):
                values[:] = [
                    _with_item_type(ast.unparse(name), value, function, static_value)
                    for name, value in zip(names, values, strict=True)
                ]
            case ast.Assign(targets=[ast.Name(id=name)]):
                node.value = _with_item_type(name, node.value, function, static_value)


def _with_item_type(
    name: str, value: ast.expr, function: ast.FunctionDef, static_value: Callable[[ast.AST], Any]
) -> ast.expr:
    """Return a typed empty container, such as `[0][:0]`, if `value` needs one. Otherwise return `value`."""
    if ast.unparse(value) not in ("[]", "set()") or any(owner == name for owner, _ in _additions(function)):
        return value
    calls = [call for call in ast.walk(function) if isinstance(call, ast.Call) and name in map(ast.unparse, call.args)]
    callees = [function_tree(callee) for call in calls if (callee := designers_function(static_value(call.func)))]
    items = [item for callee in callees for _, item in _additions(callee)]
    width = next((len(item.elts) for item in items if isinstance(item, ast.Tuple)), 0)
    sample = (0,) * width if width else 0
    empty = f"[{sample}][:0]"
    return parse_expression(empty if isinstance(value, ast.List) else f"set({empty})", value) if callees else value


def _additions(function: ast.FunctionDef) -> Iterator[tuple[str, ast.expr]]:
    """Yield (source of the container, item) for each call in a function that adds to a container."""
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[*_, item]) if method in ADDING_METHODS:
                yield ast.unparse(owner), item
