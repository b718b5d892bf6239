"""Faster replacements for the reference counting and allocation of Numba's runtime (NRT)."""

import ctypes
import functools
from collections.abc import Sequence
from typing import Any

from llvmlite import binding
from numba.core.registry import cpu_target

from fairgame.engine.compiler.block_pool import ARRAY_ALLOCATOR, POOL_IR, SMALL_BYTES
from fairgame.engine.runtime.calls import ALLOCATING, symbol_of

# What a game allocates never leaves its thread, so references are counted inline, without Numba's atomic operations.
REFCOUNT_CHANGES = {"NRT_incref": 1, "NRT_decref": -1}
REFCOUNT_IR = """
declare void @own.destroy(ptr)
define void @own.{name}(ptr %meminfo) alwaysinline {{
  %borrowed = icmp eq ptr %meminfo, null
  %skip = or i1 %borrowed, {never}
  br i1 %skip, label %done, label %count
count:
  %before = load i64, ptr %meminfo
  %after = add nsw i64 %before, {change}
  store i64 %after, ptr %meminfo
  %none = icmp eq i64 %after, 0
  %falls = icmp slt i64 {change}, 0
  %last = and i1 %none, %falls
  br i1 %last, label %free, label %done
free:
  call void @own.destroy(ptr %meminfo)
  br label %done
done:
  ret void
}}
"""

# Numba allocates a list's MemInfo and its items separately. Here the items of a short list are stored inline, straight
# after the MemInfo. They are in a separate block exactly when the MemInfo's size is over INLINE_BYTES.
INLINE_BYTES = SMALL_BYTES
LIST_ALLOCATORS = tuple(
    f"NRT_MemInfo_{name}" for name in ("new_varsize_dtor", "varsize_realloc", "varsize_alloc", "varsize_free")
)
LIST_ALLOCATORS_IR = """
declare i64 @llvm.umax.i64(i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define ptr @own.NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %drop_items) {
  %meminfo = call ptr @own.take_block(i64 INLINE_BYTES)
  %out_of_memory = icmp eq ptr %meminfo, null
  br i1 %out_of_memory, label %failed, label %fit
fit:
  %items = call ptr @own.NRT_MemInfo_varsize_realloc(ptr %meminfo, i64 %size)
  %none = icmp eq ptr %items, null
  br i1 %none, label %undo, label %done
undo:
  call void @NRT_Free(ptr %meminfo)
  br label %failed
failed:
  ret ptr null
done:
  %destructor = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 1
  store ptr @own.release, ptr %destructor
  %argument = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 2
  store ptr %drop_items, ptr %argument
  ret ptr %meminfo
}

define ptr @own.NRT_MemInfo_varsize_realloc(ptr %meminfo, i64 %size) {
  %items_at = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 3
  %size_at = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 4
  %old = load ptr, ptr %items_at
  %current = load i64, ptr %size_at
  %fits = icmp ule i64 %size, %current
  br i1 %fits, label %stay, label %grow
stay:
  ret ptr %old
grow:
  %twice = shl i64 %current, 1
  %wanted = call i64 @llvm.umax.i64(i64 %size, i64 %twice)
  %new = call ptr @own.NRT_MemInfo_varsize_alloc(ptr %meminfo, i64 %wanted)
  %out_of_memory = icmp eq ptr %new, null
  br i1 %out_of_memory, label %done, label %move
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %current, i1 false)
  call void @own.NRT_MemInfo_varsize_free(ptr %meminfo, ptr %old)
  br label %done
done:
  ret ptr %new
}

define ptr @own.NRT_MemInfo_varsize_alloc(ptr %meminfo, i64 %size) {
  %min_outside = add i64 INLINE_BYTES, 1
  %wanted = call i64 @llvm.umax.i64(i64 %size, i64 %min_outside)
  %new = call ptr @NRT_Allocate(i64 %wanted)
  %out_of_memory = icmp eq ptr %new, null
  br i1 %out_of_memory, label %done, label %keep
keep:
  %items_at = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 3
  store ptr %new, ptr %items_at
  %size_at = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 4
  store i64 %wanted, ptr %size_at
  br label %done
done:
  ret ptr %new
}

define void @own.NRT_MemInfo_varsize_free(ptr %meminfo, ptr %items) {
  %inline = getelementptr %MemInfo, ptr %meminfo, i64 1
  %inside = icmp eq ptr %items, %inline
  br i1 %inside, label %done, label %free
free:
  call void @NRT_Free(ptr %items)
  %items_at = getelementptr %MemInfo, ptr %meminfo, i64 0, i32 3
  %current = load ptr, ptr %items_at
  %gone = icmp eq ptr %current, %items
  %left = select i1 %gone, ptr null, ptr %current
  store ptr %left, ptr %items_at
  br label %done
done:
  ret void
}

define void @own.release(ptr %items, i64 %size, ptr %drop_items) {
  %plain = icmp eq ptr %drop_items, null
  br i1 %plain, label %dropped, label %drop
drop:
  call void %drop_items(ptr %items)
  br label %dropped
dropped:
  %inside = icmp ule i64 %size, INLINE_BYTES
  br i1 %inside, label %done, label %free
free:
  call void @NRT_Free(ptr %items)
  br label %done
done:
  ret void
}

; Destroy any MemInfo. That of a list or a small array goes back to the pool.
define void @own.destroy(ptr %meminfo) noinline {
  %fields = load %MemInfo, ptr %meminfo
  %destructor = extractvalue %MemInfo %fields, 1
  %argument = extractvalue %MemInfo %fields, 2
  %is_list = icmp eq ptr %destructor, @own.release
  br i1 %is_list, label %list, label %other
list:
  %items = extractvalue %MemInfo %fields, 3
  %size = extractvalue %MemInfo %fields, 4
  call void @own.release(ptr %items, i64 %size, ptr %argument)
  call void @own.put_back(ptr %meminfo, i64 INLINE_BYTES)
  ret void
other:
  %is_plain = icmp eq ptr %destructor, null
  %is_marked = icmp ne ptr %argument, null
  %is_pooled = and i1 %is_plain, %is_marked
  br i1 %is_pooled, label %array, label %foreign
array:
  %room = ptrtoint ptr %argument to i64
  call void @own.put_back(ptr %meminfo, i64 %room)
  ret void
foreign:
  call void @NRT_MemInfo_call_dtor(ptr %meminfo)
  ret void
}
""".replace("INLINE_BYTES", str(INLINE_BYTES))


