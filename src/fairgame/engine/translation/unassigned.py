"""Guards each read of a local variable that may have no value yet, which Numba would read as 0."""

import ast
from typing import Any

from fairgame.engine.translation.scopes import SCOPES, bound_names, own_nodes
from fairgame.engine.translation.source import expression, parsed

Known = set[str] | None  # the names that surely have a value; None where control never arrives


def guard_unassigned(function: ast.FunctionDef) -> None:
    """Give each doubtful variable a flag, set where it is assigned and checked where it is read."""
    flow = Flow(bound_names(function))
    flow.block(function.body, bound_names(function.args))
    if flow.doubtful:
        names = sorted({node.id for node in flow.doubtful})
        Flagger(flow.doubtful, set(names)).generic_visit(function)
        # Numba wants to meet an assignment before any read. It drops this one before it looks at types.
        lines = [f"_has_{name} = False\nif _NEVER: {name} = None" for name in names]
        function.body[:0] = parsed("\n".join(lines), function)


def _meet(*branches: Known) -> Known:
    arrived = [branch for branch in branches if branch is not None]
    return set.intersection(*arrived) if arrived else None


def _stored(*nodes: ast.AST) -> set[str]:
    return bound_names(ast.Module(list(nodes), []))  # type: ignore[arg-type]


class Flow:
    """Follows which names are surely assigned at each statement."""

    def __init__(self, local: set[str]) -> None:
        self.local = local
        self.doubtful: set[ast.Name] = set()
        self.breaks: list[Known] = []

    def block(self, body: list[ast.stmt], known: Known) -> Known:
        for statement in body:
            known = None if known is None else self.statement(statement, known)
        return known

    def read(self, node: ast.AST, known: set[str]) -> set[str]:
        known = known | {inner.target.id for inner in ast.walk(node) if isinstance(inner, ast.NamedExpr)}
        for inner in [node, *own_nodes(node)] if not isinstance(node, SCOPES) else []:
            if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load) and inner.id in self.local - known:
                self.doubtful.add(inner)
        for scope in [node, *own_nodes(node)]:
            if isinstance(scope, SCOPES) and not isinstance(scope, ast.FunctionDef | ast.Lambda):
                for part in ast.iter_child_nodes(scope):
                    self.read(part, known | bound_names(scope))
        return known

    def statement(self, node: ast.stmt, known: set[str]) -> Known:
        match node:
            case ast.If():
                known = self.read(node.test, known)
                return _meet(self.block(node.body, known), self.block(node.orelse, known))
            case ast.For() | ast.While():
                known = self.read(node.iter if isinstance(node, ast.For) else node.test, known)
                outer, self.breaks = self.breaks, []
                self.block(node.body, known | _stored(node.target) if isinstance(node, ast.For) else known)
                breaks, self.breaks = self.breaks, outer
                endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value
                return _meet(None if endless else self.block(node.orelse, known), *breaks)
            case ast.AugAssign(target=ast.Name() as target) if target.id not in known:
                self.doubtful.add(target)
            case ast.AnnAssign(value=None):
                return known
            case ast.Break():
                self.breaks.append(known)
        self.read(node, known)
        return None if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue) else known | _stored(node)


class Flagger(ast.NodeTransformer):
    """Adds the flags' assignments and checks."""

    def __init__(self, doubtful: set[ast.Name], names: set[str]) -> None:
        self.doubtful, self.names = doubtful, names

    def visit_Name(self, node: ast.Name) -> Any:
        if node in self.doubtful and isinstance(node.ctx, ast.Load):
            return expression(f"(_require(_has_{node.id}), {node.id})[1]", node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.generic_visit(node)
        if node.target.id not in self.names:
            return node
        return expression(f"(VALUE, (_has_{node.target.id} := True))[0]", node, VALUE=node)

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        node.body[:0] = self._raised(node.target)
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> Any:
        return [self.generic_visit(node), *(self._raised(node) if node.value else [])]

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        doubtful = isinstance(node.target, ast.Name) and node.target in self.doubtful
        check = parsed(f"_require(_has_{ast.unparse(node.target)})", node) if doubtful else []
        return [*check, self.generic_visit(node)]

    def _raised(self, node: ast.AST) -> list[ast.stmt]:
        return parsed("\n".join(f"_has_{name} = True" for name in sorted(_stored(node) & self.names)), node)
