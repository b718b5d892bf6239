"""Numba's front end, ending in LLVM modules that nobody has optimised or loaded yet."""

from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from numba.core import compiler, compiler_machinery, funcdesc, typed_passes, untyped_passes
from numba.core.registry import cpu_target

from fairgame.engine.compiler.lowering import GuardedLower

# Fused array expressions and lambdas that are compiled apart would both escape the guards.
LEFT_OUT = (typed_passes.NopythonRewrites, untyped_passes.MakeFunctionToJitFunction, typed_passes.AnnotateTypes)


@dataclass(eq=False)
class Lowered:
    """One function for one list of argument types. It stands in for Numba's code library."""

    owner: Any
    symbol: str
    result: Any = None
    modules: list[Any] = field(default_factory=list)
    libraries: list[Any] = field(default_factory=list)  # Numba's own functions that it calls
    codegen: Any = field(default_factory=cpu_target.target_context.codegen)
    _reload_init: set[Any] = field(default_factory=set)

    def create_ir_module(self, name: str) -> Any:
        return self.codegen._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        self.libraries.append(library)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class GuardedLowering(compiler_machinery.LoweringPass):
    _name = "fairgame_lowering"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        lowered, context = state.library, state.targetctx
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes, context.mangler, False, False, ()
        )
        description.mangled_name = lowered.symbol
        with context.push_code_library(lowered):
            lower = GuardedLower(context, lowered, description, state.func_ir, metadata=state.metadata)
            lower.owner = lowered.owner
            lower.lower()
        lowered.result, state.cr = state.return_type, lowered
        return True


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        stages = [stage for stage, _ in pipeline.passes]
        before = pipeline.passes[: stages.index(typed_passes.NativeLowering)]
        pipeline.passes = [
            *(one for one in before if one[0] not in LEFT_OUT),
            (GuardedLowering, "lowering with guards"),
        ]
        pipeline.finalize()
        return [pipeline]


def lower_function(function: FunctionType, arguments: Any, result: Any, lowered: Lowered, trusted: bool) -> None:
    """Fill in `lowered`. A `result` of None is inferred."""
    flags = compiler.Flags()
    flags.nrt = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.boundscheck = ("numpy", False) if trusted else ("python", True)
    contexts = cpu_target.typing_context, cpu_target.target_context
    compiler.compile_extra(*contexts, function, arguments, result, flags, {}, library=lowered, pipeline_class=Pipeline)
