"""Writes `any` and `all` of plain comparisons without branches, which a processor could not predict.

This is for looking along the lines of a board. It reads cells that Python might skip, so it is kept to indices
from a small constant. If one is out of range all the same, a guard stops the game and the interpreter plays it.
"""

import ast
import copy
import functools
from collections.abc import Callable
from typing import Any

MOST_ITEMS = 80
COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
Static = Callable[[ast.expr], Any]


def without_branches(items: ast.expr, static: Static) -> ast.expr | None:
    """Return a generator expression with the same truths and no short cuts, if it is of that kind."""
    if not isinstance(items, ast.GeneratorExp):
        return None
    over = static(items.generators[0].iter)
    if not isinstance(over, tuple | list) or len(over) > MOST_ITEMS:
        return None
    return _generator(copy.deepcopy(items), set(), static)


def _generator(items: ast.GeneratorExp, indices: set[str], static: Static) -> ast.expr | None:
    loop, *more = items.generators
    indices = indices | {node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name)}
    if more or loop.ifs or (truth := _truth(items.elt, indices, static)) is None:
        return None
    items.elt = truth
    return ast.fix_missing_locations(items)


def _truth(node: ast.expr, indices: set[str], static: Static) -> ast.expr | None:
    match node:
        case ast.Compare(left=ast.Subscript()) if all(isinstance(op, COMPARISONS) for op in node.ops):
            sides = [node.left, *node.comparators]
            if all(_is_plain(side, indices) for side in sides):
                pairs = zip(sides, node.ops, sides[1:], strict=False)
                return _joined([ast.Compare(copy.deepcopy(a), [op], [b]) for a, op, b in pairs], ast.BitAnd(), node)
        case ast.BoolOp():
            parts = [part for value in node.values if (part := _truth(value, indices, static))]
            if len(parts) == len(node.values):
                return _joined(parts, ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr(), node)
        case ast.Call(args=[ast.GeneratorExp(generators=[ast.comprehension(iter=ast.Name(id=line))]) as inner]):
            if static(node.func) in (any, all) and line in indices and _generator(inner, indices, static):
                vars(inner)["has_no_branches"] = True
                return node
    return None


def _is_plain(node: ast.expr, indices: set[str]) -> bool:
    match node:
        case ast.Subscript(slice=ast.Name(id=index)):
            return index in indices and _is_plain(node.value, indices)
        case ast.Attribute():
            return isinstance(node.value, ast.Name)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and isinstance(node.value, int))


def _joined(parts: list[ast.expr], operator: ast.operator, where: ast.expr) -> ast.expr:
    return ast.copy_location(functools.reduce(lambda a, b: ast.BinOp(a, operator, b), parts), where)
