"""Compiles a batch of programs, and compares what each does with what it does in CPython.

The programs of a batch share one unit, so the functions that they call are compiled once. Each is lowered and exported
by itself, so one that cannot be compiled, or that differs, is known without a search. Machine code is called directly:
the check before a run has no chance to hide a difference.
"""

import functools
from enum import Enum
from typing import NamedTuple

import numpy as np
from llvmlite import binding
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock

import fairgame as fg
import kit
from fairgame.engine.compiler import unit_compiler
from fairgame.engine.compiler.assembly import filled_in
from fairgame.engine.compiler.unit_linker import link_unit
from fairgame.engine.kernels import call_at
from fairgame.engine.layout import Schema
from fairgame.engine.linking import LoadedCode, optimise_and_emit, unresolved
from fairgame.engine.runtime.primitives import StatusError
from fairgame.engine.translation.recursion_limit import limit_recursion
from fairgame.engine.translation.rewriter import translate
from fairgame.engine.translation.source import Uncompilable
from fairgame.engine.translation.unit import Unit
from fairgame.errors import RuleFileError
from fairgame.simulation.runner import Runner
from fuzz import reference

ARGUMENT_TYPES = (types.int64, types.int64, types.float64[::1])
NEGATIVE_INDEX = "A negative index is an error here"  # refused on purpose, although CPython has a result
GAME = f"""

class Rules(fg.Rules):
    players: int = fg.rule(1)


class State(fg.State):
    pass


game = fg.Game("Generated", Rules, State)
LOG = game.event("log", labels=range({reference.LOG_SIZE}))
INPUTS = {reference.INPUTS}


@game.step
def step(s, rules, table):
    case = table.pick(len(INPUTS))
    table.note(LOG, case, label={reference.LOG_SIZE - 1})
    log = np.zeros({reference.LOG_SIZE})
    program0(INPUTS[case][0], INPUTS[case][1], log)
    for place in range(int(log[0]) + 1):
        table.note(LOG, log[place], label=place)
    table.end()
"""


class Verdict(Enum):
    COMPILED = "compiled"  # machine code gave CPython's result, wherever there is one
    GUARDED = "compiled, with some inputs left to the interpreter"
    INTERPRETED = "interpreted"
    REFUSED = "refused with a line"
    WRONG = "wrong"


class Outcome(NamedTuple):
    body: str
    verdict: Verdict
    detail: str = ""


def compare(bodies):
    """Yield the outcome of each program. If machine code crashes, the culprit is the first that has none yet."""
    for body, function in zip(bodies, _compile(bodies), strict=True):
        yield _outcome(body, function)


def _rule_file(bodies):
    programs = "".join(reference.definition(f"program{n}", body) for n, body in enumerate(bodies))
    return kit.written(reference.PRELUDE + programs + GAME)


def _compile(bodies):
    """Return, for each program, a function that calls its machine code, or else the reason that it has none."""
    game = fg.load(_rule_file(bodies))
    unit = Unit(game)
    names, symbols, obstacles = {}, {}, {}
    for n in range(len(bodies)):
        function = game.functions["step"].__globals__[f"program{n}"]
        try:
            translate(Unit(game), function)  # a refusal would leave the shared unit half written
            names[n] = translate(unit, function)
        except Uncompilable as obstacle:
            obstacles[n] = obstacle
    if not names:
        return list(obstacles.values())
    unit.exports = {f"game.program{n}": name for n, name in names.items()}
    limit_recursion(unit)
    with global_compiler_lock:
        compiler = unit_compiler.UnitCompiler(unit, Schema())
        for n, name in names.items():
            try:
                symbols[n] = _lower(compiler, name)
            except Uncompilable as obstacle:
                obstacles[n] = obstacle
        if symbols:
            module = link_unit(unit, compiler.finish(symbols.values()))
            code = optimise_and_emit(module, symbols.values(), level=1)
            assert not unresolved(code)
            loaded = LoadedCode([code])

    def call(n, *arguments):
        call_at(loaded.address(symbols[n]), None, *arguments)

    return [obstacles.get(n) or functools.partial(call, n) for n in range(len(bodies))]


def _lower(compiler, name):
    """Lower a program and return its symbol, or raise `Uncompilable` and leave the compiler as it was."""
    before = len(compiler.instances)
    try:
        symbol = compiler.functions[name].instance(ARGUMENT_TYPES).symbol
        for instance in list(compiler.instances.values())[before:]:
            for module in instance.modules:
                binding.parse_assembly(cgutils.normalize_ir_text(filled_in(str(module), lambda *_: 0)))
    except (Uncompilable, RuntimeError) as error:  # with the second, LLVM rejects what Numba wrote
        while len(compiler.instances) > before:
            compiler.instances.popitem()
        raise Uncompilable("", 0, getattr(error, "reason", str(error))) from error
    return symbol


def _outcome(body, function):
    expected = reference.logs(body)
    if isinstance(function, Uncompilable):
        return _interpreted(body, expected, Outcome(body, Verdict.INTERPRETED, function.reason))
    found = [reference.logged(functools.partial(function, x, y), StatusError) for x, y in reference.INPUTS]
    for case, log in enumerate(found):
        if log is not None and log != expected[case]:
            return _wrong(body, "machine code", case, log, expected[case])
    if found == expected:
        return Outcome(body, Verdict.COMPILED)
    return _interpreted(body, expected, Outcome(body, Verdict.GUARDED))


def _interpreted(body, expected, if_right):
    """Play a program in the interpreter, on every input. Return `if_right` if it does there what it does in CPython."""
    try:
        match = kit.match(_rule_file([body]), interpret=True)
        runner = Runner(match, 0)
    except RuleFileError as error:
        return Outcome(body, Verdict.REFUSED if ", line " in str(error) else Verdict.WRONG, str(error))

    def play(game, log):
        runner.rows(game, 1)
        log[:] = np.asarray(runner.frame.sums)[1 : reference.LOG_SIZE + 1]

    for case, game in _games_by_case().items():
        try:
            log = reference.logged(functools.partial(play, game), ())
        except RuleFileError as error:
            log = None
            if expected[case] is not None and all(words in str(error) for words in (NEGATIVE_INDEX, ", line ")):
                if_right = Outcome(body, Verdict.REFUSED, NEGATIVE_INDEX)
                continue
        if log != expected[case]:
            return _wrong(body, "the interpreter", case, log, expected[case])
    return if_right


@functools.cache
def _games_by_case():
    """Return, for each input, the number of a game that picks it."""
    runner = Runner(kit.match(_rule_file(["pass"]), interpret=True), 0)
    games = {}
    for game in range(10 * len(reference.INPUTS)):
        runner.rows(game, 1)
        games.setdefault(int(runner.frame.sums[reference.LOG_SIZE]), game)
    assert len(games) == len(reference.INPUTS)
    return games


def _wrong(body, who, case, found, expected):
    found, expected = ("an error" if log is None else log for log in (found, expected))
    detail = f"With x, y = {reference.INPUTS[case]}, {who} gives\n  {found}\nand CPython gives\n  {expected}"
    return Outcome(body, Verdict.WRONG, detail)
