"""Static checks of a game's functions, which find a mistake on any line, however rarely that line runs."""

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
from fairgame.engine.translation.deep_trees import room_for_deep_trees
from fairgame.engine.translation.resolver import UNKNOWN, Resolver
from fairgame.engine.translation.scopes import external_values
from fairgame.engine.translation.source import Uncompilable, designers_function, function_tree, nested_code_objects
from fairgame.errors import RuleFileError, at_line, suggest

RANDOM_MODULES = ("random", "_random", "secrets", "numpy.random")
# What to suggest in place of a function of `random` or `np.random`.
RANDOM_ALTERNATIVES = {
    "randint": "table.roll(sides)",
    "integers": "table.roll(sides)",
    "shuffle": "table.shuffle(array)",
    "permutation": "table.shuffle(array)",
    "random": "table.chance(p)",
    "rand": "table.chance(p)",
    "uniform": "table.chance(p)",
}
GLOBAL_WRITE_MESSAGE = "A game cannot change {}, which lives outside it. Make it a field of the state."


class Visited(NamedTuple):
    """What one run of the linter has visited so far."""

    functions: set[object]  # each function, with the parts that its parameters hold
    table_attributes: set[str]


@room_for_deep_trees()
def lint_function(game: Game, function: Any, *parts: str) -> set[str]:
    """Lint a function and all that it calls, and return the attributes of `table` that they use.

    `parts` names what each parameter receives: "state", "view", "rules", "table" or "ask". The first mistake raises
    `RuleFileError`.
    """
    visited = Visited(set(), set())
    _lint(game, function, dict(zip(inspect.signature(function).parameters, parts, strict=False)), visited)
    return visited.table_attributes


def _lint(game: Game, value: object, parts: Mapping[str, str], visited: Visited) -> None:
    """Lint a value if it is a designer's function that has not yet been checked with these `parts`."""
    function = designers_function(value)
    if function is None or (function, *parts.items()) in visited.functions:
        return
    visited.functions.add((function, *parts.items()))
    linter = Linter(function, game, parts, visited)
    try:
        tree = function_tree(function)
    except Uncompilable:  # with no source, only the globals that its bytecode names can be checked
        where = ast.Pass(lineno=function.__code__.co_firstlineno)
        outer = external_values(function)
        for name in {name for code in nested_code_objects(function.__code__) for name in code.co_names} & outer.keys():
            linter.on_external(outer[name], where)
    else:
        rebound = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
        rebound |= {node.arg for body in tree.body for node in ast.walk(body) if isinstance(node, ast.arg)}
        linter.parts = {name: part for name, part in parts.items() if name not in rebound}
        linter.visit(tree)


def _is_random_source(value: object) -> bool:
    """Return whether a value is a module, a generator or a function for random numbers."""
    if isinstance(value, ModuleType):
        return _in_random_module(value.__name__)
    owner = getattr(value, "__self__", value)
    modules = (getattr(value, "__module__", None), type(owner).__module__)
    return isinstance(owner, random.Random) or any(map(_in_random_module, modules))


def _in_random_module(name: object) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in RANDOM_MODULES)


