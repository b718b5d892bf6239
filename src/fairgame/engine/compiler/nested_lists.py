"""Keeps the reference counts right in a list of lists, sets or arrays.

Numba releases what a slot held when it appends there. But when it removes an item from the middle, it leaves a copy of
the last item in the slot that falls vacant, and so would release that item twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import ir
from numba.cpython.listobj import ListInstance


def is_nested_list(lower: Any, ty: Any) -> bool:
    """Return whether a type is a list whose items have reference counts."""
    return isinstance(ty, types.List) and lower.context.data_model_manager[ty.dtype].contains_nrt_meminfo()


@contextmanager
def clearing_vacated_slots(lower: Any, inst: Any) -> Iterator[None]:
    """Surround the lowering of an instruction, and zero the slots that it leaves vacant in a nested list."""
    variable, ty = _shortened(lower, inst)
    if not is_nested_list(lower, getattr(ty, "type", ty)):
        yield
        return
    builder = lower.builder
    if isinstance(ty, types.Optional):
        lower.refuse("it changes a list of lists that may be None; start with an empty list")
    items = ListInstance(lower.context, builder, ty, lower.loadvar(variable.name))
    before = items.size
    yield
    allocated = items._payload.allocated  # it may have shrunk too
    end = builder.select(builder.icmp_signed("<", before, allocated), before, allocated)
    with builder.if_then(builder.icmp_signed("<", items.size, end)):
        items.zfill(items.size, end)


def _shortened(lower: Any, inst: Any) -> tuple[Any, Any]:
    """Return the variable and the type of the container that an instruction may remove items from, if there is one."""
    match inst:
        case ir.DelItem() | ir.SetItem() | ir.StaticSetItem():
            return inst.target, lower.typeof(inst.target.name)
        case ir.Assign(value=ir.Expr(op="call") as call):
            method = lower.typeof(call.func.name)  # a bound method's value is that of its owner
            if isinstance(method, types.BoundFunction) and method.typing_key not in ("list.append", "list.clear"):
                return call.func, method.this
    return None, None
