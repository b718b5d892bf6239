"""Compiles a unit's functions for the types that they are called with, and links them into one LLVM module."""

import inspect
import re
import traceback
import warnings
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import binding
from numba import from_dtype, types
from numba.core import cgutils, errors
from numba.core.compiler_lock import global_compiler_lock

from fairgame.authoring.blame import is_designers
from fairgame.engine import status
from fairgame.engine.compiler.allocator import with_own_heap
from fairgame.engine.compiler.calls import declared_types
from fairgame.engine.compiler.constants import constant_type
from fairgame.engine.compiler.kinds import FRAME, NUMBERS, Callee, Target, Typed, Value
from fairgame.engine.compiler.pipeline import Lowered, lower_function
from fairgame.engine.compiler.primitives import PRIMITIVES, supplied_names
from fairgame.engine.compiler.struct_args import Bundle
from fairgame.engine.layout import Schema
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.translation.constants import Frozen, Name, Rows, is_flat
from fairgame.engine.translation.rewriting import translate
from fairgame.engine.translation.source import Uncompilable, built
from fairgame.engine.translation.unit import Translated, Unit


def compile_unit(unit: Unit, schema: Schema, signatures: Mapping[str, Any]) -> Any:
    """Return the LLVM module of a unit. A signature is a runtime function, or the kinds of a call's arguments."""
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        compiler = Compiler(unit, schema)
        exported = {}
        for symbol, name in unit.exports.items():
            given = signatures.get(symbol, (Frame,))
            arguments, result = declared_types(given) if callable(given) else (tuple(map(_type_of, given)), None)
            lowered = compiler.functions[name].instance(arguments, result)
            assert result in (None, lowered.result)
            exported[lowered.symbol] = symbol
        module = _linked(list(compiler.instances.values()), unit)
        for own, symbol in exported.items():
            module.get_function(own).name = symbol
        return module


class Compiler:
    """The functions of one unit, and each instance of them so far."""

    def __init__(self, unit: Unit, schema: Schema) -> None:
        self.unit, self.namespace = unit, supplied_names(schema, self.supporting)
        self.functions: dict[str, Function] = {}
        self.instances: dict[tuple[Function, Any], Lowered] = {}
        self._take_in()

    def supporting(self, function: FunctionType) -> "Function":
        name = translate(self.unit, function)
        self._take_in()
        return self.functions[name]

    def _take_in(self) -> None:
        for name in self.unit.constants.keys() - self.namespace.keys():
            self.namespace[name] = _held(self.unit.constants[name])
        for name in self.unit.functions.keys() - self.functions.keys():
            self.functions[name] = Function(self, self.unit.functions[name])
            self.namespace[name] = Typed(Callee(self.functions[name], name.rpartition("__")[0]))


