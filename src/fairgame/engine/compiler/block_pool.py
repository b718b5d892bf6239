"""A pool of spare memory blocks for short lists and small arrays, which is quicker than `malloc` and `free`.

Code that LLVM loads has no thread-local storage. So the pool has many shelves, and a thread picks one by the address
of its stack. It locks the shelf, and goes to NRT if another thread has it. Every block comes from NRT, which may
therefore free it too.
"""

MEMINFO_BYTES = 48
SMALL_BYTES, LARGE_BYTES = 512 - MEMINFO_BYTES, 8192 - MEMINFO_BYTES  # the room for items in the two sizes of block
SHELF_BITS = 8
MAX_SPARES = 7  # on a shelf, which then fills one line of the processor's cache
ARRAY_ALLOCATOR = "NRT_MemInfo_alloc_aligned"

# An array's block is marked by having no destructor, and its room in place of the destructor's argument.
POOL_IR = f"""
%MemInfo = type {{ i64, ptr, ptr, ptr, i64, ptr }}  ; references, destructor, its argument, items, size, allocator
%Shelf = type {{ i32, i32, [{MAX_SPARES} x ptr] }}  ; lock, number of spares, spares
@own.shelves = internal global [{2**SHELF_BITS} x [2 x %Shelf]] zeroinitializer, align 64
declare ptr @NRT_Allocate(i64)
declare void @NRT_Free(ptr)
declare ptr @{ARRAY_ALLOCATOR}(i64, i32)
declare void @NRT_MemInfo_call_dtor(ptr)

; Return this thread's shelf for blocks with so much room, locked, or null if it is locked already.
define ptr @own.lock_shelf(i64 %room) alwaysinline {{
  %local = alloca i8
  %address = ptrtoint ptr %local to i64
  %stack = lshr i64 %address, 20
  %mixed = mul i64 %stack, 11400714819323198485
  %place = lshr i64 %mixed, {64 - SHELF_BITS}
  %is_large = icmp ugt i64 %room, {SMALL_BYTES}
  %size = zext i1 %is_large to i64
  %shelf = getelementptr [2 x %Shelf], ptr @own.shelves, i64 %place, i64 %size
  %was = atomicrmw xchg ptr %shelf, i32 1 acquire
  %is_ours = icmp eq i32 %was, 0
  %locked = select i1 %is_ours, ptr %shelf, ptr null
  ret ptr %locked
}}

; Return a MemInfo with one reference and so much room straight after it, or null if there is no memory.
define noalias ptr @own.take_block(i64 %room) noinline {{
  %shelf = call ptr @own.lock_shelf(i64 %room)
  %busy = icmp eq ptr %shelf, null
  br i1 %busy, label %allocate, label %look
look:
  %count_at = getelementptr %Shelf, ptr %shelf, i64 0, i32 1
  %count = load i32, ptr %count_at
  %empty = icmp eq i32 %count, 0
  br i1 %empty, label %leave, label %pop
pop:
  %fewer = sub i32 %count, 1
  store i32 %fewer, ptr %count_at
  %spare_at = getelementptr %Shelf, ptr %shelf, i64 0, i32 2, i32 %fewer
  %spare = load ptr, ptr %spare_at
  store atomic i32 0, ptr %shelf release, align 4
  br label %fill
leave:
  store atomic i32 0, ptr %shelf release, align 4
  br label %allocate
allocate:
  %bytes = add i64 %room, {MEMINFO_BYTES}
  %new = call ptr @NRT_Allocate(i64 %bytes)
  %out_of_memory = icmp eq ptr %new, null
  br i1 %out_of_memory, label %failed, label %fill
failed:
  ret ptr null
fill:
  %block = phi ptr [%spare, %pop], [%new, %allocate]
  %items = getelementptr %MemInfo, ptr %block, i64 1
  %with_items = insertvalue %MemInfo {{ i64 1, ptr null, ptr null, ptr null, i64 0, ptr null }}, ptr %items, 3
  %whole = insertvalue %MemInfo %with_items, i64 %room, 4
  store %MemInfo %whole, ptr %block
  ret ptr %block
}}

define void @own.put_back(ptr %block, i64 %room) {{
  %shelf = call ptr @own.lock_shelf(i64 %room)
  %busy = icmp eq ptr %shelf, null
  br i1 %busy, label %free, label %look
look:
  %count_at = getelementptr %Shelf, ptr %shelf, i64 0, i32 1
  %count = load i32, ptr %count_at
  %full = icmp eq i32 %count, {MAX_SPARES}
  br i1 %full, label %leave, label %push
push:
  %spare_at = getelementptr %Shelf, ptr %shelf, i64 0, i32 2, i32 %count
  store ptr %block, ptr %spare_at
  %more = add i32 %count, 1
  store i32 %more, ptr %count_at
  store atomic i32 0, ptr %shelf release, align 4
  ret void
leave:
  store atomic i32 0, ptr %shelf release, align 4
  br label %free
free:
  call void @NRT_Free(ptr %block)
  ret void
}}

define noalias ptr @own.{ARRAY_ALLOCATOR}(i64 %size, i32 %alignment) noinline {{
  %step = zext i32 %alignment to i64
  %needed = add i64 %size, %step
  %most = sub i64 {LARGE_BYTES}, %step
  %fits = icmp ule i64 %size, %most
  br i1 %fits, label %take, label %too_large
too_large:
  %plain = call ptr @{ARRAY_ALLOCATOR}(i64 %size, i32 %alignment)
  ret ptr %plain
take:
  %is_small = icmp ule i64 %needed, {SMALL_BYTES}
  %room = select i1 %is_small, i64 {SMALL_BYTES}, i64 {LARGE_BYTES}
  %block = call ptr @own.take_block(i64 %room)
  %out_of_memory = icmp eq ptr %block, null
  br i1 %out_of_memory, label %done, label %align
align:
  %start = getelementptr %MemInfo, ptr %block, i64 1
  %address = ptrtoint ptr %start to i64
  %minus = sub i64 0, %address
  %mask = sub i64 %step, 1
  %padding = and i64 %minus, %mask
  %items = getelementptr i8, ptr %start, i64 %padding
  %items_at = getelementptr %MemInfo, ptr %block, i64 0, i32 3
  store ptr %items, ptr %items_at
  %size_at = getelementptr %MemInfo, ptr %block, i64 0, i32 4
  store i64 %size, ptr %size_at
  %argument_at = getelementptr %MemInfo, ptr %block, i64 0, i32 2
  store i64 %room, ptr %argument_at
  br label %done
done:
  ret ptr %block
}}
"""
