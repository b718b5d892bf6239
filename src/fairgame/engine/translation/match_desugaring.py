"""Desugars `match` statements into `if` chains, since Numba supports only some kinds of pattern."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.source import Uncompilable


class MatchDesugarer(ast.NodeTransformer):
    """Replaces every `match` statement under a node."""

    def __init__(self, file: str, counter: Iterator[int]) -> None:
        self.file, self.counter = file, counter

    def visit_Match(self, node: ast.Match) -> Any:
        self.generic_visit(node)
        subject = f"_subject{next(self.counter)}"
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            captures: dict[str, str] = {}
            where = case.pattern
            test = self._condition(case.pattern, subject, captures)
            body = [
                *parse_statements("\n".join(f"{name} = {part}" for name, part in captures.items()), where),
                *case.body,
            ]
            if case.guard:  # it may read the captures, so they are bound inside the condition
                binding = "".join(f"(({name} := {part}), True)[1] and " for name, part in captures.items())
                test = parse_expression(f"TEST and {binding}GUARD", where, TEST=test, GUARD=case.guard)
                body = case.body
            irrefutable = isinstance(test, ast.Constant)
            chain = body if irrefutable else [ast.copy_location(ast.If(test, body, chain), where)]
        return [*parse_statements(f"{subject} = VALUE", node, VALUE=node.subject), *chain]

    def _condition(self, pattern: ast.pattern, subject: str, captures: dict[str, str]) -> ast.expr:
        """Return the condition under which `subject` matches, and add the names that it binds to `captures`."""
        match pattern:
            case ast.MatchValue(value=value):
                return parse_expression(f"{subject} == VALUE", pattern, VALUE=copy.deepcopy(value))
            case ast.MatchSingleton(value=singleton):
                return parse_expression(f"{subject} is {singleton}", pattern)
            case ast.MatchAs(pattern=inner, name=name):
                if name:
                    captures[name] = subject
                return self._condition(inner, subject, captures) if inner else parse_expression("True", pattern)
            case ast.MatchOr(patterns=options) if not any(getattr(child, "name", None) for child in ast.walk(pattern)):
                return ast.copy_location(
                    ast.BoolOp(ast.Or(), [self._condition(child, subject, {}) for child in options]), pattern
                )
            case ast.MatchSequence(patterns=[_, *_] as parts):
                tests = [self._condition(part, f"{subject}[{index}]", captures) for index, part in enumerate(parts)]
                length = parse_expression(f"_pattern_length({subject}) == {len(parts)}", pattern)
                return ast.copy_location(ast.BoolOp(ast.And(), [length, *tests]), pattern)
        raise Uncompilable(self.file, pattern.lineno, "machine code does not have this kind of pattern; test with `if`")
