"""Makes instrumented copies of a game's functions for the interpreter, with the guards that machine code has.

Loops count their iterations, an index is never negative by accident, and globals are read-only. The copies also count
the work that they do, from which the cost of a game is estimated without a clock.
"""

import ast
import functools
import inspect
import threading
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NoReturn

import numpy as np

from fairgame.authoring.columns import Column
from fairgame.authoring.game import Game
from fairgame.engine.interpreter.checked_array import CheckedArray, checked_index, python_number, sequential_sum
from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.constant_values import widen
from fairgame.engine.translation.deep_trees import room_for_deep_trees
from fairgame.engine.translation.lint import GLOBAL_WRITE_MESSAGE
from fairgame.engine.translation.loop_guards import MAX_ITERATIONS, may_be_endless, with_iteration_limit
from fairgame.engine.translation.resolver import Resolver, is_designers_member
from fairgame.engine.translation.scopes import COMPREHENSIONS
from fairgame.engine.translation.source import Uncompilable, designers_function, function_from_tree, function_tree
from fairgame.errors import RuleFileError

ALLOCATION_WORK = 150  # making a list takes as long as running this many nodes
MUTATING_METHODS = (
    *("__setitem__", "__delitem__", "__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "append", "extend"),
    *("insert", "remove", "pop", "popitem", "clear", "sort", "reverse", "update", "setdefault", "add", "discard"),
)


def _refuse_change(*_args: object, **_kwargs: object) -> NoReturn:
    raise RuleFileError(GLOBAL_WRITE_MESSAGE.format("this global"))


# Subclasses of the built-in containers whose mutating methods raise.
READ_ONLY: dict[type, type] = {
    cls: type(
        cls.__name__,
        (cls,),
        {name: _refuse_change for name in MUTATING_METHODS if hasattr(cls, name)}
        | {"__reduce_ex__": lambda self, _protocol, cls=cls: (cls, (cls(self),))},  # a copy may be changed
    )
    for cls in (list, dict, set)
}


class Counters(threading.local):
    """What the instrumented functions record, for each thread apart."""

    returned_at = 0  # the line of the latest `return`
    work = 0  # roughly how many nodes of the syntax tree have been run


class InstrumentedGame:
    """The instrumented copies of one game's functions, and the counters that they share."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.copies: dict[int, tuple[Any, Any]] = {}  # (original, copy) by id; keeping the original reserves its id
        self.counters = Counters()
        self._lock = threading.RLock()  # a copy is listed before it is complete

    def copy(self, value: Any) -> Any:
        """Return the interpreter's version of a global: an instrumented function, or a read-only constant."""
        with self._lock:
            if id(value) not in self.copies:
                if function := designers_function(value):
                    return self._copy_function(value, function)
                self.copies[id(value)] = value, self._copy_constant(value)
            return self.copies[id(value)][1]

    def _copy_constant(self, value: Any) -> Any:
        """Return a read-only copy of a container, the stand-in for a library function, or else the value itself."""
        if isinstance(value, np.ndarray):
            value = widen(value).view()
            value.flags.writeable = False
        elif type(value) is dict:
            return READ_ONLY[dict]({key: self.copy(item) for key, item in value.items()})
        elif type(value) in (list, tuple):
            return READ_ONLY.get(type(value), tuple)(map(self.copy, value))
        elif type(value) is set:
            # A copy of a set can have another order.
            return type("set", (READ_ONLY[set],), {"__iter__": lambda _copy: iter(value)})(value)
        return next((stand_in for original, stand_in in STAND_INS if value is original), value)

    @room_for_deep_trees()
    def _copy_function(self, value: object, function: FunctionType) -> Callable[..., Any]:
        """Return an instrumented copy of a function, or the function itself if its source is not available."""
        try:
            tree = function_tree(function)
        except Uncompilable:
            return function
        namespace = function.__globals__ | {  # the hooks that `Instrumenter` inserts calls of
            "_at": _checked_item,
            "_same": _is_same,
            "_endless": _raise_endless_loop,
            "_number": python_number,
            "_member": self._get_attribute,
            "_changing": self._check_mutable,
            "_return": self._record_return,
            "_work": self._add_work,
        }
        instrumenter = Instrumenter(function, self.game)
        copy = function_from_tree(instrumenter.visit(tree), function.__code__.co_filename, namespace)
        self.copies[id(value)] = value, copy  # before its globals are copied, since it may be recursive
        namespace.update({name: self.copy(used) for name, used in instrumenter.used.items()})
        copy.__defaults__, copy.__kwdefaults__ = self.copy(function.__defaults__), self.copy(function.__kwdefaults__)
        return copy

    def _get_attribute(self, owner: Any, name: str) -> Any:
        """`getattr`, but a designer's method or property is instrumented, and an array method may be a stand-in."""
        if isinstance(owner, np.ndarray | Column) and name in ARRAY_METHODS:
            return functools.partial(ARRAY_METHODS[name], owner)
        member = inspect.getattr_static(type(owner), name, None)
        if not is_designers_member(member):
            return getattr(owner, name)
        if isinstance(member, property):
            return self.copy(member.fget)(owner)
        return self.copy(member.__func__) if isinstance(member, staticmethod) else MethodType(self.copy(member), owner)

    def _check_mutable(self, owner: Any) -> Any:
        """Return an object whose attribute is about to be assigned. Raise `RuleFileError` if it is a global."""
        if id(owner) in self.copies:
            _refuse_change()
        return owner

    def _record_return(self, value: Any, line: int) -> Any:
        self.counters.returned_at = line
        return value

    def _add_work(self, nodes: int) -> bool:
        """Count work. It returns True so that it can be the condition of a comprehension."""
        self.counters.work += nodes
        return True


class Instrumenter(Resolver):
    """Adds the guards and the work counters to one function's syntax tree."""

    def __init__(self, function: FunctionType, game: Game) -> None:
        super().__init__(function, game)
        self.used: dict[str, Any] = {}  # the external values that the function reads, by name

    def on_external(self, value: Any, node: ast.expr) -> ast.expr:
        name = node.id if isinstance(node, ast.Name) else f"_used{len(self.used)}"
        self.used[name] = value
        return parse_expression(name, node)

    def as_function_call(self, node: ast.AST) -> ast.expr | None:
        return None  # methods are looked up at run time, on the object itself

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        is_method = node.attr in ARRAY_METHODS or self.designers_members(node)
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = parse_expression("_changing(OWNER)", node, OWNER=node.value)
        elif is_method:
            return parse_expression(f"_member(OWNER, {node.attr!r})", node, OWNER=node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        """Convert NumPy scalars to Python's, as in machine code. NumPy's wrap on overflow, and True + True is True."""
        if isinstance(node.op, ast.MatMult):
            return self.visit(
                parse_expression("DOT(A, B)", node, DOT=self.bind_external(np.dot, node), A=node.left, B=node.right)
            )
        self.generic_visit(node)
        node.left, node.right = (
            side if isinstance(side, ast.Constant | ast.BinOp) else parse_expression("_number(N)", side, N=side)
            for side in (node.left, node.right)
        )
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Count the work of each block as it is entered, and of each item of a comprehension."""
        counted = isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If)
        size = sum(_node_cost(line, ALLOCATION_WORK) for line in getattr(node, "body", ())) if counted else 0
        super().generic_visit(node)
        if counted:
            node.body[:0] = parse_statements(f"_work({size})", node)  # type: ignore[attr-defined]
        elif isinstance(node, COMPREHENSIONS):
            node.generators[-1].ifs.insert(0, parse_expression(f"_work({_node_cost(node)})", node))
        return node

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        return with_iteration_limit(node, "_endless()")

    def visit_For(self, node: ast.For) -> Any:
        needs_guard = may_be_endless(node)
        self.generic_visit(node)
        return with_iteration_limit(node, "_endless()") if needs_guard else node

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value:
            node.value = parse_expression(f"_return(VALUE, {node.lineno})", node, VALUE=self.visit(node.value))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        name = ast.unparse(node.value)
        self.generic_visit(node)
        sliced = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
        if sliced or not isinstance(node.ctx, ast.Load):
            return node
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if any(isinstance(axis, ast.UnaryOp) and isinstance(axis.operand, ast.Constant) for axis in axes):
            return parse_expression(
                "_number(ITEM)", node, ITEM=node
            )  # `[-1]` is meant; the state's arrays still refuse it
        return parse_expression(f"_at(ITEMS, INDEX, {name!r})", node, ITEMS=node.value, INDEX=node.slice)

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) > 1 or not isinstance(node.ops[0], ast.Is | ast.IsNot):
            return node
        text = "_same(A, B)" if isinstance(node.ops[0], ast.Is) else "not _same(A, B)"
        return parse_expression(text, node, A=node.left, B=node.comparators[0])

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        root = node.value
        while isinstance(root, ast.Attribute):
            root = root.value
        self.visit(root)  # a pattern must stay a dotted name
        return node


def _node_cost(node: ast.AST, allocation: int = 0) -> int:
    """Count the expression nodes that run whenever this node does, plus `allocation` for each new list or set."""
    head = getattr(node, "test", None) or getattr(node, "iter", None) if isinstance(node, ast.stmt) else None
    expressions = [part for part in ast.walk(head or node) if isinstance(part, ast.expr)]
    return len(expressions) + sum(allocation for part in expressions if _allocates(part))


def _allocates(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") in ("list", "set", "sorted", "tuple")
    return isinstance(node, ast.List | ast.ListComp | ast.Set | ast.SetComp)


def _checked_item(items: Any, index: Any, name: str) -> Any:
    """Return `items[index]`, with the index checked if `items` is a tuple, an array or a constant list."""
    guarded = isinstance(items, (tuple, np.ndarray, READ_ONLY[list])) and not isinstance(items, CheckedArray)
    if not guarded:
        return items[index]
    item = items[checked_index(items, index, name)]
    return item.item() if isinstance(item, np.generic) else item


def _is_same(a: Any, b: Any) -> bool:
    """Return `a is b`, but compare integers by value, so that `card is Card.ACE` holds for a card from an array."""
    both_integers = all(isinstance(value, int | np.integer) and not isinstance(value, bool) for value in (a, b))
    return bool(a == b) if both_integers else a is b


def _stable_argsort(items: Any, *args: Any, **kwargs: Any) -> Any:
    kwargs.setdefault("kind", "stable")
    return np.argsort(np.asarray(items), *args, **kwargs)


def _is_float_axis(array: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Return whether a reduction is along one axis of a grid of floats, where the order of adding matters."""
    by_axis = set(kwargs) <= {"axis"} and [*args, *kwargs.values()] in ([0], [1], [-1], [-2])
    return by_axis and array.ndim == 2 and array.size > 0 and array.dtype.kind == "f"


def _sum(items: Any, *args: Any, **kwargs: Any) -> Any:
    array = np.asarray(items)
    if _is_float_axis(array, args, kwargs):
        return np.apply_along_axis(_sum, kwargs.get("axis", *args), array)
    return python_number(array.sum(*args, **kwargs)) if args or kwargs else sequential_sum(array.ravel().tolist())


def _mean(items: Any, *args: Any, **kwargs: Any) -> Any:
    array = np.asarray(items)
    if _is_float_axis(array, args, kwargs):
        return np.apply_along_axis(_mean, kwargs.get("axis", *args), array)
    return python_number(array.mean(*args, **kwargs)) if args or kwargs else _sum(array + 0.0) / array.size


def _dot(a: Any, b: Any) -> Any:
    both_vectors = np.ndim(a) == np.ndim(b) == 1 and len(a) == len(b)
    return sequential_sum((np.asarray(a) * b).tolist()) if both_vectors else np.dot(a, b)


def _round(number: Any, *digits: Any, **kwargs: Any) -> Any:
    return round(python_number(number), *digits, **kwargs)


# Stand-ins that order ties and round floats as machine code does: by method name, and as (original, stand-in) pairs.
ARRAY_METHODS: dict[str, Callable[..., Any]] = {"argsort": _stable_argsort, "sum": _sum, "mean": _mean, "dot": _dot}
STAND_INS = [
    (sum, sequential_sum),
    (round, _round),
    *((getattr(np, name), method) for name, method in ARRAY_METHODS.items()),
]


def _raise_endless_loop() -> NoReturn:
    raise RuleFileError(
        f"This loop never ends: it has gone round {MAX_ITERATIONS:,} times in one step."
        " Check the condition that should end it."
    )
