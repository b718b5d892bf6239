"""Finds the text that a function was made from."""

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

from fairgame.authoring.blame import SOURCE, is_designers


class Uncompilable(Exception):
    """Sound Python that machine code cannot run. The interpreter takes over."""

    def __init__(self, file: str, line: int, reason: str) -> None:
        super().__init__(reason)
        self.file, self.line, self.reason = file, line, reason


def plain_function(value: object) -> FunctionType | None:
    """Return the Python function behind a value, looking through `functools.cache` and Numba's decorators."""
    if hasattr(type(value), "cache_info"):
        value = inspect.getattr_static(value, "__wrapped__", None)
    if type(value).__module__.startswith("numba."):
        value = getattr(value, "py_func", None)
    return value if isinstance(value, FunctionType) else None


def designers_function(value: object) -> FunctionType | None:
    """Return the function behind a value, if the designer wrote it."""
    function = plain_function(value)
    return function if function and is_designers(function.__code__.co_filename) else None


def definition(function: FunctionType) -> ast.FunctionDef:
    """Return a fresh tree of a function, with no decorators, annotations, defaults or docstring."""
    code = function.__code__
    text = function.__globals__.get(SOURCE)
    if text is None or function.__globals__.get("__file__") != code.co_filename:
        linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if is_designers(code.co_filename) and Path(code.co_filename).is_file() and not _made_from(code, text):
            raise Uncompilable(code.co_filename, code.co_firstlineno, "the file has changed since it was imported")
    found = _definitions(text).get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:
        found = [node for node in found if _is_body_of(code, node)][-1:]
    if len(found) != 1:
        raise Uncompilable(
            code.co_filename,
            code.co_firstlineno,
            "Python did not keep its source; put it in a file or a plain notebook cell",
        )
    node = copy.deepcopy(found[0])
    body: list[ast.stmt] = (
        [ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body
    )
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
        body[0] = ast.copy_location(ast.Pass(), body[0])
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    (bare,) = parsed(f"def {code.co_name.strip('<>')}_(): pass", node)
    assert isinstance(bare, ast.FunctionDef)
    bare.name, bare.args, bare.body = code.co_name, node.args, body
    return bare


def parsed(text: str, where: ast.AST, **holes: ast.AST | list[ast.stmt]) -> list[ast.stmt]:
    """Return statements that stand at the line of `where`. Names in `holes` are filled with those trees."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> object:
            return holes.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> object:
            hole = holes.get(node.value.id) if isinstance(node.value, ast.Name) else None
            return hole if isinstance(hole, list) else self.generic_visit(node)

    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, where)
    return Filler().visit(tree).body


def expression(text: str, where: ast.AST, **holes: ast.AST) -> ast.expr:
    """Return one expression, like `parsed`."""
    (statement,) = parsed(text, where, **holes)
    assert isinstance(statement, ast.Expr)
    return statement.value


def built(node: ast.FunctionDef, file: str, namespace: dict[str, object]) -> FunctionType:
    """Return the function of a tree, with `namespace` as its globals."""
    module = compile(ast.fix_missing_locations(ast.Module([node], [])), file, "exec", dont_inherit=True)
    return FunctionType(next(code for code in module.co_consts if isinstance(code, CodeType)), namespace)


def codes(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from codes(inner)


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def _is_body_of(code: CodeType, node: ast.FunctionDef | ast.Lambda) -> bool:
    """Tell the lambdas of one line apart, by where their instructions stand."""
    if not isinstance(node, ast.Lambda):
        return False
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    spans = [((line, left), (last, right)) for line, last, left, right in code.co_positions() if left or right]
    return bool(spans) and all(start <= first and last <= end for first, last in spans)


def _made_from(code: CodeType, text: str) -> bool:
    try:
        return code in codes(
            compile(text, code.co_filename, "exec", flags=code.co_flags & 0x1000000, dont_inherit=True)
        )
    except SyntaxError:
        return False
