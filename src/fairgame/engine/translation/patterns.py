"""Writes `match` as a chain of tests, since Numba knows only some kinds of pattern."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from fairgame.engine.translation.source import Uncompilable, expression, parsed


class Unmatcher(ast.NodeTransformer):
    """Replaces every `match` under a node."""

    def __init__(self, file: str, numbers: Iterator[int]) -> None:
        self.file, self.numbers = file, numbers

    def visit_Match(self, node: ast.Match) -> Any:
        self.generic_visit(node)
        subject = f"_subject{next(self.numbers)}"
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            captures: dict[str, str] = {}
            test, where = self._test(case.pattern, subject, captures), case.pattern
            body = [*parsed("\n".join(f"{name} = {part}" for name, part in captures.items()), where), *case.body]
            if case.guard:
                binding = "".join(f"(({name} := {part}), True)[1] and " for name, part in captures.items())
                test, body = expression(f"TEST and {binding}GUARD", where, TEST=test, GUARD=case.guard), case.body
            always = isinstance(test, ast.Constant)
            chain = body if always else [ast.copy_location(ast.If(test, body, chain), where)]
        return [*parsed(f"{subject} = VALUE", node, VALUE=node.subject), *chain]

    def _test(self, pattern: ast.pattern, subject: str, captures: dict[str, str]) -> ast.expr:
        match pattern:
            case ast.MatchValue(value=value):
                return expression(f"{subject} == VALUE", pattern, VALUE=copy.deepcopy(value))
            case ast.MatchSingleton(value=single):
                return expression(f"{subject} is {single}", pattern)
            case ast.MatchAs(pattern=inner, name=name):
                captures |= {name: subject} if name else {}
                return self._test(inner, subject, captures) if inner else expression("True", pattern)
            case ast.MatchOr(patterns=options) if not any(getattr(one, "name", None) for one in ast.walk(pattern)):
                return ast.copy_location(
                    ast.BoolOp(ast.Or(), [self._test(one, subject, {}) for one in options]), pattern
                )
            case ast.MatchSequence(patterns=[_, *_] as parts):
                tests = [self._test(part, f"{subject}[{place}]", captures) for place, part in enumerate(parts)]
                length = expression(f"_pattern_length({subject}) == {len(parts)}", pattern)
                return ast.copy_location(ast.BoolOp(ast.And(), [length, *tests]), pattern)
        raise Uncompilable(self.file, pattern.lineno, "machine code does not have this kind of pattern; test with `if`")
