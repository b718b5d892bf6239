"""Copies a game's functions for the interpreter, with the guards that machine code has.

Loops count their laps, an index is never negative by accident, and nothing outside the game can be changed.
"""

import ast
from collections.abc import Callable
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from fairgame.authoring.errors import RuleFileError
from fairgame.authoring.game import Game
from fairgame.native.interpreter.cells import Cells, checked_index, in_order_sum
from fairgame.native.translation.idioms import places_from_end
from fairgame.native.translation.scopes import COMPREHENSIONS, MOST_LAPS, Resolver, counting_laps, may_run_on
from fairgame.native.translation.source import Uncompilable, built, definition, designers_function, expression, parsed
from fairgame.native.translation.survey import GLOBAL_WRITE

CHANGES = (
    *("__setitem__", "__delitem__", "__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "append", "extend"),
    *("insert", "remove", "pop", "popitem", "clear", "sort", "reverse", "update", "setdefault", "add", "discard"),
)


def _refuse_change(*_given: object, **_named: object) -> NoReturn:
    raise RuleFileError(GLOBAL_WRITE.format("this global"))


READ_ONLY: dict[type, type] = {
    cls: type(
        cls.__name__,
        (cls,),
        {name: _refuse_change for name in CHANGES if hasattr(cls, name)}
        | {"__reduce_ex__": lambda self, _protocol, cls=cls: (cls, (cls(self),))},  # a copy may be changed
    )
    for cls in (list, dict, set)
}


class Instrumented:
    """The guarded copies of one game's functions."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.copies: dict[int, tuple[Any, Any]] = {}
        self.returned_at = 0  # the line of the latest `return`
        self.work = 0  # roughly how many nodes of the syntax tree have been run

    def copy(self, value: Any) -> Any:
        """Return what the interpreter uses in place of a value from outside a function."""
        if id(value) not in self.copies:
            if function := designers_function(value):
                return self._function(value, function)
            self.copies[id(value)] = value, self._constant(value)
        return self.copies[id(value)][1]

    def _constant(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            value = value.view()
            value.flags.writeable = False
        elif type(value) is dict:
            return READ_ONLY[dict]({key: self.copy(item) for key, item in value.items()})
        elif type(value) in (list, tuple):
            return READ_ONLY.get(type(value), tuple)(map(self.copy, value))
        elif type(value) is set:
            return READ_ONLY[set](value)
        return in_order_sum if value is sum else _stable_order if value is np.argsort else value

    def _function(self, value: object, function: FunctionType) -> Callable[..., Any]:
        try:
            tree = definition(function)
        except Uncompilable:
            return function
        namespace = function.__globals__ | {"_at": _at, "_same": _same, "_endless": _endless}
        namespace |= {"_return": self._return, "_work": self._work}
        instrumenter = Instrumenter(function, self.game)
        copy = built(instrumenter.visit(tree), function.__code__.co_filename, namespace)
        self.copies[id(value)] = value, copy
        namespace.update({name: self.copy(used) for name, used in instrumenter.used.items()})
        copy.__defaults__, copy.__kwdefaults__ = self.copy(function.__defaults__), self.copy(function.__kwdefaults__)
        return copy

    def _return(self, value: Any, line: int) -> Any:
        self.returned_at = line
        return value

    def _work(self, nodes: int) -> bool:
        self.work += nodes
        return True


class Instrumenter(Resolver):
    """Adds the guards to one function."""

    def __init__(self, function: FunctionType, game: Game) -> None:
        super().__init__(function, game)
        self.used: dict[str, Any] = {}

    def outside(self, value: Any, node: ast.expr) -> ast.expr:
        name = node.id if isinstance(node, ast.Name) else f"_used{len(self.used)}"
        self.used[name] = value
        return expression(name, node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        counted = isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
        size = sum(_size(line) for line in getattr(node, "body", ())) if counted else 0
        super().generic_visit(node)
        if counted:
            node.body[:0] = parsed(f"_work({size})", node)  # type: ignore[attr-defined]
        elif isinstance(node, COMPREHENSIONS):
            node.generators[-1].ifs.insert(0, expression(f"_work({_size(node)})", node))
        return node

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        return counting_laps(node, "_endless()")

    def visit_For(self, node: ast.For) -> Any:
        counted = may_run_on(node)
        self.generic_visit(node)
        return counting_laps(node, "_endless()") if counted else node

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value:
            node.value = expression(f"_return(VALUE, {node.lineno})", node, VALUE=self.visit(node.value))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        name = ast.unparse(node.value)
        self.generic_visit(node)
        sliced = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
        if sliced or not isinstance(node.ctx, ast.Load) or places_from_end(node.slice):
            return node
        return expression(f"_at(ITEMS, INDEX, {name!r})", node, ITEMS=node.value, INDEX=node.slice)

    def visit_Call(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "argsort" and not (node.args or node.keywords):
            node.keywords = [ast.keyword("kind", ast.Constant("stable"))]
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) > 1 or not isinstance(node.ops[0], ast.Is | ast.IsNot):
            return node
        text = "_same(A, B)" if isinstance(node.ops[0], ast.Is) else "not _same(A, B)"
        return expression(text, node, A=node.left, B=node.comparators[0])

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        root = node.value
        while isinstance(root, ast.Attribute):
            root = root.value
        self.visit(root)  # a pattern must stay a dotted name
        return node


def _size(node: ast.AST) -> int:
    """Count the nodes that run whenever this one does."""
    head = getattr(node, "test", None) or getattr(node, "iter", None) if isinstance(node, ast.stmt) else None
    return sum(isinstance(part, ast.expr) for part in ast.walk(head or node))


def _at(items: Any, index: Any, name: str) -> Any:
    guarded = isinstance(items, (tuple, np.ndarray, READ_ONLY[list])) and not isinstance(items, Cells)
    if not guarded:
        return items[index]
    item = items[checked_index(items, index, name)]
    return item.item() if isinstance(item, np.generic) else item


def _same(a: Any, b: Any) -> bool:
    """`card is Card.ACE` means `==`, also when the card came out of an array."""
    whole = all(isinstance(one, int | np.integer) and not isinstance(one, bool) for one in (a, b))
    return bool(a == b) if whole else a is b


def _stable_order(items: Any, **options: Any) -> Any:
    options.setdefault("kind", "stable")
    return np.argsort(items, **options)


def _endless() -> NoReturn:
    raise RuleFileError(f"This loop never ends: it has gone round {MOST_LAPS:,} times in one step.")
