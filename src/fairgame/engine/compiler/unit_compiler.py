"""Compiles a unit's functions for the types that they are called with, and links them into one LLVM module."""

import hashlib
import inspect
import re
import traceback
import warnings
from collections.abc import Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils, errors
from numba.core.compiler_lock import global_compiler_lock

from fairgame.authoring.error_locations import is_user_code
from fairgame.concurrency import cached_property, exclusively, yielding_often
from fairgame.engine.cache import load_bytes, store_bytes
from fairgame.engine.compiler.assembly import Assembly, assemblies_of, blank, closure, describe, packed, unpacked
from fairgame.engine.compiler.constant_data import constant_type
from fairgame.engine.compiler.intrinsics import INTRINSICS, intrinsic_globals
from fairgame.engine.compiler.numba_types import FRAME, SCALAR_TYPES, CalleeType, CallTarget, TypedGlobal, TypedValue
from fairgame.engine.compiler.pipeline import LoweredFunction, lower_function
from fairgame.engine.compiler.struct_args import StructType
from fairgame.engine.compiler.table_calls import declared_types
from fairgame.engine.compiler.typing_memo import remembering_call_types
from fairgame.engine.compiler.unit_linker import link_unit
from fairgame.engine.layout import Schema
from fairgame.engine.linking import marks_symbol
from fairgame.engine.runtime.frame import Frame
from fairgame.engine.translation.constant_values import ConstantArray, ConstantSequence, HashedName, is_number_sequence
from fairgame.engine.translation.rewriter import translate
from fairgame.engine.translation.source import Uncompilable, function_from_tree
from fairgame.engine.translation.unit import TranslatedFunction, Unit

MAX_RESULT_GUESSES = 8  # at the result type of a recursive function

_own_assemblies: dict[str, Assembly] = {}  # of the runtime and the kernels, which share many functions


def compile_unit(unit: Unit, schema: Schema, signatures: Mapping[str, Any]) -> Any:
    """Return the LLVM module of a unit.

    `signatures` has, for an exported symbol, an annotated runtime function or the `describe_type` of each argument. Any
    other export takes just a frame.
    """
    with (
        global_compiler_lock,
        exclusively(warnings),
        warnings.catch_warnings(),
        remembering_call_types(),
        yielding_often(),
    ):
        warnings.simplefilter("ignore", errors.NumbaWarning)
        compiler = UnitCompiler(unit, schema)
        exported = {}
        for symbol, name in unit.exports.items():
            signature = signatures.get(symbol, (Frame,))
            if callable(signature):
                arg_types, result_type = declared_types(signature)
            else:
                arg_types, result_type = tuple(map(_numba_type, signature)), None
            lowered = compiler.functions[name].instance(arg_types, result_type)
            assert result_type in (None, lowered.result)
            exported[lowered.symbol] = symbol
        module = link_unit(unit, compiler.finish(exported))
        for internal_symbol, symbol in exported.items():
            module.get_function(internal_symbol).name = symbol
        return module


class UnitCompiler:
    """Holds the functions of one unit, and every instance of them that has been lowered so far."""

    def __init__(self, unit: Unit, schema: Schema) -> None:
        self.unit = unit
        self.marks = marks_symbol(next(iter(unit.exports))) if unit.game else ""
        self.context = f"{schema} {self.marks} {unit.has_flags} {unit.profiled}"  # all else that lowering depends on
        self._pack = unit.game and f"functions of {unit.game.name} {self.marks} {unit.merges} {unit.profiled}"
        stored = self._pack and load_bytes(self._pack)
        self.earlier = unpacked(stored) if stored else {} if unit.game else _own_assemblies
        self.namespace = intrinsic_globals(schema, self.support_function)
        self.functions: dict[str, UnitFunction] = {}
        self.instances: dict[tuple[UnitFunction, Any], LoweredFunction] = {}
        self._update_namespace()

    def support_function(self, function: FunctionType) -> "UnitFunction":
        """Add a support function to the unit, and return it."""
        name = translate(self.unit, function)
        self._update_namespace()
        return self.functions[name]

    def finish(self, symbols: Iterable[str]) -> dict[str, Assembly]:
        """Return the assemblies that some symbols need, and keep them for the next compilation."""
        assemblies = dict(self.earlier)
        for instance in self.instances.values():
            if instance.modules:
                assemblies |= assemblies_of(instance)
        needed = closure(symbols, assemblies)
        if any(function.recursive_for for function in self.functions.values()):
            return needed  # a guessed result type holds only among the functions that were lowered with it
        if self._pack:
            store_bytes(self._pack, packed(needed))
        else:
            _own_assemblies.update(needed)
        return needed

    def _update_namespace(self) -> None:
        """Add the unit's new constants and functions to the globals that compiled code sees."""
        for name in self.unit.constants.keys() - self.namespace.keys():
            self.namespace[name] = _as_global(self.unit.constants[name])
        for name in self.unit.functions.keys() - self.functions.keys():
            self.functions[name] = UnitFunction(self, self.unit.functions[name])
            self.namespace[name] = TypedGlobal(CalleeType(self.functions[name], name.rpartition("__")[0]))


