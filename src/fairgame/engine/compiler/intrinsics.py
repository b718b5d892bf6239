"""The LLVM code for `runtime.primitives`, and for the intrinsics that rewritten functions call."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from fairgame.engine.compiler.array_values import I64, element_pointer, stack_array
from fairgame.engine.compiler.carried_values import CARRY_OVERLOADS
from fairgame.engine.compiler.frame_access import FrameAccess
from fairgame.engine.compiler.numba_types import (
    FRAME,
    INTEGRAL,
    CalleeType,
    CallTarget,
    FrameType,
    Intrinsic,
    TupleArray,
    TypedGlobal,
    TypedValue,
)
from fairgame.engine.compiler.overloads import OVERLOADS, Overloaded
from fairgame.engine.compiler.row_vectors import ROW_INTRINSICS
from fairgame.engine.compiler.vectors import VECTOR_INTRINSICS
from fairgame.engine.layout import Schema
from fairgame.engine.linking import host_features
from fairgame.engine.runtime import primitives
from fairgame.engine.runtime.frame import Halt
from fairgame.engine.status import Guard

I128 = ir.IntType(128)
INT = types.int64


def _on_int64s(result: Any, codegen: Callable[..., Any]) -> Intrinsic:
    """Return an intrinsic whose arguments are all cast to int64."""
    return Intrinsic(result, lambda lower, *args: codegen(lower.builder, *(lower.cast(arg, INT) for arg in args)))


def _wide_product(builder: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    return cgutils.pack_array(
        builder, [builder.trunc(half, I64) for half in (builder.lshr(product, I128(64)), product)]
    )


def _nth_bit(builder: Any, mask: Any, n: Any) -> Any:
    # PDEP is microcoded, and slow, on AMD's CPUs before Zen 3.
    if "+bmi2" in host_features() and binding.get_host_cpu_name() not in ("znver1", "znver2", "bdver4"):
        deposit = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(I64, [I64] * 2), "llvm.x86.bmi.pdep.64"
        )
        return builder.cttz(builder.call(deposit, [builder.shl(I64(1), n), mask]), cgutils.false_bit)
    remaining = cgutils.alloca_once_value(builder, mask)
    with cgutils.for_range(builder, n):
        bits = builder.load(remaining)
        builder.store(builder.and_(bits, builder.sub(bits, I64(1))), remaining)
    return builder.cttz(builder.load(remaining), cgutils.false_bit)


def _prefetch(lower: Any, array: TypedValue, index: TypedValue) -> Any:
    pointer = lower.builder.bitcast(element_pointer(lower, array, [lower.cast(index, INT)]), cgutils.voidptr_t)
    args = [pointer, *map(cgutils.int32_t, (0, 3, 1))]  # to read, into every level of the cache, as data
    ty = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    lower.builder.call(cgutils.get_or_insert_function(lower.builder.module, ty, "llvm.prefetch.p0"), args)
    return lower.context.get_dummy_value()


def _load_acquire(lower: Any, array: TypedValue, index: TypedValue) -> Any:
    return lower.builder.load_atomic(element_pointer(lower, array, [lower.cast(index, INT)]), "acquire", 8)


def _store_release(lower: Any, array: TypedValue, index: TypedValue, value: TypedValue) -> Any:
    pointer = element_pointer(lower, array, [lower.cast(index, INT)])
    lower.builder.store_atomic(lower.cast(value, INT), pointer, "release", 8)
    return lower.context.get_dummy_value()


def _unlikely(lower: Any, condition: TypedValue) -> Any:
    bit = ir.IntType(1)
    expect = cgutils.get_or_insert_function(lower.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1")
    return lower.builder.call(expect, [lower.cast(condition, types.boolean), cgutils.false_bit])


def _copy_int64s(lower: Any, target: TypedValue, offset: TypedValue, source: TypedValue, count: TypedValue) -> None:
    indices = [lower.cast(offset, INT)]
    is_array = isinstance(target.ty, types.Array)
    start = element_pointer(lower, target, indices) if is_array else lower.builder.gep(target.value, indices)
    cgutils.raw_memcpy(lower.builder, start, source.value, lower.cast(count, INT), 8, align=8)


def _try_call(lower: Any, address: TypedValue, *args: TypedValue) -> Any:
    """Call a function pointer, and return its error status, or 0, instead of propagating it."""
    convention = lower.context.call_conv
    arg_types = [arg.ty for arg in args]
    callee = lower.builder.inttoptr(address.value, convention.get_function_type(INT, arg_types).as_pointer())
    status, _ = convention.call_function(lower.builder, callee, INT, arg_types, [arg.value for arg in args])
    return lower.builder.select(status.is_error, lower.builder.sext(status.code, I64), I64(0))


def _call_policy(lower: Any, entry: TypedValue, frame: TypedValue) -> Any:
    pair = lower.builder.inttoptr(entry.value, I64.as_pointer())
    address, argument = (TypedValue(INT, lower.builder.load(lower.builder.gep(pair, [I64(at)]))) for at in (0, 1))
    return _try_call(lower, address, frame, argument)


def _game_call(symbol: str, result: Any, *arg_types: Any) -> Intrinsic:
    """Return an intrinsic that calls one of the game's functions, which is linked in later."""

    def codegen(lower: Any, *args: TypedValue) -> Any:
        return lower.call_symbol(symbol, (FRAME, *arg_types), result, [arg.value for arg in args])

    return Intrinsic(result, codegen)


