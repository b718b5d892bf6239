"""Rewrites the subscripts, comparisons, operators and comprehensions that Numba rejects or gets wrong."""

import ast
import operator
from contextlib import suppress
from enum import Enum, EnumType, IntFlag
from typing import Any, NoReturn

import numpy as np

from fairgame.engine.translation import constant_values, sequence_ops
from fairgame.engine.translation.ast_templates import parse_expression
from fairgame.engine.translation.generator_inlining import GeneratorInliner
from fairgame.engine.translation.known_classes import class_obstacle, classes_in
from fairgame.engine.translation.resolver import UNKNOWN
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit

FLAG_OPERATORS = {ast.BitOr: operator.or_, ast.BitAnd: operator.and_, ast.BitXor: operator.xor}


class ExpressionRewriter(GeneratorInliner):
    """The base of `Rewriter` for expressions other than calls. `Rewriter` implements the first three methods."""

    unit: Unit
    trusted: bool  # the function is fairgame's own, and gets no guards
    is_stand_in: bool  # the function is one of our stand-ins, which are guarded like the designer's code

    def constant_node(self, value: Any, node: ast.expr) -> ast.expr:
        """Return an expression for a value that is already in a form that machine code can hold."""
        raise NotImplementedError

    def outline(self, body: list[ast.stmt], arguments: list[ast.expr], node: ast.expr) -> ast.expr:
        """Move statements to a new function, and return a call of it.

        The local variables that `body` reads are passed along. It sees `arguments` as `_given0`, `_given1` and so on.
        """
        raise NotImplementedError

    def fill_defaults(self, call: ast.Call, function: Any) -> None:
        """Add to a call, as keywords, the arguments that it leaves to their defaults."""
        raise NotImplementedError

    def refuse(self, node: Any, reason: str) -> NoReturn:
        """Give up compiling. `reason` completes the warning "This runs in the interpreter ... because"."""
        raise Uncompilable(self.file, node.lineno, reason)

    def vet(self, value: Any, node: ast.AST) -> None:
        """Give up compiling if a value holds an instance of a class that machine code cannot stand in for."""
        for cls in dict.fromkeys(classes_in(value, self.unit.vetted)):
            self.unit.has_flags |= issubclass(cls, IntFlag)
            if reason := class_obstacle(cls):
                self.refuse(node, reason)

    def static_value(self, node: ast.AST) -> Any:
        """Return the value of a constant expression, after vetting it, or else `UNKNOWN`."""
        value = self._folded(node)
        if not self.trusted:
            self.vet(value, node)
        return value

    def _folded(self, node: ast.AST) -> Any:
        """Extend constant folding to literals, dict displays and constant subscripts of constants."""
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            items, index = self.static_value(node.value), self.static_value(node.slice)
            # A negative index is folded only if it is written out, as in `[-1]`. Any other must reach the guard.
            foldable = not isinstance(index, int) or index >= 0 or isinstance(node.slice, ast.UnaryOp)
            if isinstance(items, tuple | list | dict | EnumType) and index is not UNKNOWN and foldable:
                with suppress(LookupError, TypeError):
                    return dict(items)[index] if isinstance(items, dict) else items[index]
        elif isinstance(node, ast.Dict) and None not in node.keys:
            keys, values = ([self.static_value(item) for item in part] for part in (node.keys, node.values))  # type: ignore[arg-type]
            with suppress(TypeError):
                known = not any(item is UNKNOWN for item in (*keys, *values))
                return dict(zip(keys, values, strict=True)) if known else UNKNOWN
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            return ~operand if isinstance(operand := self.static_value(node.operand), IntFlag) else UNKNOWN
        elif isinstance(node, ast.BinOp) and type(node.op) in FLAG_OPERATORS:
            sides = self.static_value(node.left), self.static_value(node.right)
            if all(isinstance(side, IntFlag) for side in sides):
                return FLAG_OPERATORS[type(node.op)](*sides)
        elif isinstance(node, ast.Constant | ast.UnaryOp):
            with suppress(ValueError):
                return ast.literal_eval(node)
        return super().static_value(node)

    def call_to(self, function: Any, node: ast.expr, *arguments: Any, keywords: Any = ()) -> Any:
        """Return a rewritten call of `function`. Each argument is a syntax tree or a constant value."""
        nodes = [
            argument if isinstance(argument, ast.expr) else self.bind_external(argument, node) for argument in arguments
        ]
        return self.visit(ast.copy_location(ast.Call(self.bind_external(function, node), nodes, list(keywords)), node))

    def wrap_in_list(self, items: ast.expr) -> ast.expr:
        """Return `list(items)`, not yet rewritten."""
        return parse_expression("LIST(ITEMS)", items, LIST=self.bind_external(list, items), ITEMS=items)

    def as_iterable(self, node: ast.expr) -> ast.expr:
        """Return a tuple in place of an enum, a list display, or a constant set, dict, dict view or string.

        Any other expression is returned unchanged.
        """
        value = self.static_value(node)
        match node:
            case ast.Call(func=ast.Attribute(value=mapping, attr="items" | "keys" | "values" as view), args=[]):
                value = getattr(owner, view)() if isinstance(owner := self.static_value(mapping), dict) else UNKNOWN
            case ast.List(elts=[_, *_]) if not any(isinstance(item, ast.Starred) for item in node.elts):
                return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
        if isinstance(value, EnumType | set | frozenset | dict | str) or type(value).__name__.startswith("dict_"):
            return self.bind_external(tuple(value), node)
        return node

    def as_lookup_table(self, value: Any) -> tuple[Any, Any] | None:
        """Return the keys and the values of a constant dict as parallel `Rows`.

        Return None for any other value, and for a dict that has `__missing__` or that machine code cannot hold.
        """
        if not (isinstance(value, dict) and value) or hasattr(value, "__missing__"):
            return None
        try:
            return constant_values.as_rows(value, self.game), constant_values.as_rows(value.values(), self.game)
        except TypeError:
            return None

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        return self.visit(self.wrap_in_list(node))

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        return self.call_to(set, node, ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.static_value(node)
        return self.on_external(value, node) if isinstance(value, IntFlag) else self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.MatMult):
            return self.call_to(np.dot, node, node.left, node.right)
        node.left, node.right = self._operand(node.left), self._operand(node.right)
        return self.generic_visit(node)

    def _operand(self, node: ast.expr) -> ast.expr:
        """Wrap a constant list in `list()`. It would be held as a tuple, for which operators mean something else."""
        value = self.static_value(node)
        return self.wrap_in_list(node) if type(value) is list and value else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        """Turn `is` into `==` for enum members, which compile to numbers, and `== None` into `is None`."""
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.In | ast.NotIn):
            return self._membership(node)
        sides = [node.left, *node.comparators]
        for index, test in enumerate(node.ops):
            has_enum_member = any(isinstance(self.static_value(side), Enum) for side in sides[index : index + 2])
            if has_enum_member and isinstance(test, ast.Is | ast.IsNot):
                node.ops[index] = ast.Eq() if isinstance(test, ast.Is) else ast.NotEq()
            elif isinstance(test, ast.Eq | ast.NotEq) and self.static_value(sides[index + 1]) is None:
                node.ops[index] = ast.Is() if isinstance(test, ast.Eq) else ast.IsNot()
        node.left, *node.comparators = map(self._operand, sides)
        return self.generic_visit(node)

    def _membership(self, node: ast.Compare) -> Any:
        """Rewrite `in` and `not in` as a call of the `_holds` stand-in."""
        (items,) = node.comparators
        if isinstance(self.static_value(items), str):
            self.refuse(node, "it looks inside a text; machine code can only compare whole texts")
        if isinstance(items, ast.Set):
            items = ast.copy_location(ast.Tuple(items.elts, ast.Load()), items)
        text = "_holds(ITEM, _alike(ITEMS))"
        if isinstance(node.ops[0], ast.NotIn):
            text = f"not {text}"
        return parse_expression(text, node, ITEM=self.visit(node.left), ITEMS=self.visit(self.as_iterable(items)))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        """Fold a constant subscript, or rewrite a lookup in a constant dict, a record or a sequence."""
        if (value := self.static_value(node)) is not UNKNOWN:
            return self.on_external(value, node)
        items, index = self.static_value(node.value), node.slice
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if table := self.as_lookup_table(items):
            keys, values = table
            position = self.call_to(sequence_ops.index, node, keys, index)
            return parse_expression("VALUES[INDEX]", node, VALUES=self.constant_node(values, node), INDEX=position)
        if type(key := self.static_value(index)) is str:
            return parse_expression(f"RECORD.{constant_values.key_field(key)}", node, RECORD=self.visit(node.value))
        if type(items) is list and items and isinstance(index, ast.Slice):
            node.value = self.wrap_in_list(node.value)
        elif constant_values.is_number_sequence(items):
            node.value = self.bind_external(constant_values.as_rows(items, self.game), node)
        elif isinstance(node.value, ast.Tuple) and key is UNKNOWN and not isinstance(index, ast.Slice):
            node.value = parse_expression("_alike(ITEMS)", node, ITEMS=node.value)
        return self.generic_visit(node)
