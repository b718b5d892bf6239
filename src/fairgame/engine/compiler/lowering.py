"""Numba's lowering with guards added: each index, store and integer operation acts as in Python, or fails.

By the time Numba lowers a function, every form of access is one of a few typed instructions, so the guards go there.
"""

import math
import operator
from typing import Any, NoReturn

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, cgutils, imputils, ir, lowering
from numba.core.typing import signature

from fairgame.authoring.error_locations import is_user_code
from fairgame.concurrency import cached_property
from fairgame.engine.compiler import indexing
from fairgame.engine.compiler.arithmetic import lower_operator
from fairgame.engine.compiler.branch_marks import emit_mark
from fairgame.engine.compiler.coercions import narrows, truth_value
from fairgame.engine.compiler.constant_data import constant_value
from fairgame.engine.compiler.folding import FoldingBuilder, drop_unused_structs, is_null
from fairgame.engine.compiler.frame_access import FrameAccess, attribute_type
from fairgame.engine.compiler.known_operations import SET_ORDER_REASON, check_operation
from fairgame.engine.compiler.nested_lists import clearing_vacated_slots
from fairgame.engine.compiler.numba_types import CalleeType, FrameType, MethodType, TypedGlobal, TypedValue
from fairgame.engine.compiler.struct_args import StructType, load_field
from fairgame.engine.linking import LINE_SYMBOL
from fairgame.engine.status import GUARD_MASK, Guard
from fairgame.engine.translation.source import Uncompilable

FLOAT_TO_INT = (int, round, math.floor, math.ceil, math.trunc)


