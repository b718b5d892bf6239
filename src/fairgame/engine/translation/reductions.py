"""Writes `sum(x for ...)` and its like as functions with plain loops."""

import ast
import math

from fairgame.engine.translation.source import expression, parsed

EXTREME = """
_key = KEY
if not _seen:
    _seen, _best, _result = True, _key, ITEM
elif _key {} _best:
    _best, _result = _key, ITEM
"""
OR_DEFAULT = "if not _seen:\n    OTHERWISE\nreturn _result"
FORMS: dict[object, tuple[str, str, str]] = {  # before the loop, inside it, and after it
    sum: ("_result = START", "_result = _result + ITEM", "return _result"),
    math.prod: ("_result = START", "_result = _result * ITEM", "return _result"),
    len: ("_result = 0", "_result += 1", "return _result"),
    any: ("pass", "if ITEM: return True", "return False"),
    all: ("pass", "if not ITEM: return False", "return True"),
    next: ("pass", "return ITEM", "OTHERWISE"),
    max: ("_seen = False", EXTREME.format(">"), OR_DEFAULT),
    min: ("_seen = False", EXTREME.format("<"), OR_DEFAULT),
    list: ("_result = []", "_result.append(ITEM)", "return _result"),
}


def as_loop(
    builtin: object, items: ast.expr, item: str, key: ast.expr | None, given: bool, where: ast.expr
) -> list[ast.stmt]:
    """Return the body of a function that does a built-in's work. If `given`, `_given0` is its start or its default."""
    before, inside, after = FORMS[builtin]
    body = parsed(inside.replace("ITEM", item), where, KEY=key or expression(item, where))
    start = expression("_given0" if given else str(int(builtin is math.prod)), where)
    return [
        *parsed(before, where, START=start),
        *parsed(f"for {item} in ITEMS: BODY", where, ITEMS=items, BODY=body),
        *parsed(after, where, OTHERWISE=parsed("return _given0" if given else "raise _Stop", where)),
    ]