class MemInfo(ctypes.Structure):
    """The layout that the assembly above relies on. Numba does not promise it."""

    _fields_ = tuple(
        (name, ctypes.c_uint64) for name in ("references", "destructor", "argument", "items", "size", "allocator")
    )


@functools.cache
def has_layout(layout: type[ctypes.Structure]) -> bool:
    """Return whether Numba's MemInfo has this layout, by having Numba make one and destroy it."""
    cpu_target.target_context.refresh()  # starts NRT, and tells LLVM where its functions are
    word = ctypes.c_uint64
    address = ctypes.CFUNCTYPE(word, word)(binding.address_of_symbol("NRT_MemInfo_alloc"))(INLINE_BYTES)
    meminfo = layout.from_address(address)
    items = address + ctypes.sizeof(layout)
    expected = {"references": 1, "destructor": 0, "argument": 0, "items": items, "size": INLINE_BYTES, "allocator": 0}
    calls = []
    callback = ctypes.CFUNCTYPE(None, word, word, word)
    destructor, decoy = callback(lambda *arguments: calls.append(arguments)), callback(lambda *_: None)
    if all(getattr(meminfo, name) == value for name, value in expected.items()):
        # Both are functions, so that it is safe if the two fields have changed places.
        meminfo.destructor = ctypes.cast(destructor, ctypes.c_void_p).value
        meminfo.argument = ctypes.cast(decoy, ctypes.c_void_p).value
    argument = meminfo.argument
    ctypes.CFUNCTYPE(None, word)(binding.address_of_symbol("NRT_MemInfo_call_dtor"))(address)
    return calls == [(items, INLINE_BYTES, argument)]


def link_with_allocator(unit_module: Any, libraries: Sequence[Any]) -> Any:
    """Link Numba's library modules into a unit's module, with our functions in place of those of NRT.

    If Numba's MemInfo is not laid out as ours expect, code that allocates keeps NRT's.
    """
    # An array over a frame has no MemInfo. Code that allocates nothing has no other arrays, so it never counts.
    names = {function.name for module in (unit_module, *libraries) for function in module.functions}
    allocates = not names.isdisjoint(map(symbol_of, ALLOCATING))
    allocates |= any(name.startswith("NRT_") and ("alloc" in name.lower() or "new" in name) for name in names)
    replace = not allocates or has_layout(MemInfo)
    if replace:
        _redirect(unit_module, tuple(REFCOUNT_CHANGES))
        for name, change in REFCOUNT_CHANGES.items():
            assembly = REFCOUNT_IR.format(name=name, change=change, never=str(not allocates).lower())
            unit_module.link_in(binding.parse_assembly(assembly))
    for module in libraries:
        unit_module.link_in(module)
    if allocates and replace:
        _redirect(unit_module, (*LIST_ALLOCATORS, ARRAY_ALLOCATOR))
        unit_module.link_in(binding.parse_assembly(POOL_IR + LIST_ALLOCATORS_IR))
    return unit_module


def _redirect(module: Any, names: Sequence[str]) -> None:
    """Redirect calls of these NRT functions to our replacements."""
    for function in module.functions:
        if function.name in names:
            function.name = f"own.{function.name}"
