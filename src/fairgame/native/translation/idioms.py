"""Rewrites the calls, subscripts and tests of everyday Python that Numba refuses, gets wrong or compiles slowly."""

import ast
from enum import EnumType, IntEnum
from types import FunctionType
from typing import Any

import numpy as np

from fairgame.native.translation import constants, reductions, sequences
from fairgame.native.translation.scopes import UNKNOWN, Resolver
from fairgame.native.translation.source import expression, parsed, plain_function

WHOLE: dict[Any, Any] = {
    **{sum: sequences.total, max: sequences.largest, min: sequences.smallest},
    **{any: sequences.any_true, all: sequences.all_true},
}
BY_NAME = {builtin.__name__: loop for builtin, loop in WHOLE.items()}
METHODS = {"count": sequences.count, "index": sequences.index, "fill": sequences.fill}
TAKE_ITERABLES = (*reductions.FORMS, enumerate, zip, list, tuple, sorted, reversed, np.array)
NUMPY_KINDS = {int: np.int64, float: np.float64, bool: np.bool_}


class Idioms(Resolver):
    """The expression half of `Rewriter`, which supplies the first three methods."""

    made_here: frozenset[str] = frozenset()  # the variables that only ever hold the result of a call

    def held(self, value: Any, node: ast.expr) -> ast.expr:
        """Return an expression for a constant."""
        raise NotImplementedError

    def hoisted(self, body: list[ast.stmt], given: list[ast.expr], node: ast.expr) -> ast.expr:
        """Return a call of a new function with this body, which sees the same variables."""
        raise NotImplementedError

    def with_defaults(self, call: ast.Call, function: FunctionType) -> None:
        raise NotImplementedError

    def calling(self, function: Any, node: ast.expr, *arguments: Any, keywords: Any = ()) -> Any:
        """Return a rewritten call. An argument is a tree, or a constant."""
        given = [one if isinstance(one, ast.expr) else self.name_for(one, node) for one in arguments]
        return self.visit(ast.copy_location(ast.Call(self.name_for(function, node), given, list(keywords)), node))

    def iterable(self, node: ast.expr) -> ast.expr:
        """Turn an enum, a constant set or dict, or a list that is written out, into a tuple to go through."""
        value = self.static(node)
        match node:
            case ast.Call(func=ast.Attribute(attr="items" | "keys" | "values" as view), args=[]):
                owner = self.static(node.func.value)  # type: ignore[attr-defined]
                value = getattr(owner, view)() if isinstance(owner, dict) else UNKNOWN
            case ast.List(elts=[_, *_]):
                return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
        if isinstance(value, EnumType | set | frozenset | dict) or type(value).__name__.startswith("dict_"):
            return self.name_for(tuple(value), node)
        return node

    def as_list(self, node: ast.GeneratorExp) -> ast.expr:
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)

    def visit_Call(self, node: ast.Call) -> Any:
        called = self.static(node.func)
        if (function := plain_function(called)) and not str(function.__module__).startswith("numpy"):
            self.with_defaults(node, function)
        for keyword in node.keywords:
            if keyword.arg == "dtype" and isinstance(kind := self.static(keyword.value), type):
                keyword.value = self.name_for(NUMPY_KINDS.get(kind, kind), node)
        if isinstance(called, EnumType) and issubclass(called, IntEnum) and len(node.args) == 1:
            members = sorted(map(int, called))
            if members == list(range(members[0], members[-1] + 1)):
                return self.calling(sequences.member_between, node, node.args[0], members[0], members[-1])
            return self.calling(sequences.member, node, node.args[0], members)
        found = self._method(node) if called is UNKNOWN else self._builtin(called, node) if callable(called) else None
        return found or self.generic_visit(node)

    def _builtin(self, called: Any, node: ast.Call) -> Any:
        if called in TAKE_ITERABLES:
            node.args = [self.iterable(argument) for argument in node.args]
        if called in reductions.FORMS and (loops := reductions.as_loops(called, node)):
            return self.hoisted(*loops, node)
        if called in (list, sorted) and node.args and isinstance(node.args[0], ast.GeneratorExp):
            node.args[0] = self.as_list(node.args[0])
        if called in (np.zeros, np.ones, np.empty) and len(node.args) == 2:
            node.keywords.append(ast.keyword("dtype", node.args.pop()))
            return self.visit(node)
        if len(node.args) != 1 or isinstance(only := node.args[0], ast.Starred):
            return None
        options = {keyword.arg for keyword in node.keywords}
        if called is sorted and options <= {"reverse"}:
            return self.calling(sequences.in_order, node, only, keywords=node.keywords)
        return None if options else self._of_one(called, only, node)

    def _of_one(self, called: Any, only: ast.expr, node: ast.Call) -> Any:
        inner = self.static(only.func) if isinstance(only, ast.Call) else UNKNOWN
        if called in WHOLE:
            return self.calling(WHOLE[called], node, only)
        if called in (np.sum, np.max, np.min, np.any, np.all):
            return self.calling(BY_NAME[called.__name__], node, expression("_cells(ITEMS)", node, ITEMS=only))
        if called is np.argsort:
            return self._stable_order(only, node)
        if called is len and isinstance(sized := self.static(only), tuple | list | range):
            return self.held(len(sized), node)
        if called is len and isinstance(only, ast.Call) and inner is set and len(only.args) == 1:
            return self.calling(sequences.distinct, node, only.args[0])
        if called is reversed and isinstance(only, ast.Call) and inner is range:
            bounds = [0, *only.args, 1] if len(only.args) == 1 else [*only.args, 1][:3]
            return self.calling(sequences.backwards, node, *bounds)
        if called is reversed:
            return self.visit(expression("ITEMS[::-1]", node, ITEMS=only))
        return self.visit(only) if called is list and isinstance(only, ast.ListComp) else None

    def _method(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Subscript):
            return self._one_of_several(node, node.func)
        if not isinstance(node.func, ast.Attribute):
            return None
        owner, name = node.func.value, node.func.attr
        if name in ("pick", "end") and len(node.args) == 1:
            match node.args[0]:
                case ast.Call(args=[ast.GeneratorExp() as items]) as made if self.static(made.func) is tuple:
                    node.args[0] = self.as_list(items)
            node.args[0] = self.iterable(node.args[0]) if isinstance(node.args[0], ast.List) else node.args[0]
        if name == "sort" and not node.args and {keyword.arg for keyword in node.keywords} <= {"reverse"}:
            return self.calling(sequences.sort, node, owner, keywords=node.keywords)
        if node.keywords:
            return None
        if name == "get" and len(node.args) == 2 and (table := self._as_table(self.static(owner))):
            return self.calling(sequences.look_up, node, *table, *node.args)
        if name in BY_NAME and not node.args:
            return self.calling(BY_NAME[name], node, expression("_cells(ITEMS)", node, ITEMS=owner))
        if name == "argsort" and not node.args:
            return self._stable_order(owner, node)
        return self.calling(METHODS[name], node, owner, *node.args) if name in METHODS and len(node.args) == 1 else None

    def _stable_order(self, items: ast.expr, node: ast.Call) -> Any:
        return expression(
            "SORT(ITEMS, kind='mergesort')", node, SORT=self.outside(np.argsort, node), ITEMS=self.visit(items)
        )

    def _one_of_several(self, node: ast.Call, choice: ast.Subscript) -> Any:
        """Turn `EFFECTS[card](...)`, on a constant tuple or dict of functions, into a chain of tests."""
        functions = self.static(choice.value)
        if not isinstance(functions, tuple | list | dict) or node.keywords:
            return None
        arguments = ", ".join(f"_given{index + 1}" for index in range(len(node.args)))
        body = []
        for key, function in functions.items() if isinstance(functions, dict) else enumerate(functions):
            holes = {"KEY": self.name_for(key, node), "FUNCTION": self.name_for(function, node)}
            body += parsed(f"if _given0 == KEY: return FUNCTION({arguments})", node, **holes)
        return self.hoisted([*body, *parsed("raise KeyError", node)], [choice.slice, *node.args], node)

    def _as_table(self, value: Any) -> tuple[Any, Any] | None:
        return (tuple(value), tuple(value.values())) if isinstance(value, dict) and value else None

    def visit_Compare(self, node: ast.Compare) -> Any:
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            items = node.comparators[-1]
            if isinstance(items, ast.Set):
                items = ast.copy_location(ast.Tuple(items.elts, ast.Load()), items)
            node.comparators[-1] = self.iterable(items)
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        items, index = self.static(node.value), node.slice
        if not isinstance(node.ctx, ast.Load) or isinstance(index, ast.Slice):
            return self.generic_visit(node)
        if table := self._as_table(items):
            place = ast.Call(self.name_for(sequences.index, node), [self.name_for(table[0], node), index], [])
            return self.visit(expression("VALUES[PLACE]", node, VALUES=self.name_for(table[1], node), PLACE=place))
        if (back := places_from_end(index)) and (items is not UNKNOWN or self._is_made_here(node.value)):
            return self.calling(sequences.from_end, node, node.value, back)
        if isinstance(index, ast.Constant) or not (constants.is_flat(items) or constants.is_table(items)):
            return self.generic_visit(node)
        rows = items if constants.is_table(items) else [items]
        cells = self.held(constants.as_array([constants.constant(x, self.game) for row in rows for x in row]), node)
        if constants.is_flat(items):
            return expression("CELLS[INDEX]", node, CELLS=cells, INDEX=self.visit(index))
        if constants.is_ragged(items) or len(items[0]) > constants.SHORT:
            starts = self.held(constants.as_array(np.cumsum([0, *map(len, items)]).tolist()), node)
            row_of = self.outside(sequences.row_of, node)
            return expression(
                "ROW(CELLS, STARTS, AT)", node, ROW=row_of, CELLS=cells, STARTS=starts, AT=self.visit(index)
            )
        width = len(items[0])
        row = "".join(f"ITEMS[_given0 * {width} + {place}], " for place in range(width))
        flat = self.name_for([item for row in items for item in row], node)
        return self.hoisted(parsed(f"return ({row})", node, ITEMS=flat), [index], node)

    def _is_made_here(self, node: ast.expr) -> bool:
        """Say whether an array is the result of a call, and so no part of the state."""
        return isinstance(node, ast.Call) or (isinstance(node, ast.Name) and node.id in self.made_here)


def places_from_end(index: ast.expr) -> int:
    """Return 2 for an index that is written `-2`, and 0 for any other kind."""
    match index:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(places))):
            return places
    return 0
