"""Compiles translated functions to LLVM IR with Numba. It is imported only on a cache miss.

Start at `unit_compiler`. Throughout, `lower` is the `GuardedLower` that is emitting the current function, `ty` is a
Numba type, and a `TypedValue` pairs one with an LLVM value. A function that takes `lower` emits code: its guards and
results take effect when that code runs.
"""
