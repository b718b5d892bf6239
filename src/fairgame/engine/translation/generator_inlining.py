"""Inlines generators, so that a `for` over one becomes plain loops.

Items are still produced one at a time and in Python's order. That matters when producing one rolls a die.
"""

import ast
import copy
import inspect
import itertools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.definite_assignment import guard_unassigned
from fairgame.engine.translation.lambda_lifting import add_suffix, rename_inner_scopes
from fairgame.engine.translation.match_desugaring import MatchDesugarer
from fairgame.engine.translation.resolver import UNKNOWN, Resolver
from fairgame.engine.translation.scopes import bound_names
from fairgame.engine.translation.source import Uncompilable, designers_function, function_tree

MAX_INLINED = 200  # generators in one function; a recursive one would be inlined for ever
MAX_NESTED_LOOPS = 8  # in the template of a product, a combination or a permutation
ARGUMENT_HOLES = "ABCDEFGH"
# Generator bodies, by (callable, number of arguments). A, B and C are the call's arguments, and each name that starts
# with v_ is made unique.
GENERATOR_TEMPLATES: dict[tuple[object, int], str] = {
    (enumerate, 1): "v_n = 0\nfor v_a in A:\n    yield v_n, v_a\n    v_n += 1",
    (enumerate, 2): "v_n = B\nfor v_a in A:\n    yield v_n, v_a\n    v_n += 1",
    (map, 2): "for v_a in B: yield A(v_a)",
    (map, 3): "for v_a, v_b in ZIP(B, C): yield A(v_a, v_b)",
    (reversed, 1): """
v_items = _alike(A)
for v_at in RANGE(LEN(v_items) - 1, -1, -1):
    if v_at >= LEN(v_items): break
    yield v_items[v_at]""",
    (filter, 2): "for v_a in B:\n    if A(v_a): yield v_a",
    (itertools.count, 0): "v_n = 0\nwhile True:\n    yield v_n\n    v_n += 1",
    (itertools.count, 1): "v_n = A\nwhile True:\n    yield v_n\n    v_n += 1",
    (itertools.chain, 2): "v_b = B\nfor v_a in A: yield v_a\nfor v_c in v_b: yield v_c",
    (itertools.accumulate, 1): "v_sum = 0\nfor v_a in A:\n    v_sum = v_sum + v_a\n    yield v_sum",
    (itertools.pairwise, 1): """
v_begun = False
for v_b in A:
    if not v_begun:
        v_a = v_b
    else:
        yield v_a, v_b
    v_a, v_begun = v_b, True""",
}
STRICT_ZIP = """
v_a, v_b = A, B
for v_pair in ZIP(v_a, v_b): yield v_pair
assert LEN(v_a) == LEN(v_b)"""


