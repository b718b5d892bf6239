"""A Numba compiler pipeline that stops at LLVM modules, before they are optimised or loaded."""

from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from numba.core import compiler, compiler_machinery, funcdesc, typed_passes, untyped_passes
from numba.core.registry import cpu_target

from fairgame.engine.compiler.lowering import GuardedLower

SKIPPED_PASSES = (
    typed_passes.NopythonRewrites,  # fused array expressions would bypass the guards
    untyped_passes.MakeFunctionToJitFunction,  # and so would separately compiled lambdas
    typed_passes.AnnotateTypes,  # this and the rest serve features that translated code never has
    untyped_passes.WithLifting,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
)


@dataclass(eq=False)
class LoweredFunction:
    """One function, lowered for one tuple of argument types. It also serves Numba as the function's code library."""

    unit_function: Any
    symbol: str
    result: Any = None
    modules: list[Any] = field(default_factory=list)
    libraries: list[Any] = field(default_factory=list)  # Numba's own functions that it calls
    callees: dict[str, None] = field(default_factory=dict)  # the symbols of the unit's functions that it calls
    marks: int = 0  # the branch marks that it sets
    is_done: bool = False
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
    """The last pass, which runs `GuardedLower` in place of Numba's native lowering."""

    _name = "fairgame_lowering"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        lowered = state.library
        context = state.targetctx
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=context.mangler,
            inline=False,
            noalias=False,
            abi_tags=(),
        )
        descriptor.mangled_name = lowered.symbol
        with context.push_code_library(lowered):
            lower = GuardedLower(context, lowered, descriptor, state.func_ir, metadata=state.metadata)
            lower.unit_function = lowered.unit_function
            lower.lower()
        lowered.result, lowered.is_done = state.return_type, True
        state.cr = lowered
        return True


class Pipeline(compiler.CompilerBase):
    """Numba's nopython passes as far as lowering, followed by ours."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        stages = [stage for stage, _ in pipeline.passes]
        before = pipeline.passes[: stages.index(typed_passes.NativeLowering)]
        pipeline.passes = [
            *(entry for entry in before if entry[0] not in SKIPPED_PASSES),
            (GuardedLowering, "lowering with guards"),
        ]
        pipeline.finalize()
        return [pipeline]


def lower_function(
    function: FunctionType, arg_types: Any, result_type: Any, lowered: LoweredFunction, trusted: bool
) -> None:
    """Type and lower a function into `lowered`. A `result_type` of None is inferred. Trusted code gets no guards."""
    flags = compiler.Flags()
    flags.nrt = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model = "numpy" if trusted else "python"
    flags.boundscheck = not trusted
    contexts = cpu_target.typing_context, cpu_target.target_context
    compiler.compile_extra(
        *contexts, function, arg_types, result_type, flags, {}, library=lowered, pipeline_class=Pipeline
    )
