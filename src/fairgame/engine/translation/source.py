"""Converts between function objects and their syntax trees."""

import __future__

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

from fairgame.authoring.error_locations import SOURCE_ATTRIBUTE, is_user_code
from fairgame.concurrency import exclusively
from fairgame.engine.translation.ast_templates import parse_statements


class Uncompilable(Exception):
    """Raised for valid Python that cannot be compiled. The game then runs in the interpreter."""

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
    return function if function and is_user_code(function.__code__.co_filename) else None


def function_tree(function: FunctionType) -> ast.FunctionDef:
    """Return a new syntax tree of a function, without decorators, annotations, defaults or docstring.

    A lambda becomes a `def`. Raise `Uncompilable` if the source is missing or has changed since it was imported.
    """
    code = function.__code__
    text = function.__globals__.get(SOURCE_ATTRIBUTE)
    if text is None or function.__globals__.get("__file__") != code.co_filename:
        linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if is_user_code(code.co_filename) and Path(code.co_filename).is_file() and not _is_compiled_from(code, text):
            raise Uncompilable(code.co_filename, code.co_firstlineno, "the file has changed since it was imported")
    candidates = _index_definitions(text).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:
        candidates = [node for node in candidates if _is_body_of(code, node)][-1:]
    if len(candidates) != 1:
        raise Uncompilable(
            code.co_filename,
            code.co_firstlineno,
            "Python did not keep its source; put it in a file or a plain notebook cell",
        )
    node = copy.deepcopy(candidates[0])
    body: list[ast.stmt] = (
        [ast.copy_location(ast.Return(node.body), node)] if isinstance(node, ast.Lambda) else node.body
    )
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
        body[0] = ast.copy_location(ast.Pass(), body[0])
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    (bare,) = parse_statements(f"def {code.co_name.strip('<>')}_(): pass", node)
    assert isinstance(bare, ast.FunctionDef)
    bare.name, bare.args, bare.body = code.co_name, node.args, body
    return bare


def function_from_tree(node: ast.FunctionDef, file: str, namespace: dict[str, object]) -> FunctionType:
    """Compile a syntax tree to a Python function, with `namespace` as its globals."""
    module = compile(ast.fix_missing_locations(ast.Module([node], [])), file, "exec", dont_inherit=True)
    return FunctionType(next(code for code in module.co_consts if isinstance(code, CodeType)), namespace)


def nested_code_objects(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those nested in it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from nested_code_objects(inner)


@functools.lru_cache(maxsize=64)
def _index_definitions(text: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """Return the functions and lambdas in a source text, by the name and first line that their code objects have."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    try:
        with exclusively(ast.parse):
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
    """Return whether a lambda's body spans all the instructions of `code`. This tells lambdas on one line apart."""
    if not isinstance(node, ast.Lambda):
        return False
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    spans = [((line, left), (last, right)) for line, last, left, right in code.co_positions() if left or right]
    return bool(spans) and all(start <= first and last <= end for first, last in spans)


def _is_compiled_from(code: CodeType, text: str) -> bool:
    """Return whether compiling `text` reproduces a code object."""
    try:
        flags = code.co_flags & __future__.annotations.compiler_flag
        return code in nested_code_objects(compile(text, code.co_filename, "exec", flags=flags, dont_inherit=True))
    except SyntaxError:
        return False
