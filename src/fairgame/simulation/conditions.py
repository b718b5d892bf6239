"""Finds a game that meets a condition like `turns > 80 and winner == 1`. The text is parsed, and never run."""

import ast
import functools
import re
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.metrics import Catalogue
from fairgame.authoring.parts import Labels
from fairgame.errors import InputError, suggest
from fairgame.simulation.rows import columns
from fairgame.simulation.runs import Run, chunks, with_interpreter_fallback

OPERATORS: dict[type, Any] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
    ast.USub: np.negative,
}
# A column or a label: in any kind of quotes, or bare like `event.played[ogre].per_game`.
NAME = re.compile(r"`[^`]+`|'[^']+'|\"[^\"]+\"|(?<![\w.])[^\W\d][\w.]*(?:\[[^]]*\][\w.]*)?")
SINGLE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
MAX_LENGTH = 1000  # characters


def find_game(run: Run, where: str, shortest: bool = False) -> int | None:
    """Return the number of a run's first game that meets the condition, or of the shortest such game, or None."""
    return with_interpreter_fallback(lambda: _scan(run, Condition(where, run.match.catalogue), shortest))


def _role_columns(catalogue: Catalogue) -> dict[str, Labels]:
    """Return the labels that each column like `faction.seat1` can hold."""
    roles = zip(catalogue.game.roles, catalogue.role_labels, strict=True)
    seats = range(catalogue.players)
    return {f"{snake_case(role.name)}.seat{seat + 1}": labels for role, labels in roles for seat in seats}


def _scan(run: Run, condition: "Condition", shortest: bool) -> int | None:
    candidates: list[tuple[int, int]] = []  # the turns and the number of each chunk's shortest game
    with closing(chunks(run, None, keep_rows=True)) as played:
        for first, _, rows in played:
            assert rows is not None
            table = columns(run.match, first, rows, scores=True, labels=True)
            found = np.flatnonzero(condition.holds(table))
            if not len(found):
                continue
            if not shortest:
                return first + int(found[0])
            index = int(found[table["turns"][found].argmin()])
            candidates.append((int(table["turns"][index]), first + index))
    return min(candidates)[1] if candidates else None


class Condition:
    """A parsed condition: comparisons of columns and numbers, joined by `and`, `or` and `not`.

    Column names are not Python identifiers, so each is swapped for a placeholder before the text goes to `ast.parse`.
    """

    def __init__(self, text: str, catalogue: Catalogue) -> None:
        self.text = text
        self.catalogue = catalogue
        self.roles = _role_columns(catalogue)
        self.names: dict[str, str] = {}  # by placeholder
        if len(text) > MAX_LENGTH:
            raise self._unreadable()
        source = SINGLE_EQUALS.sub("==", NAME.sub(self._placeholder, text.lower()))
        try:
            self.tree = ast.parse(source.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._unreadable() from None

    def holds(self, table: Mapping[str, Any]) -> Any:
        """Return a mask of the games that meet the condition. `table` is as `rows.columns` makes it."""
        drawn = table["finished"] & (sum(one for name, one in table.items() if name.startswith("win.seat")) == 0)
        scope = {**table, "draw": drawn, "loss": drawn, "unfinished": ~table["finished"], "true": 1, "false": 0}
        with np.errstate(all="ignore"):
            return np.broadcast_to(np.nan_to_num(self._evaluate(self.tree, scope)) != 0, drawn.shape)

    def _placeholder(self, found: re.Match[str]) -> str:
        if found[0] in ("and", "or", "not"):
            return found[0]
        name = found[0].strip("`'\"")
        if name.startswith("event."):
            name = self.catalogue.normalize(name)
        placeholder = f"column{len(self.names)}"
        self.names[placeholder] = name.removesuffix(".per_game")
        return placeholder

    def _unreadable(self) -> InputError:
        return InputError(f'Cannot read the condition "{self.text[:80]}". Write one like "turns > 80 and winner == 1".')

    def _role_column(self, node: ast.expr) -> str | None:
        """Return the column of a role that a node names, if it names one."""
        name = self.names.get(node.id) if isinstance(node, ast.Name) else None
        return name if name in self.roles else None

    def _label_operand(self, node: ast.expr, column: str, scope: Mapping[str, Any]) -> Any:
        """Return one side of a comparison with a role's column: another such column, or one of its labels."""
        if own := self._role_column(node):
            return scope[own]
        text = self.names.get(node.id, "") if isinstance(node, ast.Name) else ast.unparse(node)
        if (label := self.roles[column].index.key_of(text)) not in self.roles[column].keys:
            raise InputError(f'{column} is never "{text}".{suggest(label, self.roles[column].keys)}')
        return label

    def _evaluate(self, node: ast.expr, scope: Mapping[str, Any]) -> Any:
        """Return a node's value for each game. It is always in floats, so that truth values can be added."""
        match node:
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                return float(number)
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]) if (
                column := self._role_column(left) or self._role_column(right)
            ):
                same = self._label_operand(left, column, scope) == self._label_operand(right, column, scope)
                return np.asarray(same == isinstance(op, ast.Eq), float)
            case ast.Name() if column := self._role_column(node):
                raise InputError(f'{column} holds a label. Compare it like "{column} == {self.roles[column].keys[0]}".')
            case ast.Name(id=placeholder) if placeholder in self.names:
                if (name := self.names[placeholder]) not in scope:
                    raise InputError(f'A game has no column "{name}".{suggest(name, scope)}')
                return np.asarray(scope[name], float)
            case ast.Compare() if all(type(op) in OPERATORS for op in node.ops):
                sides = [self._evaluate(side, scope) for side in (node.left, *node.comparators)]
                tests = [OPERATORS[type(op)](a, b) for op, a, b in zip(node.ops, sides, sides[1:], strict=False)]
                return np.asarray(functools.reduce(np.logical_and, tests), float)
            case ast.BoolOp() | ast.BinOp() | ast.UnaryOp() if type(node.op) in OPERATORS:
                children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
                operands = [self._evaluate(child, scope) for child in children]
                operator = OPERATORS[type(node.op)]
                result = functools.reduce(operator, operands) if len(operands) > 1 else operator(operands[0])
                return np.asarray(result, float)
        raise self._unreadable()
