"""Loop templates for reductions over generators, such as `sum(x for ...)` and `max(xs, key=f)`."""

import ast
import math
from collections.abc import Iterable
from typing import Any

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements

# The loop body of `max` or `min`, to be formatted with the comparison.
KEEP_BEST = """
_key = KEY
if not _seen:
    _seen, _best, _result = True, _key, ITEM
elif _key {} _best:
    _best, _result = _key, ITEM
"""
RETURN_BEST = "if not _seen:\n    OTHERWISE\nreturn _result"


def sorted_as_it_grows(items: Iterable[Any]) -> list[Any]:
    """`sorted`, by a loop that keeps its list in order. It stands only in what `order_analysis` writes."""
    return sorted(items)


LOOP_TEMPLATES: dict[object, tuple[str, str, str]] = {  # before the loop, inside it, and after it
    sum: ("_result = START", "_result = _result + ITEM", "return _result"),
    math.prod: ("_result = START", "_result = _result * ITEM", "return _result"),
    len: ("_result = 0", "_result += 1", "return _result"),
    any: ("pass", "if ITEM: return True", "return False"),
    all: ("pass", "if not ITEM: return False", "return True"),
    next: ("pass", "return ITEM", "OTHERWISE"),
    max: ("_seen = False", KEEP_BEST.format(">"), RETURN_BEST),
    min: ("_seen = False", KEEP_BEST.format("<"), RETURN_BEST),
    list: ("_result = []", "_result.append(ITEM)", "return _result"),
    sorted_as_it_grows: ("_result = []", "_result.append(ITEM)\n_result.sort()", "return _result"),
}


def reduction_body(
    builtin: object, items: ast.expr, item: str, key: ast.expr | None, has_argument: bool, where: ast.expr
) -> list[ast.stmt]:
    """Return the body of a function that computes `builtin` over `items`, with `item` as its loop variable.

    If `has_argument`, the function's parameter `_given0` is the start of a sum or a product, or else the default.
    """
    before, inside, after = LOOP_TEMPLATES[builtin]
    body = parse_statements(inside.replace("ITEM", item), where, KEY=key or parse_expression(item, where))
    identity = "1" if builtin is math.prod else "0"
    start = parse_expression("_given0" if has_argument else identity, where)
    return [
        *parse_statements(before, where, START=start),
        *parse_statements(f"for {item} in ITEMS: BODY", where, ITEMS=items, BODY=body),
        *parse_statements(
            after, where, OTHERWISE=parse_statements("return _given0" if has_argument else "raise _Stop", where)
        ),
    ]
