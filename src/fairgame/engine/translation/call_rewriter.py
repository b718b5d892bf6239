"""Rewrites calls of built-ins, methods and NumPy functions that Numba rejects, gets wrong or compiles slowly."""

import ast
import collections
import math
from enum import EnumType, IntEnum, IntFlag
from typing import Any

import numpy as np

from fairgame.engine.translation import array_ops, number_ops, reductions, sequence_ops
from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.expression_rewriter import ExpressionRewriter
from fairgame.engine.translation.known_functions import PYTHON_HAS_OWN_LOG2
from fairgame.engine.translation.lambda_lifting import names_in
from fairgame.engine.translation.resolver import UNKNOWN
from fairgame.engine.translation.source import plain_function

# Stand-ins for reductions: by built-in function, and by the name of NumPy's function or method.
BUILTIN_REDUCTIONS: dict[Any, Any] = {
    sum: sequence_ops.sum_of,
    max: sequence_ops.max_of,
    min: sequence_ops.min_of,
    any: sequence_ops.any_true,
    all: sequence_ops.all_true,
}
ARRAY_REDUCTIONS = {builtin.__name__: loop for builtin, loop in BUILTIN_REDUCTIONS.items()} | {
    "mean": sequence_ops.mean
}
# Keyed by (function or method name, number of arguments). A string value names an overloaded stand-in, which the
# compiler resolves once it knows the types of the arguments.
STAND_INS: dict[tuple[Any, int], Any] = {
    (math.comb, 2): number_ops.comb,
    (math.perm, 2): number_ops.perm,
    (math.factorial, 1): number_ops.factorial,
    (math.isqrt, 1): number_ops.isqrt,
    (math.log, 2): number_ops.log_base,
    (math.isclose, 2): number_ops.is_close,
    (math.hypot, 2): number_ops.hypot,
    (np.var, 1): array_ops.variance,
    (np.std, 1): array_ops.deviation,
    ("var", 0): array_ops.variance,
    ("std", 0): array_ops.deviation,
    (float, 1): number_ops.to_float,
    (abs, 1): "_abs",
    (round, 2): "_round",
    (np.clip, 3): "_clip",
    (np.array, 1): "_array",
    (np.dot, 2): "_dot",
    (np.trace, 1): array_ops.trace,
    (np.diagonal, 1): array_ops.diagonal,
    ("count", 1): sequence_ops.count,
    ("index", 1): sequence_ops.index,
    ("fill", 1): array_ops.fill,
    ("dot", 1): "_dot",
    ("trace", 0): array_ops.trace,
    ("diagonal", 0): array_ops.diagonal,
    ("bit_count", 0): number_ops.bit_count,
    ("bit_length", 0): number_ops.bit_length,
    ("shuffle", 1): "_shuffle",
}
if PYTHON_HAS_OWN_LOG2:
    STAND_INS[math.log2, 1] = number_ops.log2_from_log
ITERABLE_CONSUMERS = (
    *reductions.LOOP_TEMPLATES,
    enumerate,
    zip,
    tuple,
    set,
    sorted,
    reversed,
    np.array,
    collections.deque,
)
OFFER_EACH = """
_option = 0
for {item} in ITEMS:
    if {item} | 0:  # like `among=`, this takes whole numbers and booleans, and no floats
        {table}.offer(_option)
    _option += 1
return CHOICE
"""
NUMPY_DTYPES = {int: np.int64, float: np.float64, bool: np.bool_}


