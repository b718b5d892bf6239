"""Sums a profile by function of the rule file, and names the known cause of each one's cost."""

import ast
import linecache
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fairgame.simulation.profiler import Profile

Cause = Literal["allocation", "sorting", "recursion", "nested_loops"]
MAKERS = {"list", "set", "dict", "copy", "zeros", "ones", "full", "empty", "array", "arange", "zeros_like", "where"}
SORTERS = {"sorted", "sort", "argsort"}
LOOPS = (ast.For, ast.While, ast.GeneratorExp, ast.ListComp, ast.SetComp)
MIN_PART = 0.25  # of a function's time, on the lines of one cause, for that cause to be named


@dataclass(frozen=True)
class HotSpot:
    """A function's share of the time, without the functions that it calls, and its dearest `line`."""

    function: str
    file: str
    line: int
    share: float
    cause: Cause | None


def hot_spots(profile: Profile) -> list[HotSpot]:
    """Return the functions that were sampled, the dearest first."""
    trees = {file: ast.parse("".join(linecache.getlines(file))) for file in {file for file, _ in profile.shares}}
    by_function: dict[tuple[str, ast.FunctionDef | None], dict[int, float]] = defaultdict(dict)
    for (file, line), share in profile.shares.items():
        around = [one for one in ast.walk(trees[file]) if isinstance(one, ast.FunctionDef) and line in _lines(one)]
        by_function[file, around[-1] if around else None][line] = share
    spots = [_hot_spot(file, function, shares) for (file, function), shares in by_function.items()]
    return sorted(spots, key=lambda spot: -spot.share)


def _hot_spot(file: str, function: ast.FunctionDef | None, shares: dict[int, float]) -> HotSpot:
    total = sum(shares.values())
    for cause, lines in _causes(function) if function else ():
        suspects = {line: share for line, share in shares.items() if line in lines}
        if function and sum(suspects.values()) >= MIN_PART * total:
            return HotSpot(function.name, file, max(suspects, key=suspects.__getitem__), total, cause)
    return HotSpot(function.name if function else "lambda", file, max(shares, key=shares.__getitem__), total, None)


def _causes(function: ast.FunctionDef) -> Iterator[tuple[Cause, set[int]]]:
    """Yield each known cause with the lines of a function that have it."""
    nodes = [node for node in ast.walk(function) if isinstance(node, ast.stmt | ast.expr)]
    calls = [(node, _callee(node)) for node in nodes if isinstance(node, ast.Call)]
    displays = [node for node in nodes if isinstance(node, ast.List | ast.ListComp | ast.Set | ast.SetComp)]
    yield "sorting", {node.lineno for node, name in calls if name in SORTERS}
    yield "allocation", {node.lineno for node in (*displays, *(node for node, name in calls if name in MAKERS))}
    if any(name == function.name for _, name in calls):
        yield "recursion", set(_lines(function))
    loops = [node for node in nodes if isinstance(node, LOOPS) and not _is_short(node)]
    inner = [one for outer in loops for one in loops if one is not outer and one in ast.walk(outer)]
    yield "nested_loops", {line for loop in inner for line in _lines(loop)}


def _is_short(loop: ast.AST) -> bool:
    """Say whether a loop is over a few items that are written out."""
    return isinstance(getattr(loop, "iter", None), ast.Tuple)


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _lines(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
