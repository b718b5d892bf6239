"""Builds syntax trees from source templates with named holes (quasi-quotation)."""

import ast

from fairgame.concurrency import exclusively


def parse_statements(text: str, where: ast.AST, **holes: ast.AST | list[ast.stmt]) -> list[ast.stmt]:
    """Parse a template into statements, all at the location of `where`.

    Each name in `holes` is replaced by its tree. A name that is a statement by itself may be replaced by a list of
    statements.
    """

    class HoleFiller(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> object:
            return holes.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> object:
            hole = holes.get(node.value.id) if isinstance(node.value, ast.Name) else None
            return hole if isinstance(hole, list) else self.generic_visit(node)

    with exclusively(ast.parse):  # it is not thread-safe
        tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, where)
    return HoleFiller().visit(tree).body


def parse_expression(text: str, where: ast.AST, **holes: ast.AST) -> ast.expr:
    """Parse a template of one expression, as `parse_statements` does."""
    (statement,) = parse_statements(text, where, **holes)
    assert isinstance(statement, ast.Expr)
    return statement.value
