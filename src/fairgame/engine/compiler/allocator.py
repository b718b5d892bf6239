"""Quicker stand-ins for the parts of Numba's runtime that keep a game's lists, sets and arrays."""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding

# What a game allocates never leaves its thread, so its references are counted in place. Numba would call, and lock.
COUNTERS = {"NRT_incref": 1, "NRT_decref": -1}
COUNTER = """
declare void @NRT_MemInfo_call_dtor(ptr)
define void @own.{name}(ptr %owner) alwaysinline {{
  %borrowed = icmp eq ptr %owner, null
  %skip = or i1 %borrowed, {never}
  br i1 %skip, label %done, label %count
count:
  %before = load i64, ptr %owner
  %after = add nsw i64 %before, {change}
  store i64 %after, ptr %owner
  %none = icmp eq i64 %after, 0
  %falls = icmp slt i64 {change}, 0
  %last = and i1 %none, %falls
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %owner)
  br label %done
done:
  ret void
}}
"""

# Numba gives a list two blocks, and moves one as it grows. Here a short list lies in the same block as its owner,
# Numba's MemInfo. Items lie outside that block just when the owner's size is over ROOM.
ROOM = 464
RESIZERS = tuple(
    f"NRT_MemInfo_{name}" for name in ("new_varsize_dtor", "varsize_realloc", "varsize_alloc", "varsize_free")
)
RESIZING = """
%Owner = type { i64, ptr, ptr, ptr, i64, ptr }  ; references, destructor, its argument, items, size, allocator
declare ptr @NRT_MemInfo_alloc(i64)
declare ptr @NRT_Allocate(i64)
declare void @NRT_Free(ptr)
declare i64 @llvm.umax.i64(i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define ptr @own.NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %drop_items) {
  %owner = call ptr @NRT_MemInfo_alloc(i64 ROOM)
  %refused = icmp eq ptr %owner, null
  br i1 %refused, label %failed, label %fit
fit:
  %items = call ptr @own.NRT_MemInfo_varsize_realloc(ptr %owner, i64 %size)
  %none = icmp eq ptr %items, null
  br i1 %none, label %undo, label %done
undo:
  call void @NRT_Free(ptr %owner)
  br label %failed
failed:
  ret ptr null
done:
  %destructor = getelementptr %Owner, ptr %owner, i64 0, i32 1
  store ptr @own.release, ptr %destructor
  %argument = getelementptr %Owner, ptr %owner, i64 0, i32 2
  store ptr %drop_items, ptr %argument
  ret ptr %owner
}

define ptr @own.NRT_MemInfo_varsize_realloc(ptr %owner, i64 %size) {
  %items_at = getelementptr %Owner, ptr %owner, i64 0, i32 3
  %size_at = getelementptr %Owner, ptr %owner, i64 0, i32 4
  %old = load ptr, ptr %items_at
  %held = load i64, ptr %size_at
  %fits = icmp ule i64 %size, %held
  br i1 %fits, label %stay, label %grow
stay:
  ret ptr %old
grow:
  %twice = shl i64 %held, 1
  %wanted = call i64 @llvm.umax.i64(i64 %size, i64 %twice)
  %new = call ptr @own.NRT_MemInfo_varsize_alloc(ptr %owner, i64 %wanted)
  %refused = icmp eq ptr %new, null
  br i1 %refused, label %done, label %move
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %held, i1 false)
  call void @own.NRT_MemInfo_varsize_free(ptr %owner, ptr %old)
  br label %done
done:
  ret ptr %new
}

define ptr @own.NRT_MemInfo_varsize_alloc(ptr %owner, i64 %size) {
  %past_room = add i64 ROOM, 1
  %wanted = call i64 @llvm.umax.i64(i64 %size, i64 %past_room)
  %new = call ptr @NRT_Allocate(i64 %wanted)
  %refused = icmp eq ptr %new, null
  br i1 %refused, label %done, label %keep
keep:
  %items_at = getelementptr %Owner, ptr %owner, i64 0, i32 3
  store ptr %new, ptr %items_at
  %size_at = getelementptr %Owner, ptr %owner, i64 0, i32 4
  store i64 %wanted, ptr %size_at
  br label %done
done:
  ret ptr %new
}

define void @own.NRT_MemInfo_varsize_free(ptr %owner, ptr %items) {
  %room = getelementptr %Owner, ptr %owner, i64 1
  %inside = icmp eq ptr %items, %room
  br i1 %inside, label %done, label %free
free:
  call void @NRT_Free(ptr %items)
  %items_at = getelementptr %Owner, ptr %owner, i64 0, i32 3
  %held = load ptr, ptr %items_at
  %gone = icmp eq ptr %held, %items
  %left = select i1 %gone, ptr null, ptr %held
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
  %inside = icmp ule i64 %size, ROOM
  br i1 %inside, label %done, label %free
free:
  call void @NRT_Free(ptr %items)
  br label %done
done:
  ret void
}
""".replace("ROOM", str(ROOM))


def with_own_heap(whole: Any, shared: Sequence[Any]) -> Any:
    """Link Numba's `shared` modules into a unit's, and the stand-ins in place of its runtime."""
    # Arrays over a frame have no owner to count references to, and code that allocates nothing has no other kind.
    names = (function.name for module in (whole, *shared) for function in module.functions)
    allocates = any(name.startswith("NRT_") and ("alloc" in name.lower() or "new" in name) for name in names)
    _rename(whole, tuple(COUNTERS))
    for name, change in COUNTERS.items():
        counter = COUNTER.format(name=name, change=change, never=str(not allocates).lower())
        whole.link_in(binding.parse_assembly(counter))
    for module in shared:
        whole.link_in(module, preserve=True)
    if allocates:
        _rename(whole, RESIZERS)
        whole.link_in(binding.parse_assembly(RESIZING))
    return whole


def _rename(module: Any, names: Sequence[str]) -> None:
    for function in module.functions:
        if function.name in names:
            function.name = f"own.{function.name}"
