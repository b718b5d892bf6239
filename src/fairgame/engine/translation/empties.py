"""Says what an empty list or set will hold, where only a helper fills it. Numba looks at one function at a time."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from fairgame.engine.translation.source import definition, designers_function, expression

ADDING = ("add", "append", "extend", "insert", "update")


def type_empties(function: ast.FunctionDef, static: Callable[[ast.AST], Any]) -> None:
    """Guess whole numbers, or tuples of them if a helper adds one. After a wrong guess the game does not compile."""
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=made)) if len(names) == len(made):
                made[:] = [
                    _typed(ast.unparse(name), one, function, static) for name, one in zip(names, made, strict=True)
                ]
            case ast.Assign(targets=[ast.Name(id=name)]):
                node.value = _typed(name, node.value, function, static)


def _typed(name: str, made: ast.expr, function: ast.FunctionDef, static: Callable[[ast.AST], Any]) -> ast.expr:
    if ast.unparse(made) not in ("[]", "set()") or any(owner == name for owner, _ in _additions(function)):
        return made
    calls = [call for call in ast.walk(function) if isinstance(call, ast.Call) and name in map(ast.unparse, call.args)]
    helpers = [definition(helper) for call in calls if (helper := designers_function(static(call.func)))]
    items = [item for helper in helpers for _, item in _additions(helper)]
    width = next((len(item.elts) for item in items if isinstance(item, ast.Tuple)), 0)
    empty = f"[{(0,) * width or 0}][:0]"
    return expression(empty if isinstance(made, ast.List) else f"set({empty})", made) if helpers else made


def _additions(function: ast.FunctionDef) -> Iterator[tuple[str, ast.expr]]:
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[*_, item]) if method in ADDING:
                yield ast.unparse(owner), item
