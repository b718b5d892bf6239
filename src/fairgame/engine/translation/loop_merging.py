"""Gives each loop of chance in a translated unit a resume point at its head (see `runtime.resumption`).

The point holds the variables that the loop assigns and may read again, and the cells of the containers that it names.
All else that the step knows follows from the script up to the loop, which stays part of the node.
"""

import ast
import re
from typing import Any

from fairgame.authoring.error_locations import is_user_code
from fairgame.engine.runtime import resumption
from fairgame.engine.translation.ast_templates import parse_expression, parse_statements
from fairgame.engine.translation.liveness import Loop, live_at_loop_heads, names_read
from fairgame.engine.translation.order_analysis import BRANCHING_CALLS
from fairgame.engine.translation.rewriter import translate
from fairgame.engine.translation.scopes import bound_names
from fairgame.engine.translation.unit import LoopSite, Unit

HOOKS: tuple[Any, ...] = (resumption.begin_loop, resumption.at_head, resumption.carry_laps, resumption.carry_frame)
# Each name that starts with v_ is made unique. A `for` loop goes by index, so that it can resume at any lap.
TEMPLATE = """
v_ticket, v_lap, v_done = BEGIN_LOOP(FRAME), 0, False
while True:
    if AT_HEAD(FRAME, v_ticket, SITE, IS_OPEN_ENDED):
        CARRY
        CARRY_FRAME(FRAME)
    if not GOES_ON:
        v_done = True
        break
    TAKE_ITEM
    v_lap += 1
    BODY
if v_done: ORELSE
"""


def add_resume_points(unit: Unit) -> None:
    """Rewrite the loops of the designer's functions that may roll, draw or ask, and list them in `unit.loops`."""
    functions = {name: one for name, one in unit.functions.items() if is_user_code(one.file)}
    tables: dict[str, set[str]] = {name: set() for name in unit.functions}
    while any(
        (
            found := {name: _tables_in(one.tree, unit, tables) - tables[name] for name, one in unit.functions.items()}
        ).values()
    ):
        tables = {name: tables[name] | found[name] for name in tables}
    for function in functions.values():
        _LoopRewriter(unit, function.tree, function.file, tables).generic_visit(function.tree)


def _tables_in(node: ast.AST, unit: Unit, tables: dict[str, set[str]]) -> set[str]:
    """Return the variables through which some code branches. `tables` has those of each function, as far as known."""
    found: list[ast.expr] = []
    for call in ast.walk(node):
        match call:
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in BRANCHING_CALLS:
                found.append(owner)
            case ast.Call(func=ast.Name(id="_shuffle"), args=[owner, *_]):
                found.append(owner)
            case ast.Call(func=ast.Name(id=callee)) if callee in tables:
                parameters = [parameter.arg for parameter in unit.functions[callee].tree.args.args]
                bound = [*zip(parameters, call.args, strict=False), *((one.arg, one.value) for one in call.keywords)]
                found += [argument for parameter, argument in bound if parameter in tables[callee]]
    return {one.id for one in found if isinstance(one, ast.Name)}


