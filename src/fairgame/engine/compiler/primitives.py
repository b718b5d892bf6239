"""The LLVM code of each primitive, and of the names that rewriting brings into a function."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from fairgame.engine.compiler.arrays import WORD, cell_address, stack_array
from fairgame.engine.compiler.choosing import CHOICES, Chosen
from fairgame.engine.compiler.kinds import FRAME, WHOLE, Callee, Face, Items, Primitive, Target, Typed, Value
from fairgame.engine.compiler.simd import LANE_PRIMITIVES
from fairgame.engine.layout import Schema
from fairgame.engine.linking import host_features
from fairgame.engine.status import Guard

WIDE = ir.IntType(128)
INT = types.int64


def _on_words(result: Any, code: Callable[..., Any]) -> Primitive:
    return Primitive(result, lambda lower, *given: code(lower.builder, *(lower.cast(one, INT) for one in given)))


def _wide_product(builder: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, WIDE), builder.zext(b, WIDE))
    return cgutils.pack_array(
        builder, [builder.trunc(half, WORD) for half in (builder.lshr(product, WIDE(64)), product)]
    )


def _nth_bit(builder: Any, word: Any, n: Any) -> Any:
    # The deposit instruction is microcoded, and slow, on AMD's processors before Zen 3.
    if "+bmi2" in host_features() and binding.get_host_cpu_name() not in ("znver1", "znver2", "bdver4"):
        deposit = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(WORD, [WORD] * 2), "llvm.x86.bmi.pdep.64"
        )
        return builder.cttz(builder.call(deposit, [builder.shl(WORD(1), n), word]), cgutils.false_bit)
    left = cgutils.alloca_once_value(builder, word)
    with cgutils.for_range(builder, n):
        bits = builder.load(left)
        builder.store(builder.and_(bits, builder.sub(bits, WORD(1))), left)
    return builder.cttz(builder.load(left), cgutils.false_bit)


def _prefetch(lower: Any, array: Value, index: Value) -> Any:
    cell = lower.builder.bitcast(cell_address(lower, array, [lower.cast(index, INT)]), cgutils.voidptr_t)
    given = [cell, *map(cgutils.int32_t, (0, 3, 1))]  # to read, into every level of the cache, as data
    kind = ir.FunctionType(ir.VoidType(), [one.type for one in given])
    lower.builder.call(cgutils.get_or_insert_function(lower.builder.module, kind, "llvm.prefetch.p0"), given)
    return lower.context.get_dummy_value()


def _rarely(lower: Any, holds: Value) -> Any:
    bit = ir.IntType(1)
    expect = cgutils.get_or_insert_function(lower.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1")
    return lower.builder.call(expect, [lower.cast(holds, types.boolean), cgutils.false_bit])


def _copy_words(lower: Any, target: Value, at: Value, source: Value, count: Value) -> None:
    place, is_array = [lower.cast(at, INT)], isinstance(target.kind, types.Array)
    start = cell_address(lower, target, place) if is_array else lower.builder.gep(target.value, place)
    cgutils.raw_memcpy(lower.builder, start, source.value, lower.cast(count, INT), 8, align=8)


def _attempt(lower: Any, address: Value, *given: Value) -> Any:
    convention, kinds = lower.context.call_conv, [one.kind for one in given]
    callee = lower.builder.inttoptr(address.value, convention.get_function_type(INT, kinds).as_pointer())
    status, _ = convention.call_function(lower.builder, callee, INT, kinds, [one.value for one in given])
    return lower.builder.select(status.is_error, lower.builder.sext(status.code, WORD), WORD(0))


def _of_the_game(symbol: str, result: Any, *arguments: Any) -> Primitive:
    def code(lower: Any, *given: Value) -> Any:
        return lower.call_symbol(symbol, (FRAME, *arguments), result, [one.value for one in given])

    return Primitive(result, code)


def _require(lower: Any, holds: Value) -> None:
    lower.stop_if(lower.builder.not_(lower.cast(holds, types.boolean)), Guard.VALUE)


def _option(lower: Any, answer: Value) -> Any:
    if isinstance(answer.kind.type if isinstance(answer.kind, types.Optional) else answer.kind, WHOLE):
        return lower.cast(answer, INT)
    lower.stop_if(cgutils.true_bit, Guard.VALUE)
    return WORD(0)


def _cells_type(items: Any) -> Any:
    return types.NumpyFlatType(items) if getattr(items, "ndim", 1) > 1 else items


def _cells(lower: Any, items: Value) -> Any:
    if _cells_type(items.kind) == items.kind:
        lower.incref(*items)
        return items.value
    return lower.context.get_getattr(items.kind, "flat")(lower.context, lower.builder, *items, "flat")


def _alike_type(items: Any) -> Any:
    """Return a tuple's type with one type for all its items, so that it can be indexed and gone through."""
    if not isinstance(items, types.BaseTuple) or isinstance(items, types.BaseNamedTuple) or not len(items):
        return Items(INT) if items == types.Tuple(()) else items
    common = cpu_target.typing_context.unify_types(*items)
    return items if common is None else types.UniTuple(common, len(items))


