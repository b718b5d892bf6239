"""Writes `sum(x for ...)` and its like as functions with plain loops, since Numba has no generator expressions."""

import ast

from fairgame.native.translation.source import expression, parsed

EXTREME = """
_item = ITEM
_key = KEY
if not _seen:
    _seen, _best, _result = True, _key, _item
elif _key {} _best:
    _best, _result = _key, _item
"""
OR_DEFAULT = "if not _seen:\n    OTHERWISE\nreturn _result"
FORMS: dict[object, tuple[str, str, str]] = {  # before the loops, inside them, and after them
    sum: ("_result = START", "_result += ITEM", "return _result"),
    len: ("_result = 0", "_item = ITEM\n_result += 1", "return _result"),
    any: ("pass", "if ITEM: return True", "return False"),
    all: ("pass", "if not ITEM: return False", "return True"),
    next: ("pass", "return ITEM", "OTHERWISE"),
    max: ("_seen = False", EXTREME.format(">"), OR_DEFAULT),
    min: ("_seen = False", EXTREME.format("<"), OR_DEFAULT),
}


def as_loops(builtin: object, call: ast.Call) -> tuple[list[ast.stmt], list[ast.expr]] | None:
    """Return the body of a function that does a call's work, and the values that it takes as `_given0` and so on.

    Return None where the call needs no such function.
    """
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    if not call.args or any(isinstance(argument, ast.Starred) for argument in call.args):
        return None
    items, rest = call.args[0], call.args[1:]
    if builtin in (min, max) and rest:
        if "key" not in options:
            return None
        items, rest = ast.copy_location(ast.Tuple(call.args, ast.Load()), call), []
    lazy = isinstance(items, ast.GeneratorExp) and builtin is not len
    if not (lazy or (isinstance(items, ast.ListComp) and builtin in (sum, len, min, max))):
        if builtin not in (sum, min, max) or not (options or rest):
            return None
        items = expression("(_each for _each in ITEMS)", call, ITEMS=items)
    assert isinstance(items, ast.GeneratorExp | ast.ListComp)
    key = options.pop("key", None)
    given = [*rest, *options.values()]
    if len(given) > 1 or set(options) - {"start", "default"}:
        return None
    before, inside, after = FORMS[builtin]
    body = parsed(inside, call, ITEM=items.elt, KEY=_key_of_item(key, call))
    if isinstance(key, ast.Lambda):
        body[1:1] = parsed(f"{key.args.args[0].arg}_of_key = _item", call)
    for loop in reversed(items.generators):
        for condition in reversed(loop.ifs):
            body = parsed("if TEST: BODY", call, TEST=condition, BODY=body)
        body = parsed("for TARGET in ITEMS: BODY", call, TARGET=loop.target, ITEMS=loop.iter, BODY=body)
    start = expression("_given0" if given else "0", call)
    otherwise = parsed("return _given0" if given else "raise ValueError", call)
    return [*parsed(before, call, START=start), *body, *parsed(after, call, OTHERWISE=otherwise)], given


def _key_of_item(key: ast.expr | None, call: ast.Call) -> ast.expr:
    if not isinstance(key, ast.Lambda):
        return expression("KEY(_item)" if key else "_item", call, KEY=key or call)
    name = key.args.args[0].arg
    for node in ast.walk(key.body):
        if isinstance(node, ast.Name) and node.id == name:
            node.id = f"{name}_of_key"
    return key.body
