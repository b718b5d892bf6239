"""Definite-assignment analysis: guards each read of a local variable that may not have been assigned.

Python raises UnboundLocalError there, where Numba would read 0.
"""

import ast
from typing import Any

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.scopes import SCOPES, bound_names, nodes_in_scope

Assigned = set[str] | None  # the names that are definitely assigned, or None in unreachable code


def guard_unassigned(function: ast.FunctionDef) -> None:
    """Give each possibly unassigned variable a flag, which is set by assignments and checked before reads."""
    analysis = _AssignmentAnalysis(bound_names(function))
    analysis.block(function.body, bound_names(function.args))
    if analysis.unsafe_reads:
        names = sorted({node.id for node in analysis.unsafe_reads})
        _FlagInserter(analysis.unsafe_reads, set(names)).generic_visit(function)
        # Numba needs an assignment before any read. It prunes this dead one before it infers types.
        lines = [f"_has_{name} = False\nif _NEVER: {name} = None" for name in names]
        function.body[:0] = parse_statements("\n".join(lines), function)


def _meet(*branches: Assigned) -> Assigned:
    """Return the names that are assigned on every reachable branch."""
    reachable = [branch for branch in branches if branch is not None]
    return set.intersection(*reachable) if reachable else None


def _stored(*nodes: ast.AST) -> set[str]:
    """Return the names that these nodes assign."""
    return bound_names(ast.Module(list(nodes), []))  # type: ignore[arg-type]


class _AssignmentAnalysis:
    """A forward data-flow analysis that collects the reads of locals that are not definitely assigned."""

    def __init__(self, local_names: set[str]) -> None:
        self.local_names = local_names
        self.unsafe_reads: set[ast.Name] = set()
        self.breaks: list[Assigned] = []  # what is assigned at each `break` of the current loop

    def block(self, body: list[ast.stmt], assigned: Assigned) -> Assigned:
        for statement in body:
            assigned = None if assigned is None else self.statement(statement, assigned)
        return assigned

    def read(self, node: ast.AST, assigned: set[str]) -> set[str]:
        """Record the unsafe reads under a node, and return `assigned` with the names that `:=` binds there."""
        assigned = assigned | {inner.target.id for inner in ast.walk(node) if isinstance(inner, ast.NamedExpr)}
        if not isinstance(node, SCOPES):
            for inner in [node, *nodes_in_scope(node)]:
                if (
                    isinstance(inner, ast.Name)
                    and isinstance(inner.ctx, ast.Load)
                    and inner.id in self.local_names - assigned
                ):
                    self.unsafe_reads.add(inner)
        for scope in [node, *nodes_in_scope(node)]:
            if isinstance(scope, SCOPES) and not isinstance(scope, ast.FunctionDef | ast.Lambda):
                for part in ast.iter_child_nodes(scope):
                    self.read(part, assigned | bound_names(scope))
        return assigned

    def statement(self, node: ast.stmt, assigned: set[str]) -> Assigned:
        """Analyse one statement, and return the names that are definitely assigned after it."""
        match node:
            case ast.If():
                assigned = self.read(node.test, assigned)
                return _meet(self.block(node.body, assigned), self.block(node.orelse, assigned))
            case ast.For() | ast.While():
                assigned = self.read(node.iter if isinstance(node, ast.For) else node.test, assigned)
                outer_breaks, self.breaks = self.breaks, []
                self.block(node.body, assigned | _stored(node.target) if isinstance(node, ast.For) else assigned)
                breaks, self.breaks = self.breaks, outer_breaks
                endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value
                return _meet(None if endless else self.block(node.orelse, assigned), *breaks)
            case ast.AugAssign(target=ast.Name() as target) if target.id not in assigned:
                self.unsafe_reads.add(target)
            case ast.AnnAssign(value=None):
                return assigned
            case ast.Break():
                self.breaks.append(assigned)
        self.read(node, assigned)
        return None if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue) else assigned | _stored(node)


class _FlagInserter(ast.NodeTransformer):
    """Inserts the statements that set each `_has_NAME` flag, and the checks before unsafe reads."""

    def __init__(self, unsafe_reads: set[ast.Name], names: set[str]) -> None:
        self.unsafe_reads, self.names = unsafe_reads, names

    def visit_Name(self, node: ast.Name) -> Any:
        if node in self.unsafe_reads and isinstance(node.ctx, ast.Load):
            return parse_expression(f"(_require(_has_{node.id}), {node.id})[1]", node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.generic_visit(node)
        if node.target.id not in self.names:
            return node
        return parse_expression(f"(VALUE, (_has_{node.target.id} := True))[0]", node, VALUE=node)

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        node.body[:0] = self._set_flags(node.target)
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> Any:
        return [self.generic_visit(node), *(self._set_flags(node) if node.value else [])]

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        is_unsafe = isinstance(node.target, ast.Name) and node.target in self.unsafe_reads
        check = parse_statements(f"_require(_has_{ast.unparse(node.target)})", node) if is_unsafe else []
        return [*check, self.generic_visit(node)]

    def _set_flags(self, node: ast.AST) -> list[ast.stmt]:
        """Return statements that set the flags of the variables that a node assigns."""
        return parse_statements("\n".join(f"_has_{name} = True" for name in sorted(_stored(node) & self.names)), node)
