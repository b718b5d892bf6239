"""Tells a function's own names from those that it takes from outside, and finds the values of the latter."""

import ast
import builtins
import enum
import functools
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from fairgame.authoring.blame import SOURCE, is_designers
from fairgame.authoring.game import Game
from fairgame.engine.translation.source import designers_function, expression, parsed

UNKNOWN: Any = object()
MOST_LAPS = 1_000_000
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)
PLAIN_VALUES = (int, float, str, list, dict, set, frozenset, range, np.ndarray, np.generic, FunctionType)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes under one that belong to its scope, and the heads of the scopes inside it."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, SCOPES):
            yield from own_nodes(child)


def bound_names(scope: ast.AST) -> set[str]:
    """Return the names that a function, a lambda, a comprehension or a statement assigns."""
    names = set()
    for node in own_nodes(scope):
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()):
                names.add(node.id)
            case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias():
                names.add((node.asname or node.name).partition(".")[0])
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names | {node.target.id for node in ast.walk(scope) if isinstance(node, ast.NamedExpr)}


def outer_values(function: FunctionType) -> dict[str, Any]:
    """Return all that a function can see from outside."""
    values = vars(builtins) | function.__globals__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            values[name] = cell.cell_contents
    return values


class Resolver(ast.NodeTransformer):
    """Hands each use of an outside value, such as `Move.HOLD` or `helpers.COSTS`, to `outside`."""

    def __init__(self, function: FunctionType, game: Game | None) -> None:
        self.function, self.game = function, game
        self.file = function.__code__.co_filename
        self.outer = outer_values(function)
        self.own: set[str] = set()

    def outside(self, value: Any, node: ast.expr) -> ast.expr:
        """Return what is to stand in place of `node`, whose value is known."""
        return node

    def static(self, node: ast.AST) -> Any:
        """Return the value of a name from outside, or of a chain of attributes on one. Otherwise UNKNOWN."""
        if isinstance(node, ast.Name):
            return UNKNOWN if node.id in self.own else self.outer.get(node.id, UNKNOWN)
        if not isinstance(node, ast.Attribute) or (owner := self.static(node.value)) is UNKNOWN:
            return UNKNOWN
        if isinstance(owner, PLAIN_VALUES) and not isinstance(owner, enum.Enum):
            return UNKNOWN
        try:
            value = getattr(owner, node.attr)
        except Exception:  # the interpreter meets it again, with its line
            return UNKNOWN
        return value if isinstance(owner, ModuleType) or not hasattr(value, "__self__") else UNKNOWN

    @contextmanager
    def inside(self, scope: ast.AST) -> Iterator[None]:
        before, self.own = self.own, self.own | bound_names(scope)
        try:
            yield
        finally:
            self.own = before

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            value = self.static(node)
            if value is not UNKNOWN:
                return self.outside(value, node)
        if call := self.as_function_call(node):
            return self.visit(call)
        if not isinstance(node, SCOPES):
            return super().visit(node)
        with self.inside(node):
            return super().visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def name_for(self, value: object, node: ast.AST) -> ast.expr:
        """Return a name that stands for a value from outside."""
        self.outer[name := f"_outer{len(self.outer)}"] = value
        return expression(name, node)

    def as_function_call(self, node: ast.AST) -> ast.expr | None:
        """Turn a use of a method or a property into a call of its function, if its name says whose it is."""
        use = node.func if isinstance(node, ast.Call) else node
        if not (isinstance(use, ast.Attribute) and isinstance(use.ctx, ast.Load)):
            return None
        found = self.members(use)
        if len(found) != 1 or self.static(use) is not UNKNOWN:
            return None
        if isinstance(node, ast.Call) and not isinstance(found[0], property):
            given = node.args if isinstance(found[0], staticmethod) else [use.value, *node.args]
            function = self.name_for(getattr(found[0], "__func__", found[0]), node)
            return ast.copy_location(ast.Call(function, given, node.keywords), node)
        if node is use and isinstance(found[0], property):
            return expression("GET(OWNER)", node, GET=self.name_for(found[0].fget, node), OWNER=use.value)
        return None

    def members(self, use: ast.Attribute) -> list[Any]:
        """Return the methods and properties of the designer's classes that a name may mean, unless it may be data."""
        if self.game is None or not is_designers(self.file):
            return []
        classes: list[type] = [self.game.state, self.game.rules]
        name = use.value.id if isinstance(use.value, ast.Name) else ""
        if name not in ("s", "state", "rules") or not any(hasattr(cls, use.attr) for cls in classes):
            classes += [*self._classes, *([] if name == "self" else [np.ndarray, list, set, dict])]
        found = []
        for cls in classes:
            member = inspect.getattr_static(cls, use.attr, UNKNOWN)
            if is_member(member):
                found.append(member)
            elif member is not UNKNOWN or use.attr in getattr(cls, "__annotations__", ()):
                return []
        return list(dict.fromkeys(found))

    @functools.cached_property
    def _classes(self) -> list[type]:
        """The classes in the designer's files that this function's file and the step's file can see."""
        step = self.game.functions.get("step") if self.game else None
        values = [*self.function.__globals__.values(), *getattr(step, "__globals__", {}).values()]
        modules = [vars(one) for one in values if isinstance(one, ModuleType) and SOURCE in vars(one)]
        values += [value for module in modules for value in module.values()]
        values += [item for value in values if type(value) in (list, tuple) for item in value[:1]]
        classes = dict.fromkeys(value if isinstance(value, type) else type(value) for value in values)
        files = {cls: getattr(sys.modules.get(cls.__module__), "__file__", "<frozen") for cls in classes}
        return [cls for cls, file in files.items() if cls.__module__ == "__main__" or is_designers(file)]


def is_member(value: object) -> bool:
    """Say whether an attribute of a class is a method or a property that the designer wrote."""
    inner = value.fget if isinstance(value, property) else value.__func__ if isinstance(value, staticmethod) else value
    return designers_function(inner) is not None


def counting_laps(loop: ast.While | ast.For, fail: str) -> list[ast.stmt]:
    """Return statements that run a loop, and `fail` once it has gone round too often."""
    laps = f"_laps{len(list(ast.walk(loop)))}"  # a loop inside it is smaller, and so has another counter
    loop.body[:0] = parsed(f"{laps} += 1\nif {laps} > {MOST_LAPS}: {fail}", loop)
    return [*parsed(f"{laps} = 0", loop), loop]


def may_run_on(loop: ast.For) -> bool:
    """Say whether a `for` loop might have no end: one over a list that grows, an endless iterator or a huge range."""
    grows = any(
        isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "insert") for node in ast.walk(loop)
    )
    return grows or any(
        isinstance(node, ast.Pow)
        or (isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value > MOST_LAPS)
        or (isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("count", "cycle", "repeat", "iter")))
        for node in ast.walk(loop.iter)
    )