def _comprehension_body(node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> list[ast.stmt]:
    """Return the body of a generator function that yields a comprehension's items."""
    body = parse_statements("yield ITEM", node, ITEM=node.elt)
    for loop in reversed(node.generators):
        for condition in reversed(loop.ifs):
            body = parse_statements("if TEST: BODY", node, TEST=condition, BODY=body)
        body = parse_statements("for TARGET in ITEMS: BODY", node, TARGET=loop.target, ITEMS=loop.iter, BODY=body)
    return body


def inline_generator(loop: ast.For, generator: list[ast.stmt], unique: int) -> list[ast.stmt]:
    """Return a generator's body with the body of `loop` in place of each `yield`.

    A `break` in the loop or a `return` in the generator has to leave all the generator's loops, so it sets a flag that
    is tested after each of them. A loop of one iteration gives `break` and `continue` something to jump out of.
    `unique` keeps the flags' names apart from those of other loops.
    """
    broken = f"_broken{unique}"  # set by `break`, which also skips the loop's `else`
    over = f"_over{unique}"  # set by `break`, and by the generator's `return`
    once = f"for _once{unique} in (0,): BODY"
    jumps = _JumpRewriter(f"{broken} = {over} = True\nbreak")
    body = jumps.block(loop.body)
    returns = any(isinstance(node, ast.Return) for line in generator for node in ast.walk(line))
    exit_check = f"if {over}: break" if jumps.has_break or returns else "pass"

    class Splicer(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            if isinstance(node.value, ast.YieldFrom):
                text = f"for _from{unique} in ITEMS: yield _from{unique}"
                return self.visit(parse_statements(text, node, ITEMS=node.value.value)[0])
            if not isinstance(node.value, ast.Yield):
                return node
            holes: Any = {"TARGET": loop.target, "BODY": body}
            text = f"TARGET = ITEM\n{once if jumps.has_jump else 'BODY'}\n{exit_check}"
            return parse_statements(text, loop, ITEM=node.value.value or ast.Constant(None), **copy.deepcopy(holes))

        def visit_Return(self, node: ast.Return) -> Any:
            return parse_statements(f"{over} = True\nbreak", node)

        def visit_For(self, node: ast.For | ast.While) -> Any:
            return [self.generic_visit(node), *parse_statements(exit_check, node)]

        visit_While = visit_For

    spliced = Splicer().visit(ast.Module(generator, [])).body
    if exit_check == "pass":
        return [*spliced, *loop.orelse]
    after = parse_statements(f"if not {broken}: BODY", loop, BODY=loop.orelse) if loop.orelse else []
    return [*parse_statements(f"{broken} = {over} = False\n{once}", loop, BODY=spliced), *after]


class _JumpRewriter(ast.NodeTransformer):
    """Replaces each `break` of one loop, and records whether the loop has any `break` or `continue`."""

    def __init__(self, replacement: str) -> None:
        self.replacement = replacement
        self.has_jump = False
        self.has_break = False

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return self.visit(ast.Module(body, [])).body

    def visit_For(self, node: ast.For | ast.While) -> Any:
        """Skip the body of an inner loop, whose jumps are its own. Those in its `else` belong to the outer one."""
        node.orelse = self.block(node.orelse)
        return node

    visit_While = visit_For

    def visit_Continue(self, node: ast.Continue) -> Any:
        self.has_jump = True
        return node

    def visit_Break(self, node: ast.Break) -> Any:
        self.has_jump = self.has_break = True
        return parse_statements(self.replacement, node)


class GeneratorInliner(Resolver):
    """The base of `Rewriter` that recognises generators and supplies their bodies for inlining."""

    counter: Iterator[int]  # makes generated names unique
    _inlined_count = 0

    def as_iterable(self, node: ast.expr) -> ast.expr:
        """Return a tuple in place of a constant that machine code cannot loop over."""
        raise NotImplementedError

    def is_reversal(self, node: ast.expr) -> bool:
        """Return whether an expression is `reversed` of a sequence, which could change while it is gone through."""
        match node:
            case ast.Call(func=function, args=[items], keywords=[]) if self.static_value(function) is reversed:
                return not (isinstance(items, ast.Call) and self.static_value(items.func) is range)
        return False

    def is_lazy(self, node: ast.expr) -> bool:
        """Return whether an expression is a generator, or a lazy built-in such as `map`, that can be inlined."""
        if not isinstance(node, ast.Call) or not callable(callee := self.static_value(node.func)):
            return isinstance(node, ast.GeneratorExp)
        if callee is enumerate:
            return bool(node.args) and self.is_lazy(node.args[0])
        return inspect.isgeneratorfunction(designers_function(callee)) or bool(self._template(callee, node))

    def generator_body(self, node: ast.expr) -> list[ast.stmt]:
        """Return the body of a generator function that yields the items of a lazy expression."""
        if not isinstance(node, ast.Call):
            return _comprehension_body(node)  # type: ignore[arg-type]
        self._inlined_count += 1
        if self._inlined_count > MAX_INLINED:
            raise Uncompilable(self.file, node.lineno, "this generator calls itself; have it return a list")
        callee = self.static_value(node.func)
        suffix = f"_{next(self.counter)}_"
        if function := designers_function(callee):
            return self._designers_generator_body(function, node, suffix)
        first: list[ast.stmt] = []
        if len(node.args) + len(node.keywords) > 1:  # a template may use its arguments in any order
            self.evaluate_early(node, first)
        arguments = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "start")]
        holes = dict(zip(ARGUMENT_HOLES, arguments, strict=False)) | {"ZIP": self.bind_external(zip, node)}
        holes |= {"LIST": self.bind_external(list, node), "RANGE": self.bind_external(range, node)}
        if callee is filter and isinstance(arguments[0], ast.Constant):
            holes["A"] = self.bind_external(bool, node)
        text = self._template(callee, node).replace("v_", f"_{suffix}")
        if callee is reversed:
            holes["A"] = self.as_iterable(arguments[0])
        return [*first, *parse_statements(text, node, LEN=self.bind_external(len, node), **holes)]

    def evaluate_early(self, node: ast.expr, lines: list[ast.stmt]) -> ast.expr:
        """Append to `lines` what Python evaluates at once in an expression, and return the expression that is left.

        Of a generator, that is its arguments or its first iterable. Of anything else, it is the whole.
        """
        if isinstance(node, ast.GeneratorExp):
            node.generators[0].iter = self.evaluate_early(node.generators[0].iter, lines)
        elif isinstance(node, ast.Call) and self.is_lazy(node):
            start = int(self.static_value(node.func) in (map, filter))  # their function is called where it is written
            node.args[start:] = [self.evaluate_early(argument, lines) for argument in node.args[start:]]
            for keyword in node.keywords:
                keyword.value = self.evaluate_early(keyword.value, lines)
        elif not isinstance(node, ast.Lambda) and self.static_value(self.as_iterable(node)) is UNKNOWN:
            name = f"_early{next(self.counter)}_"
            lines += parse_statements(f"{name} = VALUE", node, VALUE=node)
            return parse_expression(name, node)
        return node

    def _template(self, callee: Any, node: ast.Call) -> str:
        """Return the generator template for a call of a lazy built-in or of `itertools`, or "" if there is none."""
        count = len(node.args)
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if not isinstance(callee, type) or any(isinstance(argument, ast.Starred) for argument in node.args):
            return ""
        if callee is itertools.product and 0 < count <= MAX_NESTED_LOOPS and set(options) <= {"repeat"}:
            return _product_template(count, self._loop_count(options["repeat"]) if options else 1)
        if callee in (itertools.combinations, itertools.permutations) and count == 2 and not options:
            return _selection_template(self._loop_count(node.args[1]), callee is itertools.permutations)
        if callee is reversed and not self.is_reversal(node):
            return ""
        if callee is zip:
            return STRICT_ZIP if count == 2 and self.static_value(options.get("strict", node)) is True else ""
        return GENERATOR_TEMPLATES.get((callee, count + len(options)), "") if set(options) <= {"start"} else ""

    def _loop_count(self, node: ast.expr) -> int:
        """Return the value of a constant integer from 1 to `MAX_NESTED_LOOPS`, or 0 for any other expression."""
        value = self.static_value(node)
        return value if isinstance(value, int) and 0 < value <= MAX_NESTED_LOOPS else 0

    def _designers_generator_body(self, function: FunctionType, call: ast.Call, suffix: str) -> list[ast.stmt]:
        """Return the body of a designer's generator function, preceded by assignments to its parameters.

        Its locals get `suffix`, and its globals are bound in the function that it is inlined into.
        """
        tree = function_tree(function)
        file = function.__code__.co_filename
        keywords = {str(keyword.arg): keyword.value for keyword in call.keywords}
        try:
            bound = inspect.signature(function).bind(*call.args, **keywords)
        except TypeError as error:
            raise Uncompilable(self.file, call.lineno, f"the arguments do not fit ({error})") from None
        if tree.args.vararg or tree.args.kwarg or any(isinstance(argument, ast.Starred) for argument in call.args):
            raise Uncompilable(self.file, call.lineno, "a generator takes *args; name its arguments")
        bound.apply_defaults()
        MatchDesugarer(file, self.counter).generic_visit(tree)
        rename_inner_scopes(tree, self.counter)
        guard_unassigned(tree)
        resolver = Resolver(function, self.game)
        resolver.on_external = self.bind_external  # type: ignore[method-assign]
        resolver.bind_external = self.bind_external  # type: ignore[method-assign]
        resolver.visit(tree)
        add_suffix(tree, bound_names(tree), suffix)
        if file != self.file:  # its own line numbers would be read as lines of this file
            for node in ast.walk(tree):
                ast.copy_location(node, call)
        lines = []
        written = {id(value): place for place, value in enumerate([*call.args, *keywords.values()])}
        for name, value in sorted(bound.arguments.items(), key=lambda item: written.get(id(item[1]), len(written))):
            value_node = value if isinstance(value, ast.expr) else self.bind_external(value, call)
            lines += parse_statements(f"{name}{suffix} = VALUE", call, VALUE=value_node)
        return [*lines, *tree.body]

    def apply_key(self, function: ast.expr, where: ast.expr) -> tuple[str, ast.expr]:
        """Return a variable's name, and an expression that applies a `key=` function to that variable."""
        name = f"_each{next(self.counter)}"
        match function:
            case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=parameter)])):
                return parameter, function.body
            case ast.Attribute(attr="__getitem__" | "get"):
                return name, parse_expression(f"ITEMS[{name}]", where, ITEMS=function.value)
        return name, parse_expression(f"FUNCTION({name})", where, FUNCTION=function)


