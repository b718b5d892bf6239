"""Writes a loop over a generator as plain loops, which take each item just when Python would."""

import ast
import copy
import inspect
import itertools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from fairgame.engine.translation.lambda_lifting import rename, separate_scopes
from fairgame.engine.translation.patterns import Unmatcher
from fairgame.engine.translation.scopes import UNKNOWN, Resolver, bound_names
from fairgame.engine.translation.source import Uncompilable, definition, designers_function, expression, parsed
from fairgame.engine.translation.unassigned import guard_unassigned

MOST_INLINED = 200  # generators in one function; one that calls itself would go on for ever
# The bodies of generators. A and B are a call's arguments, and each name that starts with v_ is made unique.
GENERATORS: dict[tuple[object, int], str] = {
    (enumerate, 1): "v_n = 0\nfor v_a in A:\n    yield v_n, v_a\n    v_n += 1",
    (enumerate, 2): "v_n = B\nfor v_a in A:\n    yield v_n, v_a\n    v_n += 1",
    (map, 2): "for v_a in B: yield A(v_a)",
    (map, 3): "for v_a, v_b in ZIP(B, C): yield A(v_a, v_b)",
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
STRICT_ZIP = "v_a, v_b = A, B\nassert LEN(v_a) == LEN(v_b)\nfor v_pair in ZIP(v_a, v_b): yield v_pair"


def yielding(node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> list[ast.stmt]:
    """Return the body of a generator that gives a comprehension's items."""
    body = parsed("yield ITEM", node, ITEM=node.elt)
    for loop in reversed(node.generators):
        for condition in reversed(loop.ifs):
            body = parsed("if TEST: BODY", node, TEST=condition, BODY=body)
        body = parsed("for TARGET in ITEMS: BODY", node, TARGET=loop.target, ITEMS=loop.iter, BODY=body)
    return body


def inlined(loop: ast.For, generator: list[ast.stmt], number: int) -> list[ast.stmt]:
    """Return a generator's body with a loop's body in place of each `yield`."""
    broken, over, once = f"_broken{number}", f"_over{number}", f"for _once{number} in (0,): BODY"
    jumps = _Jumps(f"{broken} = {over} = True\nbreak")
    body = jumps.block(loop.body)
    returns = any(isinstance(node, ast.Return) for line in generator for node in ast.walk(line))
    leave = f"if {over}: break" if jumps.breaks or returns else "pass"

    class Splicer(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            if isinstance(node.value, ast.YieldFrom):
                text = f"for _from{number} in ITEMS: yield _from{number}"
                return self.visit(parsed(text, node, ITEMS=node.value.value)[0])
            if not isinstance(node.value, ast.Yield):
                return node
            holes: Any = {"TARGET": loop.target, "BODY": body}
            text = f"TARGET = ITEM\n{once if jumps.found else 'BODY'}\n{leave}"
            return parsed(text, loop, ITEM=node.value.value or ast.Constant(None), **copy.deepcopy(holes))

        def visit_Return(self, node: ast.Return) -> Any:
            return parsed(f"{over} = True\nbreak", node)

        def visit_For(self, node: ast.For | ast.While) -> Any:
            return [self.generic_visit(node), *parsed(leave, node)]

        visit_While = visit_For

    spliced = Splicer().visit(ast.Module(generator, [])).body
    if leave == "pass":
        return [*spliced, *loop.orelse]
    after = parsed(f"if not {broken}: BODY", loop, BODY=loop.orelse) if loop.orelse else []
    return [*parsed(f"{broken} = {over} = False\n{once}", loop, BODY=spliced), *after]


class _Jumps(ast.NodeTransformer):
    """Finds the `break` and `continue` of one loop, and replaces its `break`."""

    def __init__(self, instead: str) -> None:
        self.instead, self.found, self.breaks = instead, False, False

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return self.visit(ast.Module(body, [])).body

    def visit_For(self, node: ast.For | ast.While) -> Any:
        node.orelse = self.block(node.orelse)
        return node

    visit_While = visit_For

    def visit_Continue(self, node: ast.Continue) -> Any:
        self.found = True
        return node

    def visit_Break(self, node: ast.Break) -> Any:
        self.found = self.breaks = True
        return parsed(self.instead, node)


class Iterating(Resolver):
    """Knows which expressions are generators, and what their bodies are."""

    numbers: Iterator[int]
    _inlined = 0

    def is_lazy(self, node: ast.expr) -> bool:
        """Say whether an expression gives its items one by one."""
        if not isinstance(node, ast.Call) or not callable(called := self.static(node.func)):
            return isinstance(node, ast.GeneratorExp)
        if called is enumerate:
            return bool(node.args) and self.is_lazy(node.args[0])
        return inspect.isgeneratorfunction(designers_function(called)) or bool(self._text(called, node))

    def generator(self, node: ast.expr) -> list[ast.stmt]:
        """Return the body of a generator that gives the items of a lazy expression."""
        if not isinstance(node, ast.Call):
            return yielding(node)  # type: ignore[arg-type]
        self._inlined += 1
        if self._inlined > MOST_INLINED:
            raise Uncompilable(self.file, node.lineno, "this generator calls itself; have it return a list")
        called, suffix = self.static(node.func), f"_{next(self.numbers)}_"
        if function := designers_function(called):
            return self._written(function, node, suffix)
        given = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "start")]
        holes = dict(zip("ABCDEFGH", given, strict=False)) | {"ZIP": self.name_for(zip, node)}
        holes |= {"LIST": self.name_for(list, node), "RANGE": self.name_for(range, node)}
        if called is filter and isinstance(given[0], ast.Constant):
            holes["A"] = self.name_for(bool, node)
        text = self._text(called, node).replace("v_", f"_{suffix}")
        return parsed(text, node, LEN=self.name_for(len, node), **holes)

    def _text(self, called: Any, node: ast.Call) -> str:
        count, options = len(node.args), {keyword.arg: keyword.value for keyword in node.keywords}
        if not isinstance(called, type) or any(isinstance(argument, ast.Starred) for argument in node.args):
            return ""
        if called is itertools.product and 0 < count <= 8 and set(options) <= {"repeat"}:
            return _product(count, self._small(options["repeat"]) if options else 1)
        if called in (itertools.combinations, itertools.permutations) and count == 2 and not options:
            return _selections(self._small(node.args[1]), called is itertools.permutations)
        if called is zip:
            return STRICT_ZIP if count == 2 and self.static(options.get("strict", node)) is True else ""
        return GENERATORS.get((called, count + len(options)), "") if set(options) <= {"start"} else ""

    def _small(self, node: ast.expr) -> int:
        value = self.static(node)
        return value if value is not UNKNOWN and isinstance(value, int) and 0 < value <= 8 else 0

    def _written(self, function: FunctionType, call: ast.Call, suffix: str) -> list[ast.stmt]:
        """Return the body of a designer's generator, after lines that give its arguments their values."""
        tree, file = definition(function), function.__code__.co_filename
        named = {str(keyword.arg): keyword.value for keyword in call.keywords}
        try:
            bound = inspect.signature(function).bind(*call.args, **named)
        except TypeError as error:
            raise Uncompilable(self.file, call.lineno, f"the arguments do not fit ({error})") from None
        if tree.args.vararg or tree.args.kwarg or any(isinstance(one, ast.Starred) for one in call.args):
            raise Uncompilable(self.file, call.lineno, "a generator takes *args; name its arguments")
        bound.apply_defaults()
        Unmatcher(file, self.numbers).generic_visit(tree)
        separate_scopes(tree, self.numbers)
        guard_unassigned(tree)
        borrower = Resolver(function, self.game)
        borrower.outside = self.name_for  # type: ignore[method-assign]
        borrower.name_for = self.name_for  # type: ignore[method-assign]
        borrower.visit(tree)
        rename(tree, bound_names(tree), suffix)
        for node in ast.walk(tree) if file != self.file else ():
            ast.copy_location(node, call)
        lines = []
        for name, value in bound.arguments.items():
            given = value if isinstance(value, ast.expr) else self.name_for(value, call)
            lines += parsed(f"{name}{suffix} = VALUE", call, VALUE=given)
        return [*lines, *tree.body]

    def applied(self, function: ast.expr, where: ast.expr) -> tuple[str, ast.expr]:
        """Return a new variable, and an expression for a function of it."""
        name = f"_each{next(self.numbers)}"
        match function:
            case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=own)])):
                return own, function.body
            case ast.Attribute(attr="__getitem__" | "get"):
                return name, expression(f"ITEMS[{name}]", where, ITEMS=function.value)
        return name, expression(f"FUNCTION({name})", where, FUNCTION=function)


def _product(count: int, repeat: int) -> str:
    lines = [f"v_pool{index} = LIST({'ABCDEFGH'[index]})" for index in range(count)]
    places = range(count * repeat)
    lines += [f"{' ' * place}for v_item{place} in v_pool{place % count}:" for place in places]
    items = "".join(f"v_item{place}, " for place in places)
    return "\n".join([*lines, f"{' ' * len(places)}yield {items}"]) if 0 < len(places) <= 8 else ""


def _selections(size: int, ordered: bool) -> str:
    lines = ["v_pool = LIST(A)", "v_size = LEN(v_pool)", "v_range = RANGE"]
    for place in range(size):
        start = f"v_at{place - 1} + 1" if place and not ordered else "0"
        lines.append(f"{' ' * place}for v_at{place} in v_range({start}, v_size):")
        lines += [f"{' ' * place} if v_at{place} == v_at{other}: continue" for other in range(place * ordered)]
    items = "".join(f"v_pool[v_at{place}], " for place in range(size))
    return "\n".join([*lines, f"{' ' * size}yield {items}"]) if size else ""
