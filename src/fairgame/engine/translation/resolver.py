"""Resolves the names that a function takes from outside itself to their values, at translation time."""

import ast
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from fairgame.authoring.error_locations import SOURCE_ATTRIBUTE, is_user_code
from fairgame.authoring.game import Game
from fairgame.concurrency import cached_property
from fairgame.engine.translation.ast_templates import parse_expression
from fairgame.engine.translation.scopes import SCOPES, bound_names, external_values
from fairgame.engine.translation.source import designers_function

UNKNOWN: Any = object()  # the value of an expression that is not known until the game runs
# Attributes of these types are left to run time.
OPAQUE_TYPES = (int, float, str, list, dict, set, frozenset, range, np.ndarray, np.generic, FunctionType)


class Resolver(ast.NodeTransformer):
    """A transformer that finds each use of an external value, such as `Move.HOLD`, and calls `on_external`.

    An external value is a built-in, a global or a closure variable, or a chain of attributes on one. The rewriter, the
    linter and the interpreter's instrumenter all build on this class.
    """

    def __init__(self, function: FunctionType, game: Game | None) -> None:
        self.function, self.game = function, game
        self.file = function.__code__.co_filename
        self.externals = external_values(function)
        self.local_names: set[str] = set()

    def on_external(self, value: Any, node: ast.expr) -> ast.expr:
        """Return the expression that replaces `node`, a use of the external `value`. Subclasses override this."""
        return node

    def static_value(self, node: ast.AST) -> Any:
        """Return the value of an external name, or of a chain of attributes on one. Otherwise return `UNKNOWN`."""
        if isinstance(node, ast.Name):
            return UNKNOWN if node.id in self.local_names else self.externals.get(node.id, UNKNOWN)
        if not isinstance(node, ast.Attribute) or (owner := self.static_value(node.value)) is UNKNOWN:
            return UNKNOWN
        if isinstance(owner, OPAQUE_TYPES) and not isinstance(owner, enum.Enum):
            return UNKNOWN
        try:
            value = getattr(owner, node.attr)
        except Exception:  # the interpreter will raise it, with the designer's line
            return UNKNOWN
        return value if isinstance(owner, ModuleType) or not hasattr(value, "__self__") else UNKNOWN

    @contextmanager
    def _entering(self, scope: ast.AST) -> Iterator[None]:
        """Treat the names that a nested scope binds as local while it is visited."""
        before = self.local_names
        self.local_names = before | bound_names(scope)
        try:
            yield
        finally:
            self.local_names = before

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            value = self.static_value(node)
            if value is not UNKNOWN:
                return self.on_external(value, node)
        if call := self.as_function_call(node):
            return self.visit(call)
        if not isinstance(node, SCOPES):
            return super().visit(node)
        with self._entering(node):
            return super().visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def bind_external(self, value: object, node: ast.AST) -> ast.expr:
        """Register a value under a new external name, and return that name at the location of `node`."""
        self.externals[name := f"_outer{len(self.externals)}"] = value
        return parse_expression(name, node)

    def as_function_call(self, node: ast.AST) -> ast.expr | None:
        """Devirtualise a designer's method or property: return a direct call of its function.

        Return None unless the attribute's name identifies exactly one.
        """
        attribute = node.func if isinstance(node, ast.Call) else node
        if not (isinstance(attribute, ast.Attribute) and isinstance(attribute.ctx, ast.Load)):
            return None
        candidates = self.designers_members(attribute)
        if len(candidates) != 1 or self.static_value(attribute) is not UNKNOWN:
            return None
        if isinstance(node, ast.Call) and not isinstance(candidates[0], property):
            arguments = node.args if isinstance(candidates[0], staticmethod) else [attribute.value, *node.args]
            function = self.bind_external(getattr(candidates[0], "__func__", candidates[0]), node)
            return ast.copy_location(ast.Call(function, arguments, node.keywords), node)
        if node is attribute and isinstance(candidates[0], property):
            return parse_expression(
                "GET(OWNER)", node, GET=self.bind_external(candidates[0].fget, node), OWNER=attribute.value
            )
        return None

    def designers_members(self, attribute: ast.Attribute) -> list[Any]:
        """Return the designer's methods and properties that an attribute may refer to, or none if it may be data."""
        if self.game is None or not is_user_code(self.file):
            return []
        classes: list[type] = [self.game.state, self.game.rules]
        name = attribute.value.id if isinstance(attribute.value, ast.Name) else ""
        if name not in ("s", "state", "rules") or not any(hasattr(cls, attribute.attr) for cls in classes):
            classes += self._designers_classes
            if name != "self":
                classes += [np.ndarray, list, set, dict]
        found = []
        for cls in classes:
            member = inspect.getattr_static(cls, attribute.attr, UNKNOWN)
            if is_designers_member(member):
                found.append(member)
            elif member is not UNKNOWN or attribute.attr in getattr(cls, "__annotations__", ()):
                return []
        return list(dict.fromkeys(found))

    def field_enums(self) -> list[type]:
        """Return the enums that the state and the rules are annotated with, whose members code need never name."""
        owners = [*self.game.state.__mro__, *self.game.rules.__mro__] if self.game else []
        hints = [hint for owner in owners for hint in inspect.get_annotations(owner).values()]
        words = set(re.findall(r"\w+", " ".join(map(str, hints))))  # an annotation may be a string
        classes = [*hints, *(cls for cls in self._designers_classes if cls.__name__ in words)]
        return [cls for cls in classes if isinstance(cls, enum.EnumType)]

    @cached_property
    def _designers_classes(self) -> list[type]:
        """The classes in the designer's files that this function's file and the step's file can see."""
        step = self.game.functions.get("step") if self.game else None
        values = [*self.function.__globals__.values(), *getattr(step, "__globals__", {}).values()]
        modules = [vars(value) for value in values if isinstance(value, ModuleType) and SOURCE_ATTRIBUTE in vars(value)]
        values += [value for module in modules for value in module.values()]
        values += [item for value in values if type(value) in (list, tuple) for item in value[:1]]
        classes = dict.fromkeys(value if isinstance(value, type) else type(value) for value in values)
        files = {cls: getattr(sys.modules.get(cls.__module__), "__file__", "<frozen") for cls in classes}
        return [cls for cls, file in files.items() if cls.__module__ == "__main__" or is_user_code(file)]


def is_designers_member(value: object) -> bool:
    """Return whether an attribute of a class is a method or a property that the designer wrote."""
    if isinstance(value, property):
        value = value.fget
    elif isinstance(value, staticmethod):
        value = value.__func__
    return designers_function(value) is not None
