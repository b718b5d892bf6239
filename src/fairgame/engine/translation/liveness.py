"""Liveness analysis: finds the variables that may yet be read when control is at the head of each loop."""

import ast

from fairgame.engine.translation.scopes import SCOPES

Live = frozenset[str]
Loop = ast.For | ast.While


def live_at_loop_heads(function: ast.FunctionDef) -> dict[Loop, Live]:
    """Return the live variables of each loop, before its test or its next item."""
    analysis = _Liveness()
    analysis.block(function.body, Live())
    return analysis.at_head


def names_read(node: ast.AST) -> Live:
    return Live(one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load))


def _before(node: ast.AST, live: Live) -> Live:
    """Return what is live before an expression or a target, given what is live after it."""
    match node:
        case ast.Name():
            return live | {node.id} if isinstance(node.ctx, ast.Load) else live - {node.id}
        case ast.NamedExpr():
            return _before(node.value, live - {node.target.id})
        case ast.IfExp():
            return _before(node.test, _before(node.body, live) | _before(node.orelse, live))
        case ast.BoolOp(values=[first, *rest]) | ast.Compare(left=first, comparators=[_, _, *_] as rest):
            onward = live
            for part in reversed(rest):  # each may be the last that is evaluated
                onward = live | _before(part, onward)
            return _before(first, onward)
    if isinstance(node, SCOPES):
        return live | names_read(node)
    for child in reversed(list(ast.iter_child_nodes(node))):
        live = _before(child, live)
    return live


class _Liveness:
    """A backward data-flow analysis over structured statements."""

    def __init__(self) -> None:
        self.at_head: dict[Loop, Live] = {}
        self.jumps: list[tuple[Live, Live]] = []  # for each enclosing loop: what is live at `break` and at `continue`

    def block(self, body: list[ast.stmt], live: Live) -> Live:
        for statement in reversed(body):
            live = self.statement(statement, live)
        return live

    def statement(self, node: ast.stmt, live: Live) -> Live:
        match node:
            case ast.If():
                return _before(node.test, self.block(node.body, live) | self.block(node.orelse, live))
            case ast.For() | ast.While():
                return self.loop(node, live)
            case ast.Break() | ast.Continue():
                return self.jumps[-1][isinstance(node, ast.Continue)]
            case ast.Return() | ast.Raise():
                return _before(node, Live())
            case ast.Assign():
                for target in reversed(node.targets):
                    live = _before(target, live)
                return _before(node.value, live)
            case ast.AnnAssign():
                return _before(node.value, _before(node.target, live)) if node.value else live
            case ast.AugAssign():
                changed = {one.id for one in ast.walk(node.target) if isinstance(one, ast.Name)}
                return _before(node.value, live) | changed
        return _before(node, live)

    def loop(self, node: Loop, after: Live) -> Live:
        leaving = self.block(node.orelse, after)
        if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value:
            leaving = Live()
        head = self.at_head.get(node, Live())
        while True:
            self.jumps.append((after, head))
            body = self.block(node.body, head)
            self.jumps.pop()
            if isinstance(node, ast.For):
                found = _before(node.target, body) | leaving
            else:
                found = _before(node.test, body | leaving)
            if found <= head:
                break
            head |= found
        self.at_head[node] = head
        return _before(node.iter, head) if isinstance(node, ast.For) else head
