"""Adds an iteration limit to loops that might never end, for machine code and the interpreter alike."""

import ast

from fairgame.engine.translation.ast_templates import parse_statements

MAX_ITERATIONS = 1_000_000  # of one loop, before it counts as endless


def with_iteration_limit(loop: ast.While | ast.For, fail: str) -> list[ast.stmt]:
    """Return statements that run a loop, and execute the source `fail` after `MAX_ITERATIONS` iterations."""
    counter = f"_laps{len(list(ast.walk(loop)))}"  # a nested loop has fewer nodes, and so gets another counter
    loop.body[:0] = parse_statements(f"{counter} += 1\nif {counter} > {MAX_ITERATIONS}: {fail}", loop)
    return [*parse_statements(f"{counter} = 0", loop), loop]


def may_be_endless(loop: ast.For) -> bool:
    """Return whether a `for` loop might not end: it may be over a growing list, an endless iterator or a huge range."""
    grows = any(
        isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "insert") for node in ast.walk(loop)
    )
    return grows or any(
        isinstance(node, ast.Pow)
        or (isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value > MAX_ITERATIONS)
        or (isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("count", "cycle", "repeat", "iter")))
        for node in ast.walk(loop.iter)
    )
