"""Rewrites the calls of everyday Python that Numba refuses, gets wrong or compiles slowly."""

import ast
import collections
import math
from enum import EnumType, IntEnum, IntFlag
from typing import Any

import numpy as np

from fairgame.engine.translation import grids, numbers, reductions, sequences
from fairgame.engine.translation.idioms import Idioms
from fairgame.engine.translation.scopes import UNKNOWN
from fairgame.engine.translation.source import expression, parsed, plain_function

WHOLE: dict[Any, Any] = {sum: sequences.total, max: sequences.largest, min: sequences.smallest}
WHOLE |= {any: sequences.any_true, all: sequences.all_true}
OVER_CELLS = {builtin.__name__: loop for builtin, loop in WHOLE.items()} | {"mean": sequences.mean}
# By function or by a method's name, and by the number of arguments. A text names a stand-in that is chosen by type.
STAND_INS: dict[tuple[Any, int], Any] = {
    (math.comb, 2): numbers.comb,
    (math.perm, 2): numbers.perm,
    (math.factorial, 1): numbers.factorial,
    (math.isqrt, 1): numbers.isqrt,
    (math.log, 2): numbers.logarithm,
    (math.isclose, 2): numbers.is_close,
    (float, 1): numbers.as_real,
    (abs, 1): "_abs",
    (round, 2): "_round",
    (np.clip, 3): "_clip",
    (np.array, 1): "_array",
    (np.dot, 2): "_dot",
    (np.trace, 1): grids.trace,
    (np.diagonal, 1): grids.diagonal,
    ("count", 1): sequences.count,
    ("index", 1): sequences.index,
    ("fill", 1): grids.fill,
    ("dot", 1): "_dot",
    ("trace", 0): grids.trace,
    ("diagonal", 0): grids.diagonal,
    ("bit_count", 0): numbers.bit_count,
    ("bit_length", 0): numbers.bit_length,
    ("shuffle", 1): "_shuffle",
}
TAKE_ITERABLES = (*reductions.FORMS, enumerate, zip, tuple, set, sorted, reversed, np.array, collections.deque)
NUMPY_KINDS = {int: np.int64, float: np.float64, bool: np.bool_}