class CallRewriter(ExpressionRewriter):
    """Replaces a call with a stand-in, a loop or a simpler expression.

    The private methods return the rewritten expression, or None if the call can stay.
    """

    def visit_Call(self, node: ast.Call) -> Any:
        callee = self.static_value(node.func)
        if self.is_lazy(node):
            self.refuse(node, "a generator is kept or passed on; put list() round it")
        if (function := plain_function(callee)) and not str(function.__module__).startswith("numpy"):
            self.fill_defaults(node, function)
        elif isinstance(callee, type) and hasattr(callee, "_field_defaults"):
            self.fill_defaults(node, callee)
        for keyword in node.keywords:
            if keyword.arg == "dtype":
                keyword.value = self._numpy_dtype(keyword.value)
        if any(isinstance(argument, ast.Starred) for argument in node.args):
            return self.generic_visit(node)
        if isinstance(callee, EnumType) and issubclass(callee, IntEnum | IntFlag) and len(node.args) == 1:
            return self._enum_call(callee, node)
        rewritten = None
        if callee is UNKNOWN:
            rewritten = self._dynamic_call(node)
        elif callable(callee):
            rewritten = self._known_call(callee, node)
        return rewritten or self.generic_visit(node)

    def _numpy_dtype(self, node: ast.expr) -> ast.expr:
        """Return a `dtype` argument with `int`, `float` or `bool` replaced by NumPy's type."""
        dtype = self.static_value(node)
        return self.bind_external(NUMPY_DTYPES.get(dtype, dtype), node) if isinstance(dtype, type) else node

    def _enum_call(self, enum: Any, node: ast.Call) -> Any:
        """Rewrite `SomeEnum(value)` as the integer itself, with a check that it is valid for the enum."""
        members = sorted(map(int, enum)) or [0]
        if issubclass(enum, IntFlag):
            return self.call_to(sequence_ops.checked_in_range, node, node.args[0], 0, 2 * members[-1] - 1)
        if members == list(range(members[0], members[-1] + 1)):
            return self.call_to(sequence_ops.checked_in_range, node, node.args[0], members[0], members[-1])
        return self.call_to(sequence_ops.checked_member, node, node.args[0], members)

    def _known_call(self, callee: Any, node: ast.Call) -> Any:
        """Rewrite a call of a function that is known at translation time."""
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if callee in ITERABLE_CONSUMERS:
            node.args = [self.as_iterable(argument) for argument in node.args]
        if callee is zip:
            node.args = [self._reversed_view(argument) for argument in node.args]
        if callee is pow and len(node.args) == 2 and not options:
            return self.visit(parse_expression("A ** B", node, A=node.args[0], B=node.args[1]))
        if callee is sorted and node.args and "reverse" in options and not self._is_inert(options["reverse"]):
            return self._sorted_in_order(node)
        if callee in reductions.LOOP_TEMPLATES and (loop := self._reduction_call(callee, node, options)):
            return loop
        if callee in ITERABLE_CONSUMERS and callee not in (zip, enumerate) and node.args and self.is_lazy(node.args[0]):
            node.args[0] = parse_expression(
                "LIST(ITEMS)", node, LIST=self.bind_external(list, node), ITEMS=node.args[0]
            )
        if callee is sorted and len(node.args) == 1:
            return self._sorted_call(node.args[0], node, options)
        if callee in (np.zeros, np.ones, np.empty) and len(node.args) == 2:
            node.keywords.append(ast.keyword("dtype", self._numpy_dtype(node.args.pop())))
        elif callee is enumerate and "start" in options:
            node.args = [*node.args, options["start"]]
            node.keywords = []
        elif callee is zip and (strict := self.static_value(options.get("strict", node))) is not UNKNOWN:
            if not strict:
                node.keywords = []
        elif callee is np.concatenate and node.args:
            node.args[0] = self.as_iterable(node.args[0])
        elif callee is collections.deque and not options:
            return self.call_to(list, node, *node.args) if node.args else parse_expression("[]", node)
        elif callee in (np.sum, np.max, np.min, np.any, np.all, np.mean) and node.args:
            return self._array_reduction(callee.__name__, node.args[0], [*node.args[1:], *options.values()], node)
        if options:
            return None
        rewritten = self._unary_call(callee, node.args[0], node) if len(node.args) == 1 else None
        return rewritten or self._stand_in_call(callee, node, node.args)

    def _stand_in_call(self, callee: Any, node: ast.Call, arguments: list[ast.expr]) -> Any:
        """Return a call of the stand-in that `STAND_INS` lists for a function or a method name."""
        stand_in = STAND_INS.get((callee, len(node.args))) if getattr(callee, "__hash__", None) else None
        if stand_in is None or self.trusted or (self.is_stand_in and isinstance(stand_in, str)):
            return None
        if isinstance(stand_in, str):
            return ast.copy_location(
                ast.Call(parse_expression(stand_in, node), list(map(self.visit, arguments)), []), node
            )
        return self.call_to(stand_in, node, *arguments)

    def _reduction_call(self, callee: Any, node: ast.Call, options: dict[str | None, ast.expr]) -> Any:
        """Rewrite a reduction, such as `sum(x for ...)` or `max(xs, key=f)`, as a call of a generated loop."""
        if not node.args:
            return parse_expression("[]", node) if callee is list else None
        items, *rest = node.args
        key = options.get("key")
        if callee in (min, max) and rest:
            if key is None:
                return None
            items = ast.copy_location(ast.Tuple(node.args, ast.Load()), node)
            rest = []
        extra_arguments = [*rest, *(value for name, value in options.items() if name != "key")]
        # A list need not be built, unless the reduction may stop early and so skip the side effects of later items,
        # or Python would evaluate a key or another argument after those side effects.
        are_inert = all(map(self._is_inert, extra_arguments))
        if isinstance(items, ast.ListComp) and callee not in (any, all, next) and are_inert and not key:
            items = ast.copy_location(ast.GeneratorExp(items.elt, items.generators), items)
        elif callee is len or not (
            self.is_lazy(items) or callee is math.prod or (callee in BUILTIN_REDUCTIONS and (extra_arguments or key))
        ):
            return None
        if len(extra_arguments) > 1 or set(options) - {"key", "start", "default"}:
            return None
        item, key = self.apply_key(key, node) if key else (f"_each{next(self.counter)}", None)
        first: list[ast.stmt] = []
        if not are_inert:
            items = self.evaluate_early(items, first)
            first += parse_statements("_given0 = VALUE", node, VALUE=extra_arguments[0])
        body = reductions.reduction_body(callee, items, item, key, bool(extra_arguments), node)
        return self.outline([*first, *body], extra_arguments if are_inert else [], node)

    def _is_inert(self, node: ast.expr) -> bool:
        """Return whether an expression is a variable or a constant, so that no call can change it or be changed."""
        return isinstance(node, ast.Name) or self.static_value(node) is not UNKNOWN

    def _sorted_in_order(self, node: ast.Call) -> Any:
        """Rewrite `sorted` so that `reverse=` is evaluated before any item or key is."""
        first: list[ast.stmt] = []
        node.args[0] = self.evaluate_early(node.args[0], first)
        for keyword in node.keywords:
            if keyword.arg == "reverse":
                keyword.value = self.evaluate_early(keyword.value, first)
        return self.outline([*first, *parse_statements("return CALL", node, CALL=node)], [], node)

    def _sorted_call(self, items: ast.expr, node: ast.Call, options: dict[str | None, ast.expr]) -> Any:
        """Rewrite `sorted(items)`. With a key, sort (key, item) pairs so that each key is computed once."""
        keywords = [keyword for keyword in node.keywords if keyword.arg != "key"]
        if "key" not in options:
            return self.call_to(sequence_ops.sorted_list, node, items, keywords=keywords)
        item, key = self.apply_key(options["key"], node)
        pairs = parse_expression(f"[(KEY, {item}) for {item} in ITEMS]", node, KEY=key, ITEMS=items)
        return self.call_to(sequence_ops.sorted_by, node, pairs, keywords=keywords)

    def _array_reduction(self, name: str, array: ast.expr, axis: list[ast.expr], node: ast.Call) -> Any:
        """Rewrite a NumPy reduction, over all the cells of an array or along one axis."""
        if not axis and name == "sum":
            return parse_expression("_total(_cells(ITEMS))", node, ITEMS=self.visit(array))
        if not axis:
            return self.call_to(ARRAY_REDUCTIONS[name], node, parse_expression("_cells(ITEMS)", node, ITEMS=array))
        by_axis = len(axis) == 1 and {keyword.arg for keyword in node.keywords} <= {"axis"}
        return self.call_to(array_ops.reduce_axis, node, array, axis[0], ARRAY_REDUCTIONS[name]) if by_axis else None

    def _unary_call(self, callee: Any, argument: ast.expr, node: ast.Call) -> Any:
        """Rewrite a call that has one positional argument, folding it if the argument is a constant."""
        inner_callee = self.static_value(argument.func) if isinstance(argument, ast.Call) else UNKNOWN
        value = self.static_value(argument)
        if callee in (len, float, tuple) and value is not UNKNOWN:
            try:
                return self.on_external(callee(value), node)
            except (TypeError, ValueError):  # the interpreter will raise it, with the designer's line
                return None
        if callee in (sum, max, min, any, all):
            return self.call_to(
                BUILTIN_REDUCTIONS[callee], node, parse_expression("_alike(ITEMS)", node, ITEMS=argument)
            )
        if callee is np.argsort:
            return self._stable_argsort(argument, node)
        if callee is tuple:
            like = self._length_witness(
                argument.args[0]
                if isinstance(argument, ast.Call) and inner_callee is sorted and argument.args
                else argument
            )
            return parse_expression(
                "_tuple(ARRAY, LIKE)", node, ARRAY=self.call_to(array_ops.from_items, node, argument), LIKE=like
            )
        if callee is len and isinstance(argument, ast.Call) and inner_callee is set and len(argument.args) == 1:
            items = argument.args[0]
            return self.call_to(
                sequence_ops.count_distinct, node, self.wrap_in_list(items) if self.is_lazy(items) else items
            )
        if callee is reversed and isinstance(argument, ast.Call) and inner_callee is range:
            bounds = [0, *argument.args, 1] if len(argument.args) == 1 else [*argument.args, 1][:3]
            return self.call_to(sequence_ops.reversed_range, node, *bounds)
        return None

    def _reversed_view(self, node: ast.expr) -> ast.expr:
        """Return a slice in place of `reversed(items)`. That of a list would be a copy, so it does not compile."""
        if not (isinstance(node, ast.Call) and self.is_reversal(node)):
            return node
        items = self.as_iterable(node.args[0])
        is_new = isinstance(items, ast.Call) and self.static_value(items.func) in (sorted, list)
        return parse_expression("ITEMS[::-1]" if is_new else "_not_list(ITEMS)[::-1]", node, ITEMS=items)

    def _length_witness(self, items: ast.expr) -> ast.expr:
        """Return an expression, free of side effects, from whose type the compiler can read the length of `items`.

        It is a tuple if that length is fixed.
        """
        if isinstance(items, ast.Tuple | ast.List) and not any(isinstance(item, ast.Starred) for item in items.elts):
            return parse_expression(repr((0,) * len(items.elts)), items)
        is_local = isinstance(items, ast.Name) and self.static_value(items) is UNKNOWN
        return self.visit(parse_expression(ast.unparse(items), items)) if is_local else parse_expression("0", items)

    def _dynamic_call(self, node: ast.Call) -> Any:
        """Rewrite a call whose target is not a known function: a method, a lambda or an entry of a table."""
        if isinstance(node.func, ast.Subscript):
            return self._dispatch_call(node, node.func)
        if isinstance(node.func, ast.Lambda) and len(node.func.args.args) == len(node.args):
            lines = [f"{parameter.arg} = _given{index}" for index, parameter in enumerate(node.func.args.args)]
            body = parse_statements("\n".join([*lines, "return VALUE"]), node, VALUE=node.func.body)
            return self.outline(body, node.args, node)
        if not isinstance(node.func, ast.Attribute):
            return None
        owner, name = node.func.value, node.func.attr
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if name in ARRAY_REDUCTIONS:
            return self._array_reduction(name, owner, [*node.args, *options.values()], node)
        if name == "choose" and (offering := self._offer_as_it_goes(owner, node, options.get("among"))):
            return offering
        if name == "sort" and not node.args and "key" not in options:
            return self.call_to(sequence_ops.sort, node, owner, keywords=node.keywords)
        if name == "sort" and isinstance(owner, ast.Name):
            if "key" in options and owner.id in names_in(options["key"]):
                self.refuse(node, "the key reads the list that is being sorted, which Python empties; use sorted()")
            ordered = ast.copy_location(ast.Call(self.bind_external(sorted, node), [owner], node.keywords), node)
            return self.call_to(sequence_ops.replace_contents, node, owner, ordered)
        return None if options else self._method_call(owner, name, node)

    def _offer_as_it_goes(self, table: ast.expr, node: ast.Call, among: ast.expr | None) -> Any:
        """Rewrite `table.choose(..., among=[... for ...])` as a loop of offers, so that no list is made.

        That changes nothing if no argument uses the table, and the others have no effects to come before or after it.
        """
        others = [keyword for keyword in node.keywords if keyword.arg != "among"]
        if self.unit.merges or not (isinstance(among, ast.ListComp) and isinstance(table, ast.Name)):
            return None
        arguments = [*node.args, *(keyword.value for keyword in others)]
        if len(node.args) != 1 or table.id in names_in(among) or not all(map(self._is_inert, arguments)):
            return None
        items = ast.copy_location(ast.GeneratorExp(among.elt, among.generators), among)
        choice = ast.Call(ast.Attribute(table, "choose_offered", ast.Load()), node.args, others)
        body = parse_statements(
            OFFER_EACH.format(table=table.id, item=f"_each{next(self.counter)}"),
            node,
            ITEMS=items,
            CHOICE=ast.fix_missing_locations(ast.copy_location(choice, node)),
        )
        return self.outline(body, [], node)

    def _method_call(self, owner: ast.expr, name: str, node: ast.Call) -> Any:
        """Rewrite a method call that has no keyword arguments. The method is recognised by its name alone."""
        match name, node.args:
            case "pick" | "end", [ast.List() as items]:
                node.args[0] = self.as_iterable(items)
            case "end" | "dice", [_, _, *_]:
                node.args = [self.as_iterable(one) if isinstance(one, ast.List) else one for one in node.args]
            case "astype", [dtype]:
                node.args[0] = self._numpy_dtype(dtype)
            case "get", [key, *default] if table := self.as_lookup_table(self.static_value(owner)):
                return self.call_to(sequence_ops.dict_get, node, *table, key, default[0] if default else None)
            case "argsort", []:
                return self._stable_argsort(owner, node)
            case "tolist", []:
                return parse_expression("_row_list(ITEMS)", node, ITEMS=self.visit(owner))
            case "popleft", []:
                return self.visit(parse_expression("ITEMS.pop(0)", node, ITEMS=owner))
            case "appendleft", [item]:
                return self.visit(parse_expression("ITEMS.insert(0, ITEM)", node, ITEMS=owner, ITEM=item))
        return self._stand_in_call(name, node, [owner, *node.args])

    def _stable_argsort(self, items: ast.expr, node: ast.Call) -> Any:
        """Return a stable `argsort`, so that ties are ordered as in the interpreter."""
        sort = parse_expression(self.unit.constant_name(np.argsort), node)
        return parse_expression("SORT(ITEMS, kind='mergesort')", node, SORT=sort, ITEMS=self.visit(items))

    def _dispatch_call(self, node: ast.Call, subscript: ast.Subscript) -> Any:
        """Rewrite `EFFECTS[card](...)`, on a constant tuple, list or dict of functions, as a chain of `if` tests."""
        functions = self.static_value(subscript.value)
        if not isinstance(functions, tuple | list | dict) or node.keywords:
            return None
        arguments = ", ".join(f"_given{index + 1}" for index in range(len(node.args)))
        body = []
        for key, function in functions.items() if isinstance(functions, dict) else enumerate(functions):
            holes = {"KEY": self.bind_external(key, node), "FUNCTION": self.bind_external(function, node)}
            body += parse_statements(f"if _given0 == KEY: return FUNCTION({arguments})", node, **holes)
        return self.outline([*body, *parse_statements("raise _Stop", node)], [subscript.slice, *node.args], node)