def _alike(lower: Any, items: Value) -> Any:
    if items.kind == types.Tuple(()):
        return lower.context.get_constant_null(Items(INT))
    lower.incref(*items)
    return lower.cast(items, _alike_type(items.kind))


def _tuple_type(array: Any, like: Any) -> Any:
    """Only a tuple of fixed length can go in a set, or in a list beside tuples that are written out."""
    if array.ndim != 1:
        return None
    return (
        types.UniTuple(array.dtype, len(like))
        if isinstance(like, types.BaseTuple) and len(like)
        else Items(array.dtype)
    )


def _tuple(lower: Any, array: Value, like: Value) -> Any:
    if isinstance(kind := _tuple_type(array.kind, like.kind), Items):
        return _same(lower, array)
    data = lower.context.make_array(array.kind)(lower.context, lower.builder, array.value).data
    places = [cgutils.gep_inbounds(lower.builder, data, place) for place in range(len(kind))]
    items = [lower.context.unpack_value(lower.builder, kind.dtype, place) for place in places]
    return lower.context.make_tuple(lower.builder, kind, items)


def _same(lower: Any, given: Value) -> Any:
    lower.incref(*given)
    return given.value


def _stack(lower: Any) -> Any:
    return lower.builder.ptrtoint(cgutils.alloca_once(lower.builder, WORD), WORD)


PRIMITIVES = LANE_PRIMITIVES | {
    "wrapping_add": _on_words(INT, lambda builder, a, b: builder.add(a, b)),
    "wide_product": _on_words(types.UniTuple(INT, 2), _wide_product),
    "shifted_down": _on_words(INT, lambda builder, word, places: builder.lshr(word, places)),
    "is_below": _on_words(types.boolean, lambda builder, a, b: builder.icmp_unsigned("<", a, b)),
    "remainder": _on_words(INT, lambda builder, a, b: builder.urem(a, b)),
    "bit_count": _on_words(INT, lambda builder, word: builder.ctpop(word)),
    "nth_bit": _on_words(INT, _nth_bit),
    "rarely": Primitive(types.boolean, _rarely),
    "copy_words": Primitive(types.none, _copy_words),
    "as_float": _on_words(types.float64, lambda builder, word: builder.bitcast(word, ir.DoubleType())),
    "as_word": Primitive(INT, lambda lower, number: lower.builder.bitcast(lower.cast(number, types.float64), WORD)),
    "spare": Primitive(
        lambda like, size: types.Array(like.dtype, 1, "C"),
        lambda lower, like, size: stack_array(lower, like.kind.dtype, size.value).value,
    ),
    "prefetch": Primitive(types.none, _prefetch),
    "attempt": Primitive(INT, _attempt),
    "attempt_with": Primitive(INT, _attempt),
    "run_setup": _of_the_game("game.setup", types.none),
    "run_step": _of_the_game("game.step", types.none),
    "run_strategy": _of_the_game("game.answer", INT, INT),
}


class Stop(Exception):
    """What every `raise` becomes. The interpreter finds the real error."""


def supplied_names(schema: Schema, compiled: Callable[[Any], Target]) -> dict[str, object]:
    """Return the globals that rewritten functions expect."""
    faces = {"state": schema.state, "view": schema.state, "rules": schema.rules, "table": (), "ask": ()}
    targets: dict[str, Target] = {
        f"_{face}": Primitive(Face(face, places), lambda lower, t: t.value) for face, places in faces.items()
    }
    targets["_require"] = Primitive(types.none, _require)
    targets["_option"] = Primitive(INT, _option)
    targets["_cells"] = Primitive(_cells_type, _cells)
    targets["_alike"] = Primitive(_alike_type, _alike)
    targets["_tuple"] = Primitive(_tuple_type, _tuple)
    targets["_stack"] = Primitive(INT, _stack)
    targets |= {name: Chosen(choose, compiled) for name, choose in CHOICES.items()}
    return {"_Stop": Stop, "_NEVER": False, **{name: Typed(Callee(target, name)) for name, target in targets.items()}}