class Function(Target):
    """A translated function, compiled once for each list of argument types."""

    def __init__(self, compiler: Compiler, source: Translated) -> None:
        self.compiler, self.source, self.trusted = compiler, source, source.trusted
        self.function = built(source.tree, source.file, compiler.namespace)
        self.signature = inspect.signature(self.function)
        self.guessed: set[Any] = set()

    def status(self, guard: status.Guard, line: int) -> int:
        file = self.source.file
        return status.pack(guard, self.compiler.unit.files.index(file), line) if is_designers(file) else guard

    def returns(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        try:
            arguments = self.signature.bind(*given, **named).args
        except TypeError:
            return None
        return self.instance(arguments).result if all(kind.is_precise() for kind in arguments) else None

    def emit(self, lower: Any, given: list[Value], named: dict[str, Value]) -> Any:
        arguments, values = zip(*self.signature.bind(*given, **named).args, strict=True) if given or named else ((), ())
        lowered = self.instance(arguments)
        return lower.call_symbol(lowered.symbol, arguments, lowered.result, list(values))

    def instance(self, arguments: tuple[Any, ...], result: Any = None) -> Lowered:
        """Compile for these types. A call of itself gets a guess of the result's type, until the guess holds."""
        instances, key = self.compiler.instances, (self, arguments)
        if key in instances:
            if not instances[key].modules:
                self.guessed.add(arguments)
            return instances[key]
        known, failure = len(instances), None
        guesses = [types.int64, types.boolean, types.none, types.float64, types.UniTuple(types.int64, 2)]
        for guess in guesses:
            lowered = instances[key] = Lowered(self, f"{self.source.tree.name}.{known}", guess)
            try:
                self._lower(arguments, result, lowered)
                if arguments not in self.guessed or lowered.result == guess:
                    return lowered
                if lowered.result not in guesses and len(guesses) < 8:
                    guesses.append(lowered.result)
            except Uncompilable as error:
                failure = failure or error
                if arguments not in self.guessed:
                    raise
            for stale in list(instances)[known:]:
                del instances[stale]
        raise failure or Uncompilable(self.source.file, self.source.tree.lineno, "it returns values of several kinds")

    def _lower(self, arguments: tuple[Any, ...], result: Any, lowered: Lowered) -> None:
        try:
            lower_function(self.function, arguments, result, lowered, self.trusted)
        except Uncompilable as error:
            if is_designers(error.file) or not is_designers(self.source.file):
                raise
            raise Uncompilable(self.source.file, self._line_of(error), error.reason) from error
        except Exception as error:  # Numba refuses code with many kinds of exception
            if self.trusted:
                raise
            raise Uncompilable(self.source.file, self._line_of(error), _reason(error)) from error

    def _line_of(self, error: Exception) -> int:
        place = getattr(error, "loc", None)
        if place is not None and place.filename == self.source.file:
            return int(place.line)
        # Else it is where the innermost of Numba's steps was, be that a constraint on types or the lowering.
        for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
            place = inspect.getattr_static(frame.f_locals.get("self"), "loc", None)
            if getattr(place, "filename", None) == self.source.file and place is not None:
                return int(place.line)
        named = re.search(re.escape(self.source.file) + r" \((\d+)\)", str(error))
        return int(named[1]) if named else self.source.tree.lineno


def _reason(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    in_a_set = bool(frames) and isinstance(frames[-1].f_locals.get("self"), types.Set)
    if in_a_set or re.search(r"(list\.append|set\.add) for \w+\((Uni)?[Tt]uple|unify.*Tuple.* and .*Tuple", text):
        return (
            "the tuples in one list, set or variable must be written out and of one length; pad the short ones, as in"
            " (a, 0)"
        )
    if "unify" in text:
        return "a variable or a result holds values of different kinds; keep each to one kind"
    if re.search(r">>> [gs]etitem\((\w+ )?\w+\(.*?\)\S*, float64", text):
        return "an index can be a float, as a variable that starts as infinity is; put int() round it"
    if "undefined" in text or "imprecise" in text:
        return "an empty list or set does not show what it will hold; start it with an item, or use an array"
    call = " " + lines[1].lstrip("> ") if len(lines) > 1 and lines[1].startswith(">>>") else ""
    said = re.sub(r"Function\(<.*?(\w+)'?( at \w+)?>\)", r"\1", lines[0]) + call if lines else type(error).__name__
    return f"Numba cannot compile it ({said[:160]}); use numbers, arrays and plain loops"


def _held(value: Any) -> Any:
    if isinstance(value, Frozen | Rows | Name) or (isinstance(value, tuple) and not is_flat(value)):
        return Typed(constant_type(value), value)
    return Typed(Callee(PRIMITIVES[value.__name__], value.__name__)) if hasattr(value, "is_primitive") else value


def _type_of(kind: Any) -> Any:
    """Return the type of an argument as `kernels.kind_of` describes it."""
    if not isinstance(kind, tuple):
        return FRAME if kind is Frame else NUMBERS[kind]
    if isinstance(kind[0], np.dtype):
        return types.Array(from_dtype(kind[0]), kind[1], "C")
    return Bundle(dict(zip(kind[0]._fields, map(_type_of, kind[1:]), strict=True)))


def _linked(instances: list[Lowered], unit: Unit) -> Any:
    modules = [
        binding.parse_assembly(cgutils.normalize_ir_text(str(module))) for one in instances for module in one.modules
    ]
    whole = modules[0]
    for module in modules[1:]:
        whole.link_in(module)
    libraries = {id(library): library for one in instances for library in one.libraries}
    shared = [library._get_module_for_linking() for library in libraries.values()]
    if any(one.name.startswith("numba.dynamic.globals") for module in shared for one in module.global_variables):
        raise Uncompilable(unit.files[0], 0, "it uses a value that lives at an address of this process")
    return with_own_heap(whole, shared)