def _try_step(lower: Any, frame: TypedValue) -> Any:
    builder, convention = lower.builder, lower.context.call_conv
    callee = cgutils.get_or_insert_function(
        lower.module, convention.get_function_type(types.none, [FRAME]), "game.step"
    )
    status, _ = convention.call_function(builder, callee, types.none, [FRAME], [frame.value])
    with builder.if_then(builder.icmp_signed("<", FrameAccess(lower, frame).read("halt"), I64(int(Halt.LEAK)))):
        lower.propagate_error(status)
    return builder.not_(status.is_error)


def _require(lower: Any, condition: TypedValue) -> None:
    lower.fail_if(lower.builder.not_(lower.cast(condition, types.boolean)), Guard.VALUE)


def _option(lower: Any, answer: TypedValue) -> Any:
    """Convert a strategy's answer to an int64. An answer of any other type fails a guard."""
    if isinstance(answer.ty.type if isinstance(answer.ty, types.Optional) else answer.ty, INTEGRAL):
        return lower.cast(answer, INT)
    lower.fail_if(cgutils.true_bit, Guard.VALUE)
    return I64(0)


def _flat_type(items: Any) -> Any:
    return types.NumpyFlatType(items) if getattr(items, "ndim", 1) > 1 else items


def _flat(lower: Any, items: TypedValue) -> Any:
    """Return something that iterates over every element: `.flat` for a multidimensional array."""
    if _flat_type(items.ty) == items.ty:
        lower.incref(*items)
        return items.value
    return lower.context.get_getattr(items.ty, "flat")(lower.context, lower.builder, *items, "flat")


def _homogeneous_type(items: Any) -> Any:
    """Return a tuple's type with one type for all its items, so that it can be indexed and iterated over."""
    if not isinstance(items, types.BaseTuple) or isinstance(items, types.BaseNamedTuple) or not len(items):
        return TupleArray(INT) if items == types.Tuple(()) else items
    common = cpu_target.typing_context.unify_types(*items)
    return items if common is None else types.UniTuple(common, len(items))


def _homogeneous(lower: Any, items: TypedValue) -> Any:
    if items.ty == types.Tuple(()):
        return lower.context.get_constant_null(TupleArray(INT))
    lower.incref(*items)
    return lower.cast(items, _homogeneous_type(items.ty))


def _tuple_type(array: Any, like: Any) -> Any:
    """Return the type of an array as a tuple: of fixed length if `like` has one, and otherwise a `TupleArray`.

    Only a tuple of fixed length can go in a set, or in a list beside tuple literals.
    """
    if array.ndim != 1:
        return None
    if isinstance(like, types.BaseTuple) and len(like):
        return types.UniTuple(array.dtype, len(like))
    return TupleArray(array.dtype)


