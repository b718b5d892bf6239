"""Rewrites a function into the part of Python that Numba compiles, and compiles quickly."""

import ast
import inspect
from enum import EnumType, IntEnum
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from fairgame.authoring.blame import PACKAGE, is_designers
from fairgame.native.translation import sequences
from fairgame.native.translation.constants import constant
from fairgame.native.translation.idioms import Idioms
from fairgame.native.translation.scopes import bound_names, counting_laps, may_run_on
from fairgame.native.translation.source import Uncompilable, definition, expression, parsed, plain_function
from fairgame.native.translation.unassigned import guard_unassigned
from fairgame.native.translation.unit import Unit

LIBRARIES = ("builtins", "math", "numpy", "operator", "_operator", "cmath")
TEXT = "text is used; machine code has only numbers, so use an IntEnum for names"
DICT = "a dict is made during the game; use an array, or make it a constant outside the function"
SET = "a set is made during the game; use an array of 0s and 1s"
REFUSED: dict[object, str] = {
    ast.JoinedStr: TEXT,
    str: TEXT,
    ast.Dict: DICT,
    ast.DictComp: DICT,
    dict: DICT,
    ast.Set: SET,
    ast.SetComp: SET,
    set: SET,
    frozenset: SET,
    print: "it prints; take the print out for speed, and use `fairgame replay` to watch a game",
    isinstance: "isinstance is used, but in machine code an IntEnum is a plain number",
    ast.GeneratorExp: "this generator expression is not inside sum, min, max, any, all or next; write a loop",
    ast.Try: "it has a try block; test with `if`",
    ast.With: "it has a with block",
    ast.Import: "it imports inside a function; move the import to the top of the file",
    ast.ImportFrom: "it imports inside a function; move the import to the top of the file",
    ast.Yield: "it is a generator; fill an array or return a list",
    ast.YieldFrom: "it is a generator; fill an array or return a list",
    ast.ClassDef: "it defines a class",
    ast.Nonlocal: "it uses nonlocal; return the value",
}


def translate(unit: Unit, function: FunctionType) -> str:
    """Add a function and all that it calls to a unit. Return its name there."""
    if function not in unit.names:
        name = unit.names[function] = unit.fresh_name(function.__name__)
        rewriter = Rewriter(unit, function)
        tree = definition(function)
        if is_designers(rewriter.file):
            guard_unassigned(tree)
        rewriter.made_here = _results_of_calls(tree)
        rewriter.finish(name, tree)
    return unit.names[function]


