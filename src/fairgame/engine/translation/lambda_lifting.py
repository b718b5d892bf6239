"""Lambda lifting: turns nested functions into top-level ones that take their free variables as arguments.

Numba's own closures would be compiled without our guards.
"""

import ast
import copy
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.scopes import COMPREHENSIONS, SCOPES, bound_names, nodes_in_scope
from fairgame.engine.translation.source import Uncompilable

NAME_FIELDS = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}  # the attribute that holds a node's name


class _Lifted(NamedTuple):
    """What a call of a lifted function needs to know."""

    parameters: ast.arguments  # as the designer wrote them
    suffix: str  # added to the names of its parameters and locals
    free_variables: list[str]


def names_in(node: ast.AST) -> set[str]:
    """Return every variable name that is read or assigned under a node."""
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def add_suffix(node: ast.AST, names: set[str], suffix: str) -> None:
    """Add a suffix to each of these variables, parameters and function names under a node, in place."""
    for inner in ast.walk(node):
        field = NAME_FIELDS.get(type(inner))
        if field and getattr(inner, field) in names and inner is not node:
            setattr(inner, field, getattr(inner, field) + suffix)


def rename_inner_scopes(function: ast.FunctionDef, counter: Iterator[int]) -> None:
    """Give the variables of each comprehension and lambda unique names (alpha-renaming).

    Code can then move between scopes without capturing a name. The new names end in an underscore.
    """
    for scope in reversed([node for node in ast.walk(function) if isinstance(node, SCOPES)]):
        if isinstance(scope, ast.Lambda):
            add_suffix(scope, bound_names(scope), f"_{next(counter)}_")
        elif isinstance(scope, COMPREHENSIONS):
            # The first iterable is evaluated in the enclosing scope, so it is detached during the renaming.
            first = scope.generators[0].iter
            scope.generators[0].iter = ast.Constant(0)
            names = {name for loop in scope.generators for name in names_in(loop.target)}
            names |= {name for name in bound_names(scope) if _count_uses(scope, name) == _count_uses(function, name)}
            add_suffix(scope, names, f"_{next(counter)}_")
            scope.generators[0].iter = first


def lift_nested_functions(function: ast.FunctionDef, file: str, counter: Iterator[int]) -> dict[str, ast.FunctionDef]:
    """Remove the functions nested in `function`, and return them by name.

    Each gains a parameter for every variable of `function` that it uses, itself or through another nested function, and
    every call is rewritten to pass them.
    """
    _LambdasToDefs().generic_visit(function)
    nested = {node.name: node for node in nodes_in_scope(function) if isinstance(node, ast.FunctionDef)}
    for tree in nested.values():
        _check_liftable(tree, function, file)
    if not nested:
        return {}
    parameters = {name: copy.deepcopy(tree.args) for name, tree in nested.items()}
    suffixes = {name: f"_{next(counter)}_" for name in nested}
    for name, tree in nested.items():
        add_suffix(tree, bound_names(tree), suffixes[name])
    _DefRemover().generic_visit(function)
    variables = bound_names(function)
    free_variables = {name: names_in(tree) & variables for name, tree in nested.items()}
    for _ in nested:  # transitive closure: no chain of calls is longer than the number of functions
        for name, other in itertools.product(nested, repeat=2):
            if other in names_in(nested[name]):
                free_variables[name] |= free_variables[other]
    call_sites = _CallSiteRewriter(
        {name: _Lifted(parameters[name], suffixes[name], sorted(free_variables[name])) for name in nested}, counter
    )
    for name, tree in nested.items():
        tree.args.args += [ast.arg(variable) for variable in sorted(free_variables[name])]
        tree.args.defaults = []
        tree.returns = None
    for tree in (function, *nested.values()):
        call_sites.generic_visit(tree)
    return nested


def _count_uses(node: ast.AST, name: str) -> int:
    return sum(isinstance(inner, ast.Name) and inner.id == name for inner in ast.walk(node))


def _check_liftable(tree: ast.FunctionDef, function: ast.FunctionDef, file: str) -> None:
    """Raise `Uncompilable` unless the nested function `tree` is simple enough to lift."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Nonlocal):
            raise Uncompilable(file, node.lineno, "it uses nonlocal; return the value")
    args = tree.args
    plain = not (tree.decorator_list or args.vararg or args.kwarg or args.kwonlyargs or args.posonlyargs)
    binders = [
        node
        for node in nodes_in_scope(function)
        if (isinstance(node, ast.FunctionDef) and node.name == tree.name)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == tree.name)
    ]
    if not plain or len(binders) > 1 or any(names_in(default) for default in args.defaults):
        raise Uncompilable(file, tree.lineno, "this function is made during the game; define it at the top of the file")


class _LambdasToDefs(ast.NodeTransformer):
    """Turns `worth = lambda card: ...` into a def."""

    def visit_Assign(self, node: ast.Assign) -> Any:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=arguments, body=body)):
                tree: Any = parse_statements(f"def {name}(): return BODY", node, BODY=body)[0]
                tree.args = arguments
                return tree
        return node


class _DefRemover(ast.NodeTransformer):
    """Replaces each nested `def` with `pass`."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return ast.copy_location(ast.Pass(), node)


class _CallSiteRewriter(ast.NodeTransformer):
    """Adds defaults and free variables to each call of a lifted function. Any other use of one becomes a lambda."""

    def __init__(self, lifted: dict[str, _Lifted], counter: Iterator[int]) -> None:
        self.lifted, self.counter = lifted, counter

    def visit_Call(self, node: ast.Call) -> Any:
        if not (isinstance(callee := node.func, ast.Name) and callee.id in self.lifted):
            return self.generic_visit(node)
        node.func = ast.Constant(0)  # detached, so that `visit_Name` sees only the arguments
        self.generic_visit(node)
        node.func = callee
        parameters, suffix, free_variables = self.lifted[callee.id]
        omitted = {one.arg for one in parameters.args[len(node.args) :]} - {one.arg for one in node.keywords}
        for parameter, default in zip(parameters.args[::-1], parameters.defaults[::-1], strict=False):
            if parameter.arg in omitted:
                node.keywords.append(ast.keyword(parameter.arg, copy.deepcopy(default)))
        for keyword in node.keywords:
            keyword.arg = keyword.arg and keyword.arg + suffix
        node.keywords += [ast.keyword(variable, parse_expression(variable, node)) for variable in free_variables]
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.lifted:
            return node
        arguments = self.lifted[node.id].parameters
        required = ", ".join(f"_each{next(self.counter)}" for _ in arguments.args[len(arguments.defaults) :])
        return self.visit(parse_expression(f"lambda {required}: {node.id}({required})", node))
