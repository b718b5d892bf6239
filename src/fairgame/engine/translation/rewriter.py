"""Runs the translation passes on a function, and rewrites its statements and its uses of globals."""

import ast
import collections
import functools
import inspect
import itertools
from enum import EnumType
from types import FunctionType
from typing import Any

import numpy as np

from fairgame.authoring.error_locations import PACKAGE_FOLDER, is_user_code
from fairgame.engine.translation import array_ops, number_ops, sequence_ops
from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.call_rewriter import CallRewriter
from fairgame.engine.translation.constant_values import ConstantSequence, to_constant
from fairgame.engine.translation.definite_assignment import guard_unassigned
from fairgame.engine.translation.deques import check_deques
from fairgame.engine.translation.empty_containers import type_empty_containers
from fairgame.engine.translation.generator_inlining import inline_generator
from fairgame.engine.translation.known_functions import is_known_function
from fairgame.engine.translation.lambda_lifting import lift_nested_functions, names_in, rename_inner_scopes
from fairgame.engine.translation.loop_guards import may_be_endless, with_iteration_limit
from fairgame.engine.translation.match_desugaring import MatchDesugarer
from fairgame.engine.translation.order_analysis import may_branch, sort_orderless_lists
from fairgame.engine.translation.resolver import UNKNOWN
from fairgame.engine.translation.scopes import SCOPES, bound_names
from fairgame.engine.translation.source import function_tree, plain_function
from fairgame.engine.translation.unit import Unit

STAND_IN_MODULES = (array_ops.__name__, number_ops.__name__, sequence_ops.__name__)
# Modules whose functions are left for Numba to compile.
NUMBA_LIBRARIES = ("builtins", "math", "numpy", "operator", "_operator", "cmath")
UNKNOWN_CURE = "write a loop, with `math` for single numbers"
NO_STRINGS = "text is made during the game; machine code can only compare whole texts, so use numbers or an IntEnum"
NO_DICTS = "a dict is made during the game; use an array, or make it a constant outside the function"
NO_GENERATORS = "a generator is kept or passed on; put list() round it, or define it at the top of the file"
# Unsupported syntax and built-ins, each with the reason that the designer is given.
UNSUPPORTED: dict[object, str] = {
    ast.JoinedStr: NO_STRINGS,
    str: NO_STRINGS,
    ast.Dict: NO_DICTS,
    ast.DictComp: NO_DICTS,
    dict: NO_DICTS,
    bin: "it turns a number into text; n.bit_count() counts its ones",
    collections.Counter: "it makes a Counter; use np.bincount, or .count(item)",
    collections.defaultdict: NO_DICTS,
    print: "it prints; take the print out for speed, and use `fairgame replay` to watch a game",
    isinstance: "isinstance is used, but in machine code an IntEnum is a plain number",
    ast.GeneratorExp: NO_GENERATORS,
    ast.Try: "it has a try block; test with `if`",
    ast.With: "it has a with block; do that work outside the game's functions",
    ast.Import: "it imports inside a function; move the import to the top of the file",
    ast.ImportFrom: "it imports inside a function; move the import to the top of the file",
    ast.Yield: NO_GENERATORS,
    ast.YieldFrom: NO_GENERATORS,
    ast.ClassDef: "it defines a class; move that to the top of the file",
    ast.Nonlocal: "it uses nonlocal; return the value",
}


def translate(unit: Unit, function: FunctionType) -> str:
    """Translate a function and all that it calls into a unit, once. Return its name in the unit."""
    if function not in unit.names:
        name = unit.names[function] = unit.fresh_name(function.__name__)
        Rewriter(unit, function).add(name, function_tree(function))
    return unit.names[function]