class Rewriter(Idioms):
    """Rewrites one function: its statements here, and its calls and subscripts in `Idioms`."""

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        super().__init__(function, unit.game)
        self.unit = unit
        self.trusted = not is_designers(self.file) and function.__module__ != sequences.__name__

    def finish(self, name: str, tree: ast.FunctionDef) -> None:
        if tree.args.vararg or tree.args.kwarg:
            self.refuse(tree, "the function takes *args or **kwargs; name its arguments")
        tree.args.args = [*tree.args.posonlyargs, *tree.args.args, *tree.args.kwonlyargs]
        tree.args.posonlyargs, tree.args.kwonlyargs, tree.args.kw_defaults = [], [], []
        self.unit.add(name, self.visit(tree), self.file, self.trusted)

    def refuse(self, node: Any, reason: str) -> NoReturn:
        raise Uncompilable(self.file, node.lineno, reason)

    def hoisted(self, body: list[ast.stmt], given: list[ast.expr], node: ast.expr) -> ast.expr:
        if any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node)):
            self.refuse(node, "it has := inside a generator expression; write a loop")
        (tree,) = parsed("def loops(): BODY", node, BODY=body)
        assert isinstance(tree, ast.FunctionDef)
        read = {inner.id for inner in ast.walk(tree) if isinstance(inner, ast.Name)}
        shared = sorted((read & self.own) - bound_names(tree) | self._read_before_bound(tree))
        tree.args.args = [ast.arg(name) for name in [*shared, *(f"_given{index}" for index in range(len(given)))]]
        name = self.unit.fresh_name("loops")
        self.finish(name, tree)
        arguments = [*(expression(name, node) for name in shared), *map(self.visit, given)]
        return ast.copy_location(ast.Call(expression(name, node), arguments, []), node)

    def _read_before_bound(self, tree: ast.FunctionDef) -> set[str]:
        """Return the outer names in the first `in` that the loops also bind, as in `sum(x for x in x)`."""
        loop = next((inner for inner in tree.body if isinstance(inner, ast.For)), None)
        read = {inner.id for inner in ast.walk(loop.iter) if isinstance(inner, ast.Name)} if loop else set()
        return read & self.own & bound_names(tree)

    def outside(self, value: Any, node: ast.expr) -> ast.expr:
        function = plain_function(value)
        if function and not hasattr(function, "is_primitive"):
            file = function.__code__.co_filename
            ours = file.startswith(str(PACKAGE)) and not is_designers(self.file)
            if ours or is_designers(file) or function.__module__ == sequences.__name__:
                return expression(translate(self.unit, function), node)
        if callable(value) and not isinstance(value, EnumType):
            if isinstance(value, type | type(print)) and value in REFUSED:
                self.refuse(node, REFUSED[value])
            home = "numpy" if isinstance(value, np.ufunc) else str(getattr(value, "__module__", ""))
            if home.partition(".")[0] in LIBRARIES or hasattr(value, "is_primitive") or hasattr(value, "_make"):
                return expression(self.unit.constant_name(value), node)
        try:
            return self.held(constant(value, self.game), node)
        except TypeError:
            hint = "use numbers, tuples, arrays, IntEnums and plain functions"
            self.refuse(
                node, TEXT if isinstance(value, str) else f"machine code cannot use `{ast.unparse(node)}`; {hint}"
            )

    def held(self, value: Any, node: ast.expr) -> ast.expr:
        if value is None or isinstance(value, int | float):
            return ast.copy_location(ast.Constant(value), node)
        return expression(self.unit.constant_name(value), node)

    def with_defaults(self, call: ast.Call, function: FunctionType) -> None:
        """Spell out the arguments that a call of one of the unit's functions leaves to their defaults."""
        named = {keyword.arg for keyword in call.keywords}
        if None in named or any(isinstance(argument, ast.Starred) for argument in call.args):
            return
        for parameter in list(inspect.signature(function, follow_wrapped=False).parameters.values())[len(call.args) :]:
            if parameter.name not in named and parameter.default is not parameter.empty:
                call.keywords.append(ast.keyword(parameter.name, self.name_for(parameter.default, call)))

    def generic_visit(self, node: ast.AST) -> ast.AST:
        reason = REFUSED.get(type(node.value) if isinstance(node, ast.Constant) else type(node))
        if reason:
            self.refuse(node, reason)
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, int) and node.value >= 2**63:
            self.refuse(node, "this number needs more than 64 bits")
        return self.generic_visit(node)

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
        return self.generic_visit(node)

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        return node if self.trusted else counting_laps(node, "raise _Stop")

    def visit_For(self, node: ast.For) -> Any:
        counted = not self.trusted and may_run_on(node)
        node.iter = self.iterable(node.iter)
        self.generic_visit(node)
        return counting_laps(node, "raise _Stop") if counted else node

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        node.iter = self.iterable(node.iter)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.targets[0], ast.Tuple | ast.List):
            node.value = self.as_list(node.value)
        return self.generic_visit(node)

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        value = self.static(node.value)
        if isinstance(value, IntEnum):
            node.value = self.held(int(value), node.value)
        return self.generic_visit(node)


def _results_of_calls(tree: ast.FunctionDef) -> frozenset[str]:
    made = {node.targets[0] for node in ast.walk(tree) if isinstance(node, ast.Assign) and type(node.value) is ast.Call}
    stored = {node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return frozenset({node.id for node in stored} - {node.id for node in stored - made} - bound_names(tree.args))


def _is_wording(line: ast.stmt) -> bool:
    """Say whether a statement only prepares the text of an error."""
    return isinstance(line, ast.Assign) and any(isinstance(node, ast.JoinedStr) for node in ast.walk(line))
