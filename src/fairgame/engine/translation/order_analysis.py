"""Finds the lists whose order cannot matter, and keeps them sorted as they grow.

Ten dice that are about to be sorted then make one node of the solver for each combination, and not for each order.
"""

import ast
from typing import Any

import numpy as np

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.reductions import sorted_as_it_grows
from fairgame.engine.translation.resolver import Resolver
from fairgame.engine.translation.source import designers_function

BRANCHING_CALLS = ("roll", "dice", "pick", "draw", "deal", "chance", "shuffle", "choose", "choose_offered")
ORDERLESS = (sorted, sum, max, min, len, any, all, np.sort, np.sum)  # functions of one sequence
COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp)


def may_branch(node: ast.AST, resolver: Resolver) -> bool:
    """Return whether some code calls the table for an outcome, or calls a function of the designer's that might."""
    return any(
        getattr(call.func, "attr", "") in BRANCHING_CALLS or designers_function(resolver.static_value(call.func))
        for call in ast.walk(node)
        if isinstance(call, ast.Call)
    )


def sort_orderless_lists(function: ast.FunctionDef, resolver: Resolver) -> None:
    """Rewrite a function in place. It gives the same results as before."""
    sorter = _Sorter(function, resolver)
    for node in list(ast.walk(function)):
        if sorter.is_sorting(node):
            node.args[0] = sorter.sorted_comprehension(node.args[0])  # type: ignore[attr-defined]
        for block in (getattr(node, part, None) for part in ("body", "orelse")):
            for line in list(block) if isinstance(block, list) else ():
                sorter.sort_if_orderless(line, block[block.index(line) + 1 :])  # type: ignore[index, union-attr]


class _Sorter:
    def __init__(self, function: ast.FunctionDef, resolver: Resolver) -> None:
        self.function, self.resolver = function, resolver

    def is_sorting(self, node: ast.AST) -> bool:
        return self._callee(node) in (sorted, np.sort)

    def sorted_comprehension(self, node: ast.expr) -> ast.expr:
        """Return a comprehension of chance as a list that is sorted as it grows. Anything else is unchanged."""
        if self._callee(node) in (list, np.array):
            node.args[0] = self.sorted_comprehension(node.args[0])  # type: ignore[attr-defined]
        if not (isinstance(node, COMPREHENSIONS) and may_branch(node, self.resolver)):
            return node
        items = ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node)
        return parse_expression(
            "SORT(ITEMS)", node, SORT=self.resolver.bind_external(sorted_as_it_grows, node), ITEMS=items
        )

    def sort_if_orderless(self, line: ast.stmt, following: list[ast.stmt]) -> None:
        """If a statement makes a list that is sorted before its order is read, keep it sorted from the start."""
        match line:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.ListComp() | ast.List(elts=[]) | ast.Call()):
                pass
            case _:
                return
        if isinstance(line.value, ast.Call) and self._callee(line.value) not in (list, np.array):
            return
        scope = self._until_sorted(name, following) or [self.function]
        if not all(self._ignores_order(one, name) for one in scope):
            return
        line.value = self.sorted_comprehension(line.value)
        for statement in following if scope == [self.function] else scope:
            if isinstance(statement, ast.For | ast.While) and may_branch(statement, self.resolver):
                _SortAfterAppend(name).generic_visit(statement)

    def _until_sorted(self, name: str, following: list[ast.stmt]) -> list[ast.stmt]:
        """Return the statements up to one that sorts a list, if that is sure to be reached. Else return none."""
        for place, line in enumerate(following):
            match line:
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr="sort"))) if (
                    owner == name
                ):
                    return following[: place + 1]
                case ast.Assign(targets=[ast.Name(id=owner)]) if owner == name:
                    return following[: place + 1]
            if any(isinstance(node, ast.Break | ast.Continue) for node in ast.walk(line)):
                break
        return []

    def _ignores_order(self, scope: ast.AST, name: str) -> bool:
        """Return whether each read of a list in some code is one to which its order makes no difference."""
        harmless: list[ast.AST] = []
        for node in ast.walk(scope):
            match node:
                case ast.Call(args=[items]) if self._callee(node) in ORDERLESS:
                    harmless.append(items)
                    if isinstance(items, COMPREHENSIONS) and not any(
                        isinstance(one, ast.Call | ast.NamedExpr) for one in ast.walk(items)
                    ):
                        harmless += [loop.iter for loop in items.generators]
                case ast.Call(func=ast.Attribute(value=owner, attr="append" | "count" | "remove" | "sort")):
                    harmless += [owner] if all(keyword.arg == "reverse" for keyword in node.keywords) else []
                case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[items]):
                    harmless.append(items)
                case ast.AugAssign(target=ast.Name(id=target)) if target == name:
                    return False
        reads = [one for one in ast.walk(scope) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)]
        return all(one in harmless for one in reads if one.id == name)

    def _callee(self, node: ast.AST) -> Any:
        """Return the function of a call that has one argument and no `key`, or else None."""
        if isinstance(node, ast.Call) and len(node.args) == 1 and all(one.arg == "reverse" for one in node.keywords):
            return callee if callable(callee := self.resolver.static_value(node.func)) else None
        return None


class _SortAfterAppend(ast.NodeTransformer):
    def __init__(self, name: str) -> None:
        self.name = name

    def visit_Expr(self, node: ast.Expr) -> Any:
        is_append = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == f"{self.name}.append"
        return [node, *parse_statements(f"{self.name}.sort()", node)] if is_append else node