class GuardedLower(lowering.Lower):
    """Lowers one function of a unit. `unit_function` is its `UnitFunction`."""

    unit_function: Any
    _noted_line = 0  # in profiled code, the line that is known to be in `LINE_SYMBOL`
    _held: set[str]  # the variables that hold a value at the instruction that is being lowered

    def value(self, variable: Any) -> TypedValue:
        """Load a variable of Numba's IR, with literal types widened to plain ones."""
        loaded = TypedValue(self.typeof(variable.name), self.loadvar(variable.name))
        ty = types.unliteral(loaded.ty)  # a tuple of literals has a different layout from a tuple of numbers
        return TypedValue(ty, self.cast(loaded, ty) if isinstance(ty, types.BaseTuple) else loaded.value)

    def cast(self, value: TypedValue, ty: Any) -> Any:
        return self.context.cast(self.builder, value.value, value.ty, ty)

    def refuse(self, reason: str) -> NoReturn:
        """Give up compiling, and blame the current line."""
        raise Uncompilable(self.loc.filename, self.loc.line, reason)

    def refuse_narrowing(self, container_type: Any, value_type: Any) -> None:
        if isinstance(container_type, types.List | types.Set) and narrows(value_type, container_type.dtype):
            self.refuse("a list or a set meets values of a wider kind; start it with 0.0 for floats, or 0 for counts")

    def fail_if(self, condition: Any, guard: Guard) -> None:
        """Emit a guard: if the condition holds, return a status that names the guard and the current line."""
        with cgutils.if_unlikely(self.builder, condition):
            self._fail(guard)

    def fail_unless_finite(self, number: Any) -> None:
        """Guard against infinity and NaN, the only floats for which `x - x` is not 0."""
        difference = self.builder.fsub(number, number)
        self.fail_if(self.builder.fcmp_unordered("!=", difference, llvm.DoubleType()(0)), Guard.VALUE)

    def propagate_error(self, status: Any) -> None:
        """If a callee failed, return its status. A status with no line gets the line of this call.

        A halt is such a failure, and may come millions of times, so the lists and arrays in use are released.
        """
        with cgutils.if_unlikely(self.builder, status.is_error):
            for name in sorted(self._held):
                if self._is_counted(self.typeof(name)):
                    self._alloca_var(name, self.typeof(name))  # it may be assigned in a block that is lowered later
                    self.decref(self.typeof(name), self.loadvar(name))
            code = status.code
            has_no_line = self.builder.icmp_unsigned("<", code, code.type(GUARD_MASK + 1))
            location = self.unit_function.status(0, self.loc.line)
            self.builder.ret(self.builder.select(has_no_line, self.builder.or_(code, location), code))

    def call_symbol(self, symbol: str, arg_types: Any, result_type: Any, values: list[Any]) -> Any:
        """Call a function by its symbol, in Numba's calling convention."""
        convention = self.context.call_conv
        callee = cgutils.get_or_insert_function(
            self.module, convention.get_function_type(result_type, arg_types), symbol
        )
        status, value = convention.call_function(self.builder, callee, result_type, arg_types, values)
        self.propagate_error(status)
        self._noted_line = 0
        return imputils.fix_returning_optional(self.context, self.builder, signature(result_type), status, value)

    def call_support(self, function: Any, *args: TypedValue) -> Any:
        """Call one of the support functions that `translation` provides, compiling it if necessary."""
        return self.unit_function.compiler.support_function(function).emit(self, list(args), {})

    def call_numba(self, operation: Any, *args: TypedValue) -> TypedValue:
        """Emit Numba's own implementation of an operation."""
        resolved = self.context.typing_context.resolve_function_type(operation, tuple(arg.ty for arg in args), {})
        values = [self.cast(arg, ty) for arg, ty in zip(args, resolved.args, strict=True)]
        return TypedValue(resolved.return_type, self.context.get_function(operation, resolved)(self.builder, values))

    def setup_function(self, descriptor: Any) -> None:
        super().setup_function(descriptor)
        self.builder = FoldingBuilder(self.entry_block)
        self.call_helper = self.call_conv.init_call_helper(self.builder)

    def lower(self) -> None:
        super().lower()
        drop_unused_structs(self.function)

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        label = next(label for label, one in self.blocks.items() if one is block)
        self._held = set(self._live_on_entry[label])
        self._noted_line = 0
        if self.unit_function.marks and block is self.blocks[self.firstblk]:
            self._mark()

    @cached_property
    def _live_on_entry(self) -> dict[int, set[str]]:
        uses = analysis.compute_use_defs(self.blocks)
        return analysis.compute_live_map(
            analysis.compute_cfg_from_blocks(self.blocks), self.blocks, uses.usemap, uses.defmap
        )

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        super().storevar(value, name, argidx)
        self._held.add(name)

    def delvar(self, name: str) -> None:
        if self._is_counted(self.typeof(name)):
            super().delvar(name)
        self._held.discard(name)

    def incref(self, ty: Any, value: Any) -> None:
        if owner := self._owner(ty, value):
            super().incref(*owner)

    def decref(self, ty: Any, value: Any) -> None:
        if owner := self._owner(ty, value):
            super().decref(*owner)

    def _owner(self, ty: Any, value: Any) -> TypedValue | None:
        """Return the part of a value whose references are counted, if it can have one."""
        if not isinstance(ty, types.Array):
            return TypedValue(ty, value) if self._is_counted(ty) else None
        meminfo = self.context.data_model_manager[ty].get(self.builder, value, "meminfo")
        return None if is_null(meminfo) else TypedValue(types.MemInfoPointer(ty.dtype), meminfo)

    def _is_counted(self, ty: Any) -> bool:
        return bool(self.context.data_model_manager[ty].contains_nrt_meminfo())

    def lower_inst(self, inst: Any) -> None:
        if self.unit_function.profiled and self._noted_line != self.loc.line:
            self._note_line()
        with clearing_vacated_slots(self, inst):
            self._lower_guarded(inst)

    def _note_line(self) -> None:
        """Store the current line where the profiler reads it. LLVM neither drops nor moves an atomic store."""
        int32, function = llvm.IntType(32), self.unit_function
        variable = self.module.globals.get(LINE_SYMBOL) or llvm.GlobalVariable(self.module, int32, LINE_SYMBOL)
        place = int32(0) if function.is_entry_point else function.status(Guard.OTHER, self.loc.line)
        self.builder.store_atomic(place, variable, "monotonic", 4)
        self._noted_line = self.loc.line

    def _lower_guarded(self, inst: Any) -> None:
        match inst:
            case ir.Branch() if self.unit_function.marks:
                self._marked_branch(inst)
            case ir.StaticRaise() | ir.Raise():
                self._fail(Guard.RAISED)
            case ir.SetAttr() if isinstance(self.typeof(inst.target.name), FrameType):
                self._set_attribute(self.value(inst.target), inst.attr, inst.value)
            case ir.SetItem(index=index) | ir.StaticSetItem(index_var=index) if indexing.set_item(self, inst, index):
                pass
            case ir.Assign(value=ir.Global(value=TypedGlobal() as typed)):
                ty = typed._numba_type_
                value = self.context.get_dummy_value() if typed.value is None else constant_value(self, ty, typed.value)
                self.storevar(self.cast(TypedValue(ty, value), self.typeof(inst.target.name)), inst.target.name)
            case _:
                super().lower_inst(inst)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if not self.unit_function.trusted:
            check_operation(self, expr)
        result = None
        if expr.op == "call":
            result = self._call(expr)
        elif expr.op == "getattr":
            result = self._get_attribute(expr)
        elif expr.op in ("getitem", "static_getitem"):
            result = indexing.get_item(self, expr)
        elif expr.op in ("binop", "inplace_binop", "unary"):
            result = lower_operator(self, expr)
        elif expr.op in ("getiter", "exhaust_iter") and is_user_code(self.loc.filename):
            self._refuse_set(self.typeof(expr.value.name))
        return super().lower_expr(resty, expr) if result is None else self.cast(result, resty)

    def _marked_branch(self, branch: Any) -> None:
        """Mark each way out of a branch, so that skipping an `if` counts as well as entering it."""
        ways = [self.builder.append_basic_block() for _ in range(2)]
        self.builder.cbranch(self.cast(self.value(branch.cond), types.boolean), *ways)
        for way, target in zip(ways, (branch.truebr, branch.falsebr), strict=True):
            self.builder.position_at_end(way)
            self._mark()
            self.builder.branch(self.blkmap[target])

    def _mark(self) -> None:
        emit_mark(self.builder, self.unit_function.marks, self.library.marks)
        self.library.marks += 1

    def _fail(self, guard: Guard) -> None:
        self.builder.ret(self.unit_function.status(guard, self.loc.line))

    def _call(self, expr: Any) -> TypedValue | None:
        callee = self.typeof(expr.func.name)
        args = [self.value(argument) for argument in expr.args]
        if not isinstance(callee, CalleeType):
            return None if self.unit_function.trusted else self._library_call(expr, callee, args)
        if expr.vararg or expr.varkwarg:
            self.refuse("a call spreads its arguments with *; name them one by one")
        if isinstance(callee, MethodType):
            args.insert(0, self.value(expr.func))
        result = callee.target.emit(self, args, {name: self.value(argument) for name, argument in expr.kws})
        if result is None:
            result = self.context.get_dummy_value()
        return TypedValue(self.fndesc.calltypes[expr].return_type, result)

    def _library_call(self, expr: Any, callee: Any, args: list[TypedValue]) -> TypedValue | None:
        """Guard a call of Numba's version of a library function, which accepts some values for which Python raises."""
        function = getattr(callee, "typing_key", None)
        if function is bool and args:
            return truth_value(self, args[0])
        for arg, parameter in zip(args, self.fndesc.calltypes[expr].args, strict=False):
            if function in (range, slice) and narrows(arg.ty, parameter):
                self.refuse("a bound of a range or a slice can be a float; put int() round it")
        if function is operator.contains:
            self.refuse_narrowing(args[0].ty, args[1].ty)
        elif args and function != "list.pop":
            self.refuse_narrowing(getattr(callee, "this", None), args[-1].ty)
        if function not in (len, set, operator.contains) and not str(function).startswith("set."):
            self._refuse_set(*(arg.ty for arg in args))
        if function in FLOAT_TO_INT and len(args) == 1 and args[0].ty == types.int64:
            return args[0]  # Numba would round it to a float on the way
        if function in FLOAT_TO_INT and len(args) == 1 and args[0].ty == types.float64:
            magnitude = self.call_numba(abs, args[0]).value
            self.fail_if(self.builder.fcmp_unordered(">=", magnitude, llvm.DoubleType()(2.0**63)), Guard.OVERFLOW)
        result_type = self.fndesc.calltypes[expr].return_type
        if getattr(function, "__module__", None) != "math" or result_type != types.float64:
            return None
        result = super().lower_expr(result_type, expr)
        self.fail_unless_finite(result)
        return TypedValue(result_type, result)

    def _refuse_set(self, *operand_types: Any) -> None:
        if any(isinstance(ty, types.Set) for ty in operand_types):
            self.refuse(SET_ORDER_REASON)

    def _get_attribute(self, expr: Any) -> TypedValue | None:
        base_type = self.typeof(expr.value.name)
        if isinstance(base_type, FrameType):
            return TypedValue(
                attribute_type(base_type, expr.attr), FrameAccess(self, self.value(expr.value)).read(expr.attr)
            )
        if isinstance(base_type, StructType):
            return load_field(self, self.value(expr.value), expr.attr)
        return self.value(expr.value) if isinstance(base_type, types.Integer) and expr.attr == "value" else None

    def _set_attribute(self, base: TypedValue, name: str, variable: Any) -> None:
        ty = attribute_type(base.ty, name)
        access = FrameAccess(self, base)
        if not isinstance(ty, types.Array):
            access.write(name, self.value(variable))
        else:
            indexing.store_all(self, TypedValue(ty, access.read(name)), variable)
