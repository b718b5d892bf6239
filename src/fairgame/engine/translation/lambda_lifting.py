"""Takes the closures out of a function. Numba has none that get our guards."""

import ast
import copy
import itertools
from collections.abc import Iterator
from typing import Any

from fairgame.engine.translation.scopes import COMPREHENSIONS, SCOPES, bound_names, own_nodes
from fairgame.engine.translation.source import Uncompilable, expression, parsed


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def rename(node: ast.AST, names: set[str], suffix: str) -> None:
    """Add a suffix to these names, wherever they stand under a node."""
    for inner in ast.walk(node):
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"]}.get(type(inner), []):
            if getattr(inner, field) in names and inner is not node:
                setattr(inner, field, getattr(inner, field) + suffix)


def separate_scopes(function: ast.FunctionDef, numbers: Iterator[int]) -> None:
    """Rename the variables of each comprehension and lambda, so that code can move without capturing a name."""
    for scope in reversed([node for node in ast.walk(function) if isinstance(node, SCOPES)]):
        if isinstance(scope, ast.Lambda):
            rename(scope, bound_names(scope), f"_{next(numbers)}_")
        elif isinstance(scope, COMPREHENSIONS):
            first, scope.generators[0].iter = scope.generators[0].iter, ast.Constant(0)  # it belongs to the outside
            names = {name for loop in scope.generators for name in names_in(loop.target)}
            names |= {name for name in bound_names(scope) if _uses(scope, name) == _uses(function, name)}
            rename(scope, names, f"_{next(numbers)}_")
            scope.generators[0].iter = first


def lift(function: ast.FunctionDef, file: str, numbers: Iterator[int]) -> dict[str, ast.FunctionDef]:
    """Remove and return the functions that are defined in one. Each call passes them the variables that they share."""
    _NamedLambdas().generic_visit(function)
    inner = {node.name: node for node in own_nodes(function) if isinstance(node, ast.FunctionDef)}
    for tree in inner.values():
        _check(tree, function, file)
    if not inner:
        return {}
    spelled = {name: copy.deepcopy(tree.args) for name, tree in inner.items()}
    suffixes = {name: f"_{next(numbers)}_" for name in inner}
    for name, tree in inner.items():
        rename(tree, bound_names(tree), suffixes[name])
    _Remover().generic_visit(function)
    variables = bound_names(function)
    shared = {name: names_in(tree) & variables for name, tree in inner.items()}
    for _, name, other in itertools.product(inner, repeat=3):
        shared[name] |= shared[other] if other in names_in(inner[name]) else set()
    passer = _Passer({name: (spelled[name], suffixes[name], sorted(shared[name])) for name in inner}, numbers)
    for name, tree in inner.items():
        tree.args.args += [ast.arg(variable) for variable in sorted(shared[name])]
        tree.args.defaults, tree.returns = [], None
    for tree in (function, *inner.values()):
        passer.generic_visit(tree)
    return inner


def _uses(node: ast.AST, name: str) -> int:
    return sum(isinstance(inner, ast.Name) and inner.id == name for inner in ast.walk(node))


def _check(tree: ast.FunctionDef, function: ast.FunctionDef, file: str) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Nonlocal):
            raise Uncompilable(file, node.lineno, "it uses nonlocal; return the value")
    given = tree.args
    plain = not (tree.decorator_list or given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs)
    binders = [
        node
        for node in own_nodes(function)
        if (isinstance(node, ast.FunctionDef) and node.name == tree.name)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == tree.name)
    ]
    if not plain or len(binders) > 1 or any(names_in(default) for default in given.defaults):
        raise Uncompilable(file, tree.lineno, "this function is made during the game; define it at the top of the file")


class _NamedLambdas(ast.NodeTransformer):
    """Turns `worth = lambda card: ...` into a def."""

    def visit_Assign(self, node: ast.Assign) -> Any:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=arguments, body=body)):
                tree: Any = parsed(f"def {name}(): return BODY", node, BODY=body)[0]
                tree.args = arguments
                return tree
        return node


class _Remover(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return ast.copy_location(ast.Pass(), node)


class _Passer(ast.NodeTransformer):
    """Completes each call of a lifted function. Any other use of one becomes a lambda that calls it."""

    def __init__(self, lifted: dict[str, tuple[ast.arguments, str, list[str]]], numbers: Iterator[int]) -> None:
        self.lifted, self.numbers = lifted, numbers

    def visit_Call(self, node: ast.Call) -> Any:
        if not (isinstance(called := node.func, ast.Name) and called.id in self.lifted):
            return self.generic_visit(node)
        node.func = ast.Constant(0)
        self.generic_visit(node)
        node.func = called
        arguments, suffix, shared = self.lifted[called.id]
        left_out = {one.arg for one in arguments.args[len(node.args) :]} - {one.arg for one in node.keywords}
        for argument, default in zip(arguments.args[::-1], arguments.defaults[::-1], strict=False):
            node.keywords += [ast.keyword(argument.arg, copy.deepcopy(default))] * (argument.arg in left_out)
        for keyword in node.keywords:
            keyword.arg = keyword.arg and keyword.arg + suffix
        node.keywords += [ast.keyword(variable, expression(variable, node)) for variable in shared]
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.lifted:
            return node
        arguments = self.lifted[node.id][0]
        given = ", ".join(f"_each{next(self.numbers)}" for _ in arguments.args[len(arguments.defaults) :])
        return self.visit(expression(f"lambda {given}: {node.id}({given})", node))
