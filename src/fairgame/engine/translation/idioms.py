"""Rewrites the subscripts, tests and displays of everyday Python that Numba refuses or gets wrong."""

import ast
from contextlib import suppress
from enum import Enum, EnumType
from typing import Any, NoReturn

import numpy as np

from fairgame.engine.translation import constants, sequences
from fairgame.engine.translation.iterating import Iterating
from fairgame.engine.translation.scopes import UNKNOWN
from fairgame.engine.translation.source import Uncompilable, expression


class Idioms(Iterating):
    """The first layer of `Rewriter`, which supplies the first three methods."""

    trusted: bool  # fairgame's own code, which gets no guards
    is_stand_in: bool

    def held(self, value: Any, node: ast.expr) -> ast.expr:
        """Return an expression for a constant."""
        raise NotImplementedError

    def hoisted(self, body: list[ast.stmt], given: list[ast.expr], node: ast.expr) -> ast.expr:
        """Return a call of a new function with this body, which sees the same variables."""
        raise NotImplementedError

    def with_defaults(self, call: ast.Call, function: Any) -> None:
        raise NotImplementedError

    def refuse(self, node: Any, reason: str) -> NoReturn:
        raise Uncompilable(self.file, node.lineno, reason)

    def static(self, node: ast.AST) -> Any:
        """Also know literals, and the items of constants at literal places."""
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            items, index = self.static(node.value), self.static(node.slice)
            literal = not isinstance(index, int) or index >= 0 or isinstance(node.slice, ast.UnaryOp)
            if isinstance(items, tuple | list | dict | EnumType) and index is not UNKNOWN and literal:
                with suppress(LookupError, TypeError):
                    return dict(items)[index] if isinstance(items, dict) else items[index]
        elif isinstance(node, ast.Dict) and None not in node.keys:
            keys, values = ([self.static(one) for one in part] for part in (node.keys, node.values))  # type: ignore[arg-type]
            with suppress(TypeError):
                known = not any(one is UNKNOWN for one in (*keys, *values))
                return dict(zip(keys, values, strict=True)) if known else UNKNOWN
        elif isinstance(node, ast.Constant | ast.UnaryOp):
            with suppress(ValueError):
                return ast.literal_eval(node)
        return super().static(node)

    def calling(self, function: Any, node: ast.expr, *arguments: Any, keywords: Any = ()) -> Any:
        """Return a rewritten call. An argument is a tree, or a constant."""
        given = [one if isinstance(one, ast.expr) else self.name_for(one, node) for one in arguments]
        return self.visit(ast.copy_location(ast.Call(self.name_for(function, node), given, list(keywords)), node))

    def listed(self, items: ast.expr) -> ast.expr:
        return expression("LIST(ITEMS)", items, LIST=self.name_for(list, items), ITEMS=items)

    def iterable(self, node: ast.expr) -> ast.expr:
        """Turn an enum, a constant set or dict, or a list that is written out, into a tuple to go through."""
        value = self.static(node)
        match node:
            case ast.Call(func=ast.Attribute(value=of, attr="items" | "keys" | "values" as view), args=[]):
                value = getattr(owner, view)() if isinstance(owner := self.static(of), dict) else UNKNOWN
            case ast.List(elts=[_, *_]) if not any(isinstance(item, ast.Starred) for item in node.elts):
                return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
        if isinstance(value, EnumType | set | frozenset | dict | str) or type(value).__name__.startswith("dict_"):
            return self.name_for(tuple(value), node)
        return node

    def as_table(self, value: Any) -> tuple[Any, Any] | None:
        """Return the keys and the values of a constant dict, unless it makes up those that it lacks."""
        if not (isinstance(value, dict) and value) or hasattr(value, "__missing__"):
            return None
        try:
            return constants.as_rows(value, self.game), constants.as_rows(value.values(), self.game)
        except TypeError:
            return None

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        return self.visit(self.listed(node))

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        return self.calling(set, node, ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.MatMult):
            return self.calling(np.dot, node, node.left, node.right)
        node.left, node.right = self._operand(node.left), self._operand(node.right)
        return self.generic_visit(node)

    def _operand(self, node: ast.expr) -> ast.expr:
        """An operator means one thing for a list and another for a tuple, so a constant list must be a real one."""
        value = self.static(node)
        return self.listed(node) if type(value) is list and value else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.In | ast.NotIn):
            return self._membership(node)
        sides = [node.left, *node.comparators]
        for place, operator in enumerate(node.ops):
            member = any(isinstance(self.static(side), Enum) for side in sides[place : place + 2])
            if member and isinstance(operator, ast.Is | ast.IsNot):
                node.ops[place] = ast.Eq() if isinstance(operator, ast.Is) else ast.NotEq()
            elif isinstance(operator, ast.Eq | ast.NotEq) and self.static(sides[place + 1]) is None:
                node.ops[place] = ast.Is() if isinstance(operator, ast.Eq) else ast.IsNot()
        node.left, *node.comparators = map(self._operand, sides)
        return self.generic_visit(node)

    def _membership(self, node: ast.Compare) -> Any:
        (items,) = node.comparators
        if isinstance(self.static(items), str):
            self.refuse(node, "it looks inside a text; machine code can only compare whole texts")
        if isinstance(items, ast.Set):
            items = ast.copy_location(ast.Tuple(items.elts, ast.Load()), items)
        text = "not " * isinstance(node.ops[0], ast.NotIn) + "_holds(ITEM, _alike(ITEMS))"
        return expression(text, node, ITEM=self.visit(node.left), ITEMS=self.visit(self.iterable(items)))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if (value := self.static(node)) is not UNKNOWN:
            return self.outside(value, node)
        items, index = self.static(node.value), node.slice
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if table := self.as_table(items):
            place = self.calling(sequences.index, node, table[0], index)
            return expression("VALUES[PLACE]", node, VALUES=self.held(table[1], node), PLACE=place)
        if type(key := self.static(index)) is str:
            return expression(f"RECORD.{constants.key_field(key)}", node, RECORD=self.visit(node.value))
        if type(items) is list and items and isinstance(index, ast.Slice):
            node.value = self.listed(node.value)
        elif constants.is_flat(items):
            node.value = self.name_for(constants.as_rows(items, self.game), node)
        elif isinstance(node.value, ast.Tuple) and key is UNKNOWN and not isinstance(index, ast.Slice):
            node.value = expression("_alike(ITEMS)", node, ITEMS=node.value)
        return self.generic_visit(node)
