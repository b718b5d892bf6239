"""Links and optimises LLVM modules, emits machine code and loads it, all with llvmlite."""

import functools
import sys
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from llvmlite import binding

from fairgame.concurrency import exclusively

OWN_PREFIXES = ("llvm.", "runtime.", "game.")  # of the symbols that LLVM or another of our modules provides
C_FUNCTIONS = ("exp", "log", "pow", "sqrt")  # common ones, which the process has without Numba
LINE_SYMBOL = "game.line"  # an int32 in which profiled code keeps its file and line, packed as in a status


class Code(NamedTuple):
    """A compiled module: as bitcode to link and optimise further, and as machine code to load."""

    bitcode: bytes
    machine_code: bytes
    needs_numba: bool  # it may call Numba's C library, as code that allocates does, so loading it imports Numba
    marked_code: bytes = b""  # for a game's unit, machine code that also marks the branches that it takes


def marks_symbol(entry: str) -> str:
    """Return the symbol of the marks of the unit with this first export: an int64 count, then a byte for each."""
    return f"{entry}.marks"


@functools.cache
def host_features() -> str:
    """Initialise LLVM's native target, and return the CPU's feature flags, or "" if LLVM cannot read them."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    try:
        return str(binding.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


def host() -> str:
    """Describe the CPU that machine code is generated for."""
    return f"{binding.get_process_triple()} {binding.get_host_cpu_name()} {host_features()}"


def target_machine(level: int) -> Any:
    """Return LLVM's target machine for this CPU at an optimisation level."""
    features = host_features()
    target = binding.Target.from_triple(binding.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(
        binding.get_host_cpu_name(), features, opt=level, reloc=relocation, codemodel="jitdefault", jit=True
    )


def link_module(assembly: str, codes: Sequence[Code] = ()) -> Any:
    """Parse LLVM assembly into a module, and link compiled modules into it."""
    module = binding.parse_assembly(assembly)
    module.triple, module.data_layout = binding.get_process_triple(), str(target_machine(0).target_data)
    for code in codes:
        module.link_in(binding.parse_bitcode(code.bitcode))
    return module


def optimise_and_emit(module: Any, exports: Collection[str], level: int, inlining: int | None = None) -> Code:
    """Optimise a module and emit its machine code. Only the symbols in `exports` stay visible from outside."""
    _hide_all_but(module, exports)
    machine = target_machine(level)
    options = binding.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = options.loop_unrolling = level > 2
    if inlining:
        options.inlining_threshold = inlining
    builder = binding.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return _emit(module, machine)


def prune_and_emit(module: Any, exports: Collection[str], level: int) -> Code:
    """Emit a module that is already optimised, without the variables that are hidden now and never read."""
    _hide_all_but(module, exports)
    machine, passes = target_machine(level), binding.create_new_module_pass_manager()
    passes.add_global_opt_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=level)))
    return _emit(module, machine)


def _hide_all_but(module: Any, exports: Collection[str]) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exports:
            value.linkage = "internal"


def _emit(module: Any, machine: Any) -> Code:
    needs_numba = sys.platform == "win32" or not all(
        name.startswith(OWN_PREFIXES) or name in C_FUNCTIONS for name in _external_symbols(module)
    )
    return Code(bitcode=module.as_bitcode(), machine_code=machine.emit_object(module), needs_numba=needs_numba)


def unresolved(code: Code) -> list[str]:
    """Return the symbols that a module uses but that neither fairgame nor this process defines."""
    module = binding.parse_bitcode(code.bitcode)
    return [
        name
        for name in _external_symbols(module)
        if not name.startswith(OWN_PREFIXES) and not binding.address_of_symbol(name)
    ]


def _external_symbols(module: Any) -> list[str]:
    return [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]


@functools.cache
def _register_numba_symbols() -> None:
    """Tell LLVM where Numba's C functions are."""
    with exclusively("import"):
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.registry import cpu_target
    with global_compiler_lock:
        cpu_target.target_context.refresh()


class LoadedCode:
    """Machine code loaded into memory. Each instance has its own symbol table, so builds cannot call each other."""

    def __init__(self, codes: Sequence[Code]) -> None:
        if any(code.needs_numba for code in codes):
            _register_numba_symbols()
        self._engine = binding.create_mcjit_compiler(link_module(""), target_machine(0))
        for code in codes:
            self._engine.add_object_file(binding.ObjectFileRef.from_data(code.machine_code))
        self._engine.finalize_object()
        self._addresses: dict[str, int] = {}  # asking LLVM again would wait for any thread that is compiling

    def address(self, symbol: str) -> int:
        if symbol not in self._addresses:
            self._addresses[symbol] = int(self._engine.get_function_address(symbol))
        return self._addresses[symbol]

    def variable_address(self, symbol: str) -> int:
        return int(self._engine.get_global_value_address(symbol))
