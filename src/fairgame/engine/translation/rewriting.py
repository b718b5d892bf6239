"""Rewrites a function into the part of Python that Numba compiles, and compiles quickly."""

import ast
import collections
import functools
import inspect
import itertools
from enum import EnumType
from types import FunctionType
from typing import Any

import numpy as np

from fairgame.authoring.blame import PACKAGE, is_designers
from fairgame.engine.translation import grids, numbers, sequences
from fairgame.engine.translation.calls import Calls
from fairgame.engine.translation.constants import Rows, constant
from fairgame.engine.translation.empties import type_empties
from fairgame.engine.translation.iterating import inlined
from fairgame.engine.translation.lambda_lifting import lift, names_in, separate_scopes
from fairgame.engine.translation.patterns import Unmatcher
from fairgame.engine.translation.scopes import SCOPES, UNKNOWN, bound_names, counting_laps, may_run_on
from fairgame.engine.translation.source import definition, expression, parsed, plain_function
from fairgame.engine.translation.unassigned import guard_unassigned
from fairgame.engine.translation.unit import Unit

STAND_INS = (grids.__name__, numbers.__name__, sequences.__name__)
LIBRARIES = ("builtins", "math", "numpy", "operator", "_operator", "cmath")
TEXT = "text is made during the game; machine code can only compare whole texts, so use numbers or an IntEnum"
DICT = "a dict is made during the game; use an array, or make it a constant outside the function"
GENERATOR = "a generator is kept or passed on; put list() round it, or define it at the top of the file"
REFUSED: dict[object, str] = {
    ast.JoinedStr: TEXT,
    str: TEXT,
    ast.Dict: DICT,
    ast.DictComp: DICT,
    dict: DICT,
    bin: "it turns a number into text; n.bit_count() counts its ones",
    collections.Counter: "it makes a Counter; use np.bincount, or .count(item)",
    collections.defaultdict: DICT,
    print: "it prints; take the print out for speed, and use `fairgame replay` to watch a game",
    isinstance: "isinstance is used, but in machine code an IntEnum is a plain number",
    ast.GeneratorExp: GENERATOR,
    ast.Try: "it has a try block; test with `if`",
    ast.With: "it has a with block; do that work outside the game's functions",
    ast.Import: "it imports inside a function; move the import to the top of the file",
    ast.ImportFrom: "it imports inside a function; move the import to the top of the file",
    ast.Yield: GENERATOR,
    ast.YieldFrom: GENERATOR,
    ast.ClassDef: "it defines a class; move that to the top of the file",
    ast.Nonlocal: "it uses nonlocal; return the value",
}


def translate(unit: Unit, function: FunctionType) -> str:
    """Add a function and all that it calls to a unit. Return its name there."""
    if function not in unit.names:
        name = unit.names[function] = unit.fresh_name(function.__name__)
        Rewriter(unit, function).add(name, definition(function))
    return unit.names[function]


