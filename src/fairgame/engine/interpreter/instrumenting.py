"""Copies a game's functions for the interpreter, with the guards that machine code has.

Loops count their laps, an index is never negative by accident, and nothing outside the game can be changed.
"""

import ast
import functools
import inspect
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NoReturn

import numpy as np

from fairgame.authoring.game import Game
from fairgame.engine.interpreter.cells import Cells, checked_index, in_order_sum, python_number
from fairgame.engine.translation.constants import widened
from fairgame.engine.translation.lint import GLOBAL_WRITE
from fairgame.engine.translation.scopes import COMPREHENSIONS, MOST_LAPS, Resolver, counting_laps, is_member, may_run_on
from fairgame.engine.translation.source import Uncompilable, built, definition, designers_function, expression, parsed
from fairgame.errors import RuleFileError

ALLOCATION_WORK = 150  # nodes that take as long as making a list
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
            value = widened(value).view()
            value.flags.writeable = False
        elif type(value) is dict:
            return READ_ONLY[dict]({key: self.copy(item) for key, item in value.items()})
        elif type(value) in (list, tuple):
            return READ_ONLY.get(type(value), tuple)(map(self.copy, value))
        elif type(value) is set:
            return READ_ONLY[set](value)
        return next((ours for theirs, ours in STAND_INS if value is theirs), value)

    def _function(self, value: object, function: FunctionType) -> Callable[..., Any]:
        try:
            tree = definition(function)
        except Uncompilable:
            return function
        namespace = function.__globals__ | {"_at": _at, "_same": _same, "_endless": _endless}
        namespace |= {"_number": python_number, "_member": self._member, "_changing": self._changing}
        namespace |= {"_return": self._return, "_work": self._work}
        instrumenter = Instrumenter(function, self.game)
        copy = built(instrumenter.visit(tree), function.__code__.co_filename, namespace)
        self.copies[id(value)] = value, copy
        namespace.update({name: self.copy(used) for name, used in instrumenter.used.items()})
        copy.__defaults__, copy.__kwdefaults__ = self.copy(function.__defaults__), self.copy(function.__kwdefaults__)
        return copy

    def _member(self, owner: Any, name: str) -> Any:
        """Return an attribute, by way of the guarded copy if it is a method or a property of the designer's."""
        if isinstance(owner, np.ndarray) and name in ARRAY_METHODS:
            return functools.partial(ARRAY_METHODS[name], owner)
        member = inspect.getattr_static(type(owner), name, None)
        if not is_member(member):
            return getattr(owner, name)
        if isinstance(member, property):
            return self.copy(member.fget)(owner)
        return self.copy(member.__func__) if isinstance(member, staticmethod) else MethodType(self.copy(member), owner)

    def _changing(self, owner: Any) -> Any:
        return _refuse_change() if id(owner) in self.copies else owner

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

    def as_function_call(self, node: ast.AST) -> ast.expr | None:
        return None  # here the owner itself says whose method it is

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        known = node.attr in ARRAY_METHODS or self.members(node)
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = expression("_changing(OWNER)", node, OWNER=node.value)
        elif known:
            return expression(f"_member(OWNER, {node.attr!r})", node, OWNER=node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        """NumPy's own numbers wrap, and its True + True is True. Machine code has Python's."""
        if isinstance(node.op, ast.MatMult):
            return self.visit(expression("DOT(A, B)", node, DOT=self.name_for(np.dot, node), A=node.left, B=node.right))
        self.generic_visit(node)
        node.left, node.right = (
            side if isinstance(side, ast.Constant | ast.BinOp) else expression("_number(N)", side, N=side)
            for side in (node.left, node.right)
        )
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        counted = isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
        size = sum(_size(line, ALLOCATION_WORK) for line in getattr(node, "body", ())) if counted else 0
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
        if sliced or not isinstance(node.ctx, ast.Load):
            return node
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if any(isinstance(axis, ast.UnaryOp) and isinstance(axis.operand, ast.Constant) for axis in axes):
            return expression("_number(ITEM)", node, ITEM=node)  # `[-1]` is meant; the state's arrays still refuse it
        return expression(f"_at(ITEMS, INDEX, {name!r})", node, ITEMS=node.value, INDEX=node.slice)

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


def _size(node: ast.AST, allocation: int = 0) -> int:
    """Count the nodes that run whenever this one does, and so many more for each that makes a list or a set."""
    head = getattr(node, "test", None) or getattr(node, "iter", None) if isinstance(node, ast.stmt) else None
    return sum(isinstance(part, ast.expr) + allocation * _allocates(part) for part in ast.walk(head or node))


def _allocates(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") in ("list", "set", "sorted", "tuple")
    return isinstance(node, ast.List | ast.ListComp | ast.Set | ast.SetComp)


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


def _stable_order(items: Any, *given: Any, **options: Any) -> Any:
    options.setdefault("kind", "stable")
    return np.argsort(np.asarray(items), *given, **options)


def _sum(items: Any, *given: Any, **options: Any) -> Any:
    array = np.asarray(items)
    return python_number(array.sum(*given, **options)) if given or options else in_order_sum(array.ravel().tolist())


def _mean(items: Any, *given: Any, **options: Any) -> Any:
    array = np.asarray(items)
    return python_number(array.mean(*given, **options)) if given or options else _sum(array + 0.0) / array.size


def _dot(a: Any, b: Any) -> Any:
    rows = np.ndim(a) == np.ndim(b) == 1 and len(a) == len(b)
    return in_order_sum((np.asarray(a) * b).tolist()) if rows else np.dot(a, b)


def _round(number: Any, *digits: Any, **options: Any) -> Any:
    return round(python_number(number), *digits, **options)


# Each of these orders ties, or rounds, as machine code does.
ARRAY_METHODS: dict[str, Callable[..., Any]] = {"argsort": _stable_order, "sum": _sum, "mean": _mean, "dot": _dot}
STAND_INS = [(sum, in_order_sum), (round, _round), *((getattr(np, name), one) for name, one in ARRAY_METHODS.items())]


def _endless() -> NoReturn:
    raise RuleFileError(
        f"This loop never ends: it has gone round {MOST_LAPS:,} times in one step."
        " Check the condition that should end it."
    )