class _LoopRewriter(ast.NodeTransformer):
    """Rewrites the loops of one function, the innermost first."""

    def __init__(self, unit: Unit, function: ast.FunctionDef, file: str, tables: dict[str, set[str]]) -> None:
        self.unit, self.file, self.tables = unit, file, tables
        self.live = live_at_loop_heads(function)
        self.locals = bound_names(function)

    def visit_For(self, node: Loop) -> Any:
        repeated = ast.Module([node.target if isinstance(node, ast.For) else node.test, *node.body], [])  # type: ignore[list-item]
        assigned = bound_names(repeated)
        tables = sorted(_tables_in(repeated, self.unit, self.tables) & self.locals - assigned)
        runs_once = isinstance(node, ast.For) and ast.unparse(node.target).startswith("_once")
        if not tables or runs_once:
            return self.generic_visit(node)
        carried = self._carried(repeated, self.live[node])
        site = len(self.unit.loops)
        self.unit.loops.append(LoopSite(self.file, node.lineno, _changed_names(repeated, self.live[node])))
        self.generic_visit(node)
        return self._rewritten(node, site, tables[0], carried)

    visit_While = visit_For

    def _carried(self, repeated: ast.Module, live: frozenset[str]) -> dict[str, str]:
        """Return the variables of a resume point, each with the overload that carries it."""
        augmented = {id(one.target) for one in ast.walk(repeated) if isinstance(one, ast.AugAssign)}
        stores = [one for one in ast.walk(repeated) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]
        assigned, rebound = {one.id for one in stores}, {one.id for one in stores if id(one) not in augmented}
        carried = {}
        for name in sorted((assigned | names_read(repeated)) & live & self.locals):
            if name in rebound or f"_has_{name}" in self.locals:  # the second may hold nothing yet
                carried[name] = "_carry_assigned"
            else:
                carried[name] = "_carry_augmented" if name in assigned else "_carry_read"
        return {name: overload for name, overload in carried.items() if not name.startswith("_laps")}

    def _rewritten(self, node: Loop, site: int, table: str, carried: dict[str, str]) -> list[ast.stmt]:
        prefix = f"_loop{site}_"
        holes: dict[str, Any] = {
            hook.__name__.upper(): parse_expression(translate(self.unit, hook), node) for hook in HOOKS
        }
        holes |= {"FRAME": parse_expression(f"_frame({table})", node), "BODY": node.body}
        holes |= {"SITE": ast.Constant(site), "IS_OPEN_ENDED": ast.Constant(isinstance(node, ast.While))}
        holes["ORELSE"] = node.orelse or parse_statements("pass", node)
        before: list[ast.stmt] = []
        if isinstance(node, ast.While):
            holes |= {"GOES_ON": node.test, "TAKE_ITEM": []}
            lines = [f"{prefix}lap = CARRY_LAPS(FRAME, {prefix}lap)"]
        else:
            sequences: list[str] = []
            item = self._item(node.iter, prefix, sequences, before)
            length = self.unit.constant_name(len)
            holes["GOES_ON"] = parse_expression(
                " and ".join(f"{prefix}lap < {length}({one})" for one in sequences), node
            )
            holes["TAKE_ITEM"] = parse_statements(f"TARGET = {item}", node, TARGET=node.target)
            carried = {f"{prefix}lap": "_carry_assigned", **dict.fromkeys(sequences, "_carry_read"), **carried}
            lines = []
        for name, overload in carried.items():
            call = f"{overload}(FRAME, {name}, {len(self.unit.carried)})"
            lines.append(call if overload == "_carry_read" else f"{name} = {call}")
            self.unit.carried.append(LoopSite(self.file, node.lineno, (_designers_name(name),)))
        holes["CARRY"] = parse_statements("\n".join(lines), node, **holes)
        rewritten = [
            *before,
            *parse_statements(TEMPLATE.replace(" v_", f" {prefix}").replace("\nv_", f"\n{prefix}"), node, **holes),
        ]
        return [ast.fix_missing_locations(line) for line in rewritten]

    def _item(self, items: ast.expr, prefix: str, sequences: list[str], before: list[ast.stmt]) -> str:
        """Return the source of a lap's item. Add the sequences that it indexes, and the statements that name them."""
        match items:
            case ast.Call(func=ast.Name(id=callee), args=[first, *rest], keywords=[]):
                if self.unit.constants.get(callee) is zip:
                    return f"({''.join(self._item(one, prefix, sequences, before) + ', ' for one in items.args)})"
                if self.unit.constants.get(callee) is enumerate:
                    item, start = self._item(first, prefix, sequences, before), f"{prefix}start{len(before)}"
                    before += parse_statements(f"{start} = START", items, START=rest[0] if rest else ast.Constant(0))
                    return f"({start} + {prefix}lap, {item})"
        sequences.append(f"{prefix}items{len(sequences)}")
        before += parse_statements(f"{sequences[-1]} = _alike(ITEMS)", items, ITEMS=items)
        return f"_item({sequences[-1]}, {prefix}lap)"


def _changed_names(repeated: ast.Module, live: frozenset[str]) -> tuple[str, ...]:
    """Return what a loop is seen to change and keep, for a message: its containers, or else its numbers."""
    containers = []
    for node in ast.walk(repeated):
        match node:
            case ast.Subscript(value=owner, ctx=ast.Store()) | ast.Attribute(value=owner, attr="append" | "insert"):
                if names_read(owner) & live:
                    containers.append(ast.unparse(owner).partition("[")[0])
    fields = [
        ast.unparse(one)
        for one in ast.walk(repeated)
        if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store)
    ]
    numbers = [name for name in sorted(bound_names(repeated) & live) if name == "_result" or not name.startswith("_")]
    return tuple(dict.fromkeys(map(_designers_name, containers or [*numbers, *fields])))


def _designers_name(name: str) -> str:
    """Return a variable as a message names it, without what translation has added."""
    if name.startswith("_"):
        return "the result that it builds" if name == "_result" else "what it goes through"
    return f"`{re.sub(r'_[0-9]+_$', '', name)}`"
