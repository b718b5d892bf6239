"""Finds a game that meets a condition like `turns > 80 and winner == 1`. The text is parsed, and never run."""

import ast
import functools
import re
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from fairgame.authoring.parts import snake_case
from fairgame.errors import InputError, suggest
from fairgame.players.match import Match
from fairgame.simulation.rows import columns
from fairgame.simulation.runs import Run, chunks, retrying

OPERATORS: dict[type, Any] = {
    **{ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater},
    **{ast.GtE: np.greater_equal, ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide},
    **{ast.And: np.logical_and, ast.Or: np.logical_or, ast.Not: np.logical_not, ast.USub: np.negative},
}
NAME = re.compile(r"`[^`]+`|'[^']+'|\"[^\"]+\"|(?<![\w.])[^\W\d][\w.]*(?:\[[^]]*\][\w.]*)?")
LONGEST = 1000


def find_game(run: Run, where: str, shortest: bool = False) -> int | None:
    """Return the first game of a run that meets the condition, or the one with the fewest turns."""
    return retrying(lambda: _search(run, Condition(where, _role_columns(run.match)), shortest))


def _role_columns(match: Match) -> dict[str, tuple[str, ...]]:
    roles = zip(match.game.roles, match.catalogue.role_labels, strict=True)
    return {
        f"{snake_case(role.name)}.seat{seat + 1}": labels.keys for role, labels in roles for seat in range(match.seats)
    }


def _search(run: Run, condition: "Condition", shortest: bool) -> int | None:
    best: tuple[int, int] | None = None
    with closing(chunks(run, None, keep_rows=True)) as played:
        for first, _, rows in played:
            assert rows is not None
            table = columns(run.match, first, rows, scores=True, labels=True)
            found = np.flatnonzero(condition.holds(table))
            if len(found) and not shortest:
                return first + int(found[0])
            if len(found):
                least = int(found[table["turns"][found].argmin()])
                best = min(filter(None, [best, (int(table["turns"][least]), first + least)]))
    return best[1] if best else None


class Condition:
    """Comparisons of columns and numbers, joined by `and`, `or` and `not`. `roles` has the labels of text columns."""

    def __init__(self, text: str, roles: Mapping[str, tuple[str, ...]] | None = None) -> None:
        self.text, self.names, self.roles = text, dict[str, str](), roles or {}
        plain = re.sub(r"(?<![<>=!])=(?!=)", "==", NAME.sub(self._stand_in, text[: LONGEST + 1].lower()))
        try:
            self.tree = ast.parse(plain.strip() if len(text) <= LONGEST else "", mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._unreadable() from None

    def holds(self, table: Mapping[str, Any]) -> Any:
        drawn = table["finished"] & (sum(one for name, one in table.items() if name.startswith("win.seat")) == 0)
        known = {**table, "draw": drawn, "loss": drawn, "unfinished": ~table["finished"], "true": 1, "false": 0}
        with np.errstate(all="ignore"):
            return np.broadcast_to(np.nan_to_num(self._value(self.tree, known)) != 0, drawn.shape)

    def _stand_in(self, found: re.Match[str]) -> str:
        if found[0] in ("and", "or", "not"):
            return found[0]
        name = re.sub(r"\[(.*)\]", lambda label: f"[{snake_case(label[1])}]", found[0].strip("`'\""))
        self.names[short := f"column{len(self.names)}"] = name.removesuffix(".per_game")
        return short

    def _unreadable(self) -> InputError:
        return InputError(f'Cannot read the condition "{self.text[:80]}". Write one like "turns > 80 and winner == 1".')

    def _role(self, node: ast.expr) -> str | None:
        name = self.names.get(node.id) if isinstance(node, ast.Name) else None
        return name if name in self.roles else None

    def _labels(self, node: ast.expr, column: str, known: Mapping[str, Any]) -> Any:
        """Return one side of a comparison with a role's column: another such column, or one of its labels."""
        if own := self._role(node):
            return known[own]
        text = self.names.get(node.id, "") if isinstance(node, ast.Name) else ast.unparse(node)
        if (label := snake_case(text)) not in self.roles[column]:
            raise InputError(f'{column} is never "{text}".{suggest(label, self.roles[column])}')
        return label

    def _value(self, node: ast.expr, known: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                return float(number)
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]) if (
                column := self._role(left) or self._role(right)
            ):
                same = self._labels(left, column, known) == self._labels(right, column, known)
                return (same == isinstance(op, ast.Eq)) * 1.0
            case ast.Name() if column := self._role(node):
                raise InputError(f'{column} holds a label. Compare it like "{column} == {self.roles[column][0]}".')
            case ast.Name(id=short) if short in self.names:
                if (name := self.names[short]) not in known:
                    raise InputError(f'A game has no column "{name}".{suggest(name, known)}')
                return np.asarray(known[name], float)
            case ast.Compare() if all(type(op) in OPERATORS for op in node.ops):
                sides = [self._value(side, known) for side in (node.left, *node.comparators)]
                tests = [OPERATORS[type(op)](a, b) for op, a, b in zip(node.ops, sides, sides[1:], strict=False)]
                return functools.reduce(np.logical_and, tests) * 1.0
            case ast.BoolOp() | ast.BinOp() | ast.UnaryOp() if type(node.op) in OPERATORS:
                parts = [self._value(part, known) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
                operator = OPERATORS[type(node.op)]
                return (functools.reduce(operator, parts) if len(parts) > 1 else operator(parts[0])) * 1.0
        raise self._unreadable()