class UnitFunction(CallTarget):
    """A translated function, compiled once for each tuple of argument types."""

    def __init__(self, compiler: UnitCompiler, source: TranslatedFunction) -> None:
        self.compiler = compiler
        self.source = source
        self.trusted = source.trusted  # fairgame's own code, which needs no guards
        self.marks = "" if source.trusted else compiler.marks
        self.profiled = compiler.unit.profiled and is_user_code(source.file)
        self.is_entry_point = source.tree.name in compiler.unit.exports.values()
        self.recursive_for: set[Any] = set()  # the argument types with which it turned out to be recursive

    @cached_property
    def function(self) -> Any:
        return function_from_tree(self.source.tree, self.source.file, self.compiler.namespace)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def fingerprint(self) -> str:
        return self.compiler.unit.fingerprint_of(self.source.tree.name)

    def status(self, guard: int, line: int) -> Any:
        """Return the LLVM status for a guard on a line of this function. Only the designer's files get a location."""
        if not is_user_code(self.source.file):
            return cgutils.int32_t(int(guard))
        return blank(32, "status", int(guard), line - self.source.tree.lineno)

    def result_type(self, arg_types: Sequence[Any], kwarg_types: dict[str, Any]) -> Any:
        try:
            bound = self.signature.bind(*arg_types, **kwarg_types).args
        except TypeError:
            return None
        return self.instance(bound).result if all(ty.is_precise() for ty in bound) else None

    def emit(self, lower: Any, args: list[TypedValue], kwargs: dict[str, TypedValue]) -> Any:
        arg_types, values = zip(*self.signature.bind(*args, **kwargs).args, strict=True) if args or kwargs else ((), ())
        lowered = self.instance(arg_types)
        lower.library.callees[lowered.symbol] = None
        return lower.call_symbol(lowered.symbol, arg_types, lowered.result, list(values))

    def instance(self, arg_types: tuple[Any, ...], result_type: Any = None) -> LoweredFunction:
        """Return the function lowered for these argument types.

        A recursive call needs the result type before it is inferred. So that is guessed, and the function is lowered
        again with another guess until the guess and the inferred type agree.
        """
        instances = self.compiler.instances
        key = (self, arg_types)
        if key in instances:
            if not instances[key].is_done:  # it is still being lowered, so this call is recursive
                self.recursive_for.add(arg_types)
            return instances[key]
        described = f"{self.fingerprint} {describe((arg_types, result_type))} {self.compiler.context}"
        symbol = f"{self.source.tree.name}.{hashlib.sha256(described.encode()).hexdigest()[:24]}"
        if (earlier := self.compiler.earlier.get(symbol)) and earlier.result_type is not None:
            instances[key] = LoweredFunction(self, symbol, earlier.result_type, is_done=True)
            return instances[key]
        instances_before = len(instances)
        failure = None
        guesses = [types.int64, types.boolean, types.none, types.float64, types.UniTuple(types.int64, 2)]
        for guess in guesses:
            lowered = instances[key] = LoweredFunction(self, symbol, guess)
            try:
                self._lower(arg_types, result_type, lowered)
                if arg_types not in self.recursive_for or lowered.result == guess:
                    return lowered
                if lowered.result not in guesses and len(guesses) < MAX_RESULT_GUESSES:
                    guesses.append(lowered.result)
            except Uncompilable as error:
                failure = failure or error
                if arg_types not in self.recursive_for:
                    raise
            for stale in list(instances)[instances_before:]:
                del instances[stale]
        raise failure or Uncompilable(self.source.file, self.source.tree.lineno, "it returns values of several kinds")

    def _lower(self, arg_types: tuple[Any, ...], result_type: Any, lowered: LoweredFunction) -> None:
        """Lower the function, and turn Numba's errors into `Uncompilable` with a line of this function."""
        try:
            lower_function(self.function, arg_types, result_type, lowered, self.trusted)
        except Uncompilable as error:
            if is_user_code(error.file) or not is_user_code(self.source.file):
                raise
            raise Uncompilable(self.source.file, self._line_of(error), error.reason) from error
        except Exception as error:  # Numba refuses code with many kinds of exception
            if self.trusted:
                raise
            raise Uncompilable(self.source.file, self._line_of(error), _explain(error)) from error

    def _line_of(self, error: Exception) -> int:
        """Return the line of this function that an error is about, or else its first line."""
        location = getattr(error, "loc", None)
        if location is not None and location.filename == self.source.file:
            return int(location.line)
        # Otherwise use the location of the innermost Numba object in the traceback: a type constraint or the lowering.
        for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
            location = inspect.getattr_static(frame.f_locals.get("self"), "loc", None)
            if getattr(location, "filename", None) == self.source.file and location is not None:
                return int(location.line)
        found = re.search(re.escape(self.source.file) + r" \((\d+)\)", str(error))
        return int(found[1]) if found else self.source.tree.lineno


def _explain(error: Exception) -> str:
    """Explain one of Numba's errors in a designer's terms, with what to try."""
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
    summary = re.sub(r"Function\(<.*?(\w+)'?( at \w+)?>\)", r"\1", lines[0]) if lines else type(error).__name__
    if len(lines) > 1 and lines[1].startswith(">>>"):  # the call that Numba could not type
        summary += " " + lines[1].lstrip("> ")
    return f"Numba cannot compile it ({summary[:160]}); use numbers, arrays and plain loops"


def _as_global(value: Any) -> Any:
    """Return the global that stands for a constant of the unit, wrapped if Numba cannot type it unaided."""
    if isinstance(value, ConstantArray | ConstantSequence | HashedName) or (
        isinstance(value, tuple) and not is_number_sequence(value)
    ):
        return TypedGlobal(constant_type(value), value)
    return TypedGlobal(CalleeType(INTRINSICS[value], value.__name__)) if hasattr(value, "is_primitive") else value


def _numba_type(description: Any) -> Any:
    """Return the Numba type of an argument that `kernels.describe_type` described."""
    if not isinstance(description, tuple):
        return FRAME if description is Frame else SCALAR_TYPES[description]
    if isinstance(description[0], np.dtype):
        return types.Array(from_dtype(description[0]), description[1], "C")
    return StructType(dict(zip(description[0]._fields, map(_numba_type, description[1:]), strict=True)))