class Rewriter(Calls):
    """Rewrites one function: its statements here, and its expressions in the classes below it."""

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        super().__init__(function, unit.game)
        self.unit, self.numbers = unit, itertools.count()
        self.is_stand_in = function.__module__ in STAND_INS
        self.trusted = not is_designers(self.file) and not self.is_stand_in
        self.lifted: dict[str, str] = {}  # the functions that were defined inside this one, and their names in the unit

    def add(self, name: str, tree: ast.FunctionDef) -> None:
        """Add a function to the unit, and those that are defined inside it."""
        Unmatcher(self.file, self.numbers).generic_visit(tree)
        separate_scopes(tree, self.numbers)
        inner = lift(tree, self.file, self.numbers)
        self.lifted |= {own: self.unit.fresh_name(own) for own in inner}
        self.outer |= dict.fromkeys(inner, UNKNOWN)
        for own, function in inner.items():
            self.add(self.lifted[own], function)
        if is_designers(self.file):
            guard_unassigned(tree)
            type_empties(tree, self.static)
        self.finish(name, tree)

    def finish(self, name: str, tree: ast.FunctionDef) -> None:
        if tree.args.vararg or tree.args.kwarg:
            self.refuse(tree, "the function takes *args or **kwargs; name its arguments")
        tree.args.args = [*tree.args.posonlyargs, *tree.args.args, *tree.args.kwonlyargs]
        tree.args.posonlyargs, tree.args.kwonlyargs, tree.args.kw_defaults = [], [], []
        self.unit.add(name, self.visit(tree), self.file, self.trusted)

    def hoisted(self, body: list[ast.stmt], given: list[ast.expr], node: ast.expr) -> ast.expr:
        (tree,) = parsed("def loops(): BODY", node, BODY=body)
        assert isinstance(tree, ast.FunctionDef)
        for inner in ast.walk(tree):
            if isinstance(inner, ast.NamedExpr) and not inner.target.id.endswith("_"):
                self.refuse(node, "a name that := sets in a comprehension is used outside it; write a loop")
        bound = {name for scope in ast.walk(tree) if isinstance(scope, SCOPES) for name in bound_names(scope)}
        shared = sorted((names_in(tree) & self.own) - bound)
        shared = [name for name in shared if not name.startswith("_given")]
        tree.args.args = [ast.arg(name) for name in [*shared, *(f"_given{index}" for index in range(len(given)))]]
        name = self.unit.fresh_name("loops")
        self.finish(name, tree)
        arguments = [*(expression(name, node) for name in shared), *map(self.visit, given)]
        return ast.copy_location(ast.Call(expression(name, node), arguments, []), node)

    def outside(self, value: Any, node: ast.expr) -> ast.expr:
        function = plain_function(value)
        if function and not hasattr(function, "is_primitive"):
            file = function.__code__.co_filename
            ours = file.startswith(str(PACKAGE)) and not is_designers(self.file)
            if ours or is_designers(file) or function.__module__ in STAND_INS:
                return expression(translate(self.unit, function), node)
        if callable(value) and not isinstance(value, EnumType):
            if isinstance(value, type | type(print)) and value in REFUSED:
                self.refuse(node, REFUSED[value])
            home = "numpy" if isinstance(value, np.ufunc) else str(getattr(value, "__module__", ""))
            if home.partition(".")[0] in LIBRARIES or hasattr(value, "is_primitive") or hasattr(value, "_make"):
                return expression(self.unit.constant_name(value), node)
        if type(value) in (set, frozenset) and value:
            return self.calling(set, node, tuple(value))
        try:
            return self.held(value if isinstance(value, Rows) else constant(value, self.game), node)
        except TypeError:
            name = f"`{ast.unparse(node)}`" if "_outer" not in ast.unparse(node) else "one of its constants"
            hint = "numbers, IntEnums, arrays, and tuples or dataclasses that are all alike"
            self.refuse(
                node, f"machine code cannot use {name}; " + ("write a loop" if callable(value) else f"use {hint}")
            )

    def held(self, value: Any, node: ast.expr) -> ast.expr:
        if value is None or isinstance(value, int | float):
            return ast.copy_location(ast.Constant(value), node)
        return expression(self.unit.constant_name(value), node)

    def with_defaults(self, call: ast.Call, function: Any) -> None:
        """Spell out the arguments that a call of one of the unit's functions leaves to their defaults."""
        named = {keyword.arg for keyword in call.keywords}
        if None in named or any(isinstance(argument, ast.Starred) for argument in call.args):
            return
        for parameter in list(inspect.signature(function, follow_wrapped=False).parameters.values())[len(call.args) :]:
            if parameter.name not in named and parameter.default is not parameter.empty:
                call.keywords.append(ast.keyword(parameter.name, self.name_for(parameter.default, call)))

    def generic_visit(self, node: ast.AST) -> ast.AST:
        reason = REFUSED.get(type(node))
        if isinstance(node, ast.Starred):
            reason = "it spreads or gathers items with *; name them one by one, or use a slice"
        if reason:
            self.refuse(node, reason)
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, int) and node.value >= 2**63:
            self.refuse(node, "this number needs more than 64 bits")
        return self.outside(node.value, node) if isinstance(node.value, str) else node

    def visit_Name(self, node: ast.Name) -> Any:
        return expression(self.lifted[node.id], node) if node.id in self.lifted and node.id not in self.own else node

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        if (names_in(node) & self.own) - bound_names(node) or node.args.defaults:
            self.refuse(node, "this lambda is passed on with variables from round it; pass those as arguments")
        tree: Any = parsed("def unnamed(): return VALUE", node, VALUE=node.body)[0]
        tree.args, name = node.args, self.unit.fresh_name("lambda")
        self.finish(name, tree)
        return expression(name, node)

    def visit_List(self, node: ast.List) -> Any:
        if not (isinstance(node.ctx, ast.Load) and any(isinstance(item, ast.Starred) for item in node.elts)):
            return self.generic_visit(node)
        parts = [
            self.listed(item.value) if isinstance(item, ast.Starred) else expression("[ITEM]", item, ITEM=item)
            for item in node.elts
        ]
        return self.visit(functools.reduce(lambda a, b: expression("A + B", node, A=a, B=b), parts))

    def visit_Expr(self, node: ast.Expr) -> Any:
        return ast.copy_location(ast.Pass(), node) if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        return parsed("raise _Stop", node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        return parsed("if not TEST: raise _Stop", node, TEST=self.visit(node.test))

    def visit_If(self, node: ast.If) -> Any:
        if isinstance(node.body[-1], ast.Raise) and self.trusted:
            node.body = [line for line in node.body if not _is_wording(line)]
        if self.static(node.test) is False and not bound_names(node):  # such as `if DEBUG: print(...)`
            node.body = parsed("pass", node)
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        """Numba loses a value that is both stored and used, unless it comes out of a branch."""
        node.value = expression("None if _NEVER else VALUE", node, VALUE=self.visit(node.value))
        return node

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        return node if self.trusted else counting_laps(node, "raise _Stop")

    def visit_For(self, node: ast.For) -> Any:
        if self.is_lazy(node.iter):
            block = ast.Module(inlined(node, self.generator(node.iter), next(self.numbers)), [])
            self.own = self.own | bound_names(block)
            return self.visit(block).body
        counted = not self.trusted and may_run_on(node)
        node.iter = self.iterable(node.iter)
        if not (isinstance(node.iter, ast.Call) or self.trusted):
            node.iter = expression("_alike(ITEMS)", node.iter, ITEMS=node.iter)
        self.generic_visit(node)
        return counting_laps(node, "raise _Stop") if counted else node

    def visit_Assign(self, node: ast.Assign) -> Any:
        if self.is_lazy(node.value) and isinstance(node.targets[0], ast.Tuple | ast.List):
            node.value = self.listed(node.value)
        return self.generic_visit(node)


def _is_wording(line: ast.stmt) -> bool:
    """Say whether a statement only prepares the text of an error."""
    return isinstance(line, ast.Assign) and any(isinstance(node, ast.JoinedStr) for node in ast.walk(line))