def _tuple(lower: Any, array: TypedValue, like: TypedValue) -> Any:
    if isinstance(ty := _tuple_type(array.ty, like.ty), TupleArray):
        return _new_reference(lower, array)
    data = lower.context.make_array(array.ty)(lower.context, lower.builder, array.value).data
    pointers = [cgutils.gep_inbounds(lower.builder, data, index) for index in range(len(ty))]
    items = [lower.context.unpack_value(lower.builder, ty.dtype, pointer) for pointer in pointers]
    return lower.context.make_tuple(lower.builder, ty, items)


def _new_reference(lower: Any, operand: TypedValue) -> Any:
    lower.incref(*operand)
    return operand.value


def _stack_address(lower: Any) -> Any:
    """Return an address in the current stack frame, from which the depth of recursion is measured."""
    return lower.builder.ptrtoint(cgutils.alloca_once(lower.builder, I64), I64)


INTRINSICS: dict[Callable[..., Any], Intrinsic] = (
    VECTOR_INTRINSICS
    | ROW_INTRINSICS
    | {
        primitives.wrapping_add: _on_int64s(INT, lambda builder, a, b: builder.add(a, b)),
        primitives.wide_product: _on_int64s(types.UniTuple(INT, 2), _wide_product),
        primitives.logical_shift_right: _on_int64s(INT, lambda builder, bits, places: builder.lshr(bits, places)),
        primitives.unsigned_less: _on_int64s(types.boolean, lambda builder, a, b: builder.icmp_unsigned("<", a, b)),
        primitives.unsigned_mod: _on_int64s(INT, lambda builder, a, b: builder.urem(a, b)),
        primitives.bit_count: _on_int64s(INT, lambda builder, bits: builder.ctpop(bits)),
        primitives.nth_bit: _on_int64s(INT, _nth_bit),
        primitives.unlikely: Intrinsic(types.boolean, _unlikely),
        primitives.copy_int64s: Intrinsic(types.none, _copy_int64s),
        primitives.bits_to_float: _on_int64s(
            types.float64, lambda builder, bits: builder.bitcast(bits, ir.DoubleType())
        ),
        primitives.float_to_bits: Intrinsic(
            INT, lambda lower, number: lower.builder.bitcast(lower.cast(number, types.float64), I64)
        ),
        primitives.stack_buffer: Intrinsic(
            lambda like, size: types.Array(like.dtype, 1, "C"),
            lambda lower, like, size: stack_array(lower, like.ty.dtype, size.value).value,
        ),
        primitives.prefetch: Intrinsic(types.none, _prefetch),
        primitives.load_acquire: Intrinsic(INT, _load_acquire),
        primitives.store_release: Intrinsic(types.none, _store_release),
        primitives.try_call: Intrinsic(INT, _try_call),
        primitives.try_call_with: Intrinsic(INT, _try_call),
        primitives.call_policy: Intrinsic(INT, _call_policy),
        primitives.run_setup: _game_call("game.setup", types.none),
        primitives.run_step: _game_call("game.step", types.none),
        primitives.try_step: Intrinsic(types.boolean, _try_step),
        primitives.run_strategy: _game_call("game.answer", INT, INT),
    }
)


class Stop(Exception):
    """What every `raise` is rewritten to raise. The interpreter replays the game to find the real error."""


def intrinsic_globals(schema: Schema, target_for: Callable[[Any], CallTarget]) -> dict[str, object]:
    """Return the globals that rewritten functions expect. `target_for` compiles a support function."""
    facades = {"state": schema.state, "view": schema.state, "rules": schema.rules, "table": (), "ask": (), "frame": ()}
    targets: dict[str, CallTarget] = {
        f"_{facade}": Intrinsic(FrameType(facade, places), lambda lower, t: t.value)
        for facade, places in facades.items()
    }
    targets["_require"] = Intrinsic(types.none, _require)
    targets["_option"] = Intrinsic(INT, _option)
    targets["_cells"] = Intrinsic(_flat_type, _flat)
    targets["_alike"] = Intrinsic(_homogeneous_type, _homogeneous)
    targets["_tuple"] = Intrinsic(_tuple_type, _tuple)
    targets["_stack"] = Intrinsic(INT, _stack_address)
    targets |= {name: Overloaded(resolve, target_for) for name, resolve in (OVERLOADS | CARRY_OVERLOADS).items()}
    return {
        "_Stop": Stop,
        "_NEVER": False,
        **{name: TypedGlobal(CalleeType(target, name)) for name, target in targets.items()},
    }
