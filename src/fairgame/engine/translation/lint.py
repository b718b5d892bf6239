"""Finds the mistakes in a game's functions that show without playing: on any line, however rarely it runs."""

import ast
import enum
import inspect
import random
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from fairgame.authoring.game import Game
from fairgame.authoring.sheets import Sheet
from fairgame.engine.runtime.calls import CALLS
from fairgame.engine.translation.scopes import UNKNOWN, Resolver, outer_values
from fairgame.engine.translation.source import Uncompilable, codes, definition, designers_function
from fairgame.errors import RuleFileError, at_line, suggest

RANDOM_MODULES = ("random", "_random", "secrets", "numpy.random")
INSTEAD = {
    "randint": "table.roll(sides)",
    "integers": "table.roll(sides)",
    "shuffle": "table.shuffle(array)",
    "permutation": "table.shuffle(array)",
    "random": "table.chance(p)",
    "rand": "table.chance(p)",
    "uniform": "table.chance(p)",
}
GLOBAL_WRITE = "A game cannot change {}, which lives outside it. Make it a field of the state."


class Seen(NamedTuple):
    """What a survey has met so far."""

    functions: set[object]  # each with what its arguments are
    table_names: set[str]


def survey(game: Game, function: Any, *parts: str) -> set[str]:
    """Check a function and all that it calls, and return the names that they use of `table`.

    `parts` say what its arguments are: state, view, rules, table or ask.
    """
    seen = Seen(set(), set())
    _survey(game, function, dict(zip(inspect.signature(function).parameters, parts, strict=False)), seen)
    return seen.table_names


def _survey(game: Game, value: object, parts: Mapping[str, str], seen: Seen) -> None:
    function = designers_function(value)
    if function is None or (function, *parts.items()) in seen.functions:
        return
    seen.functions.add((function, *parts.items()))
    surveyor = Surveyor(function, game, parts, seen)
    try:
        tree = definition(function)
    except Uncompilable:
        where = ast.Pass(lineno=function.__code__.co_firstlineno)
        outer = outer_values(function)
        for name in {name for code in codes(function.__code__) for name in code.co_names} & outer.keys():
            surveyor.outside(outer[name], where)
    else:
        rebound = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
        rebound |= {node.arg for body in tree.body for node in ast.walk(body) if isinstance(node, ast.arg)}
        surveyor.parts = {name: part for name, part in parts.items() if name not in rebound}
        surveyor.visit(tree)


def is_random(value: object) -> bool:
    """Say whether a value is a source of chance other than the table."""
    if isinstance(value, ModuleType):
        return _in_random_module(value.__name__)
    owner = getattr(value, "__self__", value)
    homes = (getattr(value, "__module__", None), type(owner).__module__)
    return isinstance(owner, random.Random) or any(map(_in_random_module, homes))


def _in_random_module(name: object) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in RANDOM_MODULES)


