"""Scope analysis: which names a function binds, and which values it can see outside itself."""

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)


def nodes_in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes under `node` that are in its scope. A nested scope is yielded, but not entered."""
    pending = list(ast.iter_child_nodes(node))[::-1]
    while pending:
        child = pending.pop()
        yield child
        if not isinstance(child, SCOPES):
            pending += list(ast.iter_child_nodes(child))[::-1]


def bound_names(scope: ast.AST) -> set[str]:
    """Return the names that a function, a lambda, a comprehension or a statement assigns."""
    names = set()
    for node in nodes_in_scope(scope):
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()):
                names.add(node.id)
            case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias():
                names.add((node.asname or node.name).partition(".")[0])
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names | {node.target.id for node in ast.walk(scope) if isinstance(node, ast.NamedExpr)}


def external_values(function: FunctionType) -> dict[str, Any]:
    """Return the built-ins, globals and closure variables that a function can see, by name."""
    values = vars(builtins) | function.__globals__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            values[name] = cell.cell_contents
    return values