class Calls(Idioms):
    """Puts a stand-in, a loop or a plain expression in place of a call."""

    def visit_Call(self, node: ast.Call) -> Any:
        called = self.static(node.func)
        if self.is_lazy(node):
            self.refuse(node, "a generator is kept or passed on; put list() round it")
        if (function := plain_function(called)) and not str(function.__module__).startswith("numpy"):
            self.with_defaults(node, function)
        elif isinstance(called, type) and hasattr(called, "_field_defaults"):
            self.with_defaults(node, called)
        for keyword in node.keywords:
            keyword.value = self._numpy_kind(keyword.value) if keyword.arg == "dtype" else keyword.value
        if any(isinstance(argument, ast.Starred) for argument in node.args):
            return self.generic_visit(node)
        if isinstance(called, EnumType) and issubclass(called, IntEnum | IntFlag) and len(node.args) == 1:
            return self._member(called, node)
        found = self._method(node) if called is UNKNOWN else self._builtin(called, node) if callable(called) else None
        return found or self.generic_visit(node)

    def _numpy_kind(self, node: ast.expr) -> ast.expr:
        kind = self.static(node)
        return self.name_for(NUMPY_KINDS.get(kind, kind), node) if isinstance(kind, type) else node

    def _member(self, enum: Any, node: ast.Call) -> Any:
        members = sorted(map(int, enum)) or [0]
        if issubclass(enum, IntFlag):
            return self.calling(sequences.member_between, node, node.args[0], 0, 2 * members[-1] - 1)
        if members == list(range(members[0], members[-1] + 1)):
            return self.calling(sequences.member_between, node, node.args[0], members[0], members[-1])
        return self.calling(sequences.member, node, node.args[0], members)

    def _builtin(self, called: Any, node: ast.Call) -> Any:
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if called in TAKE_ITERABLES:
            node.args = [self.iterable(argument) for argument in node.args]
        if called in reductions.FORMS and (loop := self._as_loop(called, node, options)):
            return loop
        if called in TAKE_ITERABLES and called not in (zip, enumerate) and node.args and self.is_lazy(node.args[0]):
            node.args[0] = expression("LIST(ITEMS)", node, LIST=self.name_for(list, node), ITEMS=node.args[0])
        if called is sorted and len(node.args) == 1:
            return self._sorted(node.args[0], node, options)
        if called in (np.zeros, np.ones, np.empty) and len(node.args) == 2:
            node.keywords.append(ast.keyword("dtype", self._numpy_kind(node.args.pop())))
        elif called is enumerate and "start" in options:
            node.args, node.keywords = [*node.args, options["start"]], []
        elif called is zip and (strict := self.static(options.get("strict", node))) is not UNKNOWN:
            node.keywords = node.keywords if strict else []
        elif called is np.concatenate and node.args:
            node.args[0] = self.iterable(node.args[0])
        elif called is collections.deque and not options:
            return self.calling(list, node, *node.args) if node.args else expression("[]", node)
        elif called in (np.sum, np.max, np.min, np.any, np.all, np.mean) and node.args:
            return self._over_cells(called.__name__, node.args[0], [*node.args[1:], *options.values()], node)
        if options:
            return None
        found = self._of_one(called, node.args[0], node) if len(node.args) == 1 else None
        return found or self._stand_in(called, node, node.args)

    def _stand_in(self, called: Any, node: ast.Call, given: list[ast.expr]) -> Any:
        stand_in = STAND_INS.get((called, len(node.args))) if getattr(called, "__hash__", None) else None
        if stand_in is None or self.trusted or (self.is_stand_in and isinstance(stand_in, str)):
            return None
        if isinstance(stand_in, str):
            return ast.copy_location(ast.Call(expression(stand_in, node), list(map(self.visit, given)), []), node)
        return self.calling(stand_in, node, *given)

    def _as_loop(self, called: Any, node: ast.Call, options: dict[str | None, ast.expr]) -> Any:
        """Return a call of a new function that does the work in a loop, or None where none is needed."""
        if not node.args:
            return expression("[]", node) if called is list else None
        items, rest, key = node.args[0], node.args[1:], options.get("key")
        if called in (min, max) and rest:
            if key is None:
                return None
            items, rest = ast.copy_location(ast.Tuple(node.args, ast.Load()), node), []
        given = [*rest, *(value for name, value in options.items() if name != "key")]
        if isinstance(items, ast.ListComp) and called not in (any, all, next):
            items = ast.copy_location(ast.GeneratorExp(items.elt, items.generators), items)
        elif called is len or not (self.is_lazy(items) or called is math.prod or (called in WHOLE and (given or key))):
            return None
        if len(given) > 1 or set(options) - {"key", "start", "default"}:
            return None
        item, key = self.applied(key, node) if key else (f"_each{next(self.numbers)}", None)
        return self.hoisted(reductions.as_loop(called, items, item, key, bool(given), node), given, node)

    def _sorted(self, items: ast.expr, node: ast.Call, options: dict[str | None, ast.expr]) -> Any:
        keywords = [keyword for keyword in node.keywords if keyword.arg != "key"]
        if "key" not in options:
            return self.calling(sequences.in_order, node, items, keywords=keywords)
        item, key = self.applied(options["key"], node)
        pairs = expression(f"[(KEY, {item}) for {item} in ITEMS]", node, KEY=key, ITEMS=items)
        return self.calling(sequences.sorted_by, node, pairs, keywords=keywords)

    def _over_cells(self, name: str, array: ast.expr, axis: list[ast.expr], node: ast.Call) -> Any:
        if not axis:
            return self.calling(OVER_CELLS[name], node, expression("_cells(ITEMS)", node, ITEMS=array))
        by_axis = len(axis) == 1 and {keyword.arg for keyword in node.keywords} <= {"axis"}
        return self.calling(grids.along, node, array, axis[0], OVER_CELLS[name]) if by_axis else None

    def _of_one(self, called: Any, only: ast.expr, node: ast.Call) -> Any:
        inner, value = self.static(only.func) if isinstance(only, ast.Call) else UNKNOWN, self.static(only)
        if called in (len, float, tuple) and value is not UNKNOWN:
            try:
                return self.outside(called(value), node)
            except (TypeError, ValueError):  # the interpreter meets it again
                return None
        if called in (sum, max, min, any, all):
            return self.calling(WHOLE[called], node, expression("_alike(ITEMS)", node, ITEMS=only))
        if called is np.argsort:
            return self._stable_order(only, node)
        if called is tuple:
            like = self._as_long(only.args[0] if isinstance(only, ast.Call) and inner is sorted and only.args else only)
            return expression("_tuple(ARRAY, LIKE)", node, ARRAY=self.calling(grids.from_items, node, only), LIKE=like)
        if called is len and isinstance(only, ast.Call) and inner is set and len(only.args) == 1:
            items = only.args[0]
            return self.calling(sequences.distinct, node, self.listed(items) if self.is_lazy(items) else items)
        if called is reversed and isinstance(only, ast.Call) and inner is range:
            bounds = [0, *only.args, 1] if len(only.args) == 1 else [*only.args, 1][:3]
            return self.calling(sequences.backwards, node, *bounds)
        return self.visit(expression("ITEMS[::-1]", node, ITEMS=only)) if called is reversed else None

    def _as_long(self, items: ast.expr) -> ast.expr:
        """Return a value with no side effects that is a tuple as long as `items`, if their length is fixed."""
        if isinstance(items, ast.Tuple | ast.List) and not any(isinstance(one, ast.Starred) for one in items.elts):
            return expression(repr((0,) * len(items.elts)), items)
        is_local = isinstance(items, ast.Name) and self.static(items) is UNKNOWN
        return self.visit(expression(ast.unparse(items), items)) if is_local else expression("0", items)

    def _method(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Subscript):
            return self._one_of_several(node, node.func)
        if isinstance(node.func, ast.Lambda) and len(node.func.args.args) == len(node.args):
            lines = [f"{own.arg} = _given{place}" for place, own in enumerate(node.func.args.args)]
            body = parsed("\n".join([*lines, "return VALUE"]), node, VALUE=node.func.body)
            return self.hoisted(body, node.args, node)
        if not isinstance(node.func, ast.Attribute):
            return None
        owner, name = node.func.value, node.func.attr
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if name in OVER_CELLS:
            return self._over_cells(name, owner, [*node.args, *options.values()], node)
        if name == "sort" and not node.args and "key" not in options:
            return self.calling(sequences.sort, node, owner, keywords=node.keywords)
        if name == "sort" and isinstance(owner, ast.Name):
            ordered = ast.copy_location(ast.Call(self.name_for(sorted, node), [owner], node.keywords), node)
            return self.calling(sequences.refill, node, owner, ordered)
        return None if options else self._plain_method(owner, name, node)

    def _plain_method(self, owner: ast.expr, name: str, node: ast.Call) -> Any:
        match name, node.args:
            case "pick" | "end", [ast.List() as items]:
                node.args[0] = self.iterable(items)
            case "extend" | "update", [items] if self.is_lazy(items):
                node.args[0] = self.listed(items)
            case "astype", [kind]:
                node.args[0] = self._numpy_kind(kind)
            case "get", [key, *otherwise] if table := self.as_table(self.static(owner)):
                return self.calling(sequences.look_up, node, *table, key, otherwise[0] if otherwise else None)
            case "argsort", []:
                return self._stable_order(owner, node)
            case "tolist", []:
                return expression("_row_list(ITEMS)", node, ITEMS=self.visit(owner))
            case "popleft", []:
                return self.visit(expression("ITEMS.pop(0)", node, ITEMS=owner))
            case "appendleft", [item]:
                return self.visit(expression("ITEMS.insert(0, ITEM)", node, ITEMS=owner, ITEM=item))
        return self._stand_in(name, node, [owner, *node.args])

    def _stable_order(self, items: ast.expr, node: ast.Call) -> Any:
        sort = self.outside(np.argsort, node)
        return expression("SORT(ITEMS, kind='mergesort')", node, SORT=sort, ITEMS=self.visit(items))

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
        return self.hoisted([*body, *parsed("raise _Stop", node)], [choice.slice, *node.args], node)