class Surveyor(Resolver):
    """Raises for the first mistake in one function."""

    def __init__(self, function: FunctionType, game: Game, parts: Mapping[str, str], seen: Seen) -> None:
        super().__init__(function, game)
        self.game: Game = game
        self.parts, self.seen = parts, seen

    def refuse(self, node: Any, message: str) -> NoReturn:
        raise RuleFileError(at_line(self.file, node.lineno, message))

    def outside(self, value: Any, node: Any) -> Any:
        if is_random(value):
            self._refuse_random(node, getattr(value, "__name__", ""))
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        for member in members:
            cls = member if isinstance(member, type) else type(member)
            for function in [member, *(vars(cls).values() if cls.__module__ != "builtins" else ())]:
                _survey(self.game, function, {}, self.seen)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Attribute):
            owner = self.static(node.func.value)
            if is_random(owner) or (node.func.attr, getattr(owner, "__name__", "")) == ("urandom", "os"):
                self._refuse_random(node, node.func.attr)
        if function := designers_function(self.static(node.func)):
            given = [*zip(function.__code__.co_varnames[: function.__code__.co_argcount], node.args, strict=False)]
            given += [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
            parts = {name: part for name, argument in given if (part := self._part(argument))}
            _survey(self.game, function, parts, self.seen)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.own:
            known = [name for name in [*self.own, *self.outer] if not name.startswith("_")]
            hint = suggest(node.id, known)
            self.refuse(node, f'The name "{node.id}" is not defined.{hint if "Did" in hint else ""}')
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        name = node.value
        if isinstance(name, ast.Attribute) and name.attr in CALLS.get(self._part(name.value) or "", ()):
            self.refuse(node, f"This does nothing without brackets. Write {ast.unparse(name)}().")
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        part, owner = self._part(node.value), self.static(node.value)
        if part == "table" or node.attr == "end_turn":  # the table may have come by a way that is not followed
            self.seen.table_names.add(node.attr)
        if part:
            noun, names = self._names(part)
            if node.attr not in names:
                self.refuse(node, f'There is no {noun} "{node.attr}".{suggest(node.attr, sorted(names))}')
        elif isinstance(node.value, ast.Attribute) and self._part(node.value.value) == "rules":
            self._check_column(node, getattr(self.game.rules, node.value.attr, None))
        elif isinstance(owner, enum.EnumType) and not hasattr(owner, node.attr):
            self.refuse(node, f'{owner.__name__} has no member "{node.attr}".{suggest(node.attr, owner.__members__)}')
        return self._check_store(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._check_store(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        for target in node.targets:
            for item in target.elts if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple) else ():
                field = self.game.state.__fields__.get(item.attr) if isinstance(item, ast.Attribute) else None
                if field and field.is_array and any(isinstance(one, ast.Attribute) for one in node.value.elts):  # type: ignore[attr-defined]
                    self.refuse(node, "Whole arrays cannot change places in one line. Swap their cells in a loop.")
        return self.generic_visit(node)

    def visit_Global(self, node: ast.Global) -> Any:
        self.refuse(node, GLOBAL_WRITE.format(f'the global "{node.names[0]}"'))

    def visit_Nonlocal(self, node: ast.Nonlocal) -> Any:
        if outer := set(node.names) & set(self.function.__code__.co_freevars):
            self.refuse(node, GLOBAL_WRITE.format(f'"{outer.pop()}"'))
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> Any:
        for alias in node.names:
            if _in_random_module(f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name):
                self._refuse_random(node, alias.name if isinstance(node, ast.ImportFrom) else "")
        return node

    visit_ImportFrom = visit_Import

    def _check_column(self, node: ast.Attribute, rule: object) -> None:
        try:
            if isinstance(rule, Sheet) and not node.attr.startswith("_"):
                getattr(rule, node.attr)
        except RuleFileError as error:
            self.refuse(node, str(error))

    def _part(self, node: ast.expr) -> str | None:
        return self.parts.get(node.id) if isinstance(node, ast.Name) else None

    def _names(self, part: str) -> tuple[str, set[str]]:
        if part in CALLS:
            return f"{part} call", {"seat", *CALLS[part]}
        cls = self.game.rules if part == "rules" else self.game.state
        return "rule" if part == "rules" else "field", {name for name in dir(cls) if not name.startswith("__")}

    def _check_store(self, node: ast.Attribute | ast.Subscript) -> Any:
        root: ast.expr = node
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if not isinstance(node.ctx, ast.Load):
            if self.static(root) is not UNKNOWN:
                self.refuse(node, GLOBAL_WRITE.format(f'the global "{ast.unparse(root)}"'))
            match self._part(root):
                case "rules":
                    self.refuse(
                        node, "The rules are read-only. To change a value in a game, make it a field of the state."
                    )
                case "view":
                    self.refuse(node, "The state is read-only for a strategy. It can only return its choice.")
                case "table" | "ask":
                    self.refuse(node, "This is read-only. To pass play to a seat, call table.end_turn(seat).")
        return self.generic_visit(node)

    def _refuse_random(self, node: ast.AST, name: str) -> NoReturn:
        instead = INSTEAD.get(name, "table.roll(sides), table.pick(n) or table.draw(counts)")
        if "ask" in self.parts.values():
            instead = "ask.random(), ask.pick(n) or ask.chance(p)"
        self.refuse(node, f"Chance from `random` or `np.random` would break seeds and exact answers. Use {instead}.")