def _product_template(count: int, repeat: int) -> str:
    """Return the template for `itertools.product` of `count` iterables, or "" if it needs too many loops."""
    lines = [f"v_pool{index} = LIST({ARGUMENT_HOLES[index]})" for index in range(count)]
    depths = range(count * repeat)
    lines += [f"{' ' * depth}for v_item{depth} in v_pool{depth % count}:" for depth in depths]
    items = "".join(f"v_item{depth}, " for depth in depths)
    return "\n".join([*lines, f"{' ' * len(depths)}yield {items}"]) if 0 < len(depths) <= MAX_NESTED_LOOPS else ""


def _selection_template(size: int, ordered: bool) -> str:
    """Return the template for `itertools.permutations` if `ordered`, else `combinations`. A size of 0 has none."""
    lines = ["v_pool = LIST(A)", "v_size = LEN(v_pool)", "v_range = RANGE"]
    for depth in range(size):
        start = f"v_at{depth - 1} + 1" if depth and not ordered else "0"
        lines.append(f"{' ' * depth}for v_at{depth} in v_range({start}, v_size):")
        if ordered:
            lines += [f"{' ' * depth} if v_at{depth} == v_at{other}: continue" for other in range(depth)]
    items = "".join(f"v_pool[v_at{depth}], " for depth in range(size))
    return "\n".join([*lines, f"{' ' * size}yield {items}"]) if size else ""