class Rewriter(CallRewriter):
    """Rewrites one function. Statements are handled here, and calls and other expressions in the base classes."""

    def __init__(self, unit: Unit, function: FunctionType) -> None:
        super().__init__(function, unit.game)
        self.unit = unit
        self.counter = itertools.count()
        self.is_stand_in = function.__module__ in STAND_IN_MODULES
        self.trusted = not is_user_code(self.file) and not self.is_stand_in
        self.lifted: dict[str, str] = {}  # each nested function's name in the unit, by its name in the source

    def add(self, name: str, tree: ast.FunctionDef) -> None:
        """Run the preparatory passes on a function, and add it and its nested functions to the unit."""
        MatchDesugarer(self.file, self.counter).generic_visit(tree)
        rename_inner_scopes(tree, self.counter)
        nested = lift_nested_functions(tree, self.file, self.counter)
        self.lifted |= {source_name: self.unit.fresh_name(source_name) for source_name in nested}
        self.externals |= dict.fromkeys(nested, UNKNOWN)
        for source_name, function in nested.items():
            self.add(self.lifted[source_name], function)
        if is_user_code(self.file):
            if self.unit.merges:
                sort_orderless_lists(tree, self)
            guard_unassigned(tree)
            check_deques(tree, self.file, self.static_value)
            type_empty_containers(tree, self.static_value)
        self.finish(name, tree)

    def finish(self, name: str, tree: ast.FunctionDef) -> None:
        """Make all of a function's parameters ordinary ones, rewrite its body, and add it to the unit."""
        if tree.args.vararg or tree.args.kwarg:
            self.refuse(tree, "the function takes *args or **kwargs; name its arguments")
        tree.args.args = [*tree.args.posonlyargs, *tree.args.args, *tree.args.kwonlyargs]
        tree.args.posonlyargs, tree.args.kwonlyargs, tree.args.kw_defaults = [], [], []
        self.unit.add(name, self.visit(tree), self.file, self.trusted)

    def outline(self, body: list[ast.stmt], arguments: list[ast.expr], node: ast.expr) -> ast.expr:
        (tree,) = parse_statements("def loops(): BODY", node, BODY=body)
        assert isinstance(tree, ast.FunctionDef)
        for inner in ast.walk(tree):
            if isinstance(inner, ast.NamedExpr) and not inner.target.id.endswith("_"):
                self.refuse(node, "a name that := sets in a comprehension is used outside it; write a loop")
        bound = {name for scope in ast.walk(tree) if isinstance(scope, SCOPES) for name in bound_names(scope)}
        free_variables = sorted((names_in(tree) & self.local_names) - bound)
        free_variables = [name for name in free_variables if not name.startswith("_given")]
        tree.args.args = [
            ast.arg(name) for name in [*free_variables, *(f"_given{index}" for index in range(len(arguments)))]
        ]
        name = self.unit.fresh_name("loops")
        self.finish(name, tree)
        call_arguments = [*(parse_expression(name, node) for name in free_variables), *map(self.visit, arguments)]
        return ast.copy_location(ast.Call(parse_expression(name, node), call_arguments, []), node)

    def on_external(self, value: Any, node: ast.expr) -> ast.expr:
        """Return an expression for a global: a translated function, a library function or a constant."""
        function = plain_function(value)
        if function and not hasattr(function, "is_primitive"):
            file = function.__code__.co_filename
            is_internal = file.startswith(str(PACKAGE_FOLDER)) and not is_user_code(self.file)
            if is_internal or is_user_code(file) or function.__module__ in STAND_IN_MODULES:
                return parse_expression(translate(self.unit, function), node)
        if callable(value) and not isinstance(value, EnumType):
            if isinstance(value, type | type(print)) and value in UNSUPPORTED:
                self.refuse(node, UNSUPPORTED[value])
            module = "numpy" if isinstance(value, np.ufunc) else str(getattr(value, "__module__", ""))
            in_library = module.partition(".")[0] in NUMBA_LIBRARIES
            if in_library and is_user_code(self.file) and not is_known_function(value):
                name = f"{module.partition('.')[0]}.{getattr(value, '__name__', '')}".removeprefix("builtins.")
                self.refuse(node, f"machine code's {name} is not known to give Python's result here; {UNKNOWN_CURE}")
            if in_library or hasattr(value, "is_primitive") or _is_plain_named_tuple(value):
                return parse_expression(self.unit.constant_name(value), node)
        if type(value) in (set, frozenset) and value:
            return self.call_to(set, node, tuple(value))
        try:
            return self.constant_node(
                value if isinstance(value, ConstantSequence) else to_constant(value, self.game), node
            )
        except TypeError:
            name = f"`{ast.unparse(node)}`" if "_outer" not in ast.unparse(node) else "one of its constants"
            hint = "numbers, IntEnums, arrays, and tuples or dataclasses that are all alike"
            advice = "write a loop" if callable(value) else f"use {hint}"
            self.refuse(node, f"machine code cannot use {name}; {advice}")

    def constant_node(self, value: Any, node: ast.expr) -> ast.expr:
        if value is None or isinstance(value, int | float):
            return ast.copy_location(ast.Constant(value), node)
        return parse_expression(self.unit.constant_name(value), node)

    def fill_defaults(self, call: ast.Call, function: Any) -> None:
        named = {keyword.arg for keyword in call.keywords}
        if None in named or any(isinstance(argument, ast.Starred) for argument in call.args):
            return
        for parameter in list(inspect.signature(function, follow_wrapped=False).parameters.values())[len(call.args) :]:
            if parameter.name not in named and parameter.default is not parameter.empty:
                call.keywords.append(ast.keyword(parameter.name, self.bind_external(parameter.default, call)))

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Reject the syntax that machine code does not support."""
        reason = UNSUPPORTED.get(type(node))
        if isinstance(node, ast.Starred):
            reason = "it spreads or gathers items with *; name them one by one, or use a slice"
        if reason:
            self.refuse(node, reason)
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, int) and node.value >= 2**63:
            self.refuse(node, "this number needs more than 64 bits")
        return self.on_external(node.value, node) if isinstance(node.value, str) else node

    def visit_Name(self, node: ast.Name) -> Any:
        return (
            parse_expression(self.lifted[node.id], node)
            if node.id in self.lifted and node.id not in self.local_names
            else node
        )

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        """Turn a lambda that has no free variables into a function of the unit."""
        if (names_in(node) & self.local_names) - bound_names(node) or node.args.defaults:
            self.refuse(node, "this lambda is passed on with variables from round it; pass those as arguments")
        tree: Any = parse_statements("def unnamed(): return VALUE", node, VALUE=node.body)[0]
        tree.args = node.args
        name = self.unit.fresh_name("lambda")
        self.finish(name, tree)
        return parse_expression(name, node)

    def visit_List(self, node: ast.List) -> Any:
        """Rewrite `[a, *rest]` as a concatenation of lists."""
        if not (isinstance(node.ctx, ast.Load) and any(isinstance(item, ast.Starred) for item in node.elts)):
            return self.generic_visit(node)
        parts = [
            self.wrap_in_list(item.value)
            if isinstance(item, ast.Starred)
            else parse_expression("[ITEM]", item, ITEM=item)
            for item in node.elts
        ]
        return self.visit(functools.reduce(lambda a, b: parse_expression("A + B", node, A=a, B=b), parts))

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        """For the solver, make a comprehension of chance into a loop, which can have a resume point."""
        if not (self.unit.merges and is_user_code(self.file) and may_branch(node, self)):
            return super().visit_ListComp(node)
        return self.visit(self.wrap_in_list(ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node)))

    def visit_Expr(self, node: ast.Expr) -> Any:
        """Drop a docstring. Have `extend` and `update` add a generator's items one by one, as it may look at them."""
        match node.value:
            case ast.Constant():
                return ast.copy_location(ast.Pass(), node)
            case ast.Call(func=ast.Attribute(value=owner, attr="extend" | "update" as name), args=[items]):
                if self.is_lazy(items) and not self.as_function_call(node.value):
                    lines: list[ast.stmt] = []
                    owner = owner if isinstance(owner, ast.Name) else self.evaluate_early(owner, lines)
                    item = f"_each{next(self.counter)}"
                    text = f"for {item} in ITEMS: OWNER.{'append' if name == 'extend' else 'add'}({item})"
                    return self._visit_block([*lines, *parse_statements(text, node, ITEMS=items, OWNER=owner)])
        return self.generic_visit(node)

    def _visit_block(self, lines: list[ast.stmt]) -> Any:
        """Rewrite generated statements, whose variables become the function's own."""
        block = ast.Module(lines, [])
        self.local_names = self.local_names | bound_names(block)
        return self.visit(block).body

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        return parse_statements("raise _Stop", node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        return parse_statements("if not TEST: raise _Stop", node, TEST=self.visit(node.test))

    def visit_If(self, node: ast.If) -> Any:
        """Drop code that need not compile: the wording of our own errors, and a branch that is constantly false."""
        if isinstance(node.body[-1], ast.Raise) and self.trusted:
            node.body = [line for line in node.body if not _builds_message(line)]
        if self.static_value(node.test) is False and not bound_names(node):  # such as `if DEBUG: print(...)`
            node.body = parse_statements("pass", node)
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        """Put the value of `:=` in a conditional. Otherwise Numba loses a value that is both stored and used."""
        node.value = parse_expression("None if _NEVER else VALUE", node, VALUE=self.visit(node.value))
        return node

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        return node if self.trusted else with_iteration_limit(node, "raise _Stop")

    def visit_For(self, node: ast.For) -> Any:
        """Inline a generator, or else prepare the iterable and guard a loop that might not end."""
        if self.is_lazy(node.iter):
            return self._visit_block(inline_generator(node, self.generator_body(node.iter), next(self.counter)))
        needs_guard = not self.trusted and may_be_endless(node)
        node.iter = self.as_iterable(node.iter)
        if not (isinstance(node.iter, ast.Call) or self.trusted):
            node.iter = parse_expression("_alike(ITEMS)", node.iter, ITEMS=node.iter)
        self.generic_visit(node)
        return with_iteration_limit(node, "raise _Stop") if needs_guard else node

    def visit_Assign(self, node: ast.Assign) -> Any:
        target = node.targets[0]
        takes_items = isinstance(target, ast.Tuple | ast.List) or isinstance(getattr(target, "slice", None), ast.Slice)
        if takes_items and self.is_lazy(node.value):
            node.value = self.wrap_in_list(node.value)
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if self.is_reversal(node.value):
            node.value = self.wrap_in_list(node.value)
        return self.generic_visit(node)


def _is_plain_named_tuple(value: Any) -> bool:
    """Return whether a value is a named tuple class whose call does no more than store its arguments."""
    if not (isinstance(value, type) and hasattr(value, "_make")):
        return False
    subclasses = itertools.takewhile(lambda cls: "_make" not in vars(cls), value.__mro__)
    return not any(name in vars(cls) for cls in subclasses for name in ("__new__", "__init__", *value._fields))  # type: ignore[attr-defined]


def _builds_message(line: ast.stmt) -> bool:
    """Return whether a statement assigns an f-string, as one that prepares an error message does."""
    return isinstance(line, ast.Assign) and any(isinstance(node, ast.JoinedStr) for node in ast.walk(line))