class Linter(Resolver):
    """Walks one function, and raises `RuleFileError` at its first mistake."""

    def __init__(self, function: FunctionType, game: Game, parts: Mapping[str, str], visited: Visited) -> None:
        super().__init__(function, game)
        self.game: Game = game
        self.parts, self.visited = parts, visited

    def refuse(self, node: Any, message: str) -> NoReturn:
        raise RuleFileError(at_line(self.file, node.lineno, message))

    def on_external(self, value: Any, node: Any) -> Any:
        """Reject a source of random numbers, and lint the functions and methods that a global holds."""
        if _is_random_source(value):
            self._refuse_random(node, getattr(value, "__name__", ""))
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        for member in members:
            cls = member if isinstance(member, type) else type(member)
            for function in [member, *(vars(cls).values() if cls.__module__ != "builtins" else ())]:
                _lint(self.game, function, {}, self.visited)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Attribute):
            owner = self.static_value(node.func.value)
            if _is_random_source(owner) or (node.func.attr, getattr(owner, "__name__", "")) == ("urandom", "os"):
                self._refuse_random(node, node.func.attr)
        if function := designers_function(self.static_value(node.func)):
            arguments = [*zip(function.__code__.co_varnames[: function.__code__.co_argcount], node.args, strict=False)]
            arguments += [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
            parts = {name: part for name, argument in arguments if (part := self._part_of(argument))}
            _lint(self.game, function, parts, self.visited)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        """Reject an undefined name. Globals that exist never get here."""
        if node.id not in self.local_names:
            known = [name for name in [*self.local_names, *self.externals] if not name.startswith("_")]
            hint = suggest(node.id, known)
            self.refuse(node, f'The name "{node.id}" is not defined.{hint if "Did" in hint else ""}')
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        name = node.value
        if isinstance(name, ast.Attribute) and name.attr in CALLS.get(self._part_of(name.value) or "", ()):
            self.refuse(node, f"This does nothing without brackets. Write {ast.unparse(name)}().")
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        part = self._part_of(node.value)
        owner = self.static_value(node.value)
        if part == "table" or node.attr == "end_turn":  # the table may be under an alias that is not tracked
            self.visited.table_attributes.add(node.attr)
        if part:
            noun, names = self._attributes_of(part)
            if node.attr not in names:
                self.refuse(node, f'There is no {noun} "{node.attr}".{suggest(node.attr, sorted(names))}')
        elif isinstance(node.value, ast.Attribute) and self._part_of(node.value.value) == "rules":
            self._check_column(node, getattr(self.game.rules, node.value.attr, None))
        elif isinstance(owner, enum.EnumType) and not hasattr(owner, node.attr):
            self.refuse(node, f'{owner.__name__} has no member "{node.attr}".{suggest(node.attr, owner.__members__)}')
        return self._check_store(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._check_store(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        """Reject `s.a, s.b = s.b, s.a` for arrays, where the first copy would overwrite the source of the second."""
        if isinstance(node.value, ast.Tuple) and any(isinstance(item, ast.Attribute) for item in node.value.elts):
            targets = [item for target in node.targets if isinstance(target, ast.Tuple) for item in target.elts]
            for target in targets:
                field = self.game.state.__fields__.get(target.attr) if isinstance(target, ast.Attribute) else None
                if field and field.is_array:
                    self.refuse(node, "Whole arrays cannot change places in one line. Swap their cells in a loop.")
        return self.generic_visit(node)

    def visit_Global(self, node: ast.Global) -> Any:
        self.refuse(node, GLOBAL_WRITE_MESSAGE.format(f'the global "{node.names[0]}"'))

    def visit_Nonlocal(self, node: ast.Nonlocal) -> Any:
        if outer := set(node.names) & set(self.function.__code__.co_freevars):
            self.refuse(node, GLOBAL_WRITE_MESSAGE.format(f'"{outer.pop()}"'))
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> Any:
        for alias in node.names:
            if _in_random_module(f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name):
                self._refuse_random(node, alias.name if isinstance(node, ast.ImportFrom) else "")
        return node

    visit_ImportFrom = visit_Import

    def _check_column(self, node: ast.Attribute, rule: object) -> None:
        """Reject a column that a sheet does not have."""
        try:
            if isinstance(rule, Sheet) and not node.attr.startswith("_"):
                getattr(rule, node.attr)
        except RuleFileError as error:
            self.refuse(node, str(error))

    def _part_of(self, node: ast.expr) -> str | None:
        """Return what an expression holds ("state", "table" and so on) if it is such a parameter, else None."""
        return self.parts.get(node.id) if isinstance(node, ast.Name) else None

    def _attributes_of(self, part: str) -> tuple[str, set[str]]:
        """Return what messages call an attribute of this part, and the attributes that it has."""
        if part in CALLS:
            return f"{part} call", {"seat", *CALLS[part]}
        noun, cls = ("rule", self.game.rules) if part == "rules" else ("field", self.game.state)
        return noun, {name for name in dir(cls) if not name.startswith("__")}

    def _check_store(self, node: ast.Attribute | ast.Subscript) -> Any:
        """Reject an assignment into a global, the rules, a view, `table` or `ask`."""
        root: ast.expr = node
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if not isinstance(node.ctx, ast.Load):
            if self.static_value(root) is not UNKNOWN:
                self.refuse(node, GLOBAL_WRITE_MESSAGE.format(f'the global "{ast.unparse(root)}"'))
            match self._part_of(root):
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
        alternative = RANDOM_ALTERNATIVES.get(name, "table.roll(sides), table.pick(n) or table.draw(counts)")
        if "ask" in self.parts.values():
            alternative = "ask.random(), ask.pick(n) or ask.chance(p)"
        self.refuse(
            node, f"Chance from `random` or `np.random` would break seeds and exact answers. Use {alternative}."
        )
